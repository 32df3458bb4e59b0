"""ARM's functions whose results follow from their arguments alone."""

import re
import time
import uuid
from collections.abc import Callable
from functools import cmp_to_key, partial, reduce
from itertools import chain

from runtime.expressions import (
    FUNCTIONS,
    ExpressionError,
    Function,
    Json,
    JsonObject,
    format_timestamp,
    text_of,
)
from runtime.expressions.functions import collections, conversion, dates, encoding, strings
from runtime.expressions.limits import check_size
from runtime.expressions.properties import select
from runtime.expressions.values import join_texts, same

_SAME_AS_IN_ADF = (
    "add sub mul div mod min max range float int bool string json not equals greater greaterOrEquals less "
    "lessOrEquals empty first last join intersection base64 base64ToString dataUriToString uriComponent "
    "uriComponentToString replace startsWith endsWith toLower toUpper trim"
)
_GUID_NAMESPACE = uuid.UUID("11fb06fb-712d-4ddd-98c7-e71bbd588830")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d+)(?:,\s*(-?\d{1,4}))?(?::([^{}]*))?\}")
_DURATION = re.compile(
    r"(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"
)
_DURATION_UNITS = ("Year", "Month", "Week", "Day", "Hour", "Minute", "Second")
_EPOCH = "1970-01-01T00:00:00Z"
_ISO = "yyyy-MM-ddTHH:mm:ssZ"


def _checked(function: Function, *values: Json) -> Json:
    for parameter, value in zip(function.parameters_for(len(values)), values, strict=True):
        if parameter.types and type(value) not in parameter.types:
            raise TypeError
    return function.run(*values)


def _concat(*parts: Json) -> Json:
    if parts and all(isinstance(part, list) for part in parts):
        return list(chain.from_iterable(parts))
    return join_texts(parts)


def _format(pattern: str, *values: Json) -> str:
    size = 0

    def fill(match: re.Match[str]) -> str:
        nonlocal size
        if match[1] is None:
            return match[0][0]
        value, width = select(list(values), int(match[1])), int(match[2] or 0)
        is_formatted = match[3] and type(value) in (int, float)
        text = conversion.format_number_(value, match[3]) if is_formatted else text_of(value)
        check_size(size := size + len(text) + abs(width))
        return text.rjust(width) if width > 0 else text.ljust(-width)

    return _PLACEHOLDER.sub(fill, pattern)


def _split(text: str, separators: str | list[str]) -> list[Json]:
    first, *others = [separators] if isinstance(separators, str) else separators
    return strings.split(
        reduce(lambda whole, other: strings.replace(whole, other, first), others, text), first
    )


def _substring(text: str, start: int = 0, length: int | None = None) -> str:
    return "" if start == len(text) and not length else strings.substring(text, start, length)


def _pad_left(value: str | int, length: int, padding: str = " ") -> str:
    check_size(length)
    return text_of(value).rjust(length, padding)


def _contains(container: Json, item: Json) -> bool:
    return collections.contains(container, item if isinstance(container, list) else text_of(item))


def _finder(in_text: Callable[[str, str], int], which: int) -> Callable[[Json, Json], int]:
    def find(container: Json, item: Json) -> int:
        if isinstance(container, str):
            return in_text(container, item)
        return ([index for index, each in enumerate(container) if same(each, item)] or [-1])[which]

    return find


def _union(first: Json, *others: Json) -> Json:
    return collections.union(first, *others) if isinstance(first, list) else reduce(merged, others, first)


def merged(under: JsonObject, over: JsonObject) -> JsonObject:
    """Objects inside are merged too."""
    return under | {
        key: merged(under[key], value)
        if isinstance(value, dict) and isinstance(under.get(key), dict)
        else value
        for key, value in over.items()
    }


def _try_get(target: Json, *keys: Json) -> Json:
    return reduce(lambda value, key: select(value, key, optional=True), keys, target)


def _uri(base: str, relative: str) -> str:
    has_path = "/" in base.partition("//")[2]
    return f"{base.rpartition('/')[0] if has_path else base}/{relative.removeprefix('/')}"


def _date_time_add(base: str, duration: str, format: str = _ISO) -> str:
    match = _DURATION.fullmatch(duration)
    if not match:
        raise ExpressionError("the duration must be in ISO 8601 form, such as P1DT2H.")
    sign, *counts = match.groups("0")
    for count, unit in zip(counts, _DURATION_UNITS, strict=True):
        base = dates.add_to_time(base, int(sign + count), unit)
    return dates.format_date_time(base, format)


def _sort(items: list[Json], comes_first: Callable[[Json, Json], bool]) -> list[Json]:
    return sorted(items, key=cmp_to_key(lambda left, right: -1 if comes_first(left, right) else 0))


def _reduce(items: list[Json], start: Json, step: Callable[..., Json]) -> Json:
    return reduce(lambda total, each: step(total, each[1], each[0]), enumerate(items), start)


def _group_by(items: list[Json], key_of: Callable[[Json], str]) -> JsonObject:
    groups: JsonObject = {}
    for item in items:
        groups.setdefault(key_of(item), []).append(item)
    return groups


_OWN: dict[str, Callable[..., Json]] = {
    "true": lambda: True,
    "false": lambda: False,
    "null": lambda: None,
    "coalesce": lambda *values: next((each for each in values if each is not None), None),
    "concat": _concat,
    "format": _format,
    "split": _split,
    "substring": _substring,
    "padLeft": _pad_left,
    "contains": _contains,
    "indexOf": _finder(strings.index_of, 0),
    "lastIndexOf": _finder(strings.last_index_of, -1),
    "length": lambda value: collections.length(value) if isinstance(value, str) else len(value),
    "take": lambda sequence, count: collections.take(sequence, max(count, 0)),
    "skip": lambda sequence, count: collections.skip(sequence, max(count, 0)),
    "array": lambda value: value if isinstance(value, list) else [value],
    "createArray": lambda *items: list(items),
    "createObject": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "flatten": lambda arrays: _concat([], *arrays),
    "union": _union,
    "shallowMerge": lambda objects: {key: value for each in objects for key, value in each.items()},
    "items": lambda whole: [{"key": key, "value": whole[key]} for key in sorted(whole, key=str.lower)],
    "objectKeys": lambda whole: sorted(whole.keys(), key=str.lower),
    "tryGet": _try_get,
    "base64ToJson": lambda text: conversion.json(encoding.base64_to_string(text)),
    "dataUri": lambda text: f"data:text/plain;charset=utf8;base64,{encoding.base64(text)}",
    "uri": _uri,
    "guid": lambda *parts: str(uuid.uuid5(_GUID_NAMESPACE, "-".join(parts))),
    "newGuid": lambda: str(uuid.uuid4()),
    "utcNow": lambda form="yyyyMMddTHHmmssZ": dates.format_date_time(format_timestamp(time.time_ns()), form),
    "dateTimeAdd": _date_time_add,
    "dateTimeFromEpoch": lambda seconds: dates.add_seconds(_EPOCH, seconds, _ISO),
    "dateTimeToEpoch": lambda text: (dates.ticks(text) - dates.ticks(_EPOCH)) // 10_000_000,
    "filter": lambda items, keep: [item for index, item in enumerate(items) if keep(item, index)],
    "map": lambda items, change: [change(item, index) for index, item in enumerate(items)],
    "mapValues": lambda whole, change: {key: change(value) for key, value in whole.items()},
    "toObject": lambda items, key, value=lambda item: item: {key(item): value(item) for item in items},
    "groupBy": _group_by,
    "reduce": _reduce,
    "sort": _sort,
}
PURE = {name: partial(_checked, FUNCTIONS[name.lower()]) for name in _SAME_AS_IN_ADF.split()} | _OWN

"""Holding a run against what a test expects. Each function gives a sentence for each difference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from runtime.access.secrets import Secrets
from runtime.documents.lenient import format_path
from runtime.engine.records import Run
from runtime.expressions import Json, JsonObject, JsonPath, suggest
from runtime.testing.cases import Expected, ExpectedActivity, ExpectedRows
from runtime.testing.paths import ActivityPath, Lineage, written
from runtime.testing.scratch import data_path

_LONGEST = 300
_MOST_ROWS = 3


def of_run(expected: Expected, run: Run) -> Iterator[str]:
    if run["status"] != expected.status:
        yield f"The run is {run['status']}, not {expected.status}. {run['message']}".strip()
    variables = {name.lower(): value for name, value in run["variables"].items()}
    for name, value in expected.variables.items():
        if name.lower() not in variables:
            yield f'There is no variable "{name}".{suggest(name, run["variables"])}'
        elif not same(value, variables[name.lower()]):
            yield f'The variable "{name}" is {_shown(variables[name.lower()])}, not {_shown(value)}.'


def last_attempts(lineages: Iterable[Lineage]) -> defaultdict[ActivityPath, list[Lineage]]:
    """By each path that names it, the last attempt at each place of a run and its children."""
    found = defaultdict(list)
    for path, lineage in {ActivityPath.of(each): each for each in lineages}.items():
        for pattern in path.patterns():
            found[pattern].append(lineage)
    return found


def of_activity(text: str, expected: ExpectedActivity, found: list[Lineage]) -> Iterator[str]:
    if expected.count is not None:
        ran = sum(lineage[-1].status not in ("Skipped", "Inactive") for lineage in found)
        if ran != expected.count:
            yield f'"{text}" ran {ran} times, not {expected.count}.'
    elif not found and expected.status != "NotRun":
        yield f'"{text}" was not reached.'
    wanted = expected.model_dump(exclude_unset=True, exclude={"count"})
    for lineage in found:
        if faults := list(differences(wanted, dict(lineage[-1].to_json("")))):
            yield from (f'"{written(lineage)}": {fault}' for fault in faults)
            return  # The other iterations would mostly say the same.


def of_files(expected: Expected, root: Path, secrets: Secrets) -> Iterator[str]:
    for name, text in expected.files.items():
        path = data_path(root, name)
        exists, found = False, None
        with suppress(OSError):
            exists = path.exists()
            if path.resolve().is_relative_to(root):
                found = path.read_text("utf-8-sig", "replace")
        if text is None and exists:
            yield f'"{name}" exists.'
        elif text is not None and found is None:
            yield f'There is no file "{name}".'
        elif text is not None and found != text.replace("\r\n", "\n"):
            yield f'"{name}" holds {_shown(secrets.mask(found))}, not {_shown(text)}.'


def of_rows(expected: ExpectedRows, rows: list[JsonObject], secrets: Secrets) -> Iterator[str]:
    wanted, found = ([_canonical(row) for row in each] for each in (expected.rows, rows))
    lacking, extra = Counter(wanted) - Counter(found), Counter(found) - Counter(wanted)
    for verb, counted in ("lacks", lacking), ("also has", extra):
        if counted:
            some = ", ".join(_cut(secrets.mask(row)) for row in list(counted)[:_MOST_ROWS])
            yield f'"{expected.dataset}" {verb} {counted.total()} row{"s" * (counted.total() > 1)}: {some}.'
    if expected.ordered and not lacking and not extra and wanted != found:
        yield f'"{expected.dataset}" has its rows in another order.'


def differences(wanted: Json, found: Json, path: JsonPath = ()) -> Iterator[str]:
    """An object may have more keys than are wanted of it."""
    if isinstance(wanted, dict) and isinstance(found, dict) and (wanted or not path):
        for key, value in wanted.items():
            if key in found:
                yield from differences(value, found[key], (*path, key))
            else:
                yield f"{format_path((*path, key))} is missing.{suggest(key, found)}"
    elif not same(wanted, found):
        yield f"{format_path(path)} is {_shown(found)}, not {_shown(wanted)}."


def same(first: Json, second: Json) -> bool:
    return _canonical(first) == _canonical(second)


def _canonical(value: Json) -> str:
    """As text, true is not 1. But JSON has one kind of number, so 2.0 is 2."""
    return orjson.dumps(_whole(value), option=orjson.OPT_SORT_KEYS).decode()


def _whole(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value


def _shown(value: Json) -> str:
    return _cut(orjson.dumps(value).decode())


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"

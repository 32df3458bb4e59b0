"""Writing an edited document into the text that it came from, so that only the edited lines change."""

import json
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING

import orjson

from runtime.documents.comments import blank_out
from runtime.documents.lenient import text_at
from runtime.expressions import Json, JsonObject

if TYPE_CHECKING:
    from runtime.documents.text import Style

_DECODER = json.JSONDecoder(strict=False)
_TOKEN = re.compile(r"[^\s,:]")
_LAST_LINE = re.compile(r"\r?\n[ \t]*\Z")


@dataclass(frozen=True)
class _Member:
    """An array's item or an object's entry, as it was written."""

    gap: str
    """What stands before it, any comma and comments included."""
    key: str | None
    label: str
    """The key and its colon."""
    source: str
    value: Json


def splice(source: str, old: Json, new: Json, style: "Style") -> str:
    """The text of `new`, given `source`, the text of `old`."""
    if orjson.dumps(old) == orjson.dumps(new) or _is_same_number(old, new):
        return source
    if not (isinstance(old, dict | list) and type(old) is type(new) and old and new):
        return style.format(new)
    members, closing = _split(source)
    opening = members[0].gap
    separator = _separator(members, style)
    pairs = _pair_entries(members, new) if isinstance(new, dict) else _pair_items(members, new)
    pieces = [source[0]]
    for index, (member, key, value) in enumerate(pairs):
        gap = opening if index == 0 else member.gap if member and member is not members[0] else separator
        line = _LAST_LINE.search(gap)
        inner = replace(style, newline=line[0]) if line else style
        if member:
            pieces += [gap, member.label, splice(member.source, member.value, value, inner)]
        else:
            label = "" if key is None else style.format(key) + style.colon
            pieces += [gap, label, (inner if line else replace(style, indent=None)).format(value)]
    return "".join([*pieces, closing])


def _separator(members: list[_Member], style: "Style") -> str:
    """What goes before a new member: the same as before the others, but without their comments."""
    gap = members[1].gap if len(members) > 1 else "," + (members[0].gap or style.space)
    if "/" not in gap:
        return gap
    line = _LAST_LINE.search(gap)
    return "," + (line[0] if line else style.space)


def _split(source: str) -> tuple[list[_Member], str]:
    """The members of an object or array that has some, and the text after the last."""
    members: list[_Member] = []
    bare, position = blank_out(source), 1
    while (start := _next_token(bare, position)) < len(source) - 1:
        key, value_start = None, start
        if source[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value_start = _next_token(bare, key_end)
        value, end = _DECODER.raw_decode(bare, value_start)
        members.append(
            _Member(source[position:start], key, source[start:value_start], source[value_start:end], value)
        )
        position = end
    return members, source[position:]


def _next_token(source: str, position: int) -> int:
    match = _TOKEN.search(source, position)
    return match.start() if match else len(source)


def _pair_entries(members: list[_Member], new: JsonObject) -> list[tuple[_Member | None, str | None, Json]]:
    """Keys that stay keep their order, which JavaScript changes for those that look like numbers."""
    by_key = {member.key: member for member in members}
    staying = (key for key in by_key if key is not None and key in new)
    keys = [next(staying) if key in by_key else key for key in new]
    return [(by_key.get(key), key, new[key]) for key in keys]


def _pair_items(members: list[_Member], new: list[Json]) -> list[tuple[_Member | None, str | None, Json]]:
    """An item comes from the one with its name or value, or else from the one that had its place."""
    known = {_identity(member.value): member for member in members}
    staying = set(map(_identity, new))
    pairs: list[tuple[_Member | None, str | None, Json]] = []
    for index, item in enumerate(new):
        member = members[index] if index < len(members) else None
        was, now = member and _identity(member.value), _identity(item)
        if was != now:
            member = known.get(now, None if was in staying else member)
        pairs.append((member, None, item))
    return pairs


def _identity(item: Json) -> str | bytes:
    return text_at(item, "name") or orjson.dumps(item)


def _is_same_number(old: Json, new: Json) -> bool:
    """JavaScript has one kind of number, and gives a long integer back as its nearest double's digits."""
    if type(old) not in (int, float) or type(new) not in (int, float):
        return False
    return new in (old, int(Decimal(repr(float(old)))) if abs(old) > 2**53 else old)

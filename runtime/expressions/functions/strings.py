"""Text."""

import uuid
from collections.abc import Callable

from runtime.expressions import utf16
from runtime.expressions.errors import ExpressionError, quoted
from runtime.expressions.functions.registry import function
from runtime.expressions.limits import ITEM_SIZE, check_size
from runtime.expressions.scope import Scope, random_guid
from runtime.expressions.values import Json, join_texts

_LAST_OCCURRENCE = 1000
# .NET's whitespace. Python's own also takes in the separators U+001C to U+001F.
_WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


@function("concat")
def concat(first: Json, *more: Json) -> str:
    """The text of each value, joined."""
    return join_texts((first, *more))


@function("substring")
def substring(text: str, start: int, length: int | None = None) -> str:
    """`length` characters from `start`, or all the rest."""
    size = utf16.length(text)
    if not 0 <= start < size:
        raise ExpressionError(f"start {start} is outside the text, whose length is {size}.")
    if length is not None and not 0 <= length <= size - start:
        raise ExpressionError(f"length must be from 0 to {size - start} when start is {start}, not {length}.")
    return utf16.cut(text, start, size if length is None else start + length)


@function("slice")
def slice_(text: str, start: int, end: int | None = None) -> str:
    """The characters from `start` up to `end`. A negative position counts from the end."""
    first, stop, _ = slice(start, end).indices(utf16.length(text))
    return utf16.cut(text, first, stop)


@function("replace")
def replace(text: str, old: str, new: str) -> str:
    """The text with every `old` replaced by `new`. Case matters."""
    if not old:
        raise ExpressionError("the text to replace is empty.")
    if len(new) > len(old):
        check_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


@function("split")
def split(text: str, separator: str) -> list[Json]:
    """The pieces between separators, empty ones included."""
    if not separator:
        return [text]
    check_size(text.count(separator) * ITEM_SIZE)
    return text.split(separator)


@function("indexOf")
def index_of(text: str, search: str) -> int:
    """The first position of `search`, ignoring case, or -1."""
    return _position(text, to_upper(text).find(to_upper(search)))


@function("lastIndexOf")
def last_index_of(text: str, search: str) -> int:
    """The last position of `search`, ignoring case, or -1."""
    # Searching the reversed text is linear, where str.rfind can be quadratic.
    index = to_upper(text)[::-1].find(to_upper(search)[::-1])
    return -1 if index < 0 else _position(text, len(text) - len(search) - index)


@function("nthIndexOf")
def nth_index_of(text: str, search: str, occurrence: int) -> int:
    """The position of that occurrence of `search`, ignoring case, or -1. Negative counts from the end."""
    if not 1 <= abs(occurrence) <= _LAST_OCCURRENCE:
        raise ExpressionError(f"occurrence must be from 1 to {_LAST_OCCURRENCE:,}, or the negative of that.")
    direction = 1 if occurrence > 0 else -1
    haystack, needle = to_upper(text)[::direction], to_upper(search)[::direction]
    index = -1
    for _ in range(abs(occurrence)):
        index = haystack.find(needle, index + 1)
        if index < 0:
            return -1
    return _position(text, index if occurrence > 0 else len(text) - len(search) - index)


def _position(text: str, index: int) -> int:
    return index if index < 0 else utf16.length(text[:index])


@function("startsWith")
def starts_with(text: str, prefix: str) -> bool:
    """Whether the text starts with `prefix`, ignoring case."""
    return to_upper(text[: len(prefix)]) == to_upper(prefix)


@function("endsWith")
def ends_with(text: str, suffix: str) -> bool:
    """Whether the text ends with `suffix`, ignoring case."""
    return not suffix or to_upper(text[-len(suffix) :]) == to_upper(suffix)


@function("toLower")
def to_lower(text: str) -> str:
    """The text in lower case."""
    return text.lower() if text.isascii() else _map_characters(text, str.lower)


@function("toUpper")
def to_upper(text: str) -> str:
    """The text in upper case."""
    return text.upper() if text.isascii() else _map_characters(text, str.upper)


def _map_characters(text: str, convert: Callable[[str], str]) -> str:
    """Change case one character for one, as .NET does, so that ß does not become SS, nor a dotless i an I."""
    return text.translate({ord(old): new for old in set(text) - {"\u0131"} if len(new := convert(old)) == 1})


@function("trim")
def trim(text: str) -> str:
    """The text without whitespace at either end."""
    return text.strip(_WHITESPACE)


@function("guid")
def guid(scope: Scope, format: str = "D") -> str:
    """A random GUID, in format D, N, B, P or X."""
    value = uuid.UUID(scope.draw("guid", lambda: str(random_guid(scope.chance()))))
    match format:
        case "D":
            return str(value)
        case "N":
            return value.hex
        case "B":
            return f"{{{value}}}"
        case "P":
            return f"({value})"
        case "X":
            fields = ",".join(f"0x{field}" for field in str(value).split("-")[:3])
            tail = ",".join(f"0x{byte:02x}" for byte in value.bytes[8:])
            return f"{{{fields},{{{tail}}}}}"
    raise ExpressionError(f"the format must be D, N, B, P or X, not {quoted(format)}.")

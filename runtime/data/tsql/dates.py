"""Parts of dates, arithmetic on them and their formats. Each `moment` is the SQL of a datetime."""

import re

from runtime.data.tsql.errors import TranslationError
from runtime.data.tsql.writer import Writer

_ABBREVIATIONS = {
    "year": "yy yyyy",
    "quarter": "qq q",
    "month": "mm m",
    "dayofyear": "dy y",
    "day": "dd d",
    "week": "wk ww",
    "weekday": "dw w",
    "hour": "hh",
    "minute": "mi n",
    "second": "ss s",
    "millisecond": "ms",
    "microsecond": "mcs",
}
_UNITS = {name: unit for unit, others in _ABBREVIATIONS.items() for name in (unit, *others.split())}
_PLACES_IN_TEXT = {
    "year": "1, 4",
    "month": "6, 2",
    "day": "9, 2",
    "hour": "12, 2",
    "minute": "15, 2",
    "second": "18, 2",
}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_SECONDS = {
    "week": 604800,
    "day": 86400,
    "dayofyear": 86400,
    "weekday": 86400,
    "hour": 3600,
    "minute": 60,
    "second": 1,
}
_MICROSECONDS = {"millisecond": 1000, "microsecond": 1}
_NAMES = {
    "month": "January February March April May June July August September October November December",
    "weekday": "Sunday Monday Tuesday Wednesday Thursday Friday Saturday",
}
_LETTERS = {"y": "year", "M": "month", "d": "day", "H": "hour", "h": "hour", "m": "minute", "s": "second"}

# CONVERT's styles as .NET patterns. F is the type's own fraction of a second, and _ pads with a space.
STYLES = {
    **dict.fromkeys((0, 100), "MMM _d yyyy _h:mmtt"),
    **dict.fromkeys((8, 24, 108), "HH:mm:ss"),
    **dict.fromkeys((20, 120), "yyyy-MM-dd HH:mm:ss"),
    **dict.fromkeys((21, 25, 121), "yyyy-MM-dd HH:mm:ssF"),
    **dict.fromkeys((126, 127), "yyyy-MM-ddTHH:mm:ssFF"),
    23: "yyyy-MM-dd",
    101: "MM/dd/yyyy",
    102: "yyyy.MM.dd",
    103: "dd/MM/yyyy",
    104: "dd.MM.yyyy",
    105: "dd-MM-yyyy",
    106: "dd MMM yyyy",
    107: "MMM dd, yyyy",
    110: "MM-dd-yyyy",
    111: "yyyy/MM/dd",
    112: "yyyyMMdd",
}
STYLES |= {style: STYLES[style + 100].replace("yyyy", "yy") for style in (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)}


def unit_named(name: str) -> str:
    if name.lower() not in _UNITS:
        raise TranslationError(f"The date part {name}")
    return _UNITS[name.lower()]


def part(writer: Writer, unit: str, moment: str) -> str:
    if unit in _PLACES_IN_TEXT:
        return writer.spell("part", moment, unit, _PLACES_IN_TEXT[unit])
    if unit in _MICROSECONDS:
        return writer.spell("quotient", writer.spell("microsecond", moment), _MICROSECONDS[unit])
    if unit == "quarter":
        return writer.spell("quotient", f"({part(writer, 'month', moment)} + 2)", 3)
    if unit == "dayofyear":
        return writer.spell("day of year", moment)
    if unit == "weekday":
        return f"(({writer.spell('days since year 1', moment)} + 1) % 7 + 1)"
    days = f"({part(writer, 'dayofyear', moment)} - {part(writer, 'weekday', moment)} + 13)"
    return writer.spell("quotient", days, 7)


def name(writer: Writer, unit: str, moment: str, letters: int | None = None) -> str:
    if unit not in _NAMES:
        return writer.spell("text", part(writer, unit, moment))
    cases = (f"WHEN {number} THEN '{word[:letters]}'" for number, word in enumerate(_NAMES[unit].split(), 1))
    return f"CASE {part(writer, unit, moment)} {' '.join(cases)} END"


def add(writer: Writer, unit: str, count: str, moment: str) -> str:
    if unit in _MONTHS:
        return writer.spell("add months", moment, f"({count} * {_MONTHS[unit]})")
    if unit in _SECONDS:
        return writer.spell("add seconds", moment, f"({count} * {_SECONDS[unit]})")
    return writer.spell("Arithmetic on fractions of a second", moment, f"({count} * {_MICROSECONDS[unit]})")


def in_300ths(writer: Writer, moment: str) -> str:
    """Rounded as the type datetime holds it: the milliseconds end in 0, 3 or 7."""
    fraction = part(writer, "microsecond", moment)
    ticks = writer.spell("quotient", f"({fraction} * 3 + 5000)", 10_000)
    milliseconds = writer.spell("quotient", f"({ticks} * 10 + 1)", 3)
    return add(writer, "microsecond", f"({milliseconds} * 1000 - {fraction})", moment)


def boundaries(writer: Writer, unit: str, moment: str) -> str:
    """How many of the unit have begun since year 1. DATEDIFF is the difference between two such counts."""
    if unit in _MONTHS:
        months = f"({part(writer, 'year', moment)} * 12 + {part(writer, 'month', moment)} - 1)"
        return writer.spell("quotient", months, _MONTHS[unit])
    days = writer.spell("days since year 1", moment)
    if unit == "week":
        return writer.spell("quotient", f"({days} + 1)", 7)
    if _SECONDS.get(unit) == _SECONDS["day"]:
        return days
    clock = (f"{part(writer, each, moment)} * {_SECONDS[each]}" for each in ("hour", "minute", "second"))
    seconds = f"({days} * 86400 + {' + '.join(clock)})"
    if unit in _SECONDS:
        return writer.spell("quotient", seconds, _SECONDS[unit])
    return f"({seconds} * {1_000_000 // _MICROSECONDS[unit]} + {part(writer, unit, moment)})"


def formatted(writer: Writer, moment: str, pattern: str, scale: int = 0) -> str:
    pieces = re.finditer(r"'[^']*'|\"[^\"]*\"|\\.|_[dh]|([yMdHhmsfFtzKg])\1*|.", pattern, re.DOTALL)
    return writer.concat(*(_piece(writer, moment, piece[0], scale) for piece in pieces))


def _piece(writer: Writer, moment: str, piece: str, scale: int) -> str:
    letter, width = piece[0], len(piece)
    if letter in "'\"\\":
        return writer.text(piece[1:] if letter == "\\" else piece[1:-1])
    if letter == "_" and width == 2:
        return writer.spell("RIGHT", writer.concat("' '", _piece(writer, moment, piece[1], scale)), 2)
    if piece == "tt":
        return f"CASE WHEN {part(writer, 'hour', moment)} < 12 THEN 'AM' ELSE 'PM' END"
    if letter == "f":
        digits = writer.concat(_padded(writer, part(writer, "microsecond", moment), 6), "'0'")
        return f"SUBSTR({digits}, 1, {width})"
    if letter == "F":
        fraction = writer.concat("'.'", _piece(writer, moment, "f" * scale, scale)) if scale else "''"
        is_whole = f"{part(writer, 'microsecond', moment)} = 0"
        return fraction if piece == "F" else f"CASE WHEN {is_whole} THEN '' ELSE {fraction} END"
    if letter in "Md" and width > 2:
        return name(writer, "month" if letter == "M" else "weekday", moment, 3 if width == 3 else None)
    if letter in "tzKg%":
        raise TranslationError(f"The date format {piece}")
    if letter not in _LETTERS:
        return writer.text(piece)
    number = part(writer, _LETTERS[letter], moment)
    if letter == "h":
        number = f"(({number} + 11) % 12 + 1)"
    if letter == "y" and width < 3:
        number = f"({number} % 100)"
    return writer.spell("text", number) if width == 1 else _padded(writer, number, 4 if width > 2 else 2)


def _padded(writer: Writer, number: str, width: int) -> str:
    return f"SUBSTR({writer.spell('text', f'{number} + {10**width}')}, 2)"

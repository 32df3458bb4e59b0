"""Converts literals and variables in Python, since each stand-in reads text by rules of its own."""

import re
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from runtime.data.tsql import types
from runtime.data.tsql.errors import ScriptError, TranslationError
from runtime.data.tsql.types import Kind, Type

DAY_ZERO = datetime.fromisoformat("1900-01-01")
_INTEGERS = {"tinyint": range(256), "smallint": range(-(2**15), 2**15), "int": range(-(2**31), 2**31)}
_BIGINTS = range(-(2**63), 2**63)
NUMERALS = {
    Kind.INTEGER: "^ *([-+]?[0-9]+)? *$",
    Kind.DECIMAL: "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$",
    Kind.FLOAT: "^ *([-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?)? *$",
}
"""The text that reads as each kind of number, in patterns that the stand-ins understand too."""
_DAYS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>\d{4})",
    r"",
)
_CLOCK = (
    r"(?:[T ]*(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<fraction>\d{1,9}))?)?"
    r" ?(?P<half>[AP]M)? ?(?:Z|(?P<offset>[-+]\d\d:\d\d))?)?"
)
_BY_CLASS = {
    type(None): types.NULL,
    str: types.TEXT,
    bool: types.BIT,
    float: types.FLOAT,
    bytes: types.BINARY,
    uuid.UUID: types.UUID,
    date: types.DATE,
    time: types.TIME,
}


def type_of(value: object) -> Type:
    if isinstance(value, datetime):
        return types.OFFSET if value.tzinfo else types.DATETIME2
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value.copy_abs():f}".partition(".")
        return types.decimal(max(1, len(whole.lstrip("0")) + len(fraction)), len(fraction))
    if type(value) is int:
        return types.INT if value in _INTEGERS["int"] else types.BIGINT
    if type(value) not in _BY_CLASS:
        raise ScriptError(f"A value of type {type(value).__name__} cannot be given to SQL.")
    return _BY_CLASS[type(value)]


def convert(value: Any, target: Type) -> Any:
    """Also reads what a driver returns: SQLite gives dates as text, and bits as numbers."""
    if value is None:
        return None
    try:
        return _convert(value, target)
    except (ValueError, TypeError, ArithmeticError):
        raise ScriptError(
            f"Conversion failed: a value is not a valid {target.name}.", f"It is '{value}'."
        ) from None


def _convert(value: Any, target: Type) -> Any:
    if target.kind == Kind.TEXT:
        text = str(value)[: target.size]
        return text.ljust(target.size or 0) if target.name in ("char", "nchar") else text
    if target.kind == Kind.UUID:
        return uuid.UUID(str(value))
    if target.kind in types.NUMBERS:
        return _number(value, target)
    if target.kind in (Kind.TIME, *types.MOMENTS):
        return _moment(value, target)
    return value


def _number(value: Any, target: Type) -> bool | int | float | Decimal:
    if isinstance(value, str):
        value = value.strip(" ").lower()
        if target.kind == Kind.BIT and value in ("true", "false"):
            return bool(value == "true")
        if not re.fullmatch(NUMERALS.get(target.kind, NUMERALS[Kind.INTEGER]), value):
            raise ValueError
    number = Decimal(str(value) if isinstance(value, float) else value or 0)
    if target.kind == Kind.BIT:
        return bool(number)
    if target.kind == Kind.FLOAT:
        return float(number)
    if target.kind == Kind.DECIMAL:
        return number.quantize(Decimal(1).scaleb(-target.scale), ROUND_HALF_UP, Context(prec=target.size))
    if int(number) not in _INTEGERS.get(target.name, _BIGINTS):
        raise OverflowError
    return int(number)


def _moment(value: Any, target: Type) -> date | time:
    if isinstance(value, int):
        moment = DAY_ZERO + timedelta(days=value)
    elif isinstance(value, timedelta):  # MySQL's time of day.
        moment = DAY_ZERO + value
    else:
        moment = _read_moment(str(value).strip())
    if target.kind == Kind.DATE:
        return moment.date()
    step = 60_000_000 if target.name == "smalldatetime" else 10 ** max(0, 6 - target.scale)
    microseconds = moment.second * 1_000_000 + moment.microsecond
    if target.name == "datetime":  # It counts 300ths of a second.
        rounded = round((microseconds * 3 + 5000) // 10_000 * 10 / 3) * 1000
    else:
        rounded = (microseconds + step // 2) // step * step
    moment += timedelta(microseconds=rounded - microseconds)
    if target.kind == Kind.OFFSET:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.time() if target.kind == Kind.TIME else moment.replace(tzinfo=None)


def _read_moment(text: str) -> datetime:
    found = next(filter(None, (re.fullmatch(day + _CLOCK, text, re.IGNORECASE) for day in _DAYS)), None)
    if not found:
        if re.search(r"\d", text):
            raise TranslationError(
                "A date in this form", "Write it as yyyy-MM-dd HH:mm:ss", reply=f"It is '{text}'."
            )
        raise ValueError
    parts = {"year": "1900", "month": "1", "day": "1"} | found.groupdict("")
    year, month, day, hour, minute, second = (
        int(parts[name] or 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].upper() == "PM" else 0)
    clock = f"{hour:02}:{minute:02}:{second:02}.{parts['fraction'] or 0}{parts['offset']}"
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{clock}")

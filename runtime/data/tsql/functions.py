"""T-SQL's scalar functions. Each takes the scope and its translated arguments."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from runtime.data.tsql import comparing, constants, conversions, dates, syntax, system, text, types
from runtime.data.tsql.errors import ScriptError, TranslationError
from runtime.data.tsql.scope import Scope
from runtime.data.tsql.types import BIGINT, INT, TEXT, Kind
from runtime.data.tsql.writer import Constant, Value, Writer

TAKE_A_DATE_PART = ("DATEADD", "DATEDIFF", "DATEDIFF_BIG", "DATEPART", "DATENAME", "DATETRUNC")
_FUNCTIONS: dict[str, tuple[Callable[..., Value], tuple[types.Type | None, ...]]] = {}


def call(scope: Scope, name: str, arguments: list[Value]) -> Value:
    writer = scope.writer
    if name in _CATALOG_FUNCTIONS:
        values = [known(argument, f"An argument of {name}") for argument in arguments]
        _check_count(name, _CATALOG_FUNCTIONS[name], values)
        result = None if None in values else _CATALOG_FUNCTIONS[name](scope, *values)
        return writer.constant(result, INT)
    if name.lower() in scope.variables:
        return scope.variable(name)
    if name not in _FUNCTIONS:
        raise TranslationError(f"The function {name}")
    function, wanted = _FUNCTIONS[name]
    _check_count(name, function, arguments)
    converted = [
        conversions.convert(writer, argument, type_) if type_ else argument
        for argument, type_ in zip(arguments, wanted + (None,) * len(arguments), strict=False)
    ]
    return function(writer, *converted)


def known(value: Value, what: str) -> Any:
    if not isinstance(value, Constant):
        raise TranslationError(f"{what} that is computed", "Put it in a variable first")
    return value.value


def _check_count(name: str, function: Callable[..., object], arguments: list[Any]) -> None:
    try:
        inspect.signature(function).bind(None, *arguments)
    except TypeError:
        raise TranslationError(f"{name} with {len(arguments)} argument(s)") from None


def _function(
    names: str, *wanted: types.Type | None
) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Declares a function, and the types that its first arguments are converted to."""

    def declare(function: Callable[..., Value]) -> Callable[..., Value]:
        _FUNCTIONS.update(dict.fromkeys(names.split(), (function, wanted)))
        return function

    return declare


# Choices


@_function("ISNULL")
def _isnull(writer: Writer, value: Value, otherwise: Value) -> Value:
    if value.kind == Kind.NULL:
        return otherwise
    return Value(
        f"COALESCE({value.sql}, {conversions.convert(writer, otherwise, value.type).sql})", value.type
    )


@_function("COALESCE")
def _coalesce(writer: Writer, first: Value, second: Value, *others: Value) -> Value:
    values = conversions.unify(writer, [first, second, *others])
    return Value(f"COALESCE({', '.join(value.sql for value in values)})", values[0].type)


@_function("NULLIF")
def _nullif(writer: Writer, value: Value, other: Value) -> Value:
    return Value(
        f"CASE WHEN {comparing.compare(writer, '=', value, other)} THEN NULL ELSE {value.sql} END", value.type
    )


# Text


def _spelled(name: str, writer: Writer, value: Value) -> Value:
    return Value(writer.spell(name, value.sql), TEXT)


def _recased(name: str, writer: Writer, value: Value) -> Value:
    return text.recased(writer, name, value)


for _name in ("LTRIM", "RTRIM", "REVERSE"):
    _function(_name, TEXT)(partial(_spelled, _name))
for _name in ("LOWER", "UPPER"):
    _function(_name, TEXT)(partial(_recased, _name))
_function("REPLACE", TEXT, TEXT, TEXT)(text.replace)


@_function("TRIM", TEXT)
def _trim(writer: Writer, value: Value) -> Value:
    return Value(writer.spell("LTRIM", writer.spell("RTRIM", value.sql)), TEXT)


@_function("LEN", TEXT)
def _len(writer: Writer, value: Value) -> Value:
    return Value(writer.cast(writer.spell("length", writer.spell("RTRIM", value.sql)), INT), INT)


def _length(writer: Writer, length: Value) -> str:
    if isinstance(length, Constant) and (length.value or 0) >= 0:
        return length.sql
    return writer.unless(f"{length.sql} < 0", "Invalid length passed to LEFT, RIGHT or SUBSTRING", length).sql


@_function("SUBSTRING", TEXT, INT, INT)
def _substring(writer: Writer, value: Value, start: Value, length: Value) -> Value:
    result = text.substring(writer, value, start.sql, _length(writer, length))
    if all(isinstance(each, Constant) and each.value is not None for each in (start, length)):
        return result
    return Value(f"CASE WHEN {start.sql} + {length.sql} IS NOT NULL THEN {result.sql} END", TEXT)


@_function("LEFT", TEXT, INT)
def _left(writer: Writer, value: Value, length: Value) -> Value:
    return text.substring(writer, value, "1", _length(writer, length))


@_function("RIGHT", TEXT, INT)
def _right(writer: Writer, value: Value, length: Value) -> Value:
    return Value(writer.spell("RIGHT", value.sql, _length(writer, length)), TEXT)


@_function("CHARINDEX", TEXT, TEXT, INT)
def _charindex(writer: Writer, sought: Value, value: Value, start: Value | None = None) -> Value:
    if start is None:
        return Value(writer.cast(text.position(writer, sought, value), INT), INT)
    first = writer.spell("greatest", start.sql, 1)
    found = text.position(writer, sought, Value(f"SUBSTR({value.sql}, {first})", TEXT))
    return Value(writer.cast(f"({found} + SIGN({found}) * ({first} - 1) + 0 * {start.sql})", INT), INT)


@_function("STUFF", TEXT, INT, INT, TEXT)
def _stuff(writer: Writer, value: Value, start: Value, length: Value, new: Value) -> Value:
    before, after = (
        f"SUBSTR({value.sql}, 1, {start.sql} - 1)",
        f"SUBSTR({value.sql}, {start.sql} + {length.sql})",
    )
    is_valid = f"{start.sql} BETWEEN 1 AND {writer.spell('length', value.sql)} AND {length.sql} >= 0"
    inserted = f"COALESCE({new.sql}, '')"
    return Value(f"CASE WHEN {is_valid} THEN {writer.concat(before, inserted, after)} END", TEXT)


@_function("REPLICATE", TEXT, INT)
def _replicate(writer: Writer, value: Value, count: Value) -> Value:
    return Value(
        f"CASE WHEN {count.sql} >= 0 THEN {writer.spell('REPLICATE', value.sql, count.sql)} END", TEXT
    )


@_function("SPACE", INT)
def _space(writer: Writer, count: Value) -> Value:
    return _replicate(writer, writer.constant(" "), count)


@_function("CHAR", INT)
def _char(writer: Writer, code: Value) -> Value:
    number = known(code, "A code for CHAR")
    return writer.constant(
        bytes([number]).decode("cp1252", "replace") if number in range(256) else None,
        TEXT,
        is_bound=number == 0,
    )


@_function("NCHAR", INT)
def _nchar(writer: Writer, code: Value) -> Value:
    return Value(writer.spell("character", code.sql), TEXT)


@_function("CONCAT")
def _concat(writer: Writer, first: Value, second: Value, *others: Value) -> Value:
    parts = [conversions.convert(writer, value, TEXT) for value in (first, second, *others)]
    return Value(writer.concat(*(f"COALESCE({part.sql}, '')" for part in parts)), TEXT)


@_function("CONCAT_WS", TEXT)
def _concat_ws(writer: Writer, separator: Value, first: Value, *others: Value) -> Value:
    between = f"COALESCE({separator.sql}, '')"
    parts = [
        writer.concat(between, conversions.convert(writer, value, TEXT).sql) for value in (first, *others)
    ]
    joined = writer.concat(*(f"COALESCE({part}, '')" for part in parts))
    return Value(f"SUBSTR({joined}, {writer.cast(writer.spell('length', between), INT)} + 1)", TEXT)


@_function("QUOTENAME", TEXT, TEXT)
def _quotename(writer: Writer, value: Value, quote: Value | None = None) -> Value:
    mark = known(quote, "A quote character") if quote else "["
    pair = next((pair for pair in ("[]", "''", '""', "()", "<>", "{}", "``") if mark and mark in pair), None)
    if pair is None:
        return writer.constant(None, TEXT)
    opening, closing, doubled = (writer.text(each) for each in (*pair, pair[1] * 2))
    quoted = writer.concat(opening, f"REPLACE({value.sql}, {closing}, {doubled})", closing)
    return Value(f"CASE WHEN {writer.spell('length', value.sql)} <= 128 THEN {quoted} END", TEXT)


@_function("NEWID")
def _newid(writer: Writer) -> Value:
    return Value(writer.spell("NEWID"), types.UUID)


# Numbers


def _number(writer: Writer, value: Value) -> Value:
    is_exact = value.kind in (Kind.INTEGER, Kind.DECIMAL)
    if value.kind == Kind.DECIMAL:
        writer.spell("Exact decimal arithmetic", value.sql)
    return value if is_exact else conversions.convert(writer, value, types.FLOAT)


def _keeping_type(name: str, writer: Writer, value: Value) -> Value:
    value = _number(writer, value)
    is_whole = name in ("FLOOR", "CEILING") and value.kind == Kind.DECIMAL
    result = types.decimal(value.type.size or 1, 0) if is_whole else value.type
    if value.kind == Kind.INTEGER and name in ("FLOOR", "CEILING"):
        return value
    return Value(writer.cast(f"{name}({value.sql})", result), result)


for _name in ("ABS", "SIGN", "FLOOR", "CEILING"):
    _function(_name)(partial(_keeping_type, _name))


@_function("ROUND", None, INT)
def _round(writer: Writer, value: Value, places: Value) -> Value:
    value = _number(writer, value)
    if value.kind == Kind.FLOAT:
        return Value(writer.spell("ROUND of a float", value.sql, places.sql), value.type)
    exact = types.decimal(types.MAX_PRECISION, value.type.scale)
    rounded = f"ROUND({writer.cast(value.sql, exact)}, {known(places, 'A number of places') or 0})"
    wide = Value(writer.spell("Exact decimal arithmetic", writer.cast(rounded, exact)), exact)
    result = types.common(value.type, INT) if value.kind == Kind.INTEGER else value.type
    return conversions.convert(writer, wide, result)


# Dates. The clock is UTC, as in Azure SQL.


def _now(type_: types.Type, writer: Writer) -> Value:
    if writer.is_stored:
        return Value(writer.spell("now"), types.DATETIME2)
    return writer.constant(constants.convert(writer.now, type_), type_)


_function("GETDATE GETUTCDATE")(partial(_now, types.DATETIME))
_function("SYSDATETIME SYSUTCDATETIME")(partial(_now, types.DATETIME2))
_function("SYSDATETIMEOFFSET")(partial(_now, types.OFFSET))


def _part(unit: str, writer: Writer, value: Value) -> Value:
    return Value(writer.cast(dates.part(writer, unit, conversions.moment(writer, value)), INT), INT)


for _name in ("YEAR", "MONTH", "DAY"):
    _function(_name)(partial(_part, _name.lower()))


@_function("DATEPART")
def _datepart(writer: Writer, unit: Constant, value: Value) -> Value:
    return _part(unit.value, writer, value)


@_function("DATENAME")
def _datename(writer: Writer, unit: Constant, value: Value) -> Value:
    return Value(dates.name(writer, unit.value, conversions.moment(writer, value)), TEXT)


def _as_temporal(writer: Writer, value: Value, otherwise: types.Type) -> Value:
    is_temporal = value.kind in (Kind.TIME, *types.MOMENTS)
    return value if is_temporal else conversions.convert(writer, value, otherwise)


def _in_type_of(writer: Writer, moment: str, original: Value, may_be_finer: bool = False) -> Value:
    if original.kind == Kind.DATETIME and not may_be_finer:
        return Value(moment, original.type)
    return conversions.convert(writer, Value(moment, types.DATETIME2), original.type)


def _check_unit(function: str, unit: str, value: Value) -> None:
    is_of_clock = unit.endswith(("hour", "minute", "second"))
    is_too_fine = unit == "microsecond" and value.type.name in ("datetime", "smalldatetime")
    if is_too_fine or value.kind == (Kind.DATE if is_of_clock else Kind.TIME):
        raise ScriptError(
            f"The datepart {unit} is not supported by {function} for data type {value.type.name}."
        )


@_function("DATEADD", None, BIGINT)
def _dateadd(writer: Writer, unit: Constant, count: Value, value: Value) -> Value:
    value = _as_temporal(writer, value, types.DATETIME)
    _check_unit("DATEADD", unit.value, value)
    may_be_finer = unit.value.endswith("second") and (
        unit.value != "second" or value.type.name == "smalldatetime"
    )
    moment = dates.add(writer, unit.value, count.sql, conversions.moment(writer, value))
    return _in_type_of(writer, moment, value, may_be_finer)


def _datediff(type_: types.Type, writer: Writer, unit: Constant, start: Value, end: Value) -> Value:
    first, last = (
        dates.boundaries(writer, unit.value, conversions.moment(writer, each)) for each in (start, end)
    )
    return Value(writer.cast(f"({last} - {first})", type_), type_)


_function("DATEDIFF")(partial(_datediff, INT))
_function("DATEDIFF_BIG")(partial(_datediff, BIGINT))


@_function("DATETRUNC")
def _datetrunc(writer: Writer, unit: Constant, value: Value) -> Value:
    if unit.value in ("week", "weekday"):
        raise TranslationError(f"DATETRUNC to the {unit.value}", "Use DATEADD and DATEPART")
    value = _as_temporal(writer, value, types.DATETIME2)
    _check_unit("DATETRUNC", unit.value, value)
    zero = writer.constant(constants.DAY_ZERO)
    count = _datediff(BIGINT, writer, unit, zero, value).sql
    return _in_type_of(writer, dates.add(writer, unit.value, count, zero.sql), value)


@_function("DATEFROMPARTS", INT, INT, INT)
def _datefromparts(writer: Writer, year: Value, month: Value, day: Value) -> Value:
    months = f"(({year.sql} - 1900) * 12 + {month.sql} - 1)"
    first = dates.add(writer, "month", months, writer.constant(constants.DAY_ZERO).sql)
    moment = dates.add(writer, "day", f"({day.sql} - 1)", first)
    is_invalid = f"{dates.part(writer, 'month', moment)} <> {month.sql} OR {day.sql} > 31"
    return writer.unless(
        is_invalid, "Cannot construct data type date", Value(writer.spell("date", moment), types.DATE)
    )


@_function("EOMONTH", None, INT)
def _eomonth(writer: Writer, value: Value, months: Value | None = None) -> Value:
    # Adding months to a 31st ends on the last day of any shorter month.
    anchor = writer.constant(constants.DAY_ZERO.replace(day=31))
    count = _datediff(BIGINT, writer, writer.constant("month"), anchor, value).sql
    moment = dates.add(writer, "month", f"({count} + {months.sql if months else 0})", anchor.sql)
    return Value(writer.spell("date", moment), types.DATE)


@_function("FORMAT", None, TEXT)
def _format(writer: Writer, value: Value, pattern: Value) -> Value:
    custom = known(pattern, "A format") or ""
    if value.kind not in types.MOMENTS or len(custom) < 2 or "F" in custom:
        raise TranslationError("FORMAT other than of a date by a custom pattern", "Use CONVERT")
    return Value(dates.formatted(writer, conversions.moment(writer, value), custom.replace("_", "\\_")), TEXT)


# The catalog


def _object_id(scope: Scope, name: str, wanted: str | None = None) -> int | None:
    wanted = wanted and wanted.strip().upper()
    if wanted not in (None, "U", "V"):
        raise TranslationError(f"OBJECT_ID of type {wanted}", "Ask only for tables and views")
    table = scope.catalog.find(*syntax.split_name(name))
    return (
        system.identifier(*table.tsql_name) if table and wanted in (None, system.object_type(table)) else None
    )


def _schema_id(scope: Scope, name: str) -> int | None:
    return system.identifier(name) if name.lower() in map(str.lower, scope.catalog.schemas()) else None


_CATALOG_FUNCTIONS: dict[str, Callable[..., int | None]] = {"OBJECT_ID": _object_id, "SCHEMA_ID": _schema_id}

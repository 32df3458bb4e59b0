"""CAST, CONVERT and the conversions that T-SQL makes unasked."""

import re
from collections.abc import Sequence

from runtime.data.tsql import constants, dates, types
from runtime.data.tsql.errors import ScriptError, TranslationError
from runtime.data.tsql.types import Kind, Type
from runtime.data.tsql.writer import Constant, Value, Writer

_TEMPORAL = (Kind.TIME, *types.MOMENTS)
_UNAMBIGUOUS_STYLES = (None, 0, 20, 21, 23, 25, 101, 102, 110, 111, 112, 120, 121, 126, 127)
_OFFSET = re.compile(r"[-+](?!00:00)\d\d:\d\d *$")
_ISO_TEXT = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?Z?)?$"


def convert(writer: Writer, value: Value, target: Type, style: int | None = None) -> Value:
    source = value.type
    if target.kind == Kind.NULL:
        return value
    if source.kind == Kind.TEXT and target.kind in _TEMPORAL and style not in _UNAMBIGUOUS_STYLES:
        return convert(writer, _reordered(writer, value, style), target)
    if isinstance(value, Constant) and (value.value is None or _is_converted_in_python(source, target)):
        return writer.constant(constants.convert(value.value, target), target, is_bound=value.is_bound)
    if source == target:
        return value
    if source.kind == Kind.NULL:
        sql: str | None = writer.cast(value.sql, target)
    elif target.kind == Kind.TEXT:
        sql = _to_text(writer, value, target, style)
    elif target.kind in types.NUMBERS:
        sql = _to_number(writer, value, target)
    elif target.kind in _TEMPORAL:
        sql = _to_temporal(writer, value, target)
    else:
        sql = writer.cast(value.sql, target) if (source.kind, target.kind) == (Kind.TEXT, Kind.UUID) else None
    if sql is None:
        raise TranslationError(f"Converting {source.name} to {target.name}")
    return Value(sql, target)


def attempt(writer: Writer, value: Value, target: Type, style: int | None = None) -> Value:
    """TRY_CAST. A column's value is NULL only if it cannot be of the type; in doubt, the query still fails."""
    try:
        result = convert(writer, value, target, style)
    except ScriptError:
        return writer.constant(None, target)
    form = "[0-9]|^ *$" if target.kind in _TEMPORAL else constants.NUMERALS.get(target.kind)
    if isinstance(result, Constant) or value.kind != Kind.TEXT or form is None:
        return result
    return Value(
        f"CASE WHEN {writer.spell('matches', value.sql, writer.text(form))} THEN {result.sql} END", target
    )


def unify(writer: Writer, values: Sequence[Value]) -> list[Value]:
    """Each in the type that they have in common."""
    target = types.common(*(value.type for value in values))
    for value in values:
        _refuse_lost_offset(writer, value, target)
    return [convert(writer, value, target) for value in values]


def for_column(writer: Writer, value: Value, column: Type) -> Value:
    """Text that is too long is left for the database to refuse, where CAST would cut it."""
    _refuse_lost_offset(writer, value, column)
    return convert(writer, value, types.TEXT if column.kind == Kind.TEXT else column)


def _refuse_lost_offset(writer: Writer, value: Value, target: Type) -> None:
    """MySQL's one type stands for datetime2, which drops an offset, and datetimeoffset, which applies it."""
    is_in_doubt = writer.dialect == "mysql" and target.kind == Kind.DATETIME and value.kind == Kind.TEXT
    if is_in_doubt and isinstance(value, Constant) and _OFFSET.search(str(value.value)):
        raise TranslationError("A time with an offset", "CAST it to datetimeoffset or datetime2")


def moment(writer: Writer, value: Value) -> str:
    """As the datetime that the functions in `dates` take."""
    if value.kind == Kind.TIME:
        return writer.spell("datetime", writer.concat("'1900-01-01 '", writer.spell("text", value.sql)))
    if value.kind == Kind.OFFSET:
        return writer.spell("datetime", writer.spell("to UTC", value.sql))
    if value.kind not in types.MOMENTS:
        return convert(writer, value, types.DATETIME2 if value.kind == Kind.TEXT else types.DATETIME).sql
    if isinstance(value, Constant) and value.kind == Kind.DATETIME:
        return value.sql
    return writer.spell("datetime", value.sql)


def _is_converted_in_python(source: Type, target: Type) -> bool:
    if target.kind in (Kind.BINARY, Kind.OTHER):
        return False
    if source.kind in types.NUMBERS:
        is_day_number = source.kind == Kind.INTEGER and target.kind == Kind.DATETIME
        return is_day_number or (target.kind in types.NUMBERS and source.name != "money")
    return source.kind == Kind.TEXT or (source.kind in _TEMPORAL and target.kind in _TEMPORAL)


def _reordered(writer: Writer, value: Value, style: int | None) -> Value:
    """A date that starts with its day, as yyyy-MM-dd."""
    if style not in (103, 104, 105):
        raise TranslationError(f"Reading a date in style {style}", "Write it as yyyy-MM-dd")
    day, month, year, clock = (f"SUBSTR({value.sql}, {place})" for place in ("1, 2", "4, 2", "7, 4", "11"))
    return Value(writer.concat(year, "'-'", month, "'-'", day, clock), types.TEXT)


def _to_text(writer: Writer, value: Value, target: Type, style: int | None) -> str | None:
    if value.kind in _TEMPORAL:
        sql = _temporal_text(writer, value, style)
    elif value.kind == Kind.TEXT:
        sql = value.sql
    elif value.kind == Kind.UUID:
        sql = f"UPPER({writer.spell('text', value.sql)})"
    elif style or value.kind in (Kind.FLOAT, Kind.BINARY):
        return None
    else:
        if value.kind == Kind.BIT:
            value = convert(writer, value, types.INT)
        elif value.kind == Kind.DECIMAL:
            shown = types.decimal(types.MAX_PRECISION, 2 if value.type.name == "money" else value.type.scale)
            value = Value(writer.spell("Exact decimal arithmetic", writer.cast(value.sql, shown)), value.type)
        sql = writer.spell("text", value.sql)
        if target.size and target.size < (value.type.size or 0) + 2:
            is_too_long = f"{writer.spell('length', sql)} > {target.size}"
            if value.type.name in ("tinyint", "smallint", "int") and target.name in ("char", "varchar"):
                sql = f"CASE WHEN {is_too_long} THEN '*' ELSE {sql} END"
            else:
                message = f"Arithmetic overflow error converting a number to {target.name}({target.size})"
                sql = writer.unless(is_too_long, message, Value(sql, types.TEXT)).sql
    if target.name in ("char", "nchar"):
        sql = writer.concat(sql, writer.text(" " * (target.size or 0)))
    return f"SUBSTR({sql}, 1, {target.size})" if target.size else sql


def _temporal_text(writer: Writer, value: Value, style: int | None) -> str:
    if value.kind == Kind.OFFSET and style not in (23, 112):
        raise TranslationError("Converting datetimeoffset to text", "CAST it to datetime2 first")
    if style is None:
        style = 0 if value.type.name in ("datetime", "smalldatetime") else 121
    if style not in dates.STYLES or (value.kind == Kind.TIME and style not in (8, 24, 108, 121)):
        raise TranslationError(f"CONVERT of {value.type.name} in style {style}", "Use FORMAT")
    pattern = dates.STYLES[style]
    if value.kind == Kind.DATE:
        pattern = pattern.replace(" _h:mmtt", "").split("HH")[0].rstrip(" T") or pattern
    elif value.kind == Kind.TIME:
        pattern = pattern[pattern.index("HH") :]
    return dates.formatted(writer, moment(writer, value), pattern, value.type.scale)


def _to_number(writer: Writer, value: Value, target: Type) -> str | None:
    if value.kind == Kind.TEXT:
        return _read_number(writer, value, target)
    if value.kind not in types.NUMBERS:
        return None
    if target.kind == Kind.BIT:
        return f"({value.sql} <> 0)"
    sql = writer.cast(value.sql, types.INT) if value.kind == Kind.BIT else value.sql
    if target.kind == Kind.INTEGER and value.kind > Kind.INTEGER:
        sql = f"ROUND({sql}, 0)" if value.type.name == "money" else writer.spell("truncated", sql)
    if target.kind == Kind.DECIMAL:
        if value.kind == Kind.FLOAT or value.type.scale > target.scale:
            sql = writer.spell("Exact decimal arithmetic", sql)
        if writer.dialect == "sqlite":
            return sql
    result = Value(writer.cast(sql, target), target)
    is_narrowing = value.kind == Kind.FLOAT or types.whole_digits(value.type) > types.whole_digits(target)
    if writer.dialect == "mysql" and target.kind == Kind.DECIMAL and is_narrowing:  # It would clamp.
        is_too_large = f"ABS({sql}) >= {10 ** types.whole_digits(target)}"
        result = writer.unless(is_too_large, "Arithmetic overflow error converting to decimal", result)
    return result.sql


def _read_number(writer: Writer, text: Value, target: Type) -> str:
    _refuse_on_sqlite(writer, target)
    if target.kind == Kind.BIT:
        digits = Value(f"REPLACE(REPLACE(LOWER({text.sql}), 'true', '1'), 'false', '0')", types.TEXT)
        return f"({_read_number(writer, digits, types.BIGINT)} <> 0)"
    checked = _checked(writer, text, constants.NUMERALS[target.kind], target)
    if target.kind != Kind.DECIMAL:
        return writer.cast(f"CASE WHEN TRIM({text.sql}) = '' THEN '0' ELSE {checked} END", target)
    if writer.dialect != "mysql":
        return writer.cast(checked, target)
    wide = Type("decimal", Kind.DECIMAL, 65, 25)
    return convert(writer, Value(writer.cast(checked, wide), wide), target).sql


def _to_temporal(writer: Writer, value: Value, target: Type) -> str | None:
    if value.kind == Kind.TEXT:
        _refuse_on_sqlite(writer, target)
        sql = _read_moment(writer, value, target)
    elif value.kind == Kind.INTEGER and target.kind == Kind.DATETIME:
        sql = dates.add(
            writer, "day", writer.cast(value.sql, types.BIGINT), writer.constant(constants.DAY_ZERO).sql
        )
    elif value.kind in _TEMPORAL:
        sql = moment(writer, value)
    else:
        return None
    if target.kind == Kind.DATE:
        return writer.spell("date", sql)
    if target.name == "smalldatetime":
        return None
    scale = 7 if value.kind == Kind.TEXT else value.type.scale
    if target.name == "datetime" and scale >= 3:
        sql = dates.in_300ths(writer, sql)
    elif target.scale < min(scale, 6):
        step, fraction = 10 ** (6 - target.scale), dates.part(writer, "microsecond", sql)
        sql = dates.add(writer, "microsecond", f"({step // 2} - ({fraction} + {step // 2}) % {step})", sql)
    if target.kind == Kind.DATETIME:
        return sql
    return writer.spell("time" if target.kind == Kind.TIME else "from UTC", sql)


def _read_moment(writer: Writer, text: Value, target: Type) -> str:
    year, month, day = (f"SUBSTR({text.sql}, {place})" for place in ("1, 4", "5, 2", "7, 2"))
    is_compact = writer.spell("matches", text.sql, "'^[0-9]{8}$'")
    dashed = writer.concat(year, "'-'", month, "'-'", day)
    iso = f"CASE WHEN {is_compact} THEN {dashed} ELSE REPLACE({_checked(writer, text, _ISO_TEXT, target)}, 'Z', '') END"
    result = Value(writer.spell("datetime", iso), types.DATETIME2)
    if writer.dialect == "mysql":  # It reads a day that does not exist as NULL.
        is_invalid = f"{text.sql} IS NOT NULL AND TO_DAYS({result.sql}) IS NULL"
        result = writer.unless(is_invalid, f"Conversion failed when converting text to {target.name}", result)
    return result.sql


def _checked(writer: Writer, text: Value, form: str, target: Type) -> str:
    is_malformed = f"NOT {writer.spell('matches', text.sql, writer.text(form))}"
    hint = ": write it as yyyy-MM-dd HH:mm:ss" if target.kind in _TEMPORAL else ""
    return writer.unless(
        is_malformed, f"Conversion failed when converting text to {target.name}{hint}", text
    ).sql


def _refuse_on_sqlite(writer: Writer, target: Type) -> None:
    """SQLite reads any text as some number, and has no pattern matching to check it with."""
    if writer.dialect == "sqlite":
        raise TranslationError(f"Converting a text column to {target.name}", "Use DuckDB as the stand-in")

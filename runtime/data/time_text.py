"""Dates, times and durations as text. .NET shows seven digits of a second, and nanoseconds get nine."""

import pyarrow as pa
import pyarrow.compute as pc

from runtime.access.errors import ActivityError
from runtime.data.strings import between, bytes_of, concatenate, scalar, spell_each

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_CLOCK_LENGTH = {"s": 8, "ms": 12, "us": 15, "ns": 18}
_PADDING = {"s": ".0000000", "ms": "0000", "us": "0"}


def date_text(column: pa.Array) -> pa.Array:
    # A century has few days, so a long column repeats them.
    encoded = column.dictionary_encode()
    return _spelled(encoded.dictionary).take(encoded.indices)


def timestamp_text(column: pa.Array) -> pa.Array:
    """Such as `2024-01-31 09:30:00.1200000`, and ` +01:00` after it if there is a zone."""
    text = _seven_digits(_coarsest(_local(column)))
    return concatenate([text, " ", _offsets(column, utc="+00:00")]) if column.type.tz else text


def timestamp_iso(column: pa.Array) -> pa.Array:
    """Such as `2024-01-31T09:30:00.12`, and `Z` or `+01:00` after it if there is a zone."""
    local = _coarsest(_local(column))
    # Counted from the end, since a year may have a sign or a fifth digit.
    space = -_CLOCK_LENGTH[local.type.unit] - 1
    text = pc.binary_replace_slice(_spelled(local), space, space + 1, "T")
    if local.type.unit != "s":
        text = pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
    return concatenate([text, _offsets(column, utc="Z")]) if column.type.tz else text


def time_text(column: pa.Array) -> pa.Array:
    """Such as `09:30:00` or `09:30:00.1200000`."""
    return pc.replace_substring(_seven_digits(column), ".0000000", "")


def duration_text(column: pa.Array) -> pa.Array:
    """Such as `09:30:00` or `-2.09:30:00.1200000`."""
    unit = column.type.unit
    signed, per_day = column.cast(pa.int64()), _integer(86_400 * _PER_SECOND[unit])
    length = pc.abs(signed)
    days = pc.divide(length, per_day)
    rest = pc.subtract(length, pc.multiply(days, per_day))
    clock = (
        rest.cast(pa.time64(unit)) if unit in ("us", "ns") else rest.cast(pa.int32()).cast(pa.time32(unit))
    )
    sign = pc.if_else(pc.less(signed, _integer(0)), scalar("-"), scalar(""))
    return concatenate([sign, spell_each(days, lambda count: f"{count}." if count else ""), time_text(clock)])


def _spelled(column: pa.Array) -> pa.Array:
    text = column.cast(pa.string())
    # Arrow gives up with "<value out of range: 1>".
    if b"<" in bytes(bytes_of(text)):
        raise ActivityError(
            "A date or time is out of range, as infinity and 24:00 are. Convert it in the source."
        )
    return text


def _seven_digits(column: pa.Array) -> pa.Array:
    text = _spelled(column)
    if column.type.unit == "ns":
        return pc.if_else(pc.ends_with(text, "00"), pc.utf8_slice_codeunits(text, 0, -2), text)
    return between("", text, _PADDING[column.type.unit])


def _coarsest(column: pa.Array) -> pa.Array:
    """Whole seconds are much faster to spell, and a checked cast stops at the first fraction."""
    try:
        return column.cast(pa.timestamp("s"))
    except pa.ArrowInvalid:
        return column


def _local(column: pa.Array) -> pa.Array:
    is_utc = column.type.tz in (None, "UTC")
    return column.view(pa.timestamp(column.type.unit)) if is_utc else pc.local_timestamp(column)


def _offsets(column: pa.Array, utc: str) -> pa.Array:
    def spell(offset: int) -> str:
        minutes, seconds = divmod(abs(offset) // _PER_SECOND[column.type.unit], 60)
        text = f"{'-' if offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"
        return text + f":{seconds:02}" * bool(seconds) if offset else utc

    return spell_each(pc.subtract(_local(column).view(pa.int64()), column.view(pa.int64())), spell)


def _integer(value: int) -> pa.Scalar:
    return pa.scalar(value, pa.int64())

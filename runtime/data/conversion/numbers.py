"""Converting to numbers and Booleans."""

import math
import re
import struct
from decimal import ROUND_DOWN, Context, Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from runtime.data.batches import as_text
from runtime.data.conversion.columns import Style, Typed, all_match, cast, one_by_one, only_where
from runtime.data.conversion.cultures import US_ENGLISH, Culture
from runtime.data.strings import bytes_of, replace_each

_EXACT = Context(prec=2000, rounding=ROUND_DOWN)


def to_number(column: Typed, kind: pa.DataType, style: Style) -> pa.Array:
    """A `kind` of string means a decimal with just the digits that it has."""
    values, is_text = column.values, column.kind == "String"
    if types.is_boolean(values.type):
        values = values.cast(pa.uint8())
    # Text with a fraction is no integer, though a number may lose its fraction.
    may_truncate = style.may_truncate and not (is_text and types.is_integer(kind))
    culture = style.culture if is_text else US_ENGLISH
    if culture.decimal_mark == "." and (converted := _at_once(values, kind, may_truncate)) is not None:
        return converted
    text = _bare(as_text(values), culture)
    if (converted := _at_once(text, kind, may_truncate)) is not None:
        return converted
    return one_by_one(text, partial(_number, kind, may_truncate), kind)


def _at_once(values: pa.Array, kind: pa.DataType, may_truncate: bool) -> pa.Array | None:
    if types.is_string(kind):
        text = as_text(values)
        return text if all_match(text, r"-?(?:0|[1-9]\d*)(?:\.\d+)?") else None
    if types.is_decimal(kind):
        # Arrow would let text overflow unnoticed, and give a float digits that it never had.
        text = as_text(values)
        fits = all_match(text, rf"-?0?\d{{0,{kind.precision - kind.scale}}}(?:\.\d{{0,{kind.scale}}})?")
        return cast(text, kind) if fits else None
    if types.is_integer(kind) and types.is_string(values.type):
        # Arrow would take 0x1F.
        digits = bytes(bytes_of(values))
        return None if b"x" in digits or b"X" in digits else cast(values, kind)
    if types.is_integer(kind) and may_truncate and not types.is_integer(values.type):
        values = pc.round(values, 0, "towards_zero")
    # By way of text a number keeps the digits that it shows, so 0.1 stays 0.1.
    is_inexact = types.is_floating(kind) and not types.is_integer(values.type)
    converted = cast(as_text(values) if is_inexact else values, kind)
    may_have_overflowed = is_inexact and converted is not None and pc.is_inf(converted).true_count
    return None if may_have_overflowed else converted


def _bare(text: pa.Array, culture: Culture) -> pa.Array:
    """Without spaces or group marks. Groups must be whole, or another culture's 1,5 would pass for 15."""
    group, mark = f"[{culture.group_marks}]", re.escape(culture.decimal_mark)
    number = rf"(?:\d{{1,3}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d*)(?:{mark}\d*)?(?:e[+-]?\d{{1,3}})?"
    text = pc.utf8_trim_whitespace(text)
    is_number = pc.match_substring_regex(text, rf"(?i)^(?:[+-]?(?:{number}|infinity|nan)|true|false)$")
    marks = dict.fromkeys(culture.group_marks, "") | {culture.decimal_mark: "."}
    return replace_each(only_where(is_number, text), marks)


def _number(kind: pa.DataType, may_truncate: bool, text: str) -> object:
    if types.is_boolean(kind) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    number = Decimal(text)
    if types.is_floating(kind):
        struct.pack("<f" if types.is_float32(kind) else "<d", float(number))
        return None if number.is_finite() and math.isinf(number) else float(number)
    if not number.is_finite():
        return None
    if types.is_boolean(kind):
        return bool(number)
    if types.is_string(kind):
        return f"{number:f}"
    scale = kind.scale if types.is_decimal(kind) else 0
    cut = number.quantize(Decimal(1).scaleb(-scale), context=_EXACT)
    if cut != number and not may_truncate:
        return None
    if types.is_decimal(kind):
        return cut if len(cut.as_tuple().digits) <= kind.precision else None
    lowest = -(2 ** (kind.bit_width - 1)) if types.is_signed_integer(kind) else 0
    return int(cut) if lowest <= cut < lowest + 2**kind.bit_width else None

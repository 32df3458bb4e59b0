"""Building text from Arrow strings, a whole column at a time."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

# Of a line of text: a column, or what every row has.
Part: TypeAlias = pa.Array | str

_PAST_THE_END = 2**31
# Few enough to stay in the processor's cache.
_PIECES_AT_ONCE = 2**17
_BYTES_WORTH_ARROW = 2**16


def scalar(text: str) -> pa.Scalar:
    # Left to infer a type, Arrow tries to import optional packages each time, which takes a millisecond.
    return pa.scalar(text, pa.string())


def replace_each(column: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    """In the order given. Looking through the raw bytes first is far cheaper than a replacement."""
    present = bytes(bytes_of(column))
    for old, new in replacements.items():
        if old[0].encode() in present:
            column = pc.replace_substring(column, old, new)
    return column


def replace_where(column: pa.Array, chosen: pa.Array, replace: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """`replace` gets only the chosen values."""
    if not chosen.true_count:
        return column
    # Arrow replaces positions several times as fast as strings.
    both = pa.concat_arrays([column, replace(column.filter(chosen))])
    return both.take(
        pc.replace_with_mask(pa.arange(0, len(column)), chosen, pa.arange(len(column), len(both)))
    )


def spell_each(column: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    """For what Arrow cannot spell: through Python, but once for each distinct value."""
    encoded = column.dictionary_encode()
    return pa.array(map(spell, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def between(before: str, column: pa.Array, after: str) -> pa.Array:
    """Several times as fast as `concatenate`. Nulls stay null."""
    for position, addition in ((0, before), (_PAST_THE_END, after)):
        if addition:
            column = pc.binary_replace_slice(column, position, position, addition)
    return column


def concatenate(parts: Iterable[Part]) -> pa.Array:
    """Row by row. A row with a null part is null."""
    merged: list[pa.Array | pa.Scalar] = []
    for is_constant, run in groupby(parts, key=lambda part: isinstance(part, str)):
        group = list(run)
        merged += [scalar("".join(group))] if is_constant else group
    return pc.binary_join_element_wise(*merged, scalar(""))


def interleave(constants: list[str], columns: list[pa.Array]) -> Iterator[pa.Array]:
    """In chunks, each row's values between one more constant than there are columns. No value may be null.

    Taking the pieces in reading order lays them end to end, in half the time of `concatenate`.
    """
    fixed, width = pa.array(constants, pa.string()), len(constants) + len(columns)
    step = _PIECES_AT_ONCE // width + 1
    for start in range(0, len(columns[0]), step):
        values = [column.slice(start, step) for column in columns]
        rows = len(values[0])
        pieces = pc.take(
            pa.concat_arrays([fixed, *values]), _reading_order(len(columns), rows), boundscheck=False
        )
        _, offsets, data = pieces.buffers()
        row_offsets = memoryview(offsets).cast("B").cast("i")[: rows * width + 1 : width].tobytes()
        yield pa.StringArray.from_buffers(rows, pa.py_buffer(row_offsets), data)


@lru_cache(maxsize=8)
def _reading_order(columns: int, rows: int) -> pa.Array:
    """Positions among the constants followed by each column."""
    first_row = [at for column in range(columns) for at in (column, columns + 1 + column * rows)] + [columns]
    starts, steps = (
        pa.Array.from_buffers(pa.int32(), len(each) * rows, [None, pa.py_buffer(array("i", each) * rows)])
        for each in (first_row, [0, 1] * columns + [0])
    )
    row_numbers = pc.list_parent_indices(pa.FixedSizeListArray.from_arrays(starts, len(first_row)))
    return pc.add(starts, pc.multiply(steps, row_numbers))


def count_byte(data: bytes, byte: bytes, end: int) -> int:
    """Unlike `bytes.count`, it lets other threads run if it takes long."""
    if end < _BYTES_WORTH_ARROW:
        return data.count(byte, 0, end)
    values = pa.Array.from_buffers(pa.uint8(), end, [None, pa.py_buffer(data)])
    return int(pc.equal(values, pa.scalar(ord(byte), pa.uint8())).true_count)


def bytes_of(strings: pa.Array) -> memoryview:
    """All the strings, end to end, without a copy."""
    _, offsets, data = strings.buffers()
    if not len(strings) or data is None:
        return memoryview(b"")
    bounds = memoryview(offsets).cast("B").cast("i")
    return memoryview(data)[bounds[strings.offset] : bounds[strings.offset + len(strings)]]

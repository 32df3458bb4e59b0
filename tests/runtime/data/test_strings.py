import random

import pyarrow as pa
import pytest

from runtime.data import strings
from runtime.data.batches import as_text, json_objects


@pytest.mark.parametrize("rows", [0, 1, 3, 4, 9, 50])
@pytest.mark.parametrize("width", [1, 2, 7])
def test_interleaving_keeps_each_value_in_its_row_across_chunks(monkeypatch, rows, width):
    monkeypatch.setattr(strings, "_PIECES_AT_ONCE", 10)
    chance = random.Random(rows)
    constants, *table = (
        [chance.choice(["", "é", str(chance.random())]) for _ in range(width + 1)] for _ in range(rows + 1)
    )
    # Slices, whose values do not start with their buffers.
    columns = [pa.array(["cut", *(row[index] for row in table)])[1:] for index in range(width)]
    joined = pa.chunked_array(strings.interleave(constants, columns), pa.string())
    joined.validate(full=True)
    assert joined.to_pylist() == ["".join(map(str.__add__, constants, [*row[:width], ""])) for row in table]


@pytest.mark.parametrize("lines", [0, 3, 100_000])
def test_counting_stops_at_the_end_that_is_given(lines):
    assert strings.count_byte("é\n".encode() * (lines + 5), b"\n", 3 * lines + 2) == lines


def test_only_whole_floats_without_an_exponent_gain_a_point():
    values = [None, 0.0, -0.0, 1.5, -3.0, 1e14, 1e15, float("-inf"), None, 2.0]
    objects = json_objects(pa.record_batch({"n": values})).to_pylist()
    assert [each[5:-1] for each in objects] == (
        ["null", "0.0", "-0.0", "1.5", "-3.0", "100000000000000.0", "1e+15", '"-Infinity"', "null", "2.0"]
    )


def test_dates_that_repeat_or_are_null_keep_their_places():
    days = pa.array([5, 0, None, 31, 0], pa.date32())[1:]
    assert as_text(days).to_pylist() == ["1970-01-01", None, "1970-02-01", "1970-01-01"]

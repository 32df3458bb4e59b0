import random
from itertools import islice

import pytest

from runtime.expressions import format_timestamp
from runtime.triggers.times import HOUR
from runtime.triggers.types.tumbling import Progress, Span
from tests.triggers import moment, on_itself, on_windows_of, tumbling, written


def test_bounds_keep_every_digit_of_the_start_and_a_delay_moves_only_the_firing(read):
    trigger = read(tumbling("T", startTime="2021-08-26T10:10:10.6792502Z", delay="00:05:00"))
    first = next(trigger.windows_after(0))
    assert list(map(format_timestamp, (*first, next(trigger.times_after(first.end))))) == [
        "2021-08-26T10:10:10.6792502Z",
        "2021-08-26T11:10:10.6792502Z",
        "2021-08-26T11:15:10.6792502Z",
    ]


def test_months_adjoin_and_no_partial_window_runs(read):
    trigger = read(
        tumbling("T", frequency="Month", startTime="2024-01-31T00:00:00Z", endTime="2024-05-30T00:00:00Z")
    )
    assert [(written(start)[5:10], written(end)[5:10]) for start, end in trigger.windows_after(0)] == [
        ("01-31", "02-29"),
        ("02-29", "03-31"),
        ("03-31", "04-30"),
    ]


@pytest.mark.parametrize(("frequency", "interval"), [("Minute", 7), ("Hour", 24), ("Month", 1), ("Month", 5)])
def test_jumping_to_a_window_agrees_with_counting_from_the_start(read, frequency, interval):
    trigger = read(tumbling("T", frequency=frequency, interval=interval, startTime="2024-01-30T12:30:00Z"))
    windows, chance = list(islice(trigger.windows_after(0), 60)), random.Random(1)
    for _ in range(200):
        window = chance.choice(windows[:-1])
        now = chance.choice([window.start, window.end - 1, chance.randrange(*window)])
        assert next(trigger.windows_after(now)) == window
        assert trigger.count_between(0, now) == sum(each.end <= now for each in windows)
    assert trigger.has(windows[3])
    assert not trigger.has(Span(windows[3].start + 1, windows[3].end + 1))


def test_a_window_waits_for_exactly_those_that_overlap_what_it_needs(read):
    chance, outcomes = random.Random(2), set()
    start = moment("2024-01-01")
    for _ in range(500):
        hours, offset, size = chance.randint(1, 3), chance.randint(-4, 4), chance.choice([None, 1, 2, 5])
        upstream = list(islice(read(tumbling("Up", interval=hours)).windows_after(0), 30))
        taken = upstream[: chance.randint(0, 12)]
        succeeded = [each for each in taken if chance.random() < 0.8]
        written_as = on_windows_of(
            "Up", offset=f"{'-' * (offset < 0)}0{abs(offset)}:00:00", size=size and f"0{size}:00:00"
        )
        [dependency] = read(tumbling("Down", dependsOn=[written_as])).depends_on
        begins = start + chance.randint(0, 8) * HOUR
        low = begins + offset * HOUR
        high = low + (size or 1) * HOUR
        expected = any(each.start < high and each.end > low and each not in succeeded for each in upstream)
        progress = Progress(
            start, taken[-1].end if taken else start, [each for each in taken if each not in succeeded]
        )
        assert progress.holds_up(dependency.needed_by(Span(begins, begins + HOUR))) == expected
        outcomes.add(expected)
    assert outcomes == {True, False}


def test_a_window_never_waits_for_itself(read):
    trigger = read(tumbling("T", frequency="Month", dependsOn=[on_itself("-28.00:00:00")]))
    january = next(trigger.windows_after(0))
    assert trigger.depends_on[0].needed_by(january).end == january.start

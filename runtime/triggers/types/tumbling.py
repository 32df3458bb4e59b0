"""Firing once for each of a series of adjoining windows."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, timedelta
from functools import cached_property
from itertools import count, takewhile
from operator import attrgetter
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, TypeAdapter

from runtime.access.options import Options
from runtime.documents.declarations import AnyCase, Form, ResourceReference, TimeSpan
from runtime.expressions import Json
from runtime.triggers.declarations import Fault, Trigger
from runtime.triggers.times import (
    END_OF_TIME,
    HOUR,
    LAST_YEAR,
    MINUTE,
    StartTime,
    Time,
    every,
    moment_of,
    nanoseconds,
    wall_time,
)

_UNITS = {"Minute": MINUTE, "Hour": HOUR}
_ADF_SHORTEST_MINUTES = 5
_ADF_MOST_DEPENDENCIES = 5
_TEN_YEARS = timedelta(days=3660)
_SELF = "SelfDependencyTumblingWindowTriggerReference"


def _signed(written: Json) -> timedelta:
    text = str(written).strip()
    span: timedelta = TypeAdapter(TimeSpan).validate_python(text.removeprefix("-"))
    return -span if text.startswith("-") else span


class Span(NamedTuple):
    """It includes its start and not its end."""

    start: int
    end: int


class RetryPolicy(Options):
    count: int = Field(default=0, ge=0, title="Retries", description="How often a failed window runs again.")
    interval_in_seconds: int = Field(default=30, ge=0, le=86400, title="Retry interval (seconds)")


class Dependency(Options):
    type: Annotated[
        Literal["TumblingWindowTriggerDependencyReference", "SelfDependencyTumblingWindowTriggerReference"],
        AnyCase,
    ]
    reference_trigger: ResourceReference | None = None
    offset: Annotated[timedelta, BeforeValidator(_signed)] = Field(
        default=timedelta(), ge=-_TEN_YEARS, le=_TEN_YEARS
    )
    size: Annotated[TimeSpan, Field(gt=timedelta(), le=_TEN_YEARS)] | None = None

    @property
    def upstream(self) -> str | None:
        """The other trigger's name, or None for earlier windows of the same one."""
        return (
            self.reference_trigger.reference_name if self.reference_trigger and self.type != _SELF else None
        )

    def needed_by(self, window: Span) -> Span:
        start = window.start + nanoseconds(self.offset)
        end = start + (nanoseconds(self.size) if self.size else window.end - window.start)
        # Months differ in length, so an offset of one may reach into the window itself.
        return Span(start, end if self.upstream else min(end, window.start))


@dataclass(frozen=True)
class Progress:
    """How far a trigger's windows have come."""

    first: int
    reached: int
    """The end of the last window that has been taken up."""
    unsucceeded: list[Span]
    """Among those, in order."""

    def holds_up(self, needed: Span) -> bool:
        """There is nothing to wait for before the first window."""
        if needed.end > max(self.first, self.reached):
            return True
        index = bisect_right(self.unsucceeded, needed.start, key=attrgetter("end"))
        return any(window.start < needed.end for window in self.unsucceeded[index : index + 1])


class TumblingWindowTrigger(Trigger):
    """Runs one pipeline for each of a series of time windows, past ones included."""

    label = "Tumbling window"
    gives = (
        "@trigger().outputs.windowStartTime",
        "@trigger().outputs.windowEndTime",
        "@trigger().scheduledTime",
        "@trigger().startTime",
    )
    has_one_pipeline = True

    frequency: Annotated[Literal["Minute", "Hour", "Month"], AnyCase, Form(initial="Hour")] = Field(
        title="Frequency"
    )
    interval: Annotated[int, Form(initial=1)] = Field(
        ge=1, le=100_000, title="Interval", description="The length of a window. A day is 24 hours."
    )
    start_time: StartTime = Field(title="Start", description="Every window since then runs, oldest first.")
    end_time: Time | None = Field(default=None, title="End")
    delay: TimeSpan = Field(
        default=timedelta(),
        le=_TEN_YEARS,
        title="Delay",
        description="How long after its end a window runs, such as 00:10:00.",
    )
    max_concurrency: Annotated[int, Form(initial=1)] = Field(
        ge=1, le=50, title="Concurrency", description="How many windows may run at once."
    )
    retry_policy: RetryPolicy = Field(default_factory=RetryPolicy)
    depends_on: Annotated[list[Dependency], Form("windows")] = Field(
        default=[],
        title="Dependencies",
        description="A window waits until all windows have succeeded that overlap it, once it is moved by "
        "the offset, such as -01:00:00, and given the size.",
    )

    @cached_property
    def first(self) -> int:
        return moment_of(self.start_time)

    @cached_property
    def last(self) -> int:
        return min(moment_of(self.end_time), END_OF_TIME - 1) if self.end_time else END_OF_TIME - 1

    @property
    def series(self) -> str:
        """Differs if the windows' bounds do."""
        return f"{self.first} {self.interval} {self.frequency}"

    def windows_after(self, moment: int) -> Iterator[Span]:
        """The whole windows that end after a moment, in order."""
        windows = (Span(self._bound(each), self._bound(each + 1)) for each in count(self._index_of(moment)))
        return takewhile(lambda window: window.end <= self.last, windows)

    def has(self, window: Span) -> bool:
        return next(self.windows_after(window.start), None) == window

    def count_between(self, after: int, until: int) -> int:
        """Of the windows that end after one moment and are due by another."""
        latest_end = min(until - nanoseconds(self.delay), self.last)
        return max(0, self._index_of(latest_end) - self._index_of(after))

    def due(self, window: Span) -> int:
        return window.end + nanoseconds(self.delay)

    def times_after(self, moment: int) -> Iterator[int]:
        return map(self.due, self.windows_after(moment - nanoseconds(self.delay)))

    def summary(self) -> str:
        return f"{every(self.interval, self.frequency)}, for the window that has ended"

    def faults(self) -> Iterator[Fault]:
        if self.last < self.first:
            yield Fault(("endTime",), "The end lies before the start.")
        for index, each in enumerate(self.depends_on):
            if each.type != _SELF and not each.reference_trigger:
                yield Fault(("dependsOn", index), "Choose the trigger to depend on.")
            elif each.type == _SELF and each.offset >= timedelta():
                message = "A dependency on the trigger itself needs a negative offset, such as -01:00:00."
                yield Fault(("dependsOn", index, "offset"), message)

    def beyond_limits(self) -> Iterator[Fault]:
        if self.frequency == "Minute" and self.interval < _ADF_SHORTEST_MINUTES:
            yield Fault(("interval",), f"ADF's shortest window is {_ADF_SHORTEST_MINUTES} minutes.")
        if self.retry_policy.interval_in_seconds < 30:
            yield Fault(("retryPolicy", "intervalInSeconds"), "ADF waits at least 30 seconds before a retry.")
        if len(self.depends_on) > _ADF_MOST_DEPENDENCIES:
            yield Fault(("dependsOn",), f"ADF allows a trigger {_ADF_MOST_DEPENDENCIES} dependencies.")

    def _bound(self, index: int) -> int:
        steps = index * self.interval
        if unit := _UNITS.get(self.frequency):
            return self.first + steps * unit
        if self.start_time.wall.year + steps // 12 > LAST_YEAR:
            return END_OF_TIME
        return moment_of(self.start_time.plus_months(steps))

    def _index_of(self, moment: int) -> int:
        """Of the window that holds a moment, or 0 before the first."""
        moment = max(moment, self.first)
        if unit := _UNITS.get(self.frequency):
            return (moment - self.first) // (unit * self.interval)
        wall, start = wall_time(moment, UTC), self.start_time.wall
        index = ((wall.year - start.year) * 12 + wall.month - start.month) // self.interval
        return index - (self._bound(index) > moment)

"""A recurrence, and the moments that it means."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property
from itertools import count, islice, takewhile
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from tzlocal.windows_tz import win_tz

from runtime.access.options import Options
from runtime.documents.declarations import AnyCase, Form
from runtime.expressions import ExpressionError, Json, suggest, timestamps
from runtime.expressions.time_zones import find_zone
from runtime.triggers.times import (
    END_OF_TIME,
    HOUR,
    LAST_YEAR,
    MINUTE,
    SECOND,
    StartTime,
    Time,
    moment_of,
    on_the_clock,
    wall_time,
)

_ELAPSED = {"Minute": MINUTE, "Hour": HOUR}
_ORDINALS = ("", "first", "second", "third", "fourth", "fifth")
# A schedule may rule out every period, as minute 15 does for "every 2 minutes" from a full hour.
_MOST_EMPTY_PERIODS = 50_000


def _listed(written: Json) -> Json:
    return written if isinstance(written, list) else [written]


def _not_zero(number: int) -> int:
    if not number:
        raise ValueError("counts from 1, or from -1 at the end of the month")
    return number


def _known_zone(name: str) -> str:
    try:
        find_zone(name or "UTC")
    except ExpressionError:
        raise ValueError(
            f"must be a Windows or IANA zone's name.{suggest(name, win_tz)}".rstrip(".")
        ) from None
    return name or "UTC"


def _numbers(*ranges: range, when: tuple[str, ...] = ()) -> Form:
    return Form("numbers", suggestions=tuple(str(each) for span in ranges for each in span), when=when)


Weekday = Annotated[
    Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"], AnyCase
]
_Hours = Annotated[list[Annotated[int, Field(ge=0, le=23)]], BeforeValidator(_listed), _numbers(range(24))]
_Minutes = Annotated[list[Annotated[int, Field(ge=0, le=59)]], BeforeValidator(_listed), _numbers(range(60))]
_MonthDay = Annotated[int, Field(ge=-31, le=31), AfterValidator(_not_zero)]
_WEEKLY, _MONTHLY = ("../frequency", "Week"), ("../frequency", "Month")


class MonthlyOccurrence(Options):
    day: Weekday = Field(title="Day")
    occurrence: Annotated[int, Field(ge=-5, le=5), AfterValidator(_not_zero)] | None = Field(
        default=None, title="Occurrence"
    )

    def includes(self, day: date, days_in_month: int) -> bool:
        from_start, from_end = (day.day + 6) // 7, -((days_in_month - day.day) // 7 + 1)
        return timestamps.WEEKDAYS[day.weekday()] == self.day and self.occurrence in (
            None,
            from_start,
            from_end,
        )

    def summary(self) -> str:
        if self.occurrence is None:
            return f"every {self.day}"
        ordinal = _ORDINALS[abs(self.occurrence)] + ("-last" if self.occurrence < 0 else "")
        return f"the {ordinal.replace('first-', '')} {self.day}"


class Schedule(Options):
    week_days: Annotated[list[Weekday], Form(when=_WEEKLY)] = Field(
        default=[], title="On these days", description="If none, on the weekday of the start."
    )
    month_days: Annotated[list[_MonthDay], _numbers(range(1, 32), range(-1, -32, -1), when=_MONTHLY)] = Field(
        default=[],
        title="On days of the month",
        description="-1 is the last. A month that lacks the day is skipped.",
    )
    monthly_occurrences: Annotated[list[MonthlyOccurrence], Form(when=_MONTHLY)] = Field(
        default=[],
        title="Weekday occurrences",
        description="1 is the first such day of the month, -1 the last, and none means each.",
    )
    hours: _Hours = Field(default=[], title="At these hours")
    minutes: _Minutes = Field(
        default=[], title="At these minutes", description="Without hours, at these minutes of every hour."
    )

    def is_empty(self) -> bool:
        return not (
            self.week_days or self.month_days or self.monthly_occurrences or self.hours or self.minutes
        )

    def times_of_day(self, start: time) -> list[time]:
        if self.minutes:
            return [time(hour, minute) for hour in {*self.hours} or range(24) for minute in {*self.minutes}]
        return [start.replace(hour=hour) for hour in {*self.hours} or [start.hour]]

    def days_of_month(self, year: int, month: int, usual: int) -> list[date]:
        length = monthrange(year, month)[1]
        if not (self.month_days or self.monthly_occurrences):
            return [date(year, month, min(usual, length))]
        return [
            day
            for day in (date(year, month, number + 1) for number in range(length))
            if day.day in self.month_days
            or day.day - length - 1 in self.month_days
            or any(each.includes(day, length) for each in self.monthly_occurrences)
        ]

    def summary(self) -> str:
        days = [
            *(day[:3] for day in timestamps.WEEKDAYS if day in self.week_days),
            *("the last day" if day == -1 else f"day {day}" for day in self.month_days),
            *(each.summary() for each in self.monthly_occurrences),
        ]
        hours, minutes = sorted({*self.hours}), sorted({*self.minutes})
        if 0 < len(hours) * len(minutes) <= 4:
            times = ", ".join(f"{hour:02}:{minute:02}" for hour in hours for minute in minutes)
        else:
            parts = ("minute", minutes), ("hour", hours)
            times = " of ".join(f"{unit} {', '.join(map(str, chosen))}" for unit, chosen in parts if chosen)
        return (f" on {', '.join(days)}" if days else "") + (f" at {times}" if times else "")


class Recurrence(Options):
    frequency: Annotated[
        Literal["Minute", "Hour", "Day", "Week", "Month", "Year"], AnyCase, Form(initial="Day")
    ] = Field(title="Frequency")
    interval: Annotated[int, Form(initial=1)] = Field(
        default=1, ge=1, le=1000, title="Interval", description="2 means every second day, week and so on."
    )
    schedule: Schedule = Field(default_factory=Schedule)
    time_zone: Annotated[
        str,
        AfterValidator(_known_zone),
        Form("zone", initial="UTC", suggestions=("UTC", *sorted({*win_tz} - {"UTC"}))),
    ] = Field(
        default="UTC",
        title="Time zone",
        description="Days, weeks and months follow daylight saving. Minutes and hours keep their distance.",
    )
    start_time: StartTime = Field(
        title="Start", description="Times before the trigger is started do not fire."
    )
    end_time: Time | None = Field(default=None, title="End")
    count: int | None = Field(default=None, ge=1, le=10_000)

    @cached_property
    def zone(self) -> tzinfo:
        return find_zone(self.time_zone)

    @cached_property
    def first(self) -> int:
        return moment_of(self.start_time, self.zone)

    @cached_property
    def last(self) -> int:
        end = min(moment_of(self.end_time, self.zone), END_OF_TIME) if self.end_time else END_OF_TIME
        if self.count:
            return min(end, next(islice(self._endless(self.first - 1), self.count - 1, None), end))
        return end

    def times_after(self, moment: int) -> Iterator[int]:
        return takewhile(self.last.__ge__, self._endless(moment))

    @cached_property
    def _clock(self) -> tzinfo:
        """A start in UTC overrules the zone, unless a schedule names days or times."""
        return UTC if self.start_time.kind == timestamps.UTC and self.schedule.is_empty() else self.zone

    @cached_property
    def _anchor(self) -> datetime:
        return wall_time(self.first, self._clock) if self.start_time.kind else self.start_time.wall

    def _endless(self, after: int) -> Iterator[int]:
        after = max(after, self.first - 1)
        # Several times that a clock change skips come to the same moment.
        for moment in (
            self._by_elapsed_time(after) if self.frequency in _ELAPSED else self._by_calendar(after)
        ):
            if moment > after:
                yield (after := moment)

    def _by_elapsed_time(self, after: int) -> Iterator[int]:
        step, empty = _ELAPSED[self.frequency] * self.interval, 0
        for moment in range(max(self.first, after - (after - self.first) % step), END_OF_TIME, step):
            chosen = self._chosen_around(moment)
            yield from chosen
            if (empty := 0 if chosen else empty + 1) > _MOST_EMPTY_PERIODS:
                return

    def _by_calendar(self, after: int) -> Iterator[int]:
        fraction = 0 if self.schedule.minutes else self.first % SECOND
        passed = wall_time(after - fraction, self._clock)
        for period in count(
            max(0, self._period_of(passed.date())) // self.interval * self.interval, self.interval
        ):
            if (days := self._days_in(period)) is None:
                return
            for day in filter(passed.date().__le__, days):
                for each in self._times_of_day:
                    if (wall := datetime.combine(day, each)) >= passed:
                        yield on_the_clock(wall, self._clock) + fraction

    @cached_property
    def _times_of_day(self) -> list[time]:
        return sorted(self.schedule.times_of_day(self._anchor.time()))

    def _period_of(self, day: date) -> int:
        """How many days, weeks, months or years lie between the start's and this day's."""
        start = self._anchor.date()
        if self.frequency == "Day":
            return (day - start).days
        if self.frequency == "Week":
            return (day - _sunday_of(start)).days // 7
        years = day.year - start.year
        return years if self.frequency == "Year" else years * 12 + day.month - start.month

    def _chosen_around(self, moment: int) -> list[int]:
        """Within a period of an hour a schedule adds minutes. Otherwise it only rules out."""
        hours, minutes = self.schedule.hours, self.schedule.minutes
        if not (hours or minutes):
            return [moment]
        wall = wall_time(moment, self._clock)
        if hours and wall.hour not in hours:
            return []
        if self.frequency == "Hour" and minutes:
            full_hour = moment - moment % MINUTE - wall.minute * MINUTE
            return [full_hour + minute * MINUTE for minute in sorted(minutes)]
        return [moment] if not minutes or wall.minute in minutes else []

    def _days_in(self, period: int) -> list[date] | None:
        """None past the end of time."""
        start = self._anchor.date()
        if self.frequency in ("Month", "Year"):
            year, month = divmod(start.month - 1 + period * (12 if self.frequency == "Year" else 1), 12)
            year += start.year
            return self.schedule.days_of_month(year, month + 1, start.day) if year < LAST_YEAR else None
        day = start + timedelta(days=period * (7 if self.frequency == "Week" else 1))
        if day.year >= LAST_YEAR:
            return None
        chosen = {(timestamps.WEEKDAYS.index(name) + 1) % 7 for name in self.schedule.week_days}
        return [_sunday_of(day) + timedelta(days=offset) for offset in sorted(chosen)] or [day]


def _sunday_of(day: date) -> date:
    return day - timedelta(days=day.isoweekday() % 7)

"""Firing by the clock and the calendar."""

from collections.abc import Iterator

from runtime.triggers.declarations import Fault, Trigger
from runtime.triggers.recurrence import Recurrence
from runtime.triggers.times import every


class ScheduleTrigger(Trigger):
    """Runs pipelines by the clock and the calendar."""

    label = "Schedule"
    gives = ("@trigger().scheduledTime", "@trigger().startTime")

    recurrence: Recurrence

    @property
    def zone_name(self) -> str:
        return self.recurrence.time_zone

    def summary(self) -> str:
        recurrence = self.recurrence
        chosen = recurrence.schedule.summary()
        zone = f" ({recurrence.time_zone})" if chosen else ""
        return every(recurrence.interval, recurrence.frequency) + chosen + zone

    def times_after(self, moment: int) -> Iterator[int]:
        return self.recurrence.times_after(moment)

    def faults(self) -> Iterator[Fault]:
        recurrence, schedule = self.recurrence, self.recurrence.schedule
        for key, chosen, frequency in (
            ("weekDays", schedule.week_days, "Week"),
            ("monthDays", schedule.month_days, "Month"),
            ("monthlyOccurrences", schedule.monthly_occurrences, "Month"),
        ):
            if chosen and recurrence.frequency != frequency:
                message = f"These days need the frequency {frequency}. Remove them, or change the frequency."
                yield Fault(("recurrence", "schedule", key), message)
        if recurrence.last < recurrence.first:
            yield Fault(("recurrence", "endTime"), "The end lies before the start.")

    def obstacles(self, now: int) -> Iterator[Fault]:
        recurrence = self.recurrence
        if recurrence.time_zone.upper() == "UTC" and not recurrence.start_time.kind:
            yield Fault(("recurrence", "startTime"), "In the zone UTC, the start time must end in Z.")
        if recurrence.last <= now:
            yield Fault(("recurrence", "endTime"), "Its end has passed. Move the end, or remove it.")
        elif next(self.times_after(now), None) is None:
            yield Fault(("recurrence",), "No time from now on matches its schedule.")

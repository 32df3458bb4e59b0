import calendar
import random
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest

from tests.triggers import moment, schedule, written

EASTERN = "Eastern Standard Time"
WEEKDAYS = list(calendar.day_name)


def case(frequency, start, expected, after="2000-01-01", **rest):
    return pytest.param({"frequency": frequency, "startTime": start, **rest}, after, expected.split(", "))


def on_fridays(occurrence):
    return {"monthlyOccurrences": [{"day": "friday", "occurrence": occurrence}]}


@pytest.mark.parametrize(
    ("recurrence", "after", "expected"),
    [
        case(
            "Day",
            "2017-04-07T14:00:00Z",
            "04-09T14:00, 04-11T14:00, 04-13T14:00",
            "2017-04-08T13:00",
            interval=2,
        ),
        case(
            "Day",
            "2024-01-01T00:00:00Z",
            "01-01T05:15, 01-01T05:45, 01-01T17:15, 01-01T17:45, 01-02T05:15",
            schedule={"hours": [17, 5], "minutes": [15, 45]},
        ),
        case("day", "2024-01-01T12:25:00Z", "01-02T05:25, 01-03T05:25", schedule={"hours": 5}),
        case(
            "Day", "2024-01-01T23:40:00Z", "01-01T23:45, 01-02T00:00", schedule={"minutes": [0, 15, 30, 45]}
        ),
        case(
            "Month",
            "2024-01-01T00:00:00Z",
            "01-31T00:00, 03-31T00:00, 05-31T00:00",
            schedule={"monthDays": [31]},
        ),
        case(
            "Month",
            "2024-01-01T00:00:00Z",
            "01-31T00:00, 02-29T00:00, 03-31T00:00",
            schedule={"monthDays": [-1]},
        ),
        case(
            "Month",
            "2024-01-01T00:00:00Z",
            "03-29T00:00, 05-31T00:00, 08-30T00:00, 11-29T00:00",
            schedule=on_fridays(5),
        ),
        case(
            "Month", "2024-01-01T00:00:00Z", "01-26T00:00, 02-23T00:00, 03-29T00:00", schedule=on_fridays(-1)
        ),
        case("Month", "2024-01-31T09:00:00Z", "01-31T09:00, 02-29T09:00, 03-31T09:00"),
        case("Year", "2024-02-29T09:00:00Z", "02-29T09:00, 02-28T09:00"),
        case("Day", "2024-03-09T08:00:00", "03-09T13:00, 03-10T12:00", timeZone=EASTERN),
        case("Hour", "2024-03-09T08:00:00", "03-09T13:00, 03-10T13:00", timeZone=EASTERN, interval=24),
        case("Day", "2024-03-09T02:30:00", "03-09T07:30, 03-10T07:00, 03-11T06:30", timeZone=EASTERN),
        case("Day", "2024-11-02T01:30:00", "11-02T05:30, 11-03T05:30, 11-04T06:30", timeZone=EASTERN),
        case("Day", "2024-03-09T13:00:00Z", "03-09T13:00, 03-10T13:00", timeZone=EASTERN),
        case(
            "Day",
            "2024-03-09T00:00:00Z",
            "03-09T13:00, 03-10T12:00",
            timeZone=EASTERN,
            schedule={"hours": [8]},
        ),
        case("Day", "2024-03-09T05:00:00-08:00", "03-09T13:00, 03-10T13:00"),
        case(
            "Week",
            "2024-01-03T06:00:00Z",
            "01-05T06:00, 01-14T06:00, 01-19T06:00",
            interval=2,
            schedule={"weekDays": ["Sunday", "FRIDAY"]},
        ),
    ],
)
def test_known_recurrences(read, recurrence, after, expected):
    times = read(schedule("T", **recurrence)).times_after(moment(after))
    assert [written(each)[5:16] for each in islice(times, len(expected))] == expected


@pytest.mark.parametrize(
    ("recurrence", "count"),
    [
        ({"endTime": "2024-01-01T00:02:00Z"}, 3),
        ({"count": 4}, 4),
        ({"interval": 2, "schedule": {"minutes": [15]}}, 0),
        (
            {
                "frequency": "Month",
                "interval": 12,
                "startTime": "2024-02-01T00:00:00Z",
                "schedule": {"monthDays": [30]},
            },
            0,
        ),
        ({"frequency": "Year", "interval": 100, "endTime": "9999-12-31T23:59:59Z"}, 3),
    ],
)
def test_a_series_ends(read, recurrence, count):
    assert len(list(read(schedule("T", **recurrence)).times_after(0))) == count


def test_a_skipped_time_with_a_fraction_is_found_from_just_before_it(read):
    trigger = read(schedule("T", frequency="Day", startTime="2024-03-01T02:30:00.250", timeZone=EASTERN))
    due = next(trigger.times_after(moment("2024-03-10T00:00")))
    assert (written(due), next(trigger.times_after(due - 1))) == ("2024-03-10T07:00:00Z", due)


ZONES = {
    "UTC": "UTC",
    EASTERN: "America/New_York",
    "GMT Standard Time": "Europe/London",
    "Lord Howe Standard Time": "Australia/Lord_Howe",
    "Pacific SA Standard Time": "America/Santiago",
    "Nepal Standard Time": "Asia/Kathmandu",
}
CLOCK_CHANGES = [
    "2024-03-10",
    "2024-03-31",
    "2024-04-07",
    "2024-09-08",
    "2024-10-06",
    "2024-10-27",
    "2024-11-03",
]
STEP = timedelta(minutes=15)


def chooses_day(recurrence, start, day):
    chosen, interval = recurrence["schedule"], recurrence["interval"]
    if recurrence["frequency"] == "Day":
        return (day - start).days % interval == 0
    if recurrence["frequency"] == "Week":
        sundays = sum((day - timedelta(back)).weekday() == 6 for back in range((day - start).days))
        return sundays % interval == 0 and WEEKDAYS[day.weekday()] in chosen.get(
            "weekDays", [WEEKDAYS[start.weekday()]]
        )
    month = [
        each for each in calendar.Calendar().itermonthdates(day.year, day.month) if each.month == day.month
    ]

    def nth(days, number):
        return days[number - 1 : number] if number > 0 else days[::-1][-number - 1 : -number]

    days = [each for number in chosen.get("monthDays", []) for each in nth(month, number)]
    for each in chosen.get("monthlyOccurrences", []):
        alike = [one for one in month if WEEKDAYS[one.weekday()] == each["day"]]
        days += nth(alike, each["occurrence"]) if each["occurrence"] else alike
    if not {"monthDays", "monthlyOccurrences"} & chosen.keys():
        days = month[: start.day][-1:]
    return (day.month - start.month) % interval == 0 and day in days


def watching_the_clock(recurrence, end):
    """Looks at the zone's clock every quarter of an hour, and fires for each chosen time that it passes."""
    zone, start = ZoneInfo(ZONES[recurrence["timeZone"]]), datetime.fromisoformat(recurrence["startTime"])
    hours, minutes = recurrence["schedule"].get("hours"), recurrence["schedule"].get("minutes")
    now, passed, began = start.replace(tzinfo=UTC) - timedelta(days=1), start - STEP, None

    def is_chosen(wall):
        return (
            wall.minute in (minutes or [start.minute])
            and wall.hour in (hours or (range(24) if minutes else [start.hour]))
            and chooses_day(recurrence, start.date(), wall.date())
        )

    while (now := now + STEP) < end:
        wall, newly = now.astimezone(zone).replace(tzinfo=None), []
        while passed < wall:
            newly.append(passed := passed + STEP)
        began = began or (now if newly else None)
        if recurrence["frequency"] in ("Minute", "Hour"):
            period = timedelta(**{f"{recurrence['frequency'].lower()}s": recurrence["interval"]})
            fires = began and not (now - began) % period and wall.hour in (hours or range(24))
        else:
            fires = any(map(is_chosen, newly))
        if fires:
            yield int(now.timestamp()) * 10**9


def generated(chance):
    frequency = chance.choice(["Minute", "Hour", "Day", "Day", "Week", "Month"])
    quarters = chance.randrange(96 * (40 if frequency == "Month" else 4))
    options = {"hours": chance.sample([0, 1, 2, 3, 12, 23], 2)}
    if frequency not in ("Minute", "Hour"):
        options["minutes"] = chance.sample([0, 15, 30, 45], 2)
    if frequency == "Week":
        options["weekDays"] = chance.sample(WEEKDAYS, 3)
    if frequency == "Month":
        options["monthDays"] = chance.sample([1, 7, 10, 29, 30, 31, -1, -2, -31], 2)
        options["monthlyOccurrences"] = [
            {"day": chance.choice(WEEKDAYS), "occurrence": chance.choice([None, 1, 2, 5, -1, -5])}
        ]
    return {
        "frequency": frequency,
        "interval": chance.choice([1, 1, 2, 3]) * (15 if frequency == "Minute" else 1),
        "startTime": (datetime.fromisoformat(chance.choice(CLOCK_CHANGES)) - quarters * STEP).isoformat(),
        "timeZone": chance.choice(list(ZONES)),
        "schedule": {key: value for key, value in options.items() if chance.random() < 0.6},
    }


def test_generated_recurrences_agree_with_watching_the_clock(read):
    chance, compared = random.Random(6), 0
    for _ in range(150):
        recurrence = generated(chance)
        days = {"Month": 130, "Week": 30}.get(recurrence["frequency"], 8)
        end = datetime.fromisoformat(recurrence["startTime"]).replace(tzinfo=UTC) + timedelta(days)
        expected = list(watching_the_clock(recurrence, end))
        trigger, limit = read(schedule("T", **recurrence)), int(end.timestamp()) * 10**9
        middle = chance.choice(expected or [0])
        for after in (0, middle - 1, middle, middle + 10**12):
            found = list(takewhile(limit.__gt__, trigger.times_after(after)))
            assert found == [each for each in expected if each > after], recurrence
        compared += len(expected)
    assert compared > 3000


def test_an_hourly_schedule_adds_minutes_to_each_of_its_hours(read):
    trigger = read(
        schedule(
            "T",
            frequency="Hour",
            interval=2,
            startTime="2024-01-01T01:20:00Z",
            schedule={"minutes": [10, 50]},
        )
    )
    assert [written(each)[11:16] for each in islice(trigger.times_after(0), 3)] == ["01:50", "03:10", "03:50"]


@pytest.mark.parametrize(
    ("recurrence", "summary"),
    [
        ({"interval": 15}, "Every 15 minutes"),
        (
            {
                "frequency": "Week",
                "timeZone": EASTERN,
                "schedule": {"weekDays": ["Friday", "Monday"], "hours": [8], "minutes": [5]},
            },
            f"Every week on Mon, Fri at 08:05 ({EASTERN})",
        ),
        ({"frequency": "Month", "schedule": on_fridays(-1)}, "Every month on the last Friday (UTC)"),
    ],
)
def test_summaries(read, recurrence, summary):
    assert read(schedule("T", **recurrence)).summary() == summary

"""A trigger's times. A moment is nanoseconds since the epoch."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated

from pydantic import AfterValidator, PlainValidator

from runtime.documents.declarations import Form
from runtime.expressions import ExpressionError, Json
from runtime.expressions.time_parsing import parse_timestamp
from runtime.expressions.timestamps import Timestamp

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
# A moment must fit in 64 bits.
FIRST_YEAR, LAST_YEAR = 1900, 2250

_EPOCH = datetime.fromtimestamp(0, UTC)
_EPOCH_TICKS = Timestamp.from_nanoseconds(0).ticks


def _parse(written: Json) -> Timestamp:
    try:
        return parse_timestamp(str(written))
    except ExpressionError:
        raise ValueError("must be a date and a time, such as 2024-03-15T13:30:00Z") from None


def _within_reach(time: Timestamp) -> Timestamp:
    if not FIRST_YEAR <= time.wall.year < LAST_YEAR:
        raise ValueError(f"must lie between the years {FIRST_YEAR} and {LAST_YEAR}")
    return time


Time = Annotated[Timestamp, PlainValidator(_parse), Form("time")]
StartTime = Annotated[Time, AfterValidator(_within_reach)]


def nanoseconds(span: timedelta) -> int:
    return span // timedelta(microseconds=1) * 1000


def moment_of(time: Timestamp, zone: tzinfo = UTC) -> int:
    """The zone counts only for a time that is written without Z or an offset."""
    if time.kind or not FIRST_YEAR <= time.wall.year < LAST_YEAR:
        return (time.ticks - _EPOCH_TICKS) * 100
    return on_the_clock(time.wall, zone) + time.fraction * 100


def wall_time(moment: int, zone: tzinfo) -> datetime:
    """In whole seconds."""
    return (_EPOCH + timedelta(seconds=moment // SECOND)).astimezone(zone).replace(tzinfo=None, fold=0)


def on_the_clock(wall: datetime, zone: tzinfo) -> int:
    """When the zone's clocks first show a time, or jump past it."""
    while wall_time(moment := nanoseconds(wall.replace(tzinfo=zone) - _EPOCH), zone) != wall:
        wall = wall.replace(second=0) + timedelta(minutes=1)
    return moment


def every(interval: int, unit: str) -> str:
    return f"Every {unit.lower()}" if interval == 1 else f"Every {interval} {unit.lower()}s"


BEGINNING_OF_TIME, END_OF_TIME = (
    nanoseconds(_EPOCH.replace(year) - _EPOCH) for year in (FIRST_YEAR, LAST_YEAR)
)

"""What a trigger would do if it were started now."""

from itertools import islice

from typing_extensions import TypedDict

from runtime.documents.resources import Resource
from runtime.expressions import format_timestamp
from runtime.expressions.time_zones import find_zone
from runtime.triggers.declarations import TriggerError, definition_of
from runtime.triggers.times import wall_time
from runtime.triggers.types.tumbling import TumblingWindowTrigger

_SHOWN = 8


class NextFiring(TypedDict):
    time: str
    wallTime: str
    """What the clocks of the trigger's zone show then."""


class TriggerPreview(TypedDict):
    summary: str
    timeZone: str
    firings: list[NextFiring]
    pastWindows: int
    obstacle: str
    """Why it could not be started."""


def preview(resource: Resource, now: int) -> TriggerPreview:
    try:
        definition = definition_of(resource)
    except TriggerError as error:
        return {"summary": "", "timeZone": "UTC", "firings": [], "pastWindows": 0, "obstacle": str(error)}
    trigger = definition.trigger
    zone = find_zone(trigger.zone_name)
    past = trigger.count_between(trigger.first, now) if isinstance(trigger, TumblingWindowTrigger) else 0
    return {
        "summary": trigger.summary(),
        "timeZone": trigger.zone_name,
        "firings": [
            {"time": format_timestamp(moment), "wallTime": wall_time(moment, zone).isoformat()}
            for moment in islice(trigger.times_after(now), _SHOWN)
        ],
        "pastWindows": past,
        "obstacle": definition.obstacle(now),
    }

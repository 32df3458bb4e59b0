"""Firing schedule triggers."""

from itertools import islice, takewhile

from designer.triggers.firing import Batch
from designer.triggers.models import TriggerState
from runtime.expressions import format_timestamp
from runtime.triggers.declarations import Definition
from runtime.triggers.times import MINUTE

_GRACE = MINUTE
"""A firing that is later than this is missed. So an ordinary restart loses none."""
_MOST_MISSED = 20
_MISSED = "No server was running at the time."


def plan(state: TriggerState, definition: Definition, now: int) -> None:
    """The cursor keeps a clock that was set back from repeating a firing."""
    state.due = next(definition.trigger.times_after(max(now, state.cursor or now)), None)


def catch_up(state: TriggerState, definition: Definition, batch: Batch) -> None:
    if state.due is None or state.due > batch.now:
        return
    trigger, too_late = definition.trigger, batch.now - _GRACE
    if state.due <= too_late:
        missed = list(
            islice(takewhile(too_late.__ge__, trigger.times_after(state.due - 1)), _MOST_MISSED + 1)
        )
        for moment in missed[:_MOST_MISSED]:
            row = batch.add(definition, str(moment), scheduled=moment, status="Missed", message=_MISSED)
        if missed[_MOST_MISSED:]:
            row.message += f" Every later firing until {format_timestamp(too_late)} was missed too."
    times = trigger.times_after(max(state.due - 1, too_late))
    while (due := next(times, None)) is not None and due <= batch.now:
        batch.fire(definition, batch.add(definition, str(due), scheduled=due))
    state.cursor, state.due = batch.now, due

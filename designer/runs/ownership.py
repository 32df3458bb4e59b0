"""Several processes may share the database, and any of them may die with runs in hand."""

import time

import orjson
from django.db import transaction
from django.db.models import F, Max

from designer.runs.models import Attempt, Run

DEAD_AFTER = 10
_INTERRUPTED = "The process that ran it stopped before it ended."


class Watch:
    """One process's part: it shows that it lives, takes requests to cancel, and ends the runs of the dead."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._silences: dict[tuple[str, int], int] = {}

    def tick(self) -> list[str]:
        """Call this once a second. Gives the ids of this process's runs that are to be cancelled."""
        unfinished = Run.objects.filter(end=None)
        rows = list(unfinished.values_list("id", "owner", "heartbeat"))
        if any(owner == self._owner for _, owner, _ in rows):
            unfinished.filter(owner=self._owner).update(heartbeat=F("heartbeat") + 1)
        # Counted in ticks and not by the clock, since a laptop's sleep stops both sides alike.
        heard = [(run_id, heartbeat) for run_id, owner, heartbeat in rows if owner != self._owner]
        self._silences = {beat: self._silences.get(beat, 0) + 1 for beat in heard}
        for (run_id, heartbeat), ticks in self._silences.items():
            if ticks > DEAD_AFTER:
                _end_as_interrupted(run_id, heartbeat)
        asked = list(
            Run.objects.filter(owner=self._owner, cancel_requested=True).values_list("id", flat=True)
        )
        for run_id in asked:
            Run.objects.filter(id=run_id).update(cancel_requested=False)
        return asked


def request_cancel(run_id: str) -> None:
    """Even of a run that has ended, since its owner may still be running its children."""
    Run.objects.filter(id=run_id).update(cancel_requested=True)


@transaction.atomic
def _end_as_interrupted(run_id: str, heartbeat: int) -> None:
    run = Run.objects.filter(id=run_id, heartbeat=heartbeat, end=None).first()
    if run is None:
        return  # Its owner spoke after all, or another watcher came first.
    now = time.time_ns()
    seq = max(run.seq, run.attempt_set.aggregate(last=Max("seq"))["last"] or 0)
    for number, name in list(run.attempt_set.filter(end=None).values_list("number", "name")):
        seq += 1
        error = {"errorCode": "Interrupted", "message": _INTERRUPTED, "failureType": "SystemError"}
        Attempt.objects.filter(run=run, number=number).update(
            seq=seq, end=now, status="Failed", error=orjson.dumps(error | {"target": name, "details": []})
        )
    Run.objects.filter(id=run_id).update(
        seq=seq + 1, end=now, updated=now, status="Failed", paused=False, message=_INTERRUPTED
    )
    request_cancel(run_id)  # In case its owner was only suspended.

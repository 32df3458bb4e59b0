"""A run that brings down every process that resumes it must not keep the server from ever starting."""

import logging

import orjson
from django.db.models import OuterRef, QuerySet, Subquery

from designer.runs import endings
from designer.runs.models import Attempt, Kept, Run
from designer.runs.ownership import UNFINISHED, Lease

MAX_STRIKES = 20
SECONDS_ON_TRIAL = 10
_NUMBER = -1
_STRIKES = Kept.objects.filter(number=_NUMBER)
_GIVEN_UP = (
    f"Pipeyard died {MAX_STRIKES} times in a row just after resuming this run, so it is resumed no more. "
    "It may need more memory than there is."
)

logger = logging.getLogger(__name__)


def add(runs: QuerySet[Run]) -> None:
    """Call this before resuming them. The count starts again for one that has got further since the last time."""
    stored = _STRIKES.filter(run_id__in=runs.values("id"))
    earlier = {run_id: orjson.loads(each) for run_id, each in stored.values_list("run_id", "content")}
    last = Attempt.objects.filter(run=OuterRef("id")).order_by("-number").values("number")[:1]
    rows, suspects = [], []
    for run_id, attempts in runs.annotate(attempts=Subquery(last)).values_list("id", "attempts"):
        attempts_then, strikes = earlier.get(run_id, (None, 0))
        strikes = strikes + 1 if attempts == attempts_then else 1
        rows.append(Kept(run_id=run_id, number=_NUMBER, content=orjson.dumps([attempts, strikes])))
        if strikes > MAX_STRIKES:
            suspects.append((attempts or 0, run_id))
    stored.delete()
    Kept.objects.bulk_create(rows)
    if suspects:
        # Only the largest, since the others may merely have shared its process.
        _, run_id = max(suspects)
        logger.error(_GIVEN_UP, extra={"run_id": run_id})
        endings.fail(run_id, _GIVEN_UP)


def clear(lease: Lease) -> None:
    """The process has outlived resuming its runs."""
    _STRIKES.filter(run_id__in=UNFINISHED.filter(owner=lease.id).values("id")).delete()

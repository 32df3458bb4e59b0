"""Reading a published run back, to start it or to go on with it. One that has yet to start has no attempts."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from django.db import DatabaseError
from django.db.models import OuterRef, Subquery

from designer.publishing import versions
from designer.runs import endings, history, keeping
from designer.runs.models import Attempt, Kept, Run
from designer.runs.ownership import Lease
from designer.runs.snapshots import published_snapshot
from runtime.documents.text import DocumentError
from runtime.engine.resumption import Resumption
from runtime.launch import Launch, StartError

_PER_QUERY = 500

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stored:
    launch: Launch
    resumption: Resumption
    seq: int
    drawing: str
    cancel_requested: bool


def load(lease: Lease, run_ids: list[str]) -> list[Stored]:
    """Oldest first. A run that cannot be read back fails, and holds up no other."""
    found, numbered = [], cache(versions.numbered)
    for row, last_seq, kept in _rows(lease, list(dict.fromkeys(run_ids))):
        try:
            found.append(_stored(row, last_seq, kept, numbered(row.version or 0)))
        except DatabaseError:
            raise
        except Exception as error:
            give_up(lease, row.id, error)
    awaited = {child for each in found for child in each.resumption.awaited_children()}
    for each in found:
        each.resumption.is_awaited = each.resumption.record.id in awaited
    return sorted(found, key=lambda each: each.resumption.record.start)


def give_up(lease: Lease, run_id: str, error: Exception) -> None:
    is_expected = isinstance(error, DocumentError | StartError | history.NoSuchRunError)
    logger.error(
        "A run cannot go on: %s", error, exc_info=None if is_expected else error, extra={"run_id": run_id}
    )
    with lease.held():
        endings.fail(run_id, f"The run cannot go on. {error}")


def _rows(lease: Lease, run_ids: list[str]) -> Iterator[tuple[Run, int, dict[int, bytes]]]:
    """Each run, the last sequence number of its attempts, and what it keeps by their numbers."""
    last = Attempt.objects.filter(run=OuterRef("id")).order_by("-seq").values("seq")[:1]
    for first in range(0, len(run_ids), _PER_QUERY):
        some, kept = run_ids[first : first + _PER_QUERY], defaultdict[str, dict[int, bytes]](dict)
        for run_id, number, content in Kept.objects.filter(run_id__in=some).values_list(
            "run_id", "number", "content"
        ):
            kept[run_id][number] = bytes(content)
        for row in Run.objects.filter(id__in=some).annotate(last_seq=Subquery(last)):
            if row.owner == lease.id and row.end is None:
                yield row, row.last_seq or 0, kept[row.id]


def _stored(row: Run, last_seq: int, kept: dict[int, bytes], version: versions.Version) -> Stored:
    record, attempts = history.whole_record(row), list(history.whole_attempts(row.id) if last_seq else ())
    record.kept = keeping.unseal(kept[0])
    for attempt in attempts:
        if attempt.number in kept:
            attempt.kept = keeping.unseal(kept[attempt.number])
    resumption = Resumption(record, attempts)
    snapshot = published_snapshot(version, record.pipeline_name, record.environment)
    launch = Launch.resuming(snapshot, resumption, history.records)
    return Stored(launch, resumption, max(row.seq, last_seq), row.drawing_id, row.cancel_requested)

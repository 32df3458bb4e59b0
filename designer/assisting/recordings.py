"""A run in the journal, read a few attempts at a time."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

import orjson
from django.db.models import Q
from django.db.models.functions import Length

from designer.runs import history, models
from designer.runs.storing import ATTEMPT_COLUMNS
from runtime.authoring.assisting.recordings import WithheldError
from runtime.documents.resources import Resource
from runtime.engine.records import ActivityRecord, RunRecord
from runtime.expressions.limits import MIB

LARGEST_VALUE = 16 * MIB
RECENT_RUNS = 20
_RUNS = models.Run.objects.only("drawing").order_by("-start")


class JournalRecording:
    def __init__(self, row: models.Run) -> None:
        self._row = row
        self._blobs: dict[int, str | None] = {}

    @classmethod
    def find(cls, pipeline: str, run_id: str | None) -> "JournalRecording | None":
        """That run, or else the pipeline's latest that was not of one activity alone."""
        row = _RUNS.filter(id=run_id.lower()).first() if run_id else None
        row = row or _RUNS.filter(pipeline_name=pipeline).exclude(part="alone").first()
        return cls(row) if row else None

    @classmethod
    def recent(cls) -> Iterator["JournalRecording"]:
        """Of any pipeline, the latest first."""
        return map(cls, _RUNS[:RECENT_RUNS])

    @cached_property
    def run(self) -> RunRecord:
        return history.record(self._row.id)

    @property
    def pipeline(self) -> Resource:
        return _pipeline(self._row.drawing_id)

    def attempts(
        self, names: Collection[str], iterations: str = "", before: int | None = None
    ) -> Iterator[ActivityRecord]:
        if not names:
            return
        rows = self._row.attempt_set.filter(name__in=list(names)).order_by("-number")
        if iterations:
            rows = rows.filter(Q(iterations=iterations) | Q(iterations__startswith=f"{iterations}."))
        # Most callers want only the latest.
        size = 1
        while page := list(
            (rows if before is None else rows.filter(number__lt=before)).values_list(
                "blobs", *ATTEMPT_COLUMNS
            )[:size]
        ):
            for blobs, *columns in page:
                attempt = ActivityRecord(*columns)
                self._blobs[attempt.number] = blobs
                yield attempt
            if len(page) < size:
                return
            before, size = attempt.number, 1000

    def whole(self, attempt: ActivityRecord) -> ActivityRecord:
        keys = self._blobs[attempt.number]
        parts = zip(("input", "output", "error"), keys.split(","), strict=True) if keys else ()
        for part, key in parts:
            if key:
                setattr(attempt, part, _blob(key, attempt.name))
        return attempt


def _blob(key: str, activity: str) -> bytes:
    found = (
        models.Blob.objects.alias(size=Length("content")).filter(hash=key, size__lte=LARGEST_VALUE).first()
    )
    if found is None:
        raise WithheldError(
            "unknown", f'"{activity}" has a value above a preview\'s limit of {LARGEST_VALUE // MIB} MiB.'
        )
    return bytes(found.content)


@lru_cache(maxsize=2 * RECENT_RUNS)
def _pipeline(drawing: str) -> Resource:
    document = orjson.loads(models.Blob.objects.get(hash=drawing).content)["document"]
    return Resource("pipeline", "", b"", document)

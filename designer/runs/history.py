"""Reading the journal. First load, live update, reconnect and another process's runs all come through here."""

from collections.abc import Collection, Iterator
from typing import Any

import orjson
from django.db.models import QuerySet
from typing_extensions import TypedDict

from designer.runs import models
from designer.runs.drawings import RunPipeline
from designer.runs.storing import ATTEMPT_COLUMNS
from runtime.engine.records import ActivityRecord, ActivityRun, Run, RunRecord

PAGE_SIZE = 1000
PREVIEWED = models.Run.objects.defer("whole_parameters", "whole_variables")
_AS_STORED = (
    "status",
    "message",
    "end",
    "group_id",
    "rerun_of",
    "environment",
    "uses_pins",
    "part",
    "part_activity",
    "paused",
    "decided_by",
    "version",
    "concurrency",
    "ancestors",
)


class NoSuchRunError(Exception):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"There is no run {run_id}.")


class RunUpdate(TypedDict):
    seq: int
    run: Run
    activityRuns: list[ActivityRun]


def run(run_id: str) -> Run:
    return record(run_id).to_json()


def record(run_id: str) -> RunRecord:
    return whole_record(_row(run_id, models.Run.objects.all()))


def whole_record(row: models.Run) -> RunRecord:
    row.parameters, row.variables = (
        row.whole_parameters or row.parameters,
        row.whole_variables or row.variables,
    )
    return _run_record(row)


def records(run_id: str) -> tuple[RunRecord, Iterator[ActivityRecord]]:
    """A run and its attempts in the order of starting, all with their whole values."""
    run = record(run_id)
    return run, whole_attempts(run.id)


def whole_attempts(run_id: str) -> Iterator[ActivityRecord]:
    rows = models.Attempt.objects.filter(run_id=run_id).order_by("number")
    return (
        _attempt_record(columns, blobs) for blobs, *columns in rows.values_list("blobs", *ATTEMPT_COLUMNS)
    )


def previewed_run(run_id: str) -> Run:
    return run_json(_row(run_id))


def drawing(run_id: str) -> RunPipeline:
    stored: RunPipeline = orjson.loads(_row(run_id).drawing.content)
    return stored


def activity_runs(run_id: str, after: int, limit: int, *, whole: bool = False) -> list[ActivityRun]:
    """In the order of starting, from just after that number."""
    row = _row(run_id)
    attempts = row.attempt_set.filter(number__gt=after).order_by("number")[:limit]
    return [attempt for _, attempt in _attempts_json(row, attempts, whole)]


def numbered(run_id: str, numbers: Collection[int], *, whole: bool = False) -> list[ActivityRun]:
    row = _row(run_id)
    return [attempt for _, attempt in _attempts_json(row, row.attempt_set.filter(number__in=numbers), whole)]


def child_run_id(run_id: str, number: int) -> str | None:
    return models.Attempt.objects.values_list("child_run_id", flat=True).get(run_id=run_id, number=number)


def owner(run_id: str) -> str:
    return _row(run_id).owner


def changes(run_id: str, after: int, limit: int) -> list[tuple[int, int, str, str, str]]:
    """The sequence number, number, name, iterations and status of the attempts written since."""
    attempts = models.Attempt.objects.filter(run_id=run_id, seq__gt=after).order_by("seq")
    return list(attempts.values_list("seq", "number", "name", "iterations", "status")[:limit])


def all_activity_runs(run_id: str) -> Iterator[ActivityRun]:
    after = 0
    while page := activity_runs(run_id, after, PAGE_SIZE, whole=True):
        yield from page
        after = page[-1]["number"]


def update(run_id: str, after: int) -> RunUpdate:
    """What has been written since a sequence number, a page at most. The run ends only in the last page."""
    row = _row(run_id)
    page = list(_attempts_json(row, row.attempt_set.filter(seq__gt=after).order_by("seq")[:PAGE_SIZE], False))
    seq = page[-1][0] if page else after
    if len(page) < PAGE_SIZE:
        seq = max(seq, row.seq)
    elif row.end:
        row.status, row.message, row.end = "InProgress", "", None
    return {
        "seq": seq,
        "run": run_json(row),
        "activityRuns": [attempt for _, attempt in page],
    }


def _row(run_id: str, rows: QuerySet[models.Run] = PREVIEWED) -> models.Run:
    try:
        return rows.get(id=run_id.lower(), expired=False)
    except models.Run.DoesNotExist:
        raise NoSuchRunError(run_id) from None


def run_json(row: models.Run) -> Run:
    return _run_record(row).to_json()


def _run_record(row: models.Run) -> RunRecord:
    described = orjson.loads(row.invoked_by), orjson.loads(row.parameters)
    record = RunRecord(
        row.id, row.pipeline_name, row.mode, *described, row.start, row.updated, bytes(row.variables)
    )
    for name in _AS_STORED:
        setattr(record, name, getattr(row, name))
    return record


def _attempts_json(
    row: models.Run, attempts: QuerySet[models.Attempt], whole: bool
) -> Iterator[tuple[int, ActivityRun]]:
    for seq, blobs, *columns in attempts.values_list("seq", "blobs", *ATTEMPT_COLUMNS):
        record = _attempt_record(columns, blobs if whole else None)
        yield seq, record.to_json(row.pipeline_name, truncated=bool(blobs) and not whole)


def _attempt_record(columns: list[Any], blobs: str | None) -> ActivityRecord:
    record = ActivityRecord(*columns)
    for value, key in zip(("input", "output", "error"), (blobs or ",,").split(","), strict=True):
        if key:
            setattr(record, value, models.Blob.objects.get(hash=key).content)
    return record

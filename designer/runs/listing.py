"""Finding runs, and the list of them that the monitor shows."""

import contextlib
import time
from collections import defaultdict
from typing import Literal

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import AwareDatetime, BaseModel, Field
from typing_extensions import TypedDict

from designer.factory import current_factory
from designer.runs import history, models
from runtime.documents.text import DocumentError
from runtime.engine.records import Run, RunStatus

PAGE_SIZE = 50
_LONGEST_MESSAGE = 300
_LATEST = 2**63 - 1


class RunFilter(BaseModel, frozen=True):
    pipeline: str | None = None
    status: RunStatus | Literal["Paused"] | None = None
    hours: float | None = Field(default=None, gt=0, le=1e6, description="Started within the last so many.")
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    text: str | None = Field(
        default=None,
        max_length=500,
        description="Part of a pipeline's name or of a message, or the start of a run's or a group's id.",
    )
    topLevel: bool = Field(default=False, description="Leave out child runs.")  # noqa: N815
    cursor: int = Field(default=0, ge=0, le=_LATEST)


class ListedRun(TypedDict):
    runId: str
    pipelineName: str
    status: RunStatus
    paused: bool
    decidedBy: int | None
    message: str
    startedBy: str
    rerunOf: str | None
    runStart: str
    runEnd: str | None
    durationInMs: int | None


class RunGroup(TypedDict):
    id: str
    run: ListedRun
    """The newest that matches."""
    others: list[ListedRun]
    """The rest of a run and its reruns, newest first, whether they match or not."""


class RunListScreen(TypedDict):
    groups: list[RunGroup]
    older: str | None
    """The cursor of the next page. It is too large for a number in JavaScript."""


def runs(wanted: RunFilter) -> tuple[list[Run], int | None]:
    """The newest first, and the cursor for those after them, if there are more."""
    return _page(_matching(wanted), wanted.cursor)


class WatchedList:
    patience = 0.5

    def catch_up(self) -> bool:
        return True

    def answer(self, question: RunFilter) -> RunListScreen:
        matching = _matching(question)
        # In one query with the filters, SQLite would look for a group's runs through the index of statuses.
        newer = models.Run.objects.filter(
            Exists(matching.filter(id=OuterRef("id"))),
            group_id=OuterRef("group_id"),
            start__gt=OuterRef("start"),
        )
        newest, cursor = _page(matching.exclude(Exists(newer)), question.cursor)
        related = history.PREVIEWED.filter(group_id__in=[run["runGroupId"] for run in newest])
        others = defaultdict(list)
        for row in related.exclude(id__in=[run["runId"] for run in newest]).order_by("-start"):
            others[row.group_id].append(_listed(history.run_json(row)))
        return {
            "groups": [
                {"id": run["runGroupId"], "run": _listed(run), "others": others[run["runGroupId"]]}
                for run in newest
            ],
            "older": str(cursor) if cursor else None,
        }


def _matching(wanted: RunFilter) -> QuerySet[models.Run]:
    rows = history.PREVIEWED.all()
    if wanted.pipeline:
        rows = rows.filter(pipeline_name=_as_spelt_in_its_file(wanted.pipeline))
    if wanted.status == "Paused":
        rows = rows.filter(status="InProgress", paused=True)
    elif wanted.status:
        rows = rows.filter(status=wanted.status)
    if wanted.hours:
        rows = rows.filter(start__gte=_nanoseconds(time.time() - wanted.hours * 3600))
    if wanted.since:
        rows = rows.filter(start__gte=_nanoseconds(wanted.since.timestamp()))
    if wanted.until:
        rows = rows.filter(start__lt=_nanoseconds(wanted.until.timestamp()))
    if text := (wanted.text or "").strip():
        by_id = Q(id__startswith=text.lower()) | Q(group_id__startswith=text.lower())
        rows = rows.filter(by_id | Q(pipeline_name__icontains=text) | Q(message__icontains=text))
    return rows.filter(parent_id=None) if wanted.topLevel else rows


def _page(rows: QuerySet[models.Run], cursor: int) -> tuple[list[Run], int | None]:
    page = list(rows.filter(start__lt=cursor or _LATEST).order_by("-start")[: PAGE_SIZE + 1])
    return [history.run_json(row) for row in page[:PAGE_SIZE]], page[-2].start if page[PAGE_SIZE:] else None


def _as_spelt_in_its_file(name: str) -> str:
    with contextlib.suppress(DocumentError):
        if pipeline := current_factory().folder.get("pipeline", name):
            return pipeline.name
    return name


def _nanoseconds(seconds: float) -> int:
    return min(max(round(seconds * 1e6) * 1000, 0), _LATEST)


def _listed(run: Run) -> ListedRun:
    return {
        "runId": run["runId"],
        "pipelineName": run["pipelineName"],
        "status": run["status"],
        "paused": run["paused"],
        "decidedBy": run["decidedBy"],
        "message": run["message"][:_LONGEST_MESSAGE],
        "startedBy": run["invokedBy"]["pipelineName"] or run["invokedBy"]["name"],
        "rerunOf": run["rerunOf"],
        "runStart": run["runStart"],
        "runEnd": run["runEnd"],
        "durationInMs": run["durationInMs"],
    }

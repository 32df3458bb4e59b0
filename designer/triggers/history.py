"""Reading trigger runs."""

from typing import Literal, cast

from django.db.models import Q
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from designer.runs.models import Run
from designer.triggers.firing import bounds_of
from designer.triggers.models import UNFINISHED, TriggerRun, TriggerStatus
from runtime.documents.snapshot import MissingResourceError
from runtime.engine.records import RunStatus
from runtime.expressions import JsonObject, format_timestamp

PAGE_SIZE = 50

AzureStatus = Literal["Succeeded", "Failed", "Inprogress"]
AZURE_STATUSES: dict[str, AzureStatus] = {
    "Succeeded": "Succeeded",
    **dict.fromkeys(UNFINISHED, "Inprogress"),
    **dict.fromkeys(("Failed", "Cancelled", "Missed"), "Failed"),
}


class TriggerRunFilter(BaseModel):
    trigger: str = ""
    status: TriggerStatus | None = None
    id: str = ""
    cursor: str = Field(default="", description="The `older` of the page before.")


class StartedRun(TypedDict):
    pipelineName: str
    runId: str
    status: RunStatus | None
    """None once the run has been deleted."""


class ListedTriggerRun(TypedDict):
    triggerRunId: str
    triggerName: str
    triggerType: str
    triggerRunTimestamp: str
    status: TriggerStatus
    message: str
    scheduledTime: str | None
    windowStartTime: str | None
    windowEndTime: str | None
    eventType: str
    subject: str
    rerun: int
    canRerun: bool
    canCancel: bool
    pipelineRuns: list[StartedRun]


class TriggerRunPage(TypedDict):
    results: list[ListedTriggerRun]
    older: str | None


def require(trigger_run_id: str) -> TriggerRun:
    if row := TriggerRun.objects.filter(id=trigger_run_id).first():
        return row
    raise MissingResourceError(f'There is no trigger run "{trigger_run_id}".')


def azure_json(row: TriggerRun) -> JsonObject:
    """Azure's clients know three statuses, so a cancelled or missed firing is a failed one that says so."""
    properties = {
        "TriggerTime": format_timestamp(row.fired),
        "ScheduleTime": _shown(row.scheduled),
        **bounds_of(row),
        "EventType": row.event_type,
        "Subject": row.subject,
    }
    prefix = f"{row.status}. " if row.status in ("Cancelled", "Missed") else ""
    return {
        "triggerRunId": row.id,
        "triggerName": row.trigger_name,
        "triggerType": row.type,
        "triggerRunTimestamp": format_timestamp(row.fired),
        "status": AZURE_STATUSES[row.status],
        "message": (prefix + row.message).strip(),
        "properties": {name: value for name, value in properties.items() if value},
        "triggeredPipelines": dict(row.pipeline_runs),
        "runDimension": {},
        "dependencyStatus": {},
    }


def page(wanted: TriggerRunFilter) -> TriggerRunPage:
    """The newest first."""
    given = {"key": wanted.trigger.lower(), "status": wanted.status, "id": wanted.id}
    rows = TriggerRun.objects.defer("event").filter(**{name: value for name, value in given.items() if value})
    if wanted.cursor:
        last = require(wanted.cursor)
        tied = Q(occurrence__lt=last.occurrence) | Q(occurrence=last.occurrence, id__lt=last.id)
        rows = rows.filter(Q(fired__lt=last.fired) | tied, fired__lte=last.fired)
    found = list(rows.order_by("-fired", "-occurrence", "-id")[: PAGE_SIZE + 1])
    return {"results": listed(found[:PAGE_SIZE]), "older": found[-2].id if found[PAGE_SIZE:] else None}


def listed(rows: list[TriggerRun]) -> list[ListedTriggerRun]:
    run_ids = [run_id for row in rows for _, run_id in row.pipeline_runs]
    runs = Run.objects.only("status").in_bulk(run_ids)
    return [
        {
            "triggerRunId": row.id,
            "triggerName": row.trigger_name,
            "triggerType": row.type,
            "triggerRunTimestamp": format_timestamp(row.fired),
            "status": cast(TriggerStatus, row.status),
            "message": row.message,
            "scheduledTime": _shown(row.scheduled),
            "windowStartTime": _shown(row.window_start),
            "windowEndTime": _shown(row.window_end),
            "eventType": row.event_type,
            "subject": row.subject,
            "rerun": row.rerun,
            "canRerun": row.is_latest and row.status not in UNFINISHED,
            "canCancel": row.status in UNFINISHED,
            "pipelineRuns": [
                {
                    "pipelineName": name,
                    "runId": run_id,
                    "status": cast(RunStatus, runs[run_id].status) if run_id in runs else None,
                }
                for name, run_id in row.pipeline_runs
            ],
        }
        for row in rows
    ]


def forget_before(moment: int, most: int = 1000) -> int:
    """Delete some of the trigger runs that ended earlier. A window that may hold up others stays until it succeeds."""
    holding_up = Q(window_start__isnull=False, is_latest=True) & ~Q(status="Succeeded")
    old = TriggerRun.objects.filter(updated__lt=moment).exclude(holding_up)
    return TriggerRun.objects.filter(id__in=list(old.values_list("id", flat=True)[:most])).delete()[0]


def _shown(moment: int | None) -> str | None:
    return None if moment is None else format_timestamp(moment)

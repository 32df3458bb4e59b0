"""What an alert says."""

import html
import uuid

from django.conf import settings
from typing_extensions import TypedDict

from designer.factory import current_factory
from designer.operations.logs import on_one_line, scrubbed
from designer.triggers.models import TriggerRun
from runtime.engine.records import Run

_LONGEST_MESSAGE = 1000
_HEADLINES = {
    "runFailed": "{pipelineName} failed in {factory}",
    "firingFailed": "The trigger {invokedBy} could start no run in {factory}",
    "firingMissed": "The trigger {invokedBy} missed its time in {factory}",
    "trial": "A trial alert in {factory}",
}


class Notice(TypedDict):
    """It has no parameters, variables or outputs: those stay behind the sign-in."""

    id: str
    event: str
    factory: str
    pipelineName: str | None
    runId: str | None
    runEnd: str | None
    invokedBy: str | None
    message: str
    url: str


def of_failure(run: Run) -> Notice:
    return {
        "id": run["runId"],
        "event": "runFailed",
        "factory": settings.FACTORY.name,
        "pipelineName": run["pipelineName"],
        "runId": run["runId"],
        "runEnd": run["runEnd"],
        "invokedBy": run["invokedBy"]["name"],
        "message": scrubbed(run["message"])[:_LONGEST_MESSAGE],
        "url": f"{_server_url()}/runs/{run['runId']}",
    }


def of_firing(row: TriggerRun) -> Notice:
    return {
        "id": row.id,
        "event": f"firing{row.status}",
        "factory": settings.FACTORY.name,
        "pipelineName": None,
        "runId": None,
        "runEnd": None,
        "invokedBy": row.trigger_name,
        "message": scrubbed(row.message)[:_LONGEST_MESSAGE],
        "url": f"{_server_url()}/trigger-runs",
    }


def trial() -> Notice:
    return {
        "id": str(uuid.uuid4()),
        "event": "trial",
        "factory": settings.FACTORY.name,
        "pipelineName": None,
        "runId": None,
        "runEnd": None,
        "invokedBy": None,
        "message": "No run has failed. This shows that alerts arrive.",
        "url": _server_url(),
    }


def headline(notice: Notice) -> str:
    return on_one_line(_HEADLINES[notice["event"]].format_map(notice))


def for_chat(notice: Notice) -> str:
    """Chat services read angle brackets as mentions and links."""
    return f"{html.escape(headline(notice), quote=False)}\n{notice['url']}"


def _server_url() -> str:
    return settings.PUBLIC_URL or current_factory().permissions.callbacks.base_url or ""

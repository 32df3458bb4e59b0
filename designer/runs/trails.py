"""Following a run up to the runs that called it, and down to the error that failed it."""

from collections.abc import Iterator

from typing_extensions import TypedDict

from designer.runs import history
from designer.runs.briefs import AttemptBrief, brief
from designer.runs.outline import Outline
from runtime.engine.records import ActivityRun, Run, attempt_number


class RunTrail(TypedDict):
    callers: list[AttemptBrief]
    """The activity that started each run above this one, outermost first."""
    causes: list[AttemptBrief]
    """The activity that decided the status, then what failed that one, and so on through child runs."""


def trail(run_id: str, number: int | None) -> RunTrail:
    """With a number, the causes are those of that attempt."""
    run = history.previewed_run(run_id)
    return {
        "callers": _briefs(_callers(run))[::-1],
        "causes": _briefs(_causes(run, number or run["decidedBy"])),
    }


def _callers(run: Run) -> Iterator[tuple[Run, ActivityRun]]:
    while parent_id := run["invokedBy"]["pipelineRunId"]:
        number = attempt_number(parent_id, run["invokedBy"]["id"])
        run = history.previewed_run(parent_id)
        if attempt := _attempt(run, number):
            yield run, attempt


def _causes(run: Run, number: int | None) -> Iterator[tuple[Run, ActivityRun]]:
    while attempt := _attempt(run, number):
        yield run, attempt
        number = attempt["causedBy"]
        if attempt["error"] and (child_id := history.child_run_id(run["runId"], attempt["number"])):
            run = history.previewed_run(child_id)
            number = run["decidedBy"] if run["status"] == "Failed" else None


def _attempt(run: Run, number: int | None) -> ActivityRun | None:
    return next(iter(history.numbered(run["runId"], [number])), None) if number else None


def _briefs(steps: Iterator[tuple[Run, ActivityRun]]) -> list[AttemptBrief]:
    return [
        brief(attempt, run, Outline(history.drawing(run["runId"])["document"], run)) for run, attempt in steps
    ]

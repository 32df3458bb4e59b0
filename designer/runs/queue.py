"""Accepting a published run. It is safe once the caller's transaction commits, and any server may start it."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from designer.publishing.versions import Version
from designer.runs import database, history
from designer.runs.host import announce
from designer.runs.snapshots import published_drawing, published_snapshot
from designer.runs.storing import Rows
from runtime import StartError, debugging
from runtime.engine.records import InvokedBy, RunRecord
from runtime.expressions import JsonObject
from runtime.launch import Launch


@dataclass(frozen=True)
class RerunOf:
    run_id: str
    start: debugging.RerunFrom = "start"
    activity: str = ""
    repeat_writes: bool = False


@dataclass(frozen=True)
class Accepted:
    record: RunRecord
    drawing: bytes

    @property
    def id(self) -> str:
        return self.record.id


def enqueue(
    version: Version,
    pipeline: str,
    parameters: JsonObject,
    invoked_by: InvokedBy | None = None,
    *,
    rerun: RerunOf | None = None,
) -> str:
    """Gives the run's id, or raises StartError. A rerun takes the earlier run's parameters unless given others."""
    accepted = accept(version, pipeline, parameters, invoked_by, rerun=rerun)
    store([accepted])
    return accepted.id


def accept(
    version: Version,
    pipeline: str,
    parameters: JsonObject,
    invoked_by: InvokedBy | None = None,
    *,
    rerun: RerunOf | None = None,
) -> Accepted:
    """The first half of `enqueue`, which checks the run and writes nothing."""
    if rerun:
        launch = _again(version, pipeline, parameters, rerun)
    else:
        launch = Launch.checked(
            published_snapshot(version, pipeline, version.factory.environment), pipeline, parameters
        )
    return Accepted(
        launch.queued(version.number, invoked_by), published_drawing(launch.snapshot, launch.pipeline.name)
    )


def store(accepted: Iterable[Accepted]) -> None:
    rows, run_ids = Rows(owner=""), []
    for each in accepted:
        rows.add_run(each.record, 1, rows.begin_run(each.record, each.drawing))
        run_ids.append(each.id)
    with database.writing():
        rows.write()
        transaction.on_commit(lambda: announce(run_ids))


def _again(version: Version, pipeline: str, parameters: JsonObject, rerun: RerunOf) -> Launch:
    earlier = history.record(rerun.run_id)
    if earlier.mode != "published":
        raise StartError(f"{earlier.id} is a debug run, so it can be rerun only as one.")
    if earlier.pipeline_name.lower() != pipeline.lower():
        raise StartError(f'{earlier.id} is a run of "{earlier.pipeline_name}", not of "{pipeline}".')
    launch = debugging.again(version.factory, earlier, parameters)
    return debugging.rerun(
        launch, earlier, history.records, rerun.start, rerun.activity, repeat_writes=rerun.repeat_writes
    )

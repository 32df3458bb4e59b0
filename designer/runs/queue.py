"""Accepting a published run. It is safe once the caller's transaction commits, and any server may start it."""

import time
import uuid
from dataclasses import dataclass

from designer.publishing.versions import Version
from designer.runs import history
from designer.runs.drawings import drawing_of
from designer.runs.storing import Rows
from runtime import StartError, debugging
from runtime.engine.records import InvokedBy, RunRecord
from runtime.engine.system import invoker
from runtime.expressions import JsonObject
from runtime.launch import Launch


@dataclass(frozen=True)
class RerunOf:
    run_id: str
    start: debugging.RerunFrom = "start"
    activity: str = ""
    repeat_writes: bool = False


def enqueue(
    version: Version,
    pipeline: str,
    parameters: JsonObject,
    invoked_by: InvokedBy | None = None,
    *,
    rerun: RerunOf | None = None,
) -> str:
    """Gives the run's id, or raises StartError. A rerun takes the earlier run's parameters unless given others."""
    if rerun:
        launch = _again(version, pipeline, parameters, rerun)
    else:
        launch = version.factory.prepare(pipeline, parameters)
    now, run_id = time.time_ns(), str(uuid.uuid4())
    record = RunRecord(
        run_id,
        launch.pipeline.name,
        "published",
        invoked_by or invoker(None),
        launch.arguments.shown(),
        now,
        now,
        status="Queued",
        group_id=run_id,
    )
    rows = Rows("")
    rows.add_run(record, 1, rows.add_blob(drawing_of(launch.snapshot, record.pipeline_name)))
    rows.commit()
    return run_id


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

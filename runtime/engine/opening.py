"""A run's first record. That of a published run also keeps all that is needed to start it in another process."""

import orjson

from runtime.access.secrets import Secrets
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.engine.arguments import Arguments
from runtime.engine.records import InvokedBy, RunRecord
from runtime.engine.rerun import Load, Rerun
from runtime.engine.steering import Steering
from runtime.expressions import text_of

_MOST_AT_ONCE = 2**31 - 1


def first_record(
    run_id: str,
    snapshot: Snapshot,
    pipeline: Resource,
    arguments: Arguments,
    steering: Steering,
    *,
    invoked_by: InvokedBy,
    now: int,
    version: int | None,
) -> RunRecord:
    record = RunRecord(run_id, pipeline.name, "debug", invoked_by, arguments.shown(), now, now)
    earlier = steering.rerun and steering.rerun.earlier
    record.group_id = earlier.group_id if earlier else run_id
    record.rerun_of = earlier.id if earlier else None
    record.environment, record.uses_pins = snapshot.environment_name, bool(steering.pins)
    if excerpt := steering.excerpt:
        record.part, record.part_activity = excerpt.part, excerpt.activity
    if version is not None:
        record.mode, record.version, record.concurrency = "published", version, _concurrency_of(pipeline)
        record.kept = _kept(arguments, steering.rerun)
        if record.concurrency or not invoked_by["pipelineRunId"]:
            record.status = "Queued"
    return record


def _concurrency_of(pipeline: Resource) -> int | None:
    limit = text_of(pipeline.properties.get("concurrency")).partition(".")[0].strip()
    return min(int(limit), _MOST_AT_ONCE) or None if limit.isdecimal() else None


def reopened(record: RunRecord, load: Load) -> tuple[Arguments, Rerun | None]:
    kept = orjson.loads(record.kept or b"")
    arguments = Arguments(Secrets(), kept["values"], set(kept["secure"]))
    arguments.secrets.known = frozenset(kept["secrets"])
    if record.rerun_of is None:
        return arguments, None
    is_whole, failures_stand, start_at = kept["rerun"]
    if is_whole:
        return arguments, Rerun(load(record.rerun_of)[0], is_whole=True)
    rerun = Rerun.partial(record.rerun_of, load, start_at)
    rerun.failures_stand = failures_stand
    return arguments, rerun


def _kept(arguments: Arguments, rerun: Rerun | None) -> bytes:
    return orjson.dumps(
        {
            "values": arguments.values,
            "secure": list(arguments.secure),
            "secrets": list(arguments.secrets.known),
            "rerun": rerun and (rerun.is_whole, rerun.failures_stand, rerun.start_at),
        }
    )

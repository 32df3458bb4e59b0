"""What `pipeline()` gives."""

from random import Random
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from runtime.documents.snapshot import Snapshot
from runtime.engine.arguments import Arguments
from runtime.engine.records import InvokedBy, RunRecord
from runtime.expressions import JsonObject, format_timestamp
from runtime.expressions.scope import CHANCE, random_guid

if TYPE_CHECKING:
    from runtime.engine.context import Context


class SystemVariables(TypedDict):
    parameters: JsonObject
    globalParameters: JsonObject
    DataFactory: str
    Pipeline: str
    RunId: str
    GroupId: str
    TriggerType: str
    TriggerId: str
    TriggerName: str
    TriggerTime: str
    TriggeredByPipelineName: str | None
    TriggeredByPipelineRunId: str | None


OF_ONE_RUN = ("RunId", "TriggerId", "TriggerTime", "TriggeredByPipelineRunId")
"""Those in which a rerun differs from its original."""


def invoker(caller: "Context | None", chance: Random = CHANCE) -> InvokedBy:
    return {
        "id": caller.record.id if caller else random_guid(chance).hex,
        "name": caller.step.name if caller else "Manual",
        "invokedByType": "PipelineActivity" if caller else "Manual",
        "pipelineName": caller.run.record.pipeline_name if caller else None,
        "pipelineRunId": caller.run.record.id if caller else None,
    }


def system_variables(record: RunRecord, snapshot: Snapshot, arguments: Arguments) -> JsonObject:
    by = record.invoked_by
    values: SystemVariables = {
        "parameters": arguments.values,
        "globalParameters": snapshot.global_parameters,
        "DataFactory": snapshot.name,
        "Pipeline": record.pipeline_name,
        "RunId": record.id,
        "GroupId": record.group_id,
        "TriggerType": by["invokedByType"],
        "TriggerId": by["id"],
        "TriggerName": by["name"] if by["pipelineRunId"] or record.version else "Sandbox",
        "TriggerTime": format_timestamp(record.start),
        "TriggeredByPipelineName": by["pipelineName"],
        "TriggeredByPipelineRunId": by["pipelineRunId"],
    }
    return dict(values)

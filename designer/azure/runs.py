"""Published runs and their activity runs."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from designer.accounts import guard
from designer.api.shapes import checked
from designer.azure.errors import CodedError
from designer.azure.querying import RunQuery, moment, text
from designer.azure.views import AzureView
from designer.publishing import versions
from designer.runs import history, models
from designer.runs.host import current_host
from designer.runs.queue import RerunOf, enqueue
from runtime import debugging
from runtime.access.secrets import MASK
from runtime.documents.declarations import Model
from runtime.engine.records import ActivityRun
from runtime.expressions import JsonObject

_RUN_COLUMNS = {"RunStart": "start", "RunEnd": "end", "PipelineName": "pipeline_name", "Status": "status"}
_RUN_CONDITIONS = {
    "PipelineName": text("pipeline_name"),
    "Status": text("status"),
    "RunGroupId": lambda values: Q(group_id__in=[each.lower() for each in values]),
    "RunStart": moment("start"),
    "RunEnd": moment("end"),
    "LatestOnly": lambda values: Q(is_latest=True) if "true" in map(str.lower, values) else Q(),
}
_ATTEMPT_COLUMNS = {
    "ActivityRunStart": "number",
    "ActivityRunEnd": "end",
    "ActivityName": "name",
    "Status": "status",
}
_ATTEMPT_CONDITIONS = {
    "ActivityName": text("name"),
    "ActivityType": text("type"),
    "Status": text("status"),
    "ActivityRunStart": moment("start"),
    "ActivityRunEnd": moment("end"),
}


class Recovery(Model):
    reference_pipeline_run_id: str = ""
    is_recovery: bool = False
    start_activity_name: str = ""
    start_from_failure: bool = False

    def rerun(self) -> RerunOf:
        if self.start_activity_name:
            return RerunOf(self.reference_pipeline_run_id, "activity", self.start_activity_name)
        return RerunOf(self.reference_pipeline_run_id, "failure" if self.start_from_failure else "start")


class CreateRun(AzureView):
    def post(self, request: Request, name: str) -> Response:
        guard.require_for_run(request, "published", name, "start")
        recovery, version = checked(Recovery, request.query_params.dict()), versions.require_latest()
        version.folder.snapshot_for(name).require("pipeline", name)
        given: JsonObject = dict(request.data)
        if not recovery.reference_pipeline_run_id:
            if recovery != Recovery():
                raise ParseError("A recovery needs referencePipelineRunId, the run to recover.")
            return Response({"runId": enqueue(version, name, given)})
        # Azure ignores the body then. Here it gives again the secure values, which are not kept.
        earlier = history.record(recovery.reference_pipeline_run_id)
        if earlier.pipeline_name.lower() != name.lower():
            raise ParseError(f'{earlier.id} is a run of "{earlier.pipeline_name}", not of "{name}".')
        masked = {key.lower() for key, value in earlier.parameters.items() if MASK in value}
        given = {key: value for key, value in given.items() if key.lower() in masked}
        if recovery.is_recovery:
            return Response({"runId": enqueue(version, name, given, rerun=recovery.rerun())})
        parameters = debugging.again(version.factory, earlier, given).arguments.values
        return Response({"runId": enqueue(version, name, parameters)})


class OneRun(AzureView):
    def get(self, request: Request, id: str) -> Response:
        run = history.run(id)
        return Response(_in_azure(dict(run), vars(_runs().get(id=run["runId"]))["is_latest"]))


class CancelRun(AzureView):
    def post(self, request: Request, id: str) -> Response:
        run = history.record(id)
        guard.require_for_run(request, run.mode, run.pipeline_name, "cancel")
        if run.end:
            raise CodedError("PipelineRunNotRunning", f"The run has already ended as {run.status}.")
        current_host().cancel(run.id)
        return Response()


class QueryRuns(AzureView):
    def post(self, request: Request) -> Response:
        def show(rows: Sequence[models.Run]) -> list[JsonObject]:
            return [_in_azure(dict(history.run_json(row)), vars(row)["is_latest"]) for row in rows]

        query = checked(RunQuery, request.data)
        return Response(query.page(_runs().filter(mode="published"), _RUN_CONDITIONS, _RUN_COLUMNS, show))


class QueryActivityRuns(AzureView):
    def post(self, request: Request, id: str) -> Response:
        run_id = history.previewed_run(id)["runId"]

        def show(rows: Sequence[models.Attempt]) -> list[JsonObject]:
            found = {
                each["number"]: each
                for each in history.numbered(run_id, [row.number for row in rows], whole=True)
            }
            return [_attempt_in_azure(found[row.number]) for row in rows]

        # Azure keeps no record of what was skipped, and scripts take any other status for a failure.
        rows = models.Attempt.objects.filter(run_id=run_id).exclude(status="Skipped").only("number")
        query = checked(RunQuery, request.data)
        return Response(
            query.page(
                rows.alias(updated=Coalesce("end", "start")), _ATTEMPT_CONDITIONS, _ATTEMPT_COLUMNS, show
            )
        )


def _runs() -> QuerySet[models.Run]:
    later = models.Run.objects.filter(
        group_id=OuterRef("group_id"), start__gt=OuterRef("start"), mode=OuterRef("mode")
    )
    return history.PREVIEWED.annotate(is_latest=~Exists(later))


def _in_azure(run: JsonObject, is_latest: bool) -> JsonObject:
    return run | {"isLatest": is_latest, "annotations": [], "runDimension": {}, "runDimensions": {}}


def _attempt_in_azure(attempt: ActivityRun) -> JsonObject:
    no_error = {
        "errorCode": "",
        "message": "",
        "failureType": "",
        "target": attempt["activityName"],
        "details": "",
    }
    return {**attempt, "error": attempt["error"] or no_error, "linkedServiceName": "", "userProperties": {}}

"""The routes under /api/tests/. A test's file is edited like any other, as a resource of the kind `test`."""

from typing import NotRequired

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from designer.api.shapes import body, checked, many, one
from designer.editing import applying
from designer.editing.shapes import Applied
from designer.factory import current_factory
from designer.runs import history
from runtime.documents.changes import Change
from runtime.documents.resources import TEST
from runtime.testing import drafting, reports


class TestSummary(TypedDict):
    """The pipeline is empty if the file cannot be read."""

    name: str
    pipeline: str


class NewTest(TypedDict):
    name: str
    runId: str


class SavedTest(Applied):
    outcome: reports.TestOutcome


class TestChoice(TypedDict):
    """Without names, all."""

    names: NotRequired[list[str]]
    environment: NotRequired[str | None]


_REACH = OpenApiParameter(
    "reaching",
    description="Only the tests of this pipeline and of its callers, and those that cannot be read.",
)


class Tests(APIView):
    @extend_schema(parameters=[_REACH], responses={200: many(TestSummary)})
    def get(self, request: Request) -> Response:
        factory = current_factory()
        tests = [TestSummary(name=name, pipeline=factory.tested_by(name)) for name in factory.tests()]
        if wanted := request.query_params.get("reaching"):
            tested = {test["pipeline"] for test in tests} - {""}
            others = {
                each for each in tested if not factory.folder.snapshot_for(each).get("pipeline", wanted)
            }
            tests = [test for test in tests if test["pipeline"] not in others]
        return Response(tests)

    @extend_schema(request=body(NewTest), responses={200: one(SavedTest)})
    def post(self, request: Request) -> Response:
        """Write a test from a run, and run it. 409 if the name is taken."""
        sent = checked(NewTest, request.data)
        factory, run = current_factory(), history.record(sent["runId"])
        snapshot = factory.folder.snapshot_for(run.pipeline_name)
        document = drafting.draft(run.id, history.records, snapshot, factory.test)
        applied = applying.apply([Change(TEST, sent["name"], None, document)])
        saved: SavedTest = {**applied, "outcome": reports.outcome(factory.test(sent["name"]))}
        return Response(saved)


@extend_schema(request=body(TestChoice), responses={200: one(reports.TestReport)})
@api_view(["POST"])
def run(request: Request) -> Response:
    """Run tests. Nothing is recorded."""
    sent = checked(TestChoice, request.data)
    factory = current_factory(sent.get("environment"))
    return Response(reports.report([factory.test(name) for name in sent.get("names", factory.tests())]))

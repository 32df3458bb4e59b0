"""What the studio asks after each edit, and before "Trigger now". Neither validates, so both are quick."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from designer.api.shapes import one
from designer.factory import current_factory
from designer.publishing import versions
from designer.publishing.publishing import Difference, differences
from runtime.documents.frozen import freeze
from runtime.documents.lenient import object_at
from runtime.documents.resources import ENVIRONMENT
from runtime.documents.settings import DEFAULT_ENVIRONMENT
from runtime.expressions import JsonObject


class Unpublished(TypedDict):
    version: int | None
    changes: list[Difference]


class PublishedPipeline(Unpublished):
    """The changes are those that a run of it would miss."""

    parameters: JsonObject | None
    """Null if the pipeline is not published."""


@extend_schema(operation_id="publish_changes", responses={200: one(Unpublished)})
@api_view()
def changes(request: Request) -> Response:
    version = versions.latest()
    found = differences(version, freeze(current_factory().folder))
    return Response(Unpublished(version=version.number if version else None, changes=found))


@extend_schema(operation_id="publish_pipeline", responses={200: one(PublishedPipeline)})
@api_view()
def pipeline(request: Request, name: str) -> Response:
    """A pipeline as the version in force has it."""
    served, version = current_factory(), versions.latest()
    if not version or not (published := version.folder.get("pipeline", name)):
        return Response(
            PublishedPipeline(version=version.number if version else None, changes=[], parameters=None)
        )
    used = {(each.kind, each.name) for each in version.folder.snapshot_for(name).resources.values()}
    used.add((ENVIRONMENT, served.environment or DEFAULT_ENVIRONMENT))
    missed = [
        each
        for each in differences(version, freeze(served.folder))
        if (each["kind"], each["name"]) in used or each["kind"] == "file"
    ]
    parameters = object_at(published.properties, "parameters")
    return Response(PublishedPipeline(version=version.number, changes=missed, parameters=parameters))

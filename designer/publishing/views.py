"""The routes under /api/publish/."""

from typing import NotRequired

from drf_spectacular.utils import extend_schema
from pydantic import with_config
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from designer.accounts import audit
from designer.api.shapes import body, checked, many, one
from designer.publishing import publishing, versions
from designer.publishing.models import Publication
from runtime.expressions import format_timestamp

_MOST_VERSIONS = 200


@with_config(extra="forbid")
class NewPublication(TypedDict):
    note: NotRequired[str]
    digest: NotRequired[str]


class VersionSummary(TypedDict):
    version: int
    created: str
    by: str
    note: str
    restores: int | None


class Publish(APIView):
    @extend_schema(responses={200: one(publishing.Pending)})
    def get(self, request: Request) -> Response:
        """What differs from the published version, and what prevents publishing it."""
        return Response(publishing.pending())

    @extend_schema(request=body(NewPublication), responses={200: one(publishing.Published)})
    def post(self, request: Request) -> Response:
        """Validate the folder and make it what triggers run. 400, with `problems`, if it has errors."""
        sent = checked(NewPublication, request.data or {})
        done = publishing.publish(by=str(request.user), note=sent.get("note", ""), digest=sent.get("digest"))
        audit.about(request, f"version {done['version']}")
        return Response(done)


@extend_schema(operation_id="publish_versions_list", responses={200: many(VersionSummary)})
@api_view()
def listed(request: Request) -> Response:
    """The latest versions. The first is in force."""
    rows = Publication.objects.defer("manifest").order_by("-number")[:_MOST_VERSIONS]
    return Response(
        [
            VersionSummary(
                version=row.number,
                created=format_timestamp(row.created),
                by=row.by,
                note=row.note,
                restores=row.restores,
            )
            for row in rows
        ]
    )


@extend_schema(responses={200: one(publishing.Published)})
@api_view()
def changes(request: Request, number: int) -> Response:
    """What a version changed in the one before it."""
    version, before = versions.numbered(number), versions.numbered(number - 1) if number > 1 else None
    return Response(
        publishing.Published(version=number, changes=publishing.differences(before, version.folder))
    )


@extend_schema(request=None, responses={200: one(publishing.Published)})
@api_view(["POST"])
def roll_back(request: Request, number: int) -> Response:
    """Publish an earlier version again."""
    audit.about(request, f"to version {number}")
    return Response(publishing.roll_back(number, by=str(request.user)))

"""One resource as its plain ADF document, for scripts."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import APIException, ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import audit
from designer.editing import applying
from designer.editing.studio import require
from designer.factory import current_factory
from runtime.documents.changes import Change
from runtime.documents.lenient import object_at
from runtime.documents.resources import Resource, label

_DOCUMENT = {"type": "object", "additionalProperties": True, "description": "The resource as ADF stores it."}
_IF_MATCH = OpenApiParameter(
    "If-Match", location="header", description="The ETag. Needed to change what exists; 412 when stale."
)


class PreconditionRequired(APIException):
    status_code = 428
    default_detail = "Send the resource's ETag in If-Match, so that nobody else's change is overwritten."


class DocumentView(APIView):
    kind = ""

    @extend_schema(responses={200: _DOCUMENT})
    def get(self, request: Request, name: str) -> Response:
        found = require(self.kind, name)
        return Response(found.document, headers={"ETag": f'"{found.etag}"'})

    @extend_schema(
        parameters=[_IF_MATCH],
        request={"application/json": _DOCUMENT},
        responses={200: _DOCUMENT, 201: _DOCUMENT},
    )
    def put(self, request: Request, name: str) -> Response:
        audit.about(request, f"{label(self.kind)} {name}")
        document = object_at(request.data)
        if not isinstance(document.get("properties"), dict):
            raise ParseError('The body must be an ADF document, with its "properties".')
        current = current_factory().folder.get(self.kind, name)
        change = Change(self.kind, name, _expected_etag(request, current), document)
        [written] = applying.apply([change])["resources"]
        return Response(
            written["document"], 200 if current else 201, headers={"ETag": f'"{written["etag"]}"'}
        )

    @extend_schema(parameters=[_IF_MATCH], responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        applying.apply([Change(self.kind, name, _expected_etag(request, require(self.kind, name)))])
        return Response(status=204)


def _expected_etag(request: Request, current: Resource | None) -> str | None:
    sent = request.headers.get("If-Match", "").strip().removeprefix("W/").strip('"')
    if current and not sent:
        raise PreconditionRequired
    return current.etag if current and sent == "*" else sent or None

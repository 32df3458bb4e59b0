"""The routes that find places in the factory."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from designer.api.shapes import checked, one
from designer.editing import shapes
from designer.editing.studio import resources
from designer.factory import current_factory
from runtime.authoring import searching


@extend_schema(parameters=[OpenApiParameter("text", required=True)], responses={200: one(searching.Hits)})
@api_view()
def search(request: Request) -> Response:
    """Where the factory has all of these words in one value, whatever their case. Secrets are left out."""
    return Response(searching.search(resources(), request.query_params.get("text", "")))


@extend_schema(
    parameters=[
        OpenApiParameter("kind", required=True),
        OpenApiParameter("name", required=True),
        OpenApiParameter("owner", description="For what is inside a resource, such as pipeline/Orders."),
    ],
    responses={200: one(searching.Hits)},
)
@api_view()
def usages(request: Request) -> Response:
    """Where a resource, or an activity, parameter, variable or globalParameter, is used."""
    sent = checked(shapes.ResourceName, request.query_params.dict())
    snapshot, folder = resources(), current_factory().folder
    owner_kind, _, owner_name = request.query_params.get("owner", "").partition("/")
    owner = snapshot.require(owner_kind, owner_name) if owner_kind else None
    return Response(
        searching.where_used(snapshot, sent["kind"], sent["name"], owner, folder.environment_files())
    )

"""The routes behind the resource tree."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from designer.api.shapes import body, checked, one
from designer.editing import applying, shapes
from designer.editing.studio import require, resources
from designer.factory import current_factory
from runtime.authoring import organizing


@extend_schema(request=body(shapes.Duplicate), responses={200: one(shapes.Applied)})
@api_view(["POST"])
def duplicate(request: Request) -> Response:
    """Copy a resource under another name."""
    sent = checked(shapes.Duplicate, request.data)
    original = require(sent["kind"], sent["name"])
    return Response(
        applying.apply([*organizing.duplicate(current_factory().folder, original, sent["newName"])])
    )


@extend_schema(request=body(shapes.Move), responses={200: one(shapes.Applied)})
@api_view(["POST"])
def move(request: Request) -> Response:
    """Put a resource in a folder."""
    sent = checked(shapes.Move, request.data)
    return Response(applying.apply(organizing.move(require(sent["kind"], sent["name"]), sent["folder"])))


@extend_schema(request=body(shapes.FolderMove), responses={200: one(shapes.Applied)})
@api_view(["POST"])
def move_folder(request: Request) -> Response:
    """Give a folder another path."""
    sent = checked(shapes.FolderMove, request.data)
    changes = organizing.move_folder(resources(), sent["kind"], sent["folder"], sent["to"])
    return Response(applying.apply([*changes]))


@extend_schema(request=None, responses={200: one(shapes.Applied)})
@api_view(["POST"])
def create_factory_file(request: Request) -> Response:
    """Create factory/NAME.json, which holds the global parameters."""
    return Response(applying.apply([organizing.factory_file(resources())]))

"""The route with which the studio pastes and duplicates activities."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from designer.api.shapes import body, checked, one
from designer.editing import applying, shapes
from designer.editing.studio import require
from designer.factory import current_factory
from runtime.authoring import pasting
from runtime.authoring.catalog import catalog
from runtime.documents import text
from runtime.documents.changes import Change, placing
from runtime.documents.lenient import object_at
from runtime.documents.resources import LAYOUT
from runtime.expressions import JsonObject


class Spot(TypedDict):
    x: int
    y: int


class Paste(TypedDict):
    """`spots` are for the copied activities, in their order, and `positions` for those that are there."""

    pipeline: str
    container: str | None
    branch: list[str | int]
    copied: JsonObject
    spots: list[Spot]
    positions: dict[str, Spot]


class PasteReply(shapes.Applied):
    """With a refusal by the nesting rules, nothing has changed."""

    activities: list[JsonObject]
    declared: dict[str, JsonObject]
    refusal: str | None


@extend_schema(request=body(Paste), responses={200: one(PasteReply)})
@api_view(["POST"])
def paste(request: Request) -> Response:
    """Add activities under names that are free, and declare the parameters and variables that they need."""
    sent = checked(Paste, request.data)
    text.check_values(sent["copied"])
    pipeline = require("pipeline", sent["pipeline"])
    types = catalog(current_factory().folder.settings().limits)
    pasted = pasting.paste(pipeline, sent["copied"], types, sent["container"], tuple(sent["branch"]))
    reply = {"activities": pasted.activities, "declared": pasted.declared, "refusal": pasted.refusal}
    if pasted.refusal:
        return Response({"resources": [], "inverse": [], **reply})
    placed = {each["name"]: spot for each, spot in zip(pasted.activities, sent["spots"], strict=False)}
    layout = current_factory().folder.get(LAYOUT, pipeline.name)
    stored = object_at(layout and layout.document, "positions")
    changes = [
        Change("pipeline", pipeline.name, pipeline.etag, pasted.document),
        placing(pipeline.name, layout, stored | sent["positions"] | placed),
    ]
    return Response({**applying.apply(changes), **reply})

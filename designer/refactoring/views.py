"""Each refactoring is one change with its inverse, or a 400 whose `detail` has the reason and the way out."""

from collections.abc import Callable
from dataclasses import replace

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from designer.api.shapes import body, checked, many, one
from designer.editing import applying
from designer.factory import current_factory
from designer.refactoring import shapes
from runtime.authoring.refactoring import extracting, gates, wrapping
from runtime.authoring.refactoring.draft import Refactoring, Selection
from runtime.documents.text import DocumentError

_REFACTORED = {200: one(shapes.Refactored)}


@extend_schema(responses={200: many(shapes.Wrapper)})
@api_view()
def containers(request: Request) -> Response:
    """What a selection can be wrapped in."""
    return Response([{"type": each.type, "key": each.key, "once": each.once} for each in wrapping.CONTAINERS])


@extend_schema(request=body(shapes.Wrap), responses=_REFACTORED)
@api_view(["POST"])
def wrap(request: Request) -> Response:
    """Put activities inside a new container."""
    sent = checked(shapes.Wrap, request.data)
    name, expression = sent.get("name", ""), sent.get("expression", "")
    return _reply(sent, lambda: wrapping.wrap(_selection(sent), sent["container"], name, expression))


@extend_schema(request=body(shapes.Extract), responses=_REFACTORED)
@api_view(["POST"])
def extract(request: Request) -> Response:
    """Move activities to a new pipeline, and run that in their place."""
    sent = checked(shapes.Extract, request.data)
    selection = replace(_selection(sent), new=sent.get("new", {}), into=tuple(sent.get("into", ())))
    return _reply(sent, lambda: extracting.extract(selection, sent["name"]))


@extend_schema(request=body(shapes.RunWhenAny), responses=_REFACTORED)
@api_view(["POST"])
def run_when_any(request: Request) -> Response:
    """Let an activity run when any one of several dependencies is met."""
    sent = checked(shapes.RunWhenAny, request.data)
    keep_failures = sent.get("keepFailures", True)
    return _reply(
        sent, lambda: gates.run_when_any(_selection(sent), sent["anyOf"], keep_failures=keep_failures)
    )


@extend_schema(request=body(shapes.RunOnlyIf), responses=_REFACTORED)
@api_view(["POST"])
def run_only_if(request: Request) -> Response:
    """Skip an activity, and what follows it, unless a condition is true."""
    sent = checked(shapes.RunOnlyIf, request.data)
    return _reply(sent, lambda: gates.run_only_if(_selection(sent), sent["condition"]))


def _selection(sent: shapes.Selected) -> Selection:
    positions = {
        name: {"x": round(at["x"]), "y": round(at["y"])} for name, at in sent.get("positions", {}).items()
    }
    return Selection(current_factory().folder, sent["pipeline"], sent["activities"], positions)


def _reply(sent: shapes.Selected, refactor: Callable[[], Refactoring]) -> Response:
    reply: shapes.Refactored = {"resources": [], "inverse": [], "focus": "", "notes": [], "refusal": None}
    try:
        refactoring = refactor()
    except DocumentError as error:
        if not sent.get("preview"):
            raise
        return Response({**reply, "refusal": str(error)})
    described = {**reply, "focus": refactoring.focus, "notes": refactoring.notes}
    return Response(
        described if sent.get("preview") else {**described, **applying.apply(refactoring.changes)}
    )

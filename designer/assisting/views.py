"""The routes under /api/expressions/. They read the factory and the journal, and change nothing."""

from typing import Annotated, NotRequired

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from designer.api.shapes import body, checked, one
from designer.assisting.scopes import scope_at
from designer.editing.studio import require
from designer.factory import current_factory
from runtime.authoring.assisting import completing, reviewing
from runtime.authoring.assisting.scopes import StoredScope
from runtime.expressions import format_timestamp

# Compiling comes before a preview's time limit. ADF allows one expression 8,192 characters.
LONGEST_TEXT = 100_000


class ExpressionSite(TypedDict):
    kind: str
    name: str
    activity: NotRequired[str]
    field: NotRequired[list[str | int]]
    secure: NotRequired[bool]
    run: NotRequired[str]
    iterations: NotRequired[dict[str, Annotated[int, Field(ge=0)]]]
    environment: NotRequired[str | None]


class ExpressionText(TypedDict):
    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


class PlacedExpression(ExpressionText):
    site: ExpressionSite


class ExpressionReview(TypedDict):
    faults: list[reviewing.Fault]
    outcome: reviewing.Outcome
    runStart: str | None
    """Of the run that the value comes from."""
    iterations: list[int]


class SignatureHelp(TypedDict):
    signature: completing.Signature | None


@extend_schema(request=body(PlacedExpression), responses={200: one(ExpressionReview)})
@api_view(["POST"])
def review(request: Request) -> Response:
    """An expression's faults, and its value in a run: the one named, or else the pipeline's latest."""
    sent = checked(PlacedExpression, request.data)
    scope = _scope(sent["site"])
    site = scope.site
    reply: ExpressionReview = {
        **reviewing.review(sent["text"], scope, secure=sent["site"].get("secure", False)),
        "runStart": format_timestamp(scope.recording.run.start) if scope.recording else None,
        "iterations": [site.iteration_of(loop) for loop in site.loops],
    }
    return Response(reply)


@extend_schema(request=body(PlacedExpression), responses={200: one(completing.Suggestions)})
@api_view(["POST"])
def suggestions(request: Request) -> Response:
    """What may follow the text, which ends at the cursor."""
    sent = checked(PlacedExpression, request.data)
    return Response(completing.suggestions(sent["text"], _scope(sent["site"])))


@extend_schema(request=body(ExpressionText), responses={200: one(SignatureHelp)})
@api_view(["POST"])
def signature(request: Request) -> Response:
    """The call that is open at the end of the text."""
    return Response({"signature": completing.signature(checked(ExpressionText, request.data)["text"])})


def _scope(sent: ExpressionSite) -> StoredScope:
    return scope_at(
        current_factory(sent.get("environment")),
        require(sent["kind"], sent["name"]),
        activity=sent.get("activity", ""),
        path=tuple(sent.get("field", ())),
        run_id=sent.get("run"),
        iterations=sent.get("iterations", {}),
    )

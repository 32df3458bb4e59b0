"""The routes of triggers' states, their runs and custom events."""

import time
from typing import IO, Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from designer.api.shapes import body, checked, many, one
from designer.triggers import control, events, history, states
from runtime.documents import text
from runtime.documents.resources import Resource
from runtime.expressions import JsonObject
from runtime.triggers import previews

_MOST_EVENT_BYTES = 2**20
_MOST_EVENTS = 1000


class TriggerDraft(TypedDict):
    document: JsonObject


class PostedEvents(TypedDict):
    events: list[events.Event]


class EventsParser(BaseParser):
    """Event Grid's body is an array, where every other here is an object."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> JsonObject:
        content = stream.read(_MOST_EVENT_BYTES + 1)
        if len(content) > _MOST_EVENT_BYTES:
            raise ParseError(
                f"Events may be at most {_MOST_EVENT_BYTES >> 20} MB together. Post fewer at once."
            )
        posted = text.parse(b'{"events": %s}' % content)["events"]
        listed = posted if isinstance(posted, list) else [posted]
        if len(listed) > _MOST_EVENTS:
            raise ParseError(f"Post at most {_MOST_EVENTS:,} events at once.")
        return {"events": listed}


@extend_schema(operation_id="triggers_list", responses={200: many(states.TriggerSummary)})
@api_view()
def listed(request: Request) -> Response:
    """Every trigger, published or not, with its state."""
    return Response(states.summaries())


@extend_schema(responses={200: one(states.TriggerSummary)})
@api_view()
def state(request: Request, name: str) -> Response:
    return Response(states.summary(name))


@extend_schema(request=None, responses={200: one(states.TriggerSummary)})
@api_view(["POST"])
def start(request: Request, name: str) -> Response:
    """Start the published trigger."""
    control.start(name)
    return Response(states.summary(name))


@extend_schema(request=None, responses={200: one(states.TriggerSummary)})
@api_view(["POST"])
def stop(request: Request, name: str) -> Response:
    control.stop(name)
    return Response(states.summary(name))


@extend_schema(request=body(TriggerDraft), responses={200: one(previews.TriggerPreview)})
@api_view(["POST"])
def preview(request: Request) -> Response:
    """When a trigger would fire. Nothing is stored."""
    draft = Resource("trigger", "", b"", checked(TriggerDraft, request.data)["document"])
    return Response(previews.preview(draft, time.time_ns()))


@extend_schema(
    parameters=[OpenApiParameter(name, str) for name in history.TriggerRunFilter.model_fields],
    responses={200: one(history.TriggerRunPage)},
)
@api_view()
def runs(request: Request) -> Response:
    """Trigger runs, the newest first."""
    return Response(history.page(checked(history.TriggerRunFilter, request.query_params.dict())))


@extend_schema(request=None, responses={201: one(history.ListedTriggerRun)})
@api_view(["POST"])
def rerun(request: Request, id: str) -> Response:
    """Fire for the same time, window or event again."""
    return Response(history.listed([history.require(control.rerun(id))])[0], 201)


@extend_schema(request=None, responses={200: one(history.ListedTriggerRun)})
@api_view(["POST"])
def cancel(request: Request, id: str) -> Response:
    control.cancel(id)
    return Response(history.listed([history.require(id)])[0])


@extend_schema(
    request={"application/json": many(events.Event)}, responses={200: many(history.ListedTriggerRun)}
)
@api_view(["POST"])
@parser_classes([EventsParser])
def post_events(request: Request, topic: str) -> Response:
    """Post one event or an array of them. Gives the trigger runs that they caused."""
    return Response(history.listed(events.post(topic, checked(PostedEvents, request.data)["events"])))

"""The pins of this factory. They are kept in the database, so that no export or deployment carries them."""

from typing import NotRequired

import orjson
from django.conf import settings
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import with_config
from rest_framework.exceptions import NotFound, ParseError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from designer.api.shapes import body, checked, many, one
from designer.debugging import models
from designer.factory import current_factory
from designer.runs import history
from designer.runs.previews import LARGE, preview
from runtime.access.secret_store import SecretStore
from runtime.access.secrets import MASK, Secrets
from runtime.authoring.assisting.sites import activities_of
from runtime.documents.folder import Reading
from runtime.documents.lenient import text_at
from runtime.engine.steering import Pin, Place
from runtime.engine.values import encode
from runtime.expressions import Json


class Pinned(TypedDict):
    """`pipeline` and `activity` are its key, in lower case. With a message, the activity fails."""

    pipeline: str
    activity: str
    pipelineName: str
    activityName: str
    gone: bool
    """Its activity no longer exists."""
    output: Json
    outputText: str
    """The output as indented JSON, in which JavaScript cannot round a number."""
    truncated: bool
    masked: bool
    """It has a mask where its run had a secure value."""
    message: str | None
    errorCode: str


@with_config(extra="forbid")
class TypedPin(TypedDict):
    pipeline: str
    activity: str
    output: NotRequired[Json]
    outputText: NotRequired[str]
    """JSON, in place of `output`."""
    message: NotRequired[str | None]
    errorCode: NotRequired[str]


@with_config(extra="forbid")
class RecordedPin(TypedDict):
    """The attempt whose output, and failure if any, is to be pinned."""

    runId: str
    number: int


_PLACE = [OpenApiParameter("pipeline"), OpenApiParameter("activity")]
_REACH = OpenApiParameter("reachedFrom", description="Only those that a run of this pipeline would get.")


def stored_pins() -> dict[Place, Pin]:
    return {
        (row.pipeline, row.activity): Pin(orjson.loads(row.output), row.message, row.error_code)
        for row in models.Pin.objects.all()
    }


class Pins(APIView):
    @extend_schema(parameters=[*_PLACE, _REACH], responses={200: many(Pinned)})
    def get(self, request: Request) -> Response:
        """The pins. Large outputs are previews, unless one activity is named."""
        place = _place(request)
        rows = models.Pin.objects.filter(**place).order_by("pipeline", "activity")
        reading = Reading(current_factory().folder)
        pins = [_shown(row, reading, whole="activity" in place) for row in rows]
        if pins and (start := request.query_params.get("reachedFrom")):
            reached = current_factory().folder.snapshot_for(start)
            pins = [pin for pin in pins if not pin["gone"] and reached.get("pipeline", pin["pipeline"])]
        return Response(pins)

    @extend_schema(request=body(TypedPin), responses={200: one(Pinned)})
    def put(self, request: Request) -> Response:
        sent = checked(TypedPin, request.data)
        try:
            output = orjson.loads(sent["outputText"]) if "outputText" in sent else sent.get("output")
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The output is not JSON: {error}.") from None
        pin = Pin(output, sent.get("message"), sent.get("errorCode") or Pin.error_code)
        _refuse_secrets([pin.output, pin.message, pin.error_code])
        return Response(_store(sent["pipeline"], sent["activity"], pin))

    @extend_schema(request=body(RecordedPin), responses={200: one(Pinned)})
    def post(self, request: Request) -> Response:
        """Pin how an attempt ended. What its record masks stays masked."""
        sent = checked(RecordedPin, request.data)
        found = history.activity_runs(sent["runId"], sent["number"] - 1, 1, whole=True)
        attempt = next((each for each in found if each["number"] == sent["number"]), None)
        if attempt is None:
            raise NotFound(f"The run has no activity run number {sent['number']}.")
        error = attempt["error"]
        if attempt["status"] != "Succeeded" and not error:
            raise ParseError(
                f'"{attempt["activityName"]}" is {attempt["status"]}, so it has no result to pin.'
            )
        pin = Pin(
            attempt["output"], error and error["message"], text_at(error, "errorCode") or Pin.error_code
        )
        return Response(_store(attempt["pipelineName"], attempt["activityName"], pin))

    @extend_schema(parameters=_PLACE, responses={204: None})
    def delete(self, request: Request) -> Response:
        """Remove one pin, those of one pipeline, or all."""
        models.Pin.objects.filter(**_place(request)).delete()
        return Response(status=204)


def _place(request: Request) -> dict[str, str]:
    return {
        key: request.query_params[key].lower()
        for key in ("pipeline", "activity")
        if key in request.query_params
    }


def _store(pipeline: str, activity: str, pin: Pin) -> Pinned:
    row, _ = models.Pin.objects.update_or_create(
        pipeline=pipeline.lower(),
        activity=activity.lower(),
        defaults={
            "output": encode(pin.output, "The output"),
            "message": pin.message,
            "error_code": pin.error_code,
        },
    )
    return _shown(row, Reading(current_factory().folder), whole=False)


def _shown(row: models.Pin, reading: Reading, *, whole: bool) -> Pinned:
    stored = bytes(row.output)
    output = orjson.loads(stored if whole else preview(stored))
    pipeline = reading.get("pipeline", row.pipeline)
    node = activities_of(pipeline).get(row.activity) if pipeline else None
    return {
        "pipeline": row.pipeline,
        "activity": row.activity,
        "pipelineName": pipeline.name if pipeline else row.pipeline,
        "activityName": node.name if node else row.activity.partition("\n")[0],
        "gone": node is None,
        "output": output,
        "outputText": orjson.dumps(output, option=orjson.OPT_INDENT_2).decode(),
        "truncated": not whole and len(stored) > LARGE,
        "masked": MASK.encode() in stored,
        "message": row.message,
        "errorCode": row.error_code,
    }


def _refuse_secrets(value: Json) -> None:
    store = SecretStore(settings.FACTORY)
    for name in store.names():
        if Secrets().plus(store.get(name)).mask(value) is not value:
            raise ParseError(
                f'This holds the secret "{name}", and pins are not encrypted. Use a made-up value.'
            )

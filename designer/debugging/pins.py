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
from designer.runs import history
from designer.runs.previews import LARGE, preview
from runtime.access.secret_store import SecretStore
from runtime.access.secrets import Secrets
from runtime.documents.lenient import text_at
from runtime.engine.steering import Pin, Place
from runtime.engine.values import encode
from runtime.expressions import Json


class Pinned(TypedDict):
    """Names are in lower case. With a message, the activity fails."""

    pipeline: str
    activity: str
    output: Json
    truncated: bool
    message: str | None
    errorCode: str


@with_config(extra="forbid")
class TypedPin(TypedDict):
    pipeline: str
    activity: str
    output: NotRequired[Json]
    message: NotRequired[str | None]
    errorCode: NotRequired[str]


@with_config(extra="forbid")
class RecordedPin(TypedDict):
    """The attempt whose output, and failure if any, is to be pinned."""

    runId: str
    number: int


_PLACE = [OpenApiParameter("pipeline"), OpenApiParameter("activity")]


def stored_pins() -> dict[Place, Pin]:
    return {
        (row.pipeline, row.activity): Pin(orjson.loads(row.output), row.message, row.error_code)
        for row in models.Pin.objects.all()
    }


class Pins(APIView):
    @extend_schema(parameters=_PLACE, responses={200: many(Pinned)})
    def get(self, request: Request) -> Response:
        """The pins. Large outputs are previews, unless one activity is named."""
        place = _place(request)
        return Response(
            [_shown(row, whole="activity" in place) for row in models.Pin.objects.filter(**place)]
        )

    @extend_schema(request=body(TypedPin), responses={200: one(Pinned)})
    def put(self, request: Request) -> Response:
        sent = checked(TypedPin, request.data)
        pin = Pin(sent.get("output"), sent.get("message"), sent.get("errorCode") or Pin.error_code)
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
    return _shown(row, whole=False)


def _shown(row: models.Pin, *, whole: bool) -> Pinned:
    output = bytes(row.output)
    return {
        "pipeline": row.pipeline,
        "activity": row.activity,
        "output": orjson.loads(output if whole else preview(output)),
        "truncated": not whole and len(output) > LARGE,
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

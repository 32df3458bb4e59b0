"""Refusals in the shape that Azure's clients read."""

from collections.abc import Callable
from http import HTTPStatus

import orjson
from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import ParseError

_PREFIX = "/subscriptions/"


class CodedError(ParseError):
    """One that scripts tell by its code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__({"detail": message, "errorCode": code})


def in_azures_shape(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """A middleware, so that it also covers refusals that come before any view."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_refusal = response.status_code >= 400 and response.get("Content-Type") == "application/json"
        if is_refusal and request.path.lower().startswith(_PREFIX):
            own = orjson.loads(response.content)
            code = own.get("errorCode") or HTTPStatus(response.status_code).phrase.replace(" ", "")
            is_unknown = request.resolver_match and request.resolver_match.url_name == "no-such-route"
            message = "Pipeyard does not answer this call of Azure's." if is_unknown else own.get("detail")
            error = {"code": code, "message": message, "target": request.path, "details": None}
            response.content = orjson.dumps({"error": error})
            response["Content-Length"] = len(response.content)
        return response

    return middleware

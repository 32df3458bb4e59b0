"""What a request touched, as the audit trail names it."""

import contextlib
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch
from rest_framework.exceptions import APIException

from designer.accounts import audit
from designer.accounts.rules import Rule
from runtime.documents.resources import LAYOUT, label
from runtime.documents.text import DocumentError


def subject_of(request: HttpRequest, match: ResolverMatch, rule: Rule | None, response: HttpResponse) -> str:
    """The files that it changed, or else what the view says and the names that the request gave."""
    if files := _changed_files(getattr(response, "data", None)):
        return files
    given = audit.subject_given(request)
    names = [*match.kwargs.values(), *_fields(request, response, rule.named_by if rule else ())]
    return " ".join(
        [given, *(str(each) for each in names if each and str(each).lower() not in given.lower())]
    ).strip()


def _fields(request: HttpRequest, response: Any, keys: tuple[str, ...]) -> list[str]:
    sent: Any = request.GET
    if keys and request.method in ("POST", "PUT") and hasattr(response, "renderer_context"):
        with contextlib.suppress(APIException, DocumentError):
            sent = response.renderer_context["request"].data
    return [value for key in keys if isinstance(value := sent.get(key), str)]


def _changed_files(reply: object) -> str:
    if not (isinstance(reply, dict) and "inverse" in reply):
        return ""
    files = [each for each in reply["resources"] if each["kind"] != LAYOUT] or reply["resources"]
    return ", ".join(
        f"{label(each['kind'])} {each['name']}{'' if each['etag'] else ' (removed)'}" for each in files
    )

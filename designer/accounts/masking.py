"""Viewers and operators are not shown a password that a file or a run holds in clear."""

from typing import Any

import orjson
from django.http import HttpResponse

from designer.factory import current_factory
from runtime.authoring.redacting import without_secrets


def is_needed(request: Any) -> bool:
    caller = getattr(request, "user", None)
    return bool(caller and not caller.may_read_passwords)


def masked(json: bytes | str) -> bytes:
    return orjson.dumps(without_secrets(orjson.loads(json), current_factory().folder))


def mask_reply(response: HttpResponse) -> None:
    if response.get("Content-Type", "").startswith("application/json") and response.content:
        response.content = masked(response.content)

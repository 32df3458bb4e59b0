"""What an activity says about reading from a REST resource, and writing to one."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from runtime.access.options import Options
from runtime.documents.declarations import AnyCase, Form, TimeSpan
from runtime.expressions import Json, JsonObject


def _parse_headers(written: Json) -> Json:
    """Older files have a header on each line of a text."""
    if not isinstance(written, str):
        return written
    pairs = [line.partition(":") for line in written.splitlines() if line.strip()]
    if not all(colon for _, colon, _ in pairs):
        raise ValueError('must be an Object, or text with "Name: value" on each line')
    return {name: value for name, _, value in pairs}


Headers = Annotated[JsonObject, BeforeValidator(_parse_headers)]
_WEB = Form(family="web")
_BATCH_SIZE = 10000


class _RestCall(Options):
    additional_headers: Annotated[Headers, Form("pairs", family="web")] = Field(
        default={}, title="Additional headers"
    )
    http_request_timeout: Annotated[TimeSpan, _WEB] = Field(
        default="00:01:40",
        validate_default=True,
        title="Request timeout",
        description="For an answer to begin.",
    )


class RestSource(_RestCall):
    request_method: Annotated[Literal["GET", "POST"], AnyCase, _WEB] = Field(
        default="GET", title="Request method"
    )
    request_body: Annotated[Json, Form("code", family="web")] = Field(
        default=None, title="Request body", description="For POST."
    )
    pagination_rules: Annotated[JsonObject, Form("pairs", family="web")] = Field(
        default={}, title="Pagination rules", description="Such as AbsoluteUrl, with the value $.next."
    )
    request_interval: Annotated[TimeSpan, _WEB] = Field(
        default="00:00:01", validate_default=True, title="Request interval", description="Between pages."
    )


class RestSink(_RestCall):
    request_method: Annotated[Literal["POST", "PUT", "PATCH"], AnyCase, _WEB] = Field(
        default="POST", title="Request method"
    )
    request_interval: Annotated[int, _WEB] = Field(
        default=10, ge=0, le=60000, title="Request interval (ms)", description="Between batches."
    )
    http_compression_type: Annotated[Literal["none", "gzip"], AnyCase, _WEB] = Field(
        default="none", title="Compression"
    )
    # Older files of any sink write 0 for the default.
    write_batch_size: Annotated[int, BeforeValidator(lambda size: size or _BATCH_SIZE), _WEB] = Field(
        default=_BATCH_SIZE, ge=1, title="Write batch size", description="Objects in each request."
    )

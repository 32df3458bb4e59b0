"""What a test's file says."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from runtime.access.errors import ActivityError
from runtime.documents.declarations import fault_sentences
from runtime.documents.settings import Environment
from runtime.documents.text import DocumentError
from runtime.engine.records import ActivityStatus
from runtime.engine.steering import Pin
from runtime.engine.values import encode
from runtime.expressions import Json, JsonObject


class _Part(BaseModel):
    # A misspelt key must not leave a test that checks nothing.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True)


class WrittenPin(_Part):
    output: Json = None
    message: str | None = None
    error_code: str = Pin.error_code

    def to_pin(self) -> Pin:
        return Pin(self.output, self.message, self.error_code)


class CopyOf(_Part):
    source: str = Field(alias="from")


class ExpectedActivity(_Part):
    """Only the fields that are written are checked."""

    status: ActivityStatus | Literal["NotRun"] | None = None
    input: Json = None
    output: Json = None
    error: Json = None
    count: int | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.count is None and not self.model_fields_set - {"count"}:
            raise ValueError("expects nothing. Give it a status, an input, an output, an error or a count")
        is_absent = self.status == "NotRun" or (
            self.count == 0 and self.status not in ("Skipped", "Inactive")
        )
        if is_absent and (self.model_fields_set - {"status", "count"} or self.status not in (None, "NotRun")):
            raise ValueError("is not to run, so there is nothing else to check")
        return self


class ExpectedRows(_Part):
    dataset: str
    parameters: JsonObject = {}
    query: str = ""
    ordered: bool = False
    rows: list[JsonObject]


class Expected(_Part):
    status: Literal["Succeeded", "Failed"] = "Succeeded"
    variables: JsonObject = {}
    activities: dict[str, ExpectedActivity] = {}
    files: dict[str, str | None] = {}
    datasets: list[ExpectedRows] = []


# A plain union would report a fault once for each of its members.
def _text_or_copy(value: Json) -> str | CopyOf:
    return value if isinstance(value, str) else CopyOf.model_validate(value)


def _listed(value: Json) -> Json:
    return value if isinstance(value, list) else [value]


class Case(_Part):
    pipeline: str
    description: str = ""
    parameters: JsonObject = {}
    clock: AwareDatetime = Field(
        default=datetime(2024, 1, 1, tzinfo=UTC),
        gt=datetime(1970, 1, 1, tzinfo=UTC),
        lt=datetime(9000, 1, 1, tzinfo=UTC),
    )
    timeout_in_seconds: float = Field(default=30, gt=0, le=86400)
    """Of real time."""
    environment: Environment = Environment()
    files: dict[str, Annotated[str | CopyOf, PlainValidator(_text_or_copy)]] = {}
    sql: dict[str, str] = {}
    pins: dict[str, Annotated[list[WrittenPin], Field(min_length=1), BeforeValidator(_listed)]] = {}
    expect: Expected = Expected()

    @classmethod
    def read(cls, document: JsonObject) -> "Case":
        try:
            encode(document, "The test")
            return cls.model_validate(document)
        except ActivityError as error:
            raise DocumentError(str(error)) from None
        except ValidationError as error:
            raise DocumentError(fault_sentences(error)) from None

"""The parameters of scripts and procedures."""

import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated
from uuid import UUID

from pydantic import BeforeValidator, Field

from runtime.access.errors import ActivityError
from runtime.access.options import Options
from runtime.documents.declarations import Form
from runtime.expressions import ExpressionError, Json, text_of
from runtime.expressions.time_parsing import parse_timestamp


@dataclass(frozen=True)
class Argument:
    name: str
    value: object
    sql_type: str
    """SQL Server's."""
    is_output: bool = False


def _instant(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        time = parse_timestamp(text)
        moment = time.wall.replace(microsecond=time.fraction // 10)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _timestamp(text: str) -> datetime:
    return _instant(text).astimezone(UTC).replace(tzinfo=None)


def _decimal(text: str) -> Decimal:
    if not (number := Decimal(text)).is_finite():
        raise ValueError
    return number


_TYPES: dict[str, tuple[Callable[[str], object], str]] = {
    "boolean": (lambda text: {"true": True, "1": True, "false": False, "0": False}[text.lower()], "bit"),
    "byte[]": (lambda text: b64decode(text, validate=True), "varbinary(max)"),
    "date": (lambda text: _timestamp(text).date(), "date"),
    "datetime": (_timestamp, "datetime2"),
    "datetimeoffset": (_instant, "datetimeoffset"),
    "decimal": (_decimal, "decimal(38, 18)"),
    "double": (float, "float"),
    "guid": (lambda text: str(UUID(text)), "uniqueidentifier"),
    "int": (int, "int"),
    "int16": (int, "smallint"),
    "int32": (int, "int"),
    "int64": (int, "bigint"),
    "single": (float, "real"),
    "timespan": (str, "time"),
}
_TYPE_NAMES = (
    *("String", "Int32", "Int64", "Decimal", "Double", "Boolean", "DateTime", "DateTimeOffset", "Guid"),
    *("TimeSpan", "Byte[]", "Int16", "Single"),
)


class Parameter(Options):
    type: Annotated[str, Form(dynamic=False, suggestions=_TYPE_NAMES)] = Field(default="String", title="Type")
    value: Annotated[Json, Form("text")] = Field(default=None, title="Value")

    def argument(self, name: str, *, is_output: bool = False) -> Argument:
        name = name.removeprefix("@")
        if not re.fullmatch(r"[\w#$]+", name):
            raise ActivityError(f'"{name}" cannot be the name of a SQL parameter.')
        parse, sql_type = _TYPES.get(self.type.lower(), (None, "nvarchar(max)"))
        text = None if self.value is None else text_of(self.value)
        if parse is None or text is None:
            return Argument(name, text, sql_type, is_output)
        try:
            return Argument(name, parse(text.strip()) if text else None, sql_type, is_output)
        except (ValueError, LookupError, ArithmeticError, ExpressionError):
            raise ActivityError(f'The parameter "{name}" is not a valid {self.type}:', reply=text) from None


def _accept_bare_value(written: Json) -> Json:
    return written if isinstance(written, dict) else {"value": written}


Parameters = Annotated[
    dict[str, Annotated[Parameter, BeforeValidator(_accept_bare_value)]],
    Field(
        title="Stored procedure parameters",
        description="One without a value is NULL. Write @'' for empty text.",
    ),
]


class ProcedureCall(Options):
    stored_procedure_parameters: Annotated[Parameters, Form(family="database")] = {}

    def arguments(self) -> list[Argument]:
        return [parameter.argument(name) for name, parameter in self.stored_procedure_parameters.items()]

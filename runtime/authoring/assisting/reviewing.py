"""What is wrong with an expression, and what it gives."""

import re
from typing import Literal

import orjson
from typing_extensions import TypedDict

from runtime.authoring.assisting.budget import limited
from runtime.authoring.assisting.recordings import WithheldError
from runtime.authoring.assisting.scopes import StoredScope
from runtime.expressions import Expression, ExpressionError, Json, Read, compile_expression, type_name, utf16

MOST_SHOWN = 4000
_WORD = re.compile(r"\??\.?[\w$]+|\??\[[^\]]*\]?|'[^']*'?|.", re.DOTALL)


class Fault(TypedDict):
    """Positions count UTF-16 units, as a browser does."""

    start: int
    end: int
    severity: Literal["error", "warning"]
    message: str


class Outcome(TypedDict):
    state: Literal["known", "unknown", "secure", "fails", "invalid"]
    text: str
    """The value as JSON, cut short if it is long, or else why there is none."""
    type: str | None


class Review(TypedDict):
    faults: list[Fault]
    outcome: Outcome


def review(text: str, scope: StoredScope, *, secure: bool = False) -> Review:
    """`secure` is for a field that holds a credential."""
    try:
        expression = compile_expression(text)
    except ExpressionError as error:
        return {"faults": [_fault(text, error, "error")], "outcome": _none("invalid", str(error))}
    faults = _faults_of_reads(expression, scope)
    if errors := [fault for fault in faults if fault["severity"] == "error"]:
        return {"faults": faults, "outcome": _none("invalid", errors[0]["message"])}
    if secure or scope.site.is_secure:
        return {"faults": faults, "outcome": _none("secure", "This field's value is not shown.")}
    try:
        with limited():
            value = scope.evaluate(expression)
    except WithheldError as error:
        return {"faults": faults, "outcome": _none(error.why, str(error))}
    except ExpressionError as error:
        # Other values might not fail.
        fault = _fault(text, error, "warning" if expression.reads else "error")
        return {"faults": [*faults, fault], "outcome": _none("fails", str(error))}
    shown = excerpt(value, MOST_SHOWN, orjson.OPT_INDENT_2)
    return {"faults": faults, "outcome": {"state": "known", "text": shown, "type": type_name(value)}}


def excerpt(value: Json, length: int, option: int | None = None) -> str:
    written = orjson.dumps(value, option=option)
    return written[:length].decode(errors="ignore") + ("…" if len(written) > length else "")


def _faults_of_reads(expression: Expression, scope: StoredScope) -> list[Fault]:
    text = expression.text
    return [
        _between(text, *_span(expression.reads[index]), problem.severity, problem.message)
        for index, problem in sorted(scope.site.problems(list(expression.reads)).items())
    ]


def _span(read: Read) -> tuple[int, int]:
    if read.name and read.name_span and read.kind not in ("dataset", "linkedService", "trigger"):
        return read.name_span
    return read.start, read.start + len(read.source)


def _fault(text: str, error: ExpressionError, severity: Literal["error", "warning"]) -> Fault:
    if error.position is None:
        return _between(text, 0, len(text), severity, str(error))
    # What is missing at the end is marked on the last character.
    start = min(error.position, len(text.rstrip()) - 1)
    word = _WORD.match(text, start)
    return _between(text, start, word.end() if word else len(text), severity, str(error))


def _between(text: str, start: int, end: int, severity: Literal["error", "warning"], message: str) -> Fault:
    start, end = utf16.length(text[:start]), utf16.length(text[:end])
    return {"start": start, "end": end, "severity": severity, "message": _sentence(message)}


def _none(state: Literal["unknown", "secure", "fails", "invalid"], why: str) -> Outcome:
    return {"state": state, "text": _sentence(why), "type": None}


def _sentence(message: str) -> str:
    """One that starts with a function's name keeps its spelling."""
    return message if re.match(r"\w+\(", message) else message[:1].upper() + message[1:]

"""What a paused run shows of itself, and lets be changed. Secure values stay masked."""

import orjson
from typing_extensions import TypedDict

from runtime.access.errors import ActivityError
from runtime.access.secrets import HIDDEN_CAUSE, MASK
from runtime.documents.parameters import from_text
from runtime.engine.context import Context
from runtime.engine.debugger import DebuggerError, Reason, Stop
from runtime.engine.records import ActivityRun
from runtime.engine.results import NO_ITEM
from runtime.engine.scope import RunScope
from runtime.engine.values import encode
from runtime.expressions import ExpressionError, Json, JsonObject, compile_expression


class StackEntry(TypedDict):
    runId: str
    pipelineName: str
    activityName: str
    iterations: list[int]


class Stopped(TypedDict):
    reason: Reason
    note: str
    """Why the input or the breakpoint's condition cannot be evaluated, if so."""
    attempt: ActivityRun
    """With its resolved input, and its error if it has failed."""
    stack: list[StackEntry]
    """The attempt, then each container and calling activity around it."""
    parameters: dict[str, str]
    variables: JsonObject
    hasItem: bool
    item: Json


class Watched(TypedDict):
    value: Json
    error: str | None


def describe(stop: Stop) -> Stopped:
    context = stop.context
    run, frame = context.run, context.frame
    has_item = frame.item is not NO_ITEM
    item = MASK if frame.secure_item else frame.item if has_item else None
    return {
        "reason": stop.reason,
        "note": run.secrets.mask(stop.input_fault or stop.condition_fault),
        "attempt": context.record.to_json(run.record.pipeline_name),
        "stack": [_entry(each) for each in context.outwards()],
        "parameters": run.record.parameters,
        "variables": _copied(run.secrets.mask(run.variables.shown())),
        "hasItem": has_item,
        "item": run.secrets.mask(item),
    }


def watch(stop: Stop, text: str) -> Watched:
    run = stop.context.run
    scope, is_secure = RunScope(run, stop.context.frame), False
    try:
        expression = compile_expression(text)
        is_secure = bool(scope.secure_reads(expression))
        value = _copied(expression.evaluate(scope))
    except (ExpressionError, ActivityError) as error:
        return {
            "value": None,
            "error": HIDDEN_CAUSE.capitalize() if is_secure else run.secrets.mask(str(error)),
        }
    return {"value": MASK if is_secure else run.secrets.mask(value), "error": None}


def set_variable(stop: Stop, name: str, value: Json) -> None:
    """Text given for a variable of another type is converted."""
    variables = stop.context.run.variables
    try:
        variable = variables.get(name)
        variables.set(name, _copied(from_text(value, {"type": variable.type})), secure=variable.secure)
    except (ExpressionError, ActivityError) as error:
        raise DebuggerError(str(error)) from None
    except ValueError as error:
        raise DebuggerError(f'That is no value for "{name}": {error}.') from None
    stop.show_input()


def _copied(value: Json) -> Json:
    """Another thread writes it out, while the run may append to it."""
    return orjson.loads(encode(value, "The value"))


def _entry(context: Context) -> StackEntry:
    return {
        "runId": context.record.run_id,
        "pipelineName": context.run.record.pipeline_name,
        "activityName": context.step.name,
        "iterations": context.record.indexes,
    }

"""What may be typed at the cursor, and the signature of the call around it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal

from typing_extensions import TypedDict

from runtime.authoring.assisting.budget import limited
from runtime.authoring.assisting.cursors import Slot, call_at, slot_at
from runtime.authoring.assisting.outlines import Outline
from runtime.authoring.assisting.recordings import is_masked
from runtime.authoring.assisting.reviewing import excerpt
from runtime.authoring.assisting.scopes import StoredScope
from runtime.documents.lenient import text_at
from runtime.engine.system import SystemVariables
from runtime.expressions import FUNCTIONS, ExpressionError, Function, compile_expression, type_name, utf16
from runtime.expressions.reads import NAMED_BY_ARGUMENT
from runtime.expressions.syntax import NAME
from runtime.triggers.declarations import declaration_of

MOST_KEYS = 500
_LONGEST_DETAIL = 40
# The functions that read the scope, by the kind of resource in which they work.
_READERS = {
    "pipeline": {"pipeline", *NAMED_BY_ARGUMENT},
    "dataset": {"dataset"},
    "linkedService": {"linkedservice"},
    "trigger": {"trigger", "triggerbody", "triggeroutputs"},
}

Kind = Literal["function", "parameter", "variable", "activity", "property"]


class Suggestion(TypedDict):
    kind: Kind
    label: str
    insert: str
    """Text that starts with `[` takes the place of the dot before it."""
    detail: str
    help: str


class Suggestions(TypedDict):
    start: int
    """Where the text that they replace begins, in UTF-16 units."""
    quoted: bool
    """Whether they go inside a string."""
    options: list[Suggestion]


class Signature(TypedDict):
    name: str
    parameters: list[str]
    active: int
    help: str


def suggestions(before: str, scope: StoredScope) -> Suggestions:
    """`before` is the text up to the cursor."""
    slot = slot_at(before)
    if slot is None:
        return {"start": utf16.length(before), "quoted": False, "options": []}
    find = {"value": _values, "name": _names}.get(slot.kind, _keys)
    start, quoted = utf16.length(before[: slot.start]), slot.kind in ("name", "key")
    return {"start": start, "quoted": quoted, "options": list(find(slot, scope))}


def signature(before: str) -> Signature | None:
    name, index = call_at(before) or ("", 0)
    if (function := FUNCTIONS.get(name.lower())) is None:
        return None
    parameters = [
        f"{each}: {' | '.join(each.type_names)}" if each.types and not each.repeats else str(each)
        for each in function.parameters
    ]
    repeats = any(each.repeats for each in function.parameters)
    active = min(index, len(parameters) - 1) if repeats else index
    return {"name": function.name, "parameters": parameters, "active": active, "help": function.summary}


def _values(_: Slot, scope: StoredScope) -> Iterator[Suggestion]:
    site = scope.site
    kind = site.resource.kind
    owner = "pipeline().parameters" if kind == "pipeline" else f"{kind}()"
    for name, declaration in site.declared("parameters").items():
        yield _option("parameter", owner + _accessor(name), text_at(declaration, "type"))
    if kind == "trigger" and (trigger := declaration_of(site.resource)):
        yield from (_option("property", text.removeprefix("@"), "of the firing") for text in trigger.gives)
    if kind == "pipeline":
        for name in site.snapshot.global_parameters:
            yield _option("parameter", f"pipeline().globalParameters{_accessor(name)}", "global")
        for name, declaration in site.declared("variables").items():
            yield _option("variable", f"variables('{_escaped(name)}')", text_at(declaration, "type"))
        for node in site.ancestors:
            yield _option("activity", f"activity('{_escaped(node.name)}').output", node.type)
        for name in SystemVariables.__annotations__:
            if name[0].isupper():
                yield _option("property", f"pipeline().{name}", "system")
    with suppress(ExpressionError):
        loop, _index = scope.item_source()
        yield _option("variable", "item()", f"of {loop.name}")
    for key, function in FUNCTIONS.items():
        if function.family != "context" or key in _READERS.get(kind, ()):
            yield _function(function)


def _names(slot: Slot, scope: StoredScope) -> Iterator[Suggestion]:
    match NAMED_BY_ARGUMENT.get(slot.owner.lower()):
        case "activity":
            yield from (_quoted("activity", node.name, node.type) for node in scope.site.ancestors)
        case "variable" | "parameter" as kind:
            for name, declaration in scope.site.declared(f"{kind}s").items():
                yield _quoted(
                    "variable" if kind == "variable" else "parameter", name, text_at(declaration, "type")
                )


def _keys(slot: Slot, scope: StoredScope) -> Iterator[Suggestion]:
    for key, detail in _described_keys(f"@{slot.owner}", scope).items():
        if slot.kind == "key":
            yield _quoted("property", key, detail)
        else:
            yield _option("property", key, detail) | {"insert": _accessor(key).removeprefix(".")}


def _described_keys(owner: str, scope: StoredScope) -> dict[str, str]:
    """Each with its value if that is real and may be shown, and otherwise with its type."""
    shape = real = None
    with suppress(ExpressionError), limited():
        shape = Outline(scope).resolve(owner)
        real = scope.evaluate(compile_expression(owner))
    if not isinstance(shape, dict):
        return {}
    known = real if isinstance(real, dict) else {}
    return {
        key: excerpt(known[key], _LONGEST_DETAIL)
        if known.get(key) is not None and not isinstance(known[key], dict | list)
        else type_name(blank) * (blank is not None)
        for key, blank in islice(shape.items(), MOST_KEYS)
        if not is_masked(key)
    }


def _function(function: Function) -> Suggestion:
    return {
        "kind": "function",
        "label": function.name,
        "insert": f"{function.name}({'' if function.parameters else ')'}",
        "detail": function.signature.removeprefix(function.name),
        "help": function.summary,
    }


def _option(kind: Kind, text: str, detail: str) -> Suggestion:
    return {"kind": kind, "label": text, "insert": text, "detail": detail, "help": ""}


def _quoted(kind: Kind, name: str, detail: str) -> Suggestion:
    return _option(kind, name, detail) | {"insert": _escaped(name)}


def _accessor(name: str) -> str:
    return f".{name}" if NAME.fullmatch(name) else f"['{_escaped(name)}']"


def _escaped(name: str) -> str:
    return name.replace("'", "''")

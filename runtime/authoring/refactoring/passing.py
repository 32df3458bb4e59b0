"""Values that cross between a pipeline and the child that its selection moves to."""

import re
from dataclasses import dataclass

from runtime.authoring.arm.syntax import quote
from runtime.authoring.refactoring.enclosing import Enclosure, computed_name, reads_outer_item
from runtime.authoring.refactoring.events import Event
from runtime.authoring.refactoring.outcomes import Outcomes
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.refactoring.sharing import Variable, exposed, writes_securely
from runtime.authoring.refactoring.uses import Use
from runtime.authoring.roles import repeats, variable_written_by
from runtime.documents.lenient import object_at, text_at
from runtime.documents.names import unused
from runtime.documents.parameters import declared_type, is_secure
from runtime.documents.pipelines import Node
from runtime.documents.secure import has_policy

# By the expression language's name for it: a parameter's type, and the function that reads it back from text.
_TYPES = {
    "String": ("string", ""),
    "Integer": ("int", "int"),
    "Float": ("float", "float"),
    "Boolean": ("bool", "bool"),
    "Array": ("array", "json"),
    "Object": ("object", "json"),
}


@dataclass(frozen=True)
class Value:
    """An expression, without its @, whose evaluation cannot fail."""

    source: str
    name: str
    type: str
    secure: bool = False


class Arguments:
    """The child's parameters, and what the selection's reads become."""

    def __init__(self, enclosure: Enclosure, variables: list[Variable]) -> None:
        self.passed: dict[str, tuple[str, str]] = {}
        """The type and the source of each."""
        self.rewrites: dict[Use, tuple[int, str]] = {}
        self._enclosure, self._draft = enclosure, enclosure.draft
        self._variables = {each.name.lower(): each for each in variables}
        self._uses = [use for use in self._draft.uses if use.node in self._draft.inside]
        read = {use.name for use in self._uses if use.read.kind == "parameter"}
        for name, declaration in object_at(self._draft.pipeline.properties, "parameters").items():
            if name.lower() in read:
                self.passed[name] = (
                    text_at(declaration, "type") or "string",
                    _property("pipeline().parameters", name),
                )
        for use in self._uses:
            if rewritten := self._rewritten(use):
                self.rewrites[use] = rewritten

    def variable(self, variable: Variable) -> str:
        type_ = declared_type(variable.declaration) or "String"
        return self._add(Value(f"variables({quote(variable.name)})", variable.name, type_, variable.secure))

    def _rewritten(self, use: Use) -> tuple[int, str] | None:
        match use.read.kind:
            case "parameter" | "activity" if use.read.name is None:
                raise computed_name(use)
            case "variable" if (variable := self._variables.get(use.name)) and not variable.written:
                return use.end, self.variable(variable)
            case "system" if use.name != "datafactory":
                return use.end, self._add(Value(use.read.source, use.read.name or "", "String"))
            case "trigger":
                return use.call.end, self._add(Value(f"{use.call.name}()", use.call.name, "Object"))
            case "item" if reads_outer_item(use, self._draft.inside):
                return self._item(use)
            case "activity" if (
                target := self._draft.by_name.get(use.name)
            ) and target not in self._draft.inside:
                return self._result(use, target)
        return None

    def _item(self, use: Use) -> tuple[int, str] | None:
        loop = next((node for node in use.node.containers() if repeats(node) == "per item"), None)
        if loop is None:
            return None
        secure = any(self._is_secure(each) for each in self._draft.uses if each.node is loop)
        if all(each.first_key for each in self._uses if reads_outer_item(each, self._draft.inside)):
            return use.end, self._add(Value("item()", "item", "Object", secure))
        # A parameter has a type and an item may have any, which it keeps inside an array.
        return use.end, self._add(Value("createArray(item())", "item", "Array", secure)) + "[0]"

    def _is_secure(self, use: Use) -> bool:
        nodes = self._draft.nodes
        match use.read.kind:
            case "activity":
                return any(
                    has_policy(node, "secureOutput") for node in nodes if node.name.lower() == use.name
                )
            case "variable":
                return any(writes_securely(node) for node in nodes if variable_written_by(node) == use.name)
        declared = object_at(self._draft.pipeline.properties, "parameters")
        return any(is_secure(each) for name, each in declared.items() if name.lower() == use.name)

    def _result(self, use: Use, target: Node) -> tuple[int, str]:
        first = self._draft.members[0]
        level = next((n for n in (first, *first.containers()) if n.path[:-1] == target.path[:-1]), None)
        if level is None:
            raise _out_of_reach(use, target)
        outcomes = self._draft.outcomes_around(level)
        when = self._enclosure.entered if level is first else outcomes.starts[level]
        value, end, rest = _part_read(use, target, outcomes, when)
        return end, self._add(value) + rest

    def _add(self, value: Value) -> str:
        """Gives the expression with which the child reads it."""
        type_, parse = _TYPES[value.type]
        # Only text can be a secure parameter, and Azure shows all others with the child's run.
        as_text = value.secure and parse
        entry = (
            "securestring" if value.secure else type_,
            f"string({value.source})" if as_text else value.source,
        )
        name = next((name for name, each in self.passed.items() if each == entry), None)
        name = name or unused(_identifier(value.name), self.passed, "_")
        self.passed[name] = entry
        return f"{parse}(pipeline().parameters.{name})" if as_text else f"pipeline().parameters.{name}"


class Returns:
    """The child's return value, and what the later reads of the selection become."""

    def __init__(self, enclosure: Enclosure, variables: list[Variable]) -> None:
        self.sources: dict[str, str] = {}
        self.rewrites: dict[Use, tuple[int, str]] = {}
        self._returned = f"activity({quote(enclosure.shell.name)}).output.pipelineReturnValue"
        inner, runs, reads = enclosure.inner, enclosure.draft.runs, enclosure.later_reads()
        self.variables = {
            each.name: self._add(each.name, f"variables({quote(each.name)})")
            for each in variables
            if each.returned
        }
        """The expression that gives each one's last value."""
        needed = (
            enclosure.entered if self.variables else runs.any(enclosure.evaluated(use) for use, _ in reads)
        )
        flawless = runs.all(inner.ends[leaf]["Succeeded"] for leaf in inner.leaves)
        self.only_on_success = needed <= flawless
        """Whether it is enough to return once every path has succeeded."""
        for use, target in reads:
            if target not in inner.graph:
                raise _out_of_reach(use, target)
            value, end, rest = _part_read(
                use, target, inner, flawless if self.only_on_success else runs.always
            )
            if value.secure:
                raise exposed(f'the result of "{target.name}"', target)
            self.rewrites[use] = end, self._add(value.name, value.source) + rest

    def _add(self, wish: str, source: str) -> str:
        key = next((key for key, each in self.sources.items() if each == source), None)
        key = key or unused(_identifier(wish), self.sources, "_")
        self.sources[key] = source
        return f"{self._returned}.{key}"


def _part_read(use: Use, target: Node, outcomes: Outcomes, when: Event) -> tuple[Value, int, str]:
    """The part of an activity's result to hand over, where its read ends, and the accessor that must follow.

    It is evaluated whether or not the reader goes on to run, so a part that may be absent goes inside the whole.
    """
    whole, secure = f"activity({quote(target.name)})", has_policy(target, "secureOutput")
    is_whole = use.call.name.lower() in ("activity", "actions")
    part = use.first_key if is_whole else "output"
    end = use.call.steps[0].end if is_whole and part else use.end
    if part == "status":
        return Value(f"{whole}.Status", f"{target.name} status", "String"), end, ""
    ending = {"output": "Succeeded", "error": "Failed"}.get(part)
    if ending and not target.inactive and when <= outcomes.ends[target][ending]:
        return Value(f"{whole}.{part}", f"{target.name} {part}", "Object", secure), end, ""
    return Value(whole, target.name, "Object", secure), use.end, "" if is_whole else ".output"


def _out_of_reach(use: Use, target: Node) -> RefusalError:
    container = target.parent.name if target.parent else ""
    return RefusalError(
        f'"{use.node.name}" reads "{target.name}", which is inside "{container}" and may have no result to hand '
        "over. Pass the value through a variable first, or keep the two in one pipeline."
    )


def _identifier(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")
    return plain if plain[:1].isalpha() else f"value_{plain}".rstrip("_")


def _property(owner: str, name: str) -> str:
    return f"{owner}.{name}" if name == _identifier(name) else f"{owner}[{quote(name)}]"

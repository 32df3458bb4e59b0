"""The value of a part of a template."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import TypeAlias

import orjson

from runtime.authoring.arm import azure
from runtime.authoring.arm.functions import PURE
from runtime.authoring.arm.inputs import Inputs, Question, default_of
from runtime.authoring.arm.supplied import in_usual_case
from runtime.authoring.arm.syntax import Call, Node, is_bracketed, parse
from runtime.documents.lenient import at, list_at, object_at, text_at
from runtime.documents.text import MAX_DOCUMENT_SIZE, DocumentError
from runtime.expressions import ExpressionError, Json, JsonObject, JsonPath, suggest, type_name
from runtime.expressions.limits import current_evaluation
from runtime.expressions.properties import find_key, select

MAX_COPIES = 800
MAX_WORK = 256 * 2**20
_WORK_PER_STEP = 128
_UNDECLARED = {"metadata": "The template reads this parameter without declaring it."}
_PURE = {name.lower(): run for name, run in PURE.items()}

# Gives the value of one expression, which stands at a path.
Leaf: TypeAlias = Callable[["Scope", str, JsonPath], Json]


class Budget:
    """A few lines of template can ask for any amount of time and memory."""

    def __init__(self) -> None:
        self._left = MAX_WORK

    def spend(self, size: int) -> None:
        self._left -= size + _WORK_PER_STEP
        if size > MAX_DOCUMENT_SIZE or self._left < 0:
            raise DocumentError(
                f"The template builds more than the limit of {MAX_DOCUMENT_SIZE >> 20} MB in one value, "
                f"or {MAX_WORK >> 20} MB in all."
            )


@dataclass(frozen=True)
class Scope:
    template: JsonObject
    file: str
    inputs: Inputs
    budget: Budget
    arguments: Mapping[str, Callable[[], Json]]
    """By lower-case name. Each is evaluated only if it is read, so what nothing reads is never asked for."""
    occasion: str = ""
    """Which nested deployment and which turn of a loop this is, for the user."""
    loops: Mapping[str, int] = field(default_factory=dict)
    """The index by the loop's lower-case name. The resource's own loop is also under the empty name."""
    lambdas: Mapping[str, Json] = field(default_factory=dict)
    cache: dict[str, tuple[Json, set[Question]] | None] = field(default_factory=dict)

    def expand(self, value: Json, leaf: Leaf | None = None, path: JsonPath = ()) -> Json:
        """With its expressions evaluated and its copy loops unrolled."""
        self.budget.spend(len(value) if isinstance(value, str) else 0)
        if is_bracketed(value):
            return leaf(self, value, path) if leaf else self.evaluate(value)
        if isinstance(value, list):
            return [self.expand(item, leaf, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        expanded: JsonObject = {}
        for key, child in value.items():
            if _is_loops(key, child):
                expanded |= {loop["name"]: self._unroll(loop, leaf, (*path, loop["name"])) for loop in child}
            # An expression that gives null stands for no property.
            elif (result := self.expand(child, leaf, (*path, key))) is not None or child is None:
                expanded[str(self.expand(key, leaf, path))] = result
        return expanded

    def evaluate(self, text: str) -> Json:
        current_evaluation.built = 0
        return self._value(parse(text))

    def iterations(self, name: str, count: Json) -> Iterator["Scope"]:
        if type(count) is not int or not 0 <= count <= MAX_COPIES:
            raise ExpressionError(f"the count of a copy loop must be from 0 to {MAX_COPIES}.")
        return (
            replace(
                self, loops={**self.loops, name.lower(): index}, occasion=f"{self.occasion} {name}[{index}]"
            )
            for index in range(count)
        )

    def _unroll(self, loop: JsonObject, leaf: Leaf | None, path: JsonPath) -> list[Json]:
        scopes = self.iterations(loop["name"], self.expand(loop["count"], leaf, path))
        return [scope.expand(loop["input"], leaf, (*path, index)) for index, scope in enumerate(scopes)]

    def _value(self, node: Node) -> Json:
        if not isinstance(node, Call):
            self.budget.spend(len(str(node)))
            return node
        try:
            if azure.is_only_in_azure(node.name):
                value = azure.ask(self.inputs, node, self.occasion)
            else:
                value = reduce(select, map(self._value, node.steps), self._call(node))
            self.budget.spend(len(orjson.dumps(value)))
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
            raise ExpressionError(f"{node.name}() cannot take these arguments.") from None
        return value

    def _call(self, call: Call) -> Json:
        name, values = call.name.lower(), map(self._value, call.arguments)
        match name:
            case "if":
                condition, then, otherwise = call.arguments
                return self._value(then if _boolean(self._value(condition)) else otherwise)
            case "and" | "or":
                return (all if name == "and" else any)(map(_boolean, values))
            case "lambdavariables":
                return self.lambdas[next(values).lower()]
            case "parameters":
                return self._once("parameter", self._parameter, *values)
            case "variables":
                return self._once("variable", self._variable, *values)
            case "copyindex":
                return self._copy_index(*values)
            case _ if name in azure.IDENTIFIERS:
                return azure.resource_id(self.inputs, name, list(values))
            case _ if name in _PURE:
                return _PURE[name](*map(self._argument, call.arguments))
        return self._user_function(call.name, list(values))

    def _argument(self, node: Node) -> Json:
        if not (isinstance(node, Call) and node.name.lower() == "lambda"):
            return self._value(node)
        *names, body = node.arguments
        return partial(self._apply, [str(each).lower() for each in names], body)

    def _apply(self, names: list[str], body: Node, *values: Json) -> Json:
        return replace(self, lambdas={**self.lambdas, **dict(zip(names, values, strict=False))})._value(body)

    def _once(self, noun: str, compute: Callable[[str], Json], name: str) -> Json:
        key = f"{noun} {name.lower()}"
        if key not in self.cache:
            self.cache[key] = None
            try:
                with self.inputs.watching() as read:
                    self.cache[key] = compute(name), read
            finally:
                if self.cache[key] is None:
                    del self.cache[key]
        if (entry := self.cache[key]) is None:
            raise ExpressionError(f'the {noun} "{name}" refers to itself.')
        self.inputs.read |= entry[1]
        return entry[0]

    def _parameter(self, name: str) -> Json:
        if argument := self.arguments.get(name.lower()):
            return argument()
        declaration = in_usual_case(
            select(object_at(self.template, "parameters"), name, optional=True) or _UNDECLARED
        )
        return self.inputs.take(name, declaration, self.expand(default_of(declaration)))

    def _variable(self, name: str) -> Json:
        variables = object_at(self.template, "variables")
        loops = variables["copy"] if _is_loops("copy", variables.get("copy")) else []
        if loop := next((each for each in loops if each["name"].lower() == name.lower()), None):
            return self._unroll(loop, None, ())
        return self.expand(select(variables, name, noun="variable"))

    def _copy_index(self, *given: Json) -> int:
        name = next((each for each in given if isinstance(each, str)), "").lower()
        if name not in self.loops:
            raise ExpressionError("copyIndex() is outside its loop.")
        return self.loops[name] + sum(each for each in given if isinstance(each, int))

    def _user_function(self, name: str, values: list[Json]) -> Json:
        members = {
            f"{text_at(group, 'namespace')}.{member}": definition
            for group in list_at(self.template, "functions")
            for member, definition in object_at(group, "members").items()
        }
        if (key := find_key(members, name)) is None:
            raise ExpressionError(f'no function "{name}".{suggest(name, [*PURE, *members])}')
        names = [text_at(each, "name").lower() for each in list_at(members[key], "parameters")]
        arguments = {each: partial(values.__getitem__, index) for index, each in enumerate(names)}
        inside = Scope(self.template, self.file, self.inputs, self.budget, arguments, self.occasion)
        return inside.expand(at(members[key], "output", "value"))


def _is_loops(key: str, value: Json) -> bool:
    if key.lower() != "copy" or not (value and isinstance(value, list)):
        return False
    return all(text_at(loop, "name") and "count" in loop and "input" in loop for loop in value)


def _boolean(value: Json) -> bool:
    if not isinstance(value, bool):
        raise ExpressionError(f"a condition must be a Boolean, not {type_name(value)}.")
    return value

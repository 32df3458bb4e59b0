"""Expressions inside a JSON value."""

from collections.abc import Iterable, Iterator

from runtime.expressions.compiler import Evaluator, constant
from runtime.expressions.errors import ExpressionError
from runtime.expressions.expression import Expression, compile_expression
from runtime.expressions.limits import current_evaluation
from runtime.expressions.properties import find_key
from runtime.expressions.scope import Scope
from runtime.expressions.syntax import holds_expression, unescape
from runtime.expressions.values import Json, JsonPath, check_depth


def is_dynamic(value: Json) -> bool:
    """Whether this is a string that holds an expression, or `{"type": "Expression", "value": "..."}`."""
    return holds_expression(value) if isinstance(value, str) else _wrapped_key(value) is not None


def find_expressions(value: Json) -> Iterator[tuple[JsonPath, str]]:
    """Every string that holds an expression, with its path, in document order."""
    pending: list[tuple[JsonPath, Json]] = [((), value)]
    while pending:
        path, value = pending.pop()
        if not isinstance(value, str):
            pending += reversed([((*path, key), child) for key, child in _children(value)])
        elif holds_expression(value):
            yield path, value


class Template:
    """A JSON value, compiled once and resolved many times.

    Results share their constant parts with the value and with each other, so nobody may change them.
    """

    __slots__ = ("_evaluator", "expressions")

    def __init__(self, value: Json) -> None:
        check_depth(value)
        found: list[Expression] = []
        self._evaluator = _compile(value, (), found) or constant(value)
        self.expressions = tuple(found)

    def resolve(self, scope: Scope) -> Json:
        current_evaluation.built = 0
        return self._evaluator(scope)


def _compile(value: Json, path: JsonPath, found: list[Expression]) -> Evaluator | None:
    """None when the value stands as it is."""
    if isinstance(value, str):
        return _compile_string(value, path, found)
    if (wrapped := _wrapped_key(value)) is not None:
        return _compile_string(value[wrapped], (*path, wrapped), found) or constant(value[wrapped])
    changing = [
        (key, evaluator)
        for key, child in _children(value)
        if (evaluator := _compile(child, (*path, key), found))
    ]
    if not changing:
        return None

    def resolve(scope: Scope) -> Json:
        result = value.copy()
        for key, evaluator in changing:
            result[key] = evaluator(scope)
        return result

    return resolve


def _compile_string(text: str, path: JsonPath, found: list[Expression]) -> Evaluator | None:
    if not holds_expression(text):
        literal = unescape(text)
        return None if literal == text else constant(literal)
    try:
        expression = compile_expression(text)
    except ExpressionError as error:
        error.path = path
        raise
    found.append(expression)

    def resolve(scope: Scope) -> Json:
        try:
            return expression.evaluate_part(scope)
        except ExpressionError as error:
            error.path = path
            raise

    return resolve


def _wrapped_key(value: Json) -> str | None:
    """The key of the text in an expression wrapper, or None for any other value."""
    if not isinstance(value, dict):
        return None
    type_key, value_key = find_key(value, "type"), find_key(value, "value")
    if type_key and value_key and isinstance(value[type_key], str) and isinstance(value[value_key], str):
        return value_key if value[type_key].lower() == "expression" else None
    return None


def _children(value: Json) -> Iterable[tuple[str | int, Json]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()

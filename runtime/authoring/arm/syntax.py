"""ARM's expressions, `[concat('a', parameters('b').c[0])]`, as trees."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from runtime.expressions import ExpressionError, Json

MAX_LENGTH = 24_576
MAX_DEPTH = 64

_TOKEN = re.compile(r"'(?:[^']++|'')*+'|-?[0-9]{1,19}|[\w$]+|\S")
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_KEYWORDS = ("true", "false", "null")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple["Node", ...]
    steps: tuple["Node", ...]
    """The properties and indexes that are read from the result."""


Node: TypeAlias = Call | str | int


def is_bracketed(value: Json) -> bool:
    """Such text is an expression, unless it starts with `[[`."""
    return isinstance(value, str) and value.startswith("[") and value.endswith("]")


def escape(value: Json) -> Json:
    """What a template must hold for ARM to give the value."""
    if isinstance(value, dict):
        # ARM takes a key called copy for a loop.
        return {
            f"[string('{key}')]" if key.lower() == "copy" else escape(key): escape(child)
            for key, child in value.items()
        }
    if isinstance(value, list):
        return [escape(item) for item in value]
    return f"[{value}" if is_bracketed(value) else value


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def source_of(node: Node) -> str:
    if not isinstance(node, Call):
        return quote(node) if isinstance(node, str) else str(node)
    steps = (f".{step}" if isinstance(step, str) else f"[{source_of(step)}]" for step in node.steps)
    return f"{node.name}({', '.join(map(source_of, node.arguments))}){''.join(steps)}"


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """Of bracketed text."""
    if text.startswith("[["):
        return text[1:]
    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters.")
    parser = _Parser(text[1:-1])
    node = parser.expression(1)
    parser.expect("", "the end")
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(_TOKEN.findall(text))]

    def expression(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise ExpressionError(f"the expression is nested deeper than the limit of {MAX_DEPTH} levels.")
        token = self.tokens[-1]
        if len(token) > 1 and token[0] == "'":
            return str(self.tokens.pop()[1:-1].replace("''", "'"))
        if re.fullmatch("-?[0-9]+", token):
            return int(self.tokens.pop())
        name = self.name()
        if name.lower() in _KEYWORDS and self.tokens[-1] != "(":
            return Call(name, (), ())
        if self.take("."):
            name += f".{self.name()}"
        self.expect("(", '"("')
        arguments: list[Node] = []
        while not self.take(")"):
            if arguments:
                self.expect(",", '"," or ")"')
            arguments.append(self.expression(depth + 1))
        return Call(name, tuple(arguments), self.steps(depth + 1))

    def steps(self, depth: int) -> tuple[Node, ...]:
        steps: list[Node] = []
        while self.tokens[-1] in (".", "["):
            if self.tokens.pop() == ".":
                steps.append(self.name())
            else:
                steps.append(self.expression(depth))
                self.expect("]", '"]"')
        return tuple(steps)

    def name(self) -> str:
        if not _NAME.fullmatch(self.tokens[-1]):
            raise _expected("a name or a value")
        return str(self.tokens.pop())

    def take(self, token: str) -> bool:
        if found := self.tokens[-1] == token:
            self.tokens.pop()
        return bool(found)

    def expect(self, token: str, wanted: str) -> None:
        if not self.take(token):
            raise _expected(wanted)


def _expected(wanted: str) -> ExpressionError:
    return ExpressionError(f"expected {wanted} in the expression. Text in brackets must start with [[.")

"""Text to syntax tree. Every position is an index into the whole string."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from runtime.expressions.errors import ExpressionError, quoted
from runtime.expressions.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from runtime.expressions.values import Json, checked_number


@dataclass(frozen=True, slots=True)
class Literal:
    """A constant. The span of a string leaves out its quotes."""

    value: Json
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Step:
    """One accessor: `.name`, `[key]`, or either after `?`."""

    key: "Node"
    optional: bool
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Call:
    """A function call and the accessors after it. `end` is just past the closing parenthesis."""

    name: str
    arguments: tuple["Node", ...]
    steps: tuple[Step, ...]
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Interpolation:
    """Literal text and `@{...}` segments, in order."""

    parts: tuple["Node", ...]


Node: TypeAlias = Literal | Call

NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_SPACE = re.compile(r"\s*")
_STRING = re.compile(r"'((?:[^']++|'')*+)'")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_SEGMENT = re.compile(r"(?<!@)@\{")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_KEYWORDS = {"true": True, "false": False, "null": None}
_HINTS = {
    '"': " Strings take single quotes.",
    "@": " Only the start of an expression takes @.",
    "[": " Build an array with createArray().",
    "{": " Build an object with json().",
    "(": " Parentheses only follow a function's name.",
    **dict.fromkeys("+*/%=<>!&|", " There are no operators: use functions such as add() and equals()."),
    "-": " Subtract with sub(), and write a name with a hyphen as ['my-name'].",
}


def holds_expression(text: str) -> bool:
    """Whether any part of the text is evaluated."""
    if text.startswith("@"):
        return len(text) > 1 and text[1] != "@"
    return "@{" in text and _SEGMENT.search(text) is not None


def unescape(text: str) -> str:
    """The value of text that holds no expression."""
    return text[1:] if text.startswith("@@") else text.replace("@@{", "@{")


def parse(text: str) -> Node | Interpolation:
    if surrogate := _SURROGATE.search(text):
        raise ExpressionError("the text holds half of a surrogate pair.", surrogate.start())
    if not holds_expression(text):
        return Literal(unescape(text), 0, len(text))
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(
            f"the expression is longer than the limit of {MAX_EXPRESSION_LENGTH:,} characters."
        )
    return Parser(text).read()


def calls_in(node: Node | Interpolation) -> Iterator[Call]:
    """Each call, before those inside it."""
    if isinstance(node, Interpolation):
        children = node.parts
    elif isinstance(node, Call):
        yield node
        children = (*node.arguments, *(step.key for step in node.steps))
    else:
        return
    for child in children:
        yield from calls_in(child)


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def read(self) -> Node | Interpolation:
        return self.whole() if self.text[:1] == "@" and self.text[1:2] != "{" else self.interpolation()

    def whole(self) -> Node:
        self.position = 1
        node = self.expression(1)
        if self.peek():
            raise self.unexpected("the end of the expression", " To mix it with text, write it as @{...}.")
        return node

    def interpolation(self) -> Interpolation:
        parts: list[Node] = []
        while True:
            segment = _SEGMENT.search(self.text, self.position)
            end = segment.start() if segment else len(self.text)
            if end > self.position:
                parts.append(Literal(self.text[self.position : end].replace("@@{", "@{"), self.position, end))
            if not segment:
                return Interpolation(tuple(parts))
            self.position = segment.end()
            parts.append(self.expression(1))
            self.expect("}")

    def expression(self, depth: int) -> Node:
        if depth > MAX_EXPRESSION_DEPTH:
            message = f"the expression is nested deeper than the limit of {MAX_EXPRESSION_DEPTH} levels."
            raise ExpressionError(message, self.position)
        if self.peek() == "'":
            string = self.match(_STRING)
            if not string:
                raise ExpressionError("this string has no closing quote.", self.position)
            return Literal(string[1].replace("''", "'"), *string.span(1))
        if number := self.match(_NUMBER):
            return _number(number)
        name = self.match(NAME)
        if not name:
            raise self.unexpected("a value or a function call")
        if name[0].lower() in _KEYWORDS:
            return Literal(_KEYWORDS[name[0].lower()], *name.span())
        if not self.take("("):
            raise ExpressionError(
                f'expected "(" after {quoted(name[0])}. Text goes in single quotes, and a leading @ that is '
                "only text is written @@.",
                name.start(),
            )
        arguments = self.arguments(depth + 1)
        end = self.position
        return Call(name[0], arguments, self.steps(depth + 1), name.start(), end)

    def arguments(self, depth: int) -> tuple[Node, ...]:
        if self.take(")"):
            return ()
        arguments = [self.expression(depth)]
        while not self.take(")"):
            if not self.take(","):
                raise self.unexpected('"," or ")"')
            arguments.append(self.expression(depth))
        return tuple(arguments)

    def steps(self, depth: int) -> tuple[Step, ...]:
        steps = []
        while self.peek() in ("?", ".", "["):
            start = self.position
            optional = self.take("?")
            if self.take("["):
                key = self.expression(depth)
                self.expect("]")
            elif not self.take("."):
                raise self.unexpected('"." or "["')
            elif name := self.match(NAME):
                key = Literal(name[0], *name.span())
            else:
                message = "expected a property name after the dot. Other keys go in brackets alone: ['key']."
                raise ExpressionError(message, self.position)
            steps.append(Step(key, optional, start, self.position))
        return tuple(steps)

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        if space := _SPACE.match(self.text, self.position):
            self.position = space.end()
        return self.text[self.position : self.position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def expect(self, character: str) -> None:
        if not self.take(character):
            raise self.unexpected(f'"{character}"')

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def unexpected(self, wanted: str, hint: str = "") -> ExpressionError:
        character = self.peek()
        if not character:
            return ExpressionError(f"expected {wanted}, but the expression ends.", self.position)
        hint = _HINTS.get(character, hint)
        return ExpressionError(
            f"expected {wanted} at character {self.position + 1}, but found {character!r}.{hint}",
            self.position,
        )


def _number(match: re.Match[str]) -> Literal:
    try:
        number = int(match[0]) if match[0].lstrip("+-").isdigit() else float(match[0])
        return Literal(checked_number(number), *match.span())
    except (ValueError, ExpressionError):
        raise ExpressionError(
            f"the number {quoted(match[0])} does not fit in 64 bits.", match.start()
        ) from None

"""What is being typed at the cursor. The parser reads the text before it, and is asked where it stopped."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Literal

from runtime.expressions import ExpressionError
from runtime.expressions.syntax import NAME, Node, Parser

_WORD_BACKWARDS = re.compile(r"[\w$]*")


@dataclass(frozen=True)
class Slot:
    """A place for a value, for a property after `owner.`, a key in `owner['`, or a name in `owner('`."""

    kind: Literal["value", "property", "key", "name"]
    start: int
    owner: str = ""


@dataclass
class _Unfinished:
    start: int
    marks: list[tuple[str, int]] = field(default_factory=list)
    """Its own punctuation so far, with the positions."""

    @property
    def signs(self) -> str:
        return "".join(sign for sign, _ in self.marks)

    @property
    def step_start(self) -> int:
        return self.marks[-2 if self.signs[-2:-1] == "?" else -1][1]


class _Tracker(Parser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.unfinished: list[_Unfinished] = []
        if not text.startswith("@@"):
            with contextlib.suppress(ExpressionError):
                self.read()

    def expression(self, depth: int) -> Node:
        self.peek()
        self.unfinished.append(_Unfinished(self.position))
        node = super().expression(depth)
        self.unfinished.pop()
        return node

    def take(self, character: str) -> bool:
        found = super().take(character)
        if found and self.unfinished:
            self.unfinished[-1].marks.append((character, self.position - 1))
        return found


def slot_at(before: str) -> Slot | None:
    word = _WORD_BACKWARDS.match(before[::-1])
    start = len(before) - (word.end() if word else 0)
    tracker = _Tracker(before[:start])
    if not tracker.unfinished:
        return None
    *outer, inner = tracker.unfinished
    if before.startswith("'", inner.start) and outer:
        return _in_string(before, outer[-1], inner.start + 1)
    if tracker.position < start or before[start : start + 1].isdigit():
        return None
    if inner.start == start:
        return Slot("value", start)
    return (
        Slot("property", start, before[inner.start : inner.step_start]) if inner.signs.endswith(".") else None
    )


def call_at(before: str) -> tuple[str, int] | None:
    """The innermost call that is still open, and the index of the argument."""
    for each in reversed(_Tracker(before).unfinished):
        if each.signs and ")" not in each.signs and (name := NAME.match(before, each.start)):
            return name[0], each.signs.count(",")
    return None


def _in_string(before: str, around: _Unfinished, start: int) -> Slot | None:
    if around.signs.endswith("["):
        return Slot("key", start, before[around.start : around.step_start])
    return (
        Slot("name", start, before[around.start : around.marks[0][1]].strip())
        if around.signs == "("
        else None
    )

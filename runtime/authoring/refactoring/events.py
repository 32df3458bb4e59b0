"""Sets of runs, such as "those in which A fails and B does not", as binary decision diagrams.

Equal sets are one object, so comparing two covers every combination of failures without listing them.
"""

from collections.abc import Iterable
from functools import reduce
from operator import and_, or_

from runtime.authoring.refactoring.refusal import RefusalError
from runtime.documents.pipelines import Node

_MOST_STEPS = 1_000_000
# Each takes a frame of Python's stack.
_MOST_ACTIVITIES = 700
_TOO_TANGLED = (
    "There are too many ways through these activities to be sure that nothing changes. Split the pipeline."
)


class Event:
    """True if it can happen."""

    __slots__ = ("if_failed", "level", "otherwise", "runs")

    def __init__(self, runs: "Runs", level: int = -1, branches: "tuple[Event, Event] | None" = None) -> None:
        self.runs, self.level = runs, level
        self.if_failed, self.otherwise = branches or (self, self)

    def __and__(self, other: "Event") -> "Event":
        return self.runs.choose(self, other, self.runs.never)

    def __or__(self, other: "Event") -> "Event":
        return self.runs.choose(self, self.runs.always, other)

    def __xor__(self, other: "Event") -> "Event":
        return self.runs.choose(self, ~other, other)

    def __invert__(self) -> "Event":
        return self.runs.choose(self, self.runs.never, self.runs.always)

    def __le__(self, other: "Event") -> bool:
        """Whether it happens only when the other does."""
        return not self & ~other

    def __bool__(self) -> bool:
        return self is not self.runs.never

    def example(self) -> list[Node]:
        """Activities whose failure makes it happen, if all others succeed."""
        event, failing = self, []
        while event.level >= 0:
            if not event.otherwise:
                failing.append(self.runs.activities[event.level])
            event = event.otherwise or event.if_failed
        return failing[::-1]


class Runs:
    """Every combination of successes and failures."""

    def __init__(self) -> None:
        self.always, self.never = Event(self), Event(self)
        self.activities: list[Node] = []
        self._events: dict[tuple[int, Event, Event], Event] = {}
        self._choices: dict[tuple[Event, Event, Event], Event] = {}

    def failing(self, node: Node) -> Event:
        """The activity fails if it starts."""
        if node not in self.activities:
            self.activities.append(node)
        if len(self.activities) > _MOST_ACTIVITIES:
            raise RefusalError(_TOO_TANGLED)
        return self._event(self.activities.index(node), self.always, self.never)

    def all(self, events: Iterable[Event]) -> Event:
        return reduce(and_, events, self.always)

    def any(self, events: Iterable[Event]) -> Event:
        return reduce(or_, events, self.never)

    def choose(self, test: Event, yes: Event, no: Event) -> Event:
        if test is self.always or yes is no:
            return yes
        if test is self.never:
            return no
        key = test, yes, no
        if key not in self._choices:
            if len(self._choices) > _MOST_STEPS:
                raise RefusalError(_TOO_TANGLED)
            top = max(test.level, yes.level, no.level)
            if_failed = self.choose(*[each.if_failed if each.level == top else each for each in key])
            otherwise = self.choose(*[each.otherwise if each.level == top else each for each in key])
            self._choices[key] = self._event(top, if_failed, otherwise)
        return self._choices[key]

    def _event(self, level: int, if_failed: Event, otherwise: Event) -> Event:
        if if_failed is otherwise:
            return otherwise
        key = level, if_failed, otherwise
        return self._events.setdefault(key, Event(self, level, (if_failed, otherwise)))

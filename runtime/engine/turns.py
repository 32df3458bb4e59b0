"""Parallel work is faster in a rerun, and must still leave the variables as it did before."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from runtime.engine.draws import Draws
from runtime.engine.variables import Variable
from runtime.expressions import Json

if TYPE_CHECKING:
    from runtime.engine.context import Context


class Turns:
    """A turn is the place of one change among all the changes to a run's variables."""

    def __init__(self) -> None:
        self._highest = 0.0
        self._taken: defaultdict[str, dict[str, float]] = defaultdict(dict)
        """By iterations and activity, the highest turn of it or within it."""
        self._rounds: dict[tuple[str, str], float] = {}
        self._appended: defaultdict[str, list[float]] = defaultdict(list)
        self._last_set: dict[str, tuple[float, Json, bool]] = {}
        self._displaced: set[str] = set()
        """The variables whose last value has been overwritten by one of an earlier turn."""

    def take(self, context: "Context", earlier_number: int | None) -> float:
        """The earlier turn, if the change is the same, but never before a change that it depends on."""
        draws = context.draws = context.draws or Draws()
        if earlier_number is None:
            turn = math.nextafter(self._highest, math.inf)
        else:
            turn = draws.draw("turn", lambda: earlier_number)
            turn = max(turn, math.nextafter(self._reached(context), math.inf))
        draws.taken["turn"], self._highest = [turn], max(self._highest, turn)
        for each in _within_run(context):
            taken = self._taken[each.frame.iterations]
            taken[each.step.key] = max(turn, taken.get(each.step.key, 0))
        return turn

    def place(self, variable: Variable, turn: float) -> int:
        """How many of the appended items must follow this one."""
        turns = self._appended[variable.name]
        place = bisect.bisect(turns, turn)
        turns.insert(place, turn)
        return len(turns) - 1 - place

    def note_set(self, variable: Variable, turn: float) -> None:
        self._appended.pop(variable.name, None)
        if turn < self._last_set.get(variable.name, (0,))[0]:
            self._displaced.add(variable.name)
        else:
            self._last_set[variable.name] = turn, variable.value, variable.secure
            self._displaced.discard(variable.name)

    def restore(self, context: "Context", *, is_over: bool = False) -> None:
        """Put back each last value whose turn lies before this attempt, or within it if it is over."""
        if not self._displaced:
            return
        own = self._taken[context.frame.iterations].get(context.step.key, 0) if is_over else 0
        reached = max(own, self._reached(context))
        for name in list(self._displaced):
            turn, value, secure = self._last_set[name]
            if turn <= reached and name not in self._appended:
                context.run.variables.set(name, value, secure=secure)
                self._displaced.remove(name)

    def next_round(self, loop: "Context") -> None:
        """A loop that runs one round at a time begins another, which follows all that it has done."""
        iterations, key = loop.frame.iterations, loop.step.key
        self._rounds[iterations, key] = self._taken[iterations].get(key, 0)

    def _reached(self, context: "Context") -> float:
        """The highest turn that is sure to lie before this attempt."""
        turns = [0.0]
        for each in _within_run(context):
            iterations, step = each.frame.iterations, each.step
            turns.append(self._rounds.get((iterations, step.key), 0))
            turns += (turn for key, turn in self._taken.get(iterations, {}).items() if key in step.ancestors)
        return max(turns)


def _within_run(context: "Context") -> Iterator["Context"]:
    return takewhile(lambda each: each.run is context.run, context.outwards())

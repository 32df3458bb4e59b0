"""Running again on what an earlier run recorded, so that finished work is not repeated."""

import bisect
import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import orjson

from runtime.access.errors import ActivityError
from runtime.access.secrets import MASK
from runtime.documents.lenient import text_at
from runtime.engine.activity import OutsideActivity, Registry
from runtime.engine.draws import Draws
from runtime.engine.plan import Graph
from runtime.engine.records import ActivityRecord, RunRecord
from runtime.engine.results import Frame, Result
from runtime.expressions import Json

if TYPE_CHECKING:
    from runtime.engine.context import Context

Load = Callable[[str], tuple[RunRecord, Iterable[ActivityRecord]]]
"""A stored run, and its attempts in the order of starting, with their whole values."""

_MASK = MASK.encode()


@dataclass(eq=False)
class Rerun:
    """Without attempts, everything runs again."""

    earlier: RunRecord
    attempts: dict[tuple[str, str], ActivityRecord] = field(default_factory=dict)
    """The last one at each place, by iterations and lower-case name."""
    children: dict[ActivityRecord, "Rerun"] = field(default_factory=dict)
    start_at: str | None = None
    """The lower-case name of an activity that runs again, with all that follows it, however it ended."""
    redone: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By iterations, the activities after which nothing can be reused."""

    @classmethod
    def partial(cls, run_id: str, load: Load, start_at: str | None = None) -> "Rerun":
        earlier, records = load(run_id)
        attempts = {(each.iterations, each.name.lower()): each for each in records}
        children = {
            each: cls.partial(child, load)
            for each in attempts.values()
            if each.origin != "pinned" and not _is_finished(each) and (child := each.child_run_id)
        }
        return cls(earlier, attempts, children, start_at and start_at.lower())

    def secure_writes(self, registry: Registry, pinned: Container[tuple[str, str]]) -> Iterator[str]:
        """The names of finished writes that must be repeated, since their secure values were not kept."""
        for each in self.attempts.values():
            if (self.earlier.pipeline_name.lower(), each.name.lower()) in pinned or each.origin == "pinned":
                continue
            if each in self.children:
                yield from self.children[each].secure_writes(registry, pinned)
            elif each.status == "Succeeded" and _is_masked(each) and _writes(each, registry):
                yield each.name


class Recall:
    """One attempt's link to the one that stood in its place in the earlier run."""

    def __init__(self, rerun: Rerun, context: "Context") -> None:
        self._rerun, self._context = rerun, context
        step, container = context.step, context.container
        self._redone = rerun.redone[context.frame.iterations]
        around = container.recall if container and container.run is context.run else None
        self.is_stale: bool = (
            step.key == rerun.start_at
            or not self._redone.isdisjoint(step.ancestors)
            or (around is not None and around._outdates_inner())
        )
        self._is_settled: bool = around is not None and (around._is_settled or around._pass_is_settled)
        """Whether failures stand. They do in a pass that a loop went on from, which may have made up for them."""
        self._pass_is_settled: bool = False
        found = rerun.attempts.get((context.frame.iterations, step.key))
        usable = found and not self.is_stale and found.type == step.type and found.origin != "pinned"
        self._earlier = found if usable else None
        if step.key == rerun.start_at:
            context.outdate_dependants()

    def reuse(self) -> Result | None:
        """End the attempt as the earlier one ended, if that stands and the input would have been the same."""
        context, earlier = self._context, self._earlier
        if earlier is None:
            return None
        declaration = context.step.declaration
        context.draws = Draws(orjson.loads(earlier.draws or b"{}"))
        stands = earlier.status == "Succeeded" or (self._is_settled and earlier.error is not None)
        if stands and not context.step.node.branches and not _is_masked(earlier) and self._has_same_input():
            if declaration is None or declaration.reusable:
                return self._end_as(earlier)
            context.record.origin = "reused" if declaration.changes_variables else None
        # A write that is done anew is done now. The rest keep their clock, and so make the same choices.
        context.draws = None if context.step.touches_outside else Draws(orjson.loads(earlier.draws or b"{}"))
        return None

    def repeats_earlier(self) -> bool:
        """Whether it runs only because secure values were not kept, which changes nothing for what follows."""
        earlier = self._earlier
        return bool(earlier and earlier.status == "Succeeded" and _same(earlier, self._context.record))

    def conclude(self, result: Result) -> None:
        context, earlier = self._context, self._earlier
        mended = earlier is not None and earlier.error is not None and result.outcome == "Succeeded"
        if self.is_stale or mended or context.outdates_dependants:
            self._redone.add(context.step.key)

    def begin_pass(self, graph: Graph, following: Frame) -> None:
        attempts = self._rerun.attempts
        self._pass_is_settled = any((following.iterations, step.key) in attempts for step in graph.roots)

    def child(self) -> Rerun | None:
        return self._rerun.children.get(self._earlier) if self._earlier else None

    def place_among(self, turns: list[float]) -> int:
        """How many appended items must follow this attempt's, for parallel work to end in its earlier order."""
        context, earlier = self._context, self._earlier
        draws = context.draws = context.draws or Draws()
        if earlier and context.record.origin == "reused":
            turn = draws.draw("turn", lambda: earlier.number)
        else:
            turn = math.nextafter(turns[-1] if turns else 0, math.inf)
            draws.taken["turn"] = [turn]
        place = bisect.bisect(turns, turn)
        turns.insert(place, turn)
        return len(turns) - 1 - place

    def _outdates_inner(self) -> bool:
        context = self._context
        in_passes = context.step.declaration is not None and context.step.declaration.repeats == "per pass"
        return self.is_stale or (in_passes and context.outdates_dependants)

    def _has_same_input(self) -> bool:
        try:
            self._context.resolve_input()
        except ActivityError:
            return False
        context = self._context
        return (
            self._earlier is not None and _same(self._earlier, context.record) and context.lends_same_item()
        )

    def _end_as(self, earlier: ActivityRecord) -> Result:
        context, output = self._context, orjson.loads(earlier.output or b"null")
        context.record.origin, context.record.child_run_id = "reused", earlier.child_run_id
        first = context.draw("first", lambda: [earlier.run_id, earlier.number, earlier.start, earlier.end])
        if earlier.error:
            error = orjson.loads(earlier.error)
            return context.fail(ActivityError(text_at(error, "message"), error["errorCode"], output=output))
        result = context.succeed(output)
        run_id, number, start, end = first
        result.first = replace(context.record, run_id=run_id, number=number, start=start, end=end)
        return result


def _is_masked(attempt: ActivityRecord) -> bool:
    return any(_MASK in (value or b"") for value in (attempt.input, attempt.output, attempt.error))


def _is_finished(attempt: ActivityRecord) -> bool:
    return attempt.status == "Succeeded" and not _is_masked(attempt)


def _writes(attempt: ActivityRecord, registry: Registry) -> bool:
    declaration = registry.get(attempt.type)
    if declaration is None or not issubclass(declaration, OutsideActivity):
        return False
    return not declaration.only_reads(orjson.loads(attempt.input or b"{}"))


def _same(earlier: ActivityRecord, now: ActivityRecord) -> bool:
    return earlier.input == now.input or _sorted(earlier.input) == _sorted(now.input)


def _sorted(value: bytes | None) -> Json:
    return orjson.dumps(orjson.loads(value or b"null"), option=orjson.OPT_SORT_KEYS)

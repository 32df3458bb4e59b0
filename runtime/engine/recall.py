"""Whether an attempt of a rerun takes an earlier result, so that finished work is not repeated."""

import hashlib
from typing import TYPE_CHECKING

import orjson

from runtime.access.errors import ActivityError, ActivityTimeoutError
from runtime.documents.lenient import text_at
from runtime.engine.draws import ITEM, Draws, marks_in
from runtime.engine.plan import Graph
from runtime.engine.records import ActivityRecord
from runtime.engine.rerun import Rerun, is_masked
from runtime.engine.results import NO_ITEM, Frame, Result
from runtime.engine.variables import Variable
from runtime.expressions import Json

if TYPE_CHECKING:
    from runtime.engine.context import Context


class Recall:
    """One attempt's link to the one that stood in its place in an earlier run."""

    def __init__(self, rerun: Rerun, context: "Context") -> None:
        self._rerun, self._context = rerun, context
        step, container = context.step, context.container
        self._spot = context.frame.iterations, step.key
        around = container.recall if container and container.run is context.run else None
        chosen = rerun.chosen.get(step.key, set())
        self._outdated: set[str] = chosen | self._redone_among(step.ancestors, context.frame)
        """The runs of which nothing can be reused here."""
        self._failures_stand: bool = rerun.failures_stand
        if around:
            self._outdated |= around._outdated
            self._failures_stand = around._failures_stand or around._pass_is_settled
        self._pass_is_settled: bool = False
        """Failures stand in a pass that a loop went on from, since it may have made up for them."""
        found = rerun.attempts.get(self._spot)
        is_outdated = found is None or found.run_id in self._outdated
        is_usable = found and not is_outdated and found.type == step.type and found.origin != "pinned"
        self._earlier = found if is_usable else None
        rerun.turns.restore(context)
        if found and is_outdated:
            context.marks |= {"anew"}
        if chosen and is_outdated:
            context.marks |= {"chosen"}
            context.mark_outwards("wrote")

    def reuse(self) -> Result | None:
        """End the attempt as the earlier one ended, if that stands and the input would have been the same."""
        context, earlier = self._context, self._earlier
        if earlier is None:
            return None
        step = context.step
        draws = context.draws = Draws(orjson.loads(earlier.draws or b"{}"))
        stands = earlier.status == "Succeeded" or (self._failures_stand and earlier.error is not None)
        is_kept = not (step.node.branches or is_masked(earlier) or earlier in self._rerun.children)
        if stands and is_kept and self._has_same_input(earlier):
            if step.declaration is None or step.declaration.reusable:
                return self._end_as(earlier)
            context.record.origin = "reused" if step.declaration.changes_variables else None
        # A write that is done anew is done now. The rest keep their clock, and so make the same choices.
        context.draws = None if step.touches_outside else draws.rewound()
        return None

    def repeats_earlier(self) -> bool:
        """Whether it runs only because secure values were not kept, which changes nothing for what follows."""
        earlier = self._earlier
        if earlier is None or not is_masked(earlier):
            return False
        stands = earlier.status == "Succeeded" or self._failures_stand
        return stands and _same(earlier, self._context.record)

    def conclude(self, result: Result) -> None:
        """What follows is outdated by a new write. If it ran after a failure, it is by a success too."""
        rerun, (iterations, key) = self._rerun, self._spot
        if not self._context.frame.iterations:
            rerun.turns.restore(self._context, is_over=True)
        mended = rerun.failed_in.get(self._spot, []) if result.outcome == "Succeeded" else []
        for run_id in rerun.run_ids if "wrote" in self._context.marks else mended:
            rerun.redone[run_id, iterations].add(key)

    def next_round(self) -> None:
        self._rerun.turns.next_round(self._context)

    def begin_pass(self, graph: Graph, index: int) -> None:
        self.next_round()
        frame, keys = self._context.frame, {step.key for step in graph.steps}
        self._outdated |= self._redone_among(keys, frame.for_pass(index - 1))
        gone = self._outdated | self._redone_among(keys, frame.for_pass(index))
        following = (self._rerun.attempts.get((frame.for_pass(index + 1).iterations, key)) for key in keys)
        self._pass_is_settled = any(each and each.run_id not in gone for each in following)

    def child(self, pipeline_name: str) -> Rerun | None:
        child = self._rerun.children.get(self._earlier) if self._earlier else None
        return child if child and child.earlier.pipeline_name.lower() == pipeline_name.lower() else None

    def note_set(self, variable: Variable) -> None:
        self._rerun.turns.note_set(variable, self._take_turn())

    def place_in(self, variable: Variable) -> int:
        """How many of the appended items must follow this attempt's."""
        return self._rerun.turns.place(variable, self._take_turn())

    def _take_turn(self) -> float:
        is_same = self._context.record.origin == "reused"
        return self._rerun.turns.take(
            self._context, self._earlier.number if self._earlier and is_same else None
        )

    def _redone_among(self, keys: set[str], frame: Frame) -> set[str]:
        redone = self._rerun.redone
        return {
            each
            for each in self._rerun.run_ids
            if not keys.isdisjoint(redone.get((each, frame.iterations), ()))
        }

    def _has_same_input(self, earlier: ActivityRecord) -> bool:
        context = self._context
        try:
            context.resolve_input()
        except ActivityError:
            return False
        lent, item = context.draw(ITEM, lambda: False), context.frame.item
        return _same(earlier, context.record) and (not lent or (item is not NO_ITEM and lent == digest(item)))

    def _end_as(self, earlier: ActivityRecord) -> Result:
        context, output = self._context, orjson.loads(earlier.output or b"null")
        context.record.origin, context.record.child_run_id = "reused", earlier.child_run_id
        if "detached" in marks_in(earlier.draws):
            context.mark_outwards("detached")
        first = context.draw("first", lambda: [earlier.run_id, earlier.number, earlier.start, earlier.end])
        result = context.fail(_failure_of(earlier, output)) if earlier.error else context.succeed(output)
        result.done_first_by(*first)
        return result


def digest(value: Json) -> str:
    return hashlib.sha256(_sorted(value)).hexdigest()


def _failure_of(attempt: ActivityRecord, output: Json) -> ActivityError:
    error = orjson.loads(attempt.error or b"{}")
    if attempt.status == "TimedOut":
        return ActivityTimeoutError(text_at(error, "message"))
    return ActivityError(text_at(error, "message"), error["errorCode"], output=output)


def _same(earlier: ActivityRecord, now: ActivityRecord) -> bool:
    if earlier.input == now.input:
        return True
    first, second = (_sorted(orjson.loads(each.input or b"null")) for each in (earlier, now))
    return first == second


def _sorted(value: Json) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)

"""Walking a graph of activities: dependencies, skipping and the outcome."""

import asyncio
from collections.abc import Awaitable, Iterator
from typing import TYPE_CHECKING

from runtime.documents.pipelines import CONDITIONS_MET
from runtime.engine.attempts import run_activity
from runtime.engine.plan import Graph, Step
from runtime.engine.records import ActivityStatus
from runtime.engine.results import Frame, Result

if TYPE_CHECKING:
    from runtime.engine.context import Context
    from runtime.engine.run import Run


class Walk:
    """One passage through one graph."""

    has_ended = False
    _has_failure = False

    def __init__(self, run: "Run", graph: Graph, frame: Frame, container: "Context | None") -> None:
        self.run = run
        self.graph = graph
        self.frame = frame
        self.container = container
        self._results: dict[Step, Result] = {}
        self._arrived: dict[Step, int] = {}

    async def complete(self) -> Result | None:
        """Run every activity that can run. Gives the one that fails the graph, if any does."""
        try:
            if self.graph.forks:
                async with asyncio.TaskGroup() as self._branches:
                    await self._follow(self.graph.roots)
            elif self.graph.roots:
                await self._follow(self.graph.roots)
            else:
                await self.run.pace()
        finally:
            self.has_ended = True
            if (debugger := self.run.steering.debugger).is_watching:
                debugger.left(self)
        first: Result | None = None
        for result in self._judged() if self._has_failure else ():
            if result.outcome == "Failed" and (not first or result.ended_before(first)):
                first = result
        return first

    def within(self, graph: Graph, frame: Frame, container: "Context") -> Awaitable[Result | None]:
        return Walk(self.run, graph, frame, container).complete()

    def last_judged(self) -> int | None:
        """The number of the attempt that ended last of those that decide the outcome."""
        records = (result.record for result in self._judged())
        last = max(records, key=lambda record: record.end or 0, default=None)
        return last.number if last else None

    async def _follow(self, ready: list[Step]) -> None:
        """Go on along one branch. Only a fork costs a task."""
        run = self.run
        while ready:
            for other in ready[1:]:
                self._branches.create_task(self._follow([other]))
            step = ready[0]
            if step.needs and (reason := self._unmet(step)):
                result = self._pass_over(step, "Skipped", reason)
            elif step.node.inactive:
                result = self._pass_over(step, "Inactive", None)
            else:
                result = await run_activity(self, step)
            self._results[step] = self.frame.results[step.key] = result
            self._has_failure |= result.outcome == "Failed"
            ready = step.dependants and [each for each in step.dependants if self._arrive(each)]
            if run.must_rest():
                await run.pace()

    def _arrive(self, step: Step) -> bool:
        """True once all that the step depends on has ended."""
        self._arrived[step] = count = self._arrived.get(step, 0) + 1
        return count == len(step.needs)

    def _unmet(self, step: Step) -> str | None:
        for upstream, conditions in step.needs:
            outcome = self._results[upstream].outcome
            if CONDITIONS_MET[outcome].isdisjoint(conditions):
                return f'It runs if "{upstream.name}" is {" or ".join(conditions)}, but that is {outcome}.'
        return None

    def _pass_over(self, step: Step, status: ActivityStatus, reason: str | None) -> Result:
        run = self.run
        record = run.replay.take(step, self.frame) if run.replay else None
        if record is None:
            record = run.new_record(step, self.frame, 0)
            record.status, record.end, record.skip_reason = status, record.start, reason
            run.journal.write_activity(record)
        return Result.passed_over(record, step.mark)

    def _judged(self) -> Iterator[Result]:
        """ADF's rule: look at each leaf, and in place of a skipped one at those that it depends on."""
        judged, seen = list(self.graph.leaves), set()
        for step in judged:
            result = self._results[step]
            if result.outcome != "Skipped":
                yield result
            elif step not in seen:
                seen.add(step)
                judged += (upstream for upstream, _ in step.needs)

"""What becomes of a run when one activity fails and a handler catches that.

All such runs are worked out at once: a set of runs is an integer with a bit for each activity that may be the
one to fail, and the bit `_CLEAN` for the run in which none does.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from runtime.activities import REGISTRY
from runtime.authoring.checks.flow import FAILED, SKIPPED, Flow, always_fails, named
from runtime.authoring.checks.reads import Use
from runtime.authoring.checks.report import Report
from runtime.authoring.roles import repeats, sets_return_value, variable_written_by
from runtime.documents.pipelines import Node, walk
from runtime.engine.plan import Step

_CLEAN = 1
_CATCHING = (FAILED, FAILED | SKIPPED)


def check_handlers(report: Report, flows: list[Flow], uses: list[Use]) -> None:
    all_needs = (needs for flow in flows for needs in flow.needs.values())
    caught = {upstream for needs in all_needs for upstream in needs if needs[upstream] in _CATCHING}
    read = [use for use in uses if use.read.kind == "variable"]
    unrecovered: list[tuple[Node, _Runs, int]] = []
    for flow in flows:
        containers = list(flow.nodes[0].containers())
        # Catching a failure in a loop that repeats is how a retry is written.
        if "per pass" in map(repeats, containers) or (runs := _Runs(flow)).red & _CLEAN:
            continue
        undecided = runs.caught & ~runs.rethrown
        hidden = undecided & ~runs.red & ~runs.recovered & ~runs.noted(read)
        # A container that has a handler of its own is meant to fail.
        red = undecided & runs.red if caught.isdisjoint(containers) else 0
        for handler in runs.handlers:
            starts = runs.caught_by(handler)
            if hidden & starts:
                report.advise(
                    "hidden-failure", (*handler.path, "dependsOn"), _hides(handler, runs, hidden & starts)
                )
            if red & starts:
                unrecovered.append((handler, runs, red & starts))
            hidden, red = hidden & ~starts, red & ~starts
    # It is usually a habit that runs through a pipeline, and once is enough to say so.
    if unrecovered:
        first, *others = (handler for handler, _, _ in unrecovered)
        also = f" The same goes for {named(others, 'and')}." if others else ""
        report.advise("unrecovered-failure", (*first.path, "dependsOn"), _leaves_red(*unrecovered[0]) + also)


def _whole(handler: Node) -> str:
    return f'"{handler.parent.name}"' if handler.parent else "the run"


def _hides(handler: Node, runs: "_Runs", among: int) -> str:
    return (
        f"If {named(runs.failing_in(among), 'or')} fails and this handler succeeds, {_whole(handler)} succeeds, which "
        "hides the failure from alerts and callers. To report it, end the handler's path with a Fail activity."
    )


def _leaves_red(handler: Node, runs: "_Runs", among: int) -> str:
    failing, ends = named(runs.failing_in(among), "or"), named(runs.blaming(among), "and")
    return (
        f"If {failing} fails, {_whole(handler)} fails even though this handler succeeds, since another path ends "
        "skipped. If the handler only logs or alerts, end its path with a Fail activity, which says why and survives "
        f"a later edit. If it recovers, follow {ends} with an activity that runs on Skipped."
    )


class _Runs:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._bits = {node: 2 << index for index, node in enumerate(flow.nodes)}
        every = (2 << len(flow.nodes)) - 1
        self._ran: dict[Node, int] = {}
        self._ended: dict[Node, dict[str, int]] = {}
        self._blames: dict[Node, int] = {}
        """Where an activity failed, or was skipped and stands for one that did."""
        for node, needs in flow.needs.items():
            ran = every
            for upstream, outcomes in needs.items():
                ran &= sum(self._ended[upstream][outcome] for outcome in outcomes)
            ended = {"Succeeded": 0, "Failed": 0, "Skipped": every & ~ran}
            if node.inactive:
                mark = Step(node, REGISTRY).mark
                ended[mark if mark in ended else "Succeeded"] |= ran
            else:
                ended["Failed"] = ran if always_fails(node) else ran & self._bits[node]
                ended["Succeeded"] = ran & ~ended["Failed"]
            self._ran[node], self._ended[node] = ran, ended
            self._blames[node] = ended["Failed"] | ended["Skipped"] & _union(
                map(self._blames.__getitem__, needs)
            )
        self.red = _union(self._blames[node] for node in flow.nodes if not flow.dependants[node])
        self._extra = [node for node in flow.nodes if not self._ran[node] & _CLEAN]
        """Those that only a failure makes run."""
        self.handlers = [node for node in self._extra if self.caught_by(node) and not node.inactive]
        self.caught = _union(map(self.caught_by, self.handlers))
        self.rethrown = _union(
            self._ran[node] for node in self._extra if any(map(always_fails, walk([node])))
        )

    def caught_by(self, node: Node) -> int:
        """The runs in which it starts on an edge that is there for failures."""
        needs = self._flow.needs[node]
        is_handler = any(needs[each] in _CATCHING for each in needs)
        # One whose being skipped lets the usual path go on is the NOT of a gate.
        is_negation = any(
            self._flow.needs[each][node] == SKIPPED and self._ran[each] & _CLEAN
            for each in self._flow.dependants[node]
        )
        return self._ran[node] if is_handler and not is_negation else 0

    @property
    def recovered(self) -> int:
        """Where the author has arranged for success: the usual path goes on after a handler, or its end is covered."""
        after_handler: dict[Node, int] = {}
        found = 0
        for node, needs in self._flow.needs.items():
            after_handler[node] = _union(after_handler[each] for each in needs) & self._ran[node]
            if self._ran[node] & _CLEAN:
                found |= after_handler[node]
            else:
                after_handler[node] |= self.caught_by(node)
                found |= self._ran[node] if SKIPPED in needs.values() else 0
        return found

    def noted(self, variable_reads: list[Use]) -> int:
        """Where a handler leaves word in a variable that is read elsewhere, or in what the pipeline returns."""
        handling = set(walk(self._extra))
        read = {use.read.name.lower() for use in variable_reads if use.read.name and use.node not in handling}
        return _union(
            self._ran[node]
            for node in self._extra
            for each in walk([node])
            if not each.switched_off and (sets_return_value(each) or variable_written_by(each) in read)
        )

    def failing_in(self, runs: int) -> list[Node]:
        return [node for node, bit in self._bits.items() if runs & bit] if runs else []

    def blaming(self, runs: int) -> list[Node]:
        """The ends of paths for whose sake those failures fail the whole."""
        return [
            node
            for node, dependants in self._flow.dependants.items()
            if not dependants and self._blames[node] & runs
        ]


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)

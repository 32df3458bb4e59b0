"""ADF's rules for edges and leaves, worked out for every run of one list of activities at once."""

from collections.abc import Iterable, Mapping
from operator import attrgetter

from runtime.activities import REGISTRY
from runtime.activities.fail import Fail
from runtime.authoring.checks.flow import Flow
from runtime.authoring.checks.ordering import order
from runtime.authoring.refactoring.events import Event, Runs
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.documents.pipelines import CONDITIONS_MET, Node

Needs = dict[Node, frozenset[str]]
"""How each activity that comes first must end."""
Graph = dict[Node, Needs]


def endings(conditions: Iterable[str]) -> frozenset[str]:
    return frozenset(ending for ending, met in CONDITIONS_MET.items() if not met.isdisjoint(conditions))


def graph_of(siblings: list[Node]) -> Graph:
    known = {node.name.lower() for node in siblings}
    for node in siblings:
        for dependency in node.dependencies:
            if dependency.activity.lower() not in known or not endings(dependency.conditions):
                raise RefusalError(
                    f'The dependency of "{node.name}" on "{dependency.activity}" is wrong. Mend or remove it first.'
                )
    return Flow(siblings).needs


class Outcomes:
    """`failures` says when an activity fails, for those whose failure follows from that of others."""

    def __init__(self, runs: Runs, graph: Graph, failures: Mapping[Node, Event] | None = None) -> None:
        self.runs, self.graph = runs, graph
        self.starts: dict[Node, Event] = {}
        self.ends: dict[Node, dict[str, Event]] = {}
        self.ancestors: dict[Node, set[Node]] = {}
        self._passes: dict[Node, Event] = {}
        ordered, cycles = order(graph, graph.__getitem__, attrgetter("name"))
        if cycles:
            raise RefusalError(f"These wait for each other: {cycles[0][2]}. Remove one dependency.")
        for node in ordered:
            self._add(node, (failures or {}).get(node))
        awaited = {upstream for needs in graph.values() for upstream in needs}
        self.leaves = [node for node in graph if node not in awaited]
        self.succeeds = self.pass_muster(self.leaves)

    def met(self, needs: Needs) -> Event:
        return self.runs.all(
            self.runs.any(self.ends[upstream][ending] for ending in allowed)
            for upstream, allowed in needs.items()
        )

    def pass_muster(self, judged: Iterable[Node]) -> Event:
        """The leaf rule finds no failure in these, nor behind those of them that were skipped."""
        return self.runs.all(self._passes[node] for node in judged)

    def _add(self, node: Node, fails: Event | None) -> None:
        runs, needs = self.runs, self.graph[node]
        starts = self.starts[node] = self.met(needs)
        mark = node.outcome("Inactive") if node.inactive else None
        if mark or REGISTRY.get(node.type) is Fail:
            fails = runs.always if mark in (None, "Failed") else runs.never
        elif fails is None:
            fails = runs.failing(node)
        ran = runs.never if mark == "Skipped" else starts
        self.ends[node] = {"Succeeded": ran & ~fails, "Failed": ran & fails, "Skipped": ~ran}
        self._passes[node] = runs.choose(ran, ~fails, self.pass_muster(needs))
        self.ancestors[node] = set(needs).union(*(self.ancestors[upstream] for upstream in needs))

"""Dependencies that no run can meet, and handlers that wait for several failures at once."""

from runtime.authoring.checks.flow import (
    ANY_OUTCOME,
    FAILED,
    SKIPPED,
    SUCCEEDED,
    Flow,
    Outcomes,
    always_fails,
    listed,
    named,
)
from runtime.authoring.checks.report import Report
from runtime.documents.pipelines import Node

# Whether a join can be met is as hard as satisfiability. A search that runs out of steps says nothing.
_STEPS_PER_ACTIVITY = 500
_VERBS = {"Succeeded": "succeed", "Failed": "fail", "Skipped": "be skipped"}
_ANY_OF = 'To run it when any one of them does, use "Run when any of these".'

_Demands = dict[Node, Outcomes]


def check_joins(report: Report, flow: Flow) -> None:
    search = _Search(flow)
    dead: set[Node] = set()
    on_happy_path: set[Node] = set()
    for node, needs in flow.needs.items():
        path = (*node.path, "dependsOn")
        if all(
            outcomes >= (_usual(each) if each in on_happy_path else SKIPPED)
            for each, outcomes in needs.items()
        ):
            on_happy_path.add(node)
        elif any(each in dead and not outcomes & SKIPPED for each, outcomes in needs.items()):
            dead.add(node)  # Its cause has been reported.
        elif len(needs) == 1 and dead.isdisjoint(needs) and all(map(_is_met_by_running, needs.items())):
            continue  # A search for each link of a chain would be quadratic.
        elif not search.can_meet(needs):
            dead.add(node)
            if not node.inactive:
                report.advise("unmeetable-join", path, _why(search.conflict_in(needs)))
        elif not node.inactive and len(failing := [each for each in needs if needs[each] == FAILED]) > 1:
            message = f"It runs only if each of {named(failing, 'and')} fails, so it misses a single failure."
            report.advise("narrow-handler", path, f"{message} {_ANY_OF}")


def _usual(node: Node) -> Outcomes:
    return FAILED if always_fails(node) else SUCCEEDED


def _is_met_by_running(need: tuple[Node, Outcomes]) -> bool:
    upstream, outcomes = need
    return bool(outcomes & (FAILED | _usual(upstream)))


def _why(conflict: _Demands) -> str:
    phrases = [
        f'"{node.name}" to {" or ".join(verb for outcome, verb in _VERBS.items() if outcome in outcomes)}'
        for node, outcomes in conflict.items()
    ]
    if not all(conflict.values()):
        twice = named([*conflict], "and")
        return f"It can never run: it depends on {twice} twice, on conditions that exclude each other. Merge them."
    start = f"It can never run: it needs {listed(phrases, 'and')}"
    if len(conflict) > 1:
        return f"{start}, which cannot happen in one run. {_ANY_OF}"
    [(node, outcomes)] = conflict.items()
    cause = (
        "a Fail activity always fails"
        if always_fails(node) and outcomes & SUCCEEDED
        else "that one always runs"
    )
    return f"{start}, but {cause}. Change the dependency's condition."


class _Search:
    """Looks for a run in which activities end as demanded, working back from the latest to its causes.

    An inactive activity may end in any way, since it is only off for now.
    """

    def __init__(self, flow: Flow) -> None:
        self._needs = flow.needs
        self._rank = {node: rank for rank, node in enumerate(flow.nodes)}
        self._steps_left = _STEPS_PER_ACTIVITY * len(flow.nodes)

    def can_meet(self, wanted: _Demands) -> bool:
        pending, seen = [wanted], set()
        while pending:
            demands = {node: outcomes for node, outcomes in pending.pop().items() if outcomes != ANY_OUTCOME}
            self._steps_left -= len(demands)
            if not demands or self._steps_left < 0:
                return True
            if all(demands.values()) and (key := frozenset(demands.items())) not in seen:
                seen.add(key)
                latest = max(demands, key=self._rank.__getitem__)
                for causes in self._ways_to_end(latest, demands.pop(latest)):
                    narrowed = {node: demands.get(node, ANY_OUTCOME) & each for node, each in causes.items()}
                    pending.append(demands | narrowed)
        return False

    def conflict_in(self, demands: _Demands) -> _Demands:
        """Those of unmeetable demands that are to blame."""
        for node in list(demands):
            others = {each: outcomes for each, outcomes in demands.items() if each is not node}
            demands = demands if self.can_meet(others) else others
        return demands

    def _ways_to_end(self, node: Node, outcomes: Outcomes) -> list[_Demands]:
        needs = self._needs[node]
        ways = [{each: ANY_OUTCOME - needs[each]} for each in needs] if outcomes & SKIPPED else []
        after_running = ANY_OUTCOME if node.inactive else FAILED | _usual(node)
        return [*ways, needs] if outcomes & after_running else ways

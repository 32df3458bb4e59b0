"""One list of activities as the advice on its edges sees it."""

from functools import lru_cache

from runtime.activities.fail import Fail
from runtime.documents.pipelines import CONDITIONS_MET, Node

Outcomes = frozenset[str]
ANY_OUTCOME: Outcomes = frozenset(CONDITIONS_MET)
SUCCEEDED, FAILED, SKIPPED = (frozenset([outcome]) for outcome in ("Succeeded", "Failed", "Skipped"))

# The advice's memory grows with the square of a list's length. ADF itself allows 120.
MOST_ACTIVITIES = 2000
_MOST_NAMED = 3


class Flow:
    def __init__(self, in_order: list[Node]) -> None:
        self.nodes = in_order
        """Each comes after those that it depends on."""
        by_name = {node.name.lower(): node for node in in_order}
        self.needs: dict[Node, dict[Node, Outcomes]] = {node: {} for node in in_order}
        """For each activity, the outcomes of others that let it run."""
        self.dependants: dict[Node, list[Node]] = {node: [] for node in in_order}
        for node, needs in self.needs.items():
            for dependency in node.dependencies:
                if upstream := by_name.get(dependency.activity.lower()):
                    needs[upstream] = needs.get(upstream, ANY_OUTCOME) & _meeting(dependency.conditions)
                    self.dependants[upstream].append(node)

    @classmethod
    def worth_advice(cls, in_order: list[Node]) -> "Flow | None":
        """Most lists have only success edges, which cannot conflict or catch anything."""
        is_plain = not any(map(always_fails, in_order)) and all(
            dependency.conditions == ("Succeeded",) for node in in_order for dependency in node.dependencies
        )
        return None if is_plain or len(in_order) > MOST_ACTIVITIES else cls(in_order)


def always_fails(node: Node) -> bool:
    return node.type.lower() == Fail.__name__.lower() and not node.switched_off


def listed(phrases: list[str], conjunction: str) -> str:
    if len(phrases) > _MOST_NAMED + 1:
        phrases = [*phrases[:_MOST_NAMED], f"{len(phrases) - _MOST_NAMED} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def named(nodes: list[Node], conjunction: str) -> str:
    return listed([f'"{node.name}"' for node in nodes], conjunction)


@lru_cache
def _meeting(conditions: tuple[str, ...]) -> Outcomes:
    return frozenset(outcome for outcome, met in CONDITIONS_MET.items() if not met.isdisjoint(conditions))

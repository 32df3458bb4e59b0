"""Dependencies between activities, and which activities come before which."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from runtime.authoring.checks.ordering import order
from runtime.authoring.checks.report import Report
from runtime.documents.pipelines import CONDITIONS, Node, top_level, walk


class Edges:
    """Checks a pipeline's edges as they are added, one list of siblings at a time."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.by_name: dict[str, Node] = {}
        self._needs: dict[Node, dict[Node, int]] = {}
        self._order: list[Node] = []
        for node in walk(top_level(report.resource)):
            if node.name and (first := self.by_name.setdefault(node.name.lower(), node)) is not node:
                message = f'Another activity is called "{first.name}". Names are unique, whatever their case.'
                report.add("duplicate-name", (*node.path, "name"), message)

    def add(self, siblings: list[Node]) -> list[Node]:
        """Gives each after those that it depends on, or nothing if their edges are wrong."""
        known_problems = len(self.report.problems)
        by_name = {node.name.lower(): node for node in siblings}
        for node in siblings:
            self._needs[node] = dict(self._upstream(node, by_name))
        ordered, cycles = order(siblings, self._needs.__getitem__, attrgetter("name"))
        for node, upstream, cycle in cycles:
            message = f"These wait for each other, so none can start: {cycle}. Remove one dependency."
            self.report.add("cycle", (*node.path, "dependsOn", self._needs[node][upstream]), message)
        if not cycles:
            self._order += ordered
        is_sound = len(self.report.problems) == known_problems and len(by_name) == len(siblings)
        return ordered if is_sound else []

    def unordered(self, pairs: set[tuple[Node, Node]]) -> set[tuple[Node, Node]]:
        """Those pairs of siblings whose first is not an ancestor of their second, cycles aside."""
        asked: dict[Node, list[Node]] = defaultdict(list)
        bits: dict[Node, int] = {}
        for earlier, later in pairs:
            if earlier not in self._needs[later]:
                asked[earlier].append(later)
                bits.setdefault(later, len(bits))
        # One pass answers for every pair: each activity hands upstream the askers that come after it.
        descendants: dict[Node, int] = defaultdict(int)
        found: set[tuple[Node, Node]] = set()
        for node in reversed(self._order):
            after = descendants.pop(node, 0)
            found.update((node, later) for later in asked.get(node, ()) if not after >> bits[later] & 1)
            if node in bits:
                after |= 1 << bits[node]
            for upstream in self._needs[node]:
                descendants[upstream] |= after
        return found

    def _upstream(self, node: Node, siblings: dict[str, Node]) -> Iterator[tuple[Node, int]]:
        report = self.report
        for index, dependency in enumerate(node.dependencies):
            path, name = (*node.path, "dependsOn", index), dependency.activity
            if not set(dependency.conditions).issubset(CONDITIONS):
                message = f"Each condition must be one of {', '.join(CONDITIONS)}."
                report.add("invalid-condition", (*path, "dependencyConditions"), message)
            if not name:
                continue
            upstream = siblings.get(name.lower())
            if upstream is node:
                report.add("cycle", path, "It depends on itself. Remove the dependency.")
            elif upstream:
                yield upstream, index
            elif name.lower() in self.by_name:
                message = f'It depends on "{name}", which is in another list of activities.'
                report.add(
                    "unknown-dependency", path, f"{message} An edge cannot enter or leave a container."
                )
            else:
                fix = report.suggest(name, (each.name for each in siblings.values() if each is not node))
                message = f'It depends on "{name}", and there is no such activity.'
                report.add("unknown-dependency", path, message + (fix or " Remove the dependency."))

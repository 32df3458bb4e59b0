"""Finding a site in a stored run: the attempts around it, and when it was reached."""

from collections.abc import Iterator

from runtime.authoring.assisting.recordings import Recording
from runtime.authoring.assisting.sites import Site, activities_of, declaration_of, loops_around
from runtime.documents.pipelines import Node, top_level, walk
from runtime.engine.records import ActivityRecord


class Moment:
    """Attempts are numbered in the order of starting, so a number is a moment in the run."""

    def __init__(self, site: Site, recording: Recording) -> None:
        self.site = site
        self.recording = recording
        self._ran = activities_of(recording.pipeline)
        self._ends: dict[Node, int] = {}

    def as_it_ran(self, node: Node) -> Node | None:
        return self._ran.get(node.name.lower())

    def attempt(self, node: Node) -> ActivityRecord | None:
        """Its last, in the chosen iteration of each loop that it shares with the site."""
        return next(self._attempts([node], node), None)

    def number(self) -> int:
        """That of the first attempt which the site's expression came too early to see."""
        node = self.site.node
        if node is None:
            return max(map(self._end, top_level(self.site.resource)), default=0)
        is_tested_after_a_pass = declaration_of(node).repeats == "per pass" and self.site.key == "expression"
        return self._end(node) if is_tested_after_a_pass else self._start(node)

    def _start(self, node: Node) -> int:
        """For an activity that the run did not have, as soon as it could have started."""
        if attempt := self.attempt(node):
            return attempt.number
        known = activities_of(self.site.resource)
        upstream = [found for each in node.dependencies if (found := known.get(each.activity.lower()))]
        if upstream or node.parent is None:
            return max(map(self._end, upstream), default=0)
        siblings = [each for branch in node.parent.branches.values() for each in branch]
        first = min((each.number for each in self._attempts(siblings, node)), default=None)
        return first or self._start(node.parent)

    def _end(self, node: Node) -> int:
        if node not in self._ends:
            self._ends[node] = 0  # Dependencies may be drawn in a circle.
            last = next(self._attempts(list(walk([node])), node), None)
            self._ends[node] = last.number + 1 if last else self._start(node)
        return self._ends[node]

    def _attempts(self, nodes: list[Node], beside: Node) -> Iterator[ActivityRecord]:
        indexes = [self.site.iteration_of(each) for each in loops_around(beside) if each in self.site.loops]
        names = [ran.name for node in nodes if (ran := self.as_it_ran(node))]
        return self.recording.attempts(names, ".".join(map(str, indexes)))

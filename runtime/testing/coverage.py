"""Which activities tests have run, and which edges they have followed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from typing_extensions import TypedDict

from runtime.documents.pipelines import CONDITIONS_MET, top_level, walk
from runtime.documents.resources import Resource
from runtime.engine.records import ActivityRecord


class ActivityCoverage(TypedDict):
    name: str
    covered: bool
    onlyPinned: bool


class EdgeCoverage(TypedDict):
    source: str
    target: str
    condition: str
    covered: bool


class PipelineCoverage(TypedDict):
    """Inactive activities do not count."""

    pipeline: str
    activities: list[ActivityCoverage]
    edges: list[EdgeCoverage]


@dataclass
class Coverage:
    """Of one pipeline. Names are in lower case."""

    pipeline: Resource
    origins: defaultdict[str, set[str | None]] = field(default_factory=lambda: defaultdict(set))
    edges: set[tuple[str, str, str]] = field(default_factory=set)

    def add_run(self, attempts: Iterable[ActivityRecord]) -> None:
        nodes = {node.name.lower(): node for node in walk(top_level(self.pipeline))}
        last = {(each.iterations, each.name.lower()): each for each in attempts}
        for (iterations, key), attempt in last.items():
            if attempt.status in ("Skipped", "Inactive"):
                continue
            self.origins[key].add(attempt.origin)
            for dependency in nodes[key].dependencies:
                source = dependency.activity.lower()
                met = CONDITIONS_MET[nodes[source].outcome(last[iterations, source].status)]
                self.edges.update((source, key, each) for each in dependency.conditions if each in met)

    def merge(self, other: "Coverage") -> None:
        for key, origins in other.origins.items():
            self.origins[key] |= origins
        self.edges |= other.edges

    def to_json(self) -> PipelineCoverage:
        nodes = [node for node in walk(top_level(self.pipeline)) if not node.switched_off]
        origins = [(node.name, self.origins[node.name.lower()]) for node in nodes]
        return {
            "pipeline": self.pipeline.name,
            "activities": [
                {"name": name, "covered": bool(each), "onlyPinned": each == {"pinned"}}
                for name, each in origins
            ],
            "edges": [
                {
                    "source": dependency.activity,
                    "target": node.name,
                    "condition": condition,
                    "covered": (dependency.activity.lower(), node.name.lower(), condition) in self.edges,
                }
                for node in nodes
                for dependency in node.dependencies
                for condition in dependency.conditions
            ],
        }

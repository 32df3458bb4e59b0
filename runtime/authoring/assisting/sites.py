"""Where an expression stands, and so what it may read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from runtime.activities import REGISTRY
from runtime.authoring.checks import links, reads
from runtime.authoring.checks.edges import Edges
from runtime.authoring.checks.report import Report
from runtime.authoring.problems import Problem
from runtime.documents.lenient import object_at, replaced
from runtime.documents.parameters import is_secure
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import Resource
from runtime.documents.secure import has_policy, secure_arguments, secure_strings
from runtime.documents.snapshot import Snapshot
from runtime.engine.activity import Activity
from runtime.expressions import JsonObject, JsonPath, Read


@dataclass(frozen=True, eq=False)
class Site:
    snapshot: Snapshot
    resource: Resource
    node: Node | None = None
    path: JsonPath = ()
    """From the root of the activity, or else of the document."""
    iterations: Mapping[str, int] = field(default_factory=dict)
    """By a loop's lower-case name."""

    @property
    def key(self) -> str | int | None:
        """The field of `typeProperties` in which it stands."""
        return self.path[1] if len(self.path) > 1 and self.path[0] == "typeProperties" else None

    @property
    def is_secure(self) -> bool:
        """Whether a run would mask this field, whatever it reads."""
        if self.node and has_policy(self.node, "secureInput"):
            return True
        root = self.node.path if self.node else ()
        path = (*root, *self.path)
        document = replaced(self.resource.document, path, "") if self.path else {}
        hidden = [
            *secure_strings(object_at(document, *root), root),
            *secure_arguments(document, self.resource.references, self.snapshot),
        ]
        return any(path[: len(each)] == each for each in hidden)

    @property
    def secure_globals(self) -> list[str]:
        values = self.snapshot.global_parameters
        return [
            *(name for name, value in values.items() if any(secure_strings(value))),
            *(
                name
                for factory in self.snapshot.of_kind("factory")
                for name, declaration in object_at(factory.properties, "globalParameters").items()
                if is_secure(declaration)
            ),
        ]

    @property
    def loops(self) -> list[Node]:
        return loops_around(self.node) if self.node else []

    def iteration_of(self, loop: Node) -> int:
        return self.iterations.get(loop.name.lower(), 0)

    def declared(self, section: str) -> JsonObject:
        return object_at(self.resource.properties, section)

    @cached_property
    def ancestors(self) -> list[Node]:
        """The activities that may be read here."""
        if self.node is None:
            return []
        nodes = list(activities_of(self.resource).values())
        refused = self.problems([Read("activity", node.name, False, None, "", "") for node in nodes])
        return [node for index, node in enumerate(nodes) if index not in refused]

    def problems(self, found: list[Read]) -> dict[int, Problem]:
        """What validation would say of these reads if they stood here, by their indexes."""
        report = Report(self.resource, relaxed=True)
        place = (*(self.node.path if self.node else ()), *self.path)
        # The last step of each path tells whose problem it is.
        uses = [reads.Use(read, (*place, index), self.node) for index, read in enumerate(found)]
        reads.check_names(report, uses)
        if self.resource.kind == "pipeline":
            reads.check_activity_reads(report, uses, _edges(self.resource))
            needed = (use for use in uses if use.read.kind == "globalParameter" and not use.read.optional)
            links.check_global_parameters(report, needed, self.snapshot)
        return {int(problem.field[-1]): problem for problem in report.problems if problem.field}


def activities_of(pipeline: Resource) -> Mapping[str, Node]:
    """By lower-case name."""
    return _edges(pipeline).by_name


def declaration_of(node: Node) -> type[Activity]:
    return REGISTRY.get(node.type) or Activity


def loops_around(node: Node) -> list[Node]:
    """Outermost first."""
    return [each for each in node.containers() if declaration_of(each).repeats][::-1]


@lru_cache(maxsize=16)
def _edges(pipeline: Resource) -> Edges:
    edges, nodes = Edges(Report(pipeline, relaxed=True)), top_level(pipeline)
    for siblings in (nodes, *(branch for node in walk(nodes) for branch in node.branches.values())):
        edges.add(siblings)
    return edges

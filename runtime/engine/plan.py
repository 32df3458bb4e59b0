"""A pipeline compiled for the interpreter, once for each version of its file."""

from functools import cached_property, lru_cache

from runtime.documents.lenient import at, object_at, replaced
from runtime.documents.pipelines import Node, top_level
from runtime.documents.references import Reference, find_references
from runtime.documents.resources import Resource
from runtime.documents.secure import has_policy, secure_strings
from runtime.engine.activity import Activity, OutsideActivity, Registry
from runtime.engine.system import OF_ONE_RUN
from runtime.expressions import (
    Expression,
    JsonObject,
    JsonPath,
    Template,
    compile_expression,
    find_expressions,
    is_dynamic,
)


class Step:
    """One activity. Its expressions compile on first use, so one that never runs costs nothing."""

    def __init__(self, node: Node, registry: Registry) -> None:
        self.node = node
        self.name = node.name
        self.key = node.name.lower()
        self.declaration = registry.get(node.type)
        self.type = self.declaration.__name__ if self.declaration else node.type
        self.mark = node.outcome("Inactive")
        self.secure_input = has_policy(node, "secureInput")
        self.secure_output = has_policy(node, "secureOutput")
        self.touches_outside = bool(self.declaration and issubclass(self.declaration, OutsideActivity))
        self.needs: list[tuple[Step, tuple[str, ...]]] = []
        self.dependants: list[Step] = []
        self._registry = registry

    @cached_property
    def written(self) -> JsonObject:
        """The fields that are evaluated before the activity starts, as they were written."""
        held_back = {branch[0] for branch in self.node.branches}.union(_deferred_keys(self.declaration))
        beside = self.declaration.beside if self.declaration else ()
        fields = self.node.properties | {key: self.node.definition.get(key) for key in beside}
        return {
            key: value
            for key, value in fields.items()
            if key not in held_back and (value is not None or key in self.node.properties)
        }

    @cached_property
    def template(self) -> Template:
        return Template(self.written)

    @cached_property
    def policy(self) -> Template:
        written = object_at(self.node.definition, "policy")
        keys = self.declaration.policy_keys if self.declaration else ()
        return Template({key: written[key] for key in keys if written.get(key) not in (None, "")})

    @cached_property
    def held_back(self) -> JsonObject:
        """The other fields: inner activities as graphs, and expressions that the activity evaluates itself."""
        properties = self.node.properties
        for branch, graph in self._graphs.items():
            properties = replaced(properties, branch, graph)
        graphs = {str(key): properties[str(key)] for key, *_ in self.node.branches}
        deferred = (key for key in _deferred_keys(self.declaration) if key in properties)
        return graphs | {key: Template(properties[key]) for key in deferred}

    @cached_property
    def inner(self) -> list["Step"]:
        """Those directly inside it, in any branch."""
        return [step for graph in self._graphs.values() for step in graph.steps]

    @cached_property
    def _graphs(self) -> dict[JsonPath, "Graph"]:
        return {branch: Graph(nodes, self._registry) for branch, nodes in self.node.branches.items()}

    @cached_property
    def expressions(self) -> list[tuple[JsonPath, Expression]]:
        """Each expression in `written`, with the place that its value takes."""
        return [
            (path[:-1] if is_dynamic(at(self.written, *path[:-1])) else path, compile_expression(text))
            for path, text in find_expressions(self.written)
        ]

    @cached_property
    def reads_own_run(self) -> bool:
        names = {None, *map(str.lower, OF_ONE_RUN)}
        reads = (read for _, expression in self.expressions for read in expression.reads)
        return any(read.kind == "system" and (read.name and read.name.lower()) in names for read in reads)

    @cached_property
    def ancestors(self) -> set[str]:
        """The keys of all that it depends on, at any distance."""
        found, seen = [self], set[str]()
        for step in found:
            found += (upstream for upstream, _ in step.needs if upstream.key not in seen)
            seen.update(upstream.key for upstream, _ in step.needs)
        return seen

    @cached_property
    def secure_strings(self) -> list[JsonPath]:
        return list(secure_strings(self.written))

    @cached_property
    def references(self) -> list[Reference]:
        return list(find_references(self.written))

    @cached_property
    def may_be_secure(self) -> bool:
        """Whatever it reads. What it refers to may declare a parameter as secure."""
        return bool(self.secure_input or self.secure_output or self.secure_strings or self.references)


class Graph:
    """A list of activities and the edges between them. Validation has ruled out cycles and unknown names."""

    def __init__(self, nodes: list[Node], registry: Registry) -> None:
        self.steps = [Step(node, registry) for node in nodes]
        by_name = {step.key: step for step in self.steps}
        for step in self.steps:
            for dependency in step.node.dependencies:
                if upstream := by_name.get(dependency.activity.lower()):
                    step.needs.append((upstream, dependency.conditions))
                    upstream.dependants.append(step)
        self.roots = [step for step in self.steps if not step.needs]
        self.leaves = [step for step in self.steps if not step.dependants]
        self.forks = len(self.roots) > 1 or any(len(step.dependants) > 1 for step in self.steps)


NO_ACTIVITIES = Graph([], Registry())


@lru_cache(maxsize=512)
def plan(pipeline: Resource, registry: Registry) -> Graph:
    return Graph(top_level(pipeline), registry)


@lru_cache
def _deferred_keys(declaration: type[Activity] | None) -> list[str]:
    fields = declaration.model_fields.items() if declaration else ()
    return [field.alias or name for name, field in fields if field.annotation is Template]

"""Expressions: their syntax, and whether what they read exists where they stand."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from runtime.activities import REGISTRY
from runtime.authoring.checks.edges import Edges
from runtime.authoring.checks.report import Report, Severity
from runtime.authoring.roles import repeats
from runtime.documents.lenient import at, object_at
from runtime.documents.pipelines import Node, owner
from runtime.documents.places import expressions_of
from runtime.documents.resources import label
from runtime.engine.plan import Step
from runtime.engine.system import SystemVariables
from runtime.expressions import ExpressionError, JsonPath, Read, compile_expression, is_dynamic

ADF_MAX_EXPRESSION = 8192
# What each kind of read needs around it, where that is not a pipeline.
_HOMES = ("dataset", "linkedService", "trigger")
_SYSTEM = {name.lower(): name for name in SystemVariables.__annotations__}


@dataclass(frozen=True)
class Use:
    read: Read
    path: JsonPath
    node: Node | None

    @property
    def severity(self) -> Severity:
        """A user property is only a label for monitoring."""
        return _severity(self.node, self.path)

    @property
    def key(self) -> str | int | None:
        """The field of `typeProperties` in which it stands."""
        inside = self.path[len(self.node.path) :] if self.node else ()
        return inside[1] if len(inside) > 1 and inside[0] == "typeProperties" else None


def check_syntax(report: Report) -> Iterator[Use]:
    """Reports the expressions that do not compile, and gives what the others read."""
    resource = report.resource
    for path, text in expressions_of(resource):
        node = owner(resource, path)
        if node and node.switched_off:
            continue
        if is_dynamic(at(resource.document, *path[:-1])):
            path = path[:-1]
        # The limit is on one expression, and text with @{...} in it may hold many.
        if len(text) > ADF_MAX_EXPRESSION and not text.startswith("@{") and text.startswith("@"):
            report.add("limit", path, f"ADF allows an expression {ADF_MAX_EXPRESSION:,} characters.", "limit")
        try:
            reads = compile_expression(text).reads
        except ExpressionError as error:
            # A linked service's text is often a password, whatever its type says.
            cause = (
                "to start text with a literal @, write @@."
                if resource.kind == "linkedService"
                else str(error)
            )
            place = (
                ""
                if error.position is None or "at character" in cause
                else f" at character {error.position + 1}"
            )
            report.add(
                "expression-syntax", path, f"The expression is wrong{place}: {cause}", _severity(node, path)
            )
        else:
            yield from (
                Use(read, path, node) for read in {(each.kind, each.source): each for each in reads}.values()
            )


def check_names(report: Report, uses: list[Use]) -> None:
    """Parameters and variables are declared, and each function has around it what it needs."""
    resource = report.resource
    sections = {"parameter": "parameters", "variable": "variables"} if resource.kind == "pipeline" else {}
    if resource.kind in ("dataset", "linkedService"):
        sections = {resource.kind: "parameters"}
    declared = {
        kind: {name.lower(): name for name in object_at(resource.properties, section)}
        for kind, section in sections.items()
    }
    for use in uses:
        kind, name = use.read.kind, use.read.name
        home = kind if kind in _HOMES else "pipeline"
        if home != resource.kind:
            message = f"{use.read.source} belongs in a {label(home)}. Pass its value in through a parameter."
            report.add("out-of-scope", use.path, message, "warning")
        elif kind == "system" and name and name.lower() not in _SYSTEM and not use.read.optional:
            # Only a warning, since Azure has a few more than it documents.
            message = f'There is no system variable "{name}".{report.suggest(name, _SYSTEM.values())}'
            report.add("unknown-system-variable", use.path, message, "warning")
        elif kind == "item" and use.node and not _has_item(use, use.node):
            message = "item() has no value here. Move the activity into a loop over items."
            report.add("item-outside-loop", use.path, message, use.severity)
        elif (
            kind in declared
            and name is not None
            and not use.read.optional
            and name.lower() not in declared[kind]
        ):
            noun = sections[kind].removesuffix("s")
            fix = report.suggest(name, declared[kind].values()) or f" Add it to the {label(home)}'s {noun}s."
            report.add(f"unknown-{noun}", use.path, f'There is no {noun} "{name}".{fix}', use.severity)


def check_activity_reads(report: Report, uses: list[Use], edges: Edges) -> None:
    """An activity reads only those that have ended when it starts."""
    must_precede: dict[tuple[Node, Node], list[Use]] = defaultdict(list)
    for use in uses:
        name = use.read.name
        if use.read.kind != "activity" or name is None or use.node is None:
            continue
        target = edges.by_name.get(name.lower())
        if target is None:
            fix = report.suggest(name, (node.name for node in edges.by_name.values()))
            report.add("unknown-activity", use.path, f'There is no activity "{name}".{fix}', use.severity)
            continue
        earlier, later = _apart(target, use.node)
        if loop := next((node for node in earlier[:-1] if repeats(node) == "per item"), None):
            message = (
                f'"{name}" runs once for each item of "{loop.name}", and cannot be read from outside it.'
            )
            report.add(
                "not-an-ancestor", use.path, f"{message} Append its results to a variable.", use.severity
            )
        elif use.node in earlier[:-1] and _is_tested_after_each_pass(use, use.node):
            continue
        elif earlier[0] is later[0] or earlier[0].path[:-1] != later[0].path[:-1]:
            message = f'"{name}" cannot have ended when this is evaluated, so it cannot be read here.'
            report.add("not-an-ancestor", use.path, message, use.severity)
        else:
            must_precede[earlier[0], later[0]].append(use)
    unordered = edges.unordered(set(must_precede))
    for (first, second), readers in must_precede.items():
        for use in readers if (first, second) in unordered else ():
            message = (
                f'"{use.read.name}" may not have ended yet. Make "{second.name}" depend on "{first.name}".'
            )
            report.add("not-an-ancestor", use.path, message, use.severity)


def _apart(one: Node, other: Node) -> tuple[list[Node], list[Node]]:
    """The ways down to two nodes, less the containers that are around both."""
    ways = [[node, *node.containers()][::-1] for node in (one, other)]
    shared = sum(a is b for a, b in zip(ways[0][:-1], ways[1][:-1], strict=False))
    return ways[0][shared:], ways[1][shared:]


def _is_tested_after_each_pass(use: Use, node: Node) -> bool:
    return repeats(node) == "per pass" and use.key is not None and use.key not in Step(node, REGISTRY).written


def _has_item(use: Use, node: Node) -> bool:
    declaration = REGISTRY.get(node.type)
    is_own = declaration is not None and use.key in declaration.item_keys
    return is_own or any(repeats(container) == "per item" for container in node.containers())


def _severity(node: Node | None, path: JsonPath) -> Severity:
    return "warning" if node and path[len(node.path) :][:1] == ("userProperties",) else "error"

"""Where in a resource text is evaluated. Elsewhere, as in a description, @ is only text."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import Resource
from runtime.expressions import (
    ExpressionError,
    Json,
    JsonPath,
    Read,
    compile_expression,
    find_expressions,
    is_dynamic,
)

_EVALUATED_IN_ACTIVITIES: tuple[str, ...] = (
    "linkedServiceName",
    "inputs",
    "outputs",
    "policy",
    "userProperties",
)
# Fabric and Synapse keep these beside typeProperties.
_EVALUATED_IN_ACTIVITIES += ("externalReferences", "linkedService", "connectionSettings", "sqlPool")
_EVALUATED_BY_KIND = {
    "dataset": ("typeProperties", "linkedServiceName"),
    "linkedService": ("typeProperties", "connectVia"),
    "trigger": ("pipelines", "pipeline"),
}


def expressions_of(resource: Resource) -> Iterator[tuple[JsonPath, str]]:
    """Each string that holds an expression, with its path from the document's root."""
    if resource.kind == "pipeline":
        places = [place for node in walk(top_level(resource)) for place in _places(node)]
    else:
        keys = [*_EVALUATED_BY_KIND.get(resource.kind, ())]
        # These may be an expression as a whole, but a column's name is only text.
        keys += [key for key in ("schema", "structure") if is_dynamic(resource.properties.get(key))]
        places = [(("properties", key), resource.properties.get(key)) for key in keys]
    for place, value in places:
        # Most places have none, and this is far quicker than the walk.
        if b"@" in orjson.dumps(value):
            yield from (((*place, *path), text) for path, text in find_expressions(value))


def reads_of(resource: Resource) -> Iterator[tuple[JsonPath, Read]]:
    """What those strings read. One that does not compile is left for validation to report."""
    for path, text in expressions_of(resource):
        with suppress(ExpressionError):
            yield from ((path, read) for read in compile_expression(text).reads)


def _places(node: Node) -> Iterator[tuple[JsonPath, Json]]:
    inner = {branch[0] for branch in node.branches}
    for key, value in node.properties.items():
        if key not in inner:
            yield (*node.path, "typeProperties", key), value
    for key in _EVALUATED_IN_ACTIVITIES:
        if value := node.definition.get(key):
            yield (*node.path, key), value

"""What a pipeline's expressions read and where, so that each read can be rewritten."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from runtime.documents.lenient import at
from runtime.documents.pipelines import Node, owner
from runtime.documents.places import expressions_of
from runtime.documents.resources import Resource
from runtime.expressions import ExpressionError, JsonPath, Read, syntax
from runtime.expressions.reads import find_reads


@dataclass(frozen=True, eq=False)
class Use:
    read: Read
    call: syntax.Call
    path: JsonPath
    node: Node

    @property
    def name(self) -> str:
        return (self.read.name or "").lower()

    @property
    def end(self) -> int:
        """Where `read.source` ends."""
        return self.call.start + len(self.read.source)

    @property
    def first_key(self) -> str:
        """In lower case, the property that is read of the call's value, if it is a literal."""
        key = self.call.steps[0].key if self.call.steps else None
        return key.value.lower() if isinstance(key, syntax.Literal) and isinstance(key.value, str) else ""


Rewrites = Mapping[Use, tuple[int, str]]
"""The text that replaces each read, from its start to the given position."""


def uses_of(pipeline: Resource) -> Iterator[Use]:
    for path, text in expressions_of(pipeline):
        try:
            tree = syntax.parse(text)
        except ExpressionError:
            continue  # It fails the same way wherever it stands.
        node = owner(pipeline, path)
        assert node
        for call in _calls(tree):
            whole = text[call.start : call.steps[-1].end if call.steps else call.end]
            yield from (Use(read, call, path, node) for read in find_reads(call, text) if read.chain == whole)


def rewrite(pipeline: Resource, rewrites: Rewrites) -> None:
    by_place: dict[JsonPath, list[Use]] = defaultdict(list)
    for use in rewrites:
        by_place[use.path].append(use)
    for path, uses in by_place.items():
        text = at(pipeline.document, *path)
        for use in sorted(uses, key=lambda each: -each.call.start):
            end, new = rewrites[use]
            text = text[: use.call.start] + new + text[end:]
        at(pipeline.document, *path[:-1])[path[-1]] = text


def _calls(node: syntax.Node | syntax.Interpolation) -> Iterator[syntax.Call]:
    if isinstance(node, syntax.Interpolation):
        for part in node.parts:
            yield from _calls(part)
    elif isinstance(node, syntax.Call):
        yield node
        for child in (*node.arguments, *(step.key for step in node.steps)):
            yield from _calls(child)

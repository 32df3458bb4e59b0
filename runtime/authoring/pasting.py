"""Pasting activities into a pipeline, with the parameters and variables that they need."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count

from runtime.authoring.catalog import ActivityType, Catalog
from runtime.authoring.renaming import renamed_reads
from runtime.authoring.roles import VARIABLE_FIELD, appends, variable_written_by
from runtime.authoring.usages import fields_naming
from runtime.documents.lenient import at, list_at, object_at, replaced, text_at
from runtime.documents.names import MAX_ACTIVITY_NAME
from runtime.documents.parameters import declared_type, is_secure
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.places import reads_of
from runtime.documents.resources import Resource
from runtime.documents.text import DocumentError
from runtime.expressions import (
    Json,
    JsonObject,
    JsonPath,
    Read,
    is_dynamic,
)

_TYPES_OF_VALUES: dict[type, str] = {bool: "Boolean", int: "Integer", list: "Array"}


@dataclass(frozen=True)
class Pasted:
    activities: list[JsonObject]
    """As they are in `document`."""
    declared: dict[str, JsonObject]
    """The parameters and variables that were added, by section."""
    document: JsonObject
    refusal: str | None
    """Why the nesting rules do not allow `document`."""


def paste(
    pipeline: Resource, copied: JsonObject, catalog: Catalog, container: str | None, branch: JsonPath = ()
) -> Pasted:
    """`copied` has the shape of a pipeline's `properties`. `branch` is the path of a list in the container."""
    types = {each.type.lower(): each for each in catalog.activities}
    path, around = _destination(pipeline, container, branch, types)
    copy = _Copy(copied, types)
    present = list(walk(top_level(pipeline)))
    copy.drop_edges_except_from({node.name.lower() for node in present if node.path[:-1] == path})
    copy.avoid_names({node.name.lower() for node in present})
    document, declared = pipeline.document, {}
    for kind in ("parameter", "variable"):
        section = ("properties", f"{kind}s")
        existing = object_at(document, *section)
        if added := copy.declarations_missing_from(existing, kind):
            declared[f"{kind}s"] = added
            document = replaced(document, section, existing | added)
    activities = [node.definition for node in top_level(copy.resource)]
    document = replaced(document, path, [*list_at(document, *path), *activities])
    return Pasted(activities, declared, document, next(copy.refusals(around), None))


def _destination(
    pipeline: Resource, container: str | None, branch: JsonPath, types: dict[str, ActivityType]
) -> tuple[JsonPath, list[Node]]:
    """The path of the list to paste into, and the containers around it."""
    if container is None:
        return ("properties", "activities"), []
    for node in walk(top_level(pipeline)):
        if node.name == container:
            written = [("typeProperties", *each) for each in node.branches]
            if branch in written + _declared_branches(node, types):
                return (*node.path, *branch), [node, *node.containers()]
    raise DocumentError(f'The pipeline "{pipeline.name}" has no container "{container}" with such a branch.')


def _declared_branches(node: Node, types: dict[str, ActivityType]) -> list[JsonPath]:
    fields = declaration.fields if (declaration := types.get(node.type.lower())) else []
    return [tuple(each.path) for each in fields if each.widget == "activities"]


class _Copy:
    """What was copied, as a pipeline of its own that is changed in place until it fits."""

    def __init__(self, copied: JsonObject, types: dict[str, ActivityType]) -> None:
        self.types = types
        self.resource = Resource("pipeline", "", b"", {"properties": deepcopy(copied)})
        self.nodes = list(walk(top_level(self.resource)))
        given = list_at(copied, "activities")
        if not given or not all(text_at(each, "type") for each in given):
            raise DocumentError('There is nothing to paste: expected "activities", each with a "type".')

    def drop_edges_except_from(self, siblings: set[str]) -> None:
        nodes = top_level(self.resource)
        known = siblings | {node.name.lower() for node in nodes}
        for node in nodes:
            if node.dependencies:
                edges = node.definition["dependsOn"]
                edges[:] = [edge for edge in edges if text_at(edge, "activity").lower() in known]

    def avoid_names(self, taken: set[str]) -> None:
        # A new name must not catch a reference to something that was not copied.
        reserved = taken | self._names_read("activity") | {node.name.lower() for node in self.nodes}
        seen: set[str] = set()
        for node in self.nodes:
            name = node.name.lower()
            if not name or name in taken or name in seen:
                new = node.definition["name"] = _reserve(node.name or node.type or "Activity", reserved)
                if name and name not in seen:
                    self._rename("activity", node.name, new)
            seen.add(name)

    def declarations_missing_from(self, existing: JsonObject, kind: str) -> JsonObject:
        """One that exists is shared, unless its type differs. Then the copy gets one under another name."""
        here = {name.lower(): each for name, each in existing.items()}
        brought = {
            name.lower(): (name, each)
            for name, each in object_at(self.resource.properties, f"{kind}s").items()
        }
        needed = {name.lower(): (name, guess) for name, guess in self._needs(kind)}
        reserved = {*here, *brought, *needed}
        missing = {}
        for key, (spelling, guess) in needed.items():
            name, declaration = brought.get(key, (spelling, guess))
            if key not in here:
                if declaration:
                    missing[name] = declaration
            elif key in brought and _type_of(declaration) != _type_of(here[key]):
                new = _reserve(name, reserved)
                self._rename(kind, name, new)
                missing[new] = declaration
        return missing

    def refusals(self, around: Sequence[Node]) -> Iterator[str]:
        if any(container.switched_off for container in around):
            return
        for node in self.nodes:
            if not node.switched_off and (declaration := self.types.get(node.type.lower())):
                reasons = {type_.lower(): why for type_, why in declaration.forbidden_inside.items()}
                yield from filter(None, (reasons.get(container.type.lower()) for container in around))

    def _needs(self, kind: str) -> Iterator[tuple[str, Json]]:
        """Each name in use, with a declaration that would do if none was copied. Later ones know better."""
        for read in sorted(self._reads(kind), key=lambda each: not each.optional):
            if read.name:
                yield read.name, None if read.optional else {"type": "String"}
        writers = filter(variable_written_by, self.nodes if kind == "variable" else ())
        for node in sorted(writers, key=lambda each: _type_written_by(each) != "String"):
            if not is_dynamic(name := text_at(node.definition, *VARIABLE_FIELD)):
                yield name, {"type": _type_written_by(node)}

    def _reads(self, kind: str) -> Iterator[Read]:
        return (read for _, read in reads_of(self.resource) if read.kind == kind)

    def _names_read(self, kind: str) -> set[str]:
        return {read.name.lower() for read in self._reads(kind) if read.name}

    def _rename(self, kind: str, old: str, new: str) -> None:
        fields = ((path, new) for path in fields_naming(self.resource, kind, old))
        for path, text in [*renamed_reads(self.resource, kind, old, new), *fields]:
            at(self.resource.document, *path[:-1])[path[-1]] = text


def _type_of(declaration: Json) -> tuple[str | None, bool]:
    """A secure parameter that became a plain one would show in every run."""
    return declared_type(declaration), is_secure(declaration)


def _type_written_by(node: Node) -> str:
    return "Array" if appends(node) else _TYPES_OF_VALUES.get(type(node.properties.get("value")), "String")


def _reserve(name: str, reserved: set[str]) -> str:
    """`name_copy1` or the next that is free, as ADF names them."""
    stem = re.sub(r"_copy\d+$", "", name)
    suffixes = (f"_copy{number}" for number in count(1))
    candidates = (stem[: MAX_ACTIVITY_NAME - len(suffix)] + suffix for suffix in suffixes)
    free = next(each for each in candidates if each.lower() not in reserved)
    reserved.add(free.lower())
    return free

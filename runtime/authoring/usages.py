"""The places that name a resource, or something inside one."""

import contextlib
from collections.abc import Iterable, Iterator

from runtime.authoring.catalog import catalog
from runtime.documents.lenient import object_at, text_at
from runtime.documents.pipelines import top_level, walk
from runtime.documents.places import expressions_of
from runtime.documents.references import Reference
from runtime.documents.resources import KINDS, Resource, per_resource
from runtime.documents.snapshot import Snapshot
from runtime.documents.text import DocumentError
from runtime.expressions import ExpressionError, JsonPath, compile_expression

Usage = tuple[Resource, JsonPath]

_SECTION_IN_ENVIRONMENTS = {"linkedService": "linkedServices", "globalParameter": "globalParameters"}


def usages(
    snapshot: Snapshot,
    kind: str,
    name: str,
    owner: Resource | None = None,
    environments: Iterable[Resource] = (),
) -> Iterator[Usage]:
    """`kind` is a resource's, "globalParameter", or that of an "activity", "parameter" or "variable" of `owner`."""
    name = name.lower()
    if kind in KINDS:
        yield from ((user, found.path) for user, found in _references(snapshot, (kind, name)))
    elif kind == "globalParameter":
        for resource in snapshot.resources.values():
            yield from _reading(resource, kind, name)
    elif kind not in ("activity", "parameter", "variable"):
        raise DocumentError(f'"{kind}" is not a kind of thing that can be used.')
    elif owner is None:
        raise DocumentError(f"Name the resource that the {kind} is in.")
    else:
        # Other resources read their parameters as dataset().name and linkedService().name.
        yield from _reading(owner, kind if owner.kind == "pipeline" else owner.kind, name)
        naming = {"activity": _depending, "variable": _setting}.get(kind)
        yield from naming(owner, name) if naming else _passing(snapshot, owner, name)
    if section := _SECTION_IN_ENVIRONMENTS.get(kind):
        for environment in environments:
            keys = object_at(environment.document, section)
            yield from ((environment, (section, key)) for key in keys if key.lower() == name)


def _references(snapshot: Snapshot, key: tuple[str, str]) -> Iterator[tuple[Resource, Reference]]:
    for user in snapshot.resources.values():
        yield from ((user, found) for found in user.references if (found.kind, found.name.lower()) == key)


def _reading(resource: Resource, kind: str, name: str) -> Iterator[Usage]:
    return ((resource, path) for path, read in _reads(resource) if (kind, name) in read)


@per_resource
def _reads(resource: Resource) -> list[tuple[JsonPath, set[tuple[str, str]]]]:
    found = []
    for path, text in expressions_of(resource):
        # Validation reports what does not compile.
        with contextlib.suppress(ExpressionError):
            reads = compile_expression(text).reads
            found.append((path, {(read.kind, read.name.lower()) for read in reads if read.name}))
    return found


def _depending(pipeline: Resource, name: str) -> Iterator[Usage]:
    for node in walk(top_level(pipeline)):
        for index, dependency in enumerate(node.dependencies):
            if dependency.activity.lower() == name:
                yield pipeline, (*node.path, "dependsOn", index, "activity")


def _setting(pipeline: Resource, name: str) -> Iterator[Usage]:
    fields = {each.type.lower(): each.fields for each in catalog().activities}
    for node in walk(top_level(pipeline)):
        for field in fields.get(node.type.lower(), ()):
            if field.widget == "variable" and text_at(node.definition, *field.path).lower() == name:
                yield pipeline, (*node.path, *field.path)


def _passing(snapshot: Snapshot, owner: Resource, name: str) -> Iterator[Usage]:
    for caller, reference in _references(snapshot, owner.key):
        passed = reference.arguments(caller.document)
        yield from ((caller, (*reference.arguments_path, key)) for key in passed if key.lower() == name)

"""ADF's folders, which exist only as a path in each resource, copies of resources, and the factory's own file."""

import re
from collections.abc import Iterator

from runtime.documents import text
from runtime.documents.changes import Change, NameTakenError
from runtime.documents.folder import Folder
from runtime.documents.lenient import object_at, text_at
from runtime.documents.resources import LAYOUT, Resource, label
from runtime.documents.snapshot import Snapshot
from runtime.documents.text import DocumentError

KINDS_WITH_FOLDERS = ("pipeline", "dataset", "dataflow", "notebook", "sparkJobDefinition", "sqlscript")


def folder_of(resource: Resource) -> list[str]:
    return _steps(text_at(resource.properties, "folder", "name"))


def move(resource: Resource, folder: str) -> list[Change]:
    if resource.kind not in KINDS_WITH_FOLDERS:
        raise DocumentError(f"ADF has no folders for a {label(resource.kind)}.")
    steps = _steps(folder)
    if steps == folder_of(resource):
        return []
    properties = dict(resource.properties)
    if steps:
        properties["folder"] = object_at(properties, "folder") | {"name": "/".join(steps)}
    else:
        del properties["folder"]
    return [
        Change(resource.kind, resource.name, resource.etag, resource.document | {"properties": properties})
    ]


def move_folder(snapshot: Snapshot, kind: str, folder: str, to: str) -> Iterator[Change]:
    """Gives a folder, with those inside it, another path. One that has that path already takes its contents."""
    old = _steps(folder)
    if not old:
        raise DocumentError("Name the folder to move.")
    for resource in snapshot.of_kind(kind):
        if (steps := folder_of(resource))[: len(old)] == old:
            yield from move(resource, "/".join([to, *steps[len(old) :]]))


def duplicate(folder: Folder, resource: Resource, name: str) -> Iterator[Change]:
    if resource.kind == "factory":
        raise DocumentError("A folder holds one factory, so its file cannot be duplicated.")
    content = text.rewrite(resource.content, resource.document | {"name": name})
    yield Change(resource.kind, name, None, content=content)
    if resource.kind == "pipeline" and (layout := folder.get(LAYOUT, resource.name)):
        left_over = folder.get(LAYOUT, name)
        yield Change(LAYOUT, name, left_over.etag if left_over else None, content=layout.content)


def factory_file(snapshot: Snapshot) -> Change:
    """The factory's own file, for a folder that has none, with a first global parameter."""
    if snapshot.of_kind("factory"):
        raise NameTakenError("The factory has its file already.")
    # Azure's rule for a factory's name, which is stricter than a folder's.
    name = re.sub(r"[^A-Za-z0-9]+", "-", snapshot.name)[:63].strip("-") or "factory"
    parameters = {"parameter1": {"type": "string", "value": ""}}
    return Change("factory", name, None, {"name": name, "properties": {"globalParameters": parameters}})


def _steps(folder: str) -> list[str]:
    return [step.strip() for step in folder.split("/") if step.strip()]

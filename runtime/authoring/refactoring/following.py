"""Pipeline tests name parts of the factory too, and follow a refactoring."""

import re
from collections.abc import Callable, Iterator

from runtime.documents.folder import Folder, usual_file
from runtime.documents.lenient import list_at, object_at, replaced, text_at
from runtime.documents.pipelines import top_level, walk
from runtime.documents.references import find_references
from runtime.documents.resources import TEST, Resource
from runtime.expressions import Json, JsonPath

Respell = Callable[[str, list[str]], str | None]
"""Given an activity's name and iterations in a test, what takes their place if anything does."""

_ITERATIONS = re.compile(r"\[([\d.]+)\]$")


def tests_in(folder: Folder) -> list[Resource]:
    found = (folder.get(TEST, path.stem) for path in sorted(folder.root.glob(usual_file(TEST, "*"))))
    return [test for test in found if test]


def values_naming(test: Resource, kind: str) -> Iterator[JsonPath]:
    """The places whose text is the name of a resource of the kind."""
    if kind == "pipeline":
        yield ("pipeline",)
    elif kind == "dataset":
        rows = list_at(test.document, "expect", "datasets")
        yield from (("expect", "datasets", index, "dataset") for index in range(len(rows)))


def keys_naming(test: Resource, kind: str, owner: Resource | None) -> Iterator[JsonPath]:
    """The objects whose keys are names of the kind: for parameters and variables, those of `owner`."""
    if kind == "linkedService":
        yield from [("sql",), ("environment", "linkedServices")]
    elif kind == "globalParameter":
        yield ("environment", "globalParameters")
    elif owner and kind != "activity":
        for path in values_naming(test, owner.kind):
            if text_at(test.document, *path).lower() == owner.name.lower():
                yield (*path[:-1], "parameters") if kind == "parameter" else ("expect", "variables")


def with_activities_respelt(test: Resource, folder: Folder, pipeline: Resource, respell: Respell) -> Json:
    """The test's document, in which paths such as `Call[37]/Load` may pass through the pipeline at any depth."""

    def respelt(path: str) -> str:
        steps, inside = [], folder.get("pipeline", text_at(test.document, "pipeline"))
        for written in path.split("/"):
            name, *iterations = _ITERATIONS.split(written)
            numbers = iterations[0].split(".") if iterations else []
            steps.append(
                (respell(name, numbers) if inside and inside.key == pipeline.key else None) or written
            )
            inside = inside and _called_by(name, inside, folder)
        return "/".join(steps)

    document = test.document
    for section in (("pins",), ("expect", "activities")):
        if entries := object_at(document, *section):
            document = replaced(document, section, {respelt(path): each for path, each in entries.items()})
    return document


def step(name: str, iterations: list[str]) -> str:
    return f"{name}[{'.'.join(iterations)}]" if iterations else name


def _called_by(name: str, pipeline: Resource, folder: Folder) -> Resource | None:
    nodes = (node for node in walk(top_level(pipeline)) if node.name.lower() == name.lower())
    references = (each for node in nodes for each in find_references(node.properties))
    return next((folder.get("pipeline", each.name) for each in references if each.kind == "pipeline"), None)

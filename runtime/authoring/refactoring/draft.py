"""A pipeline while it is being refactored, and the changes that come of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property

from runtime.authoring.problems import Problem
from runtime.authoring.refactoring.events import Runs
from runtime.authoring.refactoring.outcomes import Outcomes, graph_of
from runtime.authoring.refactoring.placing import Canvas
from runtime.authoring.refactoring.refusal import RefusalError, listed
from runtime.authoring.refactoring.uses import Use, uses_of
from runtime.authoring.validation import problems_for
from runtime.documents import names
from runtime.documents.changes import Change, placing
from runtime.documents.folder import Folder, usual_file
from runtime.documents.lenient import at, list_at, object_at, replaced, text_at
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import LAYOUT, Resource
from runtime.documents.snapshot import MissingResourceError
from runtime.expressions import Json, JsonObject, JsonPath, suggest


@dataclass(frozen=True)
class Selection:
    """Activities of one list."""

    folder: Folder
    pipeline: str
    activities: Sequence[str]
    positions: JsonObject = field(default_factory=dict)
    """By name, where nodes stand that have no stored position."""
    new: JsonObject = field(default_factory=dict)
    """Activities that are not in the file yet, with what they need declared, as in a pipeline's `properties`."""
    into: JsonPath = ()
    """The path of the list that those are meant for. Without `new`, the selected activities move there."""


@dataclass(frozen=True)
class Refactoring:
    changes: list[Change]
    focus: str
    """The activity to select afterwards."""
    notes: list[str]
    """What it does, for whoever is about to accept it."""


class Draft:
    """The nodes' definitions are a copy, to change in place. All else about a node stays as it was read."""

    def __init__(self, selection: Selection) -> None:
        self.folder = selection.folder
        self.snapshot = self.folder.snapshot_for(selection.pipeline)
        self._stored = self.snapshot.require("pipeline", selection.pipeline)
        self._before = _pipeline(self._stored.file, _as_dropped(self._stored, selection))
        self.pipeline = _pipeline(self._stored.file, deepcopy(self._before.document))
        self.nodes = list(walk(top_level(self.pipeline)))
        self.by_name = {node.name.lower(): node for node in self.nodes}
        if twins := [node for node in self.nodes if self.by_name[node.name.lower()] is not node]:
            raise RefusalError(f'Two activities are called "{twins[0].name}". Rename one of them first.')
        self.members = self._members(selection.activities)
        self.inside = set(walk(self.members))
        self.siblings = self.siblings_of(self.members[0])
        self.runs = Runs()
        self._outcomes: dict[JsonPath, Outcomes] = {}
        self._taken = set(self.by_name)
        self._layout = self.folder.get(LAYOUT, self.pipeline.name)
        stored = object_at(self._layout.document, "positions") if self._layout else {}
        if selection.into:  # Where they stood is no place on this canvas.
            stored = {name: spot for name, spot in stored.items() if name not in selection.activities}
        self.positions = stored | selection.positions
        self.canvas = Canvas(self.siblings, self.positions)

    @cached_property
    def uses(self) -> list[Use]:
        return list(uses_of(self.pipeline))

    def require(self, name: str) -> Node:
        if node := self.by_name.get(name.lower()):
            return node
        hint = suggest(name, (node.name for node in self.nodes))
        raise MissingResourceError(f'The pipeline "{self.pipeline.name}" has no activity "{name}".{hint}')

    def siblings_of(self, node: Node) -> list[Node]:
        return [each for each in self.nodes if each.path[:-1] == node.path[:-1]]

    def outcomes_around(self, node: Node) -> Outcomes:
        """Of the list that the node is in, as it was."""
        if node.path[:-1] not in self._outcomes:
            self._outcomes[node.path[:-1]] = Outcomes(self.runs, graph_of(self.siblings_of(node)))
        return self._outcomes[node.path[:-1]]

    def claim(self, name: str) -> str:
        """A name that the user chose for a new activity."""
        if fault := names.adf_name_fault(name, names.MAX_ACTIVITY_NAME):
            raise RefusalError(f'"{name}" cannot be an activity\'s name: {fault}.')
        if name.lower() in self._taken:
            raise RefusalError(f'Another activity is already called "{name}". Choose another name.')
        self._taken.add(name.lower())
        return name

    def invent(self, wish: str) -> str:
        """A legal, unused name that is like the wish."""
        stem = re.sub(r"^\W+|[^\w -]", "", wish)[: names.MAX_ACTIVITY_NAME - 4].strip() or "Activity"
        return self.claim(names.unused(stem, self._taken, " "))

    def splice(self, new: Iterable[Node], *, keep: bool = False) -> None:
        """Puts activities in the selection's list, in its place or before it."""
        entries = list_at(self.pipeline.document, *self.members[0].path[:-1])
        first = next(index for index, each in enumerate(entries) if each is self.members[0].definition)
        gone = () if keep else [id(member.definition) for member in self.members]
        entries[first:] = [
            *(node.definition for node in new),
            *(e for e in entries[first:] if id(e) not in gone),
        ]

    def finish(self, focus: Node, notes: list[str], child: "Child | None" = None) -> Refactoring:
        name, document = self.pipeline.name, self.pipeline.document
        self._check([_pipeline(self._stored.file, document), *([child.resource] if child else [])])
        changes = [Change("pipeline", name, self._stored.etag, document)]
        positions = self.positions | self.canvas.positions()
        if child:
            # The child comes first, so that a crash in between loses nothing.
            changes.insert(0, Change("pipeline", child.resource.name, None, child.resource.document))
            moved = {node.name: positions.pop(node.name) for node in self.inside if node.name in positions}
            changes += self._layout_change(child.resource.name, dict(sorted(moved.items())) | child.positions)
        return Refactoring(changes + self._layout_change(name, positions), focus.name, notes)

    def _members(self, chosen: Sequence[str]) -> list[Node]:
        wanted = [self.require(name) for name in chosen]
        if not wanted:
            raise RefusalError("Select one or more activities first.")
        if strays := [node for node in wanted if node.path[:-1] != wanted[0].path[:-1]]:
            pair = listed([wanted[0], strays[0]])
            raise RefusalError(f"{pair} are in different containers. Select activities of one canvas.")
        return [node for node in self.nodes if node in wanted]

    def _check(self, after: list[Resource]) -> None:
        """Errors that the pipeline had may stay."""
        allowed = Counter((problem.code, problem.activity) for problem in self._errors([self._before]))
        for problem in self._errors(after):
            allowed[problem.code, problem.activity] -= 1
            if allowed[problem.code, problem.activity] < 0:
                place = f'"{problem.activity}"' if problem.activity else problem.resource
                raise RefusalError(f"This would leave an error in {place}. {problem.message}")

    def _errors(self, pipelines: list[Resource]) -> list[Problem]:
        resources = {**self.snapshot.resources, **{each.key: each for each in pipelines}}
        problems = problems_for(replace(self.snapshot, resources=resources), self.pipeline.name)
        return [problem for problem in problems if problem.severity == "error"]

    def _layout_change(self, name: str, positions: JsonObject) -> list[Change]:
        layout = self._layout if name == self.pipeline.name else self.folder.get(LAYOUT, name)
        return [placing(name, layout, positions)] if layout or positions else []


@dataclass(frozen=True)
class Child:
    """A new pipeline that the selection has moved to."""

    document: JsonObject
    positions: JsonObject

    @cached_property
    def resource(self) -> Resource:
        return _pipeline(usual_file("pipeline", self.document["name"]), self.document)


def _pipeline(file: str, document: JsonObject) -> Resource:
    return Resource("pipeline", file, b"", document)


def _as_dropped(stored: Resource, selection: Selection) -> Json:
    document, path = stored.document, selection.into
    if not (selection.new or path):
        return document
    if not (
        path and str(path[-1]).lower().endswith("activities") and isinstance(at(document, *path[:-1]), dict)
    ):
        raise RefusalError("The place for the new activities is no longer in the pipeline. Add them again.")
    if not selection.new:
        return _with_moved(_pipeline(stored.file, deepcopy(document)), selection)
    document = replaced(document, path, [*list_at(document, *path), *list_at(selection.new, "activities")])
    for key in ("parameters", "variables"):
        if needed := object_at(selection.new, key):
            document = replaced(
                document, ("properties", key), object_at(document, "properties", key) | needed
            )
    return document


def _with_moved(pipeline: Resource, selection: Selection) -> Json:
    """Changes the pipeline in place. No edge can cross a container's wall, so those that would are removed."""
    chosen = {name.lower() for name in selection.activities}
    nodes = list(walk(top_level(pipeline)))
    moved = [node for node in nodes if node.name.lower() in chosen]
    sources = {node.path[:-1]: list_at(pipeline.document, *node.path[:-1]) for node in moved}
    for node in nodes:
        if node.path[:-1] in sources:
            edges = list_at(node.definition, "dependsOn")
            edges[:] = [e for e in edges if (text_at(e, "activity").lower() in chosen) == (node in moved)]
    holder, key = object_at(pipeline.document, *selection.into[:-1]), str(selection.into[-1])
    for entries in sources.values():
        entries[:] = [each for each in entries if not any(each is node.definition for node in moved)]
    holder[key] = [*list_at(holder, key), *(node.definition for node in moved)]
    return pipeline.document

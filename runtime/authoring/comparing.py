"""How two versions of a pipeline differ, with one pipeline that holds both for the canvas to draw."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Literal

from typing_extensions import TypedDict

from runtime.activities import REGISTRY
from runtime.authoring.forms import title_at
from runtime.documents.lenient import at, format_path, list_at, object_at
from runtime.documents.pipelines import Node, top_level, walk
from runtime.documents.resources import Resource
from runtime.expressions import Json, JsonObject, JsonPath, is_dynamic, text_of
from runtime.expressions.values import identity

_ABSENT = object()


class FieldChange(TypedDict):
    """A value is null on the side that does not have the field."""

    label: str
    before: str | None
    after: str | None


class ActivityChange(TypedDict):
    name: str
    change: Literal["added", "removed", "changed"]
    fields: list[FieldChange]


class EdgeChange(TypedDict):
    source: str
    target: str
    condition: str
    change: Literal["added", "removed"]


class PipelineComparison(TypedDict):
    """`document` is the later pipeline, with the activities and edges that were removed put back."""

    document: JsonObject
    positions: JsonObject
    activities: list[ActivityChange]
    edges: list[EdgeChange]
    parameters: list[FieldChange]
    variables: list[FieldChange]
    settings: list[FieldChange]


def compare_pipelines(before: Resource, after: Resource, positions: JsonObject) -> PipelineComparison:
    """The positions are those of the later one."""
    old, new = list(walk(top_level(before))), list(walk(top_level(after)))
    successors = successors_of(old, new)
    removed = [node for node in old if node not in successors]
    names = _unique_names([*new, *removed])
    names |= {node: names[successor] for node, successor in successors.items()}
    old_edges, new_edges = _edges(old, names), _edges(new, names)

    drawing = _Drawing(names)
    for node in new:
        drawing.add(node)
    # Stored positions leave no room for what was removed, so such a list is laid out afresh.
    crowded = {id(siblings): siblings for siblings in map(drawing.add, removed)}
    unplaced = {each["name"] for siblings in crowded.values() for each in siblings}
    for edge in new_edges | old_edges:
        drawing.connect(*edge)

    def section(key: str) -> list[FieldChange]:
        return _fields(object_at(before.properties, key), object_at(after.properties, key))

    return {
        "document": {"properties": {"activities": drawing.top}},
        "positions": {name: position for name, position in positions.items() if name not in unplaced},
        "activities": [
            *_added_and_changed(new, successors, names),
            *(_whole(node, names, "removed") for node in removed),
        ],
        "edges": [*_only_in(new_edges, old_edges, "added"), *_only_in(old_edges, new_edges, "removed")],
        "parameters": section("parameters"),
        "variables": section("variables"),
        "settings": _fields(_settings(before), _settings(after)),
    }


def successors_of(old: list[Node], new: list[Node]) -> dict[Node, Node]:
    """What each activity has become: the one of its name and type, or else one that differs only in its name."""
    namesakes: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in reversed(new):
        namesakes[node.name.lower(), node.type.lower()].append(node)
    found = {node: left.pop() for node in old if (left := namesakes[node.name.lower(), node.type.lower()])}

    def likeness(node: Node, parent: Node | None) -> tuple[object, ...]:
        return parent, identity(_own(node) | {"name": ""}), tuple(node.dependencies)

    lookalikes = {likeness(node, node.parent): node for left in namesakes.values() for node in left}
    for node in old:
        if node not in found:
            parent = found.get(node.parent, node.parent) if node.parent else None
            if renamed := lookalikes.pop(likeness(node, parent), None):
                found[node] = renamed
    return found


def _unique_names(nodes: list[Node]) -> dict[Node, str]:
    taken: Counter[str] = Counter()
    names = {}
    for node in nodes:
        name = stem = node.name or "Unnamed"
        while taken[name.lower()]:
            taken[stem.lower()] += 1
            name = f"{stem} ({taken[stem.lower()]})"
        taken[name.lower()] = 1
        names[node] = name
    return names


_Edges = dict[tuple[str, str, str], None]


def _edges(nodes: list[Node], names: dict[Node, str]) -> _Edges:
    by_name = {(node.path[:-1], node.name.lower()): names[node] for node in reversed(nodes)}
    return {
        (by_name.get((node.path[:-1], each.activity.lower()), each.activity), names[node], condition): None
        for node in nodes
        for each in node.dependencies
        for condition in each.conditions
    }


def _only_in(edges: _Edges, others: _Edges, change: Literal["added", "removed"]) -> Iterator[EdgeChange]:
    for source, target, condition in edges:
        if (source, target, condition) not in others:
            yield {"source": source, "target": target, "condition": condition, "change": change}


class _Drawing:
    """A pipeline that is put together one activity at a time, containers first."""

    def __init__(self, names: dict[Node, str]) -> None:
        self.top: list[JsonObject] = []
        self._names = names
        self._activities: dict[str, JsonObject] = {}
        self._conditions: dict[tuple[str, str], list[str]] = {}

    def add(self, node: Node) -> list[JsonObject]:
        """Gives the list that it joins."""
        name = self._names[node]
        self._activities[name] = deepcopy(_own(node)) | {"name": name, "dependsOn": []}
        siblings = self._branch(node, node.parent) if node.parent else self.top
        siblings.append(self._activities[name])
        return siblings

    def connect(self, source: str, target: str, condition: str) -> None:
        conditions = self._conditions.setdefault((source, target), [])
        if not conditions:
            self._activities[target]["dependsOn"].append(
                {"activity": source, "dependencyConditions": conditions}
            )
        conditions.append(condition)

    def _branch(self, node: Node, parent: Node) -> list[JsonObject]:
        container = self._activities[self._names[parent]]
        holder = container["typeProperties"] = object_at(container, "typeProperties")
        key, case = _branch_of(node, parent)
        if key == "cases":
            cases = holder["cases"] = list_at(holder, "cases")
            if case not in map(_case_value, cases):
                cases.append({"value": case})
            holder = next(each for each in cases if _case_value(each) == case)
            key = "activities"
        branch: list[JsonObject] = holder.setdefault(key, [])
        return branch


def _branch_of(node: Node, parent: Node) -> tuple[str, str | None]:
    """The key of its list in the container. A case goes by its value, since its index moves."""
    key, *rest = node.path[len(parent.path) + 1 : -1]
    return str(key), _case_value(at(parent.properties, key, rest[0])) if rest else None


def _case_value(case: Json) -> str | None:
    return text_of(case.get("value")) if isinstance(case, dict) else None


def _own(node: Node) -> JsonObject:
    """The definition without its edges and inner activities."""
    lists = {branch[0] for branch in node.branches}
    properties = {key: value for key, value in node.properties.items() if key not in lists}
    if "cases" in lists:
        cases = node.properties["cases"]
        properties["cases"] = [_without(case, "activities") for case in cases if isinstance(case, dict)]
    return _without(node.definition, "dependsOn") | {"typeProperties": properties}


def _added_and_changed(
    new: list[Node], successors: dict[Node, Node], names: dict[Node, str]
) -> Iterator[ActivityChange]:
    def place(node: Node) -> str:
        if node.parent is None:
            return "The pipeline"
        key, case = _branch_of(node, node.parent)
        branch = _label(node.parent, ("typeProperties", key)) if case is None else f"case {case}"
        return names[node.parent] if key == "activities" else f"{names[node.parent]} ({branch})"

    predecessors = {successor: node for node, successor in successors.items()}
    for node in new:
        if earlier := predecessors.get(node):
            moved = _fields({"Inside": place(earlier)}, {"Inside": place(node)})
            if fields := moved + _fields(_own(earlier), _own(node), node):
                yield {"name": names[node], "change": "changed", "fields": fields}
        else:
            yield _whole(node, names, "added")


def _whole(node: Node, names: dict[Node, str], change: Literal["added", "removed"]) -> ActivityChange:
    filled = {key: value for key, value in _own(node).items() if key != "name" and value not in ([], {})}
    blank: JsonObject = {"typeProperties": {}}
    before, after = (blank, blank | filled) if change == "added" else (blank | filled, blank)
    return {"name": names[node], "change": change, "fields": _fields(before, after, node)}


def _settings(pipeline: Resource) -> JsonObject:
    others = _without(pipeline.properties, "activities", "parameters", "variables")
    return _without(pipeline.document, "properties") | others


def _without(value: JsonObject, *keys: str) -> JsonObject:
    return {key: child for key, child in value.items() if key not in keys}


def _fields(before: Json, after: Json, node: Node | None = None) -> list[FieldChange]:
    changes: list[FieldChange] = []
    for path, *values in _differences(before, after, ()):
        texts = [_shown(value) for value in values]
        if texts[0] == texts[1]:
            # Such as 1 and "1".
            texts = [json.dumps(value, ensure_ascii=False) for value in values]
        changes.append({"label": _label(node, path), "before": texts[0], "after": texts[1]})
    return changes


def _differences(before: Json, after: Json, path: JsonPath) -> Iterator[tuple[JsonPath, Json, Json]]:
    if (
        isinstance(before, dict)
        and isinstance(after, dict)
        and not (path and is_dynamic(before) != is_dynamic(after))
    ):
        for key in after | before:
            step = () if key == "value" and is_dynamic(after) else (key,)
            yield from _differences(before.get(key, _ABSENT), after.get(key, _ABSENT), (*path, *step))
    elif isinstance(before, list) and isinstance(after, list):
        # Aligned, so that an item put in at the top does not make all the others look changed.
        matcher = SequenceMatcher(None, [*map(identity, before)], [*map(identity, after)])
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            pairs = itertools.zip_longest(before[start:end], after[new_start:new_end], fillvalue=_ABSENT)
            for offset, (old, new) in enumerate(() if tag == "equal" else pairs):
                yield from _differences(old, new, (*path, (start if new is _ABSENT else new_start) + offset))
    elif type(before) is not type(after) or before != after:
        yield path, before, after


def _shown(value: Json) -> str | None:
    if value is _ABSENT:
        return None
    plain = value.get("value", value) if isinstance(value, dict) and is_dynamic(value) else value
    return plain if isinstance(plain, str) and plain else json.dumps(plain, ensure_ascii=False)


def _label(node: Node | None, path: JsonPath) -> str:
    """As the activity's form calls the field, if it has it."""
    if node is None or path[0] != "typeProperties":
        return format_path(path)
    declaration = REGISTRY.get(node.type)
    return (declaration and title_at(declaration, path[1:])) or format_path(path[1:])

"""Where one resource names another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from runtime.documents.lenient import object_at
from runtime.expressions import Json, JsonObject, JsonPath, is_dynamic

_KIND_BY_TYPE = {
    "pipelinereference": "pipeline",
    "datasetreference": "dataset",
    "linkedservicereference": "linkedService",
    "dataflowreference": "dataflow",
    "triggerreference": "trigger",
    "integrationruntimereference": "integrationRuntime",
    "credentialreference": "credential",
    "managedvirtualnetworkreference": "managedVirtualNetwork",
    "notebookreference": "notebook",
    "sparkjobdefinitionreference": "sparkJobDefinition",
}
# Hand-written and older files leave the reference's type out.
_KIND_BY_KEY = {
    "pipeline": "pipeline",
    "pipelineReference": "pipeline",
    "dataset": "dataset",
    "inputs": "dataset",
    "outputs": "dataset",
    "linkedServiceName": "linkedService",
}
# These hold data, which may look like a reference: the body of a call to Azure's own API, for one.
_DATA_KEYS = ("body", "defaultValue")
_LONG = 2
_CLUE = re.compile(rb"referenceName|linkedServiceName|inputs|outputs")


@dataclass(frozen=True)
class Reference:
    kind: str
    name: str
    path: JsonPath
    """Where the name itself stands in the referring document."""

    @property
    def place(self) -> JsonPath:
        """Where the whole reference stands."""
        return self.path[:-1] if self.path[-1] in ("referenceName", "name") else self.path

    @property
    def arguments_path(self) -> JsonPath:
        """A pipeline's arguments stand beside the reference to it, and any other kind's inside."""
        return (*(self.place[:-1] if self.kind == "pipeline" else self.place), "parameters")

    def arguments(self, document: JsonObject) -> JsonObject:
        arguments = object_at(document, *self.arguments_path)
        return {} if is_dynamic(arguments) else arguments


def find_references(value: Json, path: JsonPath = (), key: str = "") -> Iterator[Reference]:
    """Every reference by a literal name, in the current shape or an older one."""
    if isinstance(value, list):
        # Long lists are mostly columns, and this is far quicker than the walk.
        if len(value) > _LONG and key not in _KIND_BY_KEY and not _CLUE.search(orjson.dumps(value)):
            return
        for index, item in enumerate(value):
            yield from find_references(item, (*path, index), key)
    elif isinstance(value, dict):
        name_key = "referenceName"
        if key in ("inputs", "outputs") and name_key not in value and _is_activity(path[:-2]):
            name_key = "name"
        if name_key in value and _is_literal(name := value[name_key]):
            kind = _KIND_BY_TYPE.get(str(value["type"]).lower()) if "type" in value else _KIND_BY_KEY.get(key)
            if kind:
                yield Reference(kind, str(name), (*path, name_key))
        for child_key, child in value.items():
            if type(child) in (dict, list) and child and child_key not in _DATA_KEYS:
                yield from find_references(child, (*path, child_key), child_key)
        if (
            "linkedServiceName" in value
            and _is_literal(older := value["linkedServiceName"])
            and (path == ("properties",) or _is_activity(path))
        ):
            yield Reference("linkedService", str(older), (*path, "linkedServiceName"))


def _is_literal(name: Json) -> bool:
    return isinstance(name, str) and not is_dynamic(name)


def _is_activity(path: JsonPath) -> bool:
    return len(path) > 1 and str(path[-2]).lower().endswith("activities")

"""The pieces of ADF JSON that refactorings add."""

from collections.abc import Mapping

from runtime.authoring.checks.flow import SUCCEEDED
from runtime.authoring.refactoring.outcomes import endings
from runtime.documents.lenient import list_at, text_at
from runtime.documents.pipelines import CONDITIONS, Node
from runtime.expressions import Json, JsonObject

After = Mapping[Node, frozenset[str]]


def expression(text: str) -> JsonObject:
    return {"value": text, "type": "Expression"}


def activity(name: str, type_: str, description: str = "", **type_properties: Json) -> Node:
    described = {"description": description} if description else {}
    rest = {"type": type_, "dependsOn": [], "userProperties": [], "typeProperties": type_properties}
    return Node({"name": name} | described | rest, (), None)


def junction(name: str, description: str, after: After, seconds: Json = 0) -> Node:
    """An activity that does nothing, and is there for its edges."""
    node = activity(name, "Wait", description, waitTimeInSeconds=seconds)
    depend(node, after)
    return node


def witness(name: str, judged: list[Node]) -> Node:
    """A leaf that is skipped unless all of these succeed, so that the leaf rule looks at each of them."""
    description = "Does nothing. As the end of a path, it lets a failure before it fail the run."
    return junction(name, description, dict.fromkeys(judged, SUCCEEDED))


def depend(node: Node, after: After) -> None:
    """Sets some of an activity's dependencies, and removes those that are given no ending."""
    entries = list_at(node.definition, "dependsOn")
    for upstream, allowed in after.items():
        on_it = [entry for entry in entries if text_at(entry, "activity").lower() == upstream.name.lower()]
        if len(on_it) == 1 and _allows(on_it[0]) == allowed:
            continue
        entries = [entry for entry in entries if entry not in on_it]
        if allowed:
            # Never Completed, which Microsoft says cannot leave an activity beside Succeeded or Failed.
            conditions = [ending for ending in CONDITIONS if ending in allowed]
            entries.append({"activity": upstream.name, "dependencyConditions": conditions})
    if after:
        node.definition["dependsOn"] = entries


def _allows(entry: Json) -> frozenset[str]:
    written = [str(condition).capitalize() for condition in list_at(entry, "dependencyConditions")]
    return endings(written) if written else SUCCEEDED

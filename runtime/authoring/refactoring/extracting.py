"""Moving a selection to a new pipeline, which an Execute Pipeline runs in its place."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from runtime.authoring.checks.flow import ANY_OUTCOME, FAILED, SUCCEEDED
from runtime.authoring.refactoring import following, writing
from runtime.authoring.refactoring.draft import Child, Draft, Refactoring, Selection
from runtime.authoring.refactoring.enclosing import Enclosure
from runtime.authoring.refactoring.passing import Arguments, Returns
from runtime.authoring.refactoring.placing import Canvas
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.refactoring.sharing import Variable, shared_variables
from runtime.authoring.refactoring.uses import rewrite
from runtime.authoring.roles import repeats, sets_return_value
from runtime.documents import names
from runtime.documents.changes import Change, NameTakenError
from runtime.documents.pipelines import Node, owner
from runtime.documents.places import reads_of
from runtime.documents.resources import Resource, label
from runtime.expressions import JsonObject, Read


def extract(selection: Selection, name: str) -> Refactoring:
    if fault := names.resource_name_fault(name):
        raise RefusalError(f'"{name}" cannot be a pipeline\'s name: {fault}.')
    if other := selection.folder.get("pipeline", name):
        raise NameTakenError(f'There is already a pipeline called "{other.name}". Choose another name.')
    draft = Draft(selection)
    _check_movable(draft)
    reference = {"referenceName": name, "type": "PipelineReference"}
    call = writing.activity(
        draft.invent(f"Run {name}"), "ExecutePipeline", pipeline=reference, waitOnCompletion=True
    )
    enclosure = Enclosure(draft, call)
    variables = shared_variables(enclosure)
    arguments, returns = Arguments(enclosure, variables), Returns(enclosure, variables)
    rewrite(draft.pipeline, arguments.rewrites | returns.rewrites)
    child = _child(name, enclosure, variables, arguments, returns)
    call.properties["parameters"] = {
        key: writing.expression(f"@{text}") for key, (_, text) in arguments.passed.items()
    }
    if any(type_.lower() == "securestring" for type_, _ in arguments.passed.values()):
        call.definition["policy"] = {"secureInput": True}
    draft.canvas.collapse(draft.members, call)
    draft.splice([call, *_taking_back(enclosure, returns)])
    local = [each.name for each in variables if each.written and not each.returned]
    for each in local:
        del draft.pipeline.properties["variables"][each]
    lists: dict[str, Collection[str]] = {
        "Passes as parameters": arguments.passed,
        "Gives back": returns.sources,
        "Moves the variables": local,
    }
    notes = [f"{what}: {', '.join(items)}." for what, items in lists.items() if items]
    refactoring = draft.finish(
        call, [f'"{call.name}" runs the new pipeline and takes over the edges.', *notes], child
    )
    return replace(refactoring, changes=[*refactoring.changes, *_followed_by_tests(draft, call)])


def _child(
    name: str, enclosure: Enclosure, variables: list[Variable], arguments: Arguments, returns: Returns
) -> Child:
    draft = enclosure.draft
    first = [
        _setting(draft.invent(f"Receive {each.name}"), each.name, arguments.variable(each))
        for each in variables
        if each.written and each.passed
    ]
    for root in enclosure.roots:
        writing.depend(root, dict.fromkeys(first, SUCCEEDED))
    last = _returning(draft, enclosure.inner.leaves, returns)
    canvas = Canvas(draft.members, draft.positions)
    canvas.insert(first, draft.members, after=False)
    canvas.insert(last, draft.members, after=True)
    properties: JsonObject = {
        "activities": [node.definition for node in (*first, *draft.members, *last)],
        "parameters": {key: {"type": type_} for key, (type_, _) in arguments.passed.items()},
        "variables": {each.name: each.declaration for each in variables if each.written},
        "folder": draft.pipeline.properties.get("folder"),
    }
    filled = {key: value for key, value in properties.items() if value}
    return Child({"name": name, "properties": filled | {"annotations": []}}, canvas.positions())


def _returning(draft: Draft, leaves: list[Node], returns: Returns) -> list[Node]:
    if not returns.sources:
        return []
    entries = [
        {"key": key, "value": {"type": "Expression", "content": f"@{text}"}}
        for key, text in returns.sources.items()
    ]
    node = writing.activity(
        draft.invent("Return"),
        "SetVariable",
        variableName="pipelineReturnValue",
        value=entries,
        setSystemVariable=True,
    )
    writing.depend(node, dict.fromkeys(leaves, SUCCEEDED if returns.only_on_success else ANY_OUTCOME))
    return [node] if returns.only_on_success else [node, writing.witness(draft.invent("No failure"), leaves)]


def _taking_back(enclosure: Enclosure, returns: Returns) -> list[Node]:
    """Sets the variables that the child changed, before anything that follows it starts."""
    draft, call = enclosure.draft, enclosure.shell
    added = [
        _setting(draft.invent(f"Take back {name}"), name, text) for name, text in returns.variables.items()
    ]
    for node in added:
        writing.depend(node, {call: SUCCEEDED | FAILED})
    for dependant in enclosure.dependants:
        writing.depend(dependant, dict.fromkeys(added, enclosure.after.graph[dependant][call] | SUCCEEDED))
    if added and not enclosure.dependants:
        added.append(writing.witness(draft.invent(f"No failure in {call.name}"), [call]))
    draft.canvas.insert(added, [call], after=True)
    if added and enclosure.dependants:
        draft.canvas.lower(added[0])
    return added


def _followed_by_tests(draft: Draft, call: Node) -> Iterator[Change]:
    moved = {node.name.lower() for node in draft.inside}
    loops = sum(bool(repeats(node)) for node in draft.members[0].containers())

    def through_call(name: str, iterations: list[str]) -> str | None:
        steps = following.step(call.name, iterations[:loops]), following.step(name, iterations[loops:])
        return "/".join(steps) if name.lower() in moved else None

    for test in following.tests_in(draft.folder):
        document = following.with_activities_respelt(test, draft.folder, draft.pipeline, through_call)
        if document != test.document:
            yield Change(test.kind, test.name, test.etag, document)


def _setting(name: str, variable: str, source: str) -> Node:
    return writing.activity(
        name, "SetVariable", variableName=variable, value=writing.expression(f"@{source}")
    )


def _check_movable(draft: Draft) -> None:
    if setter := next(filter(sets_return_value, draft.inside), None):
        raise RefusalError(
            f'"{setter.name}" sets what this pipeline returns, which a child cannot. Leave it out.'
        )
    for reference in draft.pipeline.references:
        node, used = owner(draft.pipeline, reference.path), draft.snapshot.get(reference.kind, reference.name)
        if node and used and node in draft.inside and not node.switched_off:
            for resource in [used] if used.kind == "pipeline" else draft.snapshot.closure(used):
                if read := _read_of_caller(resource):
                    raise RefusalError(
                        f'"{node.name}" uses the {label(resource.kind)} "{resource.name}", in which {read.source} '
                        "would then mean the new pipeline. Pass that value to it as a parameter first."
                    )


def _read_of_caller(resource: Resource) -> Read | None:
    for _, read in reads_of(resource):
        name = (read.name or "").lower() if read.kind == "system" else ""
        if name.startswith("triggeredby") if resource.kind == "pipeline" else name not in ("", "datafactory"):
            return read
    return None

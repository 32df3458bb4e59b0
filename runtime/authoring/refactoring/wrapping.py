"""Putting a selection inside a new container."""

from copy import deepcopy
from dataclasses import dataclass

from runtime.activities import REGISTRY
from runtime.authoring.catalog import catalog
from runtime.authoring.refactoring import writing
from runtime.authoring.refactoring.draft import Draft, Refactoring, Selection
from runtime.authoring.refactoring.enclosing import Enclosure, reads_outer_item
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.roles import repeats, variable_written_by
from runtime.documents.pipelines import Node
from runtime.expressions import JsonObject


@dataclass(frozen=True)
class Container:
    type: str
    key: str
    """The field that holds its expression."""
    once: str
    """An expression with which it runs what it holds exactly once."""
    branch: str
    rest: JsonObject


CONTAINERS = (
    Container("ForEach", "items", "@createArray(1)", "activities", {}),
    Container("IfCondition", "expression", "@equals(1, 1)", "ifTrueActivities", {"ifFalseActivities": []}),
    Container(
        "Switch", "on", "@string(1)", "defaultActivities", {"cases": [{"value": "Case1", "activities": []}]}
    ),
    Container("Until", "expression", "@equals(1, 1)", "activities", {"timeout": "0.12:00:00"}),
)


def wrap(selection: Selection, type_: str, name: str = "", expression: str = "") -> Refactoring:
    """Without an expression, the container runs the selection once and the run goes as before."""
    container = next((each for each in CONTAINERS if each.type.lower() == type_.lower()), None)
    if container is None:
        raise RefusalError(f'"{type_}" is none of {", ".join(each.type for each in CONTAINERS)}.')
    draft = Draft(selection)
    _check_nesting(draft, container)
    fields: JsonObject = {container.key: writing.expression(expression or container.once)}
    if container.type == "ForEach":
        # Items that run at once would share the variables.
        fields |= {"isSequential": any(map(variable_written_by, draft.inside))}
    fields |= {container.branch: [member.definition for member in draft.members]} | deepcopy(container.rest)
    name = draft.claim(name) if name else draft.invent(_label(container.type))
    shell = writing.activity(name, container.type, **fields)
    later_reads = Enclosure(draft, shell).later_reads()
    if repeats(shell) == "per item":
        if later_reads:
            use, target = later_reads[0]
            raise RefusalError(
                f'"{use.node.name}" reads "{target.name}", and nothing outside a ForEach can read what is in it. '
                f'Select "{use.node.name}" too, or pass the value through a variable.'
            )
        _check_item_stays(draft)
    draft.splice([shell])
    draft.canvas.collapse(draft.members, shell)
    note = (
        ""
        if expression
        else f" Until you change its expression from {container.once}, they run once, as now."
    )
    return draft.finish(
        shell, [f'The selected activities move into "{name}", which takes over their edges.{note}']
    )


def forbidding(type_: str, containers: list[Node], draft: Draft) -> Node | None:
    """The container, if there is one among these, in which the factory's limits do not allow the type."""
    declaration = REGISTRY.get(type_)
    if declaration is None or draft.snapshot.settings.limits == "relaxed":
        return None
    barred = {each.lower() for each in declaration.not_inside}
    return next((node for node in containers if node.type.lower() in barred), None)


def _check_nesting(draft: Draft, container: Container) -> None:
    label = _label(container.type)
    if outer := forbidding(container.type, list(draft.members[0].containers()), draft):
        raise RefusalError(
            f'ADF does not allow {label} inside "{outer.name}". '
            "Extract the selection to a pipeline, and wrap it there."
        )
    shell = [writing.activity("", container.type)]
    for node in draft.nodes:
        if node in draft.inside and forbidding(node.type, shell, draft):
            raise RefusalError(
                f'ADF does not allow "{node.name}" inside {label}. '
                "Extract the selection to a pipeline, and wrap the activity that runs it."
            )


def _check_item_stays(draft: Draft) -> None:
    if any(repeats(node) == "per item" for node in draft.members[0].containers()):
        for use in draft.uses:
            if use.node in draft.inside and reads_outer_item(use, draft.inside):
                raise RefusalError(
                    f'"{use.node.name}" reads item(), which would become the new loop\'s. '
                    "Extract the selection to a pipeline, and wrap it there."
                )


def _label(type_: str) -> str:
    return next(each.label for each in catalog().activities if each.type == type_)

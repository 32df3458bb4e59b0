"""The bodies of the refactoring routes."""

from typing import NotRequired

from pydantic import FiniteFloat
from typing_extensions import TypedDict

from designer.editing.shapes import Applied
from runtime.expressions import JsonObject


class NodePosition(TypedDict):
    x: FiniteFloat
    y: FiniteFloat


class Selected(TypedDict):
    """`positions` are of nodes that have none stored. With `preview`, nothing is written."""

    pipeline: str
    activities: list[str]
    positions: NotRequired[dict[str, NodePosition]]
    preview: NotRequired[bool]


class Wrap(Selected):
    container: str
    name: NotRequired[str]
    expression: NotRequired[str]


class Extract(Selected):
    """`new`, shaped like a pipeline's `properties`, has activities meant for the list at the path `into`.

    With `into` alone, the selected activities move there.
    """

    name: str
    new: NotRequired[JsonObject]
    into: NotRequired[list[str | int]]


class RunWhenAny(Selected):
    """`anyOf` has dependency conditions by activity."""

    anyOf: dict[str, list[str]]
    keepFailures: NotRequired[bool]


class RunOnlyIf(Selected):
    condition: str


class Refactored(Applied):
    """`focus` is the activity to select. Only a preview has a `refusal`."""

    focus: str
    notes: list[str]
    refusal: str | None


class Wrapper(TypedDict):
    """A type of container, the field of its expression, and the expression with which it runs once."""

    type: str
    key: str
    once: str

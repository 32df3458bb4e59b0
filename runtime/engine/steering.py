"""What makes a run go otherwise than its pipeline alone says."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from runtime.access.errors import ActivityError
from runtime.engine.debugger import Debugger
from runtime.engine.records import Part
from runtime.engine.rerun import Rerun
from runtime.engine.results import NO_ITEM
from runtime.engine.resumption import Resumption
from runtime.expressions import Json, JsonObject

if TYPE_CHECKING:
    from runtime.engine.context import Context


Place = tuple[str, str]
"""The names of a pipeline and of one of its activities, in lower case."""


@dataclass(frozen=True)
class Pin:
    """How an activity ends, in place of running. With a message, it fails."""

    output: Json = None
    message: str | None = None
    error_code: str = "Pinned"

    def outcome(self, context: "Context") -> Json:
        if self.message is not None:
            raise ActivityError(self.message, self.error_code, output=self.output)
        if context.step.declaration and context.step.declaration.changes_variables:
            raise ActivityError("Its output is pinned, which would leave its variable as it was. Unpin it.")
        return self.output


@dataclass(frozen=True)
class Excerpt:
    """Only part of the pipeline runs. An activity that runs alone is given what the rest would have left it."""

    part: Part
    activity: str
    results: Mapping[str, JsonObject] = field(default_factory=dict)
    """What `activity()` gives, by lower-case name."""
    variables: JsonObject = field(default_factory=dict)
    item: Json = NO_ITEM


@dataclass(frozen=True)
class Steering:
    debugger: Debugger = field(default_factory=Debugger)
    pins: Mapping[Place, Pin] = field(default_factory=dict)
    rerun: Rerun | None = None
    excerpt: Excerpt | None = None
    resumption: Resumption | None = None

    def pin_for(self, context: "Context") -> Pin | None:
        """Asked once for each attempt, in child runs too."""
        return self.pins.get(context.place) if self.pins else None

    def for_child(self, caller: "Context", pipeline_name: str) -> "Steering":
        rerun = caller.recall.child(pipeline_name) if caller.recall else None
        return replace(self, rerun=rerun, excerpt=None, resumption=None)

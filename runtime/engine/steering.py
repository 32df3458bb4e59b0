"""What makes a run go otherwise than its pipeline alone says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from runtime.access.errors import ActivityError
from runtime.engine.debugger import Debugger
from runtime.engine.rerun import Rerun
from runtime.expressions import Json, Scope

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

    def __call__(self, context: "Context") -> Json:
        if self.message is not None:
            raise ActivityError(self.message, self.error_code, output=self.output)
        if context.step.declaration and context.step.declaration.changes_variables:
            raise ActivityError("Its output is pinned, which would leave its variable as it was. Unpin it.")
        return self.output


@dataclass(frozen=True)
class Steering:
    debugger: Debugger = field(default_factory=Debugger)
    pins: Mapping[Place, Callable[["Context"], Json]] | None = None
    """What stands in for an activity at each of its attempts, in child runs too."""
    rerun: Rerun | None = None
    upstream: Scope | None = None
    """For an activity that runs alone: where it finds results, variables and its item."""

    def for_child(self, caller: "Context") -> "Steering":
        return replace(self, rerun=caller.recall.child() if caller.recall else None, upstream=None)

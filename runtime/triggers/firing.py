"""What one firing passes to a pipeline."""

from dataclasses import dataclass

from runtime.access.secrets import HIDDEN_CAUSE
from runtime.documents.lenient import object_at
from runtime.documents.parameters import is_secure
from runtime.documents.resources import Resource
from runtime.expressions import ExpressionError, Json, JsonObject, Scope, Template, format_timestamp
from runtime.triggers.declarations import Target, TriggerError


@dataclass(frozen=True)
class Firing(Scope):
    name: str
    time: int
    scheduled: int | None
    outputs: JsonObject
    """A window's bounds, or an event as `body`."""

    def trigger(self) -> JsonObject:
        planned = {} if self.scheduled is None else {"scheduledTime": format_timestamp(self.scheduled)}
        return {
            "name": self.name,
            "startTime": format_timestamp(self.time),
            **planned,
            "outputs": self.outputs,
        }

    def trigger_body(self) -> Json:
        return self.outputs["body"] if "body" in self.outputs else super().trigger_body()

    def now(self) -> int:
        """So that a window's retry gets the same parameters."""
        return self.time

    def arguments(self, target: Target, pipeline: Resource) -> JsonObject:
        """A value for a parameter that the pipeline no longer has is left out. Validation warns of it."""
        declared = {name.lower(): each for name, each in object_at(pipeline.properties, "parameters").items()}
        values = {}
        for name, written in target.parameters.items():
            if name.lower() in declared:
                try:
                    values[name] = Template(written).resolve(self)
                except ExpressionError as error:
                    is_secret = is_secure(declared[name.lower()]) or is_secure(written)
                    cause = HIDDEN_CAUSE if is_secret else error
                    raise TriggerError(f'Pipeline "{pipeline.name}", parameter "{name}": {cause}') from None
        return values

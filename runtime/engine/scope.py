"""What an activity's expressions can read."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

from runtime.access.errors import ActivityError
from runtime.access.secrets import HIDDEN_CAUSE
from runtime.documents.lenient import format_path
from runtime.engine.draws import CLOCK, Draws
from runtime.engine.results import NO_ITEM, Frame
from runtime.expressions import (
    Expression,
    ExpressionError,
    Json,
    JsonObject,
    JsonPath,
    Read,
    Scope,
    Template,
    type_name,
)

if TYPE_CHECKING:
    from runtime.engine.run import Run


class RunScope(Scope):
    read_growing_array = False
    """Whether a list was handed out that a later append will change."""
    draws: Draws | None = None

    def __init__(self, run: "Run", frame: Frame) -> None:
        self.run = run
        self.frame = frame

    def pipeline(self) -> JsonObject:
        return self.run.system

    def variable(self, name: str) -> Json:
        variable = self.run.variables.get(name)
        self.read_growing_array |= variable.growing
        return variable.value

    def activity(self, name: str) -> JsonObject:
        if result := self.frame.find(name):
            return result.to_json(self.run.record.pipeline_name)
        if (excerpt := self.run.steering.excerpt) and name.lower() in excerpt.results:
            return excerpt.results[name.lower()]
        raise ExpressionError(f'The activity "{name}" has not run, so there is nothing to read.')

    def item(self) -> Json:
        if self.frame.item is NO_ITEM:
            raise ExpressionError("item() has a value only inside a ForEach, or in a Filter's condition.")
        return self.frame.item

    def now(self) -> int:
        now: int = self.draw(CLOCK, self.run.engine.now)
        return now

    def chance(self) -> Random:
        return self.run.engine.chance

    def draw(self, kind: str, fresh: Callable[[], Json]) -> Json:
        self.draws = self.draws or Draws()
        return self.draws.draw(kind, fresh)

    def resolve(self, template: Template, place: JsonPath = ()) -> Json:
        try:
            return template.resolve(self)
        except ExpressionError as error:
            failed = (each for each in template.expressions if error.expression in (each.text, None))
            # The cause may quote any part or transformation of the value, which no mask would find.
            secure = any(self.secure_reads(expression) for expression in failed)
            path = place + error.path
            field = format_path(path[:-1] if len(path) > 1 and path[-1] == "value" else path)
            raise ActivityError(f"{field}: {HIDDEN_CAUSE if secure else error}", "InvalidTemplate") from None

    def test(self, condition: Template, key: str) -> bool:
        value = self.resolve(condition, (key,))
        if not isinstance(value, bool):
            message = f"{key} must be a Boolean, but its value is of type {type_name(value)}."
            raise ActivityError(message, "InvalidTemplate")
        return value

    def secure_reads(self, expression: Expression) -> list[Read]:
        return [read for read in expression.reads if self._is_secure(read)]

    def _is_secure(self, read: Read) -> bool:
        match read.kind:
            case "parameter":
                secure = self.run.arguments.secure
                return bool(secure) if read.name is None else read.name.lower() in secure
            case "variable":
                return self.run.variables.is_secure(read.name)
            case "activity" if read.name is not None:
                result = self.frame.find(read.name)
                return bool(result and result.secure)
            case "activity":
                return self.run.has_secure_values
            case "item":
                return self.frame.secure_item
        return False

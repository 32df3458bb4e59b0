"""What an expression can see of the run around it."""

import random
import time
import uuid
from collections.abc import Callable

from runtime.expressions.errors import ExpressionError
from runtime.expressions.values import Json, JsonObject

CHANCE: random.Random = random.SystemRandom()


class Scope:
    """Nothing but the clock. A subclass overrides whatever exists where it evaluates."""

    def pipeline(self) -> JsonObject:
        raise _unavailable("pipeline()", "a pipeline")

    def variable(self, name: str) -> Json:
        raise _unavailable("variables()", "a pipeline")

    def activity(self, name: str) -> JsonObject:
        raise _unavailable("activity()", "a pipeline")

    def item(self) -> Json:
        raise _unavailable("item()", "a ForEach or a Filter's condition")

    def dataset(self) -> JsonObject:
        raise _unavailable("dataset()", "a dataset")

    def linked_service(self) -> JsonObject:
        raise _unavailable("linkedService()", "a linked service")

    def trigger(self) -> JsonObject:
        raise _unavailable("trigger()", "a trigger")

    def trigger_body(self) -> Json:
        raise _unavailable("triggerBody()", "an event trigger")

    def now(self) -> int:
        """Nanoseconds since the epoch."""
        return time.time_ns()

    def chance(self) -> random.Random:
        return CHANCE

    def draw(self, kind: str, fresh: Callable[[], Json]) -> Json:
        """A value of chance. A scope that repeats an earlier evaluation gives the earlier one of its kind."""
        return fresh()


def random_guid(chance: random.Random) -> uuid.UUID:
    return uuid.UUID(int=chance.getrandbits(128), version=4)


def _unavailable(call: str, place: str) -> ExpressionError:
    return ExpressionError(f"{call} is not available here. It works only in {place}.")

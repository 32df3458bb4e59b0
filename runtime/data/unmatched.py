"""Finding a mapping's paths that match nothing. Objects may lack a key, so only a whole source can tell."""

from dataclasses import dataclass

from runtime.access.errors import ActivityError
from runtime.data.json_paths import follow
from runtime.expressions import Json, JsonPath


@dataclass
class Trail:
    """How far a path has led, in all the values so far."""

    written: str
    path: JsonPath
    depth: int = 0
    is_blocked: bool = False
    """Whether there was something else at that depth. A null or an empty array says nothing about the path."""
    respelling: str = ""
    """A key there that differs only in case."""

    @property
    def is_unmatched(self) -> bool:
        return self.is_blocked and self.depth < len(self.path)

    def try_on(self, values: list[Json]) -> None:
        if self.depth == len(self.path):
            return
        for depth, step in enumerate(self.path):
            if not any(_has(value, step) for value in values):
                self._stop(depth, values)
                return
            values = follow(values, (step,))
        self.depth = len(self.path)

    def _stop(self, depth: int, values: list[Json]) -> None:
        if depth < self.depth:
            return
        if depth > self.depth:
            self.depth, self.is_blocked, self.respelling = depth, False, ""
        step = self.path[depth]
        others = [each for each in values if each and not (isinstance(step, int) and type(each) is list)]
        self.is_blocked |= bool(others)
        keys = {key for each in others if type(each) is dict for key in each}
        self.respelling = min(
            (key for key in keys if key.lower() == str(step).lower()), default=self.respelling
        )


def unmatched_paths(trails: list[Trail]) -> list[str]:
    """Those that may be of optional keys. Any that is surely a mistake fails."""
    unmatched = [trail for trail in trails if trail.is_unmatched]
    for trail in unmatched:
        if trail.respelling:
            raise ActivityError(
                f"The mapping's path {trail.written} matches nothing, since names are case-sensitive. The "
                "source has:",
                reply=trail.respelling,
            )
    if unmatched and len(unmatched) == len(trails):
        raise ActivityError(
            f"None of the mapping's paths matches anything in the source, so every value would be null. Check "
            f"them, starting with {unmatched[0].written}, and the collectionReference."
        )
    return [trail.written for trail in unmatched]


def _has(value: Json, step: str | int) -> bool:
    if isinstance(step, str):
        return type(value) is dict and step in value
    return type(value) is list and step < len(value)

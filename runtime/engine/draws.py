"""What the clock and chance gave an attempt, so that it can be evaluated again with the same outcome."""

from collections.abc import Callable, Mapping

import orjson

from runtime.expressions import Json

CLOCK, RUN = "clock", "run"


class Draws:
    """Gives the earlier values of each kind in their order, and fresh ones once those run out."""

    def __init__(self, earlier: Mapping[str, list[Json]] | None = None) -> None:
        self.taken: dict[str, list[Json]] = {}
        self._earlier = {kind: iter(values) for kind, values in (earlier or {}).items()}

    def draw(self, kind: str, fresh: Callable[[], Json]) -> Json:
        value = next(self._earlier[kind], None) if kind in self._earlier else None
        if value is None:
            value = fresh()
        self.taken.setdefault(kind, []).append(value)
        return value

    def encode(self, masked_input: bytes | None) -> bytes | None:
        """Chance may have made a password, so beside masked values it is kept only if the input shows it."""
        kept = {
            kind: values
            for kind, values in self.taken.items()
            if masked_input is None
            or not kind.startswith(("guid", "rand"))
            or all(str(value).encode() in masked_input for value in values)
        }
        return orjson.dumps(kept) if kept else None

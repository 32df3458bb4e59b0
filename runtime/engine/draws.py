"""What an attempt leaves for a rerun: what the clock and chance gave it, and how it bears on older results."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

import orjson

from runtime.expressions import Json

CLOCK, RUN, ITEM = "clock", "run", "item"

Mark = Literal["wrote", "chosen", "anew", "whole", "detached", "spent"]
"""
- wrote: it, or something within it, began a write in a rerun, which outdates whatever followed it before.
- chosen: a rerun started at it.
- anew: its earlier result was outdated.
- whole: it is part of a rerun from the start.
- detached: it, or something within it, started a run that nothing waits for.
- spent: it, or something within it, got to where a second try would do harm.
"""
NO_MARKS: frozenset[Mark] = frozenset()


class Draws:
    """Gives the earlier values of each kind in their order, and fresh ones once those run out."""

    def __init__(self, earlier: Mapping[str, list[Json]] | None = None) -> None:
        self.taken: dict[str, list[Json]] = {}
        self._earlier = earlier or {}

    @classmethod
    def continued(cls, stored: bytes) -> "Draws":
        """Has taken what was stored, and gives fresh values."""
        draws = cls()
        draws.taken = orjson.loads(stored)
        return draws

    def draw(self, kind: str, fresh: Callable[[], Json]) -> Json:
        taken, earlier = self.taken.setdefault(kind, []), self._earlier.get(kind, ())
        taken.append(earlier[len(taken)] if len(taken) < len(earlier) else fresh())
        return taken[-1]

    def rewound(self) -> "Draws":
        """Gives the same values once more."""
        further = {
            kind: each for kind, each in self.taken.items() if len(each) > len(self._earlier.get(kind, ()))
        }
        return Draws({**self._earlier, **further})

    def encode(self, masked_input: bytes | None, marks: Collection[Mark]) -> bytes | None:
        """Chance may have made a password, so beside masked values it is kept only if the input shows it."""
        kept = {
            kind: values
            for kind, values in self.taken.items()
            if masked_input is None
            or not kind.startswith(("guid", "rand"))
            or all(str(value).encode() in masked_input for value in values)
        }
        if marks:
            kept["marks"] = sorted(marks)
        return orjson.dumps(kept) if kept else None


def marks_in(draws: bytes | None) -> frozenset[Mark]:
    return frozenset(orjson.loads(draws).get("marks", ())) if draws and b'"marks"' in draws else NO_MARKS

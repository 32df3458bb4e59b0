"""Where the nodes of one canvas stand after a refactoring."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from runtime.documents.lenient import at
from runtime.documents.pipelines import Node
from runtime.expressions import Json, JsonObject

# A node with the gap after it, as the studio draws them.
COLUMN, ROW, BRANCH = 272, 104, 34
_GAP = 32


class Spot(NamedTuple):
    x: float
    y: float


class Canvas:
    """A node without a position is left to the studio's automatic layout, and so is whatever would stand by it."""

    def __init__(self, nodes: Iterable[Node], positions: Mapping[str, Json]) -> None:
        found = {node: (at(positions, node.name, "x"), at(positions, node.name, "y")) for node in nodes}
        self.spots = {
            node: Spot(*pair) for node, pair in found.items() if all(isinstance(n, int | float) for n in pair)
        }

    def collapse(self, members: list[Node], into: Node) -> None:
        """Puts one node where several were, and closes the gap if nothing else stands in it."""
        taken = sorted(self.spots.pop(member) for member in members if member in self.spots)
        if not taken:
            return
        left, right = taken[0].x, taken[-1].x
        if not any(left < spot.x < right + COLUMN / 2 for spot in self.spots.values()):
            self._shift(right + COLUMN / 2, left - right)
        self._put(into, taken[0])

    def insert(self, column: list[Node], beside: Iterable[Node], *, after: bool) -> None:
        """Makes room for a column of new nodes, before or after some others."""
        known = [self.spots[node] for node in beside if node in self.spots]
        if not known or not column:
            return
        anchor = max(known) if after else min(known)
        x, y = anchor.x + COLUMN * after, anchor.y
        self._shift(x - COLUMN / 2, COLUMN)
        for node in column:
            self._put(node, Spot(x, y))
            y += _height(node)

    def add_below(self, node: Node, other: Node) -> None:
        if spot := self.spots.get(other):
            self._put(node, Spot(spot.x, spot.y + _height(other)))

    def lower(self, node: Node) -> None:
        """Moves a node down a row, out of the way of the edges that pass it."""
        self.add_below(node, node)

    def positions(self) -> JsonObject:
        return {node.name: {"x": round(x), "y": round(y)} for node, (x, y) in self.spots.items()}

    def _shift(self, beyond: float, by: float) -> None:
        self.spots = {node: Spot(x + by * (x > beyond), y) for node, (x, y) in self.spots.items()}

    def _put(self, node: Node, spot: Spot) -> None:
        """Whatever it would cover moves down."""
        self.spots.pop(node, None)
        placed = {node: spot}
        for other, (x, y) in sorted(self.spots.items(), key=lambda entry: entry[1].y):
            lowered = y
            for above, place in sorted(placed.items(), key=lambda entry: entry[1].y):
                clear_above = lowered + _height(other) - _GAP <= place.y
                clear_below = lowered >= place.y + _height(above) - _GAP
                if abs(x - place.x) < COLUMN - 2 * _GAP and not (clear_above or clear_below):
                    lowered = place.y + _height(above)
            if lowered != y:
                placed[other] = Spot(x, lowered)
        self.spots |= placed


def _height(node: Node) -> int:
    return ROW + BRANCH * len(node.branches)

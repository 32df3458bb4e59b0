"""From listings of a store to the files that have arrived or gone."""

from collections.abc import Mapping
from typing import NamedTuple

QUIET_SECONDS = 2


class File(NamedTuple):
    stamp: str
    size: int
    is_open_for_writing: bool


class Settling:
    """A file has arrived once it has stayed the same for a while, and nothing is known to be writing it."""

    def __init__(self) -> None:
        self._first_seen: dict[tuple[str, str], float] = {}

    @property
    def is_waiting(self) -> bool:
        return bool(self._first_seen)

    def changes(
        self, known: Mapping[str, str], listing: Mapping[str, File], now: float
    ) -> list[tuple[str, File | None]]:
        """Each path whose stamp is to be known anew, with None for a file that has gone."""
        self._first_seen = {
            (path, file.stamp): self._first_seen.get((path, file.stamp), now)
            for path, file in listing.items()
            if known.get(path) != file.stamp and not file.is_open_for_writing
        }
        arrived = [path for (path, _), since in self._first_seen.items() if now - since >= QUIET_SECONDS]
        return [(path, listing.get(path)) for path in sorted([*arrived, *known.keys() - listing.keys()])]

"""How quick the studio is. Each module here has a `measure` that yields figures."""

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    target: str

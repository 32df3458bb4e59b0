"""A stored run, as whoever keeps the history hands it over."""

from collections.abc import Collection, Iterator
from typing import Literal, Protocol

from runtime.access.secrets import MASK, texts
from runtime.documents.resources import Resource
from runtime.engine.records import ActivityRecord, RunRecord
from runtime.expressions import ExpressionError, Json

Withholding = Literal["unknown", "secure"]


class WithheldError(ExpressionError):
    """A value cannot be given, through no fault of the expression."""

    def __init__(self, why: Withholding, message: str) -> None:
        super().__init__(message)
        self.why = why


class Recording(Protocol):
    @property
    def run(self) -> RunRecord: ...

    @property
    def pipeline(self) -> Resource:
        """As it ran."""

    def attempts(
        self, names: Collection[str], iterations: str = "", before: int | None = None
    ) -> Iterator[ActivityRecord]:
        """Those of some activities, within these iterations and below this number, the latest first."""

    def whole(self, attempt: ActivityRecord) -> ActivityRecord:
        """With no large value cut short. Raises WithheldError for one that is too large to read."""


def is_masked(value: Json) -> bool:
    return any(MASK in text for text in texts(value, keys=True))

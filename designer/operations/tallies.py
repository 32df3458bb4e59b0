"""The counts behind the metrics. They are in the database, so they hold across restarts and servers."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from django.db.models import F, Model

from designer.operations.models import FiringTally, RunTally
from designer.runs.models import Run

FiringOutcome = Literal["fired", "failed", "missed"]

BUCKETS = (0.1, 1, 10, 60, 300, 900, 3600, 4 * 3600, 24 * 3600)
"""Seconds. Stored counts refer to them by position."""


def count_runs(ended: Iterable[Run]) -> None:
    durations = defaultdict(list)
    for run in ended:
        seconds = max((run.end or 0) - run.start, 0) / 1e9
        durations[run.mode, run.status, bisect_left(BUCKETS, seconds)].append(seconds)
    for key, each in durations.items():
        _add(RunTally, key, count=len(each), seconds=sum(each))


def count_firings(types_and_outcomes: Iterable[tuple[str, FiringOutcome]]) -> None:
    for key, count in Counter(types_and_outcomes).items():
        _add(FiringTally, key, count=count)


def _add(model: type[Model], key: tuple[object, ...], **amounts: float) -> None:
    model._default_manager.bulk_create([model(pk=key)], ignore_conflicts=True)
    model._default_manager.filter(pk=key).update(**{name: F(name) + each for name, each in amounts.items()})

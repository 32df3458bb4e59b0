"""A test's pins, which may differ from one iteration or attempt to the next."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from runtime.engine.context import Context
from runtime.engine.steering import Pin, Steering
from runtime.launch import Launch
from runtime.testing.cases import Case
from runtime.testing.paths import ActivityPath


@dataclass(frozen=True)
class CasePins(Steering):
    by_names: dict[tuple[str, ...], dict[ActivityPath, Iterator[Pin]]] = field(default_factory=dict)

    @classmethod
    def of(cls, case: Case, launch: Launch) -> "CasePins":
        by_names: dict[tuple[str, ...], dict[ActivityPath, Iterator[Pin]]] = defaultdict(dict)
        for text, written in case.pins.items():
            path = ActivityPath.parse(text, launch.pipeline, launch.snapshot)
            pins = [each.to_pin() for each in (written if isinstance(written, list) else [written])]
            by_names[path.names][path] = itertools.chain(pins, itertools.repeat(pins[-1]))
        return cls(by_names=dict(by_names))

    def pin_for(self, context: Context) -> Pin | None:
        if not self.by_names:
            return None
        callers = [each.record for each in context.outwards() if each is context or each.record.child_run_id]
        path = ActivityPath.of(reversed(callers))
        candidates = self.by_names.get(path.names, {})
        covering = (each for each in candidates if each.covers(path))
        best = (
            path
            if path in candidates
            else min(covering, key=lambda each: each.iterations.count(""), default=None)
        )
        return next(candidates[best]) if best else None

"""A test's pins, which may differ from one iteration or attempt to the next."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from runtime.engine.context import Context
from runtime.engine.steering import Pin, Steering
from runtime.launch import Launch
from runtime.testing.cases import Case
from runtime.testing.paths import ActivityPath


@dataclass(frozen=True)
class CasePins(Steering):
    by_path: dict[ActivityPath, Iterator[Pin]] = field(default_factory=dict)

    @classmethod
    def of(cls, case: Case, launch: Launch) -> "CasePins":
        by_path: dict[ActivityPath, Iterator[Pin]] = {}
        for text, written in case.pins.items():
            path = ActivityPath.parse(text, launch.pipeline, launch.snapshot)
            pins = [each.to_pin() for each in written]
            by_path[path] = itertools.chain(pins, itertools.repeat(pins[-1]))
        return cls(by_path=by_path)

    def pin_for(self, context: Context) -> Pin | None:
        if not self.by_path:
            return None
        callers = [each.record for each in context.outwards() if each is context or each.record.child_run_id]
        patterns = ActivityPath.of(reversed(callers)).patterns()
        return next((next(self.by_path[each]) for each in patterns if each in self.by_path), None)

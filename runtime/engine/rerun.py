"""What earlier runs left for a rerun. One that failed or was cancelled early leaves what its own original had."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field

import orjson

from runtime.access.secrets import MASK
from runtime.engine.activity import OutsideActivity, Registry
from runtime.engine.draws import Mark, marks_in
from runtime.engine.records import ActivityRecord, RunRecord
from runtime.engine.turns import Turns

Load = Callable[[str], tuple[RunRecord, Iterable[ActivityRecord]]]
"""A stored run, and its attempts in the order of starting, with their whole values."""
Spot = tuple[str, str]
"""Iterations, and an activity's name in lower case."""

_MASK = MASK.encode()


@dataclass(eq=False)
class Rerun:
    earlier: RunRecord
    is_whole: bool = False
    """Whether everything runs again."""
    failures_stand: bool = False
    start_at: str | None = None
    run_ids: list[str] = field(default_factory=list)
    """The earlier run, the one that it is a rerun of, and so on."""
    attempts: dict[Spot, ActivityRecord] = field(default_factory=dict)
    """The one that counts, of all those runs."""
    failed_in: defaultdict[Spot, list[str]] = field(default_factory=lambda: defaultdict(list))
    children: dict[ActivityRecord, "Rerun"] = field(default_factory=dict)
    chosen: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By activity, the runs whose work on it and inside it is not wanted."""
    redone: defaultdict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """By run and iterations, the activities after which nothing of that run can be reused."""
    turns: Turns = field(default_factory=Turns)

    @classmethod
    def partial(cls, run_id: str, load: Load, start_at: str | None = None) -> "Rerun":
        """`start_at` runs again, with all that follows it, however it ended."""
        record, attempts = load(run_id)
        rerun = cls(record, start_at=start_at)
        later: list[tuple[Spot, frozenset[Mark]]] = []
        while rerun._take(record.id, attempts, later) and record.rerun_of:
            record, attempts = load(record.rerun_of)
        if start_at:
            rerun.chosen[start_at.lower()].update(rerun.run_ids)
        for attempt in rerun.attempts.values():
            if attempt.child_run_id and (child := _unfinished_child(attempt, attempt.child_run_id, load)):
                rerun.children[attempt] = child
        return rerun

    def risky_writes(self, registry: Registry, pinned: Container[tuple[str, str]]) -> Iterator[str]:
        """The names of those that would be repeated: finished ones with secure values, and spent ones that failed."""
        for each in self.attempts.values():
            if (self.earlier.pipeline_name.lower(), each.name.lower()) in pinned or each.origin == "pinned":
                continue
            if each in self.children:
                yield from self.children[each].risky_writes(registry, pinned)
            elif _is_risky(each) and _writes(each, registry):
                yield each.name

    def _take(
        self, run_id: str, attempts: Iterable[ActivityRecord], later: list[tuple[Spot, frozenset[Mark]]]
    ) -> bool:
        """Add the next older run, given what later ones marked. False if it left nothing of still older ones."""
        self.run_ids.append(run_id)
        for (iterations, key), marks in later:
            if "wrote" in marks:
                self.redone[run_id, iterations].add(key)
            if "chosen" in marks:
                self.chosen[key].add(run_id)
        last: dict[Spot, ActivityRecord] = {}
        marked: set[Mark] = set()
        for attempt in attempts:
            spot = attempt.iterations, attempt.name.lower()
            last[spot] = attempt
            if marks := marks_in(attempt.draws):
                later.append((spot, marks))
                marked |= marks
        for spot, attempt in last.items():
            if attempt.error:
                self.failed_in[spot].append(run_id)
            newer = self.attempts.get(spot)
            if newer is None or not (_supersedes(newer) or _weight(newer) > _weight(attempt)):
                self.attempts[spot] = attempt
        return "whole" not in marked


def is_masked(attempt: ActivityRecord) -> bool:
    values = attempt.input, attempt.output, attempt.error, attempt.draws
    return any(_MASK in value for value in values if value)


def _is_risky(attempt: ActivityRecord) -> bool:
    return is_masked(attempt) if attempt.status == "Succeeded" else "spent" in marks_in(attempt.draws)


def _supersedes(attempt: ActivityRecord) -> bool:
    """Whether it replaces an older attempt in its place. One that was skipped or got nowhere does not."""
    has_result = attempt.origin == "reused" or (attempt.status == "Succeeded" and attempt.origin is None)
    return bool(has_result or attempt.child_run_id or marks_in(attempt.draws))


def _weight(attempt: ActivityRecord) -> tuple[bool, bool]:
    return _supersedes(attempt), bool(attempt.error and attempt.origin != "pinned")


def _unfinished_child(caller: ActivityRecord, run_id: str, load: Load) -> Rerun | None:
    """A call succeeds without its child if it does not wait, and so does any call around that one."""
    is_finished = caller.status == "Succeeded" and not is_masked(caller)
    if is_finished and "detached" not in marks_in(caller.draws):
        return None
    child = Rerun.partial(run_id, load)
    child.failures_stand = child.earlier.status == "Succeeded"
    if is_finished and (child.earlier.end is None or (child.failures_stand and not child.children)):
        return None
    return child


def _writes(attempt: ActivityRecord, registry: Registry) -> bool:
    declaration = registry.get(attempt.type)
    if declaration is None or not issubclass(declaration, OutsideActivity):
        return False
    return not declaration.only_reads(orjson.loads(attempt.input or b"{}"))

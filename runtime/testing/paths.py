"""How a test names attempts: "Call[37]/Load" is Load, in the child that Call started in iteration 37."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from runtime.authoring.assisting.sites import declaration_of
from runtime.documents.pipelines import top_level, walk
from runtime.documents.references import find_references
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.documents.text import DocumentError
from runtime.engine.records import ActivityRecord
from runtime.expressions import suggest

_STEP = re.compile(r"(.*?)(?:\[([1-9]\d{0,8}(?:\.[1-9]\d{0,8})*)\])?", re.DOTALL)


@dataclass(frozen=True)
class ActivityPath:
    names: tuple[str, ...] = ()
    """In lower case."""
    iterations: tuple[str, ...] = ()
    """For each name, counted from 1 as in the studio. In a pattern, an empty one is any."""

    @classmethod
    def parse(cls, text: str, pipeline: Resource, snapshot: Snapshot) -> "ActivityPath":
        path = cls()
        inside: Resource | None = pipeline
        for step in text.split("/"):
            name, iterations = _STEP.fullmatch(step).groups("")  # type: ignore[union-attr]
            if inside is None:
                raise DocumentError(f'In "{text}", what stands before "{name}" calls no pipeline.')
            nodes = {node.name.lower(): node for node in walk(top_level(inside))}
            if name.lower() not in nodes:
                hint = suggest(name, (node.name for node in nodes.values()))
                raise DocumentError(f'The pipeline "{inside.name}" has no activity "{name}".{hint}')
            node = nodes[name.lower()]
            loops = sum(bool(declaration_of(each).repeats) for each in node.containers())
            if iterations and iterations.count(".") + 1 != loops:
                raise DocumentError(
                    f'In "{text}", "{name}" takes one number for each loop around it: {loops}.'
                )
            called = (each.name for each in find_references(node.properties) if each.kind == "pipeline")
            inside = None if node.branches else snapshot.get("pipeline", next(called, ""))
            path = cls((*path.names, name.lower()), (*path.iterations, iterations))
        return path

    @classmethod
    def of(cls, lineage: Iterable[ActivityRecord]) -> "ActivityPath":
        steps = [(each.name.lower(), _numbered(each)) for each in lineage]
        return cls(*zip(*steps, strict=True))

    def patterns(self) -> Iterator["ActivityPath"]:
        """All that name this exact path, the narrowest first."""
        choices = product(*((each, "") if each else ("",) for each in self.iterations))
        return (ActivityPath(self.names, each) for each in sorted(choices, key=lambda each: each.count("")))


Lineage = tuple[ActivityRecord, ...]
"""The attempts that called the runs above an attempt, outermost first, and then that attempt."""


def lineages(
    run_id: str, attempts_of: Callable[[str], Iterable[ActivityRecord]], above: Lineage = ()
) -> Iterator[Lineage]:
    """Every attempt of a run and of its children."""
    for attempt in attempts_of(run_id):
        yield (*above, attempt)
        if attempt.child_run_id:
            yield from lineages(attempt.child_run_id, attempts_of, (*above, attempt))


def written(lineage: Lineage, *, exact: bool = True) -> str:
    return "/".join(
        f"{each.name}[{_numbered(each)}]" if exact and each.iterations else each.name for each in lineage
    )


def _numbered(attempt: ActivityRecord) -> str:
    return ".".join(str(index + 1) for index in attempt.indexes)

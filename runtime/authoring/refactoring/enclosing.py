"""Letting one activity stand for several: its edges, and the proof that every run goes as before."""

from runtime.activities import REGISTRY
from runtime.authoring.checks.flow import ANY_OUTCOME
from runtime.authoring.refactoring.draft import Draft
from runtime.authoring.refactoring.events import Event
from runtime.authoring.refactoring.outcomes import Graph, Needs, Outcomes
from runtime.authoring.refactoring.refusal import RefusalError, listed
from runtime.authoring.refactoring.uses import Use
from runtime.authoring.refactoring.writing import depend
from runtime.authoring.roles import repeats
from runtime.documents.pipelines import Node


class Enclosure:
    """Moves the edges that cross the selection's border to `shell`, which runs the selection once."""

    def __init__(self, draft: Draft, shell: Node) -> None:
        self.draft, self.shell = draft, shell
        members, runs = draft.members, draft.runs
        self.before = before = draft.outcomes_around(members[0])
        self._check_nothing_between()
        self.inner = Outcomes(runs, {member: self._split(member)[0] for member in members})
        self.roots = [member for member in members if not self.inner.graph[member]]
        self.entered = runs.all(before.starts[root] for root in self.roots)
        self.dependants = [node for node in draft.siblings if node not in members and self._split(node)[0]]
        graph: Graph = {node: needs for node, needs in before.graph.items() if node not in members}
        graph[shell] = self._inbound()
        for node in self.dependants:
            graph[node] = self._split(node)[1] | {shell: self._outbound(node)}
        self.after = Outcomes(runs, graph, {shell: ~self.inner.succeeds})
        self._check_same_runs()
        self._rewire()

    def later_reads(self) -> list[tuple[Use, Node]]:
        """Reads of the selection's activities from outside it, each with the activity that it reads."""
        found = []
        for use in self.draft.uses:
            if use.read.kind != "activity" or use.node in self.draft.inside:
                continue
            target = self.draft.by_name.get(use.name)
            if use.read.name is None:
                raise computed_name(use)
            if target and target in self.draft.inside:
                if missed := self.evaluated(use) & ~self.entered:
                    raise RefusalError(
                        f'{_supposing(missed)} "{use.node.name}" would read "{target.name}" although '
                        f'"{self.shell.name}" was skipped. Leave "{target.name}" out, or select what it waits for too.'
                    )
                found.append((use, target))
        return found

    def evaluated(self, use: Use) -> Event:
        """When something outside the selection may make this read."""
        starts = (self.before.starts.get(node) for node in (use.node, *use.node.containers()))
        return next((event for event in starts if event is not None), self.draft.runs.always)

    def _split(self, node: Node) -> tuple[Needs, Needs]:
        """What it needs of the selection, and of the rest."""
        needs, members = self.before.graph[node], self.draft.members
        return (
            {upstream: allowed for upstream, allowed in needs.items() if upstream in members},
            {upstream: allowed for upstream, allowed in needs.items() if upstream not in members},
        )

    def _inbound(self) -> Needs:
        written: Needs = {}
        for member in self.draft.members:
            for upstream, allowed in self._split(member)[1].items():
                written[upstream] = written.get(upstream, ANY_OUTCOME) & allowed or allowed
        ends = self.before.ends
        derived = {upstream: _endings_in(self.entered, ends[upstream]) for upstream in written}
        fitting = (
            each
            for each in (written, derived)
            if all(each.values()) and self.before.met(each) is self.entered
        )
        return next(fitting, written)

    def _outbound(self, node: Node) -> frozenset[str]:
        """The conditions as they were written, unless only others start it in the same runs."""
        on_members, on_others = self._split(node)
        entered, succeeds, starts = self.entered, self.inner.succeeds, self.before.starts[node]
        ends = {"Succeeded": entered & succeeds, "Failed": entered & ~succeeds, "Skipped": ~entered}
        written = ANY_OUTCOME.intersection(*on_members.values()) or next(iter(on_members.values()))
        for allowed in (written, _endings_in(starts, ends)):
            if (
                allowed
                and self.draft.runs.any(ends[each] for each in allowed) & self.before.met(on_others) is starts
            ):
                return allowed
        return written

    def _check_nothing_between(self) -> None:
        members, ancestors = self.draft.members, self.before.ancestors
        earlier = set().union(*(ancestors[member] for member in members)).difference(members)
        if between := [
            n for n in self.draft.siblings if n in earlier and not ancestors[n].isdisjoint(members)
        ]:
            raise RefusalError(
                f"The selection both comes before and waits for {listed(between)}. Select that too."
            )

    def _check_same_runs(self) -> None:
        for node, was in self.before.starts.items():
            if node in self.draft.members:
                becomes = self.after.starts[self.shell] & self.inner.starts[node]
                awaited = [each for member in self.draft.members for each in self._split(member)[1]]
                way_out = "Select only activities that start together" + (
                    f", or select {listed(dict.fromkeys(awaited))} too." if awaited else "."
                )
            else:
                becomes = self.after.starts[node]
                way_out = f'Select "{node.name}" too, or only what it depends on.'
            if gained := becomes & ~was:
                raise RefusalError(
                    f'{_supposing(gained)} "{node.name}" would run. Now it does not. {way_out}'
                )
            if lost := was & ~becomes:
                raise RefusalError(
                    f'{_supposing(lost)} "{node.name}" would be skipped. Now it runs. {way_out}'
                )
        was, becomes, parent = self.before.succeeds, self.after.succeeds, self.draft.members[0].parent
        for difference, verb in (
            (becomes & ~was, "succeed. Now it fails"),
            (was & ~becomes, "fail. Now it succeeds"),
        ):
            if difference:
                whole = f'"{parent.name}"' if parent else "the pipeline"
                raise RefusalError(
                    f"{_supposing(difference)} {whole} would {verb}, since ADF judges by the ends of paths. "
                    "Select whole paths, with their failure handlers."
                )

    def _rewire(self) -> None:
        removed = frozenset[str]()
        for member in self.draft.members:
            depend(member, dict.fromkeys(self._split(member)[1], removed))
        for node in self.dependants:
            on_shell = {self.shell: self.after.graph[node][self.shell]}
            depend(node, dict.fromkeys(self._split(node)[0], removed) | on_shell)
        depend(self.shell, self.after.graph[self.shell])


def reads_outer_item(use: Use, inside: set[Node]) -> bool:
    """Whether it is an item() that no loop or filter among these activities gives its value."""
    declaration = REGISTRY.get(use.node.type)
    field = use.path[len(use.node.path) + 1 :][:1]
    if use.read.kind != "item" or (declaration and set(field) & set(declaration.item_keys)):
        return False
    return not any(node in inside and repeats(node) == "per item" for node in use.node.containers())


def computed_name(use: Use) -> RefusalError:
    return RefusalError(
        f'"{use.node.name}" reads {use.read.source}, and only a run can tell what that is. '
        "Name what it reads in the expression itself."
    )


def _endings_in(event: Event, ends: dict[str, Event]) -> frozenset[str]:
    return frozenset(ending for ending, happens in ends.items() if happens & event)


def _supposing(event: Event) -> str:
    failing = event.example()
    return (
        f"If {listed(failing)} {'fails' if len(failing) == 1 else 'fail'}," if failing else "In a normal run,"
    )

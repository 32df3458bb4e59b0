"""The variables that a selection shares with the rest of its pipeline. A child pipeline sees none of them."""

from dataclasses import dataclass
from itertools import product

from runtime.authoring.refactoring.draft import Draft
from runtime.authoring.refactoring.enclosing import Enclosure, computed_name
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.roles import appends, is_parallel, repeats, variable_written_by
from runtime.documents.lenient import object_at
from runtime.documents.pipelines import Node
from runtime.documents.secure import has_policy
from runtime.expressions import Json


@dataclass(frozen=True)
class Variable:
    name: str
    declaration: Json
    secure: bool
    written: bool
    """By the selection. The child then has a variable of its own."""
    passed: bool
    """The child needs the value that it has at the start."""
    returned: bool


def writes_securely(node: Node) -> bool:
    return has_policy(node, "secureInput") or has_policy(node, "secureOutput")


def shared_variables(enclosure: Enclosure) -> list[Variable]:
    draft = enclosure.draft
    reads = [use for use in draft.uses if use.read.kind == "variable"]
    writes_any = any(map(variable_written_by, draft.inside))
    for use in reads:
        if use.read.name is None and (writes_any or use.node in draft.inside):
            raise computed_name(use)
    found = []
    for name, declaration in object_at(draft.pipeline.properties, "variables").items():
        readers = [use.node for use in reads if use.name == name.lower()]
        writers = [node for node in draft.nodes if variable_written_by(node) == name.lower()]
        if not draft.inside.isdisjoint(readers + writers):
            found.append(_shared(enclosure, name, declaration, readers, writers))
    return found


def _shared(
    enclosure: Enclosure, name: str, declaration: Json, readers: list[Node], writers: list[Node]
) -> Variable:
    draft = enclosure.draft
    inside, users = draft.inside, readers + writers
    for one, other in product(users, users):
        crosses = one in inside and other not in inside and (one in writers or other in writers)
        if crosses and _may_overlap(draft, one, other):
            raise RefusalError(
                f'"{one.name}" and "{other.name}" share the variable "{name}" and may run at the same time, which '
                "two pipelines cannot. Make one depend on the other, or select both."
            )
    secure = any(map(writes_securely, writers))
    if inside.isdisjoint(writers):
        return Variable(name, declaration, secure, written=False, passed=True, returned=False)
    loops = [node for node in draft.members[0].containers() if repeats(node)]
    parallel = next(filter(is_parallel, loops), None)
    is_private = inside.issuperset(users) and (not loops or _is_set_before_use(enclosure, readers, writers))
    if is_private and (parallel or secure):
        return Variable(name, declaration, secure, written=True, passed=False, returned=False)
    writer = next(node for node in writers if node in inside)
    if parallel:
        raise RefusalError(
            f'The items of "{parallel.name}" run at once, and would overwrite each other\'s "{name}". '
            f'Leave "{writer.name}" out of the selection, or make the loop sequential.'
        )
    if secure:
        raise exposed(f'the variable "{name}"', writer)
    passed = bool(loops) or not inside.issuperset(writers)
    return Variable(name, declaration, secure, written=True, passed=passed, returned=True)


def exposed(what: str, source: Node) -> RefusalError:
    return RefusalError(
        f"Giving back {what} would show a secure value, since ADF cannot hide what a pipeline returns. "
        f'Leave "{source.name}" out, or select all that read it too.'
    )


def _is_set_before_use(enclosure: Enclosure, readers: list[Node], writers: list[Node]) -> bool:
    inner = enclosure.inner
    appenders = [node for node in writers if appends(node)]
    setters = [
        node for node in writers if node in inner.graph and node not in appenders and not node.inactive
    ]
    members = (
        next(n for n in (node, *node.containers()) if n in inner.graph) for node in readers + appenders
    )
    return all(
        any(
            s in inner.ancestors[member] and inner.starts[member] <= inner.ends[s]["Succeeded"]
            for s in setters
        )
        for member in members
    )


def _may_overlap(draft: Draft, one: Node, other: Node) -> bool:
    for mine, theirs in product((one, *one.containers()), (other, *other.containers())):
        if mine is not theirs and mine.path[:-1] == theirs.path[:-1]:
            ancestors = draft.outcomes_around(mine).ancestors
            return mine not in ancestors[theirs] and theirs not in ancestors[mine]
    return False

"""What SSIS says with OR and expression constraints, in ADF's edges.

An activity whose gate is shut is skipped, like one whose dependency is not met: so is what follows it, and the leaf
rule looks past it at what it depends on. The activities of a gate never decide the run's status themselves.
"""

import contextlib
from collections.abc import Mapping, Sequence

from runtime.authoring.checks.flow import ANY_OUTCOME, FAILED, SKIPPED
from runtime.authoring.refactoring import writing
from runtime.authoring.refactoring.draft import Draft, Refactoring, Selection
from runtime.authoring.refactoring.outcomes import endings
from runtime.authoring.refactoring.refusal import RefusalError, listed
from runtime.authoring.refactoring.wrapping import forbidding, wrap
from runtime.documents.lenient import text_at
from runtime.documents.pipelines import CONDITIONS, Node
from runtime.expressions import ExpressionError, compile_expression

_EITHER_WAY = ", 0, 0)"


def run_when_any(
    selection: Selection, any_of: Mapping[str, Sequence[str]], *, keep_failures: bool = True
) -> Refactoring:
    """`any_of` gives conditions by activity. The other dependencies must still all be met."""
    draft = Draft(selection)
    gated = _only_member(draft)
    if unknown := [each for chosen in any_of.values() for each in chosen if each not in CONDITIONS]:
        raise RefusalError(f'"{unknown[0]}" is none of {", ".join(CONDITIONS)}.')
    wanted = {draft.require(name): endings(chosen) for name, chosen in any_of.items()}
    if len(wanted) < 2:
        raise RefusalError("Choose two or more activities. For one, an ordinary dependency will do.")
    conditions = _conditions_on(draft, gated)
    for upstream, allowed in wanted.items():
        if upstream in conditions or upstream in conditions.values():
            raise RefusalError(f'"{upstream.name}" is part of the condition on "{gated.name}". Leave it out.')
        if upstream not in draft.siblings:
            raise RefusalError(f'"{upstream.name}" is in another container. Choose activities of one canvas.')
        if upstream is gated or gated in draft.outcomes_around(gated).ancestors[upstream]:
            raise RefusalError(f'"{upstream.name}" cannot end before "{gated.name}" starts. Leave it out.')
        if not allowed:
            raise RefusalError(f'Choose how "{upstream.name}" must end.')
        if allowed == ANY_OUTCOME:
            raise RefusalError(
                f'"{upstream.name}" always ends in one of those ways. Choose fewer conditions.'
            )
    # "Any is met" is "not all are unmet", and ADF has both AND and, in the Skipped edge, NOT.
    none = writing.junction(
        draft.invent(f"None met for {gated.name}"),
        f'Does nothing. It runs if no condition of "{gated.name}" is met, which runs if this is skipped.',
        {upstream: ANY_OUTCOME - allowed for upstream, allowed in wanted.items()},
    )
    # The leaf rule must find a failure behind a shut gate: through the witness below, or else by direct edges.
    direct = frozenset[str]() if keep_failures else ANY_OUTCOME
    for node in (gated, *conditions.values()):
        writing.depend(node, dict.fromkeys(wanted, direct) | {none: SKIPPED})
    added = [none]
    notes = [
        f'"{gated.name}" waits for {listed(wanted)} to end, and runs if any ends as chosen. '
        "If none does, it is skipped, and so is what follows it.",
        f'Adds "{none.name}", a Wait of no time that makes the choice.',
    ]
    if keep_failures:
        added.append(writing.witness(draft.invent(f"No failure before {gated.name}"), list(wanted)))
        notes.append(
            f'Adds "{added[1].name}", another, through which their failures reach the run\'s status.'
        )
    draft.splice(added, keep=True)
    draft.canvas.insert([none], [gated, *conditions.values()], after=False)
    draft.canvas.lower(none)
    for witness in added[1:]:
        draft.canvas.add_below(witness, none)
    return draft.finish(gated, notes)


def run_only_if(selection: Selection, condition: str) -> Refactoring:
    """A condition that cannot be evaluated is a failure, never a no."""
    draft = Draft(selection)
    gated = _only_member(draft)
    test = _bare(condition.strip())
    name = draft.invent(f"Only if for {gated.name}")
    if _may_stand_in_a_branch(draft, gated):
        with contextlib.suppress(RefusalError):
            wrapped = wrap(selection, "IfCondition", name, f"@{test}")
            note = f'Nothing follows "{gated.name}", so it moves into the True branch of "{name}".'
            return Refactoring(wrapped.changes, name, [note])
    gate = _failing_unless(draft, gated, name, test)
    writing.depend(gate, draft.outcomes_around(gated).graph[gated])
    shut = writing.junction(
        draft.invent(f"Skip {gated.name}"),
        f'Runs in place of "{gated.name}", so that a false condition does not fail the run. '
        "It evaluates the condition again, so that a wrong one does.",
        {gate: FAILED},
        writing.expression(f"@if({test}{_EITHER_WAY}"),
    )
    writing.depend(gated, {shut: SKIPPED})
    draft.splice([gate, shut], keep=True)
    for node in (gate, shut):
        draft.canvas.insert([node], [gated], after=False)
        draft.canvas.lower(node)
    notes = [
        f'If the condition is false, "{gated.name}" is skipped, and so is what follows it.',
        f'ADF skips only after a failure, so "{gate.name}" then fails on purpose. '
        f'"{shut.name}" catches that, and the run does not fail for it.',
    ]
    return draft.finish(gated, notes)


def _only_member(draft: Draft) -> Node:
    if len(draft.members) > 1:
        raise RefusalError(
            "A gate is for one activity. Select the first, and what follows is skipped with it."
        )
    return draft.members[0]


def _conditions_on(draft: Draft, gated: Node) -> dict[Node, Node]:
    """For each "only if" that it has, the test by the activity that catches it. A test must start when it would."""
    graph = draft.outcomes_around(gated).graph
    return {
        shut: next(iter(graph[shut]))
        for shut, allowed in graph[gated].items()
        if allowed == SKIPPED
        and list(graph[shut].values()) == [FAILED]
        and text_at(shut.properties, "waitTimeInSeconds", "value").endswith(_EITHER_WAY)
    }


def _bare(condition: str) -> str:
    if not condition.startswith("@") or condition[1:2] in ("", "@", "{"):
        raise RefusalError(
            "The condition must be an expression that gives true or false, such as @equals(1, 1)."
        )
    try:
        compile_expression(condition)
    except ExpressionError as error:
        raise RefusalError(f"The condition is wrong: {error}") from None
    return condition[1:]


def _may_stand_in_a_branch(draft: Draft, gated: Node) -> bool:
    """An If that does nothing succeeds: it would start what follows, and hide a failure that came before."""
    outcomes = draft.outcomes_around(gated)
    inside = {node.name.lower() for node in draft.inside}
    outside = (use for use in draft.uses if use.node not in draft.inside)
    is_read = any(use.read.kind == "activity" and use.name in inside for use in outside)
    hides_nothing = outcomes.starts[gated] <= outcomes.pass_muster(outcomes.graph[gated])
    return gated in outcomes.leaves and hides_nothing and not is_read


def _failing_unless(draft: Draft, gated: Node, name: str, test: str) -> Node:
    description = f'Fails on purpose unless "{gated.name}" is to run.'
    if forbidding("IfCondition", list(gated.containers()), draft):
        seconds = writing.expression(f"@int(if({test}, '0', 'The condition is false'))")
        return writing.junction(name, description, {}, seconds)
    stop = writing.activity(
        draft.invent(f"Not met for {gated.name}"),
        "Fail",
        message="The condition is false.",
        errorCode="NotMet",
    )
    branches = {"ifTrueActivities": [], "ifFalseActivities": [stop.definition]}
    return writing.activity(
        name, "IfCondition", description, expression=writing.expression(f"@{test}"), **branches
    )

import random

import pytest

from designer.runs.index import Index
from designer.runs.outline import Outline
from tests.builders import activity, for_each, pipeline, until, wait

BRANCH = activity("If", "IfCondition", ifTrueActivities=[until("Inner", "@true", [wait("Deep")])])
OUTLINE = Outline(pipeline("P", [for_each("Outer", "@x", [wait("Step"), BRANCH])]))


def index_of(*attempts):
    index = Index(OUTLINE)
    for attempt in attempts:
        index.take(*attempt)
    return index


def counts(passes):
    return passes.started, passes.finished, passes.failed, passes.first_failure_from(0)


def test_a_branch_is_no_loop():
    assert OUTLINE.loops_around["Deep"] == ["Outer", "Inner"]
    assert OUTLINE.body_sizes == {"Outer": 2, "Inner": 1}


def test_an_iteration_is_finished_once_all_of_its_activities_are_and_fails_once():
    index = index_of(
        (2, "Step", "0", "Succeeded"),
        (3, "If", "0", "InProgress"),
        (4, "Step", "1", "Failed"),
        (5, "If", "1", "TimedOut"),
        (5, "If", "1", "TimedOut"),
        (6, "Step", "2", "Succeeded"),
        (7, "Deep", "0.3", "Failed"),
    )
    assert counts(index.passes("Outer", "")) == (3, 1, 1, 1)
    assert counts(index.passes("Inner", "0")) == (4, 1, 1, 3)
    assert index.passes("Inner", "1") is None


@pytest.mark.parametrize("order", [1, -1])
def test_a_retry_that_succeeds_takes_back_the_failure(order):
    index = index_of(*[(2, "Deep", "0.0", "Failed"), (3, "Deep", "0.0", "Succeeded")][::order])
    assert counts(index.passes("Inner", "0")) == (1, 1, 0, None)
    assert index.latest("Deep", "0.0") == 3
    assert index.count_by_status(lambda name: True) == {"Failed": 1, "Succeeded": 1}


@pytest.mark.parametrize("status", [None, "Failed", "InProgress", "Skipped"])
def test_every_window_is_a_slice_of_the_matching_attempts(status):
    chance = random.Random(1)
    final = {
        n: (chance.choice(["Step", "If"]), chance.choice(["Failed", "Succeeded"])) for n in range(1, 200)
    }
    numbers = chance.sample(list(final), len(final))
    index = index_of(
        *((n, final[n][0], str(n), "InProgress") for n in numbers),
        *((n, final[n][0], str(n), final[n][1]) for n in numbers[::-1]),
    )
    expected = [n for n, (_, ended) in final.items() if status in (None, ended)]
    selection = index.select(lambda name, ended: status in (None, ended))
    assert selection.count == len(expected)
    for first in range(len(expected) + 2):
        assert selection.window(first, 7) == expected[first : first + 7]
    assert [selection.position_of(n) for n in expected] == list(range(len(expected)))

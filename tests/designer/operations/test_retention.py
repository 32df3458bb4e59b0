import itertools

import pytest

from designer.operations import retention
from designer.runs import history, listing
from designer.runs.models import Attempt, Blob, Run
from designer.triggers.models import TriggerRun
from tests.stored_runs import stored_run

pytestmark = pytest.mark.django_db(transaction=True)

CUTOFF, YOUNG = 1000, 2000


def add_attempts(run_id, count, blobs=None):
    for key in filter(None, (blobs or "").split(",")):
        Blob.objects.get_or_create(hash=key)
    Attempt.objects.bulk_create(
        Attempt(run_id=run_id, number=number, start=1, seq=1, blobs=blobs) for number in range(1, count + 1)
    )


def left(model):
    return set(model.objects.values_list("pk", flat=True))


def test_nothing_is_deleted_unless_the_operator_asks(settings):
    stored_run("ancient")
    retention.delete_old_runs()
    assert left(Run) == {"ancient"}
    settings.KEEP_DAYS = 30
    retention.delete_old_runs()
    assert left(Run) == left(Blob) == set()


@pytest.mark.parametrize("at_once", [1, 200])
@pytest.mark.parametrize("state", [{"end": YOUNG}, {"end": None, "reported": None}, {"reported": None}])
@pytest.mark.parametrize("needed", ["first", "child", "grandchild", "rerun", "child again", "nobody"])
def test_linked_runs_go_together_or_not_at_all(monkeypatch, needed, state, at_once):
    monkeypatch.setattr(retention, "_RUNS_AT_ONCE", at_once)
    family = {
        "first": {},
        "child": {"parent_id": "first"},
        "grandchild": {"parent_id": "child"},
        "rerun": {"group_id": "first", "rerun_of": "first"},
        "child again": {"group_id": "child", "rerun_of": "child"},
    }
    for start, (run_id, links) in enumerate([*family.items(), ("stranger", {})], 1):
        stored_run(run_id, start, **links, **(state if run_id == needed else {}))
    list(retention.steps(CUTOFF))
    assert left(Run) == (set() if needed == "nobody" else set(family))


def test_a_large_run_is_hidden_then_deleted_in_steps_that_another_pass_can_finish(monkeypatch):
    monkeypatch.setattr(retention, "_ATTEMPTS_AT_ONCE", 10)
    for start, (run_id, count) in enumerate({"a": 4, "b": 35, "c": 4}.items(), 1):
        stored_run(run_id, start)
        add_attempts(run_id, count)
    assert [Attempt.objects.count() for _ in itertools.islice(retention.steps(CUTOFF), 3)] == [43, 33, 23]
    assert listing.runs(listing.RunFilter()) == ([], None)
    with pytest.raises(history.NoSuchRunError):
        history.records("b")
    list(retention.steps(CUTOFF))
    assert left(Run) == left(Attempt) == set()


def test_a_value_stays_if_a_kept_run_has_it_or_takes_it_up_meanwhile(monkeypatch):
    stored_run("old", drawing="old drawing")
    add_attempts("old", 1, "own,shared,taken")
    stored_run("young", YOUNG)
    add_attempts("young", 1, ",shared,")
    batches = retention._batches

    def take_up_first(keys, *size):
        if "taken" in keys:
            stored_run("new", YOUNG, end=None, reported=None)
            add_attempts("new", 1, ",,taken")
        return batches(keys, *size)

    monkeypatch.setattr(retention, "_batches", take_up_first)
    list(retention.steps(CUTOFF))
    assert left(Blob) == {"drawing", "shared", "taken"}


def test_old_trigger_runs_go_too():
    for moment in 1, YOUNG:
        TriggerRun.objects.create(
            id=moment, occurrence=moment, fired=moment, updated=moment, status="Succeeded"
        )
    list(retention.steps(CUTOFF))
    assert left(TriggerRun) == {str(YOUNG)}

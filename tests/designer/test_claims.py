"""Taking runs from the queue and from the dead, when something is wrong with them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from django.db import connections

from designer.publishing import versions
from designer.runs import claims, queue, strikes
from designer.runs.models import Attempt, Kept, Run
from designer.runs.outcomes import Outcomes
from designer.runs.ownership import Lease
from designer.runs.tenure import Tenure
from runtime.engine import run as engine_run
from tests.builders import pipeline, wait, write_factory
from tests.published import limited


@pytest.fixture
def enqueue(api, factory):
    write_factory(factory, limited(1000, pipeline("Wide", [wait("Pause")])))
    assert api.post("/api/publish/", {}, "application/json").status_code < 300
    return lambda name: queue.enqueue(versions.require_latest(), name, {})


def claim_and_die(last_act=lambda lease: None):
    lease = Lease()
    taken, admitted = claims.claim(lease)
    last_act(lease)
    lease.give_up()
    return taken + admitted


def add_attempt(run_id):
    number = Attempt.objects.filter(run_id=run_id).count() + 1
    Attempt.objects.create(run_id=run_id, number=number, start=1, end=2, seq=number)


def test_of_the_runs_that_every_process_dies_with_the_largest_is_given_up(enqueue):
    small, large = enqueue("Orders"), enqueue("Orders")
    add_attempt(large)
    for _ in range(1 + strikes.MAX_STRIKES):
        assert set(claim_and_die()) == {small, large}
    assert claim_and_die(strikes.clear) == claim_and_die() == [small]
    assert "resumed no more" in Run.objects.get(id=large, status="Failed").message
    assert not Kept.objects.filter(run_id=large)


def test_a_run_that_gets_further_is_never_given_up(enqueue, monkeypatch):
    monkeypatch.setattr(strikes, "MAX_STRIKES", 1)
    run_id = enqueue("Orders")
    for _ in range(4):
        assert claim_and_die(lambda _: add_attempt(run_id)) == [run_id]


def test_a_high_limit_lets_its_queue_out_in_batches_oldest_first(enqueue, monkeypatch):
    monkeypatch.setattr(claims, "_AT_ONCE", 2)
    run_ids, lease = [enqueue("Wide") for _ in range(3)], Lease()
    assert [claims.claim(lease)[1] for _ in range(3)] == [run_ids[:2], run_ids[2:], []]
    lease.give_up()


@pytest.fixture
def thread(db):
    """It shares the test's connection, and so sees its transaction."""
    shared = connections["default"]
    shared.inc_thread_sharing()
    with ThreadPoolExecutor(1, initializer=connections.__setitem__, initargs=("default", shared)) as executor:
        yield executor
    shared.dec_thread_sharing()


def test_a_run_that_the_engine_cannot_start_fails(enqueue, thread, monkeypatch):
    monkeypatch.setattr(engine_run, "plan", Mock(side_effect=ValueError("No plan")))
    run_id = enqueue("Orders")
    tenure = Tenure(thread, thread, Outcomes(thread))
    asyncio.run(tenure._claim())
    tenure.lease.give_up()
    run = Run.objects.get(id=run_id)
    assert (run.status, run.message) == ("Failed", "The run cannot go on. No plan")
    assert not tenure.journal.open_runs()

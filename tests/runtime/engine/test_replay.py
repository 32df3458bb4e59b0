"""Runs that are resumed from their records as they stood at some moment, on a virtual clock."""

import asyncio
import contextlib
import copy
from collections import Counter

import pytest

from runtime import Factory, debugging
from runtime.access.errors import ActivityError
from runtime.activities import REGISTRY
from runtime.engine.attempts import MAX_REPEATS
from runtime.engine.engine import Engine
from runtime.engine.ports import MemoryJournal
from runtime.engine.resumption import Resumption
from runtime.launch import Launch, with_activities
from runtime.testing.clock import VirtualLoop
from tests.builders import (
    activity,
    append,
    attempt,
    attempts,
    execute,
    expression,
    fail,
    for_each,
    pipeline,
    returning,
    set_variable,
    until,
    wait,
    web,
    write_factory,
)
from tests.runtime.engine.test_rerun_model import Model, branch

SECOND = 10**9


class Crashes:
    """Each life is a new engine, which has only a copy of the records that the last one left."""

    def __init__(self, root, *pipelines, refuses=lambda path: False):
        self.factory = Factory.open(write_factory(root, *pipelines, limits="relaxed"))
        self.name, self.refuses = pipelines[0]["name"], refuses
        self.journal, self.now, self.calls = MemoryJournal(), SECOND, Counter()
        self.queue(self.factory.prepare(self.name, {}))

    def queue(self, launch):
        record = launch.queued(1, None)
        record.status, self.id = "InProgress", record.id
        self.journal.begin(record, launch.snapshot)

    def rerun(self):
        launch, earlier = self.factory.prepare(self.name, {}), self.journal.runs[self.id]
        self.queue(debugging.rerun(launch, earlier, self._load, "failure", "", repeat_writes=True))

    def live(self, seconds=None, *, turns=0, down=0, last_act=lambda engine: None):
        """Crash after those seconds and turns of the loop, or go on to the end. Gives the run as it is then."""
        with asyncio.Runner(loop_factory=lambda: VirtualLoop(self.now)) as runner:
            runner.run(self._live(seconds, turns, last_act))
        self.now += down * SECOND
        return with_activities(self.journal.runs[self.id], self.journal)

    def is_over(self):
        return all(record.end for record in self.journal.runs.values())

    async def _live(self, seconds, turns, last_act):
        loop, journal = asyncio.get_running_loop(), self.journal
        engine = Engine(REGISTRY, journal, self.factory.permissions, self._answer, loop.now)
        unfinished = [Resumption(*self._load(each.id)) for each in journal.runs.values() if not each.end]
        awaited = {child for each in unfinished for child in each.awaited_children()}
        for each in unfinished:
            each.is_awaited = each.record.id in awaited
            Launch.resuming(self.factory.folder.snapshot(), each, self._load).start(engine)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(engine.idle(), seconds)
        for _ in range(turns):
            await asyncio.sleep(0)
        last_act(engine)
        self.journal, self.now = copy.deepcopy(journal), loop.now()
        for run in engine.runs.values():
            run.cancel()
        await engine.idle()

    def _load(self, run_id):
        return self.journal.runs[run_id], [each for _, each in sorted(self.journal.attempts[run_id].items())]

    async def _answer(self, call, assignment):
        path = call.url.removeprefix("http://127.0.0.1/")
        if path == "final":
            assignment.forgo_retries()
        await asyncio.sleep(1)
        if self.refuses(path):
            raise ActivityError("Refused")
        self.calls[path] += 1
        return {"path": path}


def seconds_of(record):
    return record["durationInMs"] / 1000


def test_a_wait_and_a_loop_keep_their_deadlines(tmp_path):
    loop = until("Loop", "@false", [wait("Tick", 10)], timeout="00:01:40")
    crashes = Crashes(tmp_path, pipeline("P", [wait("Long", 100), wait("Short", 40), loop]))
    crashes.live(25, down=30)
    run = crashes.live()
    assert [seconds_of(attempt(run, name)) for name in ("Long", "Short", "Loop")] == [100, 55, 105]


def test_retries_carry_on_with_their_count_and_their_interval(tmp_path):
    call = web("Call", method="POST", body="{}", policy={"retry": 2, "retryIntervalInSeconds": 30})
    crashes = Crashes(tmp_path, pipeline("P", [call]), refuses=lambda path: True)
    crashes.live(11, down=5)
    crashes.live(15.5)
    tries = attempts(crashes.live(), "Call")
    assert [(each["retryAttempt"], each["activityRunStart"][14:21]) for each in tries] == [
        (None, "00:01.0"),
        (1, "00:32.0"),
        (2, "01:02.5"),
    ]
    assert tries[1]["error"]["errorCode"] == "Interrupted"


def test_an_attempt_that_forwent_its_retries_is_not_retried_after_a_crash(tmp_path):
    call = web("Call", "http://127.0.0.1/final", method="POST", body="{}", policy={"retry": 2})
    crashes = Crashes(tmp_path, pipeline("P", [call]))
    crashes.live(0.5)
    assert [each["status"] for each in crashes.live()["activityRuns"]] == ["Failed"]


def test_a_read_repeats_by_itself_but_not_for_ever(tmp_path):
    crashes = Crashes(tmp_path, pipeline("P", [web("Read", policy={"secureInput": True})]))
    for _ in range(MAX_REPEATS + 1):
        assert crashes.live(0.5)["status"] == "InProgress"
    run = crashes.live()
    assert (run["status"], len(run["activityRuns"])) == ("Failed", MAX_REPEATS + 1)


def test_choices_and_items_stand_though_their_variables_have_changed(tmp_path):
    body = [wait("Pause", 10), append("Add", "seen", expression("@item()"), ["Pause"])]
    steps = [
        for_each("Each", "@variables('items')", body, isSequential=True),
        activity(
            "If",
            "IfCondition",
            expression=expression("@not(empty(variables('items')))"),
            ifTrueActivities=[wait("Chosen", 20)],
            ifFalseActivities=[fail("Other")],
        ),
        until("Loop", "@empty(variables('items'))", [wait("Tick", 3)]),
        wait("Soon", 4),
        set_variable("Empty", "items", [], ["Soon"]),
    ]
    crashes = Crashes(tmp_path, pipeline("P", steps, variables={"items": ("Array", [1, 2]), "seen": "Array"}))
    crashes.live(5)
    crashes.live(10)
    run = crashes.live()
    assert (run["status"], run["variables"]) == ("Succeeded", {"items": [], "seen": [1, 2]})
    assert [each["status"] for each in attempts(run, "Tick")] == ["Succeeded"] * 2


def test_results_within_containers_that_have_ended_can_be_read(tmp_path):
    inner = branch("If", [web("Inner", "http://127.0.0.1/@{length(variables('passes'))}")])
    steps = [
        until("Loop", "@equals(length(variables('passes')), 2)", [inner, append("Add", "passes", 1, ["If"])]),
        wait("Pause", 10, ["Loop"]),
        set_variable("Set", "last", expression("@activity('Inner').output.path"), ["Pause"]),
    ]
    crashes = Crashes(tmp_path, pipeline("P", steps, variables={"passes": "Array", "last": "String"}))
    crashes.live(5)
    assert (crashes.live()["variables"]["last"], crashes.calls) == ("1", {"0": 1, "1": 1})


@pytest.mark.parametrize("turns", range(12))
def test_a_secure_return_value_outlasts_a_crash_at_any_turn_of_the_childs_end(tmp_path, turns):
    token = web("Token", "http://127.0.0.1/s3cret", policy={"secureOutput": True})
    child = [
        token,
        wait("Pause", 1, ["Token"]),
        returning("Return", ["Pause"], it="@activity('Token').output.path"),
    ]
    use = web("Use", "http://127.0.0.1/used/@{activity('Call').output.pipelineReturnValue.it}", ["Call"])
    crashes = Crashes(tmp_path, pipeline("P", [execute("Call", "Child"), use]), pipeline("Child", child))
    crashes.live(1.5)
    crashes.live(0.5, turns=turns)
    run = crashes.live()
    assert (run["status"], crashes.calls) == ("Succeeded", {"s3cret": 1, "used/s3cret": 1})
    assert "s3cret" not in str(run)


def test_secure_items_and_variables_keep_their_values_and_their_masks(tmp_path):
    body = [wait("Pause", 10), web("Use", "http://127.0.0.1/@{item()}/@{variables('v')}", ["Pause"])]
    steps = [
        web("Token", "http://127.0.0.1/open-sesame", policy={"secureOutput": True}),
        set_variable("Set", "v", expression("@toUpper(activity('Token').output.path)"), ["Token"]),
        for_each("Each", "@split(variables('v'), '-')", body, ["Set"]),
    ]
    crashes = Crashes(tmp_path, pipeline("P", steps, variables={"v": "String"}))
    crashes.live(5)
    run = crashes.live()
    assert crashes.calls == {"open-sesame": 1, "OPEN/OPEN-SESAME": 1, "SESAME/OPEN-SESAME": 1}
    assert (run["status"], "SESAME" in str(run)) == ("Succeeded", False)


def test_a_cancel_that_was_under_way_is_completed(tmp_path):
    steps = [set_variable("Set", "v", "set"), branch("If", [execute("Call", "Child")], ["Set"])]
    crashes = Crashes(
        tmp_path, pipeline("P", steps, variables={"v": "String"}), pipeline("Child", [wait("W", 9)])
    )
    assert crashes.live(1, last_act=lambda engine: engine.runs[crashes.id].cancel())["status"] == "Canceling"
    run = crashes.live()
    assert [each["status"] for each in run["activityRuns"]] == ["Succeeded", "Cancelled", "Cancelled"]
    assert ([each.status for each in crashes.journal.runs.values()], run["variables"]) == (
        ["Cancelled"] * 2,
        {"v": "set"},
    )


@pytest.mark.parametrize("seed", range(40))
def test_generated_pipelines_make_each_write_once_through_crashes_and_reruns(tmp_path, seed):
    model, trouble = Model(seed), 0.2
    chance = model.chance
    crashes = Crashes(tmp_path, *model.pipelines, refuses=lambda path: chance.random() < trouble)
    for _ in range(3):
        for _ in range(4):
            crashes.live(chance.uniform(0, 4))
        crashes.live()
        crashes.rerun()
    trouble = 0
    assert (crashes.live()["status"], crashes.is_over()) == ("Succeeded", True)
    assert {path: count for path, count in crashes.calls.items() if path} == dict.fromkeys(model.writes, 1)

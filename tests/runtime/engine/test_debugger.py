import asyncio
import random
from dataclasses import replace

import pytest

from runtime.access.secrets import MASK
from runtime.debugging import watch
from runtime.engine import inspection
from runtime.engine.debugger import Breakpoint, Debugger, DebuggerError
from runtime.engine.steering import Steering
from runtime.testing.clock import VirtualLoop
from tests.builders import append, execute, for_each, pipeline, set_variable, until, wait, web


class Session:
    def __init__(self, bench, pipelines, breakpoints, parameters=None, dispatch=None, pause_on_failure=False):
        self.bench = bench
        self.debugger = Debugger(
            [Breakpoint(*each) for each in breakpoints], pause_on_failure=pause_on_failure
        )

        def steer(launch):
            return replace(launch, steering=Steering(self.debugger))

        self.run = bench.start(*pipelines, parameters=parameters, dispatch=dispatch, steer=steer)

    async def settle(self):
        """Where it stops next, as a name and iterations, or else the run's status."""
        async with asyncio.timeout(100):
            while not self.run.ended.done():
                await asyncio.sleep(0.001)
                if stop := self.debugger.stop:
                    self.seen = inspection.describe(stop)
                    indexes = [index for entry in self.seen["stack"][::-1] for index in entry["iterations"]]
                    return " ".join([stop.context.step.name, *map(str, indexes)])
        return self.run.record.status

    async def go(self, *moves):
        places = []
        for move in moves:
            self.debugger.move(move)
            places.append(await self.settle())
        return places

    def watch(self, text):
        return watch(self.debugger.stop, [text])[0]


@pytest.fixture
def debugging(bench):
    """Runs a script on a session, in virtual time."""

    def play(script, *pipelines, breakpoints=(), **options):
        async def main():
            await script(Session(bench, pipelines, breakpoints, **options))

        with asyncio.Runner(loop_factory=lambda: VirtualLoop(0)) as runner:
            runner.run(main())

    return play


CHILD = pipeline("Child", [wait("One"), wait("Two", after=["One"])], {"n": "Int"})
PARENT = pipeline(
    "Parent",
    [
        for_each(
            "Each", "@range(0, 40)", [execute("Call", "Child", n="@item()"), wait("Next", after=["Call"])]
        ),
        wait("End", after=["Each"]),
    ],
)


def test_a_condition_picks_an_item_and_steps_stay_with_it(debugging):
    async def script(session):
        assert await session.settle() == "Call 37"
        assert (session.seen["item"], session.seen["attempt"]["input"]["parameters"]) == (37, {"n": 37})
        assert session.run.record.paused
        assert await session.go("stepInto", "stepOver") == ["One 37", "Two 37"]
        assert session.watch("@pipeline().parameters.n") == {"value": 37, "error": None}
        assert [entry["activityName"] for entry in session.seen["stack"]] == ["Two", "Call", "Each"]
        assert await session.go("stepOver", "stepOut", "stepOver") == ["Next 37", "End", "Succeeded"]
        assert not session.run.record.paused

    debugging(script, PARENT, CHILD, breakpoints=[("parent", "CALL", "@equals(item(), 37)")])


def test_other_iterations_wait_for_a_step_and_then_reach_the_breakpoint(debugging):
    async def script(session):
        assert await session.settle() == "Call 0"
        assert await session.go("stepOver", "stepOver", "continue") == ["Next 0", "Call 1", "Call 2"]
        session.debugger.configure([], pause_on_failure=False)
        assert await session.go("continue") == ["Succeeded"]

    debugging(script, PARENT, CHILD, breakpoints=[("Parent", "Call")])


def test_a_step_goes_over_a_container_unless_it_goes_in(debugging):
    async def over(session):
        assert [await session.settle(), *await session.go("stepOver")] == ["Each", "End"]
        assert await session.go("stepInto") == ["Succeeded"]

    async def into(session):
        assert [await session.settle(), *await session.go("stepInto")] == ["Each", "Call 0"]
        session.run.cancel()
        await session.run.ended
        assert (session.run.record.status, session.run.record.paused) == ("Cancelled", False)

    for script in over, into:
        debugging(script, PARENT, CHILD, breakpoints=[("Parent", "Each")])


def test_nothing_starts_while_it_is_paused(debugging):
    async def script(session):
        assert await session.settle() == "Stop"
        await asyncio.sleep(0.1)
        statuses = {each["activityName"]: each["status"] for each in session.bench.attempts()}
        assert statuses == {"Slow": "Succeeded", "Stop": "InProgress"}
        assert await session.go("continue") == ["Succeeded"]

    steps = [wait("Slow", 0.02), wait("Stop"), wait("Later", after=["Slow"])]
    debugging(script, pipeline("P", steps), breakpoints=[("P", "Stop")])


def test_an_edited_variable_reaches_the_input_and_what_was_shown_is_what_runs(debugging):
    async def script(session):
        await session.settle()
        assert "divide" in session.seen["note"].lower()
        with pytest.raises(DebuggerError, match='no value for "by"'):
            inspection.set_variable(session.debugger.stop, "by", "two")
        inspection.set_variable(session.debugger.stop, "by", "2")
        await session.settle()
        shown = session.seen["attempt"]["input"]["value"]
        assert (shown[:2], session.seen["note"]) == ("5 ", "")
        await session.go("continue")
        assert session.run.record.to_json()["variables"] == {"by": 2, "out": shown}

    step = set_variable("Set", "out", "@{div(10, variables('by'))} @{guid()} @{utcnow()}")
    debugging(
        script,
        pipeline("P", [step], variables={"by": "Integer", "out": "String"}),
        breakpoints=[("P", "Set")],
    )


def test_it_pauses_once_where_a_failure_begins_and_can_try_again(debugging):
    async def script(session):
        assert await session.settle() == "Set 0"
        assert (session.seen["reason"], session.seen["attempt"]["status"]) == ("failure", "Failed")
        inspection.set_variable(session.debugger.stop, "by", 1)
        assert await session.go("retry", "continue") == ["Set 1", "Failed"]

    step = set_variable("Set", "out", "@div(10, sub(variables('by'), item()))")
    loop = for_each("Each", "@range(0, 2)", [step], isSequential=True)
    child = pipeline("Child", [loop], variables={"by": "Integer", "out": "Integer"})
    debugging(script, pipeline("P", [execute("Call", "Child")]), child, pause_on_failure=True)


def test_timeouts_do_not_count_paused_time(debugging):
    async def answer(activity, assignment):
        await asyncio.sleep(0)
        return {}

    async def script(session):
        await session.settle()
        await asyncio.sleep(1.1)
        assert await session.go("continue", "continue") == ["Call 1", "Succeeded"]

    body = [web("Call", policy={"timeout": "00:00:01"}), append("Count", "passes", 1, ["Call"])]
    loop = until("Loop", "@equals(length(variables('passes')), 2)", body, timeout="00:00:01")
    debugging(
        script,
        pipeline("P", [loop], variables={"passes": "Array"}),
        breakpoints=[("P", "Call")],
        dispatch=answer,
    )


def test_a_faulty_condition_stops_and_says_why(debugging):
    async def script(session):
        assert await session.settle() == "One"
        assert "must be a Boolean" in session.seen["note"]
        with pytest.raises(DebuggerError, match="has failed"):
            session.debugger.move("retry")
        await session.go("continue")
        with pytest.raises(DebuggerError, match="not paused"):
            session.debugger.move("continue")

    debugging(script, CHILD, breakpoints=[("Child", "One", "@add(1, 1)")])


def test_pause_stops_before_the_next_activity(debugging):
    async def script(session):
        await session.bench.until_started("Slow")
        session.debugger.pause()
        assert [await session.settle(), *await session.go("continue")] == ["Next", "Succeeded"]

    debugging(script, pipeline("P", [wait("Slow", 0.2), wait("Next", after=["Slow"])]))


def test_a_paused_run_shows_no_secure_value(debugging):
    async def script(session):
        await session.settle()
        texts = ["@pipeline()", "@toUpper(pipeline().parameters.key)", "@base64(variables('copy'))", "@item()",
                 "@activity('Copy').output", "@variables(concat('co', 'py'))", "@int(item())"]  # fmt: skip
        watched = [session.watch(text) for text in texts]
        assert [each["value"] for each in watched] == [MASK] * 6 + [None]
        assert "sesame" not in repr([session.seen, watched]).lower()
        await session.go("continue")

    steps = [
        set_variable("Copy", "copy", "@toUpper(pipeline().parameters.key)"),
        for_each("Each", "@createArray(variables('copy'))", [append("Use", "all", "@item()")], ["Copy"]),
    ]
    document = pipeline("P", steps, {"key": "SecureString"}, {"copy": "String", "all": "Array"})
    debugging(script, document, breakpoints=[("P", "Use")], parameters={"key": "open-sesame"})


def test_work_under_way_does_not_time_out_during_a_stop(debugging):
    async def answer(activity, assignment):
        async with assignment.timeout(2):
            await asyncio.sleep(60.5 if activity.url.endswith("slow") else 600)
        return {}

    async def script(session):
        assert await session.settle() == "Stop"
        await asyncio.sleep(60)
        await session.go("continue")
        ended = {each["activityName"]: each["status"] for each in session.bench.attempts()}
        assert (ended["Slow"], ended["Stuck"], ended["Loop"]) == ("Succeeded", "TimedOut", "Succeeded")

    second = {"timeout": "00:00:01"}
    body = [
        append("Count", "passes", 1),
        wait("Nap", "@mul(5, sub(2, length(variables('passes'))))", ["Count"]),
    ]
    steps = [
        web("Slow", "http://127.0.0.1/slow", policy=second),
        web("Stuck", policy=second),
        until("Loop", "@equals(length(variables('passes')), 2)", body, **second),
        wait("Soon", 0.1),
        wait("Stop", after=["Soon"]),
    ]
    document = pipeline("P", steps, variables={"passes": "Array"})
    debugging(script, document, breakpoints=[("P", "Stop")], dispatch=answer)


def test_a_loop_that_waits_for_a_step_elsewhere_does_not_time_out(debugging):
    async def script(session):
        assert [await session.settle(), *await session.go("stepOver")] == ["Long 0", "Succeeded"]

    body = [wait("Nap", 0.1), append("Count", "passes", 1, ["Nap"])]
    steps = [
        until("Loop", "@equals(length(variables('passes')), 3)", body, timeout="00:00:01"),
        for_each("Each", "@range(0, 1)", [wait("Long", 5)]),
    ]
    debugging(script, pipeline("P", steps, variables={"passes": "Array"}), breakpoints=[("P", "Long")])


def test_a_pause_straight_after_continue_is_not_lost(debugging):
    async def script(session):
        await session.settle()
        session.debugger.move("continue")
        session.debugger.pause()
        assert [await session.settle(), *await session.go("continue")] == ["Two", "Succeeded"]

    debugging(script, CHILD, breakpoints=[("Child", "One")])


def test_a_step_goes_into_a_child_that_is_not_waited_for(debugging):
    async def script(session):
        await session.settle()
        assert await session.go("stepInto", "stepOver", "stepOver") == ["One", "Two", "Next"]
        await session.go("continue")

    steps = [execute("Call", "Child", wait=False), wait("Next", after=["Call"])]
    debugging(script, pipeline("P", steps), CHILD, breakpoints=[("P", "Call")])


def test_a_watch_is_held_to_limits(debugging):
    async def script(session):
        await session.settle()
        large = "@string(range(0, 100000))"
        for _ in range(3):
            large = f"@replace({large[1:]}, '1', '1111111111')"
        found = watch(session.debugger.stop, [f"@length({large[1:]})", "@add(1, 1)"])
        assert "limit of" in found[0]["error"]
        assert found[1] == {"value": 2, "error": None}
        await session.go("continue")

    debugging(script, CHILD, breakpoints=[("Child", "One")])


@pytest.mark.parametrize("seed", range(25))
def test_no_order_of_commands_hangs_a_run_or_loses_a_stop(debugging, seed):
    chance, stops = random.Random(seed), []

    async def script(session):
        debugger, engine, cancelled = session.debugger, session.bench.engine, False
        async with asyncio.timeout(3600):
            while engine.runs:
                await asyncio.sleep(chance.choice([0, 0, 0.3]))
                if chance.random() < 0.05:
                    debugger.pause()
                if seed % 3 == 0 and chance.random() < 0.02:
                    engine.cancel(chance.choice([*engine.runs, ""]))
                    cancelled = True
                if debugger.stop and not debugger.stop.moved.done():
                    stops.append(debugger.stop.context.step.name)
                    debugger.move(chance.choice(["continue", "stepOver", "stepInto", "stepOut"]))
        assert cancelled or (session.run.record.status, stops.count("Two")) == ("Succeeded", 6)
        assert not any(each.paused for each in session.bench.journal.runs.values())

    body = [execute("Call", "Child"), execute("Go", "Child", wait=False), wait("Next", 1, ["Call", "Go"])]
    steps = [for_each("Each", "@range(0, 3)", body), wait("Aside", 1), wait("End", after=["Each", "Aside"])]
    debugging(script, pipeline("P", steps), CHILD, breakpoints=[("Child", "Two")])

import asyncio
from dataclasses import replace

import pytest

from runtime.access.secrets import MASK
from runtime.engine import inspection
from runtime.engine.debugger import Breakpoint, Debugger, DebuggerError
from runtime.engine.steering import Steering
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
        async with asyncio.timeout(10):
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
        return inspection.watch(self.debugger.stop, text)


@pytest.fixture
def debugging(bench):
    """Runs a script on a session."""

    def play(script, *pipelines, breakpoints=(), **options):
        async def main():
            await script(Session(bench, pipelines, breakpoints, **options))

        asyncio.run(main())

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

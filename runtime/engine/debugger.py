"""Pausing a run and its children. While one activity is stopped no other starts, and those under way go on."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from runtime.access.errors import ActivityError
from runtime.engine.scope import RunScope
from runtime.expressions import ExpressionError, Template

if TYPE_CHECKING:
    from runtime.engine.context import Context
    from runtime.engine.interpreter import Walk

Reason = Literal["breakpoint", "step", "pause", "failure"]
Move = Literal["continue", "stepOver", "stepInto", "stepOut", "retry"]


class DebuggerError(Exception):
    """The debugger cannot do that now."""


@dataclass(frozen=True)
class Breakpoint:
    pipeline: str
    activity: str
    condition: str = ""


@dataclass(eq=False)
class Stop:
    context: "Context"
    reason: Reason
    condition_fault: str
    moved: "asyncio.Future[Move]"
    input_fault: str = ""

    def show_input(self) -> None:
        """Resolve the input of an activity that has yet to run. What it draws now is what it will get."""
        context = self.context
        if context.record.end is None:
            try:
                context.resolve_input()
                self.input_fault = ""
            except (ActivityError, ExpressionError) as error:
                self.input_fault, context.record.input = str(error), None
            context.draws = context.draws and context.draws.rewound()


@dataclass(frozen=True)
class _Goal:
    """A step ends at the next activity of this walk, or at the first one directly inside this container."""

    walk: "Walk"
    inside: "Context | None" = None


class Debugger:
    """All calls come from the engine's thread."""

    def __init__(self, breakpoints: Iterable[Breakpoint] = (), *, pause_on_failure: bool = False) -> None:
        self.stop: Stop | None = None
        self._paused_seconds = 0.0
        self._paused_at: float | None = None
        self._deadlines: dict[asyncio.Timeout, float] = {}
        self._pause_wanted = False
        self._goal: _Goal | None = None
        self._changed = asyncio.Event()
        self.configure(breakpoints, pause_on_failure=pause_on_failure)

    # For whoever debugs.

    def configure(self, breakpoints: Iterable[Breakpoint], *, pause_on_failure: bool) -> None:
        self._conditions = {
            (each.pipeline.lower(), each.activity.lower()): each.condition for each in breakpoints
        }
        self.pause_on_failure = pause_on_failure
        self._announce()

    def pause(self) -> None:
        """Stop before the next activity."""
        self._pause_wanted, self._goal = self.stop is None or self.stop.moved.done(), None
        self._announce()

    def move(self, move: Move) -> None:
        stop = self.require_stop()
        context = stop.context
        if move == "retry" and stop.reason != "failure":
            raise DebuggerError("Only an activity that has failed can be tried again.")
        if move == "stepOut":
            self._goal = _goal_after(context.container, inside=False)
        elif move in ("stepOver", "stepInto"):
            self._goal = _Goal(context.walk, context if move == "stepInto" else None)
        stop.moved.set_result(move)

    def require_stop(self) -> Stop:
        if self.stop is None or self.stop.moved.done():
            raise DebuggerError("The run is not paused.")
        return self.stop

    # For the interpreter.

    def seconds(self) -> float:
        """A clock that stands still during a stop."""
        now = asyncio.get_running_loop().time() if self._paused_at is None else self._paused_at
        return now - self._paused_seconds

    @asynccontextmanager
    async def timeout(self, seconds: float | None) -> AsyncIterator[None]:
        """By that clock."""
        async with asyncio.timeout(None) as timeout:
            if seconds is not None:
                self._deadlines[timeout] = self.seconds() + seconds
                self._schedule([timeout])
            try:
                yield
            finally:
                self._deadlines.pop(timeout, None)

    def entered(self, child: "Walk") -> None:
        """A step into a call stays with the child run, though the caller may not wait for it."""
        if self._goal and self._goal.inside and self._goal.inside is child.container:
            self._goal = _Goal(child)

    # It calls these only while `is_watching`.

    async def admit(self, walk: "Walk") -> None:
        """Hold a branch during a stop, and during a step in another, which must not lose its place."""
        if self._paused_seconds:
            await asyncio.sleep(0)  # Those that were held go first, so a loop's items stop in their order.
        began = self.seconds()
        while self.stop or (self._goal and self._goal.walk not in _walks_around(walk)):
            await self._changed.wait()
            held, began = self.seconds() - began, self.seconds()
            for each in walk.container.outwards() if walk.container else ():
                each.held_seconds += held

    async def before(self, context: "Context") -> None:
        goal, note = self._goal, ""
        if goal and (context.walk is goal.walk or (goal.inside and context.container is goal.inside)):
            reason: Reason | None = "step"
        elif self._pause_wanted:
            reason = "pause"
        else:
            try:
                reason = "breakpoint" if self._breaks_at(context) else None
            except (ActivityError, ExpressionError) as error:
                reason, note = "breakpoint", str(error)
        if reason:
            await self._stop_at(context, reason, note)

    async def retries(self, failed: "Context") -> bool:
        await self.admit(failed.walk)
        return self.pause_on_failure and await self._stop_at(failed, "failure") == "retry"

    def left(self, walk: "Walk") -> None:
        """A step past a walk's last activity goes on to the loop's next turn, or to what follows its container."""
        if self._goal and self._goal.walk is walk:
            self._goal = _goal_after(walk.container, inside=True)
            self._announce()

    def _breaks_at(self, context: "Context") -> bool:
        condition = self._conditions.get(context.place)
        if condition is None or context.record.retry_attempt or context.record.origin == "reused":
            return False
        return not condition.strip() or RunScope(context.run, context.frame).test(
            Template(condition.strip()), "The condition"
        )

    async def _stop_at(self, context: "Context", reason: Reason, note: str = "") -> Move:
        loop = asyncio.get_running_loop()
        self.stop = Stop(context, reason, note, loop.create_future())
        self._goal, self._pause_wanted, self._paused_at = None, False, loop.time()
        try:
            self._schedule(self._deadlines)
            self.stop.show_input()
            self._show(context, paused=True)
            return await self.stop.moved
        finally:
            self._paused_seconds += loop.time() - self._paused_at
            self.stop = self._paused_at = None
            self._schedule(self._deadlines)
            self._show(context, paused=False)

    def _schedule(self, timeouts: Iterable[asyncio.Timeout]) -> None:
        for each in timeouts:
            if not each.expired():
                each.reschedule(None if self.stop else self._deadlines[each] + self._paused_seconds)

    def _show(self, context: "Context", *, paused: bool) -> None:
        for run in {each.run: None for each in context.outwards()}:
            run.show_paused(paused)
        self._announce()

    def _announce(self) -> None:
        self.is_watching = bool(
            self._conditions or self.pause_on_failure or self._pause_wanted or self._goal or self.stop
        )
        self._changed.set()
        self._changed.clear()


def _goal_after(container: "Context | None", *, inside: bool) -> _Goal | None:
    """A child run that nobody waits for may outlive the walks around it."""
    if container is None or container.walk.has_ended:
        return None
    return _Goal(container.walk, container if inside else None)


def _walks_around(walk: "Walk") -> Iterator["Walk"]:
    yield walk
    if walk.container:
        yield from (each.walk for each in walk.container.outwards())

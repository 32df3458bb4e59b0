"""An event loop on which the same run always takes the same course, however fast the machine is."""

import asyncio
import selectors
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runtime.engine.pacer import Pacer

_STEPS_PER_TURN = 100


class _JumpingSelector(selectors.DefaultSelector):
    """When all is waiting, one piece of real work may start. If none wants to, time jumps to the next timer."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds = 0.0
        self.working = 0
        self.waiting: deque[asyncio.Event] = deque()

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0 or self.working or (timeout is None and not self.waiting):
            return super().select(timeout)
        if not (ready := super().select(0)):
            if self.waiting:
                self.waiting.popleft().set()
            else:
                self.seconds += timeout or 0
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, start: int) -> None:
        """`start` is in nanoseconds since the epoch."""
        self._start, self._jumping = start, _JumpingSelector()
        super().__init__(self._jumping)
        # After some months of virtual time, a float has no place for the usual nanosecond.
        self._clock_resolution = 1e-6

    def time(self) -> float:
        return self._jumping.seconds

    def now(self) -> int:
        return self._start + round(self.time() * 1000) * 10**6

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Around work on a thread or a socket. Time stands still, and all else waits."""
        await self._turn()
        self._jumping.working += 1
        try:
            yield
        finally:
            self._jumping.working -= 1

    async def rest(self, seconds: float) -> None:
        """A pause in the middle of such work."""
        self._jumping.working -= 1
        try:
            await asyncio.sleep(seconds)
            await self._turn()
        finally:
            self._jumping.working += 1

    async def shutdown_default_executor(self, *timeout: float | None) -> None:
        self._jumping.working += 1
        await super().shutdown_default_executor(*timeout)

    async def _turn(self) -> None:
        self._jumping.waiting.append(turn := asyncio.Event())
        await turn.wait()


class CountingPacer(Pacer):
    """Parallel branches change places after so many steps, and not after so much real time."""

    _steps = 0

    def is_due(self) -> bool:
        self._steps += 1
        return self._steps > _STEPS_PER_TURN

    async def rest(self) -> None:
        self._steps = 0
        await asyncio.sleep(0)

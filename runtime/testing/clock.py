"""An event loop whose time jumps ahead whenever everything is only waiting."""

import asyncio
import selectors
from collections.abc import Iterator
from contextlib import contextmanager


class _JumpingSelector(selectors.DefaultSelector):
    jumped = 0.0
    waited = 0.0
    """While real work went on. It moves the loop's time, so that timeouts still fire, but not the date."""
    working = 0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if self.working or timeout is None:
            ready = super().select(timeout)
            self.waited += 0 if ready else timeout or 0
        elif not (ready := super().select(0)):
            self.jumped += timeout
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, start: int) -> None:
        """`start` is in nanoseconds since the epoch."""
        self._start, self._jumping = start, _JumpingSelector()
        super().__init__(self._jumping)
        # After some months of virtual time, a float has no place for the usual nanosecond.
        self._clock_resolution = 1e-6

    def time(self) -> float:
        return self._jumping.jumped + self._jumping.waited

    def now(self) -> int:
        return self._start + round(self._jumping.jumped * 1000) * 10**6

    @contextmanager
    def working(self, change: int = 1) -> Iterator[None]:
        """Around work on a thread or a socket, which time must not jump past."""
        self._jumping.working += change
        try:
            yield
        finally:
            self._jumping.working -= change

    async def rest(self, seconds: float) -> None:
        """A pause in the middle of such work."""
        with self.working(-1):
            await asyncio.sleep(seconds)

    async def shutdown_default_executor(self, *timeout: float | None) -> None:
        with self.working():
            await super().shutdown_default_executor(*timeout)

"""Waiting for the end of a published run, whichever process interprets it."""

import asyncio
import contextlib
from collections.abc import Iterable
from concurrent.futures import Executor

from django.db import DatabaseError

from designer.runs import history
from designer.runs.models import Run as RunRow
from runtime.engine.ports import JournalError
from runtime.engine.records import Run

_LOOK_EVERY = 0.25


class Outcomes:
    def __init__(self, reader: Executor) -> None:
        self._reader = reader
        self._awaited: dict[str, asyncio.Event] = {}

    async def of(self, run_id: str, wait: float) -> Run:
        """The run once it has ended or the seconds are up. Only whoever started it may ask."""
        ended = self._awaited[run_id] = asyncio.Event()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await ended.wait()
            return await asyncio.wrap_future(self._reader.submit(history.run, run_id))
        except DatabaseError as error:
            raise JournalError(
                f"The run {run_id} was accepted, but the history cannot be read: {error}."
            ) from None
        finally:
            del self._awaited[run_id]

    def announce(self, run_ids: Iterable[str]) -> None:
        for run_id in run_ids:
            if ended := self._awaited.get(run_id):
                ended.set()

    def give_up(self) -> None:
        self.announce(self._awaited)

    async def keep_looking(self) -> None:
        """For the runs that end elsewhere."""
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._awaited:
                with contextlib.suppress(DatabaseError):
                    self.announce(await asyncio.wrap_future(self._reader.submit(_ended, list(self._awaited))))


def _ended(run_ids: list[str]) -> list[str]:
    return list(RunRow.objects.filter(id__in=run_ids, end__isnull=False).values_list("id", flat=True))

"""A run's updates, read and encoded once for all the sockets that are at the same cursor."""

import asyncio
from typing import NamedTuple
from weakref import WeakValueDictionary

import orjson
from channels.db import database_sync_to_async

from designer.runs import history
from runtime.engine.records import Run

_KEPT = 16


class Encoded(NamedTuple):
    seq: int
    run: Run
    has_attempts: bool
    text: str


class Updates:
    """An update that has aged is still right, since whatever has changed since has a later number."""

    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._reads: dict[int, asyncio.Task[Encoded]] = {}

    async def after(self, seq: int) -> Encoded:
        was_under_way = seq in self._reads
        update = await self._shared(seq)
        # A read that began before this call may have missed the change that woke the caller.
        return await self._shared(seq) if was_under_way and update.seq == seq else update

    async def _shared(self, seq: int) -> Encoded:
        if seq not in self._reads:
            if len(self._reads) >= _KEPT:
                del self._reads[next(iter(self._reads))]
            self._reads[seq] = asyncio.create_task(self._read(seq))
            # If its readers have all left, asyncio would log its error as one that nobody saw.
            self._reads[seq].add_done_callback(lambda read: read.cancelled() or read.exception())
        return await asyncio.shield(self._reads[seq])

    async def _read(self, seq: int) -> Encoded:
        update: Encoded | None = None
        try:
            update = await database_sync_to_async(self._encoded, thread_sensitive=False)(seq)
            return update
        finally:
            if not update or update.seq == seq:
                self._reads.pop(seq, None)

    def _encoded(self, seq: int) -> Encoded:
        update = history.update(self._run_id, seq)
        return Encoded(
            update["seq"], update["run"], bool(update["activityRuns"]), orjson.dumps(update).decode()
        )


_in_use: WeakValueDictionary[str, Updates] = WeakValueDictionary()


def updates_of(run_id: str) -> Updates:
    return _in_use.setdefault(run_id, Updates(run_id))

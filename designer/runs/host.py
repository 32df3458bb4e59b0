"""The thread on which this process interprets its runs."""

import asyncio
import contextlib
import logging
import threading
import uuid
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import DatabaseError

from designer.factory import current_factory
from designer.runs import ownership, wakeups
from designer.runs.journal import DatabaseJournal
from runtime.activities import REGISTRY
from runtime.engine.engine import Engine
from runtime.engine.ports import JournalError
from runtime.engine.records import Run
from runtime.launch import Launch

Outcome = TypeVar("Outcome")

logger = logging.getLogger(__name__)


class RunHost:
    """Its public methods may be called from any thread."""

    def __init__(self) -> None:
        owner = self.owner = uuid.uuid4().hex
        self._database = ThreadPoolExecutor(1, "journal")
        self._journal = DatabaseJournal(owner, self._database)
        self._engine = Engine(REGISTRY, self._journal, current_factory().permissions)
        self._loop = asyncio.new_event_loop()
        self._duties = [
            self._loop.create_task(self._journal.keep_writing(wakeups.wake, self._abort)),
            self._loop.create_task(self._keep_watch(ownership.Watch(owner))),
        ]
        threading.Thread(target=self._loop.run_forever, name="runs", daemon=True).start()

    def start(self, launch: Launch, wait: float = 0) -> Future[Run]:
        """Gives the run once it has ended or the seconds are up, and all that it shows is in the history."""
        return self._submit(self._start(launch, wait))

    def cancel(self, run_id: str) -> None:
        if not self._submit(self._cancel(run_id)).result():
            ownership.request_cancel(run_id)

    def call(self, work: Callable[[Engine], Outcome]) -> Outcome:
        """Do something quick on the engine's thread."""

        async def call() -> Outcome:
            return work(self._engine)

        return self._submit(call()).result()

    def idle(self) -> Future[None]:
        return self._submit(self._idle())

    def stop(self) -> None:
        """End every run, so that none is left looking alive."""
        self._loop.call_soon_threadsafe(
            self._abort, self._engine.runs, "Pipeyard was stopped before the run ended."
        )
        with contextlib.suppress(JournalError):
            self.idle().result()

    def _submit(self, work: Coroutine[Any, Any, Outcome]) -> Future[Outcome]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _start(self, launch: Launch, wait: float) -> Run:
        run = launch.start(self._engine)
        if wait:
            await asyncio.wait([run.ended], timeout=wait)
        shown = run.record.to_json()
        if not run.ended.done():
            await self._journal.committed()
        return shown

    async def _cancel(self, run_id: str) -> bool:
        """False if it is not this process's."""
        is_own = run_id in self._engine.runs
        self._engine.cancel(run_id)
        await self._journal.committed()
        return is_own

    async def _idle(self) -> None:
        await self._engine.idle()
        await self._journal.committed()

    def _abort(self, run_ids: Collection[str], message: str) -> None:
        for run_id in run_ids:
            if run := self._engine.runs.get(run_id):
                run.abort(message)

    async def _keep_watch(self, watch: ownership.Watch) -> None:
        while True:
            await asyncio.sleep(1)
            try:
                for run_id in await self._loop.run_in_executor(self._database, watch.tick):
                    self._engine.cancel(run_id)
            except DatabaseError as error:
                logger.error("The run history cannot be reached: %s", error)


_host: RunHost | None = None
_starting = threading.Lock()


def current_host() -> RunHost:
    """Started on first use, since Daphne has no start-up event and `migrate` must not start it."""
    global _host
    with _starting:
        _host = _host or RunHost()
        return _host

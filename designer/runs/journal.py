"""The engine's journal, kept in the database by one writer that commits in groups."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, KeysView
from concurrent.futures import Executor
from dataclasses import dataclass, field

from django.db import OperationalError

from designer.runs.drawings import drawing_of
from designer.runs.ownership import Lease, LeaseLostError
from designer.runs.storing import Rows
from runtime.documents.snapshot import Snapshot
from runtime.engine.ports import JournalError, OutageError
from runtime.engine.records import ActivityRecord, RunRecord

# A step that starts and ends within this time is written once, not twice.
_LINGER = 0.03
_MAX_RECORDS = 700
_MAX_BYTES = 32 * 2**20
_RETRY_AFTER = 1

logger = logging.getLogger(__name__)


@dataclass
class Group:
    """Records that will commit together. The dicts are ordered sets."""

    runs: dict[RunRecord, None] = field(default_factory=dict)
    attempts: dict[ActivityRecord, None] = field(default_factory=dict)
    drawings: dict[RunRecord, bytes] = field(default_factory=dict)
    size: int = 0
    changes_status: bool = False
    """Of a run, as a list shows it. Known once the group is being written."""
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    failure: JournalError | None = None

    def settle(self, failure: JournalError | None = None) -> None:
        if not self.settled.is_set():
            self.failure = failure
            self.settled.set()

    def run_ids(self) -> set[str]:
        return {run.id for run in self.runs} | {attempt.run_id for attempt in self.attempts}


class DatabaseJournal:
    def __init__(self, lease: Lease, database: Executor) -> None:
        self.is_full = self.is_failing = False
        self._lease = lease
        self._database = database
        self._gathering, self._writing = Group(), Group()
        self._closed: JournalError | None = None
        self._latest: Group | None = None
        """The one that holds the last write."""
        self._has_work = asyncio.Event()
        self._awaited = asyncio.Event()
        self._seq: dict[str, int] = {}
        self._drawing: dict[str, str] = {}
        self._status: dict[str, tuple[str, bool]] = {}

    def begin(self, run: RunRecord, snapshot: Snapshot) -> None:
        self._seq[run.id] = 0
        self._gathering.drawings[run] = drawing_of(snapshot, run.pipeline_name)

    def take_up(self, run_id: str, seq: int, drawing: str) -> None:
        """Go on with a run that is in the database already."""
        self._seq[run_id], self._drawing[run_id] = seq, drawing

    def open_runs(self) -> KeysView[str]:
        """The ids of those whose end is not yet committed."""
        return self._seq.keys()

    def write_run(self, run: RunRecord) -> None:
        self._gathering.runs[run] = None
        self._wrote(len(run.variables))

    def write_activity(self, attempt: ActivityRecord) -> None:
        self._gathering.attempts[attempt] = None
        self._wrote(len(attempt.output or attempt.input or b"") + len(attempt.kept or b""))

    async def committed(self) -> None:
        if self._closed:
            raise JournalError(str(self._closed))
        if group := self._latest:
            if group is self._gathering:
                self._awaited.set()
            await group.settled.wait()
            if group.failure:
                raise type(group.failure)(str(group.failure))

    def close(self, reason: str) -> None:
        """Call this once the writer has stopped. Nothing more will be committed."""
        self._closed = JournalError(reason)
        for group in self._writing, self._gathering:
            group.settle(self._closed)

    async def keep_writing(
        self, on_commit: Callable[[Group], None], on_failure: Callable[[Group, JournalError], None]
    ) -> None:
        """The writer. It ends only with LeaseLostError."""
        while True:
            await self._has_work.wait()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LINGER):
                    await self._awaited.wait()
            group = self._writing = self._gathering
            self._gathering, self.is_full = Group(), False
            self._has_work.clear()
            self._awaited.clear()
            ended = [run.id for run in group.runs if run.end]
            try:
                await asyncio.wrap_future(self._database.submit(self._commit, self._rows(group)))
            except LeaseLostError:
                raise
            except Exception as error:
                may_pass = isinstance(error, OperationalError | OSError)
                failure = (OutageError if may_pass else JournalError)(
                    f"The run history cannot be written: {error}."
                )
                logger.error(failure)
                self.is_failing = True
                group.settle(failure)
                self._put_back(group if may_pass else _bare(group))
                on_failure(group, failure)
                await asyncio.sleep(_RETRY_AFTER)
            else:
                self.is_failing = False
                group.settle()
                for run_id in ended:
                    del self._seq[run_id], self._drawing[run_id], self._status[run_id]
                on_commit(group)

    def _commit(self, rows: Rows) -> None:
        with self._lease.held():
            rows.write()

    def _wrote(self, size: int) -> None:
        group = self._gathering
        group.size += size
        self.is_full = len(group.attempts) >= _MAX_RECORDS or group.size >= _MAX_BYTES
        if self._latest is not group:
            self._latest = group
            self._has_work.set()

    def _rows(self, group: Group) -> Rows:
        rows, seq = Rows(self._lease.id), self._seq
        for run, drawing in group.drawings.items():
            self._drawing[run.id] = rows.begin_run(run, drawing)
        for attempt in group.attempts:
            seq[attempt.run_id] += 1
            rows.add_attempt(attempt, seq[attempt.run_id])
        for run in group.runs:
            seq[run.id] += 1
            rows.add_run(run, seq[run.id], self._drawing[run.id])
            status = run.status, run.paused
            group.changes_status |= self._status.get(run.id) != status
            self._status[run.id] = status
        return rows

    def _put_back(self, failed: Group) -> None:
        """The history is whole again once the disk has room, or the lock is free."""
        self._gathering.runs |= failed.runs
        self._gathering.attempts = failed.attempts | self._gathering.attempts
        self._gathering.drawings |= failed.drawings
        self._wrote(failed.size)


def _bare(refused: Group) -> Group:
    """What the database refuses would fail every later group, so only the runs' ends are tried again."""
    for run in refused.runs:
        run.parameters, run.variables = {}, b"{}"
    return Group(refused.runs, drawings=refused.drawings)

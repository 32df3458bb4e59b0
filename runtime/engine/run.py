"""One run of one pipeline, from its start to its last record."""

import asyncio
import logging
from typing import TYPE_CHECKING

import orjson

from runtime.documents.lenient import object_at
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.engine.arguments import Arguments
from runtime.engine.context import Context
from runtime.engine.interpreter import Walk
from runtime.engine.plan import Step, plan
from runtime.engine.ports import JournalError
from runtime.engine.records import ActivityRecord, RunRecord, RunStatus
from runtime.engine.results import Frame, Result
from runtime.engine.steering import Steering
from runtime.engine.system import invoker, system_variables
from runtime.engine.variables import Variables
from runtime.expressions.scope import random_guid

if TYPE_CHECKING:
    from runtime.engine.engine import Engine

MAX_ACTIVITY_RUNS = 1_000_000
_SAVE_VARIABLES_EVERY = 0.25
_MAX_MESSAGE = 8000

logger = logging.getLogger(__name__)


class Run:
    def __init__(
        self,
        engine: "Engine",
        snapshot: Snapshot,
        pipeline: Resource,
        arguments: Arguments,
        steering: Steering,
        caller: Context | None,
    ) -> None:
        self.engine = engine
        self.journal = engine.journal
        self.snapshot = snapshot
        self.arguments = arguments
        self.steering = steering
        self.secrets = arguments.secrets
        self.has_secure_values = bool(arguments.secure or self.secrets.known)
        self.variables = Variables(object_at(pipeline.properties, "variables"), self._save_soon)
        self.error_code = "ActionFailed"
        graph, now = plan(pipeline, engine.registry), engine.now()
        self.record = RunRecord(
            str(random_guid(engine.chance)),
            pipeline.name,
            "debug",
            invoker(caller, engine.chance),
            arguments.shown(),
            now,
            now,
        )
        earlier = steering.rerun and steering.rerun.earlier
        self.record.group_id = earlier.group_id if earlier else self.record.id
        self.record.rerun_of = earlier.id if earlier else None
        self.record.environment, self.record.uses_pins = snapshot.environment_name, bool(steering.pins)
        if excerpt := steering.excerpt:
            self.record.part, self.record.part_activity = excerpt.part, excerpt.activity
            for name, value in excerpt.variables.items():
                self.variables.get(name).value = value
        self.lineage: tuple[str, ...] = (*(caller.run.lineage if caller else ()), self.record.id)
        """The ids of the runs that led to this one, and its own."""
        self.system = system_variables(self.record, snapshot, arguments)
        self._steps = 0
        self._stop: tuple[RunStatus, str] | None = None
        self._pending_save: asyncio.TimerHandle | None = None
        self.journal.begin(self.record, snapshot)
        self._save()
        walk = Walk(self, graph, Frame(item=excerpt.item) if excerpt else Frame(), caller)
        steering.debugger.entered(walk)
        self._walk = asyncio.create_task(self._start(walk))
        self.ended = asyncio.create_task(self._finish(walk))
        """Done once the last record is in the journal."""

    def cancel(self) -> None:
        """Stop this run, and the children that it waits for. Nothing new starts, not even a failure handler."""
        self._halt("Cancelled", "")

    def abort(self, message: str) -> None:
        self._halt("Failed", message)

    async def join(self) -> None:
        """Wait for the end. If the waiter is cancelled, so is the run."""
        try:
            await asyncio.shield(self.ended)
        except asyncio.CancelledError:
            self.cancel()
            await asyncio.wait([self.ended])
            raise

    # For the interpreter.

    def show_paused(self, paused: bool) -> None:
        if self.record.end is None:
            self.record.paused = paused
            self._save()

    def new_record(self, step: Step, frame: Frame, retries: int) -> ActivityRecord:
        self.count_step()
        return ActivityRecord(
            self.record.id,
            self._steps,
            step.name,
            step.type,
            frame.iterations,
            retries or None,
            self.engine.now(),
        )

    def count_step(self) -> None:
        if self._steps >= MAX_ACTIVITY_RUNS:
            self.abort(
                f"The run reached the limit of {MAX_ACTIVITY_RUNS:,} activity runs. Does a loop not end?"
            )
        self.stop_if_asked()
        self._steps += 1

    def stop_if_asked(self) -> None:
        """A cancel reaches the branches' tasks a moment late, and they must start nothing meanwhile."""
        if self._stop:
            raise asyncio.CancelledError

    def must_rest(self) -> bool:
        return self.journal.is_full or self.engine.pacer.is_due()

    async def pace(self) -> None:
        if self.journal.is_full:
            await self.commit()
        elif self.engine.pacer.is_due():
            await self.engine.pacer.rest()

    async def commit(self) -> None:
        """Go on only once all that has happened is in the journal."""
        try:
            await self.journal.committed()
        except JournalError as error:
            self.abort(str(error))
        self.stop_if_asked()

    async def _start(self, walk: Walk) -> Result | None:
        failure = await walk.complete()
        self.record.decided_by = failure.record.number if failure else walk.last_judged()
        return failure

    async def _finish(self, walk: Walk) -> None:
        await asyncio.wait([self._walk])
        if self.steering.debugger.is_watching:
            self.steering.debugger.left(walk)  # It may have been cancelled before it began.
        self.record.status, self.record.message = self._stop or self._outcome()
        self.record.end, self.record.paused = self.engine.now(), False
        self._save()
        if len(self.lineage) == 1:
            try:
                await self.journal.committed()
            except JournalError as error:
                self.record.status, self.record.message = "Failed", str(error)
                self._save()

    def _outcome(self) -> tuple[RunStatus, str]:
        try:
            failure = self._walk.result()
        except asyncio.CancelledError:
            return "Cancelled", ""
        except Exception as error:
            logger.exception("Pipeyard failed in the run %s", self.record.id)
            return "Failed", f"Pipeyard itself failed ({type(error).__name__}). Its log has the details."
        if failure is None:
            return "Succeeded", ""
        if failure.error and not failure.secure:
            self.error_code = failure.error["errorCode"]
        return "Failed", f"Operation on target {failure.record.name} failed: {failure.message[:_MAX_MESSAGE]}"

    def _halt(self, status: RunStatus, message: str) -> None:
        if self._stop is None and self._walk.cancel():
            self._stop = status, message
            self.record.status = "Canceling"
            self._save()

    def _save_soon(self) -> None:
        if self._pending_save is None:
            self._pending_save = asyncio.get_running_loop().call_later(_SAVE_VARIABLES_EVERY, self._save)

    def _save(self) -> None:
        if self._pending_save:
            self._pending_save.cancel()
            self._pending_save = None
        self.record.variables = orjson.dumps(self.secrets.mask(self.variables.shown()))
        self.record.updated = self.engine.now()
        self.journal.write_run(self.record)

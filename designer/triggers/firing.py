"""Recording firings and queueing their runs, many to a transaction."""

import time
import uuid
from functools import cached_property
from typing import Any

import orjson

from designer.cipher import Cipher
from designer.operations import alerts, tallies
from designer.publishing.versions import Version
from designer.runs import queue
from designer.triggers.models import TriggerRun
from runtime import StartError
from runtime.documents.text import DocumentError
from runtime.engine.records import InvokedBy
from runtime.expressions import JsonObject, format_timestamp
from runtime.triggers.declarations import Definition, Target, TriggerError
from runtime.triggers.firing import Firing

BATCH_SIZE = 1000
"""Other writers wait for one batch at most. With smaller ones, the runs of the first would slow the rest."""


class Batch:
    """Use it within one transaction, and end with `store`."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.now = time.time_ns()
        self._new: list[TriggerRun] = []
        self._changed: dict[str, TriggerRun] = {}
        self._accepted: list[queue.Accepted] = []
        self._outcomes: list[tuple[str, tallies.FiringOutcome]] = []
        self._failed: list[TriggerRun] = []

    @property
    def is_full(self) -> bool:
        return max(len(self._new), len(self._accepted)) >= BATCH_SIZE

    def add(self, definition: Definition, occurrence: str, **fields: Any) -> TriggerRun:
        row = TriggerRun(
            id=str(uuid.uuid4()),
            key=definition.key,
            occurrence=occurrence,
            trigger_name=definition.name,
            type=definition.type,
            fired=self.now,
            updated=self.now,
            **{"status": "Waiting", **fields},
        )
        self._new.append(row)
        return row

    def add_event(
        self, definition: Definition, occurrence: str, kind: str, subject: str, body: JsonObject
    ) -> TriggerRun:
        event = self._cipher.encrypt(orjson.dumps(body))
        row = self.add(definition, occurrence, event_type=kind, subject=subject, event=event)
        self.fire(definition, row)
        return row

    def mark(self, row: TriggerRun, status: str, message: str = "") -> None:
        if (row.status, row.message) != (status, message):
            row.status, row.message, row.updated = status, message, self.now
            if not row._state.adding:
                self._changed[row.id] = row

    def fail(self, row: TriggerRun, message: str) -> None:
        """For a firing that can start no run. A run that fails raises its own alert."""
        self.mark(row, "Failed", message)
        self._failed.append(row)

    def fire(self, definition: Definition, row: TriggerRun) -> None:
        """Every pipeline gets a run, or none does."""
        if not row.pipeline_runs:
            row.fired = self.now
        try:
            if not definition.targets:
                raise TriggerError("It has no pipeline to run.")
            firing = Firing(definition.name, row.fired, row.scheduled, self._outputs(row))
            runs = [self._accept(row, firing, target) for target in definition.targets]
        except (TriggerError, StartError, DocumentError) as error:
            self.fail(row, str(error))
            return
        self._outcomes.append((row.type, "fired"))
        self._accepted += (run for _, run in runs)
        row.pipeline_runs += ([name, run.id] for name, run in runs)
        if row.window_start is None:
            self.mark(row, "Succeeded")
        else:
            row.awaited_run_id, row.retry_at = runs[0][1].id, None
            self.mark(row, "Running")

    def store(self) -> None:
        TriggerRun.objects.bulk_create(self._new)
        missed = [row for row in self._new if row.status == "Missed"]
        self._outcomes += ((row.type, "missed") for row in missed)
        self._outcomes += ((row.type, "failed") for row in self._failed)
        tallies.count_firings(self._outcomes)
        alerts.queue_for_firings([*missed, *self._failed])
        for row in self._changed.values():
            row.save(force_update=True)
        if self._accepted:
            queue.store(self._accepted)

    @cached_property
    def _cipher(self) -> Cipher:
        return Cipher("trigger events")

    def _outputs(self, row: TriggerRun) -> JsonObject:
        if row.event:
            return {"body": orjson.loads(self._cipher.decrypt(row.event, "This event"))}
        return dict(bounds_of(row))

    def _accept(self, row: TriggerRun, firing: Firing, target: Target) -> tuple[str, queue.Accepted]:
        name = target.pipeline_reference.reference_name
        if not (pipeline := self.version.folder.get("pipeline", name)):
            raise TriggerError(f'No pipeline "{name}" has been published.')
        invoked_by = InvokedBy(
            id=row.id, name=row.trigger_name, invokedByType=row.type, pipelineName=None, pipelineRunId=None
        )
        return pipeline.name, queue.accept(self.version, name, firing.arguments(target, pipeline), invoked_by)


def bounds_of(row: TriggerRun) -> dict[str, str]:
    bounds = {"windowStartTime": row.window_start, "windowEndTime": row.window_end}
    return {name: format_timestamp(moment) for name, moment in bounds.items() if moment is not None}

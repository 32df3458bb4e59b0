"""A run that an attempt starts."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from runtime.access.errors import ActivityError
from runtime.documents.snapshot import MissingResourceError
from runtime.engine.arguments import Arguments
from runtime.engine.context import Context
from runtime.engine.results import Ending
from runtime.expressions import JsonObject

if TYPE_CHECKING:
    from runtime.engine.run import Run


class Child:
    """An attempt that is resumed finds the run that it had started, which may have ended since."""

    def __init__(self, caller: Context, name: str, parameters: JsonObject, secure: Collection[str]) -> None:
        run, record = caller.run, caller.record
        try:
            pipeline = run.snapshot.require("pipeline", name)
        except MissingResourceError as error:
            raise ActivityError(str(error)) from None
        self._caller, self.pipeline_name = caller, pipeline.name
        self._run: Run | None
        if record.child_run_id:
            self._run = run.engine.runs.get(record.child_run_id)
            if self._run:
                self._run.called_by(caller)
        else:
            arguments = Arguments.passed(pipeline, parameters, secure, run.secrets)
            steering = run.steering.for_child(caller, pipeline.name)
            self._run = run.engine.start(run.snapshot, pipeline, arguments, steering, caller)
            record.child_run_id = self._run.record.id
            run.journal.write_activity(record)
        self.id = record.child_run_id

    async def join(self) -> Ending:
        if self._run:
            await self._run.join()
            return self._run.ending()
        return self._caller.kept.get("child") or Ending(
            status="Failed",
            message=f'The run of "{self.pipeline_name}" was cancelled, or could not be resumed.',
            error_code="ActionFailed",
            return_value=None,
            returns_secure=False,
        )

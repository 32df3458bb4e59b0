"""Keeping one attempt's record, with secure values masked."""

from typing import TYPE_CHECKING

import orjson

from runtime.access.errors import ActivityError, ActivityTimeoutError
from runtime.engine.draws import NO_MARKS, RUN, Draws
from runtime.engine.plan import Step
from runtime.engine.records import ActivityRecord, ActivityStatus, Error
from runtime.engine.results import Result
from runtime.engine.scope import RunScope
from runtime.engine.system import OF_ONE_RUN
from runtime.engine.values import encode
from runtime.engine.veil import Veil
from runtime.expressions import Json, JsonObject

if TYPE_CHECKING:
    from runtime.engine.run import Run


class InnerActivityError(ActivityError):
    def __init__(self, inner: Result) -> None:
        cause = f"Inner activity name: {inner.record.name}, Error: {inner.message}"
        super().__init__(f"Activity failed because an inner activity failed; {cause}", "ActionFailed")
        self.number = inner.record.number


class ChildRunError(ActivityError):
    def __init__(self, child: "Run", output: Json) -> None:
        message = child.record.message or f'The run of "{child.record.pipeline_name}" was cancelled.'
        super().__init__(message, child.error_code, output=output)


class Recording(RunScope):
    step: Step
    record: ActivityRecord
    marks = NO_MARKS
    failed_itself = False
    """Whether its failure began here, and is neither an inner activity's nor an earlier run's."""
    _veil: Veil | None = None
    _input: Json = None

    def pipeline(self) -> JsonObject:
        system = self.run.system
        if self.step.reads_own_run:
            return system | dict(self.draw(RUN, lambda: {name: system[name] for name in OF_ONE_RUN}))
        return system

    def resolve_input(self) -> JsonObject:
        step = self.step
        self._input, self._veil = self.resolve(step.template), None
        if self.read_growing_array:
            self._input = orjson.loads(encode(self._input, "The input"))
        if step.may_be_secure or self.run.has_secure_values:
            self._veiled()
        self.show_input(self._input)
        resolved: JsonObject = self._input
        return resolved

    def is_secure(self, *path: str) -> bool:
        """Whether this part of the input is, holds or is made from a secure value."""
        return self._veil is not None and self._veil.covers_input(path)

    def hide_output(self, *path: str) -> None:
        self._veiled().output.append(path)

    def show_input(self, value: Json) -> None:
        self.record.input = encode(self._veil.over_input(value) if self._veil else value, "The input")
        self.run.journal.write_activity(self.record)

    def show_output(self, value: Json) -> None:
        """Record what is known before the activity ends."""
        self._store_output(value)
        self.run.journal.write_activity(self.record)

    def succeed(self, output: Json) -> Result:
        secure = self._store_output(output)
        self.end("Succeeded")
        return Result(self.record, "Succeeded", output, secure=secure)

    def fail(self, failure: ActivityError, failure_type: str = "UserError") -> Result:
        error: Error = {
            "errorCode": failure.code,
            "message": failure.sentence(failure.reply),
            "failureType": failure_type,
            "target": self.step.name,
            "details": [],
        }
        code, message = self._veiled().over_error(failure)
        shown = error | {"errorCode": code, "message": message}
        self.record.error = orjson.dumps(shown)
        self.record.caused_by = failure.number if isinstance(failure, InnerActivityError) else None
        inherited = isinstance(failure, InnerActivityError | ChildRunError) or self.record.origin == "reused"
        self.failed_itself = not inherited
        secure = self._store_output(failure.output) or shown != error
        self.run.has_secure_values |= secure
        self.end("TimedOut" if isinstance(failure, ActivityTimeoutError) else "Failed")
        return Result(self.record, "Failed", failure.output, error, message, secure)

    def end(self, status: ActivityStatus) -> None:
        self.record.status, self.record.end = status, self.run.engine.now()
        if self.draws or self.marks:
            self._store_draws()
        self.run.journal.write_activity(self.record)

    def _store_draws(self) -> None:
        is_masked = self._veil and (self._veil.input or self._veil.output)
        masked_input = (self.record.input or b"") if is_masked else None
        self.record.draws = (self.draws or Draws()).encode(masked_input, self.marks)

    def _store_output(self, output: Json) -> bool:
        """True if any of it is masked."""
        shown = output
        if self._veil or self.run.secrets.known:
            shown = self._veiled().over_output(output)
            self.run.has_secure_values |= shown is not output
        self.record.output = encode(shown, "The output")
        return shown is not output

    def _veiled(self) -> Veil:
        self._veil = self._veil or Veil(self.step, self, self._input)
        return self._veil

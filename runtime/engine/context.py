"""One attempt at an activity: its record, and what a control activity can do to the run."""

import asyncio
import hashlib
from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING

import orjson

from runtime.access.assignment import Assignment
from runtime.access.blanks import blank_paths
from runtime.access.errors import ActivityError, ActivityTimeoutError
from runtime.access.secrets import MASK
from runtime.documents.snapshot import MissingResourceError
from runtime.engine.arguments import Arguments
from runtime.engine.draws import RUN, Draws
from runtime.engine.plan import Graph, Step
from runtime.engine.records import ActivityRecord, ActivityStatus, Error
from runtime.engine.reports import Reports
from runtime.engine.rerun import Recall
from runtime.engine.results import NO_ITEM, Result
from runtime.engine.scope import RunScope
from runtime.engine.system import OF_ONE_RUN
from runtime.engine.values import encode
from runtime.engine.veil import Veil
from runtime.expressions import Json, JsonObject, Template

if TYPE_CHECKING:
    from runtime.engine.interpreter import Walk
    from runtime.engine.run import Run

_ITEM = "item"


class InnerActivityError(ActivityError):
    def __init__(self, inner: Result) -> None:
        cause = f"Inner activity name: {inner.record.name}, Error: {inner.message}"
        super().__init__(f"Activity failed because an inner activity failed; {cause}", "ActionFailed")
        self.number = inner.record.number


class ChildRunError(ActivityError):
    def __init__(self, child: "Run", output: Json) -> None:
        message = child.record.message or f'The run of "{child.record.pipeline_name}" was cancelled.'
        super().__init__(message, child.error_code, output=output)


class Context(RunScope):
    outside_calls = 0
    """How many activities that touch the outside have started within this one, child runs included."""
    outdates_dependants = False
    """Whether what follows it must run again in a rerun: it, or something within it, wrote anew."""
    failed_itself = False
    """Whether its failure began here, and is neither an inner activity's nor an earlier run's."""
    _veil: Veil | None = None
    _input: Json = None

    def __init__(self, walk: "Walk", step: Step, record: ActivityRecord) -> None:
        self.walk = walk
        self.run = walk.run
        self.frame = walk.frame
        self.step = step
        self.record = record
        self.container = walk.container
        rerun = walk.run.steering.rerun
        self.recall: Recall | None = Recall(rerun, self) if rerun and rerun.attempts else None

    @property
    def place(self) -> tuple[str, str]:
        return self.run.record.pipeline_name.lower(), self.step.key

    def pipeline(self) -> JsonObject:
        system = self.run.system
        if self.step.reads_own_run:
            return system | dict(self.draw(RUN, lambda: {name: system[name] for name in OF_ONE_RUN}))
        return system

    def outwards(self) -> Iterator["Context"]:
        """This attempt, then each around it, through the runs that called this one."""
        context: Context | None = self
        while context:
            yield context
            context = context.container

    # For control activities.

    async def run_branch(self, graph: Graph) -> None:
        if failure := await self.walk.within(graph, self.frame, self):
            raise InnerActivityError(failure)

    async def run_item(self, graph: Graph, index: int, item: Json, *, secure: bool) -> Result | None:
        """Run a loop's body for one item. Gives the activity that failed it, if one did."""
        return await self.walk.within(graph, self.frame.for_item(index, item, secure), self)

    async def run_pass(self, graph: Graph, index: int) -> Result | None:
        if not graph.steps:
            self.run.count_step()
        if self.recall:
            self.recall.begin_pass(graph, self.frame.for_pass(index + 1))
        return await self.walk.within(graph, self.frame.for_pass(index), self)

    def seconds(self) -> float:
        """A clock for timeouts, which stands still while the debugger has the run paused."""
        return asyncio.get_running_loop().time() - self.run.steering.debugger.paused_seconds

    async def select(self, items: list[Json], condition: Template, key: str, *, secure: bool) -> list[Json]:
        scope = _FilterScope(self, secure)
        pacer = self.run.engine.pacer
        kept = []
        for item in items:
            scope.frame.item = item
            if scope.test(condition, key):
                kept.append(item)
            if pacer.is_due():
                await pacer.rest()
        return kept

    def start_child(self, name: str, parameters: JsonObject, secure: Collection[str]) -> "Run":
        try:
            pipeline = self.run.snapshot.require("pipeline", name)
        except MissingResourceError as error:
            raise ActivityError(str(error)) from None
        arguments = Arguments.passed(pipeline, parameters, secure, self.run.secrets)
        steering = self.run.steering.for_child(self)
        child = self.run.engine.start(self.run.snapshot, pipeline, arguments, steering, self)
        self.record.child_run_id = child.record.id
        self.run.journal.write_activity(self.record)
        return child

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

    # For the interpreter.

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

    def outdate_dependants(self) -> None:
        for each in self.outwards():
            each.outdates_dependants = True

    def assignment(self) -> Assignment:
        run, veil, reports = self.run, self._veiled(), Reports(self)
        return Assignment(
            snapshot=run.snapshot,
            permissions=run.engine.permissions,
            secrets=veil.secrets,
            pipeline=run.system,
            activity_name=self.step.name,
            activity_run_id=self.record.id,
            blank_inputs=blank_paths(self.step.written, self),
            item=self._lend_item,
            report=reports.add,
            commit=reports.commit,
            now=run.engine.now,
        )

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
        if self.draws:
            is_masked = self._veil and (self._veil.input or self._veil.output)
            self.record.draws = self.draws.encode((self.record.input or b"") if is_masked else None)
        self.run.journal.write_activity(self.record)

    def lends_same_item(self) -> bool:
        """False if a dataset read the item in the earlier attempt, and it is another one now."""
        earlier = self.draws and self.draws.draw(_ITEM, lambda: False)
        return not earlier or (self.frame.item is not NO_ITEM and earlier == _digest(self.frame.item))

    def _lend_item(self) -> Json:
        """To a dataset, whose reads do not show in the input."""
        item = self.item()
        if self.frame.secure_item:
            self._veiled().secrets.add(item)
        self.draws = self.draws or Draws()
        self.draws.taken[_ITEM] = [MASK if self.frame.secure_item else _digest(item)]
        return item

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


def _digest(value: Json) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


class _FilterScope(RunScope):
    """Every item is judged at one moment, which the attempt's record keeps."""

    def __init__(self, context: Context, secure: bool) -> None:
        super().__init__(context.run, context.frame.for_item(0, None, secure))
        self._moment = cache(context.now)

    def now(self) -> int:
        return self._moment()

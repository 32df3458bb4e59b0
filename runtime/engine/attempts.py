"""Running one activity under its policy."""

import asyncio
import logging
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError

from runtime.access.errors import ActivityError, ActivityTimeoutError
from runtime.documents.declarations import Model, fault_sentences
from runtime.engine.activity import Activity, ControlActivity, OutsideActivity, Policy
from runtime.engine.context import Context
from runtime.engine.plan import Step
from runtime.engine.results import Result
from runtime.expressions import ExpressionError, Json, JsonObject

if TYPE_CHECKING:
    from runtime.engine.interpreter import Walk

Fields = TypeVar("Fields", bound=Model)

logger = logging.getLogger(__name__)


async def run_activity(walk: "Walk", step: Step) -> Result:
    run, retries = walk.run, 0
    debugger = run.steering.debugger
    while True:
        if debugger.is_watching:
            await debugger.admit(walk)
        context = Context(walk, step, run.new_record(step, walk.frame, retries))
        result, policy = await _attempt(context)
        if result.outcome == "Succeeded":
            break
        if policy and retries < policy.retry:
            await asyncio.sleep(0 if context.record.origin else policy.retry_interval_in_seconds)
        elif not (debugger.pause_on_failure and context.failed_itself and await debugger.retries(context)):
            break
        retries += 1
    if context.recall:
        context.recall.conclude(result)
    return result


async def _attempt(context: Context) -> tuple[Result, Policy | None]:
    """The policy is given only for a failure that it may retry."""
    step, steering, recall, policy = context.step, context.run.steering, context.recall, None
    try:
        pin = steering.pin_for(context)
        if recall and not pin and (reused := recall.reuse()):
            return reused, None
        if steering.debugger.is_watching:
            await steering.debugger.before(context)
        fields = context.resolve_input()
        activity = None if pin else _declared(step, fields)
        if isinstance(activity, ControlActivity):
            return context.succeed(await activity.run(context)), None
        policy = _checked(Policy, context.resolve(step.policy, ("policy",)), "policy.")
        if pin:
            context.record.origin = "pinned"
            return context.succeed(pin.outcome(context)), None
        assert isinstance(activity, OutsideActivity)
        is_rerun = any(each.recall for each in context.outwards())
        if is_rerun and not (activity.only_reads(fields) or (recall and recall.repeats_earlier())):
            context.mark_outwards("wrote")
        return context.succeed(await _dispatch(activity, policy, context)), None
    except asyncio.CancelledError:
        context.end("Cancelled")
        raise
    except ActivityError as error:
        return context.fail(error), policy
    except ExpressionError as error:
        return context.fail(ActivityError(str(error), "InvalidTemplate")), policy
    except Exception as error:
        result = context.fail(ActivityError(f"{type(error).__name__}:", reply=str(error)), "SystemError")
        logger.error('Pipeyard failed in the activity "%s": %s', step.name, result.message)
        return result, policy


def _declared(step: Step, fields: JsonObject) -> Activity:
    if step.declaration is None:
        raise ActivityError(
            f'Pipeyard cannot run an activity of type "{step.type}". '
            "To run the rest of the pipeline, pin its output or set its state to Inactive.",
            "UnsupportedActivity",
        )
    return _checked(step.declaration, fields | step.held_back)


def _checked(model: type[Fields], values: JsonObject, place: str = "") -> Fields:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise ActivityError(fault_sentences(error, place), "InvalidTemplate") from None


async def _dispatch(activity: OutsideActivity, policy: Policy, context: Context) -> Json:
    run, assignment = context.run, context.assignment()
    for each in context.outwards():
        each.outside_calls += 1
    await run.commit()
    # A type without this policy has a timeout among its own fields.
    seconds = policy.timeout.total_seconds() if "timeout" in activity.policy_keys else None
    try:
        async with run.steering.debugger.timeout(seconds):
            return await run.engine.dispatch(activity, assignment)
    except TimeoutError:
        raise ActivityTimeoutError(f"The activity ran past its timeout of {policy.timeout}.") from None

"""ForEach and Until."""

import asyncio
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, Strict

from runtime.access.errors import ActivityTimeoutError
from runtime.documents.declarations import Form, TimeSpan
from runtime.documents.pipelines import Node
from runtime.engine.activity import ControlActivity, Finding
from runtime.engine.context import Context
from runtime.engine.plan import NO_ACTIVITIES, Graph
from runtime.engine.recording import InnerActivityError
from runtime.engine.results import Result
from runtime.expressions import Json, JsonObject, Template

MAX_ITEMS = 100_000
ADF_MAX_BATCH = 50
CONTAINERS = ("ForEach", "Until", "IfCondition", "Switch")


class ForEach(ControlActivity):
    """Run the inner activities once for each item of an array."""

    label = "ForEach"
    category = "Iteration and conditionals"
    icon = "repeat"
    not_inside = CONTAINERS
    repeats = "per item"

    items: Annotated[list[Json], Strict(), Form("expression")] = Field(
        max_length=MAX_ITEMS, title="Items", description="An array. Inner activities read @item()."
    )
    is_sequential: Annotated[bool, Form(dynamic=False)] = Field(
        default=False, title="Sequential", description="One item at a time, in order."
    )
    batch_count: Annotated[int, Form(dynamic=False)] = Field(
        default=20, ge=1, title="Batch count", description="How many items may run at once."
    )
    activities: Graph = Field(default=NO_ACTIVITIES, title="Activities")

    @classmethod
    def check(cls, node: Node, pipeline: JsonObject) -> Iterator[Finding]:
        count = str(node.properties.get("batchCount"))
        if count.isdecimal() and float(count) > ADF_MAX_BATCH:
            yield Finding(
                "limit", ("batchCount",), f"ADF runs at most {ADF_MAX_BATCH} items at once.", "limit"
            )

    async def run(self, context: Context) -> Json:
        context.show_input({"ItemsCount": len(self.items)})
        secure = context.is_secure("items")
        at_once = 1 if self.is_sequential else self.batch_count
        waiting = enumerate(self.items)
        failures: list[Result] = []

        async def work() -> None:
            for index, item in waiting:
                if context.recall and at_once == 1:
                    context.recall.next_round()
                if failure := await context.run_item(self.activities, index, item, secure=secure):
                    failures.append(failure)

        async with asyncio.TaskGroup() as workers:
            for _ in range(min(at_once, len(self.items))):
                workers.create_task(work())
        if failures:
            raise InnerActivityError(min(failures, key=lambda each: each.record.end or 0))
        return {}


class Until(ControlActivity):
    """Repeat the inner activities until a condition is true."""

    label = "Until"
    category = "Iteration and conditionals"
    icon = "refresh"
    not_inside = CONTAINERS
    repeats = "per pass"

    expression: Annotated[Template, Form("expression")] = Field(
        title="Expression", description="Tested after each pass. True ends the loop."
    )
    timeout: Annotated[TimeSpan, Form(initial="0.12:00:00")] = Field(
        default="7.00:00:00", validate_default=True, title="Timeout", description="Checked between passes."
    )
    activities: Graph = Field(default=NO_ACTIVITIES, title="Activities")

    async def run(self, context: Context) -> Json:
        deadline = (
            context.seconds() - context.seconds_since(context.record.start) + self.timeout.total_seconds()
        )
        passes, interval = 0, 0.01
        while True:
            began, calls_before = context.seconds(), context.outside_calls
            failure = await context.run_pass(self.activities, passes)
            passes += 1
            if context.had_begun_pass(self.activities, passes):
                continue
            if context.test(self.expression, "expression"):
                break
            if context.outside_calls > calls_before:
                # In Azure the service's own slowness is all that keeps such a loop from flooding a server.
                await asyncio.sleep(min(began + interval, deadline) - context.seconds())
                interval = min(interval * 2, 1)
            if context.seconds() >= deadline:
                raise ActivityTimeoutError(f"The expression was still false after {passes} passes.")
        if failure:
            raise InnerActivityError(failure)
        return {}

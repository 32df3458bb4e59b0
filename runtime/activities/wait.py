"""Wait."""

import asyncio
from typing import Annotated

from pydantic import Field

from runtime.documents.declarations import Form
from runtime.engine.activity import ControlActivity
from runtime.engine.context import Context
from runtime.expressions import Json


class Wait(ControlActivity):
    """Pause this branch of the pipeline."""

    label = "Wait"
    icon = "clock"
    reusable = True

    wait_time_in_seconds: Annotated[float, Form(initial=1)] = Field(
        ge=0, allow_inf_nan=False, title="Wait time (seconds)"
    )

    async def run(self, context: Context) -> Json:
        await asyncio.sleep(self.wait_time_in_seconds - context.seconds_since(context.record.start))
        return {}

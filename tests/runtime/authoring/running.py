import asyncio

from runtime.activities import REGISTRY
from runtime.engine.engine import Engine
from runtime.engine.ports import MemoryJournal


def run_with_children(factory, pipeline, arguments):
    """The run, and the activity runs of it and of all that it starts."""

    async def to_the_end():
        engine = Engine(REGISTRY, journal, factory.permissions)
        record = factory.prepare(pipeline, arguments).start(engine).record
        await engine.idle()
        return record.to_json()

    journal = MemoryJournal()
    run = asyncio.run(to_the_end())
    return run, [each.to_json("") for attempts in journal.attempts.values() for each in attempts.values()]

import asyncio

import pytest

from runtime import Factory
from runtime.activities import REGISTRY
from runtime.engine.engine import Engine
from runtime.engine.ports import MemoryJournal
from tests.builders import write_factory


class Journal(MemoryJournal):
    def load(self, run_id):
        return self.runs[run_id], self.attempts[run_id].values()


class Bench:
    """An engine whose outside activities are answered by a function, and whose journal can be read."""

    def __init__(self, root):
        self.root = root
        self._before = set()
        self.journal = Journal()

    def start(self, *pipelines, dispatch=None, parameters=None, steer=lambda launch: launch):
        factory = Factory.open(write_factory(self.root, *pipelines))
        launch = steer(factory.prepare(pipelines[0]["name"], parameters or {}))
        self.engine = Engine(REGISTRY, self.journal, factory.permissions, dispatch)
        return launch.start(self.engine)

    def run(self, *pipelines, **options):
        async def to_the_end():
            self._before = set(self.journal.attempts)
            started = self.start(*pipelines, **options)
            await self.engine.idle()
            return started.record.to_json() | {"activityRuns": self.attempts()}

        return asyncio.run(to_the_end())

    def attempts(self):
        """Those of the latest run and its children."""
        runs = (run for run_id, run in self.journal.attempts.items() if run_id not in self._before)
        return [each.to_json("") for run in runs for each in run.values()]

    async def until_started(self, name):
        async with asyncio.timeout(10):
            while not any(each["activityName"] == name for each in self.attempts()):  # noqa: ASYNC110
                await asyncio.sleep(0.001)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)

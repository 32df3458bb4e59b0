"""Running a factory's pipelines from Python."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from runtime.access.permissions import Permissions
from runtime.activities import REGISTRY
from runtime.authoring.importing import open_folder
from runtime.authoring.problems import Problem
from runtime.authoring.validation import problems_for, validate
from runtime.documents.folder import Folder
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from runtime.documents.text import DocumentError
from runtime.engine.arguments import ArgumentError, Arguments
from runtime.engine.engine import Engine
from runtime.engine.ports import MemoryJournal
from runtime.engine.records import ActivityRun, Run
from runtime.engine.run import Run as LiveRun
from runtime.engine.steering import Steering
from runtime.expressions import JsonObject


class StartError(Exception):
    """The run could not start, and nothing has happened."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


class RunWithActivities(Run):
    activityRuns: list[ActivityRun]  # noqa: N815 - a JSON key


@dataclass(frozen=True)
class Launch:
    """A run that has been checked and can start."""

    snapshot: Snapshot
    pipeline: Resource
    arguments: Arguments
    steering: Steering = field(default_factory=Steering)

    def start(self, engine: Engine) -> LiveRun:
        return engine.start(self.snapshot, self.pipeline, self.arguments, self.steering)


class Factory:
    """A factory's folder, read afresh for each run."""

    def __init__(self, folder: Folder, environment: str | None, permissions: Permissions) -> None:
        self.folder = folder
        self.environment = environment
        self.permissions = permissions
        self._unpacked = ExitStack()

    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        environment: str | None = None,
        allow_paths: Iterable[str | PathLike[str]] = (),
    ) -> "Factory":
        """Open a folder in ADF's git layout, or a temporary copy of a zip or of one resource file."""
        unpacked = ExitStack()
        folder = unpacked.enter_context(open_folder(Path(path)))
        factory = cls(folder, environment, Permissions(tuple(Path(each).resolve() for each in allow_paths)))
        factory._unpacked = unpacked
        return factory

    def validate(self) -> list[Problem]:
        return validate(self.folder.snapshot(self.environment))

    def prepare(self, name: str, parameters: JsonObject) -> Launch:
        try:
            snapshot = self.folder.snapshot_for(name, self.environment)
            pipeline = snapshot.require("pipeline", name)
            if errors := [each for each in problems_for(snapshot, name) if each.severity == "error"]:
                listed = "".join(f"\n{error}" for error in errors)
                raise StartError(f'The pipeline "{pipeline.name}" has errors.{listed}', errors)
            return Launch(snapshot, pipeline, Arguments.typed_in(pipeline, parameters))
        except (DocumentError, ArgumentError) as error:
            raise StartError(str(error)) from None

    def run(self, name: str, parameters: JsonObject | None = None) -> RunWithActivities:
        """Run a pipeline, and any that it starts, to the end. Nothing is stored."""
        running = self._run(self.prepare(name, parameters or {}))
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            # A notebook's own loop is running, and loops do not nest.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(asyncio.run, running).result()
        return asyncio.run(running)

    async def _run(self, launch: Launch) -> RunWithActivities:
        journal = MemoryJournal()
        engine = Engine(REGISTRY, journal, self.permissions)
        record = launch.start(engine).record
        await engine.idle()
        attempts = sorted(journal.attempts[record.id].items())
        return {
            **record.to_json(),
            "activityRuns": [each.to_json(record.pipeline_name) for _, each in attempts],
        }

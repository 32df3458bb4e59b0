"""How late 1,000 started triggers, each with a pipeline of its own, fire when all are due at the same moment."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tests.benchmarks.studio import Figure
from tests.builders import pipeline, set_variable, write_factory
from tests.servers import Server, eventually
from tests.triggers import schedule, target, tumbling, written

TRIGGERS = 1000
SECOND = 10**9
HOUR = 3600 * SECOND
TIME_TO_PUBLISH = 15 * SECOND


def measure() -> Iterator[Figure]:
    for kind in ("schedule", "tumbling window"):
        with tempfile.TemporaryDirectory() as scratch:
            yield from _measure(Path(scratch), kind)


def _measure(scratch: Path, kind: str) -> Iterator[Figure]:
    note = set_variable("Note", "seen", "@pipeline().parameters.at")
    pipelines = [pipeline(f"P{n}", [note], {"at": "String"}, {"seen": "String"}) for n in range(TRIGGERS)]
    folder = write_factory(scratch / "factory", *pipelines)
    server = Server.of(folder, PIPEYARD_STATE_DIR=str(scratch / "state"))
    try:
        began = time.time_ns() // SECOND * SECOND

        def publish(due: int) -> None:
            write_factory(folder, trigger=[_trigger(kind, number, began, due) for number in range(TRIGGERS)])
            server.api.post("/api/publish/").raise_for_status()

        # Nobody knows how long starting them takes, so they get their real time afterwards.
        publish(began + HOUR // 2)
        for number in range(TRIGGERS):
            server.api.post(f"/api/triggers/T{number}/start/").raise_for_status()
        publish(due := (time.time_ns() + TIME_TO_PUBLISH) // SECOND * SECOND)
        assert time.time_ns() < due, "publishing took too long"
        time.sleep((due - time.time_ns()) / SECOND)
        # Read from outside, a row is seen only once it has been committed.
        with closing(sqlite3.connect(next(scratch.rglob("history.sqlite3")))) as database:

            def lateness(condition: str) -> float:
                query = f"SELECT count(*) FROM designer_run WHERE {condition}"
                eventually(lambda: database.execute(query).fetchone() == (TRIGGERS,), timeout=120)
                return (time.time_ns() - due) / 1e6

            title = f"{TRIGGERS:,} {kind} triggers due at once"
            queued, ended = lateness("true"), lateness("status = 'Succeeded'")
        yield Figure(f"{title}: the last has fired", queued, "ms", "1,000")
        yield Figure(f"{title}: the last run has ended", ended, "ms", "none")
    finally:
        server.stop()


def _trigger(kind: str, number: int, began: int, due: int) -> dict[str, object]:
    runs = target(f"P{number}", at="@trigger().scheduledTime")
    if kind == "schedule":
        return schedule(f"T{number}", runs, frequency="Day", startTime=written(due))
    return tumbling(f"T{number}", runs, startTime=written(began - HOUR), delay=written(due - began)[11:19])

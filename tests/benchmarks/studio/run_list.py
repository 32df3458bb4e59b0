"""How soon the run list answers with a million activity runs stored, over HTTP and over its socket."""

import itertools
import json
import random
import sqlite3
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from websockets.sync.client import connect

from tests.benchmarks.studio import Figure
from tests.builders import pipeline, wait, write_factory
from tests.servers import Server, pipeyard

ACTIVITY_RUNS, RUNS, PIPELINES, DAYS, REPEATS = 1_000_000, (250_000, 100), 200, 90, 5
MESSAGE = "Operation on target Load orders failed: https://orders.example.com answered with status {}."
# Each is tried alone and with every other. Those that match little or nothing are the hard ones.
FILTERS = {
    "pipeline": [{"pipeline": name} for name in ("Parent", "Child", "Other7", "Absent")],
    "status": [{"status": name} for name in ("Succeeded", "Failed", "Cancelled", "Paused")],
    "time": [{"hours": 24}, {"until": datetime.fromtimestamp(time.time() - DAYS * 43200, UTC).isoformat()}],
    "top level": [{"topLevel": True}],
    "text": [{"text": text} for text in ("other", "child", "status 503", "e", "beef", "found nowhere")],
}


def measure() -> Iterator[Figure]:
    for runs in RUNS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_factory(Path(scratch, "factory"), pipeline("Seed", [wait("Pause")]))
            pipeyard("run", folder, "Seed", PIPEYARD_STATE_DIR=f"{scratch}/state").check_returncode()
            fill(next(Path(scratch).glob("state/*/history.sqlite3")), runs)
            server = Server.of(folder, PIPEYARD_STATE_DIR=f"{scratch}/state")
            try:
                for way, ask in ("HTTP", _over_http), ("socket", _over_socket):
                    for name, questions in _questions().items():
                        slowest = max(_median(partial(ask, server, each)) for each in questions)
                        yield Figure(f"Run list of {runs:,} runs, {way}: {name}", slowest, "ms", "50")
            finally:
                server.stop()


def fill(database: Path, runs: int) -> None:
    """With copies of its one run and attempt. Half are children, a tenth failed, and one in 50 is a rerun."""
    chance, now = random.Random(1), time.time_ns()
    rows, earlier, parent = [], None, None
    for index in range(runs):
        run_id = str(uuid.UUID(int=chance.getrandbits(128)))
        start = now - (runs - index) * DAYS * 86400 * 10**9 // runs
        name = ("Parent", "Child", "Child", f"Other{chance.randrange(PIPELINES)}")[index % 4]
        parent = run_id if name == "Parent" else parent
        rerun_of = earlier if index % 50 == 49 else None
        message = MESSAGE.format(chance.randrange(400, 600)) if chance.random() < 0.1 else ""
        status, parent_id = "Failed" if message else "Succeeded", parent if name == "Child" else None
        rows.append((run_id, rerun_of or run_id, rerun_of, parent_id, name, status, message, *[start] * 3))
        earlier = run_id
    given = "id group_id rerun_of parent_id pipeline_name status message start end reported".split()  # noqa: SIM905
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA cache_size = -500000")
        _copy(connection, "designer_run", given, rows)
        attempts = itertools.product(sorted(row[0] for row in rows), range(1, ACTIVITY_RUNS // runs + 1))
        _copy(connection, "designer_attempt", ["run_id", "number"], attempts)


def _copy(connection: sqlite3.Connection, table: str, given: list[str], rows: object) -> None:
    connection.execute(f"CREATE TEMP TABLE seed_{table} AS SELECT * FROM {table} LIMIT 1")
    columns = [column for _, column, *_ in connection.execute(f"PRAGMA table_info({table})")]
    values = [f"?{given.index(column) + 1}" if column in given else f'"{column}"' for column in columns]
    connection.executemany(f"INSERT INTO {table} SELECT {', '.join(values)} FROM seed_{table}", rows)


def _questions() -> dict[str, list[dict]]:
    pairs = [
        first | second
        for kinds in itertools.combinations(FILTERS.values(), 2)
        for first, second in itertools.product(*kinds)
    ]
    return {"no filter": [{}], **FILTERS, f"the slowest of {len(pairs)} pairs of filters": pairs}


def _over_http(server: Server, question: dict) -> float:
    began = time.perf_counter()
    server.api.get("/api/runs/", params=question).raise_for_status()
    return time.perf_counter() - began


def _over_socket(server: Server, question: dict) -> float:
    headers = {"Authorization": f"Bearer {server.token}"}
    with connect(f"ws{server.url[4:]}/ws/runs/", additional_headers=headers, proxy=None) as socket:
        began = time.perf_counter()
        socket.send(json.dumps(question))
        assert "groups" in json.loads(socket.recv())
        return time.perf_counter() - began


def _median(timed: Callable[[], float]) -> float:
    return statistics.median(timed() for _ in range(REPEATS)) * 1000

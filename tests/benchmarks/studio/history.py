"""What keeping and comparing revisions costs on the largest pipeline that ADF allows."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.benchmarks.studio import Figure
from tests.builders import pipeline, web, write_factory
from tests.servers import Server

ACTIVITIES, REPEATS = 120, 15


def measure() -> Iterator[Figure]:
    chain = [web(f"Call {each}", after=[f"Call {each - 1}"] if each else []) for each in range(ACTIVITIES)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_factory(Path(scratch, "factory"), pipeline("Long", chain))
        server = Server.of(folder, PIPEYARD_STATE_DIR=f"{scratch}/state")
        api = server.api

        def save() -> None:
            chain[0]["description"] = str(time.time())
            api.put(
                "/api/pipelines/Long/", json=pipeline("Long", chain), headers={"If-Match": "*"}
            ).raise_for_status()

        try:
            yield _timed("a save, with its revision", save)
            first = api.get("/api/revisions/pipeline/Long/").json()["revisions"][-1]["id"]
            yield _timed(
                "a comparison", lambda: api.get(f"/api/revisions/pipeline/Long/{first}/").raise_for_status()
            )
        finally:
            server.stop()


def _timed(what: str, request: Callable[[], object]) -> Figure:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        request()
        times.append((time.perf_counter() - began) * 1000)
    return Figure(f"{ACTIVITIES} activities: {what}", statistics.median(times), "ms", "none")

"""How the API answers while a thousand published runs start, are under way together, and end."""

import statistics
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.studio import Figure
from tests.builders import append, expression, for_each, pipeline, set_variable, wait
from tests.published import Counter, RunServer, Team, post
from tests.servers import eventually

RUNS, CALLERS, TRIALS = 1000, 4, 50
_UNTIL_DUE = "@max(0, div(sub(ticks(pipeline().parameters.due), ticks(utcnow())), 10000000.0))"


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, Counter() as counter:
        steps = [
            set_variable("Set", "id", expression("@pipeline().RunId")),
            wait("Gather", expression(_UNTIL_DUE), ["Set"]),
            for_each("Each", "@range(0, 10)", [append("Add", "items", expression("@item()"))], ["Gather"]),
            post("Call", counter.url + "/@{variables('id')}", ["Each"]),
        ]
        document = pipeline("Work", steps, {"due": "String"}, {"id": "String", "items": "Array"})
        with Team(Path(scratch), document) as team:
            yield from _measure(team, team.serve())
        assert list(counter.calls.values()) == [1] * (RUNS + TRIALS)


def _measure(team: Team, server: RunServer) -> Iterator[Figure]:
    times, is_over = defaultdict[str, list[float]](list), threading.Event()
    # The runs wait for one moment, by which all must have started. A few trials tell how long that takes.
    began = time.time()
    watched, *_ = [server.start("Work", due="2000-01-01T00:00:00Z")["runId"] for _ in range(TRIALS)]
    due = time.time() + (time.time() - began) * RUNS / TRIALS + 5
    gathered, due_text = int(due), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(due))

    def start(_: int) -> None:
        began = time.perf_counter()
        server.start("Work", due=due_text)
        times["starting a run"].append(time.perf_counter() - began)

    def read() -> None:
        while not is_over.wait(0.02):
            for route in f"/api/runs/{watched}/", "/api/runs/":
                phase = "while they all work" if time.time() > gathered else "while they start"
                began = time.perf_counter()
                server.api.get(route).raise_for_status()
                times[f"reading {phase}"].append(time.perf_counter() - began)

    def count(status: str) -> int:
        return team.query(f"SELECT count(*) FROM designer_run WHERE status = '{status}'")[0][0]

    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(CALLERS) as callers:
        reading = reader.submit(read)
        try:
            list(callers.map(start, range(RUNS)))
            eventually(lambda: not count("Queued"))
            at_once = count("InProgress")
            eventually(lambda: not count("InProgress") or time.sleep(0.2), timeout=300)
        finally:
            is_over.set()
        reading.result()
    [(last,)] = team.query('SELECT max("end") FROM designer_run')
    assert count("Succeeded") == RUNS + TRIALS
    yield Figure("Published runs under way at once", at_once, "", f"{RUNS}")
    yield Figure(
        f"{RUNS} runs at once: a loop of ten and an HTTP call each", last / 1e9 - gathered, "s", "none"
    )
    for what, seconds in times.items():
        slowest = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
        yield Figure(f"{RUNS} runs at once: {what}, 95th percentile", slowest * 1000, "ms", "100")

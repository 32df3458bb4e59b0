"""`pipeyard test` on 100 small tests, as a whole process."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.studio import Figure
from tests.builders import append, execute, for_each, pipeline, wait, web, write_factory, write_json
from tests.servers import pipeyard


def measure():
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        body = [execute("Call", "Child", n="@item()"), append("Note", "seen", "@item()", ["Call"])]
        loop = for_each("Each", "@activity('List').output.ids", body, ["List"], isSequential=True)
        parents = [pipeline(f"P{n}", [web("List"), loop], variables={"seen": "Array"}) for n in range(10)]
        write_factory(root, *parents, pipeline("Child", [wait("Hour", 3600)], {"n": "Int"}))
        for number in range(100):
            ids = [number, number + 1, number + 2]
            expect = {"variables": {"seen": ids}, "activities": {"Call/Hour": {"count": 3}}}
            test = {
                "pipeline": f"P{number % 10}",
                "pins": {"List": {"output": {"ids": ids}}},
                "expect": expect,
            }
            write_json(root / f".pipeyard/tests/{number}.json", test)
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            assert "100 passed" in pipeyard("test", root).stdout
            seconds.append(time.perf_counter() - began)
    yield Figure(
        "100 pipeline tests of 11 activity runs, whole process",
        statistics.median(seconds) * 1000,
        "ms",
        "2,000",
    )

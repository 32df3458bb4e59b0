"""From an edit of an expression to its validation, preview and completion, over HTTP."""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from runtime.documents.pipelines import top_level, walk
from runtime.documents.resources import Resource
from tests.benchmarks.studio import Figure, large_factory
from tests.builders import append, expression, for_each, pipeline, set_variable, write_json
from tests.servers import Server
from tests.shared import CORPUS

WORKSPACE = CORPUS / "Planning-Inspectorate+odw-synapse-workspace" / "workspace"
EDITS = 21
ITEMS = 1000


def measure() -> Iterator[Figure]:
    largest = max(large_factory.FACTORY.glob("pipeline/*"), key=os.path.getsize).stem
    for title, original, name in (
        ("93 activities", WORKSPACE, "pln_saphr_harmonised_main_monthly"),
        ("622 pipelines", large_factory.FACTORY, largest),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(original, Path(scratch, "factory"), copy_function=shutil.copyfile)
            for directory, _, _ in os.walk(folder):
                Path(directory).chmod(0o700)
            server = Server.of(folder, PIPEYARD_STATE_DIR=f"{scratch}/state")
            try:
                yield from _after_edits(server, title, folder / f"pipeline/{name}.json")
                yield _against_a_run(server, title, folder)
            finally:
                server.stop()


def _after_edits(server: Server, title: str, file: Path) -> Iterator[Figure]:
    """Each request is the first after a save, so it finds nothing of this version cached."""
    *_, last = walk(top_level(Resource.parse("pipeline", file.name, file.read_bytes())))
    site = {"kind": "pipeline", "name": file.stem, "activity": last.name}
    for what in ("validation", "preview", "completion"):
        times = []
        for number in range(EDITS):
            text = f"@concat(pipeline().Pipeline, '{what} {number}')"
            saved = server.api.get(f"/api/resources/pipeline/{file.stem}/").json()
            definition = saved["document"]
            for step in last.path:
                definition = definition[step]
            definition["userProperties"] = [{"name": "edited", "value": expression(text)}]
            server.api.post("/api/changes/", json={"changes": [saved]}).raise_for_status()
            began = time.perf_counter()
            if what == "validation":
                server.api.get("/api/problems/", params={"pipeline": file.stem}).raise_for_status()
            elif what == "preview":
                _preview(server, text, site)
            else:
                sent = {"text": "@concat(", "site": site}
                assert server.api.post("/api/expressions/suggestions/", json=sent).json()["options"]
            times.append((time.perf_counter() - began) * 1000)
        yield Figure(f"{title}: an expression edited, to its {what}", statistics.median(times), "ms", "50")


def _against_a_run(server: Server, title: str, folder: Path) -> Figure:
    inner = [set_variable("Name", "last", "@string(item())"), append("Keep", "all", "@item()", ["Name"])]
    loop = for_each("Each", f"@range(0, {ITEMS})", inner, isSequential=True)
    write_json(
        folder / "pipeline/Loop.json", pipeline("Loop", [loop], None, {"last": "String", "all": "Array"})
    )
    server.api.post("/api/runs/?wait=60", json={"pipeline": "Loop"}).raise_for_status()
    times = []
    for number in range(EDITS):
        site = {
            "kind": "pipeline",
            "name": "Loop",
            "activity": "Keep",
            "iterations": {"Each": ITEMS - 1 - number},
        }
        began = time.perf_counter()
        _preview(server, "@concat(item(), activity('Name').output.value, length(variables('all')))", site)
        times.append((time.perf_counter() - began) * 1000)
    return Figure(
        f"{title}: a preview late in a run of {ITEMS} iterations", statistics.median(times), "ms", "50"
    )


def _preview(server: Server, text: str, site: object) -> None:
    reply = server.api.post("/api/expressions/review/", json={"text": text, "site": site}).json()
    assert reply["outcome"]["state"] == "known", reply

"""From the time in an activity's record to the frame that shows its status, in Chromium.

Server and browser read one clock. A change is timed from its record's start or end, until the task that
follows the first frame drawn with it. A change that no frame showed counts until the next one that was shown.
`PAGES` of the 20 watchers are Chromium pages. The rest are websocket clients that hold a page's two sockets,
ask for rows of their own, and parse every message.
"""

import json
import os
import shutil
import socket
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from tests.benchmarks.studio import Figure
from tests.builders import expression, for_each, pipeline, set_variable, wait, web, write_factory
from tests.servers import Server

ITEMS, WATCHERS = 100_000, 20
PAGES, REPS = int(os.getenv("PAGES", "2")), int(os.getenv("REPS", "3"))
PROBES = [f"Probe {n}" for n in range(40)]

RECORD_PAINTS = """
window.paints = [];
const afterFrame = (note) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => note(Date.now());
  port2.postMessage(null);
};
// The page changes its nodes inside an animation frame, so the next task follows that frame's paint.
new MutationObserver((changes) => {
  const shown = changes.map(({ target }) => [target.dataset.activity, target.dataset.status]);
  afterFrame((now) => paints.push(...shown.map((each) => [...each, now])));
}).observe(document, { subtree: true, attributeFilter: ["data-status"] });
"""

SCROLL = """async (share) => {
  const table = document.querySelector("table[aria-rowcount]");
  const row = Math.floor(table.ariaRowCount * share);
  const began = performance.now();
  table.parentElement.scrollTop = row * 30;
  do await new Promise(requestAnimationFrame);
  while (!table.querySelector(`[aria-rowindex="${row + 3}"]`));
  await new Promise((done) => setTimeout(done));
  return performance.now() - began;
}"""


def _pipelines():
    """The probes are a chain of short waits, which starts with the loop once the gate's call is answered."""
    gate = web("Gate", expression("@pipeline().parameters.gate"))
    before = ["Gate", *PROBES]
    probes = [wait(name, 0.11 + n % 7 / 100, [before[n]]) for n, name in enumerate(PROBES)]
    step = set_variable("Step", "last", "@string(item())")
    loop = for_each("Each", f"@range(0, {ITEMS})", [step], ["Gate"])
    declared = {"gate": "String"}, {"last": "String"}
    return pipeline("Quiet", [gate, *probes], *declared), pipeline("Busy", [gate, loop, *probes], *declared)


def _layout(folder):
    """All nodes in sight at once."""
    names = ["Gate", *PROBES, "Each"]
    positions = {name: {"x": n % 8 * 240, "y": n // 8 * 100} for n, name in enumerate(names)}
    (folder / ".pipeyard/layout").mkdir(parents=True)
    for name in ("Quiet", "Busy"):
        (folder / f".pipeyard/layout/{name}.json").write_text(json.dumps({"positions": positions}))


@contextmanager
def _asking(server, path, question):
    """Gives what has been heard so far."""
    address = server.url.replace("http", "ws") + path
    headers = {"Authorization": f"Bearer {server.token}"}
    heard = {}

    def listen():
        for message in client:
            heard.update(json.loads(message))

    with connect(address, additional_headers=headers, proxy=None) as client:
        client.send(json.dumps(question))
        threading.Thread(target=listen, daemon=True).start()
        yield heard


@contextmanager
def _socket_client(server, run_id, number):
    # Every third follows the table's end, where all rows are new at each message.
    table = {"first": number * 5000 if number % 3 else 2 * ITEMS, "size": 48}
    with (
        _asking(server, f"/ws/runs/{run_id}/screen/", {"table": table}) as screen,
        _asking(server, "/ws/runs/", {"status": "Paused"}) as paused,
    ):
        yield
    assert screen["run"]["runEnd"]
    assert paused["groups"] == []


@contextmanager
def _window(server, browser):
    """A context for each page, since a tab that is behind another draws once a second."""
    with browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(RECORD_PAINTS)
        context.request.get(f"/?token={server.token}")
        yield context.new_page()


def _milliseconds(timestamp):
    return datetime.fromisoformat(timestamp).timestamp() * 1000


def _records(server, run_id):
    found, page = {}, {"next": f"/api/runs/{run_id}/activity-runs/"}
    while page["next"]:
        page = server.api.get(page["next"]).json()
        found |= {each["activityName"]: each for each in page["results"]}
    return found


def _watch(server, browser, name, pages, clients):
    """Gives the run's id, the delays, and how long the loop took."""
    with ExitStack() as stack:
        gate = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        started = {"pipeline": name, "parameters": {"gate": f"http://127.0.0.1:{gate.getsockname()[1]}/"}}
        run_id = server.api.post("/api/runs/", json=started).json()["runId"]
        opened = [stack.enter_context(_window(server, browser)) for _ in range(pages)]
        for page in opened:
            page.goto(f"/runs/{run_id}")
        for page in opened:
            expect(page.locator('[data-activity="Gate"]')).to_have_attribute("data-status", "InProgress")
        for number in range(clients):
            stack.enter_context(_socket_client(server, run_id, number))
        time.sleep(1)
        stack.enter_context(gate.accept()[0]).sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
        while not server.api.get(f"/api/runs/{run_id}/").json()["runEnd"]:
            time.sleep(1)
        for page in opened:
            expect(page.get_by_role("status", name="Run status")).to_have_text("Succeeded")
        paints = [
            page.evaluate("new Promise((done) => setTimeout(() => done(paints), 300))") for page in opened
        ]

    records = _records(server, run_id)
    loop = records.get("Each")
    until = _milliseconds(loop["activityRunEnd"]) if loop else float("inf")
    delays = []
    for painted in paints:
        when = {(activity, status): moment for activity, status, moment in painted}
        for activity in [*PROBES, "Each"] if loop else PROBES:
            ended = when[activity, "Succeeded"]
            for key, shown in (
                ("activityRunStart", when.get((activity, "InProgress"), ended)),
                ("activityRunEnd", ended),
            ):
                if (changed := _milliseconds(records[activity][key])) <= until:
                    delays.append(shown - changed)
    return run_id, delays, loop and loop["durationInMs"]


def _percentile_95(values):
    return statistics.quantiles(values, n=20)[-1]


def _large_run(server, browser, run_id):
    with _window(server, browser) as page:
        began = time.perf_counter()
        page.goto(f"/runs/{run_id}")
        page.locator("[aria-rowindex]").first.wait_for()
        opening = (time.perf_counter() - began) * 1000
        yield Figure(
            f"Open a run of {ITEMS:,} activity runs, uncached, to its first rows", opening, "ms", "none"
        )
        jumps = [page.evaluate(SCROLL, n * 37 % 97 / 100) for n in range(1, 41)]
        yield Figure("Jump to any row of it, 95th percentile", _percentile_95(jumps), "ms", "none")
        session = page.context.new_cdp_session(page)
        session.send("HeapProfiler.collectGarbage")
        heap = session.send("Runtime.getHeapUsage")["usedSize"]
        yield Figure("The page's script memory after that", heap / 1e6, "MB", "none")


def measure():
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright, ExitStack() as stack:
        folder = write_factory(Path(home, "factory"), *_pipelines())
        _layout(folder)
        server = Server.of(folder, PIPEYARD_STATE_DIR=home)
        stack.callback(server.stop)
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = stack.enter_context(playwright.chromium.launch(executable_path=chromium))

        _, delays, _ = _watch(server, browser, "Quiet", 1, 0)
        what = f"Status on screen, 95th percentile of {len(delays)}"
        yield Figure(what, _percentile_95(delays), "ms", "100")

        busy = [_watch(server, browser, "Busy", PAGES, WATCHERS - PAGES) for _ in range(REPS)]
        delays = [delay for _, each, _ in busy for delay in each]
        what = (
            f"The same of {len(delays)}, in a loop over {ITEMS:,}, {PAGES} pages + {WATCHERS - PAGES} sockets"
        )
        yield Figure(what, _percentile_95(delays), "ms", "250")
        yield Figure("That loop", statistics.median(took for *_, took in busy) / 1000, "s", "none")
        yield from _large_run(server, browser, busy[-1][0])

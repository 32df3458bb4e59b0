"""Opening a large pipeline, and dragging a node among 500."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tests.benchmarks.studio import Figure
from tests.builders import pipeline, wait, write_factory
from tests.servers import Server
from tests.shared import CORPUS

WORKSPACE = CORPUS / "Planning-Inspectorate+odw-synapse-workspace/workspace"
LARGEST = "pln_saphr_harmonised_main_monthly"
REPEATS = 5

# From following a link to the end of the first frame that has all the nodes, and edges.
OPEN = """async (name) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    history.pushState(null, "", `/pipelines/${name}`);
    while (document.querySelectorAll("[data-activity]").length < 93 || !document.querySelector("[data-condition]"))
        await frame();
    await new Promise(setTimeout);
    return performance.now() - start;
}"""

# One move a frame, as a mouse gives. Sent from outside the page, they would come only as fast as the driver.
DRAG = """async (node) => {
    const frame = () => new Promise(requestAnimationFrame);
    const { x, y, width, height } = node.getBoundingClientRect();
    const send = (type, step) => node.dispatchEvent(new MouseEvent(type, {
        bubbles: true, view: window, buttons: 1, clientX: x + width / 2 - step, clientY: y + height / 2 - step / 4,
    }));
    const frames = 180;
    await frame();
    const start = performance.now();
    send("mousedown", 0);
    for (let step = 1; step <= frames; step++) {
        send("mousemove", step);
        await frame();
    }
    const seconds = (performance.now() - start) / 1000;
    if (x - node.getBoundingClientRect().x < frames / 2) throw new Error("The node did not follow.");
    send("mouseup", frames);
    return frames / seconds;
}"""


def measure() -> Iterator[Figure]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        if WORKSPACE.is_dir():
            yield _opening(browser)
        yield from _dragging(browser)


def _opening(browser: Browser) -> Figure:
    times = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        _served(browser, shutil.copytree(WORKSPACE, Path(scratch, "factory"))) as page,
    ):
        for _ in range(REPEATS):
            page.goto("/", wait_until="networkidle")
            times.append(page.evaluate(OPEN, LARGEST))
    return Figure("Open the 93-activity pipeline, in its factory", statistics.median(times), "ms", "500")


def _dragging(browser: Browser) -> Iterator[Figure]:
    """Twenty rows of 25, with an edge to the row above from every fourth."""
    steps = [
        wait(f"N{n}", after=[f"N{n - back}" for back in (1, 26)[: 1 + (n % 4 == 0)] if n % 25 and n >= back])
        for n in range(500)
    ]
    with (
        tempfile.TemporaryDirectory() as scratch,
        _served(browser, write_factory(Path(scratch), pipeline("P", steps), limits="relaxed")) as page,
    ):
        page.goto("/pipelines/P?activity=N260")
        yield Figure("Drag one of 500 nodes, close enough to read", _frame_rate(page), "fps", "55 or more")
        page.get_by_role("button", name="Zoom to fit").click()
        yield Figure("Drag one of 500 nodes, all in view", _frame_rate(page), "fps", "55 or more")


def _frame_rate(page: Page) -> float:
    rates = []
    for _ in range(REPEATS):
        page.keyboard.press("Escape")
        page.wait_for_timeout(1000)
        rates.append(page.locator('[data-activity="N260"]').evaluate(DRAG))
        page.keyboard.press("Control+z")
    return statistics.median(rates)


@contextmanager
def _served(browser: Browser, factory: Path) -> Iterator[Page]:
    with tempfile.TemporaryDirectory() as state:
        server = Server.of(factory, PIPEYARD_STATE_DIR=state)
        try:
            with browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 900}) as context:
                context.request.get(f"/?token={server.token}")
                yield context.new_page()
        finally:
            server.stop()

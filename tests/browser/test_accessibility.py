"""axe-core on the main screens, in both themes."""

import shutil
from itertools import chain

import pytest
from playwright.sync_api import expect

from tests.browser.axe import AXE, serious_problems
from tests.shared import ROOT


def editing(studio):
    page = studio.page
    studio.open("ConvertOrders")
    studio.button("Properties").click()
    yield "a pipeline"
    studio.button("Properties").click()
    page.keyboard.press("Control+a")
    page.locator("[data-activity]").first.click(button="right")
    expect(page.get_by_role("menu")).to_be_visible()
    yield "several activities and their menu"
    studio.menu("Deactivate…")
    expect(studio.dialog).to_be_visible()
    yield "the command palette"
    studio.pick("skipped")
    page.keyboard.press("Escape")
    studio.add("Copy data", "Load", 300, 40)
    studio.button("Validate").click()
    expect(page.get_by_role("complementary", name="Validation")).to_contain_text("Load")
    yield "an activity with problems"
    studio.tab("Source")
    yield "a Copy's source"
    studio.tab("User properties")
    yield "user properties"
    studio.button("Pipeline JSON").click()
    expect(studio.field("Pipeline JSON text")).to_be_visible()
    yield "the JSON view"
    studio.command("Keyboard shortcuts")
    expect(studio.dialog).to_contain_text("Duplicate")
    yield "the list of keys"


def running(studio):
    page = studio.page
    run = studio.server.api.post("/api/runs/?wait=30", json={"pipeline": "HandleFailure"}).json()
    page.goto(f"/runs/{run['runId']}")
    expect(studio.attempts.first).to_be_visible()
    yield "a run"
    page.get_by_role("button", name="Details").first.click()
    expect(studio.dialog).to_be_visible()
    yield "an attempt"
    page.goto("/runs")
    expect(page.get_by_role("link", name="HandleFailure").first).to_be_visible()
    yield "the monitor"


def managing(studio):
    page = studio.page
    studio.open()
    yield "the start page"
    studio.open_resource("dataset", "OrdersCsv")
    yield "a dataset"
    studio.open_resource("linkedService", "LocalFiles")
    yield "a linked service"
    for tab in ("Search", "Problems"):
        studio.tab(tab)
        yield tab
    page.goto("/global-parameters")
    expect(page.get_by_text("No global parameters yet")).to_be_visible()
    yield "global parameters"
    studio.button("Import").click()
    expect(studio.dialog).to_be_visible()
    yield "importing"
    page.context.clear_cookies()
    page.goto("/sign-in/")
    yield "signing in"


@pytest.mark.skipif(not AXE.exists(), reason="the front end's packages are not installed")
def test_the_main_screens_have_no_serious_problem(studio_on, tmp_path):
    studio = studio_on(shutil.copytree(ROOT / "designer/examples/factory", tmp_path / "factory"))
    tour = chain(editing(studio), running(studio), managing(studio))
    found = [f"{screen}, {problem}" for screen in tour for problem in serious_problems(studio.page)]
    assert not found, "\n".join(found)

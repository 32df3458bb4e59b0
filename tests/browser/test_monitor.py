import re

import pytest
from playwright.sync_api import expect

from tests.builders import write_factory
from tests.monitoring import PIPELINES, start
from tests.shared import ROOT

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"


@pytest.fixture
def studio(studio_on, tmp_path):
    return studio_on(write_factory(tmp_path, *PIPELINES))


def rows_of(studio, table):
    return studio.page.get_by_role("table", name=table).locator("tbody tr")


def link(studio, name):
    return studio.page.get_by_role("link", name=name)


def expect_accessible(studio):
    studio.page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = studio.page.evaluate("async () => (await axe.run('main')).violations")
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []


def test_the_deepest_error_is_one_click_away_and_the_trail_leads_back(studio):
    page, explanation = studio.page, studio.region("Explanation")
    run_id = start(studio.server, "Orders")
    page.goto(f"/runs/{run_id}")
    expect(explanation).to_contain_text("Decided by Each order.")
    expect(explanation).to_contain_text(
        re.compile("Each order #37 . Ship . Each line #2 . Refuse failed: No <b>")
    )
    reason = 'It runs if "Each order" is Succeeded, but that is Failed.'
    expect(studio.node("Report")).to_contain_text(reason)
    studio.field("Filter by status").select_option("Skipped")
    expect(studio.attempts).to_contain_text([reason])
    expect(studio.attempts).to_have_count(1)
    expect_accessible(studio)

    link(studio, "Go to the error").click()
    expect(explanation).to_contain_text("Each line #2 \u203a Refuse failed. No <b>stock</b>")
    studio.expect_statuses(Refuse="Failed")
    expect(page.get_by_role("navigation", name="Breadcrumb")).to_have_text("ShippingEach lineCheck (True)")
    expect(studio.field("Iteration")).to_have_value("2")
    deepest = page.url
    studio.button("Whole error and input").click()
    expect(studio.dialog).to_contain_text("Error 500")
    page.keyboard.press("Escape")

    link(studio, "Run of Orders \u203a Each order #37 \u203a Ship").click()
    expect(studio.field("Iteration")).to_have_value("37")
    current = studio.attempts.and_(page.locator("[aria-current]"))
    expect(current).to_contain_text("Ship#37")
    expect(current).to_be_in_viewport()
    expect(link(studio, "Go to the error")).to_have_attribute("href", deepest.removeprefix(studio.server.url))

    page.goto("/runs?topLevel=true")
    studio.button("Go to the error").click()
    expect(page).to_have_url(deepest)


def test_the_list_is_pushed_and_keeps_its_filters_in_the_address(studio):
    page, runs = studio.page, rows_of(studio, "Runs")
    page.goto("/runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    requests = []
    page.on("request", lambda request: "/api/runs" in request.url and requests.append(request.url))
    slow = start(studio.server, "Slow", 0)
    expect(runs).to_contain_text(["In progress"])
    studio.server.api.post(f"/api/runs/{slow}/cancel/")
    expect(runs).to_contain_text(["Cancelled"])
    start(studio.server, "Orders")
    expect(runs).to_have_count(42)
    assert requests == []

    studio.field("Status").select_option("Failed")
    expect(runs).to_contain_text(["Shipping", "Orders"])
    studio.field("Top-level only").check()
    studio.field("Started").select_option("Last hour")
    studio.choose("Pipeline", "Orders")
    page.reload()
    expect(runs).to_have_count(1)
    expect(page).to_have_url(
        re.compile(r"(?=.*pipeline=Orders)(?=.*status=Failed)(?=.*hours=1)(?=.*topLevel=true)")
    )
    expect_accessible(studio)
    studio.field("Started").select_option("Between…")
    studio.field("Until").fill("2020-01-01T00:00")
    link(studio, "Clear the filters").click()
    studio.field("Name, message or run id").press_sequentially(slow[:13])
    expect(runs).to_have_count(1)
    expect(runs).to_contain_text(["Slow"])

    breakpoints = [{"pipeline": "Slow", "activity": "First"}]
    studio.server.api.post("/api/debug-runs/", json={"pipeline": "Slow", "breakpoints": breakpoints})
    page.goto("/runs?status=Paused")
    expect(runs).to_contain_text(["Paused"])
    page.goto("/runs?status=Fine")
    expect(page.get_by_text("This cannot be shown")).to_be_visible()


def test_reruns_mark_what_they_reuse_and_are_grouped(studio):
    page, runs = studio.page, rows_of(studio, "Runs")

    def rerun(choice):
        before = page.url
        studio.button("Rerun").first.click()
        studio.menu(choice)
        expect(page).not_to_have_url(before)
        expect(link(studio, "an earlier run")).to_be_visible()
        expect(studio.run_status).to_have_text("Failed")

    page.goto(f"/runs/{start(studio.server, 'Orders')}")
    prepare = studio.attempts.filter(has=link(studio, "Prepare"))
    rerun("From failure")
    expect(prepare).to_contain_text("reused")
    studio.node("Prepare").click()
    rerun("From Prepare")
    expect(prepare).to_contain_text("Succeeded")
    expect(prepare).not_to_contain_text("reused")

    link(studio, "All runs of this group").click()
    studio.button("3 runs").click()
    expect(runs).to_have_count(3)
    rerun("The whole pipeline")

    pin = {"pipeline": "Long", "activity": "Step", "output": {}}
    studio.server.api.put("/api/pins/", json=pin).raise_for_status()
    pinned = studio.server.api.post(
        "/api/debug-runs/", json={"pipeline": "Long", "parameters": {"n": 1}, "pins": True}
    )
    page.goto(f"/runs/{pinned.json()['runId']}")
    expect(studio.attempts.last).to_contain_text("pinned")

    studio.provokes("409")
    page.goto(secret := f"/runs/{start(studio.server, 'Secret', key='hunter2')}")
    studio.button("Rerun").click()
    studio.menu("The whole pipeline")
    expect(studio.field("key")).to_have_attribute("type", "password")
    studio.enter("key", "hunter2")
    expect(page).not_to_have_url(secret)
    expect(studio.run_status).to_have_text("Succeeded")
    expect(studio.dialog).to_be_hidden()


def test_the_gantt_chart_puts_each_bar_at_its_time_and_windows_a_long_run(studio):
    page, bars = studio.page, rows_of(studio, "Gantt chart").get_by_role("img", name="Started after")
    slow = start(studio.server, "Slow", 0.5)
    studio.server.api.post(f"/api/runs/{slow}/cancel/")
    page.goto(f"/runs/{slow}")
    expect(studio.run_status).to_have_text("Cancelled")
    page.get_by_text("Gantt", exact=True).click()
    expect(bars).to_have_count(2)
    attempts = studio.server.api.get(f"/api/runs/{slow}/activity-runs/").json()["results"]
    first, second = (bar.bounding_box() for bar in bars.all())
    assert second["x"] == pytest.approx(first["x"] + first["width"], abs=0.05 * first["width"])
    ratio = attempts[0]["durationInMs"] / attempts[1]["durationInMs"]
    assert first["width"] / second["width"] == pytest.approx(ratio, rel=0.05)
    expect_accessible(studio)

    page.goto(f"/runs/{start(studio.server, 'Long', n=20_000)}")
    page.get_by_text("Gantt", exact=True).click()
    rows = rows_of(studio, "Gantt chart")
    rows.first.hover()
    page.mouse.wheel(0, 10**6)
    expect(rows.last).to_contain_text("#20000")
    expect(rows.last).to_be_in_viewport()
    assert rows.count() < 60
    studio.field("Zoom to these rows").check()
    assert bars.last.bounding_box()["x"] - bars.nth(rows.count() - 5).bounding_box()["x"] > 3
    studio.field("Filter by name").fill("each")
    expect(rows).to_have_count(1)
    expect(rows).to_be_in_viewport()

import re
import time

from playwright.sync_api import expect

from tests.builders import activity, expression, fail, pipeline, wait
from tests.triggers import on_itself, target, tumbling, written


def test_a_schedule_is_built_without_json_then_started_and_stopped(open_studio):
    studio = open_studio(pipeline("Load", [wait("Pause")], {"day": "String"}), pipeline("Report", []))
    page = studio.page
    studio.command("New trigger")
    studio.dialog.get_by_label("Name").fill("Mondays")
    studio.expect_accessible()
    studio.button("Create").click()
    expect(studio.button("Start Mondays")).to_be_disabled()

    studio.choose("Frequency", "Week")
    for label, option in (("On these days", "Monday"), ("At these hours", "8"), ("At these minutes", "30")):
        studio.field(label).focus()
        page.keyboard.press("ArrowDown")
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")
    studio.field("Start").fill("2099-03-01T00:00")
    studio.choose("Time zone", "Eastern Standard Time")
    firings = page.get_by_role("list", name="Next firings").locator("time")
    expect(firings.nth(0)).to_have_attribute("datetime", re.compile("2099-03-02T13:30"))
    expect(firings.nth(1)).to_have_attribute("datetime", re.compile("2099-03-09T12:30"))
    expect(firings.nth(1)).to_contain_text("08:30")
    studio.expect_accessible()

    studio.tab("Pipelines")
    studio.field("Value of day").fill("@trigger().scheduledTime")
    studio.choose("Add a pipeline", "Report")
    expect(page.get_by_role("group", name="Pipeline Report")).to_be_visible()
    studio.expect_accessible()
    saved = studio.saved("Mondays", "trigger")["properties"]
    assert saved["pipelines"] == [target("Load", day="@trigger().scheduledTime"), target("Report")]
    assert saved["typeProperties"]["recurrence"] == {
        "frequency": "Week",
        "interval": 1,
        "timeZone": "Eastern Standard Time",
        "startTime": "2099-03-01T00:00:00",
        "schedule": {"weekDays": ["Monday"], "hours": [8], "minutes": [30]},
    }

    studio.server.api.post("/api/publish/").raise_for_status()
    studio.button("Start Mondays").click()
    expect(studio.button("Stop Mondays")).to_be_visible()
    page.goto("/triggers")
    row = page.locator("[data-trigger=Mondays]")
    expect(row).to_contain_text("Every week on Mon at 08:30 (Eastern Standard Time)")
    expect(row).to_contain_text("Mar 2, 2099")
    studio.expect_accessible()
    studio.button("Stop Mondays").click()
    expect(row).to_contain_text("Stopped")


def test_a_failed_window_is_found_in_the_monitor_and_rerun(open_studio):
    first = written(time.time_ns() - 150 * 60 * 10**9)
    check = activity(
        "Check",
        "IfCondition",
        expression=expression("@pipeline().parameters.breaks"),
        ifTrueActivities=[fail("Break")],
    )
    studio = open_studio(
        pipeline("Load", [check], {"breaks": "Bool"}),
        trigger=[tumbling("Hours", target("Load", breaks=True), startTime=first)],
    )
    page, api = studio.page, studio.server.api
    studio.open_resource("trigger", "Hours")
    expect(studio.region("When it fires")).to_contain_text("2 past windows")
    studio.button("Add dependency").click()
    expect(page.get_by_text("needs a negative offset").first).to_be_visible()
    studio.field("Offset of dependency 1").fill("-01:00:00")
    assert studio.saved("Hours", "trigger")["properties"]["typeProperties"]["dependsOn"] == [
        on_itself("-01:00:00")
    ]
    api.post("/api/publish/").raise_for_status()
    studio.button("Start Hours").click()
    page.get_by_role("link", name="Its runs").click()
    rows = page.locator("[data-trigger-run]")
    expect(rows.and_(page.locator("[data-status=WaitingOnDependency]"))).to_have_count(1)
    failed = rows.and_(page.locator("[data-status=Failed]"))
    expect(failed).to_contain_text("It broke")

    studio.open_resource("trigger", "Hours")
    studio.tab("Pipeline")
    studio.field("Value of breaks").fill("false")
    studio.saved("Hours", "trigger")
    api.post("/api/publish/").raise_for_status()
    page.goto("/runs")
    page.get_by_role("link", name="Trigger runs").click()
    failed.get_by_role("link", name="Load").click()
    studio.expect_statuses(Check="Failed")
    page.get_by_role("link", name="Firing of Hours").click()
    expect(rows).to_have_count(1)
    studio.button("Rerun").click()
    studio.button("Show the other runs too").click()
    expect(rows.and_(page.locator("[data-status=Succeeded]"))).to_have_count(2)
    studio.expect_accessible()

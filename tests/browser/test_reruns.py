"""A failed published run, in the hands of each role."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.debugger import Debugger
from tests.browser.test_people import become
from tests.builders import expression, pipeline, set_variable, wait, web, write_json
from tests.people import add_user
from tests.runtime.access.server import serve as serve_http

BROKEN = "@string(int(activity('Order').output.weight))"
FIXED = "@string(float(activity('Order').output.weight))"


@pytest.fixture
def carrier():
    with serve_http() as server:
        server.replies.append((200, {}, {"weight": "2.5"}))
        yield server


@pytest.fixture
def studio(open_studio, carrier):
    """On the page of a run that failed after two writes, the second with a secure body."""
    key = expression("@pipeline().parameters.key")
    steps = [
        web("Order", f"{carrier.url}/order", method="POST", body="an order"),
        web("Sign", f"{carrier.url}/sign", ["Order"], method="POST", body=key),
        set_variable("Weigh", "weight", expression(BROKEN), ["Sign"]),
        wait("Report", after=["Weigh"]),
    ]
    parameters = {"key": ("SecureString", "default-key")}
    studio = open_studio(pipeline("Nightly", steps, parameters, {"weight": "String"}), environment={})
    api = studio.server.api
    api.post("/api/publish/").raise_for_status()
    started = {"pipeline": "Nightly", "parameters": {"key": "first-key"}, "mode": "published"}
    studio.page.goto(f"/runs/{api.post('/api/runs/?wait=60', json=started).json()['runId']}")
    studio.expect_statuses(Weigh="Failed")
    studio.provokes("409")
    return studio


def agree_to_repeat(studio):
    """Submits the question for secure parameters, and answers the one that follows it."""
    studio.dialog.get_by_role("button", name="Rerun", exact=True).click()
    expect(studio.page.get_by_role("dialog", name="Repeat finished writes?")).to_contain_text("Sign")
    studio.button("Repeat them").click()
    expect(studio.dialog).to_be_hidden()


def bodies(carrier):
    return [each.body for each in carrier.requests]


def test_an_author_fixes_it_in_the_editor_and_reruns_it_there(studio, carrier):
    debugger = Debugger(studio)
    studio.button("Open in editor").click()
    expect(debugger.bar).to_contain_text("Published v1")
    studio.expect_statuses(Order="Succeeded", Weigh="Failed", Report="Skipped")
    expect(debugger.bar).not_to_contain_text("environment")
    write_json(studio.folder / ".pipeyard/environments/trial.json", {})
    studio.button("Environment: local").click()
    studio.page.get_by_role("menu").get_by_text("trial", exact=True).click()
    expect(debugger.bar).to_contain_text("in the environment local")
    studio.select("Weigh")
    studio.tab("Settings")
    studio.field("Value").fill(FIXED)
    expect(studio.page.get_by_role("status", name="Preview of Value")).to_contain_text('"2.5"')
    studio.button("Rerun from failure").click()
    studio.dialog.get_by_label("key").fill("second-key")
    agree_to_repeat(studio)
    debugger.expect_ended("Succeeded")
    assert bodies(carrier) == ["an order", "first-key", "second-key"]

    studio.page.goto("/runs")
    studio.button("2 runs").click()
    expect(studio.page.locator("[data-run]")).to_contain_text(
        [re.compile("Succeeded.*Debug"), re.compile("Failed.*Published v1")]
    )
    studio.expect_accessible()


def test_an_operator_reruns_it_without_the_pins_and_a_viewer_only_reads(studio, carrier):
    page, api, failed = studio.page, studio.server.api, studio.page.url
    for name in ("Order", "Sign"):
        pin = {"pipeline": "Nightly", "activity": name, "output": {"weight": "2"}}
        api.put("/api/pins/", json=pin).raise_for_status()
    add_user(studio.server, "vera", "operator")
    become(studio, "vera")
    page.goto(failed)
    studio.button("Rerun").click()
    studio.menu("From failure")
    agree_to_repeat(studio)
    expect(page.get_by_role("link", name="an earlier run")).to_be_visible()
    studio.expect_statuses(Weigh="Failed")
    assert bodies(carrier) == ["an order", "first-key", "default-key"]

    api.patch("/api/users/vera/", json={"role": "viewer"}).raise_for_status()
    page.goto("/runs")
    studio.button("Go to the error").click()
    studio.button("Whole error and input").click()
    expect(studio.dialog).to_contain_text("2.5")
    expect(page.get_by_role("button", name=re.compile("Pin |a pin|Rerun|editor|test"))).to_have_count(0)

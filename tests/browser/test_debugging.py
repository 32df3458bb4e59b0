import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.debugger import Debugger
from tests.builders import (
    activity,
    append,
    execute,
    expression,
    fail,
    for_each,
    pipeline,
    set_variable,
    wait,
    web,
)
from tests.monitoring import start
from tests.runtime.access.server import serve as serve_http
from tests.runtime.data.workbench import csv, file_server, reference
from tests.servers import pipeyard

BROKEN = "@string(int(pipeline().parameters.order.weight))"
FIXED = "@string(float(pipeline().parameters.order.weight))"


@pytest.fixture
def carrier():
    with serve_http() as server:
        yield server


def link(studio, name):
    return studio.page.get_by_role("link", name=name, exact=True)


def shipping_factory(open_studio, carrier):
    """Order 37 weighs 2.5, which the child cannot take for an integer."""
    source = {"type": "DelimitedTextSource"}
    lookup = activity("List", "Lookup", source=source, dataset=reference("Orders"), firstRowOnly=False)
    ship = execute("Ship", "Shipping", order=expression("@item()"))
    url = expression(f"{carrier.url}/@{{pipeline().parameters.order.id}}")
    book = web("Book", url, ["Weigh"], method="POST", body=expression("@variables('weight')"))
    studio = open_studio(
        pipeline(
            "Orders",
            [
                lookup,
                for_each("Each order", "@activity('List').output.value", [ship], ["List"], batchCount=4),
            ],
        ),
        pipeline(
            "Shipping",
            [set_variable("Weigh", "weight", expression(BROKEN)), book],
            {"order": "Object"},
            {"weight": "String"},
        ),
        dataset=[{"name": "Orders", "properties": csv("", "orders.csv")}],
        linkedService=[file_server()],
    )
    rows = "".join(f"{number},{2.5 if number == 37 else 2}\n" for number in range(1, 41))
    (studio.folder / "data").mkdir(exist_ok=True)
    (studio.folder / "data/orders.csv").write_text(f"id,weight\n{rows}")
    return studio


def test_a_failure_deep_in_a_loop_is_found_fixed_rerun_and_kept_as_a_test(open_studio, carrier):
    studio = shipping_factory(open_studio, carrier)
    page, debugger = studio.page, Debugger(studio)
    start(studio.server, "Orders")
    assert len(carrier.requests) == 39

    link(studio, "Monitor").click()
    page.get_by_role("table", name="Runs").get_by_role("link", name="Orders", exact=True).click()
    link(studio, "Go to the error").click()
    expect(studio.region("Explanation")).to_contain_text(re.compile(r"Weigh failed.*2\.5"))
    error_page = page.url
    page.get_by_role("link", name=re.compile("Run of Orders.*Each order #37")).click()
    page.get_by_role("navigation", name="Breadcrumb").get_by_text("Orders", exact=True).click()
    debugger.open_details("List")
    studio.button("Pin this output").click()
    expect(studio.dialog.get_by_role("status")).to_have_text("Pinned")
    debugger.close_details()
    (studio.folder / "data/orders.csv").unlink()

    studio.button("Open in editor").click()
    studio.expect_statuses(**{"List": "Succeeded", "Each order": "Failed"})
    debugger.expect_mark("List", "Pinned")
    expect(studio.button("1 pin")).to_be_visible()
    studio.button("Open Activities of Each order").click()
    debugger.break_at("Ship", "@equals(item().id, '37')")
    studio.button("Rerun from failure").click()
    debugger.expect_stop("Ship")
    expect(studio.field("Iteration")).to_have_value("37")
    expect(debugger.section("Item")).to_contain_text('"weight": "2.5"')

    page.keyboard.press("F11")
    debugger.expect_stop("Weigh")
    expect(page).to_have_url(re.compile("/pipelines/Shipping"))
    expect(debugger.section("Error")).to_contain_text("2.5")
    expect(debugger.section("Stack").get_by_role("button")).to_have_text(
        ["Weigh in Shipping", "Ship in Orders", "Each order #37 in Orders"]
    )
    expect(debugger.watch(FIXED)).to_have_text('"2.5"')
    studio.tab("Settings")
    studio.field("Value").fill(FIXED)
    expect(page.get_by_role("status", name="Preview of Value")).to_contain_text('"2.5"')
    studio.expect_accessible()
    page.keyboard.press("F8")
    debugger.expect_ended("Failed")
    studio.button("Remove the breakpoint of Ship").click()
    studio.button("Rerun from failure").click()
    expect(studio.run_status).to_have_text("Succeeded")
    expect(page).to_have_url(re.compile("/pipelines/Orders"))
    assert sorted(int(each.path[1:]) for each in carrier.requests) == list(range(1, 41))
    assert carrier.requests[-1].body == "2.5"
    expect(studio.attempts.filter(has_text="List")).to_contain_text("pinned")
    [rerun, *_] = studio.server.api.get("/api/runs/?pipeline=Orders").json()["results"]
    attempts = studio.server.api.get(f"/api/runs/{rerun['runId']}/activity-runs/").json()["results"]
    ran = [(each["activityName"], each["iterations"]) for each in attempts if not each["origin"]]
    assert ran == [("Each order", []), ("Ship", [36])]

    debugger.save_as_test("Odd weight")
    passed = pipeyard("test", studio.folder)
    assert (passed.returncode, "Odd weight" in passed.stdout) == (0, True)
    studio.open("Shipping")
    studio.select("Weigh")
    studio.tab("Settings")
    studio.field("Value").fill(BROKEN)
    assert studio.activities("Shipping")["Weigh"]["typeProperties"]["value"]["value"] == BROKEN
    reverted = pipeyard("test", studio.folder)
    assert (reverted.returncode, "Ship[37]/Weigh" in reverted.stdout) == (1, True)
    assert len(carrier.requests) == 40

    page.goto(error_page)
    studio.button("Open in editor").click()
    expect(debugger.bar).to_contain_text("Each order #37")
    studio.expect_statuses(Weigh="Failed")
    expect(studio.button("Rerun from failure")).to_be_visible()


def test_no_secure_value_shows_anywhere(open_studio, carrier):
    planted = {"parameter": "planted-parameter", "stored": "planted-stored", "output": "planted-output"}
    carrier.replies += [
        (200, {}, {"token": planted["output"]}),
        (200, {}, {"echo": list(planted.values())[:2]}),
    ]
    hidden = {"secureOutput": True}
    login = web("Login", carrier.url, policy=hidden)
    vault = web("Vault", "https://vault.vault.azure.net/secrets/db")
    reads = [
        "@pipeline().parameters.key",
        "@activity('Vault').output.value",
        "@activity('Login').output.token",
    ]
    joined = expression(f"@concat({', '.join(each[1:] for each in reads)})")
    steps = [
        login,
        vault,
        set_variable("Keep", "kept", joined, ["Login", "Vault"]),
        web("Send", carrier.url, ["Keep"], method="POST", body=joined),
    ]
    studio = open_studio(pipeline("P", steps, {"key": "SecureString"}, {"kept": "String"}))
    page, debugger, received = studio.page, Debugger(studio), []
    studio.server.api.put("/api/secrets/db/", json={"value": planted["stored"]}).raise_for_status()

    def record(route):
        response = route.fetch()
        received.append(response.text())
        route.fulfill(response=response)

    page.route("**/api/**", record)
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    debugger.break_at("Send")
    studio.button("Debug").click()
    studio.dialog.get_by_label("key").fill(planted["parameter"])
    debugger.submit("Run")
    debugger.expect_stop("Send")
    for text in [*reads, "@variables('kept')", f"@base64({reads[2][1:]})"]:
        expect(debugger.watch(text).first).to_have_text('"**********"')
    expect(debugger.watch(f"@int({reads[0][1:]})")).to_contain_text(re.compile("secure", re.I))
    studio.tab("Settings")
    expect(page.get_by_role("status", name="Preview of Body")).to_contain_text("Secure")
    received.append(page.content())
    studio.button("Continue").click()
    debugger.expect_ended("Succeeded")
    assert carrier.requests[-1].body == "".join(planted.values())

    studio.deselect()
    for name in ("Login", "Vault", "Send"):
        debugger.open_details(name)
        studio.button("Pin this output").click()
        expect(studio.dialog.get_by_role("status")).to_have_text("Pinned, without its secure values")
        received.append(page.content())
        debugger.close_details()
    link(studio, "Open run").click()
    expect(studio.button("Open in editor")).to_be_visible()
    debugger.save_as_test("Secure")
    saved = (studio.folder / ".pipeyard/tests/Secure.json").read_text()
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    everything = "\n".join([*received, saved, stored, studio.server.api.get("/api/pins/").text])
    page.unroute_all(behavior="ignoreErrors")
    assert "made-up-secret" in saved
    assert '"hasItem"' in everything
    assert [value for value in planted.values() if value in everything] == []


def test_a_paused_run_is_stepped_changed_and_found_again(open_studio, carrier):
    note = append("Note", "seen", expression("@add(item(), variables('more'))"))
    steps = [
        wait("First"),
        for_each("Each", "@range(1, 3)", [note, wait("Rest", after=["Note"])], ["First"], isSequential=True),
        web("Call", carrier.url, ["Each"]),
        wait("Last", 600, ["Call"]),
    ]
    carrier.replies.append((500, {}, "Not now"))
    studio = open_studio(pipeline("P", steps, variables={"seen": "Array", "more": ("Integer", 0)}))
    page, keys, debugger = studio.page, studio.page.keyboard, Debugger(studio)
    studio.select("First")
    keys.press("F9")
    page.reload()
    studio.button("Debug").click()
    debugger.expect_stop("First")
    keys.press("F10")
    debugger.expect_stop("Each")
    studio.button("Step into").click()
    debugger.expect_stop("Note")
    value = debugger.watch("@variables('more')")
    studio.enter("Value of more", "100")
    expect(debugger.section("Input")).to_contain_text("101")
    expect(value).to_have_text("100")
    studio.provokes("409")
    studio.enter("Value of more", "many")
    expect(debugger.section("Variables")).to_contain_text('That is no value for "more"')
    keys.press("Escape")

    debugger.break_at("Rest", "@equals(item(), 2)")
    keys.press("F8")
    debugger.expect_stop("Rest")
    expect(studio.field("Value of seen")).to_have_value("[101,102]")
    page.goto("/pipelines/P")
    debugger.expect_stop("Rest")
    expect(studio.field("Iteration")).to_have_value("2")

    other = studio.in_new_tab()
    studio.provokes("403")  # Signing in there replaces this tab's CSRF token.
    other.page.goto("/runs")
    banner = other.region("Paused run of P")
    expect(banner).to_be_visible()
    other.expect_accessible()
    other.button("Show where").click()
    Debugger(other).expect_stop("Rest")
    expect(banner).to_be_hidden()
    other.page.close()

    page.get_by_role("switch", name="Pause on failure").press("Space")
    keys.press("Shift+F11")
    debugger.expect_stop("Call")
    keys.press("F8")
    debugger.expect_stop("Call", "on the failure of")
    expect(debugger.section("Error")).to_contain_text("Not now")
    studio.button("Try again").click()
    studio.expect_statuses(Call="Succeeded", Last="InProgress")
    assert len(carrier.requests) == 2
    keys.press("Shift+F5")
    debugger.expect_ended("Cancelled")


def test_the_debugger_follows_into_children_even_one_that_outlives_its_caller(open_studio):
    calls = for_each("Each", "@range(1, 3)", [execute("Call", "Child")])
    studio = open_studio(
        pipeline("Top", [calls, execute("Launch", "Loose", ["Each"], wait=False)]),
        pipeline("Child", [for_each("Lines", "@range(0, 2)", [wait("Deep")], isSequential=True)]),
        pipeline("Loose", [wait("Slow", 0.5), wait("Late", after=["Slow"]), wait("Later", after=["Late"])]),
    )
    page, keys, debugger = studio.page, studio.page.keyboard, Debugger(studio)
    debugger.break_at("Each")
    studio.button("Debug").click()
    debugger.expect_stop("Each")
    for name, inner in (("Loose", "Late"), ("Child", "Lines")):
        studio.open(name)
        expect(studio.region("Paused run of Top")).to_be_visible()
        debugger.break_at(inner)
    studio.button("Show where").click()
    for stop, key in (("Each", "F8"), ("Lines", "F11")):
        debugger.expect_stop(stop)
        keys.press(key)
    debugger.expect_stop("Deep")
    page.reload()
    debugger.expect_stop("Deep")
    debugger.section("Stack").get_by_role("button", name="Call").click()
    debugger.expect_mark("Call", "Paused inside")
    studio.field("Pause before Lines").uncheck()
    studio.button("Continue").click()
    debugger.expect_ended("Succeeded")

    studio.region("Paused run of Loose").get_by_role("button", name="Show where").click()
    debugger.expect_stop("Late")
    keys.press("F10")
    debugger.expect_stop("Later")
    keys.press("F8")
    studio.expect_statuses(Later="Succeeded")


def test_pause_stops_a_run_that_has_no_breakpoint(open_studio):
    loop = for_each("Each", "@range(1, 5000)", [wait("Step", 0.05)], isSequential=True)
    studio = open_studio(pipeline("P", [loop]))
    debugger = Debugger(studio)
    studio.button("Debug").click()
    studio.button("Pause").click()
    debugger.expect_stop("Step")
    debugger.from_menu("Step", "Pin an output…")
    debugger.submit("Pin")
    expect(studio.page.get_by_text("The run under way keeps the pins that it began with.")).to_be_visible()
    link(studio, "Monitor").click()
    studio.button("Cancel the run").click()
    expect(studio.region("Paused run of P")).to_be_hidden()
    expect(studio.page.get_by_role("table", name="Runs")).to_contain_text("Cancelled")


def test_pins_stand_in_and_stay_with_their_activity(open_studio):
    keep = set_variable("Keep", "id", expression("@string(activity('Train').output.id)"), ["Train"])
    studio = open_studio(pipeline("P", [activity("Train", "Oracle9Magic"), keep], variables={"id": "String"}))
    page, debugger = studio.page, Debugger(studio)
    studio.button("Debug").click()
    expect(studio.node("Train").get_by_role("button", name="Pin an output")).to_be_visible()
    studio.attempts.get_by_role("button", name="Pin an output").click()
    studio.provokes("400")
    studio.field("Pinned output").fill('{"id": ')
    studio.button("Pin").click()
    expect(studio.dialog).to_contain_text("The output is not JSON")
    studio.expect_accessible()
    studio.field("Pinned output").fill('{"id": 9007199254740993}')
    debugger.submit("Pin")
    studio.button("1 pin").click()
    studio.button("Edit the pin of Train").click()
    expect(studio.field("Pinned output")).to_contain_text("9007199254740993")
    debugger.submit("Pin")
    studio.button("Debug").click()
    expect(studio.attempts.last).to_contain_text("9007199254740993")

    expect(studio.node("Train").get_by_role("img", name="The result came from a pin")).to_be_visible()

    debugger.break_at("Train")
    studio.select("Train")
    studio.tab("General")
    studio.enter("Name", "Fit")
    debugger.expect_mark("Fit", "Pinned")
    expect(debugger.section("Breakpoints")).to_contain_text("Fit in P")
    debugger.from_menu("Fit", "Delete")
    expect(debugger.section("Pins")).to_contain_text("Its activity is gone")
    expect(studio.button("1 pin")).to_be_hidden()
    studio.add("Wait", "Fit", 100, 40)
    debugger.expect_unmarked("Fit")
    expect(debugger.gutter("Fit")).to_have_attribute("aria-pressed", "false")
    for _ in range(3):
        studio.button("Undo").click()
        expect(studio.save_status).to_have_text("Saved")
    debugger.expect_mark("Fit", "Pinned")
    debugger.gutter("Fit").and_(page.locator("[aria-pressed=true]")).click()

    studio.select("Fit")
    studio.button("More ways to run").click()
    studio.menu("Force a failure…")
    studio.field("Message").fill("<b>No</b> quota")
    debugger.submit("Pin")
    debugger.expect_mark("Fit", "Pinned to fail")
    studio.button("Debug").click()
    expect(studio.region("Explanation")).to_contain_text("<b>No</b> quota")
    studio.button("Unpin Fit").click()
    debugger.expect_unmarked("Fit")
    assert studio.server.api.get("/api/pins/").json() == []


def test_part_of_a_pipeline_runs_without_displacing_the_whole_run(open_studio):
    note = append("Note", "seen", expression("@mul(item(), 10)"))
    steps = [
        set_variable("List", "ids", "@range(5, 3)"),
        for_each("Each", "@variables('ids')", [note], ["List"]),
    ]
    studio = open_studio(pipeline("P", steps, variables={"ids": "Array", "seen": "Array"}))
    page, debugger = studio.page, Debugger(studio)
    debugger.from_menu("List", "Debug until here")
    expect(studio.run_status).to_have_text("Succeeded")
    studio.expect_statuses(List="Succeeded", Each="NotRun")
    studio.button("Debug").click()
    studio.expect_statuses(Each="Succeeded")
    studio.button("Open Activities of Each").click()
    for iteration, result in (("2", "60"), ("1", "50")):
        studio.field("Iteration").fill(iteration)
        studio.select("Note")
        studio.tab("Settings")
        expect(page.get_by_role("status", name="Preview of Value")).to_contain_text(result)
        debugger.from_menu("Note", "Run alone")
        expect(debugger.section("Note, run alone")).to_contain_text(f'"value": {result}')
    link(studio, "Open its run").click()
    expect(studio.attempts).to_contain_text(["Note"])
    page.go_back()
    studio.button("Stop showing this run").click()
    studio.tab("Settings")
    studio.field("Value").fill("@length(variables('ids'))")
    expect(page.get_by_role("status", name="Preview of Value")).to_contain_text(re.compile("^3.*run of"))


def test_the_tests_tab_runs_explains_and_draws_coverage(open_studio):
    steps = [
        set_variable("Greet", "text", "hello"),
        wait("Done", after=["Greet"]),
        fail("Complain", after={"Greet": "Failed"}),
    ]
    studio = open_studio(pipeline("P", steps, variables={"text": "String"}))
    page, debugger = studio.page, Debugger(studio)
    results = page.get_by_role("status", name="Test results")
    studio.button("Debug").click()
    debugger.save_as_test("Greets")
    studio.tab("Tests")
    studio.button("Run tests").click()
    expect(results).to_contain_text("1 of 1 passed · Covered: 2 of 3 activities, 1 of 2 edges")
    debugger.expect_mark("Done", "Tested")
    debugger.expect_mark("Complain", "Not tested")
    expect(studio.edge("Failed")).to_have_attribute("data-mark", "Not tested")
    assert studio.edge("Succeeded").get_attribute("data-mark") is None

    link(studio, "Greets").click()
    expect(studio.field("Resource JSON")).to_contain_text('"pipeline": "P"')
    studio.field("Resource JSON").fill(
        json.dumps({"pipeline": "P", "expect": {"variables": {"text": "bye"}}})
    )
    page.go_back()
    studio.tab("Tests")
    expect(results).to_contain_text("Files have changed since")
    studio.button("Run Greets").click()
    expect(results).to_contain_text("0 of 1 passed")
    expect(page.get_by_role("list", name="Tests")).to_contain_text(re.compile("bye.*hello|hello.*bye"))
    studio.expect_accessible()
    studio.button("Delete Greets").click()
    debugger.submit("Delete")
    expect(page.get_by_text("No tests yet")).to_be_visible()
    assert not (studio.folder / ".pipeyard/tests/Greets.json").exists()
    debugger.expect_unmarked("Done")

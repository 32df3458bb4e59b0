import json
import re

from playwright.sync_api import expect

from tests.browser.studio import dependencies
from tests.builders import execute, for_each, pipeline, set_variable, until, wait

CHAIN = [wait("A"), wait("B", after={"A": ["Failed", "Skipped"]})]


def drag(studio, name, x, y):
    box, mouse = studio.node(name).bounding_box(), studio.page.mouse
    mouse.move(box["x"] + 30, box["y"] + 20)
    mouse.down()
    mouse.move(x, y, steps=5)
    expect(studio.page.locator("[data-drop-target]")).to_have_count(1)
    mouse.up()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def overlapping(studio):
    places = list(studio.saved("P", ".pipeyard/layout")["positions"].values())
    return [
        (one, other)
        for index, one in enumerate(places)
        for other in places[:index]
        if abs(one["x"] - other["x"]) < 208 and abs(one["y"] - other["y"]) < 72
    ]


def test_activities_travel_between_browser_tabs_as_adf_json(open_studio):
    read = set_variable("Read", "note", "@pipeline().parameters.region")
    echo = set_variable("Echo", "echo", "@activity('Read').output.value", after=["Read"])
    source = pipeline(
        "Source",
        [read, echo],
        parameters={"region": ("string", "east"), "password": ("securestring", "hunter2")},
        variables={"note": "String", "echo": "String"},
    )
    target = pipeline("P", [wait("Read")])
    studio = open_studio(source, target)
    page = studio.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.keyboard.press("Control+a")
    expect(studio.region("Selection")).to_contain_text("2 activities selected")
    page.keyboard.press("Control+c")
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    assert copied["activities"] == [read, echo]
    assert list(copied["parameters"]) == ["region"]

    other = studio.in_new_tab()
    other.open("P")
    other.page.keyboard.press("Control+v")
    other.expect_nodes("Read", "Read_copy1", "Echo")
    assert dependencies(other.activities("P")["Echo"]) == {"Read_copy1": ["Succeeded"]}
    assert overlapping(other) == []
    run = studio.server.api.post("/api/runs/?wait=30", json={"pipeline": "P"}).json()
    assert run["variables"] == {"note": "east", "echo": "east"}
    other.page.keyboard.press("Control+z")
    other.expect_nodes("Read")
    assert other.saved("P") == target

    other.page.evaluate("text => navigator.clipboard.writeText(text)", json.dumps(pipeline("Whole", [])))
    other.page.keyboard.press("Control+v")
    expect(other.page.get_by_text("Whole").first).to_be_visible()
    assert other.saved("P") == target


def test_cut_paste_duplicate_and_deactivate(open_studio):
    studio = open_studio(
        pipeline("P", [*CHAIN, until("Again", "@true", []), for_each("Loop", "@range(0, 1)", [])])
    )
    page = studio.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    studio.select("B")
    page.keyboard.press("Control+d")
    expect(studio.node("B_copy1")).to_have_attribute("data-selected", "true")
    assert dependencies(studio.activities("P")["B_copy1"]) == {"A": ["Failed", "Skipped"]}
    assert overlapping(studio) == []

    studio.node("B").click(modifiers=["Control"])
    studio.button("Deactivate…").click()
    studio.pick("Mark as skipped")
    expect(page.locator("[data-inactive]")).to_have_count(2)
    assert studio.activities("P")["B"] == CHAIN[1] | {"state": "Inactive", "onInactiveMarkAs": "Skipped"}
    studio.node("B").click(button="right")
    studio.menu("Activate")
    assert studio.activities("P")["B"] == CHAIN[1]

    page.keyboard.press("Control+x")
    studio.expect_nodes("A", "Again", "Loop")
    studio.button("Open Activities of Loop").click()
    studio.canvas.click(button="right", position={"x": 200, "y": 80})
    studio.menu("Paste")
    studio.expect_nodes("B", "B_copy1")
    assert studio.activities("P")["Loop"]["typeProperties"]["activities"][0] == wait("B")

    before = studio.saved("P")
    page.evaluate("text => navigator.clipboard.writeText(text)", json.dumps(until("More", "@true", [])))
    page.keyboard.press("Control+v")
    expect(page.get_by_text("ADF does not allow Until inside ForEach")).to_be_visible()
    assert studio.saved("P") == before


def test_a_drop_on_an_edge_inserts_and_a_drop_on_a_container_moves(open_studio):
    loops = [for_each("Loop", "@range(0, 1)", []), until("Again", "@true", [])]
    studio = open_studio(pipeline("P", [*CHAIN, wait("Loose"), *loops]))
    page = studio.page
    studio.palette("Fail").hover()
    page.mouse.down()
    page.mouse.move(*studio.point_on_edge("Failed"), steps=3)
    page.mouse.up()
    expect(studio.node("Fail1")).to_be_visible()
    activities = studio.activities("P")
    assert dependencies(activities["Fail1"]) == {"A": ["Failed", "Skipped"]}
    assert dependencies(activities["B"]) == {"Fail1": ["Succeeded"]}

    drag(studio, "Loose", *studio.point_on_edge("Succeeded"))
    activities = studio.activities("P")
    assert dependencies(activities["Loose"]) == {"Fail1": ["Succeeded"]}
    assert dependencies(activities["B"]) == {"Loose": ["Succeeded"]}
    assert overlapping(studio) == []

    studio.button("Zoom to fit").click()
    studio.select("Loose")
    studio.node("B").click(modifiers=["Control"])
    drag(studio, "Loose", *centre(studio.node("Loop").locator("[data-branch]")))
    expect(page.get_by_role("alert")).to_contain_text("1 edge had to go")
    inner = studio.activities("P")["Loop"]["typeProperties"]["activities"]
    assert inner == [wait("B", after=["Loose"]), wait("Loose")]

    studio.button("Open Activities of Loop").click()
    drag(studio, "B", *centre(page.get_by_role("navigation", name="Breadcrumb").get_by_role("button")))
    studio.expect_nodes("Loose")
    assert studio.activities("P")["B"] == wait("B")

    page.go_back()
    original = studio.files()
    drag(studio, "Again", *centre(studio.node("Loop").locator("[data-branch]")))
    expect(studio.dialog).to_contain_text("ADF does not allow Until inside ForEach")
    studio.enter("Name of the new pipeline", "Polling")
    studio.expect_nodes("Loose", "Run Polling")
    assert list(studio.activities("Polling")) == ["Again"]
    assert "Again" not in studio.activities("P")
    studio.button("Undo").click()
    studio.saved("P")
    assert studio.files() == original


def test_getting_about_a_long_pipeline(open_studio):
    steps = [wait(f"Step{n}", after=[f"Step{n - 1}"] if n else []) for n in range(30)]
    studio = open_studio(pipeline("P", [*steps, execute("Call", "Child")]), pipeline("Child", [wait("In")]))
    page, minimap = studio.page, studio.page.locator(".react-flow__minimap")
    expect(minimap).to_be_visible()
    studio.command("minimap")
    expect(minimap).to_be_hidden()
    expect(studio.node("Step29")).not_to_be_in_viewport()
    page.keyboard.press("f")
    for name in ("Step0", "Step29"):
        expect(studio.node(name)).to_be_in_viewport(ratio=0.99)

    page.keyboard.press("?")
    expect(studio.dialog).to_contain_text(re.compile(r"Duplicate\s*Ctrl\+D"))
    page.keyboard.press("Escape")
    expect(studio.dialog).to_be_hidden()
    studio.button("Open pipeline Child").click()
    studio.expect_nodes("In")

    page.goto("/pipelines/P?field=properties.variables.x")
    expect(page.get_by_role("tab", name="Variables")).to_have_attribute("aria-selected", "true")
    page.goto("/pipelines/P?field=properties.description")
    expect(page.get_by_role("complementary", name="Properties")).to_be_visible()
    expect(studio.canvas).to_be_visible()


def test_a_crowded_canvas_draws_what_is_in_sight_and_still_reaches_the_rest(open_studio):
    steps = [wait(f"Step{n}", after=[f"Step{n - 1}"] if n % 13 else []) for n in range(130)]
    studio = open_studio(pipeline("P", steps), limits="relaxed")
    expect(studio.node("Step129")).to_have_count(0)
    studio.page.keyboard.press("g")
    studio.pick("Step129")
    expect(studio.node("Step129").get_by_text("Step129")).to_be_in_viewport()
    studio.page.keyboard.press("f")
    expect(studio.page.locator("[data-activity]")).to_have_count(130)
    expect(studio.page.locator("[data-condition]")).to_have_count(120)

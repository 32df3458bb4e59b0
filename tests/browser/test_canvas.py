import re

from playwright.sync_api import expect

from tests.browser.studio import dependencies
from tests.builders import activity, expression, for_each, pipeline, wait
from tests.runtime.documents import older_shapes

PAIR = pipeline("P", [wait("A"), wait("B", after=["A"])])
CHECK = activity("Check", "IfCondition", expression=expression("@true"), ifFalseActivities=[wait("Deep")])
NESTED = pipeline("P", [for_each("Loop", "@range(0, 2)", [CHECK])])


def test_an_edge_is_changed_widened_and_deleted_from_its_menu(open_studio):
    studio = open_studio(PAIR)
    studio.click_edge("Succeeded", "right")
    studio.menu("Change to failure")
    studio.click_edge("Failed", "right")
    studio.menu("Also on skip")
    expect(studio.edge("Skipped")).to_have_count(1)
    studio.connect("A", "Completed", "B")
    expect(studio.edge("Completed")).to_have_count(1)
    assert dependencies(studio.activities("P")["B"]) == {"A": ["Failed", "Skipped", "Completed"]}

    studio.click_edge("Skipped", "right")
    studio.menu("Delete")
    assert dependencies(studio.activities("P")["B"]) == {"A": ["Failed", "Completed"]}
    for condition in ("Failed", "Completed"):
        studio.click_edge(condition)
        studio.page.keyboard.press("Delete")
        expect(studio.edge(condition)).to_have_count(0)
    assert studio.activities("P")["B"]["dependsOn"] == []


def test_the_address_and_the_back_button_follow_drilling(open_studio):
    studio = open_studio(NESTED)
    breadcrumb = studio.page.get_by_role("navigation", name="Breadcrumb")
    expect(studio.node("Loop").locator("[data-preview=Check]")).to_be_visible()
    studio.node("Loop").dblclick(position={"x": 20, "y": 12})
    studio.select("Check")
    studio.tab("Activities")
    studio.button("Edit False").click()
    studio.expect_nodes("Deep")

    studio.page.reload()
    studio.expect_nodes("Deep")
    expect(breadcrumb).to_have_text(re.compile(r"P.*Loop.*Check \(False\)"))
    studio.page.go_back()
    studio.expect_nodes("Check")
    studio.page.go_back()
    studio.expect_nodes("Loop")


def test_cases_are_added_renamed_entered_and_removed(open_studio):
    studio = open_studio(pipeline("P", [activity("Route", "Switch", on=expression("@'a'"))]))
    studio.select("Route")
    studio.tab("Activities")
    studio.button("Add case").click()
    studio.button("Add case").click()
    studio.enter("Case 2", "large")
    studio.button("Open large of Route").click()
    studio.drop("Wait", 300, 150)
    studio.expect_nodes("Wait1")
    studio.page.go_back()
    studio.tab("Activities")
    studio.button("Remove case Case1").click()
    [case] = studio.activities("P")["Route"]["typeProperties"]["cases"]
    assert (case["value"], [each["name"] for each in case["activities"]]) == ("large", ["Wait1"])


def test_a_drop_that_adf_forbids_is_refused_with_the_reason(open_studio):
    studio = open_studio(NESTED)
    before = studio.files()
    catalog = {each["type"]: each for each in studio.server.api.get("/api/catalog/").json()["activities"]}
    studio.palette("Until").drag_to(studio.node("Loop").locator("[data-branch]"))
    expect(studio.dialog).to_contain_text(catalog["Until"]["forbiddenInside"]["ForEach"].partition(".")[0])
    studio.button("Cancel").click()
    studio.button("Open Activities of Loop").click()
    studio.button("Open True of Check").click()
    studio.drop("Switch", 300, 100)
    reason = catalog["Switch"]["forbiddenInside"]["IfCondition"]
    expect(studio.dialog).to_contain_text(reason.partition(".")[0])
    studio.expect_nodes()
    assert studio.files() == before


def test_relaxed_limits_allow_any_nesting(open_studio):
    studio = open_studio(NESTED, limits="relaxed")
    studio.palette("Until").drag_to(studio.node("Loop").locator("[data-branch]"))
    expect(studio.node("Loop").locator("[data-preview=Until1]")).to_be_visible()


def test_layout_is_automatic_until_a_node_is_moved_and_then_kept(open_studio):
    studio = open_studio(PAIR)
    before = studio.files()

    def offset():
        a, b = (studio.node(name).bounding_box() for name in "AB")
        return round(b["x"] - a["x"]), round(b["y"] - a["y"])

    studio.select("A")
    across, down = offset()
    assert across > studio.node("A").bounding_box()["width"]
    assert down == 0
    assert studio.files() == before

    studio.node("B").hover()
    box = studio.node("B").bounding_box()
    studio.page.mouse.down()
    studio.page.mouse.move(box["x"] + 150, box["y"] + 140, steps=5)
    studio.page.mouse.up()
    assert studio.saved("P") == PAIR
    moved = offset()
    assert moved[1] > 50
    studio.page.reload()
    studio.expect_nodes("A", "B")
    assert offset() == moved

    studio.button("Tidy up").click()
    expect(studio.button("Undo")).to_be_enabled()
    assert offset() == (across, down)


def test_a_pipeline_is_built_and_run_from_the_keyboard(open_studio):
    studio = open_studio(pipeline("P", []))
    keyboard = studio.page.keyboard
    for name in ("First", "Second"):
        keyboard.press("a")
        keyboard.type("wait")
        keyboard.press("Enter")
        keyboard.press("F2")
        expect(studio.field("Name")).to_be_focused()
        keyboard.type(name)
        keyboard.press("Enter")
        expect(studio.node(name)).to_be_visible()
        keyboard.press("Shift+Tab")
    studio.field("Runs after").focus()
    keyboard.type("Fir")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    studio.page.get_by_role("checkbox", name="Failure").press("Space")
    assert dependencies(studio.activities("P")["Second"]) == {"First": ["Succeeded", "Failed"]}

    keyboard.press("Control+Enter")
    expect(studio.run_status).to_have_text("Succeeded")
    studio.page.get_by_role("group", name="First", exact=True).press("Enter")
    keyboard.press("Delete")
    studio.expect_nodes("Second")
    assert studio.activities("P")["Second"]["dependsOn"] == []


def test_older_shapes_draw_and_keep_what_is_not_edited(open_studio):
    studio = open_studio(
        older_shapes.PIPELINE, dataset=older_shapes.DATASETS, linkedService=older_shapes.SERVICES
    )
    before = studio.files()
    expect(studio.edge("Succeeded")).to_have_count(1)
    studio.select("Fetch")
    for tab in studio.page.get_by_role("tab").all():
        tab.click()
    studio.tab("Source")
    expect(studio.field("Source dataset")).to_have_value("Raw")
    studio.select("Partition")
    studio.tab("JSON")
    expect(studio.field("Activity JSON")).to_contain_text("a.hql")
    assert studio.files() == before

    studio.tab("General")
    studio.field("Description").fill("By month")
    fetch, partition = older_shapes.PIPELINE["properties"]["activities"]
    edited = studio.activities("Weblogs")
    assert list(edited["Partition"].items()) == [*partition.items(), ("description", "By month")]
    assert edited["Fetch"] == fetch


def test_malformed_activities_and_awkward_names_draw(open_studio):
    activities = [
        None,
        {},
        {"name": "constructor", "type": "foreach", "typeProperties": {"activities": 3, "items": [{}]}},
        {"name": "__proto__", "type": "Switch", "typeProperties": {"cases": [None, 4]}, "dependsOn": "x"},
        {"name": '<b>"50%"</b>', "type": 7, "dependsOn": [None, {"activity": "__PROTO__"}]},
        {"name": "Call", "type": "WebActivity", "typeProperties": {"headers": [1], "method": {"a": 1}}},
        wait("Last", after={"constructor": "completed", "Last": "Failed", "Gone": "Failed"}),
    ]
    studio = open_studio(
        {"name": "P", "properties": {"activities": activities, "parameters": [], "variables": 1}}
    )
    names = ["Unnamed #1", "constructor", "__proto__", '<b>"50%"</b>', "Call", "Last"]
    studio.expect_nodes(*names)
    expect(studio.edge("Completed")).to_have_count(1)
    for name in names:
        studio.select(name)
        for tab in studio.page.get_by_role("tab").all():
            tab.click()

    studio.connect("__proto__", "Skipped", '<b>"50%"</b>')
    expect(studio.edge("Skipped")).to_have_count(1)
    assert set(studio.saved("P", ".pipeyard/layout")["positions"]) == set(names)


def test_several_activities_are_selected_moved_and_deleted_together(open_studio):
    studio = open_studio(pipeline("P", [wait("A"), wait("B", after=["A"]), wait("C", after=["B"])]))
    page, selected = studio.page, studio.page.locator("[data-activity][data-selected]")
    studio.select("A")
    studio.node("C").click(modifiers=["Control"])
    expect(selected).to_have_count(2)
    page.keyboard.press("ArrowDown")
    positions = studio.saved("P", ".pipeyard/layout")["positions"]
    assert positions["A"]["y"] == positions["C"]["y"] > positions["B"]["y"]

    studio.deselect()
    first, second = (studio.node(name).bounding_box() for name in "AB")
    page.keyboard.down("Shift")
    page.mouse.move(first["x"] - 20, first["y"] - 40)
    page.mouse.down()
    page.mouse.move(second["x"] + second["width"] + 20, second["y"] + 120, steps=4)
    page.mouse.up()
    page.keyboard.up("Shift")
    expect(selected).to_have_count(2)
    page.keyboard.press("Delete")
    studio.expect_nodes("C")

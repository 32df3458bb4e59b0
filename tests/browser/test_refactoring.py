import json

from playwright.sync_api import expect

from tests.browser.axe import serious_problems
from tests.browser.studio import dependencies
from tests.builders import activity, expression, fail, for_each, pipeline, set_variable, wait


def submit(studio, action):
    studio.button(action).click()
    expect(studio.dialog).to_be_hidden()


def debug(studio, status):
    studio.page.keyboard.press("Control+Enter")
    expect(studio.run_status).to_contain_text(status)


def assert_no_overlap(studio):
    boxes = [node.bounding_box() for node in studio.page.locator("[data-activity]").all()]
    for index, one in enumerate(boxes):
        for other in boxes[:index]:
            assert any(
                one[start] >= other[start] + other[size] or other[start] >= one[start] + one[size]
                for start, size in (("x", "width"), ("y", "height"))
            )


def test_wrapping_extracting_and_renaming_are_one_undo_step_each(open_studio):
    pick = activity(
        "Pick",
        "Filter",
        ["Begin"],
        items=expression("@range(0, pipeline().parameters.count)"),
        condition=expression("@greater(item(), 0)"),
    )
    report = set_variable("Report", "picked", "@activity('Pick').output.Value", ["Pause"])
    activities = [wait("Begin"), pick, wait("Pause", after=["Pick"]), report]
    studio = open_studio(pipeline("Orders", activities, {"count": ("Int", 3)}, {"picked": "Array"}))
    keys, original = studio.page.keyboard, studio.files()

    studio.select("Pick")
    studio.node("Pause").click(position={"x": 20, "y": 12}, modifiers=["Control"])
    keys.press("w")
    expect(studio.dialog).to_contain_text("nothing outside a ForEach can read what is in it")
    expect(studio.button("Wrap")).to_be_disabled()
    assert serious_problems(studio.page) == []
    keys.press("ArrowRight")
    expect(studio.dialog).to_contain_text('move into "If Condition"')
    studio.dialog.get_by_label("Name").fill("If wanted")
    keys.press("Enter")
    studio.expect_nodes("Begin", "If wanted", "Report")
    expect(studio.region("Settings of If wanted")).to_be_visible()
    assert dependencies(studio.activities("Orders")["Report"]) == {"If wanted": ["Succeeded"]}
    assert_no_overlap(studio)
    studio.command("Undo")
    studio.expect_nodes("Begin", "Pick", "Pause", "Report")
    assert studio.files() == original

    studio.node("Pause").click(button="right", position={"x": 20, "y": 12})
    studio.menu("Extract to a pipeline…")
    expect(studio.dialog).to_contain_text("Passes as parameters: count.")
    expect(studio.dialog).to_contain_text("Gives back: Pick_output.")
    studio.enter("Name of the new pipeline", "Picking")
    studio.expect_nodes("Begin", "Run Picking", "Report")
    assert list(studio.activities("Picking")) == ["Pick", "Pause", "Return"]

    studio.tab("General")
    studio.enter("Name", "Choose")
    studio.expect_nodes("Begin", "Choose", "Report")
    assert studio.server.api.post("/api/runs/?wait=30", json={"pipeline": "Orders"}).json()["variables"] == {
        "picked": [1, 2]
    }
    studio.command("Undo")
    studio.expect_nodes("Begin", "Run Picking", "Report")
    studio.command("Undo")
    studio.expect_nodes("Begin", "Pick", "Pause", "Report")
    assert studio.files() == original


def test_gates_and_a_loop_that_may_not_go_in_a_loop(open_studio):
    merge = wait("Merge", after=["East", "West"])
    loop = for_each("Each", "@range(0, 2)", [wait("Inner")], ["Publish"])
    studio = open_studio(
        pipeline("Orders", [wait("East"), fail("West"), merge, wait("Publish", after=["Merge"]), loop])
    )

    studio.select("Merge")
    studio.command("Run when any of these")
    studio.dialog.get_by_label("Fail the run if one of them fails").uncheck()
    assert serious_problems(studio.page) == []
    submit(studio, "Add the gate")
    expect(studio.node("None met for Merge")).to_be_visible()
    debug(studio, "Succeeded")
    studio.expect_statuses(West="Failed", Merge="Succeeded", Each="Succeeded")

    studio.select("Publish")
    studio.page.keyboard.press("Shift+I")
    expect(studio.field("Condition")).to_be_focused()
    studio.field("Condition").fill("@equals(1, 2)")
    expect(studio.dialog).to_contain_text('"Publish" is skipped, and so is what follows it')
    submit(studio, "Add the gate")
    expect(studio.node("Skip Publish")).to_be_attached()
    assert_no_overlap(studio)
    debug(studio, "Succeeded")
    studio.expect_statuses(Publish="Skipped", Each="Skipped")
    expect(studio.run_status).to_contain_text("Succeeded")

    studio.page.goto("/pipelines/Orders?in=Each")
    studio.expect_nodes("Inner")
    studio.drop("Until", 150, 60)
    expect(studio.dialog).to_contain_text("ADF does not allow Until inside ForEach")
    studio.enter("Name of the new pipeline", "Polling")
    studio.expect_nodes("Inner", "Run Polling")
    assert [each["type"] for each in studio.activities("Polling").values()] == ["Until"]
    studio.command("Undo")
    studio.expect_nodes("Inner")
    assert not (studio.folder / "pipeline/Polling.json").exists()

    studio.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    pasted = for_each("Nested", "@range(0, 2)", [wait("Deep")])
    studio.page.evaluate("text => navigator.clipboard.writeText(text)", json.dumps(pasted))
    studio.deselect()
    studio.page.keyboard.press("Control+v")
    expect(studio.dialog).to_contain_text("ADF does not allow ForEach inside ForEach")
    studio.enter("Name of the new pipeline", "Pasted")
    studio.expect_nodes("Inner", "Run Pasted")
    assert_no_overlap(studio)
    assert studio.activities("Pasted") == {"Nested": pasted}

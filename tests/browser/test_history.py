from playwright.sync_api import expect

from tests.browser.test_accessibility import serious_problems
from tests.builders import fail, for_each, pipeline, set_variable, wait, web, write_factory
from tests.git import commit_all
from tests.shared import needs_program


def choose_version(studio, title):
    studio.page.get_by_role("radio", name=title).check()


def expect_marks(studio, **marks):
    for name, mark in marks.items():
        expect(studio.node(name)).to_have_attribute("data-mark", mark)


def field_rows(studio, of):
    return studio.page.get_by_role("table", name=f"Fields of {of}").locator("tbody tr > *")


@needs_program("git")
def test_a_pipeline_is_compared_with_head_on_the_canvas_and_restored_in_one_undoable_step(
    studio_on, tmp_path
):
    loop = for_each("Loop", "@range(0, 2)", [wait("Inner", 1)], ["Start"])
    committed = pipeline("Orders", [wait("Start"), loop, fail("Old", after=["Start"])], {"day": ("Int", 1)})
    folder = write_factory(tmp_path / "factory", committed)
    commit_all(tmp_path, "Load <b>orders</b>")
    loop = for_each("Loop", "@range(0, 2)", [wait("Inner", 5)], ["Start"])
    edited = pipeline(
        "Orders", [wait("Start"), loop, web("New", after={"Loop": "Completed"})], {"day": ("Int", 2)}
    )
    write_factory(folder, edited)
    studio = studio_on(folder)
    studio.open("Orders")
    studio.button("History").click()

    expect(studio.page.get_by_role("radio", name="Load <b>orders</b>")).to_be_checked()
    expect_marks(studio, New="Added", Old="Removed", Loop="Changed inside")
    expect(studio.node("Old")).to_contain_text("Removed")
    expect(studio.edge("Completed")).to_have_attribute("data-mark", "Added")
    expect(studio.edge("Succeeded").and_(studio.page.locator("[data-mark=Removed]"))).to_have_count(1)
    expect(field_rows(studio, "Parameters")).to_have_text(["day.defaultValue", "1", "2"])
    assert serious_problems(studio.page) == []

    studio.node("Old").click(position={"x": 20, "y": 20})
    expect(field_rows(studio, "Old")).to_contain_text(["Fail message", "It broke", "not set"])
    studio.button("Show all").click()
    studio.region("Changes").get_by_role("button", name="Inner").press("Enter")
    expect_marks(studio, Inner="Changed")
    expect(field_rows(studio, "Inner")).to_have_text(["Wait time (seconds)", "1", "5"])

    studio.button("Restore").click()
    studio.expect_nodes("Start", "Loop", "Old")
    expect(studio.region("Palette")).to_be_visible()
    assert studio.saved("Orders") == committed
    studio.button("Undo").click()
    studio.wait_until(lambda: studio.saved("Orders") == edited)


def test_other_kinds_get_a_text_diff_and_a_deleted_one_comes_back(open_studio):
    trigger = {"name": "Nightly", "properties": {"type": "ScheduleTrigger", "description": "At two"}}
    studio = open_studio(trigger=[trigger])
    later = {"name": "Nightly", "properties": {"type": "ScheduleTrigger", "description": "At six"}}
    studio.server.api.put("/api/triggers/Nightly/", json=later, headers={"If-Match": "*"})
    studio.page.goto("/history/trigger/Nightly")
    expect(studio.page.get_by_role("radio", name="Found on disk")).to_be_checked()
    expect(studio.page.get_by_text("The factory is not in a git repository.")).to_be_visible()
    expect(studio.page.locator(".cm-changedText")).to_have_text(["two", "six"])
    assert serious_problems(studio.page) == []
    choose_version(studio, "Current")
    expect(studio.button("Restore")).to_be_disabled()

    studio.server.api.delete("/api/triggers/Nightly/", headers={"If-Match": "*"})
    studio.page.goto("/history")
    studio.page.get_by_role("table").get_by_role("link", name="Nightly").click()
    expect(studio.page.get_by_text("After: deleted")).to_be_visible()
    studio.button("Restore").click()
    expect(studio.button("Rename")).to_be_visible()
    assert studio.saved("Nightly", "trigger") == later


def test_advice_shows_as_warnings_and_goes_when_it_is_followed(open_studio):
    activities = [
        for_each("Loop", "@range(0, 2)", [set_variable("Keep", "last", "@string(item())")]),
        web("Call", "https://app:hunter2@api.invalid/", ["Loop"]),
        wait("Log", after={"Call": "Failed"}),
        wait("Alert", after={"Loop": "Failed", "Call": "Failed"}),
    ]
    studio = open_studio(pipeline("Orders", activities, variables={"last": "String"}))
    studio.button("Validate").click()
    for words in (
        'share "last"',
        "can never run",
        "fails even though this handler",
        "password or key in clear",
    ):
        expect(studio.page.get_by_text(words).first).to_be_visible()
    studio.page.get_by_text('share "last"').first.click()
    studio.page.get_by_role("navigation", name="Breadcrumb").get_by_role("button", name="Orders").click()
    studio.select("Loop")
    studio.tab("Settings")
    studio.field("Sequential").check()
    expect(studio.page.get_by_text('share "last"')).to_have_count(0)

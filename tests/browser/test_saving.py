"""Autosave, undo and the resource list."""

import json

from playwright.sync_api import expect

from tests.browser.studio import Studio
from tests.builders import execute, expression, fail, pipeline, wait

PAIR = pipeline("P", [wait("A"), fail("B", expression("@string(activity('A').output)"), after=["A"])])


def test_undo_and_redo_retrace_every_kind_of_edit_to_the_byte(open_studio):
    studio = open_studio(PAIR)
    before = studio.files()
    studio.select("A")
    studio.enter("Name", "Pause")
    studio.expect_nodes("Pause", "B")
    assert (
        studio.activities("P")["B"]["typeProperties"]["message"]["value"]
        == "@string(activity('Pause').output)"
    )
    studio.drop("Wait", 150, 80)
    studio.select("B")
    studio.page.keyboard.press("Delete")
    studio.expect_nodes("Pause", "Wait1")
    studio.saved("P")
    after = studio.files()

    for names in (["Pause", "B", "Wait1"], ["Pause", "B"], ["A", "B"]):
        studio.page.keyboard.press("Control+z")
        studio.expect_nodes(*names)
    expect(studio.button("Undo")).to_be_disabled()
    assert studio.files() == before

    for _ in range(3):
        studio.page.keyboard.press("Control+Shift+z")
    studio.expect_nodes("Pause", "Wait1")
    expect(studio.button("Redo")).to_be_disabled()
    assert studio.files() == after


def test_what_was_just_typed_is_in_the_run(open_studio):
    studio = open_studio(pipeline("P", [fail("Stop", "old")]))
    studio.select("Stop")
    studio.tab("Settings")
    studio.field("Fail message").fill("just typed")
    studio.page.keyboard.press("Control+Enter")
    expect(studio.attempts).to_contain_text("just typed")


def test_an_edit_made_while_a_rename_is_under_way_keeps_both(open_studio):
    studio = open_studio(PAIR)
    held = []
    studio.page.route("**/api/rename/", lambda route: held.append(route))
    studio.select("A")
    with studio.page.expect_request("**/api/rename/"):
        studio.enter("Name", "Pause")
    expect(studio.save_status).to_have_text("Saving\N{HORIZONTAL ELLIPSIS}")
    studio.field("Description").fill("Typed meanwhile")
    held[0].continue_()
    studio.expect_nodes("Pause", "B")
    assert studio.activities("P")["Pause"]["description"] == "Typed meanwhile"


def test_edits_made_while_the_server_is_out_of_reach_are_saved_later(open_studio):
    studio = open_studio(PAIR)
    studio.provokes("ERR_FAILED")
    studio.page.route("**/api/changes/", lambda route: route.abort())
    studio.drop("Wait", 150, 80)
    expect(studio.save_status).to_have_text("Not saved")
    studio.field("Description").fill("Later")
    studio.page.unroute("**/api/changes/")
    assert studio.activities("P")["Wait1"]["description"] == "Later"


def test_pipelines_are_renamed_and_deleted_from_the_list(open_studio):
    studio = open_studio(pipeline("Child", [wait("A")]), pipeline("Parent", [execute("Call", "Child")]))
    studio.provokes("409")
    studio.button("Actions for Child").press("Enter")
    expect(studio.page.get_by_role("menuitem", name="Rename")).to_be_focused()
    studio.page.keyboard.press("Enter")
    expect(studio.dialog).to_contain_text("Rename Child")
    studio.enter("Name", "parent")
    expect(studio.dialog).to_contain_text("already")
    studio.enter("Name", "Daily load")
    expect(studio.page).to_have_url("/pipelines/Daily%20load")
    assert studio.activities("Parent")["Call"]["typeProperties"]["pipeline"]["referenceName"] == "Daily load"

    studio.button("Actions for Daily load").click()
    studio.menu("Delete")
    expect(studio.dialog.get_by_role("region", name="Used by")).to_contain_text("Parent")
    studio.dialog.get_by_role("button", name="Delete").click()
    expect(studio.page).to_have_url("/")
    assert not (studio.folder / "pipeline/Daily load.json").exists()
    studio.button("Undo").click()
    studio.expect_nodes("A")


def test_other_resources_are_created_and_edited_as_json(open_studio):
    studio = open_studio(PAIR)
    studio.button("New").click()
    studio.menu("New linked service")
    studio.enter("Name", "Lake")
    studio.tab("JSON")
    editor = studio.field("Resource JSON")
    editor.fill('{"name": "Lake", ')
    expect(studio.page.get_by_role("alert")).to_contain_text("Not saved")
    expect(studio.save_status).to_have_text("Not saved")

    studio.page.go_back()
    studio.expect_nodes("A", "B")
    assert studio.saved("Lake", "linkedService")["properties"]["type"] == "FileServer"
    studio.page.go_forward()
    studio.tab("JSON")
    expect(editor).to_have_text('{"name": "Lake", ')
    document = {"name": "Lake", "properties": {"type": "AzureBlobFS", "__proto__": {"kept": True}}}
    editor.fill(json.dumps(document))
    assert studio.saved("Lake", "linkedService") == document


def test_a_name_is_taken_or_refused_when_the_user_clicks_away(open_studio):
    studio = open_studio(PAIR)
    studio.provokes("status of 40")
    studio.select("A")
    studio.field("Name").fill("Pause")
    studio.select("B")
    studio.expect_nodes("Pause", "B")

    held = []
    studio.page.route("**/api/rename/", lambda route: held.append(route))
    studio.field("Name").fill("pause")
    studio.deselect()
    studio.wait_until(lambda: held)
    held[0].continue_()
    expect(studio.page.get_by_role("alert")).to_contain_text("Cannot rename B")


def test_an_edit_made_while_an_undo_is_under_way_stays_on_its_activity(open_studio):
    studio = open_studio(pipeline("P", [wait("A"), wait("B")]))
    studio.select("A")
    studio.page.keyboard.press("Delete")
    studio.expect_nodes("B")
    studio.saved("P")
    studio.select("B")
    held = []
    studio.page.route("**/api/changes/", lambda route: route.continue_() if held else held.append(route))
    studio.button("Undo").click()
    studio.wait_until(lambda: held)
    studio.field("Description").fill("Meant for B")
    held[0].continue_()
    assert studio.activities("P") == {"B": {**wait("B"), "description": "Meant for B"}}
    expect(studio.page.get_by_role("alert")).to_contain_text("Cannot undo")

    studio.button("Undo").click()
    studio.button("Undo").click()
    studio.expect_nodes("A", "B")


def test_a_second_tab_that_signs_in_neither_locks_out_nor_overwrites_the_first(open_studio):
    studio = open_studio(PAIR)
    studio.provokes("403")
    other = Studio(studio.page.context.new_page(), studio.server, studio.folder)
    other.open("P")
    other.select("B")
    studio.select("A")
    studio.field("Description").fill("First")
    other.field("Description").fill("Second")
    studio.saved("P")
    assert [each["description"] for each in other.activities("P").values()] == ["First", "Second"]
    studio.button("Sign out").click()
    expect(studio.page).to_have_url("/sign-in/")
    expect(other.field("Sign-in link or token")).to_be_visible()


def test_leaving_json_that_does_not_parse_asks_first(open_studio):
    studio = open_studio(PAIR)
    studio.button("Pipeline JSON").click()
    studio.field("Pipeline JSON text").fill('{"name": "P", ')
    expect(studio.page.get_by_role("alert")).to_contain_text("Not saved")
    with studio.page.expect_event("dialog") as asked:
        studio.page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_a_debug_run_stays_with_its_pipeline_and_not_with_the_name(open_studio):
    studio = open_studio(pipeline("P", [wait("A", 3600)]))
    studio.button("Debug").click()
    studio.expect_statuses(A="InProgress")
    studio.page.keyboard.press("F2")
    studio.enter("Name", "Renamed")
    expect(studio.page).to_have_url("/pipelines/Renamed")
    studio.expect_statuses(A="InProgress")

    studio.button("New").click()
    studio.menu("New pipeline")
    studio.enter("Name", "P")
    expect(studio.page).to_have_url("/pipelines/P")
    studio.tab("Output")
    expect(studio.page.get_by_text("No run yet")).to_be_visible()


def test_the_page_of_a_broken_file_gives_its_line(open_studio):
    studio = open_studio(PAIR)
    (studio.folder / "pipeline/P.json").write_text('{\n"name": "P",\noops}')
    studio.page.reload()
    expect(studio.page.get_by_text('"P" cannot be read')).to_be_visible()
    expect(studio.page.get_by_text("pipeline/P.json, line 3")).to_be_visible()

import re

from playwright.sync_api import expect

from tests.builders import expression, pipeline, set_variable, write_json


def greeting(word):
    step = set_variable("Greet", "text", expression(f"@concat('{word} ', pipeline().parameters.who)"))
    return pipeline("Hello", [step], parameters={"who": ("String", "you")}, variables={"text": "String"})


def publish(studio, changes, note):
    studio.button(f"Publish {changes}").click()
    studio.field("Note").fill(note)
    studio.dialog.get_by_role("button", name="Publish version").click()
    expect(studio.button("Published")).to_be_visible()


def trigger_now(studio):
    """Gives what the run set."""
    studio.field("who").fill("Ann")
    studio.button("Run").click()
    expect(studio.run_status).to_contain_text("Succeeded")
    return studio.server.api.get(f"/api/runs/{studio.page.url.rpartition('/')[2]}/").json()["variables"][
        "text"
    ]


def test_a_draft_is_reviewed_published_triggered_and_rolled_back(open_studio):
    studio = open_studio(greeting("Hello"))
    page, file = studio.page, studio.folder / "pipeline/Hello.json"
    studio.button("Trigger now").click()
    expect(studio.dialog).to_contain_text("has not been published")
    studio.button("Cancel").click()
    publish(studio, "1 change", "First")

    write_json(file, greeting("Goodbye"))
    expect(studio.button("Publish 1 change")).to_be_visible()
    studio.button("Trigger now").click()
    expect(studio.dialog).to_contain_text("This runs version 1, as published. The draft differs")
    studio.expect_accessible()
    assert trigger_now(studio) == "Hello Ann"

    studio.open("Hello")
    studio.button("Publish 1 change").click()
    studio.field("Note").fill("Second")
    studio.expect_accessible()
    studio.dialog.get_by_role("link", name="Hello").click()
    expect(page.get_by_role("radio", name=re.compile("^Published"))).to_be_checked()
    expect(page.get_by_role("main")).to_contain_text(re.compile("Hello .*Goodbye "))
    studio.button("Publish 1 change").click()
    expect(studio.field("Note")).to_have_value("Second")
    page.keyboard.press("Enter")
    expect(studio.button("Published")).to_be_visible()

    page.get_by_role("link", name="Manage").click()
    rows = page.get_by_role("table", name="Versions").locator("tbody tr")
    expect(rows).to_contain_text([re.compile("2In force.*Second"), "First"])
    rows.last.get_by_role("button", name="Roll back").click()
    studio.dialog.get_by_role("button", name="Roll back").click()
    expect(rows.first).to_contain_text(re.compile("3In force.*Rolled back to version 1"))
    expect(studio.button("Publish 1 change")).to_be_visible()
    studio.expect_accessible()
    assert studio.server.api.get("/api/publish/versions/3/").json()["changes"][0]["change"] == "changed"


def test_an_error_leads_to_its_field_and_nothing_unreviewed_is_published(open_studio):
    studio = open_studio(greeting("'"))
    file = studio.folder / "pipeline/Hello.json"
    studio.button("Publish 1 change").click()
    expect(studio.dialog.get_by_role("alert")).to_contain_text("Fix 1 error")
    expect(studio.dialog.get_by_role("button", name="Publish version")).to_have_count(0)
    studio.dialog.get_by_role("link", name="Greet").click()
    expect(studio.dialog).to_have_count(0)
    expect(studio.field("Value")).to_be_focused()

    write_json(file, greeting("Hello"))
    studio.button("Publish 1 change").click()
    expect(studio.field("Note")).to_be_visible()
    write_json(file.with_name("Late.json"), pipeline("Late", []))
    studio.provokes("412")
    studio.button("Publish version 1").click()
    expect(studio.dialog).to_contain_text("The factory has changed since you looked")
    expect(studio.dialog.get_by_role("list", name="Changes").get_by_role("link")).to_have_text(
        ["Hello", "Late"]
    )
    studio.button("Publish version 1").click()
    expect(studio.button("Published")).to_be_visible()

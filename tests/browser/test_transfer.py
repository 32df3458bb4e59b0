import json
import zipfile

from playwright.sync_api import expect

from tests.builders import execute, pipeline, wait, write_json
from tests.runtime.authoring.arm.templates import entry, service, template

TEMPLATE = template(
    entry("pipelines", "P", {"activities": [wait("[parameters('step')]")]}),
    service("Sql", "AzureSqlDatabase", connectionString="[parameters('connection')]"),
    parameters={"step": {"type": "string"}, "connection": {"type": "secureString"}},
)


def drop_file(studio, name, content):
    transfer = studio.page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [name, list(content)],
    )
    studio.page.dispatch_event("main", "dragover", {"dataTransfer": transfer})
    expect(studio.page.get_by_text("Drop to import")).to_be_visible()
    studio.page.dispatch_event("main", "drop", {"dataTransfer": transfer})


def paste(studio, text):
    studio.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    studio.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    studio.page.keyboard.press("Control+v")


def test_a_pipeline_travels_with_all_it_refers_to_and_is_dropped_elsewhere(open_studio):
    child = pipeline("Chîld", [wait("A")])
    studio = open_studio(pipeline("Pärent", [execute("Call", "Chîld")]), child, pipeline("Other", []))
    download = studio.export("With all it refers to (zip)")
    assert download.suggested_filename == "Pärent.zip"
    with zipfile.ZipFile(download.path()) as archive:
        assert sorted(archive.namelist()) == ["pipeline/Chîld.json", "pipeline/Pärent.json"]

    empty = open_studio()
    drop_file(empty, "Pärent.zip", download.path().read_bytes())
    empty.dialog.get_by_role("button", name="Import", exact=True).click()
    expect(empty.page.get_by_role("alert")).to_contain_text("Imported 2 resources")
    assert empty.saved("Chîld") == child


def test_pasted_json_is_imported_and_replaces_only_on_request(open_studio):
    studio = open_studio()
    studio.provokes("400")
    paste(studio, '{"name": "P",\n"properties": {,}}')
    expect(studio.page.get_by_role("alert")).to_contain_text("line 2", ignore_case=True)

    paste(studio, json.dumps(pipeline("P", [wait("First")])))
    studio.expect_nodes("First")
    paste(studio, json.dumps(pipeline("P", [wait("Second")])))
    expect(studio.region("Will be replaced")).to_have_text("P pipeline")
    assert list(studio.activities("P")) == ["First"]
    studio.button("Import and replace").click()
    studio.expect_nodes("Second")


def test_a_template_is_previewed_filled_in_imported_and_exported_without_its_secret(open_studio, tmp_path):
    ftp = {"name": "Ftp", "properties": {"type": "Sftp", "typeProperties": {"password": "hunter2"}}}
    studio = open_studio(pipeline("P", [wait("Old")]), linkedService=[ftp])
    page, before = studio.page, studio.files()
    drop_file(studio, "arm.json", f"// Written by hand\n{json.dumps(TEMPLATE)[:-1]},}}".encode("utf-16"))
    expect(studio.region("Will be replaced")).to_have_text("P pipeline")
    expect(studio.region("Will be added")).to_contain_text("Unconfigured: no connectionString")
    expect(studio.button("Import and replace")).to_be_disabled()
    expect(studio.dialog.get_by_label("step")).to_be_focused()
    page.keyboard.type("New")
    expect(studio.button("Import and replace")).to_be_enabled()
    studio.expect_accessible()
    assert studio.files() == before
    page.keyboard.press("Enter")
    studio.expect_nodes("New")
    assert studio.saved("Sql", "linkedService")["properties"]["typeProperties"] == {}

    studio.command("Export")
    studio.dialog.get_by_label("ARM template").check()
    expect(studio.region("Secrets to give when you deploy")).to_have_text("Ftp_password")
    studio.expect_accessible()
    with page.expect_download() as download:
        studio.dialog.get_by_role("button", name="Export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert len(json.loads(archive.read("ARMTemplateForFactory.json"))["resources"]) == 3
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    expect(studio.dialog).to_be_hidden()
    page.keyboard.press("Control+z")
    studio.expect_nodes("Old")
    assert studio.files() == before

    notebook = {"name": "Clean", "type": "TridentNotebook", "typeProperties": {}}
    write_json(
        tmp_path / "Nightly.DataPipeline/pipeline-content.json", {"properties": {"activities": [notebook]}}
    )
    studio.command("Import")
    studio.dialog.locator("input[webkitdirectory]").set_input_files(tmp_path)
    kept = studio.region("Activities that are kept but cannot run")
    expect(kept).to_contain_text("Clean (TridentNotebook) in Nightly")
    expect(studio.dialog.get_by_role("button", name="Import", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    studio.expect_nodes("Clean")


def test_a_broken_file_is_named_with_its_line_and_the_rest_opens(open_studio):
    studio = open_studio(pipeline("P", [wait("A")]))
    (studio.folder / "pipeline/Broken.json").write_text('{\n"name": }')
    studio.page.reload()
    studio.expect_nodes("A")
    studio.page.get_by_role("link", name="1 file cannot be read").click()
    expect(studio.page.get_by_role("alert")).to_contain_text("pipeline/Broken.json, line 2")

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from designer.api import limits
from tests.builders import execute, pipeline, wait, write_json

JSON = "application/json"


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.json")}


def test_a_document_is_changed_only_against_its_etag(api, factory):
    got = api.get("/api/pipelines/orders/")
    edited = got.json()
    edited["properties"]["description"] = "Mine"
    assert api.put("/api/pipelines/Orders/", edited, JSON).status_code == 428
    saved = api.put("/api/pipelines/Orders/", edited, JSON, headers={"If-Match": got["ETag"]})
    assert saved.status_code == 200
    assert json.loads((factory / "pipeline/Orders.json").read_bytes()) == edited
    assert (
        api.put("/api/pipelines/Orders/", got.json(), JSON, headers={"If-Match": got["ETag"]}).status_code
        == 412
    )
    assert api.delete("/api/pipelines/Orders/", headers={"If-Match": got["ETag"]}).status_code == 412
    assert api.delete("/api/pipelines/Orders/", headers={"If-Match": saved["ETag"]}).status_code == 204
    assert api.get("/api/pipelines/Orders/").status_code == 404


def test_a_change_made_on_disk_is_not_overwritten(api, factory):
    got = api.get("/api/pipelines/Orders/")
    write_json(factory / "pipeline/Orders.json", pipeline("Orders", []))
    assert (
        api.put("/api/pipelines/Orders/", got.json(), JSON, headers={"If-Match": got["ETag"]}).status_code
        == 412
    )


@pytest.mark.parametrize(
    ("plural", "folder"),
    [
        ("datasets", "dataset"),
        ("linked-services", "linkedService"),
        ("triggers", "trigger"),
        ("dataflows", "dataflow"),
    ],
)
def test_each_kind_is_created_in_its_folder(api, factory, plural, folder):
    document = {"name": "New", "properties": {"type": "Unheard of", "z": 1, "a": 2}}
    assert api.put(f"/api/{plural}/New/", document, JSON).status_code == 201
    assert (factory / folder / "New.json").read_text() == json.dumps(document, indent="\t")


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("New", '{"name": "New",\n"properties": {} "x"}', "Line 2"),
        ("New", "[]", "one JSON object"),
        ("New", "", "properties"),
        ("New", '{"name": "Other", "properties": {}}', '"Other"'),
        ("CON", '{"properties": {}}', "Windows"),
        ("a%5Cb", '{"properties": {}}', "may not contain"),
    ],
)
def test_a_bad_document_is_refused_with_the_cause(api, factory, name, body, cause):
    before = files_of(factory)
    reply = api.put(f"/api/pipelines/{name}/", body, JSON)
    assert (reply.status_code, files_of(factory)) == (400, before)
    assert cause in reply.json()["detail"]


def test_a_pipeline_with_errors_can_be_saved_and_its_problems_listed(api):
    api.put("/api/pipelines/Bad/", pipeline("Bad", [wait("A", after=["Nobody"])]), JSON)
    assert [each["activity"] for each in api.get("/api/problems/?pipeline=Bad").json()] == ["A"]
    assert api.get("/api/problems/?pipeline=Orders").json() == []


def test_a_broken_file_is_listed_with_its_line(api, factory):
    (factory / "pipeline/Broken.json").write_text('{\n"name": ,}')
    info = api.get("/api/factory/").json()
    assert [each["name"] for each in info["resources"]] == ["Orders"]
    assert [(each["file"], each["line"]) for each in info["broken"]] == [("pipeline/Broken.json", 2)]


def test_the_inverse_of_a_rename_or_a_delete_puts_back_every_byte(api, factory):
    write_json(factory / "pipeline/Caller.json", pipeline("Caller", [execute("Call", "Orders")]))
    write_json(factory / ".pipeyard/layout/Orders.json", {"positions": {"Pause": {"x": 1, "y": 2}}})
    before = files_of(factory)
    renamed = api.post(
        "/api/rename/", {"kind": "pipeline", "name": "Orders", "newName": "Sales"}, JSON
    ).json()
    assert api.get("/api/resources/pipeline/Sales/related/").json()["usedBy"] == [
        {"kind": "pipeline", "name": "Caller"}
    ]
    etag = api.get("/api/resources/pipeline/Sales/").json()["etag"]
    deleted = api.post(
        "/api/changes/", {"changes": [{"kind": "pipeline", "name": "Sales", "etag": etag}]}, JSON
    ).json()
    assert [path.name for path in files_of(factory)] == ["Caller.json"]
    for applied in (deleted, renamed):
        assert api.post("/api/changes/", {"changes": applied["inverse"]}, JSON).status_code == 200
    assert files_of(factory) == before


def test_import_never_overwrites_unless_told_and_export_gives_the_same_bytes(api):
    content = json.dumps(pipeline("Orders", []), indent=3).replace("\n", "\r\n").encode("utf-8-sig")

    def upload(**fields):
        return api.post("/api/import/", {"file": SimpleUploadedFile("x.json", content), **fields})

    assert upload().json()["conflicts"] == [{"kind": "pipeline", "name": "Orders"}]
    assert upload(overwrite="true").status_code == 200
    assert api.get("/api/export/?pipeline=Orders").content == content
    with zipfile.ZipFile(
        io.BytesIO(api.get("/api/export/?pipeline=Orders&references=true").content)
    ) as archive:
        assert archive.read("pipeline/Orders.json") == content


def test_a_body_past_the_limit_is_refused(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_SIZE", 1000)
    assert api.post("/api/import/", {"file": SimpleUploadedFile("x.json", b" " * 2000)}).status_code == 413


def test_a_route_without_its_slash_says_so(api):
    assert "slash" in api.post("/api/runs").json()["detail"]


def test_the_schema_describes_every_route_and_defines_all_that_it_names(api):
    reply = api.get("/api/schema/")
    schema = json.loads(reply.content)
    named = {part.split('"')[0] for part in reply.content.decode().split("#/components/schemas/")[1:]}
    assert {"Run", "ActivityRun", "Catalog"} <= named <= set(schema["components"]["schemas"])
    assert {"/api/pipelines/{name}/", "/api/runs/{id}/cancel/"} <= set(schema["paths"])


@pytest.mark.django_db
def test_the_migrations_match_the_models():
    output = io.StringIO()
    call_command("makemigrations", "--dry-run", stdout=output)
    assert output.getvalue() == "No changes detected\n"


def test_a_paste_places_its_copies_and_keeps_the_other_positions(api, factory):
    layout = factory / ".pipeyard/layout/Orders.json"
    write_json(layout, {"positions": {"Old": {"x": 1, "y": 2}}})
    sent = {"pipeline": "Orders", "container": None, "branch": [], "copied": {"activities": [wait("New")]}}
    reply = api.post("/api/paste/", sent | {"spots": [{"x": 3, "y": 4}], "positions": {}}, "application/json")
    assert reply.status_code == 200, reply.json()
    assert json.loads(layout.read_text())["positions"] == {"Old": {"x": 1, "y": 2}, "New": {"x": 3, "y": 4}}

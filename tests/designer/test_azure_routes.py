"""Where Azure's API meets drafts, versions and bad input."""

import json
import threading

import pytest

from designer.publishing import publishing, versions
from designer.revisions import recording
from designer.revisions.sealing import Seal
from tests.builders import pipeline, wait, write_factory, write_json

GROUP = "/subscriptions/s/resourceGroups/g"
FACTORY = f"{GROUP}/providers/Microsoft.DataFactory/factories/f"
JSON = "application/json"


def put(api, below, properties):
    return api.put(f"{FACTORY}/{below}", {"properties": properties}, content_type=JSON)


def refusal(reply):
    assert 400 <= reply.status_code < 500, reply.content
    return reply.json()["error"]["message"]


def test_a_write_publishes_no_other_draft(api, factory):
    write_factory(factory, environment={})
    publishing.publish(by="author")
    before = versions.latest().folder.contents
    write_factory(factory, pipeline("Orders", []), environment={"globalParameters": {"stage": "draft"}})
    assert put(api, "pipelines/New", {"activities": []}).status_code == 200
    written = (factory / "pipeline/New.json").read_bytes()
    assert versions.latest().folder.contents == {**before, "pipeline/New.json": written}


def test_a_write_leaves_the_draft_that_it_replaces_in_the_history(api):
    draft = pipeline("Orders", [wait("Half done")])
    assert api.put("/api/pipelines/Orders/", draft, JSON, headers={"If-Match": "*"}).status_code == 200
    assert put(api, "pipelines/Orders", {"activities": []}).status_code == 200
    kept = [json.loads(Seal().open(each.content)) for each in recording.revisions_of("pipeline", "Orders")]
    assert draft in kept


def test_a_write_does_not_displace_a_resource_whose_file_now_has_its_name(api, factory):
    publishing.publish(by="author")
    write_json(factory / "pipeline/Orders.json", pipeline("Sales", [wait("Draft")]))
    assert "holds another pipeline" in refusal(put(api, "pipelines/Sales", {"activities": []}))
    assert versions.latest().folder.get("pipeline", "Orders")
    assert "Draft" in (factory / "pipeline/Orders.json").read_text()


def test_a_publication_does_not_undo_a_write_that_comes_while_it_validates(
    api, transactional_db, monkeypatch
):
    writer = threading.Thread(target=put, args=[api, "pipelines/New", {"activities": []}])

    def slowly(folder):
        monkeypatch.setattr(publishing, "errors_in", lambda folder: [])
        writer.start()
        writer.join(0.5)
        return []

    monkeypatch.setattr(publishing, "errors_in", slowly)
    publishing.publish(by="author")
    writer.join()
    assert versions.latest().folder.get("pipeline", "New")


def test_a_copy_does_not_get_asterisks_for_its_password(api, factory):
    settings = {"host": "files.invalid", "userName": "a", "password": {"type": "SecureString", "value": "p"}}
    shown = put(api, "linkedservices/Files", {"type": "Sftp", "typeProperties": settings}).json()
    assert "Send the secret itself" in refusal(put(api, "linkedservices/Copy", shown["properties"]))
    assert not (factory / "linkedService/Copy.json").exists()


def test_a_recovery_that_names_no_run_of_its_pipeline_starts_nothing(api, factory):
    write_factory(factory, pipeline("Other", []))
    publishing.publish(by="author")

    def create(name, query=""):
        return api.post(f"{FACTORY}/pipelines/{name}/createRun?{query}", {}, JSON)

    other = create("Other").json()["runId"]
    assert "referencePipelineRunId" in refusal(create("Orders", "isRecovery=true&startFromFailure=true"))
    assert 'is a run of "Other"' in refusal(create("Orders", f"referencePipelineRunId={other}"))
    assert len(api.get("/api/runs/").json()["results"]) == 1


def test_a_global_parameter_needs_a_value(api):
    assert "a type and a value" in refusal(put(api, "globalParameters/default", {"stage": "live"}))
    assert versions.latest() is None


@pytest.mark.parametrize("below", ["integrationRuntimes/a/getStatus", "pipeline%C5%BF", "p%C4%B0pelines"])
def test_an_unknown_call_is_refused_as_such(api, below):
    assert "does not answer this call" in refusal(api.get(f"{FACTORY}/{below}"))


def test_any_resource_group_exists(api):
    assert api.put(GROUP, {"location": "westus"}, JSON).json()["name"] == "g"
    assert api.head(GROUP).status_code == 204

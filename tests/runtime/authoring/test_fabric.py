import json

import pytest

from runtime.authoring.exporting import zip_of
from runtime.authoring.sources import Options, read_path, read_uploads
from tests.builders import execute, wait, write_json
from tests.runtime.documents.files import files_in

NOTEBOOK = {"name": "Clean", "type": "TridentNotebook", "typeProperties": {"notebookId": "n"}}
LOOKUP = {"name": "Read", "type": "Lookup", "typeProperties": {"datasetSettings": {"type": "LakehouseTable"}}}
LOOP = {"name": "Each", "type": "ForEach", "typeProperties": {"activities": [NOTEBOOK]}}
CONTENT = {"properties": {"activities": [wait("Rest"), LOOP, LOOKUP]}}


def test_fabrics_own_activities_are_kept_and_listed():
    upload = "pipeline-content.json", json.dumps(CONTENT).encode("utf-16")
    bundle = read_uploads([upload], Options({"name": "Nightly"}))
    [resource] = bundle.resources
    assert (resource.file, json.loads(resource.content)) == (
        "pipeline/Nightly.json",
        {"name": "Nightly"} | CONTENT,
    )
    assert [(each.activity, each.type) for each in bundle.kept_activities] == [
        ("Clean", "TridentNotebook"),
        ("Read", "Lookup"),
    ]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_pipelines_get_their_names_and_call_each_other_by_them(tmp_path, is_zipped):
    caller = {"properties": {"activities": [execute("Call", "id-1")]}}
    write_json(tmp_path / "Main.DataPipeline/pipeline-content.json", caller)
    write_json(tmp_path / "pipeline/pipeline-content.json", CONTENT)
    write_json(
        tmp_path / "pipeline/.platform",
        {"metadata": {"displayName": "Child"}, "config": {"logicalId": "id-1"}},
    )
    bundle = read_uploads([("all.zip", zip_of(files_in(tmp_path)))]) if is_zipped else read_path(tmp_path)
    main, child = bundle.resources
    assert (main.name, child.name, main.references[0].name, bundle.skipped) == ("Main", "Child", "Child", [])
    assert read_path(tmp_path / "Main.DataPipeline/pipeline-content.json").resources[0].name == "Main"
    assert read_path(tmp_path / "pipeline/pipeline-content.json").resources[0].name == "Child"


def test_a_template_exported_from_fabric_opens_too():
    template = {"resources": [{"name": "Nightly", "type": "pipelines", **CONTENT}]}
    bundle = read_uploads([("Nightly.json", json.dumps(template).encode())])
    assert [each.document for each in bundle.resources] == [{"name": "Nightly"} | CONTENT]
    assert len(bundle.kept_activities) == 2

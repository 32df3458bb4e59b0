"""Published templates and factories."""

import json
import re

import duckdb
import pytest

import runtime
from runtime.authoring.environments import initial_environment
from runtime.authoring.exporting import export_arm
from runtime.authoring.importing import MissingValuesError, import_changes
from runtime.authoring.sources import Options, read_path, read_uploads
from runtime.documents import text
from runtime.documents.changes import apply
from runtime.documents.folder import Folder
from runtime.documents.lenient import at
from tests.builders import write_json
from tests.runtime.documents.files import files_in
from tests.shared import CORPUS, needs_corpus

pytestmark = needs_corpus

ARM_EXPRESSION = re.compile(rb'(?<!\\)"\[\s*[a-zA-Z][\w.]*\s*\(|"\[\[dbo')
FACTORY_PART = re.compile(
    r"Microsoft\.(DataFactory/factories|Synapse/workspaces)/(pipelines|datasets|linkedServices|dataflows|triggers)"
)


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def imported(source, root, **answers):
    root.mkdir(exist_ok=True)
    folder, bundle = Folder(root), read_path(source, Options(answers))
    apply(folder, import_changes(folder, bundle))
    assert bundle.skipped == []
    return folder


def test_templates_import_with_no_expression_left_or_name_what_is_missing(tmp_path):
    files = (path for path in sorted(CORPUS.rglob("*.json")) if path.is_file())
    templates = [path for path in files if b"deploymentTemplate.json" in path.read_bytes()]
    asking = 0
    for index, path in enumerate(templates):
        try:
            folder = imported(path, tmp_path / str(index))
        except MissingValuesError as error:
            asking += 1
            answers = {each.name: "x" for each in error.missing}
            message = str(error)
            assert all(name in message for name in answers)
            assert files_in(tmp_path / str(index)) == {}
            folder = imported(path, tmp_path / str(index), **answers)
        snapshot = folder.snapshot()
        defined = [
            each for each in text.parse(path.read_bytes())["resources"] if FACTORY_PART.match(each["type"])
        ]
        assert snapshot.broken == ()
        assert len(snapshot.resources) >= max(len(defined), 1), path
        assert not any(ARM_EXPRESSION.search(each.content) for each in snapshot.resources.values()), path
    assert len(templates) > 150
    assert asking <= 0.05 * len(templates)


def test_folder_to_arm_to_folder_gives_equal_documents():
    roots = {path.parent for path in CORPUS.rglob("*") if path.name.lower() == "pipeline" and path.is_dir()}
    assert len(roots) >= 50
    for root in sorted(roots):
        arm = export_arm(folder := Folder(root))
        secrets = {name: at(resource.document, *path) for name, (resource, path) in arm.secrets.items()}
        back = read_uploads(list(arm.files.items()), Options(secrets))
        assert back.skipped == [], root
        assert {each.key: json.loads(each.content) for each in back.resources} == {
            key: {"name": each.name} | each.document for key, each in folder.snapshot().resources.items()
        }, root


def test_fabrics_pipelines_open_with_all_their_activities():
    files = sorted(CORPUS.rglob("pipeline-content.json"))
    assert len(files) >= 25
    for path in files:
        bundle = read_path(path)
        [resource] = bundle.resources
        assert resource.name != "pipeline-content"
        assert resource.properties == json.loads(path.read_bytes())["properties"]
        notebooks = [each for each in bundle.kept_activities if each.type == "TridentNotebook"]
        assert len(notebooks) == json.dumps(resource.document).count('"TridentNotebook"')


def test_move_files_runs_on_stand_ins(tmp_path):
    folder = imported(CORPUS / "Azure+Azure-DataFactory/templates/Move files", tmp_path)
    write_json(tmp_path / ".pipeyard/environments/local.json", initial_environment(folder.snapshot()))
    inbox = tmp_path / "data/DataSourceConnection/in/today"
    (inbox / "later").mkdir(parents=True)
    for name in ("a.csv", "b.bin", "later/c.txt"):
        (inbox / name).write_text(name)
    places = {"SourceStore": ("in", "today"), "DestinationStore": ("out", "moved")}
    parameters = {
        f"{store}_{key}": value
        for store, place in places.items()
        for key, value in zip(("Location", "Directory"), place, strict=True)
    }
    run = runtime.Factory.open(tmp_path).run("MoveFiles", parameters=parameters)
    assert run["status"] == "Succeeded", run["message"]
    assert files_in(tmp_path / "data") == {
        "DataDestinationConnection/out/moved/a.csv": b"a.csv",
        "DataDestinationConnection/out/moved/b.bin": b"b.bin",
        "DataSourceConnection/in/today/later/c.txt": b"later/c.txt",
    }


def test_delta_sync_copies_only_new_orders_on_stand_ins(tmp_path):
    folder = imported(CORPUS / "dliktorius+azure-data-factory-beginners/arm_template.json", tmp_path)
    procedures = {"procedures": {"dbo.update_watermark": "sql/watermark.sql"}}
    write_json(
        tmp_path / ".pipeyard/environments/local.json", initial_environment(folder.snapshot()) | procedures
    )
    for each in ("sql", "data"):
        (tmp_path / each).mkdir()
    (tmp_path / "sql/watermark.sql").write_text("UPDATE WatermarkTable SET WatermarkValue = @OrderID")

    def query(side, sql):
        with duckdb.connect(tmp_path / f"data/AzureSql{side}Database.duckdb") as connection:
            return connection.sql(sql).fetchall() if sql.startswith("SELECT") else connection.execute(sql)

    def sync():
        assert runtime.Factory.open(tmp_path).run("DeltaSyncPipeline")["status"] == "Succeeded"
        return query(
            "Destination",
            "SELECT OrderID, Comments, WatermarkValue FROM Sales.Orders, WatermarkTable ORDER BY 1",
        )

    query("Source", "CREATE SCHEMA Sales; CREATE TABLE Sales.Orders (OrderID INT, Comments TEXT)")
    query("Source", "INSERT INTO Sales.Orders VALUES (1, 'old'), (2, 'two'), (3, 'three')")
    query("Destination", "CREATE TABLE WatermarkTable AS SELECT 1 AS WatermarkValue")
    assert sync() == [(2, "two", 3), (3, "three", 3)]
    query("Source", "INSERT INTO Sales.Orders VALUES (4, 'four')")
    assert sync() == sync() == [(2, "two", 4), (3, "three", 4), (4, "four", 4)]

import os
import re
import time
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from runtime.activities.copy import Copy
from runtime.activities.delete import Delete
from runtime.activities.get_metadata import GetMetadata
from runtime.activities.lookup import Lookup
from runtime.data.copying.origin import Origin
from runtime.documents.resources import Resource
from runtime.documents.snapshot import Snapshot
from tests.runtime.data.workbench import (
    Workbench,
    after_each_file,
    binary,
    csv,
    failure,
    json_file,
    output,
    reference,
)

TREE = {
    "in/a.csv": "id\n1\n",
    "in/ab.txt": "id\n2\n",
    "in/2023/c.csv": "id\n3\n",
    "in/2024/d.csv": "id\n4\n",
    "in/2024/deep/e.csv": "id\n5\n",
}
MOVE = {"storeSettings": {"deleteFilesAfterCompletion": True}}


@pytest.fixture
def bench(tmp_path):
    return Workbench(tmp_path, TREE)


def behavior(name):
    return {"storeSettings": {"copyBehavior": name}}


def test_a_folder_keeps_its_hierarchy_and_the_output_has_adfs_shape(bench):
    result = output(bench.copy(binary("in"), binary("out")))
    assert bench.files("out") == bench.files("in")
    counts = {"filesRead": 5, "filesWritten": 5, "dataRead": 25, "dataWritten": 25, "errors": []}
    assert result.items() >= counts.items()
    assert "rowsCopied" not in result
    assert result["executionDetails"][0]["source"] == {"type": "FileServer"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"recursive": False}, {"a.csv", "ab.txt"}),
        ({"Recursive": "false", "modifiedDatetimeStart": "", "prefix": None}, {"a.csv", "ab.txt"}),
        ({"wildcardFileName": "*.csv"}, {"a.csv", "2023/c.csv", "2024/d.csv", "2024/deep/e.csv"}),
        ({"wildcardFileName": "a?.*"}, {"a.csv", "ab.txt"}),
        ({"wildcardFileName": "*.xml"}, set()),
        ({"wildcardFolderPath": "in/20*", "recursive": False}, {"2023/c.csv", "2024/d.csv"}),
        ({"wildcardFolderPath": "in/2024", "wildcardFileName": "*"}, {"d.csv", "deep/e.csv"}),
        ({"prefix": "in/2024"}, {"2024/d.csv", "2024/deep/e.csv"}),
        ({"prefix": "in/2024/de"}, {"deep/e.csv"}),
        ({"prefix": "nowhere/a"}, set()),
        ({"fileListPath": "list.txt"}, {"a.csv", "2024/d.csv"}),
    ],
)
def test_store_settings_pick_the_files(bench, settings, expected):
    (bench.data / "list.txt").write_bytes(b"\xef\xbb\xbfa.csv\r\n\r\n2024\\d.csv \r\n")
    result = output(bench.copy(binary("in"), binary("out"), read={"storeSettings": settings}))
    assert set(bench.files("out")) == expected
    assert result["filesWritten"] == len(expected)


def test_the_time_window_includes_its_start_and_not_its_end(bench):
    for name, seconds in (("a.csv", 86400), ("ab.txt", 2 * 86400)):
        os.utime(bench.data / "in" / name, (seconds, seconds))
    window = {"modifiedDatetimeStart": "1970-01-02T00:00:00.0000000Z", "modifiedDatetimeEnd": "1970-01-03"}
    output(bench.copy(binary("in"), binary("out"), read={"storeSettings": window}))
    assert set(bench.files("out")) == {"a.csv"}


def test_one_file_takes_the_sinks_name_and_replaces_what_was_there(bench):
    output(bench.copy(binary("in", "a.csv"), binary("in/2023", "c.csv")))
    assert bench.files("in/2023") == {"c.csv": "id\n1\n"}


def test_flattening_generates_names(bench):
    output(bench.copy(binary("in/2024"), binary("out"), write=behavior("FlattenHierarchy")))
    assert sorted(bench.files("out").values()) == ["id\n4\n", "id\n5\n"]
    assert all(re.fullmatch(r"data_[0-9a-f-]{36}\.csv", name) for name in bench.files("out"))


def test_merging_writes_one_header_and_matches_columns_by_name(tmp_path):
    bench = Workbench(tmp_path, {"in/1.csv": "a,b\n1,2\n", "in/2.csv": "b,a\n4,3\n", "in/3.csv": ""})
    result = output(bench.copy(csv("in"), csv("out", "all.csv"), write=behavior("MergeFiles")))
    assert bench.files("out") == {"all.csv": 'a,b\r\n"1","2"\r\n"3","4"\r\n'}
    assert result.items() >= {"filesRead": 3, "filesWritten": 1, "rowsRead": 2, "rowsCopied": 2}.items()


def test_merging_files_with_other_columns_fails(tmp_path):
    bench = Workbench(tmp_path, {"in/1.csv": "a,b\n1,2\n", "in/2.csv": "a,c\n4,3\n"})
    assert '"in/2.csv"' in failure(bench.copy(csv("in"), csv("out", "all.csv")))
    assert not (bench.data / "out").exists()


def test_a_new_format_changes_the_extension(bench):
    output(bench.copy(csv("in/2024"), json_file("out")))
    assert bench.files("out") == {"d.json": '{"id":"4"}\n', "deep/e.json": '{"id":"5"}\n'}


def test_two_files_never_take_one_name(tmp_path):
    bench = Workbench(tmp_path, {"in/a.csv": "id\n1\n", "in/a.txt": "id\n2\n"})
    assert "would both become" in failure(bench.copy(csv("in"), json_file("out")))
    assert bench.files("out") == {}


def test_additional_and_partition_columns(tmp_path):
    bench = Workbench(tmp_path, {"in/year=2024/a.csv": "id\n1\n"})
    bench.parameters = {"who": "me"}
    values = {"file": "$$FILEPATH", "again": "$$COLUMN:id", "by": "@pipeline().parameters.who"}
    read = {
        "storeSettings": {"enablePartitionDiscovery": True},
        "additionalColumns": [{"name": name, "value": value} for name, value in values.items()],
    }
    output(bench.copy(csv("in"), json_file("out", "a.json"), read=read))
    assert bench.objects("out/a.json") == [
        {"id": "1", "year": "2024", "file": "year=2024/a.csv", "again": "1", "by": "me"}
    ]


def test_a_failure_late_in_a_file_leaves_the_sink_untouched(tmp_path):
    files = {"in/big.csv": "a,b\n" + "1,2\n" * 400_000 + "ragged\n", "out/big.json": "as it was"}
    bench = Workbench(tmp_path, files)
    attempt = bench.copy(csv("in"), json_file("out"))
    assert 'File "in/big.csv" in "Files": line 400002 has 1 column' in failure(attempt)
    assert attempt["error"]["errorCode"] == "2200"
    assert attempt["output"]["errors"][0]["Code"] == 2200
    assert bench.files() == files


def test_a_timeout_stops_the_copy_and_leaves_nothing(bench, monkeypatch):
    blocks = Origin.blocks
    endless = SimpleNamespace(read=lambda size: time.sleep(0.01) or b"x")
    monkeypatch.setattr(Origin, "blocks", lambda self, member: blocks(self, replace(member, stream=endless)))
    attempt = bench.copy(binary("in"), binary("out"), policy={"timeout": "0:00:00.5"})
    assert attempt["status"] == "TimedOut"
    assert not (attempt["output"] or {}).get("dataWritten")
    assert bench.files() == TREE


def test_a_move_deletes_its_sources(bench):
    output(bench.copy(binary("in/2024"), binary("out"), read=MOVE))
    assert bench.files("out") == {"d.csv": "id\n4\n", "deep/e.csv": "id\n5\n"}
    assert bench.files("in/2024") == {}


def test_a_move_that_fails_deletes_nothing(bench):
    (bench.data / "out/deep/e.csv").mkdir(parents=True)
    assert "it is a folder" in failure(bench.copy(binary("in/2024"), binary("out"), read=MOVE))
    assert bench.files().items() >= TREE.items()


def test_a_move_keeps_a_source_that_grew_meanwhile(bench, monkeypatch):
    after_each_file(monkeypatch, lambda path: (bench.data / path).write_text("id\n1\n99\n"))
    assert "changed while" in failure(bench.copy(binary("in", "a.csv"), binary("out"), read=MOVE))
    assert "99" in bench.files("in")["a.csv"]


def test_a_retry_never_replaces_the_archive_of_a_move(bench, monkeypatch):
    delete = Origin.delete

    def change_the_last_then_delete(origin):
        (bench.data / origin.picked.files[-1].path).write_text("longer than it was")
        delete(origin)

    monkeypatch.setattr(Origin, "delete", change_the_last_then_delete)
    sink = binary("out", "all.zip", compression={"type": "ZipDeflate"})
    policy = {"retry": 1, "retryIntervalInSeconds": 0}
    attempt = bench.copy(binary("in/2024"), sink, read=MOVE, policy=policy)
    with zipfile.ZipFile(bench.data / "out/all.zip") as archive:
        assert sorted(archive.namelist()) == ["d.csv", "deep/e.csv"]
    assert "The archive is complete" in failure(attempt)


@pytest.mark.parametrize("sink", [binary("in"), binary("/in/./"), binary("in/2023", "c.csv")])
def test_a_source_is_never_its_own_sink(bench, sink):
    source = binary("in/2023") if sink["typeProperties"]["location"]["fileName"] else binary("in")
    assert "both a source and the sink" in failure(bench.copy(source, sink, read=MOVE))
    assert bench.files() == TREE


def test_a_move_refuses_a_path_that_came_out_empty(bench):
    source = binary("in/@{dataset().year}", parameters={"year": {"type": "String"}})
    assert "came out empty" in failure(bench.copy(source, binary("out"), read=MOVE, given={"year": ""}))
    assert bench.files() == TREE


@pytest.mark.parametrize(
    ("source", "sink", "settings", "expected"),
    [
        (binary("in", "z.csv"), binary("out"), {}, '"in/z.csv" in "Files" does not exist'),
        (binary("in", "*.csv"), binary("out"), {}, "use the activity's wildcard settings"),
        (binary("in"), binary("out", "one"), {}, "5 files and the sink is one"),
        (binary("in"), csv("out"), {}, "Make both Binary"),
        (csv("in"), csv("out"), {"read": MOVE}, "needs Binary datasets"),
        (csv("in"), csv("out", compressionCodec="lzo"), {}, '"lzo" is not supported'),
        (binary("in", compression={"type": "ZipDeflate"}), binary("out"), {}, "cannot be unpacked as Zip"),
        (csv("in") | {"type": "SapTableResource"}, csv("out"), {}, "type SapTableResource"),
        (csv("in"), csv("out", "a"), {"write": {"formatSettings": {"maxRowsPerFile": 2}}}, "no file name"),
        (csv("in"), csv("out"), {"logSettings": {"enableCopyActivityLog": True}}, "no linkedServiceName"),
        (csv("in"), csv("out"), {"preserve": ["ACL"]}, "preserve is not supported"),
        (
            csv("in"),
            csv("out"),
            {"read": {"storeSettings": {"prefix": "a", "wildcardFileName": "*"}}},
            "one way",
        ),
    ],
)
def test_what_cannot_be_done_fails_with_the_reason(bench, source, sink, settings, expected):
    assert expected in failure(bench.copy(source, sink, **settings))
    assert bench.files() == TREE


@pytest.fixture
def snapshot(tmp_path):
    datasets = {
        "Text": csv(container="raw"),
        "Objects": json_file(),
        "Table": {"type": "AzureSqlTable"},
        "Snowflake": {"type": "SnowflakeV2Table"},
    }
    resources = [
        Resource("dataset", f"{name}.json", b"", {"properties": each}) for name, each in datasets.items()
    ]
    return Snapshot(tmp_path, {resource.key: resource for resource in resources})


def test_choosing_datasets_fills_the_types_that_azure_needs(snapshot):
    definition = {
        "inputs": [reference("Text")],
        "outputs": [reference("Objects")],
        "typeProperties": {"source": {"type": "JsonSource", "storeSettings": {"recursive": False}}},
    }
    completed = Copy.complete(definition, snapshot)
    assert completed["typeProperties"] == {
        "source": {
            "type": "DelimitedTextSource",
            "storeSettings": {"type": "AzureBlobStorageReadSettings", "recursive": False},
            "formatSettings": {"type": "DelimitedTextReadSettings"},
        },
        "sink": {
            "type": "JsonSink",
            "storeSettings": {"type": "FileServerWriteSettings"},
            "formatSettings": {"type": "JsonWriteSettings"},
        },
    }
    assert Copy.complete(completed, snapshot) == completed
    assert definition["typeProperties"]["source"]["type"] == "JsonSource"


def test_a_new_mapping_gets_its_type(snapshot):
    completed = Copy.complete({"typeProperties": {"translator": {"mappings": []}}}, snapshot)
    assert completed == {"typeProperties": {"translator": {"type": "TabularTranslator", "mappings": []}}}


def test_the_other_activities_complete_their_types_too(snapshot):
    def complete(declaration, name):
        written = {"dataset": reference(name)}
        completed = declaration.complete({"typeProperties": written}, snapshot)["typeProperties"]
        return {key: value for key, value in completed.items() if key not in written}

    store = {"storeSettings": {"type": "FileServerReadSettings"}}
    assert complete(Delete, "Objects") == store
    assert complete(GetMetadata, "Objects") == store | {"formatSettings": {"type": "JsonReadSettings"}}
    assert complete(Lookup, "Table") == {"source": {"type": "AzureSqlSource"}}
    assert complete(Lookup, "Unknown") == {}


def test_an_alias_gets_its_own_connector_and_a_table_no_store(snapshot):
    definition = {"inputs": [reference("Snowflake")], "typeProperties": {"source": {"storeSettings": {}}}}
    assert Copy.complete(definition, snapshot)["typeProperties"] == {"source": {"type": "SnowflakeV2Source"}}


def test_older_sources_and_sinks_hold_their_settings_directly(bench):
    def legacy(folder, **settings):
        properties = {"folderPath": folder, "format": {"type": "TextFormat", **settings}}
        return binary() | {"type": "FileShare", "typeProperties": properties}

    source = legacy("in", skipLineCount=1) | {"structure": [{"name": "key"}]}
    read, write = {"type": "FileSystemSource", "recursive": False}, {"copyBehavior": "MergeFiles"}
    attempt = bench.copy(source, legacy("out", firstRowAsHeader=True), read=read, write=write)
    output(attempt)
    assert bench.files("out") == {f"Data.{attempt['activityRunId']}.csv": "key\r\n1\r\n2\r\n"}


def test_preserve_is_ignored_with_a_note_on_a_stand_in(bench):
    bench.environment = {"linkedServices": {"Files": "data"}}
    assert "preserve was ignored" in output(bench.copy(binary("in"), binary("out"), preserve=["ACL"]))["note"]
    assert bench.files("out") == bench.files("in")


def test_text_with_the_same_settings_keeps_its_bytes_and_counts_its_rows(tmp_path):
    text = "\ufeffid,note\r\n\r\n" + '007,"two\nlines"\n' * 100_000 + "8,last"
    bench = Workbench(tmp_path, {"in/a.csv": text})
    counts = output(bench.copy(csv("in", "a.csv"), csv("out", "a.csv")))
    assert bench.files("out") == {"a.csv": text}
    assert (counts["rowsRead"], counts["rowsCopied"]) == (100_001, 100_001)
    assert counts["dataRead"] == counts["dataWritten"] == len(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2\n1,2,3\n", "line 3"), ('a,b\n1,"open\n2,3\n', "line 2"), ("a;b\n1;2\n", "columnDelimiter")],
)
def test_text_with_the_same_settings_is_still_checked(tmp_path, text, cause):
    bench = Workbench(tmp_path, {"in/a.csv": text, "out/a.csv": "earlier"})
    message = failure(bench.copy(csv("in", "a.csv"), csv("out", "a.csv")))
    assert "in/a.csv" in message
    assert cause in message
    assert bench.files("out") == {"a.csv": "earlier"}

import json

import pytest

from runtime.authoring.renaming import rename
from runtime.documents.changes import NameTakenError, apply, inverse
from runtime.documents.folder import Folder
from runtime.documents.text import DocumentError
from tests.builders import (
    activity,
    execute,
    expression,
    fail,
    for_each,
    pipeline,
    set_variable,
    wait,
    write_factory,
    write_json,
)
from tests.runtime.documents import older_shapes
from tests.runtime.documents.files import files_in


def write_shop(root, child="Child", first="First", day="day", total="total", store="Store", raw="Raw"):
    """The same factory under any names. Its descriptions and texts only look like uses."""
    reading = expression(f"@concat('First', activity('{first}').status, pipeline().parameters.{day})")
    inner = set_variable("Set", total, reading, description="@variables('total')")
    activities = [
        wait(first),
        for_each("Loop", "@range(0, 1)", [inner], [first]),
        fail("Stop", f"day @{{variables('{total}')}}", {first: "Failed"}, state="Inactive"),
        fail("Unfinished", "@activity('First'"),
    ]
    target = {
        "pipelineReference": {"referenceName": child, "type": "PipelineReference"},
        "parameters": {day: 1},
    }
    older = json.dumps([older_shapes.PIPELINE, older_shapes.DATASETS, older_shapes.SERVICES])
    weblogs, datasets, services = json.loads(
        older.replace('"Store"', f'"{store}"').replace('"Raw"', f'"{raw}"')
    )
    write_factory(
        root,
        pipeline(child, activities, {day: "Int", "z": "Int"}, {total: "String", "day": "String"}),
        pipeline(
            "Parent", [execute("Child", child, **{day: "@pipeline().parameters.day", "z": 2})], {"day": "Int"}
        ),
        weblogs,
        dataset=datasets,
        linkedService=services,
        trigger=[{"name": "Daily", "properties": {"type": "ScheduleTrigger", "pipelines": [target]}}],
        environment={"linkedServices": {store: "data/store", "Other": "real"}},
    )
    expect = {"variables": {total: ""}, "activities": {first: {}}, "datasets": [{"dataset": raw}]}
    own = {"pipeline": child, "parameters": {day: 1}, "sql": {store: ""}, "expect": expect}
    write_json(root / ".pipeyard/tests/own.json", own)
    outer = {"pipeline": "Parent", "parameters": {"day": 1}, "pins": {f"Child/{first}[2]": {}, "First": {}}}
    write_json(root / ".pipeyard/tests/outer.json", outer)
    write_json(root / f".pipeyard/layout/{child}.json", {"positions": {first: {"x": 1, "y": 2}, "Loop": {}}})
    return root


@pytest.fixture
def folder(tmp_path):
    return Folder(write_shop(tmp_path / "shop"))


@pytest.mark.parametrize(
    ("kind", "old", "new", "role"),
    [
        ("pipeline", "Child", "Orders", "child"),
        ("pipeline", "child", "CHILD", "child"),
        ("dataset", "Raw", "Landed", "raw"),
        ("linkedService", "Store", "Lake", "store"),
        ("activity", "First", "Begin here", "first"),
        ("activity", "First", "first", "first"),
        ("parameter", "day", "date", "day"),
        ("parameter", "DAY", "Day", "day"),
        ("variable", "total", "sum", "total"),
    ],
)
def test_a_rename_gives_the_factory_that_had_the_new_name_all_along(folder, tmp_path, kind, old, new, role):
    before = files_in(folder.root)
    writes = apply(folder, rename(folder, kind, old, new, "Child"))
    assert files_in(folder.root) == files_in(write_shop(tmp_path / "expected", **{role: new}))
    apply(folder, inverse(writes))
    assert files_in(folder.root) == before


def test_a_name_that_needs_quoting_is_quoted(folder):
    apply(folder, rename(folder, "activity", "First", "Bob's", "Child"))
    apply(folder, rename(folder, "parameter", "day", "the day", "Child"))
    content = folder.get("pipeline", "Child").content.decode()
    assert "activity('Bob''s').status, pipeline().parameters['the day'])" in content


@pytest.mark.parametrize(
    ("kind", "old", "new", "error", "message"),
    [
        ("pipeline", "Child", "parent", NameTakenError, '"Parent"'),
        ("activity", "First", "set", NameTakenError, '"Set"'),
        ("parameter", "day", "Z", NameTakenError, '"z"'),
        ("linkedService", "Store", "Other", NameTakenError, "local.json"),
        ("pipeline", "Child", "../x", DocumentError, "must start with"),
        ("activity", "First", "a.b", DocumentError, "may not contain"),
        ("variable", "total", "", DocumentError, "empty"),
        ("pipeline", "Chld", "x", DocumentError, 'Did you mean "Child"'),
        ("activity", "Frist", "x", DocumentError, 'Did you mean "First"'),
        ("variable", "z", "x", DocumentError, 'no variable "z"'),
        ("layout", "Child", "x", DocumentError, "not a kind"),
    ],
)
def test_a_rename_that_cannot_be_made_says_why(folder, kind, old, new, error, message):
    with pytest.raises(error, match=message):
        rename(folder, kind, old, new, "Child")


@pytest.mark.parametrize(
    ("kind", "name"), [("pipeline", "Child"), ("activity", "First"), ("variable", "total")]
)
def test_the_same_name_changes_nothing(folder, kind, name):
    assert rename(folder, kind, name, name, "Child") == []


def test_positions_left_by_an_earlier_pipeline_give_way(folder):
    write_json(folder.root / ".pipeyard/layout/Orders.json", {"positions": {}})
    apply(folder, rename(folder, "pipeline", "Child", "Orders"))
    assert "First" in folder.get("layout", "Orders").document["positions"]


def test_a_resource_can_take_the_name_of_its_file(tmp_path):
    write_json(tmp_path / "pipeline/Orders.json", pipeline("Old", [execute("Again", "Old")]))
    folder = Folder(tmp_path)
    apply(folder, rename(folder, "pipeline", "Old", "Orders"))
    assert list(files_in(tmp_path)) == ["pipeline/Orders.json"]
    assert folder.get("pipeline", "Orders").document == pipeline("Orders", [execute("Again", "Orders")])


def test_renaming_one_of_two_namesakes_leaves_the_others_edges(tmp_path):
    def document(inner):
        loop = for_each("Loop", "@activity('A').output", [wait(inner), wait("B", after=[inner])], ["A"])
        return pipeline("P", [wait("A"), loop])

    folder = Folder(write_factory(tmp_path, document("A")))
    apply(folder, rename(folder, "activity", "A", "Inner", "P"))
    assert folder.get("pipeline", "P").document == document("Inner")


def write_flows(root, key="folder", login="user", stage="stage"):
    """A data flow's arguments stand under its streams' names, and `other` only shares the parameters' names."""

    def reference(name, type_):
        return {"referenceName": name, "type": f"{type_}Reference"}

    streams = {
        "sources": [
            {"name": name, "dataset": reference(name.title(), "Dataset")} for name in ("raw", "other")
        ],
        "sinks": [{"name": "out", "linkedService": reference("Lake", "LinkedService")}],
    }
    read = expression(f"@concat('stage', pipeline().globalParameters.{stage}, pipeline().parameters.stage)")
    call = reference("Clean", "DataFlow") | {
        "datasetParameters": {"raw": {key: read}, "other": {"folder": "x"}},
        "linkedServiceParameters": {"out": {"linkedService": {login: "me"}}},
    }
    shown = {
        "externalReferences": {"connection": f"@pipeline().globalParameters.{stage}"},
        "userProperties": [{"name": "stage", "value": f"on @{{pipeline().globalParameters['{stage}']}}"}],
    }
    return write_factory(
        root,
        pipeline("P", [activity("Flow", "ExecuteDataFlow", (), shown, dataflow=call)], {"stage": "String"}),
        dataflow=[{"name": "Clean", "properties": {"type": "MappingDataFlow", "typeProperties": streams}}],
        dataset=[
            {
                "name": name,
                "properties": {"parameters": {each: {}}, "typeProperties": {"path": f"@dataset().{each}"}},
            }
            for name, each in (("Raw", key), ("Other", "folder"))
        ],
        linkedService=[{"name": "Lake", "properties": {"parameters": {login: {}}}}],
        factory=[{"name": "Shop", "properties": {"globalParameters": {stage: {"value": "dev"}, "z": {}}}}],
        environment={"globalParameters": {stage: "local"}},
    )


@pytest.mark.parametrize(
    ("kind", "old", "inside", "role"),
    [
        ("parameter", "folder", ("Raw", "dataset"), "key"),
        ("parameter", "user", ("Lake", "linkedService"), "login"),
        ("globalParameter", "STAGE", (), "stage"),
    ],
)
def test_data_flow_arguments_and_global_parameters_follow(tmp_path, kind, old, inside, role):
    folder = Folder(write_flows(tmp_path / "shop"))
    apply(folder, rename(folder, kind, old, "fresh", *inside))
    assert files_in(folder.root) == files_in(write_flows(tmp_path / "expected", **{role: "fresh"}))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("stage", "Z", "already"), ("stage", "a-b", "only letters"), ("stag", "x", '"stage"')],
)
def test_a_global_parameter_needs_a_free_plain_name(tmp_path, old, new, message):
    with pytest.raises(DocumentError, match=message):
        rename(Folder(write_flows(tmp_path)), "globalParameter", old, new)

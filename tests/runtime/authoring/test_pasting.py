import json

import pytest

from runtime.authoring.catalog import catalog
from runtime.authoring.pasting import paste
from runtime.documents.resources import Resource
from runtime.documents.text import DocumentError
from tests.builders import (
    activity,
    append,
    expression,
    for_each,
    pipeline,
    returning,
    run,
    set_variable,
    until,
    wait,
)

BODY = ("typeProperties", "activities")


def pasted(target, copied, container=None, branch=(), limits="adf"):
    resource = Resource.parse("pipeline", "pipeline/P.json", json.dumps(target).encode())
    copied = copied if isinstance(copied, dict) else {"activities": copied}
    result = paste(resource, copied, catalog(limits), container, branch)
    assert resource.document == target
    return result


def names(result):
    return [each["name"] for each in result.activities]


def test_a_copy_reads_and_follows_its_own_activities(tmp_path):
    def chain(text):
        return [
            set_variable("Get", "first", text),
            for_each(
                "Loop",
                "@range(0, 1)",
                [append("Keep", "all", "@concat('Get ', activity('get').output.value)")],
                after=["GET"],
            ),
        ]

    target = pipeline("P", chain("old"), variables={"first": "String", "all": "Array"})
    result = pasted(target, chain("new"))
    assert names(result) == ["Get_copy1", "Loop_copy1"]
    assert result.activities[1]["dependsOn"][0]["activity"] == "Get_copy1"
    assert sorted(run(tmp_path, result.document)["variables"]["all"]) == ["Get new", "Get old"]


@pytest.mark.parametrize(
    ("present", "copied", "expected"),
    [
        (["A"], ["B"], ["B"]),
        (["a", "A_COPY1"], ["A"], ["A_copy2"]),
        (["A_copy1"], ["A_copy1"], ["A_copy2"]),
        (["A"], ["A", "A_copy1"], ["A_copy2", "A_copy1"]),
        ([], ["A", "a", ""], ["A", "a_copy1", "Wait_copy1"]),
        (["x" * 55], ["x" * 55], ["x" * 49 + "_copy1"]),
    ],
)
def test_names_become_unique_and_stay_legal(present, copied, expected):
    target = pipeline("P", [for_each("Loop", "@range(0, 1)", [wait(each) for each in present])])
    assert names(pasted(target, [wait(each) for each in copied])) == expected


def test_a_new_name_does_not_catch_a_read_of_what_was_left_behind():
    result = pasted(pipeline("P", [wait("A")]), [wait("A", "@activity('A_copy1').output.n")])
    assert names(result) == ["A_copy2"]


def test_only_edges_that_can_be_drawn_are_kept():
    target = pipeline("P", [wait("Here"), for_each("Loop", "@range(0, 1)", [wait("Inside")])])
    [copy] = pasted(target, [wait("B", after=["Here", "Inside", "Elsewhere"])]).activities
    assert [each["activity"] for each in copy["dependsOn"]] == ["Here"]


def test_only_what_is_needed_and_missing_is_declared():
    source = pipeline(
        "Source",
        [set_variable("Set", "note", "@concat(pipeline().parameters.region, pipeline().parameters.day)")],
        parameters={"Region": ("string", "east"), "day": ("string", "Monday"), "unused": "int"},
        variables={"note": ("String", "none"), "other": "Array"},
    )
    result = pasted(pipeline("P", [], parameters={"DAY": ("String", "Friday")}), source["properties"])
    assert result.document["properties"]["parameters"] == {
        "DAY": {"type": "String", "defaultValue": "Friday"},
        "Region": {"type": "string", "defaultValue": "east"},
    }
    assert result.declared["variables"] == {"note": {"type": "String", "defaultValue": "none"}}


def test_a_namesake_of_another_type_is_not_shared(tmp_path):
    source = pipeline(
        "Source",
        [
            append("Add", "x", "@pipeline().parameters.n"),
            set_variable("Count", "size", "@length(variables('x'))", ["Add"]),
        ],
        parameters={"n": ("int", 7)},
        variables={"x": "Array", "size": "Integer"},
    )
    target = pipeline("P", [], parameters={"n": ("string", "seven")}, variables={"x": ("String", "mine")})
    result = pasted(target, source["properties"])
    assert run(tmp_path, result.document)["variables"] == {"x": "mine", "x_copy1": [7], "size": 1}


def test_bare_activities_get_the_declarations_that_their_use_implies():
    copied = [
        append("Add", "list", "@variables('list')"),
        set_variable("Flag", "flag", True),
        set_variable("Text", "text", "@concat(pipeline().parameters.p, pipeline().parameters?.maybe)"),
        returning("Return", answer="@1"),
        wait("Broken", "@oops("),
    ]
    assert pasted(pipeline("P", []), copied).declared == {
        "parameters": {"p": {"type": "String"}},
        "variables": {"list": {"type": "Array"}, "flag": {"type": "Boolean"}, "text": {"type": "String"}},
    }


def test_nesting_is_checked_at_every_depth_unless_it_does_not_apply():
    check = activity("Check", "IfCondition", expression=expression("@true"))
    target = pipeline("P", [for_each("Loop", "@range(0, 1)", [check])])
    loop = until("Again", "@true", [wait("Pause")])
    true = ("typeProperties", "ifTrueActivities")
    assert "Until inside ForEach" in pasted(target, [loop], "Loop", BODY).refusal
    holder = check | {"name": "Holder", "typeProperties": {"ifTrueActivities": [loop]}}
    assert "Until inside ForEach" in pasted(target, [holder], "Loop", BODY).refusal
    assert pasted(target, [loop], "Loop", BODY, "relaxed").refusal is None
    assert pasted(target, [loop | {"state": "Inactive"}], "Check", true).refusal is None
    [outer] = pasted(target, [wait("W")], "Check", true).document["properties"]["activities"]
    assert outer["typeProperties"]["activities"][0]["typeProperties"]["ifTrueActivities"] == [wait("W")]


@pytest.mark.parametrize("copied", [[], [7], [{"name": "A"}], {"activities": "x"}])
def test_what_is_no_activity_is_refused(copied):
    with pytest.raises(DocumentError, match="nothing to paste"):
        pasted(pipeline("P", []), copied)


@pytest.mark.parametrize(("container", "branch"), [("Gone", BODY), ("A", BODY), ("A", ("name",))])
def test_what_is_no_branch_is_refused(container, branch):
    with pytest.raises(DocumentError, match="no container"):
        pasted(pipeline("P", [wait("A")]), [wait("B")], container, branch)


def test_a_secure_parameter_is_not_shared_with_a_plain_one_of_its_name():
    copied = pipeline("", [wait("Use", expression("@pipeline().parameters.pin"))], {"pin": "SecureString"})
    result = pasted(pipeline("P", [], {"pin": "String"}), copied["properties"])
    assert result.declared == {"parameters": {"pin_copy1": {"type": "SecureString"}}}
    assert "parameters.pin_copy1" in json.dumps(result.activities)


def test_a_variable_that_is_appended_to_is_an_array_whatever_sets_it_later():
    copied = [append("Add", "rows", "a"), set_variable("Reset", "rows", expression("@json('[]')"))]
    assert pasted(pipeline("P", []), copied).declared == {"variables": {"rows": {"type": "Array"}}}

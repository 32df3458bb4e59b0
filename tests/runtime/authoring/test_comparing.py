import json

from runtime.authoring.comparing import compare_pipelines
from runtime.documents.pipelines import top_level, walk
from runtime.documents.resources import Resource
from tests.builders import activity, expression, fail, for_each, pipeline, wait, web


def resource(document):
    return Resource.parse("pipeline", "pipeline/Main.json", json.dumps(document).encode())


def compare(before, after, positions=None):
    documents = (pipeline("Main", each) if isinstance(each, list) else each for each in (before, after))
    return compare_pipelines(*map(resource, documents), positions or {})


def changes(comparison):
    return {each["name"]: each["change"] for each in comparison["activities"]}


def fields(comparison, name):
    [found] = (each["fields"] for each in comparison["activities"] if each["name"] == name)
    return [tuple(each.values()) for each in found]


def edges(comparison):
    return {tuple(each.values()) for each in comparison["edges"]}


def drawn(comparison):
    """Each drawn activity's container."""
    return {
        each.name: each.parent and each.parent.name
        for each in walk(top_level(resource(comparison["document"])))
    }


def switch(**cases):
    return activity(
        "Pick", "Switch", on="x", cases=[{"value": key, "activities": each} for key, each in cases.items()]
    )


def test_the_order_of_activities_and_of_keys_is_no_change():
    found = compare(
        [wait("A"), wait("B", 1, ["A"])], [dict(reversed(wait("B", 1, ["a"]).items())), wait("A")]
    )
    assert (found["activities"], found["edges"], found["settings"]) == ([], [], [])


def test_changes_inside_containers_are_found_and_what_was_removed_is_drawn_where_it_was():
    before = [
        for_each("Loop", "@x", [wait("A"), fail("Old", after=["A"])]),
        for_each("Gone", "@y", [wait("C")]),
    ]
    after = [for_each("Loop", "@x", [wait("A", 5), web("New", after={"A": ["Failed", "Skipped"]})])]
    found = compare(before, after)
    assert changes(found) == {
        "A": "changed",
        "New": "added",
        "Old": "removed",
        "Gone": "removed",
        "C": "removed",
    }
    assert fields(found, "A") == [("Wait time (seconds)", "0", "5")]
    assert ("Fail message", "It broke", None) in fields(found, "Old")
    assert edges(found) == {
        ("A", "New", "Failed", "added"), ("A", "New", "Skipped", "added"), ("A", "Old", "Succeeded", "removed"),
    }  # fmt: skip
    assert drawn(found) == {
        "Loop": None,
        "A": "Loop",
        "New": "Loop",
        "Old": "Loop",
        "Gone": None,
        "C": "Gone",
    }


def test_a_renamed_activity_is_one_change_and_keeps_its_edges():
    found = compare([wait("A"), wait("B", 1, ["A"])], [wait("First"), wait("B", 1, ["First"])])
    assert (changes(found), fields(found, "First"), edges(found)) == (
        {"First": "changed"},
        [("name", "A", "First")],
        set(),
    )


def test_an_activity_that_moved_into_a_container_says_so():
    found = compare([wait("A")], [for_each("Loop", "@x", [wait("A")])])
    assert fields(found, "A") == [("Inside", "The pipeline", "Loop")]


def test_cases_go_by_their_values():
    found = compare([switch(a=[wait("A")], b=[wait("B", 1)])], [switch(b=[wait("B", 1)])])
    assert changes(found) == {"Pick": "changed", "A": "removed"}
    cases = found["document"]["properties"]["activities"][0]["typeProperties"]["cases"]
    assert {case["value"]: case["activities"][0]["name"] for case in cases} == {"a": "A", "b": "B"}


def test_a_name_that_another_type_has_taken_is_drawn_twice():
    found = compare([for_each("A", "@x", [wait("B")])], [wait("A", 1)])
    assert changes(found) == {"A": "added", "A (2)": "removed", "B": "removed"}
    assert drawn(found)["B"] == "A (2)"


def test_values_are_shown_as_written_and_lists_are_aligned():
    before = activity("A", "Other", n=1, flag=1, query=expression("@a"), text="t", rows=["b", "c", "d"])
    after = activity(
        "A", "Other", n="1", flag=True, query=expression("@b"), text=expression("@t"), rows=[*"abc"]
    )
    assert fields(compare([before], [after]), "A") == [
        ("n", "1", '"1"'), ("flag", "1", "true"), ("query", "@a", "@b"), ("text", "t", "@t"),
        ("rows[0]", None, "a"), ("rows[2]", "d", None),
    ]  # fmt: skip


def test_parameters_variables_and_settings_are_listed():
    after = pipeline("Main", [], {"day": ("Int", 2)})
    after["properties"]["concurrency"] = 1
    found = compare(pipeline("Main", [], {"day": ("Int", 1)}, {"v": "String"}), after)
    assert found["parameters"] == [{"label": "day.defaultValue", "before": "1", "after": "2"}]
    assert found["variables"] == [{"label": "v", "before": '{"type": "String"}', "after": None}]
    assert found["settings"] == [{"label": "concurrency", "before": None, "after": "1"}]


def test_only_a_list_that_lost_an_activity_loses_its_positions():
    before, after = ([for_each("Loop", "@x", inner)] for inner in ([wait("A"), fail("B")], [wait("A")]))
    assert list(compare(before, after, {"Loop": {"x": 1}, "A": {"x": 2}})["positions"]) == ["Loop"]


def test_malformed_activities_are_compared_too():
    odd = [
        {}, {}, 7, {"name": "S", "typeProperties": {"cases": None, "activities": 3}, "dependsOn": [1]},
        {"name": "T", "typeProperties": {"cases": [1, {"activities": [{"name": "t"}]}]}}, {"typeProperties": []},
    ]  # fmt: skip
    assert set(changes(compare(odd, [])).values()) == {"removed"}
    assert len(drawn(compare([], odd))) == 6
    assert compare(odd, odd)["activities"] == []

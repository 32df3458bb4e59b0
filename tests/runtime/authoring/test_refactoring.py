"""What each refactoring writes and why it refuses. That runs stay the same is tested on random pipelines."""

import json

import pytest

from runtime import Factory
from runtime.authoring.refactoring.draft import Selection
from runtime.authoring.refactoring.extracting import extract
from runtime.authoring.refactoring.gates import run_only_if, run_when_any
from runtime.authoring.refactoring.wrapping import wrap
from runtime.authoring.renaming import rename
from runtime.documents.changes import apply, inverse
from runtime.documents.folder import Folder
from runtime.documents.text import DocumentError
from tests.builders import (
    activity,
    append,
    attempt,
    execute,
    expression,
    fail,
    for_each,
    pipeline,
    returning,
    set_variable,
    statuses,
    wait,
    web,
    write_factory,
    write_json,
)
from tests.runtime.authoring.running import run_with_children
from tests.runtime.documents.files import files_in

VARIABLES = {"v": "String", "w": "String", "rows": "Array"}
SECURE = {"secureOutput": True}


def value(name, source, after=(), **beside):
    items, condition = expression(f"@createArray({source})"), expression("@true")
    return activity(name, "Filter", after, beside, items=items, condition=condition)


def when(name, activities, after=()):
    return activity(name, "IfCondition", after, expression=expression("@true"), ifTrueActivities=activities)


class Shop:
    def __init__(self, root, activities, *others, parameters=None, **factory):
        main = pipeline("Main", activities, parameters, VARIABLES)
        self.folder = Folder(write_factory(root, main, *others, **factory))

    def select(self, *names, **more):
        return Selection(self.folder, "Main", names, **more)

    def accept(self, refactoring):
        return apply(self.folder, refactoring.changes)

    def properties(self, name="Main"):
        return self.folder.get("pipeline", name).properties

    def activities(self, name="Main"):
        return {each["name"]: each for each in self.properties(name)["activities"]}

    def positions(self, name="Main"):
        positions = self.folder.get("layout", name).document["positions"]
        return {key: (each["x"], each["y"]) for key, each in positions.items()}

    def run(self, **parameters):
        return Factory.open(self.folder.root).run("Main", parameters)


def chain(*names):
    return [wait(name, after=names[max(index - 1, 0) : index]) for index, name in enumerate(names)]


def row(*names):
    return {name: {"x": 272 * index, "y": 0} for index, name in enumerate(names)}


def test_a_container_takes_over_the_edges_and_the_place(tmp_path):
    shop = Shop(tmp_path, chain("A", "B", "C", "D"))
    write_json(tmp_path / ".pipeyard/layout/Main.json", {"positions": {"A": {"x": 0, "y": 0}}})
    before = files_in(tmp_path)
    writes = shop.accept(
        wrap(shop.select("B", "C", positions=row("A", "B", "C", "D")), "ForEach", "Each", "@range(0, 2)")
    )
    found = shop.activities()
    assert list(found) == ["A", "Each", "D"]
    assert found["Each"]["dependsOn"] == wait("", after=["A"])["dependsOn"]
    assert found["Each"]["typeProperties"]["activities"] == chain("B", "C")
    assert found["D"] == wait("D", after=["Each"])
    assert [shop.positions()[name] for name in found] == [(0, 0), (272, 0), (544, 0)]
    assert [each["activityName"] for each in shop.run()["activityRuns"]].count("C") == 2
    apply(shop.folder, inverse(writes))
    assert files_in(tmp_path) == before


def test_a_taller_node_pushes_down_what_it_would_cover(tmp_path):
    shop = Shop(tmp_path, [wait(name) for name in "ABCD"])
    spots = {"A": (0, 0), "B": (10, 104), "C": (0, 208), "D": (272, 104)}
    positions = {name: {"x": x, "y": y} for name, (x, y) in spots.items()}
    shop.accept(wrap(shop.select("A", positions=positions), "IfCondition"))
    assert shop.positions() == spots | {"If Condition": (0, 0), "B": (10, 172), "C": (0, 276)}


def test_a_child_gets_what_it_reads_and_gives_back_what_is_read_later(tmp_path):
    inner = "activity('It''s first').output.Value[0], variables('v'), parameters('day'), 'variables(''w'')'"
    activities = [
        value("It's first", "1"),
        value("Middle", f"{inner}, pipeline().RunId, pipeline().DataFactory", ["It's first"]),
        value("Last", "activity('Middle').output.Value[2]", ["Middle"]),
    ]
    shop = Shop(tmp_path, activities, parameters={"day": "Int", "unused": "String"})
    shop.accept(extract(shop.select("Middle"), "Child"))
    types = {"day": "Int", "It_s_first_output": "object", "v": "string", "RunId": "string"}
    assert shop.properties("Child")["parameters"] == {name: {"type": each} for name, each in types.items()}
    assert list(shop.activities("Child")) == ["Middle", "Return"]
    assert shop.activities("Child")["Middle"]["typeProperties"]["items"]["value"] == (
        "@createArray(pipeline().parameters.It_s_first_output.Value[0], pipeline().parameters.v, parameters('day'), "
        "'variables(''w'')', pipeline().parameters.RunId, pipeline().DataFactory)"
    )
    assert attempt(shop.run(day=7), "Last")["output"]["Value"] == [7]


def test_an_output_that_is_absent_fails_nothing_that_would_not_have_read_it(tmp_path):
    activities = [
        wait("A"),
        wait("Spare", after={"A": "Failed"}),
        wait("Go on", after={"Spare": ["Succeeded", "Skipped"]}),
        value("Handle", "activity('Spare').output", {"Go on": "Failed"}),
    ]
    shop = Shop(tmp_path, activities)
    shop.accept(extract(shop.select("Go on", "Handle"), "Child"))
    assert shop.run()["status"] == "Succeeded"


def test_pipeline_tests_follow_an_extraction_and_renames(tmp_path):
    note = append("Note", "rows", "@concat(activity('Ask').output.n, pipeline().parameters.unit)", ["Ask"])
    loop = for_each("Each", "@range(0, 2)", [web("Ask"), note], isSequential=True)
    shop = Shop(tmp_path, [loop], parameters={"unit": "String"})
    test = {
        "pipeline": "Main",
        "parameters": {"unit": "kg"},
        "pins": {"Ask[1]": {"output": {"n": 1}}, "ask[2]": {"output": {"n": 2}}},
        "expect": {"variables": {"rows": ["1kg", "2kg"]}, "activities": {"Ask": {"count": 2}}},
    }
    write_json(tmp_path / ".pipeyard/tests/weights.json", test)
    shop.accept(extract(shop.select("Ask"), "Child"))
    for renaming in [
        ("activity", "Ask", "Query", "Child"),
        ("activity", "Run Child", "Call", "Main"),
        ("parameter", "unit", "suffix", "Main"),
        ("variable", "rows", "weights", "Main"),
        ("pipeline", "Main", "Weigh"),
    ]:
        apply(shop.folder, rename(shop.folder, *renaming))
    assert list(shop.folder.get("test", "weights").document["pins"]) == ["Call[1]/Query", "Call[2]/Query"]
    Factory.open(tmp_path).test("weights").check()


def test_secure_values_cross_only_as_secure_strings(tmp_path):
    activities = [
        set_variable("Token", "v", "@concat('hush', '-token')", policy=SECURE | {"secureInput": True}),
        value("Use", "activity('Token').output.value, variables('v'), pipeline().parameters.key", ["Token"]),
        fail("Unless intact", after={"Check": "Failed"}),
        value("Check", "div(1, if(equals(activity('Use').output.Value[0], variables('v')), 1, 0))", ["Use"]),
    ]
    shop = Shop(tmp_path, activities, parameters={"key": ("SecureString", "hush-key")})
    shop.accept(extract(shop.select("Use", "Check", "Unless intact"), "Child"))
    declared = shop.properties("Child")["parameters"]
    assert {name: each["type"].lower() for name, each in declared.items()} == dict.fromkeys(
        ["key", "Token_output", "v"], "securestring"
    )
    assert "hush" not in json.dumps(shop.properties("Child"))
    assert shop.activities()["Run Child"]["policy"] == {"secureInput": True}
    run, attempts = run_with_children(Factory.open(tmp_path), "Main", {})
    assert run["status"] == "Succeeded"
    assert "Check" in [each["activityName"] for each in attempts]
    assert "hush" not in json.dumps([run, attempts])


def test_a_scratch_variable_of_a_parallel_loop_becomes_the_childs_own(tmp_path):
    body = [
        set_variable("Keep", "v", "@item().name"),
        wait("Pause", 0.01, ["Keep"]),
        value("Use", "variables('v')", ["Pause"]),
        append("Collect", "rows", "@activity('Use').output.Value[0]", ["Use"]),
    ]
    shop = Shop(tmp_path, [for_each("Each", """@json('[{"name": "a"}, {"name": "b"}]')""", body)])
    shop.accept(extract(shop.select("Keep", "Pause", "Use"), "Child"))
    assert shop.properties("Child")["parameters"] == {"item": {"type": "object"}}
    variables = shop.run()["variables"]
    assert "v" not in variables
    assert sorted(variables["rows"]) == ["a", "b"]


def test_what_may_not_be_nested_goes_straight_to_a_child(tmp_path):
    shop = Shop(tmp_path, [for_each("Outer", "@createArray(2, 3)", [])])
    inner = for_each("Inner", "@range(0, item())", [append("Add", "seen", "@item()")], isSequential=True)
    new = {"activities": [inner], "variables": {"seen": {"type": "Array"}}}
    into = ("properties", "activities", 0, "typeProperties", "activities")
    with pytest.raises(DocumentError, match="make the loop sequential"):
        extract(shop.select("Inner", new=new, into=into), "Child")
    shop = Shop(tmp_path, [for_each("Outer", "@createArray(2, 3)", [], isSequential=True)])
    shop.accept(extract(shop.select("Inner", new=new, into=into), "Child"))
    assert shop.run()["variables"]["seen"] == [0, 1, 0, 1, 2]


def test_a_loop_that_is_moved_into_a_loop_goes_to_a_child_without_its_edges(tmp_path):
    inner = for_each("Inner", "@range(0, 2)", [append("Keep", "rows", "@item()")], ["A"], isSequential=True)
    outer = for_each("Outer", "@range(0, 2)", [], isSequential=True)
    shop = Shop(tmp_path, [wait("A"), inner, wait("B", after=["A", "Inner"]), outer])
    into = ("properties", "activities", 3, "typeProperties", "activities")
    shop.accept(extract(shop.select("Inner", into=into), "Child"))
    top = shop.activities()
    assert list(top) == ["A", "B", "Outer"]
    assert top["B"] == wait("B", after=["A"])
    run = shop.run()
    assert run["status"] == "Succeeded"
    assert run["variables"]["rows"] == [0, 1, 0, 1]


def test_a_false_condition_skips_what_follows_and_leaves_the_run_green(tmp_path):
    shop = Shop(
        tmp_path, [*chain("A", "B", "C"), wait("Else", after={"B": "Skipped"})], parameters={"go": "Bool"}
    )
    shop.accept(run_only_if(shop.select("B"), "@pipeline().parameters.go"))
    for go, ran, passed_over in [(True, "BC", ["Else"]), (False, ["Else"], "BC")]:
        run = shop.run(go=go)
        assert run["status"] == "Succeeded"
        assert (
            statuses(run).items()
            >= (dict.fromkeys(ran, "Succeeded") | dict.fromkeys(passed_over, "Skipped")).items()
        )


def test_a_gate_on_the_end_of_a_path_is_a_plain_if(tmp_path):
    shop = Shop(tmp_path, chain("A", "B"))
    shop.accept(run_only_if(shop.select("B"), "@false"))
    assert statuses(shop.run()) == {"A": "Succeeded", "Only if for B": "Succeeded"}


@pytest.mark.parametrize(("keep", "status"), [(True, "Failed"), (False, "Succeeded")])
def test_one_handler_for_either_failure(tmp_path, keep, status):
    shop = Shop(tmp_path, [wait("A"), fail("B"), wait("Alert", after={"A": "Failed", "B": "Failed"})])
    shop.accept(run_when_any(shop.select("Alert"), {"A": ["Failed"], "B": ["Failed"]}, keep_failures=keep))
    run = shop.run()
    assert (run["status"], statuses(run)["Alert"]) == (status, "Succeeded")


@pytest.mark.parametrize("step", [1, -1])
def test_both_gates_hold_in_either_order(tmp_path, step):
    activities = [wait("A"), fail("B"), wait("X", after=["A", "B"]), wait("Y", after=["X"])]
    shop = Shop(tmp_path, activities, parameters={"go": "Bool"})
    for gate in [only_if("@pipeline().parameters.go"), any_of(A=["Succeeded"], B=["Succeeded"])][::step]:
        shop.accept(gate(shop.select("X")))
    assert [statuses(shop.run(go=go))["Y"] for go in (True, False)] == ["Succeeded", "Skipped"]


def test_what_is_added_draws_no_advice(tmp_path):
    last = set_variable("Y", "v", "@activity('X').Status", ["X"])
    shop = Shop(tmp_path, [wait("A"), wait("B"), wait("X", after=["A", "B"]), last, wait("Z", after=["Y"])])
    shop.accept(any_of(A=["Succeeded"], B=["Succeeded"])(shop.select("X")))
    shop.accept(run_only_if(shop.select("X"), "@true"))
    shop.accept(extract(shop.select("Y"), "Child"))
    assert [str(each) for each in Factory.open(tmp_path).validate()] == []


def wrapping(type_="IfCondition", **options):
    return lambda selection: wrap(selection, type_, **options)


def extracting(name="Child"):
    return lambda selection: extract(selection, name)


def any_of(**conditions):
    return lambda selection: run_when_any(selection, conditions)


def only_if(condition):
    return lambda selection: run_only_if(selection, condition)


HANDLED = [*chain("A", "B"), wait("H", after={"B": "Failed"})]
READ_LATER = [wait("A"), value("B", "activity('A').Status", ["A"])]
READ_IF_SKIPPED = [*chain("A", "B"), value("C", "activity('B').Status", {"B": "Skipped"})]
RACE = [set_variable("A", "v", "x"), value("B", "variables('v')")]


@pytest.mark.parametrize(
    ("activities", "selected", "refactor", "reason"),
    [
        (HANDLED, "AB", wrapping(), 'If "A" fails, "H" would run. Now it does not. Select "H" too'),
        (HANDLED, "AH", extracting(), 'comes before and waits for "B". Select that too'),
        (
            [*chain("A", "B"), wait("C")],
            "BC",
            extracting(),
            'If "A" fails, "C" would be skipped.* select "A" too',
        ),
        (
            [wait("A"), wait("B"), wait("C", after=["A"])],
            "AB",
            wrapping(),
            'If "B" fails, "C" would be skipped',
        ),
        (
            READ_IF_SKIPPED,
            "B",
            wrapping(),
            'If "A" fails, "C" would read "B" although "If Condition" was skipped',
        ),
        (READ_LATER, "A", wrapping("ForEach"), "nothing outside a ForEach can read"),
        ([when("A", [wait("B")])], "A", wrapping("Switch"), 'not allow "A" inside Switch. Extract'),
        ([when("A", [wait("B")])], "B", wrapping("Until"), 'not allow Until inside "A". Extract'),
        ([when("A", [wait("B")])], "AB", wrapping(), "different containers"),
        (HANDLED, "A", wrapping(name="b"), "already called"),
        (HANDLED, "A", wrapping(name="a/b"), "may not contain /"),
        (HANDLED, "A", wrapping(expression="@variables('x')"), 'no variable "x"'),
        (HANDLED, "A", wrapping("Wait"), "none of ForEach"),
        (HANDLED, "", wrapping(), "Select one or more"),
        (HANDLED, "Z", wrapping(), 'no activity "Z"'),
        ([wait("A"), wait("a")], "A", wrapping(), "Two activities are called"),
        ([wait("A", after=["B"]), wait("B", after=["A"])], "A", wrapping(), "wait for each other"),
        ([wait("A", after=["Gone"])], "A", wrapping(), 'on "Gone" is wrong'),
        ([wait("A"), *chain(*(f"n{n}" for n in range(119)))], "A", wrapping(), "121 activities"),
        (HANDLED, "A", extracting("main"), "already a pipeline"),
        (HANDLED, "A", extracting("a:b"), "may not contain :"),
        (RACE, "A", extracting(), 'share the variable "v" and may run at the same time'),
        (RACE, "B", extracting(), 'share the variable "v" and may run at the same time'),
        ([returning("A", x="@1")], "A", extracting(), "sets what this pipeline returns"),
        ([value("A", "variables(concat('v'))")], "A", extracting(), "only a run can tell"),
        ([value("A", "pipeline().parameters")], "A", extracting(), "only a run can tell"),
        (
            [execute("A", "Logs")],
            "A",
            extracting(),
            "TriggeredByPipelineName would then mean the new pipeline",
        ),
        (
            [web("A", policy=SECURE), value("B", "body('A')", ["A"])],
            "A",
            extracting(),
            "would show a secure value",
        ),
        (
            [when("I", [wait("A")]), value("B", "activity('A').Status", ["I"])],
            "B",
            extracting(),
            'inside "I" and may have no result',
        ),
        (HANDLED, "H", any_of(A=["Failed"]), "two or more"),
        (HANDLED, "B", any_of(A=["Failed"], H=["Failed"]), '"H" cannot end before "B" starts'),
        (HANDLED, "H", any_of(A=["Completed", "Skipped"], B=["Failed"]), "always ends in one of those ways"),
        (HANDLED, "H", any_of(A=[], B=["Failed"]), 'Choose how "A" must end'),
        (HANDLED, "H", any_of(A=["Done"], B=["Failed"]), '"Done" is none of'),
        (HANDLED, "AB", only_if("@true"), "for one activity"),
        (HANDLED, "B", only_if("yes"), "must be an expression"),
        (HANDLED, "B", only_if("@true), 1, 1"), "The condition is wrong"),
        (HANDLED, "B", only_if("@equals(activity('H').Status, '')"), '"H" may not have ended'),
    ],
)
def test_a_refusal_gives_the_reason(tmp_path, activities, selected, refactor, reason):
    logs = pipeline("Logs", [value("Log", "pipeline()?.TriggeredByPipelineName")])
    with pytest.raises(DocumentError, match=reason):
        refactor(Shop(tmp_path, activities, logs).select(*selected))


def test_relaxed_limits_allow_any_nesting_that_leaves_item_alone(tmp_path):
    shop = Shop(
        tmp_path,
        [for_each("Each", "@range(0, 2)", [value("A", "item()"), value("B", "1")])],
        limits="relaxed",
    )
    with pytest.raises(DocumentError, match="would become the new loop's"):
        wrap(shop.select("A"), "ForEach")
    shop.accept(wrap(shop.select("B"), "ForEach"))
    assert shop.run()["status"] == "Succeeded"


def test_an_error_that_was_there_does_not_stand_in_the_way(tmp_path):
    shop = Shop(tmp_path, [activity("Unfinished", "ForEach"), wait("B")])
    shop.accept(extract(shop.select("Unfinished"), "Child"))
    assert list(shop.activities("Child")) == ["Unfinished"]

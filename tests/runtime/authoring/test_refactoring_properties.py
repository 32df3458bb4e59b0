"""Refactorings of seeded random pipelines, run before and after under several combinations of failures."""

import contextlib
import json
import random
from collections import Counter, defaultdict

import pytest

from runtime import Factory
from runtime.authoring.refactoring.draft import Selection
from runtime.authoring.refactoring.extracting import extract
from runtime.authoring.refactoring.gates import run_only_if, run_when_any
from runtime.authoring.refactoring.refusal import RefusalError
from runtime.authoring.refactoring.wrapping import CONTAINERS, wrap
from runtime.authoring.renaming import rename
from runtime.documents.changes import apply
from tests.builders import activity, execute, expression, pipeline, write_factory, write_json
from tests.runtime.authoring.generated import CONDITIONS, PARAMETERS, VARIABLES, Generator
from tests.runtime.authoring.running import run_with_children

SEEDS = range(150)
RUNS_EACH = 3


class Case:
    def __init__(self, root, seed):
        self.seed, self.rng = seed, random.Random(seed)
        self.generated = Generator(self.rng)
        self.factory = Factory.open(write_factory(root / str(seed), self.generated.document))
        lists = self.generated.lists
        self.container, self.siblings = self.rng.choice([lists[-1], self.rng.choice(lists)])
        self.originals = {each["name"]: each for _, graph in lists for each in graph}
        self.arguments = [self.generated.arguments() for _ in range(RUNS_EACH)]

    def select(self, *names):
        return Selection(self.factory.folder, "Main", names)

    def some(self):
        start, count = self.rng.randrange(len(self.siblings)), self.rng.choice([1, 2, 2, 3, 4, 8])
        start = min(start, max(0, len(self.siblings) - count))
        return self.select(*(each["name"] for each in self.siblings[start : start + count]))

    def accept(self, refactoring):
        for change in refactoring.changes:
            write_json(self.factory.folder.root / f"pipeline/{change.name}.json", change.document)
        assert [str(each) for each in self.factory.validate() if each.severity == "error"] == [], (
            f"seed {self.seed}"
        )

    def runs(self):
        """Each run, with the records of the original activities in whichever pipeline they now are."""
        for arguments in self.arguments:
            run, attempts = run_with_children(self.factory, "Main", arguments)
            yield run, [each for each in attempts if each["activityName"] in self.originals]


def results(run, attempts):
    """What is skipped inside a skipped container has no record, so only what did start is compared."""

    def text(value):
        return json.dumps(value).replace(run["runId"], "this run")

    started = (each for each in attempts if each["status"] != "Skipped")
    seen = Counter(
        (each["activityName"], each["status"], text([each["input"], each["output"]])) for each in started
    )
    return run["status"], text(run["variables"]), seen


def wrapping(case, selection):
    """In the first container that may hold the selection, since the nesting rules alone bar many."""
    *others, last = case.rng.sample(CONTAINERS, len(CONTAINERS))
    for container in others:
        with contextlib.suppress(RefusalError):
            return wrap(selection, container.type)
    return wrap(selection, last.type)


def extracting(case, selection):
    return extract(selection, "Child")


@pytest.mark.parametrize(("refactor", "least_share"), [(wrapping, 0.3), (extracting, 0.6)])
def test_the_results_stay_the_same_unless_it_refuses(tmp_path, refactor, least_share):
    sizes, statuses = Counter(), set()
    for seed in SEEDS:
        case = Case(tmp_path, seed)
        selection = case.some()
        try:
            refactoring = refactor(case, selection)
        except RefusalError:
            continue
        before = [results(*each) for each in case.runs()]
        case.accept(refactoring)
        assert [results(*each) for each in case.runs()] == before, f"seed {seed}"
        sizes[len(selection.activities) > 1] += 1
        statuses.update(status for status, _, _ in before)
    assert sizes.total() >= least_share * len(SEEDS)
    assert sizes[True] >= sizes.total() / 3
    assert statuses == {"Succeeded", "Failed"}


@pytest.mark.parametrize("kind", ["activity", "parameter", "variable"])
def test_renaming_changes_only_the_name(tmp_path, kind):
    for seed in SEEDS[:20]:
        case = Case(tmp_path, seed)
        before = [results(*each) for each in case.runs()]
        known = {"activity": case.originals, "parameter": PARAMETERS, "variable": VARIABLES}
        old = case.rng.choice(sorted(known[kind]))
        # As long as a variable's name, which shows in outputs whose length some activities take.
        new = "Z' " + old[3:].replace(" ", "-") + "Z" * (kind != "variable")
        apply(case.factory.folder, rename(case.factory.folder, kind, old, new, "Main"))
        case.originals[new] = None
        if kind == "parameter":
            case.arguments = [
                {new if key == old else key: each[key] for key in each} for each in case.arguments
            ]
        after = [results(*json.loads(json.dumps(each).replace(new, old))) for each in case.runs()]
        assert after == before, f"seed {seed}"


@pytest.mark.parametrize(
    ("kind", "old", "owner"),
    [
        ("pipeline", "Child", ()),
        ("dataset", "Rows", ()),
        ("linkedService", "Disk", ()),
        ("globalParameter", "stage", ()),
        ("parameter", "file", ("Child", "pipeline")),
        ("parameter", "file", ("Rows", "dataset")),
    ],
)
def test_a_rename_across_files_leaves_what_a_run_reads(tmp_path, kind, old, owner):
    rows = {"referenceName": "ROWS", "type": "DatasetReference"}
    rows["parameters"] = {"File": "@{pipeline().parameters.FILE}.csv"}
    read = activity("Read", "Lookup", source={"type": "DelimitedTextSource"}, dataset=rows)
    location = {"type": "FileServerLocation", "fileName": expression("@dataset().file")}
    dataset = {
        "type": "DelimitedText",
        "linkedServiceName": {"referenceName": "disk", "type": "LinkedServiceReference"},
        "parameters": {"file": {"type": "String", "defaultValue": "absent.csv"}},
        "typeProperties": {"location": location, "firstRowAsHeader": True},
    }
    main = pipeline("Main", [execute("Call", "child", file="@pipeline().globalParameters.stage")])
    write_factory(
        tmp_path,
        main,
        pipeline("Child", [read], {"file": ("String", "absent")}),
        dataset=[{"name": "Rows", "properties": dataset}],
        linkedService=[{"name": "Disk", "properties": {"type": "FileServer", "typeProperties": {}}}],
        environment={"linkedServices": {"Disk": "data"}, "globalParameters": {"stage": "test"}},
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/test.csv").write_text("id\n7\n")
    factory = Factory.open(tmp_path)
    assert apply(factory.folder, rename(factory.folder, kind, old, "Other", *owner))
    run, attempts = run_with_children(factory, "Main", {})
    assert run["status"] == "Succeeded", run["message"]
    assert [each["output"]["firstRow"] for each in attempts if each["activityName"] == "Read"] == [
        {"id": "7"}
    ]


def is_met(conditions, ending):
    return ending in conditions or ("Completed" in conditions and ending != "Skipped")


def model(siblings, statuses, gated, is_open, also_judged):
    """Whether one passage through the list succeeds, having checked that just the right activities started.

    `is_open` gives None where the gate's own condition is an error, which fails the gated activity's place.
    """
    ended, parents, errors = {}, {}, set()
    for each in siblings:
        name, edges = (
            each["name"],
            {edge["activity"]: edge["dependencyConditions"] for edge in each["dependsOn"]},
        )
        starts = all(is_met(conditions, ended[on]) for on, conditions in edges.items())
        if name == gated:
            starts, edges = is_open(edges, ended, starts)
            errors |= {name} if starts is None else set()
        status = statuses.get(name, "Skipped")
        assert (status != "Skipped") == bool(starts), name
        ended[name], parents[name] = each["onInactiveMarkAs"] if status == "Inactive" else status, list(edges)

    def is_ok(name):
        if ended[name] == "Skipped":
            return name not in errors and all(map(is_ok, parents[name]))
        return ended[name] == "Succeeded"

    leaves = [name for name in parents if not any(name in others for others in parents.values())]
    return all(map(is_ok, leaves + also_judged))


def check_gate(case, gated, gate_for, also_judged=()):
    """Gives how the gated activity and its list ended, in each run."""
    seen = []
    for arguments, (run, attempts) in zip(case.arguments, case.runs(), strict=True):
        passages = defaultdict(dict)
        for each in attempts:
            if each["activityName"] in [sibling["name"] for sibling in case.siblings]:
                passages[tuple(each["iterations"])][each["activityName"]] = each["status"]
        owners = [each["status"] for each in attempts if each["activityName"] == case.container] or [
            run["status"]
        ]
        if len(owners) == 1 and passages:
            verdicts = [
                model(case.siblings, statuses, gated, gate_for(arguments), list(also_judged))
                for statuses in passages.values()
            ]
            assert owners == ["Succeeded" if all(verdicts) else "Failed"]
            seen += [
                (statuses.get(gated, "Skipped") != "Skipped", owners[0]) for statuses in passages.values()
            ]
    return seen


EVERY_ENDING = {(started, status) for started in (True, False) for status in ("Succeeded", "Failed")}


def test_run_when_any_means_or(tmp_path):
    seen = Counter()
    for seed in SEEDS:
        case = Case(tmp_path, seed)
        names, rng = [each["name"] for each in case.siblings], case.rng
        if len(names) < 3:
            continue
        index, keep = rng.randrange(2, len(names)), rng.random() < 0.5
        chosen = rng.sample(names[:index], rng.randint(2, min(3, index)))
        any_of = {name: [rng.choice(CONDITIONS)] for name in chosen}

        def is_open(edges, ended, _, any_of=any_of):
            others = all(is_met(when, ended[on]) for on, when in edges.items() if on not in any_of)
            return others and any(is_met(when, ended[on]) for on, when in any_of.items()), edges | any_of

        case.accept(run_when_any(case.select(names[index]), any_of, keep_failures=keep))
        seen.update(check_gate(case, names[index], lambda _, is_open=is_open: is_open, chosen * keep))
    assert set(seen) == EVERY_ENDING
    assert min(seen.values()) >= 20


def test_run_only_if_skips_what_follows_and_fails_only_on_an_error(tmp_path):
    condition = "@if(equals(div(1, sub(length(pipeline().parameters.failing), 3)), 9), false, pipeline().parameters.go)"

    def gate_for(arguments):
        verdict = None if len(arguments["failing"]) == 3 else arguments["go"]
        return lambda edges, _, starts: (starts and verdict, edges)

    seen = Counter()
    for seed in SEEDS:
        case = Case(tmp_path, seed)
        gated = case.rng.choice(case.siblings)["name"]
        case.accept(run_only_if(case.select(gated), condition))
        seen.update(check_gate(case, gated, gate_for))
    assert set(seen) == EVERY_ENDING
    assert min(seen.values()) >= 20

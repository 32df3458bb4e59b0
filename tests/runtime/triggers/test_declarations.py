import json
from itertools import islice

import pytest

from runtime import Factory
from runtime.authoring.catalog import catalog
from runtime.authoring.manual import triggers_page
from runtime.documents.resources import Resource, kind_of
from runtime.documents.text import DocumentError, parse
from runtime.triggers.declarations import definition_of
from runtime.triggers.settling import QUIET_SECONDS, File, Settling
from tests.builders import pipeline, write_factory
from tests.shared import CORPUS, ROOT, needs_corpus
from tests.triggers import custom, on_itself, on_windows_of, schedule, storage, target, trigger, tumbling


@needs_corpus
def test_every_corpus_trigger_loads():
    definitions = []
    for path in CORPUS.rglob("*.json"):
        if b'Trigger"' in (content := path.read_bytes()):
            try:
                document = parse(content)
            except DocumentError:
                continue
            definitions += (
                definition_of(Resource("trigger", path.name, content, each))
                for each in (document, *document.get("resources", ()))
                if kind_of(each) == "trigger"
            )
    assert len(definitions) >= 50
    for each in definitions:
        times = list(islice(each.trigger.times_after(0), 3))
        assert each.trigger.summary()
        assert times == sorted(set(times))
        assert bool(times) == (each.type != "BlobEventsTrigger"), each.name


@pytest.mark.parametrize(
    ("documents", "severity", "path", "words"),
    [
        ([schedule("T", frequency="Daily")], "error", "recurrence.frequency", "Frequency must be"),
        ([schedule("T", interval=0)], "error", "recurrence.interval", "greater than or equal to 1"),
        ([schedule("T", startTime="soon")], "error", "recurrence.startTime", "a date and a time"),
        (
            [schedule("T", startTime="0001-01-01T00:00:00Z")],
            "error",
            "recurrence.startTime",
            "between the years",
        ),
        ([schedule("T", endTime="2023-01-01T00:00:00Z")], "error", "recurrence.endTime", "before the start"),
        (
            [schedule("T", timeZone="Eastern Standrd Time")],
            "error",
            "recurrence.timeZone",
            "Eastern Standard Time",
        ),
        ([schedule("T", schedule={"hours": [24]})], "error", "recurrence.schedule.hours[0]", "23"),
        ([schedule("T", schedule={"weekDays": ["Monday"]})], "error", "recurrence.schedule.weekDays", "Week"),
        (
            [schedule("T", frequency="Month", schedule={"monthDays": [0]})],
            "error",
            "recurrence.schedule.monthDays[0]",
            "from 1",
        ),
        (
            [schedule("T", startTime="2024-01-01T00:00:00")],
            "warning",
            "recurrence.startTime",
            "must end in Z",
        ),
        (
            [schedule("T", interval=2, schedule={"minutes": 1})],
            "warning",
            "recurrence",
            "matches its schedule",
        ),
        ([tumbling("T", frequency="Minute")], "error", "interval", "5 minutes"),
        ([tumbling("T", maxConcurrency=51)], "error", "maxConcurrency", "50"),
        ([tumbling("T", dependsOn=[on_itself("01:00:00")])], "error", "dependsOn[0].offset", "negative"),
        (
            [tumbling("T", dependsOn=[on_itself("-an hour")])],
            "error",
            "dependsOn[0].offset",
            "must be a time span",
        ),
        (
            [tumbling("T", dependsOn=[on_windows_of("S")]), schedule("S")],
            "error",
            "dependsOn[0].referenceTrigger",
            "no windows",
        ),
        ([tumbling("T", dependsOn=[on_windows_of("T")])], "error", "dependsOn[0].referenceTrigger", "circle"),
        ([storage("T", blobPathBeginsWith="")], "error", "blobPathBeginsWith", "how it ends"),
        (
            [storage("T", blobPathBeginsWith="/sales/2024/")],
            "error",
            "blobPathBeginsWith",
            '"/sales/blobs/2024/"',
        ),
        ([storage("T", blobPathEndsWith="*.csv")], "warning", "blobPathEndsWith", "no wildcard"),
        ([custom("T", events=[])], "error", "events", "at least 1"),
        ([trigger("T", "ChainingTrigger", {})], "warning", "properties.type", "cannot fire here"),
        (
            [
                trigger(
                    "T",
                    "TumblingWindowTrigger",
                    tumbling("T")["properties"]["typeProperties"],
                    pipelines=[target("P")],
                )
            ],
            "error",
            "properties.pipelines",
            'reads "pipeline"',
        ),
    ],
)
def test_validation_names_the_field_and_the_cause(tmp_path, documents, severity, path, words):
    [problem] = Factory.open(write_factory(tmp_path, pipeline("P", []), trigger=documents)).validate()
    assert (problem.severity, problem.path.removeprefix("properties.typeProperties.")) == (severity, path)
    assert words in problem.message


def test_forms_show_days_for_the_frequency_that_takes_them():
    first = catalog().triggers[0]
    conditions = {field.path[-1]: field.when for field in first.fields if field.when}
    assert conditions["weekDays"].path == ["properties", "typeProperties", "recurrence", "frequency"]
    assert conditions["monthDays"].values == ["Month"]
    assert '"dynamic": true' not in json.dumps([each.model_dump() for each in catalog().triggers])


def test_the_reference_page_is_up_to_date():
    assert (ROOT / "docs/trigger-types.md").read_text(encoding="utf-8") == triggers_page()


@pytest.mark.parametrize(
    ("begins", "ends", "top", "matched"),
    [
        ("/sales/", "", "sales", ["sales/a.csv", "sales/2024/april/a.csv", "sales/2024x/b.txt"]),
        ("/sales/blobs/2024/", "", "sales/2024", ["sales/2024/april/a.csv"]),
        ("/sales/blobs/2024", ".txt", "sales", ["sales/2024x/b.txt"]),
        ("/sal", ".csv", "", ["sales/a.csv", "sales/2024/april/a.csv", "salt/april/a.csv"]),
        ("", "april/a.csv", "", ["sales/2024/april/a.csv", "salt/april/a.csv"]),
        ("", "/salt/blobs/april/a.csv", "", ["salt/april/a.csv"]),
    ],
)
def test_a_path_is_matched_with_blobs_after_its_container(read, begins, ends, top, matched):
    watching = read(storage("T", blobPathBeginsWith=begins, blobPathEndsWith=ends))
    paths = ["sales/a.csv", "sales/2024/april/a.csv", "sales/2024x/b.txt", "salt/april/a.csv", "Sales/a.CSV"]
    assert (watching.top, list(filter(watching.matches, paths))) == (top, matched)
    assert all(watching.may_match_below(path.rpartition("/")[0]) for path in matched)
    assert watching.may_match_below("other") == (not begins)


def test_a_file_arrives_only_once_it_has_stayed_the_same_and_is_closed():
    settling, known = Settling(), {"old": "1", "gone": "1"}

    def look(seconds, stamp, is_open=False):
        listing = {"old": File("1", 1, False), "new": File(stamp, 1, is_open)}
        return [path for path, _ in settling.changes(known, listing, seconds * QUIET_SECONDS)]

    assert look(0, "a") == ["gone"]
    del known["gone"]
    assert look(1, "b") == look(1.9, "b") == look(3, "b", is_open=True) == look(4, "b") == []
    assert look(5, "b") == ["new"]

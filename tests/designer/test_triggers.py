"""Triggers under a clock that the test moves. No host is running, so the test ends their runs too."""

import json
import shutil
import sys
import time

import pytest

from designer.publishing import publishing, versions
from designer.runs import history as run_history
from designer.runs.models import Run
from designer.triggers import clock, control, history, published, watching
from designer.triggers.models import TriggerRun, TriggerState
from runtime.triggers import settling, stores
from tests.builders import pipeline, write_factory
from tests.triggers import (
    CREATED,
    DELETED,
    custom,
    moment,
    on_itself,
    on_windows_of,
    schedule,
    storage,
    target,
    tumbling,
    written,
)

pytestmark = pytest.mark.django_db

WINDOW = target("Load", a="@trigger().outputs.windowStartTime", b="@trigger().outputs.windowEndTime")
FILE = target("Load", a="@triggerBody().folderPath", b="@trigger().outputs.body.fileName")


class Yard:
    def __init__(self, folder, api, monkeypatch):
        self.folder, self.api, self.now = folder, api, moment("2024-01-01T03:00:30")
        self._watches = {}
        monkeypatch.setattr(time, "time_ns", self._read_clock)
        monkeypatch.setattr(settling, "QUIET_SECONDS", 0)

    def _read_clock(self):
        self.now += 1000
        return self.now

    def publish(self, *triggers, **others):
        parameters = {"a": "String", "b": "String", "n": "Int", "key": "SecureString"}
        pipelines = [pipeline(name, [], parameters) for name in ("Load", "Report")]
        write_factory(self.folder, *pipelines, trigger=triggers, **others)
        # Versions are told apart by their time, which every test here repeats.
        versions._opened.cache_clear()
        publishing.publish(by="test")

    def start(self, *triggers, **others):
        self.publish(*triggers, **others)
        for each in triggers:
            reply = self.api.post(f"/api/triggers/{each['name']}/start/")
            assert reply.json().get("runtimeState") == "Started", reply.json()
        self.tick()

    def tick(self, until=None):
        self.now = moment(until) if until else self.now
        for _ in range(50):
            if clock.tick() != 0:
                return
        pytest.fail("The clock never came to rest.")

    def look(self, server="one"):
        version = versions.latest()
        for state in TriggerState.objects.filter(started=True):
            watch = self._watches.setdefault((server, state.key), watching.Watch())
            watch.look(state, version, published.definitions(version)[state.key])

    def write(self, path, text="data"):
        (file := self.folder / "data/lake" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def firings(self, name="T"):
        return self.api.get("/api/trigger-runs/", {"trigger": name}).json()["results"][::-1]

    def windows(self, name="T"):
        """The latest run of each, by its hour."""
        latest = sorted(self.firings(name), key=lambda each: (each["windowStartTime"], each["rerun"]))
        return {int(each["windowStartTime"][11:13]): each for each in latest}

    def statuses(self, name="T"):
        return [each["status"] for each in self.windows(name).values()]

    def end(self, hour, status="Succeeded", name="T"):
        run_id = self.windows(name)[hour]["pipelineRuns"][-1]["runId"]
        assert Run.objects.filter(id=run_id, end=None).update(status=status, end=self.now, message=status)
        self.tick()

    def steer(self, firing, verb):
        reply = self.api.post(f"/api/trigger-runs/{firing['triggerRunId']}/{verb}/")
        self.tick()
        return reply

    def state(self, name="T"):
        return self.api.get(f"/api/triggers/{name}/state/").json()

    def post(self, events, topic="Orders"):
        return self.api.post(f"/api/events/{topic}/", json.dumps(events), content_type="application/json")


@pytest.fixture
def yard(factory, api, monkeypatch):
    return Yard(factory, api, monkeypatch)


def runs():
    return [run_history.run(run_id) for run_id in Run.objects.order_by("start").values_list("id", flat=True)]


def arguments():
    return [tuple(run["parameters"].values()) for run in runs()]


def test_a_trigger_is_stopped_whatever_its_file_says_and_only_its_published_form_fires(yard):
    write_factory(yard.folder, trigger=[schedule("T", target("Load", a="published"))])
    assert yard.api.post("/api/triggers/T/start/").status_code == 404
    yard.publish()
    yard.tick("2024-01-01T03:01:00")
    assert (yard.state()["runtimeState"], runs()) == ("Stopped", [])
    control.start("t")
    write_factory(yard.folder, trigger=[schedule("T", target("Load", a="draft"), interval=7)])
    assert (yard.state()["draft"], yard.state()["nextFiring"]) == ("changed", "2024-01-01T03:02:00.0000000Z")
    yard.tick("2024-01-01T03:02:00")
    control.stop("T")
    yard.tick("2024-01-01T03:03:00")
    assert arguments() == [("published",)]


def test_many_triggers_run_many_pipelines_with_their_times(yard):
    times = target(
        "Load", a="@trigger().scheduledTime", b="@formatDateTime(trigger().startTime, 'mm:ss')", gone=1
    )
    yard.start(schedule("T", times, target("Report", n="7")), schedule("U", target("Load"), interval=2))
    yard.tick("2024-01-01T03:01:05")
    assert arguments() == [("2024-01-01T03:01:00.0000000Z", "01:05"), ("7",)]
    yard.tick("2024-01-01T03:02:00")
    assert sorted((run["invokedBy"]["name"], run["pipelineName"]) for run in runs()[2:]) == [
        ("T", "Load"),
        ("T", "Report"),
        ("U", "Load"),
    ]
    shown = history.azure_json(history.require(runs()[0]["invokedBy"]["id"]))
    assert (shown["status"], shown["triggerType"]) == ("Succeeded", "ScheduleTrigger")
    assert shown["triggeredPipelines"] == {run["pipelineName"]: run["runId"] for run in runs()[:2]}


@pytest.mark.parametrize(
    ("bad", "words"), [("@trigger().nothing", 'parameter "n": no property'), ("x", "Integer")]
)
def test_a_parameter_that_fails_creates_no_run_of_any_pipeline(yard, bad, words):
    yard.start(schedule("T", target("Load"), target("Report", n=bad)))
    yard.tick("2024-01-01T03:01:00")
    [firing] = yard.firings()
    assert (firing["status"], firing["pipelineRuns"], runs()) == ("Failed", [], [])
    assert words in firing["message"]


def test_firings_during_downtime_are_missed_and_can_be_run_by_hand(yard):
    yard.start(schedule("T", target("Load", a="@trigger().scheduledTime")))
    yard.tick("2024-01-01T03:03:40")
    assert [each["status"] for each in yard.firings()] == ["Missed", "Missed", "Succeeded"]
    metrics = yard.api.get("/metrics").text
    for outcome, count in ("missed", 2), ("fired", 1), ("failed", 0):
        assert f'{{outcome="{outcome}",type="ScheduleTrigger"}} {count}.0' in metrics
    assert yard.steer(yard.firings()[0], "rerun").status_code == 201
    assert [each[0][11:16] for each in arguments()] == ["03:03", "03:01"]
    yard.tick("2034-01-01T00:00:01")
    assert TriggerRun.objects.count() == 4 + 20 + 1
    assert "Every later firing until 2033-12-31T23:59" in yard.firings()[-2]["message"]


def test_a_clock_that_is_set_back_repeats_nothing(yard):
    yard.start(schedule("T", target("Load")))
    yard.tick("2024-01-01T03:01:00")
    control.stop("T")
    yard.tick("2024-01-01T03:00:40")
    control.start("T")
    yard.tick("2024-01-01T03:01:01")
    assert len(runs()) == 1


def test_publishing_changes_a_started_trigger_and_removing_it_stops_it(yard):
    yard.start(schedule("T", target("Load", a="old")))
    yard.now = moment("2024-01-01T03:01:01")
    yard.publish(schedule("T", target("Load", a="new"), interval=5))
    yard.tick("2024-01-01T03:05:00")
    assert arguments() == [("old",), ("new",)]
    (yard.folder / "trigger/T.json").unlink()
    assert (yard.state()["draft"], yard.state()["runtimeState"]) == ("removed", "Started")
    yard.publish()
    publishing.roll_back(2, by="test")
    yard.tick("2024-01-01T03:10:00")
    assert (control.runtime_state("T"), len(runs())) == ("Stopped", 2)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (schedule("T"), "no pipeline"),
        (schedule("T", target("Load"), endTime="2024-01-01T01:00:00Z"), "end has passed"),
        (schedule("T", target("Load"), startTime="2024-01-01T01:00:00"), "end in Z"),
        (storage("T", FILE, scope="/storageAccounts/prod"), 'storage account "prod"'),
    ],
)
def test_starting_is_refused_with_the_cause(yard, document, words):
    yard.publish(document)
    reply = yard.api.post("/api/triggers/T/start/")
    assert (reply.status_code, control.runtime_state("T")) == (400, "Stopped")
    assert words in reply.json()["detail"]


def test_a_backfill_runs_oldest_first_within_its_concurrency_and_goes_on_after_a_stop(yard):
    yard.start(tumbling("T", WINDOW, maxConcurrency=2, delay="00:00:10"))
    assert yard.statuses() == ["Running", "Running", "Waiting"]
    yard.end(1, "Failed")
    assert yard.statuses() == ["Running", "Failed", "Running"]
    control.stop("T")
    yard.end(0, "Cancelled")
    yard.tick("2024-01-01T06:00:05")
    assert (yard.statuses(), yard.state()["pastWindows"]) == (["Cancelled", "Failed", "Running"], 2)
    control.start("T")
    yard.tick()
    assert yard.statuses()[2:] == ["Running", "Running", "Waiting"]
    assert [(a[11:16], b[11:16]) for a, b in arguments()] == [(f"0{n}:00", f"0{n + 1}:00") for n in range(4)]


def test_a_long_backfill_is_taken_up_in_parts_and_its_history_is_paged(yard):
    yard.start(tumbling("T", WINDOW, frequency="Minute", interval=5, startTime="2014-01-01T00:00:00Z"))
    assert (TriggerRun.objects.count(), len(runs())) == (200, 1)
    assert yard.state()["pastWindows"] == 3652 * 288 + 36 - 200
    page, seen = {"older": ""}, []
    while page["older"] is not None:
        page = yard.api.get("/api/trigger-runs/", {"cursor": page["older"]}).json()
        seen += [each["windowStartTime"] for each in page["results"]]
    assert len(set(seen)) == len(seen) == 200


def test_a_failed_window_is_retried_with_the_same_parameters_and_keeps_its_place(yard):
    timed = target("Load", a="@trigger().startTime", b="@utcnow()")
    yard.start(tumbling("T", timed, retryPolicy={"count": 1, "intervalInSeconds": 60}))
    yard.end(0, "Failed")
    yard.tick("2024-01-01T03:01:29")
    assert yard.statuses() == ["Waiting"] * 3
    yard.tick("2024-01-01T03:01:31")
    assert arguments()[0] == arguments()[1]
    yard.end(0, "Failed")
    assert yard.statuses() == ["Failed", "Running", "Waiting"]


def test_a_failed_window_holds_up_those_that_depend_on_it_until_it_is_rerun(yard):
    waits = "WaitingOnDependency"
    yard.start(
        tumbling("Down", WINDOW, maxConcurrency=9, dependsOn=[on_windows_of("t", size="02:00:00")]),
        tumbling("Chain", WINDOW, maxConcurrency=9, dependsOn=[on_itself("-01:00:00")]),
        tumbling("T", WINDOW, maxConcurrency=9),
    )
    assert (yard.statuses("Down"), yard.statuses("Chain")) == ([waits] * 3, ["Running", waits, waits])
    yard.end(0, name="Chain")
    assert yard.statuses("Chain") == ["Succeeded", "Running", waits]
    for hour, status in enumerate(["Failed", "Succeeded", "Succeeded"]):
        yard.end(hour, status)
    history.forget_before(yard.now)
    assert (yard.statuses(), yard.statuses("Down")) == (["Failed"], [waits, "Running", waits])
    control.stop("T")
    failed = yard.windows()[0]
    assert [yard.steer(failed, "rerun").status_code for _ in range(2)] == [201, 400]
    yard.end(0)
    assert yard.statuses("Down") == ["Running", "Running", waits]
    yard.tick("2024-01-08T03:02:00")
    assert TriggerRun.objects.get(key="down", status="Failed").window_start == moment("2024-01-01T02:00")


def test_a_waiting_window_is_cancelled_and_an_ended_one_is_not(yard):
    yard.start(tumbling("T", WINDOW))
    assert yard.steer(yard.windows()[1], "cancel").json()["status"] == "Cancelled"
    yard.end(0)
    assert yard.statuses() == ["Succeeded", "Cancelled", "Running"]
    assert yard.steer(yard.windows()[0], "cancel").status_code == 400


def test_moving_the_start_stops_the_trigger_and_no_window_runs_twice(yard):
    yard.start(tumbling("T", WINDOW, maxConcurrency=9, startTime="2024-01-01T01:00:00Z"))
    yard.publish(tumbling("T", WINDOW, maxConcurrency=9))
    assert (yard.state()["runtimeState"], "windows have changed" in yard.state()["trouble"]) == (
        "Stopped",
        True,
    )
    control.start("T")
    yard.tick()
    assert [a[11:13] for a, _ in arguments()] == ["01", "02", "00"]


LAKE = {"environment": {"linkedServices": {"Lake": "data/lake"}}}


def test_files_fire_once_on_two_servers_unless_they_were_there_or_do_not_match(yard):
    old = yard.write("in/old.csv")
    yard.start(storage("T", FILE, blobPathEndsWith=".csv", events=[CREATED, DELETED]), **LAKE)
    yard.look("two")
    for path in ("in/2024/a.csv", "in/a.txt", "out/b.csv"):
        yard.write(path)
    yard.write("in/empty.csv", "")
    stale = TriggerState.objects.get()
    yard.look()
    yard._watches["two", "t"].look(stale, versions.latest(), published.require("T")[1])
    yard.look("two")
    assert arguments() == [("in/2024", "a.csv")]
    old.unlink()
    yard.write("in/2024/a.csv", "overwritten")
    yard.look("restarted")
    assert [(each["eventType"], each["subject"]) for each in yard.firings()[1:]] == [
        (CREATED, "in/2024/a.csv"),
        (DELETED, "in/old.csv"),
    ]
    control.stop("T")
    yard.write("in/while stopped.csv")
    control.start("T")
    yard.look()
    assert len(runs()) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who writes a file")
def test_a_file_that_is_open_for_writing_does_not_fire(yard):
    yard.start(storage("T", FILE), **LAKE)
    with yard.write("in/slow.csv").open("a"):
        yard.look()
        assert runs() == []
    yard.look()
    assert arguments() == [("in", "slow.csv")]


def test_a_folder_that_is_gone_or_too_large_or_newly_watched_fires_nothing(yard, monkeypatch):
    yard.write("in/a.csv")
    yard.write("other/b.csv")
    yard.start(storage("T", FILE, events=[CREATED, DELETED]), **LAKE)
    shutil.move(yard.folder / "data/lake", yard.folder / "data/away")
    yard.look()
    assert "is gone" in yard.state()["trouble"]
    shutil.move(yard.folder / "data/away", yard.folder / "data/lake")
    yard.publish(storage("T", FILE, blobPathBeginsWith="/", events=[CREATED, DELETED]), **LAKE)
    yard.look()
    yard.look()
    assert (yard.state()["trouble"], runs()) == ("", [])
    monkeypatch.setattr(stores, "MOST_ENTRIES", 3)
    yard.look()
    assert "too many to watch" in yard.state()["trouble"]


def test_a_storage_account_is_watched_through_the_stand_in_of_its_linked_service(yard, azurite):
    container = azurite.client.create_container("watched")
    container.upload_blob("2024/old.csv", b"1")
    service = {
        "name": "Blobs",
        "properties": {"type": "AzureBlobFS", "typeProperties": {"url": "https://acme.dfs.core.example"}},
    }
    yard.start(
        storage("T", FILE, scope="/storageAccounts/acme", blobPathBeginsWith="/watched/blobs/2024/"),
        storage("Absent", FILE, scope="Blobs", blobPathBeginsWith="/absent/blobs/2024/"),
        linkedService=[service],
        environment={"linkedServices": {"Blobs": f"azurite://127.0.0.1:{azurite.port}"}},
    )
    container.upload_blob("2024/may/new.csv", b"1")
    container.get_blob_client("2024/half.csv").stage_block("1", b"1")
    yard.look()
    assert arguments() == [("watched/2024/may", "new.csv")]


def test_an_event_fires_each_started_trigger_that_matches_once(yard):
    reading = target("Load", a="@triggerBody().event.subject", n="@triggerBody().event.data.count")
    yard.publish(custom("Stopped", reading))
    yard.start(custom("T", reading, subjectBeginsWith="/eu/"), custom("Elsewhere", reading, scope="returns"))
    event = {"id": "1", "eventType": "PLACED", "subject": "/eu/7", "data": {"count": 2}}
    others = [event | {"id": "2", "subject": "/us/1"}, event | {"id": "3", "eventType": "Paid"}]
    assert [each["triggerName"] for each in yard.post([event, event, *others]).json()] == ["T"]
    assert (yard.post(event).json(), arguments()) == ([], [("/eu/7", "2")])
    [failed] = yard.post({"eventType": "Placed", "subject": "/eu/8", "data": {}}).json()
    assert (failed["status"], len(runs())) == ("Failed", 1)


@pytest.mark.parametrize(
    ("events", "topic", "status", "words"),
    [
        ([{"subject": "a"}], "orders", 400, "eventType: is required"),
        ([{"eventType": "a"}] * 1001, "orders", 400, "at most 1,000"),
        ({"eventType": "a", "data": "x" * 2**20}, "orders", 400, "at most 1 MB"),
        ([{"eventType": "a"}], "order", 404, 'Did you mean "orders"'),
    ],
    ids=["no type", "too many", "too large", "no such topic"],
)
def test_bad_events_are_refused_with_the_cause(yard, events, topic, status, words):
    yard.start(custom("T", target("Load")))
    reply = yard.post(events, topic)
    assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.json()


def test_an_event_s_secret_is_neither_stored_in_clear_nor_quoted_and_survives_for_a_rerun(yard):
    passing, failing = (
        target("Load", key=f"@{call}(triggerBody().event.data.key)") for call in ("trim", "int")
    )
    yard.start(custom("T", passing), custom("U", failing))
    reply = yard.post({"eventType": "Placed", "data": {"key": "hunter2hunter2"}})
    assert [each["status"] for each in reply.json()] == ["Succeeded", "Failed"]
    assert yard.steer(reply.json()[0], "rerun").json()["status"] == "Succeeded"
    assert "hunter2" not in repr(
        [reply.json(), list(TriggerRun.objects.values()), list(Run.objects.values())]
    )


def test_the_preview_shows_wall_times_past_windows_and_faults(yard):
    def preview(document):
        return yard.api.post(
            "/api/trigger-preview/", {"document": document}, content_type="application/json"
        ).json()

    daily = schedule("T", frequency="Day", startTime="2024-03-09T08:00:00", timeZone="Eastern Standard Time")
    assert preview(daily)["firings"][1] == {
        "time": "2024-03-10T12:00:00.0000000Z",
        "wallTime": "2024-03-10T08:00:00",
    }
    assert preview(tumbling("T", WINDOW, startTime=written(moment("2023-12-31"))))["pastWindows"] == 27
    assert "interval" in preview(schedule("T", interval=0))["obstacle"]

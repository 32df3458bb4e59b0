"""Triggers on real servers that share one database."""

import time
from collections import Counter

from tests.builders import pipeline, set_variable, wait, write_factory
from tests.servers import eventually
from tests.triggers import custom, on_itself, schedule, storage, target, tumbling, written

SECOND = 10**9
SCHEDULES, WINDOWS, FILES = 48, 12, 6


def trigger_runs(server, **wanted):
    page = server.api.get("/api/trigger-runs/", params=wanted).json()
    return page["results"] + (trigger_runs(server, cursor=page["older"]) if page["older"] else [])


def pipeline_runs(server, url="/api/runs/"):
    page = server.api.get(url).json()
    return page["results"] + (pipeline_runs(server, page["next"]) if page["next"] else [])


def test_two_servers_with_a_kill_and_a_restart_fire_each_occurrence_once(tmp_path, serve):
    note = set_variable("Note", "by", "@pipeline().TriggerName")
    folder = write_factory(
        tmp_path,
        pipeline("Note", [note], {"for": "String"}, {"by": "String"}),
        pipeline("Slow", [wait("Pause", 600)]),
        environment={"linkedServices": {"Lake": "data/lake"}},
    )
    (inbox := folder / "data/lake/in").mkdir(parents=True)
    one, two = serve(folder), serve(folder)
    begins = time.time_ns() // SECOND * SECOND + 4 * SECOND

    def noting(expression):
        return target("Note", **{"for": expression})

    # Once an hour each, and four in every second, so that some are due whenever a server goes.
    times = {f"At{n}": written(begins + n // 4 * SECOND) for n in range(SCHEDULES)}
    hour_zero = written(begins - (WINDOWS * 3600 + 60) * SECOND)
    triggers = [
        *(
            schedule(name, noting("@trigger().scheduledTime"), frequency="Hour", startTime=at)
            for name, at in times.items()
        ),
        tumbling(
            "Windows",
            noting("@trigger().outputs.windowEndTime"),
            startTime=hour_zero,
            dependsOn=[on_itself("-01:00:00")],
        ),
        storage("Files", noting("@triggerBody().fileName")),
        custom("Events", noting("@triggerBody().event.id")),
        tumbling("Long", target("Slow"), startTime=hour_zero, interval=WINDOWS),
    ]
    write_factory(folder, trigger=triggers)
    one.api.post("/api/publish/").raise_for_status()
    expected = Counter(Windows=WINDOWS, Files=FILES, Events=1)
    for name in [*times, *expected]:
        state = two.api.post(f"/api/triggers/{name}/start/").raise_for_status().json()
        # On a busy machine, a schedule's time may pass before it is started.
        if name in times and (
            state["nextFiring"][:19] == times[name][:19] or trigger_runs(two, trigger=name)
        ):
            expected[name] = 1

    for number in range(FILES // 2):
        (inbox / f"{number}.csv").write_text("x")
    for server in (one, two):
        server.api.post("/api/events/orders/", json=[{"id": "7", "eventType": "Placed"}]).raise_for_status()
    eventually(lambda: time.time_ns() > begins + 4 * SECOND)
    one.process.kill()
    eventually(lambda: time.time_ns() > begins + 6 * SECOND)
    two.process.kill()
    for number in range(FILES // 2, FILES):
        (inbox / f"{number}.csv").write_text("x")
    again = serve(folder)

    def all_fired():
        firings = trigger_runs(again)
        ended = [each for each in firings if [run["status"] for run in each["pipelineRuns"]] == ["Succeeded"]]
        return Counter(each["triggerName"] for each in ended) >= expected and firings

    firings = eventually(all_fired, timeout=90)
    runs = pipeline_runs(again)
    assert (
        Counter(each["triggerName"] for each in firings)
        == Counter(run["variables"]["by"] for run in runs)
        == expected
    )
    assert len({(run["variables"]["by"], run["parameters"]["for"]) for run in runs}) == len(runs)
    assert len(expected) > SCHEDULES // 2

    again.api.post("/api/triggers/Long/start/").raise_for_status()
    [running] = eventually(lambda: trigger_runs(again, trigger="Long", status="Running"))
    again.api.post(f"/api/trigger-runs/{running['triggerRunId']}/cancel/").raise_for_status()
    assert (
        eventually(lambda: trigger_runs(again, status="Cancelled"))[0]["pipelineRuns"][0]["status"]
        == "Cancelled"
    )

import json
import time

import pytest
from django.db.models import F

from designer.operations import alerts, notices
from designer.operations.models import Alert
from designer.publishing import publishing
from designer.triggers import clock, control
from designer.triggers.models import TriggerRun, TriggerState
from tests.builders import execute, fail, for_each, pipeline, wait, write_factory
from tests.published import Team
from tests.servers import eventually, pipeyard
from tests.triggers import custom, schedule, target

PIPELINES = (
    pipeline("Parent", [execute("Call", "Child")]),
    pipeline("Child", [fail("Stop", "No rows")]),
    pipeline("Fine", [wait("Pause")]),
)


def settled(team):
    return (
        team.query("SELECT 1 FROM designer_run WHERE reported IS NULL UNION SELECT 1 FROM designer_alert")
        == []
    )


def test_two_servers_alert_once_on_each_failed_published_top_level_run(tmp_path, endpoint, mail):
    variables = mail.variables | {
        "PIPEYARD_ALERT_WEBHOOK": endpoint.url,
        "PIPEYARD_PUBLIC_URL": "https://yard.test",
    }
    with Team(tmp_path, *PIPELINES) as team:
        servers = team.serve(**variables), team.serve(**variables)
        servers[0].start("Parent", 30, mode="debug")
        servers[0].start("Fine", 30)
        failed = sorted(server.start("Parent", 30)["runId"] for server in servers * 5)
        eventually(lambda: settled(team))

    posted = sorted((json.loads(each.body) for each in endpoint.requests), key=lambda each: each["runId"])
    assert [each["url"] for each in posted] == [f"https://yard.test/runs/{run_id}" for run_id in failed]
    assert all("No rows" in each["message"] and each["pipelineName"] == "Parent" for each in posted)
    assert sorted(each.get_content().splitlines()[1] for each in mail.received) == [
        each["url"] for each in posted
    ]
    assert {(each["Subject"], each["To"]) for each in mail.received} == {
        ("[Pipeyard] Parent failed in factory", "first@yard.test, second@yard.test")
    }


def test_a_child_that_nobody_waits_for_raises_its_own_alert(tmp_path, endpoint):
    calls = [
        execute("Leave", "Child", wait=False),
        execute("Call", "Child") | {"policy": {"secureInput": True}},
    ]
    handled = pipeline(
        "Handled", [for_each("Each", "@range(0, 1)", calls), wait("Go on", 0, {"Each": "Completed"})]
    )
    with Team(tmp_path, handled, *PIPELINES) as team:
        server = team.serve(PIPEYARD_ALERT_WEBHOOK=endpoint.url)
        assert server.start("Handled", 30)["status"] == "Succeeded"
        eventually(lambda: settled(team))
    sent = [json.loads(each.body) for each in endpoint.requests]
    assert [(each["pipelineName"], each["invokedBy"]) for each in sent] == [("Child", "Leave")]


def test_an_alert_outlasts_a_refusal_and_a_kill_and_holds_up_no_run(tmp_path, endpoint):
    endpoint.replies = [(503, {}, "")] * 100
    webhook = f"{endpoint.url}/unguessable"
    with Team(tmp_path, *PIPELINES) as team:
        first = team.serve(PIPEYARD_ALERT_WEBHOOK=webhook)
        run = first.start("Parent", 30)
        eventually(lambda: "status 503" in first.log)
        first.kill()
        assert "unguessable" not in first.log
        endpoint.replies[:], endpoint.requests[:] = [(200, {}, ""), (None, {}, "")], []
        second = team.serve(PIPEYARD_ALERT_WEBHOOK=webhook)
        eventually(lambda: settled(team))
        assert [each.headers["Idempotency-Key"] for each in endpoint.requests] == [run["runId"]]
        assert json.loads(endpoint.requests[0].body)["url"] == f"{first.url}/runs/{run['runId']}"

        second.start("Parent", 30)
        eventually(lambda: len(endpoint.requests) == 2)  # This one is never answered.
        assert second.start("Fine", 30)["status"] == "Succeeded"


@pytest.mark.django_db
@pytest.mark.parametrize(("hours_old", "left"), [(23, 1), (25, 0)])
def test_delivery_pauses_between_tries_and_ends_after_a_day(settings, endpoint, hours_old, left):
    settings.ALERT_WEBHOOK, endpoint.replies = endpoint.url, [(302, {"Location": "/elsewhere"}, "")]
    created = time.time_ns() - hours_old * 3600 * 10**9
    Alert.objects.create(channel="webhook", notice=notices.trial(), created=created, due=created, tries=40)
    while alerts.deliver_to_webhook() is not None:
        pass
    assert (len(endpoint.requests), Alert.objects.count()) == (1, left)


def test_a_firing_that_starts_no_run_alerts_and_an_outage_alerts_once(api, factory, settings, endpoint):
    settings.ALERT_WEBHOOK = endpoint.url
    triggers = [
        custom("Posted", target("Count", n="@triggerBody().event.data.n")),
        schedule("Often", target("Orders")),
    ]
    write_factory(factory, pipeline("Count", [], {"n": "Int"}), trigger=triggers)
    publishing.publish(by="author")
    control.start("Posted")
    control.start("Often")
    TriggerState.objects.filter(key="often").update(due=F("due") - 600 * 10**9)
    clock.tick()
    for n in 1, "hunter2":
        event = {"eventType": "Placed", "data": {"n": n}}
        assert api.post("/api/events/orders/", event, content_type="application/json").status_code == 200
    while alerts.deliver_to_webhook() is not None:
        pass
    missed, failed = (json.loads(each.body) for each in endpoint.requests)
    assert TriggerRun.objects.filter(status="Missed").count() > 1
    assert missed["text"].startswith("The trigger Often missed its time")
    assert (failed["event"], failed["invokedBy"]) == ("firingFailed", "Posted")
    assert failed["message"] == TriggerRun.objects.get(status="Failed").message
    assert '"n"' in failed["message"]
    assert "hunter2" not in failed["message"]


def test_a_name_cannot_add_a_header_or_a_mention():
    notice = notices.trial() | {
        "event": "runFailed",
        "pipelineName": "<!here>\r\nBcc: x@yard.test",
        "factory": "f",
    }
    assert notices.headline(notice) == r"<!here>\r\nBcc: x@yard.test failed in f"
    assert notices.for_chat(notice).startswith("&lt;!here&gt;")


def test_a_trial_says_which_channel_failed(tmp_path, endpoint, mail):
    assert "nowhere to go" in pipeyard("trial-alert", tmp_path).stderr
    untrusted = mail.variables | {"SSL_CERT_FILE": "", "PIPEYARD_ALERT_WEBHOOK": endpoint.url}
    tried = pipeyard("trial-alert", tmp_path, **untrusted)
    assert (tried.returncode, tried.stdout, mail.received) == (1, "The webhook alert was sent.\n", [])
    assert "CERTIFICATE_VERIFY_FAILED" in tried.stderr
    assert json.loads(endpoint.requests[0].body)["event"] == "trial"
    assert pipeyard("trial-alert", tmp_path, **mail.variables).returncode == 0
    assert len(mail.received) == 1

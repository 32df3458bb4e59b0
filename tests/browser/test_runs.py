import re

from playwright.sync_api import expect

from tests.builders import activity, execute, expression, fail, for_each, pipeline, set_variable, wait

SLOW = pipeline("P", [wait("Quick"), wait("Slow", 600, after=["Quick"]), wait("Never", after=["Slow"])])


def test_debug_asks_for_parameters(open_studio):
    parameters = {"count": ("Int", 1), "kept": ("Array", [1]), "key": "SecureString"}
    total = expression("@add(pipeline().parameters.count, length(pipeline().parameters.key))")
    studio = open_studio(pipeline("P", [set_variable("Sum", "sum", total)], parameters, {"sum": "Integer"}))
    studio.provokes("400")
    studio.button("Debug").click()
    expect(studio.field("key")).to_have_attribute("type", "password")
    studio.field("key").fill("hunter2")
    studio.enter("count", "many")
    expect(studio.dialog.get_by_role("alert")).to_contain_text("count")
    studio.enter("count", "40")
    expect(studio.run_status).to_have_text("Succeeded")
    [run] = studio.server.api.get("/api/runs/").json()["results"]
    assert (run["parameters"]["count"], run["parameters"]["kept"]) == ("40", "[1]")

    studio.button("Debug").click()
    expect(studio.field("count")).to_have_value("40")
    expect(studio.field("key")).to_have_value("")


def test_a_reload_in_mid_run_shows_the_same_run_which_can_be_cancelled(open_studio):
    studio = open_studio(SLOW)
    studio.button("Debug").click()
    studio.expect_statuses(Slow="InProgress")
    studio.page.reload()
    studio.expect_statuses(Quick="Succeeded", Slow="InProgress", Never="NotRun")
    expect(studio.attempts).to_have_count(2)
    studio.button("Cancel").click()
    expect(studio.run_status).to_have_text("Cancelled")
    studio.expect_statuses(Slow="Cancelled")
    expect(studio.button("Debug")).to_be_visible()


def test_what_happens_while_the_socket_is_down_arrives_afterwards(open_studio):
    studio = open_studio(SLOW)
    sockets, is_down = [], False

    def pass_on(socket):
        sockets.append(socket)
        if not is_down:
            socket.connect_to_server()

    studio.page.route_web_socket(re.compile("/ws/runs/.+/screen/"), pass_on)
    studio.page.reload()
    with studio.page.expect_response("**/api/debug-runs/") as started:
        studio.button("Debug").click()
    studio.expect_statuses(Slow="InProgress")

    is_down = True
    sockets[0].close(code=4000)
    expect(studio.page.get_by_text("Connection lost")).to_be_visible()
    run_url = f"/api/runs/{started.value.json()['runId']}/"
    studio.server.api.post(f"{run_url}cancel/").raise_for_status()
    studio.wait_until(lambda: len(sockets) == 2 and studio.server.api.get(run_url).json()["runEnd"])
    studio.expect_statuses(Slow="InProgress")

    is_down = False
    sockets[1].close(code=4000)
    studio.expect_statuses(Quick="Succeeded", Slow="Cancelled")
    expect(studio.run_status).to_have_text("Cancelled")
    expect(studio.attempts.filter(has_text="Slow")).to_have_count(1)
    expect(studio.page.get_by_text("Connection lost")).to_be_hidden()


def test_a_loop_shows_counts_and_each_iteration(open_studio):
    check = activity(
        "Check",
        "IfCondition",
        expression=expression("@equals(item(), 1)"),
        ifTrueActivities=[fail("Stop", "The second item is bad")],
    )
    studio = open_studio(pipeline("P", [for_each("Loop", "@range(0, 3)", [check])]))
    studio.button("Debug").click()
    expect(studio.run_status).to_have_text("Failed")
    expect(studio.node("Loop")).to_contain_text("3 of 3, 1 failed")

    studio.button("Open Activities of Loop").click()
    expect(studio.field("Iteration")).to_have_value("2")
    studio.expect_statuses(Check="Failed")
    studio.button("Next iteration").click()
    studio.expect_statuses(Check="Succeeded")
    studio.button("Open True of Check").click()
    studio.expect_statuses(Stop="NotRun")
    studio.attempts.get_by_role("link", name="Stop").click()
    studio.expect_statuses(Stop="Failed")
    studio.field("Iteration").fill("1")
    studio.expect_statuses(Stop="NotRun")

    studio.page.get_by_label("Filter by status").select_option("Failed")
    expect(studio.attempts).to_have_count(3)
    studio.button("Details of Stop").click()
    expect(studio.dialog).to_contain_text("The second item is bad")


def test_a_long_run_draws_only_the_rows_in_sight_and_shows_whole_values(open_studio):
    large = set_variable("Large", "list", expression("@range(0, 5000)"))
    loop = for_each("Loop", "@range(0, 3000)", [wait("Step")], after=["Large"])
    studio = open_studio(pipeline("P", [large, loop], variables={"list": "Array"}))
    studio.button("Debug").click()
    expect(studio.run_status).to_have_text("Succeeded")
    expect(studio.page.get_by_role("table")).to_have_attribute("aria-rowcount", "3003")
    assert studio.attempts.count() < 50

    with studio.page.expect_response(re.compile("/activity-runs/")):
        studio.button("Details of Large").click()
    studio.field("Output").press("Control+End")
    expect(studio.field("Output")).to_contain_text("4999")
    studio.page.keyboard.press("Escape")
    studio.attempts.first.hover()
    studio.page.mouse.wheel(0, 10**6)
    expect(studio.attempts.last).to_contain_text("#3000")


def test_an_old_run_shows_the_graph_that_it_ran_and_leads_to_its_child(open_studio):
    studio = open_studio(pipeline("P", [execute("Call", "Child")]), pipeline("Child", [wait("Inner")]))
    studio.button("Debug").click()
    expect(studio.run_status).to_have_text("Succeeded")
    studio.drop("Wait", 150, 80)

    studio.page.get_by_role("link", name="Monitor").click()
    studio.page.get_by_role("link", name="P", exact=True).click()
    studio.expect_nodes("Call")
    studio.expect_statuses(Call="Succeeded")
    studio.node("Call").click()
    studio.page.keyboard.press("Delete")
    studio.page.get_by_role("link", name="Child run").click()
    studio.expect_statuses(Inner="Succeeded")
    studio.page.get_by_role("link", name="Run of P").click()
    studio.button("Open in editor").click()
    studio.expect_nodes("Call", "Wait1")

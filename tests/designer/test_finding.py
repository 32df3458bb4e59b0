"""Search, uses and folders."""

import json

import pytest

from tests.builders import execute, expression, fail, pipeline, wait, write_json

SECRET = "hunter2hunter2"


@pytest.fixture
def write(factory):
    def write_resource(kind, name, **properties):
        write_json(factory / kind / f"{name}.json", {"name": name, "properties": properties})

    return write_resource


def places(reply):
    assert reply.status_code == 200, reply.json()
    return [(hit["resource"], hit["activity"], ".".join(hit["field"])) for hit in reply.json()["hits"]]


def activity(type_, **settings):
    return {"name": "Step", "type": type_, "typeProperties": settings}


def test_search_finds_every_kind_of_text_with_names_first(api, write):
    query = activity("Lookup", source={"query": "SELECT *\n  FROM dbo.Orders WHERE CustomerKey = 7"})
    inner = {"name": "Each", "type": "ForEach", "typeProperties": {"activities": [query]}}
    write(
        "pipeline", "Load", activities=[inner, wait("Await orders")], parameters={"orders": {"type": "Array"}}
    )
    write("dataset", "Sales", description="All the orders")
    assert places(api.get("/api/search/", {"text": "ORDERS"})) == [
        ("pipeline/Orders", None, "name"),
        ("pipeline/Load", "Await orders", "name"),
        ("pipeline/Load", None, "properties.parameters.orders"),
        ("pipeline/Load", "Step", "typeProperties.source.query"),
        ("dataset/Sales", None, "properties.description"),
    ]
    [hit] = api.get("/api/search/", {"text": "customerkey select"}).json()["hits"]
    assert (hit["match"], hit["after"]) == ("SELECT", " * FROM dbo.Orders WHERE CustomerKey = 7")
    assert api.get("/api/search/", {"text": " "}).json() == {"total": 0, "hits": []}


@pytest.mark.parametrize(
    "properties",
    [
        {"typeProperties": {"anything": {"type": "SecureString", "value": SECRET}}},
        {"typeProperties": {"password": SECRET, "accountKey": SECRET, "encryptedCredential": SECRET}},
        {"typeProperties": {"connectionString": f"Server=near;Password={SECRET};Database=near"}},
        {"typeProperties": {"connectionString": f"Server=near;Pwd={{a;{SECRET}}}"}},
        {"typeProperties": {"url": f"https://near:{SECRET}@near/?sig={SECRET}&code={SECRET}"}},
        {"typeProperties": {"url": f"https://near/?x=1;security-token={SECRET}", "sessionToken": SECRET}},
        {"parameters": {"near": {"type": "SecureString", "defaultValue": SECRET}}},
        {"globalParameters": {"nearApiKey": {"type": "string", "value": SECRET}}},
        {
            "activities": [
                activity("Web", headers={"Authorization": expression(f"@concat('near ', '{SECRET}')")})
            ]
        },
        {"activities": [activity("Web", body=json.dumps({"near": 1, "client_secret": SECRET}))]},
        {"activities": [activity("Web", body=expression(f"@concat('near&client_secret=', '{SECRET}')"))]},
        {"activities": [activity("Web", body=f"near {SECRET}") | {"policy": {"secureInput": True}}]},
        {"activities": [activity("Script", text=f"CREATE LOGIN near WITH PASSWORD = N'a;{SECRET}'")]},
        {"activities": [activity("SetVariable", variableName="nearToken", value=SECRET)]},
        {
            "activities": [
                activity("ExecutePipeline", pipeline={"referenceName": "Child"}, parameters={"p": SECRET})
            ]
        },
    ],
)
def test_a_secret_is_neither_found_nor_shown(api, write, properties):
    write("pipeline", "Child", parameters={"p": {"type": "SecureString"}})
    write("pipeline", "Near", **properties)
    assert places(api.get("/api/search/", {"text": SECRET})) == []
    shown = api.get("/api/search/", {"text": "near"})
    assert places(shown)
    assert "hunter" not in shown.content.decode()


def test_uses_are_found_by_what_they_mean_and_not_by_their_text(api, write, factory):
    reads = "@concat(variables('v'), pipeline().parameters.P, activity('Step').output, pipeline().globalParameters.g)"
    activities = [
        activity("SetVariable", variableName="V", value="variables('v') and Step as text"),
        fail("Stop", expression(reads), after=["Step"]),
        fail("Other", expression("@concat('v', 'p', 'Step', 'g', variables('p'))")),
    ]
    write("pipeline", "Child", activities=activities)
    call = execute("Call", "child")
    call["typeProperties"]["parameters"] = {"p": 1, "other": 2}
    write("pipeline", "Parent", activities=[call])
    write("dataset", "Rows", typeProperties={"table": "@dataset().p"})
    write_json(factory / ".pipeyard/environments/local.json", {"globalParameters": {"G": 1}})

    def uses(kind, name, owner="pipeline/Child"):
        return places(api.get("/api/usages/", {"kind": kind, "name": name, "owner": owner}))

    read = ("pipeline/Child", "Stop", "typeProperties.message.value")
    assert uses("variable", "v") == [read, ("pipeline/Child", "Step", "typeProperties.variableName")]
    assert uses("parameter", "p") == [read, ("pipeline/Parent", "Call", "typeProperties.parameters.p")]
    assert uses("parameter", "p", "dataset/Rows") == [
        ("dataset/Rows", None, "properties.typeProperties.table")
    ]
    assert uses("activity", "step") == [read, ("pipeline/Child", "Stop", "dependsOn.0.activity")]
    assert uses("globalParameter", "g", "") == [read, ("environment/local", None, "globalParameters.G")]
    assert uses("pipeline", "Child", "") == [
        ("pipeline/Parent", "Call", "typeProperties.pipeline.referenceName")
    ]
    assert "Name the resource" in api.get("/api/usages/", {"kind": "variable", "name": "v"}).json()["detail"]


def post(api, route, **body):
    return api.post(f"/api/{route}/", body, content_type="application/json")


def test_a_folder_moves_with_those_inside_it_and_no_other(api, write):
    for name, folder in {"A": "Sales", "B": "Sales/Daily", "C": "Sales2"}.items():
        write("pipeline", name, folder={"name": folder})
    write("dataset", "D", folder={"name": "Sales"})

    def folders():
        return {each["name"]: each["folder"] for each in api.get("/api/factory/").json()["resources"]}

    post(api, "move-folder", kind="pipeline", folder="Sales", to=" Old / Sales/")
    assert folders() == {"A": "Old/Sales", "B": "Old/Sales/Daily", "C": "Sales2", "D": "Sales", "Orders": ""}
    post(api, "move", kind="pipeline", name="A", folder="")
    assert api.get("/api/pipelines/A/").json()["properties"] == {}
    write("linkedService", "L")
    assert "no folders" in post(api, "move", kind="linkedService", name="L", folder="X").json()["detail"]


def test_a_duplicate_has_the_positions_and_replaces_nothing(api, factory):
    write_json(factory / ".pipeyard/layout/Orders.json", {"positions": {"Pause": {"x": 5, "y": 6}}})
    assert post(api, "duplicate", kind="pipeline", name="Orders", newName="Copy").status_code == 200
    assert api.get("/api/pipelines/Copy/").json() == pipeline("Copy", [wait("Pause")])
    assert api.get("/api/resources/layout/Copy/").json()["document"]["positions"]["Pause"] == {"x": 5, "y": 6}
    assert post(api, "duplicate", kind="pipeline", name="Orders", newName="copy").status_code == 409

import json

from playwright.sync_api import expect

from tests.builders import activity, append, execute, expression, for_each, pipeline, set_variable, wait, web

FILES = {"name": "Files", "properties": {"type": "FileServer", "typeProperties": {"host": "data"}}}


def dataset(name, type):
    properties = {
        "type": type,
        "linkedServiceName": {"referenceName": "Files", "type": "LinkedServiceReference"},
        "parameters": {"file": {"type": "String"}},
        "typeProperties": {
            "location": {"type": "FileServerLocation", "fileName": expression("@dataset().file")}
        },
    }
    return {"name": name, "properties": properties}


def test_every_type_in_the_catalog_has_a_form_with_its_unconditional_fields(open_studio):
    studio = open_studio(pipeline("P", []))
    for declared in studio.server.api.get("/api/catalog/").json()["activities"]:
        studio.palette(declared["label"]).click()
        fields = [field for field in declared["fields"] if not (field["dataset"] or field["when"])]
        for tab in dict.fromkeys(field["tab"] for field in fields):
            studio.tab(tab)
            shown = studio.page.locator("[data-field]").evaluate_all(
                "rows => rows.map(row => row.dataset.field)"
            )
            assert {".".join(field["path"]) for field in fields if field["tab"] == tab} <= set(shown)


def test_a_copy_made_in_the_form_copies(open_studio):
    datasets = [dataset("Csv", "DelimitedText"), dataset("Lines", "Json")]
    datasets[0]["properties"]["typeProperties"]["firstRowAsHeader"] = True
    studio = open_studio(pipeline("P", []), dataset=datasets, linkedService=[FILES])
    (studio.folder / "data").mkdir(exist_ok=True)
    (studio.folder / "data/in.csv").write_text("id,name\n7,Ada\n")
    studio.palette("Copy data").click()
    for tab, name, file in [("Source", "Csv", "in.csv"), ("Sink", "Lines", "@concat('out', '.json')")]:
        studio.tab(tab)
        with studio.page.expect_response("**/api/catalog/complete/"):
            studio.choose(f"{tab} dataset", name)
        studio.field("Value of file").fill(file)
    studio.tab("Mapping")
    studio.button("Add column").click()
    studio.field("source column 1").fill("name")
    studio.field("sink column 1").fill("$.who")
    properties = studio.activities("P")["Copy data1"]["typeProperties"]
    assert (properties["source"]["type"], properties["sink"]["type"]) == ("DelimitedTextSource", "JsonSink")
    assert properties["translator"]["type"] == "TabularTranslator"

    studio.button("Debug").click()
    expect(studio.run_status).to_have_text("Succeeded")
    assert json.loads((studio.folder / "data/out.json").read_bytes()) == {"who": "Ada"}


def test_typed_text_takes_the_declared_type(open_studio):
    activities = [
        set_variable("Text", "text", ""),
        set_variable("Count", "count", 0),
        execute("Call", "Child"),
    ]
    studio = open_studio(
        pipeline("P", activities, variables={"text": "String", "count": "Integer"}),
        pipeline("Child", [wait("A")], parameters={"sizes": "Array"}),
    )
    for name, label, text in [
        ("Text", "Value", "5"),
        ("Count", "Value", "5"),
        ("Call", "Value of sizes", "[1, 2]"),
    ]:
        studio.select(name)
        studio.tab("Settings")
        studio.field(label).press("Control+a")
        studio.page.keyboard.type(text)
    saved = {name: each["typeProperties"] for name, each in studio.activities("P").items()}
    assert (saved["Text"]["value"], saved["Count"]["value"]) == ("5", 5)
    assert saved["Call"]["parameters"] == {"sizes": [1, 2]}


def test_headers_and_an_expression_in_place_of_a_choice(open_studio):
    studio = open_studio(pipeline("P", [activity("Call", "WebActivity", method="get", url="@'x'")]))
    studio.select("Call")
    studio.tab("Settings")
    expect(studio.field("URL")).to_have_text("@'x'")
    expect(studio.field("Method")).to_have_value("get")
    method = studio.page.locator('[data-field="typeProperties.method"]')
    method.get_by_role("button", name="Use an expression").click()
    studio.field("Method").fill("@toUpper('put')")
    studio.button("Add entry").click()
    studio.enter("Name of name1", "__proto__")
    studio.field("Value of __proto__").fill("yes")
    assert studio.activities("P")["Call"]["typeProperties"] == {
        "method": expression("@toUpper('put')"),
        "url": "@'x'",
        "headers": {"__proto__": "yes"},
    }


def test_parameters_settings_and_properties(open_studio):
    studio = open_studio(
        pipeline("P", [wait("A", expression("@pipeline().parameters.n"))], parameters={"n": ("String", "1")}),
        pipeline("Parent", [execute("Call", "P")]),
    )
    studio.field("Type of n").select_option("Int")
    studio.enter("Name of n", "seconds")
    expect(studio.field("Name of seconds")).to_be_visible()
    studio.button("Add parameter").click()
    studio.field("Default of parameter1").fill("not for the file")
    studio.field("Type of parameter1").select_option("SecureString")
    expect(studio.field("Default of parameter1")).to_be_disabled()
    studio.tab("Settings")
    studio.field("Concurrency").fill("3")
    studio.button("Properties").click()
    studio.field("Description").fill("Waits")
    studio.enter("Annotations", "nightly")
    expect(studio.page.get_by_role("region", name="Used by")).to_contain_text("Parent")

    assert studio.saved("P")["properties"] == {
        "activities": [wait("A", expression("@pipeline().parameters.seconds"))],
        "parameters": {"seconds": {"type": "Int", "defaultValue": 1}, "parameter1": {"type": "SecureString"}},
        "concurrency": 3,
        "description": "Waits",
        "annotations": ["nightly"],
    }


def test_a_problem_stops_debug_and_leads_to_its_field(open_studio):
    studio = open_studio(
        pipeline("P", [for_each("Loop", "@range(0, 1)", [wait("Deep", expression("@add(1,"))])])
    )
    studio.provokes("400")
    expect(studio.node("Loop").get_by_role("img", name="Error")).to_be_visible()
    studio.button("Debug").click()
    studio.page.get_by_role("list", name="Problems").get_by_role("link").click()
    studio.expect_nodes("Deep")
    field = studio.field("Wait time (seconds)")
    expect(field).to_be_focused()
    expect(field).to_have_attribute("aria-invalid", "true")
    field.fill("0")
    expect(studio.page.get_by_text("No problems found")).to_be_visible()
    expect(studio.node("Deep").get_by_role("img", name="Error")).to_be_hidden()


def test_the_pipeline_is_edited_as_json(open_studio):
    studio = open_studio(pipeline("P", [wait("A")]))
    studio.button("Pipeline JSON").click()
    studio.field("Pipeline JSON text").fill(json.dumps(pipeline("Other", [])))
    expect(studio.page.get_by_role("alert")).to_contain_text('Keep the name "P"')
    studio.field("Pipeline JSON text").fill(json.dumps(pipeline("P", [wait("X"), wait("Y")])))
    studio.button("Pipeline JSON").click()
    studio.expect_nodes("X", "Y")
    assert list(studio.activities("P")) == ["X", "Y"]


def test_an_expression_that_stands_for_a_group_of_settings_is_one_field(open_studio):
    studio = open_studio(pipeline("P", [activity("Move", "Copy", translator=expression("@json('{}')"))]))
    studio.select("Move")
    studio.tab("Mapping")
    expect(studio.page.locator("[data-field]")).to_have_count(1)
    expect(studio.field("translator")).to_have_text("@json('{}')")
    studio.field("translator").fill("")
    expect(studio.button("Add column")).to_be_visible()


def test_a_return_value_made_in_the_form_reaches_the_caller(open_studio):
    read = expression("@activity('Call').output.pipelineReturnValue")
    studio = open_studio(
        pipeline("Child", [set_variable("Answer", "text", "old")], variables={"text": "String"}),
        pipeline(
            "Parent",
            [execute("Call", "Child"), append("Keep", "got", read, after=["Call"])],
            variables={"got": "Array"},
        ),
    )
    studio.select("Answer")
    studio.tab("Settings")
    studio.page.get_by_text("Pipeline return value").click()
    for name, types, text in [
        ("sum", [], "@add(1, 2)"),
        ("count", ["Int"], "7"),
        ("code", ["Int", "String"], "8"),
        ("nothing", ["Null"], ""),
        ("more", ["Object"], ""),
    ]:
        studio.button("Add key").click()
        studio.enter("Name of key1", name)
        for type in types:
            studio.field(f"Type of {name}").select_option(type)
        if text:
            studio.field(f"Value of {name}").press_sequentially(text)
    studio.button("Add more key").click()
    studio.field("Type of more.key1").select_option("Array")
    studio.button("Add more.key1 item").click()
    studio.field("Value of more.key1[0]").fill("true")
    studio.field("Type of more.key1[0]").select_option("Boolean")

    flags = {"type": "Array", "content": [{"type": "Boolean", "content": True}]}
    assert studio.activities("Child")["Answer"]["typeProperties"] == {
        "variableName": "pipelineReturnValue",
        "setSystemVariable": True,
        "value": [
            {"key": "sum", "value": {"type": "Expression", "content": "@add(1, 2)"}},
            {"key": "count", "value": {"type": "Int", "content": 7}},
            {"key": "code", "value": {"type": "String", "content": "8"}},
            {"key": "nothing", "value": {"type": "Null"}},
            {"key": "more", "value": {"type": "Object", "content": [{"key": "key1", "value": flags}]}},
        ],
    }
    run = studio.server.api.post("/api/runs/?wait=60", json={"pipeline": "Parent"}).json()
    assert run["variables"]["got"] == [
        {"sum": 3, "count": 7, "code": "8", "nothing": None, "more": {"key1": [True]}}
    ]

    studio.page.get_by_text("Pipeline variable", exact=True).click()
    studio.choose("Variable", "text")
    studio.field("Value").fill("new")
    assert studio.activities("Child")["Answer"]["typeProperties"] == {"variableName": "text", "value": "new"}


def test_a_return_value_of_an_unknown_shape_is_shown_as_json(open_studio):
    answer = set_variable("Answer", "pipelineReturnValue", [{"key": "odd", "value": [1]}])
    answer["typeProperties"]["setSystemVariable"] = True
    studio = open_studio(pipeline("P", [answer]))
    studio.select("Answer")
    studio.tab("Settings")
    expect(studio.field("Value")).to_contain_text('"key": "odd"')


def test_a_refused_name_does_not_pass_to_the_row_that_moves_up(open_studio):
    studio = open_studio(pipeline("P", [activity("Call", "WebActivity", headers={"a": 1, "b": "2"})]))
    studio.select("Call")
    studio.tab("Settings")
    studio.enter("Name of a", "")
    studio.button("Remove entry a").press("Enter")
    expect(studio.field("Name of b")).to_have_value("b")
    studio.field("Value of b").fill("3")
    assert studio.activities("P")["Call"]["typeProperties"]["headers"] == {"b": "3"}


def test_lists_of_references_and_a_sql_pool_are_chosen_in_the_form(open_studio):
    datasets = [dataset("Csv", "DelimitedText"), dataset("Lines", "Json")]
    studio = open_studio(pipeline("P", [web("Call")]), dataset=datasets, linkedService=[FILES])
    studio.select("Call")
    studio.tab("Settings")
    for number, name in enumerate(["Csv", "Lines"], 1):
        studio.button("Add dataset").click()
        studio.choose(f"Datasets {number}", name)
    expect(studio.field("Value of file")).to_have_count(2)
    studio.field("Value of file").last.fill("a.json")
    studio.button("Remove dataset 1").click()
    studio.button("Add linked service").click()
    expect(studio.page.get_by_text("Choose the linked service.")).to_be_visible()
    studio.choose("Linked services 1", FILES["name"])
    studio.palette("SQL pool stored procedure").click()
    studio.field("SQL pool").fill("Pool")

    call, procedure = studio.activities("P").values()
    assert call["typeProperties"]["datasets"] == [
        {"referenceName": "Lines", "type": "DatasetReference", "parameters": {"file": "a.json"}}
    ]
    service = {"referenceName": FILES["name"], "type": "LinkedServiceReference"}
    assert call["typeProperties"]["linkedServices"] == [service]
    assert procedure["sqlPool"] == {"referenceName": "Pool", "type": "SqlPoolReference"}

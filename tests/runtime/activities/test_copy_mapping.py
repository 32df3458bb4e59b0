import json

import pytest

from tests.runtime.data.workbench import Workbench, csv, failure, json_file, mapped, output

ORDERS = [
    {"id": 1, "city": [{"name": "Oslo"}], "lines": [{"sku": "A", "price": 2.5}, {"sku": "B"}]},
    {"id": 2, "lines": []},
    {"id": 3},
]


@pytest.fixture
def bench(tmp_path):
    files = {"people.csv": "id,name,ok\n007,Ann,true\nx,Bo,0\n", "orders.json": json.dumps(ORDERS)}
    return Workbench(tmp_path, files)


def people(bench, sink, translator, **settings):
    return bench.copy(csv("", "people.csv"), sink, translator=translator, **settings)


def orders(bench, sink, translator):
    return bench.copy(json_file("", "orders.json"), sink, translator=translator)


@pytest.mark.parametrize(
    "translator",
    [
        mapped(("name", "who"), ("id", "key")),
        mapped(
            ({"ordinal": "2"}, "who"), ({"ordinal": 1, "type": "String"}, {"name": "key", "type": "String"})
        ),
        mapped(("id", {"name": "key", "ordinal": 2}), ("name", {"name": "who", "ordinal": 1})),
        {"columnMappings": "name: who, id: key"},
        {"columnMappings": {"name": "who", "id": "key"}},
    ],
)
def test_only_mapped_columns_are_copied(bench, translator):
    output(people(bench, csv("out", "a.csv"), translator))
    assert bench.files("out") == {"a.csv": 'who,key\r\n"Ann","007"\r\n"Bo","x"\r\n'}


def test_a_table_becomes_nested_objects(bench):
    translator = mapped(("name", "$['person']['name']"), ("ok", {"path": "$.person.ok", "type": "Boolean"}))
    output(people(bench, json_file("out", "a.json"), translator))
    assert bench.objects("out/a.json") == [
        {"person": {"name": "Ann", "ok": True}},
        {"person": {"name": "Bo", "ok": False}},
    ]


def test_a_collection_gives_a_row_for_each_item(bench):
    pairs = ("$['id']", "order"), ("$.city[0].name", "city"), ("['sku']", "sku"), ("['price']", "price")
    result = output(orders(bench, csv("out", "a.csv"), mapped(*pairs, collectionReference="$['lines']")))
    assert bench.files("out") == {"a.csv": 'order,city,sku,price\r\n1,"Oslo","A",2.5\r\n1,"Oslo","B",\r\n'}
    assert result["rowsCopied"] == 2


@pytest.mark.parametrize("path", ["$.nmae", "$.city.name", "$.city[0].title", "$.id[0]"])
def test_a_path_that_matches_nothing_is_named_in_a_note(bench, path):
    result = output(orders(bench, csv("out", "a.csv"), mapped(("$.id", "id"), (path, "v"))))
    assert f"path {path} matched nothing" in result["note"]
    assert bench.files("out") == {"a.csv": "id,v\r\n1,\r\n2,\r\n3,\r\n"}


@pytest.mark.parametrize("path", ["$.late", "$.void", "$.void.inner", "$.few[1].name", "$.none[0]"])
def test_a_rare_key_a_null_or_a_short_array_is_no_mistake(tmp_path, path):
    usual = '{"Late": 1, "void": null, "few": [{}], "none": []}\n' * 3000
    bench = Workbench(tmp_path, {"orders.json": usual + '{"late": 2}\n' + usual})
    assert "note" not in output(orders(bench, csv("out", "a.csv"), mapped((path, "v"))))


def test_a_subtree_is_copied_whole_or_as_text(bench):
    output(orders(bench, json_file("out", "a.json"), {"schemaMapping": {"$.city": "place"}}))
    assert bench.objects("out/a.json")[0] == {"place": [{"name": "Oslo"}]}
    output(
        orders(bench, json_file("out", "a.json"), mapped(("$.city", "place"), mapComplexValuesToString=True))
    )
    assert bench.objects("out/a.json")[0] == {"place": '[{"name":"Oslo"}]'}


def test_a_value_that_does_not_convert_fails_or_is_skipped(bench):
    translator = mapped(("id", {"name": "id", "type": "Int32"}), ("name", "name"))
    message = failure(people(bench, json_file("out", "a.json"), translator))
    assert '"people.csv"' in message
    assert 'column "id" is no Int32' in message
    assert message.endswith('"x"')
    result = output(people(bench, json_file("out", "a.json"), translator, enableSkipIncompatibleRow=True))
    assert bench.objects("out/a.json") == [{"id": 7, "name": "Ann"}]
    assert (result["rowsRead"], result["rowsCopied"], result["rowsSkipped"]) == (2, 1, 1)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("Decimal", "12345678901234567890.10", "12345678901234567890.10"),
        ("Double", " +.5e1", "5.0"),
        ("Int64", "-9223372036854775808", "-9223372036854775808"),
        ("Guid", "{0F8FAD5B-D9CB-469F-A165-70867728950E}", '"0f8fad5b-d9cb-469f-a165-70867728950e"'),
        ("Int16", "40000", None),
        ("Int32", "1.5", None),
        ("Double", "1e999", None),
        ("Boolean", "yes", None),
    ],
)
def test_conversions(tmp_path, kind, text, expected):
    bench = Workbench(tmp_path, {"people.csv": f"v\n{text}\n"})
    attempt = people(bench, json_file("out", "a.json"), mapped(("v", {"name": "v", "type": kind})))
    assert attempt["status"] == ("Succeeded" if expected else "Failed")
    assert bench.files("out") == ({"a.json": f'{{"v":{expected}}}\n'} if expected else {})


@pytest.mark.parametrize(
    ("copy", "translator", "expected"),
    [
        (people, mapped(("Name", "who")), 'Did you mean "name"?'),
        (people, mapped(({"ordinal": 4}, "who")), "reads column 4"),
        (people, mapped(("id", "a"), ("name", "a")), 'writes to "a" twice'),
        (people, mapped(("id", {"name": "a", "type": "Money"})), '"Money" is unknown'),
        (people, mapped(("id", {"name": "a", "type": "Double", "culture": "xx-yy"})), '"xx-yy" is unknown'),
        (orders, {}, "mapComplexValuesToString"),
        (orders, mapped(("['sku']", "sku"), collectionReference="$['Lines']"), "is not an array"),
        (orders, mapped(("$.lines[*].sku", "sku")), "is not supported"),
        (orders, mapped(("$.id", "id"), ("$.city[0].Name", "city")), "case-sensitive. The source has: name"),
        (orders, mapped(("$.data.id", "id"), ("$.data.city", "city")), "every value would be null"),
    ],
)
def test_a_mapping_that_does_not_fit_fails(bench, copy, translator, expected):
    assert expected in failure(copy(bench, csv("out", "a.csv"), translator))
    assert bench.files("out") == {}


def test_skipping_a_row_of_objects_drops_its_untyped_values_too(tmp_path):
    bench = Workbench(
        tmp_path, {"orders.json": '{"n": 1, "x": [1]} {"n": "no", "x": 2} {"n": 3.0, "x": "3"}'}
    )
    translator = mapped(("$.n", {"path": "$.n", "type": "Int32"}), ("$.x", "$.kept.x"))
    source, sink = json_file("", "orders.json"), json_file("out")
    output(bench.copy(source, sink, translator=translator, enableSkipIncompatibleRow=True))
    assert bench.objects("out/orders.json") == [{"n": 1, "kept": {"x": [1]}}, {"n": 3, "kept": {"x": "3"}}]

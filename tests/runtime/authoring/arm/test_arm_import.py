import json
from unittest.mock import Mock

import pytest

from runtime.access.secret_store import SecretStore
from runtime.authoring.arm.vaulting import vaulted
from runtime.authoring.importing import MissingValuesError, import_changes, preview
from runtime.authoring.sources import read_path
from runtime.documents.changes import apply
from runtime.documents.folder import Folder
from runtime.documents.text import DocumentError
from tests.builders import execute, pipeline, write_factory, write_json
from tests.runtime.authoring.arm.templates import (
    FACTORY,
    described,
    descriptions_in,
    entry,
    properties_in,
    read,
    service,
    template,
    values,
)
from tests.runtime.documents.files import files_in

TEXT, SECRET = {"type": "string"}, {"type": "secureString"}
STAGED = template(
    described("P", "[parameters('stage')]"), parameters={"stage": TEXT | {"defaultValue": "dev"}}
)
DATABASE = template(
    service(
        "Sql",
        "AzureSqlDatabase",
        connectionString="[parameters('connection')]",
        password={"type": "SecureString", "value": "[parameters('password')]"},
        userName="app",
    ),
    parameters={"connection": SECRET, "password": SECRET},
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "factory").mkdir()
    return Folder(tmp_path / "factory")


def required(bundle):
    return [each.name for each in bundle.questions if each.required]


def actions(folder, bundle):
    return {each.name: each.action for each in preview(folder, bundle).resources}


def link(address, **passed):
    properties = {"templateLink": {"uri": address}, **values(**passed)}
    return {"type": "Microsoft.Resources/deployments", "name": "part", "properties": properties}


def test_an_answer_beats_the_parameters_file_which_beats_the_default():
    files = {"a.json": STAGED, "a.parameters.json": values(STAGE="[test]")}
    assert descriptions_in(read(STAGED)) == {"P": "dev"}
    assert descriptions_in(read(files)) == {"P": "[test]"}
    assert descriptions_in(read(files, {"Stage": "prod"})) == {"P": "prod"}
    assert descriptions_in(read({"a.json": STAGED, "uat.json": values(stage="uat")})) == {"P": "uat"}


def test_of_several_parameters_files_none_is_guessed():
    with pytest.raises(
        DocumentError, match=r"a\.parameters\.dev\.json, a\.parameters\.prod\.json. Choose one"
    ):
        read(
            {"a.json": STAGED} | {f"a.parameters.{each}.json": values(stage=each) for each in ("dev", "prod")}
        )


def test_a_template_on_disk_uses_only_the_parameters_file_named_after_it(tmp_path):
    write_json(tmp_path / "a.json", STAGED)
    write_json(tmp_path / "other.parameters.json", values(stage="other"))
    assert descriptions_in(read_path(tmp_path / "a.json")) == {"P": "dev"}
    write_json(tmp_path / "a_parameters.json", values(stage="own"))
    assert descriptions_in(read_path(tmp_path / "a.json")) == {"P": "own"}


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [("int", "7", 7), ("bool", "True", True), ("array", "[1]", [1]), ("secureObject", '{"a": 1}', {"a": 1})],
)
def test_an_answer_takes_its_parameters_type(kind, typed, value):
    whole = template(described("P", "[parameters('x')]"), parameters={"x": {"type": kind}})
    assert descriptions_in(read(whole, {"x": typed})) == {"P": value}
    with pytest.raises(DocumentError, match='"x" is wrong: it must be of type'):
        read(whole, {"x": "seven"})


def test_a_templates_own_keys_match_in_any_case_and_a_number_may_be_written_as_text():
    resource = {key.title(): value for key, value in described("P", "[add(parameters('x'), 1)]").items()}
    whole = {
        "$schema": STAGED["$schema"],
        "Parameters": {"x": {"Type": "Int", "defaultvalue": "3"}},
        "Resources": [resource],
    }
    assert descriptions_in(read({"a.json": whole})) == {"P": 4}
    assert descriptions_in(read({"a.json": whole, "b.json": {"parameters": {"x": {"Value": "5"}}}})) == {
        "P": 6
    }


def test_another_programs_manifest_is_passed_over(tmp_path):
    write_json(tmp_path / "a.json", STAGED)
    write_json(tmp_path / "manifest.json", [])
    bundle = read_path(tmp_path / "a.json")
    assert (descriptions_in(bundle), "manifest.json" in bundle.notes[0]) == ({"P": "dev"}, True)


def test_a_misspelt_name_or_a_value_that_is_not_allowed_is_refused():
    with pytest.raises(DocumentError, match='Did you mean "stage"'):
        read(STAGED, {"stgae": "x"})
    limited = STAGED | {"parameters": {"stage": TEXT | {"allowedValues": ["dev", "prod"]}}}
    with pytest.raises(DocumentError, match="one of: dev, prod"):
        read(limited, {"stage": "test"})


def test_all_that_is_missing_is_named_at_once_and_what_nothing_reads_is_not(folder):
    whole = template(
        described("P", "[concat(parameters('a'), variables('b'), resourceGroup().name)]"),
        {"type": "Microsoft.Storage/storageAccounts", "name": "[parameters('unread')]"},
        parameters={"a": TEXT, "b": {"type": "object"}, "unread": TEXT},
        variables={"b": "[parameters('b')]"},
    )
    with pytest.raises(MissingValuesError, match=r'for "a", "b", "resourceGroup\(\).name"\.'):
        import_changes(folder, read(whole))
    bundle = read(whole, {"a": "1", "b": "{}", "resourceGroup().name": "g"})
    assert (descriptions_in(bundle), required(bundle)) == ({"P": "1{}g"}, [])
    assert "Microsoft.Storage/storageAccounts" in bundle.notes[0]


def test_a_value_that_only_names_things_is_optional():
    caller = pipeline("", [execute("Call", "[concat('Load_', parameters('site'))]")])["properties"]
    whole = template(
        described("[concat(parameters('factoryName'), '/Load_', parameters('site'))]", ""),
        entry("pipelines", "[concat(parameters('factoryName'), '/', parameters('name'))]", caller),
        parameters={"site": TEXT, "name": TEXT},
    )
    bundle = read({"Main.json": whole})
    assert [(each.name, each.required) for each in bundle.questions] == [("name", False), ("site", False)]
    assert [each.name for each in bundle.resources] == ["Load_site", "Main"]
    assert bundle.resources[1].references[0].name == "Load_site"
    assert bundle.notes == ['Names are made up where they use "name", "site". Give a value to choose them.']


def test_a_name_is_asked_for_where_a_made_up_one_would_miss_the_resource_meant(folder):
    caller = pipeline("", [execute("Call", "[concat('Load_', parameters('site'))]")])["properties"]
    whole = template(entry("pipelines", "Main", caller), parameters={"site": TEXT})
    assert required(read(whole, into=folder)) == []
    assert required(read({"a.json": whole, "b.json": template(described("Load_east", ""))})) == ["site"]
    write_factory(folder.root, pipeline("Load_east", []))
    assert required(read(whole, into=folder)) == ["site"]
    assert required(read(whole, {"site": "east"}, into=folder)) == []


def test_what_is_made_from_a_secret_is_kept_from_the_files_and_the_preview(folder):
    header = {"type": "SecureString", "value": "[concat('Basic ', base64(parameters('pin')))]"}
    whole = template(
        service("Api", "RestService", authHeaders={"Authorization": header}),
        service("Sql", "AzureSqlDatabase", connectionString="[parameters('connection')]"),
        parameters={
            "pin": SECRET,
            "connection": TEXT | {"defaultValue": "[concat('Server=db;Password=', parameters('pin'))]"},
        },
    )
    safe = vaulted(read(whole, {"pin": "hunter2"}), folder)
    assert sorted(safe.new_secrets.values()) == ["Basic aHVudGVyMg==", "Server=db;Password=hunter2"]
    shown = repr([preview(folder, safe.bundle), properties_in(safe.bundle)])
    assert "hunter2" not in shown
    assert "aHVudGVyMg" not in shown


def test_a_missing_secret_leaves_a_linked_service_unconfigured():
    bundle = read({"a.json": DATABASE, "a.parameters.json": values(connection="", password="")})
    assert properties_in(bundle) == {
        "Sql": {"type": "AzureSqlDatabase", "typeProperties": {"userName": "app"}}
    }
    assert bundle.unconfigured == {("linkedService", "sql"): ["connectionString", "password"]}
    assert required(bundle) == []


def test_a_key_that_only_azure_knows_leaves_no_half_made_connection_string():
    text = "[concat('AccountKey=', listKeys(resourceId('A.B/c', 'store'), '2020').keys[0].value)]"
    bundle = read(template(service("Lake", "AzureBlobStorage", connectionString=text)))
    assert properties_in(bundle)["Lake"]["typeProperties"] == {}
    assert [each.name for each in bundle.questions] == [
        "listKeys(resourceId('A.B/c', 'store')).keys[0].value"
    ]


def test_an_unconfigured_linked_service_never_replaces_the_factorys_own(folder):
    write_factory(folder.root, linkedService=[{"name": "Sql", "properties": {"type": "PostgreSql"}}])
    assert actions(folder, read(DATABASE)) == {"Sql": "keep"}
    assert import_changes(folder, read(DATABASE), overwrite=True) == []


def bring_with_secrets(folder, answers):
    safe = vaulted(read(DATABASE, answers), folder)
    with safe.storing():
        apply(folder, import_changes(folder, safe.bundle, overwrite=True))
    return folder.get("linkedService", "Sql").properties["typeProperties"]


def test_a_given_secret_goes_to_the_store_and_never_replaces_one_there(folder):
    answers = {"connection": "Server=db", "password": "first-secret"}
    settings = bring_with_secrets(folder, answers)
    assert settings == bring_with_secrets(folder, answers)
    assert (settings["connectionString"], settings["password"]["secretName"]) == ("Server=db", "Sql-password")
    assert folder.get("linkedService", settings["password"]["store"]["referenceName"])

    bring_with_secrets(folder, {"connection": "Server=db;Password=third-secret", "password": "second-secret"})
    store = SecretStore(folder.root)
    assert {name: store.get(name) for name in store.names()} == {
        "Sql-password": "first-secret",
        "Sql-password-2": "second-secret",
        "Sql-connectionString": "Server=db;Password=third-secret",
    }
    assert b"-secret" not in b"".join(files_in(folder.root).values())


def test_two_secrets_whose_names_would_differ_only_in_case_are_both_kept(folder):
    whole = template(
        service("My Db", "Sftp", password="[parameters('one')]"),
        service("my_db", "Sftp", password="[parameters('two')]"),
        parameters={"one": SECRET, "two": SECRET},
    )
    with vaulted(read(whole, {"one": "first-secret", "two": "second-secret"}), folder).storing():
        store = SecretStore(folder.root)
    assert list(map(store.get, ["My-Db-password", "my-db-password-2"])) == ["first-secret", "second-secret"]


def test_a_secret_that_must_be_written_in_clear_is_pointed_out(folder):
    whole = template(described("P", "[concat('pin ', parameters('pin'))]"), parameters={"pin": SECRET})
    [note] = vaulted(read(whole, {"pin": "1234"}), folder).bundle.notes
    assert note.startswith('The pipeline "P" gets a secret in clear, since description')


def test_a_failed_import_leaves_no_file_and_no_secret(folder):
    (folder.root / "linkedService/KeyVault.json").mkdir(parents=True)
    with pytest.raises(DocumentError, match="KeyVault"):
        bring_with_secrets(folder, {"connection": "Server=db", "password": "first-secret"})
    assert (files_in(folder.root), SecretStore(folder.root).names()) == ({}, [])


def test_an_interrupted_import_leaves_no_file(folder, monkeypatch):
    monkeypatch.setattr("os.fsync", Mock(side_effect=[None, KeyboardInterrupt]))
    with pytest.raises(KeyboardInterrupt):
        apply(folder, import_changes(folder, read(template(described("A", ""), described("B", "")))))
    assert files_in(folder.root) == {}


def test_no_message_or_preview_holds_a_secret(folder):
    whole = template(described("P", "[int(parameters('pin'))]"), parameters={"pin": SECRET})
    with pytest.raises(DocumentError, match=r'"\*\*\*" is not a number'):
        read(whole, {"pin": "hunter2"})
    bundle = read(DATABASE, {"connection": "Server=db", "password": "hunter2"})
    assert "hunter2" not in repr(preview(folder, vaulted(bundle, folder).bundle))


GALLERY = {
    "Copy.json": template(
        entry(
            "datasets",
            "Files",
            {
                "type": "Binary",
                "linkedServiceName": {
                    "referenceName": "[parameters('Store')]",
                    "type": "LinkedServiceReference",
                },
                "typeProperties": {
                    "location": {"type": "[parameters('where')]", "bucket": "[parameters('s3')]"}
                },
            },
        ),
        parameters={"Store": TEXT, "where": TEXT, "s3": TEXT},
    ),
    "manifest.json": {
        "name": "Copy",
        "requires": {
            "linkedservices": {
                "Store": {
                    "supportTypes": ["AmazonS3", "AzureBlobStorage"],
                    "parameterSets": [
                        {"types": ["AmazonS3"], "parameters": {"where": ["AmazonS3Location"], "s3": "b"}},
                        {
                            "types": ["AzureBlobStorage"],
                            "parameters": {"where": ["AzureBlobStorageLocation"]},
                        },
                    ],
                }
            }
        },
    },
}


def test_a_manifest_fills_in_the_values_for_the_type_of_connection(folder):
    def imported(answers):
        found = properties_in(read(GALLERY, answers, folder))
        return found.pop("Files")["typeProperties"]["location"], {name: found[name]["type"] for name in found}

    in_s3 = {"type": "AmazonS3Location", "bucket": "b"}
    assert imported({}) == ({"type": "AzureBlobStorageLocation"}, {"Store": "AzureBlobStorage"})
    assert [each.name for each in read(GALLERY).questions] == ["Store", "Store.type"]
    assert imported({"Store.type": "amazons3"}) == (in_s3, {"Store": "AmazonS3"})
    own = [
        {"name": name, "properties": {"type": kind}} for name, kind in [("Mine", "AmazonS3"), ("Db", "MySql")]
    ]
    write_factory(folder.root, linkedService=own)
    assert imported({"Store": "Mine"})[0] == in_s3
    assert actions(folder, read(GALLERY, {"Store": "Mine"}, folder)) == {"Files": "add", "Mine": "keep"}
    with pytest.raises(DocumentError, match='"Db" is of type MySql'):
        imported({"Store": "Db"})


def test_without_its_manifest_a_connections_type_follows_from_its_dataset():
    bundle = read(GALLERY["Copy.json"], {"where": "SftpLocation", "s3": "b"})
    assert properties_in(bundle)["Store"] == {"type": "Sftp", "typeProperties": {}}


def test_a_linked_template_gets_its_values_from_the_one_that_links_to_it():
    address = "[concat(parameters('container'), '/parts/My%20part.json', parameters('sas'))]"
    files = {
        "parts/My part.json": STAGED,
        "main.json": template(
            link(address, stage="[toUpper(parameters('outer'))]"),
            parameters={"container": TEXT, "sas": SECRET, "outer": TEXT},
        ),
    }
    assert required(read(files)) == ["outer"]
    assert descriptions_in(read(files, {"outer": "x", "sas": "?sig=a.json"})) == {"P": "X"}


def test_a_link_leads_only_to_the_supplied_files(tmp_path):
    write_json(tmp_path / "part.json", STAGED)
    for address in ("../part.json", str(tmp_path / "part.json"), (tmp_path / "part.json").as_uri()):
        write_json(tmp_path / "inner/main.json", template(link(f"[concat('{address}')]")))
        with pytest.raises(DocumentError, match=r"links to part\.json, which is not among the files"):
            read_path(tmp_path / "inner/main.json")


def test_a_link_to_a_fixed_address_is_listed_and_the_rest_comes():
    bundle = read(template(link("https://example.test/network.json"), described("P", "x")))
    assert descriptions_in(bundle) == {"P": "x"}
    assert "network.json" in bundle.notes[0]


def test_templates_that_link_in_a_circle_meet_the_limit():
    with pytest.raises(DocumentError, match="limit of 10"):
        read({"a.json": template(link("b.json")), "b.json": template(link("a.json"))})


@pytest.mark.parametrize(("scope", "expected"), [("outer", "outside"), ("inner", "dev")])
def test_a_nested_template_reads_the_scope_that_it_names(scope, expected):
    nested = {
        "type": "Microsoft.Resources/deployments",
        "properties": {"expressionEvaluationOptions": {"scope": scope}, "template": STAGED},
    }
    whole = template(nested, parameters={"stage": TEXT | {"defaultValue": "outside"}})
    assert descriptions_in(read(whole)) == {"P": expected}


def test_loops_conditions_children_and_symbolic_names_are_followed():
    looped = described(
        "[format('{0}/Load{1}', parameters('factoryName'), copyIndex(1))]",
        "[parameters('tables')[copyIndex('each')]]",
        copy={"name": "each", "count": "[length(parameters('tables'))]"},
        condition="[not(equals(copyIndex(), 1))]",
    )
    declared = {"stage": {"type": "string", "value": "dev"}}
    factory = {
        "type": FACTORY,
        "name": "Shop",
        "properties": {"globalParameters": declared, "repoConfiguration": {}},
        "resources": [{"type": "pipelines", "name": "Child", "properties": {"description": "inside"}}],
    }
    whole = template(parameters={"tables": {"type": "array"}})
    whole["resources"] = {"a": looped, "b": factory, "c": described("Old", "", existing=True)}
    assert required(read(whole)) == ["tables"]
    bundle = read(whole, {"tables": '["x", "y", "z"]'})
    assert descriptions_in(bundle) == {"Load1": "x", "Load3": "z", "Shop": None, "Child": "inside"}
    assert properties_in(bundle)["Shop"] == {"globalParameters": declared}


def test_a_synapse_template_brings_its_notebooks_and_not_its_pools():
    resources = [
        {"type": f"Microsoft.Synapse/workspaces/{ending}", "name": "w/N", "properties": {"cells": []}}
        for ending in ("notebooks", "bigDataPools")
    ]
    assert [each.file for each in read(template(*resources)).resources] == ["notebook/N.json"]


def test_a_replaced_file_keeps_its_style_and_an_equal_one_is_left_alone(folder):
    own = {"name": "P", "properties": {"activities": [], "description": "dev"}, "type": "kept"}
    (folder.root / "pipeline").mkdir()
    (folder.root / "pipeline/P.json").write_text(json.dumps(own, indent=1))
    assert actions(folder, read(STAGED)) == {"P": "unchanged"}
    apply(folder, import_changes(folder, read(STAGED, {"stage": "prod"}), overwrite=True))
    assert (folder.root / "pipeline/P.json").read_text() == json.dumps(own, indent=1).replace("dev", "prod")


def test_damage_anywhere_in_a_template_gives_a_result_or_a_message(folder):
    def damaged(value):
        yield from (None, 1, "x", [1], {"a": []}, "[createArray()]")
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for child in damaged(value[key]):
                yield (
                    value | {key: child}
                    if isinstance(value, dict)
                    else [*value[:key], child, *value[key + 1 :]]
                )

    main = template(
        link("part.json", stage="x"),
        described(
            "L", "", copy={"name": "n", "count": 1}, condition=True, metadata={"document": {"name": "L"}}
        ),
        *DATABASE["resources"],
        parameters=DATABASE["parameters"],
        metadata={"notDeployed": [{"kind": "factory", "document": {"name": "F"}}]},
    )
    files, outcomes = (
        GALLERY | {"main.json": main, "part.json": STAGED, "v.json": values(password="p")},
        set(),
    )
    for name in files:
        for document in damaged(files[name]):
            try:
                outcomes.add(type(preview(folder, vaulted(read(files | {name: document}), folder).bundle)))
            except DocumentError:
                outcomes.add(DocumentError)
    assert len(outcomes) == 2


def test_a_factory_whose_settings_are_one_expression_keeps_its_global_parameters():
    declared = {"globalParameters": {"stage": {"type": "string", "value": "dev"}}}
    factory = {"type": FACTORY, "name": "shop", "properties": "[variables('settings')]"}
    whole = template(factory, variables={"settings": declared | {"publicNetworkAccess": "Enabled"}})
    assert properties_in(read(whole)) == {"shop": declared}


def test_a_loop_and_a_nested_template_are_read_in_any_case():
    looped = described("[concat('f/P', copyIndex())]", "", Copy={"Name": "each", "Count": 2})
    nested = link("") | {"properties": {"Template": {"Resources": [looped]}}}
    assert list(descriptions_in(read(template(nested)))) == ["P0", "P1"]


@pytest.mark.parametrize("path", ["", ".", "/"])
def test_a_template_needs_no_file_name(path):
    assert descriptions_in(read({path: STAGED})) == {"P": "dev"}

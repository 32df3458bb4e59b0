import base64
import gzip
import json

import pytest

from tests import builders
from tests.runtime.access.server import call, serve
from tests.runtime.data.workbench import csv, failure, file_server, output, reference

VAULT = "https://example.vault.azure.net"
MSI = {"type": "MSI", "resource": "https://vault.azure.net"}


pytestmark = pytest.mark.usefixtures("loopback_only")


def test_an_objects_keys_are_the_output(tmp_path, server):
    server.replies = [(201, {"X-Request-ID": "7"}, {"id": 5, "price": 1.5})]
    result = output(
        call(tmp_path, f"{server.url}/a b?q=é", "POST", body={"n": "@add(1, 2)"}, headers={"X-N": 1})
    )
    assert result.items() >= {"id": 5, "price": 1.5, "ADFHttpStatusCodeInResponse": "201"}.items()
    assert result["ADFWebActivityResponseHeaders"]["X-Request-ID"] == "7"
    [request] = server.requests
    assert (request.method, request.path, request.body) == ("POST", "/a%20b?q=%C3%A9", '{"n":3}')
    assert (request.headers["Content-Type"], request.headers["X-N"]) == ("application/json", "1")


@pytest.mark.parametrize("text", ["[1, 2]", "plain é", "", '{"cut":'])
def test_any_other_answer_is_text_under_response(tmp_path, server, text):
    server.replies = [(200, {}, text)]
    assert output(call(tmp_path, server.url))["Response"] == text


def test_a_text_body_goes_as_written(tmp_path, server):
    headers = {"content-TYPE": "text/plain", "Content-Length": "1"}
    output(call(tmp_path, server.url, "put", body="a=é", headers=headers))
    assert server.requests[0].body == "a=é"
    assert server.requests[0].headers.get_all("Content-Type") == ["text/plain"]


def test_a_binary_body_keeps_its_bytes(tmp_path, server):
    output(call(tmp_path, server.url, "POST", body="@base64ToBinary('/wA=')"))
    assert server.requests[0].body.encode(errors="surrogateescape") == b"\xff\x00"


def test_a_bad_status_fails_with_the_body_and_without_the_query(tmp_path, server):
    server.replies = [(404, {}, "No such order")]
    attempt = call(tmp_path, f"{server.url}/orders?sig=abcdef")
    assert failure(attempt) == f"{server.url} answered with status 404. No such order"
    assert attempt["error"]["errorCode"] == "2108"


def test_a_closed_port_fails(tmp_path):
    with serve() as server:
        pass
    assert f"The call to {server.url} failed" in failure(call(tmp_path, server.url))


def test_a_202_is_polled_until_done(tmp_path, server):
    server.replies = [
        (202, {"Location": "/job/1"}, ""),
        (202, {"Retry-After": "0"}, ""),
        (200, {}, {"done": True}),
    ]
    assert output(call(tmp_path, server.url, "POST", body="go", headers={"X-Key": "k"}))["done"] is True
    sent = [(each.method, each.path, each.body, each.headers["X-Key"]) for each in server.requests]
    assert sent == [("POST", "/", "go", "k"), ("GET", "/job/1", "", "k"), ("GET", "/job/1", "", "k")]


@pytest.mark.parametrize(("headers", "settings"), [({"Location": "/job"}, {"turnOffAsync": True}), ({}, {})])
def test_a_202_may_be_the_end(tmp_path, server, headers, settings):
    server.replies = [(202, headers, "")]
    assert output(call(tmp_path, server.url, **settings))["ADFHttpStatusCodeInResponse"] == "202"


def test_both_timeouts(tmp_path, server):
    server.replies = [(None, {}, "")] * 2
    assert "httpRequestTimeout" in failure(call(tmp_path, server.url, httpRequestTimeout="00:00:00.1"))
    assert call(tmp_path, server.url, policy={"timeout": "00:00:00.1"})["status"] == "TimedOut"


def test_the_size_limit_counts_what_a_compressed_answer_grows_to(tmp_path, server):
    server.replies = [(200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * (4 * 2**20 + 1)))]
    assert "limit of 4 MiB" in failure(call(tmp_path, server.url))


@pytest.mark.parametrize(
    "password",
    [
        {"type": "SecureString", "value": "pässword"},
        {"type": "AzureKeyVaultSecret", "secretName": "api-password"},
    ],
)
def test_basic_authentication_is_sent_and_never_shown(tmp_path, server, monkeypatch, password):
    monkeypatch.setenv("PIPEYARD_SECRET_API_PASSWORD", "pässword")
    token = base64.b64encode("ann:pässword".encode()).decode()
    server.replies = [(401, {}, f"Refused {token} pässword")]
    attempt = call(
        tmp_path, server.url, authentication={"type": "Basic", "username": "ann", "password": password}
    )
    assert server.requests[0].headers["Authorization"] == f"Basic {token}"
    assert "Refused" in failure(attempt)
    shown = json.dumps(attempt, ensure_ascii=False)
    assert token not in shown
    assert "pässword" not in shown


def test_a_vault_call_is_answered_here_and_its_secret_stays_hidden(tmp_path, server, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_API_KEY", "s3cret-key")
    url, headers = f"{VAULT}/secrets/api-key?api-version=7.0", {"X-Key": "@activity('Get').output.value"}
    get = builders.activity("Get", "WebActivity", url=url, method="GET", authentication=MSI)
    use = builders.activity("Use", "WebActivity", ["Get"], url=server.url, method="GET", headers=headers)
    run = builders.run(tmp_path, builders.pipeline("Main", [get, use]), environment={})
    assert run["status"] == "Succeeded", run["message"]
    assert server.requests[0].headers["X-Key"] == "s3cret-key"
    assert "s3cret-key" not in json.dumps(run)


def test_a_secret_without_a_value_names_its_variable(tmp_path):
    assert "PIPEYARD_SECRET_NOT_SET" in failure(call(tmp_path, f"{VAULT}/secrets/not-set/", environment={}))


def test_an_azure_identity_works_only_on_a_stand_in(tmp_path, server):
    assert "works only in Azure" in failure(call(tmp_path, server.url, authentication=MSI))
    assert server.requests == []
    environment = {"urls": {"https://api.example/": server.url}}
    output(call(tmp_path, "https://api.example/jobs", authentication=MSI, environment=environment))
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"url": "file:///a"}, "http:// or https://"),
        ({"url": "orders"}, "http:// or https://"),
        ({"headers": {"X-Note": "a\r\nX-Admin: 1"}}, '"x-note" has a line break'),
        ({"headers": {"X Note": "a"}}, "header's name"),
    ],
)
def test_a_call_that_cannot_be_made_as_written_is_not_made(tmp_path, server, settings, expected):
    assert expected in failure(call(tmp_path, **{"url": server.url} | settings))
    assert server.requests == []


def test_a_service_principals_token_comes_from_where_the_environment_says(tmp_path, server):
    login = {
        "type": "ServicePrincipal",
        "userTenant": "a/b",
        "username": "me",
        "password": "key",
        "resource": "r",
    }
    assert "login.microsoftonline.com" in failure(
        call(tmp_path, server.url, authentication=login, environment={})
    )
    environment = {"urls": {"https://login.microsoftonline.com/": f"{server.url}/login/"}}
    server.replies = [(200, {}, {"access_token": "the-token"}), (200, {}, ""), (200, {}, {"error": "x"})]
    output(call(tmp_path, server.url, authentication=login, environment=environment))
    asked, sent = server.requests
    assert asked.path == "/login/a%2Fb/oauth2/token"
    assert asked.body == "grant_type=client_credentials&client_id=me&client_secret=key&resource=r"
    assert sent.headers["Authorization"] == "Bearer the-token"
    assert "access_token" in failure(
        call(tmp_path, server.url, authentication=login, environment=environment)
    )


def test_definitions_join_the_body_without_their_secrets(tmp_path, server):
    in_vault = {"type": "AzureKeyVaultSecret", "secretName": "name"}
    settings = {
        "connectionString": 'Server=db;Password="a;b";AccountKey=abc==;User ID=ann',
        "url": "https://ann:pw@host/a?sig=abc",
        "sasUri": {"type": "SecureString", "value": "abc"},
        "accountKey": "abc",
        "encryptedCredential": "abc",
        "password": in_vault,
    }
    services = [file_server(), {"name": "Db", "properties": {"type": "Other", "typeProperties": settings}}]
    fields = {
        "datasets": [reference("In", file="a.csv")],
        "linkedServices": [reference("Db", "LinkedService")],
    }
    dataset = {
        "name": "In",
        "properties": csv("", "@dataset().file", parameters={"file": {"type": "String"}}),
    }
    builders.write_factory(tmp_path, linkedService=services, dataset=[dataset])
    output(call(tmp_path, server.url, "POST", body='{"n": 1}', **fields))
    body = json.loads(server.requests[0].body)
    assert (body["n"], body["datasets"][0]["properties"]["typeProperties"]["location"]["fileName"]) == (
        1,
        "a.csv",
    )
    assert body["linkedServices"][0]["properties"]["typeProperties"] == {
        "connectionString": "Server=db;User ID=ann",
        "url": "https://host/a",
        "password": in_vault,
    }


def test_a_header_may_be_a_secret(tmp_path, server, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_KEY", "from-the-vault")
    server.replies = [(200, {}, {"echo": "from-the-vault"})]
    headers = {
        "X-Key": {"type": "AzureKeyVaultSecret", "secretName": "key"},
        "Authorization": {"type": "SecureString", "value": "Bearer written"},
    }
    record = json.dumps(call(tmp_path, server.url, headers=headers))
    [sent] = server.requests
    assert (sent.headers["X-Key"], sent.headers["Authorization"]) == ("from-the-vault", "Bearer written")
    assert "from-the-vault" not in record
    assert "Bearer written" not in record


def test_an_empty_location_is_not_polled(tmp_path, server):
    server.replies = [(202, {"Location": ""}, "")]
    assert output(call(tmp_path, server.url, "POST"))["ADFHttpStatusCodeInResponse"] == "202"


@pytest.mark.parametrize("charset", ["base64", "unheard-of"])
def test_a_charset_that_is_none_means_utf_8(tmp_path, server, charset):
    server.replies = [(200, {"Content-Type": f"text/plain; charset={charset}"}, "é")]
    assert output(call(tmp_path, server.url))["Response"] == "é"


def test_credentials_without_a_type_are_not_silently_left_out(tmp_path, server):
    attempt = call(tmp_path, server.url, authentication={"username": "ann", "password": "secret"})
    assert "no type" in failure(attempt)
    assert server.requests == []

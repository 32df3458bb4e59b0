import gzip
import json
from urllib.parse import parse_qs

import pytest

from tests.runtime.data.workbench import Workbench, csv, failure, json_file, output, reference

KEY = {"type": "AzureKeyVaultSecret", "secretName": "api-key"}
FAST = {"requestInterval": "00:00:00"}


pytestmark = pytest.mark.usefixtures("loopback_only")


def resource(relative="items", **settings):
    service = reference("Api", "LinkedService")
    properties = {"relativeUrl": relative, **settings}
    return {"type": "RestResource", "linkedServiceName": service, "typeProperties": properties}


def bench_for(root, url, environment=None, files=None, **settings):
    bench = Workbench(root, files)
    properties = {"type": "RestService", "typeProperties": {"url": url, **settings}}
    bench.services.append({"name": "Api", "properties": properties})
    bench.environment = environment
    return bench


def pages(*bodies):
    return [body if isinstance(body, tuple) else (200, {}, body) for body in bodies]


def paths(server):
    return [request.path for request in server.requests]


def link(url, body):
    return 200, {"Link": f'</first>; rel="first", <{url}>; rel="next"'}, body


def test_a_copy_keeps_numbers_and_text_as_they_were(tmp_path, server):
    server.replies = pages('[{"a":1.10,"b":"007"},{"a":12345678901234567890123,"b":null}]')
    bench = bench_for(tmp_path, server.url)
    read = {
        "requestMethod": "Post",
        "requestBody": "{}",
        "additionalHeaders": {"Accept": "text/csv", "X-A": 1},
    }
    assert output(bench.copy(resource(), json_file("", "out.json"), read=read))["rowsCopied"] == 2
    assert bench.files()["out.json"] == '{"a":1.10,"b":"007"}\n{"a":12345678901234567890123,"b":null}\n'
    [sent] = server.requests
    assert (sent.method, sent.body, sent.headers["Accept"], sent.headers["X-A"]) == (
        ("POST", "{}", "application/json", "1")
    )


@pytest.mark.parametrize(
    ("relative", "rules", "bodies", "expected"),
    [
        (
            "a",
            {"AbsoluteUrl": "$.p.n"},
            [{"p": {"n": "/b?x=1"}}, {"p": {"n": "c"}}, {"p": {}}],
            "/a /b?x=1 /c",
        ),
        ("a", {"AbsoluteUrl": "$.['@odata.nextLink']"}, [{"@odata.nextLink": "/b"}, {}], "/a /b"),
        ("a", {"AbsoluteUrl": "$.@odata.nextLink"}, [{"@odata.nextLink": "/b"}, {}], "/a /b"),
        ("a", {"AbsoluteUrl": "$.$.n", "supportRFC5988": "true"}, [{"n": "/b"}, {"n": ""}], "/a /b"),
        ("a", {"AbsoluteUrl": "Headers.X-Next"}, [(200, {"x-next": "/b"}, []), []], "/a /b"),
        (
            "a?k=%2f+&c=",
            {"QueryParameters.c": "$.n"},
            [{"n": "x&y=#"}, {}],
            "/a?k=%2f+&c= /a?k=%2f+&c=x%26y%3D%23",
        ),
        ("a", {"QueryParameters['$skip']": "$.n"}, [{"n": 0}, {"n": False}], "/a /a?$skip=0"),
        ("a?c={c}", {"QueryParameters.{c}": "$.n"}, [{"n": "x/y"}, {}], "/a?c= /a?c=x%2Fy"),
        ("a?o={o}", {"QueryParameters.{o}": "RANGE:0:20:10"}, [{}, {}, {}], "/a?o=0 /a?o=10 /a?o=20"),
        ("a", {"QueryParameters.p": "RANGE:2:1:-1"}, ["", {}], "/a?p=2 /a?p=1"),
        ("t{i}", {"AbsoluteUrl.{i}": "RANGE:1::1"}, [{"a": 1}, (204, {}, "")], "/t1 /t2"),
        ("{i}", {"AbsoluteUrl.{i}": "RANGE:1::1", "EndCondition:$": "Empty"}, [[{}], []], "/1 /2"),
        ("a", {"AbsoluteUrl": "$.n", "MaxRequestNumber": 3}, [{"n": "a"}] * 4, "/a /a /a"),
        ("a", {}, [link("/b", [{}]), [{}]], "/a /b"),
        ("a", {"supportRFC5988": False}, [link("/b", {})], "/a"),
        ("a", {"AbsoluteUrl": "$.n"}, [link("/b", {})], "/a"),
    ],
)
def test_the_requests_that_rules_lead_to(tmp_path, server, relative, rules, bodies, expected):
    server.replies = pages(*bodies)
    output(bench_for(tmp_path, server.url).lookup(resource(relative), paginationRules=rules, **FAST))
    assert paths(server) == expected.split()


@pytest.mark.parametrize(
    ("subject", "condition", "before", "last"),
    [
        ("$.d", "Empty", {"d": 0}, {"d": []}),
        ("$.d", "NonExist", {"d": []}, {"e": 1}),
        ("$.d", "Exist", {}, {"d": False}),
        ("$.d", "Const:true", {"d": False}, {"d": True}),
        ("headers.Done", "Const:1", (200, {"Done": "0"}, {}), (200, {"Done": "1"}, {})),
    ],
)
def test_the_page_that_meets_an_end_condition_is_the_last_row(
    tmp_path, server, subject, condition, before, last
):
    server.replies = pages(before, last)
    rules = {"Headers.{n}": "RANGE:0::5", f"EndCondition:{subject}": condition}
    attempt = bench_for(tmp_path, server.url).lookup(
        resource(), paginationRules=rules, additionalHeaders={"X-From": "row {n}"}, **FAST
    )
    assert output(attempt)["count"] == 2
    assert [request.headers["X-From"] for request in server.requests] == ["row 0", "row 5"]


def test_an_older_dataset_may_hold_the_settings(tmp_path, server):
    server.replies = pages((200, {"X-Token": "t"}, {}), {})
    older = resource(
        additionalHeaders="X-A: 1\nX-B: a:b", paginationRules={"Headers.X-T": "Headers['x-token']"}
    )
    output(bench_for(tmp_path, server.url).lookup(older, **FAST))
    assert [(each.headers["X-B"], each.headers["X-T"]) for each in server.requests] == [
        ("a:b", None),
        ("a:b", "t"),
    ]


@pytest.mark.parametrize(
    ("rules", "bodies", "cause"),
    [
        ({"NextPage": "$.n"}, [], '"NextPage" is not known'),
        ({"AbsoluteUrl": "next"}, [], "such as $.paging.next"),
        ({"AbsoluteUrl.{i}": "RANGE:1:2:0"}, [], "RANGE:start:end:step"),
        ({"AbsoluteUrl.{i}": "RANGE:1:2:1"}, [], "must stand in the URL"),
        ({"EndCondition:$.a": "Nothing"}, [], "Empty, NonExist"),
        ({"AbsoluteUrl": "$.n"}, [[{"n": "b"}]], "is an array"),
        ({"AbsoluteUrl": "$.n"}, [{"n": {"href": "b"}}], "one value"),
        ({"AbsoluteUrl": "$.n"}, [{"n": "items"}] * 3, "would never end"),
        ({"AbsoluteUrl": "$.n"}, [{"n": n} for n in "abcabc"], "Page 5 is the same as page 2"),
        ({"Headers.At": "$.n"}, [{"n": n} for n in "ababab"], "Page 4 is the same as page 2"),
        ({}, [link(n, []) for n in "ababab"], "Page 4 is the same as page 2"),
        ({"QueryParameters.p": "RANGE:1::1"}, [{"d": []}] * 3, "would never end"),
        ({"AbsoluteUrl": "$.n"}, [{"n": "b"}, (500, {}, "Broken")], "status 500. Broken"),
        ({}, ["<html>"], "must be JSON"),
    ],
)
def test_a_read_that_goes_wrong_says_why_and_writes_nothing(tmp_path, server, rules, bodies, cause):
    server.replies = pages(*bodies)
    bench = bench_for(tmp_path, server.url)
    assert cause in failure(
        bench.copy(resource(), json_file("", "o.json"), read={"paginationRules": rules} | FAST)
    )
    assert bench.files() == {}


@pytest.mark.parametrize(
    ("rules", "bodies"),
    [
        ({"AbsoluteUrl": "$.n"}, [{"n": "cursor", "row": row} for row in range(4)]),
        ({"AbsoluteUrl": "$.n", "MaxRequestNumber": 5}, [{"n": n} for n in "abab"]),
        ({"QueryParameters.p": "RANGE:1::1"}, [{"d": d} for d in "abab"]),
        ({}, [link(n, {"d": 1}) for n in "abcd"]),
    ],
)
def test_paging_that_only_looks_like_a_circle_goes_on(tmp_path, server, rules, bodies):
    server.replies = pages(*bodies, (204, {}, ""))
    read = {"paginationRules": rules} | FAST
    attempt = bench_for(tmp_path, server.url).copy(resource(), json_file("", "o.json"), read=read)
    assert output(attempt)["rowsCopied"] == 4


def test_credentials_do_not_follow_a_next_page_to_another_host(tmp_path, server, other, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_API_KEY", "hunter22")
    server.replies = pages({"n": other.url}, {})
    other.replies = pages({"n": "/again"}, {"n": server.url})
    login = {"authenticationType": "Basic", "userName": "ann", "password": KEY, "authHeaders": {"X-Key": KEY}}
    attempt = bench_for(tmp_path, server.url, **login).lookup(
        resource(), paginationRules={"AbsoluteUrl": "$.n"}, additionalHeaders={"X-Own": "k"}, **FAST
    )
    assert output(attempt)["count"] == 4
    seen = [[each.headers[name] for name in ("Authorization", "X-Key", "X-Own")] for each in server.requests]
    assert seen == [["Basic YW5uOmh1bnRlcjIy", "hunter22", "k"]] * 2
    assert [{"Authorization", "X-Key", "X-Own"} & set(each.headers) for each in other.requests] == [
        set(),
        set(),
    ]


@pytest.mark.parametrize("kind", ["OAuth2ClientCredential", "AadServicePrincipal"])
def test_one_token_serves_every_page_and_stays_hidden(tmp_path, server, other, kind):
    other.replies = pages({"access_token": "the-token", "expires_in": "3599"})
    server.replies = pages(link("/b", {}), (401, {}, "Bad the-token"))
    settings = {"tokenEndpoint": "https://login.microsoftonline.com/t/oauth2/token", "tenant": "t"}
    settings |= {"clientId": "me", "clientSecret": "a&b=c", "resource": "r"}
    settings |= {"servicePrincipalId": "me", "servicePrincipalKey": "a&b=c", "aadResourceId": "r "}
    environment = {"urls": {"https://login.microsoftonline.com": other.url}}
    bench = bench_for(tmp_path, server.url, environment, authenticationType=kind, **settings)
    assert failure(bench.lookup(resource(), **FAST)).endswith("Bad **********")
    assert paths(other) == ["/t/oauth2/token"]
    form = {"grant_type": "client_credentials", "client_id": "me", "client_secret": "a&b=c", "resource": "r"}
    assert parse_qs(other.requests[0].body) == {name: [value] for name, value in form.items()}
    assert [each.headers["Authorization"] for each in server.requests] == ["Bearer the-token"] * 2


@pytest.mark.parametrize(
    "settings",
    [
        {"authenticationType": "ManagedServiceIdentity"},
        {"authenticationType": "Basic", "userName": "ann", "encryptedCredential": "x"},
        {"authenticationType": "Basic", "userName": "ann", "password": KEY},
        {"authenticationType": "AadServicePrincipal", "servicePrincipalKey": "key", "tenant": "t"},
    ],
)
def test_a_stand_in_does_without_credentials_that_are_not_at_hand(tmp_path, server, settings):
    failure(bench_for(tmp_path, server.url, {}, **settings).lookup(resource()))
    assert server.requests == []
    for environment in (
        {"linkedServices": {"Api": server.url}},
        {"urls": {"https://api.example/": server.url}},
    ):
        output(bench_for(tmp_path, "https://api.example", environment, **settings).lookup(resource()))
    assert [each.headers["Authorization"] for each in server.requests] == [None, None]


@pytest.mark.parametrize(
    ("written", "stand_in", "relative", "path"),
    [
        ("https://<host>/v2/", "", "/a", "/v2/a"),
        ("@concat('https://api.example', '/v2')", "/", "a", "/v2/a"),
        ("https://api.example/v2", "/mock", "a", "/mock/a"),
        ("https://api.example/v2", "", "?a=1", "/v2?a=1"),
        ("https://api.example/v2?key=1", "", "a?b=2", "/v2/a?b=2&key=1"),
        ("https://api.example/v2?key=1", "", "&b=2", "/v2?key=1&b=2"),
        ("https://api.example/v2", "", "https://api.example/v2/a", "/v2/a"),
        ("https://api.example", "", "@@other.example", "/@other.example"),
    ],
)
def test_the_url_on_a_stand_in(tmp_path, server, written, stand_in, relative, path):
    bench = bench_for(tmp_path, written, {"linkedServices": {"Api": server.url + stand_in}})
    assert output(bench.lookup(resource(relative))) == {"count": 0, "value": []}
    assert paths(server) == [path]


def test_a_remote_service_needs_to_be_mentioned(tmp_path, server):
    url = f"http://api.example:{server.server_port}"
    assert "does not mention it" in failure(bench_for(tmp_path, url, {}).lookup(resource()))
    output(bench_for(tmp_path, url, {"linkedServices": {"Api": "real"}}).lookup(resource()))
    assert paths(server) == ["/items"]


def test_a_sink_sends_arrays_of_the_batch_size(tmp_path, server):
    bench = bench_for(tmp_path, server.url, files={"in.csv": "a,b\n1,x\n2,\n3,z\n"})
    write = {"requestMethod": "PATCH", "writeBatchSize": 2, "httpCompressionType": "gzip"}
    assert output(bench.copy(csv("", "in.csv"), resource(), write=write))["rowsCopied"] == 3
    sent = [
        json.loads(gzip.decompress(each.body.encode(errors="surrogateescape"))) for each in server.requests
    ]
    assert sent == [[{"a": "1", "b": "x"}, {"a": "2", "b": None}], [{"a": "3", "b": "z"}]]
    assert {(each.method, each.headers["Content-Encoding"]) for each in server.requests} == {
        ("PATCH", "gzip")
    }


@pytest.mark.parametrize(
    ("reply", "cause"), [((400, {}, "No"), "400. No"), ((302, {"Location": "/"}, ""), "drops")]
)
def test_a_sink_that_fails_says_how_far_it_got(tmp_path, server, reply, cause):
    server.replies = pages("", reply)
    bench = bench_for(tmp_path, server.url, files={"in.csv": "a\n1\n2\n3\n"})
    message = failure(bench.copy(csv("", "in.csv"), resource(), write={"writeBatchSize": 2}))
    assert "accepted 2 rows" in message
    assert cause in message


def test_a_timeout_stops_a_read(tmp_path, server):
    server.replies = [(None, {}, "")]
    bench = bench_for(tmp_path, server.url)
    attempt = bench.copy(resource(), json_file("", "o.json"), policy={"timeout": "00:00:00.3"})
    assert (attempt["status"], bench.files()) == ("TimedOut", {})


@pytest.mark.parametrize(
    ("charset", "encoding"), [("", "utf-8-sig"), ("; charset=ISO-8859-1", "latin-1"), ("", "utf-16")]
)
def test_an_answer_is_read_in_its_own_encoding(tmp_path, server, charset, encoding):
    server.replies = [(200, {"Content-Type": f"application/json{charset}"}, '[{"a": "é"}]'.encode(encoding))]
    assert output(bench_for(tmp_path, server.url).lookup(resource()))["value"] == [{"a": "é"}]


def test_a_resource_does_not_claim_to_exist(tmp_path, server):
    bench = bench_for(tmp_path, server.url)
    assert "cannot say whether it exists" in failure(bench.on("Validation", resource()))
    assert "cannot say whether it exists" in failure(
        bench.on("GetMetadata", resource(), fieldList=["exists"])
    )


def test_a_url_in_the_vault_is_needed_only_without_a_stand_in(tmp_path, server, monkeypatch):
    bench = bench_for(tmp_path, KEY, {"linkedServices": {"Api": server.url}})
    output(bench.lookup(resource()))
    bench.environment = {"linkedServices": {"Api": "real"}}
    assert "has no value here" in failure(bench.lookup(resource()))
    monkeypatch.setenv("PIPEYARD_SECRET_API_KEY", f"{server.url}/v2")
    output(bench.lookup(resource()))
    assert paths(server) == ["/items", "/v2/items"]

import gzip
import io
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.runtime.data.workbench import (
    Workbench,
    binary,
    failure,
    file_server,
    output,
    reference,
    write_files,
)


def bench_for(root, url, **settings):
    bench = Workbench(root)
    web = {"name": "Web", "properties": {"type": "HttpServer", "typeProperties": {"url": url, **settings}}}
    bench.services = [file_server(), web]
    return bench


def at(relative_url, kind="Binary", **settings):
    return {
        "type": kind,
        "linkedServiceName": reference("Web", "LinkedService"),
        "typeProperties": {
            "location": {"type": "HttpServerLocation", "relativeUrl": relative_url},
            **settings,
        },
    }


def test_a_copy_makes_one_request_as_the_activity_says(tmp_path, server):
    server.replies = [(200, {}, "x" * 200_000)]
    bench = bench_for(
        tmp_path, f"{server.url}/v1", authenticationType="Basic", userName="me", password="open"
    )
    asking = {
        "requestMethod": "POST",
        "requestBody": "b=1",
        "additionalHeaders": "X-A: 1\nX-B: a:b",
        "requestTimeout": "",
    }
    done = output(
        bench.copy(
            at("/files/a b.csv?day=1"), binary(), read={"storeSettings": asking}, validateDataConsistency=True
        )
    )
    (request,) = server.requests
    assert (request.method, request.path, request.body) == ("POST", "/v1/files/a%20b.csv?day=1", "b=1")
    assert (request.headers["X-B"], request.headers["Authorization"]) == ("a:b", "Basic bWU6b3Blbg==")
    assert (done["dataRead"], bench.files()) == (200_000, {"a b.csv": "x" * 200_000})


def test_the_linked_service_may_name_the_file(tmp_path, server):
    server.replies = [(200, {}, "a")]
    bench = bench_for(tmp_path, f"{server.url}/data/trips.csv")
    output(bench.copy(at(""), binary()))
    assert (server.requests[0].path, bench.files()) == ("/data/trips.csv", {"trips.csv": "a"})


def test_parquet_is_read_though_the_answer_cannot_seek(tmp_path, server):
    pq.write_table(pa.table({"id": [1, 2]}), content := io.BytesIO())
    server.replies = [(200, {}, content.getvalue())]
    assert output(bench_for(tmp_path, server.url).lookup(at("a", "Parquet")))["value"] == [
        {"id": 1},
        {"id": 2},
    ]


@pytest.mark.parametrize(
    ("reply", "cause"), [((404, {}, "gone"), "404"), ((200, {"Content-Length": "100"}, "cut"), "failed")]
)
def test_a_bad_answer_writes_nothing(tmp_path, server, reply, cause):
    server.replies = [reply]
    bench = bench_for(tmp_path, server.url)
    message = failure(bench.copy(at("a?key=hush-hush"), binary()))
    assert cause in message
    assert "hush-hush" not in message
    assert bench.files() == {}


def test_a_timeout_stops_the_wait(tmp_path, server):
    server.replies = [(None, {}, "")]
    attempt = bench_for(tmp_path, server.url).copy(at("a"), binary(), policy={"timeout": "0.00:00:00.3"})
    assert attempt["status"] == "TimedOut"


def test_metadata_comes_from_the_headers(tmp_path, server):
    server.replies = [(200, {"Last-Modified": "Wed, 31 Jan 2024 10:00:00 GMT"}, "abc"), (404, {}, "")]
    bench, fields = bench_for(tmp_path, server.url), ["exists", "size", "lastModified", "created"]
    found = {"exists": True, "size": 3, "lastModified": "2024-01-31T10:00:00Z"}
    assert output(bench.on("GetMetadata", at("a"), fieldList=fields)) == found
    assert output(bench.on("GetMetadata", at("b"), fieldList=fields)) == {"exists": False}


def test_it_cannot_be_changed_or_listed(tmp_path, server):
    bench = bench_for(tmp_path, server.url)
    write_files(bench.data, {"a": "a"})
    assert "can only be read" in failure(bench.copy(binary("", "a"), at("a")))
    assert "can only be read" in failure(bench.delete(at("a")))
    wildcard = {"storeSettings": {"wildcardFileName": "*"}}
    assert "cannot list" in failure(bench.copy(at("a"), binary("out"), read=wildcard))
    assert server.requests == []


@pytest.mark.parametrize(
    ("environment", "path"),
    [
        (lambda url: {"linkedServices": {"Web": url}}, "/v1/a"),
        (lambda url: {"linkedServices": {"Web": f"{url}/mock"}}, "/mock/a"),
        (lambda url: {"urls": {"https://files.invalid/": f"{url}/other/"}}, "/other/v1/a"),
    ],
)
def test_an_environment_sends_it_elsewhere(tmp_path, server, environment, path):
    bench = bench_for(tmp_path, "https://files.invalid/v1/")
    bench.environment = {"linkedServices": {}}
    assert "does not mention it" in failure(bench.copy(at("a"), binary()))
    bench.environment = environment(server.url)
    output(bench.copy(at("a"), binary()))
    assert [request.path for request in server.requests] == [path]


def test_a_folder_stands_in_with_the_relative_url_as_its_path(tmp_path):
    bench = bench_for(tmp_path, "https://files.invalid/v1/")
    bench.environment = {"linkedServices": {"Web": "data/web"}}
    write_files(bench.data, {"web/2024/a b.csv": "a"})
    output(bench.copy(at("/2024/a%20b.csv?from=a/b"), binary("out")))
    assert bench.files("out") == {"a b.csv": "a"}


LONG = b"0123456789abcdef" * 2**17


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(LONG)),
        ("GZIP", gzip.compress(LONG[:9]) + gzip.compress(LONG[9:])),
        ("deflate", zlib.compress(LONG)),
        ("deflate", zlib.compress(LONG, wbits=-15)),
        ("UTF-8", LONG),
    ],
    ids=["gzip", "members", "zlib", "bare", "no compression"],
)
def test_a_content_encoding_is_undone(tmp_path, server, encoding, body):
    server.replies = [(200, {"Content-Encoding": encoding}, body)]
    bench = bench_for(tmp_path, server.url)
    output(bench.copy(at("a"), binary()))
    assert (bench.data / "a").read_bytes() == LONG


@pytest.mark.parametrize(
    ("encoding", "body", "expected"),
    [
        ("gzip", gzip.compress(LONG)[:1000], "cut short"),
        ("gzip", b"plain", "is not gzip"),
        ("br", b"packed", "Accept-Encoding"),
    ],
    ids=["cut", "plain", "brotli"],
)
def test_a_body_that_cannot_be_unpacked_whole_leaves_no_file(tmp_path, server, encoding, body, expected):
    server.replies = [(200, {"Content-Encoding": encoding}, body)]
    bench = bench_for(tmp_path, server.url)
    assert expected in failure(bench.copy(at("a"), binary()))
    assert not bench.files()


def test_get_metadata_asks_as_its_settings_say(tmp_path, server, monkeypatch):
    monkeypatch.setenv("PIPEYARD_SECRET_KEY", "hush-hush")
    headers = {"X-Key": {"type": "AzureKeyVaultSecret", "secretName": "key"}}
    settings = {"requestMethod": "POST", "additionalHeaders": headers}
    output(
        bench_for(tmp_path, server.url).on("GetMetadata", at("a"), fieldList=["size"], storeSettings=settings)
    )
    assert [(each.method, each.headers["X-Key"]) for each in server.requests] == [("POST", "hush-hush")]


def test_a_timeout_names_this_stores_setting(tmp_path, server):
    server.replies = [(None, {}, "")]
    read = {"storeSettings": {"requestTimeout": "00:00:00.05"}}
    assert "Raise requestTimeout" in failure(
        bench_for(tmp_path, server.url).copy(at("a"), binary(), read=read)
    )

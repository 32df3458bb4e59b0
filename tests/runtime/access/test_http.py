import base64
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from runtime.access.tls import tls_context
from tests import builders
from tests.certificates import write_certificate
from tests.runtime.access.server import HANG_UP, call, serve
from tests.runtime.data.workbench import failure, output

pytestmark = pytest.mark.usefixtures("loopback_only")


@pytest.mark.parametrize(
    "address",
    [
        "169.254.169.254",
        "fe80::1%eth0",
        "::ffff:169.254.0.9",
        "64:ff9b::a9fe:a9fe",
        "168.63.129.16",
        "fd00:ec2::254",
    ],
)
def test_a_name_for_a_metadata_address_is_refused(tmp_path, loopback_only, address):
    loopback_only["innocent.example"] = ["127.0.0.1", address]
    assert "link-local or cloud metadata" in failure(call(tmp_path, "http://innocent.example/"))


@pytest.mark.parametrize("status", [302, 202])
def test_so_is_a_redirect_or_a_poll_that_leads_to_one(tmp_path, loopback_only, server, status):
    loopback_only["innocent.example"] = ["169.254.169.254"]
    server.replies = [(status, {"Location": "http://innocent.example/"}, "")]
    assert "link-local or cloud metadata" in failure(call(tmp_path, server.url))


def test_it_connects_to_the_checked_addresses_in_turn_under_the_hosts_name(tmp_path, loopback_only, server):
    loopback_only["api.example"] = ["192.0.2.1", "127.0.0.1"]
    output(call(tmp_path, f"http://api.example:{server.server_port}/"))
    assert server.requests[0].headers["Host"] == f"api.example:{server.server_port}"


def test_ambient_proxies_and_credentials_are_ignored(tmp_path, server, other, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password secret")
    for name, value in {"NETRC": str(tmp_path / "netrc"), "http_proxy": other.url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    output(call(tmp_path, server.url))
    assert "Authorization" not in server.requests[0].headers
    assert other.requests == []


@pytest.mark.parametrize("status", [302, 307, 202])
def test_credentials_stay_with_their_host(tmp_path, server, other, status):
    server.replies = [(status, {"Location": "/next"}, ""), (status, {"Location": other.url}, "")]
    url = server.url.replace("//", "//ann:secret@")
    output(call(tmp_path, url, headers={"X-Api-Key": "k", "Cookie": "c", "Accept": "text/csv"}))
    for name in ("Authorization", "X-Api-Key", "Cookie"):
        assert name in server.requests[1].headers
        assert name not in other.requests[0].headers
    assert other.requests[0].headers["Accept"] == "text/csv"


@pytest.mark.parametrize(
    ("status", "expected"), [(303, ("GET", "")), (302, ("GET", "")), (308, ("POST", "x"))]
)
def test_the_method_after_a_redirect(tmp_path, server, status, expected):
    server.replies = [(status, {"Location": "/next"}, "")]
    output(call(tmp_path, server.url, "POST", body="x"))
    assert (server.requests[1].method, server.requests[1].body) == expected


def test_a_body_with_a_secret_does_not_follow_a_redirect_to_another_host(tmp_path, server, other):
    server.replies = [(307, {"Location": other.url}, "")]
    login = {"type": "Basic", "username": "ann", "password": "hunter22"}
    assert "holds a secret" in failure(
        call(tmp_path, server.url, "POST", body="p=hunter22", authentication=login)
    )
    assert other.requests == []


def test_redirects_come_to_an_end(tmp_path, server):
    server.replies = [(302, {"Location": "/"}, "")] * 30
    assert "redirected more than 20 times" in failure(call(tmp_path, server.url))


@pytest.mark.parametrize(
    ("prefix", "stand_in", "url", "path"),
    [
        ("https://api.example/", "/", "https://API.example:443/v1/a?b=1", "/v1/a?b=1"),
        ("https://api.example", "", "https://api.example", "/"),
        ("https://api.example", "/mock", "https://api.example/a", "/mock/a"),
        ("https://api.example/v1", "/", "https://api.example/v1/a", "/a"),
        ("https://api.example/v1", "/two", "https://api.example/v1?q=1", "/two?q=1"),
        ("https://api.example/v1", "", "https://api.example/v1@other.example/", "/@other.example/"),
    ],
)
def test_the_longest_prefix_is_rewritten(tmp_path, server, prefix, stand_in, url, path):
    urls = {"https://api.example/": "real", "https://api.example/v9": "real", prefix: server.url + stand_in}
    urls = dict(reversed(urls.items()))
    output(call(tmp_path, url, environment={"urls": urls}))
    assert server.requests[0].path == path


@pytest.mark.parametrize("url", ["http://unknown.example/?sig=abc", "http://api.example.other.example/"])
def test_under_an_environment_an_unmentioned_host_is_not_even_looked_up(tmp_path, server, url):
    environment = {"urls": {"http://api.example": "real"}}
    message = failure(call(tmp_path, url, environment=environment))
    assert 'Under "urls" in .pipeyard/environments/local.json' in message
    assert "sig" not in message
    server.replies = [(302, {"Location": url}, "")]
    assert failure(call(tmp_path, server.url, environment=environment)) == message


def test_real_lets_a_call_through(tmp_path, server):
    url = f"http://api.example:{server.server_port}/"
    output(call(tmp_path, url, environment={"urls": {url: "real"}}))
    assert len(server.requests) == 1


@pytest.fixture
def certificate(tmp_path):
    yield write_certificate(tmp_path / "server.pem", "api.example")
    tls_context.cache_clear()


def test_a_certificate_is_checked_against_the_hosts_name(tmp_path, certificate, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with serve(tls) as server:
        url = f"https://api.example:{server.server_port}/"
        assert "CERTIFICATE_VERIFY_FAILED" in failure(call(tmp_path, url))
        output(call(tmp_path, url, disableCertValidation=True))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        tls_context.cache_clear()
        output(call(tmp_path, url))
        assert "mismatch" in failure(call(tmp_path, url.replace("api.example", "127.0.0.1")))


def test_a_client_certificate_goes_only_to_its_host(tmp_path, certificate):
    key = serialization.load_pem_private_key(certificate.read_bytes(), None)
    signed = x509.load_pem_x509_certificate(certificate.read_bytes())
    pfx = pkcs12.serialize_key_and_certificates(
        None, key, signed, None, serialization.BestAvailableEncryption(b"pw")
    )
    login = {"type": "ClientCertificate", "pfx": base64.b64encode(pfx).decode(), "password": "pw"}
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate)
    tls.verify_mode = ssl.CERT_REQUIRED
    with serve(tls) as server, serve(tls) as other:
        url, settings = server.url.replace("http", "https"), {"disableCertValidation": True}
        server.replies = [(302, {"Location": other.url.replace("http", "https")}, "")]
        assert str(other.server_port) in failure(call(tmp_path, url, authentication=login, **settings))
        assert (len(server.requests), other.requests) == (1, [])
        assert "cannot be opened" in failure(call(tmp_path, url, authentication=login | {"password": "no"}))


def in_turn(root, *calls):
    steps = [
        builders.web(f"Call{index}", url, [f"Call{index - 1}"] * bool(index), method=method)
        for index, (method, url) in enumerate(calls)
    ]
    return builders.run(root, builders.pipeline("Main", steps))["status"]


def test_a_connection_is_used_again_only_for_the_same_name(tmp_path):
    with serve(keep_alive=True) as server:
        named = server.url.replace("127.0.0.1", "api.example")
        assert in_turn(tmp_path, ("GET", server.url), ("POST", server.url), ("GET", named)) == "Succeeded"
    first, second, third = (each.port for each in server.requests)
    assert first == second != third


@pytest.mark.parametrize(("method", "status", "requests"), [("GET", "Succeeded", 3), ("POST", "Failed", 2)])
def test_only_a_harmless_call_is_repeated_when_a_kept_connection_breaks(tmp_path, method, status, requests):
    with serve(keep_alive=True) as server:
        server.replies = [(200, {}, ""), (HANG_UP, {}, "")]
        assert in_turn(tmp_path, ("GET", server.url), (method, server.url)) == status
    assert len(server.requests) == requests

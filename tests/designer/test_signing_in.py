import re
import socket
import stat
from urllib.parse import urlsplit

import httpx
import pytest
from django.test import Client
from websockets.exceptions import InvalidStatus

from tests.builders import pipeline, write_factory

pytestmark = pytest.mark.django_db


@pytest.fixture
def browser(factory):
    return Client(enforce_csrf_checks=True, headers={"Host": "localhost"})


@pytest.mark.parametrize("authorization", ["Bearer ", "Bearer wrong", "Bearer pyd_é", "Basic test-token"])
def test_a_wrong_token_is_refused_even_with_a_session(browser, authorization):
    browser.get("/?token=test-token")
    assert browser.get("/api/factory/").status_code == 200
    assert browser.get("/api/factory/", headers={"Authorization": authorization}).status_code == 401


def test_a_page_sends_a_stranger_to_sign_in_and_back(browser):
    form = browser.get("/pipelines/Orders", follow=True)
    action = re.search(r'action="(.*?)"', form.text)[1]
    fields = {"csrfmiddlewaretoken": form.context["csrf_token"]}
    assert browser.post(action, fields | {"token": "wrong"}).status_code == 401
    assert (
        browser.post(action, fields | {"token": " http://x/?token=test-token\n"}).url == "/pipelines/Orders"
    )
    assert browser.get("/api/factory/").status_code == 200


def test_signing_in_never_leads_to_another_site(browser):
    csrf = browser.get("/sign-in/").context["csrf_token"]
    reply = browser.post(
        "/sign-in/?next=//example.invalid/", {"csrfmiddlewaretoken": csrf, "token": "test-token"}
    )
    assert reply.url == "/"
    assert (
        browser.get("/", {"token": "test-token"}, PATH_INFO="//example.invalid/").url == "/example.invalid/"
    )


def test_a_session_needs_the_csrf_token_and_the_same_origin_to_change_anything(browser):
    assert browser.get("/?token=test-token").url == "/"
    csrf = {"X-CSRFToken": str(browser.get("/sign-in/").context["csrf_token"])}

    def change(headers):
        return browser.post("/api/changes/", {"changes": []}, "application/json", headers=headers).status_code

    assert change({}) == 403
    assert change(csrf | {"Origin": "http://localhost:1"}) == 403
    assert change(csrf) == 200
    browser.post("/sign-out/", headers=csrf)
    assert change(csrf) == 401


def test_replacing_a_token_ends_its_sessions(browser, settings):
    browser.get("/?token=test-token")
    settings.TOKENS = ["another"]
    assert browser.get("/api/factory/").status_code == 401


def test_another_host_name_is_refused(api):
    assert api.get("/api/factory/", headers={"Host": "example.invalid"}).status_code == 400


def test_pages_carry_a_strict_policy(browser):
    assert browser.get("/sign-in/")["Content-Security-Policy"].startswith("default-src 'self';")


def test_the_keys_are_for_the_owner_alone(settings):
    folder = settings.STATE.folder
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "key", folder / "token")]
    assert modes == [0o700, 0o600, 0o600]


def test_a_websocket_needs_a_sign_in_from_the_same_origin(serve, watch, tmp_path):
    server = serve(write_factory(tmp_path, pipeline("P", [])))
    run_id = server.api.post("/api/runs/?wait=30", json={"pipeline": "P"}).json()["runId"]
    cookies = httpx.get(f"{server.url}/?token={server.token}", trust_env=False).cookies
    session = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
    with watch(server, run_id, headers=session, origin=server.url) as socket:
        assert socket.next()["run"]["status"] == "Succeeded"
    for headers, origin in [
        ({}, server.url),
        ({"Authorization": "Bearer wrong"}, None),
        (session, "http://127.0.0.1:1"),
        (session, "null"),
    ]:
        with pytest.raises(InvalidStatus, match="403"):
            watch(server, run_id, headers=headers, origin=origin)


def test_a_reply_to_head_has_no_body(serve, factory):
    address = urlsplit(serve(factory).url)
    with socket.create_connection((address.hostname, address.port), 30) as connection:
        connection.sendall(b"HEAD /sign-in/ HTTP/1.0\r\nHost: localhost\r\n\r\n")
        reply = b"".join(iter(lambda: connection.recv(65536), b""))
    assert (reply.split()[1], reply.partition(b"\r\n\r\n")[2]) == (b"200", b"")

import ipaddress
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import pytest
from websockets.sync.client import connect

from designer.operations.proxies import forwarded
from tests.builders import activity, pipeline, write_factory
from tests.certificates import write_certificate
from tests.programs.ports import free_ports
from tests.servers import eventually
from tests.shared import ROOT


@pytest.mark.parametrize(
    ("trusted", "peer", "chain", "expected"),
    [
        ([], "127.0.0.1", "192.0.2.7", ("127.0.0.1", "http")),
        (["10.0.0.0/8"], "192.0.2.1", "192.0.2.7", ("192.0.2.1", "http")),
        (["10.0.0.0/8"], "10.0.0.1", "192.0.2.66, 192.0.2.7, 10.0.0.2", ("192.0.2.7", "https")),
        (["10.0.0.0/8"], "::ffff:10.0.0.1", "2001:db8::1", ("2001:db8::1", "https")),
        (["10.0.0.0/8"], "10.0.0.1", "192.0.2.7, nonsense", ("10.0.0.1", "https")),
    ],
)
def test_only_what_trusted_proxies_wrote_is_believed(settings, trusted, peer, chain, expected):
    settings.TRUSTED_PROXIES = [*map(ipaddress.ip_network, trusted)]
    headers = [(b"x-forwarded-for", chain.encode()), (b"x-forwarded-proto", b"https")]
    scope = forwarded({"type": "http", "scheme": "http", "client": [peer, 1], "headers": headers})
    assert (scope["client"][0], scope["scheme"]) == expected


@contextmanager
def nginx_as_documented(home, port, upstream):
    [site] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/proxy.md").read_text(), re.DOTALL)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
    site = re.sub(r"/etc/pipeyard/\w+", f"{home}/site", site).replace("/var/log/nginx", str(home))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {home}/{kind};" for kind in kinds)
    process = f"daemon off; master_process off; pid {home}/pid; events {{}}"
    (home / "nginx.conf").write_text(f"{process} http {{ access_log off; {scratch}\n{site} }}")
    with subprocess.Popen(["nginx", "-e", home / "start.log", "-c", home / "nginx.conf"]) as nginx:
        try:
            yield
        finally:
            nginx.terminate()


@pytest.mark.skipif(not (shutil.which("nginx") or os.environ.get("CI")), reason="nginx is not installed")
@pytest.mark.skipif(sys.platform != "linux", reason="127.0.0.2 is loopback only on Linux")
def test_the_documented_nginx_serves_sign_in_writes_sockets_and_callbacks(tmp_path, serve, endpoint):
    [port] = free_ports(1)
    public = f"https://127.0.0.1:{port}"
    hook = activity("Hook", "WebHook", url=endpoint.url, method="POST", body="{}")
    server = serve(
        write_factory(tmp_path / "factory", pipeline("Main", [hook, hook | {"name": "Other"}])),
        PIPEYARD_PUBLIC_URL=public,
        PIPEYARD_TRUSTED_PROXIES="127.0.0.1",
    )
    tls = ssl.create_default_context(cafile=write_certificate(tmp_path / "site.pem", "127.0.0.1"))
    elsewhere = httpx.HTTPTransport(verify=tls, local_address="127.0.0.2")
    browser = httpx.Client(base_url=public, transport=elsewhere, headers={"X-Forwarded-For": "192.0.2.66"})

    def is_up():
        with suppress(httpx.ConnectError):
            return browser.get("/healthz").is_success

    with nginx_as_documented(tmp_path, port, server.url), browser:
        eventually(is_up)
        csrf = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get("/sign-in/").text)[1]
        form = {"token": server.token, "csrfmiddlewaretoken": csrf}
        assert browser.post("/sign-in/", data=form, headers={"Origin": public}).headers["Location"] == "/"
        assert browser.get("/", params={"token": server.token}).is_redirect
        assert [cookie.secure for cookie in browser.cookies.jar] == [True, True]
        csrf = next(cookie.value for cookie in browser.cookies.jar if "csrf" in cookie.name)

        def start(origin):
            headers = {"Origin": origin, "X-CSRFToken": csrf}
            return browser.post("/api/runs/", json={"pipeline": "Main"}, headers=headers)

        assert start(public.replace("https", "http")).status_code == 403
        assert browser.get("/api/runs/", headers={"Host": "other.test"}).status_code == 400
        assert "add 'other.test' to PIPEYARD_ALLOWED_HOSTS" in server.log
        run_id = start(public).json()["runId"]
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
        address = f"wss://127.0.0.1:{port}/ws/runs/{run_id}/"
        with connect(address, ssl=tls, origin=public, additional_headers=cookies, proxy=None) as socket:
            eventually(lambda: len(endpoint.requests) == 2)
            callbacks = [json.loads(each.body)["callBackUri"] for each in endpoint.requests]
            for callback in callbacks:
                assert callback.startswith(f"{public}/hooks/")
                httpx.post(callback, verify=tls, trust_env=False).raise_for_status()
            assert [json.loads(message) for message in socket][-1]["run"]["status"] == "Succeeded"
        addresses = {entry["address"] for entry in browser.get("/api/audit/").json()["results"]}
        assert addresses == {"127.0.0.2"}
    logged = (tmp_path / "pipeyard.log").read_text()
    assert "POST /hooks/ 200" in logged
    assert server.token not in logged

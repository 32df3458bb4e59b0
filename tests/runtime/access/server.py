"""A scripted HTTP server on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx

from runtime.access import addresses
from tests import builders

HANG_UP = "hang up"


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            method=self.command,
            path=self.path,
            port=self.client_address[1],
            headers=self.headers,
            body=body.decode(errors="surrogateescape"),
        )
        self.server.requests.append(request)
        replies = self.server.replies
        status, headers, content = replies.pop(0) if replies else self.server.otherwise(request)
        if status is None:
            self.server.closing.wait()
            return
        if status == HANG_UP:
            self.close_connection = True
            return
        content = json.dumps(content) if isinstance(content, dict | list) else content
        content = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if self.protocol_version == "HTTP/1.1":
            self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass


class _KeepingHandler(_Handler):
    protocol_version = "HTTP/1.1"


@contextmanager
def serve(tls=None, keep_alive=False):
    """Set `replies` to (status, headers, content) triples. A status of None never answers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _KeepingHandler if keep_alive else _Handler) as server:
        server.replies, server.requests, server.closing = [], [], threading.Event()
        server.otherwise = lambda request: (200, {}, "")
        server.url = f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def fake_network(monkeypatch):
    """Gives the only names there are. Whatever a guard does, nothing but 127.0.0.1 is ever dialled."""
    known = {"127.0.0.1": ["127.0.0.1"], "api.example": ["127.0.0.1"]}
    send = httpx.AsyncHTTPTransport.handle_async_request

    def look_up(host):
        return list(known[host])

    async def send_to_loopback_only(transport, request):
        if request.url.host == "192.0.2.1":
            raise httpx.ConnectError("unreachable")
        assert request.url.host == "127.0.0.1"
        return await send(transport, request)

    monkeypatch.setattr(addresses, "look_up", look_up)
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", send_to_loopback_only)
    return known


def call(root, url, method="GET", *, environment=None, policy=None, **settings):
    """Run one Web activity, and give its attempt."""
    web = builders.activity(
        "Call", "WebActivity", (), {"policy": policy or {}}, url=url, method=method, **settings
    )
    return builders.attempt(
        builders.run(root, builders.pipeline("Main", [web]), environment=environment), "Call"
    )

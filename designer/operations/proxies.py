"""Taking the client's address and protocol from a proxy's headers, if the operator trusts that proxy.

Daphne's own option believes any peer, and takes the first address, which the client may have written.
"""

import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

Scope = dict[str, Any]
Application = Callable[[Scope, Any, Any], Awaitable[None]]

_SCHEMES = {"http": {"http": "http", "https": "https"}, "websocket": {"http": "ws", "https": "wss"}}


def behind_proxies(inner: Application) -> Application:
    async def application(scope: Scope, receive: Any, send: Any) -> None:
        await inner(forwarded(scope), receive, send)

    return application if settings.TRUSTED_PROXIES else inner


def forwarded(scope: Scope) -> Scope:
    client = (scope.get("client") or [""])[0]
    if not _is_trusted(client):
        return scope
    # Each proxy appends the address that it was called from, so only the end of the list can be believed.
    hops = _values(scope, b"x-forwarded-for")
    while hops and _is_trusted(client) and _address(hops[-1]):
        client = hops.pop()
    protocol = "".join(_values(scope, b"x-forwarded-proto")[-1:]).lower()
    scheme = _SCHEMES[scope["type"]].get(protocol)
    return scope | {"client": [client, 0]} | ({"scheme": scheme} if scheme else {})


def _values(scope: Scope, header: bytes) -> list[str]:
    lines = [value.decode("latin-1") for name, value in scope["headers"] if name == header]
    return [each.strip() for line in lines for each in line.split(",")]


def _is_trusted(text: str) -> bool:
    address = _address(text)
    return address is not None and any(address in network for network in settings.TRUSTED_PROXIES)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    # A server that listens on IPv6 sees its IPv4 peers in this form.
    return getattr(address, "ipv4_mapped", None) or address

"""The server's own tokens, the sign-in link's and PIPEYARD_TOKEN. They are an administrator's."""

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.utils.crypto import constant_time_compare, salted_hmac

_SESSION_KEY = "token"


def is_valid(token: str) -> bool:
    return any(constant_time_compare(token, known) for known in settings.TOKENS)


def sign_in(request: HttpRequest, token: str) -> bool:
    if not is_valid(token):
        return False
    request.session.flush()
    request.session[_SESSION_KEY] = _fingerprint(token)
    rotate_token(request)
    return True


def is_signed_in(session: SessionBase) -> bool:
    """A session ends when the token that began it is replaced."""
    return session.get(_SESSION_KEY) in [_fingerprint(token) for token in settings.TOKENS]


def own_url(host: str, port: int | str) -> str:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    return f"http://{reachable}:{port}"


def sign_in_link(host: str, port: int | str) -> str:
    return f"{own_url(host, port)}/?token={settings.SIGN_IN_TOKEN}"


def _fingerprint(token: str) -> str:
    return salted_hmac(__name__, token, algorithm="sha256").hexdigest()

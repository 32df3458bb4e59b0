"""Who is calling."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

from django.contrib import auth
from django.contrib.sessions.backends.base import SessionBase

from designer.accounts import api_tokens, tokens
from designer.accounts.models import User
from designer.accounts.roles import Role


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    user: User | None = None
    token: str = ""
    """The name of the user's API token, if that is how they came."""

    is_authenticated = True

    def __str__(self) -> str:
        return self.name

    @property
    def may_read_passwords(self) -> bool:
        return self.role.includes(Role.AUTHOR)


# No user can have this name, since it has a space.
SERVER_ADMINISTRATOR = Caller("Server administrator", Role.ADMINISTRATOR)


def identify(authorization: str, session: SessionBase) -> Caller | None:
    """A wrong token does not fall back on the session."""
    return _bearer(authorization) if authorization else _signed_in(session)


def caller_of(request: Any) -> Caller:
    """For a view that is not open, behind the guard."""
    return cast(Caller, request.user)


def as_caller(user: User) -> Caller:
    return Caller(user.username, Role(user.role), user)


def _bearer(authorization: str) -> Caller | None:
    scheme, _, text = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    if tokens.is_valid(text.strip()):
        return SERVER_ADMINISTRATOR
    token = api_tokens.find(text.strip())
    return Caller(token.user.username, api_tokens.role_of(token), token.user, token.name) if token else None


def _signed_in(session: SessionBase) -> Caller | None:
    if tokens.is_signed_in(session):
        return SERVER_ADMINISTRATOR
    user = auth.get_user(cast(Any, SimpleNamespace(session=session)))  # A socket has no request.
    return as_caller(user) if isinstance(user, User) else None

"""Hands REST framework the caller whom the guard has admitted."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request


class Admitted(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        caller = getattr(request._request, "user", None)
        return (caller, None) if caller else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = Admitted
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}

"""The routes for one's own account: who I am, my password and my tokens."""

from datetime import datetime
from typing import Annotated, NotRequired

from django.contrib.auth import update_session_auth_hash
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from pydantic import Field, with_config
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from designer.accounts import api_tokens, audit, guard, throttling, users
from designer.accounts.callers import caller_of
from designer.accounts.models import Token, User
from designer.accounts.roles import Role
from designer.api.shapes import body, checked, many, one


class Me(TypedDict):
    name: str
    role: Role
    roles: list[Role]
    """Mine, and those that it includes."""
    isUser: bool
    """False for the server's own token, which has no password or tokens."""


@with_config(extra="forbid")
class PasswordChange(TypedDict):
    current: str
    new: str


@with_config(extra="forbid")
class NewToken(TypedDict):
    """By default it has its owner's role, and never expires."""

    name: str
    role: NotRequired[Role]
    days: NotRequired[Annotated[int, Field(ge=1, le=3650)] | None]


class TokenSummary(TypedDict):
    id: int
    name: str
    owner: str
    role: Role
    """What it may do now: the lower of its own role and its owner's."""
    created: datetime
    expires: datetime | None
    lastUsed: datetime | None


class IssuedToken(TokenSummary):
    token: str


def describe(request: object) -> Me:
    caller = caller_of(request)
    roles = [role for role in Role if caller.role.includes(role)]
    return Me(name=caller.name, role=caller.role, roles=roles, isUser=caller.user is not None)


@extend_schema(responses={200: one(Me)})
@api_view()
def me(request: Request) -> Response:
    return Response(describe(request))


@extend_schema(request=body(PasswordChange), responses={204: None})
@api_view(["PUT"])
def password(request: Request) -> Response:
    """Change my password, which ends my other sessions."""
    sent, user = checked(PasswordChange, request.data), _in_person(request)
    audit.about(request, user.username)
    address = audit.address_of(request)
    if not throttling.attempt(user.username, address, lambda: user.check_password(sent["current"])):
        raise users.UserError("The current password is wrong.")
    users.change(user, password=sent["new"])
    request._request.user = user  # Django renews the session only of the request's own user.
    update_session_auth_hash(request._request, user)
    request._request.user = request.user
    return Response(status=204)


class Tokens(APIView):
    @extend_schema(operation_id="tokens_list", responses={200: many(TokenSummary)})
    def get(self, request: Request) -> Response:
        """Mine, or for an administrator everyone's."""
        return Response([_summary(each) for each in _visible(request).order_by("-id")])

    @extend_schema(request=body(NewToken), responses={201: one(IssuedToken)})
    def post(self, request: Request) -> Response:
        """Only this reply has the token itself."""
        sent, user = checked(NewToken, request.data), _in_person(request)
        role = sent.get("role", Role(user.role))
        audit.about(request, f"{sent['name']}: {role}")
        guard.require(request, role, "make such a token")
        token, text = api_tokens.issue(user, sent["name"], role, sent.get("days"))
        return Response({**_summary(token), "token": text}, 201, headers={"Cache-Control": "no-store"})


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def revoke(request: Request, id: int) -> Response:
    caller = caller_of(request)
    if not (token := _visible(request).filter(id=id).first()):
        raise NotFound(f"You have no token {id}.")
    audit.about(request, f"{token.name}, of {token.user.username}")
    if caller.token:
        guard.require(request, api_tokens.role_of(token), "revoke that token")
    token.delete()
    return Response(status=204)


def _in_person(request: Request) -> User:
    """A token that could make tokens would outlive its own revocation."""
    caller = caller_of(request)
    if caller.token or not caller.user:
        raise PermissionDenied("Sign in with your name and password to do this.")
    return caller.user


def _visible(request: Request) -> QuerySet[Token]:
    caller, every = caller_of(request), Token.objects.select_related("user")
    return every if caller.role is Role.ADMINISTRATOR else every.filter(user=caller.user)


def _summary(token: Token) -> TokenSummary:
    return {
        "id": token.id,
        "name": token.name,
        "owner": token.user.username,
        "role": api_tokens.role_of(token),
        "created": token.created,
        "expires": token.expires,
        "lastUsed": token.last_used,
    }

"""The routes under /api/users/."""

from typing import NotRequired

from drf_spectacular.utils import extend_schema
from pydantic import with_config
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from designer.accounts import audit, users
from designer.accounts.callers import caller_of
from designer.accounts.models import User
from designer.accounts.roles import Role
from designer.accounts.users import UserSummary
from designer.api.shapes import body, checked, many, one


@with_config(extra="forbid")
class NewUser(TypedDict):
    name: str
    role: Role
    password: str


@with_config(extra="forbid")
class UserChange(TypedDict):
    role: NotRequired[Role]
    isActive: NotRequired[bool]
    password: NotRequired[str]


class Users(APIView):
    @extend_schema(operation_id="users_list", responses={200: many(UserSummary)})
    def get(self, request: Request) -> Response:
        return Response(users.everyone())

    @extend_schema(request=body(NewUser), responses={201: one(UserSummary)})
    def post(self, request: Request) -> Response:
        sent = checked(NewUser, request.data)
        user = users.add(sent["name"], sent["role"], sent["password"])
        audit.about(request, f"{user.username}: {user.role}")
        return Response(users.summary(user), 201)


class OneUser(APIView):
    @extend_schema(request=body(UserChange), responses={200: one(UserSummary)})
    def patch(self, request: Request, name: str) -> Response:
        """It holds at once, for the user's sessions, tokens and sockets."""
        sent, user = checked(UserChange, request.data), users.named(name)
        role, is_active, password = sent.get("role"), sent.get("isActive"), sent.get("password")
        audit.about(
            request, f"{user.username}: {users.describe_change(role, is_active, password is not None)}"
        )
        _refuse_own(request, user)
        users.change(user, role=role, is_active=is_active, password=password)
        return Response(users.summary(user))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """The user's tokens go too. The audit trail keeps the name."""
        user = users.named(name)
        _refuse_own(request, user)
        user.delete()
        return Response(status=204)


def _refuse_own(request: Request, user: User) -> None:
    """So the last administrator cannot lock everyone out."""
    if caller_of(request).user == user:
        raise users.UserError("It takes another administrator to change or delete your own user.")

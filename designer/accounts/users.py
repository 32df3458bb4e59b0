"""Adding and changing users, for the API and the command line alike."""

from datetime import datetime

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models.functions import Lower
from typing_extensions import TypedDict

from designer.accounts import throttling
from designer.accounts.models import User
from designer.accounts.roles import Role


class UserError(Exception):
    pass


class NoSuchUserError(UserError):
    pass


class UserSummary(TypedDict):
    name: str
    role: Role
    isActive: bool
    lastSignIn: datetime | None


def summary(user: User) -> UserSummary:
    return {
        "name": user.username,
        "role": Role(user.role),
        "isActive": user.is_active,
        "lastSignIn": user.last_login,
    }


def everyone() -> list[UserSummary]:
    return [summary(user) for user in User.objects.order_by(Lower("username"))]


def named(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(name)
    except User.DoesNotExist:
        raise NoSuchUserError(f'There is no user "{name}".') from None


def add(name: str, role: Role, password: str) -> User:
    user = User(username=name, role=role)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError:
        raise UserError(
            "A user's name has up to 150 letters, digits and @ . + - _, with no spaces."
        ) from None
    if not name.strip("."):  # A browser would take it for part of a path.
        raise UserError("A user's name cannot be only dots.")
    _set_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise UserError(f'There is already a user "{name}".') from None
    return user


def change(
    user: User, *, role: Role | None = None, is_active: bool | None = None, password: str | None = None
) -> None:
    """Writes only what is given, so that it undoes nobody else's change. A new password ends the user's sessions."""
    fields: dict[str, object] = {"role": role, "is_active": is_active}
    if password is not None:
        _set_password(user, password)
        fields["password"] = user.password
        throttling.forgive(user.username)
    User.objects.filter(id=user.id).update(**{key: each for key, each in fields.items() if each is not None})
    user.refresh_from_db()


def describe_change(role: Role | None, is_active: bool | None, has_password: bool = False) -> str:
    state = None if is_active is None else "enabled" if is_active else "disabled"
    return ", ".join(filter(None, [role, state, "new password" if has_password else None]))


def _set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.set_password(password)

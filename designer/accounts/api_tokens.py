"""Users' API tokens. Only a hash is stored."""

import contextlib
import hashlib
import secrets
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone

from designer.accounts.models import Token, User
from designer.accounts.roles import Role
from designer.accounts.users import UserError

# It lets a scanner of repositories recognise one, and spares the database a look for anything else.
PREFIX = "pyd_"
_LONGEST_NAME = 100
_LAST_USE_PRECISION = timedelta(minutes=10)


def issue(user: User, name: str, role: Role, days: int | None) -> tuple[Token, str]:
    if not 0 < len(name := name.strip()) <= _LONGEST_NAME:
        raise UserError(f"A token needs a name, of at most {_LONGEST_NAME} characters.")
    text = PREFIX + secrets.token_urlsafe(32)
    expires = timezone.now() + timedelta(days) if days else None
    return user.tokens.create(name=name, digest=_digest(text), role=role, expires=expires), text


def find(text: str) -> Token | None:
    if not text.startswith(PREFIX):
        return None
    try:
        token = Token.objects.select_related("user").get(digest=_digest(text))
    except Token.DoesNotExist:
        return None
    now = timezone.now()
    if not token.user.is_active or (token.expires and token.expires <= now):
        return None
    if not token.last_used or now - token.last_used > _LAST_USE_PRECISION:
        with contextlib.suppress(DatabaseError):  # A full disk must not keep anyone from reading.
            Token.objects.filter(id=token.id).update(last_used=now)
    return token


def role_of(token: Token) -> Role:
    return Role(token.role).capped_by(Role(token.user.role))


def _digest(text: str) -> str:
    """The text is random and long, so a slow hash would add nothing."""
    return hashlib.sha256(text.encode()).hexdigest()

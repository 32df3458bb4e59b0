"""Users, their API tokens, and the record of what they did."""

from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.contrib.auth.validators import ASCIIUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from designer.accounts.roles import Role


class Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def create_superuser(self, username: str, password: str | None) -> "User":
        """For `manage.py createsuperuser`."""
        return self.create(username=username, role=Role.ADMINISTRATOR, password=make_password(password))


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[ASCIIUsernameValidator()])
    role = models.CharField(max_length=20)
    is_active = models.BooleanField(default=True)

    objects: ClassVar[Users] = Users()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = (models.UniqueConstraint(Lower("username"), name="user_name_in_any_case"),)


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(null=True)
    last_used = models.DateTimeField(null=True)


class PasswordAttempt(models.Model):
    """One that failed, or is being checked. The name is hashed, as people type passwords there by mistake."""

    name = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)


class AuditEntry(models.Model):
    """It has names, not keys, so that it outlasts the user and the token."""

    at = models.DateTimeField(default=timezone.now)
    who = models.CharField(max_length=150)
    token = models.CharField(max_length=100)
    address = models.CharField(max_length=64)
    action = models.TextField()
    subject = models.TextField()
    outcome = models.CharField(max_length=10)

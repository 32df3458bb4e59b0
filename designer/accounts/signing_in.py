"""Signing a browser in, with a password or the server's link, and out."""

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.encoding import escape_uri_path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from designer.accounts import audit, throttling, tokens
from designer.accounts.callers import SERVER_ADMINISTRATOR, identify
from designer.accounts.models import User


@never_cache
@sensitive_post_parameters()
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _form(request)
    wanted = request.GET.get("next", "/")
    target = wanted if url_has_allowed_host_and_scheme(wanted, None) else "/"
    if "username" in request.POST:
        return _by_password(request, target)
    # People paste the whole link as often as the token.
    return _by_token(request, request.POST.get("token", "").rpartition("?token=")[2], target)


@never_cache
def by_link(request: HttpRequest) -> HttpResponse:
    return _by_token(request, request.GET["token"], "/" + escape_uri_path(request.path).lstrip("/"))


def sign_out(request: HttpRequest) -> HttpResponse:
    if caller := identify("", request.session):
        audit.write(caller.name, "Sign out", "", address=audit.address_of(request))
    request.session.flush()
    return HttpResponseRedirect("/sign-in/")


def _by_token(request: HttpRequest, token: str, target: str) -> HttpResponse:
    address = audit.address_of(request)
    if tokens.sign_in(request, token.strip()):
        audit.write(SERVER_ADMINISTRATOR.name, "Sign in", "with the server's token", address=address)
        return HttpResponseRedirect(target)
    if audit.is_news(address, "token"):
        audit.write("", "Sign in", "with a wrong token", "refused", address=address)
    return _form(request, 401, token_error="That is not this server's token. Each factory has its own.")


def _by_password(request: HttpRequest, target: str) -> HttpResponse:
    name, address = request.POST["username"].strip().replace("\0", ""), audit.address_of(request)
    password = request.POST.get("password", "")
    # A name that is nobody's may be a password in the wrong field.
    who = User.objects.filter(username__iexact=name[:200]).values_list("username", flat=True).first() or ""
    try:
        user = throttling.attempt(
            who or name, address, lambda: auth.authenticate(request, username=who, password=password)
        )
    except throttling.ThrottledError as error:
        if audit.is_news(address, who, "throttled"):
            audit.write(who, "Sign in", "after too many wrong passwords", "refused", address=address)
        response = _form(request, 429, password_error=str(error))
        response["Retry-After"] = error.seconds
        return response
    if not user:
        why = "with a wrong password, or while disabled" if who else "with an unknown name"
        audit.write(who, "Sign in", why, "refused", address=address)
        return _form(request, 401, password_error="The name or the password is wrong.")
    request.session.flush()  # Django would keep what it holds, which may be the server's token.
    auth.login(request, user)
    SessionStore.clear_expired()
    audit.write(who, "Sign in", "with a password", address=address)
    return HttpResponseRedirect(target)


def _form(request: HttpRequest, status: int = 200, **errors: str) -> HttpResponse:
    values = {
        "has_users": User.objects.exists(),
        "username": request.POST.get("username", ""),
        "next": request.GET.get("next", "/"),
    }
    return render(request, "sign_in.html", values | errors, status=status)

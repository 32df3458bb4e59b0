import json
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.db import OperationalError
from django.db.models import F
from django.test import Client
from django.utils import timezone

from designer.accounts import api_tokens, rules, users
from designer.accounts.models import AuditEntry, PasswordAttempt, Token, User
from designer.accounts.roles import Role
from runtime.access.secret_store import SecretStore
from tests.builders import pipeline, wait
from tests.people import PASSWORD, ROLES

JSON = "application/json"


@pytest.fixture(autouse=True)
def _forget_refusals(factory, db):
    cache.clear()


def browser(address="127.0.0.1"):
    return Client(headers={"Host": "localhost"}, REMOTE_ADDR=address)


def sign_in(name, password=PASSWORD, address="127.0.0.1"):
    return browser(address).post("/sign-in/", {"username": name, "password": password})


def signed_in(name, role):
    users.add(name, Role(role), PASSWORD)
    return sign_in(name).client


def script(token):
    return Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})


def new_token(client, **wishes):
    return client.post("/api/tokens/", {"name": "deploy"} | wishes, JSON)


def role_of(client):
    return client.get("/api/me/").json().get("role")


def trail(api, query=""):
    rows = api.get(f"/api/audit/{query}").json()["results"]
    return [(each["who"], each["action"], each["subject"], each["outcome"]) for each in reversed(rows)]


@pytest.mark.parametrize("role", ROLES)
def test_a_user_signs_in_by_name_in_any_case(api, role):
    assert (
        api.post("/api/users/", {"name": "Vera", "role": role, "password": PASSWORD}, JSON).status_code == 201
    )
    assert sign_in("vera", "wrong").status_code == 401
    me = sign_in(" vERA ").client.get("/api/me/").json()
    assert me == {"name": "Vera", "role": role, "roles": ROLES[: ROLES.index(role) + 1], "isUser": True}
    assert api.get("/api/users/").json()[0]["lastSignIn"]


@pytest.mark.parametrize(
    ("wishes", "cause"),
    [
        ({"password": "short"}, "at least 8 characters"),
        ({"password": "password123"}, "too common"),
        ({"name": "benjamin", "password": "benjamin1"}, "too similar"),
        ({"name": "VERA"}, 'already a user "VERA"'),
        ({"name": "Server administrator"}, "no spaces"),
        ({"name": ""}, "A user's name"),
        ({"name": ".."}, "only dots"),
        ({"role": "owner"}, "role"),
    ],
)
def test_a_bad_user_is_refused_with_the_cause(api, wishes, cause):
    users.add("vera", Role.VIEWER, PASSWORD)
    reply = api.post("/api/users/", {"name": "ben", "role": "viewer", "password": PASSWORD} | wishes, JSON)
    assert (reply.status_code, User.objects.count()) == (400, 1)
    assert cause in reply.json()["detail"]


def test_djangos_own_command_makes_an_administrator(monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    call_command("createsuperuser", username="ada", interactive=False, verbosity=0)
    assert role_of(sign_in("ada").client) == "administrator"


def test_a_lost_database_admits_no_user_and_says_why(monkeypatch):
    def lost(text):
        raise OperationalError("unable to open database file")

    monkeypatch.setattr(api_tokens, "find", lost)
    reply = script("pyd_any").get("/api/factory/")
    assert (reply.status_code, "unable to open database file" in reply.text) == (503, True)


def test_a_password_sign_in_keeps_nothing_of_the_links_session():
    users.add("vera", Role.VIEWER, PASSWORD)
    client = browser()
    client.get("/?token=test-token")
    assert role_of(client) == "administrator"
    client.post("/sign-in/", {"username": "vera", "password": PASSWORD})
    assert role_of(client) == "viewer"


def test_a_change_to_a_user_holds_at_once_for_sessions_and_tokens(api):
    session = signed_in("ann", "author")
    token = script(new_token(session).json()["token"])

    def roles_after(**changes):
        assert api.patch("/api/users/ann/", changes, JSON).status_code == 200
        return role_of(session), role_of(token)

    assert roles_after(role="viewer") == ("viewer", "viewer")
    assert roles_after(role="administrator") == ("administrator", "author")
    assert roles_after(isActive=False) == (None, None)
    assert sign_in("ann").status_code == 401
    assert roles_after(isActive=True, password="another long phrase") == (None, "author")
    assert api.delete("/api/users/ann/").status_code == 204
    assert role_of(token) is None


def test_an_administrator_cannot_lock_themselves_out():
    ada = signed_in("ada", "administrator")
    assert ada.patch("/api/users/ADA/", {"role": "viewer"}, JSON).status_code == 400
    assert ada.delete("/api/users/ada/").status_code == 400
    assert role_of(ada) == "administrator"


def test_changing_my_password_needs_the_old_one_and_ends_my_other_sessions():
    here, elsewhere = signed_in("vera", "viewer"), sign_in("vera").client
    new = "another long phrase"
    assert here.put("/api/me/password/", {"current": "guess", "new": new}, JSON).status_code == 400
    assert here.put("/api/me/password/", {"current": PASSWORD, "new": new}, JSON).status_code == 204
    assert (role_of(here), role_of(elsewhere)) == ("viewer", None)
    assert (sign_in("vera").status_code, sign_in("vera", new).status_code) == (401, 302)


def test_a_token_is_shown_once_and_can_be_revoked_by_its_owner_or_an_administrator(api):
    ann, vera = signed_in("ann", "author"), signed_in("vera", "viewer")
    first, second = new_token(ann).json(), new_token(ann).json()
    assert role_of(script(first["token"])) == "author"
    assert first["token"][4:] not in ann.get("/api/tokens/").text + str(list(Token.objects.values()))
    assert [bool(each["lastUsed"]) for each in ann.get("/api/tokens/").json()] == [False, True]

    assert vera.get("/api/tokens/").json() == []
    assert vera.delete(f"/api/tokens/{first['id']}/").status_code == 404
    assert ann.delete(f"/api/tokens/{first['id']}/").status_code == 204
    assert api.delete(f"/api/tokens/{second['id']}/").status_code == 204
    assert [role_of(script(each["token"])) for each in (first, second)] == [None, None]


def test_a_token_expires():
    token = script(new_token(signed_in("ann", "author"), days=1).json()["token"])
    assert role_of(token) == "author"
    Token.objects.update(expires=F("expires") - timedelta(days=1))
    assert role_of(token) is None


def test_a_token_leads_to_nothing_greater():
    ann = signed_in("ann", "author")
    assert new_token(ann, name=" ").status_code == 400
    assert new_token(ann, role="administrator").status_code == 403
    strong, weak = new_token(ann).json(), new_token(ann, role="viewer").json()["token"]
    assert new_token(script(weak), role="viewer").status_code == 403
    assert script(weak).delete(f"/api/tokens/{strong['id']}/").status_code == 403
    change = {"current": PASSWORD, "new": "another long phrase"}
    assert script(weak).put("/api/me/password/", change, JSON).status_code == 403
    assert browser().get(f"/?token={weak}").status_code == 401


@pytest.mark.parametrize("name", ["vera", "nobody"])
def test_five_wrong_passwords_bar_a_name_at_that_address_for_a_while(name):
    users.add("vera", Role.VIEWER, PASSWORD)
    assert [sign_in(name, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    barred = sign_in(name.upper())
    assert "Try again in 15 minutes" in barred.text
    assert 890 < int(barred["Retry-After"]) <= 900
    assert sign_in("vera", address="127.0.0.2").status_code == 302
    PasswordAttempt.objects.update(at=timezone.now() - timedelta(minutes=15))
    assert sign_in("vera").status_code == 302


def test_guessing_from_many_addresses_or_at_many_names_is_barred_too():
    users.add("vera", Role.VIEWER, PASSWORD)
    at_one_name = [sign_in("vera", "wrong", f"127.0.1.{each}").status_code for each in range(26)]
    from_one_address = [sign_in(f"user{each}", "wrong").status_code for each in range(51)]
    assert (at_one_name.index(429), from_one_address.index(429)) == (25, 50)
    users.change(users.named("vera"), password=PASSWORD)
    assert sign_in("vera", address="127.0.0.2").status_code == 302


def test_an_open_session_cannot_guess_its_password_without_limit():
    vera, change = signed_in("vera", "viewer"), {"current": "guess", "new": "another long phrase"}
    assert [vera.put("/api/me/password/", change, JSON).status_code for _ in range(6)] == [400] * 5 + [429]


def test_a_route_or_method_without_a_rule_is_refused_to_an_administrator(api, monkeypatch):
    monkeypatch.delitem(rules.RULES, "GET api/factory/")
    monkeypatch.delitem(rules.RULES, "POST api/publish/")
    assert api.get("/api/factory/").json() == {"detail": "This route states no role, so nobody may use it."}
    assert (api.post("/api/publish/").status_code, api.get("/api/publish/versions/").json()) == (405, [])


def test_the_trail_says_who_did_what_to_what_and_holds_no_secret(api):
    api.post("/api/users/", {"name": "ann", "role": "author", "password": PASSWORD}, JSON)
    sign_in(PASSWORD, "typed in the wrong field")
    sign_in("ann", "a wrong guess")
    ann = sign_in("ann").client
    token = new_token(ann).json()["token"]
    script(token).put("/api/pipelines/New/", pipeline("New", [wait("Inner detail")]), JSON)
    ann.get("/api/pipelines/New/")
    ann.post("/api/expressions/signature/", {"text": "@concat("}, JSON)
    ann.post("/api/explore/preview/", {"name": "Absent", "parameters": {"p": "Inner detail"}}, JSON)
    ann.get("/api/export/?pipeline=New")
    ann.post("/api/publish/", {"note": "Inner detail"}, JSON)
    ann.put("/api/secrets/db/", {"value": "planted-value"}, JSON)
    api.put("/api/secrets/db/", {"value": "planted-value"}, JSON)
    ann.post("/sign-out/")
    ann.post("/api/publish/")

    assert trail(api) == [
        ("Server administrator", "Add user", "ann: author", "done"),
        ("", "Sign in", "with an unknown name", "refused"),
        ("ann", "Sign in", "with a wrong password, or while disabled", "refused"),
        ("ann", "Sign in", "with a password", "done"),
        ("ann", "Create token", "deploy: author", "done"),
        ("ann", "Edit", "pipeline New", "done"),
        ("ann", "Preview data", "Absent", "failed"),
        ("ann", "Export", "New", "done"),
        ("ann", "Publish", "version 1", "done"),
        ("ann", "Set secret", "db", "refused"),
        ("Server administrator", "Set secret", "db", "done"),
        ("ann", "Sign out", "", "done"),
        ("", "Publish", "", "refused"),
    ]
    assert AuditEntry.objects.get(action="Edit").token == "deploy"
    assert trail(api, "?text=ANN+secret&outcome=refused") == [("ann", "Set secret", "db", "refused")]
    assert api.get("/api/publish/versions/").json()[0]["by"] == "ann"
    stored = str([list(model.objects.values()) for model in (AuditEntry, PasswordAttempt, Token, User)])
    assert [
        each for each in (PASSWORD, token, "planted-value", "Inner detail", "guess") if each in stored
    ] == []


def test_a_write_is_recorded_even_if_its_rule_names_no_action(api, monkeypatch):
    monkeypatch.setitem(rules.RULES, "PUT api/secrets/<str:name>/", rules.Rule(Role.AUTHOR))
    api.put("/api/secrets/db/", {"value": "x"}, JSON)
    assert trail(api) == [("Server administrator", "PUT /api/secrets/<str:name>/", "db", "done")]


def test_a_stranger_cannot_fill_the_trail(api):
    for number in range(20):
        browser().delete(f"/api/pipelines/P{number}/")
    assert trail(api) == [("", "Delete pipeline", "P0", "refused")]


def test_the_trail_is_paged(api):
    AuditEntry.objects.bulk_create(AuditEntry(subject=str(each), outcome="done") for each in range(101))
    first = api.get("/api/audit/").json()
    last = api.get(first["next"]).json()
    assert [each["subject"] for each in first["results"] + last["results"]] == list(
        map(str, range(100, -1, -1))
    )
    assert last["next"] is None


def test_an_entry_that_the_database_will_not_take_goes_with_the_next(api, monkeypatch):
    def full(entries):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patched:
        patched.setattr(AuditEntry.objects, "bulk_create", full)
        assert api.put("/api/secrets/db/", {"value": "x"}, JSON).status_code == 200
    assert trail(api) == [("Server administrator", "Set secret", "db", "done")]


def test_an_author_adds_secrets_but_replaces_none(api, factory):
    reference = api.put("/api/secrets/db/", {"value": "in production"}, JSON).json()["reference"]
    _, token = api_tokens.issue(users.add("ann", Role.AUTHOR, PASSWORD), "editor", Role.AUTHOR, None)
    typed = {"owner": "Orders", "path": ["password"], "text": "typed", "current": reference}

    def name_given(client):
        return client.post("/api/conceal/", json.dumps(typed), JSON).json()["value"]["secretName"]

    assert name_given(script(token)) == "Orders-password"
    assert SecretStore(factory).get("db") == "in production"
    assert name_given(api) == "db"
    assert SecretStore(factory).get("db") == "typed"

"""Users of a running server, made and signed in as people would."""

import re

import httpx

PASSWORD = "a quiet harbour 41"
ROLES = ["viewer", "operator", "author", "administrator"]


def add_user(server, name, role):
    server.api.post("/api/users/", json={"name": name, "role": role, "password": PASSWORD}).raise_for_status()


def session_of(server, name):
    """The headers of a browser that has signed in."""
    with httpx.Client(base_url=server.url, trust_env=False) as browser:
        csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get("/sign-in/").text)[1]
        form = {"csrfmiddlewaretoken": csrf, "username": name, "password": PASSWORD}
        assert browser.post("/sign-in/", data=form).status_code == 302
        cookies = dict(browser.cookies)
    [csrf] = (value for key, value in cookies.items() if "csrf" in key)
    return {"Cookie": "; ".join(f"{key}={value}" for key, value in cookies.items()), "X-CSRFToken": csrf}


def bearer_for(server, session, **wishes):
    reply = httpx.post(
        f"{server.url}/api/tokens/", headers=session, json={"name": "script"} | wishes, trust_env=False
    )
    return {"Authorization": f"Bearer {reply.raise_for_status().json()['token']}"}


def bearers_by_role(server):
    """One administrator's tokens, since each password takes a while to hash."""
    add_user(server, "ada", "administrator")
    session = session_of(server, "ada")
    return {role: bearer_for(server, session, name=role, role=role) for role in ROLES}

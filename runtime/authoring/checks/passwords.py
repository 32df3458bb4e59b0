"""Credentials that stand in a file in clear. No message quotes one."""

import re
from collections.abc import Iterator
from functools import lru_cache

import orjson

from runtime.authoring.checks.report import Report
from runtime.documents.lenient import text_at
from runtime.documents.parameters import is_secure
from runtime.expressions import Json, JsonPath, is_dynamic

# How the name of a field, header, parameter or connection-string key ends, if it holds a credential.
_CREDENTIAL = (
    r"(?:passw(?:or)?d|pwd|passphrase|pfx|authorization|(?:client|app|api|consumer)[-_ ]?secret"
    r"|(?:access|refresh|auth|api|bearer|sas|security|session)[-_ ]?token"
    r"|(?:account|access|api|secret|private|principal|functions?|subscription|master)[-_ ]?key(?:content)?)"
)
_NAME = re.compile(rf"{_CREDENTIAL}$|^(?:token|secret)$", re.IGNORECASE)
# A value stops at what would end it or begin an expression.
_VALUE = r"""(?P<value>(?:(?!@\{)[^;&'"\s])+)"""
_ENDINGS = ("password", "passwd", "pwd", "passphrase", "pfx", "authorization", "secret", "token", "key")
# A pattern is slow on long SQL, so it is tried only on text that has one of the words beside it.
_INSIDE_TEXT = {
    rf"(?:^|[;&?'\"])\s?[\w ]{{0,30}}?{_CREDENTIAL}=['\"]?(?![,)]){_VALUE}": [
        f"{each}=" for each in _ENDINGS
    ],
    rf"{_CREDENTIAL}\"\s*:\s*\"{_VALUE}\"": [f'{each}"' for each in _ENDINGS],
    rf";\s?(?:password|pwd) = {_VALUE}": ["password =", "pwd ="],
    rf"[?&](?:sig|token|secret)={_VALUE}": ["sig=", "token=", "secret="],
    r"[?&](?:code|key)=(?P<value>[\w%/+=-]{30,})": ["code=", "key="],
    r"://[^/:@\s'\"]*:(?P<value>[^/@\s'\"]+)@(?!\{)": ["://"],
    r"'(?:Bearer|Basic) (?P<value>[\w.+/=~-]{8,})'": ["bearer ", "basic "],
    r"^(?:Bearer|Basic) (?P<value>[\w.+/=~-]{20,})$": ["bearer ", "basic "],
}
# Masks, and the blanks that templates and deployment tools fill in.
_PLACEHOLDER = re.compile(
    r"[*xX.]*|<.*|\[.*\]|\{\{.*|\{\d*\}|[$#]\{.*|\$\(.*|__\w+__|%\w+%|@\w+|\?|(?i:bearer|basic|null|none|true|false)\s*",
    re.DOTALL,
)
# Secure strings that are marked so for their context, and hold a credential only if they look it.
_NOT_ITSELF_SECRET = re.compile(
    r"(?:connectionstring|ur[il]|id|name|tenant|endpoint|server|host)$", re.IGNORECASE
)
_NEVER_SENT = ("description", "annotations", "encryptedCredential", "schema", "structure", "translator")
# One of these is in any JSON that has something to find. Looking for them is far quicker than the walk.
_CLUES = [word.encode() for word in (*_ENDINGS, "securestring", "sig=", "code=", "bearer ", "basic ")]
_MAY_BE_COMPOSITE = re.compile("[=: ]")
_USER_IN_URL = re.compile(rb"://[^/\"@]*@")

_MENDS = {
    "linkedService": "Type it into the field again, which moves it to the secret store, or refer to Key Vault.",
    "default": "Remove the value and pass it in for each run, or read it from Key Vault.",
    "other": "Read it from Key Vault, or pass it in as a SecureString parameter.",
}


def check_passwords(report: Report) -> None:
    resource = report.resource
    if not _has_clue(resource.properties):
        return
    for path in in_clear(resource.properties, ("properties",), ""):
        is_default = path[1] in ("parameters", "variables", "globalParameters")
        mend = _MENDS["default"] if is_default else _MENDS.get(resource.kind, _MENDS["other"])
        message = "This holds a password or key in clear, which anyone with the files or their git history can read."
        report.advise("clear-password", path, f"{message} {mend}")


def _has_clue(value: Json) -> bool:
    written = orjson.dumps(value).lower().replace(b'"key"', b"")
    return any(clue in written for clue in _CLUES) or bool(_USER_IN_URL.search(written))


def in_clear(value: Json, path: JsonPath, name: str) -> Iterator[JsonPath]:
    """The places in a value, which is called `name` and lies at `path`, that hold a credential."""
    if isinstance(value, str):
        if _is_credential(value, is_named_so=_names_credential(name)):
            yield path
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if _has_clue(item):
                yield from in_clear(item, (*path, index), "")
    elif isinstance(value, dict):
        if "type" in value and (key := "defaultValue" if "defaultValue" in value else "value") in value:
            # A declaration, a secure string or an expression: the name around it is that of its value.
            if text := text_at(value, key):
                is_named_so = _names_credential(name) or (
                    is_secure(value) and not _NOT_ITSELF_SECRET.search(name)
                )
                if _is_credential(text, is_named_so=bool(is_named_so)):
                    yield (*path, key) if key == "defaultValue" else path
            else:
                yield from in_clear(value[key], (*path, key), name)
            return
        # Such as a user property, whose name stands beside its value.
        beside = text_at(value, "name") or text_at(value, "variableName") if "value" in value else ""
        for key, child in value.items():
            if key not in _NEVER_SENT:
                yield from in_clear(child, (*path, key), beside if key == "value" else key)


@lru_cache(maxsize=1024)
def _names_credential(name: str) -> bool:
    return bool(_NAME.search(name))


@lru_cache(maxsize=4096)
def _is_credential(text: str, *, is_named_so: bool) -> bool:
    if is_named_so and not is_dynamic(text):
        return not _PLACEHOLDER.fullmatch(text.removeprefix("Bearer ").removeprefix("Basic ").strip())
    if not _MAY_BE_COMPOSITE.search(text):
        return False
    lower = text.lower()
    patterns = (pattern for pattern, words in _INSIDE_TEXT.items() if any(word in lower for word in words))
    values = (found["value"] for pattern in patterns for found in re.finditer(pattern, text, re.IGNORECASE))
    return not all(map(_PLACEHOLDER.fullmatch, values))

"""What counts as a credential.

A warning, and a value that an export takes out, need a sure sign. What is only hidden from view needs a likely one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import orjson

from runtime.documents.lenient import text_at
from runtime.documents.parameters import is_secure
from runtime.expressions import Json, JsonObject, JsonPath, is_dynamic

# How the name of a field, header, parameter or connection-string key ends, if it holds a credential.
_CREDENTIAL = (
    r"(?:passw(?:or)?d|pwd|passphrase|passcode|pfx|authorization|(?:client|app|api|consumer)[-_ ]?secret"
    r"|(?:access|refresh|auth|api|bearer|private|sas|security|session)[-_ ]?token"
    r"|(?:account|access|api|app|auth|encryption|functions?|master|principal|private|secret|shared|storage"
    r"|subscription)[-_ ]?key(?:content)?)"
)
LIKELY_CREDENTIAL = (
    rf"(?:{_CREDENTIAL}|secret|token|credentials?|signature|cookie|(?:client|host|primary)[-_ ]?key)"
)
_NAME = re.compile(rf"{_CREDENTIAL}$|^(?:token|secret|cookie)$", re.IGNORECASE)
_LIKELY_NAME = re.compile(
    rf"(?:{LIKELY_CREDENTIAL}|sas(?:uri|url)?|^key|^pass|mwsauth)[-_]?(?:value|\d+)?$", re.IGNORECASE
)
# Such a key with a value that is no expression, or a URL's user:password@.
_IN_CONNECTION = re.compile(
    rf"(?:{LIKELY_CREDENTIAL}|pass\w*|key|sig)\s*=\s*(?!@\{{[^{{}}]*\}}\s*(?:[;&]|$))[^;&\s]|://[^/:]*:(?!@\{{).+@",
    re.IGNORECASE,
)
# A value stops at what would end it or begin an expression.
_VALUE = r"""(?P<value>(?:(?!@\{)[^;&'"\s])+)"""
_ENDINGS = "password|passwd|passphrase|passcode|pwd|pfx|authorization|secret|token|key|cookie"
# The patterns are slow on long SQL, so they are tried only on text that has one of these in lower case.
_WORTH_TRYING = re.compile(
    rf"(?:{_ENDINGS})(?:=|['\"]?\s*:|>)|(?:password|pwd|secret) =|--password|sig=|code=|://[^/]*@|bearer |basic "
)
_INSIDE_TEXT = (
    # A connection string or a form, whose value concat() may supply.
    rf"(?:^|[;&?'\"])\s?[\w ]{{0,30}}?{_CREDENTIAL}=(?:'\s*,\s*'|['\"])?(?![,)]){_VALUE}",
    rf"{_CREDENTIAL}(['\"])\s*:\s*\1{_VALUE}(?: [^'\"]*)?\1",
    rf"(?m)^[\w-]{{0,30}}?{_CREDENTIAL}: ?(?:Bearer |Basic )?(?P<value>[\w.+/=~-]{{8,}})\r?$",
    rf"{_CREDENTIAL}>(?P<value>[^<>@\s]+)</",
    rf"(?:;\s?(?:password|pwd) = |--password[ =]){_VALUE}",
    rf"\b(?:password|secret) ?= ?N?'(?![,)]){_VALUE}'",
    rf"[?&](?:sig|token|secret)={_VALUE}",
    r"[?&](?:code|key)=(?P<value>[\w%/+=-]{30,})",
    r"://[^/:@\s'\"]*:(?P<value>[^/@\s'\"]+)@(?!\{)",
    r"'(?:Bearer|Basic) (?P<value>[\w.+/=~-]{8,})'",
    r"^(?:Bearer|Basic) (?P<value>[\w.+/=~-]{20,})$",
)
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
_CLUES = [
    word.encode() for word in (*_ENDINGS.split("|"), "securestring", "sig=", "code=", "bearer ", "basic ")
]
MAY_BE_COMPOSITE = re.compile("[=:> ]")
_USER_IN_URL = re.compile(rb"://[^/\"@]*@")


def in_clear(value: Json, path: JsonPath = ()) -> list[JsonPath]:
    """The places in a value, which lies at `path`, that surely hold a credential."""
    return list(_in_clear(value, path, "")) if _has_clue(value) else []


def holds_credential(connection: str) -> bool:
    """Of a connection string or a URL, in which a likely key is enough."""
    return bool(_IN_CONNECTION.search(connection))


@lru_cache(maxsize=4096)
def may_name_credential(name: str) -> bool:
    return bool(_LIKELY_NAME.search(name))


def name_beside(holder: JsonObject) -> str:
    """The name that stands beside a `value`, as in a user property."""
    names = (text_at(holder, key) for key in ("name", "variableName", "key") if "value" in holder)
    return next(filter(None, names), "")


def _has_clue(value: Json) -> bool:
    written = orjson.dumps(value).lower().replace(b'"key":', b"")
    return any(clue in written for clue in _CLUES) or bool(_USER_IN_URL.search(written))


def _in_clear(value: Json, path: JsonPath, name: str) -> Iterator[JsonPath]:
    if isinstance(value, str):
        if _is_credential(value, is_named_so=_names_credential(name)):
            yield path
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if _has_clue(item):
                yield from _in_clear(item, (*path, index), "")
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
                yield from _in_clear(value[key], (*path, key), name)
            return
        beside = name_beside(value)
        for key, child in value.items():
            if key not in _NEVER_SENT:
                yield from _in_clear(child, (*path, key), beside if key == "value" else key)


@lru_cache(maxsize=1024)
def _names_credential(name: str) -> bool:
    return bool(_NAME.search(name))


@lru_cache(maxsize=4096)
def _is_credential(text: str, *, is_named_so: bool) -> bool:
    if is_named_so and not is_dynamic(text):
        return not _PLACEHOLDER.fullmatch(text.removeprefix("Bearer ").removeprefix("Basic ").strip())
    patterns = _INSIDE_TEXT if MAY_BE_COMPOSITE.search(text) and _WORTH_TRYING.search(text.lower()) else ()
    values = (found["value"] for pattern in patterns for found in re.finditer(pattern, text, re.IGNORECASE))
    return not all(map(_PLACEHOLDER.fullmatch, values))

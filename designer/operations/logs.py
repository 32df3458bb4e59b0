"""Log lines, as text or JSON. Whatever a message quotes, it shows no credential and forges no line."""

import logging
import os
import re
from datetime import UTC, datetime

import orjson
from django.conf import settings

from runtime.access.secrets import MASK, Secrets

# What a record may carry in `extra`. Django's own carry the whole request.
_FIELDS = ("run_id", "pipeline", "mode", "status", "duration_ms", "activity", "channel")
_CALLBACK_OR_TOKEN = re.compile(r"(/hooks/|\bpyd_)[\w-]+", re.ASCII)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def scrubbed(text: str) -> str:
    """Without the server's own credentials, or what looks like anyone's. A run masks its own secrets."""
    from runtime.authoring.redacting import redacted

    secrets = Secrets()
    secrets.add([*settings.TOKENS, settings.SECRET_KEY, settings.EMAIL_HOST_PASSWORD, settings.ALERT_WEBHOOK])
    secrets.add([value for name, value in os.environ.items() if re.match("PIPEYARD_(SECRET_|KEY$)", name)])
    return redacted(_CALLBACK_OR_TOKEN.sub(rf"\1{MASK}", str(secrets.mask(text))))


def on_one_line(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class Wanted(logging.Filter):
    """Of libraries, only errors: their other lines tell of addresses and headers."""

    def __init__(self, level: str) -> None:
        super().__init__()
        self._level = logging.getLevelNamesMapping()[level]

    def filter(self, record: logging.LogRecord) -> bool:
        is_own = record.name.partition(".")[0] in ("designer", "runtime")
        return record.levelno >= (self._level if is_own else logging.ERROR)


class Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        time, level, _, message = (entry.pop(key) for key in ("time", "level", "logger", "message"))
        trace = str(entry.pop("exception", "")).splitlines()
        first = " ".join([f"{time} {level}: {message}", *(f"{key}={value}" for key, value in entry.items())])
        return "\n  ".join(map(on_one_line, [first, *trace]))


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return orjson.dumps(_entry(record)).decode()


def _entry(record: logging.LogRecord) -> dict[str, object]:
    entry: dict[str, object] = {"message": record.getMessage()}
    entry |= {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
    if record.name == "django.security.DisallowedHost":  # The cause is a setting, and no fault in the code.
        entry["message"] = record.getMessage().replace("ALLOWED_HOSTS", "PIPEYARD_ALLOWED_HOSTS")
    elif record.exc_info:
        entry["exception"] = logging.Formatter().formatException(record.exc_info)
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    return {"time": time, "level": record.levelname.lower(), "logger": record.name} | {
        name: value if isinstance(value, int) else scrubbed(str(value)).encode(errors="replace").decode()
        for name, value in entry.items()
    }

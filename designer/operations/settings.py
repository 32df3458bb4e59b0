"""The part of Django's settings that concerns proxies, alerts, draining, retention and logs."""

import ipaddress
import re
from urllib.parse import SplitResult, unquote, urlsplit

from designer.operations.variables import one_of, parsed, parsed_list

_SMTP_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


def _url(text: str, *schemes: str) -> SplitResult:
    url = urlsplit(text)
    if url.scheme not in schemes or not url.hostname or url.port == 0 or re.search(r"[\s#]", text):
        raise ValueError
    return url


def _public_url(text: str) -> str:
    url = _url(text, "http", "https")
    if "?" in text or "@" in url.netloc:
        raise ValueError
    # As browsers write an origin.
    host = url.netloc.lower().removesuffix(":443" if url.scheme == "https" else ":80")
    return f"{url.scheme}://{host}{url.path.rstrip('/')}"


def _smtp_url(text: str) -> SplitResult:
    url = _url(text, *_SMTP_PORTS)
    if url.scheme == "smtp+plain" and url.password:
        raise ValueError
    return url


def _mailbox(text: str) -> str:
    if not re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", text, re.ASCII):
        raise ValueError
    return text


def _seconds(text: str) -> float:
    if not 0 <= float(text) <= 86400:
        raise ValueError
    return float(text)


def _days(text: str) -> float:
    if not 0 < float(text) <= 36500:
        raise ValueError
    return float(text)


PUBLIC_URL = parsed("PIPEYARD_PUBLIC_URL", _public_url, "a URL such as https://pipeyard.example.com") or ""
TRUSTED_PROXIES = parsed_list(
    "PIPEYARD_TRUSTED_PROXIES", ipaddress.ip_network, "addresses or networks such as 127.0.0.1 or 10.0.0.0/8"
)
CSRF_TRUSTED_ORIGINS = [urlsplit(PUBLIC_URL)._replace(path="").geturl()] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")

ALERT_WEBHOOK = parsed(
    "PIPEYARD_ALERT_WEBHOOK", lambda text: _url(text, "http", "https").geturl(), "an http or https URL"
)
ALERT_EMAIL = parsed_list("PIPEYARD_ALERT_EMAIL", _mailbox, "e-mail addresses")
DEFAULT_FROM_EMAIL = parsed("PIPEYARD_EMAIL_FROM", _mailbox, "an e-mail address") or "pipeyard@localhost"
_smtp = parsed(
    "PIPEYARD_SMTP_URL",
    _smtp_url,
    "smtp://USER:PASSWORD@HOST, smtps://USER:PASSWORD@HOST, or smtp+plain://HOST with no password",
) or urlsplit("smtp+plain://localhost")
EMAIL_HOST, EMAIL_PORT = _smtp.hostname or "", _smtp.port or _SMTP_PORTS[_smtp.scheme]
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp", _smtp.scheme == "smtps"
EMAIL_TIMEOUT = 10

_drain = parsed("PIPEYARD_DRAIN_SECONDS", _seconds, "a number of seconds, from 0 to 86400")
DRAIN_SECONDS = 20 if _drain is None else _drain
KEEP_DAYS = parsed("PIPEYARD_KEEP_DAYS", _days, "a number of days, above 0 and at most 36500")

LOG_FORMAT = one_of("PIPEYARD_LOG_FORMAT", "text", "json") or "text"
_level = one_of("PIPEYARD_LOG_LEVEL", "info", "warning", "error") or (
    "info" if LOG_FORMAT == "json" else "warning"
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "designer.operations.logs.Text"},
        "json": {"()": "designer.operations.logs.JsonLines"},
    },
    "filters": {"wanted": {"()": "designer.operations.logs.Wanted", "level": _level.upper()}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT, "filters": ["wanted"]}
    },
    "root": {"handlers": ["console"]},
    "loggers": {"django": {"handlers": []}, "designer": {"level": "INFO"}, "runtime": {"level": "INFO"}},
}

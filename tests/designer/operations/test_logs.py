import json
import logging

import pytest

from designer.operations import logs


def record(message, name="designer.any", level=logging.ERROR, **extra):
    error = ValueError(message)
    fields = {"name": name, "levelno": level, "levelname": "ERROR", "exc_info": (ValueError, error, None)}
    return logging.makeLogRecord(fields | {"msg": "%s", "args": (message,)} | extra)


@pytest.mark.parametrize("form", [logs.Text, logs.JsonLines])
@pytest.mark.parametrize(
    "text",
    [
        "Internal Server Error: /hooks/hush-1234/",
        "GET /?token=hush-1234",
        "Authorization: Bearer hush-1234",
        "found pyd_hush-1234",
        "posting to https://chat.test/hush-1234",
        "postgresql://app:hush-1234@db.test",
        "hush-of-token hush-of-smtp hush-of-secret hush-of-key",
    ],
)
def test_no_credential_is_logged(settings, monkeypatch, form, text):
    settings.TOKENS, settings.EMAIL_HOST_PASSWORD = ["hush-of-token"], "hush-of-smtp"
    settings.ALERT_WEBHOOK = "https://chat.test/hush-1234"
    monkeypatch.setenv("PIPEYARD_SECRET_ANY", "hush-of-secret")
    monkeypatch.setenv("PIPEYARD_KEY", "hush-of-key")
    line = form().format(record(text, pipeline=text, request=text))
    assert "ValueError" in line
    assert "hush" not in line


def test_text_forges_no_line():
    hostile = record("a\nforged\x1b[2J\ud800", run_id="7", pipeline="b\rforged")
    first, *rest = logs.Text().format(hostile).splitlines()
    assert first.endswith(r"error: a\nforged\x1b[2J? run_id=7 pipeline=b\rforged")
    assert {line[:2] for line in rest} == {"  "}
    [line] = logs.JsonLines().format(hostile).splitlines()
    assert json.loads(line)["pipeline"] == "b\rforged"


def test_libraries_log_only_errors():
    wanted = logs.Wanted("INFO").filter
    assert wanted(record("", "runtime.engine", logging.INFO))
    assert wanted(record("", "httpx", logging.ERROR))
    assert not wanted(record("", "httpx", logging.WARNING))

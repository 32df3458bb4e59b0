import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from designer.operations import settings
from tests.servers import pipeyard


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("KEEP_DAYS", each) for each in ("0", "-1", "nan", "inf", "30d")),
        *(("PUBLIC_URL", each) for each in ("yard.test", "https://yard.test:x", "https://a:hush@yard.test")),
        *(
            ("SMTP_URL", each)
            for each in ("http://yard.test", "smtp+plain://a:hush@yard.test", "smtp://a:hush/@b")
        ),
        ("ALERT_WEBHOOK", "ftp://yard.test/hush"),
        ("ALERT_EMAIL", "a@yard.test\nBcc: hush@yard.test"),
        ("TRUSTED_PROXIES", "127.0.0.1,*"),
        ("DRAIN_SECONDS", "20s"),
        ("LOG_FORMAT", "xml"),
        ("LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_value_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"PIPEYARD_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=f"PIPEYARD_{name} must be") as refusal:
        runpy.run_path(settings.__file__)
    assert "hush" not in str(refusal.value)


def test_a_wrong_value_stops_the_server(tmp_path):
    refused = pipeyard("serve", tmp_path, "--port", "0", "--no-browser", PIPEYARD_KEEP_DAYS="0")
    assert (refused.returncode, refused.stderr[:26]) == (2, "PIPEYARD_KEEP_DAYS must be")


def test_the_public_origin_is_as_a_browser_writes_it(monkeypatch):
    monkeypatch.setenv("PIPEYARD_PUBLIC_URL", "HTTPS://Yard.Test:443/")
    assert runpy.run_path(settings.__file__)["CSRF_TRUSTED_ORIGINS"] == ["https://yard.test"]

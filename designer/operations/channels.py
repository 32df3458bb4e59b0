"""The ways in which an alert leaves."""

from collections.abc import Callable

from django.conf import settings

from designer.operations.logs import scrubbed
from designer.operations.notices import Notice, for_chat, headline

_SECONDS_TO_ANSWER = 10


class DeliveryError(Exception):
    def __init__(self, cause: object) -> None:
        super().__init__(scrubbed(str(cause) or type(cause).__name__))


def configured() -> dict[str, Callable[[Notice], None]]:
    """By name. Each raises DeliveryError."""
    channels = {"webhook": (settings.ALERT_WEBHOOK, _post), "e-mail": (settings.ALERT_EMAIL, _mail)}
    return {name: send for name, (destination, send) in channels.items() if destination}


def _post(notice: Notice) -> None:
    import httpx

    try:
        # As a stream, so that a body without end holds nothing up.
        with httpx.stream(
            "POST",
            settings.ALERT_WEBHOOK or "",
            json={**notice, "text": for_chat(notice)},
            headers={"Idempotency-Key": notice["id"]},
            timeout=_SECONDS_TO_ANSWER,
        ) as answer:
            if not answer.is_success:
                raise DeliveryError(f"it answered with status {answer.status_code}")
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise DeliveryError(error) from None


def _mail(notice: Notice) -> None:
    from django.core.mail import EmailMessage

    try:
        EmailMessage(
            f"[Pipeyard] {headline(notice)}",
            f"{headline(notice)}\n{notice['url']}\n\n{notice['message']}\n",
            to=settings.ALERT_EMAIL,
            headers={
                "Message-ID": f"<{notice['id']}@{settings.DEFAULT_FROM_EMAIL.partition('@')[2]}>",
                "Auto-Submitted": "auto-generated",
            },
        ).send()
    except (OSError, ValueError) as error:
        raise DeliveryError(error) from None

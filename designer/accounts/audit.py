"""The audit trail: who did what to what. It never holds a request's body or query."""

import getpass
import logging
import threading
from typing import Any, Literal

from django.core.cache import cache
from django.db import DatabaseError, connection

from designer.accounts.models import AuditEntry

Outcome = Literal["done", "failed", "refused"]

_LONGEST_TEXT = 500
_SECONDS_TO_GATHER = 0.25
_SECONDS_BETWEEN_LIKE_REFUSALS = 60
_NOTES = "pipeyard.audit"

logger = logging.getLogger(__name__)


class _Pending:
    """Entries on their way to the database. Those that it will not take now go with the next."""

    def __init__(self) -> None:
        self._entries: list[AuditEntry] = []
        self._timer: threading.Timer | None = None
        self._adding, self._writing = threading.Lock(), threading.Lock()

    def add(self, entry: AuditEntry, *, later: bool) -> None:
        with self._adding:
            self._entries.append(entry)
            if later and not self._timer:
                self._timer = threading.Timer(_SECONDS_TO_GATHER, self._write_on_own_thread)
                self._timer.daemon = False  # A server that stops waits for it.
                self._timer.start()
        if not later:
            self.write()

    def write(self) -> None:
        with self._writing:
            with self._adding:
                entries, self._entries, self._timer = self._entries, [], None
            try:
                AuditEntry.objects.bulk_create(entries)
            except DatabaseError as error:
                logger.error("The audit trail cannot be written, and is held in memory: %s", error)
                with self._adding:
                    self._entries[:0] = entries

    def _write_on_own_thread(self) -> None:
        try:
            self.write()
        finally:
            connection.close()


_pending = _Pending()
flush = _pending.write


def about(request: Any, subject: str) -> None:
    """Names what the request touches, where its address does not."""
    request.META[_NOTES] = subject


def subject_given(request: Any) -> str:
    return str(request.META.get(_NOTES, ""))


def record(
    request: Any, action: str, subject: str, outcome: Outcome = "done", *, later: bool = False
) -> None:
    """Writes need not call this, as the guard does. Call it outside any transaction."""
    caller = getattr(request, "user", None)
    who, token = (caller.name, caller.token) if caller else ("", "")
    write(who, action, subject, outcome, token=token, address=address_of(request), later=later)


def write(
    who: str,
    action: str,
    subject: str,
    outcome: Outcome = "done",
    *,
    token: str = "",
    address: str = "",
    later: bool = False,
) -> None:
    entry = AuditEntry(
        who=who, token=token, address=address, action=_fit(action), subject=_fit(subject), outcome=outcome
    )
    _pending.add(entry, later=later)


def is_news(*refusal: str) -> bool:
    """A client that keeps trying must not fill the disk."""
    return cache.add(f"refusal-{hash(refusal)}", True, _SECONDS_BETWEEN_LIKE_REFUSALS)


def at_command_line() -> str:
    return f"{getpass.getuser()} (command line)"


def address_of(request: Any) -> str:
    return _fit(request.META.get("REMOTE_ADDR") or "")[:64]


def _fit(text: str) -> str:
    printable = "".join(each if each.isprintable() else "?" for each in text[: _LONGEST_TEXT + 1])
    return printable if len(printable) <= _LONGEST_TEXT else f"{printable[:_LONGEST_TEXT]}…"

"""Where SQLite needs help: it does not notice that its file is gone, and its writers do not queue."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from django.db import OperationalError, connection, transaction

_opened: dict[Path, os.stat_result] = {}
_turn = threading.Lock()


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """A transaction, or the caller's. SQLite would have a writer that finds it busy sleep, for longer each time."""
    require_file()
    with (
        contextlib.nullcontext() if connection.in_atomic_block else _turn,
        transaction.atomic(savepoint=False),
    ):
        yield


def hold_on_to_file() -> None:
    """From now on no connection creates the file, which would also discard the log of the one that was moved."""
    path = Path(connection.settings_dict["NAME"])
    if connection.vendor == "sqlite" and path.is_file():
        _opened[path] = path.stat()
        connection.settings_dict["OPTIONS"]["database"] = f"{path.as_uri()}?mode=rw"


def require_file() -> None:
    for path, opened in _opened.items():
        if not (path.exists() and os.path.samestat(path.stat(), opened)):
            raise OperationalError(f"{path} was deleted or replaced. Put it back, or restart Pipeyard")

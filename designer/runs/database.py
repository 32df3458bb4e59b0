"""SQLite does not notice that its file is gone. It writes on into the void, and makes a new one beside that."""

import os
from pathlib import Path

from django.db import OperationalError, connection

_opened: dict[Path, os.stat_result] = {}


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

"""Which processes have a state folder open. The system frees a process's lock however it ends."""

import uuid
from pathlib import Path

from filelock import FileLock, Timeout

from runtime.access.state import State

_held: list[FileLock] = []


def announce(state: State) -> None:
    """Until this process ends."""
    with state.lock():
        is_in_use(state)  # This clears away the files of those that have ended.
        _held.append(_lock(state.folder / "present" / uuid.uuid4().hex))
        _held[-1].acquire()


def withdraw() -> None:
    while _held:
        _held.pop().release()


def is_in_use(state: State) -> bool:
    """The answer holds for as long as the caller holds the state's lock."""
    return sum(map(_is_held, state.folder.glob("present/*"))) > 0


def _is_held(file: Path) -> bool:
    try:
        with _lock(file):
            pass
    except Timeout:
        return True
    file.unlink(missing_ok=True)
    return False


def _lock(file: Path) -> FileLock:
    return FileLock(file, timeout=0, mode=0o600, thread_local=False)

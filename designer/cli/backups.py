"""`pipeyard backup` and `pipeyard restore`."""

import os
import tempfile
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from designer.cli import project
from designer.cli.output import RefusalError, count, say
from designer.operations import archives, presence
from runtime.access.state import State

# A log that stayed behind would be applied to the restored database.
_REPLACED = (*archives.FILES, f"{archives.DATABASE}-wal", f"{archives.DATABASE}-shm")
_UNFINISHED = "It was restored from a backup that was made before it ended. It may have gone further."
_STOPPED = "It was stopped when a backup was restored. It may have fired since that backup was made."


def backup(folder: Path, out: Path) -> None:
    manifest = archives.write(State(folder), out)
    say(f"Backed up to {out}. It holds the keys to its own secrets, so guard it like a password.")
    if manifest.key_check:
        say("It does not hold PIPEYARD_KEY, which restoring it takes.")


def restore(archive: Path, folder: Path, replace: bool, resume: bool) -> None:
    if not folder.is_dir():
        raise RefusalError(f"There is no folder {folder}. Put the factory's files there first.")
    state = State(folder)
    with state.lock(), tempfile.TemporaryDirectory(prefix=".restoring-", dir=state.folder) as scratch:
        if presence.is_in_use(state):
            raise RefusalError(f"Pipeyard is running on {folder}. Stop it first.")
        has_state = any((state.folder / name).exists() for name in (archives.DATABASE, archives.SECRETS))
        if has_state and not replace:
            raise RefusalError(f"{folder} has a history or secrets already. --replace sets them aside.")
        # All that can go wrong does so in a state folder of its own.
        os.environ["PIPEYARD_STATE_DIR"] = scratch
        staged = State(folder)
        manifest = archives.unpack(archive, staged)
        try:
            project.set_up(folder, None, None)
            _refuse_later_version()
            failed, stopped = _settle_work_under_way(resume)
        finally:
            connection.close()
            presence.withdraw()
        if any((state.folder / name).exists() for name in _REPLACED):
            aside = Path(tempfile.mkdtemp(prefix="replaced-", dir=state.folder))
            _move(state.folder, aside)
            say(f"What was there is now in {aside}")
        _move(staged.folder, state.folder)
    say(f"Restored the state of {manifest.created:%Y-%m-%d %H:%M:%S} UTC.")
    if failed:
        say(f"Marked {count(failed, 'unfinished run')} as failed.")
    if stopped:
        say(f"Stopped {count(stopped, 'trigger')}. Starting one repeats its windows since the backup.")


def _refuse_later_version() -> None:
    migrations = MigrationLoader(connection)
    if migrations.applied_migrations.keys() - migrations.disk_migrations.keys():
        raise RefusalError("This backup was made by a later version of Pipeyard. Upgrade to restore it.")


def _settle_work_under_way(resume: bool) -> tuple[int, int]:
    """Gives how many runs it failed and triggers it stopped. They most likely went on after the backup."""
    from designer.runs import endings, models, ownership
    from designer.triggers import control

    models.Owner.objects.all().delete()
    if resume:
        return 0, 0
    run_ids = list(ownership.UNFINISHED.values_list("id", flat=True))
    for run_id in run_ids:
        endings.fail(run_id, _UNFINISHED)
    return len(run_ids), control.stop_all(_STOPPED)


def _move(source: Path, target: Path) -> None:
    for name in _REPLACED:
        if (source / name).exists():
            (source / name).rename(target / name)

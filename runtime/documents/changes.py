"""Writing to a factory's folder: several files at once, against their ETags, reversibly."""

import os
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath

from runtime.documents import names, text
from runtime.documents.folder import Folder, Reading, usual_file
from runtime.documents.merging import ABSENT, Clash, Merge, Side
from runtime.documents.resources import KINDS, LAYOUT, OWN_FOLDERS, Resource, etag_of, label
from runtime.documents.text import DocumentError
from runtime.expressions import JsonObject

_writing = threading.Lock()


class StaleError(DocumentError):
    """A file is no longer what the change was made against."""


class ClashError(StaleError):
    """Someone else changed the same parts."""

    def __init__(self, clashes: list[Clash]) -> None:
        first, *others = (" > ".join(clash.where) for clash in clashes)
        more = f", and {len(others)} more" if others else ""
        super().__init__(f"Someone else also changed {first}{more}.")
        self.clashes = clashes


class NameTakenError(DocumentError):
    """Something of that name exists already."""


@dataclass(frozen=True)
class Change:
    """What one resource is to become. With neither `document` nor `content` it is deleted."""

    kind: str
    name: str
    etag: str | None
    """What the resource must be now. None if it must not exist."""
    document: JsonObject | None = None
    """Written in the style that the file has."""
    content: bytes | None = None
    """Written as it is."""
    file: str | None = None
    """Where to create it, when that is not the usual place."""
    base: JsonObject | None = None
    """The document that the ETag stands for. With it, what others have changed since is merged in."""
    choices: Mapping[str, Side] | None = None
    """By the id of a clash in that merge."""

    @property
    def deletes(self) -> bool:
        return self.document is None and self.content is None


@dataclass(frozen=True)
class Write:
    """One file's bytes before and after a change. None where it does not exist."""

    kind: str
    name: str
    file: str
    before: bytes | None
    after: bytes | None

    @property
    def etag(self) -> str | None:
        return None if self.after is None else etag_of(self.after)


def apply(folder: Folder, changes: Sequence[Change]) -> list[Write]:
    """Make all of the changes, in order, or none."""
    with _writing:
        writes = _plan(folder, changes)
        done: list[Write] = []
        try:
            for write in writes:
                _replace(folder, write.file, write.before, write.after)
                done.append(write)
        except BaseException:
            for write in reversed(done):
                _replace(folder, write.file, write.after, write.before)
            raise
        return writes


def inverse(writes: Sequence[Write]) -> list[Change]:
    """The changes that put back every byte."""
    return [
        Change(write.kind, write.name, write.etag, content=write.before, file=write.file)
        for write in reversed(writes)
    ]


def placing(pipeline: str, layout: Resource | None, positions: JsonObject) -> Change:
    """`layout` is the pipeline's present one, if it has one."""
    document = (layout.document if layout else {}) | {"positions": positions}
    return Change(LAYOUT, pipeline, layout.etag if layout else None, document)


def is_place_for(kind: str, file: str) -> bool:
    path, home = PurePosixPath(file.lower()), PurePosixPath(usual_file(kind, "x").lower()).parent
    is_legal = not any(map(names.file_name_fault, path.parts)) and not path.name.startswith(".")
    return is_legal and home in path.parents and path.suffix == ".json"


def _plan(folder: Folder, changes: Sequence[Change]) -> list[Write]:
    reading = Reading(folder)
    planned: dict[tuple[str, str], Resource | None] = {}
    # In lower case, since two files that differ only in case are one on Windows and macOS.
    taken = cache(lambda kind: {file.lower() for file in folder.files(kind)})
    writes = []
    clashes: list[Clash] = []
    for change in changes:
        if change.kind not in (*KINDS, *OWN_FOLDERS):
            raise DocumentError(f'"{change.kind}" is not a kind of resource.')
        key = change.kind, change.name.lower()
        current = planned[key] if key in planned else reading.get(change.kind, change.name)
        if change.base is not None and change.etag != (current.etag if current else None):
            change, found = _merged(change, current, reading)
            clashes += found
        _check_etag(change, current)
        if current is None and change.deletes:
            continue
        file = current.file if current else _new_file(change)
        if current is None and file.lower() in taken(change.kind):
            raise NameTakenError(f"{file} exists already. Repair, rename or remove that file first.")
        # Positions that cannot be read are no loss, but any other file may be somebody's work.
        replaces_broken = current is None and change.kind == LAYOUT and key not in planned
        before = folder.read(file) if replaces_broken else current.content if current else None
        planned[key] = result = _result(change, current, file)
        if result is None:
            taken(change.kind).discard(file.lower())
        elif current is None:
            taken(change.kind).add(file.lower())
        name = (result or current or change).name
        writes.append(Write(change.kind, name, file, before, result.content if result else None))
    if clashes:
        raise ClashError(clashes)
    return writes


def _merged(change: Change, current: Resource | None, reading: Reading) -> tuple[Change, list[Clash]]:
    """The change, made again on what the file is now."""
    file = usual_file(change.kind, change.name)
    if current is None and change.kind != LAYOUT and reading.folder.read(file) is not None:
        raise StaleError(f"{file} was changed on disk and cannot be read. Repair it in a text editor.")
    mine = text.parse(change.content) if change.content else change.document
    theirs = current.document if current else ABSENT
    title = f'the {label(change.kind)} "{change.name}"'
    merge = Merge(title, change.base, ABSENT if mine is None else mine, theirs, change.choices)
    document = None if merge.result is ABSENT else merge.result
    merged = replace(change, etag=current.etag if current else None, document=document, content=None)
    # Where a node stands is not worth a question.
    return merged, [] if change.kind == LAYOUT else merge.clashes


def _check_etag(change: Change, current: Resource | None) -> None:
    if current and change.etag is None and change.kind != LAYOUT:
        raise NameTakenError(f'There is already a {label(change.kind)} called "{current.name}".')
    if change.etag != (current.etag if current else None):
        what = "changed" if current else "was deleted"
        raise StaleError(f'The {label(change.kind)} "{change.name}" {what} since it was read.')


def _new_file(change: Change) -> str:
    usual = usual_file(change.kind, change.name)
    if change.file is None:
        check = names.file_name_fault if change.kind in OWN_FOLDERS else names.resource_name_fault
        if fault := check(change.name):
            raise DocumentError(f'"{change.name}" cannot be the name of a {label(change.kind)}: {fault}.')
        return usual
    if not is_place_for(change.kind, change.file):
        raise DocumentError(f"{change.file} is no place for a {label(change.kind)}.")
    return change.file


def _result(change: Change, current: Resource | None, file: str) -> Resource | None:
    if change.document is not None:
        content = (
            text.rewrite(current.content, change.document) if current else text.Style().dump(change.document)
        )
    elif change.content is not None:
        content = change.content
    else:
        return None
    result = Resource.parse(change.kind, file, content)
    if result.name.lower() != change.name.lower():
        raise DocumentError(f'The document is named "{result.name}", not "{change.name}". Use Rename.')
    return result


def _replace(folder: Folder, file: str, before: bytes | None, after: bytes | None) -> None:
    if before == after:
        return
    path = folder.path(file)
    draft = path.with_name(f".{os.getpid()}.tmp")
    try:
        if after is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            with draft.open("xb") as stream:
                stream.write(after)
                stream.flush()
                os.fsync(stream.fileno())
        # As late as can be, since git and other editors do not take our lock.
        if folder.read(file) != before:
            raise StaleError(f"{file} changed since it was read.")
        if after is None:
            path.unlink()
        else:
            if before is not None:
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise DocumentError(f"{file} cannot be written: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()

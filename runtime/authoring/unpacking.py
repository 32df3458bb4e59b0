"""Getting at the factory in a zip or somewhere below a folder."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO

from runtime.authoring import fabric
from runtime.documents.resources import KINDS
from runtime.documents.text import DocumentError

MAX_FILES = 20_000
MAX_UNPACKED_SIZE = 512 * 2**20
MAX_FOLDER_DEPTH = 32

_KIND_BY_FOLDER = {kind.lower(): kind for kind in KINDS}
_READ_ENDINGS = (".json", fabric.PLATFORM_FILE)
_OTHER_PROGRAMS_FOLDERS = ("__MACOSX", "node_modules")


def is_zip(name: str, start: bytes) -> bool:
    return name.lower().endswith(".zip") or start.startswith(b"PK")


def is_json(name: str) -> bool:
    return name.lower().endswith(".json") and not name.startswith(".")


def kind_of_folder(name: str) -> str | None:
    return _KIND_BY_FOLDER.get(name.lower())


def unpack(name: str, source: Path | BinaryIO, target: Path, *, only_json: bool) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            files = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
            wanted = [
                member for member in files if not only_json or member.filename.lower().endswith(_READ_ENDINGS)
            ]
            if len(wanted) > MAX_FILES:
                raise DocumentError(f"{name} holds more than the limit of {MAX_FILES:,} files.")
            # `zipfile` reads no more than a member's stated size.
            if sum(member.file_size for member in wanted) > MAX_UNPACKED_SIZE:
                raise DocumentError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_SIZE >> 20} MB.")
            for member, path in [(member, target / _member_path(name, member)) for member in wanted]:
                path.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, path.open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise DocumentError(f"{name} is not a zip, or is damaged: {error}.") from None
    except OSError as error:
        member_name = f" {Path(error.filename).name}:" if error.filename else ""
        raise DocumentError(f"{name} cannot be unpacked:{member_name} {error.strerror}.") from None


def find_factory(top: Path) -> Path | None:
    """The one folder in ADF's git layout at or below `top`."""
    found = []
    for folder, subfolders, _ in _walk(top):
        if _is_factory(folder):
            found.append(folder)
            subfolders.clear()
    if len(found) > 1:
        listed = ", ".join(folder.relative_to(top).as_posix() for folder in found[:10])
        raise DocumentError(f"There are {len(found)} factories here. Choose one, such as: {listed}.")
    return next(iter(found), None)


def json_files(top: Path) -> list[str]:
    paths = (folder / name for folder, _, names in _walk(top) for name in sorted(names) if _is_read(name))
    return [path.relative_to(top).as_posix() for path in paths]


def files_near(folder: Path) -> set[str]:
    """Those that a file in the folder may refer to: beside it, or one folder down."""
    paths = islice(chain(folder.glob("*"), folder.glob("*/*")), MAX_FILES)
    return {path.relative_to(folder).as_posix() for path in paths if _is_read(path.name)}


def _is_read(name: str) -> bool:
    return is_json(name) or name == fabric.PLATFORM_FILE


def _member_path(name: str, member: zipfile.ZipInfo) -> PurePosixPath:
    # Windows PowerShell writes backslashes.
    path = PurePosixPath(member.filename.replace("\\", "/"))
    if path.is_absolute() or any(not part.strip(". ") or PureWindowsPath(part).drive for part in path.parts):
        raise DocumentError(f"{name} holds a path that leads out of its folder: {member.filename}")
    if len(path.parts) > MAX_FOLDER_DEPTH:
        raise DocumentError(f"{name} nests folders deeper than the limit of {MAX_FOLDER_DEPTH}.")
    if member.flag_bits & 1:
        raise DocumentError(f"{name} is encrypted. Unpack it first.")
    # For other methods `zipfile` puts no bound on what one read unpacks.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DocumentError(f"{name} is compressed by a method other than Deflate. Unpack it first.")
    return path


def _walk(top: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    seen = 0
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(
            each for each in subfolders if not each.startswith(".") and each not in _OTHER_PROGRAMS_FOLDERS
        )
        if (seen := seen + 1 + sum(map(is_json, names))) > MAX_FILES:
            raise DocumentError(
                f"There are over {MAX_FILES:,} folders and JSON files here. Name the factory's own."
            )
        yield Path(folder), subfolders, names


def _is_factory(folder: Path) -> bool:
    # A folder called `factory` proves nothing, as it may well be the whole factory.
    children = (child for child in folder.iterdir() if kind_of_folder(child.name) not in (None, "factory"))
    return any(map(_holds_one_kind, children))


def _holds_one_kind(folder: Path) -> bool:
    has_json = False
    for _, subfolders, names in _walk(folder):
        if any(map(kind_of_folder, subfolders)):
            return False
        has_json |= fabric.PLATFORM_FILE not in names and any(map(is_json, names))
    return has_json

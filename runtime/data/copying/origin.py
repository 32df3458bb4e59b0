"""Reading a Copy's source files."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import BinaryIO

from runtime.access.errors import ActivityError
from runtime.access.files import Entry, join
from runtime.data.compression import codec_of
from runtime.data.copying.job import Job
from runtime.data.datasets.files import Dataset
from runtime.data.datasets.formats import Binary
from runtime.data.members import Member, members_of, naming
from runtime.data.selection import pick, refuse_blank_deletion

_BLOCK = 2**20


class ChangedError(ActivityError):
    """A source file is no longer the one that was listed."""


class Origin:
    def __init__(self, dataset: Dataset, job: Job) -> None:
        self.dataset, self._job = dataset, job
        if job.is_move:
            refuse_blank_deletion(dataset, job.reading.store_settings, ("source", "storeSettings"))
        self.codec = codec_of(dataset.format)
        self.picked = pick(dataset, job.reading.store_settings)
        self.is_verifiable, self.has_skipped_changed = True, False
        is_named = [file.path for file in self.picked.files] == [join(dataset.folder, dataset.file_name)]
        self._may_skip = isinstance(dataset.format, Binary) and not is_named
        self._skipped: set[Entry] = set()
        self._stream: BinaryIO | None = None
        self._counted = 0
        job.progress.add(filesRead=0)

    @property
    def has_archives(self) -> bool:
        return bool(self.codec and self.codec.is_archive)

    def unpacked_path(self, file: Entry) -> str:
        """For one that is no archive."""
        path, suffix = self.picked.relative(file), self.codec.suffix if self.codec else ""
        return path[: len(path) - len(suffix)] if PurePosixPath(path).suffix.lower() == suffix else path

    def members(self) -> Generator[Member, None, None]:
        """Each is to be read, inside `reading`, before the next."""
        for file in self.picked.files:
            with ExitStack() as opened:
                try:
                    self._stream = stream = opened.enter_context(self.dataset.store.open(file.path))
                except ActivityError as error:
                    self._skip_unreadable(file, error)
                    continue
                # An HTTP answer has no size or time to compare.
                self._counted, self.is_verifiable = 0, stream.seekable()
                yield from members_of(
                    stream, self.dataset, self.picked, file, self._job.reading.format_settings
                )
                if file not in self._skipped:
                    self._job.progress.add(dataRead=(file.size or stream.tell()) - self._counted, filesRead=1)
                    self._job.logs.add("Info", "FileRead", file.path, "The file was read.")

    @contextmanager
    def reading(self, member: Member) -> Iterator[None]:
        with naming(member.title):
            yield
            is_verified = self._job.tolerance.validate_data_consistency and self.is_verifiable
            if is_verified and self._has_changed(member.file):
                raise ChangedError("it changed while it was copied. Run again once it is at rest.")

    def blocks(self, member: Member) -> Iterator[bytes]:
        with self.reading(member):
            while block := member.stream.read(_BLOCK):
                self._job.assignment.stop_if_asked()
                self.count_bytes()
                yield block

    def count_bytes(self) -> None:
        position = self._stream.tell() if self._stream else 0
        self._job.progress.add(dataRead=position - self._counted)
        self._counted = position

    def skip_changed(self, file: Entry, error: ChangedError) -> None:
        if self.has_archives or not (
            self._may_skip and self._job.tolerance.skip_error_file.data_inconsistency
        ):
            raise error
        self._skip(file, error)
        self.has_skipped_changed = True

    def delete(self) -> None:
        store = self.dataset.store
        for file in self.picked.files:
            if file in self._skipped:
                continue
            self._job.assignment.stop_if_asked()
            if (now := store.find(file.path)) and now.stamp != file.stamp:
                raise ActivityError(
                    f"{store.describe(file.path)} changed while it was copied, so it was not deleted."
                )
            store.delete_file(file.path)

    def _has_changed(self, file: Entry) -> bool:
        now = self.dataset.store.find(file.path)
        return not now or now.stamp != file.stamp

    def _skip_unreadable(self, file: Entry, error: ActivityError) -> None:
        allowed = self._job.tolerance.skip_error_file
        if not self._may_skip:
            raise error
        if error.code == "Forbidden":
            is_allowed = allowed.file_forbidden
        else:
            is_allowed = allowed.file_missing and not file.is_link and not self.dataset.store.find(file.path)
        if not is_allowed:
            raise error
        self._skip(file, error)

    def _skip(self, file: Entry, error: ActivityError) -> None:
        self._skipped.add(file)
        self._job.progress.add(filesSkipped=1)
        self._job.logs.add("Warning", "FileSkip", file.path, str(error))

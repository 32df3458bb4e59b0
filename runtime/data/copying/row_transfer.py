"""A Copy that reads rows, maps them and writes them."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import BinaryIO, cast

from runtime.access.errors import ActivityError
from runtime.data.batches import Batch, RowError, Tally
from runtime.data.copying.destination import Destination
from runtime.data.copying.job import Job
from runtime.data.copying.origin import Origin
from runtime.data.datasets.files import Dataset
from runtime.data.datasets.formats import DelimitedText
from runtime.data.declarations import Endpoint, Rows
from runtime.data.documents import dump
from runtime.data.formats import FORMATS
from runtime.data.mapping import Mapper
from runtime.data.members import Member, naming
from runtime.data.options import Source
from runtime.data.retyping import Target
from runtime.data.rows import endpoint_rows, member_rows
from runtime.data.sampling import first_rows

Batches = Generator[Batch, None, None]

_ROWS_WORTH_A_THREAD = 1000


class RowTransfer:
    def __init__(self, sink: Endpoint, job: Job) -> None:
        self._job, self._progress, self._target = job, job.progress, _target_of(sink, job)
        self._starts: list[tuple[int, str]] = []
        """For each source file, how many rows went to the sink before it, and its title."""
        job.progress.add(rowsRead=0, rowsCopied=0)
        if job.tolerance.enable_skip_incompatible_row:
            job.progress.add(rowsSkipped=0)

    def members_to_files(
        self, origin: Origin, destination: Destination, name: str, members: Iterable[Member]
    ) -> None:
        self._to_files(self._from_members(origin, members), destination, name)

    def text_as_it_is(
        self, origin: Origin, destination: Destination, name: str, members: Iterable[Member]
    ) -> None:
        """The sink gets the source's own bytes. Its rows are read only to check and count them."""
        member = next(iter(members))  # There is one, and asking for another would close it.
        with destination.create(name) as stream, origin.reading(member):
            tee = replace(member, stream=cast(BinaryIO, _Tee(member.stream, stream)))
            for batch in member_rows(tee, origin.dataset, self._job.reading, origin.picked, Tally()):
                self._progress.add(rowsRead=len(batch))
                self._progress.add_unfinished(rowsCopied=len(batch))
                origin.count_bytes()
                destination.count_bytes()

    def table_to_files(self, source: Rows, destination: Destination) -> None:
        self._to_files(self._from_table(source), destination, destination.names.of_whole())

    def to_table(self, source: Origin | Endpoint, sink: Rows) -> None:
        if isinstance(source, Origin):
            with closing(source.members()) as members:
                self._to_table(_ahead(self._from_members(source, members)), sink)
        else:
            assert isinstance(source, Rows)
            self._to_table(self._from_table(source), sink)

    def _from_members(self, origin: Origin, members: Iterable[Member]) -> Batches:
        mapper, tally = self._mapper(), self._tally(partial(self._progress.add, rowsRead=1))
        handed = 0
        for member in members:
            self._starts.append((handed, member.title))
            batches = member_rows(member, origin.dataset, self._job.reading, origin.picked, tally)
            counted = self._read(batches, lambda batch: origin.count_bytes())
            with origin.reading(member), closing(batches), closing(_ahead(counted)) as read:
                for batch in mapper.map(read):
                    handed += len(batch)
                    yield batch
        self._job.unmatched_paths.update(mapper.finish())

    def _from_table(self, source: Rows) -> Batches:
        mapper, tally = self._mapper(), self._tally(partial(self._progress.add, rowsRead=1))
        with closing(endpoint_rows(source, self._job.reading, tally)) as batches, naming("Source"):
            yield from mapper.map(
                self._read(batches, lambda batch: self._progress.add(dataRead=_size(batch)))
            )
        self._job.unmatched_paths.update(mapper.finish())

    def _to_table(self, batches: Batches, sink: Rows) -> None:
        def count_bytes(batch: Batch) -> None:
            self._progress.add_unfinished(dataWritten=_size(batch))

        tally = self._tally(partial(self._progress.add_unfinished, rowsCopied=-1))
        with closing(batches):
            try:
                sink.write(self._job.writing, self._copied(batches, count_bytes), tally)
            except ActivityError as error:
                if place := self._place_of(error):
                    error.args = (f"{place}, on its way to the sink: {error}",)
                raise
        self._progress.finish()

    def _place_of(self, error: ActivityError) -> str:
        """Where in the source the sink's fault lies, unless the source has said so itself."""
        if isinstance(error, RowError) and error.index is not None:
            start, title = next(
                (each for each in reversed(self._starts) if each[0] <= error.index), (0, "Source")
            )
            return f"{title}, row {error.index - start + 1}"
        if not self._starts or str(error).startswith("File "):
            return ""
        title = self._starts[-1][1]
        # The sink may hold rows back.
        return title if len(self._starts) == 1 else f"{title} or one before it"

    def _to_files(self, batches: Batches, destination: Destination, name: str) -> None:
        sink = destination.dataset.format
        settings = destination.dataset.with_defaults(self._job.writing.format_settings)

        def write(name: str, part: Iterable[Batch]) -> None:
            with destination.create(name) as stream:
                counted = self._copied(part, lambda batch: destination.count_bytes())
                FORMATS[type(sink)].write(stream, sink, settings, counted)

        with closing(batches):
            if not settings.max_rows_per_file:
                write(name, batches)
                return
            for number, pieces in groupby(_numbered(batches, settings.max_rows_per_file), itemgetter(0)):
                write(
                    destination.claim(destination.names.of_part(name, number), name),
                    map(itemgetter(1), pieces),
                )

    def _read(self, batches: Iterable[Batch], count_bytes: Callable[[Batch], None]) -> Batches:
        for batch in batches:
            self._progress.add(rowsRead=len(batch))
            count_bytes(batch)
            yield batch

    def _copied(self, batches: Iterable[Batch], count_bytes: Callable[[Batch], None]) -> Iterator[Batch]:
        for batch in batches:
            yield batch
            self._progress.add_unfinished(rowsCopied=len(batch))
            count_bytes(batch)

    def _mapper(self) -> Mapper:
        return Mapper(self._job.translator, self._tally(), self._target)

    def _tally(self, correct_counts: Callable[[], None] = lambda: None) -> Tally:
        def log(text: str, reason: str) -> None:
            correct_counts()
            self._progress.add(rowsSkipped=1)
            self._job.logs.add_row(text, reason)

        return Tally(self._job.tolerance.enable_skip_incompatible_row, log=log)


@dataclass(frozen=True)
class _Tee:
    source: BinaryIO
    sink: BinaryIO

    def read(self, size: int) -> bytes:
        block = self.source.read(size)
        self.sink.write(block)
        return block


def _target_of(sink: Endpoint, job: Job) -> Target:
    if isinstance(sink, Dataset):
        is_tabular = FORMATS[type(sink.format)].is_tabular
        return Target(
            "text" if isinstance(sink.format, DelimitedText) else "types" if is_tabular else "objects"
        )
    assert isinstance(sink, Rows)
    if not sink.is_tabular:
        return Target("objects")
    if job.writing.sql_writer_stored_procedure_name or not (
        job.translator.needs_sink_types and sink.exists()
    ):
        return Target("types")
    return Target("types", {name.lower(): kind for name, kind in first_rows(sink, Source(), 0).types.items()})


def _size(batch: Batch) -> int:
    return len(dump(batch)) if isinstance(batch, list) else int(batch.nbytes)


def _numbered(batches: Iterable[Batch], limit: int) -> Iterator[tuple[int, Batch]]:
    """Pieces of the batches, each with the number of the file that it belongs in."""
    taken = 0
    for batch in batches:
        if not (taken or len(batch)):
            yield 0, batch
        start = 0
        while len(piece := batch[start : start + limit - taken % limit]):
            yield taken // limit, piece
            taken, start = taken + len(piece), start + len(piece)


def _ahead(batches: Batches) -> Batches:
    """Reads the next batch on another thread while this one is in use. Arrow works without Python's lock."""
    with closing(batches):
        for batch in batches:
            if not isinstance(batch, list) and len(batch) >= _ROWS_WORTH_A_THREAD:
                break
            yield batch
        else:
            return
        with ThreadPoolExecutor(1, thread_name_prefix="reader") as reader:
            current: Batch | None = batch
            while current is not None:
                following = reader.submit(next, batches, None)
                yield current
                current = following.result()

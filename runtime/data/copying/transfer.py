"""Choosing how a Copy goes: as bytes or rows, and into one file, many files or none."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from runtime.access.errors import ActivityError
from runtime.data.copying.destination import Destination
from runtime.data.copying.job import Job
from runtime.data.copying.origin import ChangedError, Origin
from runtime.data.datasets.files import Dataset
from runtime.data.datasets.formats import Binary, DelimitedText
from runtime.data.declarations import Endpoint, Rows
from runtime.data.members import Member
from runtime.expressions import JsonObject

if TYPE_CHECKING:
    from runtime.data.copying.row_transfer import RowTransfer

_TEXT_SETTINGS = {
    name for name in DelimitedText.model_fields if not name.startswith(("location", "compression"))
}

_KEEP_ARCHIVE = (
    "The archive is complete, and may be the only copy of some files. Move it away before running again."
)


def transfer(source: Endpoint, sink: Endpoint, job: Job) -> JsonObject:
    """Gives the output's `dataConsistencyVerification`."""
    if not (_is_binary(source) and _is_binary(sink)):
        source, sink = (each.as_rows() if isinstance(each, Dataset) else each for each in (source, sink))
    _check(source, sink, job)
    origin = Origin(source, job) if isinstance(source, Dataset) else None
    if isinstance(sink, Dataset):
        with Destination(source, origin, sink, job) as destination:
            if origin:
                _between_files(origin, destination, job)
            else:
                assert isinstance(source, Rows)
                _rows(sink, job).table_to_files(source, destination)
        if origin and job.is_move:
            _delete_sources(origin, destination, job)
    else:
        assert isinstance(sink, Rows)
        _rows(sink, job).to_table(origin or source, sink)
    if not job.tolerance.validate_data_consistency:
        return {"VerificationResult": "NotVerified"}
    if not (origin and origin.is_verifiable and isinstance(sink, Dataset)):
        return {"VerificationResult": "Unsupported"}
    return {
        "VerificationResult": "Verified",
        "InconsistentData": "Skipped" if origin.has_skipped_changed else "None",
    }


def _rows(sink: Endpoint, job: Job) -> "RowTransfer":
    # Arrow takes long to import, and a copy of bytes does without it.
    from runtime.data.copying.row_transfer import RowTransfer

    return RowTransfer(sink, job)


def _delete_sources(origin: Origin, destination: Destination, job: Job) -> None:
    """A second try would write an archive anew, with only the sources that are left."""

    async def commit() -> None:
        if destination.is_one_archive:
            job.assignment.forgo_retries()
        await job.assignment.commit()

    job.assignment.wait_for(commit())
    try:
        origin.delete()
    except ActivityError as error:
        advice = _KEEP_ARCHIVE if destination.is_one_archive else "Run again."
        raise ActivityError(f"{error} {advice}", error.code, reply=error.reply) from None


def _between_files(origin: Origin, destination: Destination, job: Job) -> None:
    sink, files = destination.dataset, origin.picked.files
    is_several = len(files) > 1 or origin.has_archives
    is_merge = job.writing.store_settings.copy_behavior == "MergeFiles"
    is_one_file = is_merge or (bool(sink.file_name) and not destination.is_one_archive)
    is_binary = _is_binary(sink)
    write: Callable[[str, Iterable[Member]], None]
    if is_binary:
        write = partial(_write_bytes, origin, destination)
    elif _changes_nothing(origin.dataset, sink, job) and not (is_one_file and is_several):
        write = partial(_rows(sink, job).text_as_it_is, origin, destination)
    else:
        write = partial(_rows(sink, job).members_to_files, origin, destination)
    may_merge = is_merge or "copy_behavior" not in job.writing.store_settings.model_fields_set
    if is_one_file and len(files) > 1 and (is_binary or not may_merge):
        raise _too_many(f"{len(files):,}")

    def name_for(path: str) -> str:
        return destination.claim(destination.names.of_file(path), path)

    # What an archive holds is known only as it is read. Other clashes are found before anything is written.
    are_known = not (is_one_file or origin.has_archives)
    names = {file: name_for(origin.unpacked_path(file)) for file in files if are_known}
    with closing(origin.members()) as members:
        for member in members:
            if is_one_file:
                write(
                    destination.claim(destination.names.of_whole(member.path), ""), chain([member], members)
                )
                continue
            try:
                write(names.get(member.file) or name_for(member.path), [member])
            except ChangedError as error:
                if destination.is_one_archive:
                    raise
                job.progress.undo()
                origin.skip_changed(member.file, error)


def _write_bytes(origin: Origin, destination: Destination, name: str, members: Iterable[Member]) -> None:
    with destination.create(name) as stream:
        for index, member in enumerate(members):
            if index:
                raise _too_many("several")
            for block in origin.blocks(member):
                stream.write(block)
                destination.count_bytes()


def _too_many(count: str) -> ActivityError:
    return ActivityError(
        f"The source has {count} files and the sink is one. Leave out the sink's file name to keep them apart. "
        "Files that are not Binary can be merged, with copyBehavior MergeFiles."
    )


def _is_binary(endpoint: Endpoint) -> bool:
    return isinstance(endpoint, Dataset) and isinstance(endpoint.format, Binary)


def _check(source: Endpoint, sink: Endpoint, job: Job) -> None:
    is_binary = _is_binary(source)
    if is_binary != _is_binary(sink):
        raise ActivityError(
            "A Binary dataset copies only to or from another one. Make both Binary, or neither."
        )
    if is_binary and _changes_columns(job):
        raise ActivityError("Binary files have no columns to map or add. Give both datasets a format.")
    if job.is_move and not is_binary:
        raise ActivityError("deleteFilesAfterCompletion needs Binary datasets. Use a Delete after this Copy.")
    if (
        job.writing.format_settings.max_rows_per_file
        and isinstance(sink, Dataset)
        and (is_binary or sink.file_name)
    ):
        raise ActivityError("maxRowsPerFile needs a sink that has a format, and a folder with no file name.")


def _changes_columns(job: Job) -> bool:
    return bool(
        job.translator.all_mappings()
        or job.translator.collection_reference
        or job.reading.additional_columns
        or job.reading.store_settings.enable_partition_discovery
    )


def _changes_nothing(source: Dataset, sink: Dataset, job: Job) -> bool:
    """Whether text goes across as bytes, as it does in ADF."""
    return (
        isinstance(source.format, DelimitedText)
        and isinstance(sink.format, DelimitedText)
        and all(getattr(source.format, name) == getattr(sink.format, name) for name in _TEXT_SETTINGS)
        and job.writing.store_settings.copy_behavior != "MergeFiles"
        and not _changes_columns(job)
        and not source.with_defaults(job.reading.format_settings).skip_line_count
        and not job.writing.format_settings.max_rows_per_file
        and not job.tolerance.enable_skip_incompatible_row
    )

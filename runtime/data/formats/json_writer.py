"""Writing Json: an object on each line, inside an array or not."""

from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from runtime.data.batches import Batch, json_chunks
from runtime.data.datasets import formats
from runtime.data.documents import dump
from runtime.data.formats.overlap import overlapped
from runtime.data.options import WriteFormat
from runtime.data.strings import bytes_of
from runtime.data.text import TextWriter


def write_json(
    stream: BinaryIO, dataset: formats.Json, settings: WriteFormat, batches: Iterable[Batch]
) -> None:
    is_array = settings.file_pattern == "arrayOfObjects"
    opening, separator, closing = ("[\n", ",\n", "\n]\n") if is_array else ("", "\n", "\n")
    writer = TextWriter(stream, dataset.encoding_name)
    is_empty = True
    for chunks in overlapped(partial(_objects, separator), filter(len, batches), threads=2):
        writer.write((opening if is_empty else separator).encode())
        for chunk in chunks:
            writer.write(chunk)
        is_empty = False
    writer.write(("[]\n" * is_array if is_empty else closing).encode())


def _objects(separator: str, batch: Batch) -> list[bytes | memoryview]:
    if isinstance(batch, list):
        return [separator.encode().join(map(dump, batch))]
    *chunks, last = map(bytes_of, json_chunks(batch, separator))
    return [*chunks, last[: -len(separator)]]

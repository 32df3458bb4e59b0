"""A REST resource as a source and a sink of documents."""

import gzip
import re
import tempfile
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import chain, islice
from typing import IO, BinaryIO, cast

import httpx

from runtime.access.errors import ActivityError
from runtime.access.http import Call, Stream
from runtime.access.urls import origin
from runtime.access.vault import read_all
from runtime.data.batches import Batch, Documents, Tally, as_documents
from runtime.data.datasets.formats import Json as JsonFormat
from runtime.data.declarations import Rows
from runtime.data.documents import dump
from runtime.data.formats.json_reader import read_json
from runtime.data.options import ReadFormat, Sink, Source
from runtime.data.rest.api import Api
from runtime.data.rest.paging import Pager
from runtime.data.rest.rules import Page, Rules
from runtime.data.rest.service import ApiService
from runtime.data.rest_options import RestSource

_TIMEOUT_KEY = "httpRequestTimeout"
_IN_MEMORY_BYTES = 8 * 2**20
_ARRAY = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*\[")


@dataclass(frozen=True)
class Resource(Rows):
    is_tabular = False

    settings: ApiService
    relative_url: str
    defaults: RestSource
    """What an older dataset says about reading. The activity's own settings come first."""

    def exists(self) -> bool:
        raise ActivityError(
            f"{self.binding.title} is a REST resource, which cannot say whether it exists. Call it with a Web "
            "activity."
        )

    def read(self, source: Source, tally: Tally) -> Generator[Batch, None, None]:
        given = source.model_fields_set & RestSource.model_fields.keys()
        asked = self.defaults.model_copy(update={name: getattr(source, name) for name in given})
        api = Api(self.service, self.settings, asked.http_request_timeout.total_seconds(), _TIMEOUT_KEY)
        headers = read_all(asked.additional_headers, self.binding.assignment)

        def call_to(url: httpx.URL) -> Call:
            call = Call.of(asked.request_method, url, headers, asked.request_body)
            return replace(call, headers=call.headers | {"accept": "application/json"})

        pager = Pager(Rules(asked.pagination_rules), api, self.settings.url_of(self.relative_url), call_to)
        call, pause, is_empty = pager.first(), 0.0, True
        while call:
            with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
                stream = self.binding.assignment.wait_for(_download(api, call, body, pause))
                if stream.status == HTTPStatus.NO_CONTENT:
                    break
                body.seek(0)
                is_array = _ARRAY.match(body.read(4096))
                body.seek(0)
                batches = _documents(stream, body, tally)
                start = next(batches)
                yield from chain([start], batches)
            is_empty = False
            root = start if is_array else next(iter(start), None)
            call = pager.after(call, Page(stream.call.url, stream.headers, root))
            pause = asked.request_interval.total_seconds()
        if is_empty:
            yield []

    def write(self, sink: Sink, batches: Iterable[Batch], tally: Tally) -> None:
        api = Api(self.service, self.settings, sink.http_request_timeout.total_seconds(), _TIMEOUT_KEY)
        url = api.locate(self.settings.url_of(self.relative_url))
        call = Call.of(
            sink.request_method, url, read_all(sink.additional_headers, self.binding.assignment), "[]"
        )
        is_packed = sink.http_compression_type == "gzip"
        headers = call.headers | ({"content-encoding": "gzip"} if is_packed else {})
        objects = (dump(document) for batch in batches for document in as_documents(batch))
        sent = 0
        while group := list(islice(objects, sink.write_batch_size)):
            body = b"[%b]" % b",".join(group)
            call = replace(call, headers=headers, body=gzip.compress(body, 6) if is_packed else body)
            try:
                self.binding.assignment.wait_for(
                    _upload(api, call, sink.request_interval / 1000 if sent else 0)
                )
            except ActivityError as error:
                error.args = (f"After it had accepted {sent} rows: {error}",) if sent else error.args
                raise
            sent += len(group)


async def _download(api: Api, call: Call, body: IO[bytes], pause: float) -> Stream:
    await api.client.assignment.sleep(pause)
    async with api.stream(call) as stream:
        async for chunk in stream.chunks:
            body.write(chunk)
        return stream


async def _upload(api: Api, call: Call, pause: float) -> None:
    await api.client.assignment.sleep(pause)
    async with api.stream(call) as stream:
        if stream.call.method != call.method:
            raise ActivityError(
                f"{origin(call.url)} redirected the rows with a status that drops them, so they may not have "
                "been stored. Use the URL to which it redirects."
            )
        async for _ in stream.chunks:
            pass


def _documents(stream: Stream, body: IO[bytes], tally: Tally) -> Iterator[Documents]:
    dataset = JsonFormat.model_validate({"location": {}, "encodingName": stream.encoding})
    try:
        yield from read_json(cast(BinaryIO, body), dataset, ReadFormat(), tally)
    except ActivityError as error:
        error.args = (f"The answer from {origin(stream.call.url)} must be JSON, but {error}",)
        raise

"""The studio's sockets. A page says what it has on screen, and is sent that and each change to it."""

import logging
from collections.abc import Hashable, Mapping
from typing import ClassVar

import orjson
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from rest_framework.exceptions import ParseError

from designer.api.shapes import checked, one
from designer.runs import broadcasts, wakeups
from designer.runs.consumer import BAD_REQUEST, SERVER_FAULT, UNKNOWN_RUN
from designer.runs.history import NoSuchRunError
from designer.runs.host import current_host
from designer.runs.listing import RunFilter, RunListScreen, WatchedList
from designer.runs.screens import RunQuestion, RunScreen, WatchedRun

_SENT_IN_PARTS = ("nodes", "table")

logger = logging.getLogger(__name__)

# OpenAPI has no place for a socket, but the page takes its types from there.
for _message in (RunQuestion, RunScreen, RunListScreen):
    one(_message)


class ScreenConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    question: ClassVar[type[Hashable]]

    @property
    def topic(self) -> str:
        raise NotImplementedError

    def open_subject(self) -> broadcasts.Subject:
        raise NotImplementedError

    async def connect(self) -> None:
        self._shown: Mapping[str, object] = {}
        await database_sync_to_async(current_host)()  # It ends the runs of dead processes.
        await self.accept()

    async def disconnect(self, code: int) -> None:
        broadcasts.leave(self.topic, self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            question = checked(self.question, orjson.loads(text_data or bytes_data or b""))
        except orjson.JSONDecodeError as error:
            await self._refuse(BAD_REQUEST, f"The message is not JSON: {error}.")
        except ParseError as error:
            await self._refuse(BAD_REQUEST, str(error))
        else:
            broadcasts.ask(self.topic, self.open_subject, self, question)

    async def show(self, answer: Mapping[str, object]) -> None:
        changed, self._shown = _changed(self._shown, answer), answer
        if changed:
            await self.send(orjson.dumps(changed).decode())

    async def fail(self, error: Exception) -> None:
        if isinstance(error, NoSuchRunError):
            await self._refuse(UNKNOWN_RUN, str(error))
        else:
            logger.error("The run history cannot be read", exc_info=error)
            await self.close(SERVER_FAULT)

    async def _refuse(self, code: int, detail: str) -> None:
        broadcasts.leave(self.topic, self)
        await self.send(orjson.dumps({"detail": detail}).decode())
        await self.close(code)


class RunScreenConsumer(ScreenConsumer):
    question = RunQuestion

    @property
    def topic(self) -> str:
        return str(self.scope["url_route"]["kwargs"]["run_id"]).lower()

    def open_subject(self) -> WatchedRun:
        return WatchedRun(self.topic)


class RunListConsumer(ScreenConsumer):
    question = RunFilter
    topic = wakeups.ANY_RUN

    def open_subject(self) -> WatchedList:
        return WatchedList()


def _changed(before: Mapping[str, object], now: Mapping[str, object]) -> dict[str, object]:
    changed = {key: value for key, value in now.items() if key not in before or before[key] != value}
    for key in _SENT_IN_PARTS:
        old, new = before.get(key), changed.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            changed[key] = {name: part for name, part in new.items() if old[name] != part}
    return changed

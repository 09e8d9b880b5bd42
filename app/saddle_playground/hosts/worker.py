"""Answers one page's requests in either host: a frame at a time, until a newer request makes it pointless."""

import asyncio
import json
import logging
from collections.abc import Callable
from typing import Protocol

from .protocol import ASIDES, Request
from .visit import Visit
from .wire import Packer, Reply

SETTLING_SECONDS = 0.08
"""Long work waits this long for the next move of a drag, which would make it pointless."""

Step = Callable[[], Reply | None]
_log = logging.getLogger(__name__)


class Processor(Protocol):
    """Where a host runs the steps, each of which computes one reply."""

    async def first(self, step: Step, request: Request) -> Reply | None: ...

    async def later(self, step: Step) -> Reply | None: ...


class Worker:
    def __init__(self, visit: Visit, processor: Processor) -> None:
        self.visit = visit
        self.processor = processor
        self.packer = Packer()
        self._turn = 0

    def stop(self) -> None:
        self._turn += 1

    async def answer(self, text: str, send: Callable[[str, Reply], None]) -> None:
        """Send each reply in turn, until the last or until a newer request arrives."""
        request: Request = json.loads(text)
        if request["verb"] not in ASIDES or request["verb"] == "stop":
            self.stop()
        turn, replies = self._turn, self.visit.replies(request)

        def advance() -> Reply | None:
            return next(replies, None) if turn == self._turn else None

        try:
            reply = await self.processor.first(lambda: next(replies), request)
            pause = SETTLING_SECONDS
            while reply:
                send(self.packer.pack(reply), reply)
                if not reply.get("progress"):
                    return
                await asyncio.sleep(pause)
                pause, reply = 0, await self.processor.later(advance)
                if turn != self._turn:
                    return
        except Exception as error:
            _log.exception("a request failed")
            reply = self.visit.failure(request, error)
            send(self.packer.pack(reply), reply)

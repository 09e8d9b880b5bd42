"""Answers one page's requests in either host: a frame at a time, until a newer request makes it pointless."""

import asyncio
import json
import logging
import math
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Protocol, cast

from .protocol import Request, ends_work
from .replies import about_failure
from .wire import Packer, Reply

SETTLING_SECONDS = 0.08
"""Long work waits this long for the next move of a drag, which would make it pointless."""
STOPPED = {"text": "Stopped.", "stopped": True, "resumable": True}

Step = Callable[..., Reply | None]
"""Computes one reply. A request's first step may be given threads, as `Visit.begin` is."""
Send = Callable[[str, Reply], None]
_log = logging.getLogger(__name__)


class Steps(Protocol):
    """A `Visit`, or what stands for one in another process."""

    def begin(self, request: Request, threads: Executor | None = None) -> Reply: ...

    def proceed(self, number: int) -> Reply | None: ...


class Processor(Protocol):
    """Where a host runs the steps."""

    async def first(self, step: Step, request: Request) -> Reply | None: ...

    async def later(self, step: Step) -> Reply | None: ...


class Worker:
    def __init__(self, visit: Steps, processor: Processor) -> None:
        self.visit = visit
        self.processor = processor
        self.packer = Packer()
        self._in_order = asyncio.Lock()
        self._latest: Request | None = None
        """The last move or Stop to arrive."""
        self._standing: Reply = {}
        """Where the replies to the present drag have left the page."""
        self._cost = 0.0

    def stop(self) -> None:
        """The page has gone."""
        self._latest = None

    async def answer(self, text: str, send: Send) -> None:
        """Send each reply in turn, until the last or until a newer request arrives."""
        request: Request = json.loads(text)
        if not ends_work(request):
            return self._send(await self.processor.first(partial(self.visit.begin, request), request), send)
        self._latest = request
        async with self._in_order:
            reply = await self._begin(request)
            self._send(reply, send)
        pause = SETTLING_SECONDS
        while reply and reply.get("progress") and request is self._latest:
            if not reply.get("announces"):
                await asyncio.sleep(pause)
                pause = 0
            if request is not self._latest:
                return
            reply = self._costed(await self.processor.later(partial(self.visit.proceed, request["id"])))
            if request is self._latest:
                self._send(reply, send)

    async def _begin(self, request: Request) -> Reply | None:
        if request.get("follows"):
            await asyncio.sleep(0.001)  # on one thread, this lets in the moves that came during the last step
            if self._latest is not request and self._latest and self._latest.get("follows"):
                return None  # the drag has gone further, and the reply to that stands for this one too
        else:
            self._standing = {}
        # A sweep waits for each frame, however slow, or its next move would always make that pointless.
        cost = 0 if request.get("swept") else self._cost
        asked = cast(Request, {**request, **self._standing, "expected_cost": cost})
        reply = self._costed(await self.processor.first(partial(self.visit.begin, asked), asked))
        if reply and reply.get("progress") and self._latest and self._latest["verb"] == "stop":
            reply["progress"] = STOPPED
        return reply

    def _costed(self, reply: Reply | None) -> Reply | None:
        if reply:
            self._cost = reply.pop("cost", math.inf if "overdue" in reply else self._cost)
        return reply

    def _send(self, reply: Reply | None, send: Send) -> None:
        if not reply:
            return
        try:
            text = self.packer.pack(reply)
        except (TypeError, ValueError) as error:
            _log.exception("a reply could not be sent")
            self.packer = Packer()  # the old one has noted patches that will never be sent
            reply["progress"] = None
            return self._send(about_failure(reply["id"], error), send)
        if "values" in reply:
            self._standing = {name: reply[name] for name in ("lab", "values", "waiting")}
            self._standing["showing"] = [reply["lab"], reply["theme"]]
        send(text, reply)

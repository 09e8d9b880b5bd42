"""Runs a visit's requests off the event loop, so that one visitor's long work never freezes another's."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import threadpool_limits

from saddle_playground.hosts.visit import ASIDES, Request, Visit, destination
from saddle_playground.hosts.wire import Packer, Reply

SETTLING_SECONDS = 0.08
"""Long work waits this long for the next move of a drag, which would make it pointless."""

# The race has threads of its own, or it would queue behind a class that is opening another lab.
_race_frames = ThreadPoolExecutor(2, thread_name_prefix="race")
_first_frames = ThreadPoolExecutor(6, thread_name_prefix="first frame")
_long_work = ThreadPoolExecutor(2, thread_name_prefix="long work")
_log = logging.getLogger(__name__)


@cache
def share_the_processor() -> None:
    """For a process that serves visitors."""
    # BLAS threads slow small problems tenfold, and would take every core for one visitor.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for SciPy's copy, which loads later
    threadpool_limits(1)
    # A drag gives up the GIL many times, and would wait 5 ms behind long work to get it back each time.
    sys.setswitchinterval(0.0002)


class Worker:
    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.packer = Packer()
        self._turn = 0

    def stop(self) -> None:
        self._turn += 1

    async def answer(self, text: str, send: Callable[[str, Reply], None]) -> None:
        """Send each reply in turn, until the last or until a newer request arrives."""
        request: Request = json.loads(text)
        if request["verb"] not in ASIDES or request["verb"] == "stop":
            self.stop()
        turn, in_thread = self._turn, asyncio.get_running_loop().run_in_executor
        replies = self.visit.replies(request)

        def advance() -> Reply | None:
            return next(replies, None) if turn == self._turn else None

        try:
            pool = _race_frames if destination(request) == "race" else _first_frames
            reply: Reply | None = await in_thread(pool, next, replies)
            pause = SETTLING_SECONDS
            while reply:
                send(self.packer.pack(reply), reply)
                if not reply.get("progress"):
                    return
                await asyncio.sleep(pause)
                pause, reply = 0, await in_thread(_long_work, advance)
                if turn != self._turn:
                    return
        except Exception as error:
            _log.exception("a request failed")
            reply = self.visit.failure(request, error)
            send(self.packer.pack(reply), reply)

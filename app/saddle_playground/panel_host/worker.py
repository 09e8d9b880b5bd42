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

from ..kit.visit import ASIDES, Request, Visit
from ..kit.wire import Packer, Reply

SETTLING_SECONDS = 0.08
"""Long work waits this long for the next move of a drag, which would make it pointless."""

_first_frames = ThreadPoolExecutor(8, thread_name_prefix="first frame")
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
        is_aside = request["verb"] in ASIDES
        if not is_aside or request["verb"] == "stop":
            self.stop()
        turn, loop = self._turn, asyncio.get_running_loop()
        replies, pool = self.visit.replies(request), _first_frames

        def advance() -> Reply | None:
            return next(replies, None) if is_aside or turn == self._turn or pool is _first_frames else None

        try:
            while (reply := await loop.run_in_executor(pool, advance)) is not None:
                if pool is _long_work and turn != self._turn:
                    return
                send(self.packer.pack(reply), reply)
                if not reply.get("progress"):
                    return
                if pool is _first_frames:
                    pool = _long_work
                    await asyncio.sleep(SETTLING_SECONDS)
        except Exception as error:
            _log.exception("a request failed")
            reply = self.visit.failure(request, error)
            send(self.packer.pack(reply), reply)

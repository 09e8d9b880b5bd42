"""Runs a visit's requests off the event loop, so that one visitor's long work never freezes another's."""

import asyncio
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import threadpool_limits
from tornado.websocket import WebSocketClosedError

from saddle_playground.hosts.protocol import Request, destination
from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import Step

# The race has threads of its own, or it would queue behind a class that is opening another lab.
_race_frames = ThreadPoolExecutor(2, thread_name_prefix="race")
_first_frames = ThreadPoolExecutor(6, thread_name_prefix="first frame")
_long_work = ThreadPoolExecutor(2, thread_name_prefix="long work")


@cache
def share_the_processor() -> None:
    """For a process that serves visitors."""
    # BLAS threads slow small problems tenfold, and would take every core for one visitor.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for SciPy's copy, which loads later
    threadpool_limits(1)
    # A drag gives up the GIL many times, and would wait 5 ms behind long work to get it back each time.
    sys.setswitchinterval(0.0002)
    logging.getLogger("asyncio").addFilter(_is_a_fault)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A reply to a visitor who has just closed the page is not."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


class Threads:
    async def first(self, step: Step, request: Request) -> Reply | None:
        pool = _race_frames if destination(request) == "race" else _first_frames
        return await asyncio.get_running_loop().run_in_executor(pool, step)

    async def later(self, step: Step) -> Reply | None:
        return await asyncio.get_running_loop().run_in_executor(_long_work, step)

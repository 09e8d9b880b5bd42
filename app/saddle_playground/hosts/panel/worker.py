"""Where a page's requests run: in the server's worker processes if it has them, and otherwise on threads."""

import asyncio
import inspect
import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits
from tornado.websocket import WebSocketClosedError

import saddle_engine as se
from saddle_playground.hosts.protocol import Request
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import Step, Worker
from saddle_playground.labs.catalogue import Catalogue

from .crew import Crew, Guest

MOST_CORES = 8

_crews: dict[tuple[type[se.Method], ...], Crew] = {}
_first_frames = ThreadPoolExecutor(8, thread_name_prefix="first frame")
_long_work = ThreadPoolExecutor(2, thread_name_prefix="long work")


def use_processes(methods: Sequence[type[se.Method]] = ()) -> Crew:
    """From now on, for pages with these methods, which are all those of some `--methods` files.

    A process cannot be given any other method, such as one from a notebook's cell.
    """
    share_the_processor()
    files = {kind.__module__: Path(inspect.getfile(kind)) for kind in methods}.values()
    crew = _crews[tuple(methods)] = Crew([(path, path.read_bytes()) for path in files], _cores())
    threading.Thread(target=crew.keep_tidy, daemon=True).start()
    return crew


def worker_for(catalogue: Catalogue) -> Worker:
    crew = _crews.get(catalogue.registry.own)
    return Guest(crew, list(catalogue.titles)) if crew else Worker(Visit(catalogue), Threads())


@cache
def share_the_processor() -> None:
    """For a process that serves visitors."""
    # BLAS threads slow small problems tenfold, and would take every core for one visitor.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for SciPy's copy, which loads later
    threadpool_limits(1)
    logging.getLogger("asyncio").addFilter(_is_a_fault)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A reply to a visitor who has just closed the page is not."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _cores() -> int:
    allowed: list[int] = getattr(psutil.Process(), "cpu_affinity", list)()  # macOS does not say
    return min(len(allowed) or os.cpu_count() or 1, MOST_CORES)


class Threads:
    """Off the event loop, in a notebook or in somebody else's app."""

    async def first(self, step: Step, request: Request) -> Reply | None:
        return await asyncio.to_thread(step, _first_frames)

    async def later(self, step: Step) -> Reply | None:
        return await asyncio.get_running_loop().run_in_executor(_long_work, step)

"""One request's replies, a step at a time. A host may run each step where it likes."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from typing import Any

from .wire import Reply

PATIENCE_SECONDS = 0.3
"""After computing this long without a frame, the page gets what there is, with progress and Stop."""
LONGEST_WAIT_SECONDS = 2
"""The same by the clock. It is longer, since a busy computer does not make a frame a costly one."""
SLOW_SECONDS = 0.5
"""If the last first frame cost this much, the next is not waited for at all."""
WORKING = "Working…"

_clock = getattr(time, "thread_time", time.perf_counter)  # Pyodide has no threads
_log = logging.getLogger(__name__)


class Answer:
    """`replies` announces a state before its first frame. If the frame is quick, the two go as one.

    A first frame has its `cost` in seconds, and what is sent in place of a late one is `overdue`.
    """

    def __init__(self, number: int, replies: Iterator[Reply], failure: Callable[[Any], Reply]) -> None:
        self.number, self._replies, self._failure = number, replies, failure
        self._announced = False
        self._overdue: Future[Reply] | None = None

    def step(self, threads: Executor | None = None, expected_cost: float = 0) -> Reply:
        """Given threads, it does not wait for long: what is overdue goes on there, and is the next step's."""
        preparing = {"id": self.number, "preparing": True, "progress": {"text": WORKING, "fraction": None}}
        reply = self._in_time(threads, preparing)
        if not reply.get("announces") or expected_cost > SLOW_SECONDS:
            return reply
        frame = self._in_time(threads, {})
        if "overdue" not in frame:
            del reply["announces"]
        return frame if "failure" in frame else reply | frame

    def _in_time(self, threads: Executor | None, instead: Reply) -> Reply:
        if overdue := self._overdue:
            self._overdue = None
            return overdue.result()
        if not threads:
            return self._next()
        if _ends_in_time(running := threads.submit(self._next)):
            return running.result()
        self._overdue = running
        return instead | {"overdue": True}

    def _next(self) -> Reply:
        began, modules = _clock(), len(sys.modules)
        try:
            reply = next(self._replies)
        except (Exception, SystemExit) as error:
            _log.exception("a request failed")
            return self._failure(error)
        if self._announced:
            # Importing is paid for once, and says nothing of the next frame.
            reply["cost"] = _clock() - began if len(sys.modules) == modules else 0.0
        self._announced = "announces" in reply
        return reply


def _ends_in_time(running: Future[Reply]) -> bool:
    spent, late = time.process_time() + PATIENCE_SECONDS, time.monotonic() + LONGEST_WAIT_SECONDS
    while not wait([running], PATIENCE_SECONDS / 4).done:
        if time.process_time() > spent or time.monotonic() > late:
            return False
    return True

"""One worker process as the server sees it: a lane for quick steps and one for long work."""

import math
import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import Step

from . import in_process

HELD_SECONDS = 2.5
"""A step that takes longer is in the way of other visitors' work."""
AVOIDED_SECONDS = 10


class Ended(Exception):
    """The process is gone."""


@dataclass
class Share:
    """What a visitor has had of a lane."""

    seconds: float = 0
    at: float = 0
    held_it_at: float = -math.inf


class Lane:
    """Runs one step at a time, for whoever has had least. So visitors take turns, and short jobs go first.

    What they have had fades over `memory` seconds.
    """

    def __init__(self, run: Callable[[Step], Reply | None], memory: float) -> None:
        self._run, self._memory = run, memory
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._waiting: list[tuple[object, Step, Future[Reply | None]]] = []
        self._shares: WeakKeyDictionary[object, Share] = WeakKeyDictionary()
        self._running: tuple[object, float] | None = None
        self._finished = time.monotonic()

    def submit(self, visitor: object, step: Step) -> Future[Reply | None]:
        future: Future[Reply | None] = Future()
        with self._lock:
            self._shares.setdefault(visitor, Share())
            self._waiting.append((visitor, step, future))
        self._thread.submit(self._run_next)
        return future

    def afterwards(self, chore: Callable[[], None]) -> None:
        self._thread.submit(chore)

    def idle_seconds(self) -> float:
        return 0 if self._running or self._waiting else time.monotonic() - self._finished

    def holds_up(self, visitor: object) -> bool:
        """Whether somebody else's step is taking too long, or has just done so."""
        now, running = time.monotonic(), self._running
        if running and running[0] is not visitor and now - running[1] > HELD_SECONDS:
            return True
        with self._lock:
            others = [share for other, share in self._shares.items() if other is not visitor]
        return any(now - share.held_it_at < AVOIDED_SECONDS for share in others)

    def _had(self, visitor: object) -> float:
        share = self._shares[visitor]
        return share.seconds * math.exp((share.at - time.monotonic()) / self._memory)

    def _run_next(self) -> None:
        with self._lock:
            visitor, step, future = chosen = min(self._waiting, key=lambda each: self._had(each[0]))
            self._waiting.remove(chosen)
        if not future.set_running_or_notify_cancel():
            return
        began = time.monotonic()
        self._running = visitor, began
        try:
            reply = self._run(step)
        except Exception as error:
            return future.set_exception(error)
        finally:
            self._running, self._finished = None, time.monotonic()
        share, took = self._shares[visitor], self._finished - began
        share.seconds, share.at = self._had(visitor) + took, self._finished
        if took > HELD_SECONDS or (reply and "overdue" in reply):
            share.held_it_at = self._finished
        future.set_result(reply)


class Process:
    """A pool of one, as long work is a generator, whose every step must go to the process that holds it."""

    def __init__(self, sources: Sequence[tuple[Path, bytes]]) -> None:
        context = multiprocessing.get_context("spawn")  # forking a server's threads is unsafe
        self._door, its_end = context.Pipe()
        self._pool = ProcessPoolExecutor(1, context, in_process.start, (its_end, sources))
        with _without_main_script():
            self._started = self._pool.submit(int)
        its_end.close()
        self.quick, self.long = Lane(self._by_the_door, memory=0.3), Lane(self._by_the_pool, memory=30)
        self._ended = False

    @property
    def ready(self) -> bool:
        return self._started.done()

    @property
    def ended(self) -> bool:
        return self._ended or (self.ready and self._started.exception() is not None)

    def idle_seconds(self) -> float:
        return min(self.quick.idle_seconds(), self.long.idle_seconds())

    def hindrance(self, visitor: object) -> tuple[bool, bool, bool]:
        """What would keep a visitor waiting here, the worst first."""
        return not self.ready, self.quick.holds_up(visitor), self.long.holds_up(visitor)

    def end(self) -> None:
        self._ended = True
        self.quick.afterwards(self._door.close)  # the next pipe could take its number from under a step
        self._pool.shutdown(wait=False)

    def _by_the_door(self, step: Step) -> Reply | None:
        try:
            self._started.result()
            self._door.send(step)
            return self._door.recv()
        except (BrokenExecutor, EOFError, OSError):
            self._ended = True
            raise Ended from None

    def _by_the_pool(self, step: Step) -> Reply | None:
        try:
            return self._pool.submit(step).result()
        except RuntimeError:  # it is broken, or shut down
            self._ended = True
            raise Ended from None


@contextmanager
def _without_main_script() -> Iterator[None]:
    """A spawned process would run it again, and so load Panel, or even start a second server."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main

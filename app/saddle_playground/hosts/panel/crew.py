"""The server's worker processes: how many there are, and which of them each visitor is in."""

import asyncio
import itertools
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from saddle_playground.hosts.answer import SLOW_SECONDS
from saddle_playground.hosts.assets import asset
from saddle_playground.hosts.protocol import ASIDES, Request, ends_work
from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import Step, Worker

from .in_process import Asset, Ticket
from .process import Ended, Process

SPARES = 2
"""Processes beyond one for each core, for when others are held up."""
QUICK_SECONDS = 0.06
"""A visitor whose first frames cost more waits among the long work."""
SWEPT_FRAMES = 20
"""A second for each core, shared by all the sweeps, which would otherwise take all that there is."""
IDLE_SECONDS = 10
CRASHED = (
    "the process that was working on it has ended, perhaps for lack of memory. A new one takes its place"
)

_log = logging.getLogger(__name__)
_numbers = itertools.count()


class Crew:
    def __init__(self, sources: Sequence[tuple[Path, bytes]], cores: int) -> None:
        self._sources, self._cores, self._lock = sources, cores, threading.RLock()
        self._present: dict[Process, set[Guest]] = {}
        self._departures: dict[Process, int] = {}
        self._closed, self._next_sweep = False, 0.0
        self._staff(1)

    def place(self, guest: "Guest", *, may_move: bool) -> Process:
        """A visitor stays with their cached results, unless another process is clearly the better."""
        with self._lock:
            for process in [each for each in self._present if each.ended]:
                self._retire(process)
            self._staff(1)
            home = guest.home if guest.home in self._present else None

            def drawbacks(process: Process) -> tuple[object, ...]:
                return process.hindrance(guest), len(self._present[process] - {guest}), process != home

            best = home if home and not may_move else min(self._present, key=drawbacks)
            if best is not home:
                self.release(guest)
                self._present[best].add(guest)
                guest.home = best
            self._staff(min(self._cores, sum(map(len, self._present.values()))))
            if all(each.ready and any(each.hindrance(guest)) for each in self._present):
                self._staff(min(len(self._present) + 1, self._cores + SPARES))
            return best

    def rest(self) -> float:
        """The seconds for which a sweep is to wait before its next move."""
        now = time.monotonic()
        self._next_sweep = max(now, self._next_sweep + 1 / (SWEPT_FRAMES * self._cores))
        return self._next_sweep - now

    def release(self, guest: "Guest") -> None:
        with self._lock:
            home, guest.home = guest.home, None
            if home in self._present:
                self._present[home].discard(guest)
                self._departures[home] += 1
                home.quick.submit(guest, guest.ticket.forget)

    def tidy(self, idle_seconds: float = IDLE_SECONDS) -> None:
        """Only ending a process gives its memory back. That is done once most of its visitors have left."""
        with self._lock:
            for process, guests in list(self._present.items()):
                used = self._departures[process] > len(guests) or (not guests and len(self._present) > 1)
                # With nobody there, whatever it is still working on is of no use.
                idle = process.idle_seconds() if guests else process.quick.idle_seconds()
                if used and idle >= idle_seconds:
                    self._retire(process)
                    self._staff(1)

    def keep_tidy(self) -> None:
        while not self._closed:
            self.tidy()
            time.sleep(IDLE_SECONDS / 5)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in list(self._present):
                self._retire(process)

    def _staff(self, count: int) -> None:
        while len(self._present) < count and not self._closed:
            process = Process(self._sources)
            self._present[process], self._departures[process] = set(), 0

    def _retire(self, process: Process) -> None:
        del self._present[process], self._departures[process]
        process.end()


class Guest(Worker):
    """One page's conversation, with its visit in one of the crew's processes. It is its own `Processor`."""

    def __init__(self, crew: Crew, labs: Sequence[str]) -> None:
        self.ticket = Ticket(next(_numbers), tuple(labs))
        super().__init__(self.ticket, self)
        self.home: Process | None = None
        self._crew, self._number = crew, 0
        self._has_files = self._has_new_file = False
        self._later: Future[Reply | None] | None = None

    def stop(self) -> None:
        super().stop()
        self._drop_later()
        self._crew.release(self)

    async def first(self, step: Step, request: Request) -> Reply | None:
        moves = request["verb"] not in ASIDES
        if ends_work(request):
            self._number = request["id"]
            self._drop_later()
        can_wait = self._can_wait(request)
        # Twice, since a process may have ended long before this request came.
        for _ in range(2):
            home = self._crew.place(self, may_move=moves and not self._has_files)
            try:
                reply = await _received((home.long if can_wait else home.quick).submit(self, step))
                return reply | {"rest": self._crew.rest()} if reply and "swept" in request else reply
            except Ended:
                _log.warning("A worker process has ended, and is replaced.")
        return {"id": request["id"], "failure": CRASHED}

    async def later(self, step: Step) -> Reply | None:
        number = self._number
        try:
            if not self.home:
                raise Ended
            self._later = self.home.long.submit(self, step)
            return await _received(self._later) or {"id": number, "failure": CRASHED}
        except Ended:
            return {"id": number, "failure": CRASHED}

    def _can_wait(self, request: Request) -> bool:
        """Whether its first step belongs with the long work. A slow frame is not part of that step at all."""
        if request["verb"] in ASIDES:
            is_file = request["verb"] == "part"
            self._has_files, self._has_new_file = self._has_files or is_file, self._has_new_file or is_file
            return is_file
        reads_file, self._has_new_file = self._has_new_file, False
        return reads_file or "swept" in request or QUICK_SECONDS < request["expected_cost"] <= SLOW_SECONDS

    def _drop_later(self) -> None:
        if self._later:
            self._later.cancel()


async def _received(future: Future[Reply | None]) -> Reply | None:
    """None if the step was dropped before it ran."""
    await asyncio.wait([waiting := asyncio.wrap_future(future)])
    reply = None if waiting.cancelled() else waiting.result()
    for key, value in (reply or {}).items():
        if reply and isinstance(value, Asset):
            reply[key] = await asyncio.to_thread(asset, *value)
    return reply

"""What runs in each of the server's worker processes. It imports neither Panel nor Bokeh.

The pool hands long work to the main thread. Quick steps come in by a side door, and long work stands still
for them, since two threads that take turns with the GIL would slow a drag tenfold.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import saddle_engine as se
from saddle_playground.framework.own_methods import methods_of
from saddle_playground.hosts.protocol import Request
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Reply
from saddle_playground.labs.catalogue import LABS, Catalogue

LONGEST_PAUSE_SECONDS = 0.1
"""Long work may have been caught holding a lock that the quick step needs."""

_methods: list[type[se.Method]] = []
_visits: dict[int, Visit] = {}
_door_in_use = threading.RLock()  # one signal's handler can be interrupted by the next's


class Asset(NamedTuple):
    """Stands in a reply for what the server makes, which has Bokeh loaded already."""

    lab: str
    name: str


@dataclass(frozen=True)
class Ticket:
    """Stands for a visit in whichever process its steps are sent to."""

    number: int
    labs: tuple[str, ...]

    def begin(self, request: Request, threads: Executor | None = None) -> Reply:
        if self.number not in _visits:
            _visits[self.number] = Visit(_catalogue(self.labs), Asset)  # type: ignore[arg-type]
        return _visits[self.number].begin(request, threads)

    def proceed(self, number: int) -> Reply | None:
        visit = _visits.get(self.number)
        return visit.proceed(number) if visit else None

    def forget(self, threads: Executor | None = None) -> None:
        _visits.pop(self.number, None)


def start(door: Connection, sources: Sequence[tuple[Path, bytes]]) -> None:
    # The one signal that every system has. Ctrl+C is thereby left to the server.
    signal.signal(signal.SIGINT, _stand_still)
    # How long a quick step waits to be noticed. Windows would round anything less to a busy wait.
    sys.setswitchinterval(0.001)
    threadpool_limits(1)
    _methods.extend(methods_of(sources))  # as the server read them, so that an edit cannot make two disagree
    Visit(_catalogue(tuple(LABS)), lambda lab, name: "").begin({"id": 0, "verb": "link", "query": ""})
    threading.Thread(target=_keep_door, args=[door], daemon=True).start()


def _keep_door(door: Connection) -> None:
    """The door closes when the server has no more use for this process, or has ended in any way."""
    threads = ThreadPoolExecutor(8)
    try:
        while True:
            step = door.recv()
            with _door_in_use:
                signal.raise_signal(signal.SIGINT)
                door.send(step(threads))
    except (EOFError, OSError):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _stand_still(*signalled: object) -> None:
    """Python runs a signal's handler on the main thread, wherever that has got to."""
    if _door_in_use.acquire(timeout=LONGEST_PAUSE_SECONDS):
        _door_in_use.release()


@cache
def _catalogue(labs: tuple[str, ...]) -> Catalogue:
    return Catalogue(labs, _methods)

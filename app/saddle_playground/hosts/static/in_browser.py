"""What Pyodide runs: the served page's own visits, on one thread, with their figures ready-made."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from saddle_playground.framework.own_methods import load_methods
from saddle_playground.hosts.protocol import Request
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import SETTLING_SECONDS, Step, Worker
from saddle_playground.labs.catalogue import Catalogue

from .on_demand import Undelivered
from .packs import ASSETS, METHODS

SERVER_ONLY = "Your own file needs the served playground: install it, and run saddle-playground."
"""A table is read with pandas, which the site does not carry."""


class OneThread:
    """A step cannot be interrupted, so long work stands back while any page is being dragged."""

    def __init__(self) -> None:
        self._quiet_at = 0.0

    async def first(self, step: Step, request: Request) -> Reply | None:
        reply = step()
        self._quiet_at = time.monotonic() + SETTLING_SECONDS
        return reply

    async def later(self, step: Step) -> Reply | None:
        # A timer, however short, lets in the messages that came during the last step.
        await asyncio.sleep(0.001)
        while (wait := self._quiet_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        return step()


class StaticVisit(Visit):
    def replies(self, request: Request) -> Iterator[Reply]:
        for reply in super().replies(request):
            if layout := reply.get("page"):
                for group in (layout, *layout["more"]):
                    for control in group["controls"]:
                        if control["kind"] == "Upload":
                            control["unavailable"] = SERVER_ONLY
            yield reply

    def failure(self, request: Request, error: Exception) -> Reply:
        reply = super().failure(request, error)
        return reply | {"failure": str(error)} if isinstance(error, Undelivered) else reply


class Page:
    def __init__(self, worker: Worker, send: Callable[[str], None]) -> None:
        self.worker, self.send = worker, send

    async def answer(self, text: str) -> None:
        await self.worker.answer(text, lambda packed, reply: self.send(packed))

    def close(self) -> None:
        self.worker.stop()


class Python:
    """Its pages share the labs and their cached results, and nothing else."""

    def __init__(self) -> None:
        self.catalogue = Catalogue(methods=load_methods(sorted(Path("/", METHODS).glob("*/*.py"))))
        self.thread = OneThread()

    def open(self, send: Callable[[str], None]) -> Page:
        return Page(Worker(StaticVisit(self.catalogue, _asset), self.thread), send)

    @property
    def modules(self) -> int:
        """When this grows, there is new bytecode to keep."""
        return len(sys.modules)


def _asset(lab: str, name: str) -> str:
    return Path("/", ASSETS, lab, name).read_text("utf-8")

"""Turn long work's many small reports into a few frames."""

import time
from collections.abc import Callable, Generator
from typing import TypeVar

import saddle_engine as se

P = TypeVar("P", bound=se.Progress)
F = TypeVar("F")
T = TypeVar("T")
FIRST_FRAME_SECONDS, LATER_FRAME_SECONDS = 0.04, 0.1
_computing = getattr(time, "thread_time", time.perf_counter)  # Pyodide has no threads


def paced(
    work: Generator[P, None, T], frame_for: Callable[[P], F], *, at_once: bool = False
) -> Generator[F, None, T]:
    """`result = yield from paced(...)`. Work that is over in a moment shows no progress at all."""
    due = time.perf_counter() + (0 if at_once else FIRST_FRAME_SECONDS)
    for progress in (job := se.Job(work)):
        if time.perf_counter() > due:
            yield frame_for(progress)
            due = time.perf_counter() + LATER_FRAME_SECONDS
    return job.result


def held_back(work: Generator[P, None, T], seconds: float) -> Generator[P, None, T]:
    """Reports nothing until it has computed for so long after its first report, however busy the computer."""
    job = se.Job(work)
    report, due = job.advance(), _computing() + seconds
    while report and _computing() < due:
        report = job.advance()
    if report:
        yield report
    return (yield from job.rest())

"""Long work: a generator that reports its progress now and then, and returns its result at the end.

Whoever drives it can show the reports, pause, or drop it. Within other work it is `result = yield from work`.
"""

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from . import progress_bar

QUIET_SECONDS = 1.0
"""Work that is finished sooner shows no bar."""
PAUSE_SECONDS = 0.05
"""Work should report about this often."""
SLICE_SECONDS = 0.003
"""Work that a drag waits for reports this often."""


@dataclass(frozen=True)
class Progress:
    text: str = ""
    fraction: float | None = None


P = TypeVar("P", bound=Progress)
T = TypeVar("T")
Work = Generator[Progress, None, T]


class Job(Generic[P, T]):
    """Work under way. Iterating takes it on from where it was left, and `result` is there once it is done."""

    result: T

    def __init__(self, work: Generator[P, None, T]) -> None:
        self._reports = self._run(work)

    def __iter__(self) -> Iterator[P]:
        return self._reports

    def advance(self) -> P | None:
        """The next report, or None once it is done."""
        return next(self._reports, None)

    def rest(self) -> Generator[P, None, T]:
        """What is left of it, as work."""
        yield from self._reports
        return self.result

    def _run(self, work: Generator[P, None, T]) -> Iterator[P]:
        self.result = yield from work


def finish(work: Work[T]) -> T:
    """Runs the work through. If that takes seconds, a terminal or a notebook shows its progress."""
    job, began = Job(work), time.perf_counter()
    for progress in job:
        if time.perf_counter() - began >= QUIET_SECONDS and progress_bar.is_watched():
            progress_bar.show(progress, iter(job))
    return job.result


def titled(text: str, work: Work[T]) -> Work[T]:
    for progress in (job := Job(work)):
        yield replace(progress, text=text)
    return job.result


def in_slices(steps: Iterator[T], progress: Callable[[T], P]) -> Generator[P, None, T]:
    """`last_of` for many small steps, which may overflow. NumPy's error state must not outlast a yield."""
    while True:
        with np.errstate(all="ignore"):
            due = time.perf_counter() + SLICE_SECONDS
            for last in steps:  # noqa: B007
                if time.perf_counter() > due:
                    break
            else:
                return last
        yield progress(last)


def part_of(text: str, work: Work[T], begins: float, ends: float) -> Work[T]:
    """Work that takes a larger task from one fraction to another."""
    for progress in (job := Job(work)):
        yield Progress(text, begins + (ends - begins) * (progress.fraction or 0))
    yield Progress(text, ends)
    return job.result


def last_of(results: Iterator[T], progress: Callable[[T], P]) -> Generator[P, None, T]:
    """The work of following a result as it grows, as `descending` and `solving` give it."""
    for result in results:
        yield progress(result)
    return result

"""Turn long work's many small reports into a few frames."""

import time
from collections.abc import Callable, Generator
from typing import TypeVar

import saddle_engine as se

P = TypeVar("P", bound=se.Progress)
F = TypeVar("F")
T = TypeVar("T")
FIRST_FRAME_SECONDS, LATER_FRAME_SECONDS = 0.04, 0.1


def paced(
    work: Generator[P, None, T], frame_for: Callable[[P], F], patience: float = FIRST_FRAME_SECONDS
) -> Generator[F, None, T]:
    """`result = yield from paced(...)`. Work that is over in a moment shows no progress at all."""
    due = time.perf_counter() + patience
    for progress in (job := se.Job(work)):
        if time.perf_counter() > due:
            yield frame_for(progress)
            due = time.perf_counter() + LATER_FRAME_SECONDS
    return job.result

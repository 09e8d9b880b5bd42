"""Turn long work's many small reports into a few frames."""

import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from .frame import Frame

Y = TypeVar("Y")
R = TypeVar("R")
FIRST_FRAME_SECONDS, LATER_FRAME_SECONDS = 0.04, 0.1


def paced(work: Generator[Y, Any, R], frame_for: Callable[[Y], Frame]) -> Generator[Frame, None, R]:
    """`result = yield from paced(...)`. Work that is over in a moment shows no progress at all."""
    due = time.perf_counter() + FIRST_FRAME_SECONDS
    while True:
        try:
            report = next(work)
        except StopIteration as end:
            return end.value
        if time.perf_counter() > due:
            yield frame_for(report)
            due = time.perf_counter() + LATER_FRAME_SECONDS

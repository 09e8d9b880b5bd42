"""The plot of the race, which every problem has, and what the other plots share."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saddle_playground.framework.frame import Patch, Picture, decades, lines, log_span, span

from ..results import MethodResult, Runs

LEAST_DRAWN = 1e-12


def trails(series: Iterable[tuple]) -> Patch:
    """(style, trace, x, y) as lines that grow with the gradients used, so that playback is fair."""
    listed = list(series)
    return lines(((style, x, y) for style, _, x, y in listed), ks=[each[1].gradients for each in listed])


def progress(runs: Runs, budget: int, measure: str, *, window: int = 1) -> Picture:
    """Each point is the largest residual of the last `window` readings."""
    traces = [entry.trace for entry in runs.values()]
    ends = [trace.final_residual for trace in traces]
    first = max((trace.residual[0] for trace in traces), default=1)
    low, high = decades(max(min([0.01, *ends]) / 3, LEAST_DRAWN), max(2 * first, 1))

    def curve(entry: MethodResult) -> tuple:
        run = entry.trace
        recent = sliding_window_view(np.append(np.zeros(window - 1), run.residual), window)
        return entry.style, run, run.gradients, np.clip(recent.max(axis=1), low, 10 * high)

    picture = log_span("y", low / 2, high)
    picture["y_axis"]["axis_label"] = measure
    return picture | {"x_range": span(0, 1.03 * budget), "curves": trails(map(curve, runs.values()))}


def enclosing(size: float, least: float) -> float:
    """`least`, doubled until it is at least `size`. Ranges move in such steps."""
    return least * 2 ** np.ceil(np.log2(max(size / least, 1)))

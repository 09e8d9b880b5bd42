"""What the four problems share: who races, how each run ended, and the plot of their progress."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import saddle_engine as se
from saddle_engine import Status
from saddle_engine.learning import MOST_STEPS, SAPDPlus, Trace
from saddle_playground.framework.frame import Patch, Picture, decades, lines, log_span, span
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import PALETTE, Style

from .state import LearningState, is_nonconvex

SAPD_PLUS = Style(SAPDPlus.name, *PALETTE[-1])
LEAST_DRAWN = 1e-12


@dataclass(frozen=True, eq=False)
class MethodResult:
    style: Style
    method: se.Method
    trace: Trace
    verdict: Status

    @property
    def words(self) -> str:
        return f"stopped at {MOST_STEPS:,} steps" if self.verdict is Status.OUT_OF_STEPS else self.verdict


MethodResults = dict[str, MethodResult]


def contestants(registry: Registry, state: LearningState) -> dict[str, tuple[Style, se.Method]]:
    """As the sliders set them up. On a convex problem SAPD+ is SAPD with restarts, so it sits out."""
    found = {
        key: (registry.styles[key], registry.method(key, state))
        for key in state.methods
        if key in registry.kinds
    }
    if SAPDPlus.key in state.methods and (is_nonconvex(state) or not found):
        smoothing = 0.0 if state.curvature else state.smoothing
        method = SAPDPlus(
            stepsize=state.stepsize,
            momentum=state.momentum,
            stage_steps=state.stage_steps,
            smoothing=smoothing,
        )
        found[SAPDPlus.key] = (SAPD_PLUS, method)
    return found


def trails(series: Iterable[tuple]) -> Patch:
    """(style, trace, x, y) as lines that grow with the gradients used, so that playback is fair."""
    listed = list(series)
    return lines(((style, x, y) for style, _, x, y in listed), ks=[each[1].gradients for each in listed])


def progress(entries: MethodResults, budget: int, measure: str, *, window: int = 1) -> Picture:
    """Each point is the largest residual of the last `window` readings."""
    traces = [entry.trace for entry in entries.values()]
    ends = [trace.final_residual for trace in traces]
    first = max((trace.residual[0] for trace in traces), default=1)
    low, high = decades(max(min([0.01, *ends]) / 3, LEAST_DRAWN), max(2 * first, 1))

    def curve(entry: MethodResult) -> tuple:
        run = entry.trace
        recent = sliding_window_view(np.append(np.zeros(window - 1), run.residual), window)
        return entry.style, run, run.gradients, np.clip(recent.max(axis=1), low, 10 * high)

    picture = log_span("y", low / 2, high)
    picture["y_axis"]["axis_label"] = measure
    return picture | {"x_range": span(0, 1.03 * budget), "curves": trails(map(curve, entries.values()))}


def enclosing(size: float, least: float) -> float:
    """`least`, doubled until it is at least `size`. Ranges move in such steps."""
    return least * 2 ** np.ceil(np.log2(max(size / least, 1)))

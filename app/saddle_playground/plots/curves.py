"""How runs progress: a measure on a log axis, against iterations or their cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import saddle_engine as se
from saddle_engine import Array, descent, learning
from saddle_playground.framework.styles import Style
from saddle_playground.labs.descent.plot_data import AXES, BOUND_STYLES

from .axes import Axis
from .canvas import Canvas, Plot
from .naming import Given, named
from .ranges import log_axis, resting

EXPECTED = Style("Expected", marker="line")
FLOOR = Style("Floor σJ", marker="dashed")
AVERAGE = Style("Average of the iterates", marker="dashed")
MARKS = 4
"""Along each curve, so that it can be told apart in grey."""


class Series(NamedTuple):
    style: Style
    x: Array
    y: Array
    beside: Style | None = None
    """The legend's entry for a curve that goes with a method's own, such as its floor."""


def distances(runs: Given[se.Run], *, against: str = "iterations", theory: bool = True) -> Plot:
    """Each run's distance to the saddle, or the root mean square over its `runs` if it has several.

    With `theory`, a noisy run also gets its exact expected distance and its floor σJ, where they exist.
    """
    entries = named("runs", runs, se.Run)
    series = []
    for style, run in entries:
        if np.isnan(run.distance).all():
            raise ValueError(
                f"runs: the game of {style.label} has no equilibrium in reach. "
                "Measure from a point of your choice with run.relative_to(point)"
            )
        x = _along(run, against)
        series.append(Series(style, x, _root_mean_square(run.distance)))
        if theory and run.noise and isinstance(run.game, se.LinearProblem):
            if not np.isnan(run.expected_distance).all():
                series.append(Series(style, x, run.expected_distance, EXPECTED))
            if 0 < (floor := run.noise * se.analyze(run.game, run.method).J) < np.inf:
                series.append(Series(style, x[[0, -1]], np.full(2, floor), FLOOR))
    return _drawn(series, against, "Distance", distance_label([run for _, run in entries]))


def distance_label(runs: Sequence[se.Run]) -> str:
    if all(isinstance(run.game, se.MatrixGame) for run in runs):
        return "Duality gap"
    return "Distance to saddle" if all(isinstance(r.game, se.QuadraticGame) for r in runs) else "Distance"


def gaps(runs: Given[se.Run], *, against: str = "iterations", averages: bool = True) -> Plot:
    """The duality gap on a matrix game: of each iterate and, with `averages`, of their running mean."""
    series = []
    for style, run in named("runs", runs, se.Run):
        if not isinstance(run.game, se.MatrixGame):
            raise TypeError(f"runs must be on a MatrixGame to have a gap, not on {run.game!r}. Try distances")
        x = _along(run, against)
        series.append(Series(style, x, _root_mean_square(run.distance)))
        if averages and se.without_average(run.method) == run.method:
            means = np.cumsum(run.path[:, 1:], axis=1) / np.arange(1, run.steps + 1)[:, None]
            path = np.concatenate([run.path[:, :1], means], axis=1)
            series.append(Series(style, x, _root_mean_square(run.game.distance(path)), AVERAGE))
    return _drawn(series, against, "Gap", "Duality gap")


def errors(runs: Given[descent.Descent], *, against: str = "iterations", bounds: bool = False) -> Plot:
    """f − min f. `against` may also be "cost". The textbook's `bounds` hold for runs without noise."""
    series = []
    for style, run in named("runs", runs, descent.Descent):
        x = _chosen(against, iterations=np.arange(run.steps + 1), gradients=run.counts[:, 1], cost=run.cost())
        series.append(Series(style, x, run.error))
        found = descent.bounds(run.function, run.method, start=run.path[0], steps=run.steps) if bounds else []
        series += [Series(style, x, bound.error, BOUND_STYLES[bound.kind]) for bound in found]
    return _drawn(series, against, "Error", "Error f − min f")


def learning_curves(traces: Given[learning.Trace], *, window: int = 1) -> Plot:
    """The residual against the gradients used. Each point is the largest of the last `window` readings."""
    if isinstance(window, bool) or not isinstance(window, int | np.integer) or window < 1:
        raise ValueError(f"window must be a whole number of at least 1, not {window!r}")
    series = []
    for style, trace in named("traces", traces, learning.Trace):
        recent = sliding_window_view(np.append(np.zeros(window - 1), trace.residual), window)
        series.append(Series(style, trace.gradients, recent.max(axis=1)))
    return _drawn(series, "gradients", "Residual", "Residual")


def _root_mean_square(distance: Array) -> Array:
    return np.hypot.reduce(distance, axis=0) / np.sqrt(len(distance))


def _along(run: se.Run, against: str) -> Array:
    return _chosen(against, iterations=np.arange(run.steps + 1), gradients=run.gradients)


def _chosen(against: str, **axes: np.ndarray) -> Array:
    if not isinstance(against, str) or against not in axes:
        raise ValueError(f"against must be {' or '.join(map(repr, axes))}, not {against!r}")
    return axes[against]


def _drawn(series: list[Series], against: str, group: str, label: str) -> Plot:
    own = [each for each in series if not each.beside]
    across = Axis(against, AXES[against], 0, max(each.x[-1] for each in own) or 1)
    up = log_axis(
        group.lower(), label, (each.y for each in series if each.beside not in BOUND_STYLES.values())
    )
    canvas = Canvas(across, up)
    smoothed = {each.style: each.y for each in series if each.beside is EXPECTED}
    for style, x, y, _ in own:
        canvas.key(style)
        width, alpha = (0.5, 0.55) if style in smoothed else (0.85, 1)
        canvas.line(group, style, x, resting(y, up), width=width, alpha=alpha)
    for style, x, y, beside in series:
        if beside:
            canvas.key(beside)
            kind = "Bound" if beside in BOUND_STYLES.values() else beside.label.split()[0]
            width = 1.3 if beside is EXPECTED else 0.7
            canvas.line(kind, style, x, resting(y, up), width=width, dash=beside.marker)
    for index, (style, x, y, _) in enumerate(own):
        _mark(canvas, style, x, smoothed.get(style, y), (index + 1) / (len(own) + 1))
    return canvas.done()


def _mark(canvas: Canvas, style: Style, x: Array, y: Array, stagger: float) -> None:
    """The stagger keeps the marks apart where curves coincide."""
    if len(shown := np.flatnonzero((y >= canvas.y.low) & (y <= canvas.y.high))):
        at = shown[((np.arange(MARKS) + stagger) / MARKS * len(shown)).astype(int)]
        canvas.marks("Marks", style, x[at], y[at], size=0.85)

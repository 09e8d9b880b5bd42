"""How runs progress: a measure on a log axis, against iterations or their cost."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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


def distances(
    runs: Given[se.Run],
    *,
    against: str = "iterations",
    theory: bool = True,
    expected: bool = True,
    log_steps: bool = False,
) -> Plot:
    """Each run's distance to the saddle, or the root mean square over its `runs` if it has several.

    With `theory`, a noisy run also gets its floor σJ and its exact `expected` distance, where they exist.
    With `log_steps`, a power of the iteration is a straight line.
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
            if expected and not np.isnan(run.expected_distance).all():
                series.append(Series(style, x, run.expected_distance, EXPECTED))
            edges, floors = _floors(run)
            if 0 < floors[0] < np.inf:
                series.append(Series(style, x[edges], floors, FLOOR))
    return _drawn(series, against, "Distance", distance_label([run for _, run in entries]), log_steps)


def _floors(run: se.Run) -> tuple[np.ndarray, Array]:
    """Iterations, and σJ there: at the first stepsize and with no average, or a stair for each stage."""
    method, firsts = se.without_average(run.method), np.zeros(1, int)
    if isinstance(method, se.Staged) and run.steps:
        firsts = np.flatnonzero(np.diff(method.factor(np.arange(run.steps)), prepend=0))
        method = method.at(firsts)
    elif isinstance(method, se.Decaying):
        method = method.method
    edges = np.column_stack([firsts, [*firsts[1:], run.steps]]).ravel()
    return edges, np.repeat(run.noise * se.analyze(run.game, method).J, 2)


def distance_label(runs: Sequence[se.Run]) -> str:
    if all(isinstance(run.game, se.MatrixGame) for run in runs):
        return "Duality gap"
    return "Distance to saddle" if all(isinstance(r.game, se.QuadraticGame) for r in runs) else "Distance"


def gaps(
    runs: Given[se.Run], *, against: str = "iterations", averages: bool = True, weights: str = "uniform"
) -> Plot:
    """The duality gap on a matrix game: of each iterate and, with `averages`, of their running mean.

    `weights` are those of `se.Averaged`.
    """
    power = _chosen("weights", weights, uniform=0, linear=1)
    series = []
    for style, run in named("runs", runs, se.Run):
        if not isinstance(run.game, se.MatrixGame):
            raise TypeError(f"runs must be on a MatrixGame to have a gap, not on {run.game!r}. Try distances")
        x = _along(run, against)
        series.append(Series(style, x, _root_mean_square(run.distance)))
        if averages and se.without_average(run.method) == run.method:
            shares = np.arange(1.0, run.steps + 1)[:, None] ** power
            means = np.cumsum(shares * run.path[:, 1:], axis=1) / shares.cumsum(axis=0)
            path = np.concatenate([run.path[:, :1], means], axis=1)
            series.append(Series(style, x, _root_mean_square(run.game.distance(path)), AVERAGE))
    return _drawn(series, against, "Gap", "Duality gap")


def errors(runs: Given[descent.Descent], *, against: str = "iterations", bounds: bool = False) -> Plot:
    """f − min f. `against` may also be "cost". The textbook's `bounds` hold for runs without noise."""
    series = []
    for style, run in named("runs", runs, descent.Descent):
        x = _chosen(
            "against",
            against,
            iterations=np.arange(run.steps + 1),
            gradients=run.counts[:, 1],
            cost=run.cost(),
        )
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
    return _chosen("against", against, iterations=np.arange(run.steps + 1), gradients=run.gradients)


def _chosen(name: str, choice: str, **options: Any) -> Any:
    if not isinstance(choice, str) or choice not in options:
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, not {choice!r}")
    return options[choice]


def _drawn(series: list[Series], against: str, group: str, label: str, log_steps: bool = False) -> Plot:
    own = [each for each in series if not each.beside]
    across = Axis(against, AXES[against], 0, max(each.x[-1] for each in own) or 1)
    if log_steps:
        across = Axis(against, across.label, 1, max(across.high, 10), log=True)
        series = [each._replace(x=np.maximum(each.x, 0.5)) for each in series]  # the start is off the edge
        own = [each for each in series if not each.beside]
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

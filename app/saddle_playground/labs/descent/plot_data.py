"""What the plane and the error plot show, as arrays."""

import math
from functools import lru_cache

import numpy as np
from contourpy import LineType, contour_generator

from saddle_engine import descent
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import View, enclosing, names
from saddle_playground.labs.shared.terrain import shading, undefined

from . import jumps
from .examples import EXAMPLES, function_of, start_of
from .results import ACCELERATED, Results
from .state import DescentState, fixed_step_keys, typed
from .table import ROUNDING

CONTOUR = Style("Contour")
CONTOUR_AREAS = np.linspace(0, 1, 13)[1:-1] ** 2
"""The share of the view that each contour encloses. Even levels would leave a narrow valley blank."""
GRID = 100
DECADES_PER_MOVE = 4
"""The error axis ends on a multiple of this, because moving it slows a drag."""
MOST_DOTTED_STEPS = 40
BOUND_STYLES = {"1/k": Style("1/k bound", marker="dotted"), "linear": Style("linear bound", marker="dashed")}
AXES = {"iterations": "Iteration", "gradients": "Gradients used", "cost": "Values + gradients + n × Hessians"}

Bounds = list[tuple[Style, descent.Bound]]


def plane(state: DescentState, results: Results) -> Picture:
    function, start = function_of(state), start_of(state)
    solutions = np.reshape([function.minimiser] * function.has_minimum, (-1, 2))
    usual = enclosing(np.abs([start, *solutions]).max(), EXAMPLES[state.function].reach)
    view = View.of(state.zoom, usual, (row.run.path for row in results.values()))
    trails = [(row.style, *with_takeoffs(row.run)) for row in results.values()]
    trails = [(style, view.near(path), ks) for style, path, ks in trails]
    return {
        **view.ranges(),
        **_ground(function, view),
        "names": names([(style, path) for style, path, _ in trails], view),
        "paths": lines(((style, *path.T) for style, path, _ in trails), ks=[ks for *_, ks in trails]),
        "dots": _dots([(style, *path.T, ks) for style, path, ks in trails]),
        **jumps.in_plane(state, results, view),
        "solutions": columns(x=solutions[:, 0], y=solutions[:, 1]),
        "handle": columns(x=start[:1], y=start[1:]),
        "labels": columns(x=start[:1], y=start[1:], text=["start"]),
    }


def with_takeoffs(run: descent.Descent) -> tuple[np.ndarray, np.ndarray]:
    """The path, with the iterate that each kept jump left from, and the step of each of its points."""
    path, ks = run.path, np.arange(run.steps + 1)
    if not (kept := [jump for jump in run.jumps if jump.kept]):
        return path, ks
    steps = [jump.step for jump in kept]
    return np.insert(path, steps, [jump.iterates[-1] for jump in kept], axis=0), np.insert(ks, steps, steps)


def _dots(trails: list[tuple[Style, np.ndarray, np.ndarray, np.ndarray]]) -> Patch:
    """A dot at each step of the runs that are short enough to count."""
    short = [trail for trail in trails if trail[3][-1] <= MOST_DOTTED_STEPS]
    dots: list[tuple] = [(style, *point) for style, *rest in short for point in zip(*rest, strict=True)]
    return marks(((style, x, y) for style, x, y, _ in dots), at=np.array([k for *_, k in dots]))


@lru_cache(32)
def _ground(function: descent.Function, view: View) -> Picture:
    gaps = undefined(lambda *x: function.value(np.array(x)), view) if function.has_gaps else shading([])
    return {"contours": contours(function, view), "undefined": gaps}


def contours(function: descent.Function, view: View) -> Patch:
    ticks = view.ticks(GRID + 1)
    points = np.reshape(np.meshgrid(*ticks), (2, -1))
    errors = (function.value(points) - function.minimum).reshape(GRID + 1, -1)
    if not (defined := np.isfinite(errors)).any():
        return lines([])
    # The root is nearly linear across a valley, so a coarse grid interpolates it well.
    heights = np.copysign(np.sqrt(np.abs(errors)), errors)
    tracer = contour_generator(ticks[0], ticks[1], heights, line_type=LineType.ChunkCombinedNan)
    traced = [tracer.lines(level)[0][0] for level in np.quantile(heights[defined], CONTOUR_AREAS)]
    return lines((CONTOUR, *np.transpose(line)) for line in traced if line is not None)


def bounds(state: DescentState, results: Results) -> Bounds:
    if state.noise or not state.bounds:
        return []
    function, start = function_of(state), start_of(state)
    return [
        (row.style, bound)
        for row in results.values()
        for bound in descent.bounds(function, row.method, start=start, steps=state.steps)
    ]


def bounds_hint(state: DescentState, drawn: Bounds) -> str:
    """Why there are none."""
    keys = fixed_step_keys(state)
    if drawn or not state.bounds or not {"gradient", "nesterov"}.intersection(keys):
        return "a straight line is a linear rate"
    if function_of(state).convexity is None:
        return f"no bounds: f is not {'known to be ' * typed(state)}convex"
    if state.noise:
        return "no bounds: gradients are noisy"
    return "no bounds: α is above 1/L" if "gradient" in keys else "no bound for this α and β"


def error(state: DescentState, results: Results, drawn: Bounds) -> Picture:
    def along(run: descent.Descent) -> np.ndarray:
        if state.against == "iterations":
            return np.arange(run.steps + 1)
        return run.counts[:, 1] if state.against == "gradients" else run.cost()

    runs = [row.run for row in results.values()]
    low, high = _error_range(np.concatenate([run.error for run in runs]), noisy=state.noise > 0)
    end = _round_up(max(along(run)[-1] for run in runs))

    def curve(errors: np.ndarray) -> np.ndarray:
        # A line towards a point below the plot would cross the edge early, and seem to finish there.
        return np.clip(errors, low, 10 * high)

    def bound_lines(kind: str) -> Patch:
        # Their methods pay one gradient a step, so the three axes agree. Each ends where it meets the edge.
        errors = [(style, bound.error[: end + 1]) for style, bound in drawn if bound.kind == kind]
        errors = [(style, e[: np.count_nonzero(e > low) + 1]) for style, e in errors]
        return lines((style, np.arange(len(e)), curve(e)) for style, e in errors)

    trails = [(row.style, along(row.run), curve(row.run.error)) for row in results.values()]
    return {
        "x_range": span(0, 1.025 * end),
        **log_span("y", low, high),
        "x_axis": {"axis_label": AXES[state.against]},
        "sublinear": bound_lines("1/k"),
        "linear": bound_lines("linear"),
        "paths": lines(trails),
        "dots": _dots([(*trail, np.arange(len(trail[1]))) for trail in trails]),
        "jumps": jumps.on_curve(results, dict(zip(results, trails, strict=True)).get(ACCELERATED)),
    }


def _error_range(errors: np.ndarray, *, noisy: bool) -> tuple[float, float]:
    first = max(errors[0] if np.isfinite(errors[0]) else 1, 1000 * ROUNDING)
    resolved = np.append(errors[(errors >= ROUNDING) & (errors < 1e4 * max(first, 1))], first)
    # The deepest dips of a noisy run are luck, and would move the axis at every frame.
    least = min(np.quantile(resolved, 0.02 if noisy else 0), first / 1e5)
    bottom = 10.0 ** (DECADES_PER_MOVE * math.floor(math.log10(max(least, ROUNDING)) / DECADES_PER_MOVE))
    return bottom, decades(bottom, 2 * max(first, resolved.max()))[1]


def _round_up(count: float) -> int:
    """To one of a few round numbers per decade, so that a drag seldom moves the axis."""
    unit = 10 ** int(math.log10(max(count, 1)))
    return next(size * unit for size in (2, 3, 4, 6, 10) if size * unit >= count) if count > unit else unit

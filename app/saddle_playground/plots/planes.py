"""Paths in a plane, over the ground that they move on."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import saddle_engine as se
from saddle_engine import Array, descent, learning
from saddle_playground.framework.frame import Patch
from saddle_playground.framework.styles import Style
from saddle_playground.labs.descent.plot_data import CONTOUR, MOST_DOTTED_STEPS, contours, with_takeoffs
from saddle_playground.labs.games.plot_data import heights
from saddle_playground.labs.shared.plane import CIRCLE, View, arrows, field

from . import mixed
from .axes import Axis
from .canvas import MUTED, Canvas, Plot
from .ground import END, draw_arrows, draw_equilibria, draw_heights, draw_starts
from .naming import Given, named, problem_of
from .ranges import escapes

ELLIPSE = Style("95% at the floor", marker="dashed")
ESCAPE_SHOWN = 1.6
"""A diverging path stays in view until it is so many times as far out as any start."""


def paths(
    runs: Given[se.Run | descent.Descent | learning.Trace],
    *,
    within: ArrayLike | None = None,
    coordinates: tuple[int, int] | None = None,
    ground: bool = True,
) -> Plot:
    """Each run's path, or the first one of several `runs`, with a mark where it ends.

    The view fits the paths that do not diverge. `within` sets it: a reach round 0, or (x, y, reach).
    In more than two dimensions, `coordinates` picks two by their places in a row of the path.
    The `ground` is the first run's game or function.
    """
    entries = named("runs", runs, se.Run, descent.Descent, learning.Trace)
    problem = problem_of(entries[0][1])
    whole = [_path_of(style, run) for style, run in entries]
    if len(sizes := {path.shape[1] for path in whole}) > 1:
        raise ValueError(f"runs must have the same number of coordinates, not {sorted(sizes)}")
    if isinstance(problem, se.MatrixGame) and coordinates is None:
        if within is not None:
            raise ValueError("within does not apply to a matrix game, whose view holds all probabilities")
        return mixed.paths(
            problem, [(style, path) for (style, _), path in zip(entries, whole, strict=True)], ground
        )

    (size,) = sizes
    pair = _pair(coordinates, size)
    plain = size == 2 and pair == [0, 1]
    flat = [path[:, pair] for path in whole]
    ends = _ends(problem, size)[:, pair]
    ellipses = [(style, _ellipse(run)) for style, run in entries if plain and ground]
    ellipses = [(style, ellipse) for style, ellipse in ellipses if len(ellipse)]
    view = _view(within, flat, np.vstack([ends, *(ellipse for _, ellipse in ellipses)]), plain and problem)

    labels = _axis_labels(problem, size)
    across, up = (
        Axis(name, labels[index], middle - view.reach, middle + view.reach)
        for name, index, middle in zip("xy", pair, view.centre, strict=True)
    )
    canvas = Canvas(across, up, aspect=1, grid=False)
    for style, _ in entries:
        canvas.key(style)
    if plain and ground:
        _draw_ground(canvas, problem, view)
    for (style, run), path in zip(entries, flat, strict=True):
        with np.errstate(all="ignore"):
            x, y = view.near(path).T
        width, alpha = (0.55, 0.75) if getattr(run, "noise", 0) else (0.85, 0.9)
        steps = with_takeoffs(run)[1] if isinstance(run, descent.Descent) else np.arange(len(x))
        canvas.line("Path", style, x, y, width=width, alpha=alpha, iteration=steps)
        if steps[-1] <= MOST_DOTTED_STEPS:
            canvas.marks("Steps", style, x, y, size=0.55)
    for style, ellipse in ellipses:
        canvas.key(ELLIPSE)
        canvas.line("Ellipse", style, *ellipse.T, dash="dashed", width=0.8)
    for (style, _), path in zip(entries, flat, strict=True):
        canvas.marks("Last", style, *path[-1:].clip(-1e30, 1e30).T)
    canvas.marks("Solution", END, *ends.T, size=0.8)
    draw_starts(canvas, np.array([path[0] for path in flat]))
    return canvas.done()


def _path_of(style: Style, run: Any) -> Array:
    if isinstance(run, descent.Descent):
        return with_takeoffs(run)[0]
    if isinstance(run, learning.Trace):
        return np.hstack([run.x, run.y]) if run.problem.sizes == (1, 1) else run.x
    if run.path is None:
        raise ValueError(f"runs: {style.label} is too large to have kept its path. Simulate fewer runs")
    return run.path[0]


def _pair(coordinates: Any, size: int) -> list[int]:
    if size < 2:
        raise ValueError("runs must have at least two coordinates to have a path in a plane")
    pair = np.asarray((0, 1) if coordinates is None else coordinates)
    if pair.shape != (2,) or pair.dtype.kind != "i" or not all(0 <= each < size for each in pair):
        raise ValueError(f"coordinates must be two whole numbers from 0 to {size - 1}, not {coordinates!r}")
    return pair.tolist()


def _axis_labels(problem: Any, size: int) -> list[str]:
    if isinstance(problem, descent.Function):
        return (
            ["coordinate x", "coordinate y"] if size == 2 else [f"coordinate x{i + 1}" for i in range(size)]
        )
    if problem.sizes == (1, 1):
        return ["x (minimises)", "y (maximises)"]
    return [f"coordinate {a}{i + 1}" for a, n in zip("xy", problem.sizes, strict=True) for i in range(n)]


def _ends(problem: Any, size: int) -> Array:
    """The known solutions, one to a row."""
    if isinstance(problem, descent.Function):
        return problem.minimiser[None][: int(problem.has_minimum)]
    if isinstance(problem, learning.DoubleWell):
        return problem.solutions()
    if isinstance(problem, learning.Lagrangian):
        return np.concatenate(problem.solution())[None, :size]
    if isinstance(problem, se.MatrixGame):
        return np.concatenate(problem.equilibrium)[None]
    return np.zeros((int(isinstance(problem, se.LinearProblem)), size))


def _ellipse(run: Any) -> Array:
    """Where a noisy run on a scalar game spends 95% of its steps, once it has settled."""
    if isinstance(run, se.Run) and run.noise and isinstance(run.game, se.LinearProblem):
        exact = se.analyze(run.game, run.method)
        if exact.verdict is se.Status.CONVERGES:
            return (run.noise * exact.ellipse(0.95) @ CIRCLE).T
    return np.empty((0, 2))


def _view(within: Any, flat: Sequence[Array], kept: Array, problem: Any) -> View:
    if within is not None:
        given = np.atleast_1d(within)
        if (
            given.dtype.kind not in "iuf"
            or given.shape not in {(1,), (3,)}
            or not np.isfinite(given).all()
            or given[-1] <= 0
        ):
            raise ValueError(f"within must be a positive reach, or (x, y, reach), not {within!r}")
        return View(*map(float, np.append([0, 0], given)[-3:]))
    centre = kept[0] if len(kept) else np.zeros(2)
    points = [kept, *([problem.target] if isinstance(problem, learning.Lagrangian) else [])]
    with np.errstate(all="ignore"):
        sizes = [np.hypot(*(path - centre).T) for path in flat]
    start = max(each[0] for each in sizes) or 1
    for path, each in zip(flat, sizes, strict=True):
        points.append(path[each <= (ESCAPE_SHOWN * start if escapes(each, start) else np.finfo(float).max)])
    low, high = np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)
    x, y = (low + high) / 2
    return View(float(x), float(y), float(0.58 * (high - low).max()) or 1)


def _draw_ground(canvas: Canvas, problem: Any, view: View) -> None:
    if isinstance(problem, descent.Function):
        lines = contours(problem, view)["data"]
        broken = (
            np.hstack([[], *(np.append(line, np.nan) for line in lines[name])]) for name in ("xs", "ys")
        )
        canvas.line("Contours", Style("", CONTOUR.colour), *broken, width=0.5, alpha=0.5)
    elif isinstance(problem, learning.Lagrangian):
        _draw_walls(canvas, problem, view)
    elif problem.sizes == (1, 1):
        if value := _value_of(problem):
            draw_heights(canvas, heights(value, view))
        draw_arrows(canvas, _arrows(problem, view))
    if isinstance(problem, se.FormulaGame):
        x, y, reach = view
        draw_equilibria(canvas, problem.equilibria(((x - reach, x + reach), (y - reach, y + reach))))


def _value_of(problem: se.Problem) -> Callable[[Array, Array], Array] | None:
    if isinstance(problem, se.LinearProblem):
        (a, b), (_, c) = problem.field_matrix
        return lambda x, y: a * x * x / 2 + b * x * y - c * y * y / 2
    return problem.value if isinstance(problem, se.FormulaGame) else None


def _arrows(problem: se.Problem, view: View) -> Patch:
    with np.errstate(all="ignore"):
        if isinstance(problem, se.FormulaGame):
            return arrows(problem.field, view, capped=True)
        return field(problem, view, capped=not isinstance(problem, se.LinearProblem))


def _draw_walls(canvas: Canvas, problem: learning.Lagrangian, view: View) -> None:
    """Each constraint shades the side that it forbids."""
    far = 4 * (view.reach + np.hypot(*view.centre))
    for normal, offset in zip(problem.A, problem.b, strict=True):
        if length := np.hypot(*normal):
            out, foot = normal / length, normal * offset / length**2
            corners = foot + far * np.array([[0, -1], [0, 1], [1, 1], [1, -1]]) @ [out, out[::-1] * [-1, 1]]
            canvas.shade("Forbidden", MUTED, [[corners]], 0.07)
            canvas.line("Wall", MUTED, *corners[:2].T, width=0.5)
    canvas.key(target := Style("Target", marker="star"), line=False)
    canvas.marks("Target", target, *problem.target[:, None], size=1.3)

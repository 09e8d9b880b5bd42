"""What the plots show: for the double well, the constrained problem, the problems on data, and all four."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saddle_engine import learning
from saddle_engine.learning import DoubleWell, SAPDPlus
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import View, enclosing, field
from saddle_playground.parsing.text import quoted

from .racing import Runs
from .results import CORNERS, EXACT, NORMALS, ORDINARY, ROBUST, SAPD_PLUS, SIDES, Fits, Split
from .state import LearningState

LEAST_DRAWN = 1e-12
MOST_STAGES_DRAWN = 40
MOST_MODELS_DRAWN = 8
WINDOW = 50
"""A circling run crosses a solution twice a turn, which is not progress."""
NAMES = ("y₁", "y₂", "y₃", "y₄")
CLASS_LOOKS = (("#7C93AB", "circle"), ("#8A63D2", "square"))
MOST_POINTS = 400
"""Of each class."""
BINS = 20


def on_well(state: LearningState, well: DoubleWell, runs: Runs) -> dict[str, Picture]:
    centres = _centres(runs)
    measure = "|∇φ|" if math.isfinite(well.stiffness) else "Envelope's slope"
    return {
        "paths": _paths(state, well, runs, centres),
        "stages": _stages(well, runs, centres, enclosing(abs(state.x0), 2)),
        "progress": progress(runs, state.budget, measure, window=WINDOW),
    }


def well_hints(well: DoubleWell) -> dict[str, str]:
    return {"stages": "thin: φ + (x − c)²" if math.isfinite(well.stiffness) else "dashed: the well"}


def _centres(runs: Runs) -> np.ndarray:
    """For each stage of SAPD+, the gradients used when it began, and its x and y then."""
    entry = runs.get(SAPDPlus.key)
    if entry is None or not isinstance(method := entry.method.unwrapped, SAPDPlus):
        return np.empty((0, 3))
    starts = np.column_stack([entry.iterate.gradients, entry.iterate.x, entry.iterate.y])
    return starts[: -1 : method.stage_steps][:MOST_STAGES_DRAWN]


def _paths(state: LearningState, well: DoubleWell, runs: Runs, centres: np.ndarray) -> Picture:
    paths = [np.hstack([run.trace.x, run.trace.y]) for run in runs.values()]
    view = View.of(state.zoom, enclosing(max(abs(state.x0), abs(state.y0)), 2.5), paths)
    solutions = view.near(well.solutions())
    return {
        **view.ranges(),
        "field": field(well, view, capped=True),
        "paths": trails(
            (run.style, run.trace, *view.near(path).T) for run, path in zip(runs.values(), paths, strict=True)
        ),
        "centres": marks(((SAPD_PLUS, x, y) for _, x, y in centres), at=centres[:, 0]),
        "solutions": columns(x=solutions[:, 0], y=solutions[:, 1]),
        "handle": columns(x=[state.x0], y=[state.y0]),
        "labels": columns(x=[state.x0], y=[state.y0], text=["start"]),
    }


def _stages(well: DoubleWell, runs: Runs, centres: np.ndarray, reach: float) -> Picture:
    top = enclosing(min(1.05 * float(well.objective(np.array(0.75 * reach))), 1e30), 0.625)
    smooth = math.isfinite(well.stiffness)
    grid = np.linspace(-reach, reach, 81)

    def on_curve(x: np.ndarray, extra: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        x = np.clip(np.nan_to_num(x), -2 * reach, 2 * reach)
        return x, np.minimum(well.objective(x) + extra, 4 * top)

    at, centre = centres[:, 0], centres[:, 1]
    # The stages add their term to φ itself, not to its envelope.
    first = centres[: MOST_MODELS_DRAWN * smooth]
    models = [(SAPD_PLUS, *on_curve(grid, well.weak_convexity * (grid - c) ** 2)) for c in first[:, 1]]
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-0.05 * top, top),
        "y_axis": {"axis_label": "Objective φ" if smooth else "Envelope of φ"},
        "well": columns(x=grid, y=DoubleWell(coupling=0).objective(grid)),
        "objective": columns(x=grid, y=on_curve(grid)[1]),
        "models": lines(models, at=first[:, 0]),
        "centres": marks(((SAPD_PLUS, x, y) for x, y in zip(*on_curve(centre), strict=True)), at=at),
        "riders": trails((e.style, e.trace, *on_curve(e.trace.x[:, 0])) for e in runs.values()),
    }


def constrained(state: LearningState, x: np.ndarray, y: np.ndarray, runs: Runs) -> dict[str, Picture]:
    """Given the exact solution."""
    return {
        "region": _region(state, runs, x, y),
        "multipliers": _multipliers(runs, y, state.budget),
        "progress": progress(runs, state.budget, "KKT residual"),
    }


def _region(state: LearningState, runs: Runs, x: np.ndarray, y: np.ndarray) -> Picture:
    target = np.array([state.target_x, state.target_y])
    view = View.of(state.zoom, enclosing(np.abs(target).max(), 3), (run.trace.x for run in runs.values()))
    # The walls' pushes, laid end to end, lead from the solution to the target.
    pushes = x + np.cumsum(np.vstack([[0, 0], y[:, None] * NORMALS]), axis=0)
    inside = CORNERS + SIDES / 2 - 0.3 * NORMALS
    return {
        **view.ranges(),
        "polygon": columns(x=CORNERS[:, 0], y=CORNERS[:, 1]),
        "walls": columns(x=inside[:, 0], y=inside[:, 1], text=list(NAMES)),
        "pushes": lines([(EXACT, *pushes.T)]),
        "paths": trails((e.style, e.trace, *view.near(e.trace.x).T) for e in runs.values()),
        "solutions": columns(x=x[:1], y=x[1:]),
        "handle": columns(x=target[:1], y=target[1:]),
        "labels": columns(x=target[:1], y=target[1:], text=["target"]),
    }


def _multipliers(runs: Runs, exact: np.ndarray, budget: int) -> Picture:
    top = enclosing(1.3 * exact.max(), 0.5)
    prices = [
        (entry.style, entry.trace, entry.trace.gradients, np.clip(np.nan_to_num(price), -top, 4 * top))
        for entry in runs.values()
        for price in entry.trace.y.T
    ]
    free = " ".join(name for name, price in zip(NAMES, exact, strict=True) if not price)
    named = {name: price for name, price in zip(NAMES, exact, strict=True) if price} | {free: 0.0}
    places = [(EXACT, (0.95 - 0.2 * i) * budget, price) for i, price in enumerate(reversed(named.values()))]
    return {
        "x_range": span(0, 1.03 * budget),
        "y_range": span(-0.05 * top, top),
        "exact": lines((EXACT, [0, budget], [price, price]) for price in exact),
        "curves": trails(prices),
        "labels": marks(places, text=list(reversed(named))),
    }


def class_styles(rows: Split) -> list[Style]:
    return [
        Style(quoted(name)[1:-1], *look, "The rows of this class.")
        for name, look in zip(rows.classes, CLASS_LOOKS, strict=True)
    ]


def points(fits: Fits) -> Picture:
    """The rows on a plane that holds both models' slopes, so that both boundaries are exact lines."""
    data, problem, x = fits.rows.fitted, fits.problem, fits.robust.x
    axes, titles = _plane(fits)
    classes = [np.flatnonzero(data.labels == sign) for sign in (-1, 1)]
    drawn = np.concatenate([members[:: -(-len(members) // MOST_POINTS)] for members in classes])
    places = data.rows[drawn, :-1] @ axes
    if len(axes) == 1:
        places[:, 1] = np.random.default_rng(0).uniform(-2, 2, len(drawn))
    if isinstance(problem, learning.RobustLogistic):
        # A row with no weight keeps a speck.
        sizes = np.clip(0.55 * problem.row_count * problem.weights(x)[drawn], 0.25, 3)
        moved = places[:0]
    else:
        sizes, moved = np.full(len(drawn), 0.55), places + problem.moves(x)[drawn] @ axes
    strokes = np.stack([places[: len(moved)], moved, np.full_like(moved, np.nan)], axis=1).reshape(-1, 2)

    styles = class_styles(fits.rows)
    low, high = np.quantile(places, [0.002, 0.998], axis=0)
    low, high = np.floor(2 * low - 0.2) / 2, np.ceil(2 * high + 0.2) / 2
    reach = np.abs([low, high]).max()
    models = {ORDINARY: fits.ordinary, ROBUST: x}
    boundaries = {
        name: lines([(style, *_boundary(model[:-1] @ axes, model[-1], reach).T)])
        for name, (style, model) in zip(("ordinary", "robust"), models.items(), strict=True)
    }
    located = zip(data.labels[drawn], *places.T, strict=True)
    return {
        **{f"{letter}_range": span(*ends) for letter, *ends in zip("xy", low, high, strict=True)},
        **{f"{letter}_axis": {"axis_label": title} for letter, title in zip("xy", titles, strict=True)},
        "rows": marks(((styles[int(label > 0)], u, v) for label, u, v in located), size=sizes),
        "moves": columns(x=strokes[:, 0], y=strokes[:, 1]),
        **boundaries,
    }


def _plane(fits: Fits) -> tuple[np.ndarray, list[str]]:
    """Two orthonormal columns, and the axes' titles."""
    names = fits.rows.names
    if len(names) <= 2:
        # The ending also stops Bokeh from taking a name such as $$x$$ for TeX.
        return np.eye(len(names), 2), [*(f"{quoted(name)[1:-1]}, scaled" for name in names), "Spread out"][:2]
    axes, heights = np.linalg.qr(np.column_stack([fits.robust.x[:-1], fits.ordinary[:-1]]))
    return axes * np.copysign(1, np.diag(heights)), ["Along the robust model", "Towards the ordinary"]


def _boundary(slope: np.ndarray, intercept: float, reach: float) -> np.ndarray:
    steepness = np.hypot(*slope)
    if abs(intercept) >= 2 * reach * steepness:
        return np.empty((0, 2))  # out of view, or the model ignores the features
    normal = slope / steepness
    return -intercept / steepness * normal + np.outer([-2 * reach, 2 * reach], [-normal[1], normal[0]])


def weights(fits: Fits, problem: learning.RobustLogistic) -> Picture:
    """The share of each class by weight, in units of an equal share."""
    relative = problem.row_count * problem.weights(fits.robust.x)
    right = enclosing(relative.max(), 2.5)
    edges, labels = np.linspace(0, right, BINS + 1), fits.rows.fitted.labels
    shares = [
        100 * np.histogram(relative[labels == sign], edges)[0] / np.sum(labels == sign) for sign in (-1, 1)
    ]
    colours = [style.colour for style in class_styles(fits.rows) for _ in range(BINS)]
    bars = columns(
        left=np.tile(edges[:-1], 2), right=np.tile(edges[1:], 2), top=np.concatenate(shares), colour=colours
    )
    return {"x_range": span(0, right), "y_range": span(0, 1.04 * enclosing(np.max(shares), 25)), "bars": bars}


def survival(fits: Fits, attack: float) -> Picture:
    right = enclosing(attack, 1.5)
    sizes = np.linspace(0, right, 61)

    def curve(x: np.ndarray) -> np.ndarray:
        return 100 * learning.accuracy(fits.rows.tested, x, attack=sizes)

    return {
        "x_range": span(0, right),
        "y_range": span(0, 104),
        "robust": lines([(ROBUST, sizes, curve(fits.robust.x))]),
        "ordinary": lines([(ORDINARY, sizes, curve(fits.ordinary))]),
        "attack": columns(x=[attack, attack], y=[0, 104]),
    }


def nothing() -> dict[str, Picture]:
    """For a file that has no label yet."""
    none, no_line = lines([]), columns(x=[], y=[])
    models = {"robust": none, "ordinary": none}
    untitled = {f"{letter}_axis": {"axis_label": " "} for letter in "xy"}
    return {
        "points": {"rows": marks([], size=[]), "moves": no_line, **models, **untitled},
        "weights": {"bars": columns(left=[], right=[], top=[], colour=[])},
        "survival": {"attack": no_line, **models},
    }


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

    def curve(style: Style, run: learning.Trace) -> tuple:
        recent = sliding_window_view(np.append(np.zeros(window - 1), run.residual), window)
        return style, run, run.gradients, np.clip(recent.max(axis=1), low, 10 * high)

    picture = log_span("y", low / 2, high)
    picture["y_axis"]["axis_label"] = measure
    curves = trails(curve(entry.style, entry.trace) for entry in runs.values())
    averaged = [entry for entry in runs.values() if entry.iterate is not entry.trace]
    iterates = trails(curve(entry.style, entry.iterate) for entry in averaged)
    return picture | {"x_range": span(0, 1.03 * budget), "curves": curves, "iterates": iterates}

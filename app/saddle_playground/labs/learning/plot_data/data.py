"""What the plots show for the two problems on data."""

import numpy as np

from saddle_engine import learning
from saddle_playground.framework.frame import Picture, columns, lines, marks, span
from saddle_playground.framework.styles import Style
from saddle_playground.parsing.text import quoted

from ..results import ORDINARY, ROBUST, Fits, Split
from .common import enclosing

CLASS_LOOKS = (("#7C93AB", "circle"), ("#8A63D2", "square"))
MOST_POINTS = 400
"""Of each class."""
BINS = 20


def class_styles(rows: Split) -> list[Style]:
    return [Style(quoted(name)[1:-1], *look) for name, look in zip(rows.classes, CLASS_LOOKS, strict=True)]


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

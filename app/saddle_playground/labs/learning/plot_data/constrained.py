"""What the plots show for the nearest point of a polygon."""

import numpy as np

from saddle_playground.framework.frame import Picture, columns, lines, marks, span
from saddle_playground.labs.shared.plot_data import within_reach

from ..results import CORNERS, EXACT, NORMALS, SIDES, Runs
from ..state import LearningState
from .common import enclosing, progress, trails

NAMES = ("y₁", "y₂", "y₃", "y₄")


def pictures(state: LearningState, x: np.ndarray, y: np.ndarray, runs: Runs) -> dict[str, Picture]:
    """Given the exact solution."""
    return {
        "region": _region(state, runs, x, y),
        "multipliers": _multipliers(runs, y, state.budget),
        "progress": progress(runs, state.budget, "KKT residual"),
    }


def _region(state: LearningState, runs: Runs, x: np.ndarray, y: np.ndarray) -> Picture:
    target = np.array([state.target_x, state.target_y])
    reach = enclosing(np.abs(target).max(), 3)
    # The walls' pushes, laid end to end, lead from the solution to the target.
    pushes = x + np.cumsum(np.vstack([[0, 0], y[:, None] * NORMALS]), axis=0)
    inside = CORNERS + SIDES / 2 - 0.3 * NORMALS
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-reach, reach),
        "polygon": columns(x=CORNERS[:, 0], y=CORNERS[:, 1]),
        "walls": columns(x=inside[:, 0], y=inside[:, 1], text=list(NAMES)),
        "pushes": lines([(EXACT, *pushes.T)]),
        "paths": trails((e.style, e.trace, *within_reach(e.trace.x, reach).T) for e in runs.values()),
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

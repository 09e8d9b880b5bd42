"""What the plots show for the double well."""

import math

import numpy as np

import saddle_engine as se
from saddle_engine.learning import DoubleWell, SAPDPlus
from saddle_playground.framework.frame import Picture, columns, lines, marks, span
from saddle_playground.labs.shared.plot_data import arrows, within_reach

from ..results import SAPD_PLUS, Runs
from ..state import LearningState
from .common import enclosing, progress, trails

MOST_STAGES_DRAWN = 40
MOST_MODELS_DRAWN = 8
WINDOW = 50
"""A circling run crosses a solution twice a turn, which is not progress."""


def pictures(state: LearningState, well: DoubleWell, runs: Runs) -> dict[str, Picture]:
    centres = _centres(runs)
    measure = "|∇φ|" if math.isfinite(well.stiffness) else "Slope of the envelope"
    return {
        "paths": _paths(state, well, runs, centres, enclosing(max(abs(state.x0), abs(state.y0)), 2.5)),
        "stages": _stages(well, runs, centres, enclosing(abs(state.x0), 2)),
        "progress": progress(runs, state.budget, measure, window=WINDOW),
    }


def hints(well: DoubleWell) -> dict[str, str]:
    return {
        "progress": f"largest of the last {WINDOW} steps",
        "stages": "thin: φ + (x − c)² · " * math.isfinite(well.stiffness) + "dashed: the well",
    }


def _centres(runs: Runs) -> np.ndarray:
    """For each stage of SAPD+, the gradients used when it began, and its x and y then."""
    entry = runs.get(SAPDPlus.key)
    if entry is None or not isinstance(entry.method, SAPDPlus):
        return np.empty((0, 3))
    starts = np.column_stack([entry.trace.gradients, entry.trace.x, entry.trace.y])
    return starts[: -1 : entry.method.stage_steps][:MOST_STAGES_DRAWN]


def _paths(state: LearningState, well: DoubleWell, runs: Runs, centres: np.ndarray, reach: float) -> Picture:
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-reach, reach, 21)[1::2]] * 2))
    oracle = se.Oracle(well)
    flow = -oracle.grad_x(x, y) + 1j * oracle.grad_y(x, y)
    # The well's walls are so steep that their arrows would dwarf all others.
    flow /= np.maximum(1, np.abs(flow) / (np.median(np.abs(flow)) or 1))
    paths = [
        (e.style, e.trace, *within_reach(np.hstack([e.trace.x, e.trace.y]), reach).T) for e in runs.values()
    ]
    solutions = np.clip(well.solutions(), -2 * reach, 2 * reach)
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-reach, reach),
        "field": arrows(x + 1j * y, flow, 0.11 * reach),
        "paths": trails(paths),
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

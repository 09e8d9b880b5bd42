"""The double well: its race, its pictures and its table."""

import math

import numpy as np

import saddle_engine as se
from saddle_engine import Status
from saddle_engine.learning import DoubleWell, SAPDPlus, trace
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Frame, Picture, Table, columns, lines, marks, span
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.shared.plot_data import arrows, within_reach

from .results import SAPD_PLUS, MethodResult, MethodResults, contestants, enclosing, progress, trails
from .state import LearningState

INTRODUCTION = (
    "L = (x² − 1)²/4 + bxy − μy²/2 has a hump at x = 0, so it is not convex in x. "
    "SAPD+ ties x to a centre, takes N steps of SAPD, and then moves the centre."
)
COLUMNS = {
    "Final x": "Where the run ends.",
    "Largest |x|": "Over the last quarter of the run.",
    "|∇φ|": "The slope of φ(x), the maximum of L over y, at the final x. It is 0 at a solution.",
    "Verdict": "",
}
MOST_STAGES_DRAWN = 40
MOST_MODELS_DRAWN = 8
WINDOW = 50
"""A circling run crosses a solution twice a turn, which is not progress."""


def frame(registry: Registry, state: LearningState) -> Frame:
    well, entries = _problem(state), race(registry, state)
    reach = enclosing(max(abs(state.x0), abs(state.y0)), 2.5)
    centres = _centres(entries)
    smooth = math.isfinite(well.stiffness)
    rows = [(entry.style, _cells(entry)) for entry in entries.values()]
    note = "" if smooth else "With no curvature φ is not smooth, so its Moreau envelope stands in for it."
    return Frame(
        plots={
            "paths": _paths(state, well, entries, centres, reach),
            "stages": _stages(well, entries, centres, enclosing(abs(state.x0), 2)),
            "progress": progress(
                entries, state.budget, "|∇φ|" if smooth else "Slope of the envelope", window=WINDOW
            ),
        },
        hints={
            "progress": f"largest of the last {WINDOW} steps",
            "stages": "thin: φ + (x − c)² · " * smooth + "dashed: the well",
        },
        legend=[entry.style for entry in entries.values()],
        tables=[Table("Results", COLUMNS, rows, note=note)],
        caption=INTRODUCTION,
        results=entries,
        steps=state.budget,
    )


def race(registry: Registry, state: LearningState) -> MethodResults:
    well, entries = _problem(state), {}
    for key, (style, method) in contestants(registry, state).items():
        run = trace(well, method, gradients=state.budget, noise=state.noise, seed=state.seed)
        word = run.verdict
        if state.noise and word is Status.HOVERS:
            # A cycle is there with or without the noise.
            quiet = trace(well, method, gradients=state.budget).verdict
            word = quiet if quiet is Status.CIRCLES else word
        entries[key] = MethodResult(style, method, run, word)
    return entries


def _problem(state: LearningState) -> DoubleWell:
    return DoubleWell(coupling=state.coupling, curvature=state.curvature, start=(state.x0, state.y0))


def _cells(entry: MethodResult) -> list[str]:
    x = entry.trace.x[:, 0]
    if entry.trace.diverged:
        return ["∞"] * 3 + [entry.words]
    numbers = x[-1], np.abs(x[3 * len(x) // 4 :]).max(), entry.trace.residual[-1]
    return [*map(number, numbers), entry.words]


def _centres(entries: MethodResults) -> np.ndarray:
    """For each stage of SAPD+, the gradients used when it began, and its x and y then."""
    entry = entries.get(SAPDPlus.key)
    if entry is None or not isinstance(entry.method, SAPDPlus):
        return np.empty((0, 3))
    starts = np.column_stack([entry.trace.gradients, entry.trace.x, entry.trace.y])
    return starts[: -1 : entry.method.stage_steps][:MOST_STAGES_DRAWN]


def _paths(
    state: LearningState, well: DoubleWell, entries: MethodResults, centres: np.ndarray, reach: float
) -> Picture:
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-reach, reach, 21)[1::2]] * 2))
    oracle = se.Oracle(well)
    flow = -oracle.grad_x(x, y) + 1j * oracle.grad_y(x, y)
    # The well's walls are so steep that their arrows would dwarf all others.
    flow /= np.maximum(1, np.abs(flow) / (np.median(np.abs(flow)) or 1))
    paths = [
        (e.style, e.trace, *within_reach(np.hstack([e.trace.x, e.trace.y]), reach).T)
        for e in entries.values()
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


def _stages(well: DoubleWell, entries: MethodResults, centres: np.ndarray, reach: float) -> Picture:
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
        "riders": trails((e.style, e.trace, *on_curve(e.trace.x[:, 0])) for e in entries.values()),
    }

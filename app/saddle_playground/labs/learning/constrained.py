"""The nearest point of a polygon, found through its Lagrangian: the race, its pictures and its table."""

from dataclasses import dataclass

import numpy as np

from saddle_engine.learning import Lagrangian, trace, tuned
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Frame, Picture, Table, columns, lines, marks, span
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plot_data import within_reach

from .results import MethodResult, MethodResults, contestants, enclosing, progress, trails
from .state import LearningState

INTRODUCTION = (
    "x seeks the point of the polygon nearest the target, and y puts a price on crossing each wall. "
    "Only walls that hold x back keep one."
)
CORNERS = np.array([[1.5, -1.2], [1.2, 0.7], [-0.6, 1.5], [-1.6, -0.9]])
"""Anticlockwise. Each wall runs from one corner to the next."""
_SIDES = np.roll(CORNERS, -1, axis=0) - CORNERS
NORMALS = _SIDES[:, ::-1] * [1, -1] / np.linalg.norm(_SIDES, axis=1, keepdims=True)
OFFSETS = (NORMALS * CORNERS).sum(axis=1)
NAMES = ("y₁", "y₂", "y₃", "y₄")
EXACT = Style("Exact", marker="dashed")
COLUMNS = {
    "Final x": "Where the run ends.",
    "Multipliers y": "The price of each wall: how fast ½|x − c|² would fall if the wall gave way.",
    "KKT residual": "0 when the forces on x balance, x is feasible, and walls that x is clear of are free.",
    "Verdict": "",
}


@dataclass(frozen=True, eq=False)
class Facts:
    entries: MethodResults
    multipliers: np.ndarray


def frame(registry: Registry, state: LearningState) -> Frame:
    entries = race(registry, state)
    x, y = _problem(state).solution()
    rows = [(entry.style, _cells(entry)) for entry in entries.values()]
    return Frame(
        plots={
            "region": _region(state, entries, x, y),
            "multipliers": _multipliers(entries, y, state.budget),
            "progress": progress(entries, state.budget, "KKT residual"),
        },
        hints={"progress": "0 at the solution"},
        legend=[entry.style for entry in entries.values()],
        tables=[Table("Results", COLUMNS, [*rows, (EXACT, [_listed(x), _listed(y), "0", "the solution"])])],
        caption=INTRODUCTION,
        results=Facts(entries, y),
        steps=state.budget,
    )


def race(registry: Registry, state: LearningState) -> MethodResults:
    problem, entries = _problem(state), {}
    for key, (style, untuned) in contestants(registry, state).items():
        method = tuned(untuned, problem, scale=state.pace)
        run = trace(problem, method, gradients=state.budget, noise=state.noise, seed=state.seed)
        entries[key] = MethodResult(style, method, run, run.verdict)
    return entries


def _problem(state: LearningState) -> Lagrangian:
    return Lagrangian([state.target_x, state.target_y], NORMALS, OFFSETS)


def _cells(entry: MethodResult) -> list[str]:
    run = entry.trace
    if run.diverged:
        return ["∞"] * 3 + [entry.words]
    return [_listed(run.x[-1]), _listed(run.y[-1]), number(run.residual[-1]), entry.words]


def _listed(values: np.ndarray) -> str:
    return ", ".join(f"{v:z.3f}".replace("-", "−") if abs(v) < 1000 else number(v) for v in values)


def _region(state: LearningState, entries: MethodResults, x: np.ndarray, y: np.ndarray) -> Picture:
    target = np.array([state.target_x, state.target_y])
    reach = enclosing(np.abs(target).max(), 3)
    # The walls' pushes, laid end to end, lead from the solution to the target.
    pushes = x + np.cumsum(np.vstack([[0, 0], y[:, None] * NORMALS]), axis=0)
    inside = CORNERS + _SIDES / 2 - 0.3 * NORMALS
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-reach, reach),
        "polygon": columns(x=CORNERS[:, 0], y=CORNERS[:, 1]),
        "walls": columns(x=inside[:, 0], y=inside[:, 1], text=list(NAMES)),
        "pushes": lines([(EXACT, *pushes.T)]),
        "paths": trails((e.style, e.trace, *within_reach(e.trace.x, reach).T) for e in entries.values()),
        "solutions": columns(x=x[:1], y=x[1:]),
        "handle": columns(x=target[:1], y=target[1:]),
        "labels": columns(x=target[:1], y=target[1:], text=["target"]),
    }


def _multipliers(entries: MethodResults, exact: np.ndarray, budget: int) -> Picture:
    top = enclosing(1.3 * exact.max(), 0.5)
    prices = [
        (entry.style, entry.trace, entry.trace.gradients, np.clip(np.nan_to_num(price), -top, 4 * top))
        for entry in entries.values()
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

"""What each of the race's plots shows, as arrays."""

import math
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span
from saddle_playground.labs.shared.plot_data import OFF_SCREEN, arrows, within_reach
from saddle_playground.labs.shared.results import ExactRun, Results

from .state import RaceState

PLANE_REACH = 3.0
CIRCLE = np.array([f(np.linspace(0, 2 * np.pi, 49)) for f in (np.cos, np.sin)])


def plane(state: RaceState, results: Results, ghost: Results) -> Picture:
    reach = PLANE_REACH
    while reach < max(abs(state.x0), abs(state.y0)):
        reach *= 2
    ellipses = [
        entry for entry in results.values() if entry.converges and 0 < entry.floor < OFF_SCREEN * reach
    ]
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-reach, reach),
        "field": _field(state.coupling, state.curvature, reach),
        "ghost": _paths(ghost, reach),
        "ellipses": lines((entry.style, *_ellipse(entry)) for entry in ellipses),
        **_trails(results, _paths(results, reach)),
        "solutions": columns(x=[0], y=[0]),
        "handle": columns(x=[state.x0], y=[state.y0]),
        "labels": columns(x=[state.x0], y=[state.y0], text=["start"]),
    }


def _trails(results: Results, whole: Patch) -> Picture:
    """A run is drawn boldly until it arrives at its floor. Its hovering after that would hide the rest."""
    data, ends = whole["data"], [entry.arrival + 1 for entry in results.values()]
    cut = {name: [line[:end] for line, end in zip(data[name], ends, strict=True)] for name in ("xs", "ys")}
    return {"paths": whole, "approaches": columns(**data | cut, ks=[np.arange(end) for end in ends])}


def _paths(results: Results, reach: float) -> Patch:
    paths = [(entry.style, entry.run.path[0]) for entry in results.values() if entry.run.path is not None]
    return lines((style, *within_reach(path, reach).T) for style, path in paths)


def _ellipse(entry: ExactRun) -> np.ndarray:
    return entry.run.noise * entry.analysis.ellipse(0.95) @ CIRCLE


@lru_cache(16)
def _field(coupling: float, curvature: float, reach: float) -> Patch:
    ticks = np.linspace(-reach, reach, 21)[1::2]
    x, y = (axis.reshape(1, -1) for axis in np.meshgrid(ticks, ticks))
    oracle = se.Oracle(se.QuadraticGame(coupling, curvature))
    return arrows((x + 1j * y)[0], (-oracle.grad_x(x, y) + 1j * oracle.grad_y(x, y))[0], 0.13 * reach)


def distance(state: RaceState, results: Results, ghost: Results) -> Picture:
    floors = [entry for entry in results.values() if entry.converges and entry.floor > 0]
    start = math.hypot(state.x0, state.y0)
    levels = [entry.floor for entry in floors] + [start or state.noise or 1]
    sinking = not state.noise and any(entry.converges or not entry.exact for entry in results.values())
    lowest = levels[-1] * 1e-6 if sinking else min(levels) / 4
    low, high = decades(min(lowest, 0.001), max(10, 3 * max(levels)))

    def cost(entry: ExactRun) -> np.ndarray:
        return entry.run.gradients if state.per_gradient else np.arange(entry.run.steps + 1)

    def curve(entry: ExactRun, values: np.ndarray) -> tuple:
        # An exact 0 has no place on a log axis, so it rests on the bottom edge.
        return entry.style, cost(entry), np.clip(values, low / 10 if values.any() else low, 10 * high)

    end = max(cost(entry)[-1] for entry in results.values()) or 1
    exact = [entry for entry in results.values() if entry.exact and state.expected]
    return {
        "x_range": span(0, 1.025 * end),
        **log_span("y", low, high),
        "x_axis": {"axis_label": "Gradients used" if state.per_gradient else "Iteration"},
        "ghost": lines(curve(entry, entry.run.distance[0]) for entry in ghost.values()),
        "floors": lines((entry.style, [0, end], [entry.floor] * 2) for entry in floors),
        **_trails(results, lines(curve(entry, entry.run.distance[0]) for entry in results.values())),
        "expected": lines(curve(entry, entry.run.expected_distance) for entry in exact),
    }


def eigenvalues(results: Results) -> Picture:
    found = [
        (entry.style, z) for entry in results.values() if entry.exact for z in entry.analysis.eigenvalues
    ]
    reach = 1.25 if all(abs(z) < 1.2 for _, z in found) else 2.5
    # One that is out of view waits at the rim, in its own direction.
    placed = [(style, min(abs(z), 0.97 * reach) * np.exp(1j * np.angle(z))) for style, z in found]
    return {
        "x_range": span(-reach, reach),
        "y_range": span(-reach, reach),
        "rays": lines((style, [0, z.real], [0, z.imag]) for style, z in placed),
        "dots": marks((style, z.real, z.imag) for style, z in placed),
    }

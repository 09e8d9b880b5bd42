"""What the race's plane and eigenvalues show, as arrays."""

import math
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_playground.framework.frame import Patch, Picture, columns, lines, marks, span
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import CIRCLE, HIGH, LOW, View, enclosing, field, names
from saddle_playground.labs.shared.step import Step, circle

from .results import Racer, Results
from .state import RaceState

PLANE_REACH = 3.0
LEVELS = np.linspace(0, 1.25, 6) ** 2 + 1e-4
"""Of |L|, in units of its size at the view's edge."""
TURNS = np.arcsinh(np.multiply.outer(LEVELS**-0.5, np.sinh(np.linspace(-2, 2, 25)) * 1.5 / math.sinh(2)))
BANDS = np.column_stack([LEVELS[:, None] ** 0.5 * (np.cosh(TURNS) + 1j * np.sinh(TURNS)), 3 + 0 * LEVELS])
"""A hyperbola for each level, round the real axis, and closed far out along it."""


def plane(state: RaceState, results: Results, ghost: Results, step: Step | None) -> Picture:
    paths, pinned = (
        [(e.style, e.run.path[0]) for e in each.values() if e.run.path is not None]
        for each in (results, ghost)
    )
    usual = enclosing(max(abs(state.x0), abs(state.y0)), PLANE_REACH)
    iterates = [
        (e.style, e.iterate.path[0]) for e in results.values() if e.iterate and e.iterate.path is not None
    ]
    steady = state.schedule == "constant"  # otherwise the floor sinks, and the view fits where it begins
    settling = [e for e in results.values() if 0 < e.steady_floor < math.inf]
    ellipses = [(entry.style, _ellipse(entry)) for entry in settling if steady or state.zoom == "floor"]
    floor = max((np.abs(ellipse).max() for _, ellipse in ellipses), default=0)
    view = View.of(state.zoom, usual, (path for _, path in paths + iterates), min(floor, 1e15))
    game = next(iter(results.values())).run.game
    duration = min(state.steps * state.stepsize, 30 / (game.smoothness or 1) / max(state.timescale, 1))
    flows = [_flow(game, (state.x0, state.y0), duration, state.timescale)] if state.flow else []
    return {
        **view.ranges(),
        **_landscape(game, view),
        **circle(step, view),
        "flow": lines((Style("Flow"), *path.T) for path in flows),
        "ghost": lines((style, *view.near(path).T) for style, path in pinned),
        "ellipses": lines((style, *view.near(ellipse.T).T) for style, ellipse in ellipses if steady),
        "iterates": lines((style, *view.near(path).T) for style, path in iterates),
        "paths": trails(results, lines((style, *view.near(path).T) for style, path in paths)),
        "names": names([(style, view.near(path)) for style, path in paths], view),
        "solutions": columns(x=[0], y=[0]),
        "handle": columns(x=[state.x0], y=[state.y0]),
        "labels": columns(x=[state.x0], y=[state.y0], text=["start"]),
    }


def trails(results: Results, whole: Patch) -> Patch:
    """A run is drawn boldly until it arrives at its floor. Its hovering after that would hide the rest."""
    return columns(**whole["data"], arrival=[entry.arrival for entry in results.values()])


def _ellipse(entry: Racer) -> np.ndarray:
    return entry.run.noise * entry.steady.ellipse(0.95) @ CIRCLE


@lru_cache(16)
def _flow(game: se.Problem, start: tuple[float, float], duration: float, timescale: float) -> np.ndarray:
    return se.flow(game, start=start, duration=duration, steps=200, timescale=timescale)


@lru_cache(16)
def _landscape(game: se.QuadraticGame, view: View) -> Picture:
    """L's contours are hyperbolas round four lobes: high ones along one axis, and low ones across it."""
    coupling, curvature = game.coupling.item(), game.curvature[0]
    size = view.reach + math.hypot(view.x, view.y)
    lobes = np.exp(0.5j * math.atan2(coupling, curvature)) * 1j ** np.arange(
        4 if coupling or curvature else 0
    )
    outlines = (size * lobes[:, None, None] * BANDS).reshape(-1, BANDS.shape[1])
    places = view.reach * 0.78 * lobes[2:] / np.maximum(abs(lobes[2:].real), abs(lobes[2:].imag))
    return {
        "heights": columns(
            xs=[[[each]] for each in outlines.real],
            ys=[[[each]] for each in outlines.imag],
            colour=[colour for colour, _ in zip((HIGH, LOW) * 2, lobes, strict=False) for _ in LEVELS],
        ),
        "slopes": columns(
            x=np.clip(places.real, -0.6 * view.reach, 0.6 * view.reach),
            y=places.imag,
            text=["L is high", "L is low"][: len(places)],
        ),
        "field": field(game, view),
    }


def eigenvalues(results: Results) -> Picture:
    found = [
        (entry.style, z) for entry in results.values() if entry.has_rate for z in entry.analysis.eigenvalues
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

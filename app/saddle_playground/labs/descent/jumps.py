"""How projective acceleration is drawn: each jump, its subspace and its parabola."""

import math
from typing import Any

import numpy as np

from saddle_engine import descent
from saddle_playground.framework.frame import Patch, Picture, lines, marks, span
from saddle_playground.framework.styles import GREY, Style
from saddle_playground.labs.shared.plane import View

from .examples import WITH_JUMPS
from .results import ACCELERATED, Results
from .state import DescentState

KEPT = Style("jump kept", WITH_JUMPS.colour, WITH_JUMPS.marker)
REFUSED = Style("jump refused", GREY, "diamond")
MARGIN = 0.15
SECTION = np.linspace(-MARGIN, 1 + MARGIN, 27)
MOST_REPLAYED = 100
"""Playback draws the subspace and the parabola of this many jumps."""


def _tried(results: Results) -> tuple[descent.Jump, ...]:
    return results[ACCELERATED].run.jumps if ACCELERATED in results else ()


def _style(jump: descent.Jump) -> Style:
    return KEPT if jump.kept else REFUSED


def _timeline(state: DescentState, results: Results) -> list[tuple[int, descent.Jump, float, float]]:
    """Each jump's number, and the steps between which playback shows it. At rest the chosen one shows."""
    if not (tried := _tried(results)):
        return []
    rest = max(row.run.steps for row in results.values())
    replayed = [
        (number, jump, float(jump.step), float(min(jump.step + state.window, rest) - 1))
        for number, jump in enumerate(tried[:MOST_REPLAYED], 1)
    ]
    chosen = min(state.jump, len(tried))
    return [*replayed, (chosen, tried[chosen - 1], rest, np.inf)]


def _timed(draw: Any, rows: list[tuple], **more: Any) -> Patch:
    """`lines` or `marks`, from rows of style, x, y and the two ends of the time on screen."""
    at, until = np.reshape([row[3:] for row in rows], (-1, 2)).T
    return draw((row[:3] for row in rows), at=at, until=until, **more)


def in_plane(state: DescentState, results: Results, view: View) -> Picture:
    aimed = [jump for jump in _tried(results) if jump.target is not None]
    legs = [(j, view.near(np.array([j.iterates[-1], j.target])), j.step, np.inf) for j in aimed]
    across = np.array([[-20], [20]]) * view.reach
    subspaces = [
        (KEPT, *(jump.surface.centre + across * direction).T, *time)
        for _, jump, *time in _timeline(state, results)
        if jump.surface and np.abs(jump.surface.centre - view.centre).max() < 10 * view.reach
        for direction in jump.surface.P
    ]
    return {
        "subspaces": _timed(lines, subspaces),
        "leaps": _timed(lines, [(_style(jump), *leg.T, *time) for jump, leg, *time in legs]),
        "jumps": _timed(marks, [(_style(jump), *leg[1], *time) for jump, leg, *time in legs]),
    }


def on_curve(results: Results, curve: tuple | None) -> Patch:
    """A mark on the accelerated run's error curve at each attempt."""
    rows = [(_style(j), curve[1][j.step], curve[2][j.step], j.step, np.inf) for j in _tried(results) if curve]
    return _timed(marks, rows)


def fit(state: DescentState, results: Results) -> Picture:
    """Both axes are rescaled for each jump, because playback cannot move them."""
    parabolas, iterates, targets, captions, texts = [], [], [], [], []
    for number, jump, *time in _timeline(state, results):
        captions.append((KEPT, 0.5, 1 + 1.6 * MARGIN, *time))
        texts.append(f"jump {number}: {jump.outcome}")
        if jump.surface:
            parabola, (xs, ys), target = _section(jump, jump.surface)
            parabolas.append((KEPT, SECTION, parabola, *time))
            iterates += [(KEPT, x, y, *time) for x, y in zip(xs, ys, strict=True)]
            targets += [(_style(jump), *target, *time)] if target else []
    if not texts:
        captions, texts = [(KEPT, 0.5, 0.5, 0, np.inf)], ["the run ended before its first jump"]
    return {
        "x_range": span(-MARGIN, 1 + MARGIN),
        "y_range": span(-MARGIN, 1 + 2.5 * MARGIN),
        "parabolas": _timed(lines, parabolas),
        "iterates": _timed(marks, iterates),
        "jumps": _timed(marks, targets),
        "labels": _timed(marks, captions, text=texts),
    }


def _section(jump: descent.Jump, surface: descent.Surface) -> tuple[np.ndarray, tuple, tuple]:
    """The parabola, the iterates and the target, within the unit square.

    The section runs from the iterates' mean to the target or, without one, along the first direction.
    """
    direction, aim = np.eye(len(surface.P))[0], 0.0
    if surface.lowest is not None and (aim := math.hypot(*surface.lowest)):
        direction = surface.lowest / aim
    along, heights = surface.project(jump.iterates) @ direction, jump.values
    seen, levels = np.append(along, aim), np.append(heights, surface(aim * direction))
    left, right = (seen.min(), seen.max()) if along[0] <= along[-1] else (seen.max(), seen.min())
    bottom = min(levels.min(), jump.value) if jump.kept else levels.min()
    rise = levels.max() - bottom or 1

    z = np.outer(left + SECTION * (right - left), direction)
    parabola = np.clip((surface(z) - bottom) / rise, -10, 10)
    points = (along - left) / (right - left), (heights - bottom) / rise
    if jump.target is None:
        return parabola, points, ()
    # A target far above the fit waits at the top.
    height = np.fmin((jump.value - bottom) / rise, 1 + MARGIN / 2)
    return parabola, points, ((aim - left) / (right - left), height)

"""What the plots of a typed game show, as arrays."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_engine import Array, Status
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import View, arrows, names
from saddle_playground.labs.shared.step import Step, circle
from saddle_playground.labs.shared.terrain import UNDEFINED, heights, shading, undefined

from .fields import point_text
from .results import Results, equilibria, formula_game, usual_view
from .state import GamesState

KINDS = {
    se.Kind.SADDLE: Style(
        "Local saddle", marker="star", help="An equilibrium where neither player gains by a small move alone."
    ),
    se.Kind.MINIMAX: Style(
        "Local minimax",
        marker="diamond",
        help="An equilibrium where y is at a maximum, and x is at a minimum once y has answered.",
    ),
    se.Kind.NEITHER: Style(
        "Equilibrium of neither kind",
        marker="inverted_triangle",
        help="Both gradients are 0, but it is neither a local saddle nor a local minimax.",
    ),
    se.Kind.UNDECIDED: Style(
        "Equilibrium, kind undecided",
        marker="hex",
        help="Both gradients are 0, and second derivatives cannot tell whether it is a saddle.",
    ),
}
FATES = {
    Status.CYCLES: "#F0B84A",
    Status.STILL_MOVING: "#B9BEC7",
    Status.DIVERGES: "#E8837A",
    Status.LEFT_DOMAIN: "#8C7355",
    Status.CONVERGED: "#A9D8C4",
}
REACHED = ("#5DBE8A", "#6FA8E8", "#B58FE0", "#4FC6CF", "#A5C94F", "#EE9FCB")
BASIN_COLOURS = (*FATES.values(), *REACHED)
NO_BASINS = {"basins": columns(image=[], x=[], y=[], dw=[], dh=[]), "basin_colours": marks([])}


def view_of(state: GamesState, results: Results) -> View:
    paths = [entry.path for entry in results.typed.values()]
    return View.of(state.zoom, usual_view(state).reach, paths)


def plane(state: GamesState, results: Results, view: View, step: Step | None) -> Picture:
    game, entries = formula_game(state), results.typed.values()
    paths = [(entry.style, view.near(entry.path)) for entry in entries]
    averaged = [(entry.style, view.near(entry.iterates)) for entry in entries if entry.iterates is not None]
    found = equilibria(game, view)
    start = (state.x0, state.y0)
    duration = min(state.steps * state.stepsize, 40 / max(state.timescale, 1))
    flows = [_flow(game, start, duration, state.timescale)] if state.flow else []
    return {
        **view.ranges(),
        **_landscape(game, view),
        **({"heights": shading([]), "slopes": columns(x=[], y=[], text=[])} if state.basins else NO_BASINS),
        **circle(step, view),
        "flow": lines((Style("Flow"), *view.near(path).T) for path in flows),
        "iterates": lines(
            ((style, *path.T) for style, path in averaged), ks=[np.arange(state.steps + 1)] * len(averaged)
        ),
        "paths": lines((style, *path.T) for style, path in paths),
        "names": names(paths, view),
        "equilibria": marks((KINDS[each.kind], *each.point) for each in found if each.isolated),
        "curves": marks((KINDS[each.kind], *each.point) for each in found if not each.isolated),
        "handle": columns(x=[state.x0], y=[state.y0]),
        "labels": columns(x=[state.x0], y=[state.y0], text=["start"]),
    }


def legend(state: GamesState, view: View) -> list[Style]:
    game = formula_game(state)
    kinds = {each.kind for each in equilibria(game, view)}
    has_gaps = bool(_landscape(game, view)["undefined"]["data"]["xs"])
    return [style for kind, style in KINDS.items() if kind in kinds] + [UNDEFINED] * has_gaps


@lru_cache(16)
def _flow(game: se.FormulaGame, start: tuple[float, float], duration: float, timescale: float) -> Array:
    return se.flow(game, start=start, duration=duration, steps=400, timescale=timescale)


@lru_cache(16)
def _landscape(game: se.FormulaGame, view: View) -> Picture:
    return {
        **heights(game.value, view),
        "undefined": undefined(game.value, view) if game.expression.has_gaps else shading([]),
        "field": arrows(game.field, view, capped=True),
    }


def basins(found: se.Basins, view: View) -> tuple[Picture, list[Style]]:
    """The picture so far, and a legend of the colours in it."""
    image, styles = np.full(found.reached.shape, np.nan), []
    reached = np.unique(found.reached[found.reached >= 0])
    for order, index in enumerate(reached):
        rest, shade = found.equilibria[index], order % len(REACHED)
        image[found.reached == index] = len(FATES) + shade
        styles.append(Style(f"Ends at {point_text(rest.point)}", REACHED[shade], "square"))
    if len(styles) > len(REACHED):
        styles = [Style("Greens, blues and violets: ends at an equilibrium in view", REACHED[0], "square")]
    for code, (fate, colour) in enumerate(FATES.items()):
        if (cells := (found.verdict == fate) & (found.reached < 0)).any():
            image[cells] = code
            words = (
                "Ends at an equilibrium that is not marked" if fate is Status.CONVERGED else fate.capitalize()
            )
            styles.append(Style(words, colour, "square"))
    corner, side = view.centre - view.reach, [2 * view.reach]
    return {
        "basins": columns(image=[image], x=[corner[0]], y=[corner[1]], dw=side, dh=side),
        "basin_colours": marks((style, 0, 0) for style in styles),
    }, styles


def distance(state: GamesState, results: Results) -> Picture:
    curves = [(entry.style, entry.distances) for entry in results.typed.values() if entry.measured]
    top = max(1.0, math.hypot(state.x0, state.y0), *(values[0] for _, values in curves))
    words = ["No equilibrium was found."] * (not curves)
    picture, (paths,) = log_curves(state.steps, 3 * top, curves)
    return picture | {
        "paths": paths,
        "labels": columns(x=[state.steps / 2] * len(words), y=[top] * len(words), text=words),
    }


def log_curves(steps: int, top: float, *groups: Sequence[tuple[Style, Array]]) -> tuple[Picture, list[Patch]]:
    """Axes for values against iterations, and each group's lines. The range has two depths, to keep still."""
    least = min((np.nanmin(values) for group in groups for _, values in group), default=top)
    low, high = decades(top * (1e-2 if least > 1e-2 * top else 1e-4), top)
    axes = {"x_range": span(0, 1.025 * steps), **log_span("y", low, high)}
    # An exact 0 has no place on a log axis, so it rests on the bottom edge.
    return axes, [
        lines(
            (style, np.arange(steps + 1), np.clip(values, low / 10 if values.any() else low, 10 * high))
            for style, values in group
        )
        for group in groups
    ]

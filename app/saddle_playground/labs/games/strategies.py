"""What the plots of a matrix game show, and what pointing at them means.

Two strategies each make a square, up to three make two triangles, and more make bars.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.frame import Patch, Picture, columns, lines, marks, span
from saddle_playground.framework.lab import Values
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import View, arrows
from saddle_playground.labs.shared.terrain import heights

from .fields import strategy_names
from .plot_data import log_curves
from .results import Results, matrix_game, start_of
from .state import GamesState, tabled

EQUILIBRIUM = Style("Equilibrium", marker="star", help="Mixed strategies that neither player can improve on.")
AVERAGE = Style("Average of the iterates", marker="dashed", help="Each player's mean strategy so far.")
EQUILIBRIUM_BARS = replace(EQUILIBRIUM, label="Lines: an equilibrium · rings: the start", marker="line")
SQUARE = View(0.5, 0.5, 0.5)
CORNERS = 0.5 * np.array([[0, 0], [1, 0], [0.5, 3**0.5 / 2]])
TRIANGLES = (CORNERS + np.array([0.44, 0.065]), CORNERS + np.array([0.06, 0.505]))
"""Of x and of y, in a picture from 0 to 1."""
BAR_BASES = (0.0, 1.3)
"""Of x and of y. A probability of 1 is one unit tall."""
MOST_BAR_POINTS = 12_000
"""Playback skips steps where every bar at every step would be more."""


def shape(state: GamesState) -> str:
    """The name of the plot that suits the game, or "" for a typed one."""
    if not tabled(state):
        return ""
    sizes = matrix_game(state).sizes
    return "square" if sizes == (2, 2) else "triangles" if max(sizes) <= 3 else "bars"


def picture(state: GamesState, results: Results) -> Picture:
    return {"square": _square, "triangles": _triangles, "bars": _bars}[shape(state)](state, results)


def gap(state: GamesState, results: Results) -> Picture:
    entries = results.matrix.values()
    axes, (last, average) = log_curves(
        state.steps,
        float(np.ptp(matrix_game(state).payoffs)) or 1,
        [(entry.style, entry.gaps) for entry in entries],
        [(entry.style, entry.average_gaps) for entry in entries],
    )
    return axes | {"paths": last, "averages": _growing(average, state.steps)}


def _growing(patch: Patch, steps: int) -> Patch:
    return columns(**patch["data"], ks=[np.arange(steps + 1)] * len(patch["data"]["xs"]))


def _players(state: GamesState, z: Array) -> list[Array]:
    return np.split(np.asarray(z), [len(state.px)], axis=-1)


def _paths(state: GamesState, results: Results, maps: list[Array]) -> Picture:
    """Each of the `maps` takes all the probabilities to a point of the picture."""
    entries = list(results.matrix.values())
    averages = [
        (e.style, *(e.averages @ each).T) for e in entries for each in maps if state.average != "none"
    ]
    start, rest = np.array(start_of(state)), np.concatenate(matrix_game(state).equilibrium)
    x, y = np.transpose([start @ each for each in maps])
    return {
        "paths": lines((entry.style, *(entry.path @ each).T) for entry in entries for each in maps),
        "averages": _growing(lines(averages), state.steps),
        "equilibria": marks((EQUILIBRIUM, a, b) for a, b in rest @ np.array(maps)),
        "handle": columns(x=x, y=y),
        "labels": columns(x=x, y=y, text=["start"] * len(x)),
    }


def _square(state: GamesState, results: Results) -> Picture:
    firsts = np.array([[1.0, 0], [0, 0], [0, 1], [0, 0]])
    return square_ground(matrix_game(state)) | _paths(state, results, [firsts])


@lru_cache(8)
def square_ground(game: se.MatrixGame) -> Picture:
    (a, b), (c, d) = game.payoffs

    def F(p: Array, q: Array) -> Array:
        """Along the square's sides. An entropy step slows towards an edge."""
        along = np.array([q * (a - b) + (1 - q) * (c - d), p * (c - a) + (1 - p) * (d - b)])
        return along * ([p * (1 - p), q * (1 - q)] if game.geometry == "entropy" else 1)

    row, column = (names[0] for names in strategy_names(game.payoffs))
    return {
        **heights(lambda p, q: q * (p * a + (1 - p) * b) + (1 - q) * (p * c + (1 - p) * d), SQUARE),
        "field": arrows(F, SQUARE),
        "x_axis": {"axis_label": f"Chance that x plays {'column ' * column.isdigit()}{column}"},
        "y_axis": {"axis_label": f"Chance that y plays {'row ' * row.isdigit()}{row}"},
    }


def _triangles(state: GamesState, results: Results) -> Picture:
    sizes = len(state.px), len(state.py)
    corners = [triangle[:size] for triangle, size in zip(TRIANGLES, sizes, strict=True)]
    maps = [np.vstack([corners[0], 0 * corners[1]]), np.vstack([0 * corners[0], corners[1]])]
    rows, names = strategy_names(matrix_game(state).payoffs)
    offsets = np.array([[0, -0.032], [0, -0.032], [0, 0.032]])
    x, y = np.vstack([each + offsets[: len(each)] for each in corners]).T
    return {
        "outlines": columns(xs=[each[:, 0] for each in corners], ys=[each[:, 1] for each in corners]),
        "corners": columns(x=x, y=y, text=[*names, *rows]),
        **_paths(state, results, maps),
    }


def _slots(state: GamesState, size: int) -> tuple[Array, float]:
    """The middle of each of a player's groups of bars, and the width of all. A bar is 1 wide."""
    width = max(len(state.px), len(state.py)) * (len(state.methods) + 1.5)
    return (np.arange(size) + 0.5) * width / size, width


def _bars(state: GamesState, results: Results) -> Picture:
    game, entries = matrix_game(state), list(results.matrix.values())
    count = max(2, min(state.steps + 1, MOST_BAR_POINTS // (sum(game.sizes) * len(state.methods))))
    ks = np.linspace(0, state.steps, count).round().astype(int)
    drawn: Picture = {}
    starts, rests, labels = [], [], []
    for player, (name, base, names) in enumerate(
        zip("xy", BAR_BASES, strategy_names(game.payoffs)[::-1], strict=True)
    ):
        middles, width = _slots(state, len(names))
        bars = [
            (entry.style, np.full(count, middle + order - (len(entries) - 1) / 2), base + probabilities)
            for order, entry in enumerate(entries)
            for middle, probabilities in zip(middles, _players(state, entry.path[ks])[player].T, strict=True)
        ]
        drawn[f"bars_{name}"] = lines(bars, ks=[ks] * len(bars))
        starts.append([middles, base + _players(state, np.array(start_of(state)))[player]])
        half = (len(entries) + 0.6) / 2
        rests += [
            (EQUILIBRIUM, [m - half, m + half], [base + p] * 2)
            for m, p in zip(middles, game.equilibrium[player], strict=True)
        ]
        labels += [(m, base - 0.07, text) for m, text in zip(middles, names, strict=True)][
            :: 1 + len(names) // 16
        ]
    x, y, text = zip(*labels, strict=True)
    return drawn | {
        "x_range": span(0, width),
        "equilibria": lines(rests),
        "corners": columns(x=x, y=y, text=text),
        "handle": columns(**dict(zip("xy", np.hstack(starts), strict=True))),
    }


def pointed_at_square(state: GamesState, x: float, y: float) -> Values:
    return {name: _rounded(np.array([p, 1 - p])) for name, p in (("px", x), ("py", y))}


def pointed_at_triangles(state: GamesState, x: float, y: float) -> Values:
    """The nearer triangle takes the point."""
    player = int(np.argmin([np.hypot(*(triangle.mean(axis=0) - (x, y))) for triangle in TRIANGLES]))
    corners = TRIANGLES[player][: len((state.px, state.py)[player])]
    rest = np.linalg.lstsq((corners[1:] - corners[0]).T, (x, y) - corners[0], rcond=None)[0]
    return {("px", "py")[player]: _rounded(np.append(1 - rest.sum(), rest))}


def pointed_at_bars(state: GamesState, x: float, y: float) -> Values:
    """One strategy gets the probability pointed at, and the others share the rest as before."""
    player = int(y > (BAR_BASES[0] + 1 + BAR_BASES[1]) / 2)
    weights = np.array((state.px, state.py)[player])
    index = int(np.abs(_slots(state, len(weights))[0] - x).argmin())
    others = np.delete(weights, index)
    others = others if others.any() else np.ones_like(others)
    chosen = np.clip(y - BAR_BASES[player], 0.01, 0.99)
    return {
        ("px", "py")[player]: _rounded(np.insert(others / (others.sum() or 1) * (1 - chosen), index, chosen))
    }


def _rounded(weights: Array) -> tuple[float, ...]:
    """Just inside the edge, where an entropy step would stay for ever."""
    weights = np.maximum(weights, 0.002)
    return tuple((weights / weights.sum()).round(4).tolist())

"""Mixed strategies of a matrix game: paths in a square or two triangles, and bars for any size."""

from collections.abc import Sequence

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.styles import Style
from saddle_playground.labs.games.fields import strategy_names
from saddle_playground.labs.games.strategies import CORNERS, EQUILIBRIUM, square_ground

from .axes import Axis
from .canvas import INK, MUTED, Canvas, Plot
from .ground import draw_arrows, draw_heights, draw_starts
from .naming import Given, named

TRIANGLES = (CORNERS / CORNERS.max(), CORNERS / CORNERS.max() + [1.4, 0])
"""Of x and of y, side by side."""
MOST_TICKS = 15


def paths(game: se.MatrixGame, runs: Sequence[tuple[Style, Array]], ground: bool) -> Plot:
    if max(game.sizes) > 3:
        raise ValueError(
            "runs on a game with more than three strategies have no plane. "
            "Draw them with strategies, or pick two probabilities with coordinates=(0, 1)"
        )
    canvas, maps = _square(game, ground) if game.sizes == (2, 2) else _triangles(game)
    for style, path in runs:
        canvas.key(style)
        for each in maps:
            canvas.line("Path", style, *(path @ each).T, width=0.7, alpha=0.9, iteration=np.arange(len(path)))
    for style, path in runs:
        canvas.marks("Last", style, *np.transpose([path[-1] @ each for each in maps]))
    canvas.key(EQUILIBRIUM, line=False)
    rest = np.concatenate(game.equilibrium)
    canvas.marks("Equilibrium", EQUILIBRIUM, *np.transpose([rest @ each for each in maps]), size=1.3)
    draw_starts(canvas, np.array([path[0] @ each for _, path in runs for each in maps]))
    return canvas.done()


def _square(game: se.MatrixGame, ground: bool) -> tuple[Canvas, list[Array]]:
    """The canvas, and the maps that take all the probabilities to a point of it."""
    picture = square_ground(game)
    across, up = (Axis(name, picture[f"{name}_axis"]["axis_label"], -0.03, 1.03) for name in "xy")
    canvas = Canvas(across, up, aspect=1, grid=False)
    if ground:
        draw_heights(canvas, picture)
        draw_arrows(canvas, picture["field"])
    return canvas, [np.array([[1.0, 0], [0, 0], [0, 1], [0, 0]])]


def _triangles(game: se.MatrixGame) -> tuple[Canvas, list[Array]]:
    across, up = Axis("x", "across", -0.2, 2.6, ticks=()), Axis("y", "up", -0.33, 1.07, ticks=())
    canvas = Canvas(across, up, aspect=2, grid=False)
    corners = [triangle[:size] for triangle, size in zip(TRIANGLES, game.sizes, strict=True)]
    for each, names in zip(corners, strategy_names(game.payoffs)[::-1], strict=True):
        canvas.line("Simplex", MUTED, *np.vstack([each, each[:1]]).T, width=0.5)
        canvas.words(each[:, 0], each[:, 1] + [-0.07, -0.07, 0.07][: len(each)], names)
    canvas.words([each[:2, 0].mean() for each in TRIANGLES], [-0.2] * 2, ["x (minimises)", "y (maximises)"])
    return canvas, [np.vstack([corners[0], 0 * corners[1]]), np.vstack([0 * corners[0], corners[1]])]


def strategies(runs: Given[se.Run], *, player: str = "x") -> Plot:
    """Bars of a player's probabilities at the end of each run, against those of an equilibrium."""
    entries = named("runs", runs, se.Run)
    game = entries[0][1].game
    if not all(isinstance(run.game, se.MatrixGame) and run.game.sizes == game.sizes for _, run in entries):
        raise TypeError("runs must all be on a MatrixGame, and of one size, to have strategies")
    if player not in ("x", "y"):
        raise ValueError(f"player must be 'x' or 'y', not {player!r}")
    side = "xy".index(player)
    names, rest = strategy_names(game.payoffs)[1 - side], game.equilibrium[side]
    lasts = [np.split(run.path[0, -1], game.sizes[:1])[side] for _, run in entries]
    ticks = list(enumerate(names, 1))[:: 1 + len(names) // MOST_TICKS]
    canvas = Canvas(
        Axis("strategy", f"Strategy of {player}", 0.4, len(names) + 0.6, ticks=ticks),
        Axis("probability", "Probability", 0, 1.08 * np.nanmax(np.minimum([rest, *lasts], 1))),
        grid=False,
    )
    middles, width = np.arange(1, len(names) + 1), 0.8 / len(entries)
    for order, ((style, _), last) in enumerate(zip(entries, lasts, strict=True)):
        canvas.key(Style(style.label, style.colour, "square"), line=False)
        left = middles - 0.4 + order * width
        canvas.bars("Probability", style, left, left + width, np.nan_to_num(last, posinf=0))
    canvas.key(level := Style(EQUILIBRIUM.label, INK.colour))
    canvas.line("Equilibrium", level, (middles[:, None] + [-0.45, 0.45, np.nan]).ravel(), rest.repeat(3))
    return canvas.done()

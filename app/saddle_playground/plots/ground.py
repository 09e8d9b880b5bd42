"""What lies under and round the paths in any plane."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.frame import Patch, Picture
from saddle_playground.framework.styles import Style
from saddle_playground.labs.games.plot_data import KINDS

from .canvas import INK, MUTED, Canvas

END = replace(INK, marker="x")


def draw_heights(canvas: Canvas, picture: Picture) -> None:
    """The page's translucent bands, which pile up where L is high or low."""
    bands = picture["heights"]["data"]
    for colour in dict.fromkeys(bands["colour"]):
        polygons = [
            [np.column_stack(ring) for ring in zip(*rings, strict=True)]
            for xs, ys, own in zip(bands["xs"], bands["ys"], bands["colour"], strict=True)
            for rings in zip(xs, ys, strict=True)
            if own == colour
        ]
        canvas.shade("Heights", Style("", colour), polygons, 0.05)
    canvas.words(**picture["slopes"]["data"])


def draw_arrows(canvas: Canvas, arrows: Patch) -> None:
    canvas.line("Field", MUTED, **arrows["data"], width=0.5, alpha=0.35)


def draw_equilibria(canvas: Canvas, found: Sequence[se.Equilibrium]) -> None:
    for kind, style in KINDS.items():
        if points := [each.point for each in found if each.kind is kind]:
            canvas.key(style, line=False)
            canvas.marks("Equilibrium", style, *np.transpose(points), size=1.3 if len(points) < 20 else 0.6)


def draw_starts(canvas: Canvas, starts: Array) -> None:
    x, y = np.unique(starts, axis=0).T
    canvas.marks("Start", INK, x, y, hollow=True)
    if len(x) == 1:
        canvas.words(x, y + 0.045 * (canvas.y.high - canvas.y.low), ["start"] * len(x))

"""What lies under and round the paths in any plane."""

from dataclasses import replace

import numpy as np

from saddle_engine import Array
from saddle_playground.framework.frame import Patch, Picture
from saddle_playground.framework.styles import Style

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


def draw_starts(canvas: Canvas, starts: Array) -> None:
    x, y = np.unique(starts, axis=0).T
    canvas.marks("Start", INK, x, y, hollow=True)
    if len(x) == 1:
        canvas.words(x, y + 0.045 * (canvas.y.high - canvas.y.low), ["start"] * len(x))

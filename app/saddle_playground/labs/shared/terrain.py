"""The shading of any function of x and y: where it is high, low and undefined."""

from collections.abc import Callable, Sequence

import numpy as np
from contourpy import contour_generator

from saddle_engine import Array
from saddle_playground.framework.frame import Patch, Picture, columns
from saddle_playground.framework.styles import Style

from .plane import HIGH, LOW, View

GRID = 48
"""Even, so that no line of the grid lies on an axis, where 1/x and the like are undefined."""
SHADED_SHARES = np.array([0.5, 0.36, 0.24, 0.14, 0.06])
"""Of the view, for each band of the shading."""
UNDEFINED = Style("Undefined", "#9AA1AB", "square", "The formula has no value here.")


def undefined(value: Callable[[Array, Array], Array], view: View) -> Patch:
    ticks = view.ticks(2 * GRID)
    gaps = np.isnan(value(*np.meshgrid(*ticks)))
    return shading([(UNDEFINED.colour, _above(ticks, gaps.astype(float))(0.5))] if gaps.any() else [])


def heights(value: Callable[[Array, Array], Array], view: View) -> Picture:
    """Bands that pile up where L is high or low for this view, and words in the highest and the lowest."""
    ticks = view.ticks(GRID)
    L = np.broadcast_to(value(ticks[0], ticks[1][:, None]), (GRID, GRID))
    L = np.where(np.isfinite(L), np.clip(L, -1e150, 1e150), np.nan)
    bands, words = [], []
    if np.isfinite(L).any() and np.nanmax(L) > np.nanmin(L):
        for colour, height, word in (HIGH, L, "L is high"), (LOW, -L, "L is low"):
            levels = np.quantile(height[np.isfinite(height)], 1 - SHADED_SHARES)
            bands += [(colour, band) for band in map(_above(ticks, height), levels)]
            inner = np.nan_to_num(height[5:-8, 8:-8], nan=-np.inf)
            row, column = np.unravel_index(inner.argmax(), inner.shape)
            words += [(ticks[0][column + 8], ticks[1][row + 5], word)] * bool(inner.max() > levels[0])
    x, y, text = map(list, zip(*words, strict=True)) if words else ([], [], [])
    return {"heights": shading(bands), "slopes": columns(x=x, y=y, text=text)}


def _above(ticks: Array, height: Array) -> Callable[[float], list[list[Array]]]:
    """For a level, the polygons of the ground above it, each as its outline and its holes."""
    tracer = contour_generator(ticks[0], ticks[1], height, fill_type="OuterOffset")
    return lambda level: [
        np.split(points, ends[1:-1]) for points, ends in zip(*tracer.filled(level, np.inf), strict=True)
    ]


def shading(bands: Sequence[tuple[str, list[list[Array]]]]) -> Patch:
    drawn = [(colour, band) for colour, band in bands if band]
    xs, ys = ([[[ring[:, axis] for ring in rings] for rings in band] for _, band in drawn] for axis in (0, 1))
    return columns(xs=xs, ys=ys, colour=[colour for colour, _ in drawn])

"""A function of x and y that the user has typed."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.work import finish
from ..games.formula.formula import Expression, Formula
from ..games.formula.roots import RING, Points, View, scale, tidied
from .functions import Function
from .searching import lowest_point

SAMPLES = View.of(3).grid(49)
"""The square in which minima are looked for first."""
FAR_SAMPLES = np.ravel(np.geomspace(4, 4**10, 10)[:, None] * np.exp(2j * np.pi * np.arange(32) / 32))
SEARCHES = 4
LOW_SHARE = 0.1
"""This share of the square, the lowest, is taken as lying round the minima."""


class FormulaFunction(Function):
    """f(x, y), typed as for `FormulaGame`. Its minimum is the lowest that a search finds, with no proof.

    If f has none, as when it falls without bound, `has_minimum` is False and errors are measured from the
    lowest point of the square |x|, |y| ≤ 3. They can then be negative.
    """

    dimension = 2

    def __init__(self, formula: str | Formula, /, **parameters: float) -> None:
        self.expression = Expression(formula, parameters)
        self.formula, self.parameters = self.expression.formula, self.expression.parameters
        self._heights = np.nan_to_num(self._height(SAMPLES), posinf=np.inf, neginf=np.inf)
        if not np.isfinite(self._heights).any():
            raise ValueError("formula must be defined somewhere in the square |x|, |y| ≤ 3")
        if (
            self.expression.is_quadratic
            and (least := np.linalg.eigvalsh(self.hessian(np.zeros(2)))[0]) > 1e-12
        ):
            self.convexity = float(least)
        self.has_gaps, self.has_minimum = self.expression.has_gaps, self._bottom is not None

    def value(self, x: Array) -> Any:
        return self.expression.value(*x)

    def gradient(self, x: Array) -> Array:
        return self.expression.gradient(*x)

    def hessian(self, x: Array) -> Array:
        return self.expression.curvatures(*x)[[[0, 1], [1, 2]]]

    @property
    def minimiser(self) -> Array:
        point = SAMPLES.flat[self._heights.argmin()] if self._bottom is None else self._bottom
        return np.array([point.real, point.imag])

    @cached_property
    def smoothness(self) -> float:
        """The largest curvature on low ground, or 1 if there is none, as on a plane."""
        defined = self._heights[np.isfinite(self._heights)]
        low = np.append(SAMPLES[self._heights <= np.quantile(defined, LOW_SHARE)], complex(*self.minimiser))
        xx, xy, yy = self.expression.curvatures(low.real, low.imag)
        with np.errstate(all="ignore"):
            curvatures = abs(xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
        return float(curvatures[np.isfinite(curvatures)].max(initial=0)) or 1.0

    @cached_property
    def _bottom(self) -> complex | None:
        """Searches go down from the lowest hollows of the square, and from the lowest point far away."""
        padded = np.pad(self._heights, 1, constant_values=np.inf)
        lowest_nearby = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).min(axis=(2, 3))
        hollows = SAMPLES[(self._heights == lowest_nearby) & np.isfinite(self._heights)]
        starts = list(hollows[np.lexsort((abs(hollows), self._height(hollows)))][:SEARCHES])
        if (far := self._height(FAR_SAMPLES)).min() < self._heights.min():
            starts.append(FAR_SAMPLES[far.argmin()])
        with np.errstate(all="ignore"):
            found = [
                finish(lowest_point(self, np.array([z.real, z.imag]), tolerance=1e-13, steps=200))
                for z in starts
            ]
            ends = tidied(self.expression, np.array([complex(*each) for each in found]))
            best = ends[self._height(ends).argmin()]
            height, around = self._height(best), best + 1e-3 * scale(best) * RING
            holds = self.expression.value(around.real, around.imag) >= height - 1e-12 * scale(height)
        return (
            complex(best)
            if holds.all() and np.isfinite(height) and abs(best) < abs(FAR_SAMPLES[-1]) / 2
            else None
        )

    def _height(self, points: Points) -> Any:
        """Infinite where f is undefined."""
        values = self.expression.value(points.real, points.imag)
        return np.where(np.isnan(values), np.inf, values)

"""The exact law of the distance D = |z| under Gaussian noise, given the mean and covariance of z."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.work import Progress, Work, finish
from .inversion import Quantiles, invert

TERMS_PER_CHUNK = 2**10
_U = np.arange(-1.16, 3, 0.04)
SCORES = 6 * np.sinh(_U)
"""Normal scores for integrating over a whole law. EVaR can draw on levels as far out as Φ(60)."""
LOG_WEIGHTS = np.log(np.cosh(_U)) - SCORES**2 / 2
_score = np.vectorize(NormalDist().inv_cdf, otypes=[float])


@dataclass(frozen=True, eq=False)
class Law:
    """z in its principal axes, which lie along the last axis. Any axes before it hold separate laws.

    Every figure is infinite for a law with infinite entries. The two bounds need no Gaussian noise.
    """

    variances: Array
    squared_means: Array

    @property
    def rms(self) -> Array:
        return np.sqrt((self.variances + self.squared_means).sum(axis=-1))

    def markov_bound(self, level: ArrayLike) -> Array:
        """On the quantile and the CVaR, for any noise of unit variance."""
        return self._offset + np.sqrt(self.variances.sum(axis=-1) / np.subtract(1, level))

    def subgaussian_bound(self, level: ArrayLike) -> Array:
        """On the quantile, CVaR and EVaR, for Gaussian or ±1 noise (Hsu, Kakade and Zhang, 2012)."""
        t, C = -np.log1p(np.negative(level)), self.variances
        spread = 2 * np.sqrt(t) * np.hypot.reduce(C, axis=-1) + 2 * t * C.max(axis=-1)
        return self._offset + np.sqrt(C.sum(axis=-1) + spread)

    def quantile(self, level: ArrayLike) -> Array:
        return self.at_scores(_score(level)).quantile

    def cvar(self, level: float) -> Array:
        if level >= 0.5:
            return self.at_scores(_score(level)).mean_above
        # The mean of the quantiles up to the median, and of all that lies beyond it.
        nodes, weights = np.polynomial.legendre.leggauss(32)
        half_range = -math.log(2 * level) / 2
        levels = 0.5 * np.exp(half_range * (nodes - 1))
        below = half_range * self._with_axis().quantile(levels) @ (weights * levels)
        return (below + self.cvar(0.5) / 2) / (1 - level)

    def evar(self, level: float) -> Array:
        quantiles = self._with_axis().at_scores(SCORES).quantile
        return np.apply_along_axis(entropic_risk, -1, quantiles, LOG_WEIGHTS, level)

    def curve(self) -> tuple[Array, Array, Array]:
        """Distances across one law, their densities and the chances of more. Empty if it has no spread."""
        scores = np.linspace(-4, 5, 91)
        points, chances = self.at_scores(scores), np.array([math.erfc(z / math.sqrt(2)) / 2 for z in scores])
        spread = np.isfinite(points.density)
        return points.quantile[spread], points.density[spread], chances[spread]

    def at_scores(self, scores: ArrayLike) -> Quantiles:
        """At the levels Φ(score), which broadcast with the laws. A law without spread has no density."""
        return finish(self._inverting(scores))

    def _inverting(self, scores: ArrayLike) -> Work[Quantiles]:
        shape, size = np.broadcast_shapes(self.rms.shape, np.shape(scores)), self.variances.shape[-1]
        variances, squared_means = (
            np.broadcast_to(each, (*shape, size)).reshape(-1, size)
            for each in (self.variances, self.squared_means)
        )
        scores, rms = (np.broadcast_to(np.asarray(each), shape).ravel() for each in (scores, self.rms))
        found, largest = np.array([rms, np.full_like(rms, np.nan), rms]), variances.max(axis=1)
        (random,) = np.nonzero(np.sqrt(largest) > 1e-17 * rms)
        chunk = max(1, TERMS_PER_CHUNK // size)
        for begin in range(0, len(random), chunk):
            rows = random[begin : begin + chunk]
            unit = largest[rows, None]
            points = invert(variances[rows] / unit, squared_means[rows] / unit, scores[rows])
            found[:, rows] = points * np.sqrt(unit.T) ** [[1], [-1], [1]]
            yield Progress("Finding quantiles", begin / len(random))
        return Quantiles(*found.reshape(3, *shape))

    @property
    def _offset(self) -> Array:
        return np.sqrt(self.squared_means.sum(axis=-1))

    def _with_axis(self) -> "Law":
        return Law(self.variances[..., None, :], self.squared_means[..., None, :])


def entropic_risk(values: Array, log_weights: Array, level: float) -> float:
    """The EVaR of a discrete law: the least (K(t) + surprise)/t, where K is its cumulant function.

    That falls for as long as t·K′(t) − K(t) is below the surprise. The weights need not sum to 1.
    """
    if not values.min() < values.max() < math.inf:
        return float(values.max())
    weights = np.exp(log_weights - log_weights.max())
    log_weights, weights = (
        log_weights - (log_weights.max() + math.log(weights.sum())),
        weights / weights.sum(),
    )
    mean, unit = weights @ values, values.max() - values.min()
    centred, surprise = (values - mean) / unit, -math.log1p(-level)
    squares = centred * centred

    # Newton's method in log t, from where a Gaussian law would end, and inside a bracket.
    low, high = -16.0, 24.0
    log_t = min(max(math.log(2 * surprise / max(weights @ squares, 1e-300)) / 2, low), high)
    while True:
        tilted = (t := math.exp(log_t)) * centred + log_weights
        peak = tilted.max()
        total = np.exp(np.subtract(tilted, peak, out=tilted), out=tilted).sum()
        height, slope = peak + math.log(total), tilted @ centred / total
        gain, rise = t * slope - height, t * t * (tilted @ squares / total - slope**2)
        low, high = (log_t, high) if gain < surprise else (low, log_t)
        move = math.log(surprise / gain) * gain / rise if min(gain, rise) > 1e-300 else math.inf
        if min(abs(move), high - low) < 1e-5:
            return float(min(mean + unit * (height + surprise) / t, values.max()))
        log_t = log_t + move if abs(move) < (high - low) / 2 else (low + high) / 2

"""The exact law of the distance D = |z| under Gaussian noise, at an iteration or in the long run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array
from .games import LinearProblem
from .inversion import Points, invert
from .method import Method
from .probing import LinearStep, pieces, probe
from .propagation import OVERFLOW, moments
from .stationary import lyapunov, radius_and_variance

TERMS_PER_CHUNK = 2**10
ENTRIES_PER_CHUNK = 2**18
_U = np.arange(-1.16, 3, 0.04)
SCORES = 6 * np.sinh(_U)
"""Normal scores for integrating over a whole law. EVaR can draw on levels as far out as Φ(60)."""
LOG_WEIGHTS = np.log(np.cosh(_U)) - SCORES**2 / 2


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
        from scipy.special import ndtri

        return self.at_scores(ndtri(level)).quantile

    def cvar(self, level: float) -> Array:
        from scipy.special import ndtri

        if level >= 0.5:
            return self.at_scores(ndtri(level)).mean_above
        # The mean of the quantiles up to the median, and of all that lies beyond it.
        nodes, weights = np.polynomial.legendre.leggauss(32)
        half_range = -math.log(2 * level) / 2
        levels = 0.5 * np.exp(half_range * (nodes - 1))
        below = half_range * self._with_axis().quantile(levels) @ (weights * levels)
        return (below + self.cvar(0.5) / 2) / (1 - level)

    def evar(self, level: float) -> Array:
        quantiles = self._with_axis().at_scores(SCORES).quantile
        return np.apply_along_axis(entropic_risk, -1, quantiles, LOG_WEIGHTS, level)

    def at_scores(self, scores: ArrayLike) -> Points:
        """At the levels Φ(score), which broadcast with the laws. A law without spread has no density."""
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
        return Points(*found.reshape(3, *shape))

    @property
    def _offset(self) -> Array:
        return np.sqrt(self.squared_means.sum(axis=-1))

    def _with_axis(self) -> "Law":
        return Law(self.variances[..., None, :], self.squared_means[..., None, :])


def entropic_risk(values: Array, log_weights: Array, level: float) -> float:
    """The EVaR of a discrete law. The weights need not sum to 1."""
    from scipy.optimize import minimize_scalar

    if not values.min() < values.max() < math.inf:
        return float(values.max())
    log_weights = log_weights - np.logaddexp.reduce(log_weights)
    mean = np.exp(log_weights) @ values
    unit = values.max() - values.min()
    centred, surprise = (values - mean) / unit, -math.log1p(-level)

    def chernoff(log_t: float) -> float:
        exponents = math.exp(log_t) * centred + log_weights
        peak = exponents.max()
        return (peak + math.log(np.exp(exponents - peak).sum()) + surprise) / math.exp(log_t)

    least = minimize_scalar(chernoff, bounds=(-16, 24), method="bounded").fun
    return float(min(mean + unit * least, values.max()))


def distance_law(
    game: LinearProblem, method: Method, noise: float, start: Array, iterations: Sequence[int | None]
) -> Law:
    """Laws in the shape (iterations, *grid), for a method that is known to be linear. None is the long run."""
    count, size = math.prod(method.grid_shape), sum(game.sizes)
    terms = np.empty((2, len(iterations), count, size))
    column = 0
    for piece in pieces(game, method):
        order = sum(piece.problem.sizes)
        columns, chunk = slice(column, column + piece.copies * order), ENTRIES_PER_CHUNK // (size * order) + 1
        column = columns.stop
        timed = any(iteration is not None for iteration in iterations)
        local_start = piece.basis() @ start if timed else start  # the long run needs no singular vectors
        for begin in range(0, count, chunk):
            points = slice(begin, begin + chunk)
            some = method.select(points)
            later = probe(piece, some)
            first = probe(piece, some, first=True) if timed else later
            for row, iteration in enumerate(iterations):
                with np.errstate(all="ignore"):
                    if iteration is None:
                        mean, covariance = _long_run(later, noise)
                    else:
                        mean, covariance = moments(first, later, local_start, iteration, noise)
                    terms[:, row, points, columns] = _principal(mean, covariance)
    return Law(*terms.reshape(2, len(iterations), *method.grid_shape, size))


def _long_run(step: LinearStep, noise: float) -> tuple[Array, Array]:
    stable = np.isfinite(radius_and_variance(step)[1])
    covariance = np.full((*stable.shape, step.size, step.size), np.inf)
    covariance[stable] = lyapunov(step.A[stable], noise * step.B[stable])[:, : step.size, : step.size]
    return np.zeros(covariance.shape[:-1]), covariance


def _principal(mean: Array, covariance: Array) -> Array:
    """From (copies, points, size) and its covariance, variances and squared means in (2, points, ·)."""
    finite = np.square(mean).sum(axis=-1) + np.abs(covariance).max(axis=(-2, -1)) <= OVERFLOW**2
    terms = np.full((2, *mean.shape), np.inf)
    variances, axes = np.linalg.eigh(covariance[finite])
    terms[:, finite] = np.maximum(variances, 0), np.square(mean[finite][:, None] @ axes)[:, 0]
    return terms.swapaxes(1, 2).reshape(2, mean.shape[1], -1)

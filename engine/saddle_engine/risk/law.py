"""The exact law of the distance D = |z| under Gaussian noise, at an iteration or in the long run."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.method import Method
from ..exact.probing import pieces, probe
from ..exact.propagation import OVERFLOW, moments
from ..exact.stationary import lyapunov, radius_and_variance
from ..games.linear import LinearProblem, Piece
from .inversion import Points, invert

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
    game: LinearProblem, method: Method, noise: float, start: ArrayLike, iterations: ArrayLike | None
) -> Law:
    """In the shape (*iterations, *grid), for a method that is known to be linear. None is the long run."""
    shape = () if iterations is None else np.shape(iterations)
    times, count, size = math.prod(shape), math.prod(method.grid_shape), sum(game.sizes)
    found = []
    for piece in pieces(game, method):
        chunk = 1 + ENTRIES_PER_CHUNK // (times * size * sum(piece.problem.sizes))
        chunks = (method.select(slice(begin, begin + chunk)) for begin in range(0, count, chunk))
        with np.errstate(all="ignore"):
            terms = [_principal(*_moments(piece, some, noise, start, iterations)) for some in chunks]
        found.append(np.concatenate(terms, axis=2))
    return Law(*np.concatenate(found, axis=3).reshape(2, *shape, *method.grid_shape, size))


def _moments(
    piece: Piece, method: Method, noise: float, start: ArrayLike, iterations: ArrayLike | None
) -> tuple[Array, Array]:
    step = probe(piece, method)
    if iterations is not None:
        first = probe(piece, method, first=True)
        return moments(first, step, piece.basis() @ np.asarray(start), np.ravel(iterations), noise)
    stable, size = np.isfinite(radius_and_variance(step)[1]), step.size
    covariance = np.full((1, *stable.shape, size, size), np.inf)
    covariance[0, stable] = lyapunov(step.A[stable], noise * step.B[stable])[:, :size, :size]
    return np.zeros(covariance.shape[:-1]), covariance


def _principal(mean: Array, covariance: Array) -> Array:
    """From moments by iteration, copy and grid point, the two halves of a `Law` by iteration and point."""
    finite = np.square(mean).sum(axis=-1) + np.abs(covariance).max(axis=(-2, -1)) <= OVERFLOW**2
    terms = np.full((2, *mean.shape), np.inf)
    variances, axes = np.linalg.eigh(covariance[finite])
    terms[:, finite] = np.maximum(variances, 0), np.square(mean[finite][:, None] @ axes)[:, 0]
    return terms.swapaxes(2, 3).reshape(2, len(mean), mean.shape[2], -1)

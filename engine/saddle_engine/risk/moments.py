"""A linear method's mean and covariance, as the law of its distance."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.method import Method
from ..core.status import OVERFLOW
from ..exact.probing import pieces, probe
from ..exact.propagation import moments
from ..exact.stationary import lyapunov, radius_and_variance
from ..games.linear import LinearProblem, Piece
from .law import Law

ENTRIES_PER_CHUNK = 2**18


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

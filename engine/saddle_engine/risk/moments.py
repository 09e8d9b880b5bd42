"""A linear method's mean and covariance, as the law of its distance."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.method import Method
from ..core.status import MARGIN, OVERFLOW
from ..core.work import Progress, Work
from ..exact.evolution import Evolution
from ..exact.linearity import pieces
from ..exact.propagation import moments
from ..exact.stationary import lyapunov, radius_and_variance
from ..exact.systems import first_step, later_step
from ..games.linear import LinearProblem, Piece
from .law import Law

FOLLOWING = "Following the exact law"
ENTRIES_PER_CHUNK = 2**18
WIDEST_ORBIT = 1e6
"""Modes this much larger than the state that they add up to belong to a repeated eigenvalue, and drift."""


def distance_law(
    game: LinearProblem, method: Method, noise: float, start: ArrayLike, iterations: ArrayLike | None
) -> Work[Law]:
    """In the shape (*iterations, *grid), for a method that is known to be linear. None is the long run."""
    shape = () if iterations is None else np.shape(iterations)
    times, count, size = math.prod(shape), math.prod(method.grid_shape), sum(game.sizes)
    found = []
    for piece in pieces(game, method):
        chunk = 1 + ENTRIES_PER_CHUNK // (times * size * sum(piece.problem.sizes))
        terms = []
        for begin in range(0, count, chunk):
            some = method.select(slice(begin, begin + chunk))
            with np.errstate(all="ignore"):
                terms.append(_principal(*_moments(piece, some, noise, start, iterations)))
            yield Progress(FOLLOWING, begin / count)
        found.append(np.concatenate(terms, axis=2))
    return Law(*np.concatenate(found, axis=3).reshape(2, *shape, *method.grid_shape, -1))


def varying_law(
    game: LinearProblem, method: Method, noise: float, start: ArrayLike, iterations: ArrayLike
) -> Work[Law]:
    """`distance_law` for a method that keeps count. Raises `NotExact` if a step is not linear."""
    times, count, found = np.ravel(iterations), math.prod(method.grid_shape), []
    for piece in pieces(game, method):
        terms = []
        for point in range(count):
            run = Evolution(
                piece, method.select(point), piece.basis() @ np.asarray(start), times.max(), noise
            )
            with np.errstate(all="ignore"):
                mean, covariance = run.moments(times)
                terms.append(_principal(mean[:, :, None], covariance[:, :, None]))
            yield Progress(FOLLOWING, point / count)
        found.append(np.concatenate(terms, axis=2))
    return Law(*np.concatenate(found, axis=3).reshape(2, *np.shape(iterations), *method.grid_shape, -1))


def _moments(
    piece: Piece, method: Method, noise: float, start: ArrayLike, iterations: ArrayLike | None
) -> tuple[Array, Array]:
    step = later_step(piece, method)
    if iterations is not None:
        first = first_step(piece, method)
        return moments(first, step, piece.basis() @ np.asarray(start), np.ravel(iterations), noise)
    radius, size = radius_and_variance(step, with_variance=False)[0], step.size
    stable = radius < 1 - MARGIN
    mean, covariance = np.zeros((1, *stable.shape, size)), np.zeros((1, *stable.shape, size, size))
    settled = lyapunov(step.A[stable], noise * step.B[stable], radius[stable].max(initial=0))
    covariance[0, stable] = settled[:, :size, :size]
    if noise:
        covariance[0, ~stable] = np.inf
    elif not stable.all():
        states = first_step(piece, method).A @ (piece.basis() @ np.asarray(start))[:, None, :, None]
        orbits = zip(step.A[~stable], states[~stable, :, 0], strict=True)
        mean[0, ~stable, 0] = [_farthest(A, state, size) for A, state in orbits]
    return mean, covariance


def _farthest(A: Array, state: Array, size: int) -> float:
    """How far out a noiseless run keeps swinging: the long semi-axes of the ellipses that last, added up."""
    if not state.any():
        return 0.0
    if not (np.isfinite(A).all() and np.isfinite(state).all()):
        return math.inf
    values, vectors = np.linalg.eig(A)
    units = np.maximum(abs(vectors).max(axis=1), 1e-300)
    weights = np.linalg.lstsq(vectors / units[:, None], state / units)[0]
    equal = abs(values[:, None] - values) < 1e-10
    modes = (vectors * weights)[:size] @ equal
    lengths = np.sqrt((np.square(abs(modes)).sum(axis=0) + abs(np.square(modes).sum(axis=0))) / 2)
    lengths /= equal.sum(axis=0)
    near = np.linalg.norm(state[:size]) + np.linalg.norm((A @ state)[:size])
    grows = (lengths[abs(values) > 1 + MARGIN] > 1e-13 * near).any()
    # Eigenvectors that coincide cannot add up to the state, and the rest of it drifts.
    left_over = abs((vectors @ weights - state) / units).max() > 1e-6 * abs(state / units).max()
    lasting = lengths[abs(values) >= 1 - MARGIN].sum()
    return math.inf if grows or left_over or lasting > WIDEST_ORBIT * near else float(lasting)


def _principal(mean: Array, covariance: Array) -> Array:
    """From moments by iteration, copy and grid point, the two halves of a `Law` by iteration and point."""
    finite = np.square(mean).sum(axis=-1) + np.abs(covariance).max(axis=(-2, -1)) <= OVERFLOW**2
    terms = np.full((2, *mean.shape), np.inf)
    variances, axes = np.linalg.eigh(covariance[finite])
    terms[:, finite] = np.maximum(variances, 0), np.square(mean[finite][:, None] @ axes)[:, 0]
    return terms.swapaxes(2, 3).reshape(2, len(mean), mean.shape[2], -1)

"""Follow a linear system through time by doubling: log₂(steps) array operations, not one per step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import Draw
from ..core.status import overflowed
from ..games.linear import Piece
from .probing import LinearStep
from .systems import first_step, later_step

ENTRIES_PER_CHUNK = 2**21


@dataclass(frozen=True, eq=False)
class SteadyEvolution:
    """`Evolution`, for a method whose later steps are all alike."""

    piece: Piece
    method: Method
    start: Array
    steps: int
    noise: float

    def mean_squares(self) -> Array:
        return mean_squares(*self._matrices, self.start, self.steps, self.noise)

    def window_variance(self, window: int, unit: float) -> float:
        return window_variance(*self._matrices, self.start / unit, self.steps, self.noise / unit, window)

    @cached_property
    def _matrices(self) -> tuple[LinearStep, LinearStep]:
        return first_step(self.piece, self.method), later_step(self.piece, self.method)


def mark_overflow(distance: Array) -> Array:
    """Infinite from the first overflow on, along the last axis. Works in place."""
    if overflowed(distance.max()):
        distance[np.logical_or.accumulate(overflowed(distance), axis=-1)] = np.inf
    return distance


def _squarings(A: Array, count: int) -> Iterator[tuple[int, Array]]:
    """(k, Aᵏ) for the powers of two below `count`."""
    reach = 1
    while reach < count:
        if not math.isfinite(np.vdot(A, A)):
            A = np.nan_to_num(A)  # an overflowed power must still take 0 to 0
        yield reach, A
        A, reach = A @ A, 2 * reach


def orbit(A: Array, vectors: Array, count: int) -> Array:
    """Aᵏ·vectors for k < count. Stacks (..., d, d) and (..., d, c) give (..., d, count, c)."""
    columns = vectors.shape[-1]
    images = np.empty((*vectors.shape[:-1], count * columns))
    images[..., :columns] = vectors
    for reach, power in _squarings(A, count):
        new = images[..., reach * columns : 2 * reach * columns]
        new[...] = power @ images[..., : new.shape[-1]]
    return images.reshape(*vectors.shape[:-1], count, columns)


def noisy_paths(
    first: LinearStep, later: LinearStep, start: Array, steps: int, runs: int, noise: float, draw: Draw
) -> Array:
    """z in shape (runs, steps + 1, size), using the draws in the order that a stepped run does."""
    A0, B0, A, B = first.A[0, 0], first.B[0, 0], later.A[0, 0], later.B[0, 0]
    states = np.empty((runs, steps + 1, len(A)))
    states[:, 0, : len(start)] = start
    moved = states[:, 1:]
    moved[:, :1] = (A0 @ start + noise * draw((B0.shape[1], runs)).T @ B0.T)[:, None]
    moved[:, 1:] = noise * draw((max(steps - 1, 0), B.shape[1], runs)).transpose(2, 0, 1) @ B.T
    for reach, power in _squarings(A, steps):
        moved[:, reach:] += moved[:, :-reach] @ power.T
    return states[..., : len(start)]


def mean_squares(first: LinearStep, later: LinearStep, start: Array, steps: int, noise: float) -> Array:
    """E|zₖ|² for k = 1 … steps, summed over a piece's copies. `start` is (copies, size)."""
    A, B = later.A[:, 0], noise * later.B[:, 0]
    vectors = np.concatenate([first.A[:, 0] @ start[..., None], noise * first.B[:, 0], B], axis=-1)
    from_first = vectors.shape[-1] - B.shape[-1]
    chunk = max(1, ENTRIES_PER_CHUNK // vectors.size)
    squares = np.empty((steps, vectors.shape[-1]))
    for begin in range(0, steps, chunk):
        images = orbit(A, vectors, min(chunk, steps - begin))
        squares[begin : begin + chunk] = np.square(images[:, : later.size]).sum(axis=(0, 1))
        vectors = A @ images[:, :, -1]
    total = squares[:, :from_first].sum(axis=1)
    total[1:] += np.cumsum(squares[:-1, from_first:].sum(axis=1))
    return total


def moments(
    first: LinearStep, later: LinearStep, start: Array, iterations: np.ndarray, noise: float
) -> tuple[Array, Array]:
    """The mean and covariance of z, by iteration, copy and grid point. `start` is (copies, size)."""
    size, early, kicks = later.size, noise * first.B, noise * later.B
    mean, covariance = (
        np.repeat(each[None], len(iterations), axis=0)
        for each in (first.A @ start[:, None, :, None], early @ early.mT)
    )
    added = kicks @ kicks.mT  # the covariance that `reach` steps add
    for reach, power in _squarings(np.ascontiguousarray(later.A), iterations.max()):
        jumps = ((iterations - 1) & reach) > 0
        mean[jumps], covariance[jumps] = power @ mean[jumps], power @ covariance[jumps] @ power.mT + added
        added = added + power @ added @ power.mT
    mean, covariance = mean[..., :size, 0], covariance[..., :size, :size]
    mean[iterations == 0], covariance[iterations == 0] = start[:, None, :size], 0
    return mean, covariance


def window_variance(
    first: LinearStep, later: LinearStep, start: Array, steps: int, noise: float, window: int
) -> float:
    """The variance of Σ|zₖ|² over the last `window` iterations, under Gaussian noise.

    It is 2Σₖₗ|Cₖₗ|² + 4Σₖₗ mₖᵀCₖₗmₗ for means m and cross-covariances C. Since Cₖ₊ⱼ,ₖ comes from Aʲ and
    the covariance at k, the sums over j collapse into one running Gramian.
    """
    A, size = later.A[:, 0], later.size
    powers = np.moveaxis(orbit(A, np.broadcast_to(np.eye(A.shape[-1]), A.shape), steps), -2, 0)
    powers = np.ascontiguousarray(powers)
    recent = powers[-window:]
    mean = recent @ (first.A[:, 0] @ start[..., None])
    early, kicks = recent @ (noise * first.B[:, 0]), powers[:-1] @ (noise * later.B[:, 0])
    # Each iteration's covariance of s with z.
    cross = early @ early[..., :size, :].mT
    accumulated = np.cumsum(kicks @ kicks[..., :size, :].mT, axis=0)[-window:]
    cross[window - len(accumulated) :] += accumulated
    seen = powers[:window, :, :size]
    gramian = np.cumsum(seen.mT @ seen, axis=0)[::-1]
    weight = 2 * gramian - seen[0].mT @ seen[0]  # both orders of k and l, the diagonal once
    weighted = weight @ cross
    return float(2 * np.vdot(cross, weighted) + 4 * np.vdot(mean, weighted @ mean[..., :size, :]))

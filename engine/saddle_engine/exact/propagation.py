"""Follow a linear system through time by doubling: log₂(steps) array operations, not one per step."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import Draw
from ..core.status import overflowed
from ..games.linear import Piece
from .powers import orbit, squarings
from .probing import LinearStep
from .spread import window_variance
from .systems import first_step, later_step

MOST_DOUBLED_SIZE = 32
"""Of z. Doubling saves calls at the price of arithmetic, so a larger run takes a product for each step."""
ENTRIES_PER_CHUNK = 2**19
MOST_LISTED_ENTRIES = 2**16
"""Steps × entries of the vectors that are followed. Past it, the noise is followed in leaps."""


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
    if len(start) > MOST_DOUBLED_SIZE:
        for before, after in pairwise(moved.swapaxes(0, 1)):
            after += before @ A.T
    else:
        for reach, power in squarings(A, steps):
            moved[:, reach:] += moved[:, :-reach] @ power.T
    return states[..., : len(start)]


def mean_squares(first: LinearStep, later: LinearStep, start: Array, steps: int, noise: float) -> Array:
    """E|zₖ|² for k = 1 … steps, summed over a piece's copies. `start` is (copies, size)."""
    A, size = later.A[:, 0], later.size
    mean, early, kicks = first.A[:, 0] @ start[..., None], noise * first.B[:, 0], noise * later.B[:, 0]
    if noise and steps * (early.size + kicks.size) > MOST_LISTED_ENTRIES:
        total, added = _squares_in_leaps(A, size, [early, kicks], steps)
        total += _squares(A, size, mean, steps)[:, 0]
    else:
        squares = _squares(A, size, np.concatenate([mean, early, kicks], -1) if noise else mean, steps)
        from_first = 1 + early.shape[-1]
        total, added = squares[:, :from_first].sum(axis=1), squares[:, from_first:].sum(axis=1)
    total[1:] += added[:-1].cumsum()
    return total


def _squares(A: Array, size: int, vectors: Array, count: int) -> Array:
    """|z|² of each column of Aᵏ·vectors, for k < count."""
    chunk = max(1, ENTRIES_PER_CHUNK // vectors.size)
    squares = np.empty((count, vectors.shape[-1]))
    for begin in range(0, count, chunk):
        images = orbit(A, vectors, min(chunk, count - begin))
        squares[begin : begin + chunk] = np.square(images[:, :size]).sum(axis=(0, 1))
        vectors = A @ images[:, :, -1]
    return squares


def _squares_in_leaps(A: Array, size: int, blocks: list[Array], count: int) -> Array:
    """The same, summed over each block's columns. It takes about √count products of matrices, not count.

    With E picking z out of s, |EAʲV|² is the inner product of (EAʲ)ᵀEAʲ with VVᵀ, and V moves on in leaps.
    """
    *_, (length, leap) = squarings(A, 2 + min(math.isqrt(count), ENTRIES_PER_CHUNK // A.size))
    picked = np.eye(A.shape[-1], size)[None].repeat(len(A), 0)
    seen = orbit(A.mT, picked, length).transpose(2, 0, 1, 3)
    gramians = (seen @ seen.mT).reshape(length, -1)
    found = []
    for _ in range(0, count, length):
        found.append([gramians @ (block @ block.mT).ravel() for block in blocks])
        blocks = [leap @ block for block in blocks]
    return np.hstack(found)[:, :count]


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
    for reach, power in squarings(np.ascontiguousarray(later.A), iterations.max()):
        jumps = ((iterations - 1) & reach) > 0
        mean[jumps], covariance[jumps] = power @ mean[jumps], power @ covariance[jumps] @ power.mT + added
        added = added + power @ added @ power.mT
    mean, covariance = mean[..., :size, 0], covariance[..., :size, :size]
    mean[iterations == 0], covariance[iterations == 0] = start[:, None, :size], 0
    return mean, covariance

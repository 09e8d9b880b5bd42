"""The few numerical routines that NumPy lacks. SciPy has them, but a browser has no SciPy."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from .arguments import Array

ERFCX_TERMS = 40
ERFCX_SCALE = math.sqrt(ERFCX_TERMS / math.sqrt(2))
BLOCK = 48
"""Rows that Cholesky's factorisation and solve take at once."""


def loss(margins: Array) -> Array:
    """The logistic loss, log(1 + exp(−margin))."""
    return np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)


def doubt(margins: Array) -> Array:
    """The probability that a logistic model gives to the wrong label: minus the loss's slope."""
    return 1 / (1 + np.exp(np.minimum(margins, 700)))  # exp overflows at 710


def erfcx(z: np.ndarray) -> np.ndarray:
    """exp(z²)·erfc(z), for z with a real part of 0 or more, by Weideman's series in (L − z)/(L + z)."""
    inverse = 1 / (ERFCX_SCALE + z)
    ratio, series = (ERFCX_SCALE - z) * inverse, np.zeros_like(inverse)
    for coefficient in _erfcx_coefficients():
        series *= ratio
        series += coefficient
    return (2 * series * inverse + 1 / math.sqrt(math.pi)) * inverse


@cache
def _erfcx_coefficients() -> list[float]:
    """Highest first: the Fourier coefficients of (L² + t²)·exp(−t²) in θ, where t = L·tan(θ/2)."""
    t = ERFCX_SCALE * np.tan(np.pi * np.fft.fftfreq(4 * ERFCX_TERMS))
    samples = (ERFCX_SCALE**2 + t**2) * np.exp(-(t**2))
    return np.fft.rfft(samples, norm="forward").real[ERFCX_TERMS:0:-1].tolist()


def log_normal_tail(scores: Array) -> Array:
    """log Φ(−|score|), however far out."""
    return np.log(erfcx(np.abs(scores) / math.sqrt(2)) / 2) - scores**2 / 2


def bisect(holds: Callable[[float], bool], low: float, high: float, *, tolerance: float = 0.0) -> float:
    """The last point at which a condition holds, or `low` if there is none. It must hold before that too."""
    while high - low > tolerance and low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def cholesky(matrix: Array) -> Array:
    """The lower L with LLᵀ = matrix, or `LinAlgError` if that is not positive definite.

    NumPy's own copies a large matrix back and forth, and takes 1.6 times as long as this does by blocks.
    """
    lower = np.zeros(matrix.shape)
    for first in range(0, len(matrix), BLOCK):
        block = slice(first, first + BLOCK)
        rest = matrix[first:, block] - lower[first:, :first] @ lower[block, :first].T
        lower[block, block] = corner = np.linalg.cholesky(rest[:BLOCK])
        if len(rest) > BLOCK:
            lower[block.stop :, block] = rest[BLOCK:] @ np.linalg.inv(corner).T
    return lower


def cholesky_solve(lower: Array, vector: Array) -> Array:
    """The x with LLᵀx = vector. NumPy has no triangular solve, and its general one would factor L again."""
    x = vector.astype(float)
    blocks = [slice(first, first + BLOCK) for first in range(0, len(x), BLOCK)]
    for rows in blocks:
        x[rows] = np.linalg.solve(lower[rows, rows], x[rows] - lower[rows, : rows.start] @ x[: rows.start])
    for rows in reversed(blocks):
        x[rows] = np.linalg.solve(lower[rows, rows].T, x[rows] - x[rows.stop :] @ lower[rows.stop :, rows])
    return x


def nonnegative_least_squares(matrix: Array, target: Array) -> Array:
    """The x ≥ 0 with the least |matrix·x − target|, by Lawson and Hanson's active set.

    Each round frees the coordinate that most wants to rise, and solves for the free ones.
    """
    x = np.zeros(matrix.shape[1])
    lengths = np.linalg.norm(matrix, axis=0)
    lengths[lengths == 0] = 1
    columns, misfit = matrix / lengths, target
    span = _Span(columns)
    while True:
        pulls = np.where(span.free, 0, misfit @ columns)
        if pulls.max() <= 0 or not span.add(int(pulls.argmax())):
            break
        better = _fit_free(span, target, x)
        left = target - columns @ better
        if left @ left >= misfit @ misfit:  # the pull was rounding
            break
        x, misfit = better, left
    return x / lengths


class _Span:
    """Orthonormal rows that span the free columns, each with its recipe: the mix of columns that makes it."""

    def __init__(self, columns: Array) -> None:
        self.columns, self.free = columns, np.zeros(columns.shape[1], bool)
        self._rows, self._rank = np.empty((min(columns.shape), sum(columns.shape))), 0

    def add(self, index: int) -> bool:
        """Unless that column lies in the span already."""
        size, rows = len(self.columns), self._rows[: self._rank]
        row = np.zeros(rows.shape[1])
        row[:size], row[size + index] = self.columns[:, index], 1
        for _ in range(2):  # once leaves rounding behind
            row -= rows[:, :size] @ row[:size] @ rows
        if (length := math.sqrt(row[:size] @ row[:size])) < 1e-14 or self._rank == len(self._rows):
            return False
        self._rows[self._rank], self.free[index] = row / length, True
        self._rank += 1
        return True

    def remove(self, index: int) -> None:
        """A reflection leaves that column in the last row's recipe alone."""
        rows, place = self._rows[: self._rank], len(self.columns) + index
        normal = rows[:, place].copy()
        normal[-1] += math.copysign(math.sqrt(normal @ normal), normal[-1])
        rows -= np.outer(normal, 2 / (normal @ normal) * normal @ rows)
        rows[:, place], self.free[index] = 0, False
        self._rank -= 1

    def fit(self, target: Array) -> Array:
        rows = self._rows[: self._rank]
        return rows[:, : len(target)] @ target @ rows[:, len(target) :]


def _fit_free(span: _Span, target: Array, x: Array) -> Array:
    """Goes from x towards the fit of the free coordinates, and fixes each that reaches 0 on the way."""
    while True:
        fit = span.fit(target)
        (negative,) = np.nonzero(fit < 0)
        if not negative.size:
            return fit
        shares = x[negative] / (x - fit)[negative]
        x = np.maximum(x + shares.min() * (fit - x), 0)
        span.remove(negative[shares.argmin()])

"""Follow a linear system whose matrices change, by merging steps in pairs: log₂(steps) array operations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import Draw
from ..core.work import Progress, Work, in_slices
from ..games.linear import Piece
from .powers import finite
from .varying import Stretch, stretches

MOST_KEPT_ENTRIES = 2**20
T = TypeVar("T")


class _Scan:
    """A's steps, then those merged in twos, in fours and so on."""

    def __init__(self, A: Array) -> None:
        self.levels = [A]
        while len(A) > 1:
            A = finite(A[1::2] @ A[:-1:2])
            self.levels.append(A)

    def vectors(self, first: Array, added: Array) -> Array:
        """s after each step of s⁺ = As + added. It is written over `added`."""
        return self._run(np.matmul, first, added)

    def matrices(self, first: Array, added: Array) -> Array:
        """The same for X⁺ = AXAᵀ + added."""
        # Laying Aᵀ out afresh makes a product of small matrices several times faster.
        return self._run(lambda A, X: A @ X @ np.ascontiguousarray(A.mT), first, added)

    def _run(self, apply: Callable[[Array, Array], Array], first: Array, found: Array) -> Array:
        """Going up the levels, a merged step gathers what its halves add. Going down fills the gaps."""
        found[0] += apply(self.levels[0][0], first)
        rows = [found[2**level - 1 :: 2**level] for level in range(len(self.levels) - 1)]
        pairs = list(zip(self.levels, rows, strict=False))
        for A, each in pairs:
            each[1::2] += apply(A[1::2], each[:-1:2])
        for A, each in reversed(pairs):
            each[2::2] += apply(A[2::2], each[1:-1:2])
        return found


@dataclass(frozen=True)
class _Moments:
    """After each step of a stretch, by step and copy."""

    iterations: np.ndarray
    scan: _Scan
    mean: Array
    covariance: Array


@dataclass(frozen=True, eq=False)
class Evolution:
    """A method that keeps count, on one piece of a game. Reading it raises `NotExact` if it is not linear."""

    piece: Piece
    method: Method
    start: Array
    """(copies, size), in the piece's basis."""
    steps: int
    noise: float
    _kept_steps: list[tuple[Stretch, _Scan]] = field(default_factory=list, repr=False)
    _kept_moments: list[_Moments] = field(default_factory=list, repr=False)

    def inside(self, method: Method) -> "Evolution":
        """Of the method whose whole state is this one's memory, as an average's is. It is not read again."""
        size = self.start.shape[-1]
        steps: list[tuple[Stretch, _Scan]] = []
        for stretch, _ in self._kept_steps:
            A = stretch.A[..., size:, size:].copy()
            if not steps:  # the first step finds its start in z
                A[..., :size] = stretch.A[..., size:, :size]
            steps.append((Stretch(A, stretch.B[..., size:, :].copy(), stretch.gradients), _Scan(A)))
        return Evolution(self.piece, method, self.start, self.steps, self.noise, steps)

    @property
    def size(self) -> int:
        """How many leading entries of the state add to the distance."""
        return self.start.shape[-1] - self.piece.along_saddles

    def mean_squares(self) -> Array:
        """E|zₖ|² for k = 1 … steps, summed over the copies."""
        z, found = slice(self.size), [np.empty(0)]
        for each in self._moments():
            mean = each.mean[..., z, 0]
            found.append(
                np.einsum("kci,kci->k", mean, mean) + np.einsum("kcii->k", each.covariance[..., z, z])
            )
        return np.concatenate(found)

    def moments(self, iterations: np.ndarray) -> tuple[Array, Array]:
        """The mean and covariance of z, by iteration and copy."""
        z = slice(self.size)
        mean = np.repeat(self.start[None, :, z], len(iterations), axis=0)
        covariance = np.zeros((*mean.shape, self.size))
        for each in self._moments():
            here = (each.iterations[0] <= iterations) & (iterations <= each.iterations[-1])
            rows = iterations[here] - each.iterations[0]
            mean[here], covariance[here] = each.mean[rows][..., z, 0], each.covariance[rows][..., z, z]
        return mean, covariance

    def window_variance(self, window: int, unit: float) -> float:
        """The variance of Σ|zₖ/unit|² over the last `window` iterations, under Gaussian noise.

        It is 2Σₖₗ|Cₖₗ|² + 4Σₖₗ mₖᵀCₖₗmₗ, and the terms of each k are carried on to every later l as X is.
        """
        z, total, carried = slice(self.size), 0.0, None
        for each in self._moments():
            if not (inside := each.iterations > self.steps - window).any():
                continue
            mean, cross = each.mean[inside] / unit, each.covariance[inside][..., z, :] / unit**2
            terms = np.zeros_like(each.covariance)
            terms[inside] = 2 * cross.mT @ cross + 4 * mean * (mean[..., z, :].mT @ cross)
            sums = each.scan.matrices(np.zeros_like(terms[0]) if carried is None else carried, terms.copy())
            total, carried = total + np.einsum("kcii->", (2 * sums - terms)[..., z, z]), sums[-1]
        return float(total)

    def paths(self, runs: int, draw: Draw) -> tuple[Array, Array]:
        """Of a whole game: z in shape (runs, steps + 1, size), and the gradients used.

        The draws are in a stepped run's order.
        """
        states, gradients = [np.tile(self.start[..., None], (1, 1, 1, runs))], [np.zeros(1)]
        for stretch, scan in self._steps():
            kicks = stretch.B @ (self.noise * draw((len(stretch.B), 1, stretch.B.shape[-1], runs)))
            states.append(scan.vectors(_padded(states[-1][-1], stretch.A), kicks))
            gradients.append(stretch.gradients)
        path = np.concatenate([each[:, 0, : self.start.shape[-1]] for each in states]).transpose(2, 0, 1)
        return path if self.piece.axes is None else path @ self.piece.axes, np.concatenate(gradients)

    def reading(self) -> Work[None]:
        """Reads a short run's steps ahead of their use."""
        if self._is_short and self.steps and not self._kept_steps:
            found: list[tuple[Stretch, _Scan]] = []

            def progress(_: None) -> Progress:
                return Progress("Checking each step", sum(len(each.A) for each, _ in found) / self.steps)

            yield from in_slices(map(found.append, self._read()), progress)
            self._kept_steps[:] = found

    @property
    def _is_short(self) -> bool:
        """A short run's steps and moments are worked out once. A long one's would fill the memory."""
        return self.steps * self.piece.copies * (4 * self.start.shape[-1]) ** 2 <= MOST_KEPT_ENTRIES

    def _steps(self) -> Iterable[tuple[Stretch, _Scan]]:
        return self._kept(self._kept_steps, self._read())

    def _moments(self) -> Iterable[_Moments]:
        return self._kept(self._kept_moments, self._followed())

    def _kept(self, kept: list[T], afresh: Iterator[T]) -> Iterable[T]:
        if self._is_short and not kept:
            kept[:] = afresh
        return kept or afresh

    def _read(self) -> Iterator[tuple[Stretch, _Scan]]:
        """In the piece's own axes."""
        for stretch in stretches(self.piece, self.method, self.steps):
            if (axes := self.piece.axes) is not None:
                turn = np.eye(stretch.A.shape[-1])
                turn[: len(axes), : len(axes)] = axes
                stretch = Stretch(turn @ stretch.A @ turn.T, turn @ stretch.B, stretch.gradients)
            yield stretch, _Scan(stretch.A)

    def _followed(self) -> Iterator[_Moments]:
        done = 0
        for stretch, scan in self._steps():
            A = stretch.A
            if not done:
                mean, covariance = _padded(self.start[..., None], A)[None], np.zeros_like(A)
            mean = scan.vectors(mean[-1], np.zeros((len(A), *mean.shape[1:])))
            covariance = scan.matrices(covariance[-1], _gram(self.noise, stretch.B))
            yield _Moments(done + 1 + np.arange(len(A)), scan, mean, covariance)
            done += len(A)


def _gram(noise: float, B: Array) -> Array:
    """σ²BBᵀ."""
    return np.multiply(noise, B, order="C") @ np.multiply(noise, B.mT, order="C")


def _padded(columns: Array, A: Array) -> Array:
    """With an empty memory after z."""
    state = np.zeros((len(columns), A.shape[-1], columns.shape[-1]))
    state[:, : columns.shape[1]] = columns
    return state

"""The exact rate ρ and robustness J of a method on a quadratic game."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import Array, require_instance
from ..core.columns import Columns, columns_of
from ..core.method import Method, Value
from ..core.status import status_of_rate
from ..core.work import Progress, Work, finish
from ..games.linear import LinearProblem, Piece
from .linearity import is_linear, pieces
from .modes import by_modes, modal_step, splits_by_modes
from .polynomials import LARGEST_ORDER
from .probing import probe
from .stationary import eigenvalues, lyapunov, radius_and_variance
from .systems import later_step

ENTRIES_PER_CHUNK = 2**14
"""Grids are taken in chunks that stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Numbers for one method, or arrays in the shape of its grid of parameters.

    A step that is not linear and time-invariant has the verdict "not exact", and NaN for ρ and J.
    """

    game: LinearProblem = field(repr=False)
    method: Method = field(repr=False)
    rho: Value
    J: Value
    gradients: Value
    """Per iteration."""

    @cached_property
    def verdict(self) -> Any:
        return status_of_rate(self.rho)

    @property
    def rho_per_gradient(self) -> Value:
        return per_gradient(self.rho, self.gradients)

    def columns(self) -> Columns:
        """A row for each point of the grid."""
        figures = {name: getattr(self, name) for name in ("rho", "J", "rho_per_gradient", "verdict")}
        return columns_of(self.method, self.game, **figures)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Of the iteration matrix, along a last axis."""
        flat = self.method.select(slice(None))
        values = [eigenvalues(later_step(piece, flat).A).swapaxes(0, 1) for piece in self._exact_pieces()]
        return np.concatenate([each.reshape(*np.shape(self.rho), -1) for each in values], axis=-1)

    @cached_property
    def covariance(self) -> Array:
        """Of z's offset from the nearest saddle, in the long run and at unit noise, along two last axes.

        It is infinite unless the method converges.
        """
        size = sum(self.game.sizes)
        stable = np.ravel(np.isfinite(self.J))
        slowest = np.ravel(self.rho)[stable].max(initial=0)
        covariance = np.zeros((len(stable), size, size))
        for piece in self._exact_pieces():
            step = later_step(piece, self.method.select(slice(None)))
            A, B = step.A[:, stable].swapaxes(0, 1), step.B[:, stable].swapaxes(0, 1)
            blocks, basis = lyapunov(A, B, slowest), piece.basis()[:, : step.size]
            rows = basis.reshape(-1, size)
            covariance[stable] += rows.T @ (blocks[..., : step.size, : step.size] @ basis).reshape(
                -1, *rows.shape
            )
        covariance[~stable] = np.inf
        return covariance.reshape(*np.shape(self.rho), size, size)

    def ellipse(self, level: float) -> Array:
        """Maps the unit circle to the ellipse that holds this share of a settled run, on a scalar game."""
        variances, axes = np.linalg.eigh(self.covariance)
        return math.sqrt(-2 * math.log1p(-level)) * axes * np.sqrt(np.abs(variances))

    def _exact_pieces(self) -> list[Piece]:
        if np.isnan(self.rho).any():
            raise ValueError(
                f"method {self.method.name} is not linear and time-invariant, so this is not exact"
            )
        return pieces(self.game, self.method)


def analyze(game: LinearProblem, method: Method) -> Analysis:
    """Exact ρ, J and verdict. Parameters given as arrays broadcast to a grid."""
    require_game_and_method(game, method)
    if is_linear(game, method):
        found = finish(rate_and_robustness(game, method))
    else:
        found = tuple(np.full((3, *method.grid_shape), np.nan))
    return Analysis(game, method, *(found if method.grid_shape else map(float, found)))


def rate_and_robustness(
    game: LinearProblem, method: Method, *, with_robustness: bool = True
) -> Work[tuple[Array, Array, Value]]:
    """ρ, J and gradients per iteration of a method that is known to be linear: the searches' inner loop."""
    parts = pieces(game, method)
    if _goes_by_modes(game, parts, method):
        rho, variance, gradients = yield from _over_modes(game, parts, method, with_robustness)
    else:
        rho, variance, gradients = yield from _over_pieces(game, parts, method, with_robustness)
    shape = method.grid_shape
    return rho.reshape(shape), np.sqrt(variance).reshape(shape), gradients.reshape(shape)


def nominal_seconds(game: LinearProblem, method: Method, *, with_robustness: bool = True) -> float:
    """For one ρ and J. It comes from the matrices' size and not from a clock, so all users get the same."""
    method, seconds = method.select(0), 0.0
    if _goes_by_modes(game, parts := pieces(game, method), method):
        order = modal_step(np.ones(1), method).A.shape[-1]
        poles = order * sum(game.sizes)
        if not with_robustness:
            return poles * (2e-8 if order <= 2 else 2e-6)
        return 2e-7 + 1e-8 * poles**2 + 2e-6 * poles * (order > 1)
    for piece in parts:
        order = probe(piece, method).A.shape[-1]
        seconds += piece.copies * (2e-7 if order <= LARGEST_ORDER else 3e-7 * order**2 * max(1, order / 40))
    return seconds


def _goes_by_modes(game: LinearProblem, parts: list[Piece], method: Method) -> bool:
    """Scalar games are quicker still, so modes are for a game that is left whole."""
    return sum(parts[0].problem.sizes) > 2 and splits_by_modes(game, method)


def _over_pieces(game: LinearProblem, parts: list[Piece], method: Method, with_variance: bool) -> Work[Array]:
    rho, variance, gradients = found = np.zeros((3, math.prod(method.grid_shape)))
    gradients[:] = 1
    for piece in parts:
        for points, some in _chunks(
            method, ENTRIES_PER_CHUNK // (piece.copies * sum(piece.problem.sizes) ** 2)
        ):
            step = later_step(piece, some)
            radii, variances = radius_and_variance(step, with_variance=with_variance)
            rho[points] = np.maximum(rho[points], radii.max(axis=0))
            variance[points] += variances.sum(axis=0)
            if all(piece.problem.sizes) == all(game.sizes):  # an uncoupled direction sees one block only
                gradients[points] = step.gradients
            if points.stop < len(rho):
                yield Progress(f"Analysing {method.name}", points.stop / len(rho))
    return found


def _over_modes(game: LinearProblem, parts: list[Piece], method: Method, with_variance: bool) -> Work[Array]:
    rho, variance, gradients = found = np.empty((3, math.prod(method.grid_shape)))
    spectrum = game.spectrum(with_vectors=with_variance)
    for points, some in _chunks(method, ENTRIES_PER_CHUNK // len(spectrum.values)):
        step = modal_step(spectrum.values, some)
        rho[points], variance[points] = by_modes(spectrum, step, with_variance)
        gradients[points] = step.gradients
        if points.stop < len(rho):
            yield Progress(f"Analysing {method.name}", points.stop / len(rho))
    if len(spoilt := np.flatnonzero(np.isnan(variance))):
        found[:, spoilt] = yield from _over_pieces(game, parts, method.select(spoilt), with_variance)
    return found


def _chunks(method: Method, most: int) -> Iterator[tuple[slice, Method]]:
    """The method over each stretch of its flattened grid."""
    count, chunk = math.prod(method.grid_shape), max(1, most)
    for first in range(0, count, chunk):
        points = slice(first, first + chunk)
        yield points, method if len(method.grid_shape) < 2 and count <= chunk else method.select(points)


def per_gradient(rho: Value, gradients: Value) -> Value:
    """A step that uses no gradient at all is charged as one."""
    return rho ** (1 / (gradients + (gradients == 0)))


def require_game_and_method(game: Any, method: Any) -> None:
    require_instance("game", game, LinearProblem, "QuadraticGame(coupling=1, curvature=0.1)")
    require_instance("method", method, Method, "GDA(stepsize=0.1)")

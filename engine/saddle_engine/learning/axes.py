"""SAPD with a stepsize for each of x's own axes, so that correlated features do not slow it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.numerics import bisect
from ..core.oracle import Oracle
from ..methods.steps import SAPD
from ..simulation.stepping import iterate
from .problem import RowProblem, Steepness
from .sapd_plus import SAPDPlus

BLOCK_CELLS = 100_000
"""So many stay in the processor's cache."""
MOST_AXES = 300
STEEPEST_AXES = 32
"""A table with too many axes to find gets this many, and one stepsize for the rest."""
ALLOWANCE = 1.4
"""Rough eigenvalues are too low."""


def along_axes(
    oracle: Oracle, problem: RowProblem, x: Array, y: Array, scale: float
) -> Iterator[tuple[Array, Array]]:
    """As `iterate`, for SAPD or SAPD+ with `scale` times the stepsizes that suit this point."""
    (ridge, mu_y), gamma = problem.curvature, problem.weak_convexity
    steepness = problem.steepness_near(x, y)
    values, axes = (_all_axes if len(x) <= MOST_AXES else _steepest_axes)(steepness)
    values = np.maximum(np.append(values, np.full(len(x), values[0])), 0)
    primal, dual = scale / (values + steepness.everywhere + gamma + ridge), scale / steepness.in_y
    settings = {"stepsize": primal, "dual_stepsize": dual, "momentum": 1 / (1 + dual * mu_y)}
    method = SAPDPlus(**settings, weak_convexity=gamma) if gamma else SAPD(**settings)
    turned: Any = _Turned(oracle, problem, axes)
    return ((turned.out_of(u), y) for u, y in iterate(turned, method, turned.into(x), y))


def _all_axes(steepness: Steepness) -> tuple[Array, Array]:
    """The matrix's eigenvalues, rising, and its eigenvectors."""
    rows, (count, width) = steepness.rows, steepness.rows.shape
    gram, roots, size = np.zeros((width, width)), np.sqrt(steepness.weights / count), BLOCK_CELLS // width
    for first in range(0, count, size):
        block = rows[first : first + size] * roots[first : first + size, None]
        gram += block.T @ block
    return np.linalg.eigh(gram)


def _steepest_axes(steepness: Steepness) -> tuple[Array, Array]:
    """The same for its largest eigenvalues, roughly, by subspace iteration from a fixed draw."""
    rows, weights = steepness.rows, steepness.weights[:, None] / len(steepness.rows)
    mix = np.sqrt(weights) * np.random.default_rng(0).standard_normal((len(rows), STEEPEST_AXES))
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ mix)[0]
        mix = weights * (scores := rows @ basis)
    values, turn = np.linalg.eigh(scores.T @ mix)
    return ALLOWANCE * values, basis @ turn


@dataclass(slots=True)
class _Turned:
    """What SAPD asks of an oracle, where x is its coordinates on the axes and then what they leave of it."""

    oracle: Oracle
    problem: RowProblem
    axes: Array

    def into(self, x: Array) -> Array:
        along = x @ self.axes
        return np.concatenate([along, x - self.axes @ along])

    def out_of(self, u: Array) -> Array:
        count = self.axes.shape[1]
        return self.axes @ u[:count] + u[count:]

    def phi_grad_x(self, u: Array, y: Array) -> Array:
        return self.into(self.oracle.phi_grad_x(self.out_of(u), y))

    def phi_grad_y(self, u: Array, y: Array) -> Array:
        return self.oracle.phi_grad_y(self.out_of(u), y)

    def prox_g(self, y: Array, stepsize: float) -> Array:
        return self.oracle.prox_g(y, stepsize)

    def prox_f(self, u: Array, stepsizes: Array) -> Array:
        """The ball acts as a further ridge: the least that keeps the point inside."""
        ridge, radius = self.problem.curvature[0], self.problem.radius

        def outside(more: float) -> bool:
            return bool(np.linalg.norm(u / (1 + stepsizes * (ridge + more))) > radius)

        more = bisect(outside, 0, float(np.linalg.norm(u / stepsizes)) / radius) if outside(0) else 0
        return u / (1 + stepsizes * (ridge + more))

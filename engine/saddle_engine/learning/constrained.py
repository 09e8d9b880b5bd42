"""A constrained problem as a saddle problem: y holds the price of each constraint."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array
from ..core.numerics import nonnegative_least_squares
from .problem import Constants, LearningProblem


class Lagrangian(LearningProblem):
    """L = ½|x − c|² + yᵀ(Ax − b) with y ≥ 0: the nearest point to the target c that has Ax ≤ b."""

    curvature = (1.0, 0.0)

    def __init__(self, target: ArrayLike, A: ArrayLike, b: ArrayLike) -> None:
        self.target, self.A, self.b = (
            finite_array("target", target),
            finite_array("A", A),
            finite_array("b", b),
        )
        if self.A.ndim != 2 or not self.A.size:
            raise ValueError(f"A must be a matrix with one row per constraint, not of shape {self.A.shape}")
        self.sizes = (self.A.shape[1], self.A.shape[0])
        for name, vector, size in zip(("target", "b"), (self.target, self.b), self.sizes, strict=True):
            if vector.shape != (size,):
                raise ValueError(f"{name} must be {size} numbers to fit A, not of shape {vector.shape}")

    def start(self) -> tuple[Array, Array]:
        return np.zeros(self.sizes[0]), np.zeros(self.sizes[1])

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.A.T @ y

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return ((self.A @ x).T - self.b).T

    def f_grad(self, x: Array) -> Array:
        return (x.T - self.target).T

    def prox_f(self, x: Array, stepsize: Any) -> Array:
        return (x.T + stepsize * self.target).T / (1 + stepsize)

    def project_y(self, y: Array) -> Array:
        return np.maximum(y, 0)

    def constants(self) -> Constants:
        return Constants(lxx=0.0, lyx=float(np.linalg.norm(self.A, 2)), mu_x=1.0, mu_y=0.0)

    def residual(self, x: Array, y: Array) -> Any:
        """Of the Karush–Kuhn–Tucker conditions: forces balance, x is feasible, and slack has no price."""
        errors = [self.f_grad(x) + self.phi_grad_x(x, y), np.minimum(y, -self.phi_grad_y(x, y))]
        return np.linalg.norm(np.concatenate(errors), axis=0)

    def solution(self) -> tuple[Array, Array]:
        """The exact x and multipliers, as the least-distance problem's non-negative least squares."""
        excess = self.phi_grad_y(self.target, self.b)
        unit = max(excess.max(), 1.0)
        system = np.vstack([self.A.T, excess / unit])
        last = np.eye(len(system))[-1]
        weights = nonnegative_least_squares(system, last)
        misfit = np.linalg.norm(system @ weights - last)
        if misfit < 1e-9:
            raise ValueError("A and b leave no feasible point")
        y = unit * weights / misfit**2
        return self.target - self.A.T @ y, y

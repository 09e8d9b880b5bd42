"""The smallest problem that is not convex in x."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array, finite_number
from .problem import Constants, LearningProblem

LEAST_CURVATURE = 1e-100
"""Less counts as none, since b²/μ would overflow."""


class DoubleWell(LearningProblem):
    """L = (x² − 1)²/4 + bxy − μ/2·y², where b is the coupling and μ the curvature."""

    sizes = (1, 1)
    weak_convexity = 1.0

    def __init__(
        self, *, coupling: float = 1.0, curvature: float = 0.3, start: ArrayLike = (1.5, 1.0)
    ) -> None:
        self.coupling = finite_number("coupling", coupling)
        self.curvature = (0.0, finite_number("curvature", curvature, minimum=0))
        self._start = finite_array("start", start)
        if self._start.shape != (2,):
            raise ValueError(f"start must be 2 numbers, x then y, not of shape {self._start.shape}")

    def parameter_columns(self) -> dict[str, float]:
        return {"coupling": self.coupling, "curvature": self.curvature[1]}

    def start(self) -> tuple[Array, Array]:
        return self._start[:1].copy(), self._start[1:].copy()

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return x * (x * x - 1) + self.coupling * y

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.coupling * x

    def constants(self) -> Constants:
        x, y = np.abs(self._start)
        # Further out than this, the well pulls x in harder than y pushes it out.
        reach = max(x, 1 + np.cbrt(abs(self.coupling) * max(y, 1)))
        return Constants(lxx=3 * reach**2 - 1, lyx=abs(self.coupling), mu_x=0.0, mu_y=self.curvature[1])

    @property
    def stiffness(self) -> float:
        """b²/μ, the curvature that y's best reply adds to the well. If infinite, φ is finite at 0 alone."""
        mu = self.curvature[1]
        if not self.coupling:
            return 0.0
        return self.coupling**2 / mu if mu > LEAST_CURVATURE else math.inf

    def objective(self, x: Array) -> Array:
        """φ(x), the maximum of L over y or, where that is not smooth, its Moreau envelope."""
        if math.isinf(self.stiffness):
            return 0.25 + self.weak_convexity * x * x
        return (x * x - 1) ** 2 / 4 + self.stiffness / 2 * x * x

    def residual(self, x: Array, y: Array) -> Any:
        """The size of the objective's slope."""
        slope = 2 * self.weak_convexity if math.isinf(self.stiffness) else x * x - 1 + self.stiffness
        return np.abs(slope * x)[0]

    def solutions(self) -> Array:
        """Each minimiser x of φ with its y, one pair to a row."""
        if self.stiffness >= 1:
            return np.zeros((1, 2))
        x = math.sqrt(1 - self.stiffness)
        return np.outer([-1, 1], [x, self.coupling and self.coupling * x / self.curvature[1]])

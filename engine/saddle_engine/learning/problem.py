"""What a learning problem adds to `Problem`: a start, its constants, and a true measure of progress."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arguments import Array
from ..core.oracle import Problem

Rows = slice | NDArray[np.intp]
ALL = slice(None)


@dataclass(frozen=True, kw_only=True)
class Constants:
    """The Lipschitz constants of Φ's gradient blocks, and the curvatures of f and g."""

    lxx: float
    lyx: float
    lyy: float = 0.0
    mu_x: float
    mu_y: float


class Steepness(NamedTuple):
    """For some β > 0, SAPD's certificate asks for 1/ηx = Lxx + Lyx²/β and 1/ηy = β + 2Lyy.

    The first is a matrix here: the mean of weightᵢ·aᵢaᵢᵀ over the rows aᵢ, plus `everywhere` times I.
    """

    rows: Array
    weights: Array
    everywhere: float
    in_y: float


class LearningProblem(Problem):
    weak_convexity: float = 0.0
    """The least γ for which Φ + γ/2·|x|² is convex in x."""

    @abstractmethod
    def start(self) -> tuple[Array, Array]: ...

    @abstractmethod
    def constants(self) -> Constants:
        """Bounds for the region that a run from `start` visits."""

    @abstractmethod
    def residual(self, x: Array, y: Array) -> Any:
        """How far a point is from optimal, free of noise. It is 0 at a stationary point and nowhere else."""


class RowProblem(LearningProblem):
    """Φ is a mean over rows of data. Given a random batch of them, each gradient is an unbiased estimate."""

    row_count: int
    radius = math.inf
    """Of the ball that x is kept in."""

    @abstractmethod
    def phi_grad_x(self, x: Array, y: Array, rows: Rows = ALL) -> Array: ...

    @abstractmethod
    def phi_grad_y(self, x: Array, y: Array, rows: Rows = ALL) -> Array: ...

    @abstractmethod
    def value(self, x: Array, y: Array) -> float:
        """L(x, y)."""

    @abstractmethod
    def best_response(self, x: Array) -> Array:
        """The y that maximises L(x, y)."""

    @abstractmethod
    def constants_near(self, x: Array, y: Array) -> Constants:
        """The constants at one point. They are often far below the bounds."""

    @abstractmethod
    def steepness_near(self, x: Array, y: Array) -> Steepness:
        """At one point. Unlike the constants, it tells x's steep directions from its flat ones."""

    def objective(self, x: Array) -> float:
        """φ(x), the maximum of L over y."""
        return self.value(x, self.best_response(x))

    def residual(self, x: Array, y: Array | None = None) -> float:
        """|∇φ(x)|, less any part that pushes against a constraint on x."""
        gradient = self.phi_grad_x(x, self.best_response(x)) + self.f_grad(x)
        return float(np.linalg.norm(x - self.project_x(x - gradient)))

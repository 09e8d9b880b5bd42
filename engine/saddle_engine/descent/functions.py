"""Functions to minimise. Coordinates lie along the first axis of x; further axes hold more points."""

from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array, finite_number, whole_number
from ..core.numerics import doubt, loss
from ..core.work import finish
from ..games.linear import LinearProblem, Piece, ScalarGames
from .searching import lowest_point


class Function(ABC):
    dimension: int
    convexity: float | None = None
    """m, a lower bound on the curvature everywhere. None if the function is not convex."""
    has_gaps = False
    """Whether it may be undefined somewhere."""
    has_minimum = True
    """If not, `minimiser` is only a low point to measure errors from."""

    @abstractmethod
    def value(self, x: Array) -> Any: ...

    @abstractmethod
    def gradient(self, x: Array) -> Array: ...

    @abstractmethod
    def hessian(self, x: Array) -> Array:
        """At one point."""

    @property
    @abstractmethod
    def smoothness(self) -> float:
        """L, an upper bound on the curvature: everywhere if f is convex, and otherwise round its minima."""

    @property
    @abstractmethod
    def minimiser(self) -> Array:
        """The global one."""

    @cached_property
    def minimum(self) -> float:
        return float(self.value(self.minimiser))

    def checked_start(self, start: ArrayLike) -> Array:
        x = finite_array("start", start)
        if x.shape != (self.dimension,):
            raise ValueError(f"start must be {self.dimension} numbers, not of shape {x.shape}")
        return x


class Quadratic(Function, LinearProblem):
    """½Σhᵢxᵢ². It is also a game with an empty y, so `analyze`, `simulate` and `sweep` take it."""

    def __init__(self, curvatures: ArrayLike) -> None:
        self.curvatures = finite_array("curvatures", curvatures, positive=True)
        if self.curvatures.ndim != 1 or not self.curvatures.size:
            raise ValueError(f"curvatures must be a list of numbers, not of shape {self.curvatures.shape}")
        self.dimension = len(self.curvatures)
        self.convexity = float(self.curvatures.min())
        self.sizes, self.curvature = (self.dimension, 0), (self.curvatures, 0.0)

    @classmethod
    def conditioned(cls, condition: float, *, dimension: int = 2) -> "Quadratic":
        """Curvatures that fall geometrically from κ to 1."""
        largest = finite_number("condition", condition, minimum=1)
        return cls(np.geomspace(largest, 1, whole_number("dimension", dimension, minimum=2)))

    def value(self, x: Array) -> Any:
        return (np.square(x.T) @ self.curvatures).T / 2

    def gradient(self, x: Array) -> Array:
        return (x.T * self.curvatures).T

    def hessian(self, x: Array) -> Array:
        return np.diag(self.curvatures)

    @property
    def smoothness(self) -> float:
        return float(self.curvatures.max())

    @property
    def minimiser(self) -> Array:
        return np.zeros(self.dimension)

    # As a game, all of it is f and none of it Φ, just as in its pieces.

    def f_grad(self, x: Array) -> Array:
        return self.gradient(x)

    def prox_f(self, x: Array, stepsize: Any) -> Array:
        return x / (1 + stepsize * self.gradient(np.ones_like(x)))

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return np.zeros_like(x)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return y

    def split(self) -> list[Piece]:
        directions = ScalarGames(0.0, (self.curvatures[:, None], 0.0), (1, 0))
        return [Piece(directions, self.dimension, lambda: np.eye(self.dimension)[:, None])]


class Rosenbrock(Function):
    """Σ 100(xᵢ₊₁ − xᵢ²)² + (1 − xᵢ)²: a curved valley.

    SciPy's `rosen` spends several times as long on its arguments as this does on a point in the plane.
    """

    smoothness = 2000.0

    def __init__(self, *, dimension: int = 2) -> None:
        self.dimension = whole_number("dimension", dimension, minimum=2)

    def value(self, x: Array) -> Any:
        return (100 * np.square(x[1:] - np.square(x[:-1])) + np.square(1 - x[:-1])).sum(axis=0)

    def gradient(self, x: Array) -> Array:
        head, gradient = x[:-1], np.zeros(x.shape)
        gradient[1:] = wall = 200 * (x[1:] - head * head)
        gradient[:-1] += 2 * (head - 1 - head * wall)
        return gradient

    def hessian(self, x: Array) -> Array:
        hessian, i = np.zeros((len(x), len(x))), np.arange(len(x) - 1)
        hessian[i + 1, i + 1] = 200
        hessian[i, i] += 1200 * np.square(x[:-1]) - 400 * x[1:] + 2
        hessian[i, i + 1] = hessian[i + 1, i] = -400 * x[:-1]
        return hessian

    @property
    def minimiser(self) -> Array:
        return np.ones(self.dimension)


class Logistic(Function):
    """The mean of log(1 + exp(−sᵢaᵢᵀx)) over made-up rows, plus ridge/2·|x|².

    A plane separates the labels, so the loss flattens for ever and only the ridge gives it a minimum.
    The rows are scaled so that L = 1 + ridge.
    """

    def __init__(self, *, dimension: int = 2, ridge: float = 0.01) -> None:
        self.dimension = whole_number("dimension", dimension, minimum=2)
        self.convexity = self.ridge = finite_number("ridge", ridge, positive=True)
        self.rows = _signed_rows(self.dimension)

    def value(self, x: Array) -> Any:
        mean_loss = loss(x.T @ self.rows.T).sum(axis=-1).T / len(self.rows)
        return mean_loss + self.ridge / 2 * np.square(x).sum(axis=0)

    def gradient(self, x: Array) -> Array:
        return self.ridge * x - (self._doubts(x) @ self.rows).T / len(self.rows)

    def hessian(self, x: Array) -> Array:
        doubts = self._doubts(x)
        weighted = self.rows.T * (doubts * (1 - doubts) / len(self.rows))
        return weighted @ self.rows + self.ridge * np.eye(self.dimension)

    def _doubts(self, x: Array) -> Array:
        return doubt(x.T @ self.rows.T)

    @property
    def smoothness(self) -> float:
        return 1 + self.ridge

    @cached_property
    def minimiser(self) -> Array:
        return finish(lowest_point(self, np.zeros(self.dimension), tolerance=1e-13, steps=15_000))


@lru_cache(8)
def _signed_rows(dimension: int) -> Array:
    """Each sᵢaᵢ."""
    random = np.random.RandomState(0)  # unlike `Generator`, its stream never changes
    features = random.standard_normal((min(10 * dimension, 200), dimension)) * np.linspace(1, 0.4, dimension)
    rows = features * np.sign(features.sum(axis=1, keepdims=True))
    return rows * 2 * np.sqrt(len(rows)) / np.linalg.norm(rows, 2)


class StyblinskiTang(Function):
    """½Σ(xᵢ⁴ − 16xᵢ² + 5xᵢ), less its least value. It has 2ⁿ minima."""

    smoothness = 100.0
    deepest = float(np.roots([4, 0, -32, 5]).min())

    def __init__(self, *, dimension: int = 2) -> None:
        self.dimension = whole_number("dimension", dimension, minimum=1)

    def value(self, x: Array) -> Any:
        # Factored, so that no digits cancel near the minimum.
        r = self.deepest
        return (np.square(x - r) * (np.square(x + r) + (2 * r * r - 16))).sum(axis=0) / 2

    def gradient(self, x: Array) -> Array:
        return (2 * x * x - 16) * x + 2.5

    def hessian(self, x: Array) -> Array:
        return np.diag(6 * x * x - 16)

    @property
    def minimiser(self) -> Array:
        return np.full(self.dimension, self.deepest)

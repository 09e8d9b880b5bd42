"""Distributionally robust logistic regression: an adversary reweights the rows."""

import math
from functools import cached_property

import numpy as np

from ..core.arguments import Array, finite_number
from ..games.simplex import onto_simplex
from . import logistic
from .data import Dataset
from .problem import ALL, Constants, RowProblem, Rows, Steepness

PENALTY = 1.0
IDLE_SHARE = 0.2
"""A row with no weight couples x to y only once it gains some, so it counts for this much."""
MOST_LOSS_TIMES_CURVATURE = 0.27
"""A bound on ℓ·ℓ″ for the logistic loss."""


class RobustLogistic(RowProblem):
    """L = Σ pᵢℓᵢ(x) + r/2·|x|² − λn/2·|p − 1/n|², with the weights p in the simplex.

    `penalty` is λ and `ridge` is r. `nonconvex` puts 10⁻³·Σ 10xⱼ²/(1 + 10xⱼ²) in place of the ridge.
    y is √n·p. In those units no constant grows with n, so a method with one stepsize can serve both players.
    """

    def __init__(
        self,
        data: Dataset,
        *,
        penalty: float = PENALTY,
        ridge: float = logistic.RIDGE,
        nonconvex: bool = False,
    ) -> None:
        logistic.require_data(data)
        self.data, self.nonconvex = data, nonconvex
        self.penalty = finite_number("penalty", penalty, positive=True)
        self.ridge = 0.0 if nonconvex else finite_number("ridge", ridge, positive=True)
        self.row_count, width = data.rows.shape
        self.sizes = (width, self.row_count)
        self.curvature = (self.ridge, self.penalty)
        self.weak_convexity = nonconvex * logistic.BUMP_CURVATURE / 4
        self._root = math.sqrt(self.row_count)

    def start(self) -> tuple[Array, Array]:
        return np.zeros(self.sizes[0]), np.full(self.row_count, 1 / self._root)

    def phi_grad_x(self, x: Array, y: Array, rows: Rows = ALL) -> Array:
        batch, labels, scores = self.data.scored(x, rows)
        pulls = y[rows] * labels * logistic.doubt(labels * scores)
        gradient = pulls @ batch * (-self._root / len(batch))
        return gradient + logistic.bumps_grad(x) if self.nonconvex else gradient

    def phi_grad_y(self, x: Array, y: Array, rows: Rows = ALL) -> Array:
        (_, labels, scores), gradient = self.data.scored(x, rows), np.zeros(self.row_count)
        gradient[rows] = logistic.loss(labels * scores) * (self._root / len(labels))
        return gradient

    def g_grad(self, y: Array) -> Array:
        # The default prox still serves: the projection ignores a shift of all the entries.
        return self.penalty * (y - 1 / self._root)

    def project_y(self, y: Array) -> Array:
        return onto_simplex(y, self._root)

    def value(self, x: Array, y: Array) -> float:
        regulariser = logistic.bumps(x) if self.nonconvex else self.ridge / 2 * x @ x
        shift = y - 1 / self._root
        return float(y @ self.phi_grad_y(x, y) + regulariser - self.penalty / 2 * shift @ shift)

    def best_response(self, x: Array) -> Array:
        return self.project_y(logistic.loss(self.data.margins(x)) / (self.penalty * self._root))

    def weights(self, x: Array) -> Array:
        """The adversary's best weights p against the model x. They add up to 1."""
        return self.best_response(x) / self._root

    def constants(self) -> Constants:
        # A best response has n·pᵢ ≤ 1 + ℓᵢ/λ, and the loss has a slope of at most 1 and a curvature of ¼.
        return self._constants((0.25 + MOST_LOSS_TIMES_CURVATURE / self.penalty) * self._spread, self._spread)

    def constants_near(self, x: Array, y: Array) -> Constants:
        rows, doubt = self.data.rows, logistic.doubt(self.data.margins(x))
        curvatures = self._root * y * doubt * (1 - doubt)
        return self._constants(logistic.top_variance(rows, curvatures), logistic.top_variance(rows, doubt**2))

    def steepness_near(self, x: Array, y: Array) -> Steepness:
        beta, doubt = 2 * self.penalty, logistic.doubt(self.data.margins(x))
        weights = self._root * y * doubt * (1 - doubt) + doubt**2 / beta * np.where(y > 0, 1, IDLE_SHARE)
        return Steepness(self.data.rows, weights, self.nonconvex * logistic.BUMP_CURVATURE, beta)

    def _constants(self, lxx: float, lyx_squared: float) -> Constants:
        lxx += self.nonconvex * logistic.BUMP_CURVATURE
        return Constants(lxx=lxx, lyx=math.sqrt(lyx_squared), mu_x=self.ridge, mu_y=self.penalty)

    @cached_property
    def _spread(self) -> float:
        return logistic.top_variance(self.data.rows)

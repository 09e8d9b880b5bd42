"""Adversarial training: an adversary moves every row, and pays for the distance."""

import math
from functools import cached_property

import numpy as np

from ..core.arguments import Array, finite_number
from . import logistic
from .data import Dataset
from .problem import ALL, Constants, RowProblem, Rows, Steepness

COST = 2.0
MOST_NEWTON_STEPS = 50
CONVEX_SHARE = 0.75
"""Inside the ball, the loss's curvature in a move cancels at most this share of the cost's."""


class AdversarialTraining(RowProblem):
    """L = mean of (ℓ(aᵢ + δᵢ) − c/2·|δᵢ|²) + r/2·|x|², where the moves δᵢ leave the constant feature alone.

    `cost` is c and `ridge` is r. L is concave in the moves while |x|² < 4c, so x is kept to |x|² ≤ 3c.
    y is all the δᵢ/√n, feature by feature. Φ takes as much of the cost as makes it concave, and g the rest.
    """

    def __init__(self, data: Dataset, *, cost: float = COST, ridge: float = logistic.RIDGE) -> None:
        logistic.require_data(data)
        self.data = data
        self.cost = finite_number("cost", cost, positive=True)
        self.ridge = finite_number("ridge", ridge, positive=True)
        self.radius = math.sqrt(4 * CONVEX_SHARE * self.cost)
        self.row_count, width = data.rows.shape
        self.sizes = (width, self.row_count * (width - 1))
        self.curvature = (self.ridge, (1 - CONVEX_SHARE) * self.cost)
        self._root = math.sqrt(self.row_count)

    def start(self) -> tuple[Array, Array]:
        return np.zeros(self.sizes[0]), np.zeros(self.sizes[1])

    def phi_grad_x(self, x: Array, y: Array, rows: Rows = ALL) -> Array:
        batch, moves, pulls = self._pulls(x, y, rows)
        gradient = pulls @ batch
        gradient[:-1] += self._root * (pulls @ moves)
        return gradient

    def phi_grad_y(self, x: Array, y: Array, rows: Rows = ALL) -> Array:
        gradient = -CONVEX_SHARE * self.cost * y
        self._by_row(gradient)[rows] += np.outer(self._root * x[:-1], self._pulls(x, y, rows)[2]).T
        return gradient

    def project_x(self, x: Array) -> Array:
        return x * (self.radius / max(self.radius, math.sqrt(x @ x)))

    def value(self, x: Array, y: Array) -> float:
        mean_loss = logistic.loss(self._margins(x, y)).mean()
        return float(mean_loss - self.cost / 2 * (y @ y) + self.ridge / 2 * (x @ x))

    def best_response(self, x: Array) -> Array:
        """For x in the ball. Each row moves straight at the boundary, which leaves one equation a row."""
        x = self.project_x(x)  # a user's method may have left it
        margins, reach = self.data.margins(x), x[:-1] @ x[:-1] / self.cost

        # The moved margin m solves m = margin − reach·doubt(m).
        # From 0, the point of inflection, Newton's method cannot cycle.
        moved = np.zeros_like(margins)
        for _ in range(MOST_NEWTON_STEPS):
            doubt = logistic.doubt(moved)
            moved -= (step := (moved - margins + reach * doubt) / (1 - reach * doubt * (1 - doubt)))
            if not np.abs(step).max() > 1e-8:  # the next would be about its square
                break
        return np.outer(x[:-1] / (-self.cost * self._root), self.data.labels * logistic.doubt(moved)).ravel()

    def moves(self, x: Array) -> Array:
        """The adversary's best δᵢ against the model x, one to a row."""
        return self._root * self._by_row(self.best_response(x))

    def constants(self) -> Constants:
        # No best response is longer than |x|/c.
        spread = math.sqrt(self._spread) + self.radius / self.cost
        return self._constants(spread**2 / 4, 1 + self.radius * spread / 4)

    def constants_near(self, x: Array, y: Array) -> Constants:
        moved, doubt = self._moved(y), logistic.doubt(self._margins(x, y))
        curvatures = doubt * (1 - doubt)
        turning = math.sqrt(x[:-1] @ x[:-1] * logistic.top_variance(moved, curvatures**2))
        return self._constants(
            logistic.top_variance(moved, curvatures), math.sqrt(np.mean(doubt**2)) + turning
        )

    def steepness_near(self, x: Array, y: Array) -> Steepness:
        beta, doubt = 2 * self.cost, logistic.doubt(self._margins(x, y))
        curvatures = doubt * (1 - doubt)
        # Lyx is a sum of two terms, so its square is at most twice the sum of theirs.
        weights = curvatures + 2 * (x[:-1] @ x[:-1]) * curvatures**2 / beta
        return Steepness(
            self._moved(y), weights, 2 * float(np.mean(doubt**2)) / beta, beta + 2 * CONVEX_SHARE * self.cost
        )

    def _moved(self, y: Array) -> Array:
        moved = self.data.rows.copy(order="F")
        moved[:, :-1] += self._root * self._by_row(y)
        return moved

    def _constants(self, lxx: float, lyx: float) -> Constants:
        mu_x, mu_y = self.curvature
        return Constants(lxx=lxx, lyx=lyx, lyy=CONVEX_SHARE * self.cost, mu_x=mu_x, mu_y=mu_y)

    @cached_property
    def _spread(self) -> float:
        return logistic.top_variance(self.data.rows)

    def _by_row(self, y: Array) -> Array:
        return y.reshape(-1, self.row_count).T

    def _margins(self, x: Array, y: Array) -> Array:
        return self.data.margins(x) + self.data.labels * self._root * (self._by_row(y) @ x[:-1])

    def _pulls(self, x: Array, y: Array, rows: Rows) -> tuple[Array, Array, Array]:
        """The batch, its part of y, and the slope of its mean loss in each row's score."""
        (batch, labels, scores), moves = self.data.scored(x, rows), self._by_row(y)[rows]
        margins = labels * (scores + self._root * (moves @ x[:-1]))
        return batch, moves, labels * logistic.doubt(margins) / -len(labels)

"""Oracles that read a few rows at a time. A block on b of the n rows costs b/2n of a gradient."""

import math
from collections.abc import Callable

import numpy as np

from ..core.arguments import Array, require_instance, whole_number
from ..core.oracle import Oracle
from .problem import ALL, RowProblem, Rows

Block = Callable[[Array, Array, Rows], Array]


class MinibatchOracle(Oracle):
    """Each gradient comes from a fresh batch of rows, drawn without replacement."""

    problem: RowProblem

    def __init__(self, problem: RowProblem, *, batch: int, seed: int | np.random.Generator = 0) -> None:
        require_instance("problem", problem, RowProblem, "RobustLogistic(data)")
        super().__init__(problem)
        self.batch = min(whole_number("batch", batch, minimum=1), problem.row_count)
        self._random = np.random.default_rng(seed)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self._estimate(self.problem.phi_grad_x, x, y)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self._estimate(self.problem.phi_grad_y, x, y)

    def _estimate(self, block: Block, x: Array, y: Array) -> Array:
        return block(x, y, self._draw(self.batch))

    def _draw(self, size: int, uses: int = 1) -> Rows:
        count = self.problem.row_count
        self.gradients += uses * size / (2 * count)
        return ALL if size == count else self._random.choice(count, size, replace=False, shuffle=False)


class VarianceReducedOracle(MinibatchOracle):
    """Refreshes each block on a large batch every `period` calls, and between those adds its change.

    The change since the last call is taken on one small batch at both points, so its error shrinks with
    the steps. By default the large batch is every row, and the period is that batch over the small one.
    """

    def __init__(
        self,
        problem: RowProblem,
        *,
        batch: int,
        large_batch: int | None = None,
        period: int | None = None,
        seed: int | np.random.Generator = 0,
    ) -> None:
        super().__init__(problem, batch=batch, seed=seed)
        large = problem.row_count if large_batch is None else large_batch
        self.large_batch = min(whole_number("large_batch", large, minimum=self.batch), problem.row_count)
        period = math.ceil(self.large_batch / self.batch) if period is None else period
        self.period = whole_number("period", period, minimum=1)
        self._last: dict[Block, tuple[int, Array, Array, Array]] = {}

    def _estimate(self, block: Block, x: Array, y: Array) -> Array:
        calls, last_x, last_y, estimate = self._last.get(block, (0, x, y, x))
        if calls % self.period:
            rows = self._draw(self.batch, uses=2)
            estimate = estimate + block(x, y, rows) - block(last_x, last_y, rows)
        else:
            estimate = block(x, y, self._draw(self.large_batch))
        # Copies, because a user's method may update its arrays in place.
        self._last[block] = (calls + 1, x.copy(), y.copy(), estimate.copy())
        return estimate

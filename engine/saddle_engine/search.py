"""The least cost among a method's parameters that meet a rate, for many rates at once. NumPy alone.

The best point usually lies on the edge of the feasible set, which may be a thin curved sliver, and a plain
grid stalls there. So the search is nested: a grid closes in on the other parameters, and at each of its
points a line search along the stepsize lands on that edge. Where no point meets the rate, the fastest
counts as the best, which leads into the sliver or else to the best rate that there is.
"""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from .analysis import rate_and_robustness
from .arguments import Array
from .games import LinearProblem
from .method import Method
from .stationary import MARGIN

T = TypeVar("T")
Work = Generator[None, None, T]
"""Long work that pauses now and then, and returns its result at the end."""
Objective = Callable[[Method], Array]
"""Given a method whose parameters are a flat grid of converging points, the cost of each."""

MOST_PARAMETERS = 6
PAUSE_SECONDS = 0.05
ROUNDING = 1e-13
"""The search aims this far inside the rate, so that a second opinion on ρ agrees that it is met."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    per_decade: int
    """Stepsizes in the opening grid."""
    opening: int
    """Values of a second parameter in the opening grid."""
    across: int
    """And in each later one."""
    rounds: int
    along: int
    """Points in each round of a line search. Odd."""
    line_rounds: int


FINE = Effort(per_decade=8, opening=17, across=9, rounds=5, along=9, line_rounds=2)
ROUGH = Effort(per_decade=3, opening=5, across=5, rounds=2, along=5, line_rounds=2)
"""A tenth of the evaluations, for games on which each one is dear."""


class Points(NamedTuple):
    """`position` has the parameters along a last axis: the stepsize first, and logarithms where declared."""

    position: Array
    rho: Array
    cost: Array

    def best(self, rates: Array) -> np.ndarray:
        """Along axis 1, the index of the cheapest that meets its row's rate, or else of the fastest."""
        cost = np.where(self.rho <= rates[:, None], self.cost, np.inf)
        return np.where(cost.min(axis=1) < np.inf, cost.argmin(axis=1), self.rho.argmin(axis=1))

    def at(self, index: np.ndarray) -> "Points":
        rows = np.arange(len(index))
        return Points(*(each[rows, index] for each in self))

    def grouped(self, rows: int) -> "Points":
        return Points(*(each.reshape(rows, -1, *each.shape[1:]) for each in self))

    def or_better(self, other: "Points", rates: Array) -> "Points":
        both = Points(*(np.stack(pair, axis=1) for pair in zip(self, other, strict=True)))
        return both.at(both.best(rates))


def finish(work: Work[T]) -> T:
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


class Search:
    """One method on one game. Its step must be linear."""

    def __init__(
        self,
        game: LinearProblem,
        kind: type[Method],
        *,
        per_gradient: bool = False,
        objective: Objective | None = None,
        effort: Effort = FINE,
    ) -> None:
        self.game, self.kind, self.objective, self.effort = game, kind, objective, effort
        self.per_gradient = per_gradient
        self.declared = dict(sorted(kind.parameters().items(), key=lambda item: item[0] != "stepsize"))
        if len(self.declared) > MOST_PARAMETERS:
            raise ValueError(f"method {kind.name} has more than the {MOST_PARAMETERS} parameters searched")
        self.logs = [name == "stepsize" or each.log for name, each in self.declared.items()]
        self._opening: Points | None = None
        self._chunk = 1

    def method(self, position: Array) -> Method:
        axes = zip(self.declared.items(), self.logs, position.T, strict=True)
        values = {}
        for (name, declared), log, axis in axes:
            value = np.exp(axis) if log else axis
            values[name] = value if declared.minimum is None else np.maximum(value, declared.minimum)
        return self.kind(**values)

    def measure(self, position: Array) -> Work[Points]:
        """ρ and the cost at every position, in chunks that each take about `PAUSE_SECONDS`."""
        shape = position.shape[:-1]
        flat = position.reshape(int(np.prod(shape)), -1)
        rho, cost = np.empty(len(flat)), np.empty(len(flat))
        done = 0
        while done < len(flat):
            chunk, began = slice(done, done + self._chunk), time.perf_counter()
            rho[chunk], cost[chunk] = self._evaluate(self.method(flat[chunk]))
            count = len(flat[chunk])
            done += count
            self._chunk = 1 + int(count * PAUSE_SECONDS / max(time.perf_counter() - began, 1e-4))
            yield
        return Points(position, rho.reshape(shape), cost.reshape(shape))

    def _evaluate(self, method: Method) -> tuple[Array, Array]:
        rho, cost, gradients = rate_and_robustness(self.game, method, with_robustness=not self.objective)
        converges = rho < 1 - MARGIN
        if self.objective and converges.any():
            cost[converges] = self.objective(method.select(np.flatnonzero(converges)))  # type: ignore[arg-type]
        # fmin reads NaN as the worst.
        return np.fmin(rho ** (1 / gradients) if self.per_gradient and gradients else rho, 1e300), np.fmin(
            cost, np.inf
        )

    def run(self, rates: Array) -> Work[Points]:
        """The best point for each rate."""
        aims = rates - ROUNDING
        if not self.declared:
            return (yield from self.measure(np.empty((len(rates), 0))))
        low, high = self._box()
        others = len(low)
        if self._opening is None:
            stepsizes, grid = self._first_axis(), _grid(low, high, self._side(self.effort.opening))
            self._opening = yield from self.measure(_positions(stepsizes, grid))
        lines = Points(*(np.tile(each, (len(rates),) + (1,) * (each.ndim - 1)) for each in self._opening))
        count = len(lines.rho) // len(rates)
        lines = yield from self._close_in(lines, aims.repeat(count), self.effort.line_rounds + 1)
        best = None
        step = (high - low) / (self._side(self.effort.opening) - 1)
        side = self._side(self.effort.across)
        reach = np.tile(step, (len(rates), 1))
        rounds = self.effort.rounds * others
        for turn in range(2 * rounds + 1):
            found = lines.at(lines.best(aims.repeat(count))).grouped(len(rates))
            index = found.best(aims)
            leader = found.at(index)
            best = leader if best is None else leader.or_better(best, aims)
            # The fastest point is a cusp, where ρ is the square root of the error, so it takes longer.
            if turn == 2 * rounds or (turn >= rounds and (best.rho <= aims).all()):
                break
            near = (abs(found.position - leader.position[:, None])[..., 1:] <= 1.01 * reach[:, None]).all(-1)
            spread = np.where(near, found.position[..., 0], leader.position[:, :1])
            least, most = spread.min(axis=1), spread.max(axis=1)
            least, most = np.minimum(least, best.position[:, 0]), np.maximum(most, best.position[:, 0])
            pad = (most - least) / 4 + (reach / (high - low)).max(axis=1) / 4
            centre = best.position[:, 1:]
            grid = _grid(np.maximum(centre - reach, low), np.minimum(centre + reach, high), side)
            count = grid.shape[1]
            first = _spaced(least - pad, most + pad, self.effort.along)
            lines = yield from self.measure(_positions(first.repeat(count, 0), grid.reshape(-1, others)))
            lines = yield from self._close_in(lines, aims.repeat(count), self.effort.line_rounds - 1)
            reach = reach * max(2 / (side - 1), 0.5 * (others > 1))
        assert best is not None
        line = Points(*(each.reshape(len(rates), count, *each.shape[1:]) for each in lines)).at(index)
        line = yield from self._close_in(line, aims, 2)
        for _ in range(8):
            if (line.rho.min(axis=1) <= aims).all() and not self.objective:
                break
            line = yield from self._close_in(line, aims, 1)
        return line.at(line.best(aims)).or_better(best, aims)

    def _close_in(self, lines: Points, rates: Array, rounds: int) -> Work[Points]:
        """Each row is a line along the first parameter. Returns finer lines round the best of each."""
        offsets = np.linspace(-1, 1, self.effort.along)
        rows = np.arange(len(rates))
        for _ in range(rounds):
            index = lines.best(rates)
            trio = rows[:, None], np.clip(index[:, None] + [-1, 0, 1], 0, lines.rho.shape[1] - 1)
            (left, centre, right), rho, cost = (
                lines.position[..., 0][trio].T,
                lines.rho[trio].T,
                lines.cost[trio].T,
            )
            # Where a cheaper neighbour is too slow, the answer is where ρ crosses the rate: crowd round it.
            blocked = (rho[1] <= rates) & (rho > rates) & (cost < cost[1])
            crosses = blocked.any(axis=0)
            beyond, slow = np.where(blocked[0], (left, rho[0]), (right, rho[2]))
            share = np.divide(rates - rho[1], slow - rho[1], out=np.zeros(len(rates)), where=crosses)
            left, right = np.where(
                crosses, (np.minimum(centre, beyond), np.maximum(centre, beyond)), (left, right)
            )
            centre = centre + share * (beyond - centre)
            fractions = np.where(crosses[:, None], offsets**4, abs(offsets))
            ends = np.where(offsets < 0, left[:, None], right[:, None])
            first = centre[:, None] + fractions * (ends - centre[:, None])
            lines = yield from self.measure(_positions(first, lines.position[:, 0, 1:]))
        return lines

    def _first_axis(self) -> Array:
        name, declared = next(iter(self.declared.items()))
        per_decade = self.effort.per_decade
        if name != "stepsize":
            ends = np.array([declared.low, declared.high], float)
            return np.linspace(*(np.log(ends) if declared.log else ends), 6 * per_decade + 1)
        # In units of 1/smoothness. Far from 1 little changes, so a few values stand for all the rest.
        usual = np.linspace(-2, 2, 4 * per_decade + 1)
        powers = np.concatenate([[-12, -10, -8, -7, -6, -5, -4, -3, -2.5], usual, [2.5, 3, 4, 6, 9, 12]])
        return np.log(10) * powers - np.log(max(self.game.smoothness or 1, 1e-100))

    def _box(self) -> Array:
        """The least and the greatest position of each parameter but the first."""
        ends = [np.log([p.low, p.high]) if p.log else [p.low, p.high] for p in self.declared.values()]
        return np.array(ends[1:], float).reshape(-1, 2).T

    def _side(self, wanted: int) -> int:
        return min(wanted, {2: 9, 3: 5}.get(len(self.declared) - 1, wanted if len(self.declared) < 3 else 4))


def _spaced(low: Array, high: Array, count: int) -> Array:
    fractions = np.arange(count) / (count - 1)
    return low[:, None] * (1 - fractions) + high[:, None] * fractions


def _grid(low: Array, high: Array, side: int) -> Array:
    """Every point of a grid over each box, along the last axis but one."""
    size = low.shape[-1]
    fractions = np.indices((side,) * size).reshape(size, side**size).T / (side - 1)
    return low[..., None, :] * (1 - fractions) + high[..., None, :] * fractions


def _positions(first: Array, others: Array) -> Array:
    """Lines: one row for each row of the other parameters."""
    position = np.empty((len(others), first.shape[-1], 1 + others.shape[1]))
    position[..., 0], position[..., 1:] = first, others[:, None]
    return position

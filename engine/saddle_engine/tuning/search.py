"""The least cost among a method's parameters that meet a rate, for many rates at once. NumPy alone.

The best point usually lies on the edge of the feasible set, which may be a thin curved sliver, and a plain
grid stalls there. So the search is nested: a grid closes in on the other parameters, and at each of its
points a line search along the stepsize lands on that edge. Where no point meets the rate, the fastest
counts as the best, which leads into the sliver or else to the best rate that there is.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..core.arguments import Array
from ..core.work import Work
from .landscape import Landscape, Trials, grid, lines_through
from .logbook import Logbook

ROUNDING = 1e-13
"""The search aims this far inside the rate, so that a second opinion on ρ agrees that it is met."""
FINEST_DIP = 1e-7
SIDES = np.array([[-1], [0], [1]])


@dataclass(frozen=True, kw_only=True)
class Effort:
    per_decade: int
    """Stepsizes in the opening grid."""
    side: int
    """Values of each parameter in a grid, and points in a line. Odd."""
    rounds: int
    """The most that a grid or a line is refined."""
    tolerance: float
    """A grid is fine enough once the cost varies by this fraction round its best point."""
    densest: int = 4
    """A few lines may get so many times the points, to save rounds."""
    follows_path: bool = False
    """Of a frontier's rates only a few are searched, and the rest are found on the path between those."""


FINE = Effort(per_decade=8, side=9, rounds=10, tolerance=1e-4)
LEAN = Effort(per_decade=4, side=5, rounds=24, tolerance=5e-4, densest=1, follows_path=True)
"""Far fewer evaluations in more rounds, which pays once evaluations cost more than rounds."""
ROUGH = Effort(per_decade=3, side=5, rounds=3, tolerance=2e-2)
"""For games on which each evaluation is dear."""


class Search:
    """Searches of one landscape, which share its opening grid."""

    def __init__(self, landscape: Landscape, effort: Effort = FINE) -> None:
        self.landscape, self.effort = landscape, effort
        self.low, self.high = landscape.ranges[1:].T
        self.others = len(self.low)
        self.side = min(effort.side, max(3, 11 - 2 * self.others))  # or many parameters would take too long
        self.crowded = _offsets(effort.side, 1)[1]
        self._opening: Trials | None = None
        self._measure = Logbook(landscape).measure if landscape.is_dear else landscape.measure

    def run(self, rates: Array) -> Work[Trials]:
        """The best point for each rate."""
        measure, rates = self._measure, rates - ROUNDING
        if not self.landscape.declared:
            return (yield from measure(np.empty((len(rates), 0))))
        if self._opening is None:
            first = self.landscape.first_axis(self.effort.per_decade)
            self._opening = yield from measure(lines_through(first, grid(self.low, self.high, self.side)))
        lines = self._opening.take(np.tile(np.arange(len(self._opening.rho)), len(rates)))
        if not self.others:
            return (yield from self._along(lines, rates, self.effort.tolerance**1.5, interpolate=False))
        best, smoothed = yield from self._across(lines, rates)
        found = yield from self.landed(smoothed, rates)
        if (lost := (found.rho > rates) & (best.rho <= rates)).any():
            found.put(lost, (yield from self.landed(best.position[lost], rates[lost])))
        return found

    def landed(self, position: Array, rates: Array) -> Work[Trials]:
        """The best point near each position, by moving the first parameter alone."""
        lines = yield from self._measure(lines_through(position[:, :1] + self.crowded / 2, position[:, 1:]))
        return (yield from self._along(lines, rates, self.effort.tolerance**1.5, interpolate=False))

    def _across(self, lines: Trials, rates: Array) -> Work[tuple[Trials, Array]]:
        """Closes in on the other parameters. Each rate has a grid of them, with a line at every point.

        Returns the best points, and positions between the grid's points that should be better still.
        """
        width, count = self.high - self.low, self.side**self.others
        rows, spacing = np.arange(len(rates)), 1 / (self.side - 1)
        best = Trials(np.zeros((len(rates), 1 + self.others)), *np.full((2, len(rates)), np.inf))
        smoothed = best.position.copy()
        for turn in range(self.effort.rounds * self.others + 1):
            rate = rates[rows]
            found = yield from self._along(lines, rate.repeat(count), spacing / 5, interpolate=True)
            found = found.grouped(len(rows))
            leader = found.pick(found.best(rate)).or_better(best.take(rows), rate)
            best.put(rows, leader)
            smoothed[rows] = leader.position
            apart = found.position - leader.position[:, None]
            near = (abs(apart[..., 1:]) <= 1.01 * spacing * width).all(axis=-1)
            unsettled = self._could_gain(found, near, leader, rate)
            if self.others == 1:
                turning, now = (
                    np.clip(_turning_point(found, rate), self.low, self.high),
                    leader.position[:, 1],
                )
                smoothed[rows, 1] = np.where(abs(turning - now) <= spacing * width / 2, turning, now)
                if turn:  # a leader that leans on an end of its range will stay there
                    unsettled &= ~((turning == now) & ((now == self.low) | (now == self.high)))
            if turn == self.effort.rounds * self.others or not unsettled.any():
                break
            rows, centre = rows[unsettled], leader.position[unsettled]
            apart = (apart * near[..., None])[unsettled]

            # With several parameters a grid shrinks by half only, so that it can follow a slanting valley.
            reach = spacing * max(1, (self.side - 1) / 4 * (self.others > 1))
            lines = yield from self._measure(self._finer(centre, apart, reach))
            spacing = min(2 * reach / (self.side - 1), 0.7 * spacing)
        return best, smoothed

    def _finer(self, centre: Array, apart: Array, reach: float) -> Array:
        """A grid of lines round each centre. `apart` leads from it to where the neighbouring lines ended."""
        half = reach * (self.high - self.low)
        low, high = np.maximum(centre[:, 1:] - half, self.low), np.minimum(centre[:, 1:] + half, self.high)
        others = grid(low, high, self.side)
        # Each line crowds round the plane through those ends, and reaches past them all.
        rise, run = apart[..., :1], apart[..., 1:]
        slope = (rise * run).sum(axis=1) / ((run * run).sum(axis=1) + 1e-99)
        guess = centre[:, :1] + ((others - centre[:, None, 1:]) * slope[:, None]).sum(axis=-1)
        first = guess[..., None] + (1.5 * abs(rise).max(axis=1, keepdims=True) + reach / 4) * self.crowded
        return lines_through(first.reshape(-1, len(self.crowded)), others.reshape(-1, self.others))

    def _could_gain(self, found: Trials, near: np.ndarray, leader: Trials, rates: Array) -> np.ndarray:
        """Whether a finer grid could still do much better than the leader, judging by its neighbours."""
        tolerance = self.effort.tolerance
        rivals = near & (found.rho <= rates[:, None])
        dearest = np.where(rivals, found.cost, -np.inf).max(axis=1)
        cheaper = (rivals.sum(axis=1) < 2) | (dearest > leader.cost + tolerance * abs(leader.cost))
        slowest = np.where(near, found.rho, -np.inf).max(axis=1)
        faster = slowest - leader.rho > tolerance**1.5 * abs(1 - leader.rho) + ROUNDING
        return np.where(leader.rho <= rates, cheaper, faster)

    def _along(self, lines: Trials, rates: Array, precision: float, *, interpolate: bool) -> Work[Trials]:
        """The best point of each row, which is a line along the first parameter.

        A cost interpolated to the edge ranks lines far better for the same work, but is not the point's own.
        """
        best, rows = lines.pick(np.zeros(len(rates), int)), np.arange(len(rates))
        for turn in range(self.effort.rounds + 1):
            rate = rates[rows]
            index = lines.best(rate)
            best.put(rows, lines.pick(index))
            trio = np.arange(len(rows)), np.minimum(np.maximum(index + SIDES, 0), lines.rho.shape[1] - 1)
            (left, centre, right), rho, cost = lines.position[..., 0][trio], lines.rho[trio], lines.cost[trio]

            # Where a cheaper neighbour is too slow, the answer is where ρ crosses the rate between them.
            meets = rho[1] <= rate
            blocked = meets & (rho > rate) & (cost < cost[1])
            crosses = blocked[0] | blocked[2]
            beyond, slow, cheap = np.where(blocked[0], (left, rho[0], cost[0]), (right, rho[2], cost[2]))
            share = np.divide(rate - rho[1], slow - rho[1], out=np.zeros(len(rows)), where=crosses)
            left = np.where(crosses & ~blocked[0], centre, left)
            right = np.where(blocked[0], centre, right)
            centre = centre + share * (beyond - centre)
            if interpolate:
                best.cost[rows] -= share * np.subtract(cost[1], cheap, out=np.zeros(len(rows)), where=crosses)

            # Round a repeated eigenvalue at 0, the feasible sliver is only about ρ² wide.
            wide = right - left > 2 * precision * np.minimum(np.maximum(rho[1], rate), 1) ** 2
            # Near the fastest rate, a line may meet it only in a dip between two of its points.
            wide |= ~meets & (2 * rho[1] - np.maximum(rho[0], rho[2]) < rate) & (right - left > FINEST_DIP)
            if turn == self.effort.rounds or not wide.any():
                break
            # For a few lines a round costs more than its points, so those that converge slowly get more.
            slow_lines = np.count_nonzero(wide & ~crosses)
            denser = min(self.effort.densest, 2 * self.effort.side // int(wide.sum())) if slow_lines else 1
            even, crowded = _offsets(self.effort.side, max(1, denser))
            offsets = np.where(crosses[:, None], crowded, even)
            reach = np.where(offsets < 0, (centre - left)[:, None], (right - centre)[:, None])
            first, others = centre[:, None] + offsets * reach, lines.position[:, 0, 1:]
            rows = rows[wide]
            lines = yield from self._measure(lines_through(first[wide], others[wide]))
        return best


@cache
def _offsets(side: int, denser: int) -> tuple[Array, Array]:
    """From −1 to 1: evenly, and closely round a good guess at 0."""
    even = np.linspace(-1, 1, (side - 1) * denser + 1)
    return even, even * abs(even) ** (side // 2 - 1)


def _turning_point(found: Trials, rates: Array) -> Array:
    """With one other parameter: where a parabola through the three points round the best is least.

    It is infinite on the side to which a concave one falls, and NaN unless all three meet the rate.
    """
    middle = np.clip(found.best(rates), 1, found.rho.shape[1] - 2)
    trio = found.take((np.arange(len(rates)), middle + SIDES))
    (left, centre, _), cost = trio.position[..., 1], np.where(trio.rho <= rates, trio.cost, np.nan)
    with np.errstate(all="ignore"):
        bend = np.maximum(cost[0] - 2 * cost[1] + cost[2], 0)
        return centre + (centre - left) * (cost[0] - cost[2]) / (2 * bend)

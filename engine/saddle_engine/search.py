"""The least cost among a method's parameters that meet a rate, for many rates at once. NumPy alone.

The best point usually lies on the edge of the feasible set, which may be a thin curved sliver, and a plain
grid stalls there. So the search is nested: a grid closes in on the other parameters, and at each of its
points a line search along the stepsize lands on that edge. Where no point meets the rate, the fastest
counts as the best, which leads into the sliver or else to the best rate that there is.
"""

from dataclasses import dataclass

import numpy as np

from .arguments import Array
from .landscape import Landscape, Points, Work, grid, lines_through

ROUNDING = 1e-13
"""The search aims this far inside the rate, so that a second opinion on ρ agrees that it is met."""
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


FINE = Effort(per_decade=8, side=9, rounds=10, tolerance=1e-4)
ROUGH = Effort(per_decade=3, side=5, rounds=3, tolerance=2e-2)
"""For games on which each evaluation is dear."""


class Search:
    """Searches of one landscape, which share its opening grid."""

    def __init__(self, landscape: Landscape, effort: Effort = FINE) -> None:
        self.landscape, self.effort = landscape, effort
        self.low, self.high = landscape.box
        self.others = len(self.low)
        self.side = min(effort.side, {0: 99, 1: 99, 2: 7, 3: 5}.get(self.others, 3))
        self.even = np.arange(effort.side) / (effort.side // 2) - 1
        self.crowded = self.even * abs(self.even) ** (effort.side // 2 - 1)
        """From −1 to 1, closely round a good guess at 0."""
        self._opening: Points | None = None

    def run(self, rates: Array) -> Work[Points]:
        """The best point for each rate."""
        measure, rates = self.landscape.measure, rates - ROUNDING
        if not self.landscape.declared:
            return (yield from measure(np.empty((len(rates), 0))))
        if self._opening is None:
            first = self.landscape.first_axis(self.effort.per_decade)
            self._opening = yield from measure(lines_through(first, grid(self.low, self.high, self.side)))
        lines = self._opening.take(np.tile(np.arange(len(self._opening.rho)), len(rates)))
        if self.others:
            best = yield from self._across(lines, rates)
            lines = yield from measure(
                lines_through(best.position[:, :1] + self.crowded / 2, best.position[:, 1:])
            )
        return (yield from self._along(lines, rates, self.effort.tolerance**1.5, interpolate=False))

    def _across(self, lines: Points, rates: Array) -> Work[Points]:
        """Closes in on the other parameters. Each rate has a grid of them, with a line at every point."""
        width, count = self.high - self.low, self.side**self.others
        best, rows, spacing = None, np.arange(len(rates)), 1 / (self.side - 1)
        for turn in range(self.effort.rounds * self.others + 1):
            rate = rates[rows]
            found = yield from self._along(lines, rate.repeat(count), spacing / 5, interpolate=True)
            found = found.grouped(len(rows))
            leader = found.pick(found.best(rate))
            if best is None:
                best = leader
            else:
                leader = leader.or_better(best.take(rows), rate)
                best.put(rows, leader)
            apart = found.position - leader.position[:, None]
            near = (abs(apart[..., 1:]) <= 1.01 * spacing * width).all(axis=-1)
            unsettled = self._could_gain(found, near, leader, rate)
            if turn and self.others == 1:
                unsettled &= ~self._leans_on_a_bound(found, leader, rate)
            if turn == self.effort.rounds * self.others or not unsettled.any():
                break
            rows, centre = rows[unsettled], leader.position[unsettled, None]
            apart = (apart * near[..., None])[unsettled]

            # With several parameters a grid shrinks by half only, so that it can follow a slanting valley.
            reach = spacing * max(1, (self.side - 1) / 4 * (self.others > 1))
            box = np.clip([centre[:, 0, 1:] + way * reach * width for way in (-1, 1)], self.low, self.high)
            others = grid(*box, self.side)
            # Each new line crowds round the plane through the ends of the old ones, and reaches past them all.
            slope = (apart[..., :1] * apart[..., 1:]).sum(axis=1) / (
                (apart[..., 1:] ** 2).sum(axis=1) + 1e-99
            )
            guess = centre[..., 0] + ((others - centre[..., 1:]) * slope[:, None]).sum(axis=-1)
            doubt = 1.5 * abs(apart[..., 0]).max(axis=1) + spacing / 4
            first = guess[..., None] + doubt[:, None, None] * self.crowded
            lines = yield from self.landscape.measure(
                lines_through(first.reshape(len(rows) * count, -1), others.reshape(-1, self.others))
            )
            spacing = min(2 * reach / (self.side - 1), 0.7 * spacing)
        return best

    def _could_gain(self, found: Points, near: np.ndarray, leader: Points, rates: Array) -> np.ndarray:
        """Whether a finer grid could still do much better than the leader, judging by its neighbours."""
        tolerance = self.effort.tolerance
        rivals = near & (found.rho <= rates[:, None])
        dearest = np.where(rivals, found.cost, -np.inf).max(axis=1)
        cheaper = (rivals.sum(axis=1) < 2) | (dearest > leader.cost + tolerance * abs(leader.cost))
        slowest = np.where(near, found.rho, -np.inf).max(axis=1)
        faster = slowest - leader.rho > tolerance**1.5 * abs(1 - leader.rho) + ROUNDING
        return np.where(leader.rho <= rates, cheaper, faster)

    def _leans_on_a_bound(self, found: Points, leader: Points, rates: Array) -> np.ndarray:
        """Whether the leader is at an end of the range, and a parabola through it turns beyond that end."""
        at_low, at_high = leader.position[:, 1] == self.low, leader.position[:, 1] == self.high
        cost = np.where(found.rho <= rates[:, None], found.cost, np.nan)
        end, second, third = np.where(at_low[:, None], cost, cost[:, ::-1])[:, :3].T
        with np.errstate(invalid="ignore"):
            return (at_low | at_high) & (4 * second > 3 * end + third)

    def _along(self, lines: Points, rates: Array, precision: float, *, interpolate: bool) -> Work[Points]:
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
            left, right = (
                np.where(blocked[2] & ~blocked[0], centre, left),
                np.where(blocked[0], centre, right),
            )
            centre = centre + share * (beyond - centre)
            if interpolate:
                best.cost[rows] -= share * np.subtract(cost[1], cheap, out=np.zeros(len(rows)), where=crosses)

            # Round a repeated eigenvalue at 0, the feasible sliver is only about ρ² wide.
            wide = right - left > 2 * precision * np.minimum(np.maximum(rho[1], rate), 1) ** 2
            if turn == self.effort.rounds or not wide.any():
                break
            offsets = np.where(crosses[:, None], self.crowded, self.even)
            reach = np.where(offsets < 0, (centre - left)[:, None], (right - centre)[:, None])
            first, others = centre[:, None] + offsets * reach, lines.position[:, 0, 1:]
            rows = rows[wide]
            lines = yield from self.landscape.measure(lines_through(first[wide], others[wide]))
        return best

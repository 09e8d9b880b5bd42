"""A method's rate and cost on one game, as functions of its declared parameters."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arguments import Array
from ..core.method import Method, Parameter, Value
from ..core.status import MARGIN
from ..core.work import PAUSE_SECONDS, Progress, Work, finish
from ..exact.analysis import nominal_seconds, per_gradient, rate_and_robustness, require_game_and_method
from ..exact.linearity import NotExact, is_linear
from ..games.linear import LinearProblem
from ..methods.wrappers import TwoTimescales

Objective = Callable[[Method], Array]
"""Given a method whose parameters are a flat grid of converging points, the cost of each."""

MOST_PARAMETERS = 6
DEAR_SECONDS = 1e-5
STEPSIZE_DECADES = 30
"""A search stays this close to 1/smoothness, even where ρ keeps falling or levels out."""
DUAL_DECADES = 4
"""The same for a stepsize in y."""


class Trials(NamedTuple):
    position: Array
    """The parameters along a last axis: the stepsize first, and as logarithms where they are declared so."""
    rho: Array
    cost: Array

    def best(self, rates: Array) -> np.ndarray:
        """In each row, the index of the cheapest point that meets the row's rate, or else of the fastest."""
        cost = np.where(self.rho <= rates[:, None], self.cost, np.inf)
        return np.where(cost.min(axis=1) < np.inf, cost.argmin(axis=1), self.rho.argmin(axis=1))

    def pick(self, index: np.ndarray) -> "Trials":
        """One point of each row."""
        return self.take((np.arange(len(index)), index))

    def take(self, rows: np.ndarray | tuple) -> "Trials":
        return Trials(self.position[rows], self.rho[rows], self.cost[rows])

    def put(self, rows: np.ndarray, points: "Trials") -> None:
        self.position[rows], self.rho[rows], self.cost[rows] = points

    def grouped(self, rows: int) -> "Trials":
        return Trials(*(each.reshape(rows, -1, *each.shape[1:]) for each in self))

    def or_better(self, other: "Trials", rates: Array) -> "Trials":
        both = Trials(*(np.stack(pair, axis=1) for pair in zip(self, other, strict=True)))
        return both.pick(both.best(rates))


class Landscape:
    """The cost is J, or the objective. It is infinite where the method does not converge."""

    def __init__(
        self,
        game: LinearProblem,
        kind: type[Method],
        *,
        per_gradient: bool = False,
        objective: Objective | None = None,
        fixed: Mapping[str, float] | None = None,
        free: Collection[str] = (),
        timescale: float = 1.0,
    ) -> None:
        if not (isinstance(kind, type) and issubclass(kind, Method)):
            raise TypeError(f"kind must be a class of methods such as SAPD, not {kind!r}")
        self.game, self.kind, self.per_gradient, self.objective = game, kind, per_gradient, objective
        require_game_and_method(game, kind.at_defaults())
        self.fixed, self.timescale = dict(fixed or {}), timescale
        self.declared = _searched(kind, self.fixed, [free] if isinstance(free, str) else free)
        if "dual_stepsize" in self.declared:
            low, high = math.exp(self._usual_stepsize) * 10.0 ** np.array([-DUAL_DECADES, DUAL_DECADES])
            self.declared["dual_stepsize"] = replace(
                self.declared["dual_stepsize"], low=low, high=high, log=True
            )
        if len(self.declared) > MOST_PARAMETERS:
            raise ValueError(f"kind {kind.name} has more than {MOST_PARAMETERS} parameters to search")
        if self._with({}).grid_shape:
            raise ValueError("fixed must give one number for each parameter")
        if not all(is_linear(game, self._with(values)) for values in _across_ranges(self.declared)):
            raise NotExact(f"kind {kind.name} is not linear and time-invariant, so its ρ and J are not exact")
        self.measured = 0
        """How many settings have been tried."""

    @cached_property
    def seconds(self) -> float:
        return nominal_seconds(self.game, self._with({}))

    @property
    def is_dear(self) -> bool:
        """Whether points cost more than rounds of a search do. An objective is taken to."""
        return bool(self.objective) or self.seconds > DEAR_SECONDS

    @cached_property
    def _chunk(self) -> int:
        """A first guess, which `measure` corrects."""
        return 1 if self.objective else 1 + min(1024, int(PAUSE_SECONDS / 4 / self.seconds))

    @cached_property
    def logarithmic(self) -> list[bool]:
        return [declared.log or name == "stepsize" for name, declared in self.declared.items()]

    @cached_property
    def ranges(self) -> Array:
        """A row for each parameter: its least and greatest position. The stepsize is not held to its row."""
        ends = [np.log([p.low, p.high]) if p.log else [p.low, p.high] for p in self.declared.values()]
        return np.array(ends, float).reshape(-1, 2)

    @cached_property
    def _usual_stepsize(self) -> float:
        """As a position."""
        return -math.log(max(self.game.smoothness or 1, 1e-100))

    def first_axis(self, per_decade: int) -> Array:
        """Positions that cover the first parameter."""
        if "stepsize" not in self.declared:
            return np.linspace(self.ranges[0, 0], self.ranges[0, 1], 6 * per_decade + 1)
        # In units of 1/smoothness. Far from 1 little changes, so a few values stand for all the rest.
        usual = np.arange(-2 * per_decade, 2 * per_decade + 1) / per_decade
        powers = np.concatenate([[-12, -10, -8, -7, -6, -5, -4, -3, -2.5], usual, [2.5, 3, 4, 6, 9, 12]])
        return math.log(10) * powers + self._usual_stepsize

    def method(self, position: Array) -> Method:
        """At one position, or at a flat grid of them."""
        values = {}
        for (name, declared), log, axis in zip(
            self.declared.items(), self.logarithmic, position.T, strict=True
        ):
            value = np.exp(axis) if log else axis
            # Lines overshoot their ends a little.
            low, high = (
                (declared.minimum or 0, np.inf) if name == "stepsize" else (declared.low, declared.high)
            )
            values[name] = np.minimum(np.maximum(value, low), high)
        return self._with(values)

    def _with(self, values: Mapping[str, Value]) -> Method:
        method = self.kind(**{**self._defaults, **self.fixed, **values})
        return method if self.timescale == 1 else TwoTimescales(method, ratio=self.timescale)

    @cached_property
    def _defaults(self) -> dict[str, Value]:
        return self.kind.at_defaults().settings

    def position(self, method: Method) -> Array:
        values = zip((method.settings[name] for name in self.declared), self.logarithmic, strict=True)
        return np.array([math.log(max(value, 1e-300)) if log else value for value, log in values])

    def measure(self, position: Array) -> Work[Trials]:
        """At every position, in chunks that each take about `PAUSE_SECONDS`."""
        if "stepsize" in self.declared:
            position, reach = position.copy(), STEPSIZE_DECADES * math.log(10)
            first = position[..., 0]
            first.clip(self._usual_stepsize - reach, self._usual_stepsize + reach, out=first)
        shape = position.shape[:-1]
        flat = position.reshape(math.prod(shape), position.shape[-1])
        rho, cost = np.empty(len(flat)), np.empty(len(flat))
        done = 0
        while done < len(flat):
            chunk, began = slice(done, min(done + self._chunk, len(flat))), time.perf_counter()
            rho[chunk], cost[chunk] = self._evaluate(self.method(flat[chunk]))
            share = (time.perf_counter() - began) / PAUSE_SECONDS
            if share > 1 or chunk.stop - done == self._chunk:
                self._chunk = 1 + int((chunk.stop - done) / max(share, 1e-3))
            self.measured += chunk.stop - done
            done = chunk.stop
            yield Progress()
        return Trials(position, rho.reshape(shape), cost.reshape(shape))

    def _evaluate(self, method: Method) -> tuple[Array, Array]:
        work = rate_and_robustness(self.game, method, with_robustness=not self.objective)
        rho, cost, gradients = finish(work)
        if self.objective and (converges := rho < 1 - MARGIN).any():
            cost[converges] = self.objective(method.select(np.flatnonzero(converges)))
        if self.per_gradient:
            rho = per_gradient(rho, gradients)
        return np.fmin(rho, 1e300), np.fmin(cost, np.inf)  # NaN counts as the worst


def _searched(kind: type[Method], fixed: Collection[str], free: Collection[str]) -> dict[str, Parameter]:
    """The stepsize first."""
    declared = kind.declarations()
    for argument, names in (("fixed", fixed), ("free", free)):
        if unknown := sorted(set(names) - set(declared)):
            raise ValueError(f"{argument}: {kind.name} has no {unknown[0]!r}, only {', '.join(declared)}")
    if both := sorted(set(fixed) & set(free)):
        raise ValueError(f"{both[0]} cannot be both fixed and free")
    names = [name for name in declared if name not in fixed and (name in free or name in kind.parameters())]
    return {name: declared[name] for name in sorted(names, key=lambda name: name != "stepsize")}


def _across_ranges(searched: Mapping[str, Parameter]) -> list[dict[str, float]]:
    """A step may be linear at its defaults alone, as when a sign term is switched off there."""
    others = {name: each for name, each in searched.items() if name != "stepsize"}
    shares = (0, 0.4, 1)
    varied = [
        {name: each.low + share * (each.high - each.low)} for name, each in others.items() for share in shares
    ]
    together = {name: (each.low + each.high) / 2 for name, each in others.items()}
    return [{}, *varied, together]


def grid(low: Array, high: Array, side: int) -> Array:
    """Every point of a grid over each box, along the last axis but one."""
    size = low.shape[-1]
    fractions = np.indices((side,) * size).reshape(size, side**size).T / (side - 1)
    return low[..., None, :] * (1 - fractions) + high[..., None, :] * fractions


def lines_through(first: Array, others: Array) -> Array:
    """Positions: for each row of the other parameters, a line along the first."""
    position = np.empty((len(others), first.shape[-1], 1 + others.shape[1]))
    position[..., 0], position[..., 1:] = first, others[:, None]
    return position

"""What happens as a method's first parameter, usually the stepsize, varies. Refines NumPy grids."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..core.arguments import Array
from ..core.columns import Columns, columns_of
from ..core.method import Method, Value
from ..core.status import MARGIN
from ..core.work import Work, finish, part_of
from ..exact.analysis import nominal_seconds, rate_and_robustness, require_game_and_method
from ..exact.linearity import NotExact, is_linear
from ..games.linear import LinearProblem

STEPSIZES = np.geomspace(1e-9, 1e4, 105)
"""In units of 1/smoothness."""
ZOOM = np.linspace(0, 1, 49)
DIP_ROUNDS, MOST_DIPS = 3, 3
DEAR_SECONDS = 6e-5
"""Of one ρ."""
EASED = (1 - np.cos(np.linspace(0, math.pi, 40))) / 2
Bracket = tuple[int, int]
"""Two places in a rising list of values."""


@dataclass(frozen=True, eq=False)
class Sweep:
    game: LinearProblem = field(repr=False)
    method: Method = field(repr=False)
    parameter: str
    values: Array
    """Rising. They cover the converging range, and crowd round the fastest value and the edge."""
    rho: Array
    J: Array
    edge: float | None
    """Where divergence begins, above the fastest value: 0 if all values diverge, None if it never does."""
    lower_edge: float | None = None
    """Where it begins below the fastest value, for a method that is stable only in a window."""

    @property
    def fastest(self) -> float | None:
        """None if no value converges."""
        return float(self.values[self.rho.argmin()]) if np.isfinite(self.J).any() else None

    def columns(self) -> Columns:
        """A row for each value."""
        swept = self.method.replace(**{self.parameter: self.values})
        return columns_of(swept, self.game, rho=self.rho, J=self.J)


def sweep(game: LinearProblem, method: Method, *, rounds: int = 2) -> Sweep:
    """ρ and J along the first parameter. Each round narrows the edges and the fastest value 24-fold."""
    return finish(_sweeping(_Line(game, method, rounds + 1), rounds))


def fastest(game: LinearProblem, method: Method) -> Method | None:
    """The method on the stepsize with the least ρ, or None if no stepsize converges."""
    return finish(_closing_in(_Line(game, method, 2)))


class _Line:
    """The rates found so far along a method's first parameter. The work is reported in so many `stages`."""

    rho: Array

    def __init__(self, game: LinearProblem, method: Method, stages: int) -> None:
        require_game_and_method(game, method)
        if not method.unwrapped.parameters():
            raise ValueError(f"method {method.name} needs a parameter to be swept")
        self.game, self.method, self.stages = game, method, stages
        self.name, self.declared = name, declared = next(iter(method.unwrapped.parameters().items()))
        self.unit = 1 / max(game.smoothness or 1, 1e-100)
        spacing = np.geomspace if declared.log else np.linspace
        self.values = (
            self.unit * STEPSIZES
            if name == "stepsize"
            else spacing(declared.low, declared.high, len(STEPSIZES))
        )
        if not (is_linear(game, method) and is_linear(game, self.at(self.values))):
            raise NotExact(f"method {method.name} needs a linear step to be swept")

    def at(self, values: Value) -> Method:
        return self.method.replace(**{self.name: values})

    def measure(
        self, values: Array, stage: float, *, with_robustness: bool = False, length: float = 1
    ) -> Work[tuple[Array, Array, Value]]:
        work = rate_and_robustness(self.game, self.at(values), with_robustness=with_robustness)
        return part_of(
            f"Sweeping {self.method.name}", work, stage / self.stages, (stage + length) / self.stages
        )

    def refine(self, more: Array, stage: float = 1, length: float = 0) -> Work[None]:
        rates, _, _ = yield from self.measure(more, stage, length=length)
        order = _distinct(values := np.append(self.values, more))
        self.values, self.rho = values[order], np.append(self.rho, rates)[order]

    def survey(self) -> Work[None]:
        self.rho, _, _ = yield from self.measure(self.values, 0)
        if self.rho.min() < 1 - MARGIN:
            return
        # A narrow window may lie round the method's own value, or in a dip between two of the grid's.
        yield from self.refine(np.ravel(self.method.settings[self.name]))
        for _ in range(DIP_ROUNDS):
            rho = self.rho
            (dips,) = np.nonzero((rho[1:-1] < np.minimum(rho[:-2], rho[2:])) & (rho[1:-1] > 1 + MARGIN))
            if len(dips := dips[np.argsort(rho[dips + 1])[:MOST_DIPS]]) and rho.min() >= 1 - MARGIN:
                yield from self.refine(_zoomed(self.values, [(i, i + 2) for i in dips.tolist()]))


def _closing_in(line: _Line) -> Work[Method | None]:
    """Where points cost more than rounds do, each round only halves the bracket."""
    yield from line.survey()
    dear = nominal_seconds(line.game, line.method, with_robustness=False) > DEAR_SECONDS
    shares, rounds = (np.array([0.5]), 36) if dear else (np.arange(1, 24) / 24, 8)
    for turn in range(rounds):
        least = line.rho.argmin()
        neighbours = line.values[np.clip([least - 1, least + 1], 0, len(line.rho) - 1), None]
        more = line.values[least] + shares * (neighbours - line.values[least])
        yield from line.refine(more.ravel(), 1 + turn / rounds, 1 / rounds)
    return line.at(float(line.values[line.rho.argmin()])) if line.rho.min() < 1 - MARGIN else None


def _sweeping(line: _Line, rounds: int) -> Work[Sweep]:
    yield from line.survey()
    for turn in range(1, rounds):
        yield from line.refine(_zoomed(line.values, _brackets(line.rho)), turn, 1)
    game, name, values, rho = line.game, line.name, line.values, line.rho

    # The last round shares one analysis with the curve itself.
    brackets, converges = _brackets(rho), rho < 1 - MARGIN
    zoomed, first_diverges = _zoomed(values, brackets), rho[0] > 1 + MARGIN
    if converges.any():
        values = _crowded(values[converges], values[rho.argmin()], geometric=line.declared.log)
    values = np.append(values, zoomed)
    values = values[_distinct(values)]
    rho, J, _ = yield from line.measure(values, rounds, with_robustness=True)
    lower, edge = (pair and _crossing(values[[*pair]], rho[[*pair]]) for pair in _edges(rho))
    # With no curvature, tiny stepsizes that look marginal diverge too, only more slowly than it can tell.
    imperceptible = name == "stepsize" and game.only_rotates and edge and edge < 1e-2 * line.unit
    if rho.min() > 1 + MARGIN or (imperceptible and not converges.any() and not first_diverges):
        lower, edge = None, 0.0
    return Sweep(game, line.method, name, values, rho, J, edge, lower)


def _distinct(values: Array) -> np.ndarray:
    """The places of the values in rising order, without those that differ from the last by rounding alone."""
    order = values.argsort()
    return order[np.append(True, np.diff(values[order]) > 1e-14 * abs(values[order[1:]]))]


def _zoomed(values: Array, brackets: list[Bracket]) -> Array:
    return np.concatenate([values[low] * (1 - ZOOM) + values[high] * ZOOM for low, high in brackets])


def _brackets(rho: Array) -> list[Bracket]:
    """Round the least ρ, and round each edge."""
    least = int(rho.argmin())
    return [(max(least - 1, 0), min(least + 1, len(rho) - 1)), *filter(None, _edges(rho))]


def _edges(rho: Array) -> tuple[Bracket | None, Bracket | None]:
    """Round the two ends of the stretch that holds the least ρ and in which nothing diverges."""
    diverges = rho > 1 + MARGIN
    least = int(rho.argmin() if rho.min() < 1 - MARGIN else diverges.argmin())
    if diverges[least]:
        return None, None
    below, above = np.flatnonzero(diverges[:least]), least + np.flatnonzero(diverges[least:])
    lower = (below[-1], below[-1] + 1) if len(below) else None
    return lower, (above[0] - 1, above[0]) if len(above) else None


def _crossing(values: Array, rho: Array) -> float:
    share = np.nan_to_num((1 + MARGIN - rho[0]) / (rho[1] - rho[0]))
    return float(values[0] + share * (values[1] - values[0]))


def _crowded(converging: Array, fastest: float, *, geometric: bool) -> Array:
    low, high = converging[0], converging[-1]
    if not geometric:
        return np.append(low + (fastest - low) * EASED[:-1], fastest + (high - fastest) * EASED)
    rising = fastest * max(low / fastest, 1e-5) ** (ZOOM**2)
    falling = fastest * (high / fastest) ** EASED
    return np.append(rising[1:], falling)

"""What happens as a method's first parameter, usually the stepsize, varies. Refines NumPy grids."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..core.arguments import Array
from ..core.columns import Columns, columns_of
from ..core.method import Method
from ..core.status import MARGIN
from ..exact.analysis import rate_and_robustness, require_game_and_method
from ..exact.linearity import NotExact, is_linear
from ..games.linear import LinearProblem

STEPSIZES = np.geomspace(1e-9, 1e4, 105)
"""In units of 1/smoothness."""
ZOOM = np.linspace(0, 1, 49)
DIP_ROUNDS, MOST_DIPS = 3, 3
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
    require_game_and_method(game, method)
    if not method.unwrapped.parameters():
        raise ValueError(f"method {method.name} needs a parameter to be swept")
    name, declared = next(iter(method.unwrapped.parameters().items()))
    unit = 1 / max(game.smoothness or 1, 1e-100)
    spacing = np.geomspace if declared.log else np.linspace
    values = unit * STEPSIZES if name == "stepsize" else spacing(declared.low, declared.high, len(STEPSIZES))
    if not (is_linear(game, method) and is_linear(game, method.replace(**{name: values}))):
        raise NotExact(f"method {method.name} needs a linear step to be swept")

    def rates(values: Array) -> Array:
        return rate_and_robustness(game, method.replace(**{name: values}), with_robustness=False)[0]

    def refined(values: Array, rho: Array, more: Array) -> tuple[Array, Array]:
        order = _distinct(values := np.append(values, more))
        return values[order], np.append(rho, rates(more))[order]

    rho = rates(values)
    if rho.min() >= 1 - MARGIN:
        # A narrow window may lie round the method's own value, or in a dip between two of the grid's.
        values, rho = refined(values, rho, np.ravel(method.settings[name]))
        for _ in range(DIP_ROUNDS):
            (dips,) = np.nonzero((rho[1:-1] < np.minimum(rho[:-2], rho[2:])) & (rho[1:-1] > 1 + MARGIN))
            if len(dips := dips[np.argsort(rho[dips + 1])[:MOST_DIPS]]) and rho.min() >= 1 - MARGIN:
                values, rho = refined(values, rho, _zoomed(values, [(i, i + 2) for i in dips.tolist()]))
    for _ in range(rounds - 1):
        values, rho = refined(values, rho, _zoomed(values, _brackets(rho)))

    # The last round shares one analysis with the curve itself.
    brackets, converges = _brackets(rho), rho < 1 - MARGIN
    zoomed, first_diverges = _zoomed(values, brackets), rho[0] > 1 + MARGIN
    if converges.any():
        values = _crowded(values[converges], values[rho.argmin()], geometric=declared.log)
    values = np.append(values, zoomed)
    values = values[_distinct(values)]
    rho, J, _ = rate_and_robustness(game, method.replace(**{name: values}))
    lower, edge = (pair and _crossing(values[[*pair]], rho[[*pair]]) for pair in _edges(rho))
    # With no curvature, tiny stepsizes that look marginal diverge too, only more slowly than it can tell.
    imperceptible = name == "stepsize" and game.only_rotates and edge and edge < 1e-2 * unit
    if rho.min() > 1 + MARGIN or (imperceptible and not converges.any() and not first_diverges):
        lower, edge = None, 0.0
    return Sweep(game, method, name, values, rho, J, edge, lower)


def fastest(game: LinearProblem, method: Method) -> Method | None:
    """The method on the stepsize with the least ρ, or None if no stepsize converges."""
    found = sweep(game, method, rounds=8)
    return None if found.fastest is None else method.replace(**{found.parameter: found.fastest})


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

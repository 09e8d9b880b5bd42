"""What happens as a method's first parameter, usually the stepsize, varies. Refines NumPy grids."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.status import MARGIN
from ..exact.analysis import rate_and_robustness, require_game_and_method
from ..exact.linearity import is_linear
from ..games.linear import LinearProblem

STEPSIZES = np.geomspace(1e-9, 1e4, 105)
"""In units of 1/smoothness."""
ZOOM = np.linspace(0, 1, 49)
EASED = (1 - np.cos(np.linspace(0, math.pi, 40))) / 2


@dataclass(frozen=True, eq=False)
class Sweep:
    parameter: str
    values: Array
    """Rising. They cover the converging range, and crowd round the fastest value and the edge."""
    rho: Array
    J: Array
    edge: float | None
    """The least value that diverges: 0 if all do, None if none does."""

    @property
    def fastest(self) -> float | None:
        """None if no value converges."""
        return float(self.values[self.rho.argmin()]) if np.isfinite(self.J).any() else None


def sweep(game: LinearProblem, method: Method, *, rounds: int = 2) -> Sweep:
    """ρ and J along the first parameter. Each round narrows the edge and the fastest value 24-fold."""
    require_game_and_method(game, method)
    if not method.parameters() or not is_linear(game, method):
        raise ValueError(f"method {method.name} needs a parameter and a linear step to be swept")
    name, declared = next(iter(method.parameters().items()))
    unit = 1 / max(game.smoothness or 1, 1e-100)
    spacing = np.geomspace if declared.log else np.linspace
    values = unit * STEPSIZES if name == "stepsize" else spacing(declared.low, declared.high, len(STEPSIZES))

    def rates(values: Array) -> Array:
        return rate_and_robustness(game, method.replace(**{name: values}), with_robustness=False)[0]

    coarse = rates(values)
    best, crossing = _round_least(values, coarse), _round_crossing(values, coarse)
    for _ in range(rounds - 1):
        fine = _zoomed(best, crossing)
        rho = rates(fine.ravel()).reshape(fine.shape)
        best, crossing = _round_least(fine[0], rho[0]), crossing and _round_crossing(fine[1], rho[1])

    # The last round shares one analysis with the curve itself.
    converges = coarse < 1 - MARGIN
    if converges.any():
        values = _crowded(values[converges], sum(best) / 2, crossing and crossing[0], geometric=declared.log)
    values = np.sort(np.append(values, _zoomed(best, crossing)))
    rho, J, _ = rate_and_robustness(game, method.replace(**{name: values}))
    crossing = crossing and _round_crossing(values, rho)
    edge = sum(crossing) / 2 if crossing else 0.0 if coarse[0] > 1 + MARGIN else None
    if edge and name == "stepsize" and not converges.any() and edge < 1e-2 * unit:
        edge = 0.0  # the smaller stepsizes diverge too, only more slowly than the margin can tell
    return Sweep(name, values, rho, J, edge)


def fastest(game: LinearProblem, method: Method) -> Method | None:
    """The method on the stepsize with the least ρ, or None if no stepsize converges."""
    found = sweep(game, method, rounds=8)
    return None if found.fastest is None else method.replace(**{found.parameter: found.fastest})


def _zoomed(best: tuple[float, float], crossing: tuple[float, float] | None) -> Array:
    return np.array([low + (high - low) * ZOOM for low, high in (best, crossing or best)])


def _round_least(values: Array, rho: Array) -> tuple[float, float]:
    least = int(rho.argmin())
    return values[max(least - 1, 0)], values[min(least + 1, len(values) - 1)]


def _round_crossing(values: Array, rho: Array) -> tuple[float, float] | None:
    first = int((rho > 1 + MARGIN).argmax())
    return (float(values[first - 1]), float(values[first])) if first else None


def _crowded(converging: Array, fastest: float, edge: float | None, *, geometric: bool) -> Array:
    low, high = converging[0], edge if edge and edge > fastest else converging[-1]
    if not geometric:
        return np.append(low + (fastest - low) * EASED[:-1], fastest + (high - fastest) * EASED)
    rising = fastest * max(low / fastest, 1e-5) ** (ZOOM**2)
    falling = fastest * (high / fastest) ** EASED
    return np.append(rising[1:], falling)

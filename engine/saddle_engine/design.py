"""The quietest parameters for a target rate, and a method's whole frontier."""

import math
from dataclasses import dataclass

import numpy as np

from .analysis import require_game_and_method
from .arguments import Array, finite_number, whole_number
from .games import LinearProblem
from .linearity import is_linear
from .method import Method
from .search import FINE, Effort, Objective, Search, Work, finish
from .stationary import MARGIN


class OutOfReach(ValueError):
    """`method` is the fastest there is, and `rate` its rate. They are None and 1 if nothing converges."""

    def __init__(self, message: str, rate: float = 1.0, method: Method | None = None) -> None:
        super().__init__(message)
        self.rate, self.method = rate, method


class NotExact(ValueError):
    """The method's step is not linear and time-invariant, so it has no ρ or J to search."""


@dataclass(frozen=True, eq=False)
class Frontier:
    """Points from the fastest to the quietest. There are none if the method never converges."""

    rate: Array
    """Rising. Per gradient, if that was asked for."""
    cost: Array
    """Falling: J, or the objective."""
    methods: tuple[Method, ...]


def design(
    game: LinearProblem,
    kind: type[Method],
    *,
    rate: float,
    per_gradient: bool = False,
    objective: Objective | None = None,
) -> Method:
    """The method of this kind with the least J, or the least `objective`, among those with ρ ≤ `rate`.

    The stepsize may be any positive number, and each other parameter stays in its declared range.
    With an objective, a rate of 1 asks only for convergence.
    """
    return finish(designing(game, kind, rate=rate, per_gradient=per_gradient, objective=objective))


def frontier(
    game: LinearProblem,
    kind: type[Method],
    *,
    per_gradient: bool = False,
    objective: Objective | None = None,
    points: int = 48,
    slowest: float = 0.999,
) -> Frontier:
    """The design at `points` rates, from the method's fastest to `slowest` or beyond.

    A rate whose design is no cheaper than a faster one's is left out.
    """
    options = {"per_gradient": per_gradient, "objective": objective, "points": points, "slowest": slowest}
    return finish(tracing(game, kind, **options))  # type: ignore[arg-type]


def designing(
    game: LinearProblem,
    kind: type[Method],
    *,
    rate: float,
    per_gradient: bool = False,
    objective: Objective | None = None,
    effort: Effort = FINE,
) -> Work[Method]:
    """`design`, as work that can be paused or dropped."""
    rate = finite_number("rate", rate, minimum=0)
    if rate > 1 or (rate == 1 and not objective):
        raise ValueError(f"rate must be below 1, not {rate:g}")
    _require_linear(game, kind)
    search = Search(game, kind, per_gradient=per_gradient, objective=objective, effort=effort)
    (position,), (reached,), (cost,) = yield from search.run(np.array([rate]))
    if math.isinf(cost):
        raise OutOfReach(f"rate {rate:g} is out of reach: {kind.name} never converges on this game")
    if reached > rate:
        best = f"{rounded_up(reached)}{' per gradient' * per_gradient}"
        message = f"rate {rate:g} is out of reach: the fastest that {kind.name} reaches is {best}"
        raise OutOfReach(message, float(reached), search.method(position))
    return search.method(position)


def tracing(
    game: LinearProblem,
    kind: type[Method],
    *,
    per_gradient: bool = False,
    objective: Objective | None = None,
    points: int = 48,
    slowest: float = 0.999,
    effort: Effort = FINE,
) -> Work[Frontier]:
    """`frontier`, as work that can be paused or dropped."""
    points = whole_number("points", points, minimum=2)
    if not 0 <= finite_number("slowest", slowest) < 1:
        raise ValueError(f"slowest must be at least 0 and below 1, not {slowest:g}")
    _require_linear(game, kind)
    search = Search(game, kind, per_gradient=per_gradient, objective=objective, effort=effort)
    fastest = yield from search.run(np.zeros(1))
    if math.isinf(fastest.cost[0]):
        return Frontier(np.empty(0), np.empty(0), ())
    # Even on a log scale of 1 − ρ, but crowded at the fast end, where the frontier turns upright.
    widest = 1 - fastest.rho[0]
    narrowest = max(min(1 - slowest, widest / 30), min(10 * MARGIN, widest))
    rates = 1 - widest * (narrowest / widest) ** np.linspace(0, 1, points)[1:] ** 2
    rest = yield from search.run(rates)
    position, rho, cost = (np.concatenate(pair) for pair in zip(fastest, rest, strict=True))
    order = np.lexsort((cost, rho))
    order = order[cost[order] < np.minimum.accumulate(np.append(np.inf, cost[order]))[:-1]]
    return Frontier(rho[order], cost[order], tuple(map(search.method, position[order])))


def rounded_up(rate: float) -> str:
    """A reachable rate, to four decimals or as many as tell it from 1. Typed back in, it is reachable."""
    decimals = max(4, 2 - math.floor(math.log10(1 - rate)))
    return f"{math.ceil(rate * 10**decimals) / 10**decimals:.{decimals}f}"


def at_defaults(kind: type[Method]) -> Method:
    return kind(**{name: declared.default for name, declared in kind.parameters().items()})


def _require_linear(game: LinearProblem, kind: type[Method]) -> None:
    if not (isinstance(kind, type) and issubclass(kind, Method)):
        raise TypeError(f"kind must be a class of methods such as SAPD, not {kind!r}")
    method = at_defaults(kind)
    require_game_and_method(game, method)
    if not is_linear(game, method):
        raise NotExact(f"method {kind.name} is not linear and time-invariant, so its ρ and J are not exact")

"""The quietest parameters for a target rate, and a method's whole frontier."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypedDict, Unpack

import numpy as np

from ..core.arguments import Array, finite_number, whole_number
from ..core.columns import Columns, columns_of
from ..core.method import Method
from ..core.status import MARGIN
from ..core.work import Job, Progress, Work, finish
from ..games.linear import LinearProblem
from .following import follow_path
from .landscape import Landscape, Objective, Trials
from .search import FINE, LEAN, Effort, Search

FASTEST_TRACED = 0.05
"""A frontier that reaches this rate starts here. The rest of the way to 0 is short and dear."""
NEVER_CONVERGES = "never converges measurably on this game"
"""With a tiny curvature a method may converge, yet with a ρ that cannot be told from 1."""


class OutOfReach(ValueError):
    """`method` is the fastest there is, and `rate` its rate. They are None and 1 if nothing converges."""

    def __init__(self, message: str, rate: float = 1.0, method: Method | None = None) -> None:
        super().__init__(message)
        self.rate, self.method = rate, method


class Freedom(TypedDict, total=False):
    """Which parameters a search moves. By default it moves all but the optional ones."""

    fixed: Mapping[str, float]
    """Held at these values."""
    free: Collection[str]
    """Optional ones to move as well, such as "dual_stepsize"."""
    timescale: float
    """Holds ηy/η."""


@dataclass(frozen=True, eq=False)
class Frontier:
    """Points from the fastest to the quietest. There are none if the method never converges."""

    rate: Array
    """Rising. Per gradient, if that was asked for."""
    cost: Array
    """Falling: J, or the objective."""
    methods: tuple[Method, ...]
    landscape: Landscape = field(repr=False)

    def columns(self) -> Columns:
        """A row for each point. The cost is called J unless it is an objective's."""
        found = self.landscape
        rate, cost = "rho_per_gradient" if found.per_gradient else "rho", "cost" if found.objective else "J"
        grid = {name: np.array([each.settings[name] for each in self.methods]) for name in found.declared}
        method = self.methods[0].replace(**grid) if self.methods else found.kind.at_defaults()
        return columns_of(method, found.game, **{rate: self.rate, cost: self.cost})

    def cost_at(self, rate: float) -> float:
        """Between its points, and level beyond its ends."""
        return math.exp(self.interpolate(rate, np.log(self.cost)))

    def interpolate(self, rate: float, values: Array) -> float:
        """`values` has one for each point. They are joined by straight lines in log(1 − ρ)."""
        return float(np.interp(-np.log1p(-rate), -np.log1p(-self.rate), values))


def design(
    game: LinearProblem,
    kind: type[Method],
    *,
    rate: float,
    per_gradient: bool = False,
    objective: Objective | None = None,
    **freedom: Unpack[Freedom],
) -> Method:
    """The method of this kind with the least J, or the least `objective`, among those with ρ ≤ `rate`.

    The stepsize may be any positive number, and each other parameter stays in its declared range.
    `fixed={"momentum": 0.5}` holds a parameter, and `free=["dual_stepsize"]` adds an optional one.
    With an objective, a rate of 1 asks only for convergence.
    """
    return finish(designing(game, kind, rate=rate, per_gradient=per_gradient, objective=objective, **freedom))


def fastest_design(game: LinearProblem, kind: type[Method], **freedom: Unpack[Freedom]) -> Method | None:
    """The method of this kind with the least ρ over all that `design` searches, or None if none converges."""
    try:
        return design(game, kind, rate=0, **freedom)
    except OutOfReach as limit:
        return limit.method


def frontier(
    game: LinearProblem,
    kind: type[Method],
    *,
    per_gradient: bool = False,
    objective: Objective | None = None,
    points: int = 48,
    slowest: float = 0.999,
    **freedom: Unpack[Freedom],
) -> Frontier:
    """The design at `points` rates, from the method's fastest (0.05 at the least) to `slowest` or beyond.

    A rate whose design is no cheaper than a faster one's is left out.
    """
    work = tracing(
        game, kind, per_gradient=per_gradient, objective=objective, points=points, slowest=slowest, **freedom
    )
    return finish(work)


def designing(
    game: LinearProblem,
    kind: type[Method],
    *,
    rate: float,
    per_gradient: bool = False,
    objective: Objective | None = None,
    effort: Effort = FINE,
    **freedom: Unpack[Freedom],
) -> Work[Method]:
    """`design`, as work that can be paused or dropped."""
    rate = finite_number("rate", rate, minimum=0)
    if rate > 1 or (rate == 1 and not objective):
        raise ValueError(f"rate must be below 1, not {rate:g}")
    landscape = Landscape(game, kind, per_gradient=per_gradient, objective=objective, **freedom)
    work = Search(landscape, effort).run(np.array([rate]))
    (position,), (reached,), (cost,) = yield from _reported(work, f"Designing {kind.name}", landscape, 1)
    if math.isinf(cost):
        raise OutOfReach(f"rate {rate:g} is out of reach: {kind.name} {NEVER_CONVERGES}")
    if reached > rate:
        best = f"{rounded_up(reached)}{' per gradient' * per_gradient}"
        message = f"rate {rate:g} is out of reach: the fastest that {kind.name} reaches is {best}"
        raise OutOfReach(message, float(reached), landscape.method(position))
    return landscape.method(position)


def tracing(
    game: LinearProblem,
    kind: type[Method],
    *,
    per_gradient: bool = False,
    objective: Objective | None = None,
    points: int = 48,
    slowest: float = 0.999,
    effort: Effort | None = None,
    **freedom: Unpack[Freedom],
) -> Work[Frontier]:
    """`frontier`, as work that can be paused or dropped."""
    points = whole_number("points", points, minimum=2)
    if not 0 <= finite_number("slowest", slowest) < 1:
        raise ValueError(f"slowest must be at least 0 and below 1, not {slowest:g}")
    landscape = Landscape(game, kind, per_gradient=per_gradient, objective=objective, **freedom)
    search, text = Search(landscape, effort or frontier_effort(landscape)), f"Tracing {kind.name}"
    searches = 3 if search.effort.follows_path else points / 4
    fastest = yield from _reported(search.run(np.array([FASTEST_TRACED])), text, landscape, searches)
    if math.isinf(fastest.cost[0]):
        return Frontier(np.empty(0), np.empty(0), (), landscape)
    # Even on a log scale of 1 − ρ, but crowded at the fast end, where the frontier turns upright.
    widest = 1 - fastest.rho[0]
    narrowest = max(min(1 - slowest, widest / 30), min(10 * MARGIN, widest))
    crowding = 1 if fastest.rho[0] <= FASTEST_TRACED else 2
    rates = 1 - widest * (narrowest / widest) ** np.linspace(0, 1, points)[1:] ** crowding
    work = follow_path(search, fastest, rates) if search.effort.follows_path else search.run(rates)
    rest = yield from _reported(work, text, landscape, searches)
    position, rho, cost = (np.concatenate(pair) for pair in zip(fastest, rest, strict=True))
    order = np.lexsort((cost, rho))
    order = order[cost[order] < np.minimum.accumulate(np.append(np.inf, cost[order]))[:-1]]
    return Frontier(rho[order], cost[order], tuple(map(landscape.method, position[order])), landscape)


def frontier_effort(landscape: Landscape) -> Effort:
    """With one parameter there is no path to follow, and with three a lean search misses too much."""
    return LEAN if landscape.is_dear and len(landscape.declared) == 2 else FINE


def _reported(work: Work[Trials], text: str, landscape: Landscape, searches: float) -> Work[Trials]:
    """A search cannot tell when it will end, so its fraction only nears 1 as it passes the usual length."""
    usual = searches * 12 ** (len(landscape.declared) + 1)
    for _ in (job := Job(work)):
        yield Progress(text, -math.expm1(-2 * landscape.measured / usual))
    return job.result


def rounded_up(rate: float) -> str:
    """A reachable rate, to four decimals or as many as tell it from 1. Typed back in, it is reachable."""
    decimals = max(4, 2 - math.floor(math.log10(1 - rate)))
    return f"{math.ceil(rate * 10**decimals) / 10**decimals:.{decimals}f}"

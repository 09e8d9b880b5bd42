"""Searches that are sized to the game, so that a page can offer them without any taking too long."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.status import Status
from ..core.work import PAUSE_SECONDS, Progress, Work
from ..exact.analysis import analyze
from ..exact.linearity import NotExact
from ..games.linear import LinearProblem
from ..methods.steps import SAPD
from .certificate import best_certified_rate, explicit, least_load
from .design import FASTEST_TRACED, NEVER_CONVERGES, Frontier, OutOfReach, designing, frontier_effort, tracing
from .landscape import MOST_PARAMETERS, Landscape
from .search import FINE, LEAN, ROUGH, Effort

# Nominal seconds. They come from the matrices' size and not from a clock, so all visitors see the same.
FINE_WORK = 8.0
LEAN_WORK = 16.0
LONGEST_DESIGN = 8.0
MAP_SECONDS = 1.0
POINTS = {FINE: 80, LEAN: 160, ROUGH: 12}
"""On a path that is being followed, further points cost little."""
LEAN_EVALUATIONS = {1: 2000, 2: 8000}
"""Of a whole frontier, by the number of parameters."""
FEWEST_COLUMNS, MOST_COLUMNS = 18, 144
CERTIFIED_POINTS = 32
FASTEST_CERTIFIED = 1e-3
"""With no coupling any rate can be certified, and a rate of 0 would take an infinite stepsize."""
Window = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Setting:
    """A method's parameters with their exact figures."""

    method: Method
    rho: float
    """Per gradient, if the plan says so."""
    J: float
    verdict: Status
    out_of_reach: bool = False
    """The target is, so this is the fastest that the method gets."""

    @property
    def converges(self) -> bool:
        return self.verdict is Status.CONVERGES


@dataclass(frozen=True, eq=False)
class ParameterMap:
    """ρ and J over a method's first two parameters. x and y are a landscape's positions."""

    window: Window
    x: Array
    y: Array
    rho: Array
    """A row for each y."""
    J: Array
    load: Array | None
    """SAPD is certified where this is at most 1."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The searches for one kind of method on one game."""

    game: LinearProblem
    landscape: Landscape

    @property
    def seconds(self) -> float:
        """For one ρ and J."""
        return self.landscape.seconds

    @property
    def design_seconds(self) -> float:
        """Of a fine search. A rough one takes a fifth of that."""
        return self.seconds * 12 ** (len(self.landscape.declared) + 1)

    @property
    def design_effort(self) -> Effort:
        return FINE if self.design_seconds <= FINE_WORK else ROUGH

    @property
    def frontier_effort(self) -> Effort:
        if 20 * self.design_seconds <= FINE_WORK:
            return frontier_effort(self.landscape)
        evaluations = LEAN_EVALUATIONS.get(len(self.landscape.declared), math.inf)
        return LEAN if evaluations * self.seconds <= LEAN_WORK else ROUGH

    @property
    def is_coarse(self) -> bool:
        return self.frontier_effort is ROUGH

    def setting(self, method: Method, out_of_reach: bool = False) -> Setting:
        analysis = analyze(self.game, method)
        rho = analysis.rho_per_gradient if self.landscape.per_gradient else analysis.rho
        return Setting(method, rho, analysis.J, analysis.verdict, out_of_reach)

    def design(self, rate: float) -> Work[Setting | str]:
        """The quietest setting, or the fastest if the rate is out of reach, or why there is neither."""
        kind, per_gradient = self.landscape.kind, self.landscape.per_gradient
        try:
            method = yield from designing(
                self.game, kind, rate=rate, per_gradient=per_gradient, effort=self.design_effort
            )
        except OutOfReach as limit:
            return self.setting(limit.method, True) if limit.method else NEVER_CONVERGES
        return self.setting(method)

    def frontier(self, slowest: float) -> Work[Frontier]:
        return tracing(
            self.game,
            self.landscape.kind,
            per_gradient=self.landscape.per_gradient,
            points=POINTS[self.frontier_effort],
            slowest=slowest,
            effort=self.frontier_effort,
        )

    def rules_out(self, frontier: Frontier, rate: float) -> bool:
        """A frontier began with the search that a rate out of reach would repeat, or with a leaner one."""
        if not frontier.methods:
            return False
        doubt = 0 if self.frontier_effort is self.design_effort else 0.01 * (1 - frontier.rate[0])
        return bool(frontier.rate[0] - doubt > max(rate, FASTEST_TRACED))

    def estimate(self, frontier: Frontier, rate: float) -> Setting:
        """A stand-in, read off a frontier, for a design that is still being searched for."""
        path = np.array([self.landscape.position(method) for method in frontier.methods])
        method = self.landscape.method(np.array([frontier.interpolate(rate, axis) for axis in path.T]))
        rho = float(np.clip(rate, *frontier.rate[[0, -1]]))
        return Setting(method, rho, frontier.cost_at(rate), Status.CONVERGES)

    def parameter_map(self, window: Window, held: tuple[float, ...]) -> Work[ParameterMap]:
        """`held` is the position of any further parameters."""
        landscape, (across, up) = self.landscape, window
        flat, affordable = len(landscape.declared) == 1, MAP_SECONDS / self.seconds
        columns = int(
            np.clip(affordable if flat else math.sqrt(1.5 * affordable), FEWEST_COLUMNS, MOST_COLUMNS)
        )
        x, y = np.linspace(*across, columns), np.linspace(*up, 2 if flat else 2 * columns // 3)
        axes = np.broadcast_arrays(x, *([] if flat else [y[:, None]]), *held)
        points = yield from landscape.measure(np.stack(axes, axis=-1))
        rho, J = (np.broadcast_to(values, (len(y), len(x))) for values in (points.rho, points.cost))
        certifiable = landscape.kind is SAPD
        load = least_load(self.game, SAPD(stepsize=np.exp(x), momentum=y[:, None])) if certifiable else None
        return ParameterMap(window, x, y, rho, J, load)

    @property
    def best_certified(self) -> float:
        """The least rate for which `certified` has parameters of a sane size, or 1 if there is none."""
        best = max(best_certified_rate(self.game), FASTEST_CERTIFIED)
        return 1.0 if best > 1 - 1e-10 or min(self.game.curvature) < 1e-50 else best

    def certified(self, rate: float) -> Setting:
        """SAPD's explicit parameters for the rate or, if that is out of reach, for the best one."""
        best = self.best_certified
        return self.setting(explicit(self.game, max(rate, best)), rate < best)

    def certified_curve(self, slowest: float) -> Work[Array]:
        """Rows of the guaranteed rate, the exact rate and J, for SAPD's explicit parameters."""
        gap, parts = 1 - self.best_certified, []
        rates = 1 - np.geomspace(gap, min(1 - slowest, gap / 30), CERTIFIED_POINTS)
        for part in np.array_split(
            rates, min(len(rates), math.ceil(len(rates) * self.seconds / PAUSE_SECONDS))
        ):
            analysis = analyze(self.game, explicit(self.game, part))
            parts.append([part, analysis.rho, analysis.J])
            yield Progress()
        return np.hstack(parts)


@lru_cache(256)
def plan_for(game: LinearProblem, kind: type[Method], per_gradient: bool = False) -> Plan | str:
    """The plan, or why there is none. Equal arguments give the same object, so it can be a cache key."""
    if len(kind.parameters()) > MOST_PARAMETERS:
        return "too many parameters to search"
    try:
        landscape = Landscape(game, kind, per_gradient=per_gradient)
    except NotExact:
        return f"{Status.NOT_EXACT}: the step is not linear"
    plan = Plan(game, landscape)
    return plan if plan.design_seconds / 5 <= LONGEST_DESIGN else "this game is too large to search"

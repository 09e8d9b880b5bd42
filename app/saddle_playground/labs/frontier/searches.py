"""The lab's long work, remembered, and sized so that no game takes too long.

Each piece of work pauses before it starts, so asking whether it is remembered costs nothing.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_engine.core.arguments import Array
from saddle_engine.exact.polynomials import LARGEST_ORDER
from saddle_engine.exact.probing import pieces, probe
from saddle_engine.tuning.certificate import explicit
from saddle_engine.tuning.design import designing, tracing
from saddle_engine.tuning.landscape import MOST_PARAMETERS, PAUSE_SECONDS, Landscape, Work
from saddle_engine.tuning.search import FINE, ROUGH, Effort
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.formatting import NOT_EXACT

# Nominal seconds. They come from the matrices' size and not from a clock, so all visitors see the same.
FIRST_FRAME = 0.007
FINE_WORK = 8.0
LONGEST_DESIGN = 8.0
FINE_POINTS, ROUGH_POINTS = 80, 12
NEVER = "never converges on this game"


@dataclass(frozen=True, eq=False)
class Plan:
    """One method on one game."""

    game: se.QuadraticGame
    landscape: Landscape
    seconds: float
    """For one ρ and J."""

    @property
    def design_seconds(self) -> float:
        """Of a fine search. A rough one takes a fifth of that."""
        return self.seconds * 12 ** (len(self.landscape.declared) + 1)

    @property
    def design_effort(self) -> Effort:
        return FINE if self.design_seconds <= FINE_WORK else ROUGH

    @property
    def frontier_effort(self) -> Effort:
        return FINE if 20 * self.design_seconds <= FINE_WORK else ROUGH


@dataclass(frozen=True)
class Point:
    method: se.Method
    rho: float
    """Per gradient, if the plan says so."""
    J: float
    verdict: str
    out_of_reach: bool = False
    """The target is, so this is the fastest that the method gets."""

    @property
    def converges(self) -> bool:
        return self.verdict == "converges"


@lru_cache(256)
def plan_for(game: se.QuadraticGame, kind: type[se.Method], per_gradient: bool) -> Plan | str:
    """The plan, or why there is none."""
    if len(kind.parameters()) > MOST_PARAMETERS:
        return "too many parameters to search"
    try:
        landscape = Landscape(game, kind, per_gradient=per_gradient)
    except se.NotExact:
        return f"{NOT_EXACT}: the step is not linear"
    method, seconds = kind.at_defaults(), 0.0
    for piece in pieces(game, method):
        order = probe(piece, method).A.shape[-1]
        each = 2e-7 if order <= LARGEST_ORDER else 3e-7 * order**2 * max(1, order / 40)
        seconds += piece.copies * each
    plan = Plan(game, landscape, seconds)
    return plan if plan.design_seconds / 5 <= LONGEST_DESIGN else "this game is too large to search"


@remembered(512)
def analysed(plan: Plan, method: se.Method, out_of_reach: bool = False) -> Work[Point]:
    yield
    analysis = se.analyze(plan.game, method)
    rho = analysis.rho_per_gradient if plan.landscape.per_gradient else analysis.rho
    return Point(method, rho, analysis.J, analysis.verdict, out_of_reach)


@remembered(512)
def designed(plan: Plan, rate: float) -> Work[Point | str]:
    """The quietest point, or the fastest if the rate is out of reach, or why there is neither."""
    yield
    game, kind, per_gradient = plan.game, plan.landscape.kind, plan.landscape.per_gradient
    try:
        method = yield from designing(
            game, kind, rate=rate, per_gradient=per_gradient, effort=plan.design_effort
        )
    except se.OutOfReach as limit:
        return (yield from analysed(plan, limit.method, True)) if limit.method else NEVER
    return (yield from analysed(plan, method))


@remembered(128)
def traced(plan: Plan, slowest: float) -> Work[se.Frontier]:
    yield
    landscape, effort = plan.landscape, plan.frontier_effort
    return (
        yield from tracing(
            plan.game,
            landscape.kind,
            per_gradient=landscape.per_gradient,
            points=FINE_POINTS if effort is FINE else ROUGH_POINTS,
            slowest=slowest,
            effort=effort,
        )
    )


@remembered(64)
def certified_curve(plan: Plan, best: float, slowest: float) -> Work[Array]:
    """Rows of the guaranteed rate, the exact rate and J, for SAPD's explicit parameters."""
    yield
    game = plan.game
    rates = 1 - np.geomspace(1 - best, min(1 - slowest, (1 - best) / 30), 32)
    parts = []
    for part in np.array_split(rates, min(len(rates), math.ceil(len(rates) * plan.seconds / PAUSE_SECONDS))):
        analysis = se.analyze(game, explicit(game, part))
        parts.append([part, analysis.rho, analysis.J])
        yield
    return np.hstack(parts)

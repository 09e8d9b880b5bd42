"""Solve a problem on data to the end, with SAPD or SAPD+ and nothing to tune."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..core.arguments import Array, finite_number, require_instance
from ..core.oracle import Oracle
from ..core.work import Progress, finish, last_of
from ..methods.steps import SAPD
from ..simulation.stepping import iterate
from .axes import along_axes
from .problem import RowProblem
from .sapd_plus import SAPDPlus
from .stepsizes import tuned

PLAIN_ROUND, AXES_ROUND = 20, 8
"""Steps in a round."""
MOST_PLAIN_FEATURES = 2
"""With so few, a stepsize for each axis has little to add."""
PATIENCE = 3
"""φ need not fall in every round, so this many may pass without a new best."""
MOST_GRADIENTS = 20_000
RELATIVE_ERROR = 1e-7
NONCONVEX_RESIDUAL = 1e-4


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    method: str
    x: Array
    objective: float
    residual: float
    tolerance: float
    """The residual that counts as solved."""
    gradients: float
    """Full gradients used, with one for each check of the residual."""
    rounds: int
    fraction: float = 0.0
    """How much of the work is done, as far as one can tell."""

    @property
    def converged(self) -> bool:
        return self.residual <= self.tolerance


def solve(problem: RowProblem, *, gradients: float = MOST_GRADIENTS) -> Solution:
    """The best point found within about so many gradients. Check its `converged`."""
    solutions = solving(problem, gradients=gradients)
    return finish(
        last_of(solutions, lambda now: Progress(f"Fitting: {now.gradients:,.0f} gradients", now.fraction))
    )


def solving(problem: RowProblem, *, gradients: float = MOST_GRADIENTS) -> Iterator[Solution]:
    """The best point so far, after each step.

    Each round takes its stepsizes from the problem where it starts, which allows far longer steps than
    the bounds do. They may not hold further on, so if φ stops falling the steps are halved.
    While rounds succeed, each gets a growing head start along the last one's move, to cross flat valleys.
    """
    require_instance("problem", problem, RowProblem, "RobustLogistic(data)")
    budget = finite_number("gradients", gradients, minimum=1)
    kind = SAPDPlus if problem.weak_convexity else SAPD
    oracle, scale = Oracle(problem), 1.0
    x, y = problem.start()
    plain = len(x) - 1 <= MOST_PLAIN_FEATURES
    take_round, length = (_plain_round, PLAIN_ROUND) if plain else (along_axes, AXES_ROUND)

    def check(x: Array, rounds: int) -> Solution:
        oracle.gradients += 1
        objective, residual = problem.objective(x), problem.residual(x)
        numbers = {"objective": objective, "residual": residual, "tolerance": _tolerance(problem, objective)}
        return Solution(method=kind.name, x=x, gradients=oracle.gradients, rounds=rounds, **numbers)

    best, streak, stalls = check(x, 0), 0, 0
    first = best.residual
    yield best
    while not best.converged and (steps := min(length, int(budget - oracle.gradients) - 1)) > 0:
        points = islice(take_round(oracle, problem, x, y, scale), 1, None)
        for _ in range(steps):
            x, y = next(points)
            yield dataclasses.replace(best, gradients=oracle.gradients)
        reached = check(x, best.rounds + 1)
        fraction = max(best.fraction, _fraction(first, reached), oracle.gradients / budget)
        if reached.converged or reached.objective < best.objective:
            x = problem.project_x(x + streak / (streak + 3) * (x - best.x))
            best, streak, stalls, scale = reached, streak + 1, 0, min(1.0, 1.05 * scale)
        elif stalls < PATIENCE:
            streak, stalls = 0, stalls + 1
        else:
            x, y, stalls, scale = best.x, problem.best_response(best.x), 0, scale / 2
        best = dataclasses.replace(best, gradients=oracle.gradients, rounds=reached.rounds, fraction=fraction)
        yield best


def _plain_round(
    oracle: Oracle, problem: RowProblem, x: Array, y: Array, scale: float
) -> Iterator[tuple[Array, Array]]:
    kind = SAPDPlus if problem.weak_convexity else SAPD
    return iterate(oracle, tuned(kind, problem, scale=scale, constants=problem.constants_near(x, y)), x, y)


def _fraction(first: float, now: Solution) -> float:
    """Of the way from the first residual to the tolerance, on a log scale."""
    if now.converged or first <= now.tolerance:
        return float(now.converged)
    return math.log(first / now.residual) / math.log(first / now.tolerance)


def _tolerance(problem: RowProblem, objective: float) -> float:
    """With a ridge r, φ is at most |∇φ|²/2r above its minimum."""
    ridge = problem.curvature[0]
    return math.sqrt(2 * ridge * RELATIVE_ERROR * objective) if ridge else NONCONVEX_RESIDUAL

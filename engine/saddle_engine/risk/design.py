"""Risk-averse design: the parameters with the least CVaR, for a budget of iterations or for a rate."""

from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from ..core.arguments import whole_number
from ..core.method import Method
from ..core.status import Status, status_of_rate
from ..core.work import Progress, Work, titled
from ..exact.analysis import analyze
from ..games.linear import LinearProblem
from ..tuning.design import Frontier, design, designing, frontier, tracing
from ..tuning.planning import Plan
from ..tuning.search import FINE, ROUGH
from .measures import Question

POINTS, FEW_POINTS = 28, 10


@dataclass(frozen=True)
class Candidate:
    """Its two risks are CVaRs under Gaussian noise, and otherwise the bounds on them."""

    method: Method
    rho: float
    at_budget: float
    long_run: float

    @property
    def converges(self) -> bool:
        return status_of_rate(self.rho) is Status.CONVERGES

    @classmethod
    def of(cls, question: Question, method: Method) -> "Candidate":
        risks = (float(each.cost(method)) for each in (question, replace(question, iteration=None)))
        return cls(method, analyze(question.game, method).rho, *risks)


@dataclass(frozen=True)
class Tradeoff:
    safest: Candidate
    frontier: tuple[Candidate, ...]
    """The least long-run risk at each rate, fastest first."""


def least_risk(
    game: LinearProblem,
    kind: type[Method],
    *,
    iteration: int,
    noise: float = 1.0,
    level: float = 0.95,
    start: ArrayLike | None = None,
    distribution: str = "gaussian",
) -> Method:
    """The converging method of this kind with the least CVaR after `iteration` steps from `start`.

    Under noise that is not Gaussian no CVaR is exact, so this minimises the bound that holds for it.
    """
    budget = whole_number("iteration", iteration, minimum=1)
    question = Question.checked(game, noise, level, budget, start, distribution)
    return design(game, kind, rate=1, objective=question.cost)


def risk_frontier(
    game: LinearProblem,
    kind: type[Method],
    *,
    noise: float = 1.0,
    level: float = 0.95,
    distribution: str = "gaussian",
    points: int = 24,
) -> Frontier:
    """The least long-run CVaR at each rate, or its bound, as in `least_risk`."""
    question = Question.checked(game, noise, level, None, None, distribution)
    return frontier(game, kind, objective=question.cost, points=points)


def planned_risk_frontier(plan: Plan, level: float, distribution: str) -> Work[Frontier]:
    """`risk_frontier`, sized to the game. No start or budget enters it, and noise only scales it."""
    question = Question.checked(plan.game, 1.0, level, None, None, distribution)
    # A CVaR costs far more than a J, so only the scalar game gets the fine search.
    fine = sum(plan.game.sizes) == 2 and len(plan.landscape.declared) <= 2
    effort, points = FINE if fine else ROUGH, POINTS if plan.design_effort is FINE else FEW_POINTS
    work = tracing(plan.game, plan.landscape.kind, objective=question.cost, points=points, effort=effort)
    return titled("Tracing rate against risk", work)


def weigh_tradeoff(plan: Plan, question: Question, frontier: Frontier) -> Work[Tradeoff]:
    """Each setting of a risk frontier at the question's budget, and the safest setting of all there."""
    points = []
    for method in frontier.methods:
        points.append(Candidate.of(question, method))
        yield Progress("Tracing rate against risk")
    work = designing(
        plan.game, plan.landscape.kind, rate=1, objective=question.cost, effort=plan.design_effort
    )
    safest = Candidate.of(question, (yield from titled("Seeking the least risk", work)))
    return Tradeoff(min(safest, *points, key=lambda each: each.at_budget), tuple(points))

"""Risk-averse design for the chosen method: the least CVaR at a budget, and at each rate."""

from dataclasses import dataclass, replace

import saddle_engine as se
from saddle_engine.risk.measures import Question
from saddle_engine.tuning.design import designing, tracing
from saddle_engine.tuning.landscape import Work
from saddle_engine.tuning.search import FINE, ROUGH
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.frame import Progress
from saddle_playground.labs.frontier.searches import NEVER, plan_for
from saddle_playground.labs.shared.games import game_of, start_of

from .ensembles import Reporting, T
from .state import RiskState

POINTS, FEW_POINTS = 28, 10


@dataclass(frozen=True)
class Candidate:
    """Its two risks are CVaRs under Gaussian noise, and otherwise the bounds on them."""

    method: se.Method
    rho: float
    at_budget: float
    long_run: float


@dataclass(frozen=True)
class Designs:
    safest: Candidate
    frontier: tuple[Candidate, ...]
    """The least long-run risk at each rate, fastest first."""


def question_of(state: RiskState) -> Question:
    game, start = game_of(state), start_of(state)
    return Question(game, state.noise, state.level, state.chosen_step, start, state.distribution)


def candidate(question: Question, method: se.Method) -> Candidate:
    risks = (float(each.cost(method)) for each in (question, replace(question, iteration=None)))
    return Candidate(method, se.analyze(question.game, method).rho, *risks)


@remembered(64)
def designs_for(question: Question, kind: type[se.Method]) -> Reporting[Designs | str]:
    """The designs, or why there are none."""
    game, size = question.game, sum(question.game.sizes)
    # The long run knows nothing of the start or the budget, and the noise only scales it.
    long_run = replace(question, noise=1.0, iteration=None, start=(0.0,) * size)
    if isinstance(plan := plan_for(game, kind, False), str):
        return plan
    methods = (yield from _frontier(long_run, kind, plan.design_effort is FINE)).methods
    if not methods:
        return NEVER
    points = []
    for method in methods:
        points.append(candidate(question, method))
        yield Progress("Tracing rate against risk")
    work = designing(game, kind, rate=1, objective=question.cost, effort=plan.design_effort)
    safest = candidate(question, (yield from _reported(work, "Seeking the least risk")))
    return Designs(min(safest, *points, key=lambda each: each.at_budget), tuple(points))


@remembered(64)
def _frontier(question: Question, kind: type[se.Method], cheap: bool) -> Reporting[se.Frontier]:
    # A CVaR costs far more than a J, so only the scalar game gets the fine search.
    fine = sum(question.game.sizes) == 2 and len(kind.parameters()) <= 2
    effort, points = FINE if fine else ROUGH, POINTS if cheap else FEW_POINTS
    work = tracing(question.game, kind, objective=question.cost, points=points, effort=effort)
    return _reported(work, "Tracing rate against risk")


def _reported(work: Work[T], text: str) -> Reporting[T]:
    try:
        while True:
            next(work)
            yield Progress(text)
    except StopIteration as end:
        return end.value

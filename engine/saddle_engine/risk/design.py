"""Risk-averse design: the parameters with the least CVaR, for a budget of iterations or for a rate."""

from numpy.typing import ArrayLike

from ..core.arguments import whole_number
from ..core.method import Method
from ..games.linear import LinearProblem
from ..tuning.design import Frontier, design, frontier
from .measures import Question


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

"""The risk of a single run: how far from the saddle it may be, at a level of confidence."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.columns import Columns, columns_of
from ..core.method import Method, Value
from ..core.noise import require_distribution
from ..core.work import finish
from ..exact.analysis import require_game_and_method
from ..exact.linearity import Behaviour, NotExact, behaviour
from ..games.linear import LinearProblem
from .law import Law, entropic_risk
from .moments import distance_law, varying_law

LOWEST_LEVEL = 1e-12


@dataclass(frozen=True, eq=False)
class TailRisk:
    """Figures of the distance D: numbers, or arrays for a grid of parameters, each computed when first read.

    NaN marks one that is not exact or does not hold, for this noise or for a step that is not linear.
    """

    law: Law = field(repr=False)
    level: float
    distribution: str
    question: "Question" = field(repr=False)
    method: Method = field(repr=False)

    @cached_property
    def rms(self) -> Value:
        """√E D², which is the same for every distribution. In the long run it is σJ."""
        return _plain(self.law.rms)

    @cached_property
    def quantile(self) -> Value:
        """D is at most this, with probability `level`."""
        return self._if_gaussian(self.law.quantile(self.level))

    @cached_property
    def cvar(self) -> Value:
        """The mean of D beyond the quantile."""
        return self._if_gaussian(self.law.cvar(self.level))

    @cached_property
    def evar(self) -> Value:
        """The tightest Chernoff bound on the quantile. Heavy tails make it infinite."""
        otherwise = math.inf if self.distribution == "heavy" else math.nan
        return self._if_gaussian(self.law.evar(self.level), otherwise)

    @cached_property
    def subgaussian_bound(self) -> Value:
        """On the quantile, CVaR and EVaR, under Gaussian or ±1 noise."""
        return _plain(np.where(self.distribution == "heavy", np.nan, self.law.subgaussian_bound(self.level)))

    @cached_property
    def markov_bound(self) -> Value:
        """On the quantile and CVaR, under any noise of this variance."""
        return _plain(self.law.markov_bound(self.level))

    @property
    def bound(self) -> Value:
        """The tighter of the bounds that hold."""
        return _plain(np.fmin(self.subgaussian_bound, self.markov_bound))

    def columns(self) -> Columns:
        """A row for each point of the grid. In the long run, `iteration` is infinite."""
        asked = self.question
        names = [
            "level",
            "distribution",
            "rms",
            "quantile",
            "cvar",
            "evar",
            "subgaussian_bound",
            "markov_bound",
            "bound",
        ]
        iteration = math.inf if asked.iteration is None else asked.iteration
        figures = {name: getattr(self, name) for name in names}
        return columns_of(self.method, asked.game, noise=asked.noise, iteration=iteration, **figures)

    def __repr__(self) -> str:
        names = ("level", "quantile", "cvar", "evar", "bound")
        return f"TailRisk({', '.join(f'{name}={getattr(self, name)}' for name in names)})"

    def _if_gaussian(self, value: Value, otherwise: float = math.nan) -> Value:
        noisy = (self.law.variances.max(axis=-1) > 0) & np.isfinite(self.rms)
        return _plain(np.where(noisy & (self.distribution != "gaussian"), otherwise, value))


@dataclass(frozen=True)
class Question:
    """All that a risk depends on but the method. It can be a cache key."""

    game: LinearProblem
    noise: float
    level: float
    iteration: int | None
    start: tuple[float, ...]
    distribution: str

    @classmethod
    def checked(
        cls,
        game: LinearProblem,
        noise: float,
        level: float,
        iteration: int | None,
        start: ArrayLike | None,
        distribution: str,
    ) -> Self:
        require_instance("game", game, LinearProblem, "QuadraticGame(coupling=1, curvature=0.1)")
        require_distribution(distribution)
        return cls(
            game,
            finite_number("noise", noise, minimum=0),
            _level(level),
            None if iteration is None else whole_number("iteration", iteration),
            tuple(game.starting_point(start).tolist()),
            distribution,
        )

    def risk(self, method: Method) -> TailRisk:
        """Of a method that is known to be linear."""
        law = finish(distance_law(self.game, method, self.noise, self.start, self.iteration))
        return TailRisk(law, self.level, self.distribution, self, method)

    def cost(self, method: Method) -> Array:
        """What risk-averse design minimises: the CVaR where that is exact, and otherwise its bound."""
        risk = self.risk(method)
        return risk.cvar if self.distribution == "gaussian" else risk.bound


@dataclass(frozen=True)
class MeasuredRisk:
    rms: float
    quantile: float
    cvar: float
    evar: float


def tail_risk(
    game: LinearProblem,
    method: Method,
    *,
    noise: float = 1.0,
    level: float = 0.95,
    iteration: int | None = None,
    start: ArrayLike | None = None,
    distribution: str = "gaussian",
) -> TailRisk:
    """Exact risk and guaranteed bounds, in the long run or `iteration` steps from `start` (all ones).

    In the long run they are infinite unless the method converges or, with no noise, stays on a bounded
    orbit. Each is then how far out that orbit swings. Parameters given as arrays broadcast.
    A step that changes with the step count has a law at each iteration, but no long run.
    """
    require_game_and_method(game, method)
    question = Question.checked(game, noise, level, iteration, start, distribution)
    found = behaviour(game, method)
    if found is Behaviour.LINEAR:
        return question.risk(method)
    law = Law(*np.full((2, *method.grid_shape, 1), np.nan))
    if found is Behaviour.KEEPS_COUNT and iteration is not None:
        with suppress(NotExact):
            law = finish(varying_law(game, method, question.noise, question.start, iteration))
    return TailRisk(law, question.level, distribution, question, method)


def measured_risk(distances: ArrayLike, *, level: float = 0.95) -> MeasuredRisk:
    """The same figures for a sample, such as `run.distance[:, k]`. None can exceed its largest distance."""
    sample, level = np.asarray(distances, float), _level(level)
    if sample.ndim != 1 or not sample.size or not (sample >= 0).all():
        raise ValueError("distances must be a flat list of numbers, none of them negative")
    quantile = float(np.quantile(sample, level, method="inverted_cdf"))
    cvar = quantile + float((sample[sample > quantile] - quantile).sum()) / (len(sample) * (1 - level))
    largest = float(sample.max())  # in its units, no square overflows
    rms = largest * math.sqrt(np.square(sample / largest).mean()) if 0 < largest < math.inf else largest
    return MeasuredRisk(rms, quantile, cvar, entropic_risk(sample, np.zeros(len(sample)), level))


def _level(level: float) -> float:
    level = finite_number("level", level)
    if not LOWEST_LEVEL <= level < 1:
        raise ValueError(f"level must be a probability below 1 and at least {LOWEST_LEVEL:g}, not {level:g}")
    return level


def _plain(value: Any) -> Value:
    return value if np.ndim(value) else float(value)

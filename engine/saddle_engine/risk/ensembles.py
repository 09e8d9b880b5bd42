"""Thousands of runs, and their exact law through time. Both are long work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import sampler
from ..core.work import Progress, Work, finish
from ..exact.linearity import is_linear, pieces
from ..exact.propagation import mark_overflow
from ..games.linear import LinearProblem
from ..simulation.stepping import ensemble, keeps_runs_apart, squared_distance
from .law import Law
from .measures import Question, TailRisk
from .moments import FOLLOWING, distance_law, varying_law

MOST_COORDINATES = 10**6
"""Runs × size of z."""
MOST_COORDINATE_STEPS = 4 * 10**8
"""Runs × steps × size of z."""
MOST_LONE_STEPS = 2 * 10**5
"""Runs × steps, for a user's step that must take one run at a time."""
MOST_LONE_RUNS = 2000
MOST_VARYING_WORK = 10**8
"""Steps × the cube of the size of z, over a game's pieces."""
TERMS_PER_REPORT = 2**12


@dataclass(frozen=True, eq=False)
class Ensemble:
    steps: np.ndarray
    distances: Array
    """A row for each of those steps, sorted."""

    @property
    def runs(self) -> int:
        return self.distances.shape[1]

    def at(self, step: int) -> Array:
        return self.distances[np.searchsorted(self.steps, step)]

    def quantile(self, level: float, steps: np.ndarray) -> Array:
        rank = int(np.quantile(np.arange(self.runs), level, method="inverted_cdf"))
        return self.distances[np.searchsorted(self.steps, steps), rank]


def affordable_runs(game: LinearProblem, method: Method, steps: int) -> int:
    """The most runs that an ensemble can have and still end within seconds."""
    runs = min(MOST_COORDINATES, MOST_COORDINATE_STEPS // steps) // sum(game.sizes)
    with np.errstate(all="ignore"):
        return runs if keeps_runs_apart(game, method) else min(runs, MOST_LONE_RUNS, MOST_LONE_STEPS // steps)


def affordable_law(game: LinearProblem, method: Method, steps: int) -> bool:
    """Whether the exact law after so many steps takes seconds at most. Only steps that differ are dear."""
    work = sum(piece.copies * sum(piece.problem.sizes) ** 3 for piece in pieces(game, method))
    return steps * work <= MOST_VARYING_WORK or is_linear(game, method)


def simulate_ensemble(
    game: LinearProblem,
    method: Method,
    start: Sequence[float],
    steps: Sequence[int],
    runs: int,
    noise: float,
    seed: int,
    distribution: str,
) -> Work[Ensemble]:
    """The runs of `simulate`, with their distances kept at the given steps alone."""
    states = ensemble(game, method, np.array(start), runs, noise, sampler(seed, method, distribution))
    distances, row, text = np.empty((len(steps), runs)), 0, f"Simulating {runs:,} runs"
    for step in range(steps[-1] + 1):
        with np.errstate(all="ignore"):
            x, y, _ = next(states)
            if step == steps[row]:
                distances[row], row = np.sqrt(squared_distance(game, x, y)), row + 1
        yield Progress(text, step / steps[-1])
    mark_overflow(distances.T)
    distances.sort(axis=1)
    distances.flags.writeable = False
    return Ensemble(np.array(steps), distances)


def risk_over_time(question: Question, method: Method, steps: Sequence[int]) -> Work[Array]:
    """Rows of the quantile and the two bounds at the given steps, for a method whose steps are linear."""
    game, found = question.game, []
    terms = sum(game.sizes) * sum(pieces(game, method)[0].problem.sizes)
    arguments = game, method, question.noise, question.start
    # Steps that differ can only be followed in turn, so they are followed once.
    followed = None if is_linear(game, method) else finish(varying_law(*arguments, steps))
    parts = min(len(steps), 1 + len(steps) * terms // TERMS_PER_REPORT)
    for rows in np.array_split(np.arange(len(steps)), parts):
        some = np.take(steps, rows)
        law = (
            Law(followed.variances[rows], followed.squared_means[rows])
            if followed
            else finish(distance_law(*arguments, some))
        )
        risk = TailRisk(law, question.level, question.distribution, question, method)
        found.append([risk.quantile, risk.subgaussian_bound, risk.markov_bound])
        yield Progress(FOLLOWING, some[-1] / steps[-1])
    return np.hstack(found)

"""Thousands of runs, and their exact law through time. Both are long work that reports its progress."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

import saddle_engine as se
from saddle_engine.core.arguments import Array
from saddle_engine.core.noise import sampler
from saddle_engine.exact.probing import pieces
from saddle_engine.exact.propagation import mark_overflow
from saddle_engine.risk.law import distance_law
from saddle_engine.simulation import ensemble, keeps_runs_apart, squared_distance
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.frame import Progress
from saddle_playground.labs.shared.games import game_of, start_of

from .state import RiskState

T = TypeVar("T")
Reporting = Generator[Progress, None, T]

MOST_COORDINATES = 10**6
"""Runs × size of z."""
MOST_COORDINATE_STEPS = 4 * 10**8
"""Runs × steps × size of z."""
MOST_LONE_STEPS = 2 * 10**5
"""Runs × steps, for a user's step that must take one run at a time."""
MOST_LONE_RUNS = 2000
MOST_KEPT = 3 * 10**6
"""An ensemble with more distances than this keeps those of the fan and of the chosen step alone."""
FAN_STEPS = 121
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


def fan_steps(horizon: int) -> np.ndarray:
    """Closer together at first, where the runs change fastest."""
    steps = np.arange(horizon + 1) if horizon < FAN_STEPS else horizon * np.linspace(0, 1, FAN_STEPS) ** 1.3
    return np.unique(np.round(steps).astype(int))


def ensemble_of(state: RiskState, method: se.Method, distribution: str) -> Reporting[Ensemble]:
    game, horizon = game_of(state), state.horizon
    runs = min(state.runs, min(MOST_COORDINATES, MOST_COORDINATE_STEPS // horizon) // sum(game.sizes))
    with np.errstate(all="ignore"):
        if not keeps_runs_apart(game, method):
            runs = min(runs, MOST_LONE_RUNS, MOST_LONE_STEPS // horizon)
    keeps_all = runs * horizon <= MOST_KEPT
    steps = range(horizon + 1) if keeps_all else tuple(np.union1d(fan_steps(horizon), state.chosen_step))
    return _simulate(game, method, start_of(state), steps, runs, state.noise, state.seed, distribution)


@remembered(6)
def _simulate(
    game: se.QuadraticGame,
    method: se.Method,
    start: tuple[float, ...],
    steps: range | tuple[int, ...],
    runs: int,
    noise: float,
    seed: int,
    distribution: str,
) -> Reporting[Ensemble]:
    states = ensemble(game, method, np.array(start), runs, noise, sampler(seed, method, distribution))
    distances, row, text = np.empty((len(steps), runs)), 0, f"Simulating {runs:,} runs"
    for step in range(steps[-1] + 1):
        with np.errstate(all="ignore"):
            x, y, _ = next(states)
            if step == steps[row]:
                distances[row], row = np.sqrt(squared_distance(x, y)), row + 1
        yield Progress(text, step / steps[-1])
    mark_overflow(distances.T)
    distances.sort(axis=1)
    distances.flags.writeable = False
    return Ensemble(np.array(steps), distances)


@remembered(32)
def exact_fan(
    game: se.QuadraticGame,
    method: se.Method,
    start: tuple[float, ...],
    horizon: int,
    noise: float,
    level: float,
    distribution: str,
) -> Reporting[Array]:
    """Rows of the quantile and the two bounds at the fan's steps, for a linear method."""
    steps, found = fan_steps(horizon), []
    terms = sum(game.sizes) * sum(pieces(game, method)[0].problem.sizes)
    for some in np.array_split(steps, min(len(steps), 1 + len(steps) * terms // TERMS_PER_REPORT)):
        law = distance_law(game, method, noise, start, some)
        risk = se.TailRisk(law, level, distribution)
        found.append([risk.quantile, risk.subgaussian_bound, risk.markov_bound])
        yield Progress("Following the exact law", some[-1] / horizon)
    return np.hstack(found)

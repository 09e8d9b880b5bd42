"""The race's numbers: one entry per method, which the table, the plots and the captions all read."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.formatting import reachable
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.shared.results import ExactRun
from saddle_playground.labs.shared.schedules import over_time, with_timescale

from .state import RaceState

NOT_ALWAYS_LINEAR = "not linear at every setting"


class Stage(NamedTuple):
    first: int
    last: int
    floor: float


@dataclass(frozen=True, kw_only=True)
class Racer(ExactRun):
    steady: se.Analysis
    """Of the method at its first stepsize, with no schedule or average."""
    iterate: se.Run | None
    """The run that is averaged, if `run` is an average."""

    @property
    def steady_floor(self) -> float:
        return self.run.noise * self.steady.J if math.isfinite(self.steady.J) else self.steady.J

    def limit_after(self, gradients: float) -> float:
        """0 if there is none."""
        limit = self.run.noise * self.run.game.noise_limit / math.sqrt(gradients or 1)
        return limit if math.isfinite(limit) else 0

    @property
    def limit(self) -> float:
        return self.limit_after(self.run.gradients[-1])

    @cached_property
    def stages(self) -> list[Stage]:
        """There are none unless the stepsize is halved in stages, and a constant one has a floor."""
        staged, steps = se.without_average(self.method), self.run.steps
        if not (isinstance(staged, se.Staged) and 0 < self.steady_floor < math.inf):
            return []
        firsts = np.flatnonzero(np.diff(staged.factor(np.arange(steps)), prepend=0))
        floors = self.run.noise * se.analyze(self.run.game, staged.at(firsts)).J
        return list(map(Stage, firsts.tolist(), [*firsts[1:].tolist(), steps], floors))

    @cached_property
    def arrival(self) -> int:
        """The iteration from which the noise, and not the start, decides where the run is."""
        run = self.run
        if self.converges and self.floor:
            return int(
                np.flatnonzero(abs(run.expected_distance - self.floor) > self.floor / 2).max(initial=0)
            )
        if self.iterate or not (self.varies and run.noise):
            return run.steps
        strays = (run.distance[0] < run.expected_distance / 2) & np.isfinite(run.expected_distance)
        return int(np.flatnonzero(strays).min(initial=run.steps))


Results = dict[str, Racer]


def race(registry: Registry, state: RaceState) -> Results:
    game = _game(state.coupling, state.curvature)
    simulate = partial(
        se.simulate, game, start=[state.x0, state.y0], steps=state.steps, noise=state.noise, seed=state.seed
    )
    results = {}
    for key in state.methods:
        tuned, remark = _tuned(game, with_timescale(state, registry.method(key, state)), state)
        method, steady = over_time(state, tuned), se.analyze(game, tuned)
        analysis = steady if method is tuned else se.analyze(game, method)
        sweeps = analysis.verdict is not Status.NOT_EXACT and method.unwrapped.parameters()
        sweep = _sweep(game, _whatever_stepsize(method)) if sweeps else None
        iterate = None if state.average == "none" else simulate(se.without_average(method))
        results[key] = Racer(
            registry.styles[key],
            method,
            analysis,
            simulate(method),
            sweep,
            remark,
            steady=steady,
            iterate=iterate,
        )
    return results


def _tuned(game: se.QuadraticGame, method: se.Method, state: RaceState) -> tuple[se.Method, str]:
    if (
        state.tuning == "shared"
        or not method.unwrapped.parameters()
        or se.analyze(game, method).verdict is Status.NOT_EXACT
    ):
        return method, ""
    if state.tuning == "quietest":
        kind: Any = type(method.unwrapped)
        found, remark = _quietest(game, kind, state.rate, state.timescale)
        return found or method, remark
    if _sweep(game, family := _whatever_stepsize(method)) is None:
        return method, NOT_ALWAYS_LINEAR
    return _fastest(game, family) or method, ""


@lru_cache(256)
def _quietest(
    game: se.QuadraticGame, kind: Any, rate: float, timescale: float
) -> tuple[se.Method | None, str]:
    try:
        return se.design(game, kind, rate=rate, timescale=timescale), ""
    except se.NotExact:
        return None, NOT_ALWAYS_LINEAR
    except se.OutOfReach as limit:
        return limit.method, f"{reachable(limit.rate)} is reachable" if limit.method else ""


def _whatever_stepsize(method: se.Method) -> se.Method:
    """A cache key that dragging the stepsize does not change."""
    name, declared = next(iter(method.unwrapped.parameters().items()))
    return method.replace(**{name: declared.default})


@lru_cache(256)
def _sweep(game: se.QuadraticGame, method: se.Method) -> se.Sweep | None:
    try:
        return se.sweep(game, method)
    except se.NotExact:
        return None


_game = lru_cache(64)(se.QuadraticGame)
_fastest = lru_cache(256)(se.fastest)

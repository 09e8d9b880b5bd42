"""The race's numbers: one entry per method, which the table, the plots and the captions all read."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

import saddle_engine as se

from ..kit.roster import Roster
from ..kit.styles import Style
from .state import RaceState

SETTLED = 0.1
"""A run has reached its floor once the expected measurement is this close to it, relatively."""


@dataclass(frozen=True)
class Entry:
    style: Style
    method: se.Method
    analysis: se.Analysis
    run: se.Run
    sweep: se.Sweep | None
    remark: str = ""
    """Why the method could not be tuned as asked."""

    @property
    def exact(self) -> bool:
        return self.analysis.verdict != "not exact"

    @property
    def converges(self) -> bool:
        return self.analysis.verdict == "converges"

    @property
    def floor(self) -> float:
        """σJ. There is none unless the method converges, even without noise."""
        return self.run.noise * self.analysis.J if self.converges else self.analysis.J

    @cached_property
    def arrival(self) -> int:
        """The last iteration at which the run is expected to be far from its floor."""
        if not (self.converges and self.floor):
            return self.run.steps
        return int(
            np.flatnonzero(abs(self.run.expected_distance - self.floor) > self.floor / 2).max(initial=0)
        )

    @property
    def settled(self) -> bool:
        return self.converges and abs(self.run.expected_measured - self.floor) <= SETTLED * self.floor


Results = dict[str, Entry]


def race(roster: Roster, state: RaceState) -> Results:
    game = _game(state.coupling, state.curvature)
    results = {}
    for key in state.methods:
        method, remark = _tuned(game, roster.method(key, state), state)
        analysis = se.analyze(game, method)
        run = se.simulate(
            game, method, start=[state.x0, state.y0], steps=state.steps, noise=state.noise, seed=state.seed
        )
        sweeps = analysis.verdict != "not exact" and method.parameters()
        sweep = _sweep(game, _whatever_stepsize(method)) if sweeps else None
        results[key] = Entry(roster.styles[key], method, analysis, run, sweep, remark)
    return results


def _tuned(game: se.QuadraticGame, method: se.Method, state: RaceState) -> tuple[se.Method, str]:
    if state.tuning == "shared" or not method.parameters() or se.analyze(game, method).verdict == "not exact":
        return method, ""
    if state.tuning == "quietest":
        kind: Any = type(method)
        found, remark = _quietest(game, kind, state.rate)
        return found or method, remark
    return _fastest(game, _whatever_stepsize(method)) or method, ""


@lru_cache(256)
def _quietest(game: se.QuadraticGame, kind: Any, rate: float) -> tuple[se.Method | None, str]:
    from saddle_engine.pareto import rounded_up  # loaded only once a design is asked for

    try:
        return se.design(game, kind, rate=rate), ""
    except se.NotExact:
        return None, "not linear at every setting"
    except se.OutOfReach as limit:
        return limit.method, f"{rounded_up(limit.rate)} is reachable" if limit.method else ""


def _whatever_stepsize(method: se.Method) -> se.Method:
    """A cache key that dragging the stepsize does not change."""
    name, declared = next(iter(method.parameters().items()))
    return method.replace(**{name: declared.default})


_game = lru_cache(64)(se.QuadraticGame)
_sweep = lru_cache(256)(se.sweep)
_fastest = lru_cache(256)(se.fastest)

"""The race's numbers: one entry per method, which the table, the plots and the captions all read."""

from functools import lru_cache
from typing import Any

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.formatting import reachable
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.shared.results import ExactRun, Results

from .state import RaceState

NOT_ALWAYS_LINEAR = "not linear at every setting"


def race(registry: Registry, state: RaceState) -> Results:
    game = _game(state.coupling, state.curvature)
    results = {}
    for key in state.methods:
        method, remark = _tuned(game, registry.method(key, state), state)
        analysis = se.analyze(game, method)
        run = se.simulate(
            game, method, start=[state.x0, state.y0], steps=state.steps, noise=state.noise, seed=state.seed
        )
        sweeps = analysis.verdict is not Status.NOT_EXACT and method.parameters()
        sweep = _sweep(game, _whatever_stepsize(method)) if sweeps else None
        results[key] = ExactRun(registry.styles[key], method, analysis, run, sweep, remark)
    return results


def _tuned(game: se.QuadraticGame, method: se.Method, state: RaceState) -> tuple[se.Method, str]:
    if (
        state.tuning == "shared"
        or not method.parameters()
        or se.analyze(game, method).verdict is Status.NOT_EXACT
    ):
        return method, ""
    if state.tuning == "quietest":
        kind: Any = type(method)
        found, remark = _quietest(game, kind, state.rate)
        return found or method, remark
    if _sweep(game, family := _whatever_stepsize(method)) is None:
        return method, NOT_ALWAYS_LINEAR
    return _fastest(game, family) or method, ""


@lru_cache(256)
def _quietest(game: se.QuadraticGame, kind: Any, rate: float) -> tuple[se.Method | None, str]:
    try:
        return se.design(game, kind, rate=rate), ""
    except se.NotExact:
        return None, NOT_ALWAYS_LINEAR
    except se.OutOfReach as limit:
        return limit.method, f"{reachable(limit.rate)} is reachable" if limit.method else ""


def _whatever_stepsize(method: se.Method) -> se.Method:
    """A cache key that dragging the stepsize does not change."""
    name, declared = next(iter(method.parameters().items()))
    return method.replace(**{name: declared.default})


@lru_cache(256)
def _sweep(game: se.QuadraticGame, method: se.Method) -> se.Sweep | None:
    try:
        return se.sweep(game, method)
    except se.NotExact:
        return None


_game = lru_cache(64)(se.QuadraticGame)
_fastest = lru_cache(256)(se.fastest)

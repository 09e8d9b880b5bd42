"""Run the race. A user's method may cost anything, so it is work that shows how far it has got."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, Generic, TypeVar

import saddle_engine as se
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.formatting import reachable
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.schedules import over_time, with_timescale

from .results import Racer, Results, Unfinished
from .state import RaceState

NOT_ALWAYS_LINEAR = "not linear at every setting"
T = TypeVar("T")


@dataclass(frozen=True)
class Standing(se.Progress, Generic[T]):
    so_far: Callable[[], T] = field(kw_only=True)


@dataclass(frozen=True)
class _Known:
    """A method as a cache's key. In a notebook, the globals that its step reads may change."""

    method: se.Method = field(compare=False)
    identity: tuple[Any, ...]

    @classmethod
    def of(cls, method: se.Method) -> "_Known":
        return cls(method, (se.family_of(method), *method.settings.values()))


def race(registry: Registry, state: RaceState) -> Results:
    return se.finish(racing(registry, state))


def racing(registry: Registry, state: RaceState) -> Generator[Standing[Results], None, Results]:
    """The built-in methods are quick, and report nothing. The user's take turns, so none holds up another."""
    done: Results = {}
    jobs: dict[str, se.Job[Standing[Racer], Racer]] = {}
    for key in state.methods:
        work = partial(
            _racer, state, registry.styles[key], with_timescale(state, registry.method(key, state))
        )
        if registry.kinds[key] in registry.own:
            jobs[key] = se.Job(work(own=True))
        else:
            done[key] = se.finish(work(own=False))
    latest = {key: next(iter(job)) for key, job in jobs.items()}

    def so_far() -> Results:
        return {key: done.get(key) or latest[key].so_far() for key in state.methods}

    while latest:
        for key in list(latest):
            first = next(iter(latest.values()))
            yield Standing(first.text, first.fraction, so_far=so_far)
            if report := jobs[key].advance():
                latest[key] = report
            else:
                done[key] = jobs[key].result
                del latest[key]
    return so_far()


def _racer(
    state: RaceState, style: Style, method: se.Method, *, own: bool
) -> Generator[Standing[Racer], None, Racer]:
    game = _game(state.coupling, state.curvature)
    options: dict[str, Any] = {"start": (state.x0, state.y0), "noise": state.noise, "seed": state.seed}
    run: se.Run | None = None

    def unfinished(now: se.Progress) -> Racer:
        stepped = run or (now.so_far() if isinstance(now, se.RunProgress) else None)
        unknown = se.Analysis(game, method, math.nan, math.nan, math.nan)
        stepped = stepped or se.simulate(game, method, steps=0, **options)
        return Unfinished(style, method, unknown, stepped, steady=unknown, iterate=None)

    def doing(verb: str, work: se.Work[T]) -> Generator[Standing[Racer], None, T]:
        yield Standing(text := f"{verb} {style.label}", so_far=partial(unfinished, se.Progress()))
        for now in (job := se.Job(work)):
            yield Standing(text, now.fraction, so_far=partial(unfinished, now))
        return job.result

    tuned, remark = yield from doing("Tuning", _tuning(game, method, state))
    method = over_time(state, tuned)
    running = partial(_run, game, _Known.of(method)) if own else partial(se.simulating, game, method)
    run = yield from doing("Running", running(steps=state.steps, **options))
    unaveraging = _iterate if own else se.simulating_iterate
    iterate = None if state.average == "none" else (yield from doing("Running", unaveraging(run)))
    steady = se.analyze(game, tuned)
    analysis = steady if method is tuned else se.analyze(game, method)
    for each in filter(None, (run, iterate)):
        yield from doing("Checking", each.expecting())
    racer = Racer(style, method, analysis, run, remark=remark, steady=steady, iterate=iterate)
    if not (racer.has_rate and method.unwrapped.parameters()):
        return racer
    swept = replace(racer, find_sweep=partial(_sweep, game, method))
    if own:
        yield Standing(f"Sweeping {style.label}", so_far=lambda: racer)
        swept.find_sweep()  # now, while the page can be told; its cache has it later
    return swept


def _tuning(game: se.QuadraticGame, method: se.Method, state: RaceState) -> se.Work[tuple[se.Method, str]]:
    if (
        state.tuning == "shared"
        or not method.unwrapped.parameters()
        or se.behaviour(game, method) is not se.Behaviour.LINEAR
    ):
        return method, ""
    if state.tuning == "quietest":
        found, remark = yield from _quietest(game, type(method.unwrapped), state.rate, state.timescale)
        return found or method, remark
    try:
        return _fastest(game, _whatever_stepsize(method)) or method, ""
    except se.NotExact:
        return method, NOT_ALWAYS_LINEAR


@remembered(256)
def _quietest(
    game: se.QuadraticGame, kind: type[se.Method], rate: float, timescale: float
) -> se.Work[tuple[se.Method | None, str]]:
    try:
        return (yield from se.designing(game, kind, rate=rate, timescale=timescale)), ""
    except se.NotExact:
        return None, NOT_ALWAYS_LINEAR
    except se.OutOfReach as limit:
        return limit.method, f"{reachable(limit.rate)} is reachable" if limit.method else ""


def _whatever_stepsize(method: se.Method) -> _Known:
    """A cache key that dragging the stepsize does not change."""
    name, declared = next(iter(method.unwrapped.parameters().items()))
    return _Known.of(method.replace(**{name: declared.default}))


def _sweep(game: se.QuadraticGame, method: se.Method) -> se.Sweep | None:
    return _family_sweep(game, _whatever_stepsize(method))


@lru_cache(256)
def _family_sweep(game: se.QuadraticGame, known: _Known) -> se.Sweep | None:
    try:
        return se.sweep(game, known.method)
    except se.NotExact:
        return None


@lru_cache(256)
def _fastest(game: se.QuadraticGame, known: _Known) -> se.Method | None:
    return se.fastest(game, known.method)


@remembered(32)
def _run(game: se.QuadraticGame, known: _Known, **options: Any) -> se.Work[se.Run]:
    """So that a change of view does not step a slow method again."""
    return se.simulating(game, known.method, **options)


_iterate = remembered(32)(se.simulating_iterate)
_game = lru_cache(64)(se.QuadraticGame)

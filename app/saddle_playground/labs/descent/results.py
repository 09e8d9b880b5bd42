"""The lab's numbers: one row per method, which the table, the plots and the captions all read."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import saddle_engine as se
from saddle_engine import Status, descent
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.results import ExactRun

from .examples import STYLES, WITH_JUMPS, function_of, method_of, playing, start_of, tolerance_of
from .state import DescentState

ACCELERATED = "accelerated"
MOST_COST = 100_000
"""A run ends here, so that a thousand dimensions cannot hold the server for minutes."""


@dataclass(frozen=True)
class MethodResult:
    style: Style
    method: se.Method | descent.Minimiser
    run: descent.Descent
    exact: ExactRun | None
    """What the race knows of a method with a fixed stepsize, if the function is a quadratic."""


Results = dict[str, MethodResult]


@dataclass(frozen=True, kw_only=True)
class Reached(se.Progress):
    run: descent.Descent


def working(state: DescentState, results: Results) -> se.Work[None]:
    """Fills in the results, which can be drawn at any report."""
    function = function_of(state)
    jobs: dict[str, se.Job[Reached, descent.Descent]] = {}

    def run_so_far(key: str) -> descent.Descent:
        return reached.run if (reached := jobs[key].advance()) else jobs[key].result

    def progress() -> se.Progress:
        runs = [row.run for row in results.values()]
        done = sum(run.steps / state.steps if run.verdict is Status.RUNNING else 1 for run in runs)
        return se.Progress("Descending", done / len(runs))

    for key, style, method in _methods(state):
        jobs[key] = se.Job(_descending(state, method))
        results[key] = MethodResult(style, method, run_so_far(key), None)
    yield progress()

    for key, row in results.items():
        if isinstance(function, descent.Quadratic) and isinstance(row.method, se.Method):
            results[key] = replace(row, exact=_exact(state, function, row.style, row.method))
            yield progress()

    # The methods take turns, so that their curves grow together.
    while running := [key for key, row in results.items() if row.run.verdict is Status.RUNNING]:
        for key in running:
            results[key] = replace(results[key], run=run_so_far(key))
            yield progress()


def _methods(state: DescentState) -> Iterator[tuple[str, Style, se.Method | descent.Minimiser]]:
    for key in playing(state):
        yield key, STYLES[key], (method := method_of(key, state))
        if key == state.accelerate:
            yield ACCELERATED, WITH_JUMPS, descent.Projective(method, window=state.window, rank=state.rank)


def gets_noise(state: DescentState, method: se.Method | descent.Minimiser) -> bool:
    base = method.method if isinstance(method, descent.Projective) else method
    return bool(state.noise) and isinstance(base, se.Method)


def _descending(
    state: DescentState, method: se.Method | descent.Minimiser
) -> Generator[Reached, None, descent.Descent]:
    options: dict[str, Any] = {"tolerance": tolerance_of(state)}
    if gets_noise(state, method):
        # A noisy run that passes close to the minimum has not arrived.
        options = {"tolerance": 0, "noise": state.noise, "seed": state.seed}
    return _run(function_of(state), method, start=tuple(start_of(state)), steps=state.steps, **options)


@remembered(16)
def _run(
    function: descent.Function, method: se.Method | descent.Minimiser, **options: Any
) -> Generator[Reached, None, descent.Descent]:
    for run in descent.descending(function, method, **options):
        if run.verdict is not Status.RUNNING or run.cost(-1) >= MOST_COST:
            break
        yield Reached(run=run)
    # In more dimensions the path is never drawn, and too large to remember.
    run = run if function.dimension == 2 else run.without_path()
    return replace(run, verdict=Status.TOO_COSTLY if run.verdict is Status.RUNNING else run.verdict)


def _exact(state: DescentState, function: descent.Quadratic, style: Style, method: se.Method) -> ExactRun:
    # With noise this is the very run that is drawn. Without, nothing reads it.
    steps = state.steps if state.noise else 0
    run = se.simulate(
        function, method, start=start_of(state), steps=steps, noise=state.noise, seed=state.seed
    )
    return ExactRun(
        style, method, _analyze(function, method), run, lambda: _sweep(function, method.replace(stepsize=1))
    )


_analyze = lru_cache(64)(se.analyze)
_sweep = lru_cache(64)(se.sweep)

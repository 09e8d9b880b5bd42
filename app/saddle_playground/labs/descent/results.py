"""The lab's numbers: one row per method, which the table, the plots and the captions all read."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import descent
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.results import Entry

from .examples import STYLES, WITH_JUMPS, function_of, method_of, playing, start_of, tolerance_of
from .state import DescentState

ACCELERATED = "accelerated"
MOST_COST = 100_000
"""A run ends here, so that a thousand dimensions cannot hold the server for minutes."""
TOO_COSTLY = f"stopped at a cost of {MOST_COST:,}"


@dataclass(frozen=True)
class Row:
    style: Style
    method: se.Method | descent.Minimiser
    run: descent.Descent
    exact: Entry | None
    """What the race knows of a method with a fixed stepsize, if the function is a quadratic."""


Results = dict[str, Row]


def cost(run: descent.Descent, rows: slice | int = slice(None)) -> np.ndarray:
    return run.counts[rows] @ (1, 1, run.path.shape[1])


def working(state: DescentState) -> Generator[Results, None, Results]:
    """Yields the results so far after each small piece of work, and returns them all."""
    function, results, runs = function_of(state), {}, {}
    for key, style, method in _cast(state):
        runs[key] = _descending(state, method)
        results[key] = Row(style, method, next(runs[key]), None)
    yield results

    for key, row in results.items():
        if isinstance(function, descent.Quadratic) and isinstance(row.method, se.Method):
            results[key] = replace(row, exact=_exact(state, function, row.style, row.method))
            yield results

    # The methods take turns, so that their curves grow together.
    while running := [key for key, row in results.items() if row.run.verdict == "running"]:
        for key in running:
            results[key] = replace(results[key], run=next(runs[key]))
            yield results
    return results


def _cast(state: DescentState) -> Iterator[tuple[str, Style, se.Method | descent.Minimiser]]:
    for key in playing(state):
        yield key, STYLES[key], (method := method_of(key, state))
        if key == state.accelerate:
            yield ACCELERATED, WITH_JUMPS, descent.Projective(method, window=state.window, rank=state.rank)


def _descending(state: DescentState, method: se.Method | descent.Minimiser) -> Iterator[descent.Descent]:
    """The run as it grows. The last is the finished one, which comes at once if it is remembered."""
    base = method.method if isinstance(method, descent.Projective) else method
    options: dict[str, Any] = {"tolerance": tolerance_of(state)}
    if state.noise and isinstance(base, se.Method):
        # A noisy run that passes close to the minimum has not arrived.
        options = {"tolerance": 0, "noise": state.noise, "seed": state.seed}
    yield (
        yield from _run(
            function_of(state), method, start=tuple(start_of(state)), steps=state.steps, **options
        )
    )


@remembered(16)
def _run(
    function: descent.Function, method: se.Method | descent.Minimiser, **options: Any
) -> Generator[descent.Descent, None, descent.Descent]:
    for run in descent.descending(function, method, **options):
        if run.verdict != "running" or cost(run, -1) >= MOST_COST:
            break
        yield run
    # In more dimensions the path is never drawn, and too large to remember.
    path = run.path if function.dimension == 2 else run.path[-1:].copy()
    return replace(run, path=path, verdict=TOO_COSTLY if run.verdict == "running" else run.verdict)


def _exact(state: DescentState, function: descent.Quadratic, style: Style, method: se.Method) -> Entry:
    # With noise this is the very run that is drawn. Without, nothing reads it.
    steps = state.steps if state.noise else 0
    run = se.simulate(
        function, method, start=start_of(state), steps=steps, noise=state.noise, seed=state.seed
    )
    return Entry(style, method, _analyze(function, method), run, _sweep(function, method.replace(stepsize=1)))


_analyze = lru_cache(64)(se.analyze)
_sweep = lru_cache(64)(se.sweep)

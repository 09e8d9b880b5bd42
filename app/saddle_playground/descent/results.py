"""The lab's numbers: one row per method, which the table, the plots and the captions all read."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_engine import descent

from ..kit.memory import remembered
from ..kit.styles import Style
from ..race.results import Entry
from .cast import STYLES, WITH_JUMPS, function_of, method_of, playing, start_of, tolerance_of
from .state import DescentState

ACCELERATED = "accelerated"
MOST_COST = 100_000
"""A run ends here, so that a thousand dimensions cannot hold the server for minutes."""
TOO_COSTLY = f"stopped at a cost of {MOST_COST:,}"
WAYS_OF_LOOKING = ("preset", "hide", "theme", "embed", "against", "bounds", "jump")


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
    return _working(state.replace(**{name: getattr(DescentState, name) for name in WAYS_OF_LOOKING}))


@remembered(6)
def _working(state: DescentState) -> Generator[Results, None, Results]:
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
            row, run = results[key], next(runs[key])
            if run.verdict == "running" and cost(run, -1) >= MOST_COST:
                run = replace(run, verdict=TOO_COSTLY)
            if run.verdict != "running" and state.dimension > 2:  # never drawn, and too large to remember
                run = replace(run, path=run.path[-1:].copy())
            results[key] = Row(row.style, row.method, run, row.exact)
            yield results
    return results


def _cast(state: DescentState) -> Iterator[tuple[str, Style, se.Method | descent.Minimiser]]:
    for key in playing(state):
        yield key, STYLES[key], (method := method_of(key, state))
        if key == state.accelerate:
            yield ACCELERATED, WITH_JUMPS, descent.Projective(method, window=state.window, rank=state.rank)


def _descending(state: DescentState, method: se.Method | descent.Minimiser) -> Iterator[descent.Descent]:
    base = method.method if isinstance(method, descent.Projective) else method
    # A noisy run that passes close to the minimum has not arrived.
    tolerance = 0 if state.noise and isinstance(base, se.Method) else tolerance_of(state)
    options = {name: getattr(state, name) for name in ("steps", "noise", "seed")}
    return descent.descending(
        function_of(state), method, start=start_of(state), tolerance=tolerance, **options
    )


def _exact(state: DescentState, function: descent.Quadratic, style: Style, method: se.Method) -> Entry:
    # With noise this is the very run that is drawn. Without, nothing reads it.
    steps = state.steps if state.noise else 0
    run = se.simulate(
        function, method, start=start_of(state), steps=steps, noise=state.noise, seed=state.seed
    )
    return Entry(style, method, _analyze(function, method), run, _sweep(function, method.replace(stepsize=1)))


_analyze = lru_cache(64)(se.analyze)
_sweep = lru_cache(64)(se.sweep)

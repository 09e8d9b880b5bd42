"""The lab's numbers: one entry per method, which the table, the plots and the captions all read."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Array, Status
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.formulas import Values, read
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.plane import View, enclosing
from saddle_playground.labs.shared.schedules import wrapped
from saddle_playground.parsing.matrices import read_matrix

from .state import GamesState, typed

SAME_POINT = 0.02
"""A run that has converged this near to a known equilibrium has reached that one."""
LEAST_BASIN_STEPS = 1000
"""A run that is short enough to watch would leave most basins undecided."""
CLOSED = 1e-3
"""A gap that is this share of the payoffs' range has converged."""


@dataclass(frozen=True)
class TypedRun:
    style: Style
    run: se.Run[se.FormulaGame]
    verdict: Status
    rest: se.Equilibrium | None
    """What the distance and the local figures refer to."""
    local: se.Analysis | None
    """None without an equilibrium, and at a kink."""
    iterates: Array | None
    """The path that is being averaged, if one is."""

    @property
    def path(self) -> Array:
        return _path(self.run)

    @cached_property
    def measured(self) -> se.Run[se.FormulaGame] | None:
        return self.run.relative_to(self.rest.point) if self.rest else None

    @property
    def distances(self) -> Array:
        """They are NaN after a run has left the domain, and where it has no equilibrium."""
        found = self.measured.distance[0] if self.measured else np.full(self.run.steps + 1, np.nan)
        return np.where(np.isinf(found) & (self.verdict is Status.LEFT_DOMAIN), np.nan, found)


@dataclass(frozen=True)
class MatrixRun:
    style: Style
    run: se.Run[se.MatrixGame]
    weights: str

    @property
    def path(self) -> Array:
        return _path(self.run)

    @cached_property
    def averages(self) -> Array:
        """The path of `se.Averaged`, without running the method a second time."""
        weights = np.arange(1.0, len(self.path))[:, None] ** (self.weights == "linear")
        return np.vstack([self.path[0], np.cumsum(weights * self.path[1:], axis=0) / weights.cumsum(axis=0)])

    @property
    def gaps(self) -> Array:
        return self.run.distance[0]

    @cached_property
    def average_gaps(self) -> Array:
        return self.run.game.distance(self.averages[None])[0]

    @property
    def verdict(self) -> Status:
        return self.trend(self.gaps)

    def trend(self, gaps: Array) -> Status:
        """By the widest gap of the last quarter of the run, against that of the second."""
        if not np.isfinite(gaps[-1]):
            return Status.DIVERGES
        if gaps[-1 - len(gaps) // 20 :].max() <= CLOSED * np.ptp(self.run.game.payoffs):
            return Status.CONVERGED
        _, earlier, _, later = (part.max(initial=0) for part in np.array_split(gaps, 4))
        return Status.IMPROVING if 0 < later < 0.9 * earlier else Status.NOT_SETTLED


@dataclass(frozen=True)
class Results:
    typed: dict[str, TypedRun]
    matrix: dict[str, MatrixRun]
    """One of the two is empty."""
    absent: dict[str, str]
    """The name of each method that cannot run on this game, with the reason."""


def playing(registry: Registry, state: GamesState) -> se.Work[Results]:
    results = Results({}, {}, {})
    game: Any = formula_game(state) if typed(state) else matrix_game(state)
    for key in state.methods:
        method, style = method_of(registry, state, key), registry.styles[key]
        if reason := se.sits_out(game, method):
            results.absent[style.label] = reason
        elif typed(state):
            results.typed[key] = yield from _typed_run(state, game, method, style)
        else:
            run = yield from _run(state, game, se.without_average(method))
            results.matrix[key] = MatrixRun(replace(style, label=game.name_of(method)), run, state.average)
    return results


def method_of(registry: Registry, state: GamesState, key: str) -> se.Method:
    return wrapped(state, registry.method(key, state))


def formula_game(state: GamesState) -> se.FormulaGame:
    """Equal settings give the same object, so it can be a cache key."""
    return _formula_game(state.formula, state.letters)


def matrix_game(state: GamesState) -> se.MatrixGame:
    return _matrix_game(state.payoffs, state.geometry)


def start_of(state: GamesState) -> list[float]:
    if typed(state):
        return [state.x0, state.y0]
    return [weight / math.fsum(block) for block in (state.px, state.py) for weight in block]


def usual_view(state: GamesState) -> View:
    return View(0, 0, enclosing(max(abs(state.x0), abs(state.y0)), state.reach))


def listed_equilibria(state: GamesState) -> list[se.Equilibrium]:
    """Those to pick from: in the view, or the usual one where it follows the paths."""
    return equilibria(
        formula_game(state), usual_view(state) if isinstance(state.zoom, str) else View(*state.zoom)
    )


@lru_cache(32)
def equilibria(game: se.FormulaGame, view: View) -> list[se.Equilibrium]:
    return game.equilibria(view.ticks(2))


@remembered(4)
def basins(game: se.FormulaGame, method: se.Method, view: View, steps: int) -> se.Work[se.Basins]:
    yield se.Progress("Following the starts", 0)  # before any work, so that a drag waits for none
    return (yield from se.basins(game, method, within=view.ticks(2), steps=steps))


def _typed_run(state: GamesState, game: se.FormulaGame, method: se.Method, style: Style) -> se.Work[TypedRun]:
    run = yield from _run(state, game, method)
    verdict, path = se.verdict(run), _path(run)
    lost = verdict in (Status.DIVERGES, Status.LEFT_DOMAIN)
    near = state.equilibrium or tuple(path[0 if lost else -1].tolist())
    rest = _nearest(
        game, near, usual_view(state), arrived=verdict is Status.CONVERGED and not state.equilibrium
    )
    local = se.analyze(rest, method) if rest and rest.smooth else None
    iterates = None
    if state.average != "none":
        iterates = _path((yield from _run(state, game, se.without_average(method))))
    return TypedRun(style, run, verdict, rest, local, iterates)


def _nearest(
    game: se.FormulaGame, point: tuple[float, ...], view: View, arrived: bool
) -> se.Equilibrium | None:
    """A search from the point would slow a drag. It is spared where remembered ones leave no doubt."""
    found = equilibria(game, view)
    known = min(found, key=lambda each: math.dist(each.point, point), default=None)
    if known and known.isolated:
        apart = math.dist(known.point, point)
        wider = View(0, 0, enclosing(max(map(abs, point)) + apart, view.reach))
        if apart <= SAME_POINT or (not arrived and len(equilibria(game, wider)) == len(found)):
            return known
    return _searched(game, point)


def _run(state: GamesState, game: Any, method: se.Method) -> se.Work[se.Run[Any]]:
    work = se.simulating(
        game, method, start=start_of(state), steps=state.steps, noise=state.noise, seed=state.seed
    )
    return se.titled(f"Running {method.name}", work)


def _path(run: se.Run[Any]) -> Array:
    assert run.path is not None
    return run.path[0]


@lru_cache(32)
def _formula_game(formula: str, letters: Values) -> se.FormulaGame:
    return se.FormulaGame(read(formula), **dict(letters))


@lru_cache(16)
def _matrix_game(payoffs: str, geometry: str) -> se.MatrixGame:
    return se.MatrixGame(read_matrix(payoffs), geometry)


_searched = lru_cache(64)(se.FormulaGame.nearest_equilibrium)

"""Seeded noisy runs, beside what theory expects of them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, islice
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .core.arguments import Array, finite_array, finite_number, require_instance, whole_number
from .core.columns import Columns, columns_of, coordinates
from .core.method import Method
from .core.noise import Draw, sampler
from .core.oracle import NumberOracle, Oracle, Problem, Unsuited
from .core.status import overflowed
from .exact.evolution import Evolution
from .exact.linearity import Behaviour, NotExact, behaviour, pieces
from .exact.probing import probe
from .exact.proof import family_of, is_proved
from .exact.propagation import SteadyEvolution, mark_overflow, noisy_paths
from .games.linear import LinearProblem, Piece

MOST_DISTANCES = 2 * 10**8
MOST_PATH_ENTRIES = 4 * 10**6
"""A larger ensemble keeps its distances alone."""
MOST_DOUBLED_COORDINATES = 32
"""Runs × size of z. Past it, stepping all runs together is faster than doubling."""
NORMAL_95TH_PERCENTILE = 1.6448536269514722
TRIAL_STEPS = 5
EVOLUTIONS: dict[Behaviour, type[SteadyEvolution | Evolution]] = {
    Behaviour.LINEAR: SteadyEvolution,
    Behaviour.KEEPS_COUNT: Evolution,
}

Game = TypeVar("Game", bound=Problem)


@dataclass(frozen=True, eq=False)
class Run(Generic[Game]):
    """The result of `simulate`. From an overflow on, distances and coordinates are infinite."""

    game: Game = field(repr=False)
    method: Method
    start: Array
    noise: float
    _distance: Array | None = field(repr=False)
    path: Array | None = field(repr=False)
    """Shape (runs, steps + 1, size of z), or None for a large ensemble."""
    gradients: Array = field(repr=False)
    """How many a run has used by each iteration."""
    _whole: Evolution | None = field(default=None, repr=False)
    """The steps' matrices on the whole game, if the run has already read them."""

    @cached_property
    def distance(self) -> Array:
        """To the nearest saddle or, on a game that is not linear, as it says. Shape (runs, steps + 1)."""
        if self._distance is not None:
            return self._distance
        assert self.path is not None
        with np.errstate(all="ignore"):
            return np.where(np.isinf(self.path[..., 0]), np.inf, self.game.distance(self.path))

    def relative_to(self, point: ArrayLike) -> "Run[Game]":
        """The same run of a game that is not linear, with `distance` and `measured` taken from a point."""
        z = finite_array("point", point)
        if isinstance(self.game, LinearProblem) or self.path is None or z.shape != self.start.shape:
            raise ValueError(f"point must be {len(self.start)} numbers, and the game must not be linear")
        return replace(self, _distance=np.linalg.norm(self.path - z, axis=-1))

    def columns(self) -> Columns:
        """A row for each iteration of each run. A large ensemble has no coordinates."""
        blocks = () if self.path is None else np.split(self.path, self.game.sizes[:1], axis=-1)
        return columns_of(
            self.method,
            self.game,
            noise=self.noise,
            run=np.arange(len(self.distance))[:, None],
            iteration=np.arange(self.steps + 1),
            gradients=self.gradients,
            **(coordinates("x", blocks[0]) | coordinates("y", blocks[1]) if blocks else {}),
            distance=self.distance,
            expected_distance=self.expected_distance,
        )

    @property
    def steps(self) -> int:
        return len(self.gradients) - 1

    @property
    def window(self) -> int:
        """How many iterations make up the last half of the run."""
        return max(1, self.steps - self.steps // 2)

    @cached_property
    def measured(self) -> Array:
        """Each run's root-mean-square distance over the last half."""
        return self._over_window(self.distance)

    @cached_property
    def expected_distance(self) -> Array:
        """The exact root-mean-square distance at each iteration. NaN for a step that is not linear."""
        if isinstance(self.game, LinearProblem) and self._systems:
            with np.errstate(all="ignore"), suppress(NotExact):
                squares = sum(system.mean_squares() for system in self._systems)
                offset = self.game.offset(self.start)
                return mark_overflow(np.sqrt(np.append(offset @ offset, squares)))
        return np.full(self.steps + 1, np.nan)

    @property
    def exact(self) -> bool:
        """Whether every step is linear, though they may differ, so that the expected figures exist."""
        return not math.isnan(self.expected_distance[0])

    @cached_property
    def expected_measured(self) -> float:
        """The exact counterpart of `measured`. It reaches σJ only once the start is forgotten."""
        return float(self._over_window(self.expected_distance))

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """Where `measured` falls for about nine seeds in ten, under Gaussian noise.

        Its square is given the gamma law with the exact mean and variance (Wilson and Hilferty's quantiles).
        """
        expected = self.expected_measured
        if not (self.noise and self.steps and 0 < expected < math.inf):
            return expected, expected
        with np.errstate(all="ignore"):
            # Scaled to an expected value of 1, so that fourth powers cannot overflow.
            variance = sum(system.window_variance(self.window, expected) for system in self._systems)
        spread = variance / (9 * self.window**2) if variance > 0 else 0.0
        half_width = NORMAL_95TH_PERCENTILE * math.sqrt(spread)
        low, high = (expected * max(1 - spread + side * half_width, 0) ** 1.5 for side in (-1, 1))
        return low, high

    @cached_property
    def _systems(self) -> list[SteadyEvolution | Evolution]:
        if not isinstance(self.game, LinearProblem):
            return []
        if not (kind := EVOLUTIONS.get(behaviour(self.game, self.method))):
            return []
        found = pieces(self.game, self.method)
        if self._whole and found[0].problem is self.game:
            return [self._whole]
        return [kind(each, self.method, each.basis() @ self.start, self.steps, self.noise) for each in found]

    def _over_window(self, distance: Array) -> Array:
        return np.sqrt(np.square(distance[..., -self.window :]).mean(axis=-1))


def simulate(
    game: Game,
    method: Method,
    *,
    start: ArrayLike | None = None,
    steps: int = 300,
    noise: float = 0.0,
    seed: int = 0,
    runs: int = 1,
    distribution: str = "gaussian",
) -> Run[Game]:
    """Run a method from `start` (x then y, flat; all ones by default) with noise of size σ = `noise`.

    The `distribution` is "gaussian", "sign" (±1) or "heavy" (Student's t). All have the same variance.
    """
    require_instance("game", game, Problem, "QuadraticGame(coupling=1, curvature=0.1)")
    require_one_method(method)
    z = game.starting_point(start)
    steps, runs = whole_number("steps", steps), whole_number("runs", runs, minimum=1)
    if runs * (steps + 1) > MOST_DISTANCES:
        raise ValueError(f"runs × steps must be at most {MOST_DISTANCES:,}")
    noise = finite_number("noise", noise, minimum=0)
    draw = sampler(whole_number("seed", seed), method, distribution)

    if not isinstance(game, LinearProblem):
        if runs * (steps + 1) * len(z) > MOST_DISTANCES:
            raise ValueError(f"runs × steps × coordinates must be at most {MOST_DISTANCES:,}")
        paths, gradients = paths_from(game, method, np.tile(z[:, None], runs), steps, noise, draw)
        paths = paths.transpose(2, 0, 1)
        paths[np.logical_or.accumulate(overflowed(abs(paths)).any(axis=2), axis=1)] = np.inf
        return Run(game, method, z, noise, None, paths, gradients)

    keep_path = runs * (steps + 1) * len(z) <= MOST_PATH_ENTRIES
    few = keep_path and runs * len(z) <= MOST_DOUBLED_COORDINATES
    whole, evolution = game.whole()[0], None
    with np.errstate(all="ignore"):
        if few and is_proved(method, game.sizes):
            distance, path, gradients = _measured(
                game, *_by_doubling(whole, method, z, steps, runs, noise, draw)
            )
        elif few and is_proved(method, game.sizes, counting=True):
            evolution = Evolution(whole, method, whole.basis() @ z, steps, noise)
            distance, path, gradients = _measured(game, *evolution.paths(runs, draw))
        else:
            distance, path, gradients = _by_stepping(game, method, z, steps, runs, noise, draw, keep_path)
    mark_overflow(distance)
    if path is not None:
        path[np.isinf(distance)] = np.inf
    return Run(game, method, z, noise, distance, path, gradients, evolution)


def require_one_method(method: Method) -> None:
    require_instance("method", method, Method, "GDA(stepsize=0.1)")
    if method.grid_shape:
        raise ValueError("method must have one number per parameter; only analyze takes grids")


def iterate(oracle: Oracle, method: Method, x: Array, y: Array) -> Iterator[tuple[Array, Array]]:
    """The start and then every iterate, without end, on any problem."""
    memory = None
    while True:
        yield x, y
        x, y, memory = method.step(oracle, x, y, memory)


def _by_doubling(
    whole: Piece, method: Method, start: Array, steps: int, runs: int, noise: float, draw: Draw
) -> tuple[Array, Array]:
    first, later = (probe(whole, method, first=flag) for flag in (True, False))
    path = noisy_paths(first, later, start, steps, runs, noise, draw)
    return path, np.append(0, first.gradients + later.gradients * np.arange(steps))


def _measured(game: LinearProblem, path: Array, gradients: Array) -> tuple[Array, Array | None, Array]:
    offset = game.offset(path.T)
    return np.sqrt(np.einsum("ikr,ikr->rk", offset, offset)), path, gradients


def _by_stepping(
    game: LinearProblem,
    method: Method,
    start: Array,
    steps: int,
    runs: int,
    noise: float,
    draw: Draw,
    keep_path: bool,
) -> tuple[Array, Array | None, Array]:
    squares, gradients = np.empty((steps + 1, runs)), np.empty(steps + 1)
    path = np.empty((steps + 1, len(start), runs)) if keep_path else None
    n = game.sizes[0]
    states = ensemble(game, method, start, runs, noise, draw)
    for k, (x, y, used) in enumerate(islice(states, steps + 1)):
        squares[k], gradients[k] = squared_distance(game, x, y), used
        if path is not None:
            path[k, :n], path[k, n:] = x, y
    return np.sqrt(squares, out=squares).T, None if path is None else path.transpose(2, 0, 1), gradients


def paths_from(
    game: Problem, method: Method, starts: Array, steps: int, noise: float, draw: Draw
) -> tuple[Array, Array]:
    """Shape (steps + 1, size of z, runs), from a column for each start, and the gradients used so far."""
    n, runs = game.sizes[0], starts.shape[1]
    paths, gradients = np.empty((steps + 1, *starts.shape)), np.empty(steps + 1)
    with np.errstate(all="ignore"):
        starts = np.vstack([game.encode(starts[:n]), game.encode(starts[n:])])
        if runs == 1:
            rows = single_run(game, method, starts[:, 0], steps, noise, draw)
            gradients, paths = rows[:, 0], rows[:, 1:, None]
        else:
            for k, state in enumerate(islice(ensemble(game, method, starts, runs, noise, draw), steps + 1)):
                paths[k, :n], paths[k, n:], gradients[k] = state
        for block in np.split(paths.swapaxes(0, 1), [n]):
            block[...] = game.decode(block)
    return paths, gradients


def single_run(
    game: Problem,
    method: Method,
    start: Array,
    steps: int,
    noise: float,
    draw: Draw,
    budget: float = math.inf,
) -> Array:
    """A row for each iterate, until the steps or the budget of gradients run out: those used, x and y.

    Numbers are several times as fast as arrays of one. Any step gets them that does the same with both.
    """

    def visited(oracle: Oracle, x: Any, y: Any) -> Iterator[tuple[float, Any, Any]]:
        for z in islice(iterate(oracle, method, x, y), steps + 1):
            yield oracle.gradients, *z
            if oracle.gradients >= budget:
                return

    again = deepcopy(draw) if noise else draw
    oracle = Oracle(game, (lambda size: noise * draw((size,))) if noise else None)
    points = visited(oracle, *np.split(start.copy(), game.sizes[:1]))
    rows = ([used, *x.tolist(), *y.tolist()] for used, x, y in points)
    trial = list(islice(rows, TRIAL_STEPS + 1))
    if game.sizes == (1, 1):
        with suppress(Exception):  # the step needs arrays, or has a mistake that it will repeat on them
            errors = chain.from_iterable((noise * again((512,))).tolist() for _ in count())
            quick = NumberOracle(game, (lambda _: next(errors)) if noise else None)
            found = np.array(list(visited(quick, *map(game.number, start))), float)
            if np.allclose(found[: len(trial)], trial, rtol=1e-12, atol=0, equal_nan=True):
                return found
    return np.array([*trial, *rows])


def sits_out(game: Problem, method: Method) -> str:
    """Why the method cannot run on this problem, or "" if it can. It finds out by taking a step."""
    x, y = map(game.encode, np.split(game.starting_point(None), game.sizes[:1]))
    try:
        with np.errstate(all="ignore"):
            method.step(Oracle(game), x, y, None)
    except Unsuited as reason:
        return str(reason)
    return ""


def ensemble(
    game: Problem, method: Method, start: Array, runs: int, noise: float, draw: Draw
) -> Iterator[tuple[Array, Array, float]]:
    """x and y with a column for each run, and the gradients that a run has used, at every iteration."""
    together = runs > 1 and keeps_runs_apart(game, method)
    columns = (runs,) if together else ()

    def error(size: int) -> Array:
        drawn = draw((size, *columns))
        drawn *= noise
        return drawn

    each = np.broadcast_to(start.T, (runs, len(start)))  # one start for all, or a column for each
    starts = [each.T.copy()] if together else each.copy()
    oracles = [Oracle(game, error if noise else None) for _ in starts]
    n = game.sizes[0]
    followed = [iterate(oracle, method, z[:n], z[n:]) for oracle, z in zip(oracles, starts, strict=True)]
    for states in zip(*followed, strict=True):
        x, y = states[0] if together else (np.array(block).T for block in zip(*states, strict=True))
        yield x, y, oracles[-1].gradients


def squared_distance(game: LinearProblem, x: Array, y: Array) -> Array:
    if game.saddle_axes is not None:
        return np.square(game.offset(np.concatenate([x, y]))).sum(axis=0)
    return np.einsum("ir,ir->r", x, x) + np.einsum("ir,ir->r", y, y)


def keeps_runs_apart(game: Problem, method: Method) -> bool:
    """Whether runs can be stepped together. One that takes `np.linalg.norm` of all of them cannot."""
    if is_proved(method, game.sizes, counting=True):
        return True
    if family_of(method).surroundings.unrepeatable:
        return False  # one toss of its coin would serve every run

    def after_a_few_steps(z: Array) -> Array:
        states = iterate(Oracle(game), method, *np.split(z.copy(), [game.sizes[0]]))
        return np.concatenate([next(states) for _ in range(5)][-1])

    # Unlike any size of the game, or a vector could broadcast along the runs by accident.
    runs = min({5, 6, 7, 8} - {*game.sizes, sum(game.sizes)})
    starts = np.random.default_rng(0).standard_normal((sum(game.sizes), runs)) * np.geomspace(
        1e-9, 1e12, runs
    )
    alone = np.column_stack([after_a_few_steps(z) for z in starts.T])
    try:
        return np.allclose(after_a_few_steps(starts), alone, rtol=1e-9, atol=0, equal_nan=True)
    except (TypeError, ValueError, IndexError):
        return False

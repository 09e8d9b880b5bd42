"""Check what a run is asked to be, and take the quickest way to it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.method import Method
from ..core.noise import Draw, sampler
from ..core.oracle import Problem
from ..core.status import overflowed
from ..core.work import Progress, finish, in_slices
from ..exact.evolution import Evolution
from ..exact.probing import probe
from ..exact.proof import is_proved
from ..exact.propagation import mark_overflow, noisy_paths
from ..games.linear import LinearProblem, Piece
from ..methods.wrappers import Averaged, without_average
from .run import Game, Run
from .stepping import Growing, ensemble, paths_from, squared_distance

MOST_DISTANCES = 2 * 10**8
MOST_PATH_ENTRIES = 4 * 10**6
"""A larger ensemble keeps its distances alone."""
MOST_DOUBLED_COORDINATES = 32
"""Runs × size of z. Past it, stepping all runs together is faster than doubling."""
MOST_PROBED_SIZE = 128
"""Of z. Up to it, one product with the step's matrix is faster than the step, in a single run."""
Recorded = tuple[Array | None, Array | None, Array]
"""A run's distances, path and gradients."""


@dataclass(frozen=True, kw_only=True)
class RunProgress(Progress):
    so_far: Callable[[], Run[Any]]
    """The run, as far as it has been stepped."""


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
    return finish(
        simulating(
            game,
            method,
            start=start,
            steps=steps,
            noise=noise,
            seed=seed,
            runs=runs,
            distribution=distribution,
        )
    )


def simulating(
    game: Game,
    method: Method,
    *,
    start: ArrayLike | None = None,
    steps: int = 300,
    noise: float = 0.0,
    seed: int = 0,
    runs: int = 1,
    distribution: str = "gaussian",
) -> Generator[RunProgress, None, Run[Game]]:
    """`simulate`, as work that can be paused or dropped. A run that needs no stepping reports nothing."""
    require_instance("game", game, Problem, "QuadraticGame(coupling=1, curvature=0.1)")
    require_one_method(method)
    z = game.starting_point(start)
    steps, runs = whole_number("steps", steps), whole_number("runs", runs, minimum=1)
    if runs * (steps + 1) > MOST_DISTANCES:
        raise ValueError(f"runs × steps must be at most {MOST_DISTANCES:,}")
    noise = finite_number("noise", noise, minimum=0)
    seed = whole_number("seed", seed)
    draw, entries = sampler(seed, method, distribution), runs * (steps + 1) * len(z)
    as_run = partial(Run, game, method, z, noise, seed, distribution)

    if isinstance(game, LinearProblem):
        keep_path = entries <= MOST_PATH_ENTRIES
        few = keep_path and runs * len(z) <= MOST_DOUBLED_COORDINATES
        with np.errstate(all="ignore"):
            if (few or (keep_path and runs == 1 and len(z) <= MOST_PROBED_SIZE)) and is_proved(
                method, game.sizes
            ):
                return as_run(
                    *_measured(game, *_by_matrices(game.whole()[0], method, z, steps, runs, noise, draw))
                )
            if few and is_proved(method, game.sizes, counting=True):
                whole = game.whole()[0]
                evolution = Evolution(whole, method, whole.basis() @ z, steps, noise)
                return as_run(*_measured(game, *evolution.paths(runs, draw)), evolution)
        if runs > 1 or not keep_path:
            growing = _distances(game, method, z, steps, runs, noise, draw, keep_path)
            return (yield from _reported(growing, steps, lambda *found: as_run(*_marked(*found))))
    elif entries > MOST_DISTANCES:
        raise ValueError(f"runs × steps × coordinates must be at most {MOST_DISTANCES:,}")
    paths = paths_from(game, method, np.tile(z[:, None], runs), steps, noise, draw)
    return (
        yield from _reported(
            paths, steps, lambda path, used: as_run(*_measured(game, path.transpose(2, 0, 1), used))
        )
    )


def simulating_iterate(run: Run[Game]) -> Generator[RunProgress, None, Run[Game]]:
    """The run of which this one is the average."""
    game, method, runs = run.game, without_average(run.method), len(run.distance)
    outermost = isinstance(run.method, Averaged) and run.method.method == method
    if outermost and run._whole and run._whole.piece.axes is None and not is_proved(method, game.sizes):
        with np.errstate(all="ignore"):
            inner = run._whole.inside(method)
            found = _measured(game, *inner.paths(runs, sampler(run.seed, method, run.distribution)))
        return Run(game, method, run.start, run.noise, run.seed, run.distribution, *found, inner)
    return (
        yield from simulating(
            game,
            method,
            start=run.start,
            steps=run.steps,
            noise=run.noise,
            seed=run.seed,
            runs=runs,
            distribution=run.distribution,
        )
    )


def require_one_method(method: Method) -> None:
    require_instance("method", method, Method, "GDA(stepsize=0.1)")
    if method.grid_shape:
        raise ValueError("method must have one number per parameter; only analyze takes grids")


def _by_matrices(
    whole: Piece, method: Method, start: Array, steps: int, runs: int, noise: float, draw: Draw
) -> tuple[Array, Array]:
    first, later = (probe(whole, method, first=flag) for flag in (True, False))
    path = noisy_paths(first, later, start, steps, runs, noise, draw)
    return path, np.append(0, first.gradients + later.gradients * np.arange(steps))


def _reported(
    growing: Growing[tuple[Any, ...]], steps: int, as_run: Callable[..., Run[Game]]
) -> Generator[RunProgress, None, Run[Game]]:
    def so_far(found: Callable[[], tuple[Any, ...]]) -> Run[Game]:
        with np.errstate(all="ignore"):
            return as_run(*found())

    def progress(now: tuple[int, Any]) -> RunProgress:
        return RunProgress("Stepping", min(now[0] / (steps or 1), 1), so_far=partial(so_far, now[1]))

    _, last = yield from in_slices(enumerate(growing), progress)
    return so_far(last)


def _measured(game: Problem, path: Array, gradients: Array) -> Recorded:
    if not isinstance(game, LinearProblem):
        path[np.logical_or.accumulate(overflowed(abs(path)).any(axis=2), axis=1)] = np.inf
        return None, path, gradients
    offset = game.offset(path.T)
    return _marked(np.sqrt(np.einsum("ikr,ikr->rk", offset, offset)), path, gradients)


def _marked(distance: Array, path: Array | None, gradients: Array) -> Recorded:
    mark_overflow(distance)
    if path is not None:
        path[np.isinf(distance)] = np.inf
    return distance, path, gradients


def _distances(
    game: LinearProblem,
    method: Method,
    start: Array,
    steps: int,
    runs: int,
    noise: float,
    draw: Draw,
    keep_path: bool,
) -> Growing[Recorded]:
    distance, gradients = np.empty((steps + 1, runs)), np.empty(steps + 1)
    path = np.empty((steps + 1, len(start), runs)) if keep_path else None

    def until(end: int) -> Recorded:
        return distance[:end].T, None if path is None else path[:end].transpose(2, 0, 1), gradients[:end]

    n = game.sizes[0]
    for k, (x, y, used) in enumerate(islice(ensemble(game, method, start, runs, noise, draw), steps + 1)):
        distance[k], gradients[k] = np.sqrt(squared_distance(game, x, y)), used
        if path is not None:
            path[k, :n], path[k, n:] = x, y
        yield partial(until, k + 1)

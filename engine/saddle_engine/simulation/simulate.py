"""Check what a run is asked to be, and take the quickest way to it."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.method import Method
from ..core.noise import Draw, sampler
from ..core.oracle import Problem
from ..core.status import overflowed
from ..exact.evolution import Evolution
from ..exact.probing import probe
from ..exact.proof import is_proved
from ..exact.propagation import mark_overflow, noisy_paths
from ..games.linear import LinearProblem, Piece
from .run import Game, Run
from .stepping import ensemble, paths_from, squared_distance

MOST_DISTANCES = 2 * 10**8
MOST_PATH_ENTRIES = 4 * 10**6
"""A larger ensemble keeps its distances alone."""
MOST_DOUBLED_COORDINATES = 32
"""Runs × size of z. Past it, stepping all runs together is faster than doubling."""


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

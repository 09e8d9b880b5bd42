"""Follow a method step by step, on any problem: one run, or many side by side."""

import math
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import chain, count, islice
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import Draw
from ..core.oracle import NumberOracle, Oracle, Problem, Unsuited
from ..exact.proof import family_of, is_proved
from ..games.linear import LinearProblem

TRIAL_STEPS = 5


def iterate(oracle: Oracle, method: Method, x: Array, y: Array) -> Iterator[tuple[Array, Array]]:
    """The start and then every iterate, without end, on any problem."""
    memory = None
    while True:
        yield x, y
        x, y, memory = method.step(oracle, x, y, memory)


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

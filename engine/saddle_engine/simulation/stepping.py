"""Follow a method step by step, on any problem: one run, or many side by side."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import chain, count, islice
from typing import Any, TypeVar

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.noise import Draw
from ..core.oracle import NumberOracle, Oracle, Problem, Unsuited
from ..exact.proof import family_of, is_proved
from ..games.linear import LinearProblem

TRIAL_STEPS = 5
T = TypeVar("T")
Growing = Iterator[Callable[[], T]]
"""Takes a step each time that it is advanced, and gives a way to ask for the result so far."""


def grown(growing: Growing[T]) -> T:
    with np.errstate(all="ignore"):
        return deque(growing, maxlen=1)[0]()


def iterate(oracle: Oracle, method: Method, x: Array, y: Array) -> Iterator[tuple[Array, Array]]:
    """The start and then every iterate, without end, on any problem."""
    memory = None
    while True:
        yield x, y
        x, y, memory = method.step(oracle, x, y, memory)


def paths_from(
    game: Problem, method: Method, starts: Array, steps: int, noise: float, draw: Draw
) -> Growing[tuple[Array, Array]]:
    """Shape (steps + 1, size of z, runs), from a column for each start, and the gradients used so far."""
    n, runs = game.sizes[0], starts.shape[1]
    starts = np.vstack([game.encode(starts[:n]), game.encode(starts[n:])])

    def decoded() -> tuple[Array, Array]:
        found = rows()
        for block in found.T[1 : 1 + n], found.T[1 + n :]:
            block[...] = game.decode(block)
        return found[:, 1:, None], found[:, 0]

    if runs == 1:
        for rows in single_run(game, method, starts[:, 0], steps, noise, draw):  # noqa: B007
            yield decoded
        return
    paths, gradients = np.empty((steps + 1, *starts.shape)), np.empty(steps + 1)
    for k, (x, y, used) in enumerate(islice(ensemble(game, method, starts, runs, noise, draw), steps + 1)):
        paths[k, :n], paths[k, n:], gradients[k] = game.decode(x), game.decode(y), used
        yield partial(lambda end: (paths[:end], gradients[:end]), k + 1)


def single_run(
    game: Problem,
    method: Method,
    start: Array,
    steps: int,
    noise: float,
    draw: Draw,
    budget: float = math.inf,
) -> Growing[Array]:
    """A row for each iterate, until the steps or the budget of gradients run out: those used, x and y.

    Numbers are several times as fast as arrays of one. Any step gets them that does the same with both.
    """

    def visited(oracle: Oracle, x: Any, y: Any) -> Iterator[tuple[float, Any, Any]]:
        for z in islice(iterate(oracle, method, x, y), steps + 1):
            yield oracle.gradients, *z
            if oracle.gradients >= budget:
                return

    def listing(rows: list[Any], more: Iterator[Any]) -> Growing[Array]:
        yield (so_far := partial(np.array, rows, float))
        for row in more:
            rows.append(row)
            yield so_far

    n, scalar = game.sizes[0], game.sizes == (1, 1)
    again = deepcopy(draw) if noise and scalar else draw
    oracle = Oracle(game, (lambda size: noise * draw((size,))) if noise else None)
    points = visited(oracle, start[:n].copy(), start[n:].copy())
    on_arrays = (np.concatenate(((used,), x, y)) for used, x, y in points)
    trial = list(islice(on_arrays, TRIAL_STEPS + 1))
    if scalar and not family_of(method).surroundings.unrepeatable:
        with suppress(Exception):  # the step needs arrays, or has a mistake that it will repeat on them
            errors = chain.from_iterable((noise * again((512,))).tolist() for _ in count())
            quick = NumberOracle(game, (lambda _: next(errors)) if noise else None)
            points = visited(quick, *map(game.number, start))
            on_numbers = ((used, float(x), float(y)) for used, x, y in points)
            found = list(islice(on_numbers, len(trial)))
            if np.allclose(found, trial, rtol=1e-12, atol=0, equal_nan=True):
                yield from listing(found, on_numbers)
                return
    yield from listing(trial, on_arrays)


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

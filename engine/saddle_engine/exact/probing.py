"""Read a method's matrices off its own step, by feeding it unit vectors."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.oracle import Noise, Oracle, Problem
from ..games.linear import LinearProblem, Piece, ScalarGames
from .proof import Family, Keyed, proved_family
from .trees import leaves, map_leaves


@dataclass(frozen=True)
class LinearStep:
    """s⁺ = As + σBw, where s is z followed by the memory. A and B are (copies, grid points, ·, ·)."""

    A: Array
    B: Array
    size: int
    """How many leading entries of s are z or, where there are many saddles, its offset from the nearest."""
    gradients: Any
    """Per step: a number or, if a parameter changes it, one for each grid point."""


def probe(piece: Piece, method: Method, *, first: bool = False) -> LinearStep:
    """The matrices of the first step, which has no memory yet, or of every later one.

    The method's parameters are numbers or a flat grid.
    """
    problem = piece.problem
    proved = proved_family(method, problem.sizes)
    if proved and sum(problem.sizes) <= 2 and isinstance(problem, LinearProblem) and not method.grid_shape:
        return _probe_remembered(problem, proved, Keyed(tuple(method.settings.values()), method), first)
    with np.errstate(all="ignore"):
        try:
            return _probe_together(piece, method, first, proved)
        except (TypeError, ValueError, IndexError):
            if proved:
                raise
        # A step may call `math.sqrt` on a parameter or branch on it, or take only plain vectors.
        if not method.grid_shape:
            return _joined(
                [_probe_singly(piece.one(i).problem, method, first) for i in range(piece.copies)], 0
            )
    points = range(method.grid_shape[0])
    return _joined([probe(piece, method.select(point), first=first) for point in points], 1)


@lru_cache(32)
def _probe_remembered(game: LinearProblem, family: Family, method: Keyed, first: bool) -> LinearStep:
    """A scalar game's analysis, run and expected distance all ask for the same two steps."""
    with np.errstate(all="ignore"):
        return _probe_together(game.whole()[0], method.example, first, family)


def _probe_together(piece: Piece, method: Method, first: bool, proved: Family | None) -> LinearStep:
    batch = (piece.copies, *(method.grid_shape or (1,)))
    if proved and sum(piece.problem.sizes) <= 2:
        template, draws, gradients = _rehearsal(proved, piece.problem.sizes, first)
    else:
        template, draws, gradients = _rehearse(piece.problem, method.select(0), first)
    states = sum(map(len, leaves(template)))
    units = np.eye(states + draws)[:, :, None, None]
    if not proved:
        units = units * np.ones(batch)  # full size, so that `x -= ...` works
    images = _images(piece.problem, method, template, units)

    # The batch stays innermost in memory, where arithmetic on it is fastest.
    matrix = np.empty((sum(map(len, images)), states + draws, *batch), np.result_type(float, *images))
    rows = reader(matrix)
    for image in images:
        rows(len(image))[...] = image
    matrix = matrix.transpose(2, 3, 0, 1)
    return LinearStep(matrix[..., :states], matrix[..., states:], sum(piece.problem.sizes), gradients)


def _probe_singly(problem: Problem, method: Method, first: bool) -> LinearStep:
    template, draws, gradients = _rehearse(problem, method, first, batch=())
    states = sum(map(len, leaves(template)))
    images = [np.concatenate(_images(problem, method, template, unit)) for unit in np.eye(states + draws)]
    matrix = np.column_stack(images)[None, None]
    return LinearStep(matrix[..., :states], matrix[..., states:], sum(problem.sizes), gradients)


def _images(problem: Problem, method: Method, template: Any, rows: Array) -> list[Array]:
    """The next state, given the entries of the present one and then the noise."""
    take = reader(rows)
    x, y, memory = map_leaves(lambda leaf: take(len(leaf)), template)
    return leaves(method.step(Oracle(problem, take), x, y, memory))


def _joined(steps: list[LinearStep], axis: int) -> LinearStep:
    """Padded with zeros, since a parameter may change how much a step stores and draws."""

    def join(matrices: list[Array]) -> Array:
        if len(shapes := {matrix.shape for matrix in matrices}) > 1:
            largest = np.max(list(shapes), axis=0)
            matrices = [np.pad(matrix, [(0, more) for more in largest - matrix.shape]) for matrix in matrices]
        return np.concatenate(matrices, axis)

    counts = [step.gradients for step in steps]
    gradients = counts[0] if len(set(counts)) == 1 else np.array(counts)
    return LinearStep(join([s.A for s in steps]), join([s.B for s in steps]), steps[0].size, gradients)


@lru_cache(256)
def _rehearsal(family: Family, sizes: tuple[int, int], first: bool) -> tuple[Any, int, float]:
    """A proved step has one form whatever its parameters, so it is rehearsed once."""
    return _rehearse(ScalarGames(0.0, (0.0, 0.0), sizes), family.example.select(0), first)


def _rehearse(
    problem: Problem, method: Method, first: bool, batch: tuple[int, ...] = (1, 1, 1)
) -> tuple[Any, int, float]:
    """Step on zeros, to learn the form of the state and how many draws and gradients a step takes."""
    draws: list[int] = []

    def count(size: int) -> float:
        draws.append(size)
        return 0.0

    state: Any = (*(np.zeros((size, *batch)) for size in problem.sizes), None)
    if not first:
        state = method.step(Oracle(problem), *state)
    oracle = Oracle(problem, count)
    template = map_leaves(np.copy, state)
    method.step(oracle, *state)
    return template, sum(draws), oracle.gradients


def reader(rows: Array) -> Noise:
    """A function that hands out the next so many rows at each call."""
    position = 0

    def take(count: int) -> Array:
        nonlocal position
        position += count
        return rows[position - count : position]

    return take

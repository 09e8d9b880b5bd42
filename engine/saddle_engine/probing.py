"""Read a method's matrices off its own step, by feeding it unit vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arguments import Array
from .games import LinearProblem, Piece
from .method import Method
from .oracle import Noise, Oracle, Problem


@dataclass(frozen=True)
class LinearStep:
    """s⁺ = As + σBw, where s is z followed by the memory. A and B are (copies, grid points, ·, ·)."""

    A: Array
    B: Array
    size: int
    """How many leading entries of s are z."""
    gradients: float


def pieces(game: LinearProblem, method: Method) -> list[Piece]:
    return game.split() if method.treats_coordinates_alike else game.whole()


def is_built_in(method: Method) -> bool:
    """The engine's own steps are known to be linear, to take arrays and to leave their inputs alone."""
    return type(method).step.__module__.startswith("saddle_engine.")


def probe(piece: Piece, method: Method, *, first: bool = False) -> LinearStep:
    """The matrices of the first step, which has no memory yet, or of every later one.

    The method's parameters are numbers or a flat grid.
    """
    with np.errstate(all="ignore"):
        try:
            return _probe(piece, method, first)
        except (TypeError, ValueError):
            if is_built_in(method) or not method.grid_shape:
                raise
        # A user's step may call `math.sqrt` on a parameter, or branch on it.
        steps = [_probe(piece, method.select(point), first) for point in range(method.grid_shape[0])]
    A, B = np.hstack([step.A for step in steps]), np.hstack([step.B for step in steps])
    return LinearStep(A, B, steps[0].size, steps[0].gradients)


def _probe(piece: Piece, method: Method, first: bool) -> LinearStep:
    batch = (piece.copies, *(method.grid_shape or (1,)))
    template, draws, gradients = _rehearsal(piece.problem, method, first)
    states = sum(map(len, leaves(template)))
    units = np.eye(states + draws)[:, :, None, None]
    if not is_built_in(method):
        units = units * np.ones(batch)  # full size, so that `x -= ...` works
    take = reader(units)
    x, y, memory = _map_leaves(lambda leaf: take(len(leaf)), template)
    images = leaves(method.step(Oracle(piece.problem, take), x, y, memory))

    # The batch stays innermost in memory, where arithmetic on it is fastest.
    matrix = np.empty((sum(map(len, images)), states + draws, *batch))
    rows = reader(matrix)
    for image in images:
        rows(len(image))[...] = image
    matrix = matrix.transpose(2, 3, 0, 1)
    return LinearStep(matrix[..., :states], matrix[..., states:], sum(piece.problem.sizes), gradients)


_rehearsals: dict[tuple, tuple[Any, int, float]] = {}


def _rehearsal(problem: Problem, method: Method, first: bool) -> tuple[Any, int, float]:
    """A built-in step has one form whatever its parameters, so it is rehearsed once."""
    if not is_built_in(method) or sum(problem.sizes) > 2:
        return _rehearse(problem, method.select(0), first)
    key = type(method).step, problem.sizes, first
    if key not in _rehearsals:
        _rehearsals[key] = _rehearse(problem, method.select(0), first)
    return _rehearsals[key]


def _rehearse(problem: Problem, method: Method, first: bool) -> tuple[Any, int, float]:
    """Step on zeros, to learn the form of the state and how many draws and gradients a step takes."""
    draws: list[int] = []

    def count(size: int) -> float:
        draws.append(size)
        return 0.0

    state: Any = (*(np.zeros((size, 1, 1, 1)) for size in problem.sizes), None)
    if not first:
        state = method.step(Oracle(problem), *state)
    oracle = Oracle(problem, count)
    template = _map_leaves(np.copy, state)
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


def leaves(tree: Any) -> list[Any]:
    """The arrays in nested tuples, lists and dicts, in order."""
    if isinstance(tree, dict):
        tree = [tree[key] for key in sorted(tree)]
    if isinstance(tree, (tuple, list)):
        return [leaf for branch in tree if branch is not None for leaf in leaves(branch)]
    return [tree]


def _map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    if tree is None:
        return None
    if isinstance(tree, dict):
        return {key: _map_leaves(change, tree[key]) for key in sorted(tree)}
    if isinstance(tree, tuple | list):
        return getattr(type(tree), "_make", type(tree))([_map_leaves(change, branch) for branch in tree])
    return change(tree)

"""Read a method's matrices off its own step, by feeding it unit vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.oracle import Noise, Oracle, Problem
from ..games.linear import LinearProblem, Piece


@dataclass(frozen=True)
class LinearStep:
    """s⁺ = As + σBw, where s is z followed by the memory. A and B are (copies, grid points, ·, ·)."""

    A: Array
    B: Array
    size: int
    """How many leading entries of s are z."""
    gradients: Any
    """Per step: a number or, if a parameter changes it, one for each grid point."""


def pieces(game: LinearProblem, method: Method) -> list[Piece]:
    return game.split() if method.treats_coordinates_alike else game.whole()


def is_built_in(method: Method) -> bool:
    """The engine's own steps are known to be linear, to take arrays and to leave their inputs alone."""
    return type(method).step.__module__.startswith("saddle_engine.")


def probe(piece: Piece, method: Method, *, first: bool = False) -> LinearStep:
    """The matrices of the first step, which has no memory yet, or of every later one.

    The method's parameters are numbers or a flat grid.
    """
    step = probe_all_memory(piece, method, first=first)
    return step if first or is_built_in(method) else _without_idle_memory(step)


def probe_all_memory(piece: Piece, method: Method, *, first: bool = False) -> LinearStep:
    with np.errstate(all="ignore"):
        try:
            return _probe_together(piece, method, first)
        except (TypeError, ValueError, IndexError):
            if is_built_in(method):
                raise
        # A user's step may call `math.sqrt` on a parameter or branch on it, or take only plain vectors.
        if not method.grid_shape:
            return _joined(
                [_probe_singly(piece.one(i).problem, method, first) for i in range(piece.copies)], 0
            )
    points = range(method.grid_shape[0])
    return _joined([probe_all_memory(piece, method.select(point), first=first) for point in points], 1)


def _probe_together(piece: Piece, method: Method, first: bool) -> LinearStep:
    batch = (piece.copies, *(method.grid_shape or (1,)))
    template, draws, gradients = _rehearsal(piece.problem, method, first)
    states = sum(map(len, leaves(template)))
    units = np.eye(states + draws)[:, :, None, None]
    if not is_built_in(method):
        units = units * np.ones(batch)  # full size, so that `x -= ...` works
    images = _images(piece.problem, method, template, units)

    # The batch stays innermost in memory, where arithmetic on it is fastest.
    matrix = np.empty((sum(map(len, images)), states + draws, *batch))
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
    x, y, memory = _map_leaves(lambda leaf: take(len(leaf)), template)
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


def _without_idle_memory(step: LinearStep) -> LinearStep:
    """Memory that never reaches z, such as a running sum, has no say in ρ or J."""
    feeds = step.A != 0
    reaches = np.broadcast_to(np.arange(feeds.shape[-1]) < step.size, feeds.shape[:-1])
    while ((more := reaches | (feeds & reaches[..., None]).any(axis=-2)) != reaches).any():
        reaches = more
    if reaches.all():
        return step
    A, B = (np.where(reaches[..., None], matrix, 0) for matrix in (step.A, step.B))
    return LinearStep(A, B, step.size, step.gradients)


_rehearsals: dict[tuple, tuple[Any, int, float]] = {}


def _rehearsal(problem: Problem, method: Method, first: bool) -> tuple[Any, int, float]:
    """A built-in step has one form whatever its parameters, so it is rehearsed once."""
    if not is_built_in(method) or sum(problem.sizes) > 2:
        return _rehearse(problem, method.select(0), first)
    key = type(method).step, problem.sizes, first
    if key not in _rehearsals:
        _rehearsals[key] = _rehearse(problem, method.select(0), first)
    return _rehearsals[key]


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

"""Decide whether a step is linear and time-invariant, as exact ρ and J require, and how its game splits.

A step that `proof` cannot follow is put on trial, at the very game and parameters that were asked about.
"""

from enum import Enum, auto
from typing import Any

import numpy as np

from ..core.method import Method
from ..core.oracle import Oracle, Problem
from ..core.status import OVERFLOW
from ..games.linear import LinearProblem, Piece
from .probing import LinearStep, probe, reader
from .proof import family_of, is_proved
from .systems import first_step, later_step
from .trees import form, leaves

# Unit vectors would miss clipping at 10, or a dead zone at 1e-6.
SCALES = 10.0 ** np.array([-60, -12, -6, -3, -1, 0, 1, 3, 6, 12, 60])
STEPS_PER_SCALE = 3
LONG_RUN = 24
GRID_SAMPLES = 3
MISFITS = (TypeError, ValueError, IndexError, ZeroDivisionError)
"""What a step raises when its memory changes shape, or it divides by its input."""


class NotExact(ValueError):
    """The method's step is not linear and time-invariant, so it has no ρ or J to search."""


class Behaviour(Enum):
    """From the best case to the worst."""

    LINEAR = auto()
    """One A and one B give every step after the first."""
    KEEPS_COUNT = auto()
    """It keeps a plain number in its memory, or reads the gradient count. Each step may yet be linear."""
    NOT_LINEAR = auto()
    UNREPEATABLE = auto()
    """It draws its own random numbers, or changes something outside its memory."""


def is_linear(game: LinearProblem, method: Method) -> bool:
    """And time-invariant."""
    return behaviour(game, method) is Behaviour.LINEAR


def behaviour(game: LinearProblem, method: Method) -> Behaviour:
    if is_proved(method, game.sizes):
        return Behaviour.LINEAR
    if is_proved(method, game.sizes, counting=True):
        return Behaviour.KEEPS_COUNT
    if family_of(method).surroundings.unrepeatable:
        return Behaviour.UNREPEATABLE
    with np.errstate(all="ignore"):
        piece = pieces(game, method)[0].one(0)
        return max((_on_trial(piece, each) for each in _samples(method)), key=lambda found: found.value)


def pieces(game: LinearProblem, method: Method) -> list[Piece]:
    """Split if the method says that it treats all coordinates alike, and does."""
    if not method.treats_coordinates_alike:
        return game.whole()
    split = game.split()
    if is_proved(method, game.sizes, counting=True) or split[0].problem.sizes == game.sizes:
        return split
    samples = _samples(method)
    if "stepsize" in method.settings:  # a tiny step would hide the difference in rounding
        samples.append(samples[-1].replace(stepsize=0.3 / (game.smoothness or 1)))
    with np.errstate(all="ignore"):
        return split if all(_splits(game, split, each) for each in samples) else game.whole()


def _samples(method: Method) -> list[Method]:
    """A few points of a grid, with each parameter's least and greatest value among them."""
    grids = [np.broadcast_to(value, method.grid_shape) for value in method.settings.values()]
    spread = np.linspace(0, np.prod(method.grid_shape) - 1, GRID_SAMPLES)
    points = {*map(round, spread), *(int(end(grid)) for grid in grids for end in (np.argmin, np.argmax))}
    return [method.select(point) for point in sorted(points)]


def _splits(game: LinearProblem, split: list[Piece], method: Method) -> bool:
    """Whether a run on the whole game, rotated into each piece's axes, is that piece's own run."""
    start = np.random.default_rng(0).standard_normal(sum(game.sizes))
    try:
        state: Any = (*np.split(start.copy(), [game.sizes[0]]), None)
        for _ in range(1 + STEPS_PER_SCALE):
            state = method.step(Oracle(game), *state)
        end = np.concatenate(state[:2])
        for piece in split:
            first, later, basis = first_step(piece, method), later_step(piece, method), piece.basis()
            predicted = np.linalg.matrix_power(later.A[:, 0], STEPS_PER_SCALE) @ first.A[:, 0]
            ends = (predicted @ (basis @ start)[..., None])[:, : later.size, 0]
            error = ends - basis[:, : later.size] @ end
            if not abs(error).max() <= 1e-10 * max(abs(end).max(), 1):
                return False
    except (*MISFITS, AttributeError):
        return False
    return True


class _WatchedOracle(Oracle):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        del self.gradients
        self.was_asked = False

    def _count(self, gradients: float) -> None:
        pass

    def __getattr__(self, name: str) -> float:
        if name != "gradients":
            raise AttributeError(f"the oracle has no attribute {name!r}")
        self.was_asked = True
        return 1.0


def _on_trial(piece: Piece, method: Method) -> Behaviour:
    n, m = piece.problem.sizes
    # A mistake in the step surfaces here, on plain vectors, and is the user's to see.
    state = method.step(Oracle(piece.problem), np.ones(n), np.ones(m), None)
    if not (isinstance(state, tuple | list) and len(state) == 3):
        raise TypeError("step must return x, y and memory")
    if (np.shape(state[0]), np.shape(state[1])) != ((n,), (m,)):
        raise ValueError("step must return x and y in the shapes that it was given")
    around, oracle = family_of(method).surroundings, _WatchedOracle(piece.problem)
    before = around.snapshot()
    try:
        for _ in range(2):
            state = method.step(oracle, *state)
        if around.snapshot() != before:
            return Behaviour.UNREPEATABLE
        if oracle.was_asked or not all(np.ndim(leaf) == 1 for leaf in leaves(state)):
            return Behaviour.KEEPS_COUNT
        matrices = probe(piece, method, first=True), probe(piece, method)
        # From 0 only the noise moves a run, so that even the tiniest step shows.
        runs = [(scale, scale, STEPS_PER_SCALE) for scale in SCALES] + [(1.0, 1.0, LONG_RUN)]
        runs += [(0.0, scale, STEPS_PER_SCALE) for scale in SCALES[[0, -1]]]
        linear = all(_follows(oracle, method, *matrices, *run) for run in runs)
    except MISFITS:
        linear = False
    return Behaviour.LINEAR if linear and not oracle.was_asked else Behaviour.NOT_LINEAR


def _follows(
    oracle: Oracle, method: Method, first: LinearStep, later: LinearStep, far: float, loud: float, steps: int
) -> bool:
    """Whether a real run, from so far out and with noise so loud, does what the matrices say."""
    random, size = np.random.default_rng(0), first.size
    state = far * random.standard_normal(size)
    x, y = np.split(state.copy(), [oracle.problem.sizes[0]])
    memory, forms = None, []
    for index in range(steps):
        step = later if index else first
        A, B = step.A[0, 0], step.B[0, 0]
        noise = loud * random.standard_normal(B.shape[1])
        expected, magnitude = A @ state + B @ noise, abs(A) @ abs(state) + abs(B) @ abs(noise)
        if magnitude.max() > OVERFLOW:
            break
        # z has a tolerance of its own, or memory in large units would excuse any error in it.
        tolerance = np.full(len(A), magnitude.max())
        tolerance[:size] = max(magnitude[:size].max(), abs(state[:size]).max())
        oracle.noise = reader(noise)
        x, y, memory = method.step(oracle, x, y, memory)
        state = np.concatenate(leaves((x, y, memory)))
        forms.append(form(memory))
        if forms[-1] != forms[0] or not (abs(state - expected) <= 1e-10 * tolerance).all():
            return False
    return True

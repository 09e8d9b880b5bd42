"""Decide whether a user's step is linear and time-invariant, as exact ρ and J require."""

import numpy as np

from ..core.method import Method
from ..core.oracle import Oracle
from ..core.status import OVERFLOW
from ..games.linear import LinearProblem, Piece
from .probing import LinearStep, is_built_in, leaves, pieces, probe_all_memory, reader

# Unit vectors would miss clipping at 10, or a dead zone at 1e-6.
SCALES = 10.0 ** np.array([-60, -12, -6, -3, -1, 0, 1, 3, 6, 12, 60])
STEPS_PER_SCALE = 3
LONG_RUN = 24
GRID_SAMPLES = 3


def is_linear(game: LinearProblem, method: Method) -> bool:
    """Whether real runs, at many scales, do what the probed matrices say. A grid is sampled."""
    if is_built_in(method):
        return True
    last = int(np.prod(method.grid_shape)) - 1
    points = {round(point) for point in np.linspace(0, last, GRID_SAMPLES)}
    with np.errstate(all="ignore"):
        return all(_holds(pieces(game, method)[0].one(0), method.select(point)) for point in points)


def _holds(piece: Piece, method: Method) -> bool:
    n, m = piece.problem.sizes
    # A mistake in the step surfaces here, on plain vectors, and is the user's to see.
    state = method.step(Oracle(piece.problem), np.ones(n), np.ones(m), None)
    if not (isinstance(state, tuple | list) and len(state) == 3):
        raise TypeError("step must return x, y and memory")
    if (np.shape(state[0]), np.shape(state[1])) != ((n,), (m,)):
        raise ValueError("step must return x and y in the shapes that it was given")
    if not all(isinstance(leaf, np.ndarray) and leaf.ndim == 1 for leaf in leaves(state)):
        return False  # a counter or a norm in the memory
    try:
        matrices = probe_all_memory(piece, method, first=True), probe_all_memory(piece, method)
        runs = [(scale, STEPS_PER_SCALE) for scale in SCALES] + [(1.0, LONG_RUN)]
        return all(_follows(piece, method, *matrices, scale, steps) for scale, steps in runs)
    except (TypeError, ValueError, IndexError, ZeroDivisionError):
        return False  # its memory changes shape, or it divides by its input


def _follows(
    piece: Piece, method: Method, first: LinearStep, later: LinearStep, scale: float, steps: int
) -> bool:
    random = np.random.default_rng(0)
    state = scale * random.standard_normal(first.size)
    x, y = np.split(state.copy(), [piece.problem.sizes[0]])
    memory, oracle = None, Oracle(piece.problem)
    for index in range(steps):
        step = later if index else first
        A, B = step.A[0, 0], step.B[0, 0]
        noise = scale * random.standard_normal(B.shape[1])
        expected, magnitude = A @ state + B @ noise, abs(A) @ abs(state) + abs(B) @ abs(noise)
        if magnitude.max() > OVERFLOW:
            break
        oracle.noise = reader(noise)
        x, y, memory = method.step(oracle, x, y, memory)
        oracle.gradients = 2.0 ** (index + 1)  # runs a schedule that reads this count far ahead
        state = np.concatenate(leaves((x, y, memory)))
        if not (abs(state - expected) <= 1e-10 * magnitude.max()).all():
            return False
    return True

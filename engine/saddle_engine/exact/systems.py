"""A linear method on a game, as the independent linear systems that decide its distance to a saddle."""

from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from ..core.method import Method, Parameter
from ..games.linear import Piece, ScalarGames
from .probing import LinearStep, probe
from .proof import Family, family_of, is_proved
from .reduction import without_hidden_modes
from .stationary import eigenvalues

# Couplings and curvatures in general position, and with each left out.
COUPLINGS, CURVATURES = np.array([[0.83], [0.83], [0.0]]), np.array([[0.37], [0.0], [0.37]])


def first_step(piece: Piece, method: Method) -> LinearStep:
    """From the start, in the piece's basis, to the state after one step."""
    return _turned(piece, probe(piece, method, first=True))


def later_step(piece: Piece, method: Method) -> LinearStep:
    """Every step after the first, without the modes that have no say in the distance."""
    step = _turned(piece, probe(piece, method))
    if step.A.shape[-1] == step.size or (piece.axes is None and hides_nothing(method, piece.problem.sizes)):
        return step
    first = first_step(piece, method)
    if first.A.shape[-2] != step.A.shape[-2]:
        raise ValueError(f"method {method.name} must keep its memory in one shape")
    return replace(step, A=without_hidden_modes(first, step))


def _turned(piece: Piece, step: LinearStep) -> LinearStep:
    """With z in the piece's own axes. Its place along the saddles is then so much more memory."""
    if piece.axes is None:
        return step
    turn = np.eye(step.A.shape[-2])
    turn[: step.size, : step.size] = piece.axes
    columns = step.A.shape[-1]
    with np.errstate(all="ignore"):
        A, B = turn @ step.A @ turn[:columns, :columns].T, turn @ step.B
    return LinearStep(A, B, step.size - piece.along_saddles, step.gradients)


def hides_nothing(method: Method, sizes: tuple[int, int]) -> bool:
    """Looking for hidden modes costs far more than ρ and J, so a family that has none is spared it."""
    n, m = sizes
    scalar = max(n, m) == 1 or is_proved(method, (n, m))
    return scalar and _family_hides_nothing(family_of(method), (min(n, 1), min(m, 1)))


@lru_cache(256)
def _family_hides_nothing(family: Family, sizes: tuple[int, int]) -> bool:
    """A mode is hidden at all values, or where a term drops out: at 0, at 1 or at the end of a range."""
    declared = {name: family.example.unwrapped.declarations()[name] for name in family.example.settings}
    corners = np.array(list(product(*map(_telling_values, declared.values()))))
    games = ScalarGames(COUPLINGS, (CURVATURES, CURVATURES), sizes)
    piece = Piece(games, len(COUPLINGS), lambda: np.empty(0))
    try:
        method = family.example.replace(**dict(zip(declared, corners.T, strict=True)))
        first, later = probe(piece, method, first=True), probe(piece, method)
        reduced = without_hidden_modes(first, later)
    except (ArithmeticError, TypeError, ValueError, IndexError):
        return False  # the step does not take every value
    changed = (reduced != later.A).any(axis=(-2, -1))
    before, after = (np.sort(abs(eigenvalues(A[changed]))) for A in (later.A, reduced))
    return bool((abs(before - after) < 1e-6).all())


def _telling_values(declared: Parameter) -> list[float]:
    low, high = declared.low, declared.high
    if declared.log:
        return sorted({low**0.37 * high**0.63, min(max(1, low), high)})
    return sorted({low, high, 0.37 * low + 0.63 * high, *(each for each in (0, 1) if low < each < high)})

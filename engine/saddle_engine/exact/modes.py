"""ρ and J of a method that only combines values of F = Mz, from the eigenvalues of M.

Along an eigenvector, such a method runs as it would on one complex number with F = λz. So a single
eigenproblem serves all of its settings, even on a game that singular values do not split.
"""

from collections.abc import Iterator
from itertools import count
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.status import MARGIN
from ..games.linear import LinearProblem, Piece, ScalarGames
from ..games.spectrum import Spectrum
from .probing import LinearStep, probe
from .proof import is_proved
from .systems import hides_nothing
from .trees import leaves

MOST_CANCELLATION = 1e4
"""J² is a sum over pairs of modes. Nearly parallel ones give large terms that cancel, and digits are lost."""
ENTRIES_PER_CHUNK = 2**14


def splits_by_modes(game: LinearProblem, method: Method) -> bool:
    """At every point of the method's grid."""
    proved = is_proved(method, game.sizes) and is_proved(method, (1, 0))
    return proved and _combines_values_of_field(method) and hides_nothing(method, (1, 0))


def modal_step(eigenvalues: np.ndarray, method: Method) -> LinearStep:
    """Complex, with a copy for each eigenvalue."""
    games = ScalarGames(0.0, (eigenvalues[:, None], 0.0), (1, 0))
    return probe(Piece(games, len(eigenvalues), lambda: np.empty(0)), method)


def by_modes(spectrum: Spectrum, step: LinearStep, with_variance: bool) -> tuple[Array, Array]:
    """ρ and J² at each point of the grid. J² is NaN where rounding would spoil it.

    ρ needs no such care: it rests on eigenvalues alone, which are as well conditioned as those of A.
    """
    with np.errstate(all="ignore"):
        radius = np.nan_to_num(_radii(step.A).max(axis=0), nan=np.inf, posinf=np.inf)
        variance = np.full(len(radius), np.inf)
        if with_variance and (stable := radius < 1 - MARGIN).any():
            poles, residues = _partial_fractions(step.A[:, stable], step.B[:, stable])
            variance[stable] = _variance(spectrum, poles, residues)
    return radius, variance


def _radii(A: np.ndarray) -> Array:
    if A.shape[-1] == 1:
        return abs(A[..., 0, 0])
    if A.shape[-1] == 2:
        (a, b), (c, d) = A.transpose(2, 3, 0, 1)
        centre, half_gap = (a + d) / 2, np.sqrt((a - d) ** 2 / 4 + b * c)
        return np.maximum(abs(centre + half_gap), abs(centre - half_gap))
    finite = np.isfinite(A).all(axis=(-2, -1))
    return np.where(finite, abs(np.linalg.eigvals(np.where(finite[..., None, None], A, 0))).max(-1), np.inf)


def _partial_fractions(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Poles and residues, grid points first. A draw moves z by Σ residue·poleᵏ after k more steps."""
    A, B = A.swapaxes(0, 1), B.swapaxes(0, 1)
    if A.shape[-1] == 1:
        return A[..., 0], B
    poles, vectors = np.linalg.eig(A)
    defective = ~(abs(np.linalg.det(vectors)) > 1e-100)
    vectors[defective] = np.eye(A.shape[-1])
    residues = vectors[..., 0, :, None] * np.linalg.solve(vectors, B)
    residues[defective] = np.nan
    return poles, residues


def _variance(spectrum: Spectrum, poles: np.ndarray, residues: np.ndarray) -> Array:
    """Σ overlap·rᵢr̄ⱼ/(1 − pᵢp̄ⱼ) over all pairs of poles."""
    points, _, order = poles.shape
    overlaps = spectrum.overlaps.repeat(order, axis=0).repeat(order, axis=1)
    partners = [np.concatenate([each.conj(), each[:, spectrum.paired]], axis=1) for each in (poles, residues)]
    rows, columns = overlaps.shape
    poles, other_poles = poles.reshape(points, rows, 1), partners[0].reshape(points, 1, columns)
    residues, other_residues = residues.reshape(points, rows, -1), partners[1].reshape(points, columns, -1)

    total, chunk = np.empty(points), 1 + ENTRIES_PER_CHUNK // overlaps.size
    for part in (slice(first, first + chunk) for first in range(0, points, chunk)):
        terms = poles[part] * other_poles[part]
        np.divide(overlaps, np.subtract(1, terms, out=terms), out=terms)
        total[part] = (residues[part] * (terms @ other_residues[part])).real.sum(axis=(1, 2))
    alone = (abs(residues) ** 2 / (1 - abs(poles) ** 2)).sum(axis=-1) @ overlaps.diagonal().real
    return np.where(alone <= MOST_CANCELLATION * total, total, np.nan)


def _combines_values_of_field(method: Method) -> bool:
    """Whether a linear step asks for both halves of F at the same points, and does the same with each.

    It is told arbitrary values of F that are equal in x and y. Then x and y must stay equal, for as many
    steps as it takes anything in the memory to show.
    """
    shape = (1, 2, *(1,) * len(method.grid_shape))
    asked: tuple[list[Array], list[Array]] = ([], [])
    pairs, answers = [], (_arbitrary(shape), _arbitrary(shape))

    def field(block: int, x: Array, y: Array) -> Array:
        pairs.append((x, y))
        asked[block].append(x)
        return next(answers[block])

    def resolvent(x: Array, y: Array, primal: Any, dual: Any) -> tuple[Array, Array]:
        return x - primal * field(0, x, y), y - dual * field(1, x, y)

    oracle: Any = SimpleNamespace(
        grad_x=lambda x, y: field(0, x, y),
        grad_y=lambda x, y: -field(1, x, y),
        resolvent=resolvent,
        project_x=np.asarray,
        project_y=np.asarray,
        problem=SimpleNamespace(encode=np.asarray, decode=np.asarray),
    )
    start = np.array([0.0, 1.0]).reshape(shape)  # from 0, even the tiniest step shows
    with np.errstate(all="ignore"):
        try:
            states = [method.step(oracle, start, start, None)]
            for _ in leaves(states[0]):
                states.append(method.step(oracle, *states[-1]))
        except AttributeError:  # it takes f, g or Φ by itself
            return False
        if len(asked[0]) != len(asked[1]):
            return False
        pairs += [*zip(*asked, strict=True), *(state[:2] for state in states)]
        both = np.empty((2, len(pairs), 1, 2, *method.grid_shape))
        for index, pair in enumerate(pairs):
            both[0, index], both[1, index] = pair
        return bool((abs(both[0] - both[1]) <= 1e-14 * abs(both[0]).max(axis=0)).all())


def _arbitrary(shape: tuple[int, ...]) -> Iterator[Array]:
    """Numbers that follow no linear recurrence."""
    return (np.full(shape, np.sin(index**2.5)) for index in count(1))

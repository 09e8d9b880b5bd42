"""Quadratic games, and how they split into independent pieces."""

from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array
from .linear import LinearProblem, Piece, ScalarGames, apply

EPSILON = np.finfo(float).eps
TRUSTED_SQUARE = 1e-8
"""An eigenvalue of KᵀK this small, beside the largest, has lost half its digits."""


class QuadraticGame(LinearProblem):
    """L = μx/2·|x|² + ½xᵀPx + yᵀKx − ½yᵀQy − μy/2·|y|², with a saddle at 0.

    `coupling` is K, a number or an m×n matrix; x then has n coordinates and y has m.
    `curvature` is μ or (μx, μy). P and Q are optional, symmetric and positive semidefinite.
    If there are more saddles, every distance is to the nearest. If every point is one, it is from 0.
    """

    def __init__(
        self,
        coupling: ArrayLike = 1.0,
        curvature: ArrayLike = 0.0,
        *,
        P: ArrayLike | None = None,
        Q: ArrayLike | None = None,
    ) -> None:
        K = finite_array("coupling", coupling)
        if K.ndim not in (0, 2) or not K.size:
            raise ValueError(f"coupling must be a number or an m×n matrix, not of shape {K.shape}")
        mu = finite_array("curvature", curvature, minimum=0)
        if mu.shape not in ((), (2,)):
            raise ValueError(f"curvature must be a number or a pair (μx, μy), not of shape {mu.shape}")
        self.coupling = np.atleast_2d(K)
        self.curvature = (float(mu.flat[0]), float(mu.flat[-1]))
        self.sizes = (self.coupling.shape[1], self.coupling.shape[0])
        self.P = _semidefinite("P", P, self.sizes[0])
        self.Q = _semidefinite("Q", Q, self.sizes[1])

    def __repr__(self) -> str:
        coupling = self.coupling.item() if self.coupling.size == 1 else "<{}×{}>".format(*self.coupling.shape)
        return f"QuadraticGame(coupling={coupling}, curvature={self.curvature})"

    def parameter_columns(self) -> dict[str, float]:
        mu_x, mu_y = self.curvature
        coupling = {"coupling": self.coupling.item()} if self.coupling.size == 1 else {}
        return coupling | {"curvature": mu_x} | ({} if mu_x == mu_y else {"dual_curvature": mu_y})

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        gradient = apply(self.coupling.T, y)
        return gradient if self.P is None else gradient + apply(self.P, x)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        gradient = apply(self.coupling, x)
        return gradient if self.Q is None else gradient - apply(self.Q, y)

    @cached_property
    def singular_values(self) -> Array:
        """Of K, largest first. Those that are only rounding are 0."""
        scale = np.abs(self.coupling).max()
        if self.coupling.size == 1 or scale == 0:
            return np.full(min(self.sizes), scale)
        K = self.coupling / scale
        squares = np.linalg.eigvalsh(K @ K.T if len(K) < K.shape[1] else K.T @ K)[::-1]  # half an SVD's cost
        if squares[-1] > TRUSTED_SQUARE * squares[0]:
            return scale * np.sqrt(squares)
        return scale * _without_rounding(np.linalg.svd(K, compute_uv=False), K)

    @cached_property
    def smoothness(self) -> float:
        extra = [np.linalg.eigvalsh(matrix)[-1] for matrix in (self.P, self.Q) if matrix is not None]
        return float(self.singular_values[0] + max(self.curvature) + max(extra, default=0))

    @property
    def only_rotates(self) -> bool:
        return not any(self.curvature) and self.P is None and self.Q is None

    @cached_property
    def saddle_dimension(self) -> int:
        if all(self.curvature):
            return 0
        if self.P is None and self.Q is None:
            rank = int(np.count_nonzero(self.singular_values))
            return sum(size - rank for size, mu in zip(self.sizes, self.curvature, strict=True) if not mu)
        return sum(len(along) for _, along in self._blocks)

    @cached_property
    def saddle_axes(self) -> Array | None:
        if self.saddle_dimension in (0, sum(self.sizes)):
            return None
        (across_x, along_x), (across_y, along_y) = self._blocks
        return np.vstack([*self._in_z(across_x, across_y), *self._in_z(along_x, along_y)])

    @cached_property
    def _blocks(self) -> list[list[Array]]:
        """For x and for y: the directions that some gradient depends on, and those that none does."""
        K, found = self.coupling, []
        for matrices, mu, size in zip(((K, self.P), (K.T, self.Q)), self.curvature, self.sizes, strict=True):
            terms = [each / np.abs(each).max() for each in matrices if each is not None and each.any()]
            if mu or not terms:
                found.append(np.split(np.eye(size), [size if mu else 0]))
            else:
                _, values, axes = np.linalg.svd(stacked := np.vstack(terms))
                found.append(np.split(axes, [np.count_nonzero(_without_rounding(values, stacked))]))
        return found

    def split(self) -> list[Piece]:
        if self.P is not None or self.Q is not None or self.coupling.size == 1:
            return self.whole()
        counted = [bool(mu) or not self.smoothness for mu in self.curvature]
        paired = min(self.sizes) if all(counted) else max(1, int(np.count_nonzero(self.singular_values)))
        games = ScalarGames(self.singular_values[:paired, None], self.curvature)
        if all(counted) or self.singular_values[0]:
            pieces = [Piece(games, paired, lambda: np.stack([rows[:paired] for rows in self._axes], axis=1))]
        else:  # nothing is coupled, but one pair stays together so that its gradients are counted as usual
            axes = np.eye(2) if counted[0] else np.eye(2)[::-1]
            pieces = [Piece(games, 1, lambda: (axes @ [rows[0] for rows in self._axes])[None], axes, 1)]
        for block, sizes in enumerate([(1, 0), (0, 1)]):
            if counted[block] and (copies := self.sizes[block] - paired):
                basis = partial(self._uncoupled_axes, block, paired)
                pieces.append(Piece(ScalarGames(0.0, self.curvature, sizes), copies, basis))
        return pieces

    def _uncoupled_axes(self, block: int, paired: int) -> Array:
        return self._axes[block][paired:, None]

    @cached_property
    def _axes(self) -> tuple[Array, Array]:
        """K's singular vectors in x and in y, as rows as long as z."""
        left, _, right = np.linalg.svd(self.coupling)
        return self._in_z(right, left.T)

    def _in_z(self, in_x: Array, in_y: Array) -> tuple[Array, Array]:
        n, m = self.sizes
        return np.hstack([in_x, np.zeros((len(in_x), m))]), np.hstack([np.zeros((len(in_y), n)), in_y])


def _without_rounding(singular_values: Array, matrix: Array) -> Array:
    return singular_values * (singular_values > 4 * max(matrix.shape) * EPSILON * singular_values[0])


def _semidefinite(name: str, value: ArrayLike | None, size: int) -> Array | None:
    if value is None:
        return None
    matrix = np.atleast_2d(finite_array(name, value))
    if matrix.shape != (size, size):
        shape = "×".join(map(str, matrix.shape))
        raise ValueError(f"{name} must be {size}×{size} to fit the coupling, not {shape}")
    tolerance = 1e-10 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > tolerance:
        raise ValueError(f"{name} must be symmetric")
    if (lowest := np.linalg.eigvalsh(matrix)[0]) < -tolerance:
        raise ValueError(f"{name} must be positive semidefinite, but it has the eigenvalue {lowest:.3g}")
    return (matrix + matrix.T) / 2 if matrix.any() else None

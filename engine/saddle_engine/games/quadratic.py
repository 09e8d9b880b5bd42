"""Quadratic games, and how they split into independent pieces."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array
from .linear import LinearProblem, Piece, ScalarGames


class QuadraticGame(LinearProblem):
    """L = μx/2·|x|² + ½xᵀPx + yᵀKx − ½yᵀQy − μy/2·|y|², with its saddle at 0.

    `coupling` is K, a number or an m×n matrix; x then has n coordinates and y has m.
    `curvature` is μ or (μx, μy). P and Q are optional, symmetric and positive semidefinite.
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

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        gradient = _apply(self.coupling.T, y)
        return gradient if self.P is None else gradient + _apply(self.P, x)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        gradient = _apply(self.coupling, x)
        return gradient if self.Q is None else gradient - _apply(self.Q, y)

    @cached_property
    def singular_values(self) -> Array:
        """Of K, largest first."""
        scale = np.abs(self.coupling).max()
        if self.coupling.size == 1 or scale == 0:
            return np.full(min(self.sizes), scale)
        # Half the cost of an SVD. It is exact in the squares, and ρ and J depend on those alone.
        K = self.coupling / scale
        squares = np.linalg.eigvalsh(K @ K.T if len(K) < K.shape[1] else K.T @ K)
        return scale * np.sqrt(np.maximum(squares[::-1], 0))

    @cached_property
    def smoothness(self) -> float:
        extra = [np.linalg.eigvalsh(matrix)[-1] for matrix in (self.P, self.Q) if matrix is not None]
        return float(self.singular_values[0] + max(self.curvature) + max(extra, default=0))

    def split(self) -> list[Piece]:
        if self.P is not None or self.Q is not None:
            return self.whole()
        n, m = self.sizes
        paired = min(n, m)
        games = ScalarGames(self.singular_values[:, None], self.curvature)
        pieces = [Piece(games, paired, lambda: np.stack([rows[:paired] for rows in self._axes], axis=1))]
        if n != m:
            uncoupled = ScalarGames(0.0, self.curvature, (1, 0) if n > m else (0, 1))
            pieces.append(Piece(uncoupled, abs(n - m), lambda: self._axes[m > n][paired:, None]))
        return pieces

    @cached_property
    def _axes(self) -> tuple[Array, Array]:
        """K's singular vectors in x and in y, as rows as long as z."""
        left, _, right = np.linalg.svd(self.coupling)
        n, m = self.sizes
        return np.hstack([right, np.zeros((n, m))]), np.hstack([np.zeros((m, n)), left.T])


def _apply(matrix: Array, vectors: Array) -> Array:
    if matrix.size == 1:
        return matrix.item() * vectors
    return matrix @ vectors if vectors.ndim <= 2 else np.tensordot(matrix, vectors, 1)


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

"""Zero-sum games given by a table of payoffs."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array
from ..core.method import Method
from ..core.oracle import Problem
from .simplex import best_strategies, onto_simplex

LARGEST_PAYOFF = 1e100
NEVER = -1e200
"""The logarithm of a probability of 0. No step moves it, and unlike −∞ it can be subtracted from itself."""
TEXTBOOK_NAMES = {
    "euclidean": {
        "gda": "Projected GDA",
        "extragradient": "Projected extragradient",
        "alternating": "Projected alternating GDA",
        "optimistic": "Projected optimistic GDA",
    },
    "entropy": {
        "gda": "Multiplicative weights",
        "extragradient": "Mirror-prox",
        "alternating": "Alternating multiplicative weights",
        "optimistic": "Optimistic multiplicative weights",
    },
}


class MatrixGame(Problem):
    """L = yᵀKx over mixed strategies. The row player y receives the payoff, and the column player x pays it.

    In the "euclidean" geometry a step is projected on the simplex. In the "entropy" geometry the same step
    moves log x and log y, with the gradient taken at their softmax.
    """

    GEOMETRIES = tuple(TEXTBOOK_NAMES)
    MOST_STRATEGIES = 60
    curvature = (0.0, 0.0)

    def __init__(self, payoffs: ArrayLike, geometry: str = "euclidean") -> None:
        K = finite_array("payoffs", payoffs)
        if K.ndim != 2 or not K.size:
            raise ValueError(f"payoffs must be a matrix, not of shape {K.shape}")
        if max(K.shape) > (most := self.MOST_STRATEGIES):
            raise ValueError(f"payoffs must be at most {most}×{most}, not {K.shape[0]}×{K.shape[1]}")
        if abs(K).max() > LARGEST_PAYOFF:
            raise ValueError(f"payoffs must be at most {LARGEST_PAYOFF:g} in size")
        if geometry not in self.GEOMETRIES:
            raise ValueError(f"geometry must be {' or '.join(self.GEOMETRIES)}, not {geometry!r}")
        self.payoffs, self.geometry, self.sizes = K, geometry, (K.shape[1], K.shape[0])
        self._in_logarithms = geometry == "entropy"

    def __repr__(self) -> str:
        return "MatrixGame(<{}×{}>, geometry={!r})".format(*self.payoffs.shape, self.geometry)

    @cached_property
    def equilibrium(self) -> tuple[Array, Array]:
        """x and y. A degenerate game has others too."""
        return best_strategies(self.payoffs)

    @property
    def value(self) -> float:
        x, y = self.equilibrium
        return float(y @ self.payoffs @ x)

    def gap(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The duality gap, maxᵢ(Kx)ᵢ − minⱼ(Kᵀy)ⱼ. Probabilities lie along the first axis of x and y."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        if (x.shape[:1] + y.shape[:1]) != self.sizes:
            raise ValueError("x and y must have {} and {} probabilities".format(*self.sizes))
        K = self.payoffs - self.payoffs.mean()  # the gap is the same, and fewer digits cancel
        return np.maximum(_apply(K, x).max(axis=0) - _apply(K.T, y).min(axis=0), 0)

    def name_of(self, method: Method | type[Method]) -> str:
        """What textbooks call the method in this geometry."""
        return TEXTBOOK_NAMES[self.geometry].get(method.key, method.name)

    def distance(self, path: Array) -> Array:
        """The duality gap, which is 0 at every equilibrium."""
        return self.gap(*np.split(path.T, self.sizes[:1])).T

    def starting_point(self, start: ArrayLike | None) -> Array:
        """Uniform by default."""
        blocks = np.split(super().starting_point(start), self.sizes[:1])
        for name, block in zip("xy", blocks, strict=True):
            if start is not None and (block.min() < 0 or abs(block.sum() - 1) > 0.011):
                raise ValueError(f"start must be probabilities: those of {name} at least 0, adding up to 1")
        return np.concatenate([block / block.sum() for block in blocks])

    def encode(self, block: Array) -> Array:
        if not self._in_logarithms:
            return block
        return np.log(block, out=np.full(block.shape, NEVER), where=block != 0)

    def decode(self, block: Array) -> Array:
        if not self._in_logarithms:
            return block
        weights = np.exp(block - np.maximum.reduce(block))
        return weights / np.add.reduce(weights)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return _apply(self.payoffs.T, self.decode(y))

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return _apply(self.payoffs, self.decode(x))

    def project_x(self, x: Array) -> Array:
        return x - np.maximum.reduce(x) if self._in_logarithms else onto_simplex(x)

    def project_y(self, y: Array) -> Array:
        return self.project_x(y)

    def f_grad(self, x: Array) -> Any:
        return 0.0  # quicker than multiplying by a curvature of 0

    def g_grad(self, y: Array) -> Any:
        return 0.0


def _apply(matrix: Array, vectors: Array) -> Array:
    return matrix @ vectors if vectors.ndim <= 2 else np.tensordot(matrix, vectors, 1)

"""Linear problems, and the independent pieces that they split into."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.oracle import Oracle, Problem
from .spectrum import Spectrum


@dataclass(frozen=True)
class Piece:
    """`copies` independent problems of one size, stacked along the last axis but one of x and y."""

    problem: Problem
    copies: int
    basis: Callable[[], Array]
    """Shape (copies, size of a copy, size of z): the orthonormal rows that pick each copy out of z."""
    axes: Array | None = None
    """For a copy with many saddles: the rotation from the problem's coordinates to those of `basis`."""
    along_saddles: int = 0
    """How many of those axes, the last ones, lead from saddle to saddle and add nothing to the distance."""

    def one(self, index: int) -> "Piece":
        """A single copy, in a form that steps plain vectors."""
        if not isinstance(games := self.problem, ScalarGames):
            return self
        stacked = (games.coupling, *games.curvature)
        coupling, mu_x, mu_y = (np.broadcast_to(value, (self.copies, 1))[index, 0] for value in stacked)
        return Piece(ScalarGames(coupling, (mu_x, mu_y), games.sizes), 1, lambda: self.basis()[[index]])


@dataclass(frozen=True)
class ScalarGames(Problem):
    """A stack of scalar games or, where a size is 0, of directions that nothing is coupled to."""

    coupling: Any
    curvature: tuple[Any, Any]
    sizes: tuple[int, int] = (1, 1)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.coupling * y if all(self.sizes) else np.zeros_like(x)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.coupling * x if all(self.sizes) else np.zeros_like(y)

    def resolvent(self, x: Array, y: Array, stepsize: Any, dual_stepsize: Any) -> tuple[Array, Array]:
        if not all(self.sizes):
            return self.prox_f(x, stepsize), self.prox_g(y, dual_stepsize)
        matrix = (self.curvature[0], self.coupling), (-self.coupling, self.curvature[1])
        return _pair_resolvent(matrix, x, y, stepsize, dual_stepsize)


def apply(matrix: Array, vectors: Array) -> Array:
    """To vectors that lie along the first axis."""
    if matrix.size == 1:
        return matrix.item() * vectors
    if vectors.ndim <= 2:
        return matrix @ vectors
    return (matrix @ vectors.reshape(len(vectors), -1)).reshape(len(matrix), *vectors.shape[1:])


def _pair_resolvent(matrix: Any, x: Array, y: Array, primal: Any, dual: Any) -> tuple[Array, Array]:
    """Cramer's rule for (I + ηM)z⁺ = z, with a 2×2 M."""
    (xx, xy), (yx, yy) = matrix
    a, b, c, d = 1 + primal * xx, primal * xy, dual * yx, 1 + dual * yy
    determinant = a * d - b * c
    return (d * x - b * y) / determinant, (a * y - c * x) / determinant


class LinearProblem(Problem):
    """A problem with linear gradients and a solution at 0: the kind that has an exact ρ and J."""

    _last_inverse: tuple[Any, Any] = (None, None)

    @property
    @abstractmethod
    def smoothness(self) -> float:
        """The size of the gradients' Lipschitz constant. Useful stepsizes scale with its inverse."""

    @property
    def only_rotates(self) -> bool:
        """Whether it has no curvature of any kind."""
        return False

    @property
    def saddle_dimension(self) -> int:
        """Of the set of saddles: 0 if there is only one, and the size of z if every point is one."""
        return 0

    @property
    def saddle_axes(self) -> Array | None:
        """A rotation of z whose last rows span the saddles. None if distance is measured from 0."""
        return None

    @cached_property
    def field_matrix(self) -> Array:
        """The M of F = Mz."""
        oracle, units = Oracle(self), np.split(np.eye(sum(self.sizes)), self.sizes[:1])
        return np.vstack([oracle.grad_x(*units), -oracle.grad_y(*units)])

    def spectrum(self, *, with_vectors: bool) -> Spectrum:
        """Of M, as it acts on the offset from the nearest saddle."""
        if with_vectors not in self._spectra:
            matrix = self.offset(self.offset(self.field_matrix).T).T
            self._spectra[with_vectors] = Spectrum(matrix, with_vectors=with_vectors)
        return self._spectra[with_vectors]

    @cached_property
    def _spectra(self) -> dict[bool, Spectrum]:
        return {}

    @cached_property
    def noise_limit(self) -> float:
        """|M⁻¹|_F. As n grows, no method ends nearer than σ/√n times this after n gradients (Cramér-Rao)."""
        with np.errstate(all="ignore"):
            return float(np.hypot.reduce(np.linalg.pinv(self.field_matrix).ravel()))

    def resolvent(self, x: Array, y: Array, stepsize: Any, dual_stepsize: Any) -> tuple[Array, Array]:
        if self.sizes == (1, 1):
            return _pair_resolvent(self.field_matrix, x, y, stepsize, dual_stepsize)
        if np.ndim(stepsize) == np.ndim(dual_stepsize) == 0:  # a run asks for the same inverse at every step
            stepsizes, inverse = self._last_inverse
            if stepsizes != (stepsize, dual_stepsize):
                inverse = self._inverse(stepsize, dual_stepsize)
                self._last_inverse = (float(stepsize), float(dual_stepsize)), inverse
        else:
            inverse = self._inverse(stepsize, dual_stepsize)
        if x.shape[1:] != y.shape[1:]:
            runs = np.broadcast_shapes(x.shape[1:], y.shape[1:])
            x, y = (np.broadcast_to(block, (len(block), *runs)) for block in (x, y))
        z = np.concatenate([x, y])
        z = apply(inverse, z) if inverse.ndim == 2 else np.einsum("...ij,j...->i...", inverse, z)
        return z[: len(x)], z[len(x) :]

    def _inverse(self, stepsize: Any, dual_stepsize: Any) -> Array:
        stepsizes = np.repeat(np.stack(np.broadcast_arrays(stepsize, dual_stepsize), -1), self.sizes, -1)
        return np.linalg.inv(np.eye(sum(self.sizes)) + stepsizes[..., None] * self.field_matrix)

    def offset(self, z: Array) -> Array:
        """From the nearest saddle, in orthonormal coordinates along the first axis."""
        axes = self.saddle_axes
        return z if axes is None else np.tensordot(axes[: -self.saddle_dimension], z, 1)

    def whole(self) -> list[Piece]:
        if (axes := self.saddle_axes) is None:
            return [Piece(self, 1, lambda: np.eye(sum(self.sizes))[None])]
        return [Piece(self, 1, lambda: axes[None], axes, self.saddle_dimension)]

    def split(self) -> list[Piece]:
        """The smallest independent pieces, as seen by a method that treats all coordinates alike."""
        return self.whole()

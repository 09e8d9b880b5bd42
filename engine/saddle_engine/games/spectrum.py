"""The eigenvalues of a game's matrix M, and how far its eigenvectors are from orthogonal."""

from functools import cached_property

import numpy as np

from ..core.arguments import Array


class Spectrum:
    """M is real, so of each conjugate pair only the upper value is listed."""

    def __init__(self, matrix: Array, *, with_vectors: bool) -> None:
        """The vectors double the cost, and only `overlaps` needs them."""
        if with_vectors:
            values, vectors = np.linalg.eig(matrix)
            self._vectors = vectors[:, values.imag >= 0]
        else:
            values = np.linalg.eigvals(matrix)
        self.values = values[values.imag >= 0].astype(complex)
        self.paired = self.values.imag > 0

    @cached_property
    def overlaps(self) -> np.ndarray:
        """(V⁻¹V⁻ᴴ)ᵢⱼ(VᴴV)ⱼᵢ: how alike two modes' noises are, times how alike their directions are.

        The columns go on to the lower values, and a paired row counts twice, for its conjugate too.
        All are NaN if the eigenvectors do not span the space.
        """
        listed, vectors = len(self.values), np.hstack([self._vectors, self._vectors[:, self.paired].conj()])
        try:
            duals = np.linalg.inv(vectors)
        except np.linalg.LinAlgError:
            return np.full((listed, len(vectors)), np.nan, complex)
        with np.errstate(all="ignore"):
            noises, directions = duals[:listed] @ duals.conj().T, self._vectors.T @ vectors.conj()
            return (1 + 0j + self.paired[:, None]) * noises * directions

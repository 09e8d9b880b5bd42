"""A matrix's powers, by doubling."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.arguments import Array


def finite(A: Array) -> Array:
    """An overflowed product must still take 0 to 0."""
    return A if math.isfinite(np.vdot(A, A)) else np.nan_to_num(A)


def squarings(A: Array, count: int) -> Iterator[tuple[int, Array]]:
    """(k, Aᵏ) for the powers of two below `count`."""
    reach = 1
    while reach < count:
        yield reach, (A := finite(A @ A if reach > 1 else A))
        reach *= 2


def orbit(A: Array, vectors: Array, count: int) -> Array:
    """Aᵏ·vectors for k < count. Stacks (..., d, d) and (..., d, c) give (..., d, count, c)."""
    columns = vectors.shape[-1]
    images = np.empty((*vectors.shape[:-1], count * columns))
    images[..., :columns] = vectors
    for reach, power in squarings(A, count):
        new = images[..., reach * columns : 2 * reach * columns]
        new[...] = power @ images[..., : new.shape[-1]]
    return images.reshape(*vectors.shape[:-1], count, columns)

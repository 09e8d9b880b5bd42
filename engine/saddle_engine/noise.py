"""Seeded gradient noise of unit variance."""

import zlib
from collections.abc import Callable

import numpy as np

from .arguments import Array
from .method import Method

Draw = Callable[[tuple[int, ...]], Array]


def stream(seed: int, method: Method) -> np.random.Generator:
    """Each method has a stream of its own, so adding one to a race changes no other's run."""
    # SFC64 is NumPy's fastest generator, and drawing is most of an ensemble's cost.
    return np.random.Generator(np.random.SFC64([seed, zlib.crc32(method.key.encode())]))


def sampler(seed: int, method: Method) -> Draw:
    return stream(seed, method).standard_normal

"""Seeded gradient noise of unit variance."""

import math
import zlib
from collections.abc import Callable
from functools import partial

import numpy as np

from .arguments import Array
from .method import Method

Draw = Callable[[tuple[int, ...]], Array]

DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, tuple[int, ...]], Array]] = {
    "gaussian": lambda random, shape: random.standard_normal(shape),
    "sign": lambda random, shape: np.copysign(1.0, random.random(shape) - 0.5),
    "heavy": lambda random, shape: random.standard_t(3, shape) / math.sqrt(3),
}
"""Gaussian; ±1; and Student's t with 3 degrees of freedom, the fewest that leave it a variance."""


def require_distribution(name: str) -> None:
    if not isinstance(name, str) or name not in DISTRIBUTIONS:
        raise ValueError(f"distribution must be one of {', '.join(DISTRIBUTIONS)}, not {name!r}")


def stream(seed: int, method: Method) -> np.random.Generator:
    """Each method has a stream of its own, so adding one to a race changes no other's run."""
    # SFC64 is NumPy's fastest generator, and drawing is most of an ensemble's cost.
    return np.random.Generator(np.random.SFC64([seed, zlib.crc32(method.key.encode())]))


def sampler(seed: int, method: Method, distribution: str = "gaussian") -> Draw:
    require_distribution(distribution)
    return partial(DISTRIBUTIONS[distribution], stream(seed, method))

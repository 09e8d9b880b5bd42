"""Small data sets with two features. Each makes one point visible."""

from typing import NamedTuple

import numpy as np

from ..core.arguments import whole_number
from .data import Dataset

FITTED_ROWS = 200
HELD_OUT_ROWS = 4000


class Cluster(NamedTuple):
    share: float
    label: int
    centre: tuple[float, float]
    spread: tuple[float, float]
    """Like the centre, along the rising diagonal and then across it."""


EXAMPLES = {
    "imbalanced": (Cluster(0.95, -1, (0, 0), (0.3, 1.2)), Cluster(0.05, 1, (1.2, 0), (0.2, 1))),
    "outliers": (
        Cluster(0.5, -1, (-1.4, 0), (0.6, 0.9)),
        Cluster(0.47, 1, (1.4, 0), (0.6, 0.9)),
        Cluster(0.03, 1, (-5, 3), (0.4, 0.4)),
    ),
    # A narrow gap parts the classes perfectly, and a wide one parts nine rows in ten.
    "fragile": tuple(
        Cluster(share, label, (side * label, 0.35 * label), (0.25, 0.06))
        for label in (-1, 1)
        for share, side in ((0.45, 1), (0.05, -1))
    ),
}


def example(name: str, *, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Rows to fit, and many more from the same clusters to test on."""
    if name not in EXAMPLES:
        raise ValueError(f"name must be one of {', '.join(EXAMPLES)}, not {name!r}")
    random = np.random.default_rng(whole_number("seed", seed))
    diagonals = np.array([[1, 1], [-1, 1]]) / np.sqrt(2)

    def draw(count: int, like: Dataset | None = None) -> Dataset:
        members = [each for each in EXAMPLES[name] for _ in range(round(each.share * count))]
        _, labels, centres, spreads = zip(*members, strict=True)
        return Dataset.standardised(random.normal(centres, spreads) @ diagonals, labels, like=like)

    fitted = draw(FITTED_ROWS)
    return fitted, draw(HELD_OUT_ROWS, fitted)

"""Files for the Learning lab and `fit`."""

from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parent / "files"


def wide_csv():
    """Arcene's size: 100 rows of 10,000 whole numbers, and a label. The first feature gives it away."""
    random = np.random.default_rng(0)
    labels = np.resize([1, -1], 100)
    shared = random.normal(size=(100, 5)) @ random.normal(size=(5, 10_000))
    features = np.maximum(0, 50 + 20 * shared + 40 * random.normal(size=shared.shape)).astype(int)
    features[:, 0] = 500 + 400 * labels
    return "".join(",".join(map(str, row)) + "\n" for row in np.column_stack([features, labels]).tolist())

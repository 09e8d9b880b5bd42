"""A search's measurements, kept so that none is made twice."""

import numpy as np

from ..core.arguments import Array
from ..core.work import Work
from .landscape import Landscape, Trials

DECIMALS = 13
"""A finer line has the ends and the middle of the last one, but for rounding."""


class Logbook:
    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self._known: dict[tuple[float, ...], list[float]] = {}

    def measure(self, position: Array) -> Work[Trials]:
        shape, size = position.shape[:-1], position.shape[-1]
        flat = position.reshape(np.prod(shape), size)
        keys = list(map(tuple, flat.round(DECIMALS).tolist()))
        new = {key: row for row, key in enumerate(keys) if key not in self._known}
        found = yield from self.landscape.measure(flat[list(new.values())])
        self._known.update(zip(new, np.column_stack(found).tolist(), strict=True))
        rows = np.array([self._known[key] for key in keys]).reshape(*shape, size + 2)
        return Trials(rows[..., :size], rows[..., size], rows[..., size + 1])

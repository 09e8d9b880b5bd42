"""What to keep in view when some runs diverge and others reach 0."""

from collections.abc import Iterable

import numpy as np

from saddle_engine import Array
from saddle_playground.framework.frame import decades

from .axes import Axis

DEEPEST = 1e-14
"""Of the start. Further down there is only rounding, or more of the same straight line."""
LEEWAY = 10
"""A diverging curve is followed until it is so many times as high as any start."""


def escapes(sizes: Array, start: float) -> bool:
    """Whether a curve has overflowed, or is well past the start and still growing."""
    earlier, later = np.array_split(np.nan_to_num(sizes, nan=0, posinf=np.inf), 2)
    highest = later.max(initial=0)
    return bool(np.isinf(highest) or highest > max(2 * start, 1.5 * earlier.max()))


def log_axis(name: str, label: str, curves: Iterable[Array]) -> Axis:
    """Whole decades round the curves, less the far end of those that escape."""
    drawn = [curve for curve in curves if _positive(curve).size]
    if not drawn:
        return Axis(name, label, 0.1, 10, log=True)
    start = max(_positive(curve)[0] for curve in drawn)
    tops = [min(_positive(each).max(), LEEWAY * start if escapes(each, start) else np.inf) for each in drawn]
    least = max(min(_positive(curve).min() for curve in drawn), DEEPEST * start)
    return Axis(name, label, *decades(least, 1.05 * max(tops)), log=True)


def resting(values: Array, axis: Axis) -> Array:
    """An exact 0 has no place on a log axis, so it rests on the bottom edge."""
    return np.where(values <= 0, axis.low, values)


def _positive(values: Array) -> Array:
    return values[(values > 0) & np.isfinite(values)]

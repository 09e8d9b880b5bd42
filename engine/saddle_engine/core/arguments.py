"""Checks of the arguments that users pass. Every error names the argument."""

import reprlib
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def finite_array(name: str, value: Any, *, minimum: float | None = None, positive: bool = False) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be real numbers, not {reprlib.repr(value)}")
    array = array.astype(float)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    if positive and (array <= 0).any():
        raise ValueError(f"{name} must be positive, not {array.min():g}")
    if minimum is not None and (array < minimum).any():
        raise ValueError(f"{name} must be at least {minimum:g}, not {array.min():g}")
    return array


def finite_number(name: str, value: Any, *, minimum: float | None = None, positive: bool = False) -> float:
    array = finite_array(name, value, minimum=minimum, positive=positive)
    if array.ndim:
        raise ValueError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def whole_number(name: str, value: Any, *, minimum: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")
    return int(value)


def require_instance(name: str, value: Any, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be something like {example}, not {reprlib.repr(value)}")

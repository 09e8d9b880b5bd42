"""The textbook's upper bounds on f − min f, for the methods and functions that meet their assumptions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, whole_number
from ..methods.steps import GDA
from .first_order import Nesterov, textbook
from .functions import Function


@dataclass(frozen=True, eq=False)
class Bound:
    kind: str
    """Either "1/k" or "linear"."""
    error: Array
    """At the start and after each step."""


def bounds(function: Function, method: object, *, start: ArrayLike, steps: int = 300) -> list[Bound]:
    """All need a convex f, exact gradients and α ≤ 1/L. With e = f − min f and d = |x₀ − x*|:

    Gradient descent has eₖ ≤ d²/(2αk) and, if m > 0, eₖ ≤ (1 − αm)ᵏe₀.
    Nesterov, with the textbook momentum for its α, has eₖ ≤ (1 − √(αm))ᵏ(e₀ + md²/2).
    """
    x, k = function.checked_start(start), np.arange(whole_number("steps", steps) + 1)
    m = function.convexity
    if m is None or not isinstance(method, GDA | Nesterov) or method.stepsize > 1 / function.smoothness:
        return []
    alpha, error = method.stepsize, function.value(x) - function.minimum
    squared_distance = np.square(x - function.minimiser).sum()
    shrink = min(alpha * m, 1)
    if isinstance(method, GDA):
        sublinear = Bound("1/k", np.append(np.inf, squared_distance / (2 * alpha * k[1:])))
        return [sublinear, Bound("linear", error * (1 - shrink) ** k)] if m else [sublinear]
    if m and math.isclose(method.momentum, textbook(Nesterov, function, stepsize=alpha).momentum):
        return [Bound("linear", (error + m * squared_distance / 2) * (1 - math.sqrt(shrink)) ** k)]
    return []

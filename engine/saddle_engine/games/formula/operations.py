"""Every operation that a formula can hold. Each takes NumPy's numbers or arrays, and none raises."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Operation:
    compute: Callable[..., Any]
    slopes: Callable[..., tuple[Any, ...]]
    """Given the result and the arguments, as nodes of a graph: its derivative in each argument."""
    arguments: int = 1
    partial: bool = False
    """Undefined for some arguments."""
    rough: bool = False
    """It can make a kink."""


def _log_slope(u: Any) -> Any:
    """1/u, but undefined wherever the logarithm is, so that no run goes on outside the domain."""
    inside = np.sign(u) + 1
    return inside / (inside * u)


def _larger(first: Any, second: Any) -> tuple[Any, Any]:
    side = (first - second).then("sign")
    return (1 + side) / 2, (1 - side) / 2


FUNCTIONS = {
    "exp": Operation(np.exp, lambda f, u: (f,)),
    "log": Operation(np.log, lambda f, u: (u.then("log slope"),), partial=True),
    "log2": Operation(np.log2, lambda f, u: (u.then("log slope") / math.log(2),), partial=True),
    "log10": Operation(np.log10, lambda f, u: (u.then("log slope") / math.log(10),), partial=True),
    "sqrt": Operation(np.sqrt, lambda f, u: (0.5 / f,), partial=True, rough=True),
    "cbrt": Operation(np.cbrt, lambda f, u: (f**-2 / 3,), rough=True),
    "sin": Operation(np.sin, lambda f, u: (u.then("cos"),)),
    "cos": Operation(np.cos, lambda f, u: (-u.then("sin"),)),
    "tan": Operation(np.tan, lambda f, u: (1 + f**2,)),
    "cot": Operation(lambda u: 1 / np.tan(u), lambda f, u: (-1 - f**2,), partial=True),
    "sec": Operation(lambda u: 1 / np.cos(u), lambda f, u: (f * u.then("tan"),)),
    "csc": Operation(lambda u: 1 / np.sin(u), lambda f, u: (-f * u.then("cot"),), partial=True),
    "asin": Operation(np.arcsin, lambda f, u: (1 / (1 - u**2).then("sqrt"),), partial=True),
    "acos": Operation(np.arccos, lambda f, u: (-1 / (1 - u**2).then("sqrt"),), partial=True),
    "atan": Operation(np.arctan, lambda f, u: (1 / (1 + u**2),)),
    "sinh": Operation(np.sinh, lambda f, u: (u.then("cosh"),)),
    "cosh": Operation(np.cosh, lambda f, u: (u.then("sinh"),)),
    # 1 − tanh² would round to 0 from 19 on, and every point there would pass for an equilibrium.
    "tanh": Operation(np.tanh, lambda f, u: (4 * (2 * u).then("sigmoid") * (-2 * u).then("sigmoid"),)),
    "asinh": Operation(np.arcsinh, lambda f, u: (1 / f.then("cosh"),)),
    "acosh": Operation(np.arccosh, lambda f, u: (1 / f.then("sinh"),), partial=True),
    "atanh": Operation(np.arctanh, lambda f, u: (f.then("cosh") ** 2,), partial=True),
    "sigmoid": Operation(lambda u: 1 / (1 + np.exp(-u)), lambda f, u: (f * (-u).then("sigmoid"),)),
    "softplus": Operation(lambda u: np.logaddexp(0, u), lambda f, u: (u.then("sigmoid"),)),
    "abs": Operation(operator.abs, lambda f, u: (u.then("sign"),), rough=True),
    "sign": Operation(np.sign, lambda f, u: (0,), rough=True),
    "relu": Operation(lambda u: np.maximum(u, 0), lambda f, u: _larger(u, 0)[:1], rough=True),
    "max": Operation(np.maximum, lambda f, u, v: _larger(u, v), arguments=2, rough=True),
    "min": Operation(np.minimum, lambda f, u, v: _larger(v, u), arguments=2, rough=True),
}
"""Those that can be typed by name."""

OPERATIONS = FUNCTIONS | {
    "+": Operation(operator.add, lambda f, u, v: (1, 1), arguments=2),
    "-": Operation(operator.sub, lambda f, u, v: (1, -1), arguments=2),
    "*": Operation(operator.mul, lambda f, u, v: (v, u), arguments=2),
    "/": Operation(operator.truediv, lambda f, u, v: (1 / v, -f / v), arguments=2, partial=True),
    "^": Operation(operator.pow, lambda f, u, v: (v * u ** (v - 1), f * u.then("log")), arguments=2),
    "negative": Operation(operator.neg, lambda f, u: (-1,)),
    "log slope": Operation(_log_slope, lambda f, u: (-(f**2),)),
}

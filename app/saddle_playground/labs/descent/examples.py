"""The functions and methods on offer, and how a state sets them up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

import saddle_engine as se
from saddle_engine import descent
from saddle_playground.framework.styles import GREY, Style

if TYPE_CHECKING:
    from .state import DescentState  # whose fields are declared from the examples


@dataclass(frozen=True, kw_only=True)
class Example:
    label: str
    formula: str
    """In the plane."""
    make: Callable[["DescentState"], descent.Function]
    start: tuple[float, float]
    tolerance: float = 1e-5
    reach: float
    """Half the width of the view."""


# One object per function, since it keeps its minimiser and is the key of other caches.
@lru_cache(64)
def _made(kind: Callable[..., descent.Function], /, *arguments: Any, **options: Any) -> descent.Function:
    return kind(*arguments, **options)


EXAMPLES = {
    "quadratic": Example(
        label="Quadratic",
        formula="the bowl ½(κx² + y²)",
        make=lambda s: _made(descent.Quadratic.conditioned, condition=s.condition, dimension=s.dimension),
        start=(10, -10),
        tolerance=0.1,
        reach=12,
    ),
    "rosenbrock": Example(
        label="Rosenbrock",
        formula="Rosenbrock's curved valley, 100(y − x²)² + (1 − x)²",
        make=lambda s: _made(descent.Rosenbrock, dimension=s.dimension),
        start=(-1.2, 1),
        reach=2,
    ),
    "logistic": Example(
        label="Logistic loss",
        formula="a logistic loss, which flattens until only its ridge curves it",
        make=lambda s: _made(descent.Logistic, ridge=s.ridge, dimension=s.dimension),
        start=(-6, -2),
        reach=12,
    ),
    "minima": Example(
        label="Several minima",
        formula="a quartic with two wells along each axis, one of them deeper",
        make=lambda s: _made(descent.StyblinskiTang, dimension=s.dimension),
        start=(4.4, -0.4),
        reach=5,
    ),
    "formula": Example(
        label="Typed formula",
        formula="your own f",
        make=lambda s: _made(descent.FormulaFunction, s.formula, **dict(s.letters)),
        start=(2, 1),
        reach=3,
    ),
}

FIXED_STEP: dict[str, Any] = {
    kind.key: kind for kind in (descent.GradientDescent, descent.HeavyBall, descent.Nesterov)
}
SEARCHING: dict[str, Callable[["DescentState"], descent.Minimiser]] = {
    "line-search": lambda _: descent.LineSearch(),
    "newton": lambda state: descent.Newton(safeguard=state.safeguard),
    "cg": lambda _: descent.ConjugateGradient(),
    "lbfgs": lambda _: descent.LBFGS(),
    "compass": lambda _: descent.CompassSearch(),
}
STYLES = {
    "gradient": Style.numbered(descent.GradientDescent.name, 0, descent.GradientDescent.summary),
    "line-search": Style.numbered(
        descent.LineSearch.name, 4, "Goes nearly to the lowest point along each gradient."
    ),
    "heavy-ball": Style.numbered(descent.HeavyBall.name, 3, descent.HeavyBall.summary),
    "nesterov": Style.numbered(descent.Nesterov.name, 2, descent.Nesterov.summary),
    "newton": Style.numbered(
        descent.Newton.name, 1, "Steps to the bottom of the bowl that has f's slope and curvature."
    ),
    "cg": Style.numbered(
        descent.ConjugateGradient.name, 5, "Searches along directions that do not undo each other."
    ),
    "lbfgs": Style.numbered(
        descent.LBFGS.name, 7, "Newton's step, with a curvature guessed from the last gradients."
    ),
    "compass": Style(
        descent.CompassSearch.name, GREY, "circle", "Tries a step along each axis, and needs no gradient."
    ),
}
WITH_JUMPS = Style.numbered(
    descent.Projective.name, 6, "The same method, with jumps to the bottom of a fitted parabola."
)


def function_of(state: "DescentState") -> descent.Function:
    return EXAMPLES[state.function].make(state)


def start_of(state: "DescentState") -> np.ndarray:
    """In more dimensions the two coordinates repeat."""
    usual = EXAMPLES[state.function].start
    given = (state.x0, state.y0)
    return (
        np.resize([u if g is None else g for g, u in zip(given, usual, strict=True)], state.dimension) + 0.0
    )


def tolerance_of(state: "DescentState") -> float:
    return EXAMPLES[state.function].tolerance if state.tolerance is None else state.tolerance


def playing(state: "DescentState") -> list[str]:
    """The chosen methods, and the accelerated one to compare its jumps with."""
    return [key for key in STYLES if key in state.methods or key == state.accelerate]


def method_of(key: str, state: "DescentState") -> se.Method | descent.Minimiser:
    return SEARCHING[key](state) if key in SEARCHING else fixed_step_method(key, state)


def fixed_step_method(key: str, state: "DescentState") -> Any:
    method = descent.textbook(FIXED_STEP[key], function_of(state), stepsize=state.stepsize)
    if state.momentum is None or "momentum" not in method.settings:
        return method
    return method.replace(momentum=state.momentum)

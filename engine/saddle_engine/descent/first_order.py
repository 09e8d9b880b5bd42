"""The methods with a fixed stepsize. They keep the step contract with an empty y, so ρ and J are exact."""

import math
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from ..core.arguments import Array
from ..core.method import STEPSIZE, Method, Step, Value, parameter
from ..core.oracle import Oracle
from ..methods.steps import GDA
from .functions import Function, Quadratic

USUAL_MOMENTUM = 0.9
ALPHA: dict[str, Any] = asdict(STEPSIZE) | {"low": 1e-4, "symbol": "α"}


@dataclass(frozen=True, kw_only=True)
class GradientDescent(GDA):
    """x⁺ = x − α∇f(x), which is GDA with nothing to ascend."""

    name = "Gradient descent"
    key = "gradient"
    summary = "Steps straight downhill, by a fixed multiple of the gradient."
    stepsize: Value = parameter(**ALPHA)


@dataclass(frozen=True, kw_only=True)
class HeavyBall(Method):
    """x⁺ = x − α∇f(x) + β(x − x⁻), from rest."""

    name = "Heavy ball"
    key = "heavy-ball"
    summary = "Gradient descent that also keeps a share of its last move."
    treats_coordinates_alike = True
    stepsize: Value = parameter(**ALPHA)
    momentum: Value = parameter(
        USUAL_MOMENTUM, low=0, high=1, minimum=0, symbol="β", help="The share of the last move that is kept."
    )

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        if len(y):
            raise ValueError(f"method {self.name} only minimises, so the problem must have no y")
        coasted = x if memory is None else x + self.momentum * memory
        moved = oracle.project_x(coasted - self.stepsize * oracle.grad_x(self._lookout(x, coasted), y))
        return moved, y, moved - x

    def _lookout(self, x: Array, coasted: Array) -> Array:
        """Where the gradient is taken."""
        return x


@dataclass(frozen=True, kw_only=True)
class Nesterov(HeavyBall):
    """Heavy ball with the gradient taken at x + β(x − x⁻)."""

    summary = "Heavy ball that takes its gradient where it is about to be."

    def _lookout(self, x: Array, coasted: Array) -> Array:
        return coasted


M = TypeVar("M", GradientDescent, HeavyBall, Nesterov)


def textbook(kind: type[M], function: Function, *, stepsize: float | None = None) -> M:
    """The method with the parameters that theory suggests for the function's L and m.

    On a quadratic, gradient descent and heavy ball get their fastest ones. Otherwise α = 1/L.
    Given a stepsize, the momentum is the one that suits it.
    """
    L, m = function.smoothness, function.convexity
    if stepsize is None:
        stepsize = 1 / L
        if m and isinstance(function, Quadratic) and kind is not Nesterov:
            stepsize = 4 / (math.sqrt(L) + math.sqrt(m)) ** 2 if kind is HeavyBall else 2 / (L + m)
    method = kind(stepsize=stepsize)
    if not m or not isinstance(method, HeavyBall):
        return method
    root = min(math.sqrt(stepsize * m), 1)
    return method.replace(momentum=(1 - root) / (1 + root) if kind is Nesterov else (1 - root) ** 2)

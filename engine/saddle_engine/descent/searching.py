"""The methods that choose their own steps."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arguments import Array, finite_number, whole_number
from ..core.numerics import cholesky, cholesky_solve
from ..core.status import Status
from ..core.work import Progress, Work
from .minimiser import Meter, Minimiser, Point, Stalled
from .wolfe import wolfe_search

ROUNDING = 1e-14
"""A relative change of f that is smaller than this cannot be told from rounding."""


def _unit_step(point: Point) -> float:
    """The stepsize that moves a distance of 1, for a first try when nothing is known."""
    return 1 / (float(np.linalg.norm(point.gradient)) or 1)


@dataclass(frozen=True)
class LineSearch(Minimiser):
    """Gradient descent that goes nearly to the lowest point along each gradient."""

    name = "Line search"

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        guess = memory or _unit_step(point)
        length, point = wolfe_search(meter, point, -guess * point.gradient, slope_left=0.1)
        return point, guess * length


@dataclass(frozen=True, kw_only=True)
class Newton(Minimiser):
    """x⁺ = x − H⁻¹∇f(x), by Cholesky.

    The safeguard adds a multiple of I to an H that is not positive definite, and searches along the step.
    Without it every step is whole, and such an H ends the run.
    """

    safeguard: bool = True

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        move = -cholesky_solve(self._factor(meter.hessian(point.x)), point.gradient)
        if self.safeguard and -move @ point.gradient > ROUNDING * abs(point.value):
            return wolfe_search(meter, point, move, slope_left=0.9)[1], None
        return meter.at(point.x + move), None

    def _factor(self, hessian: Array) -> Array:
        diagonal, shift = hessian.diagonal().copy(), 0.0
        while np.isfinite(shift):
            with suppress(np.linalg.LinAlgError):
                return cholesky(hessian)
            if not self.safeguard:
                break
            shift = max(4 * shift, -2 * diagonal.min(), 1e-3 * np.abs(hessian).max() or 1)
            hessian = hessian.copy()
            np.fill_diagonal(hessian, diagonal + shift)
        raise Stalled(Status.NOT_POSITIVE_DEFINITE)


@dataclass(frozen=True)
class ConjugateGradient(Minimiser):
    """Polak and Ribière's: search along d⁺ = −g⁺ + βd, where g is ∇f and β = max(0, g⁺·(g⁺ − g)/|g|²).

    The search is nearly exact, as finishing a quadratic in n steps requires. The method starts afresh
    from −g after a jump, and if d⁺ points uphill.
    """

    name = "Conjugate gradient"

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        gradient = point.gradient
        direction, guess = -gradient, _unit_step(point)
        if memory and memory[0] is point:
            _, before, last_direction = memory
            beta = max(0, gradient @ (gradient - before.gradient) / (before.gradient @ before.gradient))
            if (bent := direction + beta * last_direction) @ gradient < 0:
                direction = bent
            # The bottom of a parabola that falls as far as the last step did, within twice its length.
            reach = np.linalg.norm(point.x - before.x) / np.linalg.norm(direction)
            guess = 2 * min((point.value - before.value) / (direction @ gradient), reach)
        _, following = wolfe_search(meter, point, guess * direction, slope_left=1e-3)
        return following, (following, point, direction)


@dataclass(frozen=True, kw_only=True)
class LBFGS(Minimiser):
    """Newton's step, with an estimate H of the inverse Hessian. It starts afresh after a jump.

    Each of the last `history` steps s changed the gradient by some y. H begins as (s·y/y·y)I for the latest,
    and each pair in turn makes it (I − syᵀ/s·y)H(I − ysᵀ/s·y) + ssᵀ/s·y, so that Hy = s.
    """

    name = "L-BFGS"

    history: int = 10

    def __post_init__(self) -> None:
        whole_number("history", self.history, minimum=1)

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        pairs = memory[1] if memory and memory[0] is point else []
        move = -self._times_estimate(pairs, point.gradient) if pairs else -_unit_step(point) * point.gradient
        _, following = wolfe_search(meter, point, move, slope_left=0.9)
        s, y = following.x - point.x, following.gradient - point.gradient
        if (sy := s @ y) > 0:  # as the Wolfe conditions ensure, but for rounding
            pairs = [*pairs, (s, y, sy)][-self.history :]
        return following, (following, pairs)

    @staticmethod
    def _times_estimate(pairs: list[tuple[Array, Array, float]], gradient: Array) -> Array:
        """H·∇f by two loops, without forming H."""
        vector, shares = gradient.copy(), []
        for s, y, sy in reversed(pairs):
            shares.append(s.dot(vector) / sy)
            vector -= shares[-1] * y
        _, y, sy = pairs[-1]
        vector *= sy / y.dot(y)
        for s, y, sy in pairs:
            vector += (shares.pop() - y.dot(vector) / sy) * s
        return vector


def lowest_point(function: Any, start: Array, *, tolerance: float, steps: int) -> Work[Array]:
    """By L-BFGS, until no entry of the gradient exceeds `tolerance` or f is flat to rounding.

    `function` needs only `value` and `gradient`.
    """
    meter, method = Meter(function, start), LBFGS()
    point, memory = meter.latest, None
    with suppress(Stalled):
        for _ in range(steps):
            if np.abs(point.gradient).max() <= tolerance:
                break
            point, memory = method.step(meter, point, memory)
            yield Progress("Minimising")
    return point.x


@dataclass(frozen=True, kw_only=True)
class CompassSearch(Minimiser):
    """Needs no gradient. A step tries both ways along each axis in turn, and keeps every move that helps.

    It halves its stride whenever a whole round finds nothing.
    """

    name = "Compass search"

    stride: float = 0.3

    def __post_init__(self) -> None:
        finite_number("stride", self.stride, positive=True)

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        best, stride = point, memory or self.stride
        if (point.x + stride == point.x).all():
            raise Stalled(Status.NO_LOWER_POINT)
        for axis in range(len(point.x)):
            for move in (stride, -stride):
                x = best.x.copy()
                x[axis] += move
                if (trial := Point(meter, x)).value < best.value:
                    best = trial
                    break
        return best, stride / 2 if best is point else stride

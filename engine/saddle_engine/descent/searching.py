"""The methods that choose their own steps. Line searches, conjugate gradient and L-BFGS are SciPy's."""

import itertools
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ..core.arguments import Array, finite_number, whole_number
from ..core.status import Status
from .minimiser import Meter, Minimiser, Point, Stalled

ROUNDING = 1e-14
"""A relative change of f that is smaller than this cannot be told from rounding."""


def _search(meter: Meter, point: Point, move: Array, slope_left: float) -> tuple[float, Point]:
    """The multiple of `move`, trying 1 first, that meets the strong Wolfe conditions; and where it leads."""
    from scipy.optimize import line_search

    search = partial(line_search, meter.value, meter.gradient, point.x, c2=slope_left, maxiter=60)
    # SciPy gives up after ten halvings, so a move that is far too long is offered again, shorter.
    for scale in (1, 1e-3, 1e-6):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # a failure is a verdict
            length, *_, slope = search(trial := scale * move, point.gradient, point.value)
        if slope is not None:
            return scale * length, meter.at(point.x + length * trial)
    raise Stalled(Status.SEARCH_FAILED)


@dataclass(frozen=True)
class LineSearch(Minimiser):
    """Gradient descent that goes nearly to the lowest point along each gradient."""

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        guess = memory or 1 / float(np.linalg.norm(point.gradient))
        length, point = _search(meter, point, -guess * point.gradient, slope_left=0.1)
        return point, guess * length


@dataclass(frozen=True, kw_only=True)
class Newton(Minimiser):
    """x⁺ = x − H⁻¹∇f(x), by Cholesky.

    The safeguard adds a multiple of I to an H that is not positive definite, and searches along the step.
    Without it every step is whole, and such an H ends the run.
    """

    safeguard: bool = True

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        from scipy.linalg import cho_solve

        move = -cho_solve(self._factor(meter.hessian(point.x)), point.gradient, check_finite=False)
        if self.safeguard and -move @ point.gradient > ROUNDING * abs(point.value):
            return _search(meter, point, move, slope_left=0.9)[1], None
        return meter.at(point.x + move), None

    def _factor(self, hessian: Array) -> Any:
        from scipy.linalg import cho_factor

        diagonal, shift = hessian.diagonal().copy(), 0.0
        while np.isfinite(shift):
            try:
                return cho_factor(hessian, check_finite=False)
            except np.linalg.LinAlgError:
                if not self.safeguard:
                    break
            shift = max(4 * shift, -2 * diagonal.min(), 1e-3 * np.abs(hessian).max() or 1)
            hessian = hessian.copy()
            np.fill_diagonal(hessian, diagonal + shift)
        raise Stalled(Status.NOT_POSITIVE_DEFINITE)


class _FromSciPy(Minimiser):
    """One of `minimize`'s methods, an iterate at a time. It starts afresh after a jump."""

    solver: ClassVar[str]

    @abstractmethod
    def options(self) -> dict[str, Any]: ...

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        iterates = memory[1] if memory and memory[0] is point else self._iterates(meter, point)
        point = next(iterates)
        return point, (point, iterates)

    def _iterates(self, meter: Meter, start: Point) -> Iterator[Point]:
        # SciPy cannot pause, so it runs ahead, further each time. Only what is handed out is charged.
        taken, charged = 0, (0, 0)
        for horizon in (8 * 4**power for power in itertools.count()):
            found, spent = self._run_ahead(meter.function, start, horizon)
            for x, value, counts in found[taken:]:
                charged = _charge(meter, counts, charged)
                point = Point(meter, x)
                point.value = value
                yield point
            if (taken := len(found)) < horizon:
                _charge(meter, spent, charged)
                raise Stalled(Status.SEARCH_FAILED)

    def _run_ahead(self, function: Any, start: Point, horizon: int) -> tuple[list[Any], tuple[int, ...]]:
        from scipy.optimize import minimize

        scout, found = Meter(function, start.x), []
        if "value" in vars(start):
            scout.latest.value = start.value

        def note(intermediate_result: Any) -> None:
            found.append((intermediate_result.x.copy(), float(intermediate_result.fun), scout.counts))

        options = self.options() | {"maxiter": horizon, "gtol": 0}
        minimize(scout.value, start.x, jac=scout.gradient, method=self.solver, callback=note, options=options)
        return found, scout.counts


def _charge(meter: Meter, counts: Any, charged: Any) -> Any:
    meter.values += counts[0] - charged[0]
    meter.gradients += counts[1] - charged[1]
    return counts


@dataclass(frozen=True)
class ConjugateGradient(_FromSciPy):
    """Polak and Ribière's. Its line search is nearly exact, as finishing a quadratic in n steps requires."""

    solver = "CG"

    def options(self) -> dict[str, Any]:
        return {"c1": 1e-4, "c2": 1e-3}


@dataclass(frozen=True, kw_only=True)
class LBFGS(_FromSciPy):
    """Newton's step with a Hessian estimated from the last few changes of the gradient."""

    solver = "L-BFGS-B"
    history: int = 10

    def __post_init__(self) -> None:
        whole_number("history", self.history, minimum=1)

    def options(self) -> dict[str, Any]:
        return {"maxcor": self.history, "ftol": 0, "maxfun": np.inf}


@dataclass(frozen=True, kw_only=True)
class CompassSearch(Minimiser):
    """Needs no gradient. A step tries both ways along each axis in turn, and keeps every move that helps.

    It halves its stride whenever a whole round finds nothing.
    """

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

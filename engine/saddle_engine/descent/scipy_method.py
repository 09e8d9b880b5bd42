"""Projective acceleration as a `method` for `scipy.optimize.minimize`."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array, finite_number, whole_number
from ..core.work import Progress, Work, finish
from .first_order import GradientDescent
from .minimiser import Meter, Point, Stalled
from .projective import Projective
from .searching import LineSearch

# SciPy's own gradient methods use the same numbers.
SUCCESS, OUT_OF_STEPS, SEARCH_FAILED, NOT_FINITE, STOPPED = 0, 1, 2, 3, 99
MESSAGES = {
    SUCCESS: "Optimization terminated successfully.",
    OUT_OF_STEPS: "Maximum number of iterations has been exceeded.",
    SEARCH_FAILED: "The line search failed: the gradient may be wrong, or the tolerance too small.",
    NOT_FINITE: "The function or its gradient is not finite. If the run diverged, lower the stepsize.",
    STOPPED: "`callback` raised `StopIteration`.",
}


def projective_descent(
    fun: Callable[..., Any],
    x0: ArrayLike,
    args: tuple = (),
    *,
    jac: Callable[..., Any] | None = None,
    callback: Callable[..., Any] | None = None,
    bounds: Any = None,
    constraints: Any = (),
    stepsize: float | None = None,
    window: int = 5,
    rank: int = 1,
    maxiter: int | None = None,
    tol: float | None = None,
    gtol: float | None = None,
    disp: bool = False,
    **unknown: Any,
) -> Any:
    """Gradient descent with projective jumps: `minimize(f, x0, jac=grad, method=projective_descent)`.

    Without `stepsize` each step is a line search, and without `jac` gradients are finite differences.
    `window` and `rank` are K and q. It succeeds once no entry of the gradient exceeds `gtol`, or else `tol`,
    or else 1e-5. `maxiter` counts gradient steps, and is 200 per coordinate by default.
    The result also counts the jumps, in `jumps_tried` and `jumps_kept`.
    """
    from scipy.optimize import OptimizeResult, OptimizeWarning

    if bounds is not None:
        raise ValueError("projective_descent cannot handle bounds")
    if constraints:
        raise ValueError("projective_descent cannot handle constraints")
    if ignored := [name for name, value in unknown.items() if value is not None]:
        warnings.warn(f"Unknown solver options: {', '.join(ignored)}", OptimizeWarning, stacklevel=3)
    x = finite_array("x0", x0).ravel()
    maxiter = 200 * len(x) if maxiter is None else whole_number("maxiter", _whole(maxiter))
    name, given = ("tol", tol) if gtol is None else ("gtol", gtol)
    tolerance = 1e-5 if given is None else finite_number(name, given, minimum=0)
    base = LineSearch() if stepsize is None else GradientDescent(stepsize=finite_number("stepsize", stepsize))
    method, report = Projective(base, window=window, rank=rank), _reporter(callback)

    objective = _Objective(fun, jac, args)
    meter = Meter(objective, x)
    point, status, steps, jumps = finish(_descending(method, meter, tolerance, maxiter, report))
    result = OptimizeResult(x=point.x, fun=point.value, jac=point.gradient, nit=steps)
    result.update(nfev=objective.calls, njev=meter.gradients, jumps_tried=len(jumps), jumps_kept=sum(jumps))
    result.update(status=status, success=status == SUCCESS, message=MESSAGES[status])
    if disp:
        print(result)
    return result


def _descending(
    method: Projective, meter: Meter, tolerance: float, maxiter: int, report: Callable[[Point], bool]
) -> Work[tuple[Point, int, int, list[bool]]]:
    """The last point, the status, the steps taken, and whether each jump was kept."""
    point, memory, steps, jumps = meter.latest, None, 0, list[bool]()
    while (status := _status(point, tolerance, steps == maxiter)) is None:
        try:
            following, memory = method.step(meter, point, memory)
        except Stalled:
            return point, SEARCH_FAILED, steps, jumps
        if meter.jumps:  # dropped once counted, since each holds its iterates
            jumps.append(meter.jumps.pop().kept)
        if not np.isfinite(following.value):
            return point, NOT_FINITE, steps, jumps
        point, steps = following, steps + 1
        if not report(point):
            return point, STOPPED, steps, jumps
        yield Progress("Descending", steps / maxiter)
    return point, NOT_FINITE if status == SUCCESS and not np.isfinite(point.value) else status, steps, jumps


def _whole(number: Any) -> Any:
    """SciPy's users write `maxiter=1e4`."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _status(point: Point, tolerance: float, out_of_steps: bool) -> int | None:
    steepest = np.abs(point.gradient).max()
    if not np.isfinite(steepest):
        return NOT_FINITE
    return SUCCESS if steepest <= tolerance else OUT_OF_STEPS if out_of_steps else None


def _reporter(callback: Callable[..., Any] | None) -> Callable[[Point], bool]:
    """Calls back in the form that the parameter's name asks for, and says whether to go on."""
    from scipy.optimize import OptimizeResult

    if callback is None:
        return lambda point: True
    wants_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def report(point: Point) -> bool:
        try:
            if wants_result:
                callback(intermediate_result=OptimizeResult(x=point.x.copy(), fun=point.value))
            else:
                callback(point.x.copy())
        except StopIteration:
            return False
        return True

    return report


class _Objective:
    """The user's callables. They get copies, which they may write over."""

    def __init__(self, fun: Callable[..., Any], jac: Callable[..., Any] | None, args: tuple) -> None:
        self.fun, self.jac, self.args = fun, jac, args
        self.calls = 0

    def value(self, x: Array) -> float:
        self.calls += 1
        value = np.asarray(self.fun(x.copy(), *self.args))
        if value.size != 1:
            raise ValueError(f"fun must return one number, not an array of shape {value.shape}")
        return float(value.item())

    def gradient(self, x: Array) -> Array:
        from scipy.optimize import approx_fprime

        # A fixed difference would be lost to rounding at a large x, and read as a gradient of 0.
        differences = np.sqrt(np.finfo(float).eps) * np.maximum(1, abs(x))
        found = (
            approx_fprime(x, self.value, differences) if self.jac is None else self.jac(x.copy(), *self.args)
        )
        gradient = np.array(found, float).ravel()
        if gradient.shape != x.shape:
            raise ValueError(f"jac must return {len(x)} numbers, not {len(gradient)}")
        return gradient

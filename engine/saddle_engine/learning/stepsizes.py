"""Stepsizes from a problem's own constants, so that nothing has to be tuned by hand."""

import dataclasses
import inspect
import math

from ..core.arguments import finite_number, require_instance
from ..core.method import Method
from ..methods.steps import GDA, SAPD, Extragradient
from .problem import Constants, LearningProblem
from .sapd_plus import SAPDPlus

SMOOTHING = 1e-3
"""SAPD+'s μ̂ on a merely concave problem. The answer is off by about μ̂·|y − y₀|."""
LEAST_COUPLING = 1e-3
"""Any larger number bounds Lyx too, and this one keeps the stepsizes finite."""


def tuned(
    method: Method | type[Method],
    problem: LearningProblem,
    *,
    scale: float = 1.0,
    batch_share: float = 1.0,
    constants: Constants | None = None,
) -> Method:
    """The method, or one of that class, with `scale` times the stepsizes that suit the problem.

    SAPD also gets its momentum, and SAPD+ its γ and μ̂. Other parameters stay as they are.
    A minibatch of `batch_share` of the rows varies as much as a problem 1/√share times as steep.
    """
    if inspect.isclass(method) and issubclass(method, Method):
        method = method.at_defaults()
    require_instance("method", method, Method, "SAPD")
    require_instance("problem", problem, LearningProblem, "DoubleWell()")
    assert isinstance(method, Method)
    scale, known = finite_number("scale", scale, positive=True), constants or problem.constants()
    scale *= math.sqrt(finite_number("batch_share", batch_share, positive=True))
    known = dataclasses.replace(known, lyx=max(known.lyx, LEAST_COUPLING))
    if isinstance(method, SAPDPlus):
        gamma, smoothing = problem.weak_convexity, 0.0 if known.mu_y else SMOOTHING
        stage = dataclasses.replace(known, lxx=known.lxx + gamma, mu_x=known.mu_x + gamma)
        return method.replace(**_for_sapd(stage, scale), weak_convexity=gamma, smoothing=smoothing)
    if isinstance(method, SAPD):
        return method.replace(**_for_sapd(known, scale))
    if "stepsize" not in method.declarations():
        return method
    return method.replace(stepsize=scale * _shared_stepsize(method, known))


def _for_sapd(c: Constants, scale: float) -> dict[str, float]:
    """Any β > 0 meets SAPD's certificate with 1/ηx = Lxx + Lyx²/β and 1/ηy = β + 2Lyy."""
    # This β makes x and y contract equally fast...
    beta = c.lyx * math.sqrt(c.mu_y / c.mu_x) if c.mu_x and c.mu_y else c.lyx
    if c.lxx:
        # ...unless Lxx holds x back anyway, and a quicker y costs it only a quarter of its step.
        beta = min(beta, 3 * c.lyx**2 / c.lxx)
    primal, dual = scale / (c.lxx + c.lyx**2 / beta), scale / (beta + 2 * c.lyy)
    momentum = 1 / (1 + min(primal * c.mu_x, dual * c.mu_y))
    return {"stepsize": primal, "dual_stepsize": dual, "momentum": momentum}


def _shared_stepsize(method: Method, c: Constants) -> float:
    smoothness = max(c.lxx + c.mu_x, c.lyy + c.mu_y) + c.lyx
    if isinstance(method, Extragradient):
        return 0.9 / smoothness
    if isinstance(method, GDA) and c.mu_x + c.mu_y:
        # Nothing but curvature damps GDA's rotation.
        return 0.7 * min(1 / smoothness, (c.mu_x + c.mu_y) / c.lyx**2)
    return 0.5 / smoothness

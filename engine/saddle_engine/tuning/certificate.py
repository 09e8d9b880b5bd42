"""SAPD's certificate (arXiv 2111.12743): a rate that holds on every problem with a game's constants.

The squared distance contracts by q, and so ours by √q, if 1/ηx + μx ≥ 1/(qηx) and `Certificate.matrix` is
positive semidefinite for some α in [0, 1/ηy].
"""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ..core.arguments import Array, finite_number, require_instance
from ..core.method import Value
from ..core.numerics import bisect
from ..games.linear import LinearProblem
from ..games.quadratic import QuadraticGame
from ..methods.steps import SAPD
from .design import OutOfReach, rounded_up

# The explicit parameters meet both conditions with equality, so the test allows for rounding.
SLACK = 1e-14
FULL_LOAD = 1 + 1e-9
ZOOM = np.linspace(0, 1, 65)


@dataclass(frozen=True, eq=False)
class Certificate:
    holds: bool
    rate: float
    """The rate of the distance that was tested, √q."""
    alpha: float
    """The α that suits the matrix best."""
    matrix: Array


@dataclass(frozen=True)
class _Constants:
    mu_x: float
    mu_y: float
    Lyx: float
    Lxx: float
    Lyy: float


def best_certified_rate(game: LinearProblem) -> float:
    """The least rate that the certificate gives any parameters. It is 1 unless μx and μy are positive.

    The explicit parameters reach it, at the β that makes θ₁ = θ₂.
    """
    c = _constants(game)
    if not (c.mu_x and c.mu_y):
        return 1.0

    # 1 − θ₁ and 1 − θ₂, rearranged so that nothing cancels.
    def first(beta: float) -> float:
        if not c.Lyx:
            return c.mu_x / (c.Lxx + c.mu_x)
        part = (c.Lxx + c.mu_x) * math.sqrt(beta * c.mu_y / c.mu_x)
        return 2 * math.sqrt(beta * c.mu_x * c.mu_y) / (part + math.hypot(part, 2 * c.Lyx))

    def second(beta: float) -> float:
        part = (1 - beta) * c.mu_y
        return 2 * part / (part + math.hypot(part, 4 * c.Lyy))

    if not c.Lyy:
        gap = first(1)
    else:
        beta = bisect(lambda b: first(b) <= second(b), 0, 1) if c.Lyx else 0
        gap = min(first(beta), second(beta))
    return min(1.0, math.sqrt(max(0, 1 - gap) + 1e-15))


def certified_sapd(game: QuadraticGame, *, rate: float) -> SAPD:
    """The explicit parameters that guarantee a rate: θ = rate², ηx = (1−θ)/(θμx) and ηy = (1−θ)/(θμy)."""
    rate, best = _checked(rate), best_certified_rate(game)
    if best == 1:
        raise OutOfReach(f"rate {rate:g} cannot be certified: that takes curvature in both x and y")
    if rate < best:
        message = f"rate {rate:g} cannot be certified: the best certifiable rate is {rounded_up(best)}"
        raise OutOfReach(message, best, explicit(game, best))
    return explicit(game, rate)


def explicit(game: LinearProblem, rate: Value) -> SAPD:
    """The formula alone, for one rate or an array of them."""
    theta, (mu_x, mu_y) = rate * rate, game.curvature
    odds = (1 - theta) / theta
    return SAPD(stepsize=odds / mu_x, dual_stepsize=odds / mu_y, momentum=theta)


def certify(game: QuadraticGame, method: SAPD, *, rate: float | None = None) -> Certificate:
    """Test any parameters at a rate or, without one, at the least rate that they pass.

    If they pass at none, the certificate is for the rate at which they come closest.
    """
    c = _constants(game)
    require_instance("method", method, SAPD, "SAPD(stepsize=0.1, momentum=0.9)")
    if method.grid_shape:
        raise ValueError("method must have one value of each parameter, not a grid")
    q = _least_passing(c, method) if rate is None else _checked(rate) ** 2
    load, alpha = _load(c, method, np.float64(q))
    u, (eta_x, eta_y) = method.momentum / q, _stepsizes(method)
    matrix = [
        [1 / eta_y + c.mu_y - 1 / (q * eta_y), (u - 1) * c.Lyx, (u - 1) * c.Lyy, 0],
        [(u - 1) * c.Lyx, 1 / eta_x - c.Lxx, 0, -u * c.Lyx],
        [(u - 1) * c.Lyy, 0, 1 / eta_y - alpha, -u * c.Lyy],
        [0, -u * c.Lyx, -u * c.Lyy, alpha / q],
    ]
    return Certificate(bool(load <= FULL_LOAD and q < 1), math.sqrt(q), float(alpha), np.array(matrix))


def least_load(game: LinearProblem, method: SAPD) -> Array:
    """For a grid of parameters: at most 1 where they are certified at some rate. Good enough to draw."""
    c = _constants(game)
    least = _least_q(c, method) * np.ones(method.grid_shape)
    # One q at a time: all together take 40 MB, which a browser's Python never gives back.
    loads = (_load(c, method, least + share * (1 - least))[0] for share in ZOOM[::2] ** 2)
    return np.where(least < 1, reduce(np.minimum, loads), np.inf)


def _least_passing(c: _Constants, method: SAPD) -> float:
    low, high = float(_least_q(c, method)), 1.0
    for _ in range(8):
        q = low * (1 - ZOOM) + high * ZOOM
        load = _load(c, method, q)[0]
        if passes := (load <= FULL_LOAD).any():
            index = int((load <= FULL_LOAD).argmax())
        else:
            index = int(load.argmin())
        low, high = q[max(index - 1, 0)], q[index if passes else min(index + 1, len(q) - 1)]
    return float(q[index])


def _load(c: _Constants, method: SAPD, q: Any) -> tuple[Array, Array]:
    """A number that is at most 1 just where the test passes at q, and the α that makes it least.

    Schur complements reduce the matrix to (e + f/α)·(p + Lyy²/(1/ηy − α)) ≤ 1, with e, f and p as below.
    """
    eta_x, eta_y = _stepsizes(method)
    with np.errstate(all="ignore"):
        corner = c.mu_y - (1 - q) / (q * eta_y) + SLACK * (1 / eta_y + c.mu_y)
        primal = (1 + SLACK) / eta_x - c.Lxx
        e, f, p = (method.momentum / q - 1) ** 2 / corner, method.momentum**2 / q, c.Lyx**2 / primal
        shared = f * c.Lyy**2 * eta_y
        upper, lower = np.sqrt(e * c.Lyy**2 + shared), np.sqrt(f * p + shared)
        load, alpha = e * p + (upper + lower) ** 2 * eta_y, np.nan_to_num(lower / (upper + lower)) / eta_y
    possible = (corner > 0) & (primal > 0) & (q >= _least_q(c, method) * (1 - SLACK))
    return np.where(possible, load, np.inf), alpha


def _least_q(c: _Constants, method: SAPD) -> Value:
    eta_x, eta_y = _stepsizes(method)
    return 1 / (1 + np.minimum(eta_x * c.mu_x, eta_y * c.mu_y))


def _stepsizes(method: SAPD) -> tuple[Value, Value]:
    return method.stepsize, method.stepsize if method.dual_stepsize is None else method.dual_stepsize


def _checked(rate: float) -> float:
    if (rate := finite_number("rate", rate, positive=True)) >= 1:
        raise ValueError(f"rate must be below 1, not {rate:g}")
    return rate


def _constants(game: LinearProblem) -> _Constants:
    require_instance("game", game, QuadraticGame, "QuadraticGame(coupling=1, curvature=0.1)")
    assert isinstance(game, QuadraticGame)
    Lxx, Lyy = (0.0 if part is None else float(np.linalg.eigvalsh(part)[-1]) for part in (game.P, game.Q))
    return _Constants(*game.curvature, float(game.singular_values[0]), Lxx, Lyy)

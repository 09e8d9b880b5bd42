"""Columns and words that several labs' tables share."""

import math

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.formatting import limit

from .results import ExactRun

EDGE_ERROR = 1e-3
LEVEL_SLOPE, STEEP_SLOPE = 0.1, 3
DUAL_STEPSIZE = se.GDA.declarations()["dual_stepsize"]
COLUMNS = {
    "Rate ρ": "Without noise, the distance shrinks by this factor at each step. Lower is faster.",
    "ρ per gradient": "The same factor per gradient used. Extragradient uses two per iteration, "
    "and proximal point's solve counts as one.",
    "Robustness J": "How much the method amplifies noise. A lower J is better: the run ends up closer.",
    "Floor σJ": "The root-mean-square distance at which a noisy run ends up hovering.",
    "Measured": "This run's root-mean-square distance over its last half.",
    "Usual range": "Where Measured falls for nine draws of the noise in ten.",
    "Expected": "The exact root mean square of Measured, over all draws of the noise.",
    "Verdict": "What becomes of the method with these settings.",
}


def settings(method: se.Method) -> str:
    declared, values = method.unwrapped.declarations(), method.settings
    primal, dual = method.stepsizes_at(0)
    if dual != primal:
        declared, values = declared | {"dual_stepsize": DUAL_STEPSIZE}, values | {"dual_stepsize": dual}
    return ", ".join(f"{declared[name].symbol or name} = {value:.4g}" for name, value in values.items())


def verdict(entry: ExactRun) -> str:
    if entry.remark:
        return f"out of reach: {entry.remark}"
    if entry.varies:
        return f"exact curve {_trend(entry)}"
    if not entry.has_rate:
        return f"{Status.NOT_EXACT}: the step is not linear"
    if entry.analysis.verdict is Status.DIVERGES:
        return _divergence(entry)
    if not entry.converges:
        return "marginal: neither in nor out"
    if not entry.run.noise:
        arrived = entry.run.distance[0, -1] <= 1e-3 * entry.run.distance[0, 0]
        return "converges: no noise, no floor" if arrived else "still converging"
    if entry.settled:
        return "converges: at its floor"
    return (
        "still converging" if entry.run.expected_measured > entry.floor else "converges: rising to its floor"
    )


def _trend(entry: ExactRun) -> str:
    if math.isinf(entry.at_end):
        return "overflows"
    if not entry.at_end:
        return "is at the saddle"
    if math.isnan(entry.slope):
        return "is too short for a slope"
    way = "is nearly level" if abs(entry.slope) < LEVEL_SLOPE else "falls" if entry.slope < 0 else "rises"
    slope = f"{round(entry.slope, 2) + 0:.2f}".replace("-", "−")
    return f"{way} steeply" if abs(entry.slope) > STEEP_SLOPE else f"{way}: slope {slope}"


def _divergence(entry: ExactRun) -> str:
    """With the stable range, if the row's own value lies outside it."""
    sweep = entry.sweep
    if sweep is None:
        return Status.DIVERGES
    if sweep.edge == 0 and sweep.fastest is None:
        return f"diverges at every {sweep.parameter}"
    value, low, high = entry.method.settings[sweep.parameter], sweep.lower_edge, sweep.edge
    # An edge is only as exact as the sweep, so a value that diverges just inside it marks it better.
    if high is not None and value >= high - EDGE_ERROR * abs(high):
        high = min(high, value)
    elif low is not None and value <= low + EDGE_ERROR * abs(low):
        low = max(low, value)
    else:
        return Status.DIVERGES
    symbol = entry.method.unwrapped.parameters()[sweep.parameter].symbol or sweep.parameter
    side = "below" if low is None else "above" if high is None else "from"
    ends = " to ".join(limit(each, value) for each in (low, high) if each is not None)
    return f"diverges: {'marginal' if sweep.fastest is None else 'stable'} {side} {symbol} = {ends}"

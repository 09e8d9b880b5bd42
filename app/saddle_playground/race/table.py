"""The race's table, for the page and the terminal."""

import math

import saddle_engine as se

from ..kit.formatting import NOT_EXACT, number, rate
from ..kit.frame import Table
from .results import Entry, Results
from .state import RaceState

COLUMNS = {
    "Rate ρ": "Without noise, the distance shrinks by this factor per iteration. Lower is faster.",
    "ρ per gradient": "The same factor per gradient used. Extragradient uses two per iteration.",
    "Robustness J": "How much the method amplifies noise. Lower is quieter.",
    "Floor σJ": "The root-mean-square distance at which a noisy run ends up hovering.",
    "Measured": "This run's root-mean-square distance over its last half.",
    "Expected (usual range)": "The exact value for that window, and where nine seeds in ten fall.",
    "Verdict": "",
}


def table(state: RaceState, results: Results) -> Table:
    tuned = state.tuning != "shared"
    run = next(iter(results.values())).run
    return Table(
        "Results",
        ({"Tuned to": "The parameters that this method runs with."} if tuned else {}) | COLUMNS,
        [(entry.style, [settings(entry.method)] * tuned + _cells(entry)) for entry in results.values()],
        note=f"Measured is this one run over steps {run.steps - run.window + 1}–{run.steps}. "
        + (
            "Compare it with Expected: nine seeds in ten fall in the usual range."
            if run.noise
            else "Without noise it is just as expected."
        ),
    )


def settings(method: se.Method) -> str:
    declared = method.declarations()
    values = method.settings.items()
    return ", ".join(f"{declared[name].symbol or name} = {value:.4g}" for name, value in values)


def _cells(entry: Entry) -> list[str]:
    analysis, run = entry.analysis, entry.run
    low, high = run.usual_range
    expected = number(run.expected_measured)
    if entry.exact and number(low) != number(high):
        expected += f" ({number(low)}–{number(high)})" if 1e-3 < low < high < 1e4 else _percentages(entry)
    return [
        rate(analysis.rho),
        rate(analysis.rho_per_gradient),
        number(analysis.J, 4),
        number(entry.floor),
        number(run.measured[0]),
        expected,
        verdict(entry),
    ]


def _percentages(entry: Entry) -> str:
    """Shorter than two more powers of ten."""
    low, high = (100 * abs(end / entry.run.expected_measured - 1) for end in entry.run.usual_range)
    return f" (−{math.ceil(low)}%, +{math.ceil(high)}%)"


def verdict(entry: Entry) -> str:
    if entry.remark:
        return f"out of reach: {entry.remark}"
    if not entry.exact:
        return f"{NOT_EXACT}: the step is not linear"
    if entry.analysis.verdict == "diverges":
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


def _divergence(entry: Entry) -> str:
    sweep = entry.sweep
    if sweep is None or sweep.edge is None:
        return "diverges"
    if not sweep.edge:
        return "diverges" if sweep.fastest else f"diverges at every {sweep.parameter}"
    symbol = entry.method.parameters()[sweep.parameter].symbol or sweep.parameter
    return f"diverges: {'stable' if sweep.fastest else 'marginal'} below {symbol} = {number(sweep.edge)}"

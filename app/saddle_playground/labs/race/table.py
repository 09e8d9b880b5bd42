"""The race's table, for the page and the terminal."""

import math

from saddle_playground.framework.formatting import number, rate
from saddle_playground.framework.frame import Offer, Table
from saddle_playground.labs.shared.games import describe_saddles
from saddle_playground.labs.shared.results import ExactRun, Results
from saddle_playground.labs.shared.state import MOST_STEPS
from saddle_playground.labs.shared.table import COLUMNS, settings, verdict

from .state import RaceState


def table(state: RaceState, results: Results, ghost: Results | None = None) -> Table:
    rows = [*results.values(), *(ghost or {}).values()]
    tuned, run = state.tuning != "shared", rows[0].run
    window = f"steps {run.steps - run.window + 1}–{run.steps}"
    measured = f"This one run's root-mean-square distance to the saddle over {window}."
    return Table(
        "Results",
        ({"Tuned to": "The parameters that this method runs with."} if tuned else {})
        | COLUMNS
        | {"Measured": measured},
        [(entry.style, [settings(entry.method)] * tuned + _cells(entry)) for entry in rows],
        note=describe_saddles(run.game).strip(),
        extra=["Expected", "Usual range" if tuned else "ρ per gradient"],
        key={"Rate ρ": "ρ", "Robustness J": "J"},
    )


def _cells(entry: ExactRun) -> list[str]:
    analysis, run = entry.analysis, entry.run
    low, high = run.usual_range
    usual = number(run.expected_measured)
    if number(low) != number(high):
        usual = f"{number(low)}–{number(high)}" if 1e-3 < low < high < 1e4 else usual + _percentages(entry)
    return [
        rate(analysis.rho),
        rate(analysis.rho_per_gradient),
        number(analysis.J, 4),
        number(entry.floor),
        number(run.measured[0]),
        usual,
        number(run.expected_measured),
        verdict(entry),
    ]


def _percentages(entry: ExactRun) -> str:
    """Shorter than two more powers of ten."""
    low, high = (100 * abs(end / entry.run.expected_measured - 1) for end in entry.run.usual_range)
    return f" (−{math.ceil(low)}%, +{math.ceil(high)}%)"


def patience(state: RaceState, results: Results) -> tuple[str, Offer | None] | None:
    """A caption for a method that is too slow to be seen arriving, and the steps that would show it."""
    slowest = max(results.values(), key=lambda entry: entry.steps_to_arrive)
    if (needed := slowest.steps_to_arrive) <= 1.5 * state.steps:
        return None
    goal = "reach its floor" if slowest.floor else "come a thousand times closer"
    words = (
        f"{slowest.style.label} converges, but slowly: at ρ = {rate(slowest.analysis.rho)} it needs about "
        f"{float(f'{needed:.2g}'):,.0f} steps to {goal}, and this run has {state.steps:,}."
    )
    steps = min(int(float(f"{2 * needed:.1g}")), MOST_STEPS)
    return words, Offer(f"Run {steps:,} steps", {"steps": steps}) if steps > state.steps else None

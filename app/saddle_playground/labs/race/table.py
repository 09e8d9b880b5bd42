"""The race's table, for the page and the terminal."""

import math

from saddle_playground.framework.formatting import number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.labs.shared.games import describe_saddles
from saddle_playground.labs.shared.results import ExactRun, Results
from saddle_playground.labs.shared.table import COLUMNS, settings, verdict

from .state import RaceState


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
        )
        + describe_saddles(run.game),
    )


def _cells(entry: ExactRun) -> list[str]:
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


def _percentages(entry: ExactRun) -> str:
    """Shorter than two more powers of ten."""
    low, high = (100 * abs(end / entry.run.expected_measured - 1) for end in entry.run.usual_range)
    return f" (−{math.ceil(low)}%, +{math.ceil(high)}%)"

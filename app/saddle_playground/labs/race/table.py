"""The race's table, for the page and the terminal."""

import math
from collections import defaultdict

from saddle_playground.framework.formatting import NONE, number, rate
from saddle_playground.framework.frame import Offer, Table
from saddle_playground.labs.shared.games import describe_saddles
from saddle_playground.labs.shared.state import MOST_STEPS
from saddle_playground.labs.shared.table import COLUMNS, settings, verdict

from .results import Racer, Results, Unfinished
from .state import RaceState

STEADY = ("Rate ρ", "ρ per gradient", "Robustness J", "Floor σJ")
VARYING = {
    "Expected at end": "The exact root-mean-square distance after the last step, over all seeds.",
    "Unaveraged": "The same for the last iterate, from which the average is made.",
    "× limit": "Expected at end, as a multiple of the limit σ|M⁻¹|/√n for the n gradients used. "
    "In a long run no method gets below 1.",
}
TREND = (
    "What the exact curve does over the last half of the run. A slope of −0.5 means that it falls like 1/√k."
)
NO_RATE = "With a schedule or an average there is no ρ or J, but the expected distance is exact."


def table(state: RaceState, results: Results, ghost: Results | None = None) -> Table:
    rows = [*results.values(), *(ghost or {}).values()]
    tuned, run = state.tuning != "shared", rows[0].run
    window = f"steps {state.steps // 2 + 1}–{state.steps}"
    varying = any(entry.varies for entry in rows)
    rateless = varying and not any(entry.has_rate for entry in rows)
    wanted = {
        "Tuned to": tuned,
        **dict.fromkeys(STEADY, not rateless),
        "Expected at end": varying,
        "Unaveraged": any(entry.iterate for entry in rows),
        "× limit": varying and any(entry.limit for entry in rows),
    }
    helps = {
        "Tuned to": "The parameters that this method runs with. A schedule starts from them.",
        **{name: COLUMNS[name] for name in STEADY},
        **VARYING,
        **COLUMNS,
        "Measured": f"This one run's root-mean-square distance to the saddle over {window}.",
        **({"Verdict": TREND} if rateless else {}),
    }
    columns = {name: text for name, text in helps.items() if wanted.get(name, True)}
    extra = ["Expected", "Usual range" if tuned else "ρ per gradient", *([] if rateless else VARYING)]
    extra += ["× limit"] * (not state.log_axis) + ["Unaveraged"] * tuned
    return Table(
        "Results",
        columns,
        [(entry.style, list(map(_cells(entry, varying).__getitem__, columns))) for entry in rows],
        note=f"{NO_RATE * varying}{describe_saddles(run.game)}".strip(),
        extra=[name for name in columns if name in extra],
        key={"Expected at end": "at end"} if rateless else {"Rate ρ": "ρ", "Robustness J": "J"},
    )


def _cells(entry: Racer, with_limit: bool) -> dict[str, str]:
    if isinstance(entry, Unfinished):
        return defaultdict(lambda: "…", Verdict="not finished")
    analysis, run = entry.analysis, entry.run
    low, high = run.usual_range
    usual = number(run.expected_measured)
    if number(low) != number(high):
        usual = f"{number(low)}–{number(high)}" if 1e-3 < low < high < 1e4 else usual + _percentages(entry)
    steady = rate(analysis.rho), rate(analysis.rho_per_gradient), number(analysis.J, 4), number(entry.floor)
    return {
        "Tuned to": settings(entry.method),
        **(dict.fromkeys(STEADY, NONE) if entry.varies else dict(zip(STEADY, steady, strict=True))),
        "Expected at end": number(entry.at_end),
        "Unaveraged": number(entry.iterate.expected_distance[-1]) if entry.iterate else NONE,
        "× limit": number(entry.at_end / entry.limit) if with_limit and entry.limit else NONE,
        "Measured": number(run.measured[0]),
        "Usual range": usual,
        "Expected": number(run.expected_measured),
        "Verdict": verdict(entry),
    }


def _percentages(entry: Racer) -> str:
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

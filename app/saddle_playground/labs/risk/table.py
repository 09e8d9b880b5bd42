"""The Risk lab's tables, one for each view, and its plain statement of the risk."""

import math
from dataclasses import replace

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.formatting import NONE, number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.framework.styles import GREY, Style
from saddle_playground.labs.shared.games import describe_game, describe_saddles
from saddle_playground.labs.shared.results import forgets
from saddle_playground.labs.shared.table import COLUMNS as SHARED
from saddle_playground.labs.shared.table import settings

from .results import Exact, Results, Sample, question_of
from .state import NOISES, RiskState

EXACT = Style("Exact", GREY, "line", "Worked out from the method's matrices, with no sampling.")
SUBGAUSSIAN = Style(
    "Sub-Gaussian bound", GREY, "dashed", "A guarantee for noise whose tails are no heavier than Gaussian."
)
MARKOV = Style(
    "Markov bound", GREY, "dotted", "A guarantee that needs nothing but the variance of the noise."
)
KEY = {"Quantile": "quantile", "CVaR": "CVaR"}
FEW_RUNS = 10
"""With fewer runs than this beyond the quantile, the measured figures are rough."""
FORGOTTEN = 0.02
"""The runs are in the long run once their RMS distance is this close to it, relatively."""
AS_SAFE = 1.005

COLUMNS = {
    "Typical (RMS)": "The root-mean-square distance to the saddle. In the long run it is σJ.",
    "Quantile": "With probability p, a run is within this distance.",
    "CVaR": "The mean distance of the runs that fall beyond the quantile.",
    "EVaR": "The tightest Chernoff bound on the quantile. A sample tends to understate it.",
    "In words": "What the row says.",
}


def table(state: RiskState, results: Results) -> Table:
    if state.view == "run":
        return risk_table(state, results.exact, results.samples[state.distribution])
    return _noises_table(state, results) if state.view == "noises" else _design_table(state, results)


def percentage(level: float) -> str:
    return f"{100 * level:.8g}%"


def statement(state: RiskState, exact: Exact) -> str:
    """Such as "With probability 99%, after 200 steps the run is within 0.31"."""
    risk, when = exact.risk, "in the long run" if state.stationary else f"after {_steps(state.iteration)}"
    if exact.obstacle:
        return f"{exact.obstacle}, so the risk can only be measured"
    if math.isinf(risk.rms) and not exact.has_rate:
        return "The distance overflows"
    if math.isinf(risk.rms):
        outcome = "it never settles" if state.stationary else "the distance overflows"
        return f"The method {_fate(exact.analysis)}, so {outcome}"
    if not state.noise and state.stationary and exact.analysis.verdict is not Status.CONVERGES:
        return f"With no noise, {when} every run stays within {number(risk.quantile)}"
    if not state.noise:
        return f"With no noise, {when} every run is at {number(risk.quantile)}"
    chance, within = percentage(state.level), risk.quantile
    if math.isnan(within):
        chance, within = f"at least {chance}", risk.bound
    return f"With probability {chance}, {when} the run is within {number(within)}"


def caption(state: RiskState, exact: Exact) -> str:
    running_away = exact.analysis.verdict is Status.DIVERGES and math.isfinite(exact.risk.rms)
    return f"{'The method diverges. ' * running_away}{statement(state, exact)}."


def risk_table(state: RiskState, exact: Exact, sample: Sample | None) -> Table:
    """The sample is None while it is being simulated."""
    risk, guaranteed = exact.risk, statement(state, exact)
    inexact = not exact.obstacle and math.isnan(risk.quantile)
    figures = [number(each) for each in (risk.rms, risk.quantile, risk.cvar, risk.evar)]
    measured = (
        [number(sample.risk.rms), *_tail(state, sample), _about(state, sample)] if sample else ["…"] * 5
    )
    subgaussian, markov = (
        [NONE, *[number(each)] * 3] for each in (risk.subgaussian_bound, risk.markov_bound)
    )
    if exact.obstacle:
        words = ["Needs the exact mean and covariance"] * 2
    elif state.distribution == "heavy":
        subgaussian, words = [NONE] * 4, ["Does not hold for heavy tails", guaranteed]
    else:
        words = ["Guaranteed for Gaussian and ±1 noise", "Guaranteed for any noise of this variance"]
        if inexact:
            words[risk.markov_bound < risk.subgaussian_bound] = guaranteed
    rows = [
        (EXACT, [*figures, "The exact tail needs Gaussian noise" if inexact else guaranteed]),
        (replace(exact.style, label="Measured", help="From the simulated runs."), measured),
        (SUBGAUSSIAN, [*subgaussian, words[0]]),
        (MARKOV, [*markov[:3], NONE, words[1]]),
    ]
    return Table(
        "Risk",
        COLUMNS,
        rows,
        first_heading="Distance",
        note=_note(state, exact, sample),
        extra=["EVaR"],
        key=KEY,
    )


def _noises_table(state: RiskState, results: Results) -> Table:
    columns = {
        "Exact RMS": "The root-mean-square distance depends on the variance alone.",
        "Measured RMS": "Over all the runs.",
        "Quantile": "Measured: this fraction p of the runs is within it.",
        "CVaR": "Measured: the mean distance of the rest.",
        "Bound": "The tightest bound on both that holds for this noise.",
        "In words": "What the row says.",
    }
    rows = []
    for distribution, sample in results.samples.items():
        risk = results.exact.under(distribution)
        words = "Only Markov is guaranteed" if distribution == "heavy" else "Both bounds are guaranteed"
        if distribution == "gaussian":
            words = f"The exact quantile is {number(risk.quantile)}"
        cells = [number(risk.rms), number(sample.risk.rms), *_tail(state, sample)[:2], number(risk.bound)]
        rows.append((sample.style, [*cells, results.exact.obstacle or words]))
    note = _note(state, results.exact, sample)
    return Table(
        "Noises", columns, rows, first_heading="Noise", key=KEY, note=f"{note} {_about(state, sample)}."
    )


def design_styles(exact: Exact) -> tuple[Style, Style, Style]:
    """Of the present parameters, the safest, and the fast end of the frontier."""
    colour = exact.style.colour
    return (
        Style("Now", GREY, "circle", "The method as the sliders set it."),
        Style(
            "Least risk",
            colour,
            "star",
            "The least risk at step k with one constant stepsize and no average.",
        ),
        Style("Fast end", colour, "diamond", "The fastest setting on the curve."),
    )


def risk_name(state: RiskState) -> str:
    return "CVaR" if state.distribution == "gaussian" else "CVaR bound"


def _design_table(state: RiskState, results: Results) -> Table:
    name, designs, now = risk_name(state), results.designs, results.now
    columns = {
        "Parameters": "η is the stepsize and θ the momentum.",
        "Rate ρ": SHARED["Rate ρ"],
        f"{name} at step k": "The mean distance of the runs beyond the quantile, when the budget is spent.",
        f"Long-run {name}": "The same, once the start is forgotten.",
        "In words": "What the row says.",
    }
    styles = design_styles(results.exact)
    if isinstance(designs, se.Tradeoff) and now:
        rows = [
            _design_row(now, _against(now, designs.safest)),
            _design_row(designs.safest, f"The best for a budget of {_steps(state.chosen_step)}"),
            _design_row(designs.frontier[0], _against(designs.frontier[0], designs.safest)),
        ]
    else:
        words = results.exact.obstacle if isinstance(designs, se.Tradeoff) else f"No design: {designs}"
        rows = [_design_row(now, words) if now else [NONE, *[Status.NOT_EXACT] * 3, words]]
    note = _note(state, results.exact, None)
    return Table(
        "Designs",
        columns,
        list(zip(styles, rows, strict=False)),
        first_heading="Choice",
        key={"Rate ρ": "ρ", f"{name} at step k": "risk"},
        note=note,
    )


def _design_row(each: se.Candidate, words: str) -> list[str]:
    return [
        settings(each.method) or NONE,
        NONE if math.isnan(each.rho) else rate(each.rho),
        number(each.at_budget),
        NONE if math.isnan(each.rho) else number(each.long_run),
        words,
    ]


def _against(each: se.Candidate, safest: se.Candidate) -> str:
    if not (each.converges or math.isnan(each.rho)):
        return "Does not converge"
    if AS_SAFE * each.at_budget < safest.at_budget:
        return "Safer than any one constant stepsize"
    if each.at_budget <= AS_SAFE * safest.at_budget:
        return "As safe as it gets"
    ratio = each.at_budget / safest.at_budget if safest.at_budget else math.inf
    slow = each.rho > safest.rho and each.at_budget > AS_SAFE * each.long_run
    # Beside slowness, noise is a fault only if it would still lose once the start was forgotten.
    noisy = each.long_run > (safest.at_budget if slow else safest.long_run)
    faults = " and ".join(word for word, found in (("slow", slow), ("noisy", noisy)) if found)
    return f"{number(ratio)} times the least risk" + f": too {faults}" * bool(faults)


def _tail(state: RiskState, sample: Sample) -> list[str]:
    if _beyond(state, sample) < 1:
        return ["too few runs"] * 3
    return [number(each) for each in (sample.risk.quantile, sample.risk.cvar, sample.risk.evar)]


def _beyond(state: RiskState, sample: Sample) -> int:
    return math.floor(sample.ensemble.runs * (1 - state.level) + 1e-6)


def _about(state: RiskState, sample: Sample) -> str:
    beyond = _beyond(state, sample)
    count = "none" if not beyond else f"only {beyond}" if beyond < FEW_RUNS else f"{beyond:,}"
    return f"{sample.ensemble.runs:,} runs at step {state.chosen_step:,}, with {count} in the tail"


def _note(state: RiskState, exact: Exact, sample: Sample | None) -> str:
    analysis = exact.analysis
    noise = "" if state.view == "noises" else f"{NOISES[state.distribution].replace('Heavy', 'heavy')} "
    note = f"{exact.style.label} on {describe_game(state)}, with {noise}noise σ = {state.noise:g}"
    if not exact.has_rate:
        note += (
            "."
            if exact.obstacle
            else ". With a schedule or an average the law is exact at each step, but there is no ρ or J."
        )
    elif analysis.verdict is Status.CONVERGES:
        note += f": ρ = {rate(analysis.rho)}, J = {number(analysis.J, 4)}."
    else:
        note += f": ρ = {rate(analysis.rho)}, so it {_fate(analysis)}."
    if state.stationary and analysis.verdict is Status.CONVERGES and not _has_settled(state, exact):
        note += f" At step {state.steps:,} the runs are not yet in the long run."
    if state.stationary and analysis.verdict is Status.MARGINAL and math.isfinite(exact.risk.rms):
        note += " It never settles, so each long-run figure is the farthest that it swings out."
    if sample and sample.ensemble.runs < state.runs:
        note += f" The work is limited to {sample.ensemble.runs:,} runs."
    return note + describe_saddles(analysis.game)


def _fate(analysis: se.Analysis) -> str:
    return "is marginal" if analysis.verdict is Status.MARGINAL else "diverges"


def _has_settled(state: RiskState, exact: Exact) -> bool:
    last = question_of(state).risk(exact.method).rms
    return forgets(exact.analysis, state.steps) and abs(last - exact.risk.rms) <= FORGOTTEN * exact.risk.rms


def _steps(count: int) -> str:
    return f"{count:,} step{'s' * (count != 1)}"

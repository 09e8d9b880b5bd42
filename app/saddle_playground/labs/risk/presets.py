"""The Risk lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

import math

import saddle_engine as se
from saddle_playground.framework.lab import Preset

from .results import Results
from .state import RiskState

AGREEMENT = 0.1


def _one_run_may_be_twice_as_far(state: RiskState, results: Results) -> bool:
    risk, measured = results.exact.risk, results.samples[state.distribution].risk
    return (
        (state.view, state.level) == ("run", 0.99)
        and results.exact.has_rate
        and 2 * risk.rms < risk.quantile
        and abs(measured.quantile - risk.quantile) < AGREEMENT * risk.quantile
    )


def _heavy_tails_break_the_bound(state: RiskState, results: Results) -> bool:
    if state.view != "noises" or not results.exact.has_rate:
        return False
    risk, samples = results.exact.under("gaussian"), results.samples
    return (
        all(abs(each.risk.rms - risk.rms) < AGREEMENT * risk.rms for each in samples.values())
        and max(samples["gaussian"].risk.quantile, samples["sign"].risk.quantile) < risk.subgaussian_bound
        and risk.subgaussian_bound < samples["heavy"].risk.quantile < risk.markov_bound
    )


def _safest_lies_between(state: RiskState, results: Results) -> bool:
    if state.changes_with_time or not isinstance(designs := results.designs, se.Tradeoff):
        return False
    fastest, quietest = designs.frontier[0], designs.frontier[-1]
    worse = (1 + AGREEMENT) * designs.safest.at_budget
    return min(fastest.long_run, fastest.at_budget, quietest.at_budget) > worse > quietest.long_run


def _distances_crowd(state: RiskState, results: Results) -> bool:
    risk = results.exact.risk
    return (
        (state.view, state.game) == ("run", "spread")
        and state.dimension >= 10
        and state.level >= 0.99
        and risk.rms < risk.quantile < 1.3 * risk.rms
    )


def _average_beats_the_floor(state: RiskState, results: Results) -> bool:
    if (state.view, state.level, state.schedule) != ("run", 0.99, "constant") or state.average == "none":
        return False
    iterate = se.analyze(results.exact.analysis.game, se.without_average(results.exact.method))
    return results.exact.risk.quantile < state.noise * iterate.J < math.inf


PRESETS: tuple[Preset[RiskState, Results], ...] = (
    Preset(
        label="Unlucky run",
        main=True,
        values={"stepsize": 0.12, "noise": 0.2, "steps": 250},
        caption="J gives the typical distance, but you get one run, and one in a hundred is over twice as "
        "far out. The exact law says how far, and the simulated runs agree.",
        holds=_one_run_may_be_twice_as_far,
    ),
    Preset(
        label="Heavy tails",
        plot="tail",
        main=True,
        values={
            "view": "noises",
            "distribution": "heavy",
            "curvature": 0.6,
            "stepsize": 0.6,
            "momentum": 0.5,
            "noise": 0.1,
            "level": 0.999,
            "runs": 25_000,
            "steps": 40,
            "iteration": 30,
        },
        caption="Three noises of equal variance have the same J but different tails. "
        "The heavy one breaks the sub-Gaussian bound: only Markov's covers it.",
        holds=_heavy_tails_break_the_bound,
    ),
    Preset(
        label="Best for a budget",
        plot="tradeoff",
        main=True,
        values={"view": "design", "stepsize": 0.6, "noise": 0.1, "steps": 150, "iteration": 100},
        caption="With a fixed budget of steps, the fastest setting is too noisy and the quietest too slow. "
        "The safest constant stepsize lies between them, at the star.",
        holds=_safest_lies_between,
        keeps_game=lambda state: state.game == "own",
    ),
    Preset(
        label="Many dimensions",
        values={
            "game": "spread",
            "dimension": 30,
            "noise": 0.03,
            "steps": 120,
            "iteration": 100,
        },
        caption="Over many coordinates luck averages out: even an unlucky run is less than 30% further out "
        "than a typical one.",
        holds=_distances_crowd,
    ),
    Preset(
        label="Risk of an average",
        values={"average": "linear", "noise": 0.3, "steps": 300, "iteration": 300},
        caption="An average has no floor, and its law is still exact at every step. Here 99 averages in 100 "
        "are nearer than the floor σJ of the iterates that they come from.",
        holds=_average_beats_the_floor,
    ),
)

"""The Risk lab's numbers, which the table, the plots and the captions all read."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

import saddle_engine as se
from saddle_engine import Array, Status
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.games import game_of, start_of
from saddle_playground.labs.shared.schedules import wrapped

from .state import NOISES, RiskState

MOST_KEPT = 3 * 10**6
"""An ensemble with more distances than this keeps those of the fan and of the chosen step alone."""
FAN_STEPS = 121
TRIAL_STEPS = 3
NOT_LINEAR = "The step is not linear"
NO_LONG_RUN = "Steps that change with the count have no long run"
TOO_LARGE = "This game is too large to follow so many changing steps exactly"
NOISE_STYLES = {
    "gaussian": Style.numbered(NOISES["gaussian"], 5, "Noise with the bell curve."),
    "sign": Style.numbered(NOISES["sign"], 7, "Noise of a fixed size and a random sign."),
    "heavy": Style.numbered(NOISES["heavy"], 6, "Noise that is usually small, and now and then huge."),
}


@dataclass(frozen=True)
class Exact:
    """All that needs no simulation."""

    style: Style
    method: se.Method
    analysis: se.Analysis
    risk: se.TailRisk
    obstacle: str
    """Why the risk is not exact, if it is not."""

    @property
    def has_rate(self) -> bool:
        return self.analysis.verdict is not Status.NOT_EXACT

    def under(self, distribution: str) -> se.TailRisk:
        return replace(self.risk, distribution=distribution)


@dataclass(frozen=True)
class Sample:
    """The runs under one kind of noise, at the chosen step."""

    style: Style
    ensemble: se.Ensemble
    distances: Array
    risk: se.MeasuredRisk


@dataclass(frozen=True)
class Results:
    exact: Exact
    samples: dict[str, Sample]
    """By kind of noise: the chosen one, or all three."""
    fan: Array | None
    """The exact quantile and the two bounds, through time."""
    designs: se.Tradeoff | str = ""
    now: se.Candidate | None = None


def question_of(state: RiskState) -> se.Question:
    game, start = game_of(state), start_of(state)
    return se.Question(game, state.noise, state.level, state.chosen_step, start, state.distribution)


def fan_steps(horizon: int) -> np.ndarray:
    """Closer together at first, where the runs change fastest."""
    steps = np.arange(horizon + 1) if horizon < FAN_STEPS else horizon * np.linspace(0, 1, FAN_STEPS) ** 1.3
    return np.unique(np.round(steps).astype(int))


def exact_results(registry: Registry, state: RiskState) -> Exact:
    game, method = game_of(state), wrapped(state, registry.method(state.method, state))
    affordable = se.affordable_law(game, method, state.horizon)
    risk = _tail_risk(
        game,
        method,
        noise=state.noise,
        level=state.level,
        iteration=state.iteration if affordable and not state.stationary else None,
        start=start_of(state),
        distribution=state.distribution,
    )
    obstacle = _obstacle(state, method, affordable) if np.isnan(risk.rms) else ""
    return Exact(registry.styles[state.method], method, _analyze(game, method), risk, obstacle)


def _obstacle(state: RiskState, method: se.Method, affordable: bool) -> str:
    if not se.simulate(game_of(state), method, steps=TRIAL_STEPS).exact:
        return NOT_LINEAR
    return NO_LONG_RUN if state.stationary else NOT_LINEAR if affordable else TOO_LARGE


def simulated_results(state: RiskState, exact: Exact, fan: Array | None) -> se.Work[Results]:
    samples, comparing = {}, state.view == "noises"
    for distribution in NOISES if comparing else [state.distribution]:
        ensemble = yield from _ensemble_of(state, exact.method, distribution)
        distances = ensemble.at(state.chosen_step)
        style = NOISE_STYLES[distribution] if comparing else exact.style
        samples[distribution] = Sample(
            style, ensemble, distances, se.measured_risk(distances, level=state.level)
        )
    return Results(exact, samples, fan)


def exact_fan(state: RiskState, exact: Exact) -> se.Work[Array | None]:
    if exact.obstacle:
        return None
    question, steps = replace(question_of(state), iteration=None), tuple(fan_steps(state.horizon))
    try:
        return (yield from _risk_over_time(question, exact.method, steps))
    except se.NotExact:  # a step after the chosen one is not linear
        return None


def _ensemble_of(state: RiskState, method: se.Method, distribution: str) -> se.Work[se.Ensemble]:
    game, horizon = game_of(state), state.horizon
    runs = min(state.runs, se.affordable_runs(game, method, horizon))
    keeps_all = runs * horizon <= MOST_KEPT
    steps = range(horizon + 1) if keeps_all else tuple(np.union1d(fan_steps(horizon), state.chosen_step))
    return _ensemble(game, method, start_of(state), steps, runs, state.noise, state.seed, distribution)


def with_designs(state: RiskState, results: Results) -> se.Work[Results]:
    question, exact = question_of(state), results.exact
    designs = yield from designs_for(question, type(exact.method.unwrapped))
    now = se.Candidate.of(question, exact.method) if exact.has_rate else None
    if not (now or exact.obstacle):
        risk = exact.risk.cvar if state.distribution == "gaussian" else exact.risk.bound
        now = se.Candidate(exact.method, np.nan, risk, np.nan)
    return replace(results, designs=designs, now=now)


@remembered(64)
def designs_for(question: se.Question, kind: type[se.Method]) -> se.Work[se.Tradeoff | str]:
    """The designs, or why there are none."""
    if isinstance(plan := se.plan_for(question.game, kind), str):
        return plan
    frontier = yield from _risk_frontier(plan, question.level, question.distribution)
    return (
        (yield from se.weigh_tradeoff(plan, question, frontier)) if frontier.methods else se.NEVER_CONVERGES
    )


_tail_risk = lru_cache(64)(se.tail_risk)
_analyze = lru_cache(64)(se.analyze)
_ensemble = remembered(6)(se.simulate_ensemble)
_risk_over_time = remembered(32)(se.risk_over_time)
_risk_frontier = remembered(64)(se.planned_risk_frontier)

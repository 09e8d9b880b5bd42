"""The Risk lab's numbers, which the table, the plots and the captions all read."""

from dataclasses import dataclass, replace
from functools import lru_cache

import saddle_engine as se
from saddle_engine.core.arguments import Array
from saddle_engine.risk.measures import MeasuredRisk
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.games import game_of, start_of

from .designs import Candidate, Designs, candidate, designs_for, question_of
from .ensembles import Ensemble, Reporting, ensemble_of, exact_fan
from .state import NOISES, RiskState

NOISE_STYLES = {
    key: Style.numbered(label, index) for (key, label), index in zip(NOISES.items(), (5, 7, 6), strict=True)
}


@dataclass(frozen=True)
class Exact:
    """All that needs no simulation."""

    style: Style
    method: se.Method
    analysis: se.Analysis
    risk: se.TailRisk

    @property
    def linear(self) -> bool:
        return self.analysis.verdict != "not exact"

    def under(self, distribution: str) -> se.TailRisk:
        return replace(self.risk, distribution=distribution)


@dataclass(frozen=True)
class Sample:
    """The runs under one kind of noise, at the chosen step."""

    style: Style
    ensemble: Ensemble
    distances: Array
    risk: MeasuredRisk


@dataclass(frozen=True)
class Results:
    exact: Exact
    samples: dict[str, Sample]
    """By kind of noise: the chosen one, or all three."""
    fan: Array | None
    """The exact quantile and the two bounds, through time."""
    designs: Designs | str = ""
    now: Candidate | None = None


def exact_results(registry: Registry, state: RiskState) -> Exact:
    game, method = game_of(state), registry.method(state.method, state)
    risk = _tail_risk(
        game,
        method,
        noise=state.noise,
        level=state.level,
        iteration=None if state.stationary else state.iteration,
        start=start_of(state),
        distribution=state.distribution,
    )
    return Exact(registry.styles[state.method], method, _analyze(game, method), risk)


def simulated_results(state: RiskState, exact: Exact) -> Reporting[Results]:
    samples, comparing = {}, state.view == "noises"
    for distribution in NOISES if comparing else [state.distribution]:
        ensemble = yield from ensemble_of(state, exact.method, distribution)
        distances = ensemble.at(state.chosen_step)
        style = NOISE_STYLES[distribution] if comparing else exact.style
        samples[distribution] = Sample(
            style, ensemble, distances, se.measured_risk(distances, level=state.level)
        )
    if not exact.linear:
        return Results(exact, samples, None)
    runs = game_of(state), exact.method, start_of(state), state.horizon, state.noise
    return Results(exact, samples, (yield from exact_fan(*runs, state.level, state.distribution)))


def with_designs(state: RiskState, results: Results) -> Reporting[Results]:
    question, method = question_of(state), results.exact.method
    designs = yield from designs_for(question, type(method))
    return replace(
        results, designs=designs, now=candidate(question, method) if results.exact.linear else None
    )


_tail_risk = lru_cache(64)(se.tail_risk)
_analyze = lru_cache(64)(se.analyze)

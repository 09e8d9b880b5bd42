"""The Risk lab, put together."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot, Values
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import NEW_NOISE, copy_as_python, race_this
from saddle_playground.labs.shared.games import settle_game
from saddle_playground.labs.shared.matrix_state import GAME_FIELDS, with_one_method
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS, UNWRAPPED

from . import plot_data, table
from .exports import as_python
from .presets import PRESETS
from .results import (
    Results,
    designs_for,
    exact_fan,
    exact_results,
    question_of,
    simulated_results,
    with_designs,
)
from .state import LEVEL_LIMITS, RiskState

PLOTS = ("fan", "histogram", "tail", "tradeoff")


def build(registry: Registry) -> Lab[RiskState, Results]:
    def designing(state: RiskState) -> bool:
        return state.view == "design"

    return Lab(
        shares=GAME_FIELDS,
        state=with_one_method(registry, RiskState),
        frames=partial(_frames, registry),
        settle=_settle,
        presets=PRESETS,
        opening=PRESETS[0],
        unstated={"columns": "1"},
        controls=["method", "stepsize", "distribution", "level", "iteration"],
        more={
            "Risk": ["view", "stationary", "use_safest", "race"],
            "Method": ["momentum", "dual_stepsize", *registry.sliders],
            "Below the floor": SCHEDULE_CONTROLS,
            "Game": GAME_FIELDS,
            "Runs": ["noise", "runs", "steps", "x0", "y0", "seed", "new_noise"],
            "Take away": ["python"],
        },
        plots={
            "fan": Plot(
                title="Runs",
                hint="drag to choose the step",
                description="Bands that hold 50%, 90% and 98% of the runs at each iteration. "
                "The thick line is the measured quantile, and the thin one the exact quantile.",
                on_point=_choose_step,
            ),
            "histogram": Plot(
                title="Distances",
                description="A histogram of the runs' distances at the chosen step, with its risk marked.",
            ),
            "tail": Plot(
                title="Tail",
                hint="drag to choose the level",
                description="The chance that a run is further out than each distance, on a log axis.",
                on_point=_choose_level,
                shown=lambda state: not designing(state),
            ),
            "tradeoff": Plot(
                title="Rate against risk",
                hint="click the star to use it",
                description="The least long-run CVaR at each rate, and its CVaR at the chosen step.",
                on_point=partial(_choose_design, registry),
                shown=designing,
            ),
        },
        actions={
            "new_noise": NEW_NOISE,
            "python": copy_as_python(partial(_python, registry)),
            "race": Action(
                label="Race this", help="One run of it, in the race.", run=partial(_race, registry)
            ),
            "use_safest": Action(
                label="Use the least risk", run=partial(_use_safest, registry), shown=designing
            ),
        },
    )


def _frames(registry: Registry, state: RiskState) -> Iterator[Frame[Results]]:
    exact = exact_results(registry, state)
    if state.view == "run":  # the exact figures need not wait for the runs
        early, stale = Frame[Results](tables=[table.risk_table(state, exact, None)], steps=0), [*PLOTS]
    else:
        early, stale = Frame[Results](steps=0), [*PLOTS, "table"]
    curves = yield from paced(exact_fan(state, exact), _meanwhile(early, *stale))
    early = replace(early, plots={"fan": plot_data.exact_curves(state, exact.style, curves)})
    results = yield from paced(simulated_results(state, exact, curves), _meanwhile(early, *stale))

    plots = {"fan": plot_data.fan(state, results), "histogram": plot_data.histogram(state, results)}
    frame: Frame[Results] = Frame(plots=plots, hints={"histogram": f"at step {state.chosen_step:,}"}, steps=0)
    if state.view == "design":
        results = yield from paced(with_designs(state, results), _meanwhile(frame, "tradeoff", "table"))
        last = {"tradeoff": plot_data.tradeoff(state, results)}
    else:
        last = {"tail": plot_data.tail(state, results)}
    yield replace(
        frame,
        plots=plots | last,
        legend=_legend(state, results),
        tables=[table.table(state, results)],
        caption=table.caption(state, exact),
        results=results,
    )


def _meanwhile(frame: Frame, *stale: str) -> Callable[[se.Progress], Frame[Results]]:
    return lambda progress: replace(frame, progress=progress, stale=(*stale, "caption"))


def _legend(state: RiskState, results: Results) -> list[Style]:
    style = results.exact.style
    if state.view == "design":
        return [
            Style(f"At step {state.chosen_step:,}", style.colour),
            Style("Long run", style.colour, "dashed"),
        ]
    if state.view == "noises":
        return (
            [Style("Exact if Gaussian"), table.SUBGAUSSIAN, table.MARKOV]
            if not results.exact.obstacle
            else []
        )
    return [table.EXACT, table.SUBGAUSSIAN, table.MARKOV]


def _settle(state: RiskState, edited: Collection[str]) -> RiskState:
    rescheduled = state.changes_with_time and ("schedule" in edited or "average" in edited)
    if ("iteration" in edited or rescheduled) and "stationary" not in edited:
        state = state.replace(stationary=False)
    if "steps" in edited and "iteration" not in edited:
        state = state.replace(iteration=min(state.iteration, state.steps))
    return settle_game(state, edited)


def _choose_step(state: RiskState, x: float, y: float) -> Values:
    return {"iteration": min(max(round(x), 1), state.horizon), "steps": state.horizon}


def _choose_level(state: RiskState, x: float, y: float) -> Values:
    low, high = LEVEL_LIMITS
    return {"level": min(max(round(1 - float(f"{y:.0e}"), 6), low), high)}


def _choose_design(registry: Registry, state: RiskState, x: float, y: float) -> se.Work[Values]:
    designs = yield from designs_for(question_of(state), registry.kinds[state.method])
    if isinstance(designs, str):
        return {}

    def gap(rho: float) -> float:
        return abs(math.log(max(x, 1) * (1 - rho)))

    # The star attracts the pointer, so that a click can land on it.
    nearest = min(designs.frontier, key=lambda each: gap(each.rho))
    starred = gap(designs.safest.rho) <= max(gap(nearest.rho), 0.15)
    return UNWRAPPED | registry.values((designs.safest if starred else nearest).method)


def _use_safest(registry: Registry, state: RiskState) -> se.Work[Outcome]:
    designs = yield from designs_for(question_of(state), registry.kinds[state.method])
    if isinstance(designs, str):
        return Outcome(notice=f"No design: {designs}.")
    return Outcome(values=UNWRAPPED | registry.values(designs.safest.method))


def _race(registry: Registry, state: RiskState) -> Outcome:
    outcome = race_this(registry, state, registry.method(state.method, state))
    carried = ("noise", "seed", "x0", "y0", *SCHEDULE_CONTROLS)
    run = {name: getattr(state, name) for name in carried} | {"steps": state.horizon}
    outcome = replace(outcome, values={**outcome.values, **run})
    if state.distribution == "gaussian":
        return outcome
    return replace(outcome, notice=f"{outcome.notice} The race's noise is Gaussian.".lstrip())


def _python(registry: Registry, state: RiskState) -> se.Work[str]:
    exact = exact_results(registry, state)
    results = yield from simulated_results(state, exact, (yield from exact_fan(state, exact)))
    if state.view == "design":
        results = yield from with_designs(state, results)
    return as_python(state, results)

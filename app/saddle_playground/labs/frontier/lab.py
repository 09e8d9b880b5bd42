"""The Frontier lab, put together."""

import math
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import saddle_engine as se
from saddle_engine.tuning.landscape import finish
from saddle_playground.framework.formatting import number, rate
from saddle_playground.framework.frame import Frame, Progress
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import race_this
from saddle_playground.labs.shared.games import settle_game
from saddle_playground.labs.shared.matrix_state import GAME_CONTROLS
from saddle_playground.labs.shared.state import TARGET_RATE
from saddle_playground.labs.shared.table import settings

from . import plot_data
from .presets import PRESETS
from .results import CERTIFIED, Results, Row
from .searches import analysed
from .state import FrontierState, parameter_fields, state_for
from .table import as_csv, caption, table

MAPS = ("rates", "robustness")
NOT_YET = "The search has not finished yet."


def build(registry: Registry) -> Lab:
    def map_of(title: str, what: str) -> Plot:
        return Plot(
            title=title,
            description=f"The chosen method's {what} over its first two parameters, with the stability edge, "
            "the frontier's path and the present point.",
            on_point=partial(_set_parameters, registry),
            on_hover=partial(_read_map, registry),
        )

    return Lab(
        key="frontier",
        family="quadratic games",
        state=state_for(registry),
        frames=partial(_frames, registry),
        settle=partial(_settle, registry),
        presets=PRESETS,
        opening=PRESETS[0],
        controls=["rate", "method", "coupling", "curvature", "certificate", "race"],
        more={
            "Game": GAME_CONTROLS,
            "Compare": ["methods", "per_gradient"],
            "Parameters": ["tuning", *parameter_fields(registry)],
            "Take away": ["race_certified", "csv"],
        },
        plots={
            "frontier": Plot(
                title="Frontier",
                hint="drag to set the target",
                description="Each method's least J at each rate, with a dot for its present parameters.",
                on_point=_set_target,
            ),
            "rates": map_of("Rate ρ", "rate"),
            "robustness": map_of("Robustness J", "robustness"),
        },
        actions={
            "race": Action(
                label="Race this",
                help="Runs the chosen method's present parameters in the race.",
                run=lambda state: _race(found := Results(registry, state), found.chosen),
            ),
            "race_certified": Action(
                label="Race the certified parameters",
                run=lambda state: _race(found := Results(registry, state), found.certified or found.chosen),
                shown=lambda state: state.certificate,
            ),
            "csv": Action(
                label="Save the frontiers as CSV", run=lambda state: _save(Results(registry, state))
            ),
        },
    )


def _frames(registry: Registry, state: FrontierState) -> Iterator[Frame]:
    found = Results(registry, state)

    def interim(report: tuple[str, float]) -> Frame:
        return _frame(found, Progress(*report, _stale(found)))

    work = found.work()
    if report := next(work, None):
        yield interim(report)  # at once, since a drag is waiting for its dot
        yield from paced(work, interim)
    yield _frame(found)


def _stale(found: Results) -> list[str]:
    untraced = any(row.plan and not row.frontier for row in found.rows.values())
    uncharted = found.has_map and not found.chart
    pending = any(row.pending for row in found.listed)
    return [*["frontier"] * untraced, *MAPS * uncharted, *("table", "caption") * pending]


def _frame(found: Results, progress: Progress | None = None) -> Frame:
    placed = not any(row.pending for row in found.listed)
    legend = [row.style for row in found.rows.values()]
    return Frame(
        plots={"frontier": plot_data.frontier(found), **plot_data.maps(found)},
        hints=dict(zip(MAPS, _hints(found), strict=True)),
        legend=legend + [Style(CERTIFIED.label, marker="dashed")] * found.state.certificate,
        tables=[table(found)] if placed else None,
        caption=caption(found) if placed else None,
        facts=found,
        steps=0,
        progress=progress,
    )


def _hints(found: Results) -> tuple[str, str]:
    state, name = found.state, found.chosen.style.label
    if not found.has_map:
        return (f"no map for {name}",) * 2
    first = f"{name} · blank: no convergence"
    if getattr(found.present(), "dual_stepsize", None) is not None:
        return first, "mapped with ηy = η, unlike the mark"
    if state.certificate and state.method == "sapd":
        return first, "dashed: edge of the certified"
    return first, "thick: the frontier · click to set"


def _settle(registry: Registry, state: FrontierState, edited: Collection[str]) -> FrontierState:
    if "tuning" not in edited:
        if "rate" in edited:
            state = state.replace(tuning="quietest")
        elif any(name in edited for name in parameter_fields(registry)):
            state = state.replace(tuning="shared")
    if "methods" in edited and state.method not in state.methods and "method" not in edited:
        state = state.replace(method=state.methods[-1])
    elif "method" in edited:
        state = state.replace(methods=registry.in_order(*state.methods, state.method))
    return settle_game(state, edited)


def _set_target(state: FrontierState, x: float, y: float) -> dict[str, Any]:
    """With no more digits than a pointer can mean."""
    x = max(x, 1)
    return {"rate": min(round(1 - 1 / x, 3 + int(math.log10(x / 2))), TARGET_RATE.limits[1])}


def _under_pointer(found: Results, x: float, y: float) -> se.Method | None:
    if not (found.has_map and found.chosen.plan):
        return None
    position = found.present_or_set()
    position[:2] = (x, y)[: len(position)]
    method = found.chosen.plan.landscape.method(position)
    return method.replace(**{name: float(f"{value:.3g}") for name, value in method.settings.items()})


def _set_parameters(registry: Registry, state: FrontierState, x: float, y: float) -> dict[str, Any]:
    method = _under_pointer(Results(registry, state), x, y)
    return registry.values(method) | {"tuning": "shared"} if method else {}


def _read_map(registry: Registry, state: FrontierState, x: float, y: float) -> str:
    found = Results(registry, state)
    if not ((method := _under_pointer(found, x, y)) and found.chosen.plan):
        return ""
    point = finish(analysed(found.chosen.plan, method))
    outcome = f"J = {number(point.J, 4)}" if point.converges else point.verdict
    return f"{settings(method)}\nρ = {rate(point.rho)}{' per gradient' * state.per_gradient}, {outcome}"


def _race(found: Results, row: Row) -> Outcome:
    by_hand = row is found.chosen and not found.state.designs
    if method := found.present() if by_hand else row.point and row.point.method:
        return race_this(found.registry, found.state, method)
    return Outcome(
        notice=NOT_YET if row.pending else f"{row.style.label} has nothing to race ({row.obstacle})."
    )


def _save(found: Results) -> Outcome:
    if "frontier" in _stale(found):
        return Outcome(notice=NOT_YET)
    return Outcome(text=as_csv(found), filename="frontiers.csv")

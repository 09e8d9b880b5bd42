"""The Frontier lab, put together."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import takewhile

import saddle_engine as se
from saddle_playground.framework.formatting import number, rate
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot, Values
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import copy_as_python, race_this
from saddle_playground.labs.shared.games import settle_game
from saddle_playground.labs.shared.matrix_state import GAME_CONTROLS, GAME_FIELDS
from saddle_playground.labs.shared.schedules import UNWRAPPED
from saddle_playground.labs.shared.state import TARGET_RATE, parameter_fields
from saddle_playground.labs.shared.table import settings

from . import plot_data
from .exports import as_csv, as_python
from .presets import PRESETS
from .results import Results
from .state import FrontierState, state_for
from .table import caption, table

MAPS = ("rates", "robustness")


def build(registry: Registry) -> Lab[FrontierState, Results]:
    def map_of(title: str, what: str) -> Plot[FrontierState]:
        return Plot(
            title=title,
            description=f"The chosen method's {what} over its first two parameters, with the stability edge, "
            "the frontier's path and the present point.",
            on_point=partial(_set_parameters, registry),
            on_hover=partial(_read_map, registry),
        )

    return Lab(
        shares=GAME_FIELDS,
        state=state_for(registry),
        frames=partial(_frames, registry),
        settle=partial(_settle, registry),
        presets=PRESETS,
        opening=PRESETS[0],
        controls=["rate", "method", "coupling", "curvature", "certificate", "race", "risk"],
        more={
            "Game": GAME_CONTROLS,
            "Compare": ["methods", "per_gradient"],
            "Parameters": ["tuning", *parameter_fields(registry)],
            "Take away": ["race_certified", "csv", "python"],
        },
        plots={
            "frontier": Plot(
                title="Frontier",
                hint="dotted: the target · drag it",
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
                run=partial(_hand_over, registry, race_this),
            ),
            "risk": Action(
                label="See its risk",
                help="Takes the game and the chosen method's present parameters to the Risk lab.",
                run=partial(_hand_over, registry, _to_risk),
            ),
            "race_certified": Action(
                label="Race the certified parameters",
                run=partial(_hand_over, registry, race_this, certified=True),
                shown=lambda state: state.certificate,
            ),
            "csv": Action(
                label="Save the frontiers as CSV", run=lambda state: _save(Results(registry, state))
            ),
            "python": copy_as_python(lambda state: _python(Results(registry, state))),
        },
    )


def _frames(registry: Registry, state: FrontierState) -> Iterator[Frame[Results]]:
    results = Results(registry, state)

    work = results.work()
    if progress := next(work, None):
        yield _frame(results, progress)  # at once, since a drag is waiting for its dot
        yield from paced(work, partial(_frame, results))
    yield _frame(results)


def _stale(results: Results) -> list[str]:
    untraced = any(row.plan and not row.frontier for row in results.rows.values())
    unmapped = results.has_map and not results.map
    pending = any(row.pending for row in results.listed)
    return [*["frontier"] * untraced, *MAPS * unmapped, *("table", "caption") * pending]


def _frame(results: Results, progress: se.Progress | None = None) -> Frame[Results]:
    placed = not any(row.pending for row in results.listed)
    design = results.present() if results.state.designs else None
    legend = [row.style for row in results.rows.values()]
    return Frame(
        plots={"frontier": plot_data.frontier(results), **plot_data.maps(results)},
        hints=dict(zip(MAPS, _hints(results), strict=True)),
        legend=legend + [Style("Guaranteed rates", marker="dashed")] * results.state.certificate,
        tables=[table(results)] if placed else None,
        decided=results.registry.values(design) if design else {},
        caption=caption(results) if placed else None,
        results=results,
        steps=0,
        progress=progress,
        stale=_stale(results),
    )


def _hints(results: Results) -> tuple[str, str]:
    state, name = results.state, results.chosen.style.label
    if not results.has_map:
        return (f"no map for {name}",) * 2
    first = f"{name} · blank: diverges"
    if getattr(results.present(), "dual_stepsize", None) is not None:
        return first, "mapped with ηy = η, unlike the mark"
    if state.certificate and state.method == "sapd":
        return first, "dashed: edge of the certified"
    return first, "click to set"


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


def _set_target(state: FrontierState, x: float, y: float) -> Values:
    """With no more digits than a pointer can mean."""
    x = max(x, 1)
    return {"rate": min(round(1 - 1 / x, 3 + int(math.log10(x / 2))), TARGET_RATE.limits[1])}


def _under_pointer(results: Results, x: float, y: float) -> se.Method | None:
    if not (results.has_map and results.chosen.plan):
        return None
    position = results.present_or_set()
    position[:2] = (x, y)[: len(position)]
    method = results.chosen.plan.landscape.method(position)
    return method.replace(**{name: float(f"{value:.3g}") for name, value in method.settings.items()})


def _set_parameters(registry: Registry, state: FrontierState, x: float, y: float) -> Values:
    method = _under_pointer(Results(registry, state), x, y)
    return registry.values(method) | {"tuning": "shared"} if method else {}


def _read_map(registry: Registry, state: FrontierState, x: float, y: float) -> str:
    results = Results(registry, state)
    if not ((method := _under_pointer(results, x, y)) and results.chosen.plan):
        return ""
    point = results.chosen.plan.setting(method)
    outcome = f"J = {number(point.J, 4)}" if point.converges else point.verdict
    return f"{settings(method)}\nρ = {rate(point.rho)}{' per gradient' * state.per_gradient}, {outcome}"


def _hand_over(
    registry: Registry,
    hand_over: Callable[[Registry, FrontierState, se.Method], Outcome],
    state: FrontierState,
    *,
    certified: bool = False,
) -> se.Work[Outcome]:
    if not (state.designs or certified):
        return hand_over(registry, state, registry.method(state.method, state))
    results = Results(registry, state)
    row = results.certified if certified and results.certified else results.chosen
    yield from takewhile(lambda _: row.pending, results.work())
    if not row.setting:
        return Outcome(notice=f"{row.style.label} has no parameters to take along ({row.obstacle}).")
    return hand_over(registry, state, row.setting.method)


def _to_risk(registry: Registry, state: FrontierState, method: se.Method) -> Outcome:
    game = {name: getattr(state, name) for name in GAME_FIELDS}
    return Outcome(lab="risk", values=game | UNWRAPPED | registry.values(method) | {"method": method.key})


def _save(results: Results) -> se.Work[Outcome]:
    yield from results.work()
    return Outcome(text=as_csv(results), filename="frontiers.csv")


def _python(results: Results) -> se.Work[str]:
    yield from results.work()
    return as_python(results)

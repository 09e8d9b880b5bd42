"""The race, put together."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from urllib.parse import parse_qsl, urlencode

import numpy as np

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot, Values
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import Refusal
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import NEW_NOISE
from saddle_playground.labs.shared.plane import FITS, pointed_at
from saddle_playground.labs.shared.plot_data import frontier
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS
from saddle_playground.labs.shared.state import parameter_fields
from saddle_playground.labs.shared.step import (
    STEP_PLOT,
    Step,
    close_up,
    dissected,
    readout,
    step_fields,
    stepping,
)

from . import plot_data
from .distance import distance
from .exports import as_csv, as_python
from .presets import PRESETS
from .results import Racer, Results, race
from .state import RaceState
from .table import patience, table

FAINT = "55"
"""A colour's opacity, in hex."""
FLOW = Style("Continuous flow", marker="dotted")
INTRODUCTION = (
    "Each method seeks the saddle (×) of L = μx²/2 + bxy − μy²/2: x steps downhill and y uphill. "
    "Drag a slider or the start, or press Step to see one step from close by."
)


def build(registry: Registry) -> Lab[RaceState, Results]:
    return Lab(
        shares=("coupling", "curvature"),
        state=registry.extend(RaceState)
        .extended(step_fields(registry))
        .dimmed(parameter_fields(registry), lambda state, name: name in _tuned_fields(registry, state)),
        frames=partial(_frames, registry),
        settle=partial(_settle, registry),
        presets=PRESETS,
        controls=["coupling", "curvature", "stepsize", "momentum", "noise", *registry.sliders],
        more={
            "Methods": ["methods", "tuning", "rate", "dual_stepsize"],
            "Below the floor": SCHEDULE_CONTROLS,
            "Run": ["steps", "x0", "y0", "seed", "new_noise"],
            "Show": ["expected", "per_gradient", "log_axis", "eigenvalues", "anatomy", "pin", "unpin"],
            "Take away": ["csv", "python"],
        },
        plots={
            "plane": Plot(
                title="Paths",
                description="Each method's path from the start, over the height of L. The arrows point "
                "downhill in x and uphill in y. A dashed ellipse holds 95% of a method's steps at its floor.",
                square=True,
                fits=FITS | {"floor": "Fit the noise floor"},
                on_point=pointed_at,
            ),
            "distance": Plot(
                title="Distance",
                description="Each method's distance to the saddle at each iteration, on a log axis.",
                shown=lambda state: not stepping(state),
            ),
            "frontier": Plot(
                title="Frontier",
                hint="faint: η too large",
                description="Each method's rate ρ and robustness J as the stepsize varies. "
                "The marks are for now. Lower left is better.",
                shown=lambda state: not (stepping(state) or state.changes_with_time),
            ),
            "spectrum": Plot(
                title="Eigenvalues",
                hint="angle: turn per step · radius: ρ",
                description="Each method's eigenvalues against the unit circle.",
                square=True,
                shown=lambda state: state.eigenvalues and not (stepping(state) or state.changes_with_time),
            ),
            "step": STEP_PLOT,
        },
        actions={
            "new_noise": NEW_NOISE,
            "pin": Action(label="Pin this run", help="Keeps it, faintly, to compare with.", run=_pin),
            "unpin": Action(
                label="Clear the ghost",
                run=lambda _: Outcome(values={"ghost": ""}),
                shown=lambda s: bool(s.ghost),
            ),
            "csv": Action(
                label="Save as CSV",
                run=lambda s: Outcome(text=as_csv(race(registry, s)), filename="race.csv"),
            ),
            "python": Action(
                label="Copy as Python", run=lambda s: Outcome(text=as_python(s, race(registry, s)))
            ),
        },
    )


def _frames(registry: Registry, state: RaceState) -> Iterator[Frame[Results]]:
    results, (ghost, pinned_at) = race(registry, state), _ghost(registry, state)
    step = _step(state, results[dissected(state)]) if stepping(state) else None
    plots = {
        "plane": plot_data.plane(state, results, ghost, step),
        "distance": distance(state, results, ghost),
    }
    if not state.changes_with_time:
        plots["frontier"] = frontier(results, ghost)
    if state.eigenvalues:
        plots["spectrum"] = plot_data.eigenvalues(results)
    if step:
        plots["step"] = close_up(step, with_flow=state.flow)
    caption, offer = patience(state, results) or (INTRODUCTION, None)
    yield Frame(
        plots=plots,
        hints=_hints(state, results),
        readouts={"step": readout(step)} if step else {},
        legend=[*(entry.style for entry in results.values()), *pinned_at, *[FLOW] * state.flow],
        tables=[table(state, results, ghost)],
        decided=_decided(registry, state, results),
        caption=caption,
        offer=offer,
        results=results,
        steps=state.steps,
    )


def _step(state: RaceState, entry: Racer) -> Step:
    game, method = entry.run.game, entry.method
    anatomy = se.dissect(
        game, method, start=entry.run.start, step=state.at_step, noise=state.noise, seed=state.seed
    )
    return Step(entry.style, game, method, anatomy, saddle=np.zeros(2))


def _tuned_fields(registry: Registry, state: RaceState) -> set[str]:
    """Design sets all of a method's parameters, and the fastest setting its first."""
    kinds = {key: registry.kinds[key] for key in state.methods if state.tuning != "shared"}
    return {
        registry.field_name(key, name)
        for key, kind in kinds.items()
        for name in (kind.declarations() if state.tuning == "quietest" else list(kind.parameters())[:1])
    }


def _decided(registry: Registry, state: RaceState, results: Results) -> Values:
    settings = [registry.values(entry.method) for entry in results.values()]
    found = {
        name: {each[name] for each in settings if name in each} for name in _tuned_fields(registry, state)
    }
    return {name: values.pop() if len(values) == 1 else "tuned" for name, values in found.items() if values}


def _hints(state: RaceState, results: Results) -> dict[str, str]:
    def hint(parts: dict[str, object]) -> str:
        return " · ".join(text for text, drawn in parts.items() if drawn)

    averaged, varying = state.average != "none", any(entry.varies for entry in results.values())
    return {
        "plane": hint(
            {"faint: iterates": averaged, "dashed: floors": state.noise and state.schedule == "constant"}
        ),
        "distance": hint({"faint: iterates": averaged, "thick: expected": state.expected or varying}),
        "step": "of the iterate, not its average" if averaged else "thin arrows: −ηF, where F was taken",
    }


def _settle(registry: Registry, state: RaceState, edited: Collection[str]) -> RaceState:
    if state.ghost:
        _pinned_state(state)
    if "tuning" not in edited and any(name in edited for name in _tuned_fields(registry, state)):
        return state.replace(tuning="shared")
    return state


def _pin(state: RaceState) -> Outcome:
    run = {name: state.texts()[name] for name in state.run_fields()}
    return Outcome(values={"ghost": urlencode(run, safe=",")})


def _pinned_state(state: RaceState) -> RaceState:
    values, errors = state.parse(dict(parse_qsl(state.ghost)))
    if errors or not values:
        raise Refusal("ghost", "is not a pinned run" + "".join(f" ({n}: {e})" for n, e in errors.items()))
    return type(state)(**values)


def _ghost(registry: Registry, state: RaceState) -> tuple[Results, list[Style]]:
    """The pinned run, faint and named for what differs from now, and its entry in the legend."""
    if not state.ghost:
        return {}, []
    pinned, fields = _pinned_state(state), state.fields()
    differences = [
        f"{fields[name].symbol or fields[name].label.lower()} = {text or 'none'}"
        for name, text in pinned.texts().items()
        if name in state.run_fields() and name not in ("preset", "methods") and text != state.texts()[name]
    ]
    differs = ", ".join(differences) or "the same settings"
    brief = differs if len(differences) <= 1 else f"{differences[0]}, …"
    ghost = {}
    for key, entry in _pinned_race(registry, pinned).items():
        label, colour = f"{entry.style.label}, pinned at {brief}", f"{entry.style.colour}{FAINT}"
        ghost[key] = replace(
            entry, style=replace(entry.style, label=label, colour=colour, help=f"Pinned at {differs}.")
        )
    return ghost, [Style(f"Faint: pinned at {differs}")]


_pinned_race = lru_cache(16)(race)

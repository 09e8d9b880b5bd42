"""The race, put together."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot, Values, in_view
from saddle_playground.framework.pacing import held_back, paced
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import NEW_NOISE, copy_as_python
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
from .ghost import Ghost, pin, pinned, pinned_state
from .presets import PRESETS
from .racing import racing
from .results import Racer, Results, Unfinished
from .state import RaceState
from .table import patience, table

FLOW = Style("Continuous flow", marker="dotted")
INTRODUCTION = (
    "Each method seeks the saddle (×) of L = μx²/2 + bxy − μy²/2: x steps downhill and y uphill. "
    "Drag a slider or the start, or press Step to see one step from close by."
)
PATIENCE_SECONDS = 0.02
"""A drag waits this long for the user's methods, and then shows how far they have got."""
PLOTS: dict[str, Plot[RaceState]] = {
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
}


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
        plots=PLOTS,
        actions={
            "new_noise": NEW_NOISE,
            "pin": Action(label="Pin this run", help="Keeps it, faintly, to compare with.", run=pin),
            "unpin": Action(
                label="Clear the ghost",
                run=lambda _: Outcome(values={"ghost": ""}),
                shown=lambda s: bool(s.ghost),
            ),
            "csv": Action(label="Save as CSV", run=partial(_csv, registry)),
            "python": copy_as_python(partial(_python, registry)),
        },
    )


def _csv(registry: Registry, state: RaceState) -> se.Work[Outcome]:
    return Outcome(text=as_csv((yield from racing(registry, state))), filename="race.csv")


def _python(registry: Registry, state: RaceState) -> se.Work[str]:
    return as_python(state, (yield from racing(registry, state)))


def _frames(registry: Registry, state: RaceState) -> Iterator[Frame[Results]]:
    everything = [*PLOTS, "table", "caption"]
    ghost = yield from paced(
        pinned(registry, state), lambda now: Frame[Results](progress=now, stale=everything)
    )

    def interim(results: Results, now: se.Progress) -> Frame[Results]:
        return replace(_frame(registry, state, results, ghost), progress=now, stale=["caption", "step"])

    work = held_back(racing(registry, state), PATIENCE_SECONDS)
    results = yield from paced(work, lambda now: interim(now.so_far(), now), at_once=True)
    step = None
    if stepping(state):
        step = yield from paced(_step(state, results[dissected(state)]), partial(interim, results))
    caption, offer = patience(state, results) or (INTRODUCTION, None)
    frame = _frame(registry, state, results, ghost, step)
    yield replace(frame, caption=caption, offer=offer, results=results)


def _frame(
    registry: Registry, state: RaceState, results: Results, ghost: Ghost, step: Step | None = None
) -> Frame[Results]:
    pictures = {
        "plane": lambda: plot_data.plane(state, results, ghost.results, step),
        "distance": lambda: distance(state, results, ghost.results),
        "frontier": lambda: frontier(results, ghost.results),
        "spectrum": lambda: plot_data.eigenvalues(results),
        "step": lambda: close_up(step, with_flow=state.flow) if step else {},
    }
    return Frame(
        plots={name: pictures[name]() for name in in_view(PLOTS, state)},
        hints=_hints(state, results),
        readouts={"step": readout(step)} if step else {},
        legend=[*(entry.style for entry in results.values()), *ghost.legend, *[FLOW] * state.flow],
        tables=[table(state, results, ghost.results)],
        decided=_decided(registry, state, results),
        steps=state.steps,
    )


def _step(state: RaceState, entry: Racer) -> se.Work[Step]:
    game, method = entry.run.game, entry.method
    anatomy = yield from se.dissecting(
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
    settings = [
        registry.values(entry.method) for entry in results.values() if not isinstance(entry, Unfinished)
    ]
    found = {
        name: {each[name] for each in settings if name in each} for name in _tuned_fields(registry, state)
    }
    return {name: values.pop() if len(values) == 1 else "tuned" for name, values in found.items() if values}


def _hints(state: RaceState, results: Results) -> dict[str, str]:
    def hint(parts: dict[str, object]) -> str:
        return " · ".join(text for text, drawn in parts.items() if drawn)

    averaged, varying = state.average != "none", any(entry.varies for entry in results.values())
    faint = "faint: iterates, pinned run" if state.ghost else "faint: iterates"
    return {
        "plane": hint({faint: averaged, "dashed: floors": state.noise and state.schedule == "constant"}),
        "distance": hint({faint: averaged, "thick: expected": state.expected or varying}),
        "step": "of the iterate, not its average" if averaged else "thin arrows: −ηF, where F was taken",
    }


def _settle(registry: Registry, state: RaceState, edited: Collection[str]) -> RaceState:
    if state.ghost:
        pinned_state(state)
    if "tuning" not in edited and any(name in edited for name in _tuned_fields(registry, state)):
        return state.replace(tuning="shared")
    return state

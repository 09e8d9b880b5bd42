"""The Games lab, put together."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot
from saddle_playground.framework.pacing import held_back, paced
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import declare
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.actions import NEW_NOISE, copy_as_python
from saddle_playground.labs.shared.plane import FITS, View, pointed_at
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS
from saddle_playground.labs.shared.step import (
    STEP_PLOT,
    Step,
    close_up,
    dissected,
    readout,
    step_fields,
    stepping,
)

from . import plot_data, strategies
from .exports import as_csv, as_python
from .fields import Place
from .plot_data import NO_BASINS
from .presets import presets
from .results import LEAST_BASIN_STEPS, Results, TypedRun, basins, listed_equilibria, playing, start_of
from .state import GamesState, settle, tabled, typed
from .table import table

FLOW = Style("Continuous flow", marker="dotted")
TYPED = (
    "x steps downhill on L and y uphill, along the arrows. Type any formula, and drag the start. "
    "Any letter besides x and y becomes a slider."
)
TABLED = (
    "Each player mixes strategies, and shifts weight to those that do better against the other's mix. "
    "Edit a payoff, or drag a start."
)
MIXES = "Drag a ring to move the start."
PATIENCE_SECONDS = 0.25
"""Runs that take longer, as a user's method may, fade the page and can be stopped."""
EVERYTHING = ("plane", "square", "triangles", "bars", "distance", "gap", "step", "table", "caption")
T = TypeVar("T")


def build(registry: Registry) -> Lab[GamesState, Results]:
    examples = presets(registry)
    return Lab(
        state=_state(registry),
        frames=partial(_frames, registry),
        settle=settle,
        presets=examples,
        opening=examples[0],
        unstated={"kind": ""},
        controls=[
            "formula",
            "payoffs",
            "letters",
            "stepsize",
            "timescale",
            "geometry",
            "kind",
            *registry.sliders,
        ],
        more={
            "Methods": ["methods", "momentum", *(name for name in SCHEDULE_CONTROLS if name != "timescale")],
            "Run": ["noise", "steps", "x0", "y0", "px", "py", "seed", "new_noise"],
            "Show": ["basins", "basins_of", "equilibrium", "reach", "anatomy"],
            "Take away": ["csv", "python"],
        },
        plots={
            "plane": Plot(
                title="Paths",
                description="Each method's path from the start, over the height of L. The arrows point "
                "downhill in x and uphill in y, and each equilibrium is marked by its kind.",
                square=True,
                fits=FITS,
                shown=typed,
                on_point=pointed_at,
            ),
            "square": _strategies(
                "square",
                "Both players' mixed strategies as one point of a square.",
                strategies.pointed_at_square,
            ),
            "triangles": _strategies(
                "triangles",
                "Each player's mixed strategy as a point of a triangle. Its corners are the pure strategies.",
                strategies.pointed_at_triangles,
            ),
            "bars": _strategies(
                "bars", "The probability that each method gives to each strategy.", strategies.pointed_at_bars
            ),
            "distance": Plot(
                title="Distance",
                description="Each method's distance to its equilibrium at each iteration, on a log axis.",
                shown=lambda state: typed(state) and not stepping(state),
            ),
            "gap": Plot(
                title="Gap",
                hint="solid: last iterate · dashed: average",
                description="The duality gap at each iteration, on a log axis. It is 0 at an equilibrium.",
                shown=tabled,
            ),
            "step": replace(
                STEP_PLOT,
                hint="thin arrows: −ηF, where F was taken",
                shown=lambda state: typed(state) and stepping(state),
            ),
        },
        actions={
            "new_noise": NEW_NOISE,
            "csv": Action(label="Save as CSV", run=partial(_csv, registry)),
            "python": copy_as_python(partial(_python, registry)),
        },
    )


def _strategies(name: str, description: str, on_point: Any) -> Plot[GamesState]:
    return Plot(
        title={"square": "Strategies", "triangles": "Mixed strategies", "bars": "Probabilities"}[name],
        description=f"{description} {MIXES}",
        square=True,
        shown=lambda state: strategies.shape(state) == name,
        on_point=on_point,
    )


def _state(registry: Registry) -> type[GamesState]:
    stepped = registry.extend(GamesState).extended(step_fields(registry))
    fields = stepped.fields()
    place = Place(
        label="Equilibrium",
        equilibria=listed_equilibria,
        help="The one that the distances and the local figures refer to.",
        shown=typed,
    )
    coloured = replace(
        fields["dissect"],
        label="Basins of",
        help="The method whose basins are drawn. It runs without noise.",
        kept=False,
        shown=lambda state: typed(state) and state.basins,
    )
    return stepped.extended(
        {
            "equilibrium": declare((), place),
            "basins_of": declare("", coloured),
            "anatomy": declare(True, replace(fields["anatomy"], shown=typed)),
        }
    )


def _csv(registry: Registry, state: GamesState) -> se.Work[Outcome]:
    return Outcome(text=as_csv(state, (yield from playing(registry, state))), filename="games.csv")


def _python(registry: Registry, state: GamesState) -> se.Work[str]:
    return as_python(state, (yield from playing(registry, state)))


def _frames(registry: Registry, state: GamesState) -> Iterator[Frame[Results]]:
    def patiently(work: se.Work[T]) -> Generator[Frame[Results], None, T]:
        return paced(held_back(work, PATIENCE_SECONDS), lambda now: Frame(progress=now, stale=EVERYTHING))

    results = yield from patiently(playing(registry, state))
    frame = Frame(tables=[table(state, results)], results=results, steps=state.steps)
    if tabled(state):
        shape = strategies.shape(state)
        keys = [strategies.EQUILIBRIUM, *[strategies.AVERAGE] * (state.average != "none")]
        keys = [strategies.EQUILIBRIUM_BARS] if shape == "bars" else keys
        yield replace(
            frame,
            plots={shape: strategies.picture(state, results), "gap": strategies.gap(state, results)},
            legend=[*(entry.style for entry in results.matrix.values()), *keys],
            caption=TABLED,
        )
        return
    view, entries = plot_data.view_of(state, results), results.typed
    step = None
    if stepping(state) and (entry := entries.get(dissected(state))):
        step = yield from patiently(_step(state, entry))
    plots = {
        "plane": plot_data.plane(state, results, view, step),
        "distance": plot_data.distance(state, results),
    }
    frame = replace(
        frame,
        plots=plots | ({"step": close_up(step, with_flow=state.flow)} if step else {}),
        hints={"plane": ""},
        readouts={"step": readout(step) if step else []},
        legend=[
            *(entry.style for entry in entries.values()),
            *plot_data.legend(state, view),
            *[FLOW] * state.flow,
        ],
        caption=TYPED,
    )
    if state.basins and entries:
        yield from _with_basins(frame, entries.get(state.basins_of) or next(iter(entries.values())), view)
    else:
        yield frame


def _step(state: GamesState, entry: TypedRun) -> se.Work[Step]:
    game, method = entry.run.game, se.without_average(entry.run.method)
    anatomy = yield from se.dissecting(
        game, method, start=start_of(state), step=state.at_step, noise=state.noise, seed=state.seed
    )
    return Step(entry.style, game, method, anatomy, saddle=entry.rest.point if entry.rest else None)


def _with_basins(frame: Frame[Results], entry: TypedRun, view: View) -> Iterator[Frame[Results]]:
    """The paths do not wait for the colours. Those of a drag of the start are remembered, and never blink."""
    steps = max(entry.run.steps, LEAST_BASIN_STEPS)

    def filled(found: se.Basins, progress: se.Progress | None = None) -> Frame[Results]:
        picture, colours = plot_data.basins(found, view)
        return replace(
            frame,
            plots={**frame.plots, "plane": frame.plots["plane"] | picture},
            hints={"plane": f"colours: where {entry.style.label} ends"},
            legend=[*(frame.legend or ()), *colours],
            progress=progress,
        )

    def so_far(progress: Any) -> Frame[Results]:
        return filled(progress.basins, progress)

    job = se.Job(basins(entry.run.game, entry.run.method, view, steps))
    if first := job.advance():
        yield replace(frame, plots={**frame.plots, "plane": frame.plots["plane"] | NO_BASINS}, progress=first)
        yield from paced(job.rest(), so_far)
    yield filled(job.result)

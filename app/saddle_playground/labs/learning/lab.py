"""The Learning lab, put together."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import Refusal
from saddle_playground.labs.shared.actions import NEW_NOISE, round_to_view

from . import constrained, on_data, own_data, well
from .exports import models_as_csv, race_as_csv
from .fitting import Fits, fitting_of
from .presets import PRESETS
from .state import LearningState, on, uses_data, with_methods

SMALL_PROBLEMS = {"well": well, "constrained": constrained}
USUAL_DATA = {"robust": "imbalanced", "adversarial": "fragile"}
PLOTS: dict[str, Plot[LearningState]] = {
    "paths": Plot(
        title="Paths",
        hint="rings: SAPD+'s centres",
        description="Each method's path on the double well, over the gradient field.",
        square=True,
        shown=on("well"),
        on_point=lambda state, x, y: {"x0": round_to_view(x, y), "y0": round_to_view(y, x)},
    ),
    "region": Plot(
        title="Feasible set",
        hint="drag the target",
        description="The polygon, the target, and each method's path to the nearest feasible point.",
        square=True,
        shown=on("constrained"),
        on_point=lambda state, x, y: {"target_x": round_to_view(x, y), "target_y": round_to_view(y, x)},
    ),
    "points": Plot(
        title="Data",
        description="The rows, what the adversary does to them, and the robust and ordinary boundaries.",
        shown=uses_data,
    ),
    "stages": Plot(
        title="Stages",
        description="The objective φ, and the convex stand-in that each stage of SAPD+ minimises.",
        shown=on("well"),
    ),
    "multipliers": Plot(
        title="Multipliers",
        hint="dashed: exact",
        description="Each method's four multipliers against the gradients used.",
        shown=on("constrained"),
    ),
    "weights": Plot(
        title="Weights",
        hint="1 is an equal share",
        description="A histogram of the adversary's weights for each class.",
        shown=on("robust"),
    ),
    "survival": Plot(
        title="Under attack",
        hint="click to set ε",
        description="The accuracy of the robust and the ordinary fit as the attack grows.",
        shown=on("adversarial"),
        on_point=lambda state, x, y: {"attack": round_to_view(max(x, 0), 0)},
    ),
    "progress": Plot(
        title="Race",
        description="How far each method is from optimal against the gradients used, on a log axis.",
    ),
}


def build(registry: Registry) -> Lab:
    return Lab(
        state=with_methods(registry),
        frames=partial(_frames, registry),
        settle=_settle,
        presets=PRESETS,
        opening=PRESETS[0],
        plots=PLOTS,
        controls=[
            *("problem", "coupling", "curvature", "stepsize", "momentum", "target_x", "target_y", "noise"),
            *("data", "file", "label", "positive", "penalty", "cost"),
        ],
        more={
            "Model": ["nonconvex", "ridge", "attack"],
            "Minibatches": ["batch", "variance_reduction"],
            "Methods": ["methods", "pace", "stage_steps", "smoothing", *registry.sliders],
            "Run": ["gradients", "x0", "y0", "seed", "new_noise"],
            "Your file": ["holdout", "header", "decimal"],
            "Take away": ["models_csv", "race_csv"],
        },
        actions={
            "new_noise": NEW_NOISE,
            "models_csv": Action(
                label="Save the models",
                help="Both fits' coefficients, in the file's own units, as CSV.",
                shown=uses_data,
                run=_save_models,
            ),
            "race_csv": Action(label="Save the race", help="As CSV.", run=partial(_save_race, registry)),
        },
    )


def _frames(registry: Registry, state: LearningState) -> Iterator[Frame]:
    if state.problem in SMALL_PROBLEMS:
        yield SMALL_PROBLEMS[state.problem].frame(registry, state)
    else:
        yield from on_data.frames(registry, state)


def _settle(state: LearningState, edited: Collection[str]) -> LearningState:
    if "problem" in edited and "data" not in edited and state.data != "file":
        state = replace(state, data=USUAL_DATA.get(state.problem, state.data))
    return own_data.settle(state, edited)


def _fits(state: LearningState) -> se.Work[Fits]:
    if state.data == "file" and not state.label:
        raise Refusal("label", "choose one first")
    return fitting_of(state).fits(state)


def _save_models(state: LearningState) -> se.Work[Outcome]:
    return Outcome(text=models_as_csv((yield from _fits(state))), filename="models.csv")


def _save_race(registry: Registry, state: LearningState) -> se.Work[Outcome]:
    if state.problem in SMALL_PROBLEMS:
        entries = SMALL_PROBLEMS[state.problem].race(registry, state)
    else:
        fits = yield from _fits(state)
        entries = yield from fitting_of(state).race(registry, state, fits)
    return Outcome(text=race_as_csv(entries), filename="learning.csv")

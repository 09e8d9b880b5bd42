"""The Learning lab, put together."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import saddle_engine as se
from saddle_engine.learning import RobustLogistic
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.shared.actions import NEW_NOISE, copy_as_python
from saddle_playground.labs.shared.plane import FITS, pointed_at
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS

from . import own_data, plot_data, table
from .exports import as_python, models_as_csv, race_as_csv
from .presets import PRESETS
from .racing import Results, race
from .results import ORDINARY, ROBUST, double_well, fit, lagrangian
from .state import LearningState, on, on_file, searched_fields, uses_data, with_methods

INTRODUCTIONS = {
    "well": "L = (x² − 1)²/4 + bxy − μy²/2 has a hump at x = 0, so it is not convex in x. "
    "SAPD+ ties x to a centre, takes N steps of SAPD, and then moves the centre.",
    "constrained": "x seeks the point of the polygon nearest the target, and y puts a price on "
    "crossing each wall. Only walls that hold x back keep one.",
    "robust": "The model x lowers a weighted loss, while an adversary y shifts the weights onto the rows "
    "that it gets wrong. The lower the penalty λ, the freer the adversary.",
    "adversarial": "The model x lowers the loss, while an adversary y moves every point towards the wrong "
    "side. The lower the cost c, the further it moves them.",
}
USUAL_DATA = {"robust": "imbalanced", "adversarial": "fragile"}
PLOTS: dict[str, Plot[LearningState]] = {
    "paths": Plot(
        title="Paths",
        hint="rings: centres",
        description="Each method's path on the double well, over the field. Rings mark SAPD+'s centres.",
        square=True,
        shown=on("well"),
        fits=FITS,
        on_point=pointed_at,
    ),
    "region": Plot(
        title="Feasible set",
        hint="drag the target",
        description="The polygon, the target, and each method's path to the nearest feasible point.",
        square=True,
        shown=on("constrained"),
        fits=FITS,
        on_point=partial(pointed_at, names=("target_x", "target_y")),
    ),
    "points": Plot(
        title="Data",
        description="The rows, what the adversary does to them, and the robust and ordinary boundaries.",
        shown=uses_data,
    ),
    "stages": Plot(
        title="Stages",
        description="The objective φ, and the convex stand-in that each stage of SAPD+ minimises. "
        "The dashed curve is the well alone.",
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
        on_point=lambda state, x, y: {"attack": round(max(x, 0), 2)},
    ),
    "progress": Plot(
        title="Race",
        description="How far each method is from optimal against the gradients used, on a log axis.",
    ),
}


def build(registry: Registry) -> Lab[LearningState, Results]:
    return Lab(
        state=with_methods(registry),
        frames=partial(_frames, registry),
        settle=partial(_settle, registry),
        presets=PRESETS,
        opening=PRESETS[0],
        unstated={"preset": "double-well"},
        plots=PLOTS,
        controls=[
            *(
                "problem",
                "coupling",
                "curvature",
                "stepsize",
                "timescale",
                "momentum",
                "target_x",
                "target_y",
            ),
            *("noise", "data", "file", "label", "positive", "penalty", "cost", "ridge", "tuning"),
        ],
        more={
            "Your file": ["unticked", "holdout", "header", "decimal"],
            "Model": ["nonconvex", "attack"],
            "Minibatches": ["batch", "variance_reduction"],
            "Below the noise floor": [name for name in SCHEDULE_CONTROLS if name != "timescale"],
            "Methods": ["methods", "pace", "stage_steps", "smoothing", *registry.sliders],
            "Run": ["gradients", "x0", "y0", "seed", "new_noise"],
            "Take away": ["models_csv", "race_csv", "python"],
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
            "python": copy_as_python(partial(_python, registry)),
        },
    )


def _frames(registry: Registry, state: LearningState) -> Iterator[Frame[Results]]:
    if not uses_data(state):
        stale = ["paths", "stages", "region", "multipliers", "progress", "table", "caption"]
        results = yield from paced(race(registry, state), lambda now: Frame(progress=now, stale=stale))
        yield replace(_without_data(state, results), decided=_decided(registry, state))
    elif on_file(state) and not state.label:
        plots = plot_data.nothing() | {"progress": plot_data.progress({}, state.budget, "|∇φ|")}
        caption = f"Choose the label column. By default {own_data.why_no_label(state)}."
        yield Frame(plots=plots, legend=[], tables=[], caption=caption, steps=0)
    else:
        yield from _on_data(registry, state)


def _without_data(state: LearningState, results: Results) -> Frame[Results]:
    runs = results.runs
    if state.problem == "well":
        problem = double_well(state)
        plots, hints = plot_data.on_well(state, problem, runs), plot_data.well_hints(problem)
        shown = table.well(state, problem, results)
    else:
        x, y = lagrangian(state).solution()
        plots, hints = plot_data.constrained(state, x, y, runs), {}
        shown = table.constrained(state, x, y, results)
    return Frame(
        plots=plots,
        hints=hints | _race_hint(state),
        legend=[run.style for run in runs.values()],
        tables=[shown],
        caption=INTRODUCTIONS[state.problem],
        results=results,
        steps=state.budget,
    )


def _on_data(registry: Registry, state: LearningState) -> Iterator[Frame[Results]]:
    """First the fits, then the race."""
    racing = ["progress", "table", "caption"]
    stale = [*racing, "points", "weights", "survival"]
    fits = yield from paced(fit(state), lambda now: Frame(progress=now, stale=stale))

    plots = {"points": plot_data.points(fits)}
    if isinstance(fits.problem, RobustLogistic):
        plots["weights"], hint = plot_data.weights(fits, fits.problem), "size: the adversary's weight"
    else:
        plots["survival"], hint = plot_data.survival(fits, state.attack), "strokes: the adversary's moves"
    fitted: Frame[Results] = Frame(
        plots=plots, hints={"points": hint} | _race_hint(state), decided=_decided(registry, state)
    )

    def with_results(results: Results) -> Frame[Results]:
        runs = results.runs
        methods = [entry.style for entry in runs.values()]
        return replace(
            fitted,
            plots=plots | {"progress": plot_data.progress(runs, state.budget, "|∇φ|")},
            legend=[
                *plot_data.class_styles(fits.rows),
                ROBUST,
                ORDINARY,
                *methods * ("progress" not in state.hide),
            ],
            tables=[table.data(state, fits, results)],
            caption=INTRODUCTIONS[state.problem],
            results=results,
            steps=state.budget if runs else 0,
        )

    # A large file's fits are worth reading while its race runs. For an example the table would flicker.
    interim, dimmed = (
        (with_results(Results(fits=fits)), ["progress"]) if state.data == "file" else (fitted, racing)
    )
    results = yield from paced(
        race(registry, state), lambda now: replace(interim, progress=now, stale=dimmed)
    )
    yield with_results(results)


def _race_hint(state: LearningState) -> dict[str, str]:
    usual = f"worst of {plot_data.WINDOW} steps" if state.problem == "well" else "0 at the solution"
    return {"progress": usual if state.average == "none" else "faint: not averaged"}


def _decided(registry: Registry, state: LearningState) -> dict[str, str]:
    return dict.fromkeys(searched_fields(registry), "tuned") if state.tuning == "best" else {}


def _settle(registry: Registry, state: LearningState, edited: Collection[str]) -> LearningState:
    if "tuning" not in edited and any(name in edited for name in searched_fields(registry)):
        state = replace(state, tuning="usual")
    if "problem" in edited and "data" not in edited and state.data != "file":
        state = replace(state, data=USUAL_DATA.get(state.problem, state.data))
    if "problem" in edited:
        state = replace(state, zoom="")
    return own_data.settle(state, edited)


def _save_models(state: LearningState) -> se.Work[Outcome]:
    return Outcome(text=models_as_csv((yield from fit(state))), filename="models.csv")


def _save_race(registry: Registry, state: LearningState) -> se.Work[Outcome]:
    return Outcome(text=race_as_csv((yield from race(registry, state)).runs), filename="learning.csv")


def _python(registry: Registry, state: LearningState) -> se.Work[str]:
    return as_python(state, (yield from race(registry, state)))

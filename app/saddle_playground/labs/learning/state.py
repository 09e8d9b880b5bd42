"""The Learning lab's parameters. Each problem shows only its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from saddle_engine import learning
from saddle_engine.learning import SAPDPlus
from saddle_playground.framework.fields import Choice, File, Flag, Number, Pick, Unticked, Upload
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import declare
from saddle_playground.labs.shared.plane import ZOOM
from saddle_playground.labs.shared.schedules import ScheduleState
from saddle_playground.labs.shared.state import GameState
from saddle_playground.parsing.sheet import LONGEST_NAME, MOST_BYTES

from . import own_data

PROBLEMS = {
    "well": "Double well",
    "robust": "Robust regression",
    "adversarial": "Adversarial training",
    "constrained": "Constrained",
}
DATA = {"imbalanced": "Imbalanced", "outliers": "Outliers", "fragile": "Fragile gap", "file": "Your file"}
BUDGETS = {"well": 600, "robust": 600, "adversarial": 400, "constrained": 100}
POSITION_LIMITS = (-100, 100)

Condition = Callable[["LearningState"], bool]


def on(*problems: str) -> Condition:
    return lambda state: state.problem in problems


on_well = on("well")
uses_data = on("robust", "adversarial")


def on_file(state: "LearningState") -> bool:
    return uses_data(state) and state.data == "file"


def is_nonconvex(state: "LearningState") -> bool:
    return state.problem == "well" or (state.problem == "robust" and state.nonconvex)


def _as_in_race(name: str, default: float, shown: Condition = on_well, **changes: Any) -> Any:
    return declare(default, replace(GameState.fields()[name], shown=shown, **changes))


def _number(default: float | None, label: str, shown: Condition, **details: Any) -> Any:
    return declare(default, Number(label=label, shown=shown, **details))


TARGET = Number(
    label="Target",
    slider=(-3, 3),
    limits=POSITION_LIMITS,
    shown=on("constrained"),
    help="Where x would like to be.",
)


@dataclass(frozen=True, kw_only=True)
class LearningState(ScheduleState):
    problem: str = declare("well", Choice(label="Problem", options=PROBLEMS, help="The saddle problem."))
    coupling: float = _as_in_race("coupling", 1.0)
    curvature: float = _as_in_race("curvature", 0.3, help="How concave L is in y. At 0 it is merely concave.")
    stepsize: float = _as_in_race("stepsize", 0.1, slider=(0.003, 1))
    momentum: float = _as_in_race(
        "momentum", 0.9, idle=lambda state: not {"sapd", SAPDPlus.key} & set(state.methods)
    )
    timescale: float = declare(
        1.0, replace(ScheduleState.fields()["timescale"], label="Timescale", shown=on_well)
    )
    tuning: str = declare(
        "usual",
        Choice(
            label="Stepsizes",
            options={"usual": "Not tuned", "best": "Each at its best"},
            help="Untuned, they come from the sliders or from the problem's constants. "
            "At its best, each method has the settings that one and the same search finds for it.",
        ),
    )
    x0: float = _as_in_race("x0", 1.5, limits=POSITION_LIMITS)
    y0: float = _as_in_race("y0", 1.0, limits=POSITION_LIMITS)
    stage_steps: int = _number(
        SAPDPlus.stage_steps,
        "Steps per stage",
        on_well,
        symbol="N",
        slider=(5, 300),
        limits=(1, 5000),
        whole=True,
        help="How long SAPD+ keeps each centre.",
    )
    smoothing: float = _number(
        learning.SMOOTHING,
        "Smoothing",
        lambda state: state.problem == "well" and not state.curvature,
        symbol="μ̂",
        slider=(1e-5, 1),
        limits=(1e-9, 100),
        log=True,
        help="The curvature in y that SAPD+ adds when there is none.",
    )

    data: str = declare(
        "imbalanced", Choice(label="Data", options=DATA, shown=uses_data, help="The rows to fit.")
    )
    file: File | None = declare(
        None,
        Upload(
            label="CSV file",
            largest=MOST_BYTES,
            accept=".csv,.tsv,.txt,.data,text/csv",
            options=("header", "decimal"),
            kept=True,
            shown=uses_data,
            help="A table with one row per example. It is kept in the server's memory only.",
        ),
    )
    label: str = declare(
        "",
        Pick(
            label="Label column", options=own_data.label_options, kept=True, shown=on_file, help="To predict."
        ),
    )
    positive: str = declare(
        "",
        Pick(
            label="Positive class",
            options=own_data.class_options,
            kept=True,
            shown=on_file,
            help="It is set against all the other classes.",
        ),
    )
    unticked: tuple[str, ...] = declare(
        (),
        Unticked(
            label="Features",
            options=own_data.feature_options,
            longest=4 * own_data.MOST_LISTED * LONGEST_NAME,
            kept=True,
            shown=on_file,
            help="The columns to learn from. A very wide file lists its first and last, and those left out.",
        ),
    )
    holdout: float = declare(
        25.0,
        Number(
            label="Held out, %",
            slider=(0, 50),
            limits=(0, 90),
            kept=True,
            shown=on_file,
            help="The share of each class that is kept to test on.",
        ),
    )
    header: str = declare(
        "auto",
        Choice(
            label="Header",
            options={"auto": "Work it out", "yes": "The first row", "no": "None"},
            kept=True,
            shown=uses_data,
            help="Whether the file names its columns.",
        ),
    )
    decimal: str = declare(
        "auto",
        Choice(
            label="Decimal mark",
            options={"auto": "Work it out", "point": "Point", "comma": "Comma"},
            kept=True,
            shown=uses_data,
            help="How the file writes its numbers.",
        ),
    )

    penalty: float = _number(
        learning.PENALTY,
        "Penalty",
        on("robust"),
        symbol="λ",
        slider=(0.03, 10),
        limits=(0.001, 10**6),
        log=True,
        help="What uneven weights cost the adversary. Lower is more robust.",
    )
    cost: float = _number(
        learning.COST,
        "Move cost",
        on("adversarial"),
        symbol="c",
        slider=(0.3, 30),
        limits=(0.01, 10**4),
        log=True,
        help="What moving a point costs the adversary. Lower is more robust.",
    )
    attack: float = _number(
        0.7,
        "Attack",
        on("adversarial"),
        symbol="ε",
        slider=(0, 1.5),
        limits=(0, 100),
        help="How far each held-out point may be moved, in standard deviations.",
    )
    ridge: float = _number(
        learning.RIDGE,
        "Ridge",
        uses_data,
        symbol="r",
        slider=(0.001, 1),
        limits=(1e-6, 1000),
        log=True,
        idle=is_nonconvex,
        help="What large coefficients cost.",
    )
    nonconvex: bool = declare(
        False,
        Flag(label="Non-convex", shown=on("robust"), help="A bumpy regulariser for the ridge, and SAPD+."),
    )
    batch: float = _number(
        100.0,
        "Minibatch, %",
        uses_data,
        slider=(5, 100),
        limits=(0.01, 100),
        log=True,
        help="The share of the rows behind each gradient. Smaller is noisier.",
    )
    variance_reduction: bool = declare(
        False,
        Flag(
            label="Variance reduction",
            shown=uses_data,
            idle=lambda state: state.batch == 100,
            help="A full gradient now and then, and minibatch differences between.",
        ),
    )

    target_x: float = declare(2.4, replace(TARGET, label="Target x₁"))
    target_y: float = declare(2.0, replace(TARGET, label="Target x₂"))
    noise: float = _as_in_race("noise", 0.0, on("well", "constrained"))
    pace: float = _number(
        1.0,
        "Stepsize factor",
        lambda state: state.problem != "well",
        slider=(0.1, 10),
        limits=(0.001, 1000),
        log=True,
        help="Multiplies the stepsizes that the problem's constants give.",
    )
    gradients: int | None = declare(
        None,
        Number(
            label="Gradients",
            limits=(2, 5000),
            whole=True,
            blank="usual",
            help="Each method's budget. Left empty, it suits the problem.",
        ),
    )
    seed: int = _as_in_race("seed", 0, lambda state: True)
    zoom: str | tuple[float, ...] = declare("", ZOOM)
    methods: tuple[str, ...] = ()
    """Declared by `with_methods`."""

    @property
    def budget(self) -> int:
        return self.gradients or BUDGETS[self.problem]


def with_methods(registry: Registry) -> type[LearningState]:
    """The state with the registry's methods on offer, and SAPD+."""
    state = registry.extend(LearningState)
    field: Any = state.fields()["methods"]
    options = {**field.options, SAPDPlus.key: SAPDPlus.name}
    chosen = tuple(key for key in options if key in (*state.methods, SAPDPlus.key))
    described = "The methods that take part. SAPD+ joins where the problem is not convex."
    state = state.extended({"methods": declare(chosen, replace(field, options=options, help=described))})
    return state.dimmed(searched_fields(registry), lambda state, name: state.tuning == "best")


def searched_fields(registry: Registry) -> list[str]:
    """Those that the search for each method's best takes over."""
    return ["stepsize", "momentum", "timescale", "stage_steps", "pace", *registry.sliders]

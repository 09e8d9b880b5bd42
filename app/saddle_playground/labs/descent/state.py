"""The Descent lab's parameters."""

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from saddle_engine import descent
from saddle_playground.framework.fields import Choice, Choices, Flag, Number
from saddle_playground.framework.formulas import Formula, Implied, Letters, Values, with_its_letters
from saddle_playground.framework.state import Refusal, State, declare
from saddle_playground.labs.shared.plane import ZOOM
from saddle_playground.labs.shared.state import GameState

from .examples import (
    EXAMPLES,
    FIXED_STEP,
    STYLES,
    fixed_step_method,
    function_of,
    playing,
    start_of,
    tolerance_of,
)

AUTO = "auto"
MOST_STEPS = 2000
MOST_RANK = 5
FIRST_FORMULA = "(x - 1)^2 + a(y - sin 2x)^2"
ALPHA, BETA = descent.HeavyBall.parameters().values()
NAMES = {key: style.label for key, style in STYLES.items()}
COSTS = {"iterations": "Iterations", "gradients": "Gradients", "cost": "Cost"}


@dataclass(frozen=True, kw_only=True)
class Automatic(Number):
    """A number that may be left to the lab: None, written "auto". Its slider follows what that stands for."""

    standing_for: Callable[[Any], float]

    def parse(self, text: str) -> float | None:
        return None if text.strip().lower() in ("", AUTO) else super().parse(text)

    def text(self, value: float | None) -> str:
        return AUTO if value is None else super().text(value)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": Number.__name__}

    def display(self, value: float | None, state: Any) -> dict[str, Any]:
        if value is None:
            return super().display(self.standing_for(state), state) | {"text": AUTO}
        return super().display(value, state)


def _as_in_race(name: str, **changes: Any) -> Any:
    return dataclasses.replace(GameState.fields()[name], **changes)


def _automatic(name: str, **changes: Any) -> Any:
    return declare(None, Automatic(**vars(GameState.fields()[name]) | changes))


def fixed_step_keys(state: "DescentState") -> list[str]:
    return [key for key in playing(state) if key in FIXED_STEP]


def _momentum_keys(state: "DescentState") -> list[str]:
    return [key for key in fixed_step_keys(state) if "momentum" in FIXED_STEP[key].parameters()]


def typed(state: "DescentState") -> bool:
    return state.function == "formula"


def accelerating(state: "DescentState") -> bool:
    return state.accelerate != "none"


def has_frontier(state: "DescentState") -> bool:
    return state.function == "quadratic" and bool(fixed_step_keys(state)) and not accelerating(state)


@dataclass(frozen=True, kw_only=True)
class DescentState(State):
    function: str = declare(
        "quadratic",
        Implied(
            label="Function",
            options={key: example.label for key, example in EXAMPLES.items()},
            help="What to minimise.",
        ),
    )
    formula: str = declare(
        "",
        Formula(
            label="f(x, y)",
            optional=True,
            help="Type any formula, such as x^2 + 10y² or |x| + a sin(y), and press Enter. "
            "Any other letter becomes a slider.",
            shown=typed,
        ),
    )
    letters: Values = declare((), Letters(shown=lambda state: typed(state) and bool(state.letters)))
    condition: float = declare(
        5.0,
        Number(
            label="Condition",
            symbol="κ",
            slider=(1, 1000),
            limits=(1, 1e6),
            log=True,
            help="The condition number: the quadratic's greatest curvature. Its least is 1.",
            shown=lambda state: state.function == "quadratic",
        ),
    )
    ridge: float = declare(
        0.001,
        Number(
            label="Ridge",
            symbol="m",
            slider=(1e-4, 1),
            limits=(1e-6, 1000),
            log=True,
            help="The logistic loss's least curvature. Its greatest is 1 more.",
            shown=lambda state: state.function == "logistic",
        ),
    )
    dimension: int = declare(
        2,
        Number(
            label="Dimension",
            symbol="n",
            slider=(2, 1000),
            limits=(2, 1000),
            log=True,
            whole=True,
            help="The number of coordinates. Paths are drawn for 2.",
            shown=lambda state: not typed(state),
        ),
    )
    methods: tuple[str, ...] = declare(
        ("gradient", "newton"), Choices(label="Methods", options=NAMES, help="The methods that take part.")
    )
    stepsize: float | None = _automatic(
        "stepsize",
        symbol=ALPHA.symbol,
        slider=(ALPHA.low, ALPHA.high),
        help="For gradient descent, heavy ball and Nesterov. With auto, each takes the textbook's.",
        idle=lambda state: not fixed_step_keys(state),
        standing_for=lambda s: fixed_step_method([*fixed_step_keys(s), "gradient"][0], s).stepsize,
    )
    momentum: float | None = _automatic(
        "momentum",
        symbol=BETA.symbol,
        help=f"{BETA.help} With auto, each method takes the textbook's for its stepsize.",
        shown=lambda state: bool(_momentum_keys(state)),
        idle=lambda state: False,
        standing_for=lambda s: fixed_step_method([*_momentum_keys(s), "heavy-ball"][0], s).momentum,
    )
    noise: float = declare(
        0.0,
        _as_in_race(
            "noise",
            help="The random error in the gradients of gradient descent, heavy ball and Nesterov.",
            idle=lambda state: not fixed_step_keys(state),
        ),
    )
    safeguard: bool = declare(
        True,
        Flag(
            label="Safeguard Newton",
            help="Makes the Hessian positive definite, and searches along the step.",
            shown=lambda state: "newton" in playing(state),
        ),
    )
    accelerate: str = declare(
        "none",
        Choice(
            label="Add jumps to",
            options={"none": "No method"} | NAMES,
            help="Runs this method a second time, with projective response surface acceleration.",
        ),
    )
    window: int = declare(
        5,
        Number(
            label="Iterates",
            symbol="K",
            slider=(3, 40),
            limits=(3, 200),
            whole=True,
            help="A jump is tried after this many steps. It must be at least (q + 1)(q + 2)/2.",
            shown=accelerating,
        ),
    )
    rank: int = declare(
        1,
        Number(
            label="Rank",
            symbol="q",
            slider=(1, MOST_RANK),
            limits=(1, MOST_RANK),
            whole=True,
            help="The dimension of the subspace in which the quadratic is fitted.",
            shown=accelerating,
        ),
    )
    jump: int = declare(
        1,
        Number(
            label="Jump shown",
            slider=(1, 60),
            limits=(1, MOST_STEPS),
            whole=True,
            help="Whose subspace and parabola are drawn. Play shows each in turn.",
            shown=accelerating,
        ),
    )
    steps: int = declare(300, _as_in_race("steps", limits=(1, MOST_STEPS), help="The most that a run takes."))
    tolerance: float | None = declare(
        None,
        Automatic(
            label="Stop at gradient",
            slider=(1e-10, 1),
            limits=(0, 1000),
            log=True,
            help="A run ends once |∇f| is below this. Auto is 0.1 on the quadratic, and else 0.00001.",
            standing_for=tolerance_of,
        ),
    )
    x0: float | None = _automatic("x0", standing_for=lambda state: start_of(state)[0])
    y0: float | None = _automatic("y0", standing_for=lambda state: start_of(state)[1])
    seed: int = declare(0, _as_in_race("seed"))
    against: str = declare(
        "iterations",
        Choice(
            label="Error against",
            options=COSTS,
            help="Cost counts a value or a gradient as 1, and a Hessian as n.",
        ),
    )
    show_frontier: bool = declare(
        False,
        Flag(
            label="Frontier",
            shown=has_frontier,
            help="Each method's rate and robustness as the stepsize varies.",
        ),
    )
    zoom: str | tuple[float, ...] = declare("", ZOOM)
    bounds: bool = declare(
        True, Flag(label="Textbook bounds", help="Draws them where their assumptions hold.")
    )


def settle(state: DescentState, edited: Collection[str]) -> DescentState:
    if "function" in edited:  # what suited one function is wild on another
        suited = ("stepsize", "momentum", "tolerance", "x0", "y0")
        state = state.replace(zoom="", **{name: None for name in suited if name not in edited})
    if typed(state):
        state = _with_a_formula(state, edited)
    rank = min(state.rank, state.dimension)
    while "window" in edited and "rank" not in edited and descent.least_window(rank) > state.window:
        rank -= 1
    return state.replace(rank=rank, window=max(state.window, descent.least_window(rank)))


def _with_a_formula(state: DescentState, edited: Collection[str]) -> DescentState:
    if "formula" in edited and not state.formula:
        raise Refusal("formula", "needs a formula, such as x^2 + 10y^2")
    state = with_its_letters(state.replace(formula=state.formula or FIRST_FORMULA, dimension=2))
    try:
        function_of(state)
    except ValueError as error:
        raise Refusal("formula", str(error).removeprefix("formula ")) from None
    return state

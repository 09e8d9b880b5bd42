"""The Games lab's parameters."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from saddle_playground.framework.fields import Choice, Flag, Number
from saddle_playground.framework.formulas import Formula, Implied, Letters, Values, with_its_letters
from saddle_playground.framework.state import Refusal, declare
from saddle_playground.labs.shared.plane import ZOOM
from saddle_playground.labs.shared.schedules import ScheduleState
from saddle_playground.labs.shared.state import GameState
from saddle_playground.parsing.matrices import read_matrix

from .fields import Payoffs, Probabilities

DIRAC_GAN = "-ln(1 + e^(-xy))"
ROCK_PAPER_SCISSORS = "[0,-1,1;1,0,-1;-1,1,0]"


def typed(state: Any) -> bool:
    return bool(state.kind == "formula")


def tabled(state: Any) -> bool:
    return bool(state.kind == "matrix")


def _as_in_the_race(name: str, default: object, **changes: Any) -> Any:
    return declare(default, replace(GameState.fields()[name], **changes))


def _start_of(player: str, strategy: str) -> Any:
    words = f"The probability of each {strategy} at the start. Any weights will do, such as 2 1 1."
    return declare((), Probabilities(label=f"Start of {player}", help=words, shown=tabled))


@dataclass(frozen=True, kw_only=True)
class GamesState(ScheduleState):
    kind: str = declare(
        "formula",
        Implied(
            label="Game",
            options={"formula": "Typed formula", "matrix": "Payoff matrix"},
            help="A game of two numbers that you type, or a table of payoffs with mixed strategies.",
        ),
    )
    formula: str = declare(
        DIRAC_GAN,
        Formula(
            label="L(x, y)",
            help="x minimises this and y maximises it. Type any formula, such as x^2/2 + 2xy - y² or "
            "a sin(x) y, and press Enter. Any other letter becomes a slider.",
            shown=typed,
        ),
    )
    letters: Values = declare((), Letters(shown=lambda state: typed(state) and bool(state.letters)))
    payoffs: str = declare(
        "",
        Payoffs(
            label="Payoffs",
            placeholder="Paste from a spreadsheet, CSV, NumPy or MATLAB",
            help="What the column player x pays the row player y. Up to 60×60.",
            shown=tabled,
        ),
    )
    geometry: str = declare(
        "entropy",
        Choice(
            label="Geometry",
            options={"entropy": "Entropy", "euclidean": "Euclidean"},
            help="An entropy step multiplies probabilities. A Euclidean step adds to them, and is projected.",
            shown=tabled,
        ),
    )
    stepsize: float = _as_in_the_race("stepsize", 0.4)
    timescale: float = declare(
        1.0,
        replace(
            ScheduleState.fields()["timescale"],
            label="Timescale",
            symbol="",
            shown=lambda state: typed(state) or state.timescale != 1,
        ),
    )
    momentum: float = _as_in_the_race("momentum", 0.8, shown=lambda state: "sapd" in state.methods)
    noise: float = _as_in_the_race("noise", 0.0)
    seed: int = _as_in_the_race("seed", 0)
    steps: int = _as_in_the_race("steps", 400)
    x0: float = _as_in_the_race("x0", 1.0, shown=typed)
    y0: float = _as_in_the_race("y0", 1.0, shown=typed)
    px: tuple[float, ...] = _start_of("x", "column")
    py: tuple[float, ...] = _start_of("y", "row")
    reach: float = declare(
        3.0,
        Number(
            label="Usual view",
            limits=(1e-6, 1e6),
            help="How far the plane reaches from 0, until you zoom or start further out.",
            shown=typed,
        ),
    )
    equilibrium: tuple[float, ...] = ()
    """Declared by the lab, which can list the equilibria."""
    basins: bool = declare(
        False,
        Flag(
            label="Basins",
            help="Colours each start by where a method ends, given 1,000 steps or more.",
            shown=typed,
        ),
    )
    zoom: str | tuple[float, ...] = declare("", ZOOM)
    methods: tuple[str, ...] = ()
    basins_of: str = ""
    anatomy: bool = True
    dissect: str = ""
    flow: bool = False
    """These five are declared by the lab, which knows the methods on offer."""


def settle(state: GamesState, edited: Collection[str]) -> GamesState:
    if "payoffs" in edited and not state.payoffs.strip():
        raise Refusal("payoffs", "has no numbers")
    state = with_its_letters(state.replace(kind=state.kind or ("matrix" if state.payoffs else "formula")))
    if "formula" in edited and "equilibrium" not in edited:
        state = state.replace(equilibrium=())
    if typed(state):
        return state
    state = state.replace(payoffs=state.payoffs or ROCK_PAPER_SCISSORS)
    for name, size in zip(("py", "px"), read_matrix(state.payoffs).shape, strict=True):
        if (count := len(getattr(state, name))) != size:
            if count and name in edited:
                raise Refusal(name, f"needs one number for each strategy, which makes {size}")
            state = state.replace(**{name: _off_centre(size, name == "px")})
    return state


def _off_centre(size: int, falling: bool) -> tuple[float, ...]:
    """Equal weights are the equilibrium of many a game, and would show nothing."""
    weights = [size + index for index in range(size)][:: -1 if falling else 1]
    return tuple(round(each / sum(weights), 4) for each in weights)

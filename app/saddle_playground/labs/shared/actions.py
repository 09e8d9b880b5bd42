"""Buttons and pointer moves that several labs offer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import saddle_engine as se
from saddle_playground.framework.formatting import number
from saddle_playground.framework.lab import Action, Outcome
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import State

from .games import describe_game, game_of
from .matrix_state import MatrixState
from .schedules import UNWRAPPED

S = TypeVar("S", bound=State)
NEW_NOISE: Action[Any] = Action(
    label="New noise", help="The next seed.", run=lambda state: Outcome(values={"seed": state.seed + 1})
)


def copy_as_python(write: Callable[[S], str | se.Work[str]]) -> Action[S]:
    """`write` gives the script, which is empty if the page has no results."""

    def run(state: S) -> se.Work[Outcome]:
        written = write(state)
        text = written if isinstance(written, str) else (yield from written)
        return Outcome(text=text, notice="" if text else "There are no results to copy yet.")

    return Action(
        label="Copy as Python", help="A script that prints these numbers and saves the plots.", run=run
    )


def race_this(registry: Registry, state: MatrixState, method: se.Method) -> Outcome:
    """Go to the race with this method's parameters. The race is scalar, and takes the strongest coupling."""
    values = (
        registry.values(method)
        | UNWRAPPED
        | {
            "tuning": "shared",
            "coupling": state.coupling,
            "curvature": state.curvature,
        }
    )
    outcome = Outcome(lab="race", values=values, ticks={"methods": method.key})
    if state.game == "scalar":
        return outcome
    coupling = float(f"{game_of(state).singular_values[0]:.12g}")
    notice = (
        f"The race is scalar, so of {describe_game(state)} it runs only the strongest coupling, "
        f"b = {number(coupling)}, with μ = {number(state.curvature)}. Its ρ and J will differ."
    )
    return replace(outcome, values=values | {"coupling": coupling}, notice=notice)

"""The fields that choose a game."""

import dataclasses
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from saddle_playground.framework.fields import Choice, Number, Text
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import declare
from saddle_playground.parsing.matrices import LONGEST_SIDE, LONGEST_TEXT, read_matrix

from .state import GameState

GAME_CONTROLS = ("game", "dimension", "condition", "dual_curvature", "k", "p", "q")
"""For a section under More. Coupling and Curvature are the lab's to place."""
GAME_FIELDS = ("coupling", "curvature", *GAME_CONTROLS)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Matrix(Text):
    longest: int = LONGEST_TEXT
    kept: bool = True

    def in_link(self, text: str) -> str:
        return _without_padding(text) if len(text) > 200 else text


@lru_cache(32)
def _without_padding(text: str) -> str:
    if not text.strip():
        return ""
    rows = (",".join(repr(entry).removesuffix(".0") for entry in row) for row in read_matrix(text).tolist())
    return f"[{';'.join(rows)}]"


def _optional_matrix(name: str, term: str) -> Matrix:
    return Matrix(
        label=f"Matrix {name}",
        placeholder="none",
        help=f"Adds {term}. Symmetric and positive semidefinite. A K of another size clears it.",
        shown=lambda state: state.game == "own",
    )


@dataclass(frozen=True, kw_only=True)
class MatrixState(GameState):
    game: str = declare(
        "scalar",
        Choice(
            label="Game",
            options={"scalar": "Scalar", "spread": "Spread of couplings", "own": "Your own K"},
            help="One coupling, many of different strengths, or a matrix of your own.",
        ),
    )
    coupling: float = declare(
        GameState.coupling,
        dataclasses.replace(GameState.fields()["coupling"], shown=lambda state: state.game != "own"),
    )
    dimension: int = declare(
        10,
        Number(
            label="Dimension",
            symbol="n",
            slider=(2, 30),
            limits=(1, LONGEST_SIDE),
            whole=True,
            help="How many couplings there are. x and y each have this many coordinates.",
            shown=lambda state: state.game == "spread",
        ),
    )
    condition: float = declare(
        10.0,
        Number(
            label="Condition number",
            symbol="κ",
            slider=(1, 1000),
            limits=(1, 1e6),
            log=True,
            help="The couplings fall from b to b/κ, by equal factors.",
            shown=lambda state: state.game == "spread",
        ),
    )
    dual_curvature: float | None = declare(
        None,
        Number(
            label="Curvature in y",
            symbol="μy",
            limits=(0, 1000),
            blank="as μ",
            help="A separate curvature for y. Curvature is then that of x alone.",
            shown=lambda state: state.game != "scalar",
        ),
    )
    k: str = declare(
        "",
        Matrix(
            label="Matrix K",
            placeholder="Paste from a spreadsheet, CSV, NumPy or MATLAB",
            help="The coupling yᵀKx: a row for each coordinate of y, and a column for each of x.",
        ),
    )
    p: str = declare("", _optional_matrix("P", "½xᵀPx"))
    q: str = declare("", _optional_matrix("Q", "−½yᵀQy"))


S = TypeVar("S", bound=MatrixState)


def with_one_method(registry: Registry, state: type[S]) -> type[S]:
    """`registry.extend(state)` with a field `method`, and with only that method's parameters on show."""
    extended = registry.extend(state)
    owners: dict[str, list[str]] = {}
    for key, kind in registry.kinds.items():
        for parameter in kind.declarations():
            owners.setdefault(registry.field_name(key, parameter), []).append(key)

    def shown_for(name: str, keys: list[str]) -> Any:
        field = replace(extended.fields()[name], shown=lambda s: s.method in keys, idle=lambda s: False)
        return declare(getattr(extended, name), field)

    names = {key: kind.name for key, kind in registry.kinds.items()}
    chooser = declare("sapd", Choice(label="Method", options=names, help="The method to look at."))
    sliders = {name: shown_for(name, keys) for name, keys in owners.items() if name in extended.fields()}
    return extended.extended({"method": chooser, **sliders})

"""The Games lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from typing import Any

import numpy as np

from saddle_engine import Status
from saddle_playground.framework.lab import Preset
from saddle_playground.framework.registry import Registry
from saddle_playground.parsing.matrices import read_matrix

from .results import MatrixRun, Results, TypedRun
from .state import DIRAC_GAN, ROCK_PAPER_SCISSORS, GamesState, tabled, typed

PENALISED = f"{DIRAC_GAN} - γ y^2/2"
FORSAKEN = "x(y - 0.45) + (x² - y²)/4 - (x⁴ - y⁴)/2 + (x⁶ - y⁶)/6"
NO_SADDLE = "-x^2/8 - y^2/2 + 0.6xy"
DOUBLE_WELL = "(x^2 - 1)^2/4 + xy - 0.3y^2/2"
PENNIES = "[1,-1;-1,1]"
WITH_A_WELL = "[0,-1,1,-1;1,0,-1,1;-1,1,0,-1;1,-1,1,0]"


def _runs(state: GamesState, results: Results, formula: str, *keys: str) -> list[TypedRun]:
    """These methods' runs, if they all play this formula in the plain way and have local figures."""
    plain = typed(state) and state.formula == formula and not (state.changes_with_time or state.noise)
    found = [results.typed[key] for key in keys if key in results.typed and results.typed[key].local]
    return found if plain and len(found) == len(keys) else []


def _mixes(state: GamesState, results: Results, payoffs: str, *keys: str) -> list[MatrixRun]:
    plain = tabled(state) and state.geometry == "entropy" and state.schedule == "constant" and not state.noise
    if (
        plain
        and np.array_equal(read_matrix(state.payoffs), read_matrix(payoffs))
        and results.matrix.keys() >= {*keys}
    ):
        return [results.matrix[key] for key in keys]
    return []


def _attracts(entry: TypedRun) -> bool:
    return entry.local is not None and entry.local.verdict is Status.CONVERGES


def _growth(entry: TypedRun) -> float:
    """Of the distance to the origin, from the start to the end."""
    return float(np.hypot(*entry.path[-1]) / (np.hypot(*entry.path[0]) or np.nan))


def _dirac_gan(state: GamesState, results: Results) -> bool:
    if not (runs := _runs(state, results, DIRAC_GAN, "gda", "extragradient")):
        return False
    gda, extragradient = runs
    return not _attracts(gda) and _growth(gda) > 1 and _attracts(extragradient) and _growth(extragradient) < 1


def _penalty_damps(state: GamesState, results: Results) -> bool:
    runs = _runs(state, results, PENALISED, "gda")
    return bool(runs) and state.timescale == 1 and _attracts(runs[0]) and _growth(runs[0]) < 1


def _cycle_shields(state: GamesState, results: Results) -> bool:
    runs = _runs(state, results, FORSAKEN, "gda", "extragradient")
    coloured = state.basins and state.basins_of == "extragradient"
    return bool(runs) and coloured and all(e.verdict is Status.CYCLES and _attracts(e) for e in runs)


def _settles_off_a_saddle(state: GamesState, results: Results) -> bool:
    runs = _runs(state, results, NO_SADDLE, "gda", "extragradient")
    return bool(runs) and all(entry.verdict is Status.CONVERGED for entry in runs)


def _timescales_decide(state: GamesState, results: Results) -> bool:
    runs = _runs(state, results, DOUBLE_WELL, "gda", "extragradient")
    fast = state.timescale > 10 / 3
    return (
        bool(runs)
        and all(_attracts(entry) == fast for entry in runs)
        and all(
            entry.verdict not in (Status.DIVERGES, Status.CYCLES if fast else Status.CONVERGED)
            for entry in runs
        )
    )


def _out_and_home(state: GamesState, results: Results, payoffs: str, cure: str) -> bool:
    if not (runs := _mixes(state, results, payoffs, "gda", cure)):
        return False
    plain, cured = runs
    return bool(
        plain.verdict is Status.NOT_SETTLED
        and plain.gaps[-plain.run.window :].mean() > plain.gaps[: plain.run.window].mean()
        and plain.average_gaps[-1] < plain.gaps[0]
        and cured.verdict in (Status.CONVERGED, Status.IMPROVING)
    )


def _rock_dies_out(state: GamesState, results: Results) -> bool:
    runs = _mixes(state, results, WITH_A_WELL, "gda", "optimistic")
    return bool(runs) and all(
        entry.path[-1, [0, 4]].max() < 0.01 < entry.path[0, [0, 4]].min() for entry in runs
    )


def presets(registry: Registry) -> tuple[Preset[GamesState, Results], ...]:
    own = [kind.key for kind in registry.own]

    def formula(
        text: str, methods: tuple[str, ...] = ("gda", "extragradient"), **values: Any
    ) -> dict[str, Any]:
        game = {"kind": "formula", "formula": text, "letters": ()}
        return game | {"methods": registry.in_order(*methods, *own)} | values

    def matrix(payoffs: str, cure: str, **values: Any) -> dict[str, Any]:
        return {
            "kind": "matrix",
            "payoffs": payoffs,
            "methods": registry.in_order("gda", cure, *own),
        } | values

    return (
        Preset(
            label="Dirac-GAN",
            main=True,
            values=formula(DIRAC_GAN, stepsize=0.3, steps=300),
            caption="The smallest GAN: a generator puts its one sample at x, the real data sit at 0, and y "
            "is the critic's slope. GDA spirals away from the equilibrium, as it does at any stepsize. "
            "Extragradient looks ahead, and spirals in.",
            holds=_dirac_gan,
        ),
        Preset(
            label="Gradient penalty",
            main=True,
            values=formula(PENALISED, ("gda",), letters=(("γ", 0.3),), stepsize=0.3, steps=300, reach=2.0),
            caption="A penalty γ on the critic's slope acts as friction, and now plain GDA comes home. Near "
            "the equilibrium, the swinging stops at γ = 1. Take γ down to 0 to get the Dirac-GAN back.",
            holds=_penalty_damps,
        ),
        Preset(
            label="Rock-paper-scissors",
            main=True,
            values=matrix(
                ROCK_PAPER_SCISSORS,
                "optimistic",
                stepsize=0.3,
                steps=200,
                px=(0.5, 0.3, 0.2),
                py=(0.2, 0.3, 0.5),
            ),
            caption="Multiplicative weights chases whatever just won, and spirals out towards the edges: "
            "only its average closes in. With optimism, the same stepsize brings the strategies themselves "
            "home, to a third each.",
            holds=lambda state, results: _out_and_home(state, results, ROCK_PAPER_SCISSORS, "optimistic"),
        ),
        Preset(
            label="Matching pennies",
            values=matrix(PENNIES, "extragradient", stepsize=0.2, steps=200, px=(0.7, 0.3), py=(0.6, 0.4)),
            caption="y wins if two coins match, and x if they differ, so both should toss fairly. "
            "Multiplicative weights circles ever further from that, though its average closes in. "
            "Mirror-prox looks ahead, and spirals in.",
            holds=lambda state, results: _out_and_home(state, results, PENNIES, "extragradient"),
        ),
        Preset(
            label="Dominated strategy",
            values=matrix(
                WITH_A_WELL,
                "optimistic",
                stepsize=0.3,
                steps=200,
                px=(0.5, 0.2, 0.2, 0.1),
                py=(0.4, 0.3, 0.2, 0.1),
            ),
            caption="Add a well, which beats rock and scissors, and loses to paper. It never does worse than "
            "rock. Press Play: under both methods, rock dies out.",
            holds=_rock_dies_out,
        ),
        Preset(
            label="Shielding cycle",
            values=formula(
                FORSAKEN, stepsize=0.1, steps=400, reach=2.0, basins=True, basins_of="extragradient"
            ),
            caption="The equilibrium attracts both methods, since each has a local ρ below 1. Yet from this "
            "start neither gets there: a cycle catches them first. The colours show the starts that do. Drag "
            "the start into them.",
            holds=_cycle_shields,
        ),
        Preset(
            label="Stable, yet no saddle",
            values=formula(NO_SADDLE, stepsize=0.2, steps=300, x0=-0.5, y0=2.5),
            caption="Both methods converge, but not to a saddle. Along x alone the origin is a maximum of L, "
            "so x would gain by leaving it if y stood still. Convergence does not show that a game is "
            "solved.",
            holds=_settles_off_a_saddle,
        ),
        Preset(
            label="Two timescales",
            values=formula(DOUBLE_WELL, stepsize=0.05, steps=400, timescale=8.0, reach=2.0, x0=1.0, y0=0.5),
            caption="The origin is a local minimax: x is at its best there only once y has answered. So it "
            "attracts only if y steps over 10/3 times as far as x. Take the timescale down to 1, and "
            "it repels.",
            holds=_timescales_decide,
        ),
    )

"""The lab's table, for the page and the terminal."""

import numpy as np

import saddle_engine as se
from saddle_engine import Array, Status
from saddle_playground.framework.formatting import NONE, number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.labs.shared.table import settings

from .fields import point_text, strategy_names
from .results import MatrixRun, Results, TypedRun, matrix_game
from .state import GamesState, typed

MOST_LISTED = 6
"""Strategies of one player, in the note."""
SETTINGS = {"Settings": "The parameters that this method runs with."}
TYPED_COLUMNS = SETTINGS | {
    "Equilibrium": "The one that this row refers to: the nearest to the run's end, unless you pick one.",
    "Local ρ": "Close to that equilibrium and without noise, the distance changes by this factor at each "
    "step. Below 1 it attracts the method, and above 1 it repels it.",
    "Local J": "How much the method amplifies a small noise there. A lower J is better.",
    "Local floor σJ": "The root-mean-square distance at which a run with a small noise hovers there.",
    "Step's eigenvalues": "Of the method's step there. The largest size among them is ρ.",
    "Measured": "This run's root-mean-square distance to that equilibrium over its last half.",
    "Verdict": "What became of this run.",
}
MATRIX_COLUMNS = SETTINGS | {
    "Last gap": "The duality gap at the end: what the two players could gain, together, by each "
    "switching to a best reply. It is 0 exactly at an equilibrium.",
    "Average's gap": "The duality gap of the players' average strategies over the run.",
    "Last payoff": "What x pays y on average with the last strategies. At an equilibrium it is the value.",
    "Verdict": "What became of the last iterate and of the average.",
}


def table(state: GamesState, results: Results) -> Table:
    absent = "".join(f" {name} sits out: {reason}." for name, reason in results.absent.items())
    if typed(state):
        return Table(
            "Results",
            TYPED_COLUMNS,
            [(entry.style, _typed_cells(entry)) for entry in results.typed.values()],
            note=(_about_equilibria(state, results) + absent).strip(),
            extra=["Step's eigenvalues", *["Local floor σJ"] * (not state.noise)],
            key={"Local ρ": "local ρ", "Measured": "distance"},
        )
    return Table(
        "Results",
        MATRIX_COLUMNS,
        [(entry.style, _matrix_cells(entry)) for entry in results.matrix.values()],
        note=_about_value(matrix_game(state)) + absent,
        extra=["Last payoff"],
        key={"Last gap": "gap", "Average's gap": "average's"},
    )


def _typed_cells(entry: TypedRun) -> list[str]:
    local, figures, stayed = entry.local, [NONE] * 4, entry.verdict is not Status.LEFT_DOMAIN
    if local and local.verdict is Status.NOT_EXACT:
        figures[:2] = [Status.NOT_EXACT] * 2
    elif local:
        floor = entry.run.noise * local.J if local.verdict is Status.CONVERGES else local.J
        figures = [rate(local.rho), number(local.J, 4), number(floor), _eigenvalues(local.eigenvalues)]
    return [
        settings(entry.run.method),
        point_text(entry.rest.point) if entry.rest else NONE,
        *figures,
        number(entry.measured.measured[0]) if entry.measured and stayed else NONE,
        entry.verdict + _heading(entry),
    ]


def _heading(entry: TypedRun) -> str:
    """Of a run that is still moving, if each quarter of it is clearly further in, or out, than the last."""
    if (
        entry.verdict is not Status.STILL_MOVING
        or not (entry.rest and entry.rest.isolated)
        or entry.run.steps < 8
    ):
        return ""
    means = np.array([part.mean() for part in np.array_split(entry.distances, 4)])
    if (means[1:] < 0.98 * means[:-1]).all():
        return ": closing in"
    return ": drifting away" if (means[1:] > 1.02 * means[:-1]).all() else ""


def _eigenvalues(values: np.ndarray, size: float = 1) -> str:
    """Of a matrix of about this size, whose rounding is left out. A conjugate pair is written once."""
    real, imaginary = (np.where(abs(part) > 1e-12 * size, part, 0) for part in (values.real, values.imag))
    upper = sorted((z for z in (real + 1j * imaginary).tolist() if z.imag >= 0), key=abs, reverse=True)
    return ", ".join(number(z.real) + (f" ± {number(z.imag)}i" if z.imag else "") for z in upper)


def _about_equilibria(state: GamesState, results: Results) -> str:
    if not {"x", "y"} & set(state.formula):
        return "This formula has no x and no y, so nothing moves. The players are those two, in lower case."
    rests = {point_text(entry.rest.point): entry.rest for entry in results.typed.values() if entry.rest}
    if results.typed and not rests:
        return "No equilibrium was found near these runs, so there is no distance and no local rate."
    return " ".join(_about(place, rest) for place, rest in rests.items())


def _about(place: str, rest: se.Equilibrium) -> str:
    kind = {
        se.Kind.NEITHER: "is neither a local saddle nor a local minimax",
        se.Kind.UNDECIDED: "is an equilibrium whose kind is undecided",
    }.get(rest.kind, f"is a {rest.kind}")
    if not rest.smooth:
        return f"{place} is an equilibrium at a kink of L, so it has no local rate."
    curve = "" if rest.isolated else ", on a curve of equilibria"
    eigenvalues = _eigenvalues(rest.eigenvalues, rest.smoothness)
    return f"{place} {kind}{curve}. F's Jacobian there has eigenvalues {eigenvalues}."


def _matrix_cells(entry: MatrixRun) -> list[str]:
    game, verdict = entry.run.game, entry.verdict
    x, y = np.split(entry.path[-1], game.sizes[:1])
    helped = verdict is Status.NOT_SETTLED and entry.trend(entry.average_gaps) is not Status.NOT_SETTLED
    lost = verdict is Status.DIVERGES
    return [
        settings(entry.run.method),
        number(entry.gaps[-1]),
        NONE if lost else number(entry.average_gaps[-1]),
        NONE if lost else _payoff(game, y @ game.payoffs @ x),
        "only its average closes in" if helped else verdict,
    ]


def _payoff(game: se.MatrixGame, value: float) -> str:
    return number(value if abs(value) > 1e-12 * abs(game.payoffs).max() else 0, 4)


def _about_value(game: se.MatrixGame) -> str:
    (x, y), (rows, columns) = game.equilibrium, strategy_names(game.payoffs)

    def mixture(probabilities: Array, names: list[str], word: str) -> str:
        used = [(names[i], probabilities[i]) for i in np.flatnonzero(probabilities > 1e-9)]
        if len(used) > MOST_LISTED:
            return f"{len(used)} of its {len(names)} {word}s"
        return ", ".join(f"{f'{word} ' * name.isdigit()}{name} ({100 * p:.3g}%)" for name, p in used)

    of_x, of_y = mixture(x, list(columns), "column"), mixture(y, list(rows), "row")
    played = f"both play {of_x}" if of_x == of_y else f"x plays {of_x}; y plays {of_y}"
    return f"The value is {_payoff(game, game.value)}. In one equilibrium, {played}."

"""Each problem's table, and the wording that the terminal shares."""

import math
from collections.abc import Callable

import numpy as np

from saddle_engine import SAPD, Method, Status, learning
from saddle_playground.framework.formatting import NONE, number
from saddle_playground.framework.frame import Table
from saddle_playground.framework.styles import Style
from saddle_playground.parsing.text import counted

from .racing import Results
from .results import EXACT, ORDINARY, ROBUST, Fits, Split, accuracies
from .state import LearningState

SETTINGS = {"Settings": "The stepsizes in x and in y that the run starts with, and any other parameters."}
VERDICT = {"Verdict": "How the run ended. It has converged once its residual stays below about 10⁻³."}
WELL_COLUMNS = {
    **SETTINGS,
    "Final x": "Where the run ends.",
    "Largest |x|": "Over the last quarter of the run.",
    "|∇φ|": "The slope of φ(x), the maximum of L over y, at the final x. It is 0 at a solution.",
    **VERDICT,
}
CONSTRAINED_COLUMNS = {
    **SETTINGS,
    "Final x": "Where the run ends.",
    "Multipliers y": "The price of each wall: how fast ½|x − c|² would fall if the wall gave way.",
    "KKT residual": "0 when the forces on x balance, x is feasible, and walls that x is clear of are free.",
    **VERDICT,
}
OPTIMALITY = {
    "Objective φ": "The loss against the adversary's best reply, with the regulariser. Lower is better.",
    "|∇φ|": "The slope of φ. It is 0 at the solution.",
}
ACCURACIES = {
    "robust": {"Worst class": "Accuracy on the class where it is lower.", "Average": "Accuracy on all rows."},
    "adversarial": {"Under attack": "Accuracy after the worst move of size ε.", "Clean": "With no attack."},
}


def well(state: LearningState, problem: learning.DoubleWell, results: Results) -> Table:
    def cells(run: learning.Trace) -> list[str]:
        x = run.x[:, 0]
        return [number(x[-1]), number(np.abs(x[3 * len(x) // 4 :]).max()), number(run.residual[-1])]

    note = "With no curvature φ is not smooth, so its Moreau envelope stands in for it."
    return Table(
        "Results",
        WELL_COLUMNS,
        _rows(results, cells),
        key={"Final x": "x", "|∇φ|": "|∇φ|"},
        note=" ".join([note] * math.isinf(problem.stiffness) + _race_notes(state, results)),
    )


def constrained(state: LearningState, x: np.ndarray, y: np.ndarray, results: Results) -> Table:
    """Given the exact solution."""
    rows = _rows(results, lambda run: [_listed(run.x[-1]), _listed(run.y[-1]), number(run.residual[-1])])
    return Table(
        "Results",
        CONSTRAINED_COLUMNS,
        [*rows, (EXACT, [NONE, _listed(x), _listed(y), "0", "the solution"])],
        key={"KKT residual": "residual"},
        note=" ".join(_race_notes(state, results)),
    )


def data(state: LearningState, fits: Fits, results: Results) -> Table:
    problem = fits.problem

    def cells(x: np.ndarray) -> list[str]:
        # Outside its ball, adversarial training has no best reply.
        allowed = np.allclose(problem.project_x(x), x)
        optimality = (
            [number(problem.objective(x), 6), number(problem.residual(x), 2)] if allowed else ["–", "–"]
        )
        return [*optimality, *map(percent, accuracies(state, fits, x))]

    rows = [
        (ROBUST, [NONE, *cells(fits.robust.x), outcome(fits.robust)]),
        (ORDINARY, [NONE, *cells(fits.ordinary), "has no adversary"]),
        *_rows(results, lambda run: cells(run.x[-1]), diverged=("∞", "∞", "–", "–")),
    ]
    notes = [account(fits.rows), *fits.rows.notes]
    if not np.allclose(problem.project_x(1.001 * fits.robust.x), 1.001 * fits.robust.x):
        notes.append("The robust fit is held to |x|² ≤ 3c.")
    columns = SETTINGS | OPTIMALITY | ACCURACIES[state.problem] | VERDICT
    return Table(
        "Results",
        columns,
        rows,
        first_heading="Model",
        note=" ".join(notes + _race_notes(state, results)),
        extra=["Objective φ"],
        key={name: name.lower() for name in ACCURACIES[state.problem]} | {"|∇φ|": "|∇φ|"},
    )


def account(rows: Split) -> str:
    """Which rows the numbers are about."""
    tested = "them" if rows.tested is rows.fitted else counted(len(rows.tested.labels), "held-out row")
    size = f"{len(rows.fitted.labels):,} rows, {counted(len(rows.names), 'feature')}"
    return f"Fitted on {size}. Accuracy is on {tested}."


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def outcome(solution: learning.Solution) -> str:
    ending = "solved" if solution.converged else "not solved"
    return f"{ending} by {solution.method} in {counted(round(solution.gradients), 'gradient')}"


def _rows(
    results: Results,
    cells: Callable[[learning.Trace], list[str]],
    diverged: tuple[str, ...] = ("∞", "∞", "∞"),
) -> list[tuple[Style, list[str]]]:
    def row(run: learning.Trace) -> list[str]:
        return [_settings(run.method), *(diverged if run.diverged else cells(run)), _verdict(run)]

    rows = [(entry.style, row(entry.trace)) for entry in results.runs.values()]
    return rows + [(style, [NONE] * (1 + len(diverged)) + ["sits out"]) for style in results.sitting_out]


def _settings(method: Method) -> str:
    """SAPD+'s γ and μ̂ belong to the problem, so its N stands in their place."""
    own, (primal, dual) = method.unwrapped, method.stepsizes_at(0)
    others = (SAPD if isinstance(own, learning.SAPDPlus) else own).parameters()
    values = {"η = ηy": primal} if primal == dual else {"η": primal, "ηy": dual}
    values = values if "stepsize" in method.settings else {}
    values |= {each.symbol or name: getattr(own, name) for name, each in others.items() if name != "stepsize"}
    if isinstance(own, learning.SAPDPlus):
        values["N"] = own.stage_steps
    return ", ".join(f"{symbol} = {_short(value)}" for symbol, value in values.items()) or NONE


def _short(value: float) -> str:
    rounded = value if isinstance(value, int) else float(f"{value:.3g}")
    return f"{rounded:g}" if 1e-4 <= rounded < 1e5 else number(value)


def _verdict(run: learning.Trace) -> str:
    if run.verdict is Status.CONVERGED:
        return f"converged in {counted(math.ceil(run.arrival - 1e-6), 'gradient')}"
    return f"stopped at {learning.MOST_STEPS:,} steps" if run.verdict is Status.OUT_OF_STEPS else run.verdict


def _race_notes(state: LearningState, results: Results) -> list[str]:
    notes = [f"{style.label} sits out: {reason}." for style, reason in results.sitting_out.items()]
    horizon = min((entry.horizon for entry in results.runs.values()), default=state.budget)
    if horizon < state.budget:
        notes.append(
            f"To save time, the search tried each setting for {counted(round(horizon), 'gradient')}."
        )
    if state.tuning == "usual" and state.problem != "well" and len(results.runs) > 1:
        notes.append("The stepsizes are not tuned, so this race does not rank the methods.")
    return notes


def _listed(values: np.ndarray) -> str:
    return ", ".join(f"{v:z.3f}".replace("-", "−") if abs(v) < 1000 else number(v) for v in values)

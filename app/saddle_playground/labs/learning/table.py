"""Each problem's table, and the wording that the terminal shares."""

import math
from collections.abc import Callable

import numpy as np

from saddle_engine import Status, learning
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Table
from saddle_playground.framework.styles import Style
from saddle_playground.parsing.text import counted

from .results import EXACT, ORDINARY, ROBUST, Fits, Runs, Split, accuracies
from .state import LearningState

WELL_COLUMNS = {
    "Final x": "Where the run ends.",
    "Largest |x|": "Over the last quarter of the run.",
    "|∇φ|": "The slope of φ(x), the maximum of L over y, at the final x. It is 0 at a solution.",
    "Verdict": "How the run ended.",
}
CONSTRAINED_COLUMNS = {
    "Final x": "Where the run ends.",
    "Multipliers y": "The price of each wall: how fast ½|x − c|² would fall if the wall gave way.",
    "KKT residual": "0 when the forces on x balance, x is feasible, and walls that x is clear of are free.",
    "Verdict": "How the run ended.",
}
OPTIMALITY = {
    "Objective φ": "The loss against the adversary's best reply, with the regulariser. Lower is better.",
    "|∇φ|": "The slope of φ. It is 0 at the solution.",
}
ACCURACIES = {
    "robust": {"Worst class": "Accuracy on the class where it is lower.", "Average": "Accuracy on all rows."},
    "adversarial": {"Under attack": "Accuracy after the worst move of size ε.", "Clean": "With no attack."},
}


def well(problem: learning.DoubleWell, runs: Runs) -> Table:
    def cells(run: learning.Trace) -> list[str]:
        x = run.x[:, 0]
        return [number(x[-1]), number(np.abs(x[3 * len(x) // 4 :]).max()), number(run.residual[-1])]

    note = "With no curvature φ is not smooth, so its Moreau envelope stands in for it."
    return Table(
        "Results",
        WELL_COLUMNS,
        _rows(runs, cells),
        key={"Final x": "x", "|∇φ|": "|∇φ|"},
        note=note * math.isinf(problem.stiffness),
    )


def constrained(x: np.ndarray, y: np.ndarray, runs: Runs) -> Table:
    """Given the exact solution."""
    rows = _rows(runs, lambda run: [_listed(run.x[-1]), _listed(run.y[-1]), number(run.residual[-1])])
    return Table(
        "Results",
        CONSTRAINED_COLUMNS,
        [*rows, (EXACT, [_listed(x), _listed(y), "0", "the solution"])],
        key={"KKT residual": "residual"},
    )


def data(state: LearningState, fits: Fits, runs: Runs) -> Table:
    problem = fits.problem

    def cells(x: np.ndarray) -> list[str]:
        # Outside its ball, adversarial training has no best reply.
        allowed = np.allclose(problem.project_x(x), x)
        optimality = (
            [number(problem.objective(x), 6), number(problem.residual(x), 2)] if allowed else ["–", "–"]
        )
        return [*optimality, *map(percent, accuracies(state, fits, x))]

    rows = [
        (ROBUST, [*cells(fits.robust.x), outcome(fits.robust)]),
        (ORDINARY, [*cells(fits.ordinary), "has no adversary"]),
        *_rows(runs, lambda run: cells(run.x[-1]), diverged=("∞", "∞", "–", "–")),
    ]
    notes = [account(fits.rows), *fits.rows.notes]
    if not np.allclose(problem.project_x(1.001 * fits.robust.x), 1.001 * fits.robust.x):
        notes.append("The robust fit is held to |x|² ≤ 3c.")
    columns = OPTIMALITY | ACCURACIES[state.problem] | {"Verdict": "How the run ended."}
    return Table(
        "Results",
        columns,
        rows,
        first_heading="Model",
        note=" ".join(notes),
        key={name: name.lower() for name in ACCURACIES[state.problem]},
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
    runs: Runs, cells: Callable[[learning.Trace], list[str]], diverged: tuple[str, ...] = ("∞", "∞", "∞")
) -> list[tuple[Style, list[str]]]:
    return [
        (run.style, [*(diverged if run.trace.diverged else cells(run.trace)), _verdict(run.trace.verdict)])
        for run in runs.values()
    ]


def _verdict(status: Status) -> str:
    return f"stopped at {learning.MOST_STEPS:,} steps" if status is Status.OUT_OF_STEPS else status


def _listed(values: np.ndarray) -> str:
    return ", ".join(f"{v:z.3f}".replace("-", "−") if abs(v) < 1000 else number(v) for v in values)

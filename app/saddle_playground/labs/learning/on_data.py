"""The frames of the two problems on data: first the fits, then the race."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from saddle_engine import learning
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Frame, Table
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry

from . import plot_data
from .fitting import Fits, fitting_of
from .models import ORDINARY, ROBUST, outcome, percent, scores
from .own_data import why_no_label
from .results import MethodResults, progress
from .state import LearningState

INTRODUCTIONS = {
    "robust": "The model x lowers a weighted loss, while an adversary y shifts the weights onto the rows "
    "that it gets wrong. The lower the penalty λ, the freer the adversary.",
    "adversarial": "The model x lowers the loss, while an adversary y moves every point towards the wrong "
    "side. The lower the cost c, the further it moves them.",
}
OPTIMALITY = {
    "Objective φ": "The loss against the adversary's best reply, with the regulariser. Lower is better.",
    "|∇φ|": "The slope of φ. It is 0 at the solution.",
}
ACCURACIES = {
    "robust": {"Worst class": "Accuracy on the class where it is lower.", "Average": "Accuracy on all rows."},
    "adversarial": {"Under attack": "Accuracy after the worst move of size ε.", "Clean": "With no attack."},
}


@dataclass(frozen=True, eq=False)
class Facts:
    fits: Fits
    entries: MethodResults


def frames(registry: Registry, state: LearningState) -> Iterator[Frame]:
    if state.data == "file" and not state.label:
        yield _without_label(state)
        return
    fitting, racing = fitting_of(state), ["progress", "table", "caption"]
    stale = [*racing, "points", "weights", "survival"]
    fits = yield from paced(fitting.fits(state), lambda now: Frame(progress=now, stale=stale))

    plots = {"points": plot_data.points(fits)}
    if isinstance(fits.problem, learning.RobustLogistic):
        plots["weights"], hint = plot_data.weights(fits, fits.problem), "size: the adversary's weight"
    else:
        plots["survival"], hint = plot_data.survival(fits, state.attack), "strokes: the adversary's moves"
    fitted: Frame[Facts] = Frame(plots=plots, hints={"points": hint, "progress": "0 at the solution"})

    def with_results(entries: MethodResults) -> Frame:
        methods = [entry.style for entry in entries.values()]
        return replace(
            fitted,
            plots=plots | {"progress": progress(entries, state.budget, "|∇φ|")},
            legend=[*plot_data.class_styles(fits.rows), ROBUST, ORDINARY, *methods],
            tables=[_table(state, fits, entries)],
            caption=INTRODUCTIONS[state.problem],
            results=Facts(fits, entries),
            steps=state.budget if entries else 0,
        )

    # A large file's fits are worth reading while its race runs. For an example the table would flicker.
    interim, dimmed = (with_results({}), ["progress"]) if state.data == "file" else (fitted, racing)
    entries = yield from paced(
        fitting.race(registry, state, fits), lambda now: replace(interim, progress=now, stale=dimmed)
    )
    yield with_results(entries)


def accuracies(state: LearningState, fits: Fits, x: np.ndarray) -> list[float]:
    """On the hard case, and then on the easy one."""
    if state.problem == "robust":
        return list(scores(fits.rows, x).values())
    return list(learning.accuracy(fits.rows.tested, x, attack=[state.attack, 0]))


def _table(state: LearningState, fits: Fits, entries: MethodResults) -> Table:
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
    ]
    for entry in entries.values():
        numbers = ["∞", "∞", "–", "–"] if entry.trace.diverged else cells(entry.trace.x[-1])
        rows.append((entry.style, [*numbers, entry.words]))
    notes = [fits.rows.account, *fits.rows.notes]
    if not np.allclose(problem.project_x(1.001 * fits.robust.x), 1.001 * fits.robust.x):
        notes.append("The robust fit is held to |x|² ≤ 3c.")
    columns = OPTIMALITY | ACCURACIES[state.problem] | {"Verdict": ""}
    return Table("Results", columns, rows, first_heading="Model", note=" ".join(notes))


def _without_label(state: LearningState) -> Frame:
    return Frame(
        plots=plot_data.nothing() | {"progress": progress({}, state.budget, "|∇φ|")},
        legend=[],
        tables=[],
        caption=f"Choose the label column. By default {why_no_label(state)}.",
        steps=0,
    )

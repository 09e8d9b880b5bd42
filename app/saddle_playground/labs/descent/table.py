"""The Descent lab's table."""

import saddle_engine as se
from saddle_engine import Status, descent
from saddle_playground.framework.formatting import NONE, number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.labs.shared import table as shared

from .examples import tolerance_of
from .results import MOST_COST, MethodResult, Results
from .state import DescentState

ROUNDING = 1e-15
"""An error below this is not resolved."""
EXACT = ("Rate ρ", "Robustness J")
NOISY = ("Floor σJ", "Measured")
KEY = {"Steps": "steps", "Error": "error"}
COLUMNS = {
    "Parameters": "What the method runs with.",
    "Steps": "Iterations taken.",
    "Values": "Evaluations of f that the method asked for, those for its jumps included.",
    "Gradients": "Gradients that the method asked for. Checking whether to stop is free.",
    "Hessians": "Each has n² entries, and takes about n³/3 operations to factor.",
    "Error": "f − min f at the last step.",
    **{name: shared.COLUMNS[name] for name in EXACT + NOISY},
    "Verdict": "How the run ended.",
}
WORDS = {
    Status.TOO_COSTLY: f"stopped at a cost of {MOST_COST:,}",
    Status.RUNNING: "running…",
    Status.LOCAL_MINIMUM: "stuck in a local minimum",
    Status.NOT_A_MINIMUM: "within tolerance, but no minimum",
}


def table(state: DescentState, results: Results) -> Table:
    cells = [_cells(row) for row in results.values()]
    # Columns with nothing to say are left out, and noise needs the room of the counts that are all 0.
    blank = {NONE, "0"} if state.noise else {NONE}
    columns = {
        name: words
        for name, words in COLUMNS.items()
        if (state.noise or name not in NOISY)
        and (name in KEY or not blank.issuperset(row[name] for row in cells))
    }
    tolerance = tolerance_of(state)
    limit = f"{tolerance:g}" if tolerance >= 1e-4 else number(tolerance, 2)
    note = f"A run stops when |∇f| < {limit}, or at step {state.steps:,}."
    if state.noise:
        note += " Only the methods with a fixed stepsize get noise, and they take every step."
    extra = [name for name in EXACT if name in columns and not (state.noise or state.show_frontier)]
    rows = [
        (row.style, [own[name] for name in columns]) for row, own in zip(results.values(), cells, strict=True)
    ]
    return Table("Results", columns, rows, note=note, extra=extra, key=KEY)


def _cells(row: MethodResult) -> dict[str, str]:
    return dict(
        zip(COLUMNS, [_parameters(row.method), *_counts(row), *_exact(row), verdict(row)], strict=True)
    )


def _parameters(method: se.Method | descent.Minimiser) -> str:
    if isinstance(method, descent.Projective):
        return f"K = {method.window}, q = {method.rank}"
    return shared.settings(method) if isinstance(method, se.Method) else NONE


def _counts(row: MethodResult) -> list[str]:
    error = row.run.error[-1]
    counts = [f"{count:,}" for count in (row.run.steps, *row.run.counts[-1])]
    if row.run.verdict is Status.LEFT_DOMAIN:
        return [*counts, NONE]
    return [*counts, "< 10⁻¹⁵" if _unresolved(row.run, error) else number(error)]


def _unresolved(run: descent.Descent, error: float) -> bool:
    """A typed f can fall below what its errors are measured from."""
    return bool(-1e-12 * max(abs(run.function.minimum), 1) < error < ROUNDING)


def _exact(row: MethodResult) -> list[str]:
    if not (entry := row.exact):
        return [NONE] * len(EXACT + NOISY)
    analysis = entry.analysis
    return [rate(analysis.rho), number(analysis.J, 4), number(entry.floor), number(entry.run.measured[0])]


def verdict(row: MethodResult) -> str:
    words = _ending(row)
    if jumps := row.run.jumps:
        words += f"; {sum(jump.kept for jump in jumps)}/{len(jumps)} jumps kept"
    return words


def _ending(row: MethodResult) -> str:
    run, entry = row.run, row.exact
    if (
        entry
        and run.verdict in (Status.OUT_OF_STEPS, Status.DIVERGES)
        and (entry.run.noise or not entry.converges)
    ):
        return shared.verdict(entry)
    if run.verdict is Status.OUT_OF_STEPS:
        return _trend(run)
    last, before = run.error[-1], run.error[max(run.steps - 1, 0)]
    if (
        run.verdict is Status.SEARCH_FAILED
        and run.steps
        and (abs(last) < 1e-12 or before - last < 1e-9 * abs(last))
    ):
        return f"{run.verdict}: f is flat to rounding"
    return WORDS.get(run.verdict, run.verdict)


def _trend(run: descent.Descent) -> str:
    """Of a run that used all its steps."""
    if run.function.has_minimum and _unresolved(run, run.error[-max(1, len(run.error) // 4) :].max()):
        return Status.CONVERGED
    if run.error[-1] > run.error[0]:
        return f"{run.verdict}: above its start"
    return f"{run.verdict}: {'falling' if run.is_falling else 'no clear progress'}"

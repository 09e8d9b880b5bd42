"""What `saddle-playground fit` does: read the file, solve, and print."""

import argparse
import json
import sys
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from saddle_engine import learning
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Table
from saddle_playground.framework.styles import Style
from saddle_playground.labs.learning.own_data import DECIMALS
from saddle_playground.labs.learning.results import ORDINARY, ROBUST, Split, scores
from saddle_playground.labs.learning.state import LearningState
from saddle_playground.labs.learning.table import account, outcome, percent
from saddle_playground.parsing.labelled import (
    Labelled,
    classes_of,
    column_named,
    doubtful,
    labelled,
    positive_class,
)
from saddle_playground.parsing.sheet import MOST_BYTES, read_sheet
from saddle_playground.parsing.text import quoted

from .terminal import as_text

MOST_PRINTED = 200
LARGEST_PRINTED = 20


def fit_and_print(options: argparse.Namespace) -> None:
    typed = {name: getattr(options, name) for name in ("penalty", "ridge", "holdout")}
    values, errors = LearningState.parse(
        {n: text.rstrip("%") for n, text in typed.items() if text is not None}
    )
    if 0 < values.get("holdout", 0) < 1:
        errors["holdout"] = "is in per cent, so a quarter is 25"
    if errors:
        raise ValueError("; ".join(f"--{name}: {message}" for name, message in errors.items()))
    state = LearningState(**values)
    table = _read(options)
    rows = Split.split(table, state.holdout)
    regulariser: dict[str, Any] = {"ridge": state.ridge, "nonconvex": options.nonconvex}
    problem = learning.RobustLogistic(rows.fitted, penalty=state.penalty, **regulariser)

    # The products are thin, so more threads would only wait for each other.
    with threadpool_limits(1):
        solution = learning.solve(problem)
        ordinary = learning.ordinary_fit(rows.fitted, **regulariser)

    if options.json:
        print(json.dumps(_as_json(table, rows, problem, solution, ordinary), indent=2))
    else:
        print(_as_text(table, rows, problem, solution, ordinary))
    if not solution.converged:
        print(f"Warning: {outcome(solution)}. Try a larger --ridge or --penalty.", file=sys.stderr)


def _read(options: argparse.Namespace) -> Labelled:
    if not options.file.exists() or options.file.is_dir():
        raise ValueError(f"there is no file {options.file}")
    with options.file.open("rb") as file:
        # A pipe has no size. One byte past the limit is enough to be refused.
        content = file.read(min(options.file.stat().st_size or MOST_BYTES, MOST_BYTES) + 1)
    sheet = read_sheet(content, header=options.header, decimal=DECIMALS[options.decimal or "auto"])
    label = column_named(sheet, options.label)
    try:
        classes_of(sheet, label)
    except ValueError as error:
        raise ValueError(f"the label {error}; --label chooses another column") from None
    try:
        positive = positive_class(sheet, label, options.positive)
    except ValueError as error:
        raise ValueError(f"--positive: {error}") from None
    drop, keep = ({column_named(sheet, name) for name in names} for names in (options.drop, options.keep))
    if clash := drop & {label, *keep}:
        raise ValueError(f"--drop: {quoted(min(clash))} is also the label, or named by --keep")
    return labelled(sheet, label, positive, doubtful(sheet).keys() - keep | drop)


def _as_text(
    table: Labelled,
    rows: Split,
    problem: learning.RobustLogistic,
    solution: learning.Solution,
    ordinary: np.ndarray,
) -> str:
    models = {ROBUST: solution.x, ORDINARY: ordinary}
    results = Table(
        "Models",
        dict.fromkeys(["Objective φ", "Worst class", "Average"], ""),
        [
            (style, [number(problem.objective(x), 6), *map(percent, scores(rows, x).values())])
            for style, x in models.items()
        ],
        first_heading="Model",
        note=f"The robust fit was {outcome(solution)}, to |∇φ| = {solution.residual:.1e}.",
    )
    names, note = (*rows.names, "(intercept)"), ""
    printed = list(range(len(names)))
    if len(rows.names) > MOST_PRINTED:
        printed = [*np.argsort(-np.abs(solution.x[:-1]))[:LARGEST_PRINTED], -1]
        note = f"These are the robust fit's {LARGEST_PRINTED} largest. --json prints all."
    coefficients = Table(
        "Coefficients",
        {style.label: "" for style in models},
        [(Style(names[i]), [f"{x[i]:z8.3f}" for x in models.values()]) for i in printed],
        first_heading="Standardised feature",
        note=note,
    )
    negative, positive = map(quoted, table.classes)
    task = f"The label is {quoted(table.label)}: {positive} against {negative}."
    return "\n".join([task, account(rows), *rows.notes, "", as_text(results), "", as_text(coefficients)])


def _as_json(
    table: Labelled,
    rows: Split,
    problem: learning.RobustLogistic,
    solution: learning.Solution,
    ordinary: np.ndarray,
) -> dict[str, Any]:
    def model(x: np.ndarray) -> dict[str, Any]:
        *slopes, intercept = rows.fitted.in_original_units(x).tolist()
        exact = {"objective": problem.objective(x), **scores(rows, x)}
        return exact | {"x": x.tolist(), "coefficients": slopes, "intercept": intercept}

    return {
        **model(solution.x),
        "method": solution.method,
        "converged": solution.converged,
        "gradients": solution.gradients,
        "gradient_norm": solution.residual,
        "penalty": problem.penalty,
        "ridge": problem.ridge,
        "nonconvex": problem.nonconvex,
        "label": table.label,
        "positive": table.classes[1],
        "features": rows.names,
        "rows": len(table.labels),
        "rows_held_out": len(table.labels) - problem.row_count,
        "rows_left_out": table.incomplete,
        "notes": rows.notes,
        "ordinary": model(ordinary),
    }

"""`saddle-playground fit`, as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, minimize

from made_up import SAMPLES, wide_csv
from saddle_playground.cli import main

BEARINGS = Path(__file__).parents[2] / "assets" / "bearings.csv"
TABLE = pd.read_csv(BEARINGS, na_values="?").dropna()
LABELS = np.where(TABLE["failed"] == "yes", 1, -1)
FEATURES = pd.get_dummies(TABLE.drop(columns="failed")).to_numpy(float)


@pytest.fixture
def fit(capsys):
    def run(*options, file=BEARINGS):
        main(["fit", str(file), *options])
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed

    return run


@pytest.mark.parametrize(
    ("options", "penalty", "ridge"), [((), 1, 0.01), (("--penalty", "0,1", "--ridge", "0.1"), 0.1, 0.1)]
)
def test_the_objective_matches_an_independent_solve(fit, options, penalty, ridge):
    rows = np.column_stack([(FEATURES - FEATURES.mean(0)) / FEATURES.std(0), np.ones(len(LABELS))])

    def objective(x):
        losses = np.logaddexp(0, -LABELS * (rows @ x))
        level = brentq(
            lambda t: np.maximum(losses - t, 0).mean() - penalty, -2 * penalty, losses.max(), xtol=1e-15
        )
        weights = np.maximum(losses - level, 0) / penalty
        return np.mean(weights * losses - penalty / 2 * (weights - 1) ** 2) + ridge / 2 * x @ x

    found = fit("--json", *options)
    assert found["objective"] == pytest.approx(minimize(objective, np.zeros(8), jac="3-point").fun, rel=1e-6)
    assert found["objective"] == pytest.approx(objective(np.array(found["x"])))
    assert (found["converged"], found["rows"], found["rows_left_out"]) == (True, 157, 3)
    right = np.sign(FEATURES @ found["coefficients"] + found["intercept"]) == LABELS
    assert found["average_accuracy"] == right.mean()
    assert found["worst_class_accuracy"] == min(right[LABELS > 0].mean(), right[LABELS < 0].mean())


def test_the_report_counts_what_was_left_out(fit):
    printed = fit("--holdout", "25%")
    assert "Left out 3 rows with missing values." in printed
    assert "Fitted on 118 rows, 7 features. Accuracy is on 39 held-out rows." in printed
    assert "alloy = bronze" in printed


@pytest.mark.parametrize(
    ("name", "column"), [("pandas_default", "column 1"), ("id_column", "Id"), ("sparse_note", "note")]
)
def test_a_column_that_is_no_feature_is_left_out_unless_it_is_kept(fit, name, column):
    clean, file = fit("--json", file=SAMPLES / "clean.csv"), SAMPLES / f"{name}.csv"
    assert (fit("--json", file=file)["x"], clean["average_accuracy"]) == (clean["x"], 0.75)
    assert f"Left out “{column}”" in fit(file=file)
    assert any(each.startswith(column) for each in fit("--json", "--keep", column, file=file)["features"])


def test_features_are_dropped_by_name_or_number(fit):
    found = fit("--json", "--drop", "Width", "--drop", "3", file=SAMPLES / "clean.csv")
    assert (found["features"], found["notes"]) == (["depth"], ["Left out “width”, “mass”: as you chose."])


def test_a_very_wide_file_is_solved_and_its_largest_coefficients_printed(fit, tmp_path):
    (file := tmp_path / "wide.csv").write_text(wide_csv())
    printed = fit(file=file)
    assert "100 rows, 10,000 features" in printed
    assert "was solved" in printed
    assert printed.split("Standardised feature")[1].split("column ")[1].startswith("1 ")
    assert len(printed.splitlines()) < 50


def test_the_label_may_be_anywhere_and_the_fit_non_convex(fit, tmp_path):
    TABLE.iloc[:, ::-1].to_csv(reversed_file := tmp_path / "reversed.csv", index=False)
    moved = fit("--json", "--label", "failed", file=reversed_file)
    assert moved["objective"] == pytest.approx(fit("--json")["objective"])
    bumpy = fit("--json", "--nonconvex", "--label", "alloy", "--positive", "bronze")
    assert (bumpy["method"], bumpy["converged"], bumpy["positive"]) == ("SAPD+", True, "bronze")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "colour"], "there is no column “colour”; the columns are “temperature”"),
        (["--label", "hours"], "too many for classes; --label chooses another column"),
        (["--label", "alloy"], "--positive: “alloy” has 3 classes"),
        (["--positive", "maybe"], "no class “maybe”"),
        (["--drop", "colour"], "there is no column “colour”"),
        (["--drop", "failed"], "--drop: “failed” is also the label"),
        (["--penalty", "0"], "--penalty: must be from"),
        (["--holdout", "0.25"], "--holdout: is in per cent"),
    ],
)
def test_a_mistake_gets_a_message(fit, capsys, options, message):
    with pytest.raises(SystemExit, match="2"):
        fit(*options)
    assert message in capsys.readouterr().err


def test_a_missing_file_is_named(fit, capsys):
    with pytest.raises(SystemExit, match="2"):
        fit(file="absent.csv")
    assert "there is no file absent.csv" in capsys.readouterr().err


def test_the_report_survives_a_windows_terminal():
    command = [sys.executable, "-m", "saddle_playground", "fit", BEARINGS]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert b"Objective phi" in done.stdout


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("saddle_engine.core.work.QUIET_SECONDS", 0)
    main(["fit", str(BEARINGS), "--json"])
    printed = capsys.readouterr()
    assert "Fitting" in printed.err
    assert json.loads(printed.out)["converged"]

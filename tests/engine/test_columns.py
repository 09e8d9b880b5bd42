"""Every result as a table."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import saddle_engine as se
from saddle_engine import descent, learning

GAME = se.QuadraticGame(coupling=1, curvature=0.1)


def table(result):
    return pd.DataFrame(result.columns())


def gda_rate(stepsize):
    return np.hypot(1 - 0.1 * stepsize, stepsize)


def test_an_analysis_has_a_row_for_each_point_of_its_grid():
    (row,) = table(se.analyze(GAME, se.GDA(stepsize=0.3))).to_dict("records")
    rho = pytest.approx(gda_rate(0.3))
    parameters = {"method": "GDA", "stepsize": 0.3, "coupling": 1, "curvature": 0.1}
    assert row == parameters | {"rho": rho, "J": math.inf, "rho_per_gradient": rho, "verdict": "diverges"}

    grid = table(se.analyze(GAME, se.SAPD(stepsize=np.array([[0.1], [0.2]]), momentum=[0, 0.5, 1])))
    assert len(grid) == 6
    for row in grid.itertuples():
        alone = se.analyze(GAME, se.SAPD(stepsize=row.stepsize, momentum=row.momentum))
        assert (row.rho, row.J) == pytest.approx((alone.rho, alone.J))


def test_a_run_has_a_row_for_each_iteration_of_each_run():
    rows = table(se.simulate(GAME, se.Extragradient(stepsize=0.2), steps=4, runs=3, noise=0.1))
    assert list(zip(rows.run, rows.iteration, strict=True)) == [(r, k) for r in range(3) for k in range(5)]
    assert list(rows.gradients) == list(2 * rows.iteration)
    assert list(rows.distance) == pytest.approx(list(np.hypot(rows.x, rows.y)))
    assert set(rows.noise) == {0.1}


def test_wrappers_and_other_games_bring_their_parameters():
    method = se.Averaged(se.Decaying(se.GDA(stepsize=0.1), power=0.5), weights="linear")
    first = table(se.simulate(se.FormulaGame("g x y", g=2), method, steps=3)).iloc[0]
    assert list(first[["method", "stepsize", "power", "weights", "g"]]) == ["GDA", 0.1, 0.5, "linear", 2]
    mixed = table(se.simulate(se.MatrixGame([[1, 0, 2], [0, 1, 0]]), se.GDA(stepsize=0.1), steps=3))
    assert np.allclose([mixed.x1 + mixed.x2 + mixed.x3, mixed.y1 + mixed.y2], 1)


def test_a_sweep_and_a_frontier_give_the_parameters_of_each_point():
    swept = table(se.sweep(GAME, se.GDA(stepsize=0.1)))
    assert np.allclose(swept.rho, gda_rate(swept.stepsize))
    points = table(se.frontier(GAME, se.SAPD, points=4))
    again = se.analyze(
        GAME, se.SAPD(stepsize=points.stepsize.to_numpy(), momentum=points.momentum.to_numpy())
    )
    assert np.allclose([points.rho, points.J], [again.rho, again.J])
    assert "rho_per_gradient" in se.frontier(GAME, se.GDA, points=2, per_gradient=True).columns()
    assert "cost" in se.risk_frontier(GAME, se.GDA, points=2).columns()
    assert table(se.frontier(se.QuadraticGame(1, 0), se.GDA)).empty


def test_a_risk_says_what_was_asked():
    rows = table(se.tail_risk(GAME, se.GDA(stepsize=np.array([0.05, 0.1])), noise=2, level=0.9))
    assert (set(rows.noise), set(rows.level), set(rows.iteration)) == ({2}, {0.9}, {math.inf})
    # GDA's two coordinates have one variance, so its distance follows Rayleigh's law.
    assert np.allclose(rows["quantile"], rows.rms * math.sqrt(math.log(10)))


def test_a_trace_and_a_descent():
    well = table(learning.trace(learning.DoubleWell(), learning.SAPDPlus(stepsize=0.1), gradients=20))
    assert list(well.iloc[0][["method", "stage_steps", "x", "y"]]) == ["SAPD+", 50, 1.5, 1]
    method = descent.Projective(descent.GradientDescent(stepsize=0.1), window=6)
    rows = table(descent.descend(descent.Quadratic([1, 4]), method, start=[1, 1], steps=5))
    assert np.allclose(rows.error, (rows.x1**2 + 4 * rows.x2**2) / 2)
    assert (set(rows.stepsize), set(rows.window)) == ({0.1}, {6})


def test_a_parameter_never_takes_the_place_of_a_figure():
    @dataclass(frozen=True, kw_only=True)
    class Damped(se.GDA):
        rho: float = se.parameter(0.5, low=0, high=1)

    row = table(se.analyze(GAME, Damped(stepsize=0.1))).iloc[0]
    assert (row.method_rho, row.rho) == (0.5, pytest.approx(gda_rate(0.1)))

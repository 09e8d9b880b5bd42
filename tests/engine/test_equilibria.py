"""Equilibria of typed games, and their local rates, against reference values and closed forms."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import saddle_engine as se

LOCAL = json.loads((Path(__file__).parent / "games_reference.json").read_text())["local"]
METHODS = {kind.key: kind for kind in se.METHODS}


@pytest.mark.parametrize("case", LOCAL, ids=lambda case: case["formula"])
def test_reference_equilibria_and_local_rates(case):
    rest = se.FormulaGame(case["formula"]).equilibria(within=3)[0]
    assert rest.point == pytest.approx(case["equilibrium"], abs=1e-11)
    np.testing.assert_allclose(rest.jacobian, case["jacobian"], atol=1e-11)
    assert rest.kind == case["kind"] and rest.isolated and rest.smooth
    for row in case["methods"]:
        # A dual stepsize r times as large is the same as multiplying M's second row, and y's noise, by r.
        ratio = row["dual_stepsize"] / row["stepsize"]
        faster = se.Equilibrium(rest.point, rest.kind, rest.jacobian * [[1], [ratio]])
        analysis = se.analyze(faster, METHODS[row["method"]](stepsize=row["stepsize"]))
        assert analysis.rho == pytest.approx(row["rho"], rel=1e-9)
        if ratio == 1:
            assert pytest.approx(row["J"] or math.inf, rel=1e-8) == analysis.J


def test_the_gradient_penalty_damps_critically_at_one():
    (rest,) = se.FormulaGame("-log(1 + exp(-x y)) - g y^2/2", g=1).equilibria()
    assert rest.eigenvalues == pytest.approx([0.5, 0.5], abs=1e-7)


@pytest.mark.parametrize(
    ("text", "within", "expected"),
    [
        ("x² - y²", 3, {(0, 0): "local saddle"}),
        ("y² - x²", 3, {(0, 0): "neither"}),
        ("-x² - y² + xy", 3, {(0, 0): "neither"}),
        ("x⁴ - y²", 3, {(0, 0): "undecided"}),
        ("(x - π)⁴ - (y - 1)⁶", 4, {(math.pi, 1): "undecided"}),
        ("x⁴ - 4x³ + 6x² - 4x - y²", 3, {(1, 0): "undecided"}),
        ("(x² - 1)² - y²", 3, {(0, 0): "neither", (1, 0): "local saddle", (-1, 0): "local saddle"}),
        ("(x² - 1)² - y²", ((0.5, 9), (-0.01, 0.01)), {(1, 0): "local saddle"}),
        ("x - 0.01 ln x - y²", 3, {(0.01, 0): "local saddle"}),
        ("x + 1/x - y²", 3, {(1, 0): "local saddle", (-1, 0): "neither"}),
        ("1e-9(x² - y²)", 3, {(0, 0): "local saddle"}),
        ("-log(1 + exp(-x y))", 1000, {(0, 0): "undecided"}),
        ("exp(-x² - y²)", 40, {(0, 0): "neither"}),
        *((text, 3, {}) for text in ("x + y", "x + y²", "ln x + y²", "1/x - y²", "e^x - y²", "5", "|x| + y")),
        ("tanh x - y²", 50, {}),
    ],
)
def test_equilibria_are_found_once_with_their_kind(text, within, expected):
    found = se.FormulaGame(text).equilibria(within)
    assert len(found) == len(expected)
    for point, kind in expected.items():
        (rest,) = (each for each in found if np.allclose(each.point, point, atol=1e-5))
        assert rest.kind == kind and rest.isolated


def test_a_lattice_of_equilibria_is_found_whole():
    found = se.FormulaGame("cos x + cos y").equilibria(10)
    assert {tuple(np.round(each.point / math.pi, 9)) for each in found} == {
        (i, j) for i in range(-3, 4) for j in range(-3, 4)
    }


@pytest.mark.parametrize(
    ("text", "curve"),
    [
        ("(x - y)²", lambda x, y: x - y),
        ("x²", lambda x, y: x),
        ("(x² + y² - 1)²", lambda x, y: math.hypot(x, y) - 1),
        ("|x - y|", lambda x, y: x - y),
    ],
)
def test_a_curve_of_equilibria_is_sampled(text, curve):
    found = [each for each in se.FormulaGame(text).equilibria() if not each.isolated]
    assert 15 <= len(found) <= 60
    assert max(abs(curve(*each.point)) for each in found) < 1e-6


@pytest.mark.parametrize(
    ("text", "point"),
    [("|x| - |y|", (0, 0)), ("|x - 1| + 0.3xy - y²", (1, 0.15)), ("sqrt((x - 1)² + y²)", (1, 0))],
)
def test_a_kink_has_no_local_rate(text, point):
    (rest,) = se.FormulaGame(text).equilibria()
    assert rest.point == pytest.approx(point, abs=1e-6)
    assert not rest.smooth and rest.kind is se.Kind.UNDECIDED
    with pytest.raises(ValueError, match="kink"):
        se.analyze(rest, se.GDA(stepsize=0.1))


@pytest.mark.parametrize("within", [0, -1, (1, 2), ((1, 0), (0, 1)), math.nan])
def test_a_bad_view_is_refused(within):
    with pytest.raises(ValueError, match="within must"):
        se.FormulaGame("xy").equilibria(within)

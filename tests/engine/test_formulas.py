"""The parser against Python's own arithmetic, and exact derivatives against finite differences."""

import contextlib
import random
import xml.etree.ElementTree as ET
from math import asin, cos, e, exp, log, pi, sin, sqrt, tanh

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import descent

x, y = 0.7, 0.4
READINGS = {
    "x^2/2 + 2xy - y²": x**2 / 2 + 2 * x * y - y**2,
    "x**2 · y − 3×x ÷ 2": x**2 * y - 1.5 * x,
    "L(x, y) = ln x + log(y)": log(x) + log(y),
    "e^(-xy)": exp(-x * y),
    "e^-x y": exp(-x) * y,
    "e^{x} + eˣʸ + x⁻¹": exp(x) + exp(x * y) + 1 / x,
    "sin x": sin(x),
    "sinx cosy": sin(x) * cos(y),
    "sin 2xy + 1": sin(2 * x * y) + 1,
    "sin x^2": sin(x**2),
    "sin(x)^2 y": sin(x) ** 2 * y,
    "sin²x + cos^2(y)": sin(x) ** 2 + cos(y) ** 2,
    "sin x/2": sin(x) / 2,
    "sin -x": sin(-x),
    "ln sin x": log(sin(x)),
    "xexp(y) + Tanh(x) + arcsin y": x * exp(y) + tanh(x) + asin(y),
    "sec x + cot y + arctanh(tanh x)": 1 / cos(x) + cos(y) / sin(y) + x,
    "|x - 1|": 0.3,
    "|x||y| + ||y| - 1| + 2|-x|": x * y + 0.6 + 2 * x,
    "√x + sqrt(y)": sqrt(x) + sqrt(y),
    "-x^2": -(x**2),
    "2^3^x": 2 ** (3**x),
    "1/2x": x / 2,
    "x^2y": x**2 * y,
    "x(y - 1)(x + 1)2": x * (y - 1) * (x + 1) * 2,
    "[x + 1]{y}": (x + 1) * y,
    "1e-3x + 2e - .5": 1e-3 * x + 2 * e - 0.5,
    "pi x + πy": pi * (x + y),
    "max(x, 2y) - min(sin x, y)": 0.8 - 0.4,
    "x - (y - 1) - -x": 2 * x - y + 1,
    "x/(y/2)/(2x)": 1 / y,
    "𝑥𝑦": x * y,
    "1/(1 + e^x) + log(exp(y) + 1)": 1 / (1 + exp(x)) + log(1 + exp(y)),
}


@pytest.mark.parametrize("text", READINGS)
def test_a_formula_is_read_as_people_mean_it(text):
    game = se.FormulaGame(text)
    assert game.value(x, y) == pytest.approx(READINGS[text], rel=1e-13)
    assert se.Formula(game.formula.reading).tree == game.formula.tree
    ET.fromstring(game.formula.mathml)


def test_the_reading_shows_what_was_left_unsaid():
    assert se.Formula("1/2x - sin 2x y + e^-x y").reading == "(1/2)·x − sin(2·x·y) + e^(−x)·y"
    assert se.Formula("(x+1)^2/y").mathml == (
        "<math><mfrac><msup><mrow><mo>(</mo><mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow><mo>)</mo></mrow>"
        "<mn>2</mn></msup><mi>y</mi></mfrac></math>"
    )


def test_other_letters_are_parameters():
    game = se.FormulaGame("bxy + gamma x + µy + e", b=2, gamma=3)
    assert game.parameters == {"b": 2, "γ": 3, "μ": 1}
    assert game.value(1, 10) == pytest.approx(33 + e)
    with pytest.raises(ValueError, match="c is not a parameter of the formula, which has b"):
        se.FormulaGame("bx", c=1)
    with pytest.raises(ValueError, match="b must be finite"):
        se.FormulaGame("bx", b=np.inf)


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("", 0, "missing"),
        ("x +", 3, "missing"),
        ("x + * y", 4, "missing before"),
        ("sin", 3, "missing"),
        ("2(x + y", 1, "never closed"),
        ("|x", 0, "never closed"),
        ("x + y)", 5, "closes nothing"),
        ("x2", 1, "missing before 2"),
        ("1.2.3", 3, "missing before"),
        ("0,5x", 1, "decimals take a point"),
        ("(x, y)", 0, "comma"),
        ("x + max(y)", 4, "two arguments"),
        ("sin(x, y)", 0, "one argument"),
        ("sin^-1 x", 3, "asin"),
        ("y + floor(x)", 4, "floor is not a known function"),
        ("sinc(x)", 0, "sinc is not a known function"),
        ("x + <b>y</b>", 4, "no meaning"),
        ("x.real", 1, "no meaning"),
        ("y + x/0", 4, "divides by 0"),
        ("x + log(-1)", 4, "undefined"),
        ("9^9^9^9", 2, "too large"),
        ("1e999x", 0, "too large"),
        ("x" * 401, 400, "at most 400 characters"),
        ("(" * 60 + "x" + ")" * 60, 50, "at most 50"),
        ("-" * 399 + "x", 51, "at most 50"),
        ("x^" * 199 + "x", 100, "at most 50"),
    ],
)
def test_a_mistake_is_pointed_at(text, position, words):
    with pytest.raises(se.FormulaError, match=words) as caught:
        se.Formula(text)
    assert caught.value.position == position


def test_any_typing_is_either_read_or_pointed_at():
    pieces = [*"xxyyae0122+-*/^()()||,²⁻. [}", "sin", "max", "ln", "√", "**", "1e3"]
    generator, read = random.Random(0), 0
    for _ in range(6000):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 8)))
        with contextlib.suppress(se.FormulaError):
            game = se.FormulaGame(text)
            assert se.Formula(game.formula.reading).tree == game.formula.tree
            assert game.expression.curvatures([x, 1], y).shape == (3, 2)
            read += 1
    assert read > 300


def _formulas():
    yield from (
        f"{name}(0.3 + x y^2)" for name in se.Formula.FUNCTIONS if name not in ("max", "min", "acosh")
    )
    yield from ("max(x^2, y) min(x, y^3)", "x^y + 2^(xy)", "x^-3 y^2.5", "(x - y)/(x + y^2)", "x/(1 + e^y)")
    yield from ("|y - x|^2 + |y - x|^3", "x^a y^0", "acosh(1 + xy)", "sin " * 49 + "xy")


@pytest.mark.parametrize("text", list(_formulas()))
def test_derivatives_agree_with_finite_differences(text):
    function, point = descent.FormulaFunction(text), np.array([x, y])

    assert np.isfinite(function.hessian(point)).all()

    def differences(of):
        return np.array([(of(point + h) - of(point - h)) / 2e-6 for h in 1e-6 * np.eye(2)])

    np.testing.assert_allclose(function.gradient(point), differences(function.value), rtol=1e-7, atol=1e-8)
    np.testing.assert_allclose(function.hessian(point), differences(function.gradient), rtol=1e-7, atol=1e-8)


def test_the_logistic_loss_does_not_overflow():
    game = se.FormulaGame("-log(1 + exp(-x y))")
    assert game.value(100, -100) == -10_000
    assert game.field(100, -100).tolist() == [-100, -100]


def test_undefined_regions_are_nan_and_arrays_broadcast():
    game = se.FormulaGame("log x + y")
    assert np.isnan(game.value([-1, 1], [[0], [1], [2]])).tolist() == [[True, False]] * 3
    np.testing.assert_array_equal(game.field([-1, 2], 0), [[np.nan, 0.5], [np.nan, -1]])
    assert se.FormulaGame("3").value(np.zeros(4), 0).tolist() == [3] * 4


@pytest.mark.parametrize(
    ("text", "minimiser", "minimum"),
    [
        ("100(y - x²)² + (1 - x)²", (1, 1), 0),
        ("(x - 40)^2 + (y + 0.3)^2 - 7", (40, -0.3), -7),
        ("(x^4 - 16x^2 + 5x + y^4 - 16y^2 + 5y)/2", (-2.903534, -2.903534), -78.33233141),
        ("x - 0.7 ln x + y²", (0.7, 0), 0.7 - 0.7 * log(0.7)),
        ("|x| + |y - 1|", (0, 1), 0),
    ],
)
def test_a_typed_function_finds_its_minimum(text, minimiser, minimum):
    function = descent.FormulaFunction(text)
    assert function.has_minimum
    assert function.minimiser == pytest.approx(minimiser, abs=1e-6)
    assert function.minimum == pytest.approx(minimum, abs=1e-8)


@pytest.mark.parametrize(
    "text", ["x² - y²", "x + y", "x³ + y²", "x² + y² - 0.001x⁴", "ln x + y²", "-e^x", "1/x"]
)
def test_a_function_without_a_minimum_says_so(text):
    function = descent.FormulaFunction(text)
    assert not function.has_minimum
    assert np.isfinite(function.minimum) and 0 < function.smoothness < np.inf


def test_typed_functions_descend_like_the_built_in_ones():
    typed, built_in = descent.FormulaFunction("(5x² + y²)/2"), descent.Quadratic([5, 1])
    assert (typed.smoothness, typed.convexity) == (5, 1)
    method = descent.GradientDescent(stepsize=1 / 3)
    runs = [descent.descend(each, method, start=[10, -10], tolerance=0.1) for each in (typed, built_in)]
    np.testing.assert_allclose(runs[0].error, runs[1].error)
    valley = descent.FormulaFunction("100(y - x²)² + (1 - x)²")
    assert descent.descend(valley, descent.Newton(), start=[-1.2, 1]).verdict is se.Status.CONVERGED
    assert descent.descend(descent.FormulaFunction("x² - y²"), method, start=[1, 1]).verdict == "diverges"

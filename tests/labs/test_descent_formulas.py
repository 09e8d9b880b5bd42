"""A typed f(x, y) in the Descent lab."""

import numpy as np
import pytest

from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.descent.examples import STYLES
from visiting import Visitor

LAB = Catalogue().lab("descent")


def typing(formula, **texts):
    page = Visitor("lab=descent")
    page.edit(function="formula")
    page.edit(formula=formula, **texts)
    return page


def test_the_typed_bowl_is_the_built_in_one():
    typed = typing("(k x² + y²)/2", letters="k:5", x0=10, y0=-10, stepsize="1/3", tolerance=0.1).table
    for name, row in Visitor("lab=descent").table.items():
        assert typed[name].items() <= row.items() and "Error" in typed[name]


def test_a_link_with_a_formula_plays_it_and_a_preset_keeps_it_for_later():
    page = Visitor("lab=descent&formula=x^2%2Bb(y-1)^2&letters=b:3&dimension=9")
    assert [page.page["values"][name] for name in ("function", "dimension")] == ["formula", "2"]
    assert Visitor(page.page["query"]).table == page.table
    page.ask("preset", preset="curved-valley")
    assert Visitor(page.page["query"]).page["values"]["function"] == "rosenbrock"
    assert page.edit(function="formula")["values"]["letters"] == "b:3"


@pytest.mark.parametrize(
    ("formula", "cause"), [("x^2 +", "▶"), ("", "needs a formula"), ("ln(x - 9)", "defined somewhere")]
)
def test_a_mistake_is_named_and_the_last_function_stays(formula, cause):
    page = typing("x^2 + y^2")
    answer = page.edit(formula=formula)
    assert cause in answer["errors"]["formula"] and answer["values"]["formula"] == "x^2 + y^2"


def test_a_step_out_of_the_domain_is_said_and_the_ground_there_is_grey():
    page = typing("x^2 - ln x + y^2", stepsize=0.9)
    assert [row["Verdict"] for row in page.table.values()] == ["left the domain", "converged"]
    *_, frame = LAB.frames(LAB.read_keywords({"formula": "x^2 - ln x + y^2"}))
    (((x,),),) = frame.plots["plane"]["undefined"]["data"]["xs"]
    assert (x.min(), x.max()) == pytest.approx((-3, 0), abs=0.04)
    assert frame.plots["plane"]["solutions"]["data"]["x"] == pytest.approx([np.sqrt(0.5)])


def test_a_function_with_no_minimum_claims_none():
    page = typing("x + y^2", methods="gradient")
    assert "No minimum was found" in page.page["caption"]["text"]
    row = page.table["Gradient descent"]
    assert row["Verdict"] == "out of steps: falling" and row["Error"] == "−145"  # 2 − 300/2, from −3


@pytest.mark.parametrize(
    "formula",
    ["0", "x", "xy", "1/x", "ln x", "|x| + |y|", "√(1 - x² - y²)", "e^(x^4)", "e^(-x)", "tan(xy)", "x^y"],
)
@pytest.mark.parametrize("more", [{}, {"accelerate": "gradient", "noise": 1}, {"x0": 0, "zoom": "-9,0,1"}])
def test_every_method_draws_on_awkward_ground(formula, more):
    page = typing(formula, methods=",".join(STYLES), steps=30, **more)
    assert not page.page["errors"] and "nan" not in str(page.table)

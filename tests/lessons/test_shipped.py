"""Every claim and answer of the shipped lessons, held to what their figures show and to a derivation."""

import html
import json
import re
from functools import cache

import numpy as np
import pytest
from pytest import approx

import saddle_engine as se
from saddle_playground.hosts.static.build import library_of
from saddle_playground.lessons.library import SHIPPED
from visiting import Visitor

LIBRARY = library_of([], [])


class Reader:
    def __init__(self, name):
        self.lesson = LIBRARY.page(name)
        self.text = " ".join(SHIPPED[name].read_text("utf-8").split())
        self.links = {
            words: html.unescape(query)
            for query, words in re.findall(r'data-sets="\d+" data-query="(.*?)">(.*?)<', self.lesson.html)
        }

    def says(self, *claims):
        return all(claim in self.text for claim in claims)

    def query(self, where):
        return self.lesson.queries[where - 1] if isinstance(where, int) else self.links[where]

    def cell(self, where, row, column, **edits):
        """At a figure's number, or at the words of a link."""
        return _table(self.query(where) + "".join(f"&{name}={v}" for name, v in edits.items()))[row][column]

    def number(self, *place, **edits):
        return float(self.cell(*place, **edits).removesuffix("%").replace("−", "-"))

    @property
    def answers(self):
        """Each number, or the words of the right choice."""
        found = []
        for answer, form in re.findall(r"data-answer='(.*?)'(.*?)</form>", self.lesson.html, re.S):
            answer, choices = json.loads(answer), re.findall("<span>(.*?)</span>", form)
            found.append(choices[answer] if choices else answer["value"])
        return found


@cache
def _table(query):
    return Visitor(query).table


@pytest.mark.parametrize("name", SHIPPED)
def test_each_figure_and_link_opens_with_a_plot_and_no_notice(name):
    reader = Reader(name)
    for query in (*reader.lesson.queries, *reader.links.values()):
        page = Visitor(query).page
        assert page["notices"] == []
        assert {plot["name"] for plot in page["page"]["plots"]} - set(page["hidden"])


def test_the_tour():
    tour = Reader("tour")
    assert tour.number(1, "GDA", "Rate ρ") == approx(1.04**0.5, abs=1e-4)
    assert max(tour.number(2, name, "Rate ρ") for name in ("Extragradient", "SAPD")) < 1
    assert tour.cell("Take SAPD's momentum away", "SAPD", "Verdict").startswith("marginal")
    for name in ("GDA", "Extragradient", "SAPD"):
        assert tour.number("short step", name, "Rate ρ") > tour.number("longer one", name, "Rate ρ")
        assert tour.number("short step", name, "Robustness J") < tour.number(
            "longer one", name, "Robustness J"
        )
        low, high = map(float, tour.cell(3, name, "Usual range").split("–"))
        assert low < tour.number(3, name, "Measured") < high
    assert tour.number(4, "SAPD", "Robustness J", rate=0.7) > tour.number(4, "SAPD", "Robustness J")
    assert "level=0.99&" in tour.query(5)
    assert tour.number(5, "Exact", "Quantile") > 2 * tour.number(5, "Exact", "Typical (RMS)")
    gaps = [
        tour.number(6, f"{name} weights", "Last gap")
        for name in ("Multiplicative", "Optimistic multiplicative")
    ]
    assert gaps[0] > 1 and gaps[1] < 0.05
    assert tour.number(7, "Robust fit", "Clean") < tour.number(7, "Ordinary fit", "Clean")
    assert tour.number(7, "Robust fit", "Under attack") > 2 * tour.number(7, "Ordinary fit", "Under attack")


def test_why_it_spirals():
    lesson = Reader("why-it-spirals")
    numbers = (approx(value, abs=6e-5) for value in (2 * 0.1 / 4.01, 0.8**0.5, 0.75**0.5))
    assert lesson.answers == ["It spirals out", *numbers, "It orbits for ever"]
    assert lesson.cell(1, "GDA", "Verdict") == "diverges at every stepsize"
    assert lesson.number(2, "GDA", "Rate ρ") ** 2 == approx(1 + 0.5**2, abs=2e-4)
    assert lesson.number(3, "GDA", "Rate ρ") == approx(abs(1 - 0.3 * (0.1 - 2j)), abs=1e-4)
    assert 0.999 < lesson.number("Just inside that edge", "GDA", "Rate ρ") < 1
    assert lesson.says("= 0.4$", "= 0.8$")
    assert min(lesson.number(4, "GDA", "Rate ρ", stepsize=near) for near in (0.37, 0.43)) > 0.8**0.5
    assert lesson.number(5, "Extragradient", "Rate ρ") == approx(abs(1 + 0.7071j - 0.5), abs=1e-4)
    assert (
        min(lesson.number(5, "Extragradient", "Rate ρ", stepsize=near) for near in (0.68, 0.73)) > 0.75**0.5
    )
    assert lesson.says(f"only {0.75**0.25:.4f}", f"rate {(1 - 0.3**2) ** 0.5:.4f}")
    assert lesson.cell(5, "Extragradient", "ρ per gradient") == "0.9306"
    assert lesson.cell(6, "SAPD", "Verdict").startswith("marginal")
    assert lesson.cell("a momentum of 1", "SAPD", "Rate ρ") == "0.9539"


def test_the_price_of_speed():
    lesson = Reader("price-of-speed")
    assert lesson.answers == [approx(0.3 * (2 * 0.2**2 / 0.15) ** 0.5, abs=6e-4), "SAPD", "It is halved"]
    assert lesson.number(1, "GDA", "Rate ρ") ** 2 == approx(0.85, abs=2e-4) and lesson.says("= 0.85$")
    assert lesson.cell("other noise", "GDA", "Measured") != lesson.cell(1, "GDA", "Measured")
    runs = se.simulate(
        se.QuadraticGame(1, 0.5), se.GDA(stepsize=0.2), start=[2, 1.5], steps=300, noise=0.3, runs=2000
    )
    assert np.mean((runs.measured < runs.usual_range[0]) | (runs.measured > runs.usual_range[1])) == approx(
        0.1, abs=0.03
    )

    rho, J = (
        [lesson.number(at, "GDA", column) for at in ("short step", "longer step", "Past it")]
        for column in ("Rate ρ", "Robustness J")
    )
    assert rho[0] > rho[1] < rho[2] and J[0] < J[1] < J[2]

    J = {name: lesson.number(3, name, "Robustness J") for name in ("GDA", "Extragradient", "SAPD")}
    quietest = (1 - (1 - 4 * 1.25 * 0.0975) ** 0.5) / 2.5
    assert J["GDA"] == approx(quietest * (2 / 0.0975) ** 0.5, abs=1e-4) and min(J, key=J.get) == "SAPD"
    assert lesson.says(f"to {J['Extragradient']:.3f}. GDA has {J['GDA']:.3f}, and SAPD {J['SAPD']:.3f}.")
    assert lesson.number("per step", "Extragradient", "Robustness J") < J["SAPD"]
    assert (
        lesson.number(3, "Extragradient", "Robustness J", per_gradient=0, rate=0.9025) == J["Extragradient"]
    )

    end = "Expected at end"
    assert "power=1&delay=10&" in lesson.query(4) and lesson.says("$1 + k/10$")
    assert lesson.number(4, "GDA", end) / lesson.number(4, "GDA", end, steps=4000) == approx(2, rel=0.05)
    assert lesson.number(4, "GDA", end) < lesson.number(4, "GDA", "Floor σJ", schedule="constant") / 10
    floor = lesson.number("Shrink too soon", "GDA", "Floor σJ", schedule="constant")
    assert lesson.number("Shrink too soon", "GDA", end) > 5 * floor
    assert lesson.number("500 steps", "GDA", end) / lesson.number("2,000", "GDA", end) == approx(2, rel=0.05)
    assert lesson.number(5, "GDA", end) == approx(0.5 * (2 / 1.25 / 2000) ** 0.5, rel=0.02)


def test_games_to_gans():
    lesson = Reader("games-to-gans")
    plain, optimistic = "Multiplicative weights", "Optimistic multiplicative weights"
    assert lesson.answers == ["They swing ever closer to the edges", approx((1 + 0.15**2) ** 0.5, abs=6e-5)]
    assert 1.8 < lesson.number(2, plain, "Last gap") <= 2 and lesson.number(2, plain, "Average's gap") < 0.1
    assert lesson.number(3, optimistic, "Last gap") < 0.05
    assert lesson.number("shorter step", plain, "Last gap") > 1
    assert lesson.number("shorter step", optimistic, "Last gap") < 0.05
    assert lesson.number(4, "Extragradient", "Local ρ") < 1 < lesson.number("no penalty", "GDA", "Local ρ")
    assert lesson.cell(5, "GDA", "Verdict") == "converged"
    assert "i" in lesson.cell(5, "GDA", "Step's eigenvalues")
    assert lesson.cell("a penalty of 1", "GDA", "Step's eigenvalues") == "0.850, 0.850"
    for name in ("GDA", "Extragradient"):
        assert lesson.number(6, name, "Local ρ") < 1 and lesson.cell(6, name, "Verdict") == "cycles"
    assert lesson.cell("a start near the equilibrium", "Extragradient", "Verdict") == "converged"


def test_against_an_adversary():
    lesson = Reader("against-an-adversary")

    def fits(where, column):
        return [lesson.number(where, name, column) for name in ("Robust fit", "Ordinary fit")]

    assert lesson.answers == ["It is less accurate", "The ordinary fit"]
    assert lesson.says("It gets {:.0f}% of them right, against {:.0f}%.".format(*fits(1, "Clean")))
    assert lesson.says("it keeps {:.0f}%, and the ordinary fit {:.0f}%.".format(*fits(1, "Under attack")))
    assert fits("heavier ridge", "Under attack")[1] >= fits(1, "Under attack")[0]
    assert fits("lighter ridge", "Worst class")[1] > 90
    words = "about {:.0f}% of the rare class right, and the ordinary fit {:.0f}%."
    assert lesson.says(words.format(*fits(2, "Worst class")))
    assert fits("straying expensive", "Worst class") == [fits(2, "Worst class")[1]] * 2
    assert lesson.says("It gets {1:.0f}% right, against {0:.0f}%.".format(*fits(3, "Average")))
    verdicts = [
        lesson.cell(4, name, "Verdict").split()[0] for name in ("GDA", "Extragradient", "SAPD", "SAPD+")
    ]
    assert verdicts == ["circles"] * 3 + ["converged"]
    gda, plus = (
        int(lesson.cell("ten times the stepsize", name, "Verdict").split()[2]) for name in ("GDA", "SAPD+")
    )
    assert gda < plus

import re

import pytest

from manual import ROOT
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.tour import TOUR
from visiting import Visitor

STATIC_SITE = Catalogue(["race"])
LINK = r"\(http://localhost:5006/\?([^)]*)\)"
LESSON, SOLUTIONS = ((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in ("lesson", "solutions"))
ANSWERS = re.findall(rf"\| \d \| \[open\]{LINK} \| (.+?) \| (.+?) \| (.+?) \|", SOLUTIONS)


@pytest.mark.parametrize("query", re.findall(LINK, LESSON))
def test_each_link_of_the_lesson_works_on_the_static_site(query):
    assert Visitor(query, STATIC_SITE).page["notices"] == []


@pytest.mark.parametrize(("query", "method", "column", "answer"), ANSWERS)
def test_the_page_shows_each_solution(query, method, column, answer):
    assert Visitor(query, STATIC_SITE).table[method][column] == answer


def test_the_solutions_follow_from_their_derivations():
    quietest = (1 - (1 - 4 * 1.25 * 0.0975) ** 0.5) / 2.5
    derived = [0.2 / 4.01, 0.8**0.5, 0.75**0.5, 0.75**0.25, 1, 0.91**0.5, 0.3 * (0.08 / 0.15) ** 0.5]
    derived += [quietest, quietest * (2 / 0.0975) ** 0.5]
    *stated, sapd, extragradient = [float(answer.split()[-1]) for *_, answer in ANSWERS]
    assert stated == pytest.approx(derived, rel=1e-3)
    assert sapd < extragradient


def test_about_one_seed_in_ten_falls_outside_the_usual_range():
    race = STATIC_SITE.lab("race")
    values = {"coupling": 1, "curvature": 0.5, "stepsize": 0.2, "noise": 0.3, "methods": "gda"}
    runs = [
        next(race.frames(race.read_keywords(values | {"seed": s}))).results["gda"].run for s in range(400)
    ]
    assert 25 <= sum(not run.usual_range[0] < run.measured[0] < run.usual_range[1] for run in runs) <= 55


@pytest.mark.parametrize("stop", TOUR, ids=lambda stop: stop.preset)
def test_each_stop_of_the_tour_shows_its_caption(stop):
    visitor = Visitor("coupling=3&noise=0")
    assert visitor.ask("open", to=stop.lab, preset=stop.preset)["caption"]["preset"] == stop.preset

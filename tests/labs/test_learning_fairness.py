"""What the Learning lab's captions say of tuning the loser, and its controls for doing so."""

import re

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import learning
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.learning.state import PROBLEMS
from visiting import Visitor

LAB = Catalogue().lab("learning")


def table(query):
    return Visitor(f"lab=learning&{query}").table


def percent(row, heading):
    return float(row[heading].removesuffix("%"))


def last_frame(**values):
    *_, frame = LAB.frames(LAB.read_keywords(values))
    return frame


@pytest.mark.parametrize(
    ("preset", "ridge", "heading"),
    [("under-attack", 0.1, "Under attack"), ("rare-class", 0.001, "Worst class")],
)
def test_the_ridge_that_a_caption_names_mends_the_ordinary_fit(preset, ridge, heading):
    assert f"Ridge of {ridge}" in LAB.preset(preset).caption
    robust = table(f"preset={preset}")["Robust fit"]
    assert percent(table(f"preset={preset}&ridge={ridge}")["Ordinary fit"], heading) >= percent(
        robust, heading
    )


@pytest.mark.parametrize("ridge", [1e-4, 0.01, 0.1])
@pytest.mark.parametrize("penalty", [0.1, 0.5, 2, 10])
def test_outliers_mislead_the_robust_fit_however_it_is_tuned(penalty, ridge):
    rows = table(f"preset=outliers&penalty={penalty}&ridge={ridge}&gradients=2")
    assert percent(rows["Robust fit"], "Average") < percent(rows["Ordinary fit"], "Average")


def test_without_curvature_a_ratio_rescues_all_but_gda():
    verdicts = [row["Verdict"].split()[0] for row in table("preset=merely-concave&timescale=30").values()]
    assert verdicts == ["circles", "converged", "converged", "converged"]
    rest = se.FormulaGame("(x^2 - 1)^2/4 + x y").equilibria(within=0.5)[0]
    sizes = np.geomspace(1e-3, 100, 12)
    assert all(se.analyze(rest, se.GDA(stepsize=x, dual_stepsize=y)).rho > 1 for x in sizes for y in sizes)


def test_tuned_or_not_sapd_plus_is_not_the_fastest():
    for values in ({"timescale": 10}, {"tuning": "best"}):
        runs = last_frame(preset="double-well", **values).results.runs
        assert runs["sapd"].trace.arrival <= runs["sapdplus"].trace.arrival < np.inf


def test_the_gap_of_the_untuned_race_closes():
    untuned, best = (last_frame(preset="fair-race", tuning=each).results.runs for each in ("usual", "best"))
    assert untuned["gda"].trace.final_residual > 5 * untuned["sapd"].trace.final_residual
    assert [best[key].trace.arrival for key in ("gda", "sapd")] == [10, 8]  # as the manual says
    assert all(best[key].trace.arrival < untuned[key].trace.arrival == np.inf for key in best)


def test_the_settings_in_the_table_repeat_the_run():
    row = table("preset=fair-race")["SAPD"]
    x, y, momentum = map(float, re.findall(r"= ([\d.]+)", row["Settings"]))
    problem = learning.AdversarialTraining(learning.example("fragile")[0])
    *_, run = learning.follow(problem, se.SAPD(stepsize=x, dual_stepsize=y, momentum=momentum), gradients=60)
    assert row["Verdict"] == f"converged in {run.arrival:.0f} gradients"


def test_the_search_takes_over_the_sliders_until_one_is_moved():
    visitor = Visitor("lab=learning&preset=double-well&stepsize=2&timescale=0.5")
    page = visitor.edit(tuning="best")
    assert page["controls"]["timescale"]["idle"] and page["decided"]["stepsize"] == {"text": "tuned"}
    assert visitor.table == table("preset=double-well&tuning=best")
    assert visitor.edit(stepsize=0.2)["values"]["tuning"] == "usual"
    assert visitor.table["GDA"]["Settings"] == "η = 0.2, ηy = 0.1"


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("tuning", ["usual", "best"])
def test_proximal_point_sits_out_and_says_why(problem, tuning):
    visitor = Visitor(f"lab=learning&problem={problem}&methods=proximal&tuning={tuning}")
    assert visitor.table["Proximal point"]["Verdict"] == "sits out"
    assert "which takes a quadratic game" in visitor.page["tables"][0]["note"]


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("schedule", ["decay", "stages"])
def test_every_problem_takes_a_schedule_and_an_average_with_or_without_the_search(problem, schedule):
    query = f"problem={problem}&noise=0.1&batch=50&gradients=6&methods=gda,sapdplus&stage_length=2"
    tables = [
        table(query + more)
        for more in (
            "",
            f"&schedule={schedule}",
            "&average=linear",
            f"&schedule={schedule}&average=uniform&tuning=best",
        )
    ]
    assert len({str(each["GDA"]) for each in tables}) == 4


def test_an_average_is_of_the_faint_iterate_and_leaves_the_centres_where_they_were():
    plain, averaged = (last_frame(noise=0.2, average=each) for each in ("none", "uniform"))
    for key, entry in averaged.results.runs.items():
        assert entry.trace.x[-1] == pytest.approx(plain.results.runs[key].trace.x[1:].mean(axis=0))
    faint, before = averaged.plots["progress"]["iterates"], plain.plots["progress"]["curves"]
    assert faint["data"]["ys"][0] == pytest.approx(before["data"]["ys"][0])
    centres = [frame.plots["paths"]["centres"]["data"]["x"].tolist() for frame in (plain, averaged)]
    assert centres[0] == centres[1]

"""The Games lab on a typed L(x, y)."""

import csv
import io
import math

import numpy as np
import pytest

import saddle_engine as se
from manual import write_tutorial_method
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.games.plot_data import BASIN_COLOURS, FATES, REACHED
from visiting import Visitor

LAB = Catalogue().lab("games")
EVERY_METHOD = ",".join(Catalogue().registry.kinds)
TWO_WELLS = "(x^2 - 1)^2/4 - y^2/2"
SPOILERS = {
    "dirac-gan": {"stepsize": 3},
    "gradient-penalty": {"letters": "γ:0"},
    "rock-paper-scissors": {"stepsize": 3},
    "matching-pennies": {"payoffs": "[1,2;3,4]"},
    "dominated-strategy": {"steps": 3},
    "shielding-cycle": {"x0": 0.1, "y0": 0.4},
    "stable-yet-no-saddle": {"timescale": 0.1},
    "two-timescales": {"stepsize": 0.4},
}


def typing(formula, **texts):
    page = Visitor("lab=games")
    page.edit(formula=formula, **texts)
    assert not page.page["errors"]
    return page


def last_frame(**values):
    *_, frame = LAB.frames(LAB.read_keywords(values))
    return frame


@pytest.mark.parametrize("preset", LAB.presets, ids=lambda preset: preset.key)
def test_a_caption_shows_only_while_it_is_true(preset):
    page = Visitor(f"lab=games&preset={preset.key}")
    assert page.page["caption"]["preset"] == preset.key
    assert page.edit(**SPOILERS[preset.key])["caption"]["preset"] is None
    assert Visitor(f"lab=games&preset={preset.key}&methods=sapd").page["caption"]["preset"] is None


@pytest.mark.parametrize("stepsize", [0.05, 0.3, 1])
def test_gda_is_repelled_by_the_dirac_gan_at_any_stepsize(stepsize):
    row = Visitor(f"lab=games&stepsize={stepsize}").table["GDA"]
    assert row["Local ρ"] == f"{math.sqrt(1 + stepsize**2 / 4):.4f}" and row["Local J"] == "∞"
    assert row["Step's eigenvalues"] == f"1.00 ± {stepsize / 2:#.3g}i"
    assert row["Verdict"].startswith("still moving") and float(row["Measured"]) > math.sqrt(2)


@pytest.mark.parametrize(("penalty", "swings"), [(0.99, True), (1.01, False)])
def test_the_swinging_stops_at_a_penalty_of_one(penalty, swings):
    page = Visitor(f"lab=games&preset=gradient-penalty&letters=gamma:{penalty}")
    assert ("±" in page.table["GDA"]["Step's eigenvalues"]) == swings


@pytest.mark.parametrize(("ratio", "attracts"), [(1, False), (3.2, False), (3.5, True)])
def test_the_timescale_ratio_must_pass_ten_thirds(ratio, attracts):
    rows = Visitor(f"lab=games&preset=two-timescales&stepsize=0.01&equilibrium=0,0&timescale={ratio}").table
    assert [float(row["Local ρ"]) < 1 for row in rows.values()] == [attracts] * 2


def test_the_races_formula_gives_the_races_figures():
    settings = {"stepsize": 0.2, "noise": 0.3, "seed": 4, "steps": 200, "x0": 2, "y0": 1}
    settings["methods"] = "gda,extragradient,alternating,optimistic"
    race = Visitor()
    race.edit(coupling=1.5, curvature=0.4, **settings)
    typed = typing("m x²/2 + b xy − m y²/2", letters="m:0.4,b:1.5", **settings).table
    for name, row in race.table.items():
        ours = [typed[name][each] for each in ("Local ρ", "Local J", "Local floor σJ", "Measured")]
        assert ours == [row[each] for each in ("Rate ρ", "Robustness J", "Floor σJ", "Measured")]


def test_letters_become_sliders_that_keep_their_values_and_are_in_the_link():
    page = typing("a x^2 + xy - b y^2", letters="a:0.5,b:30")
    answer = page.edit(formula="c xy + a x^2")
    assert answer["values"]["letters"] == "c:1,a:0.5"
    assert [each["label"] for each in answer["controls"]["letters"]["letters"]] == ["c", "a"]
    again = Visitor(answer["query"])
    assert again.page["values"] == answer["values"] and again.table == page.table


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("x^2 + (2y", "x^2 + ▶(2y"),
        ("9^9^9^9", "too large"),
        ("x+" * 200 + "x", "400 characters"),
        ("(" * 60 + "x" + ")" * 60, "deep"),
        ("<b>x</b>", "▶<b>"),
        ("", "is missing"),
    ],
)
def test_a_mistake_is_pointed_at_and_the_last_game_stays(formula, cause):
    page = typing("xy")
    before = page.table
    answer = page.edit(formula=formula)
    assert cause in answer["errors"]["formula"]
    assert answer["values"]["formula"] == "xy" and page.table == before


@pytest.mark.parametrize(
    ("formula", "stepsize", "verdict"),
    [
        ("x^2 + xy - y^2", 0.1, "converged"),
        ("-x^2/2 + x^4/4 + xy", 0.1, "cycles"),
        ("x^2 + xy - y^2", 0.001, "still moving: closing in"),
        ("xy", 0.05, "still moving: drifting away"),
        ("xy", 1, "diverges"),
        ("x ln x + xy - y^2", 0.9, "left the domain"),
        ("(x - y)^2 + x", 0.01, "still moving"),
    ],
)
def test_verdicts(formula, stepsize, verdict):
    assert typing(formula, stepsize=stepsize, steps=600).table["GDA"]["Verdict"] == verdict


def test_the_row_is_about_the_nearest_equilibrium_or_the_picked_one():
    page = typing(TWO_WELLS, stepsize=0.1, x0=-0.2)
    assert [page.table["GDA"][each] for each in ("Equilibrium", "Local ρ")] == ["(−1, 0)", "0.9000"]
    options = {label: value for value, label in page.page["controls"]["equilibrium"]["options"]}
    page.edit(equilibrium=options["(0, 0), neither"])
    assert [page.table["GDA"][each] for each in ("Local ρ", "Measured")] == ["1.1000", "1.00"]
    marks = last_frame(formula=TWO_WELLS).plots["plane"]["equilibria"]["data"]
    assert dict(zip(marks["x"], marks["marker"], strict=True)) == {
        -1: "star",
        0: "inverted_triangle",
        1: "star",
    }


@pytest.mark.parametrize("formula", [TWO_WELLS, "sin x sin y + xy/9", "(x - 7)(y + 20)", "x(x - 5)y"])
@pytest.mark.parametrize("start", [(0.4, 0.3), (2.9, -2.9), (5, 9)])
def test_remembered_searches_find_what_a_fresh_one_would(formula, start):
    results = last_frame(formula=formula, x0=start[0], y0=start[1], steps=8, stepsize=0.01).results
    for entry in results.typed.values():
        fresh = se.FormulaGame(formula).nearest_equilibrium(entry.path[-1])
        assert (entry.rest and entry.rest.point.tolist()) == (fresh and pytest.approx(fresh.point.tolist()))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("|x| - |y|", "at a kink of L"),
        ("(x - y)^2", "on a curve of equilibria. F's Jacobian there has eigenvalues 0, 0."),
        ("x + y", "No equilibrium was found"),
    ],
)
def test_the_note_explains_an_odd_game(formula, words):
    assert words in typing(formula).page["tables"][0]["note"]


def test_ground_where_L_is_undefined_is_grey():
    (((x,),),) = last_frame(formula="y ln(x - 1)").plots["plane"]["undefined"]["data"]["xs"]
    assert (x.min(), x.max()) == pytest.approx((-3, 1), abs=0.04)


@pytest.mark.parametrize(
    "formula", ["0", "x", "1/x", "ln(-1 - x²)", "x/a", "√(xy)", "e^(e^(xy))", "tan(9xy)", "x^y", "max(x, y)"]
)
@pytest.mark.parametrize(
    "more",
    [
        {"x0": 0, "y0": 0, "letters": "a:0", "zoom": "paths"},
        {"noise": 1, "schedule": "decay", "average": "linear", "timescale": 3},
        {"paused": 1, "at_step": 9, "flow": 1, "stepsize": 1000, "zoom": "1e9,0,1e-30"},
    ],
)
def test_every_method_draws_on_awkward_ground(formula, more):
    page = typing(formula, methods=EVERY_METHOD, steps=20, **more)
    assert len(page.table) == 5 and "nan" not in str(page.page["tables"])
    assert "Proximal point sits out" in page.page["tables"][0]["note"]


def test_a_method_that_sits_out_alone_leaves_an_empty_table_that_says_why():
    page = typing("xy", methods="proximal", paused=1, at_step=2, basins=1)
    assert page.table == {} and "takes a quadratic game" in page.page["tables"][0]["note"]


def test_basins_come_after_the_paths_and_split_at_the_ridge():
    first, *_, last = LAB.frames(LAB.read_keywords({"formula": TWO_WELLS, "basins": 1, "stepsize": 0.05}))
    assert (
        first.progress and first.plots["plane"]["paths"] and not first.plots["plane"]["basins"]["data"]["x"]
    )
    (image,) = last.plots["plane"]["basins"]["data"]["image"]
    colours = {style.label: style.colour for style in last.legend}
    for half, label in zip(np.split(image, 2, axis=1), ("Ends at (−1, 0)", "Ends at (1, 0)"), strict=True):
        assert half.shape == (128, 64) and (half == BASIN_COLOURS.index(colours[label])).all()


def test_the_shielded_starts_are_few_and_do_arrive():
    (image,) = last_frame(preset="shielding-cycle").plots["plane"]["basins"]["data"]["image"]
    home, cycling = (image == BASIN_COLOURS.index(each) for each in (REACHED[0], FATES[se.Status.CYCLES]))
    assert 0.005 < home.mean() < 0.05 and cycling.mean() > 0.5
    y, x = (np.argwhere(home)[0] + 0.5) / 32 - 2
    inside = Visitor(f"lab=games&preset=shielding-cycle&basins=0&steps=1000&x0={x}&y0={y}")
    assert inside.table["Extragradient"]["Verdict"] == "converged"


def test_a_step_is_taken_apart_with_the_exact_gradient():
    words = typing("x² y", stepsize=0.1, x0=1, y0=2, paused=1, at_step=1).page["readouts"]["step"]
    assert "= (4.00, −1.00)" in words[1] and words[2].endswith("= (0.600, 2.10).")


def test_the_flow_follows_the_timescale_ratio():
    plots = last_frame(formula="(x² - y²)/2", timescale=3, stepsize=0.1, flow=1, paused=1, at_step=1).plots
    for plot in ("plane", "step"):
        (x,), (y,) = (plots[plot]["flow"]["data"][axis] for axis in ("xs", "ys"))
        assert y == pytest.approx(x**3, abs=1e-4)


def test_an_own_method_joins_the_presets_of_both_kinds(tmp_path):
    page = Visitor("lab=games", Catalogue(methods=load_methods([write_tutorial_method(tmp_path)])))
    for preset, column in ("dirac-gan", "Local ρ"), ("rock-paper-scissors", "Last gap"):
        page.ask("preset", preset=preset)
        page.edit(negativemomentum_beta=0)
        assert page.table["Negative momentum"][column] == next(iter(page.table.values()))[column]


def test_the_csv_gives_the_tables_numbers():
    page = typing("|x|^3 + λ·xy − y²", letters="λ:2", noise=0.1, schedule="stages", timescale=2, stepsize=0.1)
    rows = list(csv.DictReader(io.StringIO(page.ask("action", action="csv")["output"]["text"])))
    for name, row in page.table.items():
        distances = [float(each["distance"]) for each in rows if each["method"] == name]
        assert len(distances) == 301
        assert math.sqrt(np.mean(np.square(distances[151:]))) == pytest.approx(
            float(row["Measured"]), rel=0.01
        )

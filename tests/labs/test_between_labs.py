"""Labs share the game and nothing else, and hand settings over whole or not at all."""

import numpy as np
import pytest

from manual import ROOT
from saddle_playground.framework import pacing
from saddle_playground.labs.catalogue import LABS
from saddle_playground.parsing.matrices import read_matrix
from visiting import Visitor


def values(page, *names):
    return tuple(page["values"][name] for name in names)


def test_the_game_follows_the_user_and_no_other_setting_does():
    visitor = Visitor()
    visitor.edit(coupling=1.7, stepsize=0.05, tuning="quietest", rate=0.7, per_gradient=1, noise=0.9)
    for lab in list(LABS)[1:]:
        usual, opened = Visitor(f"lab={lab}").page["values"], visitor.ask("open", to=lab)["values"]
        changed = {name: text for name, text in opened.items() if text != usual[name]}
        assert changed.keys() <= {"coupling", "curvature"}, lab
        assert changed.get("coupling") == ("1.7" if lab in ("frontier", "risk") else None)
    visitor.ask("open", to="risk")
    visitor.edit(curvature=0.6, stepsize=0.3)
    race = visitor.ask("open", to="race")
    assert values(race, "coupling", "curvature", "stepsize", "noise") == ("1.7", "0.6", "0.05", "0.9")


def test_race_this_twice_runs_the_method_that_is_chosen_now():
    visitor = Visitor("lab=frontier")
    visitor.edit(rate=0.9)
    assert float(visitor.ask("action", action="race")["values"]["stepsize"]) == pytest.approx(
        0.1867, abs=1e-4
    )
    assert values(visitor.ask("open", to="frontier"), "tuning", "rate") == ("quietest", "0.9")
    visitor.edit(method="gda")
    assert float(visitor.ask("action", action="race")["values"]["stepsize"]) == pytest.approx(
        0.3106, abs=1e-4
    )
    assert visitor.table["GDA"]["Rate ρ"] == "0.9000"


def test_race_this_adds_its_method_and_leaves_the_rest_of_the_race_alone():
    visitor = Visitor("methods=optimistic&noise=0.7&steps=44")
    visitor.ask("open", to="frontier")
    raced = visitor.ask("action", action="race")
    assert values(raced, "methods", "noise", "steps") == ("sapd,optimistic", "0.7", "44")


def test_a_design_is_taken_to_risk_which_keeps_its_step():
    visitor = Visitor("lab=risk&iteration=77&runs=100")
    visitor.ask("open", to="frontier")
    visitor.edit(k="[1 2;3 4]", rate=0.95)
    design = visitor.table["SAPD"]
    page = visitor.ask("action", action="risk")
    assert (page["lab"], *values(page, "game", "iteration")) == ("risk", "own", "77")
    assert f"ρ = {design['Rate ρ']}, J = {design['Robustness J']}" in page["tables"][0]["note"]


def test_the_race_runs_as_far_as_risks_step():
    raced = Visitor("lab=risk&iteration=700&steps=100&runs=10").ask("action", action="race")
    assert raced["values"]["steps"] == "700"


@pytest.mark.parametrize(
    ("query", "action", "cause"),
    [
        ("lab=frontier&game=own&k=[1000 2000;3 4000]&tuning=shared", "race", "Coupling would be 4496"),
        ("lab=risk&preset=best-for-a-budget&x0=0&y0=0&runs=100", "use_safest", "Stepsize would be"),
    ],
)
def test_a_hand_over_that_does_not_fit_changes_nothing_and_says_why(query, action, cause):
    visitor = Visitor(query)
    before = visitor.page["lab"], visitor.page["values"]
    page = visitor.ask("action", action=action)
    assert (page["lab"], page["values"]) == before
    assert page["notices"][0].startswith(f"Nothing was changed: {cause}")


def test_best_for_a_budget_keeps_the_users_matrix():
    visitor = Visitor("lab=risk&curvature=0.7")
    visitor.edit(k="[1 0;0 2]")
    page = visitor.ask("preset", preset="best-for-a-budget")
    assert values(page, "view", "game", "curvature") == ("design", "own", "0.7")
    assert (
        Visitor("lab=risk&game=spread").ask("preset", preset="best-for-a-budget")["values"]["game"]
        == "scalar"
    )


def test_dimmed_sliders_show_the_design_and_carry_on_from_it():
    visitor = Visitor("lab=frontier&rate=0.9")
    decided = visitor.page["decided"]
    stepsize, momentum = (float(decided[name]["exact"]) for name in ("stepsize", "momentum"))
    assert visitor.table["SAPD"]["Parameters"] == f"η = {stepsize:.4g}, θ = {momentum:.4g}"
    page = visitor.edit(momentum=0.5)
    assert values(page, "tuning", "stepsize", "momentum") == ("shared", repr(stepsize), "0.5")
    assert not page["decided"]


def test_the_race_shows_no_stepsize_that_no_method_uses():
    assert Visitor("tuning=fastest").page["decided"] == {"stepsize": {"text": "tuned"}}
    alone = Visitor("tuning=fastest&methods=gda&curvature=1").page["decided"]
    assert float(alone["stepsize"]["exact"]) == pytest.approx(0.5)  # μ/(μ² + b²)


@pytest.mark.parametrize("query", ["methods=gda", "tuning=quietest", "lab=frontier", "lab=risk&method=gda"])
def test_a_saved_picture_prints_no_setting_that_was_not_used(query):
    assert "ηy" not in str(Visitor(f"{query}&dual_stepsize=0.3").page["parameters"])
    assert "ηy = 0.3" in Visitor("dual_stepsize=0.3").page["parameters"]
    assert "σ" not in str(Visitor("lab=frontier").page["parameters"])


@pytest.mark.parametrize("write", [repr, str, lambda K: repr(K.tolist())])
def test_a_20_by_20_matrix_fits_in_a_link_that_any_server_accepts(write):
    visitor = Visitor("lab=risk&runs=10&steps=5&iteration=5")
    visitor.edit(k=write(np.random.default_rng(0).standard_normal((20, 20))))
    made = visitor.share()
    assert not made["warning"] and len(made["link"].partition("#")[0]) < 2000
    opened = Visitor(made["link"].partition("?")[2])
    assert (read_matrix(opened.page["values"]["k"]) == read_matrix(visitor.page["values"]["k"])).all()
    assert opened.table == visitor.table


def test_one_typo_spares_the_rest_of_a_list():
    page = Visitor("hide=noise,frontir,table&methods=gda,adam,Optimistic GDA").page
    assert values(page, "hide", "methods") == ("noise,table", "gda,optimistic")
    assert ["“adam”" in page["notices"][0], "“frontir”" in page["notices"][1]] == [True, True]


@pytest.mark.parametrize("content", [b"", b" \r\n", b"# nothing\n"])
def test_an_empty_matrix_file_leaves_the_matrix(content):
    visitor = Visitor("lab=risk&runs=10&game=own&k=[1 2]")
    page = visitor.upload("k", "K.txt", content)
    assert values(page, "game", "k") == ("own", "[1 2]") and "k" in page["errors"]


@pytest.mark.parametrize(
    ("query", "action"),
    [
        ("lab=learning&preset=rare-class&penalty=0.31", "race_csv"),
        ("lab=frontier&coupling=1.01", "csv"),
        ("lab=risk&view=design&noise=0.101", "use_safest"),
    ],
)
def test_an_action_works_out_what_no_cache_holds(query, action, monkeypatch):
    """The page's values are set with no frame computed, as if classmates had pushed its results out."""
    monkeypatch.setattr(pacing, "FIRST_FRAME_SECONDS", -1)
    visit, (lab, *settings) = Visitor().visit, (pair.split("=") for pair in query.split("&"))
    texts = visit.catalogue.lab(lab[1]).read_keywords(dict(settings)).texts()
    replies = list(
        visit.replies({"id": 1, "verb": "action", "action": action, "lab": lab[1], "values": texts})
    )
    done = next(reply for reply in replies if "values" in reply)
    assert replies[0]["preparing"] and not done["errors"] and not done["notices"]
    assert "output" in done or done["values"] != texts


def test_a_visit_asks_again_for_a_file_that_it_lacks_and_reports_one_that_is_lost():
    visitor = Visitor("lab=learning&preset=rare-class")
    visitor.upload("file", "bearings.csv", (ROOT / "assets" / "bearings.csv").read_bytes())
    table, visitor.visit = visitor.table, Visitor().visit
    assert not visitor.ask("restore")["errors"] and visitor.table == table
    visitor.visit, visitor.files["0"]["content"] = Visitor().visit, None
    assert "upload it again" in visitor.ask("restore")["errors"]["file"]

"""Choosing a game, through the Risk lab's real conversation."""

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.labs.shared.games import game_of, start_of
from saddle_playground.labs.shared.matrix_state import MatrixState
from visiting import Visitor

QUICK = "lab=risk&runs=50&steps=20&iteration=20"


@pytest.fixture
def own():
    visitor = Visitor(QUICK)
    visitor.edit(k="1 2\n3 4")
    return visitor


def test_a_spread_runs_from_the_coupling_down_by_the_condition_number():
    state = MatrixState(game="spread", coupling=2, dimension=3, condition=100, dual_curvature=0.5)
    assert game_of(state).singular_values == pytest.approx([2, 0.2, 0.02])
    assert game_of(state).curvature == (0.25, 0.5)
    assert game_of(state) is game_of(state.replace(stepsize=1))
    assert np.linalg.norm(start_of(state)) == pytest.approx(np.hypot(state.x0, state.y0))


def test_a_pasted_game_gets_the_engines_numbers(own):
    page = own.edit(p="[1 0; 0 0]", q="2, 1\n1, 2", dual_curvature=0.7)
    game = se.QuadraticGame([[1, 2], [3, 4]], (0.25, 0.7), P=[[1, 0], [0, 0]], Q=[[2, 1], [1, 2]])
    rho = se.analyze(game, se.SAPD(stepsize=0.12, momentum=0.8)).rho
    assert "your 2×2 game with P and Q" in page["tables"][0]["note"]
    assert f"ρ = {rho:.4f}" in page["tables"][0]["note"]


def test_only_the_fields_that_apply_are_shown():
    visitor, fields = Visitor(QUICK), {"coupling", "dimension", "condition", "dual_curvature", "k", "p", "q"}
    shown = {game: fields - set(visitor.edit(game=game)["hidden"]) for game in ("scalar", "spread", "own")}
    assert shown == {
        "scalar": {"coupling", "k"},
        "spread": fields - {"p", "q"},
        "own": {"dual_curvature", "k", "p", "q"},
    }


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("k", "1 2\n3", "ragged"),
        ("k", "1 x", "not a number"),
        ("k", "1\n" * 61, "limit is 60×60"),
        ("p", "1 0\n0 -2", "must be positive semidefinite, but it has the eigenvalue -2"),
        ("q", "1 1\n0 1", "must be symmetric"),
        ("p", "1", "must be 2×2"),
    ],
)
def test_a_bad_matrix_is_refused_and_the_game_stays(own, name, text, cause):
    before = own.page["values"], own.table
    assert cause in own.edit(**{name: text})["errors"][name]
    assert (own.page["values"], own.table) == before


def test_p_has_a_smaller_limit(own):
    identity = str(np.eye(31, dtype=int).tolist())
    assert not own.edit(k=identity)["errors"]
    assert "at most 30×30" in own.edit(p=identity)["errors"]["p"]


def test_resizing_k_never_discards_p():
    visitor = Visitor("lab=risk&runs=100")
    before = visitor.edit(k="1 0\n0 1", p="2 0\n0 1")["values"]
    refused = visitor.edit(k="1 2 3")
    assert refused["errors"]["k"].endswith("does not fit the 2×2 P; clear that first")
    assert refused["values"] == before
    visitor.edit(p="")
    assert visitor.edit(k="1 2 3")["values"]["k"] == "1 2 3"


def test_clearing_k_goes_back_to_the_scalar_game(own):
    assert own.edit(k=" ")["values"]["game"] == "scalar"


def test_an_uploaded_file_becomes_the_game():
    content = "1,5;−2\r\n3;4,25\r\n".encode("utf-16")
    page = Visitor(QUICK).upload("k", "K.csv", content)
    assert game_of(MatrixState(game=page["values"]["game"], k=page["values"]["k"])).coupling.tolist() == [
        [1.5, -2],
        [3, 4.25],
    ]


def test_a_link_carries_a_short_matrix_and_says_when_it_lacks_a_long_one(own):
    assert Visitor(own.page["query"]).table == own.table
    own.edit(k=str(np.random.default_rng(0).random((30, 30)).tolist()))
    page = Visitor(own.page["query"]).page
    assert page["values"]["game"] == "scalar"
    assert any("matrix K is missing" in notice for notice in page["notices"])


def test_race_this_takes_the_method_and_the_strongest_coupling(own):
    own.edit(k="3 0\n0 1", method="optimistic", stepsize=0.07)
    page = own.ask("action", action="race")
    values = page["values"]
    assert (page["lab"], values["coupling"], values["stepsize"], values["tuning"]) == (
        "race",
        "3",
        "0.07",
        "shared",
    )
    assert "Optimistic GDA" in own.table and "strongest coupling, b = 3.00" in page["notices"][0]


def test_race_this_takes_the_settings_of_an_untouched_page():
    visitor = Visitor("lab=risk")
    before = visitor.page["values"]
    after = visitor.ask("action", action="race")["values"]
    assert all(after[name] == before[name] for name in ("curvature", "stepsize", "noise", "steps"))

"""`race` on a formula, on payoffs and on the quadratic games with matrices."""

import json

import numpy as np
import pytest

from saddle_playground.cli import main


@pytest.fixture
def race(capsys):
    def printed(*arguments):
        main(["race", *arguments])
        out = capsys.readouterr().out
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return printed


def test_a_formula_may_begin_with_a_minus(race):
    heading, gda, *_ = race("--formula", "-ln(1+e^(-xy))", "--stepsize", "0.4").splitlines()
    assert "Local ρ" in heading and f"{1.04**0.5:.4f}" in gda


def test_a_formula_takes_letters_and_gives_json(race):
    (gda,) = race("--formula", "a x^2 - y^2", "--letters", "a:0.5", "--methods", "gda", "--json")["methods"]
    assert (gda["kind"], gda["verdict"], gda["equilibrium"]) == ("local saddle", "converged", [0, 0])
    assert gda["local_rho"] == pytest.approx(1 - gda["stepsize"])


def test_payoffs_come_from_a_file_or_a_preset(race, tmp_path):
    (tmp_path / "game.csv").write_text("3,-1.0\n-2,2\n")
    assert race("--payoffs", str(tmp_path / "game.csv"), "--json")["value"] == pytest.approx(0.5)
    assert "Optimistic multiplicative weights" in race("--preset", "rock-paper-scissors")


def test_a_matrix_game_has_the_rate_of_its_eigenvalues(race):
    K, P = np.array([[2, 1, 0], [0, 1, 0.5]]), np.diag([1.0, 0, 2])
    M = np.block([[0.2 * np.eye(3) + P, K.T], [-K, 0.5 * np.eye(2)]])
    options = "--k", str(K), "--p", str(P), "--curvature", "0.2", "--dual-curvature", "0.5"
    gda, *_ = race(*options, "--stepsize", "0.1", "--json")["methods"]
    assert gda["rho"] == pytest.approx(abs(1 - 0.1 * np.linalg.eigvals(M)).max())
    assert f"{gda['rho']:.4f}" in race(*options, "--stepsize", "0.1")


@pytest.mark.parametrize("more", [[], ["--tuning", "fastest"], ["--tuning", "quietest", "--rate", "0.98"]])
def test_a_spread_of_one_coupling_is_the_race(race, more):
    spread, scalar = (race(*game, *more, "--json")["methods"] for game in (["--dimension", "1"], []))
    for ours, theirs in zip(spread, scalar, strict=True):
        for name in ("stepsize", "rho", "J", "measured", "expected"):
            assert ours[name] == pytest.approx(theirs[name])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--formula", "x + (y"], "x + ▶(y"),
        (["--formula", "xy", "--coupling", "2"], "coupling: is for quadratic games"),
        (["--formula", "xy", "--payoffs", "1"], "not both"),
        (["--formula", "axy", "--letters", "b:2"], "b: is no letter"),
        (["--formula", "xy", "--geometry", "entropy"], "geometry: does not apply"),
        (["--payoffs", "[1 2; 3 4]", "--px", "1 2 3"], "one number for each strategy"),
        (["--geometry", "entropy"], "needs --formula or --payoffs"),
        (["--k", "1 2\n3"], "k: is ragged"),
        (["--k", "1", "--p", "-1"], "semidefinite"),
        (["--q", "1"], "q: does not apply"),
        (["--preset", "nonsense"], "coupling-dominates"),
        (["--game", "own"], "needs the matrix --k"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        main(["race", *arguments])
    assert cause in capsys.readouterr().err

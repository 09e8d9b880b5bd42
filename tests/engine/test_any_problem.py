"""Runs on typed games, matrix games and a user's own problem, their verdicts, and basins."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import saddle_engine as se

MATRIX_GAMES = json.loads((Path(__file__).parent / "games_reference.json").read_text())["matrix_games"]
ROCK_PAPER_SCISSORS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
FORSAKEN = "x(y - 0.45) + x^2/4 - x^4/2 + x^6/6 - (y^2/4 - y^4/2 + y^6/6)"
DIRAC = "-log(1 + exp(-x y))"
TWO_WELLS = "(x² - 1)²/4 - y²/2"


@dataclass(frozen=True, kw_only=True)
class Clipped(se.Method):
    """It branches on a norm, so it cannot take many runs at once."""

    stepsize: float

    def step(self, oracle, x, y, memory):
        in_x, in_y = oracle.grad_x(x, y), oracle.grad_y(x, y)
        stepsize = self.stepsize / max(1, np.linalg.norm([in_x, in_y]))
        return x - stepsize * in_x, y + stepsize * in_y, None


class OwnProblem(se.Problem):
    sizes = (1, 1)
    curvature = (0.2, 0.2)

    def phi_grad_x(self, x, y):
        return 1.5 * y

    def phi_grad_y(self, x, y):
        return 1.5 * x


@pytest.mark.parametrize("kind", [*se.METHODS, Clipped])
@pytest.mark.parametrize(
    ("runs", "distribution"), [(1, "gaussian"), (1, "heavy"), (1, "sign"), (3, "gaussian")]
)
def test_the_race_typed_or_written_out_gives_the_same_run(kind, runs, distribution):
    options = {"start": [2, 1.5], "noise": 0.3, "seed": 4, "runs": runs, "distribution": distribution}
    method = kind(stepsize=0.1)
    race = se.simulate(se.QuadraticGame(1.5, 0.2), method, **options)
    typed = se.FormulaGame("m x²/2 + bxy - m y²/2", b=1.5, m=0.2)
    for game in [OwnProblem()] if kind is se.SAPD else [OwnProblem(), typed]:  # SAPD takes μ by its prox
        run = se.simulate(game, method, **options)
        for name in ("path", "distance", "gradients", "measured"):
            np.testing.assert_allclose(getattr(run, name), getattr(race, name), atol=1e-10)
        assert np.isnan(run.expected_distance).all()


def test_the_local_robustness_is_what_a_quiet_run_measures():
    game, method = se.FormulaGame(FORSAKEN), se.Extragradient(stepsize=0.3)
    (rest,) = game.equilibria()
    run = se.simulate(game, method, start=rest.point, noise=1e-3, steps=1000, runs=20)
    assert np.sqrt(np.mean(run.measured**2)) == pytest.approx(1e-3 * se.analyze(rest, method).J, rel=0.08)


@pytest.mark.parametrize(
    ("text", "method", "options", "expected"),
    [
        (DIRAC + " - y²/2", se.GDA(stepsize=0.2), {}, "converged"),
        (DIRAC + " - y²/2", se.GDA(stepsize=0.2), {"noise": 0.1}, "hovers in the noise"),
        (DIRAC + " - y²/2", se.GDA(stepsize=0.01), {"noise": 0.01}, "still moving"),
        (DIRAC, se.GDA(stepsize=0.1), {}, "still moving"),
        ("x² + 0y", se.GDA(stepsize=0.1), {}, "converged"),
        (FORSAKEN, se.GDA(stepsize=0.1), {}, "cycles"),
        (FORSAKEN, se.Extragradient(stepsize=0.1), {}, "cycles"),
        (FORSAKEN, se.OptimisticGDA(stepsize=0.05), {"steps": 1000}, "cycles"),
        (FORSAKEN, se.Extragradient(stepsize=0.1), {"noise": 0.1, "steps": 600}, "cycles"),
        ("xy", se.AlternatingGDA(stepsize=0.3), {}, "cycles"),
        ("xy", se.Extragradient(stepsize=0.05), {"steps": 600}, "still moving"),
        ("xy", se.GDA(stepsize=0.3), {}, "diverges"),
        ("xy", se.GDA(stepsize=0.1), {"steps": 0}, "still moving"),
        ("xy", se.GDA(stepsize=0.1), {"steps": 2, "noise": 0.1}, "still moving"),
        ("x", se.GDA(stepsize=1), {}, "still moving"),
        ("(x - 5000)² - y²", se.GDA(stepsize=0.005), {}, "still moving"),
        ("exp(-x² - y²)", se.GDA(stepsize=0.1), {"start": [4, 4]}, "still moving"),
        ("x⁶ - y⁶", se.Extragradient(stepsize=1), {"start": [2, 2]}, "diverges"),
        ("e^(x²) - y²", se.Extragradient(stepsize=1), {"start": [2, 2]}, "diverges"),
        ("x⁶ - y² + ln(1 + y²)", se.GDA(stepsize=1), {"start": [2, 2]}, "diverges"),
        ("ln x - y²", se.GDA(stepsize=0.1), {}, "left the domain"),
        ("ln x - y²", se.Extragradient(stepsize=0.1), {}, "left the domain"),
        ("sqrt x - y²", se.SAPD(stepsize=0.1), {"noise": 0.1}, "left the domain"),
        ("1/x - y²", se.GDA(stepsize=0.1), {"start": [0, 1]}, "left the domain"),
    ],
)
def test_verdicts(text, method, options, expected):
    assert se.verdict(se.simulate(se.FormulaGame(text), method, **options)) is se.Status(expected)


def test_a_run_ends_at_its_first_point_outside_the_domain():
    run = se.simulate(se.FormulaGame("ln x + y²/2"), se.GDA(stepsize=2), steps=3)
    assert run.path[0, :, 0].tolist() == [1, -1, math.inf, math.inf]
    assert np.isnan(run.distance[0, 0]) and np.isinf(run.distance[0, -1])  # it has no equilibrium


def test_distance_is_to_the_equilibrium_nearest_the_end():
    run = se.simulate(se.FormulaGame(TWO_WELLS), se.GDA(stepsize=0.2), start=[-0.1, 0])
    assert run.distance[0, [0, -1]] == pytest.approx([0.9, 0])
    assert run.relative_to([1, 0]).measured == pytest.approx([2])


def test_basins_of_two_wells_are_the_half_planes():
    job = se.Job(se.basins(se.FormulaGame(TWO_WELLS), se.GDA(stepsize=0.1), within=2, size=80))
    waiting = [(report.fraction, np.mean(report.basins.verdict == "running")) for report in job]
    assert len(waiting) > 1 and all(done + left == pytest.approx(1) for done, left in waiting)
    found = job.result
    assert (found.verdict == se.Status.CONVERGED).all()
    wells = np.array([each.point[0] for each in found.equilibria])
    np.testing.assert_array_equal(wells[found.reached], np.tile(np.sign(found.x), (80, 1)))


@pytest.mark.parametrize("method", [se.OptimisticGDA(stepsize=0.2), Clipped(stepsize=0.2)])
@pytest.mark.parametrize("text", [FORSAKEN, "x³ - 3x - y² + 0.1 ln(y + 1)"])
def test_basins_agree_with_single_runs(text, method):
    game = se.FormulaGame(text)
    found = se.finish(se.basins(game, method, within=((-2, 2), (-1.5, 1)), size=4, steps=200))
    for (i, j), verdict in np.ndenumerate(found.verdict):
        run = se.simulate(game, method, start=[found.x[j], found.y[i]], steps=200)
        assert verdict == se.verdict(run)
        assert (found.reached[i, j] >= 0) == (verdict == "converged")
        if np.isfinite(run.path).all():
            np.testing.assert_allclose(found.end[i, j], run.path[0, -1], rtol=1e-6)


@pytest.mark.parametrize("case", MATRIX_GAMES)
def test_reference_gaps(case):
    game = se.MatrixGame(case["payoffs"], geometry="entropy")
    assert game.value == pytest.approx(case["value"], abs=1e-11)
    for name, kind in (("weights", se.GDA), ("optimistic_weights", se.OptimisticGDA)):
        run = se.simulate(game, kind(stepsize=case["stepsize"]), start=case["x0"] + case["y0"], steps=200)
        average = np.split(run.path[0, 1:].mean(axis=0), game.sizes[:1])
        gaps = {"last": run.distance[0, -1], "average": game.gap(*average)}
        assert gaps == pytest.approx(case["gap"][name], rel=1e-8)


@pytest.mark.parametrize("kind", [se.GDA, se.Extragradient, se.OptimisticGDA])
def test_rock_paper_scissors_has_the_local_rates_of_a_scalar_game(kind):
    method, start = kind(stepsize=0.3), np.full(6, 1 / 3) + 1e-7 * np.array([1, -1, 0, 0, 0, 0])
    path = se.simulate(se.MatrixGame(ROCK_PAPER_SCISSORS, "entropy"), method, start=start, steps=200).path[0]
    before, after = np.linalg.norm(path[[100, 200]] - 1 / 3, axis=1)
    assert (after / before) ** 0.01 == pytest.approx(se.analyze(se.QuadraticGame(3**-0.5), method).rho)


@pytest.mark.parametrize("geometry", se.MatrixGame.GEOMETRIES)
@pytest.mark.parametrize("kind", se.METHODS)
def test_strategies_stay_probabilities_at_any_scale(geometry, kind):
    game = se.MatrixGame(1e99 * (ROCK_PAPER_SCISSORS + 2), geometry)
    run = se.simulate(game, kind(stepsize=3), start=[0.5, 0.5, 0, 0.2, 0.3, 0.5], noise=1, runs=2)
    assert run.path.min() >= 0 and np.isfinite(run.distance).all()
    np.testing.assert_allclose(run.path.reshape(-1, 3).sum(axis=1), 1)
    assert geometry == "euclidean" or not run.path[..., 2].any()  # a start on the edge never leaves it


def test_projected_extragradient_solves_a_degenerate_game():
    game = se.MatrixGame([[3, -1, 3], [-2, 1, -2], [3, -1, 3], [-3, 0, -3]])
    assert se.simulate(game, se.Extragradient(stepsize=0.1), steps=600).distance[0, -1] < 1e-9


@pytest.mark.parametrize("start", [[1, 1, 1, 0], [1.5, -0.5, 1, 0], [1, 0, 1]])
def test_a_start_must_be_probabilities(start):
    with pytest.raises(ValueError, match="start must be"):
        se.simulate(se.MatrixGame(np.eye(2)), se.GDA(stepsize=0.1), start=start)

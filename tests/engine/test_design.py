import numpy as np
import pytest
from scipy.optimize import differential_evolution

import saddle_engine as se
from designed_methods import Damped, Dials, Fixed, Signs
from references import METHOD_BY_KEY, REFERENCE, game_of, sapd_matrices, scipy_analysis
from saddle_engine import finish
from saddle_engine.tuning.design import designing, rounded_up, tracing
from saddle_engine.tuning.search import LEAN, ROUGH, Search

GAME = se.QuadraticGame(1, 0.5)
GAMES = {
    "scalar": GAME,
    "weak curvature": se.QuadraticGame(3, 0.02),
    "no curvature": se.QuadraticGame(1, 0),
    "no coupling": se.QuadraticGame(0, 0.5),
    "spread": se.QuadraticGame(np.diag([1, 0.3, 0.1]), 0.1),
    "wide": se.QuadraticGame([[1, 0.5, -1]], (0.1, 0.8)),
    "dense": se.QuadraticGame([[1, 2]], (0.3, 0.2), P=[[1, 0.5], [0.5, 1]], Q=0.4),
}


@pytest.mark.parametrize("row", REFERENCE["design"], ids=lambda row: f"{row['method']}-{row['rate']}")
def test_reference_designs(row):
    game, kind = game_of(row), METHOD_BY_KEY[row["method"]]
    if row["J_at_most"] is None:
        with pytest.raises(ValueError, match="out of reach"):
            se.design(game, kind, rate=row["rate"])
    else:
        analysis = se.analyze(game, se.design(game, kind, rate=row["rate"]))
        assert analysis.rho <= row["rate"]
        assert row["J_at_most"] * 0.999 <= analysis.J <= row["J_at_most"]


@pytest.mark.parametrize("kind", se.METHODS)
@pytest.mark.parametrize("name", GAMES)
def test_no_point_of_a_brute_force_grid_beats_the_frontier(name, kind):
    game = GAMES[name]
    momentum = {"momentum": np.linspace(0, 1, 41)[:, None]} if kind is se.SAPD else {}
    grid = se.analyze(game, kind(stepsize=np.geomspace(1e-4, 100, 400 if momentum else 2000), **momentum))
    frontier = se.frontier(game, kind, points=16)
    if not np.isfinite(grid.J).any():
        assert not frontier.methods
        return
    assert frontier.rate[0] <= max(0.05, grid.rho.min() + 1e-6)
    assert (np.diff(frontier.rate) > 0).all() and (np.diff(frontier.cost) < 0).all()
    for rate, J, method in zip(frontier.rate, frontier.cost, frontier.methods, strict=True):
        analysis = se.analyze(game, method)
        assert (analysis.rho, analysis.J) == pytest.approx((rate, J), rel=1e-6)
        assert grid.J[grid.rho <= rate].min(initial=np.inf) >= J * (1 - 1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.6, 0.97])
def test_a_global_optimiser_on_scipys_solver_does_no_better(rate):
    def penalised(point):
        rho, covariance = scipy_analysis(*sapd_matrices(np.eye(1), 0.3, 0.3, *point), 2)
        return 100 + rho if rho > rate else np.sqrt(np.trace(covariance))

    theirs = differential_evolution(penalised, [(0.01, 3), (0, 1)], rng=0, popsize=8, tol=1e-3, polish=False)
    ours = se.design(se.QuadraticGame(1, 0.3), se.SAPD, rate=rate)
    assert penalised((ours.stepsize, ours.momentum)) <= theirs.fun * (1 + 1e-4) < 100


@pytest.mark.parametrize("scale", [1e-7, 1, 1e7])
@pytest.mark.parametrize("rate", [0.9, 0.999, 1 - 1e-8])
def test_gda_takes_the_smaller_root_at_any_scale(scale, rate):
    mu, size = 0.5 * scale, 1.25 * scale**2
    gap = 1 - rate**2
    expected = gap / (mu + np.sqrt(mu**2 - size * gap))
    found = se.design(se.QuadraticGame(scale, mu), se.GDA, rate=rate)
    assert found.stepsize == pytest.approx(expected, rel=1e-4)


def test_an_unreachable_rate_says_which_is_reachable():
    with pytest.raises(se.OutOfReach, match=r"GDA reaches is 0\.8945") as caught:
        se.design(GAME, se.GDA, rate=0.8)
    assert caught.value.rate == pytest.approx(np.sqrt(0.8))
    assert caught.value.method.stepsize == pytest.approx(0.4, rel=1e-4)


@pytest.mark.parametrize("kind", se.METHODS)
def test_the_rate_that_is_offered_is_reachable(kind):
    with pytest.raises(se.OutOfReach) as caught:
        se.design(GAMES["spread"], kind, rate=0)
    for rate in (caught.value.rate, float(rounded_up(caught.value.rate))):
        assert se.analyze(GAMES["spread"], se.design(GAMES["spread"], kind, rate=rate)).rho <= rate + 1e-12


def test_sapd_reaches_a_rate_near_zero_on_the_scalar_game():
    assert se.analyze(GAME, se.design(GAME, se.SAPD, rate=1e-3)).rho <= 1.001e-3


def test_a_method_that_never_converges_offers_nothing():
    with pytest.raises(se.OutOfReach, match="never converges") as caught:
        se.design(GAMES["no curvature"], se.GDA, rate=0.999)
    assert caught.value.method is None


def test_per_gradient_extragradient_must_reach_the_square():
    found = se.design(GAME, se.Extragradient, rate=0.9, per_gradient=True)
    assert found.stepsize == pytest.approx(se.design(GAME, se.Extragradient, rate=0.81).stepsize, rel=1e-5)
    each, paid = (se.frontier(GAME, se.Extragradient, per_gradient=flag).rate[0] for flag in (False, True))
    assert paid == pytest.approx(each**0.5)


def test_an_objective_takes_the_place_of_robustness():
    def distance(method):
        assert (se.analyze(GAME, method).rho < 1).all()
        return 1 + np.log(method.stepsize / 0.2) ** 2 + (method.momentum - 0.37) ** 2

    found = se.design(GAME, se.SAPD, rate=1, objective=distance)
    assert (found.stepsize, found.momentum) == pytest.approx((0.2, 0.37), abs=5e-3)


def dense_game(size, seed, curvature):
    K, p, q = np.random.default_rng(seed).normal(size=(3, size, size)) / np.sqrt(size)
    return se.QuadraticGame(K, curvature, P=p @ p.T, Q=q @ q.T / 10)


@pytest.mark.parametrize("game", [*GAMES.values(), *(dense_game(3, seed, 0.3**seed) for seed in range(4))])
def test_following_the_path_is_within_a_thousandth_of_searching_every_rate(game):
    lean = finish(tracing(game, se.SAPD, effort=LEAN))
    fine = finish(Search(lean.landscape).run(lean.rate[1:] + 2e-13))
    assert len(lean.rate) >= 45
    assert (lean.cost[1:] <= 1.001 * fine.cost).all()
    assert lean.rate[0] <= se.frontier(game, se.SAPD, points=2).rate[0] + 1e-4


def test_a_pages_frontier_of_a_dense_game_is_within_a_thousandth_between_its_points():
    game = dense_game(10, 0, 0.1)
    plan = se.plan_for(game, se.SAPD)
    curve = finish(plan.frontier(0.9999))
    assert not plan.is_coarse
    for index in (1, 12, 30, 100):
        rate = curve.rate[index : index + 2].mean()
        least = se.analyze(game, se.design(game, se.SAPD, rate=rate)).J
        assert curve.cost_at(rate) == pytest.approx(least, rel=1e-3)


def test_a_rough_search_is_close():
    rough = finish(designing(GAMES["dense"], se.SAPD, rate=0.9, effort=ROUGH))
    fine = se.design(GAMES["dense"], se.SAPD, rate=0.9)
    assert pytest.approx(se.analyze(GAMES["dense"], fine).J, rel=0.02) == se.analyze(GAMES["dense"], rough).J


def test_a_method_with_no_parameters_is_its_own_frontier():
    assert se.design(GAME, Fixed, rate=0.95) == Fixed()
    assert se.frontier(GAME, Fixed).rate == pytest.approx([abs(1 - 0.2 * (0.5 + 1j))])
    with pytest.raises(se.OutOfReach):
        se.design(GAME, Fixed, rate=0.9)


def test_a_method_needs_no_stepsize():
    expected = se.design(GAME, se.GDA, rate=0.95).stepsize
    assert 1 - se.design(GAME, Damped, rate=0.95).damping == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("rate", [0.3, 0.8, 0.97])
def test_three_parameters_beat_a_brute_force_grid(rate):
    game = se.QuadraticGame(1, (0.2, 0.6))
    axes = np.ix_(np.linspace(0, 2, 21), np.geomspace(0.01, 5, 200), np.geomspace(0.2, 5, 21))
    grid = se.analyze(game, Dials(**dict(zip(("ahead", "stepsize", "ratio"), axes, strict=True))))
    found = se.analyze(game, se.design(game, Dials, rate=rate))
    assert found.rho <= rate
    assert grid.J[grid.rho <= rate].min() >= found.J


def test_a_step_that_is_not_linear_is_not_exact():
    with pytest.raises(se.NotExact, match="not exact"):
        se.design(GAME, Signs, rate=0.9)


def test_bad_arguments_are_named():
    for rate in (-0.1, 1, 2, np.nan):
        with pytest.raises(ValueError, match="rate must"):
            se.design(GAME, se.GDA, rate=rate)
    with pytest.raises(TypeError, match="kind"):
        se.design(GAME, se.GDA(stepsize=0.1), rate=0.9)
    with pytest.raises(TypeError, match="game"):
        se.design(None, se.GDA, rate=0.9)
    with pytest.raises(ValueError, match="points"):
        se.frontier(GAME, se.GDA, points=1)
    with pytest.raises(ValueError, match="slowest"):
        se.frontier(GAME, se.GDA, slowest=1)

"""Tail risk against reference values, closed forms, SciPy's distributions and simulation."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import saddle_engine as se
from references import REFERENCE, game_of, method_of, sapd_matrices
from saddle_engine.risk.law import Law
from saddle_engine.risk.moments import distance_law

GAME, SAPD = se.QuadraticGame(1, 0.2), se.SAPD(stepsize=0.3, momentum=0.8)
FIGURES = ("quantile", "cvar", "evar")
DISTRIBUTIONS = ("gaussian", "sign", "heavy")


@dataclass(frozen=True, kw_only=True)
class Normalised(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        gx, gy = oracle.grad_x(x, y), oracle.grad_y(x, y)
        scale = self.stepsize / (1 + np.linalg.norm(np.concatenate([gx, gy])))
        return x - scale * gx, y + scale * gy, None


def random_case(seed):
    random = np.random.default_rng(seed)
    m, n = random.integers(1, 5, 2)
    root = random.standard_normal((n, n))
    P = root @ root.T / n if seed % 2 else None
    game = se.QuadraticGame(random.standard_normal((m, n)), random.uniform(0.4, 1, 2), P=P)
    method = se.METHODS[seed % 5](stepsize=0.3 / game.smoothness)
    return game, method, {"start": random.standard_normal(n + m), "noise": random.uniform(0.1, 2)}


def by_quadrature(law, level):
    """Quantile, CVaR and EVaR of a SciPy distribution, from their definitions."""
    quantile, ends = law.ppf(level), (law.ppf(1e-16), law.isf(1e-100))
    beyond = integrate.quad(law.sf, quantile, ends[1], epsabs=0, epsrel=1e-11)[0]
    d = np.linspace(*ends, 20001)
    log_density = law.logpdf(d)

    def chernoff(t):
        mean = integrate.simpson(np.exp(t * (d - quantile) + log_density), x=d)
        return quantile + (math.log(mean) - math.log1p(-level)) / t

    evar = optimize.minimize_scalar(chernoff, bounds=(1e-3, 15), method="bounded").fun
    return quantile, quantile + beyond / (1 - level), evar


@pytest.mark.parametrize("row", REFERENCE["tail_risk"])
def test_reference_values(row):
    risk = se.tail_risk(game_of(row), method_of(row), noise=1.0, level=row["level"])
    assert [getattr(risk, name) for name in FIGURES] == pytest.approx([row[n] for n in FIGURES], rel=1e-7)


@pytest.mark.parametrize("level", [0.001, 0.3, 0.5, 0.99, 1 - 1e-12])
@pytest.mark.parametrize("size", [1, 2, 7, 400])
def test_equal_variances_give_the_chi_distribution(size, level):
    law = Law(np.ones(size), np.zeros(size))
    found = [getattr(law, name)(level) for name in FIGURES]
    assert found == pytest.approx(by_quadrature(stats.chi(size), level), rel=1e-6)


@pytest.mark.parametrize("mean", [0.3, 5, 1e4, 1e12])
def test_a_mean_gives_the_folded_normal_however_far_out(mean):
    scores = np.array([-3, -0.1, 0, 2, 8, 30])
    distance = Law(np.ones(1), np.array([mean**2])).at_scores(scores).quantile
    beyond = np.logaddexp(stats.norm.logsf(distance - mean), stats.norm.logsf(distance + mean))
    assert beyond == pytest.approx(stats.norm.logsf(scores), rel=max(1e-8, 1e-15 * mean))


def test_density_is_the_non_central_chi_squares():
    points = Law(np.ones(3), np.array([4.0, 0, 1])).at_scores(np.linspace(-4, 5, 10))
    assert points.density == pytest.approx(2 * points.quantile * stats.ncx2(3, 5).pdf(points.quantile**2))


def test_unequal_variances_give_a_sum_of_exponentials():
    d = Law(np.array([1, 1, 0.01, 0.01]), np.zeros(4)).quantile(1 - np.geomspace(0.9, 1e-9, 9))
    beyond = (np.exp(-(d**2) / 2) - 0.01 * np.exp(-(d**2) / 0.02)) / 0.99
    assert beyond == pytest.approx(np.geomspace(0.9, 1e-9, 9), rel=1e-6)


@pytest.mark.parametrize("level", [0.01, 0.9, 0.999999])
def test_a_mean_in_a_direction_without_noise(level):
    law = Law(np.array([1.0, 1, 0]), np.array([0, 0, 1e8]))
    # D − 10⁴ is exponential with mean 10⁻⁴, to a part in 10⁷.
    surprise = -math.log1p(-level)
    evar = optimize.brentq(lambda v: v - 1 - math.log(v) - surprise, 1, 100)
    found = [(getattr(law, name)(level) - 1e4) * 1e4 for name in FIGURES]
    assert found == pytest.approx([surprise, surprise + 1, evar], rel=1e-4)


@pytest.mark.parametrize("iteration", [0, 1, 2, 13, 64])
def test_moments_follow_the_written_out_recursion(iteration):
    K, start = np.array([[1.0, 2, 0], [0, -1, 0.5]]), np.arange(1.0, 6)
    A, B = sapd_matrices(K, 0.3, 0.1, 0.2, 0.7)
    A0, B0 = sapd_matrices(K, 0.3, 0.1, 0.2, 0.0)  # the first step has nothing to extrapolate
    mean, covariance = np.append(start, [0, 0]), np.zeros((7, 7))
    for a, b in ([(A0, B0)] + [(A, B)] * iteration)[:iteration]:
        mean, covariance = a @ mean, a @ covariance @ a.T + 0.25 * b @ b.T
    m, C = mean[:5], covariance[:5, :5]
    game, method = se.QuadraticGame(K, (0.3, 0.1)), se.SAPD(stepsize=0.2, momentum=0.7)
    law = se.finish(distance_law(game, method, 0.5, start, iteration))
    assert np.sort(law.variances) == pytest.approx(np.linalg.eigvalsh(C))
    assert [law.squared_means.sum(), law.squared_means @ law.variances] == pytest.approx([m @ m, m @ C @ m])


@pytest.mark.parametrize("seed", range(10))
def test_exact_figures_match_simulation(seed):
    game, method, options = random_case(seed)
    run = se.simulate(game, method, steps=12, runs=40_000, seed=seed, **options)
    # At a high level a sample's EVaR rests on its few largest runs, so it is compared at a low one.
    levels = {"rms": 0.5, "quantile": 0.95, "cvar": 0.95, "evar": 0.5}
    for k, (name, level) in itertools.product((1, 12), levels.items()):
        exact = se.tail_risk(game, method, level=level, iteration=k, **options)
        measured = se.measured_risk(run.distance[:, k], level=level)
        assert getattr(measured, name) == pytest.approx(getattr(exact, name), rel=0.015)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("seed", range(10))
def test_the_bounds_cover_the_simulation(seed, distribution):
    game, method, options = random_case(seed)
    run = se.simulate(game, method, steps=40, runs=4000, seed=seed, distribution=distribution, **options)
    for k, level in ((1, 0.5), (5, 0.99), (40, 0.9), (40, 0.995)):
        risk = se.tail_risk(game, method, level=level, iteration=k, distribution=distribution, **options)
        measured = se.measured_risk(run.distance[:, k], level=level)
        assert measured.quantile <= measured.cvar <= risk.bound <= risk.markov_bound
        assert distribution == "heavy" or measured.evar <= risk.subgaussian_bound
        assert distribution != "gaussian" or risk.quantile < risk.cvar < risk.evar < risk.subgaussian_bound


def test_the_bounds_are_the_stated_formulas():
    C, t = 4 * se.analyze(GAME, SAPD).covariance, math.log(20)
    risk = se.tail_risk(GAME, SAPD, noise=2, level=0.95)
    square = np.trace(C) + 2 * math.sqrt(t * np.trace(C @ C)) + 2 * t * np.linalg.norm(C, 2)
    assert [risk.subgaussian_bound**2, risk.markov_bound**2] == pytest.approx([square, 20 * np.trace(C)])


def test_no_gaussian_figure_is_given_for_other_noise():
    sign, heavy = (se.tail_risk(GAME, SAPD, distribution=name) for name in ("sign", "heavy"))
    assert np.isnan([sign.quantile, sign.cvar, sign.evar, heavy.quantile, heavy.cvar]).all()
    assert math.isnan(heavy.subgaussian_bound) and heavy.evar == math.inf
    assert (sign.bound, heavy.bound) == (sign.subgaussian_bound, heavy.markov_bound)
    assert sign.rms == heavy.rms == pytest.approx(se.analyze(GAME, SAPD).J)


@pytest.mark.parametrize(
    ("distribution", "law"),
    [("gaussian", stats.norm()), ("heavy", stats.t(3, scale=3**-0.5)), ("sign", None)],
)
def test_each_noise_has_its_law_and_unit_variance(distribution, law):
    options = {"start": [0, 0], "steps": 1, "noise": 1, "runs": 20_000, "distribution": distribution}
    drawn = se.simulate(GAME, se.GDA(stepsize=1), **options).path[:, 1].ravel()
    if law:
        assert law.var() == pytest.approx(1) and stats.kstest(drawn, law.cdf).pvalue > 0.01
    else:
        assert set(drawn) == {-1, 1} and abs(drawn.mean()) < 0.02


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_doubled_and_stepped_runs_draw_alike(distribution, monkeypatch):
    options = {"steps": 30, "noise": 0.3, "runs": 3, "distribution": distribution}
    doubled = se.simulate(GAME, SAPD, **options).distance
    monkeypatch.setattr("saddle_engine.simulation.simulate.MOST_DOUBLED_COORDINATES", 0)
    assert se.simulate(GAME, SAPD, **options).distance == pytest.approx(doubled)


def test_a_late_iteration_is_the_long_run_and_noise_scales_it():
    late, tiny = se.tail_risk(GAME, SAPD, iteration=10**9), se.tail_risk(GAME, SAPD, noise=1e-100)
    assert [getattr(late, n) for n in FIGURES] == pytest.approx([1e100 * getattr(tiny, n) for n in FIGURES])


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_without_noise_every_figure_is_the_one_distance(distribution):
    risk = se.tail_risk(GAME, SAPD, noise=0, iteration=20, distribution=distribution)
    distance = se.simulate(GAME, SAPD, steps=20).distance[0, -1]
    assert [getattr(risk, name) for name in (*FIGURES, "bound")] == pytest.approx([distance] * 4)


@pytest.mark.parametrize("iteration", [None, 100_000])
def test_divergence_is_infinite(iteration):
    risk = se.tail_risk(GAME, se.GDA(stepsize=1), iteration=iteration)
    assert {getattr(risk, name) for name in (*FIGURES, "rms", "bound")} == {math.inf}


def test_a_large_game():
    game = se.QuadraticGame(np.eye(300), 0.2)
    scale = se.analyze(GAME, se.GDA(stepsize=0.3)).J / math.sqrt(2)
    assert se.tail_risk(game, se.GDA(stepsize=0.3)).quantile == pytest.approx(
        scale * stats.chi(600).ppf(0.95)
    )


def test_grids_of_parameters_broadcast():
    stepsizes, momenta = np.array([[0.1], [0.5], [9]]), np.array([0.2, 0.9])
    grid = se.tail_risk(GAME, se.SAPD(stepsize=stepsizes, momentum=momenta), iteration=9, level=0.3)
    for i, j in np.ndindex(3, 2):
        one = se.tail_risk(
            GAME, se.SAPD(stepsize=stepsizes[i, 0], momentum=momenta[j]), iteration=9, level=0.3
        )
        assert [getattr(grid, n)[i, j] for n in FIGURES] == pytest.approx([getattr(one, n) for n in FIGURES])


def test_a_step_that_is_not_linear_is_measured_but_not_exact():
    method = Normalised(stepsize=0.2)
    risk = se.tail_risk(GAME, method)
    assert np.isnan([getattr(risk, name) for name in (*FIGURES, "rms", "bound")]).all()
    many, one = (se.simulate(GAME, method, steps=9, runs=runs).distance for runs in (3, 1))
    assert (many == one).all()


def test_measured_risk_of_a_small_sample():
    risk = se.measured_risk([3, 1, 4, 2], level=0.625)
    assert (risk.quantile, risk.cvar) == pytest.approx((3, (0.125 * 3 + 0.25 * 4) / 0.375))
    assert risk.cvar < risk.evar < 4 and risk.rms == pytest.approx(math.sqrt(7.5))
    assert se.measured_risk([1, 1, math.inf], level=0.5).cvar == math.inf


@pytest.mark.parametrize(
    "bad",
    [
        {"level": 1},
        {"level": 0},
        {"level": 99},
        {"noise": -1},
        {"iteration": 1.5},
        {"start": [1]},
        {"distribution": "t"},
    ],
)
def test_errors_name_the_argument(bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        se.tail_risk(GAME, SAPD, **bad)


@pytest.mark.parametrize("distribution", ["gaussian", "heavy"])
@pytest.mark.parametrize("game", [GAME, se.QuadraticGame([[2, 0, 1], [0, 0.3, 0]], (0.2, 0.5))])
def test_no_grid_point_has_less_risk_than_the_design(game, distribution):
    options = {"noise": 0.1, "level": 0.99, "iteration": 60, "distribution": distribution}
    name = "cvar" if distribution == "gaussian" else "bound"
    grid = se.SAPD(stepsize=np.geomspace(0.01, 3, 120)[:, None], momentum=np.linspace(0, 1, 21))
    best, brute = (
        se.tail_risk(game, each, **options) for each in (se.least_risk(game, se.SAPD, **options), grid)
    )
    assert getattr(best, name) <= getattr(brute, name).min() * (1 + 1e-4)


def test_no_grid_point_beats_the_risk_frontier():
    frontier = se.risk_frontier(GAME, se.SAPD, level=0.99, points=5)
    grid = se.SAPD(stepsize=np.geomspace(0.003, 3, 150)[:, None], momentum=np.linspace(0, 1, 21))
    rho, cvar = se.analyze(GAME, grid).rho, se.tail_risk(GAME, grid, level=0.99).cvar
    assert len(frontier.methods) == 5
    for rate, cost, method in zip(frontier.rate, frontier.cost, frontier.methods, strict=True):
        assert cost == pytest.approx(se.tail_risk(GAME, method, level=0.99).cvar)
        assert cost <= cvar[rho <= rate].min(initial=np.inf) * (1 + 1e-4)

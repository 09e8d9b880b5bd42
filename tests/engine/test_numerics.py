"""The routines that stand in for SciPy's, held to them."""

import math

import numpy as np
import pytest
from scipy import linalg, optimize, special

from saddle_engine import learning
from saddle_engine.core import numerics
from saddle_engine.learning.logistic import bumps, bumps_grad, top_variance
from saddle_engine.risk.law import Law, entropic_risk


def test_the_logistic_loss_and_its_slope_keep_their_digits_at_any_margin():
    margins = np.outer([-1, 1], [0, *np.geomspace(1e-12, 690, 200), 1e4, 1e300, np.inf]).ravel()
    assert numerics.loss(margins) == pytest.approx(-special.log_expit(margins), rel=1e-15, abs=0)
    assert numerics.doubt(margins) == pytest.approx(special.expit(-margins), rel=1e-15, abs=1e-300)


def test_erfcx_across_the_right_half_plane():
    z = np.outer([0, *np.geomspace(1e-6, 1e18, 300)], np.exp(0.5j * np.pi * np.linspace(-1, 1, 41)))
    assert np.abs(numerics.erfcx(z) / special.erfcx(z) - 1).max() < 1e-13


def test_the_normal_tail():
    scores = np.linspace(-70, 70, 1401)
    assert numerics.log_normal_tail(scores) == pytest.approx(special.log_ndtr(-abs(scores)), rel=1e-14, abs=0)


def test_a_level_is_its_normal_score():
    law, levels = (
        Law(np.array([1.0, 0.3]), np.array([0.5, 0.0])),
        np.array([1e-12, 0.01, 0.5, 0.9, 1 - 1e-12]),
    )
    assert law.quantile(levels) == pytest.approx(law.at_scores(special.ndtri(levels)).quantile, rel=1e-12)


@pytest.mark.parametrize("level", [1e-6, 0.05, 0.5, 0.95, 0.99])
def test_evar_is_the_least_chernoff_bound(level):
    values = np.random.default_rng(0).exponential(size=500)

    def chernoff(log_t):
        t = math.exp(log_t)
        return (special.logsumexp(t * values, b=1 / 500) - math.log1p(-level)) / t

    least = optimize.minimize_scalar(chernoff, bounds=(-12, 8), options={"xatol": 1e-9}).fun
    assert entropic_risk(values, np.zeros(500), level) == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("size", [1e-200, 1e-9, 0.5, 0.8])
def test_bisection_finds_a_root_of_any_size_to_the_last_digit(size):
    root = optimize.brentq(lambda x: math.sin(x) - size, 0, 1, xtol=1e-300, rtol=1e-15, maxiter=2000)
    assert numerics.bisect(lambda x: math.sin(x) <= size, 0, 1) == pytest.approx(root, rel=1e-14, abs=0)


@pytest.mark.parametrize("size", [1, 2, 48, 49, 200])
def test_the_cholesky_solve(size):
    random = np.random.default_rng(size)
    root, vector = random.standard_normal((size, 2 * size)), random.standard_normal(size)
    matrix = root @ root.T
    expected = linalg.cho_solve(linalg.cho_factor(matrix), vector)
    assert numerics.cholesky_solve(numerics.cholesky(matrix), vector) == pytest.approx(expected, rel=1e-10)
    matrix[-1, -1] -= 1.001 / np.linalg.inv(matrix)[-1, -1]  # just past singular
    with pytest.raises(np.linalg.LinAlgError):
        numerics.cholesky(matrix)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (3, 12), (20, 8), (15, 40)])
def test_nonnegative_least_squares(shape):
    random = np.random.default_rng(0)
    for trial in range(60):
        matrix = random.standard_normal(shape) * 10.0 ** random.integers(-3, 4, shape[1])
        if trial % 3 == 0:  # a repeated column, and an empty one
            matrix = np.hstack([matrix, matrix[:, :1], 0 * matrix[:, :1]])
        target = random.standard_normal(shape[0])
        x, (theirs, _) = numerics.nonnegative_least_squares(matrix, target), optimize.nnls(matrix, target)
        assert (x >= 0).all()
        assert matrix @ x == pytest.approx(matrix @ theirs, abs=1e-9)


def made_up(rows, features):
    random = np.random.default_rng(0)
    table = random.standard_normal((rows, features)) + random.standard_normal((rows, 1))
    return learning.Dataset.standardised(table, np.sign(table[:, 0] + random.standard_normal(rows)))


@pytest.mark.parametrize(
    ("shape", "nonconvex"), [((100, 10_000), False), ((2000, 50), False), ((2000, 5), True)]
)
def test_the_ordinary_fit_is_scipys(shape, nonconvex):
    data = made_up(*shape)

    def objective(x):
        margins = data.margins(x)
        extra, slope = (bumps(x), bumps_grad(x)) if nonconvex else (0.005 * x @ x, 0.01 * x)
        pulls = data.labels * special.expit(-margins) / len(margins)
        return extra - special.log_expit(margins).mean(), slope - pulls @ data.rows

    x, options = learning.ordinary_fit(data, nonconvex=nonconvex), {"ftol": 0, "gtol": 1e-9}
    theirs = optimize.minimize(objective, 0 * x, jac=True, method="L-BFGS-B", options=options)
    assert np.abs(objective(x)[1]).max() <= 1e-7
    assert x == pytest.approx(theirs.x, abs=2e-5)


@pytest.mark.parametrize("shape", [(40, 3), (20, 10_000)])
def test_the_top_variance_of_tall_and_wide_rows(shape):
    rows = made_up(*shape).rows
    assert top_variance(rows) == pytest.approx(linalg.svdvals(rows)[0] ** 2 / len(rows))


def test_the_adversarys_moves_solve_their_equation():
    problem, x = learning.AdversarialTraining(made_up(200, 2)), np.array([2.0, -1.4, 0.1])
    margins, reach = problem.data.margins(x), x[:-1] @ x[:-1] / problem.cost
    moved = [optimize.brentq(lambda m, a=a: m - a + reach * special.expit(-m), -50, 50) for a in margins]
    assert margins + problem.data.labels * (problem.moves(x) @ x[:-1]) == pytest.approx(moved, abs=1e-10)

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import saddle_engine as se
from saddle_engine.tuning.certificate import least_load


def random_game(seed):
    random = np.random.default_rng(seed)
    m, n = random.integers(1, 4, 2)
    P, Q = (random.normal(size=(size, size)) * (random.random() < 0.6) for size in (n, m))
    curvature = 10 ** random.uniform(-1.5, 0.5, 2)
    return se.QuadraticGame(random.normal(size=(m, n)), curvature, P=P @ P.T, Q=Q @ Q.T), random


def constants(game):
    return [0 if part is None else np.linalg.norm(part, 2) for part in (game.coupling, game.P, game.Q)]


def lowest_eigenvalue(game, method, q):
    """Of the matrix as published, at the best α of a fine grid."""
    Lyx, Lxx, Lyy = constants(game)
    tau, sigma, u = method.stepsize, method.dual_stepsize, method.momentum / q
    base = [
        [1 / sigma + game.curvature[1] - 1 / (q * sigma), (u - 1) * Lyx, (u - 1) * Lyy, 0],
        [(u - 1) * Lyx, 1 / tau - Lxx, 0, -u * Lyx],
        [(u - 1) * Lyy, 0, 1 / sigma, -u * Lyy],
        [0, -u * Lyx, -u * Lyy, 0],
    ]
    alphas = np.linspace(0, 1 / sigma, 400)[:, None, None]
    lowest = np.linalg.eigvalsh(base + alphas * np.diag([0, 0, -1, 1 / q]))[:, 0].max()
    return min(lowest, 1 / tau + game.curvature[0] - 1 / (q * tau))


def near_certified(game, random):
    best = se.best_certified_rate(game)
    method = se.certified_sapd(game, rate=1 - (1 - best) * random.uniform(0.3, 1))
    x, y = np.exp(random.normal(0, 0.5, 2))
    return se.SAPD(
        stepsize=method.stepsize * x,
        dual_stepsize=method.dual_stepsize * y,
        momentum=method.momentum * random.uniform(0.8, 1.05),
    )


@pytest.mark.parametrize("seed", range(40))
def test_certified_parameters_pass_the_test_and_meet_their_rate(seed):
    game, random = random_game(seed)
    best = se.best_certified_rate(game)
    for rate in (best, *random.uniform(best, 1, 3)):
        method = se.certified_sapd(game, rate=rate)
        certificate = se.certify(game, method, rate=rate)
        assert certificate.holds
        assert np.linalg.eigvalsh(certificate.matrix)[0] > -1e-8 * abs(certificate.matrix).max()
        assert se.certify(game, method).rate == pytest.approx(rate, abs=1e-12)
        assert se.analyze(game, method).rho <= rate


@pytest.mark.parametrize("seed", range(20))
def test_best_rate_is_the_published_formula_at_its_best_beta(seed):
    game, _ = random_game(seed)
    (mu_x, mu_y), (Lyx, Lxx, Lyy) = game.curvature, constants(game)

    def least_theta(beta):
        root = np.sqrt(1 + 4 * mu_x * Lyx**2 / (beta * mu_y * (Lxx + mu_x) ** 2))
        first = 1 - beta * (Lxx + mu_x) * mu_y / (2 * Lyx**2) * (root - 1)
        ratio = ((1 - beta) * mu_y / Lyy) ** 2 if Lyy else None
        return max(first, 1 - ratio / 8 * (np.sqrt(1 + 16 / ratio) - 1)) if Lyy else first

    expected = minimize_scalar(least_theta, bounds=(0, 1), options={"xatol": 1e-12}).fun
    assert se.best_certified_rate(game) ** 2 == pytest.approx(expected, abs=1e-7)


def test_any_parameters_are_judged_as_the_matrix_judges_them():
    verdicts = []
    for seed in range(150):
        game, random = random_game(seed)
        method, best = near_certified(game, random), se.best_certified_rate(game)
        rate = 1 - (1 - best) * random.uniform(0, 0.6)
        lowest = lowest_eigenvalue(game, method, rate**2)
        holds = se.certify(game, method, rate=rate).holds
        if abs(lowest) > 1e-3:
            assert holds == (lowest > 0)
            verdicts.append(holds)
        if (least := se.certify(game, method)).holds:
            assert max(best - 1e-9, se.analyze(game, method).rho) <= least.rate <= (rate if holds else 1)
            assert lowest_eigenvalue(game, method, least.rate**2 - 1e-3 * (1 - least.rate)) < 0
        else:
            assert not holds
            assert least_load(game, method) > 1
    assert 20 < sum(verdicts) < len(verdicts) - 20


def test_a_rate_beyond_the_certificate_says_which_is_certifiable():
    game = se.QuadraticGame(1, 0.5)
    with pytest.raises(se.OutOfReach, match=r"best certifiable rate is 0\.7808") as caught:
        se.certified_sapd(game, rate=0.7)
    assert se.certify(game, caught.value.method, rate=caught.value.rate).holds


def test_nothing_is_certified_without_curvature():
    game = se.QuadraticGame(1, (0.5, 0))
    assert se.best_certified_rate(game) == 1
    assert not se.certify(game, se.SAPD(stepsize=0.1, momentum=1)).holds
    with pytest.raises(se.OutOfReach, match="curvature"):
        se.certified_sapd(game, rate=0.99)


@pytest.mark.parametrize(("P", "Q"), [(None, None), (2, None), (None, 2), (2, 3)])
def test_a_game_with_no_coupling_is_certified(P, Q):
    game = se.QuadraticGame(0, 0.5, P=P, Q=Q)
    rate = max(se.best_certified_rate(game), 0.01)
    method = se.certified_sapd(game, rate=rate)
    assert se.certify(game, method, rate=rate).holds
    assert se.analyze(game, method).rho <= rate


def test_bad_arguments_are_named():
    game = se.QuadraticGame(1, 0.5)
    for rate in (0, 1, np.nan):
        with pytest.raises(ValueError, match="rate"):
            se.certified_sapd(game, rate=rate)
    with pytest.raises(TypeError, match="method"):
        se.certify(game, se.GDA(stepsize=0.1))
    with pytest.raises(ValueError, match="method"):
        se.certify(game, se.SAPD(stepsize=[0.1, 0.2]))
    with pytest.raises(TypeError, match="game"):
        se.best_certified_rate(1)

"""Methods that split along the eigenvalues of F's matrix, against SciPy on matrices written out by hand."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.linalg import null_space

import saddle_engine as se
from designed_methods import Damped, Dials, Signs
from references import scipy_analysis
from saddle_engine.exact.modes import by_modes, modal_step, splits_by_modes


@dataclass(frozen=True, kw_only=True)
class TwoBack(se.Method):
    """A user's method with two earlier iterates in its memory."""

    stepsize: float
    pull: float = se.parameter(0.1, low=0.05, high=0.3)

    def step(self, oracle, x, y, memory):
        (last_x, last_y), (old_x, old_y) = memory or ((x, y), (x, y))
        new_y = y + self.stepsize * oracle.grad_y(x, y) + self.pull * (last_y - old_y)
        new_x = x - self.stepsize * oracle.grad_x(x, y) + self.pull * (last_x - old_x)
        return new_x, new_y, ((x, y), (last_x, last_y))


@dataclass(frozen=True, kw_only=True)
class LateDifference(se.Method):
    """Treats x and y alike until the fourth step, when x alone uses what it has kept."""

    stepsize: float

    def step(self, oracle, x, y, memory):
        gradient = oracle.grad_x(x, y)
        first, second, third = memory or (0 * x,) * 3
        new_x = x - self.stepsize * (gradient + third / 10)
        return new_x, y + self.stepsize * oracle.grad_y(x, y), (gradient, first, second)


@dataclass(frozen=True, kw_only=True)
class QuieterInX(se.Method):
    """The mean of two draws has the rate of one, and another J."""

    stepsize: float

    def step(self, oracle, x, y, memory):
        gradient = (oracle.grad_x(x, y) + oracle.grad_x(x, y)) / 2
        return x - self.stepsize * gradient, y + self.stepsize * oracle.grad_y(x, y), None


@dataclass(frozen=True, kw_only=True)
class Capped(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        in_y = np.minimum(self.stepsize, 0.25)
        return x - self.stepsize * oracle.grad_x(x, y), y + in_y * oracle.grad_y(x, y), None


def by_hand(kind, M, eta):
    one, step = np.eye(len(M)), eta * M
    zero, inverse = 0 * one, np.linalg.inv(one + step)
    A, B = {
        se.GDA: ([[one - step]], [[eta * one]]),
        se.Extragradient: ([[one - step + step @ step]], [[eta * step, -eta * one]]),
        se.ProximalPoint: ([[inverse]], [[eta * inverse]]),
        se.OptimisticGDA: ([[one - 2 * step, eta * one], [M, zero]], [[-2 * eta * one], [one]]),
        TwoBack: (
            [[one - step, one / 10, -one / 10], [one, zero, zero], [zero, one, zero]],
            [[eta * one], [zero], [zero]],
        ),
    }[kind]
    return np.block(A), np.block(B)


KINDS = [se.GDA, se.Extragradient, se.ProximalPoint, se.OptimisticGDA, TwoBack]


def random_game(seed):
    random = np.random.default_rng(seed)
    m, n = random.integers(2, 7, 2)
    p, q = (
        random.normal(size=(k, random.integers(1, k + 1))) * 10 ** random.uniform(-1, 0.5) for k in (n, m)
    )
    K, curvature = random.normal(size=(m, n)), 10 ** random.uniform(-3, 0, 2)
    return se.QuadraticGame(K, curvature, P=p @ p.T, Q=q @ q.T if seed % 2 else None)


def matrix_of(game):
    (n, m), K = game.sizes, game.coupling
    P, Q = (0 if each is None else each for each in (game.P, game.Q))
    return np.block([[game.curvature[0] * np.eye(n) + P, K.T], [-K, game.curvature[1] * np.eye(m) + Q]])


def assert_as_scipy(game, kind, M, rho_within=1e-10):
    stepsizes = np.geomspace(1e-3, 4, 9) / game.smoothness
    found = se.analyze(game, kind(stepsize=stepsizes))
    assert np.isfinite(found.J).any()
    for eta, rho, J in zip(stepsizes, found.rho, found.J, strict=True):
        expected, covariance = scipy_analysis(*by_hand(kind, M, eta), len(M))
        assert rho == pytest.approx(expected, rel=rho_within)
        assert pytest.approx(np.inf if covariance is None else np.trace(covariance) ** 0.5, rel=1e-7) == J


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_random_games_match_scipy_by_modes_alone(seed, kind):
    game = random_game(seed)
    method = kind(stepsize=0.01 / game.smoothness)
    assert splits_by_modes(game, method)
    spectrum = game.spectrum(with_vectors=True)
    assert not np.isnan(by_modes(spectrum, modal_step(spectrum.values, method), True)[1]).any()
    assert_as_scipy(game, kind, matrix_of(game))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gap", [0, 1e-15, 1e-12, -1e-9, 1e-6, -1e-4, 1e-3, 1e-2])
@pytest.mark.parametrize("turned", [False, True])
def test_defective_and_nearly_defective_games_match_scipy(turned, gap, kind):
    """[[μ + 2b, b], [−b, μ]] has one eigenvector."""
    U, V = np.linalg.qr(np.random.default_rng(1).normal(size=(2, 3, 3))).Q if turned else [np.eye(3)] * 2
    couplings = np.array([1, 1, 0.4])
    game = se.QuadraticGame(U * couplings @ V.T, 0.2, P=V * (2 * couplings + gap) @ V.T)
    assert_as_scipy(game, kind, matrix_of(game), rho_within=1e-6)  # a double eigenvalue keeps half its digits


def test_a_step_with_a_double_pole_matches_scipy():
    """Optimistic GDA has one where ηλ = ±i/2."""
    game = se.QuadraticGame(np.diag([1, 0.5]), 0, P=np.diag([0, 0.1]))
    rho, covariance = scipy_analysis(*by_hand(se.OptimisticGDA, matrix_of(game), 0.5), 4)
    found = se.analyze(game, se.OptimisticGDA(stepsize=0.5))
    assert (found.rho, found.J) == pytest.approx((rho, np.trace(covariance) ** 0.5), rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_many_saddles_are_left_out_of_the_modes(kind):
    game = se.QuadraticGame([[1, 2, 0, 1], [0, 1, 1, 3]], (0, 0.3), P=np.ones((4, 4)))
    across = null_space(null_space(matrix_of(game)).T)
    assert game.saddle_dimension == 1
    assert_as_scipy(game, kind, across.T @ matrix_of(game) @ across)


@pytest.mark.parametrize(
    ("method", "splits"),
    [
        (Damped(damping=0.9), True),
        (se.GDA(stepsize=0.1, dual_stepsize=0.1), True),
        (Dials(ahead=0, ratio=1), True),
        (Capped(stepsize=np.array([0.1, 0.2])), True),
        (Capped(stepsize=np.array([0.1, 0.3, 0.2])), False),
        (se.GDA(stepsize=1e-20, dual_stepsize=1.000001e-20), False),
        (se.ProximalPoint(stepsize=0.1, dual_stepsize=0.2), False),
        (se.TwoTimescales(Damped(damping=0.9), ratio=2), False),
        (se.AlternatingGDA(stepsize=1e-20), False),
        (Dials(ahead=0.01, ratio=1), False),
        (se.SAPD(stepsize=0.1), False),
        (LateDifference(stepsize=0.1), False),
        (QuieterInX(stepsize=0.1), False),
        (Signs(stepsize=0.1), False),
    ],
)
def test_only_a_step_that_combines_values_of_the_field_splits(method, splits):
    assert splits_by_modes(random_game(0), method) is splits


def test_gradients_are_counted_as_on_the_whole_game():
    assert [se.analyze(random_game(0), kind(stepsize=0.01)).gradients for kind in KINDS] == [1, 2, 1, 1, 1]


def test_a_step_that_overflows_diverges():
    for kind in (se.Extragradient, se.OptimisticGDA, TwoBack):
        found = se.analyze(random_game(0), kind(stepsize=1e308))
        assert (found.rho, found.J) == (np.inf, np.inf)

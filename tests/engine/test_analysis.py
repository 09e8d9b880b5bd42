import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import saddle_engine as se
from references import REFERENCE, game_of, method_of, sapd_matrices, scipy_analysis
from saddle_engine.exact.polynomials import by_polynomial
from saddle_engine.exact.probing import LinearStep

every_method = pytest.mark.parametrize("kind", se.METHODS)


@pytest.mark.parametrize("row", REFERENCE["scalar"] + REFERENCE["matrix"])
@pytest.mark.parametrize("copies", [None, 40], ids=["alone", "in a grid"])
def test_reference_values(row, copies):
    method = method_of(row)
    found = se.analyze(game_of(row), method.replace(stepsize=np.full(copies or (), row["stepsize"])))
    tolerance = 1e-4 if "repeated" in row.get("note", "") else 1e-11
    np.testing.assert_allclose(found.rho, row["rho"], atol=tolerance, rtol=0)
    np.testing.assert_allclose(found.J, row["J"] or np.inf, rtol=1e-8)
    assert np.all(found.verdict == row["verdict"])


@given(st.floats(-5, 5), st.floats(0.01, 3))
def test_closed_forms(coupling, curvature):
    eta = np.geomspace(1e-4, 3, 60)
    h = eta * complex(curvature, coupling)
    game = se.QuadraticGame(coupling, curvature)
    for kind, rho, gain in [(se.GDA, abs(1 - h), 1), (se.Extragradient, abs(1 - h + h * h), 1 + abs(h) ** 2)]:
        found = se.analyze(game, kind(stepsize=eta))
        stable = rho < 1 - 1e-7
        np.testing.assert_allclose(found.rho, rho, rtol=1e-11, atol=1e-10)
        np.testing.assert_allclose(
            found.J[stable] ** 2, (2 * eta**2 * gain)[stable] / (1 - rho[stable] ** 2), 1e-7
        )
        assert np.isinf(found.J[rho >= 1]).all()


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (2, 5), (6, 2)])
def test_sapd_against_scipy(shape):
    K = np.random.default_rng(1).normal(size=shape)
    found = se.analyze(se.QuadraticGame(K, (0.3, 0.7)), se.SAPD(stepsize=0.2, momentum=0.6))
    rho, covariance = scipy_analysis(*sapd_matrices(K, 0.3, 0.7, 0.2, 0.6), sum(shape))
    assert found.rho == pytest.approx(rho, abs=1e-12)
    assert np.abs(found.eigenvalues).max() == pytest.approx(rho, abs=1e-12)
    np.testing.assert_allclose(found.covariance, covariance, atol=1e-11)
    np.testing.assert_allclose(found.J**2, np.trace(covariance))


@given(st.floats(-30, 30), st.just(0.0) | st.floats(1e-4, 30))
def test_a_grid_agrees_with_its_single_points(coupling, curvature):
    game = se.QuadraticGame(coupling, curvature)
    method = se.SAPD(stepsize=np.geomspace(1e-6, 1e3, 10)[:, None], momentum=[0, 0.3, 0.9, 1, 2])
    grid = se.analyze(game, method)
    singles = [se.analyze(game, method.select(point)) for point in range(50)]
    np.testing.assert_allclose(grid.rho.ravel(), [each.rho for each in singles], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(grid.J.ravel(), [each.J for each in singles], rtol=1e-6)
    assert list(grid.verdict.ravel()) == [each.verdict for each in singles]


@every_method
def test_P_and_Q_agree_with_the_split_game(kind):
    K, method = np.random.default_rng(2).normal(size=(3, 4)), kind(stepsize=0.05)
    dense = se.analyze(se.QuadraticGame(K, (0.5, 0.9), P=1e-13 * np.eye(4), Q=1e-13 * np.eye(3)), method)
    split = se.analyze(se.QuadraticGame(K, (0.5, 0.9)), method)
    np.testing.assert_allclose([dense.rho, dense.J, dense.gradients], [split.rho, split.J, split.gradients])
    np.testing.assert_allclose(dense.covariance, split.covariance, atol=1e-10)


def test_gda_with_P_and_Q_against_scipy():
    K, P, Q = np.array([[1.0, 2], [0, 1]]), np.array([[2.0, 1], [1, 1]]), np.diag([0, 3.0])
    A = np.eye(4) - 0.1 * (np.block([[P, K.T], [-K, Q]]) + 0.2 * np.eye(4))
    rho, covariance = scipy_analysis(A, 0.1 * np.eye(4), 4)
    found = se.analyze(se.QuadraticGame(K, 0.2, P=P, Q=Q), se.GDA(stepsize=0.1))
    assert found.rho == pytest.approx(rho)
    np.testing.assert_allclose(found.covariance, covariance, atol=1e-12)


@every_method
@given(st.floats(-30, 30), st.just(0.0) | st.floats(1e-4, 30))
def test_a_row_of_stepsizes_agrees_with_its_single_points(kind, coupling, curvature):
    game, method = se.QuadraticGame(coupling, curvature), kind(stepsize=np.geomspace(1e-6, 1e3, 30))
    row, singles = se.analyze(game, method), [se.analyze(game, method.select(point)) for point in range(30)]
    np.testing.assert_allclose(row.rho, [each.rho for each in singles], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(row.J, [each.J for each in singles], rtol=1e-6)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_polynomials_agree_with_scipy_on_random_systems(order):
    random = np.random.default_rng(order)
    A, B = 0.45 * random.normal(size=(1, 1000, order, order)), random.normal(size=(1, 1000, order, 3))
    radius, variance, trusted = by_polynomial(LinearStep(A, B, 2, 1), True)
    assert trusted.mean() > 0.95
    for point in np.flatnonzero(trusted):
        rho, covariance = scipy_analysis(A[0, point], B[0, point], 2)
        assert radius[0, point] == pytest.approx(rho, abs=1e-9)
        assert rho >= 1 or variance[0, point] == pytest.approx(np.trace(covariance), rel=1e-8)


@every_method
def test_divergence_is_a_result(kind):
    found = se.analyze(se.QuadraticGame(1e200, 0), kind(stepsize=np.geomspace(1e-3, 1e200, 30)))
    assert (found.verdict == "diverges").all()
    assert np.isinf(found.J).all()
    assert np.isinf(found.covariance).all()


def test_a_repeated_eigenvalue_on_the_edge_raises_nothing():
    method = se.AlternatingGDA(stepsize=[0.001, 0.0019999787931222137])
    inside, on_the_edge = se.analyze(se.QuadraticGame(1000, 1e-9), method).J
    assert inside < np.inf and on_the_edge > 100 * inside


def test_extragradient_pays_two_gradients():
    found = se.analyze(se.QuadraticGame([[1, 2]], 0.25), se.Extragradient(stepsize=0.25))
    assert found.rho_per_gradient == pytest.approx(np.sqrt(found.rho))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: se.QuadraticGame([[1, 2], [3]]), "coupling"),
        (lambda: se.QuadraticGame("1"), "coupling"),
        (lambda: se.QuadraticGame([1, 2]), "coupling"),
        (lambda: se.QuadraticGame(1, -0.1), "curvature"),
        (lambda: se.QuadraticGame(1, 0, P=-1), "P must be positive semidefinite"),
        (lambda: se.QuadraticGame(np.eye(2), 0, Q=[[1, 1], [0, 1]]), "Q must be symmetric"),
        (lambda: se.GDA(stepsize=0), "stepsize"),
        (lambda: se.GDA(stepsize=None), "stepsize"),
        (lambda: se.SAPD(stepsize=1, momentum=np.nan), "momentum"),
        (lambda: se.analyze(se.QuadraticGame(), se.GDA), "method"),
        (lambda: se.analyze(se.QuadraticGame(), se.SAPD(stepsize=[1, 2], momentum=[0, 0, 0])), "momentum"),
        (lambda: se.simulate(se.QuadraticGame(), se.GDA(stepsize=1), start=[1]), "start"),
        (lambda: se.simulate(se.QuadraticGame(), se.GDA(stepsize=1), steps=1.5), "steps"),
        (lambda: se.simulate(se.QuadraticGame(), se.GDA(stepsize=1), steps=10**12), "steps"),
        (lambda: se.simulate(se.QuadraticGame(), se.GDA(stepsize=1), noise=-1), "noise"),
    ],
)
def test_bad_arguments_are_named(call, named):
    with pytest.raises((TypeError, ValueError), match=named):
        call()


@given(st.floats(0.1, 20), st.floats(0.01, 5))
def test_gda_edge_and_fastest_stepsize(coupling, curvature):
    game, best = se.QuadraticGame(coupling, curvature), curvature / (coupling**2 + curvature**2)
    assert se.sweep(game, se.GDA(stepsize=1)).edge == pytest.approx(2 * best, rel=1e-4)
    assert se.fastest(game, se.GDA(stepsize=1)).stepsize == pytest.approx(best, rel=1e-4)


def test_edges_without_curvature():
    game = se.QuadraticGame(2, 0)
    assert se.sweep(game, se.GDA(stepsize=1)).edge == 0
    assert se.fastest(game, se.GDA(stepsize=1)) is None
    assert se.sweep(game, se.Extragradient(stepsize=1)).edge == pytest.approx(0.5, rel=1e-4)
    assert se.sweep(game, se.AlternatingGDA(stepsize=1)).edge == pytest.approx(1, rel=1e-4)
    assert se.sweep(se.QuadraticGame(0, 0), se.SAPD(stepsize=1)).edge is None

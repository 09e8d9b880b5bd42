"""The anatomy of a step, against the update rules written out, and the flow against its closed form."""

import numpy as np
import pytest
from scipy.linalg import expm

import saddle_engine as se
from manual import write_tutorial_method
from saddle_playground.framework.own_methods import load_methods

GAME, M, START = se.QuadraticGame(2, 0.3), np.array([[0.3, 2], [-2, 0.3]]), np.array([1.0, -0.5])


@pytest.mark.parametrize("kind", se.METHODS)
@pytest.mark.parametrize("step", [1, 2, 40])
def test_it_is_the_very_step_of_the_noisy_run(kind, step):
    method = kind(stepsize=0.1)
    path = se.simulate(GAME, method, start=START, steps=50, noise=0.3, seed=4).path[0]
    found = se.dissect(GAME, method, start=START, step=step, noise=0.3, seed=4)
    assert np.array([found.before, found.after]) == pytest.approx(path[step - 1 : step + 1])


def test_extragradient_looks_ahead_and_adds_nothing_else():
    found = se.dissect(GAME, se.Extragradient(stepsize=0.2), start=START, step=1)
    here, ahead = found.evaluations
    assert pytest.approx(M @ START) == here.F
    assert ahead.point == pytest.approx(START - 0.2 * M @ START) and pytest.approx(M @ ahead.point) == ahead.F
    assert not found.remainder.any()


def test_sapd_takes_y_first_and_its_remainder_is_the_extrapolation():
    game, method = se.QuadraticGame(2), se.SAPD(stepsize=0.2, momentum=0.7)
    found = se.dissect(game, method, start=START, step=2)
    in_y, in_x = found.evaluations
    assert np.isnan([in_y.F[0], in_x.F[1]]).all() and in_x.point.tolist() == [found.before[0], found.after[1]]
    assert found.remainder == pytest.approx([0, 0.2 * 0.7 * 2 * (found.before[0] - START[0])])


def test_a_users_method_needs_no_extra_code(tmp_path):
    (kind,) = load_methods([write_tutorial_method(tmp_path)])
    found = se.dissect(GAME, kind(stepsize=0.1, beta=-0.4), start=START, step=2)
    assert len(found.evaluations) == 1 and found.remainder == pytest.approx(-0.4 * (found.before - START))


def test_the_flow_is_the_matrix_exponential():
    assert se.flow(GAME, start=START, duration=3)[-1] == pytest.approx(expm(-3 * M) @ START, abs=1e-6)


@pytest.mark.parametrize("indexed", ["gradient", "projection"])
def test_a_problem_that_needs_arrays_flows_and_steps_like_one_that_takes_numbers(indexed):
    class Indexed(se.Problem):
        sizes = (1, 1)

        def phi_grad_x(self, x, y):
            return 2 * (y[[0]] if indexed == "gradient" else y)

        def phi_grad_y(self, x, y):
            return 2 * x

        def project_x(self, x):
            return x[[0]] if indexed == "projection" else x

    games, method = (Indexed(), se.QuadraticGame(2, 0)), se.SAPD(stepsize=0.1)
    flows = [se.flow(game, start=[1, 2], duration=1) for game in games]
    steps = [se.dissect(game, method, start=[1, 2], step=9, noise=0.3).after for game in games]
    np.testing.assert_allclose(*flows)
    np.testing.assert_allclose(*steps)

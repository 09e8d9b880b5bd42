"""SAPD+ in its three cases, the double well's figures, and the stepsizes."""

from collections import deque
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.learning import DoubleWell, SAPDPlus, trace, tuned

FITTED, _ = learning.example("outliers")


@pytest.mark.parametrize(("kind", "reach"), [(se.GDA, 1.03), (se.Extragradient, 0.89), (se.SAPD, 0.90)])
def test_the_others_circle_for_ever(kind, reach):
    run = trace(DoubleWell(), kind(stepsize=0.1), gradients=10_000)
    assert np.abs(run.x[-500:]).max() == pytest.approx(reach, abs=0.005)


def test_sapd_plus_homes_in():
    run = trace(DoubleWell(), SAPDPlus(stepsize=0.1), gradients=2000)
    assert [*run.x[-1], *run.y[-1], run.residual[-1]] == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize("kind", [se.GDA, se.Extragradient, se.SAPD, SAPDPlus])
def test_with_weak_coupling_all_reach_a_well(kind):
    well = DoubleWell(coupling=0.5, curvature=1)
    run = trace(well, kind(stepsize=0.1), gradients=2000)
    assert run.x[-1, 0] == pytest.approx(np.sqrt(0.75))
    assert well.solutions()[1] == pytest.approx([*run.x[-1], *run.y[-1]])


def test_the_steps_are_sapd_on_each_stage_problem():
    eta, theta, gamma, mu, smoothing = 0.1, 0.9, 1.0, 0.3, 0.05
    x, y, expected = 1.5, 1.0, []
    for _ in range(3):
        centre, previous = x, x
        for _ in range(4):
            y = (y + eta * (x + theta * (x - previous) + smoothing * 1.0)) / (1 + eta * (mu + smoothing))
            previous = x
            x = (x - eta * (x**3 - x + y + gamma * (x - centre)) + eta * gamma * centre) / (1 + eta * gamma)
            expected.append([x, y])
    run = trace(DoubleWell(), SAPDPlus(stepsize=eta, stage_steps=4, smoothing=smoothing), gradients=12)
    assert np.hstack([run.x, run.y])[1:] == pytest.approx(np.array(expected))


def test_a_long_stage_ends_at_the_proximal_point():
    def stage(x):
        return (x**2 - 1) ** 2 / 4 + x**2 / 0.6 + (x - 1.5) ** 2

    run = trace(DoubleWell(), SAPDPlus(stepsize=0.1, stage_steps=500), gradients=500)
    assert run.x[-1, 0] == pytest.approx(minimize_scalar(stage).x, abs=1e-6)


@pytest.mark.parametrize("smoothing", [1e-2, 1e-4])
def test_a_merely_concave_problem_is_solved_to_within_the_smoothing(smoothing):
    run = trace(DoubleWell(curvature=0), SAPDPlus(stepsize=0.1, smoothing=smoothing), gradients=1000)
    assert abs(run.x[-1, 0]) == pytest.approx(smoothing, rel=0.05)
    # φ is finite at 0 alone, so the Moreau envelope's slope is 2γ(x − 0).
    assert run.residual[-1] == pytest.approx(2 * abs(run.x[-1, 0]))


@pytest.mark.parametrize("coupling", [0, 0.5, 1, 3])
@pytest.mark.parametrize("curvature", [0, 0.3, 2])
def test_sapd_plus_converges_untuned(coupling, curvature):
    well = DoubleWell(coupling=coupling, curvature=curvature)
    assert trace(well, tuned(SAPDPlus, well), gradients=5000).residual[-100:].max() < 0.01


@pytest.mark.parametrize("needs_arrays_from", [0, 200])
def test_floats_and_arrays_give_the_same_noisy_run(needs_arrays_from):
    @dataclass(frozen=True, kw_only=True)
    class OnArrays(se.SAPD):
        key = "sapd"

        def step(self, oracle, x, y, memory):
            return super().step(oracle, x[:] if oracle.gradients >= needs_arrays_from else x, y, memory)

    runs = [trace(DoubleWell(), kind(stepsize=0.1), noise=0.3, seed=4) for kind in (se.SAPD, OnArrays)]
    assert runs[0].x == pytest.approx(runs[1].x)
    assert runs[0].x != pytest.approx(trace(DoubleWell(), se.SAPD(stepsize=0.1)).x)


def test_a_step_gets_floats_for_what_it_does_and_not_for_whose_it_is():
    seen = []

    @dataclass(frozen=True, kw_only=True)
    class Mine(se.GDA):
        def step(self, oracle, x, y, memory):
            seen.append(type(x))
            return super().step(oracle, x, y, memory)

    @dataclass(frozen=True, kw_only=True)
    class InPlace(se.GDA):
        def step(self, oracle, x, y, memory):
            same = x
            x -= self.stepsize * oracle.grad_x(x, y)
            return x, y + self.stepsize * oracle.grad_y(same, y), None

    trace(DoubleWell(), Mine(stepsize=0.1))
    assert seen.count(float) == 600
    in_place, alternating = (trace(DoubleWell(), kind(stepsize=0.1)) for kind in (InPlace, se.AlternatingGDA))
    assert in_place.x == pytest.approx(alternating.x)


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_a_run_on_its_way_to_a_well_neither_circles_nor_hovers(noise):
    well = DoubleWell(coupling=0.5, curvature=1, start=(0, -2.39))
    assert trace(well, SAPDPlus(stepsize=0.1), noise=noise).verdict == "not settled"


def test_a_cycle_is_there_with_or_without_noise():
    assert trace(DoubleWell(), se.GDA(stepsize=0.1), noise=0.2).verdict == "circles"
    assert trace(DoubleWell(), SAPDPlus(stepsize=0.1), noise=0.2).verdict == "hovers in the noise"


@pytest.mark.parametrize("kind", [se.GDA, se.Extragradient, se.SAPD, SAPDPlus])
@pytest.mark.parametrize(("coupling", "curvature"), [(0.5, 1), (1, 0.3), (0.3, 0.5), (1, 2)])
def test_a_run_circles_just_when_a_much_longer_one_never_arrives(kind, coupling, curvature):
    random = np.random.default_rng(0)
    # Starts near x = 0 linger on the hump.
    for start in random.uniform(-2.5, 2.5, (30, 2)) * np.resize([[1, 1], [0.01, 1]], (30, 2)):
        well, method = DoubleWell(coupling=coupling, curvature=curvature, start=start), kind(stepsize=0.1)
        arrives = trace(well, method, gradients=6000).residual[-1000:].max() < 1e-3
        assert (trace(well, method).verdict == "circles") != arrives, start


def test_divergence_ends_a_run():
    problem = learning.RobustLogistic(FITTED)
    on_data = deque(learning.follow(problem, se.GDA(stepsize=1e4)), maxlen=1).pop()
    for run in (on_data, trace(DoubleWell(), se.GDA(stepsize=3))):
        assert run.diverged
        assert run.gradients[-1] < 50


@pytest.mark.parametrize("seed", range(20))
def test_sapd_stepsizes_meet_the_certificate(seed):
    lxx, lyx, lyy, mu_x, mu_y = 10 ** np.random.default_rng(seed).uniform(-2, 1, 5)
    constants = learning.Constants(lxx=lxx, lyx=lyx, lyy=lyy, mu_x=mu_x, mu_y=mu_y)
    method = tuned(se.SAPD, DoubleWell(), constants=constants)
    x, y, q = 1 / method.stepsize, 1 / method.dual_stepsize, method.momentum
    alpha = y - lyy
    matrix = [
        [y + mu_y - y / q, 0, 0, 0],
        [0, x - lxx, 0, -lyx],
        [0, 0, y - alpha, -lyy],
        [0, -lyx, -lyy, alpha / q],
    ]
    assert q < 1
    assert x + mu_x >= x / q - 1e-9
    assert np.linalg.eigvalsh(matrix)[0] > -1e-9


@pytest.mark.parametrize("make", [learning.RobustLogistic, learning.AdversarialTraining])
def test_variance_reduction_lowers_the_gradient_error_at_equal_cost(make):
    problem = make(FITTED)
    method = tuned(se.SAPD, problem, scale=0.3)
    path = list(islice(se.iterate(se.Oracle(problem), method, *problem.start()), 100))

    def error_and_cost(oracle):
        errors = [
            [
                np.sum((getattr(oracle, block)(x, y) - getattr(problem, block)(x, y)) ** 2)
                for block in ("phi_grad_x", "phi_grad_y")
            ]
            for x, y in path
        ]
        return np.mean(errors, axis=0), oracle.gradients

    # Ten calls read 200 + 9·2·20 rows, which is 56 a call.
    reduced, reduced_cost = error_and_cost(learning.VarianceReducedOracle(problem, batch=20))
    plain, plain_cost = error_and_cost(learning.MinibatchOracle(problem, batch=56))
    assert reduced_cost == pytest.approx(plain_cost) == 28
    assert np.all(reduced < plain / 3)


def test_variance_reduction_takes_away_the_noise_floor_of_sapd_plus():
    problem = learning.RobustLogistic(FITTED, nonconvex=True)
    method = tuned(SAPDPlus, problem, scale=0.4)
    plain, reduced = (
        deque(learning.follow(problem, method, gradients=300, batch=40, variance_reduction=flag), 1).pop()
        for flag in (False, True)
    )
    assert reduced.residual[-1] < 1e-5 < 1e-2 < plain.residual[-10:].max()

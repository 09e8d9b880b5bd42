"""The Descent presets' lessons, with gradient descent on its best stepsize, as the manual states them."""

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import Status, descent
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.descent.examples import function_of, start_of, tolerance_of

LAB = Catalogue().lab("descent")


def played(preset, stepsizes):
    """The preset's runs, and gradient descent's at each stepsize."""
    state = LAB.read_keywords({"preset": preset})
    *_, frame = LAB.frames(state)
    options = {"start": start_of(state), "steps": state.steps, "tolerance": tolerance_of(state)}
    methods = (descent.GradientDescent(stepsize=each) for each in stepsizes)
    tuned = [descent.descend(function_of(state), method, **options) for method in methods]
    return {key: row.run for key, row in frame.results.items()}, tuned


def fewest_steps(runs):
    return min(run.steps for run in runs if run.verdict is Status.CONVERGED)


def least_error(runs):
    return min(run.error[-1] for run in runs)


def test_no_stepsize_comes_near_newton():
    assert fewest_steps(played("sixteen-steps-or-one", np.linspace(0.2, 0.4, 101))[1]) == 13


def test_no_fixed_stepsize_comes_near_the_line_search():
    runs, tuned = played("three-rates", np.geomspace(0.5, 1000, 100))
    assert 1000 * runs["line-search"].error[-1] < least_error(tuned) < runs["gradient"].error[-1]


def test_jumps_cost_under_half_of_the_best_stepsize_and_as_much_as_heavy_ball():
    runs, tuned = played("projective-jumps", np.linspace(0.03, 0.067, 112))
    bowl = runs["gradient"].function
    ball = descent.descend(bowl, descent.textbook(descent.HeavyBall, bowl), start=[10, -10], tolerance=0.1)
    assert (fewest_steps(tuned), runs["accelerated"].cost(-1), ball.cost(-1)) == (72, 33, 33)


def test_jumps_in_100_dimensions_beat_the_best_stepsize_a_thousandfold():
    runs, tuned = played("jumps-in-100-dimensions", np.linspace(0.015, 0.02, 51))
    assert 1000 * runs["accelerated"].error[-1] < least_error(tuned)
    assert runs["gradient"].error[-1] < 1.1 * least_error(tuned)


@pytest.mark.parametrize("key", ["heavy-ball", "nesterov"])
def test_momentum_is_quieter_than_every_stepsize_that_is_as_fast(key):
    run = played("momentum-and-noise", [])[0][key]
    ours = se.analyze(run.function, run.method)
    plain = se.analyze(run.function, descent.GradientDescent(stepsize=np.linspace(0.001, 0.2, 2000)))
    assert plain.J[plain.rho <= ours.rho].min() > 1.2 * ours.J


def test_the_valley_defeats_every_stepsize():
    runs, tuned = played("curved-valley", np.geomspace(5e-4, 1e-2, 200))
    assert 0.15 < least_error(tuned) < runs["gradient"].error[-1] < 1.5 * least_error(tuned)


def test_gradient_descent_can_be_as_lucky_as_heavy_ball():
    assert played("which-minimum", [0.05])[1][0].verdict is Status.CONVERGED

"""One search for every method's best, against a grid, and what a run says of its own end."""

from collections import deque
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.learning import DoubleWell, SAPDPlus, at_its_best, trace, tuned

WELL = DoubleWell()
WALLS = learning.Lagrangian([2.4, 2], [[1, 0.2], [0.4, 1], [-1, 0]], [1, 1, 1])


def best(problem, method, **course):
    return se.finish(at_its_best(problem, method, **course))


def followed(problem, method, **course):
    return deque(learning.follow(problem, method, **course), maxlen=1).pop()


@pytest.mark.parametrize(
    ("method", "gradients"),
    [
        (se.GDA(stepsize=0.1, dual_stepsize=1), 109),
        (se.SAPD(stepsize=0.1, dual_stepsize=1), 62),
        (SAPDPlus(stepsize=0.1), 553),
    ],
)
def test_longer_steps_in_y_beat_sapd_plus(method, gradients):
    run = trace(WELL, method, gradients=2000)
    assert np.flatnonzero(run.residual > 1e-3).max() + 1 == gradients


def test_arrival_is_when_a_plain_loop_comes_to_stay():
    x, y, slopes = 1.5, 1.0, []
    for _ in range(601):
        slopes.append(abs(x**3 - x + x / 0.3))
        x, y = x - 0.1 * (x**3 - x + y), y + (x - 0.3 * y)
    expected = 1 + max(k for k, slope in enumerate(slopes) if slope > 1e-3 * slopes[0])
    assert trace(WELL, se.GDA(stepsize=0.1, dual_stepsize=1)).arrival == expected
    assert trace(WELL, se.GDA(stepsize=0.1)).arrival == np.inf


@pytest.mark.parametrize("problem", [WELL, WALLS], ids=["well", "walls"])
@pytest.mark.parametrize("kind", se.METHODS)
def test_the_search_keeps_up_with_a_grid(kind, problem):
    sizes = np.geomspace(0.05, 8, 12)
    on_grid = min(
        trace(problem, kind(stepsize=x, dual_stepsize=y), gradients=100).arrival
        for x, y in product(sizes, sizes)
    )
    found = best(problem, tuned(kind, problem), gradients=100).method
    assert trace(problem, found, gradients=100).arrival <= 1.5 * on_grid < np.inf


def test_a_method_with_no_stepsize_for_y_is_tuned_as_well_as_its_twin():
    @dataclass(frozen=True, kw_only=True)
    class Twin(se.Method):
        stepsize: float

        def step(self, oracle, x, y, memory):
            return x - self.stepsize * oracle.grad_x(x, y), y + self.stepsize * oracle.grad_y(x, y), None

    twin, gda = (trace(WELL, best(WELL, kind(stepsize=0.1)).method) for kind in (Twin, se.GDA))
    assert twin.arrival == gda.arrival < 20


def test_in_noise_the_search_shortens_steps_that_are_too_long_and_keeps_the_average():
    def level(method):
        return np.mean(
            [trace(WALLS, method, gradients=200, noise=0.3, seed=seed).level() for seed in range(8)]
        )

    start = tuned(se.SAPD, WALLS)
    assert level(best(WALLS, start, gradients=200, noise=0.3).method) < level(start) / 2
    assert isinstance(best(WALLS, se.Averaged(start), gradients=50, noise=0.3).method, se.Averaged)


def test_a_schedule_or_an_average_gets_under_the_minibatches_floor():
    problem = learning.RobustLogistic(learning.example("outliers")[0])
    for kind in (se.GDA, se.Extragradient, se.SAPD):
        method = tuned(kind, problem, batch_share=0.25)
        plain, *others = (
            followed(problem, each, gradients=400, batch=50, seed=3)
            for each in (method, se.Decaying(method, delay=100), se.Averaged(method, weights="linear"))
        )
        assert plain.verdict == "hovers in the noise"
        assert all(run.level() < plain.level() / 2 and run.verdict == "still improving" for run in others)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("method", lambda: best(WELL, se.GDA)),
        ("gradients", lambda: best(WELL, se.GDA(stepsize=0.1), gradients=0)),
        ("batches", lambda: best(WELL, se.GDA(stepsize=0.1), batch=5)),
        ("quadratic game", lambda: best(WELL, se.ProximalPoint(stepsize=1))),
    ],
)
def test_a_bad_argument_is_named(name, call):
    with pytest.raises((TypeError, ValueError), match=name):
        call()

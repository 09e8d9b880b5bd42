"""Runs that are too large to keep, and runs that step to where f is undefined."""

import tracemalloc

import numpy as np
import pytest

from saddle_engine import Status, descent
from saddle_engine.descent import FormulaFunction, GradientDescent, Projective, Quadratic, descend

H = np.geomspace(100, 1, 10_000)
START = np.ones(len(H))


@pytest.mark.parametrize("jumps", [False, True])
def test_a_large_run_keeps_little(jumps):
    method = GradientDescent(stepsize=1e-4)
    tracemalloc.start()
    run = descend(Quadratic(H), Projective(method) if jumps else method, start=START, steps=3000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100e6 and run.steps == 3000 and run.cost(-1) == run.counts[-1].sum()


def test_a_large_run_is_exact_and_its_path_can_still_be_read():
    run = descend(Quadratic(H), GradientDescent(stepsize=1e-3), start=START, steps=500)
    exact = (1 - 1e-3 * H) ** np.arange(501)[:, None]
    assert np.allclose(run.error, exact**2 @ H / 2) and run.counts[-1].tolist() == [0, 500, 0]
    assert np.allclose(run.path, exact) and (run.path[-1] == run.end).all()


def test_the_jumps_of_a_large_noisy_run_are_its_own():
    run = descend(Quadratic(H), Projective(GradientDescent(stepsize=1e-3)), start=START, steps=450, noise=0.1)
    kept = [jump for jump in run.jumps if jump.kept]
    assert len(run.jumps) == 90 and kept
    assert [jump.value for jump in kept] == pytest.approx([run.error[jump.step] for jump in kept])


def test_a_path_that_cannot_be_repeated_is_refused():
    class Wandering(descent.Minimiser):
        random = np.random.default_rng(0)

        def step(self, meter, point, memory):
            return meter.at(point.x + self.random.standard_normal(2)), None

    with pytest.raises(ValueError, match="does not repeat itself"):
        _ = descend(Quadratic([1, 2]), Wandering(), start=[1, 1], steps=5).without_path().path


@pytest.mark.parametrize(("stepsize", "verdict"), [(0.5, Status.CONVERGED), (3, Status.DIVERGES)])
def test_a_wide_run_ends_at_the_very_step(stepsize, verdict):
    run = descend(Quadratic(np.ones(len(H))), GradientDescent(stepsize=stepsize), start=START)
    # The gradient of size 100 halves to under 10⁻⁶ in 27 steps, and x doubles to over 10¹² in 40.
    assert (run.verdict, run.steps) == (verdict, 27 if stepsize < 1 else 40)


@pytest.mark.parametrize(
    ("formula", "method", "start", "verdict"),
    [
        ("x - ln x + y^2", GradientDescent(stepsize=0.3), [3, 1], Status.CONVERGED),
        ("x^2 - ln x + y^2", GradientDescent(stepsize=0.9), [3, 1], Status.LEFT_DOMAIN),
        ("x^2 - ln x + y^2", descent.Nesterov(stepsize=0.4), [3, 1], Status.LEFT_DOMAIN),
        ("x^2 - ln x + y^2", descent.Newton(), [-1, 1], Status.LEFT_DOMAIN),
        ("x^2 - ln x + y^2", descent.Newton(), [0, 1], Status.LEFT_DOMAIN),
        ("x - ln x + y^2", descent.Newton(), [5, 1], Status.CONVERGED),
        ("x - ln x + y^2", descent.LBFGS(), [9, 1], Status.CONVERGED),
        ("x - ln x + y^2", descent.CompassSearch(), [0.2, 1], Status.CONVERGED),
        ("x - ln x + y^2", GradientDescent(stepsize=3), [1, 1], Status.DIVERGES),
        ("x - ln x + cosh y", GradientDescent(stepsize=3), [1, 3], Status.DIVERGES),
        ("x^2 - y^2", GradientDescent(stepsize=0.3), [1, 1], Status.DIVERGES),
        ("(x + y)^2", GradientDescent(stepsize=0.1), [1, 1], Status.CONVERGED),
    ],
)
def test_the_verdict_on_a_typed_function(formula, method, start, verdict):
    assert descend(FormulaFunction(formula), method, start=start).verdict is verdict

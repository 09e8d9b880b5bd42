"""The Descent lab: what projective jumps gain and cost, a large run, and the page in a drag.

python benchmarks/descent.py [--no-browser]
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.stats import ortho_group

from timing import baseline_latency, baseline_seconds, latency, report, seconds

import saddle_engine as se
from driving import serving
from saddle_engine import descent

FIXED_STEP = (descent.GradientDescent, descent.HeavyBall, descent.Nesterov)
DRAGS = (
    ("", "Stepsize"),
    ("", "Condition"),
    ("preset=three-rates", "Ridge"),
    ("preset=projective-jumps", "Stepsize"),
    ("preset=momentum-and-noise", "Momentum"),
    ("preset=curved-valley", "Stepsize"),
)


def gain_on_quadratics():
    """The worst of several rotated problems."""
    for dimension, condition, target in (
        (10, 100, None),
        (100, 100, 1000),
        (1000, 100, None),
        (100, 1e4, None),
    ):
        ends = []
        for seed in range(4):
            rotation = ortho_group.rvs(dimension, random_state=seed)
            A = rotation * (np.linspace, np.geomspace)[seed % 2](1, condition, dimension) @ rotation.T
            ends.append(both_ends(A, np.random.default_rng(seed).standard_normal(dimension), 1 / condition))
        ours, plain = max(ends, key=lambda pair: pair[0] / pair[1])
        report(
            f"f after 300 gradient steps, n = {dimension}, κ = {condition:g}", ours, plain, "", faster=target
        )


def both_ends(A, x, stepsize):
    options = {"stepsize": stepsize, "maxiter": 300, "gtol": 0}
    result = minimize(
        lambda x: x @ A @ x / 2, x, jac=lambda x: A @ x, method=se.projective_descent, options=options
    )
    for _ in range(300):
        x = x - stepsize * (A @ x)
    return result.fun, x @ A @ x / 2


def where_jumps_pay():
    """Calls of f and its gradient together, to one accuracy."""
    for function in (descent.Quadratic.conditioned(100, dimension=50), descent.Logistic(dimension=50)):
        options = {"start": np.random.default_rng(0).standard_normal(50), "steps": 20_000, "tolerance": 1e-5}
        fixed = (descent.textbook(kind, function, stepsize=1 / function.smoothness) for kind in FIXED_STEP)
        for method in (*fixed, descent.LineSearch(), descent.LBFGS(), descent.CompassSearch()):
            runs = [
                descent.descend(function, each, **options) for each in (descent.Projective(method), method)
            ]
            what = f"{type(function).__name__}, {type(method).__name__} with jumps"
            report(what, *(run.counts[-1].sum() for run in runs), "calls")


def overhead():
    for dimension in (2, 1000):
        function = descent.Rosenbrock(dimension=dimension)
        method, options = descent.GradientDescent(stepsize=1e-4), {"start": np.zeros(dimension), "steps": 300}
        times = [
            seconds(lambda f=function, m=each, o=options: descent.descend(f, m, **o))
            for each in (descent.Projective(method), method)
        ]
        report(f"300 steps with jumps, n = {dimension}", *(1000 * time for time in times), "ms")


def plain_descent(h, x, stepsize, momentum, steps):
    """What one would write: it records f, and checks the gradient, at every step."""
    errors, move = [], 0
    for _ in range(steps):
        gradient = h * x
        errors.append(gradient @ x / 2)
        if gradient @ gradient <= 1e-12:
            break
        move = momentum * move - stepsize * gradient if momentum else -stepsize * gradient
        x = x + move
    return x


def many_dimensions(dimension=10_000, steps=20_000):
    h, start = np.geomspace(1e4, 1, dimension), np.ones(dimension)
    for method in descent.GradientDescent(stepsize=1e-6), descent.HeavyBall(stepsize=1e-7, momentum=0.9):
        ours = partial(descent.descend, descent.Quadratic(h), method, start=start, steps=steps)
        plain = partial(plain_descent, h, start, method.stepsize, method.settings.get("momentum"), steps)
        tracemalloc.start()
        run, (_, peak) = ours(), tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert run.steps == steps and np.allclose(run.end, plain())
        what = f"{method.name}, n = {dimension:,}, {steps:,} steps"
        report(f"{what}, against plain NumPy", seconds(ours, 3), baseline_seconds(plain), "s", within=3)
        report(f"{what}, peak memory against the limit", peak / 1e6, 100, "MB", within=1)


def drags():
    baseline = baseline_latency()["p50"]
    with serving() as server:
        for query, slider in DRAGS:
            measured = latency(f"{server.url}?lab=descent&{query}", slider)
            report(f"{slider} to paint, {query or 'opening'}", measured["p50"], baseline, "ms", faster=3)


if __name__ == "__main__":
    gain_on_quadratics()
    where_jumps_pay()
    overhead()
    many_dimensions()
    if "--no-browser" not in sys.argv:
        drags()

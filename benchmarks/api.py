"""Calls of the Python API against the scripts that one would write instead.

python benchmarks/api.py [CHECKOUT]

Given a checkout of ce962e3, it also times SAPD's frontier there.
"""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from threadpoolctl import threadpool_limits

from timing import baseline_seconds, report

import saddle_engine as se

CURVATURE = 0.1
TIMED_FRONTIER = """
import time, numpy as np, saddle_engine as se
K, p, q = np.random.default_rng({seed}).normal(size=(3, 10, 10)) / np.sqrt(10)
game, trace = se.QuadraticGame(K, 0.1, P=p @ p.T, Q=q @ q.T), se.frontier
trace(se.QuadraticGame(np.eye(3), 1, P=np.eye(3)), se.GDA)
began = time.process_time()
trace(game, se.SAPD)
print(time.process_time() - began)
"""


def dense(size, seed=0, with_q=True):
    """A function that makes the game afresh, so that nothing is remembered, and its M."""
    K, p, q = np.random.default_rng(seed).normal(size=(3, size, size)) / np.sqrt(size)
    P, Q = p @ p.T, q @ q.T * with_q
    M = np.block([[P, K.T], [-K, Q]]) + CURVATURE * np.eye(2 * size)
    return lambda: se.QuadraticGame(K, CURVATURE, P=P, Q=Q), M


def compare(what, ours, theirs, within=np.inf, repeats=9):
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-4, atol=1e-9)
    times = baseline_seconds(ours, repeats), baseline_seconds(theirs, repeats)
    report(what, 1e3 * times[0], 1e3 * times[1], "ms", within=within)


def least(function, low, high):
    return minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-9}).x


def fastest_gda(size):
    game, M = dense(size, with_q=False)

    def script():
        values = np.linalg.eigvals(M)
        return least(lambda eta: abs(1 - eta * values).max(), 0, 2 / abs(values).max())

    what = f"fastest, GDA, dense {size}x{size} with P"
    compare(
        what, lambda: se.fastest(game(), se.GDA(stepsize=0.1)).stepsize, script, 3 if size == 100 else np.inf
    )


def design_gda(size, rate=0.98):
    game, M = dense(size)

    def script():
        """|1 − ηλ| ≤ rate is an interval of η for each λ, and J has a closed form in the eigenvectors."""
        values, vectors = np.linalg.eig(M)
        gram = vectors.conj().T @ vectors
        weights, squares = np.linalg.inv(gram) * gram.T, abs(values) ** 2
        reach = np.sqrt(values.real**2 - squares * (1 - rate**2))

        def variance(eta):
            return eta**2 * (weights / (1 - np.outer(1 - eta * values, 1 - eta * values.conj()))).sum().real

        return least(
            variance, ((values.real - reach) / squares).max(), ((values.real + reach) / squares).min()
        )

    what = f"design, GDA, dense {size}x{size}"
    compare(what, lambda: se.design(game(), se.GDA, rate=rate).stepsize, script, 3 if size == 30 else np.inf)


def frontier_sapd(seed, checkout):
    game = dense(10, seed)[0]()
    if checkout:
        times = [_frontier_seconds(seed, folder) for folder in (Path(__file__).parent.parent, checkout)]
        report(f"frontier, SAPD, dense 10x10, game {seed}, against ce962e3", *times, "s", faster=5)
    ours, labs = se.frontier(game, se.SAPD), se.finish(se.plan_for(game, se.SAPD).frontier(0.9999))
    rates = ours.rate[[1, 4, 12, 24, 40]]
    best = np.array([se.analyze(game, se.design(game, se.SAPD, rate=rate)).J for rate in rates])
    for name, curve in (("frontier", ours), ("the lab's frontier", labs)):
        error = abs(np.array([curve.cost_at(rate) for rate in rates]) / best - 1).max()
        print(
            f"  {name} is within {error:.3%} of design (target 0.1%: {'met' if error <= 1e-3 else 'MISSED'})"
        )


def _frontier_seconds(seed, checkout):
    settings = os.environ | {"PYTHONPATH": str(Path(checkout, "engine")), "OPENBLAS_NUM_THREADS": "1"}
    return float(
        subprocess.check_output([sys.executable, "-c", TIMED_FRONTIER.format(seed=seed)], env=settings)
    )


def fastest_sapd(size):
    game, _ = dense(size)
    K, P, Q = game().coupling, game().P, game().Q
    x, y, stored = np.split(np.eye(3 * size), 3)

    def rho(eta):
        gradient = K @ x - Q @ y
        new_y = (y + eta * (1.9 * gradient - 0.9 * stored)) / (1 + eta * CURVATURE)
        new_x = (x - eta * (K.T @ new_y + P @ x)) / (1 + eta * CURVATURE)
        return abs(np.linalg.eigvals(np.vstack([new_x, new_y, gradient]))).max()

    def ours():
        return se.fastest(game(), se.SAPD(stepsize=0.1)).stepsize

    compare(f"fastest, SAPD, dense {size}x{size}", ours, lambda: least(rho, 0, 1), repeats=1)


def proximal_steps(size, steps=300):
    game, M = dense(size)

    def ours():
        points = se.iterate(se.Oracle(game()), se.ProximalPoint(stepsize=0.01), *np.ones((2, size)))
        return np.concatenate(next(islice(points, steps, None)))

    def script():
        inverse, z = np.linalg.inv(np.eye(2 * size) + 0.01 * M), np.ones(2 * size)
        for _ in range(steps):
            z = inverse @ z
        return z

    compare(f"iterate, proximal point, dense {size}x{size}", ours, script)


def nearest_point(count):
    random = np.random.default_rng(5)
    A, target, b = random.normal(size=(count, count)), 3 * random.normal(size=count), random.random(count)

    def script():
        system, last = np.vstack([A.T, A @ target - b]), np.eye(count + 1)[-1]
        weights, misfit = nnls(system, last)
        return weights / misfit**2

    what = f"Lagrangian.solution, {count} constraints"
    compare(what, lambda: se.learning.Lagrangian(target, A, b).solution()[1], script)


def measured_risk(count):
    sample = abs(np.random.default_rng(0).normal(size=count))

    def script():
        def bound(t):
            return np.log(np.exp(t * sample).mean() / 0.05) / t

        return np.quantile(sample, 0.95, method="inverted_cdf"), minimize_scalar(bound, bounds=(0.01, 20)).fun

    def ours():
        risk = se.measured_risk(sample)
        return risk.quantile, risk.evar

    compare(f"measured_risk, {count:,} distances", ours, script, repeats=3)


if __name__ == "__main__":
    for size in (10, 100):
        fastest_gda(size)
    for size in (30, 150):
        design_gda(size)
    for scale in (1, 10):
        fastest_sapd(4 * scale)
        proximal_steps(20 * scale)
        nearest_point(20 * scale)
        measured_risk(100_000 * scale)
    with threadpool_limits(1):
        for seed in (0, 1):
            frontier_sapd(seed, sys.argv[1] if sys.argv[1:] else None)

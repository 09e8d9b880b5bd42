"""Runs and their exact figures against plain loops, and a drag with a schedule against a plain one.

python benchmarks/schedules.py [curve] [runs] [drags]
"""

import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np

from timing import baseline_seconds, latency, report, seconds

import saddle_engine as se
from driving import EXPORT, hosting, serving
from own_methods import Clipped

STEPS, NOISE, START, STEPSIZE = 5000, 0.5, [2.0, 1.5], 0.3
GAME = se.QuadraticGame(coupling=1, curvature=0.5)
M, IDENTITY = np.array([[0.5, 1], [-1, 0.5]]), np.eye(2)
DECAYING = se.Decaying(se.GDA(stepsize=STEPSIZE), power=0.5, delay=10)


def by_loop(averaged):
    """m⁺ = Am and X⁺ = AXAᵀ + σ²BBᵀ. The state is z, after its average if there is one."""
    mean = np.tile(START, 1 + averaged)
    size, curve = len(mean), [np.hypot(*START)]
    X, A, B = np.zeros((size, size)), np.zeros((size, size)), np.zeros((size, 2))
    for k in range(STEPS):
        stepsize = STEPSIZE / (1 + k / 10) ** 0.5
        A[-2:, -2:], B[-2:] = IDENTITY - stepsize * M, NOISE * stepsize * IDENTITY
        if averaged:
            w = 1 / (k + 1)
            A[:2, :2], A[:2, 2:], B[:2] = (1 - w) * IDENTITY, w * A[2:, 2:], w * B[2:]
        mean, X = A @ mean, A @ X @ A.T + B @ B.T
        curve.append(np.sqrt(mean[:2] @ mean[:2] + X[0, 0] + X[1, 1]))
    return np.array(curve)


def curve():
    for name, method in (("decaying", DECAYING), ("decaying and averaged", se.Averaged(DECAYING))):
        run = se.simulate(GAME, method, start=START, steps=STEPS, noise=NOISE)
        averaged = method is not DECAYING
        np.testing.assert_allclose(run.expected_distance, by_loop(averaged), rtol=1e-9)
        # Afresh, so that the time includes reading every step's matrices.
        ours = seconds(lambda run=run: replace(run, _whole=None).expected_distance, 20)
        theirs = baseline_seconds(lambda averaged=averaged: by_loop(averaged))
        report(f"exact curve, {name}, {STEPS:,} steps", 1000 * ours, 1000 * theirs, "ms", faster=10)


def dense(size):
    P, Q, K = np.random.default_rng(0).standard_normal((3, size, size)) / size**0.5
    return se.QuadraticGame(K, 0.1, P=P @ P.T, Q=Q @ Q.T)


def plain_run(game, steps, clip):
    """GDA's path and distances, as a script would have them."""
    field, random = game.field_matrix, np.random.default_rng(0)
    path = [z := np.ones(len(field))]
    for _ in range(steps):
        F = field @ z + NOISE * random.standard_normal(len(z))
        path.append(z := z - 0.05 * (np.clip(F, -1, 1) if clip else F))
    return np.linalg.norm(path, axis=1)


def runs():
    gda = se.GDA(stepsize=0.05)
    for size, steps in ((1, 300), (1, 3000), (30, 300), (30, 3000), (300, 300)):
        game = GAME if size == 1 else dense(size)
        for method in (gda, Clipped(stepsize=0.05)):
            plain = baseline_seconds(partial(plain_run, game, steps, method is not gda))
            for call in (
                partial(se.simulate, game, method, steps=steps, noise=NOISE),
                partial(se.dissect, game, method, start=np.ones(2 * size), step=steps, noise=NOISE),
            ):
                what = f"{call.func.__name__}, {method.name}, {size}×{size}, {steps:,} steps"
                report(what, 1000 * seconds(call), 1000 * plain, "ms", within=np.inf)

    simulate = partial(se.simulate, dense(30), gda, steps=3000, noise=NOISE)
    run, what = simulate(), "usual_range, dense 30×30, 3,000 steps"
    ours = seconds(lambda: replace(run).usual_range)
    report(f"{what}, against the run", 1000 * ours, 1000 * seconds(simulate), "ms", within=3)
    tracemalloc.start()
    _ = run.usual_range
    report(f"{what}, memory", tracemalloc.get_traced_memory()[1] / 1e6, 50, "MB", within=1)
    tracemalloc.stop()


def drags():
    with tempfile.TemporaryDirectory() as folder, hosting(folder) as host, serving() as server:
        subprocess.run([*EXPORT, folder], check=True, capture_output=True)
        for name, url in (("served", server.url), ("static", host.url)):
            plain, ours = (
                latency(url + query, "Stepsize") for query in ("", "?schedule=decay&average=uniform")
            )
            assert not ours["errors"] + ours["outside"], ours
            report(
                f"{name}, a drag with a schedule and an average", ours["p50"], plain["p50"], "ms", within=1.5
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("curve", "runs", "drags"):
        {"curve": curve, "runs": runs, "drags": drags}[part]()

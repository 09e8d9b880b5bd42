"""Schedules and averages: the exact curve against a loop, and a drag against a plain one.

python benchmarks/schedules.py [curve] [drags]
"""

import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np

from timing import baseline_seconds, latency, report, seconds

import saddle_engine as se
from driving import EXPORT, hosting, serving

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
    for part in sys.argv[1:] or ("curve", "drags"):
        {"curve": curve, "drags": drags}[part]()

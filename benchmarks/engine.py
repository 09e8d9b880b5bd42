"""The engine against SciPy, point by point: python benchmarks/engine.py"""

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from timing import baseline_seconds, report, seconds

import saddle_engine as se
from saddle_engine.exact.probing import probe


def scipy_loop(game, method):
    """The matrices are made beforehand, and an unstable point gets no solve: both favour SciPy."""
    step = probe(game.whole()[0], method.select(slice(None)))
    systems = [(A.copy(), B @ B.T) for A, B in zip(step.A[0], step.B[0], strict=True)]

    def solve():
        rho = [np.abs(np.linalg.eigvals(A)).max() for A, _ in systems]
        stable = [system for system, radius in zip(systems, rho, strict=True) if radius < 1]
        return rho, [
            np.trace(solve_discrete_lyapunov(*system)[: step.size, : step.size]) for system in stable
        ]

    return solve


def compare(what, coupling, curvature, method, faster=None):
    def ours():
        return se.analyze(se.QuadraticGame(coupling, curvature), method)

    theirs = scipy_loop(se.QuadraticGame(coupling, curvature), method)
    (rho, variance), found = theirs(), ours()
    np.testing.assert_allclose(np.ravel(found.rho), rho, atol=1e-7)
    np.testing.assert_allclose(np.ravel(found.J)[np.less(rho, 1)] ** 2, variance, rtol=1e-6)
    report(what, 1e3 * seconds(ours, 9), 1e3 * baseline_seconds(theirs, 1), "ms", faster=faster)


def grid(side, largest):
    return se.SAPD(stepsize=np.geomspace(0.01, largest, side)[:, None], momentum=np.linspace(0, 1, side))


if __name__ == "__main__":
    compare("SAPD, 128x128 grid", 1, 0.1, grid(128, 1), faster=100)
    compare("SAPD, 128x128 grid, another game", 2.7, 0.43, grid(128, 2), faster=100)
    compare("SAPD, 16x16 grid", 0.6, 0.05, grid(16, 1))
    for kind in (se.GDA, se.Extragradient, se.OptimisticGDA):
        compare(
            f"{kind.name}, 16,384 stepsizes",
            1,
            0.5,
            kind(stepsize=np.geomspace(0.01, 0.5, 16384)),
            faster=100,
        )
    for size in (30, 300):
        K = np.random.default_rng(size).normal(size=(size, size)) / np.sqrt(size)
        for method in (se.SAPD(stepsize=0.1), se.GDA(stepsize=0.1)):
            compare(
                f"{method.name}, {size}x{size} coupling", K, 0.5, method, faster=200 if size == 300 else None
            )

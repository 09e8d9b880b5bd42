"""Ensembles against drawing their random numbers, and exact risk against SciPy's quadrature."""

import math
import tracemalloc
from functools import partial

import numpy as np
import psutil
from scipy import integrate, optimize
from threadpoolctl import threadpool_limits

from timing import baseline_seconds, report, seconds

import saddle_engine as se

NOISE, LEVEL = 0.1, 0.99
PAPER = (30, 30, 500, 5000)
"""The experiment of the risk paper: the size of K, then runs and steps."""


def random_case(m, n):
    game = se.QuadraticGame(np.random.default_rng(m + n).standard_normal((m, n)), 1.0)
    return game, se.SAPD(stepsize=0.5 / game.smoothness)


def draw(size, runs, steps):
    random = np.random.default_rng(0)
    for _ in range(steps):
        random.standard_normal((size, runs))


def one_run(K, stepsize, momentum, steps):
    """SAPD as a plain loop over one run's vectors."""
    random, (m, n) = np.random.default_rng(0), K.shape
    x, y, previous, distances = np.ones(n), np.ones(m), None, []
    for _ in range(steps):
        gradient = K @ x + NOISE * random.standard_normal(m)
        previous = gradient if previous is None else previous
        y = (y + stepsize * (gradient + momentum * (gradient - previous))) / (1 + stepsize)
        x = (x - stepsize * (K.T @ y + NOISE * random.standard_normal(n))) / (1 + stepsize)
        previous = gradient
        distances.append(math.sqrt(x @ x + y @ y))


def ensembles():
    for m, n, runs, steps in [PAPER, (1, 1, 10_000, 1000), (45, 17, 900, 700)]:
        game, method = random_case(m, n)
        simulate = partial(se.simulate, game, method, steps=steps, runs=runs, noise=NOISE)
        ours, name = seconds(simulate, 3), f"{m}×{n} game, {runs:,} runs of {steps:,} steps"
        drawing = baseline_seconds(partial(draw, m + n, runs, steps), 2)
        report(f"{name}, against default_rng", ours, drawing, "s", within=1.5)
        loop = runs * baseline_seconds(
            partial(one_run, game.coupling, method.stepsize, method.momentum, steps)
        )
        report(f"{name}, against a run-by-run loop", ours, loop, "s")
        if (m, n, runs, steps) == PAPER:
            resident = psutil.Process().memory_info().rss
            tracemalloc.start()
            simulate()
            peak = resident + tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            report(f"{name}, the whole process at its peak", peak / 1e6, 300, "MB", within=1)


def quantile_by_quadrature(game, method):
    """Imhof's integral for the distribution function, inside a root finder."""
    variances = np.linalg.eigvalsh(NOISE**2 * se.analyze(game, method).covariance)
    unit = variances.sum()
    weights = variances / unit

    def beyond(square):
        def integrand(u):
            angle = (np.arctan(weights * u).sum() - square * u) / 2
            return math.sin(angle) * math.exp(-np.log1p((weights * u) ** 2).sum() / 4) / u

        return 0.5 + integrate.quad(integrand, 0, np.inf, limit=200, full_output=True)[0] / math.pi

    return math.sqrt(unit * optimize.brentq(lambda square: beyond(square) - (1 - LEVEL), 1, 8, rtol=1e-8))


def exact_figures(game, method):
    risk = se.tail_risk(game, method, noise=NOISE, level=LEVEL)
    return risk.quantile, risk.cvar


def exact_risk():
    for m, n in [(2, 3), (30, 30), (300, 200)]:
        ours, theirs = (partial(each, *random_case(m, n)) for each in (exact_figures, quantile_by_quadrature))
        apart = ours()[0] / theirs() - 1
        what = f"{m}×{n} game, quantile and CVaR against quad's quantile (apart by {apart:.0e})"
        report(what, 1e3 * seconds(ours), 1e3 * baseline_seconds(theirs), "ms")


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the server
        ensembles()
    exact_risk()

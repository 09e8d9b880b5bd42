"""A whole frontier against SciPy point by point, and the Frontier lab's drags against the race's.

python benchmarks/frontier.py [--no-browser]
"""

import sys
from functools import cache

import numpy as np
from scipy.linalg import solve_discrete_lyapunov
from scipy.optimize import minimize

from timing import baseline_seconds, latency, report, seconds

import saddle_engine as se
from driving import serving
from saddle_playground.labs.catalogue import Catalogue

RANDOM = np.random.default_rng(7)
GAMES = {
    "scalar game, b = 1, μ = 0.5": (np.array([[1.0]]), 0.5),
    "scalar game, b = 2.3, μ = 0.07": (np.array([[2.3]]), 0.07),
    "random 4×3 game": (RANDOM.normal(size=(4, 3)), 0.3),
    "10 couplings, κ = 30": (np.diag(np.geomspace(1 / 30, 1, 10)), 0.1),
    "random 20×20 game": (RANDOM.normal(size=(20, 20)), 0.2),
}


def matrices(kind, K, mu):
    """A function from the parameters to A and B, written out by hand."""
    m, n = K.shape
    one, F = np.eye(n + m), np.block([[mu * np.eye(n), K.T], [-K, mu * np.eye(m)]])
    x, y, stored, noise_y, noise_x = np.split(np.eye(2 * n + 3 * m), np.cumsum([n, m, m, m]))
    gradient = K @ x + noise_y

    def extragradient(eta):
        return one - eta * F + eta**2 * F @ F, np.hstack([eta**2 * F, -eta * one])

    def sapd(eta, theta):
        y_next = (y + eta * ((1 + theta) * gradient - theta * stored)) / (1 + eta * mu)
        x_next = (x - eta * (K.T @ y_next + noise_x)) / (1 + eta * mu)
        both = np.vstack([x_next, y_next, gradient])
        return both[:, : n + 2 * m], both[:, n + 2 * m :]

    return {se.Extragradient: extragradient, se.SAPD: sapd}[kind]


def by_scipy(kind, K, mu, rates):
    """The least J that SLSQP finds at each rate, from one stable start. Infinite where it misses the rate."""
    system, size = matrices(kind, K, mu), sum(K.shape)

    @cache
    def measure(log_stepsize, *momentum):
        A, B = system(np.exp(log_stepsize), *momentum)
        rho = abs(np.linalg.eigvals(A)).max()
        return rho, np.trace(solve_discrete_lyapunov(A, B @ B.T)[:size, :size]) ** 0.5 if rho < 1 else 1e6

    count = len(kind.parameters())
    start, bounds = [np.log(0.3 / (np.linalg.norm(K, 2) + mu)), 0.7][:count], [(-20, 5), (0, 1)][:count]
    found = []
    for rate in rates:
        measure.cache_clear()
        slack = {"type": "ineq", "fun": lambda p, rate=rate: (rate - measure(*p)[0]) / (1 - rate)}
        end = minimize(lambda p: np.log(measure(*p)[1]), start, bounds=bounds, constraints=slack).x
        rho, J = measure(*end)
        found.append(J if rho <= rate + 1e-6 * (1 - rate) else np.inf)
    return np.array(found)


def frontiers():
    for name, (K, mu) in GAMES.items():
        for kind in (se.Extragradient, se.SAPD):

            def ours(kind=kind, K=K, mu=mu):
                return se.frontier(se.QuadraticGame(K, mu), kind)

            def theirs(kind=kind, K=K, mu=mu, rates=ours().rate):  # noqa: B008
                return by_scipy(kind, K, mu, rates)

            report(f"{kind.name}, {name}", seconds(ours), baseline_seconds(theirs, 1), "s", faster=10)
            excess = ours().cost / theirs() - 1
            missed = np.count_nonzero(excess == -1)
            print(
                f"  J at most {excess.max():+.1e} over SciPy's, which misses {missed} of {len(excess)} rates"
            )


def first_frames():
    """Python's share of a drag, once the game's frontiers and maps are known."""
    catalogue = Catalogue()

    def drag(lab, name, values, **state):
        lab = catalogue.lab(lab)
        start = lab.read_keywords(state)
        list(lab.frames(start))
        moves = [start.replace(**{name: value}) for value in values.tolist()]
        return 1000 * seconds(lambda: [next(lab.frames(move)) for move in moves], 1) / len(moves)

    stepsizes, rates = np.geomspace(0.02, 0.9, 40), np.linspace(0.7, 0.99, 40)
    race = drag("race", "stepsize", stepsizes)
    games = {
        "scalar": {},
        "10 couplings": {"game": "spread"},
        "60 couplings": {"game": "spread", "dimension": 60},
    }
    for name, game in games.items():
        dot, marker = (
            drag("frontier", "rate", rates, **game),
            drag("frontier", "stepsize", stepsizes, tuning="shared", **game),
        )
        report(f"First frame of the dot, {name}, against the race", dot, race, "ms")
        report(f"First frame of the marker, {name}, against the race", marker, race, "ms")


def drags():
    with serving() as server:
        race = latency(f"{server.url}?lab=race", "Stepsize")["p50"]
        for game in ("scalar", "spread"):
            ours = latency(f"{server.url}?lab=frontier&game={game}", "Target rate", warmup=1)["p50"]
            report(f"Target rate to paint, {game} game, against the race", ours, race, "ms", within=1.2)


if __name__ == "__main__":
    frontiers()
    first_frames()
    if "--no-browser" not in sys.argv:
        drags()

"""One of every plot, for the tests and the benchmark. Each is made when it is called."""

from functools import cache

import numpy as np

import saddle_engine as se
from saddle_engine import descent, learning
from saddle_playground import plots

GAME = se.QuadraticGame(coupling=1, curvature=0.1)
METHODS = [se.GDA(stepsize=0.25), se.Extragradient(stepsize=0.25), se.SAPD(stepsize=0.25)]
SAPD = METHODS[-1]
FORSAKEN = se.FormulaGame("x(y - 0.45) + x^2/4 - x^4/2 + x^6/6 - (y^2/4 - y^4/2 + y^6/6)")
RPS = se.MatrixGame([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], geometry="entropy")
PENNIES = se.MatrixGame([[1, -1], [-1, 1]], geometry="entropy")


def race(game=GAME, methods=METHODS, **options):
    return [se.simulate(game, each, **{"start": [2, 1.5], "noise": 0.1} | options) for each in methods]


def matches(game, start=None):
    methods = se.GDA(stepsize=0.2), se.OptimisticGDA(stepsize=0.2)
    return race(game, methods, start=start, noise=0)


def rock_paper_scissors():
    return matches(RPS, [0.5, 0.3, 0.2, 0.2, 0.3, 0.5])


def wrapped():
    methods = [SAPD, se.Decaying(SAPD), se.Staged(SAPD), se.Averaged(se.Decaying(SAPD, power=0.5))]
    return race(methods=methods, steps=1000)


def descents():
    methods = descent.Nesterov(stepsize=0.0008, momentum=0.95), descent.Newton(), descent.LBFGS()
    methods += descent.CompassSearch(), descent.Projective(descent.CompassSearch())
    return [descent.descend(descent.Rosenbrock(), each, start=[-1.2, 1]) for each in methods]


def bowl():
    function = descent.Quadratic([20, 1])
    methods = [
        descent.textbook(each, function, stepsize=0.05)
        for each in (descent.GradientDescent, descent.Nesterov)
    ]
    return [descent.descend(function, each, start=[2, 2]) for each in methods]


def traces():
    methods = se.GDA(stepsize=0.1), se.SAPD(stepsize=0.1), learning.SAPDPlus(stepsize=0.1)
    return [learning.trace(learning.DoubleWell(), each) for each in methods]


def constrained():
    problem = learning.Lagrangian([2, 2], [[1, 0.2], [0.3, 1], [-1, -1]], [1.2, 1, 1])
    return [learning.trace(problem, each) for each in METHODS]


@cache
def frontier(kind=se.SAPD):
    return se.frontier(GAME, kind, points=16)


def grid(size=64):
    return se.analyze(
        GAME, se.SAPD(stepsize=np.geomspace(0.003, 3, size), momentum=np.linspace(0, 1, size)[:, None])
    )


@cache
def ensemble(runs=2000):
    asked = {"noise": 0.2, "start": [2, 1.5]}
    run = se.simulate(GAME, SAPD, steps=120, runs=runs, **asked)
    return [run, se.tail_risk(GAME, SAPD, level=0.99, iteration=120, **asked)]


def fitted(kind, example):
    problem = kind(learning.example(example)[0])
    return plots.boundaries(problem, learning.solve(problem))


@cache
def designs():
    plan, question = se.plan_for(GAME, se.GDA), se.Question(GAME, 0.2, 0.99, 120, (2, 1.5), "gaussian")
    curve = se.finish(se.planned_risk_frontier(plan, 0.99, "gaussian"))
    return se.finish(se.weigh_tradeoff(plan, question, curve))


def analyses():
    return [se.analyze(GAME, each) for each in METHODS]


GALLERY = {
    "paths": lambda: plots.paths(race()),
    "distances": lambda: plots.distances(race()),
    "wrapped": lambda: plots.distances(wrapped()),
    "eigenvalues": lambda: plots.eigenvalues(analyses()),
    "sweeps": lambda: plots.frontiers([se.sweep(GAME, each) for each in METHODS] + analyses()),
    "frontiers": lambda: plots.frontiers([frontier(type(each)) for each in METHODS], target=0.95),
    "rate_map": lambda: plots.rate_map(grid(), frontier=frontier(), target=0.95),
    "robustness_map": lambda: plots.robustness_map(grid(), frontier=frontier()),
    "fan": lambda: plots.fan(ensemble()),
    "histogram": lambda: plots.histogram(ensemble()),
    "tails": lambda: plots.tails(ensemble()),
    "tradeoff": lambda: plots.tradeoff(designs()),
    "descents": lambda: plots.paths(descents()),
    "errors": lambda: plots.errors(descents(), against="cost"),
    "bounds": lambda: plots.errors(bowl(), bounds=True),
    "well": lambda: plots.paths(traces()),
    "constrained": lambda: plots.paths(constrained()),
    "learning_curves": lambda: plots.learning_curves(traces(), window=50),
    "robust": lambda: fitted(learning.RobustLogistic, "imbalanced"),
    "adversarial": lambda: fitted(learning.AdversarialTraining, "imbalanced"),
    "typed": lambda: plots.paths(
        race(FORSAKEN, [each.replace(stepsize=0.05) for each in METHODS], start=[1, 1], noise=0)
    ),
    "basins": lambda: plots.basins(
        se.finish(se.basins(se.FormulaGame("(x²-1)²/4 + xy/2 - y²/2"), METHODS[0], size=48))
    ),
    "square": lambda: plots.paths(matches(PENNIES, [0.7, 0.3, 0.7, 0.3])),
    "triangles": lambda: plots.paths(rock_paper_scissors()),
    "gaps": lambda: plots.gaps(rock_paper_scissors()),
    "strategies": lambda: plots.strategies(
        matches(se.MatrixGame(np.random.default_rng(0).normal(size=(6, 8))))
    ),
    "layout": lambda: plots.paths(race()) + plots.distances(race()) + plots.rate_map(grid(32)),
}

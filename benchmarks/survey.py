"""Every public call and command, on a small input and on one ten times as large.

python benchmarks/survey.py [WORD ...] takes the rows whose names have one of the words.
Where a few lines of NumPy or SciPy do the same job, the row also has its cost against theirs.
"""

import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

import numpy as np
from scipy.linalg import solve_discrete_lyapunov
from scipy.optimize import linprog, minimize, minimize_scalar
from scipy.special import expit, logsumexp
from threadpoolctl import threadpool_limits

from timing import seconds

import saddle_engine as se
from driving import COMMAND
from saddle_engine import descent, learning
from saddle_playground import plots
from saddle_playground.parsing.files import read_labelled

FOLDER = tempfile.TemporaryDirectory()
SCALAR = se.QuadraticGame(coupling=1.3, curvature=0.17)
SAPD, EG = se.SAPD(stepsize=0.11, momentum=0.7), se.Extragradient(stepsize=0.11)
FORMULA = "x y + sin(2x)/3 - cos(y)/2 + (x^4 - y^4)/40"


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def coupled(n):
    return se.QuadraticGame(normal(n, n) / n**0.5, curvature=0.2)


def dense(n):
    K, root = normal(2, n, n) / n**0.5
    return se.QuadraticGame(K, curvature=0.2, P=root @ root.T)


def grid(n):
    return se.SAPD(stepsize=np.geomspace(0.01, 1, n), momentum=0.7)


def data(rows, columns=30):
    features = normal(rows, columns)
    return learning.Dataset.split(features, np.sign(features[:, :3].sum(axis=1) + normal(rows)))[0]


def robust(rows):
    return learning.RobustLogistic(data(rows))


def csv(rows):
    table = np.column_stack([normal(rows, 30), normal(rows) > 0])
    np.savetxt(path := Path(FOLDER.name, f"{rows}.csv"), table, "%.5g", ",")
    return path


def command(*words):
    subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True)


def lesson(figures):
    blocks = (f"Words.\n\n```figure\nseed: {n}\n```\n" for n in range(figures))
    (path := Path(FOLDER.name, "lesson.md")).write_text("".join(blocks))
    return path


def field_matrix(game):
    n, K = game.sizes[0], np.atleast_2d(game.coupling)
    return np.block([[0.2 * np.eye(n) + (0 if game.P is None else game.P), K.T], [-K, 0.2 * np.eye(n)]])


def plain_analysis(game):
    step = 0.11 * (M := field_matrix(game))
    A, B = np.eye(len(M)) - step + step @ step, 0.11 * np.hstack([step, np.eye(len(M))])
    return abs(np.linalg.eigvals(A)).max(), np.trace(solve_discrete_lyapunov(A, B @ B.T))


def plain_run(field, z, steps):
    path = [z]
    for _ in range(steps):
        path.append(z := z - 0.11 * field(z - 0.11 * field(z)))
    return np.array(path)


def plain_formula(z):
    x, y = z
    return np.array([y + 2 * np.cos(2 * x) / 3 + x**3 / 10, -x - np.sin(y) / 2 + y**3 / 10])


def plain_flow(steps):
    M, z, h = np.array([[0.17, 1.3], [-1.3, 0.17]]), np.ones(2), -10 / steps
    for _ in range(steps):
        second = M @ (z + h / 2 * (first := M @ z))
        third = M @ (z + h / 2 * second)
        z = z + h / 6 * (first + 2 * second + 2 * third + M @ (z + h * third))


def plain_value(A):
    m, n = A.shape
    rows = {"A_ub": np.c_[A.T, -np.ones(n)], "b_ub": np.zeros(n), "A_eq": [[1] * m + [0]], "b_eq": [1]}
    return linprog([0] * m + [1], **rows, bounds=[(0, None)] * m + [(None, None)]).fun


def plain_fit(data):
    def loss(x):
        margins = data.labels * (data.rows @ x)
        pulls = data.labels * expit(-margins) / len(margins)
        return np.logaddexp(0, -margins).mean() + 0.005 * x @ x, 0.01 * x - pulls @ data.rows

    return minimize(loss, np.zeros(data.rows.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12)


def plain_risk(sample):
    def chernoff(t):
        return (logsumexp(t * sample) - np.log(0.05 * len(sample))) / t

    evar = minimize_scalar(chernoff, bounds=(0.01, 100)).fun
    return sample[sample >= np.quantile(sample, 0.95)].mean(), evar


def plain_jumps(bowl):
    """After every five steps, to the lowest point of a parabola along their main direction."""
    x, f, gradient = bowl["x0"], bowl["fun"], bowl["jac"]
    for _ in range(60):
        X = np.array([x := x - gradient(x) / 300 for _ in range(5)])
        centre, values = X.mean(axis=0), [f(each) for each in X]
        direction = np.linalg.svd(X - centre, full_matrices=False)[2][0]
        a, b, _ = np.polyfit((X - centre) @ direction, values, 2)
        x = min(x, centre - b / (2 * a) * direction, key=f)


def bowl(n):
    h = np.linspace(1, 300, n)
    return {"fun": lambda x: h @ x**2 / 2, "x0": np.ones(n), "jac": lambda x: h * x}


def run_of(game, **options):
    return se.simulate(game, EG, noise=0.1, **options)


def descended(method):
    def call(n):
        return descent.descend(descent.Quadratic(np.linspace(1, 300, n)), method, start=np.ones(n))

    return call


def saved(plot):
    return lambda result: plots.save(plot(result), Path(FOLDER.name, "plot.html"))


def risk_figures(game, method, **options):
    risk = se.tail_risk(game, method, **options)
    return risk.quantile, risk.cvar


def last(steps):
    return deque(steps, maxlen=1)


# The name, which says what grows; its smaller size; what makes the input; the call; and a plain script.
ROWS = [
    ("analyze, coupling's side", 33, coupled, lambda g: se.analyze(g, EG), plain_analysis),
    ("analyze, dense side", 17, dense, lambda g: se.analyze(g, EG), plain_analysis),
    ("analyze, dense side, SAPD", 17, dense, lambda g: se.analyze(g, SAPD)),
    ("analyze, grid points", 7000, grid, lambda m: se.analyze(SCALAR, m)),
    ("covariance, coupling's side", 33, coupled, lambda g: se.analyze(g, EG).covariance, plain_analysis),
    ("eigenvalues, grid points", 7000, grid, lambda m: se.analyze(SCALAR, m).eigenvalues),
    ("columns, grid points", 7000, grid, lambda m: se.analyze(SCALAR, m).columns()),
    ("sweep, coupling's side", 33, coupled, lambda g: se.sweep(g, SAPD)),
    ("sweep, dense side", 7, dense, lambda g: se.sweep(g, EG)),
    ("fastest, dense side", 7, dense, lambda g: se.fastest(g, EG)),
    ("design, coupling's side", 13, coupled, lambda g: se.design(g, se.SAPD, rate=0.97)),
    ("design, dense side", 2, dense, lambda g: se.design(g, se.SAPD, rate=0.97)),
    ("fastest_design, coupling's side", 13, coupled, lambda g: se.fastest_design(g, se.SAPD)),
    ("frontier, coupling's side", 13, coupled, lambda g: se.frontier(g, se.SAPD)),
    ("certify, dense side", 33, dense, lambda g: se.certify(g, SAPD)),
    ("certified_sapd, dense side", 33, dense, lambda g: se.certified_sapd(g, rate=0.999)),
    ("simulate, steps", 7000, int, lambda n: run_of(SCALAR, steps=n)),
    ("simulate, runs", 1300, int, lambda n: run_of(SCALAR, runs=n)),
    (
        "simulate, dense side",
        33,
        dense,
        lambda g: se.simulate(g, EG),
        lambda g: plain_run(field_matrix(g).dot, np.ones(sum(g.sizes)), 300),
    ),
    ("expected_distance, dense side", 13, dense, lambda g: run_of(g).expected_distance),
    ("usual_range, dense side", 13, dense, lambda g: run_of(g).usual_range),
    ("usual_range, coupling's side", 33, coupled, lambda g: run_of(g).usual_range),
    (
        "usual_range with a schedule and an average, steps",
        3000,
        int,
        lambda n: se.simulate(SCALAR, se.Averaged(se.Decaying(EG)), steps=n, noise=0.1).usual_range,
    ),
    (
        "usual_range with a schedule, dense side",
        3,
        dense,
        lambda g: se.simulate(g, se.Decaying(EG), noise=0.1).usual_range,
    ),
    (
        "dissect, step",
        3000,
        int,
        lambda n: se.dissect(SCALAR, EG, start=[1, 1], step=n),
        lambda n: plain_run(field_matrix(SCALAR).dot, np.ones(2), n),
    ),
    ("flow, steps", 1000, int, lambda n: se.flow(SCALAR, start=[1, 1], duration=10, steps=n), plain_flow),
    ("tail_risk, coupling's side", 33, coupled, lambda g: risk_figures(g, SAPD)),
    ("tail_risk at a step, dense side", 17, dense, lambda g: risk_figures(g, SAPD, iteration=250)),
    ("tail_risk, grid points", 700, grid, lambda m: risk_figures(SCALAR, m)),
    ("evar, coupling's side", 33, coupled, lambda g: se.tail_risk(g, SAPD).evar),
    ("evar, grid points", 30, grid, lambda m: se.tail_risk(SCALAR, m).evar),
    ("measured_risk, runs", 70_000, lambda n: abs(normal(n)), se.measured_risk, plain_risk),
    ("least_risk, coupling's side", 2, coupled, lambda g: se.least_risk(g, se.SAPD, iteration=150)),
    ("risk_frontier, coupling's side", 2, coupled, lambda g: se.risk_frontier(g, se.SAPD)),
    (
        "FormulaGame and its field, terms",
        2,
        lambda n: "+".join(f"sin({k}xy)" for k in range(n)),
        lambda text: se.FormulaGame(text).field(1, 2),
    ),
    ("equilibria, reach", 3, int, lambda n: se.FormulaGame(FORMULA).equilibria(within=n)),
    (
        "simulate a formula and its verdict, steps",
        3000,
        int,
        lambda n: se.verdict(se.simulate(se.FormulaGame(FORMULA), EG, steps=n)),
        lambda n: plain_run(plain_formula, np.ones(2), n),
    ),
    ("basins, steps", 100, int, lambda n: se.finish(se.basins(se.FormulaGame(FORMULA), EG, steps=n))),
    ("MatrixGame's value, side", 6, lambda n: normal(n, n), lambda A: se.MatrixGame(A).value, plain_value),
    ("simulate a matrix game, side", 6, lambda n: se.MatrixGame(normal(n, n)), lambda g: run_of(g).distance),
    ("Dataset.split, rows", 7000, int, data),
    ("solve, rows", 7000, robust, learning.solve),
    ("solve under attack, rows", 700, lambda n: learning.AdversarialTraining(data(n)), learning.solve),
    ("ordinary_fit, rows", 7000, data, learning.ordinary_fit, plain_fit),
    ("accuracy, rows", 7000, data, lambda d: learning.accuracy(d, np.ones(31), attack=0.1)),
    ("tuned, rows", 7000, data, lambda d: learning.tuned(se.SAPD, learning.RobustLogistic(d))),
    (
        "follow in batches of 100, rows",
        700,
        robust,
        lambda p: last(learning.follow(p, learning.tuned(se.SAPD, p), batch=100, gradients=50)),
    ),
    ("trace, gradients", 2000, int, lambda n: learning.trace(learning.DoubleWell(), SAPD, gradients=n)),
    (
        "at_its_best, rows",
        300,
        robust,
        lambda p: se.finish(learning.at_its_best(p, learning.tuned(se.SAPD, p))),
    ),
    (
        "descend by L-BFGS, size",
        1300,
        int,
        descended(descent.LBFGS()),
        lambda n: minimize(**bowl(n), method="L-BFGS-B", tol=1e-14),
    ),
    (
        "descend by CG, size",
        1300,
        int,
        descended(descent.ConjugateGradient()),
        lambda n: minimize(**bowl(n), method="CG"),
    ),
    ("descend by Newton, size", 130, int, descended(descent.Newton())),
    ("descend by compass search, size", 13, int, descended(descent.CompassSearch())),
    (
        "projective_descent, size",
        1300,
        bowl,
        lambda b: minimize(**b, method=se.projective_descent, options={"stepsize": 1 / 300, "maxiter": 300}),
        plain_jumps,
    ),
    (
        "fit_surface, size",
        7000,
        lambda n: normal(7, n),
        lambda X: descent.fit_surface(X, X[:, 0] ** 2, rank=2),
    ),
    ("read_labelled, rows", 7000, csv, read_labelled, lambda path: np.loadtxt(path, delimiter=",")),
    ("plots.paths, steps", 3000, lambda n: run_of(SCALAR, steps=n), saved(plots.paths)),
    ("plots.distances, runs", 30, lambda n: run_of(SCALAR, runs=n), saved(plots.distances)),
    ("plots.fan, runs", 1300, lambda n: run_of(SCALAR, runs=n), saved(plots.fan)),
    ("plots.tails, runs", 1300, lambda n: run_of(SCALAR, runs=n), saved(plots.tails)),
    (
        "plots.eigenvalues, coupling's side",
        33,
        lambda n: se.analyze(coupled(n), SAPD),
        saved(plots.eigenvalues),
    ),
    ("the command race, steps", 500, int, lambda n: command("race", "--steps", n)),
    (
        "the command race, dimension",
        5,
        int,
        lambda n: command("race", "--dimension", n, "--tuning", "fastest"),
    ),
    ("the command fit, rows", 7000, csv, lambda path: command("fit", path)),
    (
        "the command export, figures",
        3,
        lesson,
        lambda path: command("export", Path(FOLDER.name, "site"), "--lesson", path),
    ),
]


def timed(call, make, size):
    """Each call gets a new input, so that nothing is remembered. A quick one is tried again."""
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        given = make(size)
        times.append(seconds(lambda given=given: call(given), repeats=1))
    return min(times)


def at_its_best(script, make, size):
    """On one BLAS thread or on all, whichever suits it better."""
    with threadpool_limits(1):
        alone = timed(script, make, size)
    return min(alone, timed(script, make, size))


if __name__ == "__main__":
    for name, size, make, call, *plain in ROWS:
        if any(word in name for word in sys.argv[1:] or [""]):
            sizes = size, 10 * size
            times = [timed(call, make, each) for each in sizes]
            line = f"{name} {size:,} and {10 * size:,}: {1e3 * times[0]:,.1f} and {1e3 * times[1]:,.0f} ms"
            for script in plain:
                ratios = (
                    f"{ours / at_its_best(script, make, n):.2g}x"
                    for ours, n in zip(times, sizes, strict=True)
                )
                line += f", {' and '.join(ratios)} a plain script"
            print(line, flush=True)

"""`solve` against L-BFGS-B, the Learning lab's examples, and `fit` on real data and on ten times as much.

    python benchmarks/learning.py [dry_bean.csv]

The optional file is the Dry Bean data set of M. Koklu and I. A. Ozkan (2020, UCI Machine Learning Repository,
CC BY 4.0), in the two-class form of the yassine-laguel/risk-averse-sapd repository: 13,611 rows, no header,
16 features, then a label of 1 or -1. It is not part of this project.
"""

import argparse
import contextlib
import io
import json
import tempfile
import time
import tracemalloc
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from timing import report, seconds

from made_up import wide_csv
from saddle_engine import Oracle, learning
from saddle_engine.learning.axes import along_axes
from saddle_playground.cli import main
from saddle_playground.framework.fields import File
from saddle_playground.labs.catalogue import Catalogue

LEAST_OBJECTIVES = {1: 0.196596034, 10: 0.171193184, 0.1: 0.384180697}
"""On the bean data, by the penalty λ."""


def fit(path, *options):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main(["fit", str(path), "--json", *options])
    return json.loads(printed.getvalue())


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def by_lbfgs(problem, tolerance):
    """A plain script's φ and its slope, minimised until the slope is as small as `solve` makes it."""
    rows, labels, n, slopes = problem.data.rows, problem.data.labels, problem.row_count, []

    def objective(x):
        margins = labels * (rows @ x)
        losses = np.logaddexp(0, -margins)
        wanted = losses / (problem.penalty * n)
        weights = np.maximum(wanted - np.max((np.cumsum(np.sort(wanted)[::-1]) - 1) / np.arange(1, n + 1)), 0)
        slopes.append(problem.ridge * x - (weights * labels * expit(-margins)) @ rows)
        unevenness = problem.penalty * n / 2 * np.sum((weights - 1 / n) ** 2)
        return weights @ losses + problem.ridge / 2 * x @ x - unevenness, slopes[-1]

    def stop(intermediate_result):
        if np.linalg.norm(slopes[-1]) <= tolerance:
            raise StopIteration

    start, options = np.zeros(rows.shape[1]), {"ftol": 0, "gtol": 0}
    return minimize(objective, start, jac=True, method="L-BFGS-B", callback=stop, options=options).fun


def against_lbfgs():
    random = np.random.default_rng(0)
    for rows, width, factors in ((25_000, 190, 1), (25_000, 190, 8), (2_500, 19, 3), (100, 10_000, 8)):
        table = 3 * random.normal(size=(rows, factors)) @ random.normal(size=(factors, width))
        table += random.normal(size=table.shape)
        scores = table @ random.normal(size=width)
        labels = np.where(scores / scores.std() + 0.5 * random.normal(size=rows) > 0.3, 1, -1)
        problem = learning.RobustLogistic(learning.Dataset.standardised(table, labels))
        found = learning.solve(problem)
        plain = partial(by_lbfgs, problem, found.tolerance)
        assert abs(found.objective / plain() - 1) < 1e-6
        times = seconds(partial(learning.solve, problem), 3), seconds(plain, 3)
        report(
            f"solve, {rows:,}x{width:,} with {factors} common factors, against L-BFGS-B",
            *times,
            "s",
            within=5,
        )


def accuracy_and_cost(path):
    for penalty, least in LEAST_OBJECTIVES.items():
        found = fit(path, "--penalty", str(penalty))
        error = abs(found["objective"] / least - 1)
        report(f"fit, penalty {penalty}: error", error, 1e-6, "relative", within=1)
        report(f"fit, penalty {penalty}: cost", found["gradients"], 1000, "gradients", within=1)

    table = np.loadtxt(path, delimiter=",")
    problem = learning.RobustLogistic(learning.Dataset.standardised(table[:, :-1], table[:, -1]))
    solution, (x, y) = learning.solve(problem), problem.start()
    renewal = seconds(lambda: next(along_axes(Oracle(problem), problem, x, y, 1.0)))
    gradient = seconds(
        lambda: (
            problem.phi_grad_x(point := np.random.default_rng().normal(size=len(x)), y),
            problem.phi_grad_y(point, y),
        )
    )
    charged = solution.gradients + solution.rounds * renewal / gradient
    report("the same, with the time to renew its stepsizes", charged, 1000, "gradients", within=1)


def growth(path):
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large.csv")
        large.write_bytes((path.read_bytes().rstrip() + b"\n") * 10)
        times = [seconds(lambda each=each: fit(each), 3) for each in (large, path)]
        report("ten times the rows: time", *times, "s", within=12)
        peaks = [peak_megabytes(lambda each=each: fit(each)) for each in (large, path)]
        report("ten times the rows: memory", *peaks, "MB", within=12)
        for problem in ("robust", "adversarial"):
            in_the_lab(large, problem)


def width():
    with tempfile.TemporaryDirectory() as folder:
        (wide := Path(folder, "wide.csv")).write_text(wide_csv())
        report("100 rows of 10,000 features: fit", seconds(lambda: fit(wide), 3), 10, "s", within=1)
        for problem in ("robust", "adversarial"):
            in_the_lab(wide, problem)


def frame_times(lab, state):
    began = time.perf_counter()
    return [0, *(time.perf_counter() - began for _ in lab.frames(state))]


def in_the_lab(path, problem):
    """Stop, and other visitors' long work, wait for the next frame."""
    lab = Catalogue().lab("learning")
    file = File(path.name, f"{path} {problem}", path.read_bytes())
    times = frame_times(lab, lab.settle(lab.defaults.replace(problem=problem, file=file), ["file"]))
    gap = max(later - earlier for earlier, later in pairwise(times))
    print(f"the lab on {path.name}, {problem}: {times[-1]:.3g} s, at most {gap:.2g} s between frames")


def examples():
    lab = Catalogue().lab("learning")
    for preset in lab.presets:
        times = frame_times(lab, lab.with_preset(lab.defaults, preset))
        allowed = 3 if preset.values.get("tuning") == "best" else 1
        report(f"{preset.label} (first frame in {1000 * times[1]:.0f} ms)", times[-1], allowed, "s", within=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("beans", type=Path, nargs="?")
    beans = parser.parse_args().beans
    with threadpool_limits(1):
        against_lbfgs()
        examples()
        width()
        if beans:
            accuracy_and_cost(beans)
            growth(beans)

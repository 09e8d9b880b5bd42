"""`saddle_playground.plots` against the plain HoloViews script that draws the same curves or cells."""

import tempfile
from pathlib import Path

import holoviews as hv
import numpy as np
from bokeh.core.validation import silence, warnings
from bokeh.embed import json_item

from timing import report, seconds

import saddle_engine as se
from saddle_playground import plots

GAME = se.QuadraticGame(coupling=1, curvature=0.1)
METHODS = [kind(stepsize=0.1) for kind in (se.GDA, se.Extragradient, se.SAPD)]


def race(steps):
    return [se.simulate(GAME, method, start=[2, 1.5], noise=0.1, steps=steps) for method in METHODS]


def grid(size):
    stepsizes, momenta = np.geomspace(0.003, 3, size), np.linspace(0, 1, size)
    return se.analyze(GAME, se.SAPD(stepsize=stepsizes, momentum=momenta[:, None]))


def plain_paths(runs, backend):
    """It has no shading, arrows, ellipses or marks."""
    return hv.Overlay([hv.Curve(run.path[0], label=run.method.name) for run in runs])


def plain_distances(runs, backend):
    curves = []
    for run in runs:
        floor = run.noise * se.analyze(run.game, run.method).J
        for values in run.distance[0], run.expected_distance, np.full(2, floor):
            curves.append(hv.Curve((np.linspace(0, run.steps, len(values)), values), label=run.method.name))
    return hv.Overlay(curves).opts(logy=True, backend=backend)


def plain_map(analysis, backend):
    method, shade = analysis.method, np.where(analysis.rho < 1, analysis.rho, np.nan)
    cells = hv.QuadMesh((method.stepsize, method.momentum.ravel(), -np.log10(1 - shade)))
    return cells.opts(logx=True, colorbar=True, backend=backend)


CASES = {
    "paths, 3 × 300 steps": (plots.paths, plain_paths, lambda: race(300)),
    "paths, 3 × 100,000 steps": (plots.paths, plain_paths, lambda: race(100_000)),
    "distances, 3 × 300 steps": (plots.distances, plain_distances, lambda: race(300)),
    "distances, 3 × 100,000 steps": (plots.distances, plain_distances, lambda: race(100_000)),
    "rate map, 32×32": (plots.rate_map, plain_map, lambda: grid(32)),
    "rate map, 128×128": (plots.rate_map, plain_map, lambda: grid(128)),
}


def compare(name, ours, plain, results, pdf):
    screen = (
        seconds(lambda: json_item(hv.render(ours(results), backend="bokeh")), 2),
        seconds(lambda: json_item(hv.render(plain(results, "bokeh"), backend="bokeh")), 2),
    )
    report(f"{name}, for the screen", *screen, "s")
    paper = (
        seconds(lambda: plots.save(ours(results), pdf), 2),
        seconds(lambda: hv.save(plain(results, "matplotlib"), pdf, backend="matplotlib"), 2),
    )
    report(f"{name}, as a PDF", *paper, "s")


def main():
    silence(warnings.FIXED_SIZING_MODE)
    with tempfile.TemporaryDirectory() as folder:
        for name, (ours, plain, make) in CASES.items():
            compare(name, ours, plain, make(), Path(folder, "figure.pdf"))


if __name__ == "__main__":
    main()

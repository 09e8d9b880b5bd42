"""Many runs beside the exact law of one: through time, as a histogram, and in the tail."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.frame import decades
from saddle_playground.framework.styles import Style
from saddle_playground.labs.risk.plot_data import BANDS, BINS, TAIL_POINTS
from saddle_playground.labs.risk.results import fan_steps
from saddle_playground.labs.risk.table import percentage

from .axes import Axis
from .canvas import INK, MUTED, Canvas, Plot
from .curves import distance_label
from .naming import Given, named
from .ranges import log_axis, resting

EXACT = Style("Exact", INK.colour)
SUBGAUSSIAN = Style("Sub-Gaussian bound", MUTED.colour, "dashed")
MARKOV = Style("Markov bound", MUTED.colour, "dotted")
Results = Given[se.Run | se.TailRisk]
Risks = list[tuple[Style, se.TailRisk]]


def fan(results: Results, *, bounds: bool = True) -> Plot:
    """Bands that hold 50%, 90% and 98% of the runs at each iteration, round their median.

    A `tail_risk` among the results adds the measured and the exact quantile at its level, and its `bounds`.
    """
    runs, risks = _split(results)
    if not runs:
        raise ValueError("results must include a run from se.simulate, such as one with runs=2000")
    horizon = max(run.steps for _, run in runs)
    levels = [0.5, *np.ravel(BANDS), *{risk.level for _, risk in risks}]
    measured = [
        (style, ks, np.quantile(run.distance[:, ks], levels, axis=0, method="inverted_cdf"))
        for style, run in runs
        for ks in [fan_steps(run.steps)]
    ]
    label = distance_label([run for _, run in runs])
    up = log_axis("distance", label, (row for *_, rows in measured for row in rows))
    canvas = Canvas(Axis("iterations", "Iteration", 0, horizon or 1), up)
    for style, ks, rows in measured:
        canvas.key(replace(style, marker="line"))
        edges = rows[1 : 1 + 2 * len(BANDS)].clip(up.low, 10 * up.high).reshape(-1, 2, len(ks))
        outlines = [
            np.column_stack([np.append(ks, ks[::-1]), np.append(a, b[::-1])])
            for a, b in edges
            if (a < b).any()
        ]
        canvas.shade("Bands", style, [[outline] for outline in outlines], 0.17)
        canvas.line("Median", style, ks, resting(rows[0], up), width=0.6)
        for row in rows[1 + 2 * len(BANDS) :]:
            canvas.line("Measured", style, ks, resting(row, up), width=1.7, alpha=0.75)
    steps = fan_steps(horizon)
    for style, risk in risks:
        found = se.finish(se.risk_over_time(risk.question, risk.method, steps.tolist()))
        looks = replace(EXACT, label=f"Exact {percentage(risk.level)} quantile"), SUBGAUSSIAN, MARKOV
        for look, values in list(zip(looks, found, strict=True))[: 3 if bounds else 1]:
            _theory(canvas, look, style, len(risks), steps, resting(values, up))
    return canvas.done()


def histogram(results: Results, *, iteration: int | None = None) -> Plot:
    """The runs' distances at an iteration. A `tail_risk` adds the exact density, its quantile and CVaR.

    The iteration is the risk's own by default, or else the last.
    """
    runs, risks = _split(results)
    samples = _samples(runs, risks, iteration)
    curves = [
        (style, risk, *risk.law.curve()[:2]) for style, risk in risks if risk.distribution == "gaussian"
    ]
    reaches = [np.quantile(each, 0.995, method="inverted_cdf") for _, each in samples]
    across = _distance_axis(runs, [*reaches, *(risk.cvar for _, risk in risks)], 1.15)
    edges = np.linspace(0, across.high, BINS + 1)
    shares = [100 * np.histogram(each, edges)[0] / len(each) for _, each in samples]
    densities = [100 * edges[1] * density for *_, density in curves]
    top = 1.12 * max((each.max(initial=0) for each in shares + densities), default=0) or 1
    canvas = Canvas(across, Axis("share", "Runs (%)", 0, min(top, 104)), grid=False)
    for (style, _), share in zip(samples, shares, strict=True):
        canvas.key(replace(style, marker="square"), line=False)
        canvas.bars("Runs", style, edges[:-1], edges[1:], share, 0.55)
    for (style, risk, distances, _), density in zip(curves, densities, strict=True):
        _theory(canvas, EXACT, style, len(risks), distances, density)
        if len(risks) == 1 and np.isfinite(risk.cvar):
            x, heights = np.array([risk.quantile, risk.cvar]), canvas.y.high * np.array([0.6, 0.44])
            canvas.line("Posts", MUTED, x.repeat(3), np.outer(heights, [0, 1, np.nan]).ravel(), width=0.5)
            canvas.words(x, heights + 0.04 * canvas.y.high, [percentage(risk.level), "CVaR"], align="left")
    return canvas.done()


def tails(results: Results, *, iteration: int | None = None, bounds: bool = True) -> Plot:
    """The chance of being further out than each distance: measured for a run, and exact for a `tail_risk`.

    A risk also gets the `bounds` that hold for its noise. The iteration is chosen as in `histogram`.
    """
    runs, risks = _split(results)
    samples = _samples(runs, risks, iteration)
    rarest = [1 / len(each) for _, each in samples] + [(1 - risk.level) / 2 for _, risk in risks]
    lowest, _ = decades(1.001 * min(rarest + [1e-3] * (not samples)), 1)
    reaches = [each[-1 - len(each) // 4000] for _, each in samples]
    reaches += [risk.law.quantile(1 - lowest) for _, risk in risks] + [r.bound for _, r in risks if bounds]
    canvas = Canvas(
        _distance_axis(runs, reaches, 1.08), Axis("chance", "Chance of more", lowest, 1.2, log=True)
    )
    for style, each in samples:
        spread = np.append(np.geomspace(1, len(each), TAIL_POINTS), np.linspace(1, len(each), 40))
        ranks = np.unique(spread.round().astype(int))
        canvas.key(replace(style, marker="line"))
        canvas.line("Measured", style, each[-ranks], ranks / len(each), width=1.7, alpha=0.85)
    chances = np.geomspace(0.999, lowest, 60)
    for style, risk in risks:
        if risk.distribution == "gaussian":
            distances, _, chance = risk.law.curve()
            _theory(canvas, EXACT, style, len(risks), distances, chance)
        if bounds and risk.distribution != "heavy":
            _theory(canvas, SUBGAUSSIAN, style, len(risks), risk.law.subgaussian_bound(1 - chances), chances)
        if bounds:
            _theory(canvas, MARKOV, style, len(risks), risk.law.markov_bound(1 - chances), chances)
    return canvas.done()


def _split(results: Any) -> tuple[list[tuple[Style, se.Run]], Risks]:
    entries = named("results", results, se.Run, se.TailRisk)
    risks = [(style, each) for style, each in entries if isinstance(each, se.TailRisk)]
    for style, risk in risks:
        if risk.method.grid_shape:
            raise ValueError(f"results: the risk of {style.label} must be of one setting, not of a grid")
        if np.isnan(risk.rms):
            raise se.NotExact(f"{style.label} is not linear and time-invariant, so give its runs alone")
    return [(style, each) for style, each in entries if isinstance(each, se.Run)], risks


def _samples(runs: list[tuple[Style, se.Run]], risks: Risks, iteration: Any) -> list[tuple[Style, Array]]:
    """Each run's distances at the iteration, sorted."""
    if iteration is None and risks:
        iteration = risks[0][1].question.iteration
    last = min((run.steps for _, run in runs), default=np.inf)
    if iteration is not None and not (isinstance(iteration, Integral) and 0 <= int(iteration) <= last):
        raise ValueError(
            f"iteration must be a whole number from 0 to the runs' {last} steps, not {iteration!r}"
        )
    return [(style, np.sort(run.distance[:, -1 if iteration is None else iteration])) for style, run in runs]


def _distance_axis(runs: list[tuple[Style, se.Run]], reaches: list[Any], room: float) -> Axis:
    finite = [float(each) for each in reaches if np.isfinite(each)]
    if not finite:
        raise ValueError(
            "results have no finite distance to draw: they diverge. Try fan, or an earlier iteration"
        )
    label = distance_label([run for _, run in runs]) if runs else "Distance to saddle"
    return Axis("distance", label, 0, room * max(finite) or 1)


def _theory(canvas: Canvas, look: Style, style: Style, risks: int, x: Any, y: Any) -> None:
    """In the page's ink for a single risk, and otherwise in its method's colour."""
    if not (np.isfinite(x) & np.isfinite(y)).any():
        return
    if risks > 1:
        canvas.key(replace(style, marker="line"))
    canvas.key(look)
    group = look.label.split()[0].replace("-", "")
    canvas.line(group, look if risks == 1 else style, x, y, width=0.8, dash=look.marker)

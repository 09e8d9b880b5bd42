"""Exact rates: eigenvalues against the unit circle, and rate against robustness."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.frame import decades
from saddle_playground.framework.styles import Style
from saddle_playground.labs.frontier.plot_data import slowness

from .axes import Axis
from .canvas import INK, MUTED, Canvas, Plot
from .naming import Given, named, problem_of, require
from .ranges import resting

TARGET = Style("Target rate", INK.colour, "dotted")
RATE_TICKS = [(1, "0"), (2, "0.5"), *((10**nines, "0." + "9" * nines) for nines in range(1, 13))]
GUARANTEED = Style("Guaranteed rates", marker="dashed")
MOST_RAYS = 24


def eigenvalues(analyses: Given[se.Analysis]) -> Plot:
    """Those of each iteration matrix. A grid of parameters traces how they move."""
    entries = [
        (style, exact(style, each).eigenvalues.ravel())
        for style, each in named("analyses", analyses, se.Analysis)
    ]
    reach = 1.15 * max(1, *(np.abs(z[np.isfinite(z)]).max(initial=0) for _, z in entries))
    across, up = Axis("real", "Real part", -reach, reach), Axis("imaginary", "Imaginary part", -reach, reach)
    canvas = Canvas(across, up, aspect=1)
    turn = np.linspace(0, 2 * np.pi, 241)
    canvas.line("Circle", MUTED, np.cos(turn), np.sin(turn), width=0.7)
    for style, z in entries:
        canvas.key(style, line=False)
        if len(z) <= MOST_RAYS:
            rays = np.outer(z, [0, 1, np.nan]).ravel()
            canvas.line("Rays", style, rays.real, rays.imag, width=0.4, alpha=0.6)
    for style, z in entries:
        canvas.marks(
            "Eigenvalues", style, z.real, z.imag, size=1 if len(z) <= MOST_RAYS else 0.55, radius=abs(z)
        )
    return canvas.done()


def exact(style: Style, analysis: se.Analysis) -> se.Analysis:
    if np.isnan(analysis.rho).all():
        raise se.NotExact(
            f"{style.label} is not linear and time-invariant, so it has no ρ, J or eigenvalues. "
            "Draw its runs with distances"
        )
    return analysis


def checked_target(target: Any, name: str = "target") -> float:
    if not (isinstance(target, Real) and 0 <= float(target) < 1):
        raise ValueError(f"{name} must be a rate from 0 to below 1, not {target!r}")
    return float(target)


def frontiers(
    results: Given[se.Frontier | se.Sweep | se.Analysis],
    *,
    target: float | None = None,
    certificate: bool = False,
    slowest: float | None = None,
) -> Plot:
    """Rate against J: a curve for a frontier or a sweep, and a mark for each point of an analysis.

    The rate's axis is logarithmic in 1/(1 − ρ), which `slowness` gives. `target` marks a rate on it.
    `certificate` adds the rates that SAPD's theory guarantees on the first result's game.
    The axis ends at the rate `slowest`, or by default beyond all the results.
    """
    entries = named("results", results, se.Frontier, se.Sweep, se.Analysis)
    traced = [result.landscape for _, result in entries if isinstance(result, se.Frontier)]
    per_gradient = any(each.per_gradient for each in traced)
    if per_gradient and (
        not all(each.per_gradient for each in traced) or any(isinstance(r, se.Sweep) for _, r in entries)
    ):
        raise ValueError("results mix rates per gradient with rates per iteration, which share no axis")
    points = [_points(style, result, per_gradient) for style, result in entries]
    marked = [slowness(checked_target(target))] if target is not None else []

    seen_rho, seen_J = np.hstack(
        [_in_view(result, *each) for (_, result), each in zip(entries, points, strict=True)]
    )
    right = decades(1, 0.99 * max([1000, *slowness(seen_rho), *marked]))[1]
    if slowest is not None:
        right = slowness(checked_target(slowest, "slowest"))
        seen_J = seen_J[seen_rho <= slowest]
    seen_J = seen_J[seen_J > 0]
    low, high = (seen_J.min() / 1.4, seen_J.max() * 2) if len(seen_J) else (0.1, 10)
    risky = any(each.objective for each in traced)
    across = f"Rate ρ{' per gradient' * per_gradient} (left is faster)"
    canvas = Canvas(
        Axis("slowness", across, 0.85, 1.15 * right, log=True, ticks=RATE_TICKS),
        Axis(
            "J",
            "Risk (lower is safer)" if risky else "J (lower is quieter)",
            low,
            max(high, 12 * low),
            log=True,
        ),
    )
    for (style, result), (rho, J) in zip(entries, points, strict=True):
        if len(rho):
            canvas.key(style, line=not isinstance(result, se.Analysis))
            _draw(canvas, style, result, rho, J)
        else:
            words = (
                result.verdict
                if isinstance(result, se.Analysis) and not np.ndim(result.rho)
                else "never converges"
            )
            canvas.key(replace(style, label=f"{style.label}: {words}"), line=False)
    if certificate:
        _draw_guarantee(canvas, problem_of(entries[0][1]), 1 - 1 / right)
    for x in marked:
        canvas.key(TARGET)
        canvas.line("Target", TARGET, [x, x], [canvas.y.low, canvas.y.high], width=0.7)
    return canvas.done()


def _draw_guarantee(canvas: Canvas, game: se.LinearProblem, slowest: float) -> None:
    if isinstance(plan := se.plan_for(game, se.SAPD), se.Plan) and plan.best_certified < 1:
        rate, _, J = se.finish(plan.certified_curve(slowest))
        canvas.key(GUARANTEED)
        canvas.line("Guaranteed", GUARANTEED, slowness(rate), J, rho=rate)


def tradeoff(designs: se.Tradeoff, *, now: se.Candidate | None = None) -> Plot:
    """The least long-run risk at each rate, and that setting's risk at the budget. `now` is one more."""
    require("designs", designs, se.Tradeoff)
    marked = [("Least risk", "star", designs.safest), ("Fast end", "diamond", designs.frontier[0])]
    ((style, _),) = named("designs", designs.safest, se.Candidate)
    dots = [(Style(label, style.colour, marker), each) for label, marker, each in marked]
    if now is not None:
        require("now", now, se.Candidate)
        dots += [(Style("Now", marker="circle"), now)] * now.converges
    rho, at_budget, long_run = np.transpose([(c.rho, c.at_budget, c.long_run) for c in designs.frontier])
    _, right = decades(1, max([1000, *(slowness(each.rho) for _, each in dots)]))
    _, high = decades(1e-30, max([*at_budget, *(each.at_budget for _, each in dots)]) or 1)
    low, _ = decades(max(designs.safest.at_budget / 2, high * 1e-9), high)
    canvas = Canvas(
        Axis("slowness", "Rate ρ (left is faster)", 0.85, 1.15 * right, log=True, ticks=RATE_TICKS),
        Axis("risk", "Risk (lower is safer)", low, high, log=True),
    )
    for group, look, risks in (
        ("Budget", Style(f"{style.label} at the budget", style.colour), at_budget),
        ("Settled", Style("In the long run", style.colour, "dashed"), long_run),
    ):
        canvas.key(look)
        canvas.line(group, look, slowness(rho), resting(risks, canvas.y), rho=rho)
    for look, each in dots:
        canvas.key(look, line=False)
        canvas.marks(
            "Setting", look, [slowness(each.rho)], [max(each.at_budget, low)], size=1.3, rho=[each.rho]
        )
    return canvas.done()


def _points(style: Style, result: Any, per_gradient: bool) -> tuple[Array, Array]:
    """The rate and the cost of each setting that converges."""
    if isinstance(result, se.Frontier):
        return result.rate, result.cost
    if isinstance(result, se.Analysis):
        exact(style, result)
    rho, J = np.ravel(result.rho_per_gradient if per_gradient else result.rho), np.ravel(result.J)
    return rho[np.isfinite(J)], J[np.isfinite(J)]


def _in_view(result: Any, rho: Array, J: Array) -> Array:
    """A sweep runs on to the tiniest stepsize and up to the edge, so only the way to its turn counts."""
    if not (isinstance(result, se.Sweep) and len(rho)):
        return np.array([rho, J])
    useful = (np.arange(len(rho)) <= rho.argmin()) & (slowness(rho) <= max(1000, 4 * slowness(rho.min())))
    return np.array([rho, J])[:, useful]


def _draw(canvas: Canvas, style: Style, result: Any, rho: Array, J: Array) -> None:
    x = slowness(rho)
    if isinstance(result, se.Analysis):
        canvas.marks("Setting", style, x, J, size=1.3 if len(x) == 1 else 0.55, rho=rho)
    elif isinstance(result, se.Frontier):
        canvas.line("Frontier", style, x, J, width=1.2, rho=rho)
        canvas.marks("Fastest", style, x[:1], J[:1], size=0.8, rho=rho[:1])
    else:
        turn, values = int(rho.argmin()), result.values[np.isfinite(result.J)]
        for group, part, width, alpha in (
            ("Sweep", slice(turn + 1), 1.2, 1),
            ("Hook", slice(turn, None), 0.6, 0.45),
        ):
            more: Any = {"rho": rho[part], "value": values[part]}
            canvas.line(group, style, x[part], J[part], width=width, alpha=alpha, **more)

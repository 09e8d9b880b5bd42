"""Parts of plots that several labs draw, as arrays."""

import numpy as np

from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span

from .results import ExactRun, Results

OFF_SCREEN = 30
"""Lines stop this many views away. Further out they only cost time, and cross the view as clutter."""


def within_reach(path: np.ndarray, reach: float) -> np.ndarray:
    """A path round 0, broken where it is far out of view. The first step out keeps its direction."""
    distance = np.hypot(*path.T)
    gone = ~(distance <= OFF_SCREEN * reach)
    if not gone.any():
        return path
    scale = np.minimum(1, OFF_SCREEN * reach / np.maximum(distance, reach))
    path = np.where(np.isfinite(path), path, np.nan) * scale[:, None]
    path[1:][gone[1:] & gone[:-1]] = np.nan
    return path


def arrows(points: np.ndarray, flow: np.ndarray, longest: float) -> Patch:
    """Arrows at complex points, as one broken line: a single stroke is the cheapest thing to draw."""
    strength = np.sqrt(np.abs(flow) / (np.abs(flow).max() or 1))
    shape = np.array([-0.5, 0.5, 0.2 + 0.17j, 0.5, 0.2 - 0.17j, np.nan])
    outline = (points[:, None] + (longest * strength * np.exp(1j * np.angle(flow)))[:, None] * shape).ravel()
    return columns(x=outline.real, y=outline.imag)


def frontier(results: Results, ghost: Results) -> Picture:
    dots = [entry for entry in results.values() if entry.converges]
    swept = [entry.sweep for entry in results.values() if entry.sweep and entry.sweep.fastest is not None]
    turns = [min(4 / (1 - sweep.rho.min()), 1e6) for sweep in swept]
    _, right = decades(1, max([1e4, *turns, *(2 / (1 - entry.analysis.rho) for entry in dots)]))
    sizes = [entry.analysis.J for entry in dots]
    low, high = decades(min([0.1, *sizes]), max([10, *sizes]))

    solid, dashed = [], []
    for entry in results.values():
        if entry.sweep and entry.sweep.fastest is not None:
            stable = np.isfinite(entry.sweep.J)
            x = np.minimum(1 / (1 - entry.sweep.rho[stable]), 10 * right)
            y = np.clip(entry.sweep.J[stable], low / 10, 10 * high)
            turn = int(entry.sweep.rho[stable].argmin())
            solid.append((entry.style, x[: turn + 1], y[: turn + 1]))
            dashed.append((entry.style, x[turn:], y[turn:]))

    def dot(entry: ExactRun) -> tuple:
        return entry.style, 1 / (1 - entry.analysis.rho), entry.analysis.J

    lost = [entry for entry in results.values() if entry.exact and not entry.converges]
    edge = [
        (entry.style, right**0.965, high * (low / high) ** (0.05 + 0.08 * i)) for i, entry in enumerate(lost)
    ]
    return {
        "x_range": span(1, right),
        **log_span("y", low, high),
        "curves": lines(solid),
        "hooks": lines(dashed),
        "ghost": marks(dot(entry) for entry in ghost.values() if entry.converges),
        "dots": marks([*map(dot, dots), *edge]),
        "labels": marks(edge, text=[entry.analysis.verdict for entry in lost]),
    }

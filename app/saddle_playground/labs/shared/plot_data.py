"""Parts of plots that several labs draw, as arrays."""

import numpy as np

from saddle_playground.framework.frame import Picture, decades, lines, log_span, marks, span

from .results import ExactRun, Results


def frontier(results: Results, ghost: Results) -> Picture:
    dots = [entry for entry in results.values() if entry.converges]
    swept = [entry.sweep for entry in results.values() if entry.sweep and entry.sweep.fastest is not None]
    turns = [min(4 / (1 - sweep.rho.min()), 1e6) for sweep in swept]
    _, right = decades(1, max([1e4, *turns, *(2 / (1 - entry.analysis.rho) for entry in dots)]))
    sizes = [entry.analysis.J for entry in dots]
    low, high = decades(min([0.1, *sizes]), max([10, *sizes]))

    solid, hooks = [], []
    for entry in results.values():
        if entry.sweep and entry.sweep.fastest is not None:
            stable = np.isfinite(entry.sweep.J)
            x = np.minimum(1 / (1 - entry.sweep.rho[stable]), 10 * right)
            y = np.clip(entry.sweep.J[stable], low / 10, 10 * high)
            turn = int(entry.sweep.rho[stable].argmin())
            solid.append((entry.style, x[: turn + 1], y[: turn + 1]))
            hooks.append((entry.style, x[turn:], y[turn:]))

    def dot(entry: ExactRun) -> tuple:
        return entry.style, 1 / (1 - entry.analysis.rho), entry.analysis.J

    lost = [entry for entry in results.values() if entry.has_rate and not entry.converges]
    edge = [
        (entry.style, right**0.965, high * (low / high) ** (0.07 + 0.1 * i)) for i, entry in enumerate(lost)
    ]
    return {
        "x_range": span(1, right),
        **log_span("y", low, high),
        "curves": lines(solid),
        "hooks": lines(hooks),
        "ghost": marks(dot(entry) for entry in ghost.values() if entry.converges),
        "dots": marks([*map(dot, dots), *edge]),
        "labels": marks(edge, text=[entry.analysis.verdict for entry in lost]),
    }

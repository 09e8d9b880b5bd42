"""ρ and J over the plane of a method's first two parameters. Coordinates are a landscape's positions."""

import math
from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator

import saddle_engine as se
from saddle_engine.core.arguments import Array
from saddle_engine.tuning.certificate import least_load
from saddle_engine.tuning.landscape import Work
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.frame import decades

from .searches import Plan

CHART_SECONDS = 1.0
FEWEST_COLUMNS, MOST_COLUMNS = 18, 144
STRIP = (0.0, 1.0)
"""The height of the map of a method with one parameter."""
Window = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Chart:
    window: Window
    x: Array
    y: Array
    rho: Array
    """A row for each y."""
    J: Array
    load: Array | None
    """SAPD is certified where this is at most 1."""

    def contour(self, values: Array, level: float) -> Array:
        """As one broken line. Clipping keeps an overflow next door from dragging the line aside."""
        tracer = contour_generator(
            self.x, self.y, np.fmin(values, 2 * level + 1), line_type="ChunkCombinedNan"
        )
        (found,), *_ = tracer.lines(level)
        return np.empty((2, 0)) if found is None else np.transpose(found)


def window_for(plan: Plan, frontier: se.Frontier, present: Array) -> Window:
    """The declared ranges, but whole decades of the stepsize, round the frontier and the present point."""
    landscape = plan.landscape
    across, up = [*map(tuple, landscape.ranges.tolist()), STRIP][:2]
    if "stepsize" in landscape.declared:
        path = [method.settings["stepsize"] for method in frontier.methods]
        usual = 1 / (landscape.game.smoothness or 1)
        largest = max(path, default=usual)
        now = math.exp(present[0])
        low, high = decades(min(min(largest, usual) / 30, now * 1.001), max(2.5 * largest, now / 1.001))
        across = math.log(low), math.log(high)
    return across, up


@remembered(32)
def charted(plan: Plan, window: Window, held: tuple[float, ...]) -> Work[Chart]:
    """`held` is the position of any further parameters."""
    yield
    landscape, (across, up) = plan.landscape, window
    flat = len(landscape.declared) == 1
    affordable = CHART_SECONDS / plan.seconds
    columns = int(np.clip(affordable if flat else math.sqrt(1.5 * affordable), FEWEST_COLUMNS, MOST_COLUMNS))
    x, y = np.linspace(*across, columns), np.linspace(*up, 2 if flat else 2 * columns // 3)
    axes = np.broadcast_arrays(x, *([] if flat else [y[:, None]]), *held)
    position = np.stack(axes, axis=-1)
    points = yield from landscape.measure(position)
    rho, J = (np.broadcast_to(values, (len(y), len(x))) for values in (points.rho, points.cost))
    load = None
    if landscape.kind is se.SAPD:
        method = se.SAPD(stepsize=np.exp(x), momentum=y[:, None])
        load = least_load(plan.game, method)
    return Chart(window, x, y, rho, J, load)

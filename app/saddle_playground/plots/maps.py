"""A colour for each cell of a grid: ρ and J over two parameters, and fates over starts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.palettes import Oranges256, Purples256
from contourpy import contour_generator

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.formatting import power_of_ten
from saddle_playground.framework.styles import Style
from saddle_playground.labs.frontier.figures import BANDS
from saddle_playground.labs.frontier.plot_data import EDGE
from saddle_playground.labs.games import plot_data as games
from saddle_playground.labs.shared.plane import View

from .axes import Axis
from .canvas import Canvas, Plot
from .ground import draw_equilibria
from .naming import named, require
from .rates import TARGET, checked_target, exact

STABLE = Style("Edge of convergence", "#566070")
GRID_EXAMPLE = "se.SAPD(stepsize=np.geomspace(0.01, 2, 96), momentum=np.linspace(0, 1, 96)[:, None])"


def rate_map(
    grid: se.Analysis,
    *,
    frontier: se.Frontier | None = None,
    target: float | None = None,
    mark: se.Method | None = None,
) -> Plot:
    """ρ over a grid of two parameters, blank where the method does not converge.

    A `frontier` is drawn as the path of its parameters, and `target` as the contour of that rate.
    `mark` is one setting of the method. With a frontier per gradient, so is ρ.
    """
    palette = [Purples256[band] for band in BANDS]
    return _map(grid, frontier, target, mark, "Rate ρ", palette, lambda rho, _: -np.log10(1 - rho), _nines)


def robustness_map(
    grid: se.Analysis,
    *,
    frontier: se.Frontier | None = None,
    target: float | None = None,
    mark: se.Method | None = None,
) -> Plot:
    """J over a grid of two parameters. The arguments are those of `rate_map`."""
    palette = [Oranges256[band] for band in reversed(BANDS)]
    return _map(
        grid, frontier, target, mark, "J", palette, lambda _, J: np.log10(J.clip(1e-30)), power_of_ten
    )


def _nines(count: int) -> str:
    return "0." + "9" * count if count else "0"


def _map(
    grid: se.Analysis,
    frontier: se.Frontier | None,
    target: float | None,
    mark: se.Method | None,
    title: str,
    palette: Sequence[str],
    in_decades: Callable[[Array, Array], Array],
    tick: Callable[[int], str],
) -> Plot:
    require("grid", grid, se.Analysis)
    ((style, _),) = named("grid", grid, se.Analysis)
    (across, x), (up, y), upright = _axes(exact(style, grid).method)
    per_gradient = isinstance(frontier, se.Frontier) and frontier.landscape.per_gradient
    rho, J = upright(grid.rho_per_gradient if per_gradient else grid.rho), upright(grid.J)
    shade = in_decades(*np.where(np.isfinite(J), [rho, J], np.nan))
    # The last few cells before the edge would take the whole scale, so they saturate.
    known = shade[np.isfinite(shade)]
    low = math.floor(known.min()) if known.size else 0
    high = max(math.ceil(np.quantile(known, 0.95)) if known.size else 0, low + 1)

    canvas = Canvas(across, up, aspect=1.15, grid=False)
    ticks = [(power, tick(power)) for power in range(low, high + 1, 1 + (high - low) // 8)]
    if known.size:
        canvas.cells(x, y, {"shade": shade, "rho": rho, "J": J}, palette, (low, high), (title, ticks))
    else:
        canvas.words([np.median(x)], [np.median(y)], [f"{style.label} converges nowhere here"])
    levels = {STABLE: EDGE} | ({} if target is None else {TARGET: checked_target(target)})
    for look, level in levels.items():
        # Clipping keeps an overflow next door from dragging the line aside.
        tracer = contour_generator(x, y, np.fmin(rho, 2 * level + 1), line_type="ChunkCombinedNan")
        if (line := tracer.lines(level)[0][0]) is not None:
            canvas.key(look)
            canvas.line(look.label.split()[0], look, *np.transpose(line), width=0.8)
    if frontier is not None:
        require("frontier", frontier, se.Frontier)
        if not isinstance(grid.method.unwrapped, frontier.landscape.kind):
            raise ValueError(f"frontier is of {frontier.landscape.kind.name}, but grid is of {style.label}")
        if missing := {across.name, up.name} - set(frontier.landscape.declared):
            raise ValueError(f"frontier does not tune {missing.pop()}, so it has no path on this map")
        path = ([each.settings[axis.name] for each in frontier.methods] for axis in (across, up))
        canvas.key(look := Style(f"Frontier of {style.label}", style.colour))
        canvas.line("Frontier", look, *path, width=1.4, rho=frontier.rate)
    if mark is not None:
        if not isinstance(mark, type(grid.method)):
            raise TypeError(f"mark must be one setting of {style.label}, not {mark!r}")
        canvas.marks("Setting", style, *([mark.settings[axis.name]] for axis in (across, up)), size=1.3)
    return canvas.done()


def _axes(method: se.Method) -> tuple[tuple[Axis, Array], tuple[Axis, Array], Callable[[Array], Array]]:
    """The first parameter that varies goes across. The function gives a grid a row for each y."""
    shape = method.grid_shape
    grids = {
        name: np.broadcast_to(each, shape) for name, each in method.settings.items() if np.size(each) > 1
    }
    along = {
        name: [a for a in range(len(shape)) if np.diff(each, axis=a).any()] for name, each in grids.items()
    }
    along = {name: axes for name, axes in along.items() if axes}
    if len(shape) != 2 or sorted(along.values()) != [[0], [1]]:
        raise ValueError(f"grid must vary two parameters, one along each axis, as {GRID_EXAMPLE} does")
    found, orders = [], []
    for name, (axis,) in along.items():
        values, order = np.unique(grids[name].take(0, axis=1 - axis), return_index=True)
        declared = method.unwrapped.declarations()[name]
        label = f"{name.replace('_', ' ').capitalize()} {declared.symbol}".strip()
        log = _is_geometric(values)
        low, high = _outer_edges(values, log)
        found.append((Axis(name, label, low, high, log), values))
        orders.append(order)
    turned = next(iter(along.values())) == [0]
    return found[0], found[1], lambda values: (values.T if turned else values)[np.ix_(*orders[::-1])]


def _outer_edges(centres: Array, log: bool = False) -> Array:
    """Of the first and the last cell."""
    ends, inner = centres[[0, -1]], centres[[1, -2]]
    return ends * np.sqrt(ends / inner) if log else ends + (ends - inner) / 2


def _is_geometric(values: Array) -> bool:
    """Whether they are spaced more evenly on a log scale."""

    def unevenness(places: Any) -> float:
        return float(np.diff(places).std() / np.diff(places).mean())

    return bool(values[0] > 0) and unevenness(np.log(values)) < unevenness(values)


def basins(found: se.Basins) -> Plot:
    """Where a method ends from each start. `basins(found) * paths(runs, ground=False)` adds runs."""
    require("found", found, se.Basins)
    if len(found.x) < 2:
        raise ValueError("found must have a size of at least 2 to be drawn")
    picture, styles = games.basins(found, View(0, 0, 1))
    across, up = (
        Axis(name, label, *_outer_edges(at))
        for name, label, at in (("x", "x (minimises)", found.x), ("y", "y (maximises)", found.y))
    )
    canvas = Canvas(across, up, aspect=1, grid=False)
    fates, limits = picture["basins"]["data"]["image"][0], (-0.5, len(games.BASIN_COLOURS) - 0.5)
    canvas.cells(
        found.x, found.y, {"fate": fates, "verdict": found.verdict.astype(str)}, games.BASIN_COLOURS, limits
    )
    for style in styles:
        canvas.key(style, line=False)
    draw_equilibria(canvas, found.equilibria)
    return canvas.done()

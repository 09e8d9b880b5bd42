"""What the frontier plot and the two maps show, as arrays."""

import math
from typing import Any

import numpy as np
from contourpy import contour_generator

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.formatting import power_of_ten
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span

from .results import CERTIFIED, STRIP, Results

EDGE = 1 + 1e-9
"""Just past marginal, so that a marginal region is not all edge."""
DECADE = math.log(10)


def slowness(rate: Any) -> Any:
    """Where a rate lies on the frontier's axis."""
    return 1 / (1 - rate)


def frontier(results: Results) -> Picture:
    state = results.state
    points = [
        (row, point) for row in results.listed if (point := results.shown_setting(row)) and point.converges
    ]
    dots = [
        (row.style, slowness(point.rho), point.J) for row, point in points if row is not results.certified
    ]
    handle = [dot for dot in dots if dot[0] is results.chosen.style]
    price = []
    if results.certified and (point := results.certified.setting) and point.converges:
        ends = slowness(np.array([point.rho, results.guaranteed]))
        price.append((CERTIFIED, ends, [point.J] * 2))
        dots.append((CERTIFIED, ends[1], point.J))
    targeted = state.designs or state.certificate
    picture = {
        "dots": marks(dots),
        "handle": marks(handle),
        "price": lines(price),
        "delivered": marks((style, x[0], y[0]) for style, x, y in price),
        "target": columns(x=[slowness(state.rate)] * targeted),
        "x_axis": {"axis_label": f"Rate ρ{' per gradient' * state.per_gradient} (left is faster)"},
    }
    if any(row.frontier for row in results.rows.values()) or not any(
        row.plan for row in results.rows.values()
    ):
        picture |= _curves(results, dots)
    return picture


def _curves(results: Results, dots: list[tuple]) -> Picture:
    curves = []
    for row in results.rows.values():
        if row.frontier and row.frontier.methods:
            # A frontier that has stopped falling stays level.
            rate = np.append(row.frontier.rate, max(row.frontier.rate[-1], results.slowest))
            curves.append((row.style, slowness(rate), np.append(row.frontier.cost, row.frontier.cost[-1])))
    guaranteed = []
    if results.certified_curve is not None:
        rate, _, J = results.certified_curve
        guaranteed.append((CERTIFIED, slowness(rate), np.where(np.isfinite(J), J, np.nan)))

    wanted = [slowness(results.state.rate), 5 * min((x[0] for _, x, _ in curves), default=1)]
    _, right = decades(1, 1.5 * max(50, *wanted, *(x for _, x, _ in dots)))
    sizes = [J for _, _, J in dots]
    for _, x, J in curves + guaranteed:
        if x[0] <= right:
            sizes += [J[0], np.exp(np.interp(np.log(right), np.log(x), np.log(J)))]
    return {
        "x_range": span(1, right),
        **log_span("y", *_half_decades(np.array(sizes or [1.0]))),
        "curves": lines(curves),
        "guaranteed": lines(guaranteed),
    }


def _half_decades(values: Array) -> tuple[float, float]:
    """A range with some room round the values, and at least one tick."""
    powers = np.log10(np.clip(values[np.isfinite(values)], 1e-30, 1e30))
    low, high = math.floor(2 * powers.min() - 0.1), math.ceil(2 * powers.max() + 0.1)
    return 10 ** (low / 2), 10 ** (max(high, low + 2) / 2)


def maps(results: Results) -> dict[str, Picture]:
    """The two share everything but their colours."""
    if not (results.has_map and results.chosen.plan):
        return dict.fromkeys(("rates", "robustness"), _nothing())
    landscape, style, grid = results.chosen.plan.landscape, results.chosen.style, results.map
    present = results.present()
    place = [] if present is None else [(style, *_on_map(landscape.position(present)))]
    shared = {"marker": marks(place), "handle": marks(place)}
    if not (grid and results.chosen.frontier):
        return dict.fromkeys(("rates", "robustness"), shared)

    path = np.array([_on_map(landscape.position(method)) for method in results.chosen.frontier.methods])
    state, nowhere = results.state, np.empty((2, 0))
    region = _contour(grid, grid.load, 1) if state.certificate and grid.load is not None else nowhere
    shared |= _axes(landscape, grid) | {
        "edge": _line(_contour(grid, grid.rho, EDGE)),
        "target": _line(_contour(grid, grid.rho, state.rate) if state.designs else nowhere),
        "certified": _line(region),
        "path": lines([(style, *path.T)] if len(path) else []),
    }
    converges = np.isfinite(grid.J)
    nines = -np.log10(1 - np.where(converges, grid.rho, np.nan))
    sizes = np.log10(np.where(converges, np.maximum(grid.J, 1e-30), np.nan))
    return {"rates": shared | _colours(grid, nines), "robustness": shared | _colours(grid, sizes)}


def _contour(grid: se.ParameterMap, values: Array, level: float) -> Array:
    """As one broken line. Clipping keeps an overflow next door from dragging the line aside."""
    tracer = contour_generator(grid.x, grid.y, np.fmin(values, 2 * level + 1), line_type="ChunkCombinedNan")
    (found,), *_ = tracer.lines(level)
    return np.empty((2, 0)) if found is None else np.transpose(found)


def _on_map(position: Array) -> tuple[float, float]:
    return position[0], position[1] if len(position) > 1 else sum(STRIP) / 2


def _line(points: Array) -> Patch:
    return columns(x=points[0], y=points[1])


def _colours(grid: se.ParameterMap, values: Array) -> Picture:
    """Whole decades. The last few cells before the edge would take the whole scale, so they saturate."""
    known = values[np.isfinite(values)]
    least, most = (known.min(), np.quantile(known, 0.95)) if known.size else (0, 1)
    low = math.floor(least)
    # Each value is at the centre of its cell.
    width, height = grid.x[1] - grid.x[0], grid.y[1] - grid.y[0]
    place = {"x": grid.x[0] - width / 2, "y": grid.y[0] - height / 2}
    size = {"dw": width * len(grid.x), "dh": height * len(grid.y)}
    return {
        "map": columns(image=[values], **{name: [value] for name, value in (place | size).items()}),
        "map.colours": {"low": low, "high": max(math.ceil(most), low + 1)},
    }


def _axes(landscape: se.Landscape, grid: se.ParameterMap) -> Picture:
    picture: Picture = {}
    parameters = list(zip(landscape.declared.items(), landscape.logarithmic, strict=True))
    for index, (letter, (low, high)) in enumerate(zip("xy", grid.window, strict=True)):
        label, ticks = "", {}
        if index < len(parameters):
            (name, declared), log = parameters[index]
            label, ticks = f"{name.replace('_', ' ').capitalize()} {declared.symbol}", _ticks(low, high, log)
        # The room above and below keeps a frontier that runs along the border in sight.
        room = (high - low) * 0.04 * (letter == "y" and bool(label))
        picture |= _axis(letter, low - room, high + room, label.strip(), ticks)
    return picture


def _ticks(low: float, high: float, log: bool) -> dict[float, str]:
    if not log:
        return {value: f"{value:.3g}" for value in (low, (low + high) / 2, high)}
    powers = range(math.ceil(low / DECADE - 1e-9), math.floor(high / DECADE + 1e-9) + 1)
    if len(powers) < 2:
        return {value: f"{math.exp(value):.3g}" for value in (low, high)}
    return {
        min(max(power * DECADE, low), high): power_of_ten(power) for power in powers[:: 1 + len(powers) // 5]
    }


def _axis(letter: str, low: float, high: float, label: str, ticks: dict[float, str]) -> Picture:
    return {
        f"{letter}_range": span(low, high),
        f"{letter}_ticks": {"ticks": list(ticks)},
        f"{letter}_axis": {"axis_label": label, "major_label_overrides": list(ticks.items())},
    }


def _nothing() -> Picture:
    return {
        **_axis("x", 0, 1, "", {}),
        **_axis("y", 0, 1, "", {}),
        **dict.fromkeys(("edge", "target", "certified"), columns(x=[], y=[])),
        **dict.fromkeys(("marker", "handle"), marks([])),
        "path": lines([]),
        "map": columns(image=[], x=[], y=[], dw=[], dh=[]),
    }

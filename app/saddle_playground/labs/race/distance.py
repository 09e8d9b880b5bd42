"""What the race's plot of distances shows, as arrays."""

import math
from dataclasses import dataclass

import numpy as np

from saddle_engine import Array
from saddle_playground.framework.frame import Picture, columns, decades, lines, log_span, span
from saddle_playground.framework.styles import Style

from .plot_data import trails
from .results import Racer, Results
from .state import RaceState

GUIDE = Style("Guide")
SLOPES = {"1/√k": -0.5, "1/k": -1.0}


@dataclass(frozen=True)
class Axes:
    """A figure cannot change its scale, so on a log axis of iterations x is their logarithm."""

    state: RaceState
    end: float
    low: float
    high: float

    def cost(self, entry: Racer) -> Array:
        return _cost(self.state, entry)

    def x(self, cost: Array | list[float]) -> Array:
        return np.log10(np.maximum(cost, 0.5)) if self.state.log_axis else np.asarray(cost)

    def curve(self, entry: Racer, values: Array) -> tuple:
        # An exact 0 has no place on a log axis, so it rests on the bottom edge.
        bottom = self.low / 10 if values.any() else self.low
        return entry.style, self.x(self.cost(entry)), np.clip(values, bottom, 10 * self.high)

    def picture(self) -> Picture:
        right = max(float(self.x([self.end])[0]), 1)
        if self.state.log_axis:
            ticks = {power: f"{10**power:,}" for power in range(int(right) + 1)}
        else:
            unit = 10 ** max(math.floor(math.log10(right / 4)), 0)
            stride = next(unit * size for size in (1, 2, 5, 10) if 4 * unit * size > right)
            ticks = {cost: f"{cost:,}" for cost in range(0, int(right) + 1, stride)}
        name = "Gradients used" if self.state.per_gradient else "Iteration"
        return {
            "x_range": span(0, 1.025 * right),
            "x_ticks": {"ticks": list(ticks)},
            "x_axis": {"axis_label": name, "major_label_overrides": list(ticks.items())},
            **log_span("y", self.low, self.high),
        }


def distance(state: RaceState, results: Results, ghost: Results) -> Picture:
    axes, racers = _axes(state, results), results.values()
    floors = [entry for entry in racers if 0 < entry.steady_floor < math.inf]
    words = "floors σJ at a constant η" if state.schedule == "decay" else "floors σJ"
    above = [2.2 * max(entry.steady_floor for entry in floors)] if floors else []
    exact = [entry for entry in racers if entry.varies or (state.expected and entry.has_rate)]
    return {
        **axes.picture(),
        **_guides(axes, results),
        "ghost": lines(axes.curve(entry, entry.run.distance[0]) for entry in ghost.values()),
        "floors": lines(_floor(axes, entry) for entry in floors),
        "labels": columns(x=axes.x([axes.end] * len(above)), y=above, text=[words] * len(above)),
        "iterates": lines(axes.curve(entry, entry.iterate.distance[0]) for entry in racers if entry.iterate),
        "paths": trails(results, lines(axes.curve(entry, entry.run.distance[0]) for entry in racers)),
        "expected": lines(axes.curve(entry, entry.run.expected_distance) for entry in exact),
    }


def _cost(state: RaceState, entry: Racer) -> Array:
    return entry.run.gradients if state.per_gradient else np.arange(entry.run.steps + 1.0)


def _axes(state: RaceState, results: Results) -> Axes:
    racers, start = results.values(), math.hypot(state.x0, state.y0) or state.noise or 1
    levels = [start, *(entry.steady_floor for entry in racers if 0 < entry.steady_floor < math.inf)]
    ends = [max(entry.at_end / 2, 1e-9 * start) for entry in racers if entry.varies]
    sinking = not state.noise and any(
        entry.converges or not (entry.has_rate or entry.varies) for entry in racers
    )
    lowest = min([start * 1e-6 if sinking else min(levels) / 4, *ends, 0.001])
    end = (
        max(_cost(state, entry)[-1] * state.steps / (entry.run.steps or 1) for entry in racers) or state.steps
    )
    return Axes(state, end, *decades(lowest, max(10, 3 * max(levels))))


def _floor(axes: Axes, entry: Racer) -> tuple:
    """Flat, or a stair for each stage."""
    if not entry.stages:
        return entry.style, axes.x([0, axes.end]), [entry.steady_floor] * 2
    edges = [edge for stage in entry.stages for edge in (stage.first, stage.last)]
    floors = np.minimum([stage.floor for stage in entry.stages], 10 * axes.high)
    return entry.style, axes.x(axes.cost(entry)[edges]), np.repeat(floors, 2)


def _guides(axes: Axes, results: Results) -> Picture:
    """The slopes fan out from the empty corner. The limit needs an axis that counts gradients."""
    segments, labels = [], []
    if axes.state.log_axis:
        width = 0.25 * math.log10(max(axes.end, 10))
        left, top = 0.15 * width, 2 * axes.low * 10**width
        for name, slope in SLOPES.items():
            segments.append((GUIDE, [left, left + width], [top, top * 10 ** (slope * width)]))
            labels.append((left + width, top * 10 ** (slope * width), name))
    limits = []
    unit = axes.state.log_axis and next(iter(results.values())).limit_after(1)
    if unit and all(_counts_gradients(axes, entry) for entry in results.values()):
        used = np.array([1, axes.end])
        limits = [(GUIDE, axes.x(used), np.clip(unit / np.sqrt(used), 1e-36, 1e36))]
        labels.append((0, unit / 3, "limit"))
    x, y, text = zip(*labels, strict=True) if labels else ((), (), ())
    return {
        "slopes": lines(segments),
        "limit": lines(limits),
        "guides": columns(x=list(x), y=list(y), text=list(text)),
    }


def _counts_gradients(axes: Axes, entry: Racer) -> bool:
    return bool(entry.run.gradients[-1] <= axes.cost(entry)[-1])

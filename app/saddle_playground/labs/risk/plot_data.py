"""What each of the Risk lab's plots shows, as arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.formatting import power_of_ten
from saddle_playground.framework.frame import Patch, Picture, columns, decades, lines, log_span, marks, span
from saddle_playground.framework.styles import Style

from .results import Results, Sample, fan_steps
from .state import RiskState
from .table import EXACT, design_styles, percentage, risk_name

BANDS = ((0.01, 0.99), (0.05, 0.95), (0.25, 0.75))
BINS = 50
TAIL_POINTS = 200
NO_CURVE = (np.empty(0),) * 3
FASTEST_SHOWN = 0.8
"""A little left of ρ = 0, so that a marker there is whole."""
ROUND_NUMBERS = np.array([1, 1.5, 2, 3, 4, 5, 6, 8, 10])


@dataclass(frozen=True)
class Axis:
    """A linear axis of distances, in a unit that keeps its ticks short and within float32."""

    low: float
    high: float

    @classmethod
    def round(cls, least: float, most: float, *, margin: float = 0) -> "Axis":
        """It starts at 0 unless the distances crowd far from there. A margin leaves room for labels."""
        most = max(most, 1e-150) if 0 < most < math.inf else 1.0
        crowded = most / 2 < least < most
        most += margin * (most - least if crowded else most)
        if not crowded:
            return cls(0, _round_up(most))
        stride = _round_up(max(most - least, most / 500) / 4)
        return cls(stride * math.floor(least / stride - 0.01), stride * math.ceil(most / stride + 0.01))

    @property
    def power(self) -> int:
        return 0 if 0.01 <= self.high < 1e4 else math.floor(math.log10(self.high))

    def place(self, distances: Array | list[float]) -> Array:
        """What is far out of view waits a little outside it."""
        return np.minimum(distances, 10 * self.high) / 10.0**self.power

    def picture(self) -> Picture:
        unit = f" (× {power_of_ten(self.power)})" if self.power else ""
        ends = self.place([self.low, self.high])
        return {"x_range": span(*ends), "x_axis": {"axis_label": f"Distance to the saddle{unit}"}}


def _round_up(value: float) -> float:
    numbers = ROUND_NUMBERS * 10.0 ** math.floor(math.log10(value))
    return float(numbers[min(np.searchsorted(numbers, value), len(numbers) - 1)])


def _drawable(distances: Array) -> Array:
    return np.clip(distances, 1e-30, 1e30)


def fan(state: RiskState, results: Results) -> Picture:
    sample, steps = results.samples[state.distribution], fan_steps(state.horizon)
    style, quantile = sample.style, sample.ensemble.quantile
    median, measured = quantile(0.5, steps), quantile(state.level, steps)
    positive = median[(median > 0) & np.isfinite(median)]
    least, first = (min(positive), positive[0]) if len(positive) else (1.0, 1.0)
    _, high = decades(1e-30, 1.5 * min(max(measured.max(), first), 1e6 * first))
    low, _ = decades(max(least / 4, high * 1e-9), high)

    def placed(values: Array) -> Array:
        return np.clip(values, low / 10 if values.any() else low, 10 * high)

    def curve(values: Array) -> Patch:
        return lines([] if np.isnan(values).any() else [(style, steps, placed(values))])

    outlines = [placed(np.append(quantile(a, steps), quantile(b, steps)[::-1])) for a, b in BANDS]
    risk, k = results.exact.risk, state.chosen_step
    ring = risk.quantile if not (state.stationary or math.isnan(risk.quantile)) else sample.risk.quantile
    ring = min(max(ring, low), high)
    return {
        "x_range": span(0, 1.025 * state.horizon),
        **log_span("y", low, high),
        "bands": lines((style, np.append(steps, steps[::-1]), outline) for outline in outlines),
        "median": curve(median),
        "measured": curve(measured),
        **exact_curves(state, style, results.fan, placed),
        "cursor": lines([(EXACT, [k, k], [low, high])]),
        "handle": columns(x=[k], y=[ring]),
    }


def exact_curves(
    state: RiskState, style: Style, curves: Array | None, placed: Callable[[Array], Array] = _drawable
) -> Picture:
    """The part of the fan that needs no runs."""
    steps, picture = fan_steps(state.horizon), dict.fromkeys(("exact", "subgaussian", "markov"), lines([]))
    shown = () if curves is None else curves[: 1 if state.view == "design" else None]
    for name, values in zip(picture, shown, strict=False):
        if not np.isnan(values).any():
            picture[name] = lines([(style, steps, placed(values))])
    return picture


def histogram(state: RiskState, results: Results) -> Picture:
    sample, risk = results.samples[state.distribution], results.exact.risk
    source = risk if math.isfinite(risk.quantile) else sample.risk
    figures = {percentage(state.level): source.quantile, "CVaR": source.cvar}
    if source is risk and state.columns:
        figures["EVaR"] = risk.evar
    figures = {label: value for label, value in figures.items() if math.isfinite(value)}
    least, most = np.quantile(sample.distances, [0.001, 0.995], method="inverted_cdf")
    axis = Axis.round(min([least, *figures.values()]), max([most, *figures.values()]), margin=0.12)
    counts, edges = np.histogram(np.minimum(sample.distances, 2 * axis.high), BINS, (axis.low, axis.high))
    shares, width = 100 * counts / len(sample.distances), edges[1] - edges[0]
    top = min(_round_up(1.12 * shares.max() or 1), 100)
    distances, density, _ = risk.law.curve() if state.distribution == "gaussian" else NO_CURVE
    exact = EXACT, axis.place(distances), np.minimum(100 * width * density, 10 * top)
    x, heights = axis.place(list(figures.values())), top * np.array([0.6, 0.44, 0.28])[: len(figures)]
    left, right = axis.place(edges[:-1]), axis.place(edges[1:])
    return {
        **axis.picture(),
        "y_range": span(0, top),
        "bars": columns(left=left, right=right, top=shares, colour=[sample.style.colour] * BINS),
        "exact": lines([exact] if len(distances) else []),
        "posts": lines((EXACT, [at, at], [0, height]) for at, height in zip(x, heights, strict=True)),
        "labels": columns(x=x, y=heights, text=list(figures)),
    }


def tail(state: RiskState, results: Results) -> Picture:
    risk, samples = results.exact.risk, results.samples
    runs, chance = len(samples[state.distribution].distances), 1 - state.level
    lowest, _ = decades(min(1 / runs, chance / 2) * 1.001, 1)
    subgaussian = set(samples) != {"heavy"}
    reaches = [each.distances[-1 - runs // 4000] for each in samples.values()] + [risk.quantile]
    reaches.append(results.exact.under("sign").bound if subgaussian else 0)
    least = min(each.distances[0] for each in samples.values())
    axis = Axis.round(least, max((each for each in reaches if math.isfinite(each)), default=0))
    chances = np.geomspace(0.999, lowest, 60)

    def bound(holds: bool, distances: Array) -> Patch:
        return lines([(EXACT, axis.place(distances), chances)] if holds and math.isfinite(risk.rms) else [])

    distances, _, exact = risk.law.curve() if "gaussian" in samples else NO_CURVE
    left, right = axis.place([axis.low, axis.high])
    return {
        **axis.picture(),
        **log_span("y", lowest, 1),
        "measured": lines(_survival(each, axis) for each in samples.values()),
        "exact": lines([(EXACT, axis.place(distances), exact)] if len(distances) else []),
        "subgaussian": bound(subgaussian, risk.law.subgaussian_bound(1 - chances)),
        "markov": bound(True, risk.law.markov_bound(1 - chances)),
        "cursor": lines([(EXACT, [left, right], [chance, chance])]),
        "labels": columns(x=[left], y=[chance], text=[f"p = {percentage(state.level)}"]),
    }


def _survival(sample: Sample, axis: Axis) -> tuple:
    runs = len(sample.distances)
    ranks = np.unique(np.append(np.geomspace(1, runs, TAIL_POINTS), np.linspace(1, runs, 20)).astype(int))
    return sample.style, axis.place(sample.distances[-ranks]), ranks / runs


def tradeoff(state: RiskState, results: Results) -> Picture:
    designs, style = results.designs, results.exact.style
    if not isinstance(designs, se.Tradeoff):
        empty = {"long_run": lines([]), "at_budget": lines([]), "dots": marks([])}
        return {"x_range": span(FASTEST_SHOWN, 1000), **_risk_axis(state, 0.1, 10), **empty}
    named = zip(design_styles(results.exact), (results.now, designs.safest, designs.frontier[0]), strict=True)
    chosen = [(look, each) for look, each in named if each and math.isfinite(each.long_run)]
    rho, at_budget, long_run = np.array(
        [(each.rho, each.at_budget, each.long_run) for each in designs.frontier]
    ).T
    _, right = decades(1, max([1000, *(1 / (1 - each.rho) for _, each in chosen)]))
    _, high = decades(1e-30, at_budget.max())
    low, _ = decades(max(designs.safest.at_budget / 2, high * 1e-9), high)

    def curve(risks: Array) -> Patch:
        return lines([(style, 1 / (1 - rho), np.clip(risks, low / 10, 10 * high))])

    return {
        "x_range": span(FASTEST_SHOWN, right),
        **_risk_axis(state, low, high),
        "long_run": curve(long_run),
        "at_budget": curve(at_budget),
        "dots": marks(
            (look, 1 / (1 - each.rho), min(max(each.at_budget, low), high)) for look, each in chosen
        ),
    }


def _risk_axis(state: RiskState, low: float, high: float) -> Picture:
    picture = log_span("y", low, high)
    picture["y_axis"]["axis_label"] = f"{risk_name(state)} (lower is safer)"
    return picture

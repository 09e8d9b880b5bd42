"""A frame is all that a state looks like: arrays for the plots, and text for the rest."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

import saddle_engine as se

from .formatting import power_of_ten
from .styles import Style

Patch = dict[str, Any]
"""New values for the properties of one Bokeh model."""
Picture = dict[str, Patch]
"""Patches for one figure, by the names of its models."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Mapping[str, str]
    """Each heading after the first, with the help that shows on hover."""
    rows: Sequence[tuple[Style, Sequence[str]]]
    first_heading: str = "Method"
    note: str = ""
    extra: Collection[str] = ()
    """The columns that are a click away."""
    key: Mapping[str, str] = field(default_factory=dict)
    """The columns that stay in view on a phone and go into saved pictures, each with a short name."""


@dataclass(frozen=True)
class Offer:
    """A button after the caption."""

    label: str
    values: Mapping[str, object]


R = TypeVar("R", covariant=True)


@dataclass(frozen=True, kw_only=True)
class Frame(Generic[R]):
    """Whatever plot, table or caption a frame leaves out stays as it is on the page."""

    plots: Mapping[str, Picture] = field(default_factory=dict)
    hints: Mapping[str, str] = field(default_factory=dict)
    """Replaces the hint beside a plot's title."""
    readouts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Lines of text beside a plot."""
    legend: Sequence[Style] | None = None
    tables: Sequence[Table] | None = None
    decided: Mapping[str, object] = field(default_factory=dict)
    """What dimmed controls show: the value that the lab worked out, or a word if there is no single one."""
    caption: str | None = None
    """Shown unless the preset's own caption holds."""
    offer: Offer | None = None
    results: R | None = None
    """What a preset's `holds` reads. Give it along with the caption."""
    steps: int | None = None
    """The length of the playback; 0 for none."""
    progress: se.Progress | None = None
    """Set on every frame but the last. Work resumes in the background, unless a newer request comes."""
    stale: Sequence[str] = ()
    """Plots, "table" or "caption" that still show the previous state. They are dimmed."""


def columns(**data: Any) -> Patch:
    """Data for a source. During playback, a row with an `at` column shows from that step, up to `until`."""
    return {"data": data}


def span(start: float, end: float) -> Patch:
    """A range. Changing one costs a layout, so move it in coarse steps such as `decades`."""
    return {"start": float(start), "end": float(end)}


def decades(least: float, most: float) -> tuple[float, float]:
    """The powers of ten that enclose two positive numbers, within what float32 can draw."""
    low = math.floor(math.log10(min(max(least, 1e-30), 1e29)))
    high = math.ceil(math.log10(min(max(most, 1e-29), 1e30)))
    return float(f"1e{low}"), float(f"1e{max(high, low + 1)}")


def log_span(letter: str, low: float, high: float) -> Picture:
    """The range of the log axis "x" or "y", with plainly written ticks on a few of its decades."""
    first, last = math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)
    stride = 1 + (last - first) // 7
    ticks = {
        float(f"1e{power}"): power_of_ten(power) for power in range(first, last + 1) if not power % stride
    }
    if len(ticks) < 3:  # too few to read a value by
        between = (float(f"{digit}e{power}") for power in range(first - 1, last + 1) for digit in (2, 5))
        ticks |= {tick: f"{tick:g}" for tick in between if low <= tick <= high}
    return {
        f"{letter}_range": span(low, high),
        f"{letter}_ticks": {"ticks": sorted(ticks)},
        f"{letter}_axis": {"major_label_overrides": list(ticks.items())},
    }


def lines(series: Iterable[tuple], **more: Any) -> Patch:
    """(style, x, y) for `figures.draw_lines` and `draw_trails`.

    Trails that skip steps, or have unequal ones, give the step of each point in a column `ks`.
    """
    styles, xs, ys = _unzipped(series)
    return columns(xs=[np.asarray(x) for x in xs], ys=[np.asarray(y) for y in ys], **_looks(styles), **more)


def marks(points: Iterable[tuple[Style, float, float]], **more: Any) -> Patch:
    """For `figures.draw_marks` and, with a `text` column, `draw_labels`."""
    styles, x, y = _unzipped(points)
    return columns(x=np.array(x, float), y=np.array(y, float), **_looks(styles), **more)


def _unzipped(triples: Iterable[tuple[Any, Any, Any]]) -> Any:
    return tuple(zip(*triples, strict=True)) or ((), (), ())


def _looks(styles: Sequence[Style]) -> dict[str, list[str]]:
    return {"colour": [style.colour for style in styles], "marker": [style.marker for style in styles]}

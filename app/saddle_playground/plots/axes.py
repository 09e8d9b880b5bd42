"""A plot's axes, and the frame and legend round them under each backend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import holoviews as hv

from saddle_playground.framework.figures import THEMES

THEME = THEMES["light"]
HEIGHT = 300
"""Of the frame on the screen, in pixels."""
SIZE = 85
"""Of a square figure on paper, as a percentage of HoloViews' four inches. It fits one column of two."""
LEGEND_LETTERS = 46
"""So many fit across a square figure."""


@dataclass(frozen=True)
class Axis:
    name: str
    """Of its column in the elements' data."""
    label: str
    low: float
    high: float
    log: bool = False
    ticks: Sequence[tuple[float, str]] | None = None
    """With none at all, the axis is hidden."""

    @property
    def dimension(self) -> Any:
        return hv.Dimension(self.name, label=self.label, range=(float(self.low), float(self.high)))

    def options(self, letter: str) -> dict[str, Any]:
        ticks = self.ticks
        if ticks is None and self.log and self.high < 100 * self.low:  # too few powers of ten to read it by
            powers = range(math.floor(math.log10(self.low)) - 3, math.ceil(math.log10(self.high)) + 3)
            ticks = [(tick, f"{tick:g}") for tick in (d * 10.0**p for p in powers for d in (1, 2, 5))]
        found: dict[str, Any] = {f"log{letter}": self.log}
        if ticks is not None:
            found |= {f"{letter}ticks": list(ticks)} if ticks else {f"{letter}axis": None}
        return found


def on_screen(aspect: float) -> dict[str, Any]:
    return {
        "frame_width": round(HEIGHT * aspect),
        "frame_height": HEIGHT,
        "gridstyle": {"grid_line_color": THEME.faint},
        "legend_position": "right",
        "toolbar": "above",
        "active_tools": ["pan"],  # so that the wheel still scrolls a notebook
    }


def on_paper(aspect: float, x: Axis, y: Axis, labels: Sequence[str]) -> dict[str, Any]:
    wider = aspect**0.5
    below = 0.5 if x.ticks == () else 4.6  # in letters, past the ticks and the axis' title
    legend = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": below, "frameon": False}
    legend |= {"ncols": _columns(labels, wider), "borderpad": 0, "labelspacing": 0.25}
    legend |= {"columnspacing": 1, "handlelength": 1.8, "handletextpad": 0.5}
    return {
        # HoloViews measures a log axis in powers of e, and Matplotlib in powers of 10.
        "aspect": aspect * math.log(10) ** (x.log - y.log),
        "fig_size": round(SIZE * wider),
        "gridstyle": {"grid_color": THEME.faint, "grid_linewidth": 0.5},
        "fontsize": {"labels": 9, "ticks": 8, "legend": 8, "title": 10},
        "legend_opts": legend,
        "hooks": [_thin_frame],
    }


def _columns(labels: Sequence[str], wider: float) -> int:
    """The most that fit, when each is as wide as its longest label and its sample."""

    def letters(columns: int) -> int:
        rows, longer = divmod(len(labels), columns)
        ends = [index * rows + min(index, longer) for index in range(columns + 1)]
        return sum(5 + max(map(len, labels[ends[index] : ends[index + 1]])) for index in range(columns))

    return max((n for n in range(1, len(labels) + 1) if letters(n) <= LEGEND_LETTERS * wider), default=1)


def _thin_frame(plot: Any, _: Any) -> None:
    axes = plot.handles["axis"]
    axes.spines[:].set(linewidth=0.6, zorder=1e6)
    axes.tick_params(width=0.6, length=3)
    axes.tick_params(which="minor", length=0, labelsize=1, labelcolor="none")


def colour_bar(title: str, ticks: Sequence[tuple[float, str]]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Options for Bokeh and for Matplotlib, where HoloViews' own bar would not follow an overlay's frame."""

    def draw(plot: Any, _: Any) -> None:
        place = plot.handles["axis"].inset_axes((1.04, 0, 0.045, 1))
        bar = plot.handles["fig"].colorbar(plot.handles["artist"], cax=place)
        bar.set_ticks([at for at, _ in ticks], labels=[text for _, text in ticks], fontsize=8)
        bar.set_label(title, fontsize=9)
        bar.outline.set_visible(False)
        bar.solids.set_edgecolor("face")

    look = {"width": 12, "bar_line_color": None}
    return {"colorbar": True, "clabel": title, "cticks": list(ticks), "colorbar_opts": look}, {
        "hooks": [draw]
    }

"""Empty Bokeh figures in the house style. They have no callbacks: frames fill their models by name."""

import math
from dataclasses import dataclass, replace
from typing import Any

from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, FixedTicker, Node, NoOverlap, Range1d
from bokeh.models.annotations import Label
from bokeh.plotting import figure

FONT = "system-ui, sans-serif"
Figure = Any  # Bokeh's stubs do not describe the setters on `fig.axis` and `fig.grid`


@dataclass(frozen=True)
class Theme:
    ink: str
    muted: str
    faint: str
    paper: str
    line: float = 1.75
    marker: float = 10
    text: str = "12px"

    def uncoloured(self) -> "Theme":
        return replace(self, **STAND_INS)  # type: ignore[arg-type]

    def coloured(self, figures: str) -> str:
        """Of figures that were built uncoloured, as JSON."""
        for name, stand_in in STAND_INS.items():
            figures = figures.replace(stand_in, getattr(self, name))
        return figures


STAND_INS = {"ink": "#0a0b01", "muted": "#0a0b02", "faint": "#0a0b03", "paper": "#0a0b04"}
"""Colours that nothing else uses. Themes that differ in colour alone share figures built in these."""
THEMES = {
    "light": Theme(ink="#1c2330", muted="#566070", faint="#e4e7ec", paper="#ffffff"),
    "dark": Theme(ink="#e9ecf1", muted="#a9b2c0", faint="#2f3642", paper="#14181f"),
    "projector": Theme(
        ink="#000000", muted="#222222", faint="#d4d7dc", paper="#ffffff", line=3.5, marker=15, text="18px"
    ),
}


def blank(theme: Theme, x_label: str, y_label: str, *, x_log: bool = False, y_log: bool = False) -> Figure:
    """A figure whose models include `x_range`, `y_range`, `x_axis` and `y_axis`.

    Set a log axis with `frame.log_span`, which gives it its ticks.
    """
    scales: dict[str, Any] = {f"{a}_axis_type": "log" for a, log in (("x", x_log), ("y", y_log)) if log}
    fig: Figure = figure(x_axis_label=x_label, y_axis_label=y_label, tools="", **scales)
    # Fixed ranges and no toolbar: automatic ones would cost more than the drawing.
    fig.update(
        x_range=Range1d(start=1, end=10, name="x_range"),
        y_range=Range1d(start=1, end=10, name="y_range"),
        sizing_mode="stretch_both",
        toolbar_location=None,
        context_menu=None,
        title=None,
        output_backend="canvas",  # software WebGL is slower
        background_fill_color=theme.paper,  # with none, Bokeh strokes its previous outline again
        border_fill_color=None,
        outline_line_color=theme.faint,
        min_border_top=10,
        min_border_right=12,
        # Bokeh lays a figure out again at every paint while a border is wider than the axis in it.
        min_border_left=0,
        min_border_bottom=0,
    )
    fig.toolbar.tools = []
    fig.xaxis[0].name, fig.yaxis[0].name = "x_axis", "y_axis"
    for letter, axis, grid in (("x", fig.xaxis[0], fig.xgrid), ("y", fig.yaxis[0], fig.ygrid)):
        if type(axis).__name__ == "LogAxis":
            axis.ticker = grid.ticker = FixedTicker(ticks=[], name=f"{letter}_ticks")
    fig.grid.grid_line_color = theme.faint
    for axis in fig.axis:
        axis.update(axis_line_color=None, major_tick_line_color=None, minor_tick_line_color=None)
        axis.update(
            major_tick_out=0, minor_tick_out=0, axis_label_standoff=3, axis_label_text_font_style="normal"
        )
        for part in ("major_label", "axis_label"):
            axis.update(
                **{
                    f"{part}_text_color": theme.muted,
                    f"{part}_text_font": FONT,
                    f"{part}_text_font_size": theme.text,
                }
            )
    return fig


def blank_plane(theme: Theme, x_label: str, y_label: str) -> Figure:
    """Its axes are named inside the frame, which leaves the picture more room."""
    fig = blank(theme, "", "")
    fig.update(min_border_top=8, min_border_right=2)
    fig.grid.visible = False
    fig.axis.ticker.desired_num_ticks = 4  # with 3, some views would show 0 alone
    fig.axis.major_label_standoff = 3
    look: dict[str, Any] = {
        "text_color": theme.muted,
        "text_font": FONT,
        "text_font_size": theme.text,
        "padding": 5,
    }
    across: dict[str, Any] = {"text": x_label, "x": Node.frame.right, "anchor": "bottom_right"}
    up: dict[str, Any] = {"text": y_label, "x": Node.frame.left, "anchor": "top_left", "angle": math.pi / 2}
    for place in (across, up):
        fig.add_layout(Label(y=Node.frame.bottom, **look, **place))
    return fig


def rate_axis(fig: Figure, *between: float) -> None:
    """Label a log x axis of 1/(1 − ρ) with ρ. Only that scale shows ρ = 0.2 and ρ = 0.995 together.

    `between` are rates to mark besides 0, 0.9, 0.99 and so on.
    """
    ticks = {1: "0", **{10**nines: "0." + "9" * nines for nines in range(1, 13)}}
    ticks = dict(sorted((ticks | {round(1 / (1 - rate)): str(rate) for rate in between}).items()))
    fig.xaxis.ticker = fig.xgrid.ticker = FixedTicker(ticks=list(ticks))
    fig.xaxis.major_label_overrides = ticks
    fig.xaxis.major_label_policy = NoOverlap(min_distance=6)


def source(name: str, *names: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in names}, name=name)


def draw_lines(fig: Figure, theme: Theme, name: str, *, width: float = 1, **look: Any) -> Any:
    """Draws `frame.lines`. `width` is in units of the theme's line."""
    look = {"line_color": "colour", "line_width": width * theme.line} | look
    return fig.multi_line("xs", "ys", source=source(name, "xs", "ys", "colour"), **look)


def draw_marks(fig: Figure, theme: Theme, name: str, *, size: float = 1, **look: Any) -> Any:
    """Draws `frame.marks`. `size` is in units of the theme's marker."""
    look = {"marker": "marker", "fill_color": "colour", "line_color": theme.paper} | look
    data = source(name, "x", "y", "colour", "marker")
    return fig.scatter("x", "y", source=data, size=size * theme.marker, **look)


def draw_bars(fig: Figure, name: str, **look: Any) -> None:
    """Draws a source with the columns left, right, top and colour."""
    data = source(name, "left", "right", "top", "colour")
    fig.quad("left", "right", "top", 0, source=data, fill_color="colour", line_color=None, **look)


def draw_labels(fig: Figure, theme: Theme, name: str, **look: Any) -> Any:
    """Draws a source with the columns x, y and text."""
    lettering = {"text_color": theme.muted, "text_font": value(FONT), "text_font_size": theme.text}
    return fig.text("x", "y", "text", source=source(name, "x", "y", "text"), **lettering | look)


def draw_names(fig: Figure, theme: Theme, name: str, **look: Any) -> None:
    """Labels in their curves' own colours, from `frame.marks` with a column `text`."""
    names = draw_labels(fig, theme, name, **{"text_align": "center", "text_baseline": "middle"} | look)
    names.data_source.data["colour"] = []
    names.glyph.update(text_color="colour", text_font_style="bold")


def draw_trails(fig: Figure, theme: Theme, name: str, **look: Any) -> None:
    """Draws `frame.lines` that grow during playback, each with its marker at the head."""
    draw_lines(fig, theme, name, **look)
    draw_marks(fig, theme, f"{name}.head")


def draw_handle(fig: Figure, theme: Theme) -> None:
    """A ring at the point that can be dragged, from the source `handle`. A finger can grab it there."""
    look = {"fill_color": theme.paper, "fill_alpha": 0.7, "line_color": theme.ink, "line_width": theme.line}
    fig.scatter("x", "y", source=source("handle", "x", "y"), size=1.4 * theme.marker, **look)


def draw_ends(fig: Figure, theme: Theme) -> None:
    """A cross at each of `solutions`, and the start's `handle` under its `labels`."""
    look = {"marker": "x", "size": theme.marker, "line_color": theme.ink, "line_width": theme.line}
    fig.scatter("x", "y", source=source("solutions", "x", "y"), **look)
    draw_handle(fig, theme)
    draw_labels(fig, theme, "labels", text_align="center", y_offset=-theme.marker, text_color=theme.ink)

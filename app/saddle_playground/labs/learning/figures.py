"""The Learning lab's figures, empty. `plot_data` fills them."""

from typing import Any

from bokeh.models import LinearInterpolator
from bokeh.transform import transform

from saddle_playground.framework.figures import (
    Figure,
    Theme,
    blank,
    blank_plane,
    draw_bars,
    draw_ends,
    draw_labels,
    draw_lines,
    draw_marks,
    draw_trails,
    source,
)

DASHES = [6, 4]


def build(theme: Theme) -> dict[str, Figure]:
    makers = (_paths, _region, _points, _stages, _multipliers, _weights, _survival, _progress)
    figures = {make.__name__.removeprefix("_"): make(theme) for make in makers}
    for fig in figures.values():
        fig.xgrid.visible = False
        fig.xaxis.ticker.desired_num_ticks = 3
    return figures


def _line(fig: Figure, name: str, **look: Any) -> None:
    fig.line("x", "y", source=source(name, "x", "y"), **look)


def _draw_centres(fig: Figure, theme: Theme) -> None:
    look = {"marker": "circle", "fill_color": theme.paper, "line_color": "colour", "line_width": theme.line}
    draw_marks(fig, theme, "centres", size=0.8, **look)


def _paths(theme: Theme) -> Figure:
    fig = blank_plane(theme, "x (minimises)", "y (maximises)")
    _line(fig, "field", line_color=theme.muted, line_alpha=0.28)
    draw_trails(fig, theme, "paths", width=0.85, line_alpha=0.85)
    _draw_centres(fig, theme)
    draw_ends(fig, theme)
    return fig


def _stages(theme: Theme) -> Figure:
    fig = blank(theme, "x", "Objective φ")
    _line(fig, "well", line_color=theme.muted, line_dash=DASHES, line_width=0.7 * theme.line)
    draw_lines(fig, theme, "models", width=0.6, line_alpha=0.6)
    _line(fig, "objective", line_color=theme.ink, line_width=1.2 * theme.line)
    _draw_centres(fig, theme)
    draw_trails(fig, theme, "riders", visible=False)
    return fig


def _region(theme: Theme) -> Figure:
    fig = blank_plane(theme, "coordinate x₁", "coordinate x₂")
    look = {
        "fill_color": theme.muted,
        "fill_alpha": 0.12,
        "line_color": theme.muted,
        "line_width": theme.line,
    }
    fig.patch("x", "y", source=source("polygon", "x", "y"), **look)
    draw_labels(fig, theme, "walls", text_align="center", text_baseline="middle")
    draw_lines(fig, theme, "pushes", width=0.7, line_dash=DASHES)
    draw_trails(fig, theme, "paths", width=0.85, line_alpha=0.85)
    draw_ends(fig, theme)
    return fig


def _multipliers(theme: Theme) -> Figure:
    fig = blank(theme, "Gradients used", "Price of each wall")
    draw_lines(fig, theme, "exact", width=0.7, line_dash=DASHES)
    draw_trails(fig, theme, "curves", width=0.85, line_alpha=0.85)
    draw_labels(fig, theme, "labels", text_align="right", y_offset=-0.5 * theme.marker, text_color=theme.ink)
    return fig


def _points(theme: Theme) -> Figure:
    fig = blank(theme, "Feature 1", "Feature 2")
    fig.grid.visible = False
    fig.yaxis.ticker.desired_num_ticks = 3
    _line(fig, "moves", line_color=theme.muted, line_alpha=0.55)
    rows = draw_marks(fig, theme, "rows", fill_alpha=0.7, line_alpha=0.6)
    rows.data_source.data["size"] = []
    rows.glyph.size = transform("size", LinearInterpolator(x=[0, 10], y=[0, 10 * theme.marker]))
    draw_lines(fig, theme, "ordinary", width=1.2, line_dash=DASHES)
    draw_lines(fig, theme, "robust", width=1.4)
    return fig


def _weights(theme: Theme) -> Figure:
    fig = blank(theme, "Weight of a row", "% of class")
    draw_bars(fig, "bars", fill_alpha=0.6)
    return fig


def _survival(theme: Theme) -> Figure:
    fig = blank(theme, "Attack size ε", "Accuracy (%)")
    draw_lines(fig, theme, "robust", width=1.4, line_join="round")
    draw_lines(fig, theme, "ordinary", width=1.2, line_dash=DASHES)
    _line(fig, "attack", line_color=theme.ink, line_alpha=0.5)
    return fig


def _progress(theme: Theme) -> Figure:
    fig = blank(theme, "Gradients used", "Residual", y_log=True)
    draw_lines(fig, theme, "iterates", width=0.6, line_alpha=0.35, line_join="round")
    draw_trails(fig, theme, "curves", line_alpha=0.85, line_join="round")
    return fig

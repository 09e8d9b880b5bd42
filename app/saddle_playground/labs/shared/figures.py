"""Figures that several labs have, empty."""

from saddle_playground.framework.figures import (
    Figure,
    Theme,
    blank,
    draw_labels,
    draw_lines,
    draw_marks,
    draw_names,
    rate_axis,
    source,
)


def frontier(theme: Theme) -> Figure:
    fig = blank(theme, "Rate ρ (left is faster)", "J (lower is quieter)", x_log=True, y_log=True)
    rate_axis(fig)
    fig.min_border_right = 2 * theme.marker
    draw_lines(fig, theme, "curves", width=1.2)
    draw_lines(fig, theme, "hooks", width=0.6, line_alpha=0.45)
    draw_marks(fig, theme, "ghost", size=1.3)
    draw_marks(fig, theme, "dots", size=1.3)
    draw_labels(fig, theme, "labels", text_align="right", text_baseline="middle", x_offset=-theme.marker)
    return fig


def draw_heights(fig: Figure, theme: Theme) -> None:
    """Translucent bands that pile up where L is high or low."""
    look = {"fill_color": "colour", "fill_alpha": 0.05, "line_color": None}
    fig.multi_polygons("xs", "ys", source=source("heights", "xs", "ys", "colour"), **look)


def draw_circle(fig: Figure, theme: Theme) -> None:
    fig.line("x", "y", source=source("circle", "x", "y"), line_color=theme.ink, line_alpha=0.6)


def draw_flow(fig: Figure, theme: Theme) -> None:
    draw_lines(fig, theme, "flow", line_color=theme.muted, line_dash=[1, 4], line_cap="round")


def step(theme: Theme) -> Figure:
    fig = blank(theme, "", "")
    fig.grid.visible = False
    fig.axis.ticker = []
    draw_circle(fig, theme)
    draw_flow(fig, theme)
    draw_lines(fig, theme, "move", width=3, line_alpha=0.45)
    draw_lines(fig, theme, "gradients", width=0.8, line_color=theme.ink)
    draw_lines(fig, theme, "remainder", width=0.8)
    draw_marks(fig, theme, "points", size=0.8)
    draw_names(fig, theme, "names")
    return fig

"""Figures that several labs have, empty."""

from saddle_playground.framework.figures import (
    Figure,
    Theme,
    blank,
    draw_labels,
    draw_lines,
    draw_marks,
    rate_axis,
)

GHOST_ALPHA = 0.28


def frontier(theme: Theme) -> Figure:
    fig = blank(theme, "Rate ρ (left is faster)", "J (lower is quieter)", x_log=True, y_log=True)
    rate_axis(fig)
    fig.min_border_right = 2 * theme.marker
    draw_lines(fig, theme, "curves", width=1.2)
    draw_lines(fig, theme, "hooks", width=0.8, line_dash=[4, 4])
    draw_marks(fig, theme, "ghost", size=1.3, fill_alpha=GHOST_ALPHA)
    draw_marks(fig, theme, "dots", size=1.3)
    draw_labels(fig, theme, "labels", text_align="right", text_baseline="middle", x_offset=-theme.marker)
    return fig

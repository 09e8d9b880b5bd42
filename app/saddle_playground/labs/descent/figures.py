"""The Descent lab's figures, empty. `plot_data` and `jumps` fill them."""

from saddle_playground.framework.figures import (
    Figure,
    Theme,
    blank,
    blank_plane,
    draw_ends,
    draw_labels,
    draw_lines,
    draw_marks,
    draw_names,
    draw_trails,
    source,
)
from saddle_playground.labs.shared.figures import frontier


def build(theme: Theme) -> dict[str, Figure]:
    makers = {"plane": _plane, "error": _error, "frontier": frontier, "fit": _fit}
    return {name: make(theme) for name, make in makers.items()}


def _plane(theme: Theme) -> Figure:
    fig = blank_plane(theme, "coordinate x", "coordinate y")
    undefined = source("undefined", "xs", "ys", "colour")
    fig.multi_polygons("xs", "ys", source=undefined, fill_color="colour", fill_alpha=0.4, line_color=None)
    draw_lines(fig, theme, "contours", width=1 / 1.75, line_alpha=0.45)
    draw_lines(fig, theme, "subspaces", width=0.7, line_dash=[6, 4], line_alpha=0.7)
    draw_lines(fig, theme, "leaps", width=2.6, line_alpha=0.3)
    draw_trails(fig, theme, "paths", width=0.85, line_alpha=0.85)
    draw_marks(fig, theme, "dots", size=0.5, line_color=None)
    draw_marks(fig, theme, "jumps", size=1.7)
    draw_names(fig, theme, "names")
    draw_ends(fig, theme)
    return fig


def _error(theme: Theme) -> Figure:
    fig = blank(theme, "Iteration", "Error f − min f", y_log=True)
    fig.xgrid.visible = False
    fig.xaxis.ticker.update(desired_num_ticks=3, min_interval=1)
    draw_lines(fig, theme, "sublinear", line_dash=[2, 4])
    draw_lines(fig, theme, "linear", width=0.8, line_dash=[6, 4])
    draw_trails(fig, theme, "paths", width=0.85, line_alpha=0.85)
    draw_marks(fig, theme, "dots", size=0.55, line_color=None)
    draw_marks(fig, theme, "jumps", size=1.2, line_color=None)
    return fig


def _fit(theme: Theme) -> Figure:
    fig = blank(theme, "Along the subspace", "f")
    fig.grid.visible = False
    fig.axis.ticker = []  # each jump has a scale of its own
    draw_lines(fig, theme, "parabolas", width=1.1)
    draw_marks(fig, theme, "iterates", size=0.9, marker="circle", fill_color=theme.ink)
    draw_marks(fig, theme, "jumps", size=2)
    draw_labels(fig, theme, "labels", text_align="center", text_baseline="middle", text_color=theme.ink)
    return fig

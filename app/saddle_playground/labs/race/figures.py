"""The race's figures, empty. `plot_data` fills them."""

from bokeh.models import FixedTicker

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
    source,
)
from saddle_playground.labs.shared.figures import draw_circle, draw_flow, draw_heights, frontier, step
from saddle_playground.labs.shared.plane import CIRCLE

HAIRLINE = 0.57
"""Just under a pixel in the usual themes, which a canvas draws many times faster than anything wider."""


def build(theme: Theme) -> dict[str, Figure]:
    makers = {
        "plane": _plane,
        "distance": _distance,
        "frontier": frontier,
        "spectrum": _spectrum,
        "step": step,
    }
    return {name: make(theme) for name, make in makers.items()}


def _plane(theme: Theme) -> Figure:
    fig = blank_plane(theme, "x (minimises)", "y (maximises)")
    draw_heights(fig, theme)
    fig.line("x", "y", source=source("field", "x", "y"), line_color=theme.muted, line_alpha=0.3)
    draw_labels(fig, theme, "slopes", text_align="center", text_baseline="middle", text_font_style="italic")
    draw_circle(fig, theme)
    draw_flow(fig, theme)
    draw_lines(fig, theme, "ghost")
    _draw_iterates(fig, theme)
    draw_lines(fig, theme, "paths", width=HAIRLINE, line_alpha=0.35)
    draw_lines(fig, theme, "paths.approach", width=1.1)
    _draw_predictions(fig, theme, "ellipses")
    draw_marks(fig, theme, "paths.head")
    draw_names(fig, theme, "names")
    draw_ends(fig, theme)
    return fig


def _distance(theme: Theme) -> Figure:
    fig = blank(theme, "Iteration", "Distance to saddle", y_log=True)
    fig.xgrid.visible = False
    fig.xaxis.ticker = FixedTicker(ticks=[], name="x_ticks")
    draw_lines(fig, theme, "ghost", width=0.7)
    _draw_iterates(fig, theme)
    draw_lines(fig, theme, "paths", width=HAIRLINE, line_alpha=0.55)
    draw_lines(fig, theme, "paths.approach", width=0.9)
    draw_lines(fig, theme, "expected", width=1.5)
    _draw_predictions(fig, theme, "floors")
    draw_lines(fig, theme, "slopes", width=0.7, line_color=theme.muted)
    draw_lines(fig, theme, "limit", line_color=theme.ink, line_dash=[2, 3])
    draw_labels(fig, theme, "guides", text_baseline="middle", x_offset=4, text_color=theme.ink)
    draw_labels(fig, theme, "labels", text_align="right", text_baseline="bottom", text_color=theme.ink)
    draw_marks(fig, theme, "paths.head")
    return fig


def _draw_iterates(fig: Figure, theme: Theme) -> None:
    """Faintly, behind their averages."""
    draw_lines(fig, theme, "iterates", width=HAIRLINE, line_alpha=0.3)
    draw_marks(fig, theme, "iterates.head", size=0.7, fill_alpha=0.5)


def _draw_predictions(fig: Figure, theme: Theme, name: str) -> None:
    """Dashed, over a band of paper that lifts them out of the noise that they predict."""
    dashed = draw_lines(fig, theme, name, line_dash=[5, 3])
    band = {"line_color": theme.paper, "line_alpha": 0.8, "line_width": 2 * theme.line}
    fig.multi_line("xs", "ys", source=dashed.data_source, **band)
    fig.renderers[-2:] = fig.renderers[-1], dashed


def _spectrum(theme: Theme) -> Figure:
    fig = blank(theme, "Real part", "Imaginary part")
    fig.axis.ticker.desired_num_ticks = 3
    fig.line(*CIRCLE.tolist(), line_color=theme.muted, line_width=theme.line)
    draw_lines(fig, theme, "rays", width=0.5, line_alpha=0.6)
    draw_marks(fig, theme, "dots", size=1.1)
    return fig

"""The Risk lab's figures, empty. `plot_data` fills them."""

from saddle_playground.framework.figures import (
    Figure,
    Theme,
    blank,
    draw_bars,
    draw_handle,
    draw_labels,
    draw_lines,
    draw_marks,
    rate_axis,
    source,
)


def build(theme: Theme) -> dict[str, Figure]:
    makers = {"fan": _fan, "histogram": _histogram, "tail": _tail, "tradeoff": _tradeoff}
    figures = {name: make(theme) for name, make in makers.items()}
    for name in ("fan", "histogram", "tail"):
        figures[name].xgrid.visible = False
        figures[name].xaxis.ticker.desired_num_ticks = 4
    return figures


def _draw_theory(fig: Figure, theme: Theme) -> None:
    draw_lines(fig, theme, "exact", width=0.8, line_color=theme.ink)
    draw_lines(fig, theme, "subgaussian", width=0.8, line_color=theme.muted, line_dash=[6, 4])
    draw_lines(fig, theme, "markov", width=0.9, line_color=theme.muted, line_dash=[2, 4])
    draw_lines(fig, theme, "cursor", width=0.5, line_color=theme.muted)


def _fan(theme: Theme) -> Figure:
    fig = blank(theme, "Iteration", "Distance", y_log=True)
    bands = source("bands", "xs", "ys", "colour")
    fig.patches("xs", "ys", source=bands, fill_color="colour", fill_alpha=0.17, line_color=None)
    draw_lines(fig, theme, "median", width=0.6)
    draw_lines(fig, theme, "measured", width=1.7, line_alpha=0.75)
    _draw_theory(fig, theme)
    draw_handle(fig, theme)
    return fig


def _histogram(theme: Theme) -> Figure:
    fig = blank(theme, "Distance to the saddle", "Runs (%)")
    draw_bars(fig, "bars", fill_alpha=0.55)
    draw_lines(fig, theme, "exact", line_color=theme.ink)
    draw_lines(fig, theme, "posts", width=0.5, line_color=theme.muted)
    draw_labels(fig, theme, "labels", x_offset=-4, y_offset=-3, text_color=theme.ink)
    return fig


def _tail(theme: Theme) -> Figure:
    fig = blank(theme, "Distance to the saddle", "Chance of more", y_log=True)
    draw_lines(fig, theme, "measured", width=1.7, line_alpha=0.85)
    _draw_theory(fig, theme)
    draw_labels(fig, theme, "labels", x_offset=4, y_offset=-3, text_color=theme.ink)
    return fig


def _tradeoff(theme: Theme) -> Figure:
    fig = blank(theme, "Rate ρ (left is faster)", "CVaR", x_log=True, y_log=True)
    rate_axis(fig)
    fig.min_border_right = 2 * theme.marker
    draw_lines(fig, theme, "long_run", width=0.9, line_dash=[5, 3])
    draw_lines(fig, theme, "at_budget", width=1.3)
    draw_marks(fig, theme, "dots", size=1.8, line_color="colour")
    return fig

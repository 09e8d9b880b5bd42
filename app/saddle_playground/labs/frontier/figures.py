"""The Frontier lab's figures, empty. `plot_data` fills them."""

from bokeh.models import FixedTicker, LinearColorMapper, NoOverlap
from bokeh.palettes import Oranges256, Purples256

from saddle_playground.framework.figures import (
    THEMES,
    Figure,
    Theme,
    blank,
    draw_lines,
    draw_marks,
    rate_axis,
    source,
)
from saddle_playground.framework.formatting import power_of_ten

BANDS = range(95, 245, 13)
"""Of a palette that runs from dark to white: light enough to draw on, and never taken for the paper."""


def build(theme: Theme) -> dict[str, Figure]:
    rates = {nines: "0." + "9" * nines if nines else "0" for nines in range(13)}
    sizes = {power: power_of_ten(power) for power in range(-30, 31)}
    return {
        "frontier": _frontier(theme),
        "rates": _map(theme, [Purples256[band] for band in BANDS], rates),
        "robustness": _map(theme, [Oranges256[band] for band in reversed(BANDS)], sizes),
    }


def _frontier(theme: Theme) -> Figure:
    fig = blank(theme, "Rate ρ (left is faster)", "Least J (lower is quieter)", x_log=True, y_log=True)
    rate_axis(fig, 0.5, 0.8)
    fig.min_border_right = 2 * theme.marker
    look = {"line_color": theme.ink, "line_width": theme.line * 0.8, "line_dash": [2, 4]}
    fig.vspan("x", source=source("target", "x"), **look)
    draw_lines(fig, theme, "curves", width=1.3)
    draw_lines(fig, theme, "guaranteed", width=1.1, line_dash=[6, 4])
    draw_lines(fig, theme, "price", width=0.8)
    draw_marks(fig, theme, "delivered", size=1.1, fill_color=theme.paper, line_color="colour")
    _ring(fig, theme)
    draw_marks(fig, theme, "dots", size=1.3)
    return fig


def _map(theme: Theme, palette: list[str], legend: dict[int, str]) -> Figure:
    fig = blank(theme, "", "")
    colours = LinearColorMapper(palette=palette, nan_color="#00000000", name="map.colours")
    image = fig.image(
        "image",
        "x",
        "y",
        "dw",
        "dh",
        source=source("map", "image", "x", "y", "dw", "dh"),
        color_mapper=colours,
    )
    bar: Figure = image.construct_color_bar(ticker=FixedTicker(ticks=list(legend)), width=10, padding=2)
    bar.update(background_fill_color=None, bar_line_color=None, major_tick_line_color=None)
    bar.update(
        major_label_text_color=theme.muted,
        major_label_text_font_size=theme.text,
        major_label_overrides=legend,
    )
    fig.add_layout(bar, "right")
    fig.grid.visible = False
    fig.outline_line_color = None  # beside an image, Bokeh strokes it again where it was before a layout
    # The axes are linear in a landscape's positions, since a parameter's scale depends on the method.
    fig.xaxis.ticker, fig.yaxis.ticker = (FixedTicker(ticks=[], name=f"{letter}_ticks") for letter in "xy")
    fig.xaxis.major_label_policy = NoOverlap(min_distance=6)

    # The map is light in every theme.
    ink = THEMES["light"].ink
    for name, dash in {"edge": [], "target": [2, 4], "certified": [6, 4]}.items():
        colour = theme.muted if name == "edge" else ink
        fig.line(
            "x", "y", source=source(name, "x", "y"), line_color=colour, line_width=theme.line, line_dash=dash
        )
    halo = draw_lines(fig, theme, "path", width=2.6, line_color=THEMES["light"].paper, line_alpha=0.7)
    fig.multi_line("xs", "ys", source=halo.data_source, line_color="colour", line_width=1.4 * theme.line)
    _ring(fig, theme)
    draw_marks(fig, theme, "marker", size=1.3)
    return fig


def _ring(fig: Figure, theme: Theme) -> None:
    """Round the mark that can be dragged. A finger can grab it there."""
    look = {"fill_color": theme.paper, "fill_alpha": 0.7, "line_color": theme.ink, "marker": "circle"}
    draw_marks(fig, theme, "handle", size=2.3, **look)

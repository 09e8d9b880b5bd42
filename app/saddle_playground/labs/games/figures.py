"""The Games lab's figures, empty. `plot_data` and `strategies` fill them."""

from bokeh.models import LinearColorMapper

from saddle_playground.framework.figures import (
    FONT,
    Figure,
    Theme,
    blank,
    blank_plane,
    draw_handle,
    draw_labels,
    draw_lines,
    draw_marks,
    draw_names,
    draw_trails,
    source,
)
from saddle_playground.labs.shared.figures import draw_circle, draw_flow, draw_heights, step

from .plot_data import BASIN_COLOURS
from .strategies import BAR_BASES

DASHED = [6, 4]
ROLES = ("x picks a column,\nand pays", "y picks a row,\nand is paid")


def build(theme: Theme) -> dict[str, Figure]:
    makers = {
        "plane": _plane,
        "square": _square,
        "triangles": _triangles,
        "bars": _bars,
        "distance": _distance,
        "gap": _gap,
        "step": step,
    }
    return {name: make(theme) for name, make in makers.items()}


def _plane(theme: Theme) -> Figure:
    fig = blank_plane(theme, "x (minimises)", "y (maximises)")
    colours = LinearColorMapper(
        palette=BASIN_COLOURS, low=-0.5, high=len(BASIN_COLOURS) - 0.5, nan_color="#00000000"
    )
    place = ("image", "x", "y", "dw", "dh")
    fig.image(*place, source=source("basins", *place), color_mapper=colours, global_alpha=0.45)
    draw_marks(
        fig, theme, "basin_colours", visible=False
    )  # a saved picture's legend lists what it finds here
    undefined = source("undefined", "xs", "ys", "colour")
    fig.multi_polygons("xs", "ys", source=undefined, fill_color="colour", fill_alpha=0.4, line_color=None)
    _draw_ground(fig, theme)
    draw_circle(fig, theme)
    draw_flow(fig, theme)
    draw_lines(fig, theme, "iterates", width=0.57, line_alpha=0.4)
    draw_marks(fig, theme, "curves", size=0.5, fill_color=theme.ink, line_color=None)
    _draw_runs(fig, theme)
    draw_names(fig, theme, "names")
    return fig


def _draw_ground(fig: Figure, theme: Theme) -> None:
    draw_heights(fig, theme)
    fig.line("x", "y", source=source("field", "x", "y"), line_color=theme.muted, line_alpha=0.3)
    draw_labels(fig, theme, "slopes", text_align="center", text_baseline="middle", text_font_style="italic")


def _draw_runs(fig: Figure, theme: Theme) -> None:
    draw_trails(fig, theme, "paths", width=0.9, line_alpha=0.9)
    draw_marks(fig, theme, "equilibria", size=1.6, fill_color=theme.ink)
    draw_handle(fig, theme)
    draw_labels(fig, theme, "labels", text_align="center", y_offset=-theme.marker, text_color=theme.ink)


def _square(theme: Theme) -> Figure:
    fig = blank(theme, "x", "y")
    fig.grid.visible = False
    fig.axis.ticker = [0, 0.5, 1]
    for each in (fig.x_range, fig.y_range):
        each.update(start=-0.02, end=1.02)
    _draw_ground(fig, theme)
    draw_lines(fig, theme, "averages", line_dash=DASHED)
    _draw_runs(fig, theme)
    return fig


def _bare(theme: Theme) -> Figure:
    fig = blank(theme, "", "")
    fig.update(outline_line_color=None, min_border_top=0, min_border_right=0)
    fig.grid.visible = False
    fig.axis.ticker = []
    return fig


def _write(
    fig: Figure, theme: Theme, x: list[float], y: list[float], text: tuple[str, ...], **look: str
) -> None:
    lettering = {"text_color": theme.ink, "text_font": {"value": FONT}, "text_font_size": theme.text}
    fig.text(x, y, list(text), text_baseline="middle", **lettering | look)


def _triangles(theme: Theme) -> Figure:
    fig = _bare(theme)
    for each in (fig.x_range, fig.y_range):
        each.update(start=0, end=1)
    look = {"fill_color": theme.faint, "fill_alpha": 0.35, "line_color": theme.muted, "line_alpha": 0.5}
    fig.patches("xs", "ys", source=source("outlines", "xs", "ys"), **look)
    _write(fig, theme, [0.22, 0.72], [0.24, 0.8], ROLES, text_align="center")
    draw_labels(fig, theme, "corners", text_align="center", text_baseline="middle")
    draw_lines(fig, theme, "averages", line_dash=DASHED)
    _draw_runs(fig, theme)
    return fig


def _bars(theme: Theme) -> Figure:
    fig = _bare(theme)
    fig.y_range.update(start=-0.15, end=BAR_BASES[1] + 1.12)
    levels = {base + part: f"{part:g}" for base in BAR_BASES for part in (0, 0.5, 1)}
    fig.yaxis.ticker = fig.ygrid.ticker = list(levels)
    fig.yaxis.major_label_overrides = levels
    fig.ygrid.visible = True
    roles = tuple(" " + role.replace("\n", " ") for role in ROLES)
    _write(fig, theme, [0, 0], [base + 1.06 for base in BAR_BASES], roles)
    for name, base in zip(("bars_x", "bars_y"), BAR_BASES, strict=True):
        # A bar is the head of a trail that is not drawn, and so it follows the playback.
        draw_lines(fig, theme, name, visible=False)
        heads = source(f"{name}.head", "x", "y", "colour", "marker")
        fig.vbar("x", 0.92, "y", base, source=heads, fill_color="colour", line_color=None)
    draw_lines(fig, theme, "equilibria", line_color=theme.ink)
    draw_labels(fig, theme, "corners", text_align="center", text_baseline="middle")
    draw_handle(fig, theme)
    return fig


def _against_iterations(theme: Theme, label: str) -> Figure:
    fig = blank(theme, "Iteration", label, y_log=True)
    fig.xgrid.visible = False
    fig.xaxis.ticker.update(desired_num_ticks=3, min_interval=1)
    draw_trails(fig, theme, "paths", width=0.9)
    return fig


def _distance(theme: Theme) -> Figure:
    fig = _against_iterations(theme, "Distance")
    draw_labels(fig, theme, "labels", text_align="center", text_baseline="top")
    return fig


def _gap(theme: Theme) -> Figure:
    fig = _against_iterations(theme, "Duality gap")
    draw_lines(fig, theme, "averages", width=0.8, line_dash=DASHED)
    return fig

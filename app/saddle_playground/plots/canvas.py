"""Lines, marks and shades that look the same under Bokeh and Matplotlib."""

from collections.abc import Iterable, Sequence
from typing import Any

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

from saddle_playground.framework.styles import Style

from .axes import THEME, Axis, colour_bar, on_paper, on_screen
from .backends import styled

INK, MUTED = Style("", THEME.ink, "circle"), Style("", THEME.muted, "circle")
"""With no label, they stay out of the legend."""
POINTS = 0.6
"""On paper, for each pixel on the screen."""
DASHES = {"dashed": (5, 3), "dotted": (1.5, 3)}
LINES = ("line", *DASHES)
MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "inverted_triangle": "v",
    "plus": "P",
    "star": "*",
    "hex": "H",
    "x": "X",
}
SHRUNK = {"diamond": 0.75, "square": 0.88, "star": 1.4}
"""Matplotlib draws these larger or smaller than Bokeh does."""
Plot = Any
"""A `holoviews.Overlay`."""


class Canvas:
    """Collects a plot's elements. Each has a group, so a user finds it as in `plot.Distance.GDA`."""

    def __init__(self, x: Axis, y: Axis, *, aspect: float = 1.45, grid: bool = True) -> None:
        self.x, self.y, self._aspect, self._grid = x, y, aspect, grid
        self._across, self._up = x.dimension, y.dimension
        self._keys: dict[str, Any] = {}
        self._elements: list[Any] = []

    def key(self, style: Style, *, line: bool = True) -> None:
        """An entry in the legend. A click on it fades all that has its label."""
        if style.label in self._keys:
            return
        if not line:
            self.marks("Key", style, [np.nan], [np.nan], size=0.9)
            self._keys[style.label] = self._elements.pop()
            return
        element = self._made(hv.Curve, "Key", style, [np.nan], [np.nan], {})
        bokeh, matplotlib = _stroke(style.colour, 1, style.marker, 1)
        if style.marker not in LINES:
            matplotlib |= {"marker": MARKERS[style.marker], "ms": 5 * SHRUNK.get(style.marker, 1)}
        self._keys[style.label] = styled(element, bokeh=bokeh, matplotlib=matplotlib)

    def line(
        self,
        group: str,
        style: Style,
        x: ArrayLike,
        y: ArrayLike,
        *,
        width: float = 1,
        dash: str = "",
        alpha: float = 1,
        **more: ArrayLike,
    ) -> None:
        """`more` are further columns, which show on hover."""
        element = self._made(hv.Curve, group, style, x, y, more)
        bokeh, matplotlib = _stroke(style.colour, width, dash or style.marker, alpha)
        self._elements.append(styled(element, bokeh=bokeh | _hover(element), matplotlib=matplotlib))

    def marks(
        self,
        group: str,
        style: Style,
        x: ArrayLike,
        y: ArrayLike,
        *,
        size: Any = 1,
        hollow: bool = False,
        alpha: float = 1,
        **more: ArrayLike,
    ) -> None:
        marker = "circle" if style.marker in LINES else style.marker
        fill, edge = (THEME.paper, style.colour) if hollow else (style.colour, THEME.paper)
        outline = 1.5 if hollow else 0.6
        element = self._made(hv.Scatter, group, style, x, y, more | ({"size": size} if np.ndim(size) else {}))
        pixels = THEME.marker * (hv.dim("size") if np.ndim(size) else size)
        bokeh = {"marker": marker, "size": pixels, "line_width": outline}
        bokeh |= {"fill_color": fill, "line_color": edge}
        bokeh |= {"line_color": fill, "line_width": THEME.line} if marker == "x" else {}  # it has no inside
        matplotlib = {"marker": MARKERS[marker], "s": (pixels * POINTS * SHRUNK.get(marker, 1)) ** 2}
        matplotlib |= {"color": fill, "linewidth": POINTS * outline, "edgecolors": edge}
        self._elements.append(
            styled(element, bokeh=bokeh | _hover(element), matplotlib=matplotlib, alpha=alpha)
        )

    def shade(self, group: str, style: Style, polygons: Iterable[Sequence[ArrayLike]], alpha: float) -> None:
        """Each polygon is its outline and then its holes, and each of those has a row for each corner."""
        data = [
            {self.x.name: outline[:, 0], self.y.name: outline[:, 1], "holes": [holes]}
            for outline, *holes in ([np.asarray(ring, float) for ring in rings] for rings in polygons)
        ]
        if data:
            element = hv.Polygons(data, [self._across, self._up], group=group, label=style.label)
            bokeh = {"fill_color": style.colour, "line_color": None, "muted_alpha": alpha / 4}
            matplotlib = {"color": style.colour, "facecolor": style.colour, "linewidth": 0}
            self._elements.append(styled(element, bokeh=bokeh, matplotlib=matplotlib, alpha=alpha))

    def bars(self, group: str, style: Style, left: Any, right: Any, top: Any, alpha: float = 1) -> None:
        corners = zip(left, right, top, strict=True)
        self.shade(group, style, ([[(a, 0), (a, up), (b, up), (b, 0)]] for a, b, up in corners), alpha)

    def cells(
        self,
        x: ArrayLike,
        y: ArrayLike,
        values: dict[str, Any],
        palette: Sequence[str],
        limits: tuple[float, float],
        bar: tuple[str, Sequence[tuple[float, str]]] | None = None,
    ) -> None:
        """`values` have a row for each y, and the first gives the colours. `bar` is a title and its ticks."""
        element = hv.QuadMesh((x, y, *values.values()), [self._across, self._up], list(values), group="Map")
        bokeh, matplotlib = colour_bar(*bar) if bar else ({}, {})
        _, *figures = values
        bokeh |= {"tools": ["hover"], "hover_tooltips": [self.x.name, self.y.name, *figures]}
        # An outline in each cell's own colour closes the seams between them.
        bokeh |= {"hooks": [_outline_cells]}
        matplotlib |= {"edgecolors": "face", "linewidths": 0.4}
        colours = {"cmap": list(palette), "clim": limits, "clipping_colors": {"NaN": "#00000000"}}
        self._elements.append(styled(element, bokeh=bokeh, matplotlib=matplotlib, **colours))

    def words(self, x: ArrayLike, y: ArrayLike, text: Sequence[str], *, align: str = "center") -> None:
        if len(text):
            element = hv.Labels((x, y, list(text)), [self._across, self._up], "text", group="Words")
            bokeh = {"text_color": THEME.muted, "text_font_size": THEME.text, "text_align": align}
            matplotlib = {"color": THEME.muted, "size": 8, "horizontalalignment": align}
            self._elements.append(styled(element, bokeh=bokeh, matplotlib=matplotlib))

    def done(self) -> Plot:
        return hv.Overlay([self._frame(), *self._keys.values(), *self._elements])

    def _made(self, kind: Any, group: str, style: Style, x: Any, y: Any, more: dict[str, Any]) -> Any:
        points = (np.where(np.isfinite(each), each, np.nan) for each in np.atleast_1d(x, y))
        data = dict(zip((self.x.name, self.y.name), points, strict=True))
        data |= {name: np.atleast_1d(column) for name, column in more.items()}
        columns = [self._up, *more]
        return kind(data, self._across, columns, group=group, label=style.label, datatype=["dictionary"])

    def _frame(self) -> Any:
        """An unseen element with the axes' options. `*` keeps an element's options, but not an overlay's."""
        both = self.x.options("x") | self.y.options("y") | {"show_grid": self._grid}
        bokeh, matplotlib = on_screen(self._aspect), on_paper(self._aspect, self.x, self.y, list(self._keys))
        element = self._made(hv.Scatter, "Frame", INK, [self.x.low], [self.y.low], {})
        return styled(element, bokeh=bokeh, matplotlib=matplotlib, visible=False, **both)


def _stroke(colour: str, width: float, kind: str, alpha: float) -> tuple[dict[str, Any], dict[str, Any]]:
    both, dashes = {"color": colour, "alpha": alpha}, DASHES.get(kind)
    bokeh = {"line_width": width * THEME.line, "line_dash": [round(1.3 * each) for each in dashes or ()]}
    matplotlib = {"linewidth": POINTS * width * THEME.line, "linestyle": (0, dashes) if dashes else "-"}
    return both | bokeh, both | matplotlib


def _outline_cells(plot: Any, _: Any) -> None:
    cells = plot.handles["glyph"]
    cells.update(line_color=cells.fill_color, line_alpha=1)


def _hover(element: Any) -> dict[str, Any]:
    if not element.label or element.group == "Key":
        return {}
    # The label is a row's name, since Bokeh would read a row's value as HTML.
    rows = [(element.label, ""), *((each.label, f"@{each.name}") for each in element.dimensions())]
    return {"tools": ["hover"], "hover_tooltips": rows}

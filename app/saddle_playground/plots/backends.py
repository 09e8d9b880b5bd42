"""Bokeh for the screen, and Matplotlib for paper if it is installed."""

import importlib
import reprlib
import sys
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import holoviews as hv
from bokeh.embed import file_html
from bokeh.models import Plot

FORMATS = (".pdf", ".svg", ".png", ".html")
ON_PAPER: Any = {"pdf.fonttype": 42}
"""TrueType, since many journals refuse Matplotlib's usual Type 3 fonts."""

if "ipykernel" in sys.modules and not hv.extension._loaded:
    hv.extension("bokeh", inline=True, logo=False)  # inline, so that it works with no network
# Unlike hv.extension, an import leaves the user's choice of backend and pyplot's windows alone.
importlib.import_module("holoviews.plotting.bokeh")
if HAS_MATPLOTLIB := find_spec("matplotlib") is not None:
    importlib.import_module("holoviews.plotting.mpl")
# HoloViews drops the legend past 25 elements, which five methods reach. Only a default survives `*`.
for _backend in hv.Store.renderers.keys() & {"bokeh", "matplotlib"}:
    hv.Store.options(_backend).Overlay = hv.Options("plot", legend_limit=1000)


def styled(element: Any, *, bokeh: dict[str, Any], matplotlib: dict[str, Any], **both: Any) -> Any:
    """The element carries its look for each backend, so that it keeps it in any composition."""
    element.opts(backend="bokeh", axiswise=True, **both, **bokeh)
    if HAS_MATPLOTLIB:
        element.opts(backend="matplotlib", axiswise=True, **both, **matplotlib)
    return element


def save(plot: Any, path: str | PathLike[str]) -> None:
    """Write a vector .pdf or .svg, a .png at 300 dpi, or an interactive .html that needs no network."""
    if not isinstance(plot, hv.core.Dimensioned):
        raise TypeError(f"plot must be something like plots.paths(runs), not {reprlib.repr(plot)}")
    path = Path(path)
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"path must end in one of {', '.join(FORMATS)}, not {path.name!r}")
    if path.suffix.lower() == ".html":
        model = hv.render(plot, backend="bokeh")
        for figure in model.select({"type": Plot}):
            figure.sizing_mode = None  # its frame has the size, and Bokeh warns of "fixed" without a width
        path.write_text(file_html(model, "inline", path.stem), encoding="utf-8")
        return
    if not HAS_MATPLOTLIB:
        raise ImportError(
            f"Saving {path.name} needs Matplotlib: pip install matplotlib, and restart Python. "
            "A name that ends in .html needs nothing more."
        )
    import matplotlib

    if isinstance(plot, hv.Layout):
        # Room for the axes' titles and the legends, unless the user has chosen otherwise.
        chosen = plot.opts.get(backend="matplotlib", defaults=False).kwargs
        room = {"hspace": 0.5, "vspace": 0.55, "sublabel_size": 11, "sublabel_position": (-0.28, 1)}
        plot = plot.opts(backend="matplotlib", clone=True, **room | chosen)
    with matplotlib.rc_context(ON_PAPER):
        hv.render(plot, backend="matplotlib").savefig(path, bbox_inches="tight", pad_inches=0.03, dpi=300)

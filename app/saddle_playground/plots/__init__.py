"""Results as HoloViews objects, in the page's colours and words.

Each function takes one result, a list of them, or a dict from labels (or `Style`s) to them.
The plots compose with `*` and `+`, are interactive under Bokeh, and `save` as vector PDF.
"""

from saddle_playground.framework.styles import Style
from saddle_playground.labs.frontier.plot_data import slowness

from .backends import save
from .curves import distances, errors, gaps, learning_curves
from .data import boundaries
from .maps import basins, rate_map, robustness_map
from .mixed import strategies
from .naming import styles
from .planes import paths
from .rates import eigenvalues, frontiers, tradeoff
from .risk import fan, histogram, tails

__all__ = [
    "Style",
    "basins",
    "boundaries",
    "distances",
    "eigenvalues",
    "errors",
    "fan",
    "frontiers",
    "gaps",
    "histogram",
    "learning_curves",
    "paths",
    "rate_map",
    "robustness_map",
    "save",
    "slowness",
    "strategies",
    "styles",
    "tails",
    "tradeoff",
]

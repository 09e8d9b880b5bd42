"""A model that was fitted against an adversary, among its rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from saddle_engine import learning
from saddle_playground.labs.learning import plot_data
from saddle_playground.labs.learning.results import ORDINARY, ROBUST, DataProblem, Fits, Split

from .axes import Axis
from .canvas import MUTED, Canvas, Plot
from .naming import require


def boundaries(
    problem: DataProblem,
    solution: learning.Solution,
    *,
    names: Sequence[str] | None = None,
    classes: tuple[str, str] = Split.classes,
) -> Plot:
    """The rows, what the adversary does to them, and the robust and the ordinary boundary.

    A row's size is its weight, and a stroke is its move. With more than two features, the plane is the one
    that holds both models' slopes. `names` label the features, and `classes` the rows, negative first.
    """
    if not isinstance(problem, DataProblem):
        raise TypeError(f"problem must be a RobustLogistic or an AdversarialTraining, not {problem!r}")
    require("solution", solution, learning.Solution)
    if len(solution.x) != problem.sizes[0]:
        raise ValueError("solution is of a problem with another number of features")
    numbered = [f"feature {index}" for index in range(1, problem.sizes[0])]
    if len(names := numbered if names is None else names) != len(numbered) or len(classes) != 2:
        raise ValueError(f"names must have one for each of the {len(numbered)} features, and classes two")
    rows = Split(problem.data, problem.data, tuple(names), classes)
    penalty = {"nonconvex": True} if getattr(problem, "nonconvex", False) else {"ridge": problem.ridge}
    ordinary = learning.ordinary_fit(problem.data, **penalty)
    picture = plot_data.points(Fits(rows, problem, solution, ordinary))

    across, up = (
        Axis(name, picture[f"{name}_axis"]["axis_label"], *picture[f"{name}_range"].values()) for name in "xy"
    )
    canvas = Canvas(across, up, grid=False)
    canvas.line("Moves", MUTED, **picture["moves"]["data"], width=0.4, alpha=0.55)
    points = picture["rows"]["data"]
    for style in plot_data.class_styles(rows):
        own = np.array(points["colour"]) == style.colour
        canvas.key(look := replace(style, label=f"Class {style.label}"), line=False)
        canvas.marks("Rows", look, points["x"][own], points["y"][own], size=points["size"][own], alpha=0.7)
    for name, style in (("robust", ROBUST), ("ordinary", ORDINARY)):
        line = picture[name]["data"]
        canvas.key(style)
        canvas.line("Boundary", style, line["xs"][0], line["ys"][0], width=1.3)
    return canvas.done()

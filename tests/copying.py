"""Run what Copy as Python gives, and hold it to the page that it came from."""

import base64
import contextlib
import io
import re
from unittest import mock

import holoviews as hv
import numpy as np
import pytest

from saddle_playground import plots

PRINTED = {
    "Rate ρ": "rho",
    "Local ρ": "local rho",
    "ρ per gradient": "per gradient",
    "Robustness J": "J",
    "Local J": "J",
    "Floor σJ": "floor",
    "Local floor σJ": "floor",
    "Expected at end": "expected at end",
    "× limit": "times the limit",
    "Certified ρ": "certified",
    "Typical (RMS)": "RMS",
    "Measured RMS": "RMS",
    "CVaR at step k": "risk",
    "CVaR bound at step k": "risk",
    "Long-run CVaR": "long run",
    "Long-run CVaR bound": "long run",
    "Final x": "x",
    "Largest |x|": "largest",
    "|∇φ|": "residual",
    "KKT residual": "residual",
    "Objective φ": "objective",
    "Last gap": "gap",
    "Average's gap": "of the average",
    "Last payoff": "payoff",
}
"""A heading's word in the script's output, unless it is the heading itself."""
DRAWN = {
    "race": {
        "plane.paths": "Path",
        "distance.paths": "Distance",
        "distance.expected": "Expected",
        "distance.floors": "Floor",
        "frontier.curves": "Sweep",
    },
    "frontier": {"frontier.curves": "Frontier"},
    "risk": {"fan.median": "Median", "tradeoff.at_budget": "Budget", "tradeoff.long_run": "Settled"},
    "learning": {
        "paths.paths": "Path",
        "region.paths": "Path",
        "progress.curves": "Residual",
        "points.robust": "Boundary",
    },
    "games": {
        "plane.paths": "Path",
        "distance.paths": "Distance",
        "gap.paths": "Gap",
        "gap.averages": "Average",
    },
    "descent": {"plane.paths": "Path", "error.paths": "Error", "frontier.curves": "Sweep"},
}
"""For each source of lines on the page, the group of the same curves in the script's figure."""
NUMBER = r"-?\d[\d.]*(?:e[-+]?\d+)?"


def script_of(visitor):
    return visitor.ask("action", action="python")["output"]["text"]


def run(text):
    """What a script prints, the figure that it saves, and its variables."""
    names = {}
    with mock.patch.object(plots, "save") as save, contextlib.redirect_stdout(io.StringIO()) as out:
        exec(compile(text, "copied.py", "exec"), names)
    return out.getvalue(), save.call_args.args[0], names


def check(visitor):
    table, lab = visitor.table, visitor.page["lab"]
    patches = {f"{plot}.{name}": patch for plot, name, patch in visitor.page["patches"]}
    text = script_of(visitor)
    printed, figure, names = run(text)
    assert check_numbers(table, printed)
    assert sum(_check_curves(patches, source, figure, group, visitor) for source, group in DRAWN[lab].items())
    return text, patches, figure, names


def floats(packed):
    if isinstance(packed, dict):
        return (
            np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"]).astype(float)
        )
    return np.array(packed, float)


def check_numbers(table, printed):
    """How many cells hold a number. Each must be printed, in its row and after its own word."""
    rows, count = re.split(r"\n(?! )", printed), 0
    for label, cells in table.items():
        for heading, cell in cells.items():
            cell = cell.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", "%")).replace("×10", "e")
            cell = re.sub(r"(?<=\d),(?=\d)", "", cell)
            if (
                not re.fullmatch(NUMBER, cell)
                or float(cell) == 0
                or (label.endswith("bound") and "VaR" in heading)
            ):
                continue  # a bound is the same for all three measures, and is printed once
            (row,) = (each for each in rows if each.startswith(f"{label}: "))
            found = re.search(rf"(?:[:,] |  ){PRINTED.get(heading, heading)} ({NUMBER})", row, re.I)
            assert found, f"{heading} is not in {row!r}"
            slack = max(_last_digit(cell), _last_digit(found[1]))
            assert float(found[1]) == pytest.approx(float(cell), abs=0.51 * slack, rel=0), (label, heading)
            count += 1
    return count


def _last_digit(text):
    digits, _, power = text.partition("e")
    return 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))


def _check_curves(patches, source, figure, group, visitor):
    """How many points were compared: those in the page's view, since it clips the rest."""
    plot = source.split(".")[0]
    if source not in patches or not patches[source]["data"]["xs"]:
        return 0
    if group == "Expected" and not float(visitor.page["values"]["noise"]):
        return 0  # it is the run itself
    data, count = patches[source]["data"], 0
    overlay = next(each for each in figure.traverse(specs=[hv.Overlay]) if group in {e.group for e in each})
    curves = [each for each in overlay if isinstance(each, hv.Curve) and each.group == group]
    assert len(curves) == len(data["xs"]) + (group == "Boundary")
    low, high = (patches[f"{plot}.y_range"][end] for end in ("start", "end"))
    left, right = (patches[f"{plot}.x_range"][end] for end in ("start", "end"))
    if group == "Path":
        assert [*curves[0].kdims[0].range, *curves[0].vdims[0].range] == pytest.approx(
            [left, right, low, high]
        )
    for xs, ys, colour, curve in zip(data["xs"], data["ys"], data["colour"], curves, strict=False):
        assert curve.opts.get(backend="bokeh").kwargs["color"] == colour
        x, y = floats(xs), floats(ys)
        own_x, own_y = curve.dimension_values(0), curve.dimension_values(1)
        if source.startswith("distance") and visitor.page["values"].get("log_axis") == "1":
            own_x = np.log10(own_x)
        if group == "Frontier":  # the page adds a level end
            x, y = x[:-1], y[:-1]
        if group == "Floor":  # on the page it runs on to the end of the dearest run
            own_x = np.append(own_x[:-1], x[-1])
        assert len(x) == len(own_x), source
        floor = max(2.1 * low, curve.vdims[0].range[0]) if group != "Path" and low > 0 else low
        seen = (y > floor) & (y < high) & (x >= left) & (x <= right)
        seen |= group == "Boundary"
        assert own_x[seen] == pytest.approx(x[seen], rel=1e-5, abs=1e-12), source
        assert own_y[seen] == pytest.approx(y[seen], rel=1e-5, abs=1e-12), source
        count += seen.sum()
    return count

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saddle_playground.framework import pacing
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.descent.examples import EXAMPLES, STYLES
from saddle_playground.labs.descent.presets import PRESETS
from visiting import Visitor

LAB = Catalogue().lab("descent")
EVERY_METHOD = ",".join(STYLES)


def visitor(query=""):
    return Visitor(f"lab=descent&{query}")


def frames(**values):
    return list(LAB.frames(LAB.read_keywords(values)))


def drawn(plot, source, **values):
    return frames(**values)[-1].plots[plot][source]["data"]


def test_it_opens_on_sixteen_steps_or_one():
    page = visitor()
    assert page.page["caption"]["preset"] == "sixteen-steps-or-one"
    assert page.table["Gradient descent"] == {
        "Parameters": "α = 0.3333",
        "Steps": "16",
        "Values": "0",
        "Gradients": "16",
        "Hessians": "0",
        "Error": f"{300 * (2 / 3) ** 32:.3g}",
        "Rate ρ": "0.6667",
        "Robustness J": f"{0.4**0.5:.4f}",
        "Verdict": "converged",
    }
    assert [page.table["Newton"][name] for name in ("Steps", "Hessians")] == ["1", "1"]


SPOILERS = {
    "sixteen-steps-or-one": {"stepsize": 0.1},
    "three-rates": {"ridge": 1},
    "projective-jumps": {"stepsize": 0.07},
    "jumps-in-100-dimensions": {"rank": 3},
    "momentum-and-noise": {"momentum": 0.99},
    "curved-valley": {"stepsize": 0.01},
    "which-minimum": {"momentum": 0.1},
}


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.key)
def test_a_caption_shows_only_while_it_is_true(preset):
    page = visitor(f"preset={preset.key}")
    assert page.page["caption"] == {"text": preset.caption, "preset": preset.key}
    assert len(preset.caption) < 190
    assert page.edit(**SPOILERS[preset.key])["caption"]["preset"] is None
    assert visitor(f"preset={preset.key}&methods=compass&accelerate=none").page["caption"]["preset"] is None


def test_auto_follows_the_problem_and_a_typed_stepsize_does_not():
    page = visitor()
    control = page.edit(condition=19)["controls"]["stepsize"]
    assert (control["text"], control["position"]) == ("auto", pytest.approx(-1))
    page.edit(stepsize=0.2)
    assert page.table["Gradient descent"]["Verdict"] == "diverges: stable below α = 0.105"
    page.ask("action", action="textbook")
    assert page.table["Gradient descent"]["Parameters"] == "α = 0.1"


def test_a_new_function_brings_its_own_start_and_stepsize():
    page = visitor("stepsize=0.3&x0=7")
    values = page.edit(function="rosenbrock")["values"]
    assert (values["stepsize"], values["x0"]) == ("auto", "auto")
    assert page.table["Newton"]["Verdict"] == "converged"
    assert visitor("function=rosenbrock&stepsize=0.3").page["values"]["stepsize"] == "0.3"


def test_a_link_brings_back_the_state():
    page = visitor("preset=projective-jumps")
    page.ask("point", plot="plane", x=-3.14159, y=7)
    again = Visitor(page.page["query"])
    assert again.page["values"] == page.page["values"]
    assert (again.page["values"]["x0"], again.table) == ("-3.14", page.table)


def test_the_window_always_fits_the_rank():
    page = visitor("preset=jumps-in-100-dimensions&steps=20")
    assert page.edit(rank=3)["values"]["window"] == "10"
    assert page.edit(window=7)["values"]["rank"] == "2"
    assert visitor("rank=5").page["values"]["rank"] == "2"  # the plane has no more directions


@pytest.mark.parametrize(
    ("query", "method", "verdict"),
    [
        ("function=rosenbrock&stepsize=1", "Gradient descent", "diverges"),
        ("stepsize=0.4", "Gradient descent", "marginal: neither in nor out"),
        ("function=minima&x0=0&safeguard=0", "Newton", "Hessian not positive definite"),
        (
            "function=minima&methods=cg&tolerance=0",
            "Conjugate gradient",
            "line search failed: f is flat to rounding",
        ),
        ("function=minima&stepsize=0.07", "Gradient descent", "out of steps: no clear progress"),
        (
            "function=rosenbrock&methods=compass&dimension=500",
            "Compass search",
            "stopped at a cost of 100,000",
        ),
    ],
)
def test_trouble_is_a_verdict_in_words(query, method, verdict):
    assert visitor(query).table[method]["Verdict"] == verdict


@pytest.mark.parametrize(
    ("values", "counts", "hint"),
    [
        (
            {"stepsize": 0.2, "methods": "gradient,nesterov,heavy-ball"},
            (1, 2),
            "a straight line is a linear rate",
        ),
        ({"stepsize": 0.21}, (0, 0), "no bounds: α is above 1/L"),
        ({"stepsize": 0.2, "noise": 0.1}, (0, 0), "no bounds: gradients are noisy"),
        ({"function": "minima"}, (0, 0), "no bounds: f is not convex"),
        ({"methods": "nesterov", "momentum": 0.9}, (0, 0), "no bound for this α and β"),
    ],
)
def test_bounds_are_drawn_only_where_they_hold(values, counts, hint):
    frame = frames(**values)[-1]
    assert tuple(len(frame.plots["error"][name]["data"]["xs"]) for name in ("sublinear", "linear")) == counts
    assert frame.hints["error"] == hint


def test_error_against_cost():
    assert drawn("error", "paths", methods="newton", dimension=10, against="cost")["xs"][0].tolist() == [
        0,
        14,
    ]
    values = {"preset": "projective-jumps", "steps": 10}
    assert drawn("error", "paths", against="gradients", **values)["xs"][1][-1] == 10
    assert drawn("error", "paths", against="cost", **values)["xs"][1][-1] == 22


@pytest.mark.parametrize("against", ["iterations", "gradients", "cost"])
@pytest.mark.parametrize(
    "values",
    [
        {"dimension": 100, "methods": "heavy-ball,newton"},
        {"preset": "three-rates"},
        {"condition": 1, "methods": EVERY_METHOD, "accelerate": "cg"},
        {"preset": "momentum-and-noise", "noise": 0.01},
    ],
)
def test_no_curve_meets_the_bottom_edge_before_its_error_does(values, against):
    frame = frames(against=against, **values)[-1]
    plot = frame.plots["error"]
    bottom, paths = plot["y_range"]["start"], plot["paths"]["data"]
    for row, xs, ys in zip(frame.results.values(), paths["xs"], paths["ys"], strict=True):
        run = row.run
        spent = {"iterations": range(run.steps + 1), "gradients": run.counts[:, 1], "cost": run.cost()}
        assert list(xs) == list(spent[against])
        assert ys == pytest.approx(np.maximum(run.error, bottom), abs=0)
    assert all(min(ys) >= bottom for name in ("sublinear", "linear") for ys in plot[name]["data"]["ys"])


def test_newton_reaches_the_edge_at_its_whole_cost():
    plot = frames(dimension=100, methods="heavy-ball,newton", against="cost")[-1].plots["error"]
    (heavy_ball, newton), (_, errors) = (plot["paths"]["data"][name] for name in ("xs", "ys"))
    assert heavy_ball[-1] < newton[-1] == 104
    assert errors[-1] == plot["y_range"]["start"]


def test_noise_is_measured_on_the_run_that_is_drawn():
    paths = drawn("plane", "paths", preset="momentum-and-noise")
    rows = visitor("preset=momentum-and-noise").table.values()
    for x, y, row in zip(paths["xs"], paths["ys"], rows, strict=True):
        assert float(row["Measured"]) == pytest.approx(
            np.mean(x[-150:] ** 2 + y[-150:] ** 2) ** 0.5, abs=5e-4
        )


def test_contours_are_level():
    contours = drawn("plane", "contours")
    assert len(contours["xs"]) > 8
    for x, y in zip(contours["xs"], contours["ys"], strict=True):
        heights = 5 * x**2 + y**2
        assert np.nanmax(heights) < 1.03 * np.nanmin(heights)


def test_each_jump_is_drawn_with_its_subspace_and_parabola():
    plots = frames(preset="projective-jumps", stepsize=0.02)[-1].plots
    jumps, subspaces = (plots["plane"][name]["data"] for name in ("jumps", "subspaces"))
    assert (jumps["at"].tolist(), jumps["marker"]) == ([5, 10, 15, 20], ["diamond", "star"] * 2)

    # At rest the second jump shows. Its landing is on its subspace, and at the bottom of its parabola.
    assert (subspaces["at"][-1], subspaces["until"][-1]) == (100, np.inf)
    line = np.polyfit(subspaces["ys"][-1], subspaces["xs"][-1], 1)
    assert np.polyval(line, jumps["y"][1]) == pytest.approx(jumps["x"][1])
    fit = {name: plots["fit"][name]["data"] for name in ("parabolas", "iterates", "jumps", "labels")}
    parabola = np.polyfit(fit["parabolas"]["xs"][-1], fit["parabolas"]["ys"][-1], 2)
    assert fit["jumps"]["x"][-1] == pytest.approx(-parabola[1] / (2 * parabola[0]))
    assert np.polyval(parabola, fit["iterates"]["x"][-5:]) == pytest.approx(
        fit["iterates"]["y"][-5:], abs=1e-3
    )
    assert fit["labels"]["text"][0] == "jump 1: refused (no lower)"
    assert fit["labels"]["text"][-1] == "jump 2: kept"


def test_long_work_shows_its_progress_and_is_remembered(monkeypatch):
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=itertools.count().__next__))
    values = {"function": "rosenbrock", "dimension": 200, "steps": 6, "methods": EVERY_METHOD}
    *early, last = frames(**values)
    fractions = [frame.progress.fraction for frame in early]
    assert (early[0].plots, last.progress) == ({}, None)
    assert len(fractions) > 10
    assert fractions == sorted(fractions)
    assert all(Packer().pack({"id": 1, "plots": frame.plots}) for frame in early)
    again = frames(theme="dark", against="cost", **values)[-1]
    assert all(row.run is last.results[key].run for key, row in again.results.items())


def test_sizes_past_the_limits_are_refused():
    notices = visitor("dimension=1001&steps=2001&stepsize=-").page["notices"]
    assert [notice.split(":")[0].split()[-1] for notice in notices] == ["dimension", "stepsize", "steps"]


CORNERS = {
    "preset": [preset.key for preset in PRESETS],
    "function": list(EXAMPLES),
    "condition": [1, 5, 1e6],
    "ridge": [1e-6, 1000],
    "dimension": [2, 2, 3],
    "stepsize": ["auto", 1e-9, 0.01, 1e6],
    "momentum": ["auto", 0, 1, 100],
    "noise": [0, 0, 1e-300, 1000],
    "safeguard": [0, 1],
    "accelerate": ["none", *STYLES],
    "window": [3, 6, 200],
    "rank": [1, 2, 5],
    "jump": [1, 2000],
    "steps": [1, 25],
    "tolerance": ["auto", 0, 1000],
    "x0": ["auto", 0, 1e-300, 1, -1e6],
    "y0": ["auto", 0, 1, 1e6],
    "against": ["iterations", "gradients", "cost"],
}


@settings(max_examples=120)
@given(st.fixed_dictionaries({name: st.sampled_from(values) for name, values in CORNERS.items()}))
def test_every_corner_draws_a_sensible_picture(values):
    frame = frames(methods=EVERY_METHOD, **values)[-1]
    Packer().pack({"id": 1, "plots": frame.plots})
    LAB.preset(values["preset"]).holds(LAB.read_keywords(values), frame.results)
    for picture in frame.plots.values():
        assert all(picture[name]["start"] < picture[name]["end"] for name in ("x_range", "y_range"))
        for patch in picture.values():
            assert len({len(column) for column in patch.get("data", {}).values()}) <= 1
    assert all(np.isfinite(curve).all() for curve in frame.plots["error"]["paths"]["data"]["ys"])
    text = " ".join(cell for _, cells in frame.tables[0].rows for cell in cells)
    assert not any(word in text for word in ("nan", "not exact", "running"))

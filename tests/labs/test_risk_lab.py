"""The Risk lab, without a browser."""

import json
import math
import re
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.framework.fields import Number
from saddle_playground.framework.formatting import number
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.risk.presets import PRESETS
from visiting import Visitor

QUICK = "lab=risk&runs=400&steps=30&iteration=30"
LAB = Catalogue().lab("risk")
FIGURES = ("Typical (RMS)", "Quantile", "CVaR", "EVaR")


@dataclass(frozen=True, kw_only=True)
class Clipped(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        gx, gy = oracle.grad_x(x, y), oracle.grad_y(x, y)
        scale = self.stepsize / max(1, np.linalg.norm(np.concatenate([gx, gy])))
        return x - scale * gx, y + scale * gy, None


@dataclass(frozen=True, kw_only=True)
class Gain(se.Method):
    gain: float = se.parameter(0.2, low=0.01, high=1, log=True)

    def step(self, oracle, x, y, memory):
        return x - self.gain * oracle.grad_x(x, y), y + self.gain * oracle.grad_y(x, y), None


def last_frame(**values):
    *_, frame = LAB.frames(LAB.read_keywords({"runs": 400, "steps": 30, "iteration": 30} | values))
    return frame


def drawn(frame, plot):
    return {name for name, patch in frame.plots[plot].items() if patch.get("data", {}).get("xs")}


@pytest.mark.parametrize(
    ("preset", "spoiler"),
    [
        ("unlucky-run", {"iteration": 3}),
        ("heavy-tails", {"level": 0.9}),
        ("best-for-a-budget", {"noise": 0}),
        ("many-dimensions", {"distribution": "sign"}),
        ("risk-of-an-average", {"iteration": 20}),
    ],
)
def test_a_caption_holds_until_it_is_false(preset, spoiler):
    visitor = Visitor(f"lab=risk&preset={preset}")
    assert visitor.page["caption"]["preset"] == preset and len(PRESETS) == 5
    assert visitor.edit(**spoiler)["caption"]["preset"] is None


@pytest.mark.parametrize("stationary", [False, True])
def test_the_table_has_the_engines_numbers(stationary):
    visitor = Visitor(f"{QUICK}&iteration=17&level=0.95&seed=3&stationary={stationary}")
    game, method = se.QuadraticGame(1, 0.25), se.SAPD(stepsize=0.12, momentum=0.8)
    options = {"start": [2, 1.5], "noise": 0.2}
    exact = se.tail_risk(game, method, level=0.95, iteration=None if stationary else 17, **options)
    run = se.simulate(game, method, steps=30, runs=400, seed=3, **options)
    measured = se.measured_risk(run.distance[:, 30 if stationary else 17], level=0.95)
    for row, risk in (("Exact", exact), ("Measured", measured)):
        expected = [number(each) for each in (risk.rms, risk.quantile, risk.cvar, risk.evar)]
        assert [visitor.table[row][name] for name in FIGURES] == expected
    assert visitor.table["Sub-Gaussian bound"]["Quantile"] == number(exact.subgaussian_bound)
    assert visitor.table["Markov bound"]["CVaR"] == number(exact.markov_bound)
    when = "in the long run" if stationary else "after 17 steps"
    words = f"With probability 95%, {when} the run is within {number(exact.quantile)}"
    assert visitor.table["Exact"]["In words"] == words
    assert ("not yet in the long run" in visitor.page["tables"][0]["note"]) == stationary


@pytest.mark.parametrize(
    ("distribution", "theory"),
    [
        ("gaussian", {"exact", "subgaussian", "markov"}),
        ("sign", {"subgaussian", "markov"}),
        ("heavy", {"markov"}),
    ],
)
def test_nothing_is_shown_for_a_noise_that_it_does_not_cover(distribution, theory):
    frame, everything = last_frame(distribution=distribution), {"exact", "subgaussian", "markov"}
    assert drawn(frame, "fan") & everything == drawn(frame, "tail") & everything == theory
    assert ("exact" in drawn(frame, "histogram")) == ("exact" in theory)
    exact, _, subgaussian, _ = (cells for _, cells in frame.tables[0].rows)
    assert (exact[1:3] == ["not exact"] * 2) == ("at least" in frame.caption) == ("exact" not in theory)
    assert (subgaussian[1] == "–") == ("subgaussian" not in theory)


def test_the_exact_curves_lie_on_the_measured_ones():
    plots = last_frame(runs=25_000, level=0.9).plots
    bars, curve = plots["histogram"]["bars"]["data"], plots["histogram"]["exact"]["data"]
    expected = np.interp((bars["left"] + bars["right"]) / 2, curve["xs"][0], curve["ys"][0], 0, 0)
    assert bars["top"] == pytest.approx(expected, abs=0.5)
    measured, exact = (plots["fan"][name]["data"]["ys"][0] for name in ("measured", "exact"))
    assert measured == pytest.approx(exact, rel=0.01)
    measured, exact = (plots["tail"][name]["data"] for name in ("measured", "exact"))
    assert measured["ys"][0] == pytest.approx(
        np.interp(measured["xs"][0], exact["xs"][0], exact["ys"][0]), abs=0.01
    )


def test_too_few_runs_are_not_passed_off_as_a_tail():
    assert Visitor(f"{QUICK}&level=0.9999").table["Measured"]["CVaR"] == "too few runs"


def test_divergence_is_a_verdict():
    visitor = Visitor(f"{QUICK}&method=gda&stepsize=2&stationary=1")
    assert visitor.page["caption"]["text"] == "The method diverges, so it never settles."
    assert visitor.table["Exact"]["Quantile"] == "∞"
    assert visitor.edit(iteration=30)["caption"]["text"].startswith("The method diverges. With probability")


def test_pointing_chooses_the_step_and_the_level():
    visitor = Visitor(f"{QUICK}&stationary=1")
    values = visitor.ask("point", plot="fan", x=12.3, y=1)["values"]
    assert (values["iteration"], values["stationary"], values["steps"]) == ("12", "0", "30")
    assert visitor.ask("point", plot="tail", x=0.1, y=0.0021)["values"]["level"] == "0.998"
    assert visitor.edit(steps=5)["values"]["iteration"] == "5"


def test_the_least_risk_is_the_engines_and_can_be_used():
    visitor = Visitor(f"{QUICK}&view=design&method=extragradient")
    options = {"iteration": 30, "noise": 0.2, "level": 0.99, "start": [2, 1.5]}
    best = se.least_risk(se.QuadraticGame(1, 0.25), se.Extragradient, **options)
    assert visitor.table["Now"]["In words"].endswith("too slow")
    assert float(visitor.ask("action", action="use_safest")["values"]["stepsize"]) == best.stepsize
    assert visitor.table["Now"]["In words"] == "As safe as it gets"
    visitor.ask("point", plot="tradeoff", x=100, y=1)
    assert float(visitor.table["Now"]["Rate ρ"]) == pytest.approx(0.99, abs=0.002)


def test_a_method_that_never_converges_has_no_design():
    visitor = Visitor(f"{QUICK}&view=design&method=gda&curvature=0")
    assert "never converges" in visitor.table["Now"]["In words"]
    assert "never converges" in visitor.ask("action", action="use_safest")["notices"][0]


@pytest.mark.parametrize("view", ["run", "noises", "design"])
def test_a_step_that_is_not_linear_is_still_measured(view):
    visitor = Visitor(f"{QUICK}&runs=100&method=clipped&view={view}", Catalogue(methods=[Clipped]))
    assert "not exact" in next(iter(visitor.table.values())).values()
    assert "can only be measured" in visitor.page["caption"]["text"]
    if view != "design":
        assert float(visitor.table["Measured" if view == "run" else "±1"]["CVaR"]) > 0


def test_a_method_without_a_stepsize_is_designed_by_its_own_parameter():
    visitor = Visitor(f"{QUICK}&method=gain&view=design", Catalogue(methods=[Gain]))
    assert {"stepsize", "momentum"} <= set(visitor.page["hidden"])
    gain = float(visitor.ask("action", action="use_safest")["values"]["gain_gain"])
    gda = Visitor(f"{QUICK}&method=gda&view=design").ask("action", action="use_safest")
    assert gain == pytest.approx(float(gda["values"]["stepsize"]), rel=1e-3)


def test_the_largest_request_starts_with_exact_figures_and_progress():
    state = LAB.read_keywords({"game": "spread", "dimension": 60, "runs": 25_000, "steps": 5000})
    first = next(frames := LAB.frames(state))
    assert first.progress and float(first.tables[0].rows[0][1][1]) > 0
    drawn = next(frame for frame in frames if frame.progress.text == "Simulating 666 runs")
    assert drawn.plots["fan"]["exact"]["data"]["ys"][0][0] == pytest.approx(math.hypot(state.x0, state.y0))


def test_a_long_ensemble_keeps_the_chosen_step(monkeypatch):
    values = {"steps": 400, "iteration": 333, "runs": 200}
    whole = last_frame(**values).tables
    monkeypatch.setattr("saddle_playground.labs.risk.results.MOST_KEPT", 0)
    frame = last_frame(**values)
    assert frame.tables == whole and len(frame.results.samples["gaussian"].ensemble.steps) < 130


CORNERS = [
    f"{name}={limit}"
    for name, field in LAB.state.fields().items()
    if isinstance(field, Number)
    for limit in field.limits
] + [
    "x0=0&y0=0",
    "x0=0&y0=0&noise=0",
    "curvature=0&momentum=0",
    "curvature=0&coupling=0",
    "stepsize=1e6&noise=0",
]


@pytest.mark.parametrize(
    "mode", ["view=run", "view=noises&stationary=1", "view=design&method=gda&game=spread&dimension=2"]
)
def test_every_corner_draws(mode):
    for corner in CORNERS:
        page = Visitor(f"lab=risk&runs=20&steps=100&iteration=100&{mode}&{corner}").page
        assert not page["notices"] and not page["progress"], corner
        assert not re.search(r"\b(nan|inf)\b", json.dumps([page["tables"], page["caption"]])), corner
        ranges = [patch for _, name, patch in page["patches"] if name.endswith("_range")]
        assert len(ranges) == 6 and all(each["start"] < each["end"] < 1e38 for each in ranges), corner

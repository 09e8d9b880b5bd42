"""Schedules, averages and two timescales in the race and in Risk."""

import csv
import io
import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.framework.formatting import number
from saddle_playground.labs.catalogue import Catalogue
from visiting import Visitor

RACE = Catalogue().lab("race")
EVERY_METHOD = [kind.key for kind in (*se.METHODS, se.ProximalPoint)]


@dataclass(frozen=True, kw_only=True)
class Harmonic(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        k = memory or 1
        size = self.stepsize / k
        return x - size * oracle.grad_x(x, y), y + size * oracle.grad_y(x, y), k + 1


@dataclass(frozen=True, kw_only=True)
class ClippedLate(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        k = memory or 1
        gx, gy = (np.sign(g) if k > 50 else g for g in (oracle.grad_x(x, y), oracle.grad_y(x, y)))
        return x - self.stepsize * gx, y + self.stepsize * gy, k + 1


def frame_of(**values):
    return next(RACE.frames(RACE.read_keywords(values)))


def drawn(frame, plot, source):
    data = frame.plots[plot][source]["data"]
    return list(zip(data["xs"], data["ys"], strict=True))


def gda_curve(stepsizes, b, mu, noise, start):
    """E|z⁺|² = |1 − ηλ|²E|z|² + 2η²σ²."""
    squares = [np.dot(start, start)]
    for each in stepsizes:
        squares.append(abs(1 - each * (mu + 1j * b)) ** 2 * squares[-1] + 2 * (each * noise) ** 2)
    return np.sqrt(squares)


@pytest.mark.parametrize(
    "query",
    [
        "preset=decay-breaks-the-floor&power=0",
        "preset=decay-breaks-the-floor&delay=1",
        "preset=decay-breaks-the-floor&noise=0",
        "preset=decay-too-fast&delay=30",
        "preset=staircase-of-floors&stage_length=2",
        "preset=staircase-of-floors&average=uniform",
        "preset=average-at-the-limit&average=linear",
        "preset=average-at-the-limit&methods=extragradient",
        "preset=average-at-the-limit&average=none",
        "preset=average-of-an-orbit&curvature=0.1",
        "preset=average-of-an-orbit&average=none",
        "preset=average-of-an-orbit&stepsize=3",
        "preset=proximal-point&stepsize=0.3",
        "preset=each-at-its-best&timescale=3",
        *(f"preset={each.key}&average=uniform" for each in RACE.presets[:6]),
    ],
)
def test_a_caption_goes_once_it_is_false(query):
    assert Visitor(query).page["caption"]["preset"] is None


def test_a_decaying_curve_and_its_row_follow_the_closed_form():
    curve = gda_curve(0.3 / (1 + np.arange(1000) / 10), 1, 0.5, 0.5, [2, 1.5])
    (x, y), *_ = drawn(frame_of(preset="decay-breaks-the-floor"), "distance", "expected")
    np.testing.assert_allclose([10 ** x[1:], y[1:]], [np.arange(1, 1001), curve[1:]])
    row = Visitor("preset=decay-breaks-the-floor").table["GDA"]
    assert "Rate ρ" not in row and row["Expected at end"] == number(curve[-1])
    assert row["× limit"] == number(curve[-1] / (0.5 * np.sqrt(2 / 1.25 / 1000)))
    slope = float(row["Verdict"].removeprefix("exact curve falls: slope ").replace("−", "-"))
    assert slope == pytest.approx(np.log2(curve[700] / curve[350]), abs=0.01)


def test_a_longer_delay_cures_the_stall():
    for entry in frame_of(preset="decay-too-fast", delay=30).results.values():
        assert entry.at_end < entry.steady_floor / 3


def test_each_stair_is_the_floor_of_its_stage():
    frame = frame_of(preset="staircase-of-floors", methods="gda", log_axis=0, steps=300)
    ((x, y),) = drawn(frame, "distance", "floors")
    stepsizes = 0.3 / 2 ** np.arange(4)
    floors = 0.5 * np.sqrt(2 * stepsizes**2 / (1 - abs(1 - stepsizes * (0.5 + 1j)) ** 2))
    assert x.tolist() == [0, 30, 30, 90, 90, 210, 210, 300]
    np.testing.assert_allclose(y, np.repeat(floors, 2))


def test_the_limit_is_drawn_only_against_gradients_and_the_guides_have_their_slopes():
    assert not drawn(frame_of(log_axis=1), "distance", "limit")  # extragradient uses two in an iteration
    frame = frame_of(log_axis=1, per_gradient=1)
    ((x, y),) = drawn(frame, "distance", "limit")
    np.testing.assert_allclose([10**x, y], [[1, 600], 0.15 * np.sqrt(2 / 1.0625 / np.array([1, 600]))])
    slopes = [np.diff(np.log10(y)) / np.diff(x) for x, y in drawn(frame, "distance", "slopes")]
    np.testing.assert_allclose(np.ravel(slopes), [-0.5, -1])
    assert not drawn(frame_of(per_gradient=1), "distance", "slopes")


def test_the_average_is_drawn_beside_the_run_that_it_comes_from():
    plain, averaged = (frame_of(schedule="decay", average=each, seed=3) for each in ("none", "uniform"))
    np.testing.assert_array_equal(drawn(averaged, "plane", "iterates"), drawn(plain, "plane", "paths"))
    ends = np.array(drawn(averaged, "plane", "paths"))[..., -1]
    np.testing.assert_allclose(ends, np.array(drawn(plain, "plane", "paths"))[..., 1:].mean(axis=-1))


def test_an_orbit_keeps_its_distance_and_a_spiral_takes_its_average_along():
    results = frame_of(preset="average-of-an-orbit", methods="gda,alternating").results
    assert results["alternating"].iterate.distance[0].min() > 1.5 > 0.02 > results["alternating"].at_end
    assert results["gda"].at_end > 1e6


@pytest.mark.parametrize("stepsize", [1e-3, 1.5, 1e6])
def test_proximal_point_converges_at_any_stepsize(stepsize):
    entry = frame_of(preset="proximal-point", stepsize=stepsize).results["proximal"]
    assert entry.converges and entry.analysis.rho == pytest.approx(1 / abs(1 + stepsize * (0.25 + 1j)))


@pytest.mark.parametrize("tuning", ["shared", "fastest", "quietest"])
def test_the_timescale_ratio_reaches_every_racer_however_it_is_tuned(tuning):
    for entry in frame_of(timescale=3, tuning=tuning, rate=0.97, methods=EVERY_METHOD).results.values():
        inner = entry.method.unwrapped
        by_hand = se.analyze(entry.run.game, inner.replace(dual_stepsize=3 * inner.stepsize))
        assert [entry.analysis.rho, entry.analysis.J] == pytest.approx([by_hand.rho, by_hand.J], abs=1e-5)
        assert tuning != "quietest" or entry.analysis.rho <= 0.97


@pytest.mark.parametrize("key", ["gda", "extragradient", "alternating", "proximal"])
def test_the_anatomy_is_the_drawn_iterates_own_step(key):
    values = {"schedule": "stages", "average": "linear", "timescale": 2, "paused": 1, "at_step": 26}
    frame = frame_of(**values, methods=key)
    ((x, y),), (iterate,) = drawn(frame, "step", "move"), drawn(frame, "plane", "iterates")
    np.testing.assert_allclose([x[:2], y[:2]], np.array(iterate)[:, 25:27])
    assert "− (0.125, 0.250) × " in frame.readouts["step"][-2] and "from" not in frame.readouts["step"][-2]


def test_every_corner_draws():
    corners = {
        "coupling": [0, 1e-300, -1000],
        "curvature": [0, 1],
        "stepsize": [1e-9, 0.5, 1e6],
        "noise": [0, 1e-320, 1000],
        "x0": [0, 1e6],
    }
    wraps = itertools.cycle(itertools.product(["constant", "decay", "stages"], ["none", "linear"]))
    for index, values in enumerate(itertools.product(*corners.values())):
        schedule, average = next(wraps) if index % 7 else ("stages", "none")
        frame = frame_of(
            **dict(zip(corners, values, strict=True)),
            **{"schedule": schedule, "average": average, "timescale": [1, 1000][index % 5 % 2]},
            **{
                "methods": EVERY_METHOD,
                "y0": 0,
                "log_axis": int(index % 11 < 8),
                "steps": [1, 90][index % 13 > 2],
            },
        )
        for picture in frame.plots.values():
            assert all(picture[f"{a}_range"]["start"] < picture[f"{a}_range"]["end"] < np.inf for a in "xy")
        cells = " ".join(cell for _, cells in frame.tables[0].rows for cell in cells)
        assert "nan" not in cells and "not exact" not in cells, values


def test_the_csv_carries_the_wrappers():
    visitor = Visitor("schedule=stages&average=linear&timescale=2&tuning=fastest")
    rows = csv.DictReader(io.StringIO(visitor.ask("action", action="csv")["output"]["text"]))
    last = {row["method"]: number(float(row["expected_distance"])) for row in rows}
    for name, row in visitor.table.items():
        assert [last[name], last[f"{name}, unaveraged"]] == [row["Expected at end"], row["Unaveraged"]]


def test_a_pinned_constant_run_keeps_its_rate_beside_a_decaying_one():
    visitor = Visitor("methods=gda")
    visitor.ask("action", action="pin")
    visitor.edit(schedule="decay")
    assert [row["Rate ρ"] for row in visitor.table.values()] == ["–", "0.9703"]


def test_a_users_count_gets_an_exact_curve_unless_a_step_is_not_linear():
    table = Visitor("", Catalogue(methods=[Harmonic, ClippedLate])).table
    curve = gda_curve(0.25 / np.arange(1, 301), 1, 0.25, 0.15, [2, 1.5])
    assert [table["Harmonic"][name] for name in ("Rate ρ", "Expected at end")] == ["–", number(curve[-1])]
    assert table["ClippedLate"]["Verdict"] == "not exact: the step is not linear"
    for iteration, exact in ((20, True), (200, False)):
        risk = Visitor(
            f"lab=risk&method=clippedlate&iteration={iteration}&runs=50", Catalogue(methods=[ClippedLate])
        )
        assert (risk.table["Exact"]["Quantile"] != "not exact") is exact


@pytest.mark.parametrize(
    "query", ["schedule=decay", "schedule=stages&average=uniform&game=spread&timescale=2"]
)
def test_risk_is_exact_under_a_schedule_and_the_runs_agree(query):
    table = Visitor(f"lab=risk&{query}&level=0.9&runs=4000&iteration=60&steps=60").table
    for name in ("Typical (RMS)", "Quantile", "CVaR"):
        assert float(table["Measured"][name]) == pytest.approx(float(table["Exact"][name]), rel=0.03)


def test_risk_says_why_it_has_no_exact_law():
    assert "no long run" in Visitor("lab=risk&average=uniform&stationary=1").page["caption"]["text"]
    assert Visitor("lab=risk&stationary=1").edit(average="uniform")["values"]["stationary"] == "0"
    K, P = (";".join(",".join(map(str, row)) for row in np.eye(15) * each) for each in (1, 0.5))
    large = Visitor(f"lab=risk&game=own&k=[{K}]&p=[{P}]&schedule=decay&runs=10&steps=4000")
    assert "too large" in large.page["caption"]["text"]


def test_a_design_is_compared_with_an_average_and_then_replaces_it():
    visitor = Visitor(
        "lab=risk&preset=best-for-a-budget&method=gda&stepsize=0.2&average=linear&iteration=400"
    )
    assert visitor.table["Now"]["In words"] == "Safer than any one constant stepsize"
    visitor.ask("action", action="use_safest")
    assert visitor.table["Now"]["In words"] == "As safe as it gets"


def test_a_schedule_follows_its_method_to_the_race_and_a_design_clears_it():
    visitor = Visitor("lab=risk&schedule=decay&power=0.5&timescale=2&steps=200&runs=10")
    typical = visitor.table["Exact"]["Typical (RMS)"]
    visitor.ask("action", action="race")
    assert visitor.table["SAPD"]["Expected at end"] == typical
    visitor.ask("link", query="lab=frontier")
    rate = visitor.table["SAPD"]["Rate ρ"]
    visitor.ask("action", action="race")
    assert visitor.table["SAPD"]["Rate ρ"] == rate


@pytest.mark.parametrize("query", ["power=1.5", "delay=0", "timescale=0", "stage_length=0", "average=median"])
def test_a_bad_value_is_refused_by_name(query):
    (notice,) = Visitor(f"schedule=decay&{query}").page["notices"]
    assert query.partition("=")[0] in notice


def test_the_close_up_follows_two_timescales_and_proximal_point_takes_no_trial():
    frame = frame_of(methods="proximal", timescale=3, stepsize=1e-3, noise=0, paused=1, at_step=1, flow=1)
    (flow,), (move,) = drawn(frame, "step", "flow"), drawn(frame, "step", "move")
    np.testing.assert_allclose(np.array(flow)[:, -1], np.array(move)[:, 1], atol=2e-5)
    assert frame.plots["step"]["names"]["data"]["text"] == ["z", "z⁺"]
    assert frame.readouts["step"][1].startswith("At z⁺, ")

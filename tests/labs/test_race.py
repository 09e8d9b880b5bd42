import csv
import io
import itertools

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.framework.formatting import number, rate
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.race.presets import PRESETS
from visiting import Visitor

RACE = Catalogue().lab("race")


def frame_of(**values):
    return next(RACE.frames(RACE.read_keywords(values)))


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.key)
def test_each_caption_holds_for_its_preset(preset):
    assert Visitor(f"preset={preset.key}").page["caption"] == {"text": preset.caption, "preset": preset.key}


@pytest.mark.parametrize(
    "query",
    [
        "preset=coupling-dominates&stepsize=0.04",
        "preset=coupling-dominates&stepsize=2",
        "preset=coupling-dominates&methods=sapd",
        "preset=frontier-drag&curvature=0",
        "preset=pure-rotation&curvature=0.01",
        "preset=no-momentum&momentum=0.1",
        "preset=noise-floor&stepsize=0.003",
        "preset=noise-floor&noise=0",
        "preset=each-at-its-best&tuning=shared",
    ],
)
def test_a_caption_goes_once_it_is_false(query):
    assert Visitor(query).page["caption"]["preset"] is None


def test_coupling_dominates_shows_two_turns_of_gda_while_the_others_converge():
    frame = frame_of(preset="coupling-dominates")
    gda = frame.results["gda"].run.path[0] @ [1, 1j]
    in_view = gda[
        : np.argmax(np.maximum(abs(gda.real), abs(gda.imag)) > frame.plots["plane"]["x_range"]["end"])
    ]
    assert abs(np.unwrap(np.angle(in_view))[-1] - np.angle(gda[0])) > 4 * np.pi
    assert all(frame.results[key].run.measured[0] < 0.05 * abs(gda[0]) for key in ("extragradient", "sapd"))


def test_frontier_drag_trades_speed_for_quiet_by_the_closed_form():
    frame = frame_of(preset="frontier-drag")
    x, J = (frame.plots["frontier"]["curves"]["data"][column][0] for column in ("xs", "ys"))
    assert 1 - 1 / x[-1] == pytest.approx(np.sqrt(1 - 0.25 / 1.25))
    assert J[-1] == pytest.approx(np.sqrt(2 * 0.4**2 / 0.2), rel=1e-3)
    assert (np.diff(x) <= 0).all() and (np.diff(J) >= 0).all()


def test_no_momentum_keeps_its_orbit_until_momentum_damps_it():
    orbit, damped = (
        frame_of(preset="no-momentum", momentum=m).results["sapd"].run.distance[0] for m in (0, 0.9)
    )
    assert orbit[-50:].max() == pytest.approx(orbit[:50].max(), rel=0.01)
    assert damped[-1] < 1e-4


def test_the_ellipse_holds_95_percent_of_a_long_run():
    frame = frame_of(preset="noise-floor", methods="sapd", steps=5000, x0=0, y0=0)
    outline = np.array([frame.plots["plane"]["ellipses"]["data"][column][0] for column in ("xs", "ys")])[
        :, :-1
    ]
    path = frame.results["sapd"].run.path[0]
    inside = np.einsum("ki,ij,kj->k", path, np.linalg.inv(2 * np.cov(outline, bias=True)), path) < 1
    assert inside.mean() == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("query", "method", "verdict"),
    [
        ("coupling=2&curvature=0.1", "GDA", "diverges: stable below η = 0.0499"),
        ("curvature=0", "GDA", "diverges at every stepsize"),
        ("curvature=0&momentum=0&stepsize=3", "SAPD", "diverges: marginal below η = 2.00"),
        ("curvature=0&coupling=0", "GDA", "marginal: neither in nor out"),
        ("stepsize=0.003", "SAPD", "still converging"),
        ("stepsize=0.003&x0=0&y0=0", "SAPD", "converges: rising to its floor"),
        ("noise=0", "SAPD", "converges: no noise, no floor"),
        ("", "SAPD", "converges: at its floor"),
    ],
)
def test_verdicts(query, method, verdict):
    assert Visitor(query).table[method]["Verdict"] == verdict


def test_every_corner_draws():
    corners = {
        "coupling": [0, 1e-300, -1000],
        "curvature": [0, 1000],
        "stepsize": [1e-9, 1e6],
        "noise": [0, 1e-320, 1000],
        "x0": [0, 1e6],
    }
    everything = {"methods": [kind.key for kind in se.METHODS], "expected": 1, "eigenvalues": 1, "y0": 0}
    for index, values in enumerate(itertools.product(*corners.values())):
        frame = frame_of(
            **dict(zip(corners, values, strict=True)), **everything, steps=[1, 40, 300][index % 7 % 3]
        )
        for picture in frame.plots.values():
            assert all(picture[f"{a}_range"]["start"] < picture[f"{a}_range"]["end"] < np.inf for a in "xy")
        dots = frame.plots["frontier"]["dots"]["data"]
        assert np.isfinite([dots["x"], dots["y"]]).all() and len(dots["x"]) == 5
        cells = " ".join(cell for _, cells in frame.tables[0].rows for cell in cells)
        assert "nan" not in cells and "not exact" not in cells, values


def test_the_noise_draw_stays_fixed_while_a_slider_moves():
    clean, quiet, loud = (frame_of(noise=noise).results["sapd"].run.path for noise in (0, 0.1, 0.2))
    np.testing.assert_allclose(loud - clean, 2 * (quiet - clean), atol=1e-12)


def test_taking_the_stepsize_ends_the_tuning():
    visitor = Visitor("preset=each-at-its-best")
    assert visitor.table["GDA"]["Tuned to"] == "η = 0.09901"
    assert visitor.edit(stepsize=0.05)["values"]["tuning"] == "shared"


def test_a_ghost_survives_in_the_link():
    visitor = Visitor("preset=pure-rotation")
    paths = next(patch for plot, name, patch in visitor.page["patches"] if (plot, name) == ("plane", "paths"))
    visitor.ask("action", action="pin")
    reopened = Visitor(visitor.ask("preset", preset="noise-floor")["query"])
    ghost = next(patch for *name, patch in reopened.page["patches"] if name == ["plane", "ghost"])
    assert [ghost["data"][axis] for axis in ("xs", "ys")] == [paths["data"][axis] for axis in ("xs", "ys")]


def test_the_csv_is_the_run():
    rows = list(csv.DictReader(io.StringIO(Visitor("seed=4").ask("action", action="csv")["output"]["text"])))
    game, method = se.QuadraticGame(1, 0.25), se.SAPD(stepsize=0.25, momentum=0.8)
    run = se.simulate(game, method, start=[2, 1.5], noise=0.15, seed=4)
    assert [float(row["distance"]) for row in rows if row["method"] == "SAPD"] == run.distance[0].tolist()


def test_numbers_never_round_into_a_wrong_verdict():
    assert [rate(rho) for rho in (0.97026, 1.0, 0.999999, 1.00002)] == [
        "0.9703",
        "1.0000",
        "0.9999990",
        "1.000020",
    ]
    assert [number(value) for value in (0.09996, 1234.5, 2.5e-7, np.inf)] == [
        "0.100",
        "1234",
        "2.50×10⁻⁷",
        "∞",
    ]


def test_design_is_in_the_race():
    table = Visitor("coupling=1&curvature=0.5&tuning=quietest&rate=0.8").table
    assert table["GDA"]["Verdict"] == "out of reach: 0.89443 is reachable"
    assert table["SAPD"]["Rate ρ"] == table["Extragradient"]["Rate ρ"] == "0.8000"
    assert float(table["SAPD"]["Robustness J"]) <= 0.88133

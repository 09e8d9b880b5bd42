"""The race as work. Patience is set to none or to no end, so that no test depends on the clock."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine.core import work
from saddle_playground.framework import pacing
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.games import lab as games_lab
from saddle_playground.labs.race import lab as race_lab
from saddle_playground.labs.race import racing
from visiting import Visitor

SHARE = 1.0


@dataclass(frozen=True, kw_only=True)
class Soft(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        y = y + self.stepsize * np.tanh(oracle.grad_y(x, y))
        return x - self.stepsize * oracle.grad_x(x, y), y, None


@dataclass(frozen=True, kw_only=True)
class Rooted(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        stepsize = self.stepsize / math.sqrt(k := (memory or 0) + 1)
        return x - stepsize * oracle.grad_x(x, y), y + stepsize * oracle.grad_y(x, y), k


@dataclass(frozen=True, kw_only=True)
class Mine(se.GDA):
    pass


OWN = Catalogue(methods=[Soft, Rooted, Mine])


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(work, "SLICE_SECONDS", -1)
    monkeypatch.setattr(race_lab, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(pacing, "LATER_FRAME_SECONDS", -1)


def frames_of(**values):
    lab = OWN.lab("race")
    return lab.frames(lab.read_keywords({"steps": 20} | values))


def cells(frame):
    return {style.label: row for style, row in frame.tables[0].rows}


@pytest.mark.parametrize("values", [{}, {"tuning": "quietest"}, {"schedule": "decay", "average": "linear"}])
def test_built_in_methods_take_one_frame(impatient, values):
    (frame,) = frames_of(methods="gda,extragradient,sapd", **values)
    assert frame.progress is None


def test_an_own_method_that_is_done_in_time_takes_one_frame(monkeypatch):
    monkeypatch.setattr(race_lab, "PATIENCE_SECONDS", math.inf)
    assert len(list(frames_of())) == 1


def test_a_slow_method_grows_beside_the_finished_ones(impatient):
    *interim, last = frames_of(methods="gda,soft", seed=11)
    whole = last.plots["plane"]["paths"]["data"]["xs"]
    for frame in interim:
        assert "Soft" in frame.progress.text
        assert (frame.legend, frame.tables[0].columns) == (last.legend, last.tables[0].columns)
        assert cells(frame)["GDA"] == cells(last)["GDA"]
        assert set(cells(frame)["Soft"]) == {"…", "not finished"}
        assert frame.plots["distance"]["x_range"] == last.plots["distance"]["x_range"]
        for part, line in zip(frame.plots["plane"]["paths"]["data"]["xs"], whole, strict=True):
            np.testing.assert_array_equal(part, line[: len(part)])
    assert len({len(frame.plots["plane"]["paths"]["data"]["xs"][1]) for frame in interim}) > 10
    assert last.progress is None
    assert "…" not in cells(last)["Soft"]


@pytest.mark.parametrize("average", ["none", "uniform"])
def test_a_change_of_view_does_not_step_again(impatient, average):
    first, again = (
        list(frames_of(methods="soft", seed=12, average=average, log_axis=flag)) for flag in (0, 1)
    )
    assert any(frame.progress.fraction for frame in first[:-1])
    assert not any(frame.progress.fraction for frame in again[:-1])


def test_a_changed_global_is_not_answered_from_memory(monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Reads(se.Method):
        stepsize: float

        def step(self, oracle, x, y, memory):
            return SHARE * np.tanh(x), y, None

    catalogue, ends = Catalogue(methods=[Reads]), []
    state = catalogue.lab("race").read_keywords({"methods": "reads", "steps": 1})
    for share in (0.5, 0.25):
        monkeypatch.setitem(globals(), "SHARE", share)
        ends.append(racing.race(catalogue.registry, state)["reads"].run.path[0, -1, 0])
    assert ends == pytest.approx([0.5 * math.tanh(2), 0.25 * math.tanh(2)])


@pytest.mark.parametrize(
    "query",
    [
        "methods=soft&per_gradient=1&log_axis=1&zoom=paths&noise=0",
        "methods=rooted,mine&tuning=quietest&eigenvalues=1&expected=1&zoom=floor",
        "methods=gda,soft,rooted&schedule=stages&average=uniform",
        "methods=soft&paused=1&at_step=5&flow=1",
    ],
)
def test_every_unfinished_frame_fits_the_page(impatient, query):
    visitor = Visitor(f"steps=20&{query}", OWN)
    visitor.ask("action", action="pin")
    page = visitor.edit(coupling=0.9)
    assert (page["progress"], page["stale"]) == (None, [])
    assert "…" not in {cell for row in visitor.table.values() for cell in row.values()}
    assert f"{next(iter(visitor.table))},20," in visitor.ask("action", action="csv")["output"]["text"]


@pytest.mark.parametrize(
    ("values", "plots"),
    [
        ({"hide": "frontier,plane"}, {"distance"}),
        ({"focus": "frontier"}, {"frontier"}),
        ({"focus": "step"}, {"plane", "distance", "frontier"}),
        ({"focus": "plane", "hide": "plane"}, {"distance", "frontier"}),
    ],
)
def test_only_plots_in_view_get_data(values, plots):
    (frame,) = frames_of(methods="gda", **values)
    assert frame.plots.keys() == plots


@pytest.mark.parametrize("preset", ["dirac-gan", "rock-paper-scissors"])
def test_slow_runs_in_the_games_lab_report_progress_and_end_the_same(impatient, monkeypatch, preset):
    lab = OWN.lab("games")
    state = lab.read_keywords({"preset": preset, "methods": "gda,mine", "steps": 20})
    monkeypatch.setattr(games_lab, "PATIENCE_SECONDS", math.inf)
    (quick,) = lab.frames(state)
    monkeypatch.setattr(games_lab, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(pacing, "FIRST_FRAME_SECONDS", -1)
    *interim, last = lab.frames(state)
    assert {frame.progress.text for frame in interim} == {"Running GDA", "Running Mine"}
    assert all({*lab.plots, "table"} <= {*frame.stale} for frame in interim)
    assert (cells(last), last.progress) == (cells(quick), None)

"""The Learning lab, through the conversation that a page has with it."""

import csv
import gc
import io
import subprocess
import sys
import weakref
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import saddle_engine as se
from made_up import SAMPLES, wide_csv
from saddle_playground.framework import pacing
from saddle_playground.framework.fields import File, Number
from saddle_playground.framework.state import Refusal, Unclear
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.learning import own_data, plot_data
from saddle_playground.labs.learning.presets import PRESETS
from saddle_playground.labs.learning.state import PROBLEMS
from visiting import Visitor

LAB = Catalogue().lab("learning")
BEARINGS = (Path(__file__).parents[2] / "assets" / "bearings.csv").read_text(encoding="utf-8")
LABEL_FIRST = "\n".join(",".join(line.split(",")[::-1]) for line in BEARINGS.splitlines())


def upload(visitor, text):
    return visitor.upload("file", "mine.csv", text.encode())


def sample(name):
    return (SAMPLES / f"{name}.csv").read_text(encoding="utf-8")


def with_file(text, **values):
    state = LAB.defaults.replace(problem="robust", gradients=20, **values)
    return LAB.settle(state.replace(file=File("mine.csv", str(hash(text)), text.encode())), ["file"])


def last_frame(state):
    *_, frame = LAB.frames(state)
    return frame


BREAKS = {
    "double-well": {"coupling": 0.3},
    "two-timescales": {"timescale": 2},
    "fair-race": {"tuning": "usual"},
    "decaying-stepsize": {"schedule": "constant"},
    "averaged-minibatches": {"average": "none"},
    "rare-class": {"penalty": 10},
    "under-attack": {"attack": 0.1},
    "prices-of-walls": {"target_x": 0},
    "two-wells": {"coupling": 1.5},
    "merely-concave": {"curvature": 0.3},
    "outliers": {"penalty": 100},
    "minibatch-noise": {"variance_reduction": 1},
    "variance-reduction": {"variance_reduction": 0},
    "non-convex-fit": {"nonconvex": 0},
}


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.key)
def test_a_caption_shows_only_while_it_is_true(preset):
    visitor = Visitor(f"lab=learning&preset={preset.key}")
    assert visitor.page["caption"]["text"] == preset.caption
    assert visitor.edit(**BREAKS[preset.key])["caption"]["preset"] is None
    other = "constrained" if preset.values["problem"] == "well" else "well"
    assert Visitor(f"lab=learning&preset={preset.key}&problem={other}").page["caption"]["preset"] is None


def test_the_double_well_matches_its_known_cycles():
    table = Visitor("lab=learning&preset=double-well").table
    assert [row["Verdict"] for row in table.values()] == ["circles"] * 3 + ["converged in 404 gradients"]
    assert [float(row["Largest |x|"]) for row in table.values()] == pytest.approx(
        [1.03, 0.89, 0.9, 0], abs=0.006
    )


@pytest.mark.parametrize("curvature", [0, 1e-308, 0.01, 0.3, 1000])
def test_the_objective_fills_its_plot(curvature):
    stages = last_frame(LAB.read_keywords({"curvature": curvature})).plots["stages"]
    assert stages["objective"]["data"]["y"].max() > stages["y_range"]["end"] / 2


def test_the_centres_are_where_the_stages_begin():
    plots = last_frame(LAB.read_keywords({"stage_steps": 100, "methods": "sapdplus"})).plots
    centres, path = plots["paths"]["centres"]["data"], plots["paths"]["paths"]["data"]
    assert centres["at"].tolist() == [0, 100, 200, 300, 400, 500]
    assert centres["x"].tolist() == path["xs"][0][:-1:100].tolist()


@pytest.mark.parametrize(
    ("query", "verdicts"),
    [
        ("stepsize=3", {"diverges"}),
        ("noise=0.2", {"circles", "hovers in the noise"}),
        ("stepsize=0.001", {"still improving"}),
        ("problem=constrained&pace=30&methods=gda", {"diverges"}),
        ("problem=robust&pace=1000&methods=gda", {"diverges"}),
        ("problem=robust&batch=0.1&methods=gda&pace=0.001", {"stopped at 20,000 steps"}),
    ],
)
def test_verdicts_are_in_words(query, verdicts):
    table = Visitor(f"lab=learning&{query}").table
    assert {
        row["Verdict"] for name, row in table.items() if "fit" not in name and name != "Exact"
    } == verdicts


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_end_of_every_range_draws(problem):
    start = LAB.defaults.replace(problem=problem, gradients=12, methods=(*LAB.defaults.methods, "optimistic"))
    fields = {n: each for n, each in start.fields().items() if isinstance(each, Number) and each.shown(start)}
    ends = {name: each.limits for name, each in fields.items()} | {"gradients": (2, 40)}
    corners = [{name: end} for name, pair in ends.items() for end in pair]
    random = np.random.default_rng(0)
    corners += [{name: pair[random.integers(2)] for name, pair in ends.items()} for _ in range(6)]
    for corner in corners:
        frame = last_frame(start.replace(**corner))
        assert frame.progress is None
        assert Packer().pack({"plots": frame.plots})
        assert "not exact" not in str(frame.tables), corner
        for name, patch in (item for picture in frame.plots.values() for item in picture.items()):
            assert len({len(column) for column in patch.get("data", {"": []}).values()}) == 1, (corner, name)
            assert patch.get("start", 0) < patch.get("end", 1), (corner, name)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_users_method_races_on_every_problem(problem):
    @dataclass(frozen=True, kw_only=True)
    class Twin(se.Method):
        stepsize: float

        def step(self, oracle, x, y, memory):
            assert isinstance(x, np.ndarray)
            x = oracle.project_x(x - self.stepsize * oracle.grad_x(x, y))
            return x, oracle.project_y(y + self.stepsize * oracle.grad_y(x, y)), None

    query = f"lab=learning&problem={problem}&gradients=50&methods=twin,alternating"
    table = Visitor(query, Catalogue(methods=[Twin])).table
    assert table["Twin"] == table["Alternating GDA"]


def test_an_upload_is_fitted_and_its_gaps_are_counted():
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    page = upload(visitor, BEARINGS)
    assert [page["values"][name] for name in ("data", "label", "positive")] == ["file", "failed", "yes"]
    assert "39 held-out rows. Left out 3 rows with missing values." in page["tables"][0]["note"]
    visitor.edit(holdout=0)
    assert visitor.table["Robust fit"]["Objective φ"] == "0.152217"
    assert visitor.edit(problem="adversarial")["values"]["data"] == "file"
    assert "Under attack" in visitor.table["Robust fit"]


def test_a_file_whose_last_column_is_not_the_label_waits_for_one():
    visitor = Visitor("lab=learning&problem=robust&gradients=20&holdout=0")
    page = upload(visitor, LABEL_FIRST)
    assert (page["errors"], page["tables"], page["values"]["label"]) == ({}, [], "")
    assert "“temperature” has 104 different values" in page["caption"]["text"]
    assert "choose one first" in visitor.ask("action", action="models_csv")["errors"]["label"]
    assert "too many for classes" in visitor.edit(label="hours")["errors"]["label"]
    visitor.edit(label="failed")
    assert visitor.table["Robust fit"]["Objective φ"] == "0.152217"
    visitor.edit(label="alloy")
    assert [each["label"] for each in visitor.edit(positive="bronze")["legend"][:2]] == [
        "not bronze",
        "bronze",
    ]
    assert upload(visitor, BEARINGS)["values"]["label"] == "failed"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (sample("one_class"), "has one class only"),
        (BEARINGS.replace("yes", "no"), "has one class only"),
        ("".join(f"{i / 7},{i / 9}\n" for i in range(30)), "too many for classes"),
        ("id,y\n1,a\n2,a\n3,b\n", "no feature is left"),
    ],
    ids=lambda each: each[:18],
)
def test_a_refused_file_leaves_the_last_one(text, cause):
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    before = upload(visitor, BEARINGS)["values"]
    page = upload(visitor, text)
    assert cause in page["errors"]["file"]
    assert page["values"] == before


@pytest.mark.parametrize(
    ("name", "column", "why"),
    [
        ("pandas_default", "column 1", "row numbers"),
        ("id_column", "Id", "row numbers"),
        ("sparse_note", "note", "missing in most rows"),
    ],
)
def test_a_column_that_is_no_feature_is_left_out_and_can_be_ticked(name, column, why):
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    upload(visitor, sample("clean"))
    clean = visitor.table
    page = upload(visitor, sample(name))
    assert (visitor.table, page["values"]["unticked"]) == (clean, column)
    assert f"Left out “{column}”: {why}." in page["tables"][0]["note"]
    assert f"“{column}”" not in visitor.edit(unticked="")["tables"][0]["note"]
    assert visitor.table != clean


def test_unticking_a_feature_is_like_deleting_its_column():
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    upload(visitor, "\n".join(line.partition(",")[2] for line in sample("clean").splitlines()))
    without_width = visitor.table
    upload(visitor, sample("clean"))
    assert "Left out “width”: as you chose." in visitor.edit(unticked="width")["tables"][0]["note"]
    assert visitor.table == without_width
    page = visitor.edit(unticked="width\ndepth\nmass")
    assert "no feature is left" in page["errors"]["unticked"]
    assert page["values"]["unticked"] == "width"
    assert upload(visitor, sample("id_column"))["values"]["unticked"] == "Id"


def test_the_users_choices_survive_a_restore_and_a_stated_decimal_mark():
    state = with_file(BEARINGS).replace(label="alloy", positive="bronze", unticked=("hours",))
    assert LAB.settle(state, ()) == state
    assert LAB.settle(state.replace(decimal="point"), ["decimal"]) == state.replace(decimal="point")
    all_ticked = with_file(sample("id_column")).replace(unticked=())
    assert LAB.settle(all_ticked, ()) == all_ticked


@pytest.mark.parametrize(
    ("text", "kind"),
    [("x;y\n1.234;a\n987;b\n", Unclear), ("a,y\n1,5,0\n1,7,1\n", Unclear), (sample("one_class"), Refusal)],
    ids=["mark", "header", "one class"],
)
def test_a_file_waits_only_if_an_option_may_mend_it(text, kind):
    with pytest.raises(Refusal) as refused:
        with_file(text)
    assert (type(refused.value), refused.value.name) == (kind, "file")


def test_the_decimal_mark_that_a_new_file_asks_for_applies_to_it_alone():
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    upload(visitor, BEARINGS)
    before = visitor.edit(positive="no")["values"]
    page = upload(visitor, "x;y\n1.234;a\n987;b\n")
    assert ("set the decimal mark" in page["errors"]["file"], page["values"]) == (True, before)
    assert visitor.edit(decimal="comma")["values"]["label"] == "y"
    assert upload(visitor, BEARINGS)["values"]["decimal"] == "auto"


def test_a_very_wide_file_is_fitted_and_its_lists_stay_short():
    state = with_file(wide_csv())
    frame = last_frame(state)
    assert frame.results.fits.robust.converged
    assert "10,000 features" in frame.tables[0].note
    for name in ("label", "unticked"):
        assert 100 < len(state.fields()[name].options(state)) <= 200


def test_a_link_cannot_claim_a_file():
    page = Visitor("lab=learning&problem=robust&data=file&label=y&gradients=20").page
    assert page["values"]["data"] == "imbalanced"
    assert "choose a CSV file first" in page["notices"][0]


def test_a_file_is_forgotten_with_its_visit():
    state = with_file(BEARINGS + "\n")
    kept = [weakref.ref(own_data.reading(state).sheet), weakref.ref(last_frame(state).results.fits.rows)]
    del state
    gc.collect()
    assert [each() for each in kept] == [None, None]


@pytest.mark.parametrize("features", [1, 2, 5])
def test_the_drawn_boundaries_are_exact(features):
    random = np.random.default_rng(0)
    table = random.normal(size=(60, features))
    labels = table.sum(axis=1) + random.normal(size=60) > 0.5
    text = "\n".join(",".join(map(str, [*row, int(label)])) for row, label in zip(table, labels, strict=True))
    fits = last_frame(with_file(text, penalty=0.2)).results.fits
    picture, data = plot_data.points(fits), fits.rows.fitted
    points, order = picture["rows"]["data"], np.argsort(data.labels, kind="stable")
    for name, x in (("robust", fits.robust.x), ("ordinary", fits.ordinary)):
        (x0, x1), (y0, y1) = picture[name]["data"]["xs"][0], picture[name]["data"]["ys"][0]
        side = (points["x"] - x0) * (y1 - y0) - (points["y"] - y0) * (x1 - x0)
        assert np.corrcoef(side, (data.rows @ x)[order])[0, 1] == pytest.approx(1)


def test_exports_keep_names_as_text():
    visitor = Visitor("lab=learning&problem=robust&gradients=20")
    upload(visitor, BEARINGS.replace("hours", '"=SUM(1,2)"'))
    models = list(csv.reader(io.StringIO(visitor.ask("action", action="models_csv")["output"]["text"])))
    assert [row[0] for row in models[3:6]] == ["offset", "'=SUM(1,2)", "alloy = bronze"]
    race = visitor.ask("action", action="race_csv")["output"]["text"].splitlines()
    assert race[-1].startswith("SAPD,20.0,")


def test_long_work_reports_progress_and_can_be_abandoned(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_FRAME_SECONDS", -1)
    state = with_file(BEARINGS + "\n\n")
    assert next(LAB.frames(state)).progress.text.startswith("Fitting")
    *waiting, last = LAB.frames(state)
    assert waiting[-1].progress.text.startswith("Racing")
    assert last.progress is None
    assert len(list(LAB.frames(state))) == 1


def test_the_examples_need_none_of_what_reads_a_file():
    script = """
import sys
sys.modules.update(pandas=None, charset_normalizer=None)
import saddle_playground.parsing.matrices
from saddle_playground.labs.catalogue import Catalogue
lab = Catalogue().lab("learning")
for problem in ("well", "robust", "adversarial", "constrained"):
    list(lab.frames(lab.read_keywords({"problem": problem, "gradients": 4})))
"""
    subprocess.run([sys.executable, "-c", script], check=True)

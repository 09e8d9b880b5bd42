"""What each lab opens on, and the plane's shading, view, step and pinned run."""

import base64

import numpy as np
import pytest

from saddle_playground.labs.catalogue import LABS, Catalogue
from saddle_playground.labs.race.plot_data import HIGH
from visiting import Visitor

RACE = Catalogue().lab("race")


def plots(**values):
    return next(RACE.frames(RACE.read_keywords(values))).plots


def test_each_lab_opens_on_one_idea_and_older_links_keep_their_meaning():
    assert Visitor("lab=learning").page["values"]["preset"] == "under-attack"
    assert Visitor("lab=learning&coupling=0.5").page["values"]["problem"] == "well"
    assert "frontier" in Visitor("lab=descent&theme=dark").page["hidden"]
    assert "frontier" not in Visitor("lab=descent&condition=9").page["hidden"]
    assert [Visitor(f"lab=risk{more}").page["values"]["columns"] for more in ("", "&level=0.9")] == ["0", "1"]


@pytest.mark.parametrize("key", LABS)
def test_every_row_column_and_control_explains_itself(key):
    lab = Catalogue().lab(key)
    for preset in lab.presets:
        (table,) = Visitor(f"lab={key}&preset={preset.key}").page["tables"]
        assert all(help for _, help in table["columns"][1:]) and all(row["help"] for row in table["rows"])
        assert table["key"] and table["key"].keys() <= dict(table["columns"]).keys()
    assert all(field.help for field in lab.defaults.fields().values())


@pytest.mark.parametrize(("b", "mu"), [(1, 0.25), (-2, 0), (0, 1)])
def test_the_shading_follows_the_contours_of_L(b, mu):
    bands = plots(coupling=b, curvature=mu)["plane"]["heights"]["data"]
    for ((x,),), ((y,),), colour in zip(*bands.values(), strict=True):
        L = (mu * x * x / 2 + b * x * y - mu * y * y / 2)[:-1]
        assert pytest.approx(L[0], rel=1e-6) == L and (L[0] > 0) == (colour == HIGH)


def test_the_view_fits_the_floor_or_the_paths():
    def reach(plane):
        return plane["x_range"]["end"] - plane["x_range"]["start"]

    floor = plots(zoom="floor", noise=0.01)["plane"]
    assert 0.6 < np.ptp(floor["ellipses"]["data"]["xs"][0]) / reach(floor) < 1
    paths = plots(zoom="paths", preset="coupling-dominates")["plane"]
    gda = paths["paths"]["data"]["xs"][0]
    assert paths["x_range"]["start"] < gda.min() and 0.6 < np.ptp(gda) / reach(paths) < 1
    assert "is not paths, floor" in Visitor("zoom=1,2").page["notices"][0]


@pytest.mark.parametrize("zoom", ["paths", "floor", "1e9,0,1e-30", "0,0,1e300"])
@pytest.mark.parametrize(
    "query", ["coupling=1000&stepsize=1000", "coupling=0&curvature=0&x0=0&y0=0&noise=0", ""]
)
def test_every_view_and_step_draws_at_the_corners(zoom, query):
    assert Visitor(f"{query}&zoom={zoom}&paused=1&at_step=200&flow=1").page["readouts"]["step"]


def test_a_gda_step_on_pure_rotation_leaves_along_the_tangent():
    values = {"preset": "pure-rotation", "paused": 1, "at_step": 1}
    drawn = plots(**values)["step"]
    x, y = (drawn["gradients"]["data"][axis][0][:2] for axis in ("xs", "ys"))
    assert (x.tolist(), y.tolist()) == ([1, 1], [0, 0.2])
    assert np.hypot(*drawn["circle"]["data"].values()) == pytest.approx(1)
    assert next(RACE.frames(RACE.read_keywords(values))).readouts["step"][-1] == (
        "It lands outside the circle: the distance goes from 1.000 to 1.020."
    )
    assert "step" in Visitor("paused=1").page["hidden"]  # the class is still to guess


def test_a_slow_gda_is_explained_and_then_seen_to_arrive():
    visitor = Visitor("preset=coupling-dominates&stepsize=0.025")
    caption = visitor.page["caption"]
    assert caption["text"].startswith("GDA converges, but slowly")
    assert "offer" not in visitor.edit(**caption["offer"]["edits"])["caption"]
    (distances, *_) = next(
        patch for *name, patch in visitor.page["patches"] if name == ["distance", "paths"]
    )["data"]["ys"]
    assert np.frombuffer(base64.b64decode(distances["float32"]), "<f4")[-1] < 3 * float(
        visitor.table["GDA"]["Floor σJ"]
    )


def test_a_pinned_run_has_rows_and_a_legend_that_say_what_differs():
    visitor = Visitor("methods=gda")
    before = visitor.table["GDA"]
    visitor.ask("action", action="pin")
    page = visitor.edit(stepsize=0.1)
    assert visitor.table["GDA, pinned at η = 0.25"] == before != visitor.table["GDA"]
    saved = [entry["label"] for entry in page["slideLegend"]]
    assert {"Faint: pinned at η = 0.25", "GDA, pinned at η = 0.25: ρ 0.9703, J 1.461"} <= {*saved}


@pytest.mark.parametrize("schedule", ["constant", "decay", "stages"])
def test_the_noise_floor_can_be_fitted_under_any_schedule(schedule):
    patches = Visitor(f"zoom=floor&schedule={schedule}").page["patches"]
    (view,) = (patch for *name, patch in patches if name == ["plane", "x_range"])
    assert 0.219 < view["end"] < 3 * 0.219  # GDA's floor, the widest

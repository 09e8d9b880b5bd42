import csv
import io
import itertools
import math

import numpy as np
import pytest

import saddle_engine as se
from designed_methods import Dials, Fixed, Signs
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.frontier.presets import PRESETS
from visiting import Visitor

CATALOGUE = Catalogue()
LAB = CATALOGUE.lab("frontier")
OWN = Catalogue(methods=[Fixed, Dials, Signs])


def visit(query="", catalogue=CATALOGUE):
    return Visitor(f"lab=frontier&{query}", catalogue)


def frames(lab=LAB, **values):
    return lab.frames(lab.read_keywords(values))


def last(lab=LAB, **values):
    return [*frames(lab, **values)][-1]


def data(frame, plot, source):
    return frame.plots[plot][source]["data"]


def matrix_text(matrix):
    return "\n".join(" ".join(map(repr, row)) for row in matrix.tolist())


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.key)
def test_each_caption_holds_for_its_preset(preset):
    assert visit(f"preset={preset.key}").page["caption"] == {"text": preset.caption, "preset": preset.key}


@pytest.mark.parametrize(
    "query",
    [
        "preset=name-your-rate&rate=0.95",
        "preset=pay-per-gradient&per_gradient=0",
        "preset=price-of-a-guarantee&rate=0.6",
        "preset=price-of-a-guarantee&certificate=0",
        "preset=off-the-frontier&stepsize=0.1&momentum=1",
    ],
)
def test_a_caption_goes_when_it_is_no_longer_true(query):
    assert visit(query).page["caption"]["preset"] is None


def test_the_table_shows_each_design_and_says_which_rate_is_reachable():
    visitor, game = visit("preset=&curvature=0.5&rate=0.8"), se.QuadraticGame(1, 0.5)
    assert visitor.table["GDA"]["Verdict"] == "out of reach: 0.89443 is reachable"
    visitor.edit(rate=0.95)
    for kind in (se.GDA, se.Extragradient, se.SAPD):
        row = visitor.table[kind.name]
        assert row["Rate ρ"] == "0.9500"
        expected = se.analyze(game, se.design(game, kind, rate=0.95)).J
        assert float(row["Robustness J"]) == pytest.approx(expected, abs=1e-4)
    assert "0.89443" in visitor.edit(rate=0.5, method="gda")["caption"]["text"]


def test_a_point_on_the_frontier_sets_the_target():
    visitor = visit("tuning=shared")
    values = visitor.ask("point", plot="frontier", x=25.0, y=1.0)["values"]
    assert (values["rate"], values["tuning"]) == ("0.96", "quietest")
    assert visitor.table["SAPD"]["Rate ρ"] == "0.9600"


def test_a_map_reads_and_sets_the_parameters_under_the_pointer():
    visitor, place = visit("dual_stepsize=0.7"), {"plot": "robustness", "x": math.log(0.25), "y": 0.5}
    exact = se.analyze(se.QuadraticGame(1, 0.5), se.SAPD(stepsize=0.25, momentum=0.5))
    assert visitor.ask("hover", **place) == f"η = 0.25, θ = 0.5\nρ = {exact.rho:.4f}, J = {exact.J:.4f}"
    assert visitor.ask("hover", **place | {"x": math.log(9)}).endswith("diverges")
    visitor.ask("point", **place)
    assert visitor.table["SAPD"]["Parameters"] == "η = 0.25, θ = 0.5"
    assert visitor.table["SAPD"]["Rate ρ"] == f"{exact.rho:.4f}"


def test_the_maps_hold_the_exact_values_and_the_edge_is_where_rho_is_one():
    frame, game = last(), se.QuadraticGame(1, 0.5)
    (image,), (x,), (y,), (width,), (height,) = data(frame, "robustness", "map").values()
    rows, columns = (np.arange(size) + 0.5 for size in image.shape)
    momentum = np.clip(y + height * rows / len(rows), 0, 1)[:, None]
    exact = se.analyze(game, se.SAPD(stepsize=np.exp(x + width * columns / len(columns)), momentum=momentum))
    assert np.nan_to_num(10**image, nan=np.inf) == pytest.approx(exact.J)
    assert 1 - 10 ** -data(frame, "rates", "map")["image"][0][exact.rho < 1] == pytest.approx(
        exact.rho[exact.rho < 1]
    )
    edge = data(frame, "rates", "edge")
    on_edge = se.analyze(game, se.SAPD(stepsize=np.exp(edge["x"]), momentum=edge["y"]))
    assert on_edge.rho == pytest.approx(1, abs=0.01)


def test_the_certificate_stands_beside_the_exact_design():
    visitor = visit("game=spread&curvature=0.5&dual_curvature=0.25&rate=0.9&certificate=1")
    certified = visitor.table["SAPD, certified"]
    assert certified["Parameters"] == "ηx = 0.4691, ηy = 0.9383, θ = 0.81"
    assert certified["Certified ρ"] == "0.9000"
    assert float(certified["Rate ρ"]) < 0.9
    visitor.edit(rate=0.5)
    assert visitor.table["SAPD, certified"]["Verdict"] == "target cannot be certified"
    assert "best certifiable rate is 0.83873" in visitor.page["tables"][0]["note"]
    visitor.edit(stepsize=0.1, momentum=0.9)
    assert float(visitor.table["SAPD"]["Rate ρ"]) < float(visitor.table["SAPD"]["Certified ρ"]) < 1
    visitor.edit(stepsize=5)
    assert visitor.table["SAPD"]["Certified ρ"] == "none"
    visitor.edit(curvature=0)
    assert "needs more curvature" in visitor.table["SAPD, certified"]["Verdict"]


@pytest.mark.parametrize(("action", "row"), [("race", "SAPD"), ("race_certified", "SAPD, certified")])
def test_race_this_runs_the_same_parameters(action, row):
    visitor = visit("certificate=1&rate=0.9&curvature=0.3")
    visitor.edit(coupling=0.9)
    chosen = visitor.table[row]
    assert visitor.ask("action", action=action)["lab"] == "race"
    for column in ("Rate ρ", "Robustness J"):
        assert visitor.table["SAPD"][column] == chosen[column]


def test_race_this_from_a_fresh_page_takes_the_game_along():
    visitor = visit()
    chosen = visitor.table["SAPD"]
    visitor.ask("action", action="race")
    assert visitor.table["SAPD"]["Robustness J"] == chosen["Robustness J"]


def test_a_method_that_never_converges_has_nothing_to_race():
    visitor = visit("curvature=0&method=gda")
    assert visitor.table["GDA"]["Verdict"] == "never converges measurably on this game"
    assert "no parameters to take along" in visitor.ask("action", action="race")["notices"][0]


def test_the_csv_holds_the_frontiers():
    rows = [*csv.DictReader(io.StringIO(visit().ask("action", action="csv")["output"]["text"]))]
    assert {row["method"] for row in rows} == {"GDA", "Extragradient", "SAPD"}
    method = se.SAPD(stepsize=float(rows[-1]["stepsize"]), momentum=float(rows[-1]["momentum"]))
    assert pytest.approx(float(rows[-1]["J"])) == se.analyze(se.QuadraticGame(1, 0.5), method).J


def test_the_chosen_method_is_always_among_those_shown():
    visitor = visit()
    assert "optimistic" in visitor.edit(method="optimistic")["values"]["methods"]
    assert visitor.edit(methods="gda")["values"]["method"] == "gda"
    assert [*visitor.table] == ["GDA"]


def test_a_drag_on_a_known_game_is_answered_in_one_frame():
    last(game="spread")
    assert [frame.progress for frame in frames(game="spread", rate=0.876)] == [None]
    assert [frame.progress for frame in frames(game="spread", tuning="shared", stepsize=0.4)] == [None]


def test_on_a_dense_game_the_dot_moves_before_the_search_ends():
    random = np.random.default_rng(0)
    game = {
        "game": "own",
        "k": matrix_text(random.normal(size=(2, 2))),
        "p": matrix_text(np.eye(2)),
        "methods": "sapd",
    }
    assert next(frames(**game)).progress
    last(**game)
    first, *_, final = frames(**game, rate=0.87)
    assert {*first.stale} == {"table", "caption"}
    for plot, source in (("frontier", "handle"), ("rates", "marker")):
        for axis in "xy":
            assert data(first, plot, source)[axis] == pytest.approx(data(final, plot, source)[axis], abs=0.03)


def test_a_large_dense_game_reports_progress_at_once():
    first = next(frames(game="own", k=matrix_text(np.eye(30)), q=matrix_text(np.eye(30))))
    # GDA and extragradient split along the eigenvalues, and are placed already.
    assert (first.progress.text, first.progress.fraction) == ("Placing SAPD", 2 / 7)
    assert {"frontier", "rates", "robustness", "table"} <= {*first.stale}


def test_own_methods_are_designed_from_their_declared_parameters():
    visitor = visit("method=dials&rate=0.95", OWN)
    assert visitor.table["Fixed"]["Rate ρ"] == f"{abs(1 - 0.2 * (0.5 + 1j)):.4f}"
    assert visitor.table["Dials"]["Rate ρ"] == "0.9500"
    assert visitor.table["Signs"]["Verdict"].startswith("not exact")
    values = visitor.ask("point", plot="rates", x=math.log(0.2), y=1.5)["values"]
    assert (values["stepsize"], values["dials_ahead"]) == ("0.2", "1.5")
    for key in ("fixed", "signs"):
        assert not data(last(OWN.lab("frontier"), method=key), "rates", "map")["image"]
        assert visit(f"method={key}", OWN).ask("hover", plot="rates", x=0, y=0) == ""


def test_a_game_too_large_for_a_method_is_refused_in_words():
    visitor = visit("game=spread&dimension=60&methods=dials&method=dials", OWN)
    assert visitor.table["Dials"]["Verdict"] == "this game is too large to search"


CORNERS = [
    f"coupling={coupling}&curvature={curvature}&{choice}"
    for coupling, curvature, choice in itertools.product(
        (0, 1e-200, 1e-9, -1000),
        (0, 1e-200, 1e-9, 1000),
        (
            "rate=0",
            "rate=0.999999&per_gradient=1&method=alternating",
            "tuning=shared&stepsize=1e6&momentum=100&dual_stepsize=1e-9",
            "tuning=shared&stepsize=1e-9&momentum=0&game=spread&dimension=2&condition=1e6&dual_curvature=1",
        ),
    )
]


@pytest.mark.parametrize("query", CORNERS)
def test_every_corner_draws(query):
    visitor = visit(f"{query}&certificate=1")
    assert not visitor.page["notices"]
    assert "nan" not in str(visitor.table).lower() and "not exact" not in str(visitor.table)
    for _, model, patch in visitor.page["patches"]:
        if model.endswith("_range"):
            assert patch["start"] < patch["end"]

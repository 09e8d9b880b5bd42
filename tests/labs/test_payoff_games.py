"""The Games lab on a matrix of payoffs."""

from urllib.parse import urlencode

import numpy as np
import pytest

import saddle_engine as se
from saddle_playground.labs.catalogue import Catalogue
from visiting import Visitor

LAB = Catalogue().lab("games")
EVERY_METHOD = ",".join(Catalogue().registry.kinds)


def playing(payoffs, **texts):
    page = Visitor("lab=games&" + urlencode({"payoffs": payoffs, **texts}))
    assert not page.page["notices"]
    return page


def as_text(matrix):
    return "\n".join("\t".join(map(str, row)) for row in matrix)


def test_the_value_and_the_equilibrium_of_a_two_by_two_game_are_the_closed_forms():
    # (ad − bc)/s, with x = (d − b)/s and y = (d − c)/s, where s = a − b − c + d.
    assert playing("[4,0;-1,3]").page["tables"][0]["note"] == (
        "The value is 1.500. In one equilibrium, x plays column 1 (37.5%), column 2 (62.5%); "
        "y plays row 1 (50%), row 2 (50%)."
    )


def test_each_geometry_has_its_textbook_names():
    page = playing("[1,-1;-1,1]", methods="gda,extragradient,optimistic")
    assert list(page.table) == ["Multiplicative weights", "Mirror-prox", "Optimistic multiplicative weights"]
    page.edit(geometry="euclidean")
    assert next(iter(page.table)) == "Projected GDA"


@pytest.mark.parametrize("average", ["none", "linear"])
def test_the_gaps_are_those_of_multiplicative_weights_written_out(average):
    K, x, y, steps = np.array([[2.0, -1, 0], [-1, 1, 3]]), np.array([2, 1, 1]) / 4, np.array([0.1, 0.9]), []
    for _ in range(40):
        x, y = x * np.exp(-0.2 * K.T @ y), y * np.exp(0.2 * K @ x)
        x, y = x / x.sum(), y / y.sum()
        steps.append([*x, *y])
    mean = np.average(steps, axis=0, weights=np.arange(1, 41) if average == "linear" else None)
    gaps = [(K @ z[:3]).max() - (K.T @ z[3:]).min() for z in (np.array(steps[-1]), mean)]
    page = playing(as_text(K), px="2 1 1", py="1 9", stepsize=0.2, steps=40, average=average)
    row = page.table["Multiplicative weights"]
    assert [row["Last gap"], row["Average's gap"]] == [f"{gap:#.3g}" for gap in gaps]


@pytest.mark.parametrize("stepsize", [0.02, 0.3, 2])
def test_no_stepsize_brings_multiplicative_weights_home(stepsize):
    *_, frame = LAB.frames(LAB.read_keywords({"preset": "rock-paper-scissors", "stepsize": stepsize}))
    divergence = -np.log(frame.results.matrix["gda"].path[:30]).sum(axis=1)
    assert (np.diff(divergence) > 0).all()


@pytest.mark.parametrize(
    ("shape", "plot"),
    [((2, 2), "square"), ((2, 3), "triangles"), ((1, 1), "triangles"), ((1, 4), "bars"), ((60, 60), "bars")],
)
@pytest.mark.parametrize("geometry", se.MatrixGame.GEOMETRIES)
def test_every_size_has_a_picture_whose_start_can_be_dragged_and_nothing_overflows(shape, plot, geometry):
    K = np.random.default_rng(0).integers(-(10**6), 10**6, shape)
    page = Visitor("lab=games&kind=matrix")
    page.edit(payoffs=as_text(K), geometry=geometry, methods=EVERY_METHOD, stepsize=1000, noise=1, steps=30)
    assert {"plane", "square", "triangles", "bars"} - set(page.page["hidden"]) == {plot}
    assert all("∞" not in str(row) and "nan" not in str(row) for row in page.table.values())
    for x, y in (0.3, 0.6), (-5, 9), (0.7, 0.1):
        answer = page.ask("point", plot=plot, x=x, y=y)
        assert not answer["notices"]
        for name in ("px", "py"):
            assert sum(map(float, answer["values"][name].split())) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("preset", "plot", "point"),
    [
        ("matching-pennies", "square", (0.2, 0.9)),
        ("rock-paper-scissors", "triangles", (0.6, 0.15)),
        ("rock-paper-scissors", "triangles", (0.3, 0.8)),
        ("dominated-strategy", "bars", (1.75, 0.8)),
    ],
)
def test_a_ring_lands_under_the_pointer(preset, plot, point):
    state = LAB.read_keywords({"preset": preset})
    state = state.replace(**LAB.plots[plot].on_point(state, *point))
    rings = next(LAB.frames(state)).plots[plot]["handle"]["data"]
    assert np.hypot(np.subtract(rings["x"], point[0]), np.subtract(rings["y"], point[1])).min() < 1e-3


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"payoffs": "1 2\n3"}, "row 2"),
        ({"payoffs": " "}, "has no numbers"),
        ({"payoffs": as_text(np.ones((61, 2), int))}, "60"),
        ({"px": "1 2"}, "one number for each strategy"),
        ({"py": "0 0 0"}, "not 0"),
    ],
)
def test_a_mistake_is_named_and_the_game_stays(edits, cause):
    page = Visitor("lab=games&preset=rock-paper-scissors")
    before = page.page["values"]
    answer = page.edit(**edits)
    assert cause in answer["errors"][next(iter(edits))] and answer["values"] == before


def test_a_file_loads_and_neither_kind_of_game_loses_the_other():
    page = Visitor("lab=games&formula=x^3y")
    page.edit(kind="matrix")
    page.upload("payoffs", "game.csv", b"1.5,2\n3,0\n")
    assert "The value is 1.714" in page.page["tables"][0]["note"]
    assert Visitor(page.page["query"]).table == page.table
    values = Visitor(page.edit(kind="formula")["query"]).page["values"]
    assert (values["kind"], values["formula"], values["payoffs"]) == ("formula", "x^3y", "1.5,2\n3,0\n")


def test_the_csv_gives_the_tables_numbers():
    page = Visitor("lab=games&preset=dominated-strategy&noise=0.2&schedule=decay&average=linear")
    heading, *_, last = page.ask("action", action="csv")["output"]["text"].splitlines()
    cells = dict(zip(heading.split(","), last.split(","), strict=True))
    assert f"{float(cells['gap']):#.3g}" == page.table[cells["method"]]["Last gap"]

"""Copy as Python gives the page's numbers and curves, in every lab."""

import ast
import csv
import io
import subprocess
import sys
from urllib.parse import urlencode

import holoviews as hv
import numpy as np
import pytest

from copying import check, floats, run, script_of
from designed_methods import Damped, Dials, Fixed, Signs
from manual import write_tutorial_method
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.labs.catalogue import LABS, Catalogue
from visiting import Visitor

PRESETS = [f"lab={lab}&preset={preset.key}" for lab in LABS for preset in Catalogue().lab(lab).presets]
BY_HAND = [
    "lab=race&preset=each-at-its-best&seed=9&zoom=0.5,-0.25,2&eigenvalues=1&per_gradient=1&expected=1",
    "lab=race&schedule=stages&average=linear&timescale=2&tuning=fastest&log_axis=1&zoom=paths",
    "lab=race&stepsize=100&steps=2000",
    "lab=race&x0=0&y0=0&noise=0&coupling=0&curvature=0&steps=1",
    "lab=frontier&tuning=shared&method=gda&methods=gda,extragradient&per_gradient=1",
    "lab=frontier&game=own&k=[2,1]&q=[0.5]&dual_curvature=0.1&methods=extragradient&method=extragradient",
    "lab=frontier&methods=sapd&per_gradient=1&certificate=1&curvature=0.5&rate=0.5",
    "lab=risk&game=spread&dimension=3&distribution=heavy&schedule=decay&runs=200&seed=3&x0=-1",
    "lab=risk&stationary=1&view=noises&runs=200",
    "lab=risk&stationary=1&average=uniform&runs=200",
    "lab=risk&view=design&method=gda&schedule=decay&distribution=sign&runs=200",
    "lab=risk&method=gda&stepsize=50&runs=100&iteration=3",
    "lab=risk&noise=0&runs=100",
    "lab=learning&noise=0.1&seed=2&schedule=decay&average=uniform&timescale=3&curvature=0&zoom=1,0,2",
    "lab=learning&problem=robust&batch=20&variance_reduction=1&nonconvex=1&seed=5&gradients=20",
    "lab=games&preset=dominated-strategy&noise=0.2&schedule=decay&average=linear",
    "lab=games&payoffs=[1,2,0,3;0,1,4,1;2,0,1,1]&geometry=euclidean&seed=2&noise=0.1",
    "lab=games&"
    + urlencode({"formula": "|x|^3 + λ·xy − y²", "letters": "λ:2", "noise": 0.1, "schedule": "stages"}),
    "lab=games&"
    + urlencode({"formula": "(x²-1)²/4 + xy/2 - y²/2", "basins": 1, "methods": "gda", "zoom": "1,0,2"}),
    "lab=descent&function=formula&"
    + urlencode({"formula": "a x² + y⁴ + xy", "letters": "a:3", "against": "cost"}),
    "lab=descent&function=quadratic&dimension=5&noise=0.1&seed=3&methods=gradient,newton&accelerate=gradient",
]
HOSTILE = 'a\'b"c\\ {1/0} #""" \'); raise SystemExit #é'


@pytest.mark.parametrize("query", PRESETS + BY_HAND)
def test_the_script_gives_the_pages_numbers_and_curves(query):
    visitor = Visitor(query)
    assert not visitor.page["notices"]
    text, patches, figure, _ = check(visitor)
    assert ".venv" in text.splitlines()[0] and "pip install ." in text.splitlines()[2]
    assert len(text.splitlines()) < 50
    for mesh, plot in zip(figure.traverse(specs=[hv.QuadMesh]), ("rates", "robustness"), strict=False):
        if visitor.page["lab"] == "frontier":
            shown = floats(patches[f"{plot}.map"]["data"]["image"][0])
            assert mesh.dimension_values("shade", flat=False) == pytest.approx(shown, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("lab", LABS)
def test_the_script_saves_its_picture(lab, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(script_of(Visitor(f"lab={lab}")), {})
    assert [each.name for each in tmp_path.iterdir()] == [f"{lab}.html"]
    assert "Bokeh" in (tmp_path / f"{lab}.html").read_text(encoding="utf-8")
    assert f"{lab}.html" in capsys.readouterr().out


@pytest.mark.parametrize(
    "query",
    [
        "lab=race&methods=gda,fixed,damped,dials,signs&eigenvalues=1",
        "lab=race&methods=fixed,damped,dials,signs&schedule=decay&expected=1",
        "lab=frontier&methods=fixed,damped,dials,signs&method=damped",
        "lab=risk&method=fixed&view=design&runs=100",
        "lab=learning&methods=fixed,damped,dials,signs",
        "lab=games&methods=fixed,damped,dials,signs",
    ],
)
def test_own_methods_of_every_sort(query):
    check(Visitor(query, Catalogue(methods=[Fixed, Damped, Dials, Signs])))


@pytest.mark.parametrize("view", ["run", "noises"])
def test_a_step_that_is_not_linear_has_a_measured_risk_alone(view):
    check(Visitor(f"lab=risk&method=signs&runs=200&view={view}", Catalogue(methods=[Signs])))


def test_files_of_methods_are_found_beside_the_script_whatever_their_names(tmp_path):
    first = write_tutorial_method(tmp_path)
    second = tmp_path / "week 2's-methods.py"
    second.write_text(
        first.read_text(encoding="utf-8").replace(
            'name = "Negative momentum"', f"name, key = {HOSTILE!r}, 'other'"
        ),
        encoding="utf-8",
    )
    visitor = Visitor("", Catalogue(methods=load_methods([first, second])))
    text = script_of(visitor)
    assert str(tmp_path) not in text
    (tmp_path / "race.py").write_text(text, encoding="utf-8")
    ran = subprocess.run(
        [sys.executable, "-X", "utf8", "race.py"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert HOSTILE in visitor.table and not ran.stderr
    for name, row in visitor.table.items():
        assert f"{name}: rho {row['Rate ρ']}" in ran.stdout


def test_an_upload_goes_by_its_name_and_every_name_stays_text(tmp_path, monkeypatch):
    random, out = np.random.default_rng(0), io.StringIO()
    rows = [
        [index, *(f"{each:.6f}".replace(".", ",") for each in z), [HOSTILE, "no"][int(z[0] + z[2] > 0)]]
        for index, z in enumerate(random.normal(size=(60, 3)), 1)
    ]
    csv.writer(out, delimiter=";").writerows([["id", f"1{HOSTILE}", "spare", "hidden", HOSTILE], *rows])
    name = "it's {1} #é.csv"
    (tmp_path / name).write_bytes(content := out.getvalue().encode())
    monkeypatch.chdir(tmp_path)
    visitor = Visitor("lab=learning&problem=adversarial&gradients=20")
    visitor.upload("file", name, content)
    visitor.edit(positive=HOSTILE, unticked="spare\nhidden", holdout=30, decimal="comma")
    text, patches, figure, names = check(visitor)
    assert names["rows"].names == ("id", f"1{HOSTILE}") and rows[0][1] not in text
    assert {name, HOSTILE} <= {
        each.value for each in ast.walk(ast.parse(text)) if isinstance(each, ast.Constant)
    }
    assert figure.traverse(specs=[hv.Curve])[0].vdims[0].label == patches["points.y_axis"]["axis_label"]


def test_runs_that_overflow_still_give_a_picture():
    printed, figure, _ = run(script_of(Visitor("lab=risk&method=gda&stepsize=50&runs=100")))
    assert "Measured: RMS inf" in printed and hv.render(figure, backend="bokeh")


def test_a_page_with_no_results_says_so():
    page = Visitor("lab=frontier&methods=signs&method=signs", Catalogue(methods=[Signs]))
    assert "no results" in page.ask("action", action="python")["notices"][0]


def test_a_minimiser_has_one_name_on_the_page_in_plots_and_in_columns():
    visitor = Visitor("lab=descent&methods=line-search,newton,cg,lbfgs,compass&steps=5&accelerate=")
    _, figure, names = run(script_of(visitor))
    assert [each.columns()["method"][0] for each in names["runs"]] == list(visitor.table)
    assert {each.label for each in figure.traverse(specs=[hv.Curve])} >= set(visitor.table) >= {"L-BFGS"}


def test_the_frontiers_axis_ends_where_the_pages_does():
    _, patches, figure, _ = check(Visitor("lab=frontier&methods=gda&method=gda"))
    _, end = figure.traverse(specs=[hv.Curve])[0].kdims[0].range
    assert end / 1.15 == pytest.approx(patches["frontier.x_range"]["end"])

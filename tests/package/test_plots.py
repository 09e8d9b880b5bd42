"""The plots for notebooks and papers: their numbers, their looks and their errors."""

import json
import math
import subprocess
import sys
from dataclasses import dataclass

import holoviews as hv
import numpy as np
import param
import pytest
from bokeh.models import HoverTool
from matplotlib.colors import to_hex
from scipy import stats

import saddle_engine as se
from gallery import GALLERY, GAME, METHODS, RPS, SAPD, ensemble, frontier, grid, race, rock_paper_scissors
from manual import ROOT
from saddle_engine import descent, learning
from saddle_playground import plots
from saddle_playground.framework.registry import Registry

GDA = se.GDA(stepsize=0.1)


def found(plot, group, label=None):
    return [each for each in plot if each.group == group and label in (None, each.label)]


def values(plot, group, label=None):
    (element,) = found(plot, group, label)
    return element.array().T


def legend(plot):
    return [each.label for each in found(plot, "Key")]


def colours(plot, group):
    return [each.opts.get(backend="bokeh").kwargs["color"] for each in found(plot, group)]


def on_paper(plot):
    figure = hv.render(plot, backend="matplotlib")
    figure.draw_without_rendering()
    return figure.axes[0]


@pytest.fixture(autouse=True)
def no_complaints():
    """HoloViews only logs a hook that fails or an option that it ignores."""
    before = param.parameterized.warning_count
    yield
    assert param.parameterized.warning_count == before


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", GALLERY)
def test_every_plot_is_interactive_and_saves_as_vectors(name, tmp_path):
    plot = GALLERY[name]()
    plots.save(plot, tmp_path / "figure.pdf")
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    assert list(hv.render(plot, backend="bokeh").select({"type": HoverTool}))


def test_the_race_has_the_pages_colours_and_labels_under_both_backends():
    plot, styles = plots.distances(race(), theory=False), [Registry().styles[each.key] for each in METHODS]
    expected = [(style.label, style.colour.lower()) for style in styles]
    axes, figure = on_paper(plot), hv.render(plot, backend="bokeh")
    keys = zip(axes.get_legend().texts, axes.get_legend().legend_handles, strict=True)
    assert [(text.get_text(), to_hex(line.get_color())) for text, line in keys] == expected
    items = figure.legend[0].items
    assert [(each.label.value, each.renderers[0].glyph.line_color.lower()) for each in items] == expected
    assert (axes.get_ylabel(), axes.get_yscale()) == (figure.yaxis[0].axis_label, "log")
    assert axes.bbox.width / axes.bbox.height == pytest.approx(1.45, rel=0.01)


def test_paths_distances_and_eigenvalues_are_those_of_gdas_closed_form():
    factor = 1 - 0.1 * 0.1 + 0.1j
    z = (2 + 1j) * factor ** np.arange(51)
    run = se.simulate(GAME, GDA, start=[2, 1], steps=50)
    assert np.allclose(values(plots.paths(run), "Path"), [z.real, z.imag, np.arange(51)])
    assert np.allclose(values(plots.distances(run), "Distance"), [np.arange(51), abs(z)])
    real, imaginary, _ = values(plots.eigenvalues(se.analyze(GAME, GDA)), "Eigenvalues")
    assert np.allclose(np.sort(real + 1j * imaginary), [factor.conjugate(), factor])


def test_a_floor_is_where_many_runs_settle_and_gradients_are_counted():
    run = se.simulate(GAME, se.Extragradient(stepsize=0.3), noise=0.2, runs=2000)
    plot = plots.distances(run, against="gradients")
    x, measured = values(plot, "Distance")
    assert x[-1] == 600
    assert values(plot, "Floor")[1, 0] == pytest.approx(measured[-100:].mean(), rel=0.02)
    assert np.allclose(values(plot, "Expected")[1], measured, rtol=0.06)


def test_the_shading_is_high_where_l_is():
    plot = plots.paths(se.simulate(se.QuadraticGame(1, 0.5), SAPD), within=3)
    heights = {text: 0.25 * x * x + x * y - 0.25 * y * y for x, y, text in found(plot, "Words")[0].array()}
    assert heights["L is high"] > 1 > -1 > heights["L is low"]


@pytest.mark.parametrize("turned", [False, True])
def test_a_map_has_each_figure_at_its_own_parameters_in_any_order(turned):
    stepsizes, momenta = np.geomspace(2, 0.01, 9), np.linspace(0, 1, 5)
    shapes = ((-1, 1), (1, -1))[:: -1 if turned else 1]
    method = se.SAPD(stepsize=stepsizes.reshape(shapes[0]), momentum=momenta.reshape(shapes[1]))
    plot = plots.rate_map(se.analyze(GAME, method))
    cells = found(plot, "Map")[0].dframe()
    assert len(cells) == 45
    for cell in cells.itertuples():
        alone = se.analyze(GAME, se.SAPD(stepsize=cell.stepsize, momentum=cell.momentum))
        shade = -math.log10(1 - alone.rho) if alone.rho < 1 else math.nan
        assert (cell.rho, cell.J, cell.shade) == pytest.approx((alone.rho, alone.J, shade), nan_ok=True)
    axes = on_paper(plot)
    assert (axes.get_xlabel(), axes.get_xscale(), axes.get_yscale()) == ("Stepsize η", "log", "linear")


def test_a_maps_contour_is_at_the_target_rate():
    stepsize, momentum = (
        found(plots.robustness_map(grid(), target=0.95), "Target")[0].dframe().dropna().T.to_numpy()
    )
    cell = 1000 ** (np.array([[-1], [0], [1]]) / 63)
    left, on, right = se.analyze(GAME, se.SAPD(stepsize=cell * stepsize, momentum=momentum)).rho - 0.95
    assert (left * right < 0).all()
    assert np.abs(on[stepsize < 0.6]).max() < 1e-3  # beyond, ρ leaps within one cell


def test_frontiers_place_rates_by_slowness_and_name_what_diverges():
    plot = plots.frontiers([se.sweep(GAME, GDA), se.analyze(GAME, se.GDA(stepsize=0.5)), frontier()])
    x, _, rho, stepsize = values(plot, "Sweep")
    assert np.allclose([rho, 1 - 1 / x], np.hypot(1 - 0.1 * stepsize, stepsize))
    assert np.array_equal(values(plot, "Frontier")[1], frontier().cost)
    assert legend(plot) == ["GDA", "GDA: diverges", "SAPD"]
    assert legend(plots.frontiers(se.frontier(se.QuadraticGame(1, 0), se.GDA))) == ["GDA: never converges"]


def test_tails_and_histograms_follow_rayleighs_law():
    game, asked = se.QuadraticGame(1, 1), {"noise": 0.5, "start": [0, 0]}
    both = [se.simulate(game, GDA, steps=80, runs=4000, **asked), se.tail_risk(game, GDA, **asked)]
    law = stats.rayleigh(scale=0.5 * 0.1 / math.sqrt(1 - 0.9**2 - 0.1**2))
    tails, histogram, fan = plots.tails(both), plots.histogram(both), plots.fan(both)
    for group, tolerance in ("Exact", 1e-4), ("Measured", 0.03):
        distance, chance = values(tails, group)
        assert np.allclose(chance, law.sf(distance), atol=tolerance)
    for group in "SubGaussian", "Markov":
        distance, chance = values(tails, group)
        assert (chance >= law.sf(distance)).all()
    bars = np.array([each.array()[:3] for each in found(histogram, "Runs")[0].split()])
    left, right, share = bars[:, 0, 0], bars[:, 2, 0], bars[:, 1, 1]
    assert np.allclose(share, 100 * (law.cdf(right) - law.cdf(left)), atol=1.2)
    distance, density = values(histogram, "Exact")
    assert np.allclose(density, 100 * right[0] * law.pdf(distance), atol=0.01)
    ends = [values(fan, group)[1, -1] for group in ("Median", "Measured", "Exact")]
    assert ends == pytest.approx(law.ppf([0.5, 0.95, 0.95]), rel=0.04)


def test_the_dashed_gap_is_that_of_the_averaged_method():
    run = rock_paper_scissors()[0]
    averaged = se.simulate(RPS, se.Averaged(run.method), start=run.start)
    plot = plots.gaps([run, averaged])
    assert legend(plot)[:2] == ["Multiplicative weights", "Multiplicative weights, averaged"]
    assert np.allclose(values(plot, "Average")[1], averaged.distance[0])
    x, y = np.split(run.path[0, -1], 2)
    gap = (RPS.payoffs @ x).max() - (y @ RPS.payoffs).min()
    assert values(plot, "Gap", "Multiplicative weights")[1, -1] == pytest.approx(gap)
    bars = found(plots.strategies(run, player="y"), "Probability")[0].split()
    assert [each.range(1, dimension_range=False)[1] for each in bars] == pytest.approx(y)


def test_errors_and_learning_curves():
    run = descent.descend(descent.Quadratic([1, 1]), descent.GradientDescent(stepsize=0.5), start=[1, 1])
    plot = plots.errors(run, bounds=True)
    k, error = values(plot, "Error")
    assert np.allclose(error, 0.25**k) and np.allclose(found(plot, "Bound")[1].array()[:, 1], 0.5**k)
    trace = learning.trace(learning.DoubleWell(), GDA, gradients=30)
    largest = [trace.residual[max(0, k - 4) : k + 1].max() for k in range(len(trace.residual))]
    assert np.array_equal(values(plots.learning_curves(trace, window=5), "Residual")[1], largest)


def test_runs_of_one_method_are_told_apart_by_what_differs():
    methods = [SAPD, se.Decaying(SAPD), se.Decaying(SAPD, power=0.5), se.Averaged(se.Staged(SAPD)), GDA]
    plot = plots.distances(race(methods=methods, steps=20), theory=False)
    assert legend(plot) == [
        "SAPD",
        "SAPD, decaying, power = 1",
        "SAPD, decaying, power = 0.5",
        "SAPD, staged, averaged",
        "GDA",
    ]
    drawn = colours(plot, "Distance")
    assert len(set(drawn)) == 5 and drawn[-1] == Registry().styles["gda"].colour

    def labels(*runs):
        return legend(plots.paths(runs, ground=False))

    assert labels(*race(methods=[GDA, se.GDA(stepsize=0.2)])) == ["GDA, η = 0.1", "GDA, η = 0.2"]
    assert labels(*(se.simulate(GAME, GDA, noise=each) for each in (0, 1))) == ["GDA, σ = 0", "GDA, σ = 1"]
    assert labels(*race(methods=[GDA, GDA])) == ["GDA, no. 1", "GDA, no. 2"]


def test_a_dict_gives_labels_or_styles_and_an_own_method_has_its_colour_on_the_page():
    @dataclass(frozen=True, kw_only=True)
    class Mine(se.GDA):
        pass

    runs = race(methods=[Mine(stepsize=0.1), SAPD], noise=0)
    plot = plots.distances({"ours (v2.0)": runs[0], plots.Style("Theirs", "#123456", "star"): runs[1]})
    assert legend(plot) == ["ours (v2.0)", "Theirs"]
    assert colours(plot, "Distance") == [Registry([Mine]).styles["mine"].colour, "#123456"]


HARD_RUNS = {
    "overflows": lambda: race(methods=[se.GDA(stepsize=50), SAPD], steps=500),
    "all overflow": lambda: race(methods=[se.GDA(stepsize=1e200)], runs=3),
    "stays at 0": lambda: race(start=[0, 0], noise=0),
    "underflows": lambda: race(methods=[se.ProximalPoint(stepsize=100)], noise=0),
    "no steps": lambda: race(steps=0),
    "matrices": lambda: race(se.QuadraticGame([[2, 1, 0], [0, 1, 0.5]], 0.2), start=None),
    "leaves the domain": lambda: race(se.FormulaGame("x log(x) + xy - y²"), [se.GDA(stepsize=2)], noise=0),
}


@pytest.mark.parametrize("case", HARD_RUNS)
@pytest.mark.parametrize("draw", [plots.paths, plots.distances, plots.fan])
def test_hard_runs_are_drawn_in_a_sound_view(case, draw):
    plot = draw(HARD_RUNS[case]())
    axes, figure = on_paper(plot), hv.render(plot, backend="bokeh")
    for (low, high), span in (axes.get_xlim(), figure.x_range), (axes.get_ylim(), figure.y_range):
        assert -1e3 < low < high <= 1e3
        assert (span.start, span.end) == pytest.approx((low, high))


def test_diverging_descents_and_traces_are_drawn():
    run = descent.descend(descent.Rosenbrock(), descent.GradientDescent(stepsize=1), start=[-1.2, 1])
    trace = learning.trace(learning.DoubleWell(), se.GDA(stepsize=3))
    for plot in plots.paths(run), plots.paths(trace):
        assert np.ptp(on_paper(plot).get_xlim()) < 20
    for plot in plots.errors(run), plots.learning_curves(trace):
        assert on_paper(plot).get_ylim()[1] <= 1e3


def test_products_keep_their_axes_and_sums_keep_them_apart(tmp_path):
    short, long = (plots.distances(se.simulate(GAME, m, steps=n)) for m, n in ((GDA, 50), (SAPD, 200)))
    axes = on_paper((short * long * hv.HLine(0.01)).opts(title="Mine", backend="matplotlib"))
    assert (axes.get_xlim(), axes.get_yscale(), axes.get_title()) == ((0, 200), "log", "Mine")
    assert [text.get_text() for text in axes.get_legend().texts] == ["GDA", "SAPD"]
    assert [each.get_xlim()[1] for each in hv.render(short + long, backend="matplotlib").axes] == [50, 200]
    assert [each.x_range.end for each, *_ in hv.render(short + long, backend="bokeh").children] == [50, 200]
    assert on_paper(long.redim.range(distance=(0.5, 2))).get_ylim() == (0.5, 2)


def test_many_methods_keep_their_legend_in_a_product():
    kinds = [*se.METHODS, se.ProximalPoint]
    plot = plots.distances(race(methods=[kind(stepsize=0.1) for kind in kinds])) * hv.HLine(1)
    expected = [*(kind.name for kind in kinds), "Expected", "Floor σJ"]
    assert [text.get_text() for text in on_paper(plot).get_legend().texts] == expected
    assert [item.label.value for item in hv.render(plot, backend="bokeh").legend[0].items] == expected


def test_a_map_says_so_if_nothing_converges():
    method = se.SAPD(stepsize=np.array([[5], [9]]), momentum=[0, 0.5, 1])
    (words,) = on_paper(plots.rate_map(se.analyze(GAME, method))).texts
    assert words.get_text() == "SAPD converges nowhere here"


MISTAKES = [
    (lambda: plots.paths([]), ValueError, "runs is empty"),
    (lambda: plots.paths(GDA), TypeError, "runs must come from se.simulate or .* not be GDA"),
    (lambda: plots.paths("gda"), TypeError, "not be 'gda'"),
    (lambda: plots.distances(se.analyze(GAME, GDA)), TypeError, "not from se.analyze"),
    (lambda: plots.distances(race(), against="time"), ValueError, "against must be 'iterations' or"),
    (lambda: plots.distances(race(se.FormulaGame("x + y"))), ValueError, "no equilibrium .*relative_to"),
    (lambda: plots.paths(race(), within=-1), ValueError, "within must be a positive reach"),
    (lambda: plots.paths(race(), within="floor"), ValueError, "within must be"),
    (lambda: plots.paths(race(), coordinates=(0, 2)), ValueError, "from 0 to 1"),
    (lambda: plots.paths(race() + rock_paper_scissors()), ValueError, "same number of coordinates"),
    (lambda: plots.paths(se.simulate(se.MatrixGame(np.eye(4)), GDA)), ValueError, "with strategies"),
    (lambda: plots.gaps(race()), TypeError, "must be on a MatrixGame"),
    (lambda: plots.strategies(race()), TypeError, "MatrixGame"),
    (lambda: plots.strategies(rock_paper_scissors(), player="z"), ValueError, "player must be"),
    (lambda: plots.eigenvalues(se.analyze(GAME, se.Decaying(GDA))), se.NotExact, "GDA, decaying is not"),
    (lambda: plots.frontiers(frontier(), target=1), ValueError, "target must be a rate"),
    (
        lambda: plots.frontiers([frontier(), se.frontier(GAME, se.GDA, points=2, per_gradient=True)]),
        ValueError,
        "mix rates per gradient",
    ),
    (lambda: plots.rate_map(se.analyze(GAME, SAPD)), ValueError, "grid must vary two parameters"),
    (lambda: plots.rate_map(grid(8), frontier=frontier(se.GDA)), ValueError, "frontier is of GDA"),
    (lambda: plots.tails(ensemble(), iteration=121), ValueError, "the runs' 120 steps"),
    (lambda: plots.tails(se.tail_risk(GAME, se.GDA(stepsize=1))), ValueError, "they diverge"),
    (lambda: plots.fan(ensemble()[1]), ValueError, "must include a run"),
    (lambda: plots.learning_curves([], window=0), ValueError, "window must be"),
    (lambda: plots.basins(se.basins(se.FormulaGame("xy"), GDA)), TypeError, "se.finish"),
    (lambda: plots.boundaries(GAME, None), TypeError, "problem must be a RobustLogistic"),
    (lambda: plots.save(plots.paths(race()), "figure.doc"), ValueError, "path must end in"),
    (lambda: plots.save(race(), "figure.pdf"), TypeError, "plot must be"),
]


@pytest.mark.parametrize(("call", "kind", "words"), MISTAKES, ids=[words for *_, words in MISTAKES])
def test_mistakes_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_pages_never_load_holoviews_and_plots_work_without_matplotlib(tmp_path):
    script = """
import sys
sys.modules["matplotlib"] = None
import saddle_playground, saddle_playground.cli, saddle_playground.hosts.panel.server
from saddle_playground.labs.catalogue import LABS
for lab in LABS:
    saddle_playground.Playground(lab=lab).__panel__().get_root()
assert "holoviews" not in sys.modules
import saddle_engine as se
plots = saddle_playground.plots
plot = plots.paths(se.simulate(se.QuadraticGame(1, 0.1), se.GDA(stepsize=0.1)))
plots.save(plot, "figure.html")
plots.save(plot, "figure.pdf")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "ImportError: Saving figure.pdf needs Matplotlib: pip install matplotlib" in done.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["figure.html"]


def test_what_the_starter_notebook_says_is_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((ROOT / "assets" / "starter.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    game, (gda, *_), (sapd, *wrapped) = names["game"], names["methods"], names["variants"]
    assert se.analyze(game, gda).rho > 1 > se.analyze(game, gda.replace(stepsize=0.1)).rho
    for method in wrapped:
        run = se.simulate(game, method, start=[2, 1.5], noise=0.1, steps=2000)
        assert run.measured[0] < 0.1 * se.analyze(game, sapd).J / 2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import Bounds, OptimizeResult, OptimizeWarning, minimize, rosen, rosen_der
from scipy.stats import ortho_group

import saddle_engine as se
from saddle_engine.descent import (
    LBFGS,
    CompassSearch,
    ConjugateGradient,
    GradientDescent,
    HeavyBall,
    LineSearch,
    Nesterov,
    Newton,
    Projective,
    Quadratic,
    Rosenbrock,
    descend,
    fit_surface,
    least_window,
    textbook,
)

H = np.array([5.0, 2.0, 1.0])
START = np.array([1.0, -2.0, 3.0])


def bowl(x):
    return H @ x**2 / 2


def slope(x):
    return H * x


def solve(fun=bowl, x0=START, **keywords):
    return minimize(fun, x0, method=se.projective_descent, **{"jac": slope} | keywords)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_the_target_is_the_minimiser_in_the_subspace(rank):
    random = np.random.default_rng(rank)
    root, b = random.standard_normal((8, 8)), random.standard_normal(8)
    A = root @ root.T + np.eye(8)
    iterates = random.standard_normal(8) + random.standard_normal((12, rank)) @ random.standard_normal(
        (rank, 8)
    )
    surface = fit_surface(iterates, np.array([x @ A @ x + b @ x for x in iterates]), rank=rank)

    P, target = surface.P, surface.lift(surface.lowest)
    v = (np.eye(8) - P.T @ P) @ iterates.mean(axis=0)
    assert target == pytest.approx(v - P.T @ np.linalg.solve(P @ A @ P.T, P @ (b + 2 * A @ v)) / 2)
    assert surface(surface.lowest) == pytest.approx(target @ A @ target + b @ target)


LINE = np.outer(np.arange(6.0), [1, 2, 3])


@pytest.mark.parametrize(
    ("iterates", "values", "rank"),
    [
        (np.ones((6, 3)), np.ones(6), 1),
        (LINE % 2, np.arange(6.0) % 2, 1),  # two distinct points
        (LINE, np.arange(6.0) ** 2, 2),
        (LINE[:, :1], np.arange(6.0) ** 2, 2),
        (LINE, np.array([1, 2, np.nan, 4, 5, 6]), 1),
        (LINE * 1e300, np.arange(6.0) ** 2, 1),
        (1 + LINE * 1e-16, np.arange(6.0) ** 2, 1),
    ],
)
def test_a_degenerate_fit_is_none(iterates, values, rank):
    assert fit_surface(iterates, values, rank=rank) is None


@pytest.mark.parametrize("values", [-(np.arange(6.0) ** 2), np.arange(6.0), np.ones(6)])
def test_a_fit_that_is_not_convex_has_no_target(values):
    assert fit_surface(LINE, values).lowest is None


@given(arrays(float, (6, 3)), arrays(float, 6), st.integers(1, 2))
def test_no_input_crashes_the_fit(iterates, values, rank):
    surface = fit_surface(iterates, values, rank=rank)
    assert surface is None or surface.lowest is None or np.isfinite(surface.lowest).all()


def test_the_steps_between_jumps_are_the_methods_own():
    function, method = Quadratic.conditioned(30, dimension=6), GradientDescent(stepsize=0.02)
    run = descend(function, Projective(method), start=np.ones(6), steps=40, tolerance=0)
    assert [jump.step for jump in run.jumps] == list(range(5, 41, 5))
    assert {jump.outcome for jump in run.jumps} >= {"kept"}
    for jump in run.jumps:
        alone = descend(function, method, start=run.path[jump.step - 5], steps=5, tolerance=0)
        assert (jump.iterates == alone.path[1:]).all()  # so no landing is among them
        assert (run.path[jump.step] == (jump.target if jump.kept else alone.path[-1])).all()
        assert run.error[jump.step] <= alone.error[-1] * (1 + 1e-12)


@pytest.mark.parametrize(
    "method",
    [
        *(kind(stepsize=1e-4) for kind in (GradientDescent, HeavyBall, Nesterov)),
        *(kind() for kind in (LineSearch, Newton, ConjugateGradient, LBFGS, CompassSearch)),
    ],
    ids=lambda method: type(method).__name__,
)
def test_any_method_can_be_wrapped_and_skipped_fits_change_nothing(method):
    options = {"start": [-1.2, 1], "steps": 20, "tolerance": 0}
    plain = descend(Rosenbrock(), method, **options)
    skipping = descend(
        Rosenbrock(), Projective(method, rank=3, window=10), **options
    )  # only 2 directions exist
    assert [jump.outcome for jump in skipping.jumps] == ["skipped (degenerate fit)"] * 2
    assert (skipping.path == plain.path).all()

    jumping = descend(Rosenbrock(), Projective(method, window=3), **options)
    assert len(jumping.jumps) == 6
    assert all(jumping.error[jump.step] <= jump.values[-1] * (1 + 1e-12) for jump in jumping.jumps)


def test_it_speeds_up_a_method_with_no_gradient():
    options = {"start": [-1.2, 1], "steps": 300}
    plain = descend(Rosenbrock(), CompassSearch(), **options)
    jumping = descend(Rosenbrock(), Projective(CompassSearch()), **options)
    assert jumping.error[-1] < plain.error[-1] / 3
    assert jumping.counts[-1, 1:].tolist() == [0, 0]


@pytest.mark.parametrize("condition", [100, 10_000])
def test_jumps_do_not_make_heavy_ball_diverge(condition):
    function = Quadratic.conditioned(condition, dimension=2 if condition > 100 else 100)
    method = Projective(textbook(HeavyBall, function))
    assert descend(function, method, start=np.ones(function.dimension)).verdict == "converged"


@pytest.mark.parametrize("spacing", [np.linspace, np.geomspace])
@pytest.mark.parametrize("seed", range(3))
def test_a_thousand_times_lower_after_300_gradient_steps(spacing, seed):
    rotation = ortho_group.rvs(100, random_state=seed)
    A = rotation * spacing(1, 100, 100) @ rotation.T
    x0 = np.random.default_rng(seed).standard_normal(100)
    options = {"stepsize": 0.01, "maxiter": 300}
    result = solve(lambda x: x @ A @ x / 2, x0, jac=lambda x: A @ x, options=options)
    plain = np.linalg.matrix_power(np.eye(100) - 0.01 * A, 300) @ x0
    assert 1000 * result.fun <= plain @ A @ plain / 2
    assert (result.nit, result.njev, result.nfev, result.jumps_tried) == (300, 301, 360, 60)
    assert (result.success, result.status) == (False, 1)


@pytest.mark.parametrize("options", [{}, {"stepsize": 0.1}, {"stepsize": 0.1, "window": 8, "rank": 2}])
@pytest.mark.parametrize("gradient", ["callable", "with the value", None, "2-point"])
def test_the_result_and_its_counts(options, gradient):
    calls = {"fun": 0, "jac": 0}

    def fun(x, centre, lift):
        calls["fun"] += 1
        value = bowl(x - centre) + lift
        return (value, slope(x - centre)) if gradient == "with the value" else value

    def jac(x, centre, lift):
        calls["jac"] += 1
        return slope(x - centre)

    given = {"callable": jac, "with the value": True}.get(gradient, gradient)
    result = solve(fun, args=(2.0, 7.0), jac=given, options=options)
    assert isinstance(result, OptimizeResult)
    assert (result.success, result.status) == (True, 0)
    assert result.x == pytest.approx([2, 2, 2], abs=1e-4)
    assert result.fun == bowl(result.x - 2) + 7
    assert result.jac == pytest.approx(slope(result.x - 2), abs=1e-6)
    if gradient != "with the value":
        assert result.nfev == calls["fun"]
    if gradient == "callable":
        assert result.njev == calls["jac"]


def test_tol_sets_the_gradient_and_gtol_overrides_it():
    options = {"stepsize": 0.01}
    loose, tight = solve(tol=1e-1, options=options), solve(tol=1e-9, options=options)
    assert 1e-9 < np.abs(loose.jac).max() <= 1e-1
    assert np.abs(tight.jac).max() <= 1e-9
    assert solve(tol=1e-9, options=options | {"gtol": 1e-1}).nit == loose.nit < tight.nit


def test_both_callback_signatures():
    points, results = [], []
    options = {"stepsize": 0.1, "maxiter": 10}
    result = solve(callback=lambda xk: points.append(xk), options=options)
    solve(callback=lambda intermediate_result: results.append(intermediate_result), options=options)
    assert len(points) == result.nit == 10
    assert (points[-1] == result.x).all()
    assert np.array_equal(points, [each.x for each in results])
    assert [each.fun for each in results] == [bowl(x) for x in points]


def test_a_callback_can_stop_it():
    def stop(intermediate_result):
        raise StopIteration

    result = solve(callback=stop)
    assert (result.nit, result.success, result.status) == (1, False, 99)


def test_callables_may_write_over_their_argument_or_reuse_their_result():
    buffer = np.empty(3)

    def scribbling(x):
        value = np.array([bowl(x)])
        x[:] = np.nan
        return value

    x0 = START.copy()
    result = solve(scribbling, x0, jac=lambda x: np.multiply(H, x, out=buffer), callback=lambda x: x.fill(9))
    assert (result.x == solve().x).all()
    assert (x0 == START).all()


@pytest.mark.parametrize(
    ("keywords", "argument"),
    [
        ({"bounds": [(0, 1)] * 3}, "bounds"),
        ({"bounds": Bounds(0, 1)}, "bounds"),
        ({"constraints": {"type": "eq", "fun": sum}}, "constraints"),
        ({"options": {"stepsize": 0}}, "stepsize"),
        ({"options": {"maxiter": -1}}, "maxiter"),
        ({"options": {"rank": 0}}, "rank"),
        ({"options": {"rank": 2, "window": least_window(2) - 1}}, "window must be at least 6"),
        ({"tol": -1}, "tol"),
        ({"jac": lambda x: x[:2]}, "jac"),
        ({"fun": slope}, "fun"),
    ],
)
def test_refusals(keywords, argument):
    with pytest.raises(ValueError, match=argument):
        solve(**keywords)


def test_an_unknown_option_warns():
    with pytest.warns(OptimizeWarning, match="stepsiz"):
        solve(options={"stepsiz": 0.1})


def test_failures_are_statuses():
    with np.errstate(all="ignore"):
        blown = solve(rosen, [-1.2, 1], jac=rosen_der, options={"stepsize": 1})
    assert (blown.status, blown.success) == (3, False)
    assert np.isfinite([*blown.x, blown.fun]).all()
    assert solve(jac=lambda x: -slope(x)).status == 2
    assert solve(lambda x: np.nan, jac=np.zeros_like).status == 3


def test_a_jump_out_of_the_domain_is_refused():
    result = solve(
        lambda x: np.nan if x[0] < 1 else x[0] ** 2,
        [9],
        jac=lambda x: 2 * x,
        options={"stepsize": 0.01, "maxiter": 20},
    )
    assert (result.jumps_tried, result.jumps_kept) == (4, 0)
    assert result.x == pytest.approx([9 * 0.98**20])


def test_no_steps_are_needed_or_allowed():
    assert (solve(x0=np.zeros(3)).nit, solve(x0=np.zeros(3)).success) == (0, True)
    assert solve(options={"maxiter": 0}).x.tolist() == START.tolist()


def test_an_unbounded_function_is_no_success_without_a_gradient():
    assert not minimize(lambda x: -x @ x, [1.0, 2.0], method=se.projective_descent).success

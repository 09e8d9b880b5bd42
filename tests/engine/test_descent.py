import math

import numpy as np
import pytest
from scipy import optimize

import saddle_engine as se
from saddle_engine.descent import (
    LBFGS,
    CompassSearch,
    ConjugateGradient,
    GradientDescent,
    HeavyBall,
    LineSearch,
    Logistic,
    Meter,
    Nesterov,
    Newton,
    Projective,
    Quadratic,
    Rosenbrock,
    StyblinskiTang,
    bounds,
    descend,
    textbook,
)
from saddle_engine.descent.wolfe import wolfe_search

BOWL = Quadratic([5, 1])
FUNCTIONS = [
    Quadratic.conditioned(30, dimension=4),
    Rosenbrock(dimension=4),
    Logistic(dimension=4, ridge=0.01),
    StyblinskiTang(dimension=4),
]
FIXED_STEP = [GradientDescent, HeavyBall, Nesterov]
SEARCHING = [LineSearch(), Newton(), ConjugateGradient(), LBFGS(), CompassSearch()]


def name(thing):
    return getattr(thing, "__name__", type(thing).__name__)


@pytest.mark.parametrize("function", FUNCTIONS, ids=name)
def test_derivatives_match_finite_differences(function):
    x = np.array([0.3, -1.1, 0.8, 1.7])
    assert function.gradient(x) == pytest.approx(
        optimize.approx_fprime(x, function.value), rel=1e-5, abs=1e-5
    )
    assert function.hessian(x) == pytest.approx(
        optimize.approx_fprime(x, function.gradient), rel=1e-5, abs=1e-5
    )


@pytest.mark.parametrize("function", FUNCTIONS, ids=name)
def test_many_points_at_once_and_none_is_below_the_minimum(function):
    points = 3 * np.random.default_rng(0).standard_normal((4, 200))
    assert function.value(points) == pytest.approx([function.value(x) for x in points.T])
    assert pytest.approx(np.array([function.gradient(x) for x in points.T])) == function.gradient(points).T
    assert function.value(points).min() > function.minimum
    assert np.abs(function.gradient(function.minimiser)).max() < 1e-8


def test_functions_are_the_standard_ones():
    x = np.array([0.3, -1.1, 0.8, 1.7])
    assert Rosenbrock(dimension=4).value(x) == pytest.approx(optimize.rosen(x))
    standard = (x**4 - 16 * x**2 + 5 * x).sum() / 2
    assert StyblinskiTang(dimension=4).value(x) == pytest.approx(standard + 4 * 39.16616570377)


@pytest.mark.parametrize("dimension", [2, 30, 300])
@pytest.mark.parametrize("ridge", [1e-6, 0.1])
def test_the_logistic_loss_keeps_its_constants_and_knows_its_minimum(dimension, ridge):
    function = Logistic(dimension=dimension, ridge=ridge)
    assert np.linalg.eigvalsh(function.hessian(np.zeros(dimension)))[-1] == pytest.approx(function.smoothness)
    assert np.linalg.eigvalsh(function.hessian(function.minimiser))[0] > 0.999 * ridge
    polished = descend(function, Newton(safeguard=False), start=function.minimiser, steps=3, tolerance=0)
    assert np.abs(polished.error).max() < 1e-15


def test_gradient_descent_takes_sixteen_steps_and_newton_one():
    run = descend(BOWL, GradientDescent(stepsize=1 / 3), start=[10, -10], tolerance=0.1)
    assert (run.steps, run.verdict, run.counts[-1].tolist()) == (16, "converged", [0, 16, 0])
    assert run.path[3] == pytest.approx([10 * (-2 / 3) ** 3, -10 * (2 / 3) ** 3])
    run = descend(BOWL, Newton(safeguard=False), start=[10, -10], tolerance=0.1)
    assert (run.steps, run.verdict, run.counts[-1].tolist()) == (1, "converged", [0, 1, 1])


def test_rate_and_robustness_match_their_closed_forms():
    function = Quadratic.conditioned(40, dimension=30)
    h, alpha, beta = function.curvatures, 0.02, 0.6

    plain = se.analyze(function, GradientDescent(stepsize=alpha))
    assert plain.rho == pytest.approx(np.abs(1 - alpha * h).max())
    assert math.isclose(plain.J**2, (alpha / (h * (2 - alpha * h))).sum())
    assert plain.gradients == 1

    heavy = se.analyze(function, HeavyBall(stepsize=alpha, momentum=beta))
    assert heavy.rho == pytest.approx(max(abs(np.roots([1, alpha * c - 1 - beta, beta])).max() for c in h))
    assert math.isclose(
        heavy.J**2, (alpha * (1 + beta) / (h * (1 - beta) * (2 + 2 * beta - alpha * h))).sum()
    )

    # Nesterov on one curvature is the autoregression x⁺ = ax + bx⁻ − αw.
    nesterov = se.analyze(function, Nesterov(stepsize=alpha, momentum=beta))
    a, b = (1 + beta) * (1 - alpha * h), -beta * (1 - alpha * h)
    assert nesterov.rho == pytest.approx(
        max(abs(np.roots([1, -p, -q])).max() for p, q in zip(a, b, strict=True))
    )
    assert math.isclose(nesterov.J**2, (alpha**2 * (1 - b) / ((1 + b) * ((1 - b) ** 2 - a**2))).sum())


@pytest.mark.parametrize(
    ("kind", "rate"), [(GradientDescent, 99 / 101), (HeavyBall, 9 / 11), (Nesterov, 0.9)]
)
def test_textbook_parameters_reach_the_textbook_rates(kind, rate):
    function = Quadratic.conditioned(100, dimension=10)
    assert se.analyze(function, textbook(kind, function)).rho == pytest.approx(rate, abs=1e-5)


def test_the_sweep_finds_the_fastest_stepsize_and_the_edge():
    sweep = se.sweep(BOWL, GradientDescent(), rounds=6)
    assert (sweep.fastest, sweep.edge) == pytest.approx((1 / 3, 2 / 5), rel=1e-5)


@pytest.mark.parametrize("method", [kind(stepsize=0.05) for kind in (*FIXED_STEP, se.SAPD)], ids=name)
def test_the_split_quadratic_agrees_with_the_whole(method):
    run = se.simulate(BOWL, method, start=[3, -2], steps=50)
    assert run.distance[0] == pytest.approx(run.expected_distance)


@pytest.mark.parametrize("kind", FIXED_STEP)
@pytest.mark.parametrize("dimension", [2, 40])
def test_a_noisy_descent_is_the_simulated_run(kind, dimension):
    function = Quadratic.conditioned(5, dimension=dimension)
    options = {"start": np.ones(dimension), "steps": 120, "noise": 0.3, "seed": 4}
    run = descend(function, kind(stepsize=0.1), tolerance=0, **options)
    assert run.path == pytest.approx(se.simulate(function, kind(stepsize=0.1), **options).path[0])


@pytest.mark.parametrize("function", [FUNCTIONS[0], FUNCTIONS[2], Logistic(ridge=1e-5)], ids=name)
@pytest.mark.parametrize("share", [1, 0.3])
def test_runs_stay_under_their_bounds(function, share):
    for start in 5 * np.random.default_rng(1).standard_normal((4, function.dimension)):
        for kind, kinds in [(GradientDescent, ["1/k", "linear"]), (Nesterov, ["linear"])]:
            method = textbook(kind, function, stepsize=share / function.smoothness)
            run = descend(function, method, start=start, steps=200, tolerance=0)
            found = bounds(function, method, start=start, steps=200)
            assert [bound.kind for bound in found] == kinds
            assert all((run.error <= bound.error * (1 + 1e-12) + 1e-15).all() for bound in found)


def test_the_linear_bound_is_not_the_tutorials():
    function = Quadratic([1, 1])
    _, linear = bounds(function, GradientDescent(stepsize=0.9), start=[1, 0], steps=2)
    assert linear.error == pytest.approx([0.5, 0.05, 0.005])  # 1 − 2αm would be negative


@pytest.mark.parametrize(
    ("function", "method"),
    [
        (BOWL, GradientDescent(stepsize=0.21)),
        (BOWL, Nesterov(stepsize=0.2, momentum=0.9)),
        (BOWL, textbook(HeavyBall, BOWL, stepsize=0.1)),
        (BOWL, Newton()),
        (Rosenbrock(), GradientDescent(stepsize=1e-5)),
        (StyblinskiTang(), GradientDescent(stepsize=1e-5)),
    ],
)
def test_no_bound_without_its_assumptions(function, method):
    assert bounds(function, method, start=[1, 2]) == []


@pytest.mark.parametrize("dimension", [2, 3, 5, 8])
def test_conjugate_gradient_finishes_a_quadratic_in_n_steps(dimension):
    function = Quadratic(np.linspace(1, 50, dimension))
    for start in np.random.default_rng(0).standard_normal((5, dimension)):
        run = descend(function, ConjugateGradient(), start=start, tolerance=1e-8)
        assert (run.verdict, run.steps) == ("converged", dimension)


COURSES = [
    (Rosenbrock(), [-1.2, 1]),
    (Rosenbrock(dimension=30), [-1.2, 1]),
    (Quadratic.conditioned(1000, dimension=50), [10, -10]),
    (Logistic(ridge=1e-3), [-6, -2]),
    (Logistic(dimension=100, ridge=1e-4), [-6, -2]),
    (StyblinskiTang(dimension=6), [4.4, -2]),
]


@pytest.mark.parametrize(("function", "start"), COURSES, ids=name)
@pytest.mark.parametrize(
    ("method", "solver", "options"),
    [(ConjugateGradient(), "CG", {"c1": 1e-4, "c2": 1e-3}), (LBFGS(), "L-BFGS-B", {"ftol": 0})],
    ids=["CG", "L-BFGS"],
)
def test_a_method_costs_about_what_scipys_does(method, solver, options, function, start):
    def stop(x):
        if np.linalg.norm(function.gradient(x)) <= 1e-5:
            raise StopIteration

    start = np.resize(start, function.dimension).astype(float)
    run = descend(function, method, start=start, steps=2000, tolerance=1e-5)
    theirs = optimize.minimize(
        function.value,
        start,
        jac=function.gradient,
        method=solver,
        callback=stop,
        options=options | {"gtol": 0},
    )
    assert run.verdict in ("converged", "local minimum")
    assert run.steps <= 1.3 * theirs.nit + 1
    assert run.cost(-1) <= 1.4 * (theirs.nfev + theirs.njev)


@pytest.mark.parametrize(("function", "start"), COURSES, ids=name)
@pytest.mark.parametrize("slope_left", [0.9, 0.1, 1e-3])
def test_the_search_meets_the_strong_wolfe_conditions_from_any_first_try(function, start, slope_left):
    x = np.resize(start, function.dimension).astype(float)
    for scale in np.geomspace(1e-9, 1e9, 19):
        meter, move = Meter(function, x), -scale * function.gradient(x)
        length, point = wolfe_search(meter, meter.latest, move, slope_left=slope_left)
        slope = function.gradient(x) @ move
        assert point.x == pytest.approx(x + length * move)
        assert function.value(point.x) <= function.value(x) + 1e-4 * length * slope
        assert abs(function.gradient(point.x) @ move) <= slope_left * abs(slope)


@pytest.mark.parametrize(("function", "start"), COURSES, ids=name)
def test_the_search_costs_about_what_scipys_does(function, start):
    ours = theirs = 0
    run = descend(function, LBFGS(), start=np.resize(start, function.dimension), steps=5)
    for x in run.path:
        for scale in (0.1, 1, 10):
            gradient = function.gradient(x)
            meter, move = Meter(function, x), -scale / function.smoothness * gradient
            wolfe_search(meter, meter.latest, move, slope_left=0.1)
            ours += meter.values + meter.gradients
            found = optimize.line_search(function.value, function.gradient, x, move, c2=0.1, maxiter=60)
            theirs += found[1] + found[2] + 1  # it leaves the first gradient uncounted
    assert ours == pytest.approx(theirs, rel=0.15)


def test_the_steps_of_lbfgs_follow_its_formula():
    function = Rosenbrock(dimension=4)
    path = descend(function, LBFGS(history=3), start=[-1.2, 1, 0.5, 2], steps=12).path
    gradients = function.gradient(path.T).T
    pairs = list(zip(np.diff(path, axis=0), np.diff(gradients, axis=0), strict=True))
    for k in range(1, 12):
        s, y = pairs[k - 1]
        H = s @ y / (y @ y) * np.eye(4)
        for s, y in pairs[max(k - 3, 0) : k]:
            V = np.eye(4) - np.outer(s, y) / (s @ y)
            H = V @ H @ V.T + np.outer(s, s) / (s @ y)
        move, taken = -H @ gradients[k], pairs[k][0]
        assert taken / np.linalg.norm(taken) == pytest.approx(move / np.linalg.norm(move))


@pytest.mark.parametrize("safeguard", [True, False])
def test_newton_converges_quadratically(safeguard):
    function = StyblinskiTang()
    run = descend(function, Newton(safeguard=safeguard), start=[-4.5, -2.5], tolerance=1e-12)
    distance = np.abs(run.path[:, 0] - function.deepest)
    distance = distance[distance > 1e-12]
    third, second = 12 * function.deepest, 6 * function.deepest**2 - 16
    assert distance[-1] / distance[-2] ** 2 == pytest.approx(abs(third) / (2 * second), rel=0.01)


def test_newton_where_the_hessian_is_not_positive_definite():
    function, start = StyblinskiTang(), [0.5, -0.5]
    pure = descend(function, Newton(safeguard=False), start=start)
    assert (pure.verdict, pure.counts.tolist()) == ("Hessian not positive definite", [[0, 0, 1]])
    guarded = descend(function, Newton(), start=start)
    assert guarded.verdict == "local minimum"
    assert (np.diff(guarded.error) <= 0).all()


@pytest.mark.parametrize("method", SEARCHING, ids=name)
@pytest.mark.parametrize("function", [FUNCTIONS[0], FUNCTIONS[2]], ids=name)
def test_searching_methods_only_go_down_and_arrive(function, method):
    run = descend(function, method, start=[3, -2, 1, 4], steps=1000, tolerance=1e-5)
    assert run.verdict == "converged"
    assert (np.diff(run.error) <= 1e-15).all()
    assert run.path[-1] == pytest.approx(function.minimiser, abs=1e-3)


class Watched(Rosenbrock):
    """Tallies the calls at one point. `descend` watches a run through columns of points."""

    def __init__(self):
        super().__init__()
        self.minimum, self.calls = 0.0, [0, 0, 0]

    def value(self, x):
        self.calls[0] += x.ndim == 1
        return super().value(x)

    def gradient(self, x):
        self.calls[1] += x.ndim == 1
        return super().gradient(x)

    def hessian(self, x):
        self.calls[2] += 1
        return super().hessian(x)


@pytest.mark.parametrize("jumps", [False, True])
@pytest.mark.parametrize("method", [Nesterov(stepsize=1e-4), *SEARCHING], ids=name)
def test_the_counts_are_the_calls(method, jumps):
    function = Watched()
    run = descend(function, Projective(method) if jumps else method, start=[-1.2, 1], steps=15)
    assert run.counts[-1].tolist() == function.calls
    assert (function.calls[1] == 0) == isinstance(method, CompassSearch)


class Uphill(Quadratic):
    def gradient(self, x):
        return -super().gradient(x)


@pytest.mark.parametrize("method", SEARCHING[:4], ids=name)
def test_a_failed_line_search_is_a_verdict_and_is_paid_for(method):
    run = descend(Uphill([5, 1]), method, start=[1, 1])
    assert run.verdict == "line search failed"
    assert run.counts[-1, 0] > 2


def test_the_other_verdicts():
    blown = descend(Rosenbrock(), GradientDescent(stepsize=1), start=[-1.2, 1])
    assert (blown.verdict, blown.error[-1]) == ("diverges", math.inf)
    assert np.isfinite(blown.error[:-1]).all()
    wells, method = StyblinskiTang(), GradientDescent(stepsize=0.01)
    top = np.sort(np.roots([4, 0, -32, 5]))[1]
    assert descend(wells, method, start=[top, -3]).verdict == "not a minimum"
    assert descend(wells, method, start=[3, -3]).verdict == "local minimum"
    assert descend(wells, method, start=[-4, -2], tolerance=1).verdict == "converged"
    assert descend(wells, method, start=[-4, -2], steps=2).verdict == "out of steps"
    assert descend(BOWL, Newton(), start=[0, 0]).steps == 0


@pytest.mark.parametrize("method", SEARCHING, ids=name)
def test_an_exact_minimum_ends_a_run_even_with_no_tolerance(method):
    run = descend(BOWL, method, start=[0, 0], tolerance=0)
    assert (run.verdict, run.steps) == ("converged", 0)


@pytest.mark.parametrize(
    ("call", "error", "argument"),
    [
        (lambda: Quadratic([1, 0]), ValueError, "curvatures"),
        (lambda: Quadratic.conditioned(0.5), ValueError, "condition"),
        (lambda: Rosenbrock(dimension=1), ValueError, "dimension"),
        (lambda: Logistic(ridge=0), ValueError, "ridge"),
        (lambda: LBFGS(history=0), ValueError, "history"),
        (lambda: descend(sum, Newton(), start=[1, 1]), TypeError, "function"),
        (lambda: descend(BOWL, "newton", start=[1, 1]), TypeError, "method"),
        (lambda: descend(BOWL, HeavyBall(stepsize=[0.1, 0.2]), start=[1, 1]), ValueError, "method"),
        (lambda: descend(BOWL, Newton(), start=[1]), ValueError, "start"),
        (lambda: descend(BOWL, Newton(), start=[1, 1], tolerance=-1), ValueError, "tolerance"),
        (lambda: bounds(BOWL, GradientDescent(), start=[1]), ValueError, "start"),
        (lambda: se.analyze(se.QuadraticGame(), HeavyBall()), ValueError, "method"),
    ],
)
def test_bad_arguments_are_named(call, error, argument):
    with pytest.raises(error, match=argument):
        call()

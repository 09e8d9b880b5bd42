"""The learning problems against finite differences, and against SciPy on the formulas as written."""

from collections import deque
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize, minimize_scalar
from scipy.optimize._numdiff import approx_derivative

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.games.simplex import onto_simplex

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(14, 3)) * [1, 20, 0.1] + [0, 100, 5]
LABELS = np.where(FEATURES[:, 0] + RANDOM.normal(size=14) > 0.3, 1, -1)
DATA = learning.Dataset.standardised(FEATURES, LABELS)
ROWS = np.column_stack([(FEATURES - FEATURES.mean(0)) / FEATURES.std(0), np.ones(14)])
N, ROOT = len(ROWS), np.sqrt(len(ROWS))
A, B, TARGET = RANDOM.normal(size=(5, 3)), RANDOM.uniform(0.1, 1, 5), np.array([3.0, -2, 4])


def losses(x, rows=ROWS):
    return np.log1p(np.exp(-LABELS * (rows @ x)))


def robust_value(x, p, penalty=1.0, nonconvex=False):
    regulariser = 1e-3 * np.sum(10 * x**2 / (1 + 10 * x**2)) if nonconvex else 0.005 * x @ x
    return p @ losses(x) + regulariser - penalty * N / 2 * np.sum((p - 1 / N) ** 2)


def adversarial_value(x, moves, cost=2.0):
    moved = ROWS + np.column_stack([moves, np.zeros(N)])
    return np.mean(losses(x, moved) - cost / 2 * np.sum(moves**2, axis=1)) + 0.005 * x @ x


def robust_objective(x, penalty):
    worst = minimize(
        lambda p: -robust_value(x, p, penalty),
        np.full(N, 1 / N),
        jac=lambda p: penalty * N * (p - 1 / N) - losses(x),
        method="SLSQP",
        bounds=[(0, 1)] * N,
        constraints=LinearConstraint(np.ones(N), 1, 1),
        tol=1e-14,
    )
    return -worst.fun


FORMULAS = {
    "robust": (learning.RobustLogistic(DATA, penalty=0.4), lambda x, y: robust_value(x, y / ROOT, 0.4)),
    "non-convex": (
        learning.RobustLogistic(DATA, nonconvex=True),
        lambda x, y: robust_value(x, y / ROOT, 1, True),
    ),
    "adversarial": (
        learning.AdversarialTraining(DATA),
        lambda x, y: adversarial_value(x, ROOT * y.reshape(3, N).T),
    ),
    "well": (
        learning.DoubleWell(coupling=0.7),
        lambda x, y: ((x**2 - 1) ** 2 / 4 + 0.7 * x * y - 0.15 * y**2)[0],
    ),
    "constrained": (
        learning.Lagrangian(TARGET, A, B),
        lambda x, y: np.sum((x - TARGET) ** 2) / 2 + y @ (A @ x - B),
    ),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_gradients_match_finite_differences(name):
    problem, value = FORMULAS[name]
    x, y = (np.random.default_rng(size).uniform(0.1, 0.6, size) for size in problem.sizes)
    oracle = se.Oracle(problem)
    assert oracle.grad_x(x, y) == pytest.approx(approx_derivative(lambda x: value(x, y), x), abs=1e-7)
    assert oracle.grad_y(x, y) == pytest.approx(approx_derivative(lambda y: value(x, y), y), abs=1e-7)
    if isinstance(problem, learning.RowProblem):
        assert problem.value(x, y) == pytest.approx(value(x, y))
        slope = approx_derivative(problem.objective, x)
        assert problem.residual(x) == pytest.approx(np.linalg.norm(slope), rel=1e-6)


@pytest.mark.parametrize("name", ["robust", "non-convex", "adversarial"])
def test_a_batch_gives_an_unbiased_gradient(name):
    problem, _ = FORMULAS[name]
    x, y = (np.random.default_rng(size).normal(size=size) for size in problem.sizes)
    for block in (problem.phi_grad_x, problem.phi_grad_y):
        every_batch = [block(x, y, np.array(rows)) for rows in combinations(range(N), 2)]
        assert np.mean(every_batch, axis=0) == pytest.approx(block(x, y))


@pytest.mark.parametrize("penalty", [0.1, 1, 10])
def test_robust_fit_matches_scipy(penalty):
    expected = minimize(robust_objective, np.zeros(4), args=(penalty,), jac="3-point", tol=1e-6)
    found = learning.solve(learning.RobustLogistic(DATA, penalty=penalty))
    assert found.converged
    assert found.objective == pytest.approx(expected.fun, rel=1e-6)
    assert found.x == pytest.approx(expected.x, abs=5e-3)


@pytest.mark.parametrize(("cost", "on_the_edge"), [(2, False), (0.02, True)])
def test_adversarial_fit_matches_scipy(cost, on_the_edge):
    def objective(x):
        length = np.linalg.norm(x[:-1])
        # Only the part of a move along the model changes the loss.
        worst = [
            minimize_scalar(
                lambda t, m=m: cost / 2 * t**2 - np.logaddexp(0, t * length - m),
                bounds=(0, 20),
                options={"xatol": 1e-9},
            ).fun
            for m in LABELS * (ROWS @ x)
        ]
        return 0.005 * x @ x - np.mean(worst)

    ball = {"type": "ineq", "fun": lambda x: 3 * cost - x @ x}
    expected = minimize(objective, np.full(4, 0.01), method="SLSQP", constraints=ball, tol=1e-12)
    problem = learning.AdversarialTraining(DATA, cost=cost)
    found = learning.solve(problem)
    assert found.objective == pytest.approx(expected.fun, rel=1e-6)
    assert (found.x @ found.x > 2.999 * cost) == on_the_edge
    assert adversarial_value(found.x, problem.moves(found.x), cost) == pytest.approx(expected.fun, rel=1e-6)


@pytest.mark.parametrize("kind", se.METHODS)
def test_every_method_solves_the_constrained_problem_untuned(kind):
    expected = minimize(
        lambda x: np.sum((x - TARGET) ** 2) / 2, np.zeros(3), constraints=LinearConstraint(A, ub=B), tol=1e-13
    )
    problem = learning.Lagrangian(TARGET, A, B)
    run = learning.trace(problem, learning.tuned(kind, problem), gradients=4000)
    x, y = problem.solution()
    assert run.x[-1] == pytest.approx(expected.x, abs=1e-5)
    assert x == pytest.approx(expected.x, abs=1e-6)
    assert y == pytest.approx(np.abs(expected.multipliers), abs=1e-5)
    assert run.y[-1] == pytest.approx(y, abs=1e-4)
    assert run.residual[-1] < 1e-4 < problem.residual(x, 0 * y)


@pytest.mark.parametrize("name", ["robust", "non-convex", "adversarial"])
@pytest.mark.parametrize("kind", [*se.METHODS, learning.SAPDPlus])
def test_every_method_converges_on_data_untuned(name, kind):
    fitted, _ = learning.example("outliers")
    problem = {
        "robust": learning.RobustLogistic(fitted),
        "non-convex": learning.RobustLogistic(fitted, nonconvex=True),
        "adversarial": learning.AdversarialTraining(fitted),
    }[name]
    run = deque(learning.follow(problem, learning.tuned(kind, problem), gradients=1000), maxlen=1).pop()
    assert run.gradients[-1] == 1000
    assert problem.objective(run.x[-1]) == pytest.approx(learning.solve(problem).objective, rel=1e-5)


def awkward(name):
    random = np.random.default_rng(1)
    features = {
        "heavy tails": random.standard_cauchy((300, 6)),
        "more features than rows": random.normal(size=(20, 40)),
        "rare categories": np.eye(25)[np.minimum(random.geometric(0.3, 300), 24)],
        "collinear": np.outer(random.normal(size=200), np.ones(8)) + 1e-3 * random.normal(size=(200, 8)),
        "huge and tiny": random.normal(size=(100, 2)) * [1e300, 1e-300],
    }[name]
    return learning.Dataset.standardised(features, np.where(features[:, 1] > 0, 1, -1))


@pytest.mark.parametrize(
    "name", ["heavy tails", "more features than rows", "rare categories", "collinear", "huge and tiny"]
)
@pytest.mark.parametrize("penalty", [0.01, 1])
def test_solve_needs_no_tuning_on_awkward_data(name, penalty):
    problem = learning.RobustLogistic(awkward(name), penalty=penalty)
    steps = list(learning.solving(problem))
    polished = minimize(problem.objective, steps[-1].x, method="L-BFGS-B", tol=1e-12)
    assert steps[-1].converged
    assert steps[-1].gradients < 2000
    assert steps[-1].objective == pytest.approx(polished.fun, rel=1e-6)
    assert np.all(np.diff([step.fraction for step in steps]) >= 0)


def correlated(rows, features):
    random = np.random.default_rng(0)
    table = 5 * random.normal(size=(rows, 1)) + random.normal(size=(rows, features))
    return learning.Dataset.standardised(
        table, np.where(table[:, 0] + random.normal(size=rows) > table[:, 1], 1, -1)
    )


@pytest.mark.parametrize("shape", [(2000, 60), (60, 500), (20, 400), (500, 350)], ids=str)
@pytest.mark.parametrize("make", [learning.RobustLogistic, learning.AdversarialTraining])
def test_correlated_features_do_not_slow_solve(make, shape):
    problem = make(correlated(*shape))
    found = learning.solve(problem)

    def with_slope(x):
        y = problem.best_response(x)
        return problem.value(x, y), problem.phi_grad_x(x, y) + problem.f_grad(x)

    ball = {"type": "ineq", "fun": lambda x: min(problem.radius, 1e3) ** 2 - x @ x, "jac": lambda x: -2 * x}
    polished = minimize(with_slope, found.x, jac=True, method="SLSQP", constraints=ball, tol=1e-12)
    assert found.converged
    assert found.gradients < 150
    assert found.objective == pytest.approx(polished.fun, rel=1e-6)


@pytest.mark.parametrize("rank", [1, 3, 400])
def test_the_constants_of_a_large_table_match_its_singular_value(rank):
    random = np.random.default_rng(0)
    table = random.normal(size=(500, rank)) @ np.linalg.qr(random.normal(size=(400, rank)))[0].T
    data = learning.Dataset.standardised(table, np.resize([1, -1], 500))
    expected = np.linalg.norm(data.rows, 2) / np.sqrt(500)
    assert learning.RobustLogistic(data).constants().lyx == pytest.approx(expected, rel=1e-6)


def test_margins_follow_a_model_that_is_changed_in_place():
    x = np.ones(4)
    DATA.margins(x)[:] = 0
    assert DATA.margins(x) == pytest.approx(LABELS * ROWS.sum(axis=1))
    x[1:] = 0
    assert DATA.margins(x) == pytest.approx(LABELS * ROWS[:, 0])


def test_solve_counts_every_gradient_and_says_when_it_ran_out():
    class Counting(learning.RobustLogistic):
        calls = 0

        def phi_grad_x(self, *arguments):
            self.calls += 1
            return super().phi_grad_x(*arguments)

    problem = Counting(DATA, penalty=0.01)
    found = learning.solve(problem, gradients=30)
    assert not found.converged
    assert found.gradients == problem.calls == 30


def test_the_simplex_projection_is_the_nearest_point():
    point = np.random.default_rng(2).standard_cauchy(50)
    nearest = onto_simplex(point, 7)
    assert nearest.sum() == pytest.approx(7)
    assert nearest.min() == 0
    assert ((7 * np.eye(50) - nearest) @ (point - nearest)).max() < 1e-9


def test_ordinary_fit_and_original_units():
    x = learning.ordinary_fit(DATA)
    assert x == pytest.approx(
        minimize(lambda x: losses(x).mean() + 0.005 * x @ x, np.zeros(4), tol=1e-8).x, abs=1e-4
    )
    assert np.column_stack([FEATURES, np.ones(N)]) @ DATA.in_original_units(x) == pytest.approx(ROWS @ x)


def test_accuracy_under_attack_is_that_of_the_worst_move():
    x = learning.ordinary_fit(DATA)
    direction = np.append(x[:-1], 0) / np.linalg.norm(x[:-1])
    for size in (0, 0.3, 1):
        moved = ROWS - size * np.outer(LABELS, direction)
        assert learning.accuracy(DATA, x, attack=size) == np.mean(np.sign(moved @ x) == LABELS)
    assert learning.class_accuracies(DATA, np.array([0, 0, 0, 1.0])) == (0, 1)
    assert learning.class_accuracies(DATA, np.zeros(4)) == (1, 0)


def test_held_out_rows_take_no_part_in_standardising():
    features = np.column_stack([np.arange(100.0), np.full(100, 0.1)])
    fitted, held = learning.Dataset.split(features, np.where(np.arange(100) < 20, 1, -1))
    assert (len(fitted.labels), np.sum(held.labels > 0), np.sum(held.labels < 0)) == (75, 5, 20)
    assert fitted.rows[:, 0].mean() == pytest.approx(0)
    assert not fitted.rows[:, 1].any()
    both = np.append(fitted.rows[:, 0], held.rows[:, 0]) * fitted.scale[0] + fitted.mean[0]
    assert np.sort(both) == pytest.approx(np.arange(100))


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("labels", lambda: learning.Dataset.standardised(FEATURES, np.ones(N))),
        ("features", lambda: learning.Dataset.standardised(FEATURES[:, 0], LABELS)),
        ("holdout", lambda: learning.Dataset.split(FEATURES, LABELS, holdout=1)),
        ("data", lambda: learning.RobustLogistic(FEATURES)),
        ("penalty", lambda: learning.RobustLogistic(DATA, penalty=0)),
        ("cost", lambda: learning.AdversarialTraining(DATA, cost=-1)),
        ("target", lambda: learning.Lagrangian([1, 2], A, B)),
        ("feasible", lambda: learning.Lagrangian([0], [[1], [-1]], [-1, -1]).solution()),
        ("stage_steps", lambda: learning.SAPDPlus(stepsize=0.1, stage_steps=0)),
        ("method", lambda: learning.trace(learning.DoubleWell(), se.GDA)),
        ("problem", lambda: learning.solve(learning.DoubleWell())),
        ("batch", lambda: learning.MinibatchOracle(learning.RobustLogistic(DATA), batch=0)),
        ("name", lambda: learning.example("beans")),
    ],
)
def test_a_bad_argument_is_named(name, call):
    with pytest.raises((TypeError, ValueError), match=name):
        call()

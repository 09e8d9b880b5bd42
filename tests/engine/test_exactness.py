"""A figure is called exact only when it is, and then it is right: seeded cases of each kind of trap."""

import itertools
import random as pythons_random
import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy.linalg import null_space, solve_discrete_lyapunov

import saddle_engine as se
from references import sapd_matrices, scipy_analysis
from saddle_engine.exact.stationary import lyapunov

method = dataclass(frozen=True, kw_only=True)
seeds = pytest.mark.parametrize("seed", range(6))
GAME = se.QuadraticGame(1, 0.5)


def figures(game, tried):
    found = se.analyze(game, tried)
    return np.array([found.rho, found.J])


def field_matrix(game):
    """M, with F(z) = Mz."""
    P, Q = (
        mu * np.eye(size) + (0 if extra is None else extra)
        for mu, size, extra in zip(game.curvature, game.sizes, (game.P, game.Q), strict=True)
    )
    return np.block([[P, game.coupling.T], [-game.coupling, Q]])


# Lyapunov equations and units


@pytest.mark.parametrize("order", [1, 2, 5, 30, 150])
@pytest.mark.parametrize("radius", [0.05, 0.9, 0.99999])
def test_the_lyapunov_solver_agrees_with_scipy_in_any_units(order, radius):
    random = np.random.default_rng(order)
    A, B = random.normal(size=(order, order)), random.normal(size=(order, 2))
    A *= radius / abs(np.linalg.eigvals(A)).max()
    expected, units = solve_discrete_lyapunov(A, B @ B.T), 10 ** random.uniform(-30, 30, (order, 1))
    found = lyapunov(units * A / units.T, units * B, radius) / units / units.T
    np.testing.assert_allclose(found, expected, atol=1e-7 * expected.max())


@pytest.mark.parametrize("eigenvalue", [0, 0.5, 0.999])
def test_the_lyapunov_solver_waits_for_a_repeated_eigenvalue(eigenvalue):
    A, B = eigenvalue * np.eye(4) + np.eye(4, k=1), np.eye(4)[:, -1:]
    images = list(itertools.accumulate(range(40_000), lambda image, _: A @ image, initial=B))
    np.testing.assert_allclose(lyapunov(A, B, eigenvalue), np.hstack(images) @ np.hstack(images).T, rtol=1e-9)


def test_the_largest_game_of_a_page_needs_no_scipy():
    code = """import sys, numpy as np, saddle_engine as se
game = se.QuadraticGame(np.ones((30, 30)), 0.1, P=np.eye(30), Q=np.eye(30))
assert np.isfinite(se.analyze(game, se.OptimisticGDA(stepsize=0.005)).covariance).all()
assert "scipy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


@seeds
@pytest.mark.parametrize("kind", se.METHODS)
def test_the_units_of_a_game_change_nothing(seed, kind):
    random = np.random.default_rng(seed)
    K, P = random.normal(size=(4, 4)), np.diag(random.uniform(0, 1, 4)) * (seed % 2)

    def at(scale):
        return figures(se.QuadraticGame(K * scale, 0.3 * scale, P=P * scale), kind(stepsize=0.01 / scale))

    for scale in 10 ** random.uniform(-40, 40, 4):
        np.testing.assert_allclose(at(scale) * [1, scale], at(1), rtol=1e-9)
    assert np.isfinite(at(1)).all()


# Memory


@method
class Tracking(se.Method):
    """GDA, through a running sum of the gradient's changes. `leak` is the rate of a mode that stays at 0."""

    treats_coordinates_alike = True
    stepsize: float
    unit: float = 1.0
    leak: float = 1.0

    def step(self, oracle, x, y, memory):
        gx, gy = oracle.grad_x(x, y), oracle.grad_y(x, y)
        u, v = gx, gy
        if memory is not None:
            u = gx + self.leak * (memory[0] / self.unit - memory[2])
            v = gy + self.leak * (memory[1] / self.unit - memory[3])
        return x - self.stepsize * u, y + self.stepsize * v, (u * self.unit, v * self.unit, gx, gy)


@method
class TwoSums(se.Method):
    """GDA, plus the difference of two equal running sums."""

    stepsize: float
    unit: float = 1.0

    def step(self, oracle, x, y, memory):
        gx, gy = oracle.grad_x(x, y), oracle.grad_y(x, y)
        one, other = memory or (np.zeros_like(x), np.zeros_like(x))
        x = x - self.stepsize * (gx + one - other / self.unit)
        return x, y + self.stepsize * gy, (one + gx, other + self.unit * gx)


@method
class Smoothed(se.Method):
    """GDA, with x pulled towards its own slow average."""

    stepsize: float
    pull: float = se.parameter(0.3, low=0, high=1)
    unit: float = 1.0

    def step(self, oracle, x, y, memory):
        slow = x if memory is None else memory / self.unit
        moved = x - self.stepsize * oracle.grad_x(x, y) + self.pull * (slow - x)
        return moved, y + self.stepsize * oracle.grad_y(x, y), self.unit * (0.99 * slow + 0.01 * x)


@seeds
def test_memory_that_is_conserved_or_never_seen_has_no_say_in_any_units(seed):
    random = np.random.default_rng(seed)
    game = se.QuadraticGame(random.normal(size=(1 + seed % 3, 1 + seed // 2)), 1, Q=np.eye(1 + seed % 3))
    for unit in (1, *10 ** random.uniform(-20, 20, 3)):
        for stepsize in (0.1, 1e-5, np.geomspace(0.01, 3, 30)):
            expected = figures(game, se.GDA(stepsize=stepsize))
            for each in (
                Tracking(stepsize=stepsize, unit=unit),
                Tracking(stepsize=stepsize, unit=unit, leak=0.999),
                TwoSums(stepsize=stepsize, unit=unit),
                Smoothed(stepsize=stepsize, unit=unit, pull=0),
            ):
                np.testing.assert_allclose(figures(game, each), expected, rtol=1e-8, err_msg=str(each))


@pytest.mark.parametrize("unit", [1, 1e-25, 1e25])
@pytest.mark.parametrize("pull", [0.3, 1e-6])
def test_memory_that_is_seen_counts_in_any_units(unit, pull):
    A = np.array([[0.9 - pull, -0.2, pull], [0.2, 0.9, 0], [0.01, 0, 0.99]])
    rho, covariance = scipy_analysis(A, 0.2 * np.eye(3)[:, :2], 2)
    found = figures(GAME, Smoothed(stepsize=0.2, pull=pull, unit=unit))
    np.testing.assert_allclose(found, [rho, np.sqrt(np.trace(covariance))], rtol=1e-9)


# Flags and time


@method
class Preconditioned(se.GDA):
    weights: tuple = ()

    def step(self, oracle, x, y, memory):
        each = self.stepsize * np.reshape(self.weights[: len(x)], (-1, *[1] * (x.ndim - 1)))
        return x - each * oracle.grad_x(x, y), y + self.stepsize * oracle.grad_y(x, y), None


@method
class PerCoordinate(se.GDA):
    def step(self, oracle, x, y, memory):
        size = self.stepsize / max(len(x), 1)
        return x - size * oracle.grad_x(x, y), y + self.stepsize * oracle.grad_y(x, y), None


@seeds
@pytest.mark.parametrize("stepsize", [0.3, 1e-11])
def test_an_inherited_flag_is_checked(seed, stepsize):
    random = np.random.default_rng(seed)
    game = se.QuadraticGame(random.normal(size=(3, 3)) if seed % 2 else np.eye(3), 2)
    weights = (1, 1, random.uniform(0.2, 5))
    for tried, in_x in [
        (Preconditioned(stepsize=stepsize, weights=weights), weights),
        (PerCoordinate(stepsize=stepsize), [1 / 3] * 3),
    ]:
        rho = abs(
            np.linalg.eigvals(np.eye(6) - stepsize * np.diag([*in_x, 1, 1, 1]) @ field_matrix(game))
        ).max()
        assert 1 - se.analyze(game, tried).rho == pytest.approx(1 - rho, rel=1e-3, abs=0)


coin, ticks, calls = np.random.default_rng(0), itertools.count(), [0]


def counted():
    calls[0] += 1
    return calls[0]


def scaled_by(factor):
    """GDA, with its step scaled by `factor(oracle, memory) -> (number, memory)`."""

    @method
    class Own(se.Method):
        stepsize: float

        def step(self, oracle, x, y, memory):
            scale, memory = factor(oracle, memory)
            size = self.stepsize * scale
            return x - size * oracle.grad_x(x, y), y + size * oracle.grad_y(x, y), memory

    return Own


CHANGING = {
    "a rare toss": lambda o, m: (1 + (coin.uniform() < 1e-9), None),
    "NumPy's own generator": lambda o, m: (1 + (np.random.rand() < 1e-9), None),
    "a fresh generator": lambda o, m: (1 + (np.random.default_rng().uniform() < 1e-9), None),
    "Python's generator": lambda o, m: (1 + (pythons_random.uniform(0, 1) < 1e-9), None),
    "an iterator": lambda o, m: (1 + (next(ticks) > 1e9), None),
    "a global count": lambda o, m: (1 + (counted() > 1e9), None),
    "a count kept in the nesting": lambda o, m: (1 + (len(m or []) == 99), [*(m or []), None][-100:]),
}
COUNTING = {
    "the count's parity": lambda o, m: ((-1) ** int(o.gradients), None),
    "one late count": lambda o, m: (1 + (o.gradients == 777), None),
    "a long period": lambda o, k: (1 + (k == 500), ((k or 0) + 1) % 501),
}


@pytest.mark.parametrize("factor", CHANGING.values(), ids=CHANGING)
def test_a_step_that_changes_by_chance_or_with_time_is_never_exact(factor):
    kind = scaled_by(factor)
    assert {se.analyze(GAME, kind(stepsize=0.1)).verdict for _ in range(3)} == {"not exact"}
    assert np.isnan(se.simulate(GAME, kind(stepsize=0.1), steps=5).expected_distance).all()
    with pytest.raises(se.NotExact):
        se.design(GAME, kind, rate=0.99)


@pytest.mark.parametrize("factor", COUNTING.values(), ids=COUNTING)
def test_a_step_that_follows_a_count_has_an_exact_curve_but_no_rate(factor):
    kind = scaled_by(factor)
    assert se.analyze(GAME, kind(stepsize=0.1)).verdict == "not exact"
    run = se.simulate(GAME, kind(stepsize=0.1), steps=800)
    np.testing.assert_allclose(run.expected_distance, run.distance[0], rtol=1e-9)
    with pytest.raises(se.NotExact):
        se.design(GAME, kind, rate=0.99)


def test_a_switch_outside_the_step_is_followed():
    switches = {"scale": 1, "count": False}
    tried = scaled_by(lambda o, m: (switches["scale"] + (switches["count"] and o.gradients), None))(
        stepsize=0.1
    )
    for switches["scale"] in (1, 2):
        np.testing.assert_allclose(
            figures(GAME, tried), figures(GAME, se.GDA(stepsize=0.1 * switches["scale"]))
        )
    switches["count"] = True
    assert se.analyze(GAME, tried).verdict == "not exact"


def test_a_field_may_hold_anything_but_a_count():
    @method
    class Holder(se.GDA):
        inner: se.Method = se.GDA(stepsize=[1, 2])
        log: list = field(default_factory=list)
        logs: bool = False

        def step(self, oracle, x, y, memory):
            self.log.extend([None] * self.logs)
            return super().step(oracle, x, y, memory)

    assert se.analyze(GAME, Holder(stepsize=0.1)).verdict == "converges"
    assert {se.analyze(GAME, Holder(stepsize=0.1, logs=True)).verdict for _ in range(5)} == {"not exact"}


def test_a_branch_on_a_parameter_is_judged_at_each_value():
    @method
    class ClipsLongSteps(se.GDA):
        def step(self, oracle, x, y, memory):
            x, y, _ = super().step(oracle, x, y, memory)
            return np.clip(x, -9, 9) if self.stepsize == 0.5 else x, y, None

    verdicts = [se.analyze(GAME, ClipsLongSteps(stepsize=each)).verdict for each in (0.1, 0.5, 0.1)]
    assert verdicts == ["converges", "not exact", "converges"]


# Many saddles


def singular_game(seed):
    random = np.random.default_rng(seed)
    m, n = [(2, 4), (5, 4), (4, 4)][seed % 3]
    K = np.linalg.qr(random.normal(size=(m, 2)))[0] * [1, 0.6] @ np.linalg.qr(random.normal(size=(n, 2)))[0].T
    row = random.normal(size=(1, n))
    if seed == 11:
        return se.QuadraticGame(0 * K, (0, 0.5))
    return se.QuadraticGame(K, (0, 0.2 * (seed % 2)), P=row.T @ row / (row @ row.T) if seed >= 6 else None)


@method
class Unflagged(se.Extragradient):
    treats_coordinates_alike = False


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", [se.Extragradient, Unflagged])
def test_everything_is_measured_to_the_nearest_saddle(seed, kind):
    game, eta = singular_game(seed), 0.5
    M = field_matrix(game)
    saddles = null_space(M, 1e-10)
    across = null_space(saddles.T)
    M, identity = across.T @ M @ across, np.eye(across.shape[1])
    B = eta * np.hstack([identity, eta * M])
    rho, covariance = scipy_analysis(identity - eta * M + eta**2 * M @ M, B, len(M))
    tried, J = kind(stepsize=eta), np.sqrt(np.trace(covariance))

    assert game.saddle_dimension == saddles.shape[1] > 0
    np.testing.assert_allclose(figures(game, tried), [rho, J], rtol=1e-9)
    np.testing.assert_allclose(se.analyze(game, tried).covariance, across @ covariance @ across.T, atol=1e-9)
    assert se.tail_risk(game, tried).rms == pytest.approx(J)
    for runs in (1, 2000):
        run = se.simulate(game, tried, steps=30, noise=0.3, runs=runs)
        np.testing.assert_allclose(run.distance, np.linalg.norm(run.path @ across, axis=-1), atol=1e-12)
    np.testing.assert_allclose(
        np.sqrt(np.square(run.distance).mean(axis=0)), run.expected_distance, rtol=0.06
    )
    for step in (0, 7):
        assert se.tail_risk(game, tried, noise=0.3, iteration=step).rms == pytest.approx(
            run.expected_distance[step]
        )
    ensemble = se.finish(se.simulate_ensemble(game, tried, run.start, [30], 2000, 0.3, 0, "gaussian"))
    np.testing.assert_allclose(ensemble.at(30), np.sort(run.distance[:, 30]))
    assert se.analyze(game, tried).gradients == 2


@pytest.mark.parametrize("seed", [0, 1, 2, 8])
def test_a_method_with_memory_and_its_design_leave_the_saddles_out(seed):
    game, tried = singular_game(seed), se.SAPD(stepsize=0.4, momentum=0.8)
    run = se.simulate(game, tried, steps=1500, noise=1, runs=200)
    assert np.sqrt(np.square(run.measured).mean()) == pytest.approx(se.analyze(game, tried).J, rel=0.04)
    designed = se.design(game, se.OptimisticGDA, rate=0.995)
    assert se.analyze(game, designed).rho == pytest.approx(0.995, abs=1e-5)


def test_a_singular_value_that_is_only_rounding_is_zero_and_a_small_one_is_kept():
    K, tried = np.array([[1.0, 2, 3], [2, 3, 4], [3, 4, 5]]), se.SAPD(stepsize=0.1, momentum=1)
    values = np.linalg.svd(K, compute_uv=False)[:2]
    rho, covariance = scipy_analysis(*sapd_matrices(np.eye(3, 2) * values, 0, 1e-3, 0.1, 1), 5)
    found = figures(se.QuadraticGame(K, (0, 1e-3)), tried)
    np.testing.assert_allclose(found, [rho, np.sqrt(np.trace(covariance))], rtol=1e-8)
    assert se.QuadraticGame([[1, 1], [1, 1 + 2e-10]]).singular_values[1] == pytest.approx(1e-10, rel=1e-4)


def test_where_every_point_is_a_saddle_distance_is_from_the_origin():
    game, tried = se.QuadraticGame(np.zeros((2, 3))), se.GDA(stepsize=0.1)
    assert game.saddle_dimension == 5 and se.analyze(game, tried).verdict == "marginal"
    assert se.simulate(game, tried, steps=3).distance[0, -1] == pytest.approx(np.sqrt(5))
    assert se.tail_risk(game, tried, noise=0).quantile == pytest.approx(np.sqrt(5))


# Orbits, windows and searches


@seeds
def test_with_no_noise_the_risk_of_an_orbit_is_how_far_it_swings(seed):
    random = np.random.default_rng(seed)
    game, start = se.QuadraticGame(random.uniform(0.5, 2)), random.normal(size=2)
    size = random.uniform(0.1, 0.9)
    for tried in (se.AlternatingGDA(stepsize=size), se.SAPD(stepsize=size, momentum=0)):
        risk = se.tail_risk(game, tried, noise=0, start=start)
        farthest = se.simulate(game, tried, start=start, steps=5000).distance.max()
        assert [risk.quantile, risk.cvar, risk.bound] == pytest.approx([farthest] * 3, rel=1e-4)
        assert se.tail_risk(game, tried, noise=0.1, start=start).quantile == np.inf


def test_with_no_noise_a_run_that_grows_has_infinite_risk_unless_it_starts_on_the_saddle():
    game = se.QuadraticGame(1)
    for tried in (se.GDA(stepsize=0.1), se.AlternatingGDA(stepsize=2), se.AlternatingGDA(stepsize=3)):
        assert se.tail_risk(game, tried, noise=0, start=[1, 0]).quantile == np.inf
        assert se.tail_risk(game, tried, noise=0, start=[0, 0]).quantile == 0


@method
class Windowed(se.Method):
    """GDA that pushes outwards, so that small stepsizes diverge too."""

    stepsize: float
    push: float = se.parameter(0.1, low=0, high=1)

    def step(self, oracle, x, y, memory):
        gx, gy = oracle.grad_x(x, y), oracle.grad_y(x, y)
        return (1 + self.push) * x - self.stepsize * gx, (1 + self.push) * y + self.stepsize * gy, None


@seeds
@pytest.mark.parametrize("room", [0.5, 1e-2, 1e-5])
def test_a_sweep_finds_both_edges_of_a_window_however_narrow(seed, room):
    b, mu = np.random.default_rng(seed).uniform(0.5, 2, 2)
    push = (np.hypot(b, mu) / b - 1) * (1 - room)
    edges = np.sort(np.roots([b * b + mu * mu, -2 * mu * (1 + push), (1 + push) ** 2 - 1]))
    found = se.sweep(se.QuadraticGame(b, mu), Windowed(stepsize=100, push=push))
    assert [found.lower_edge, found.edge] == pytest.approx(edges, rel=1e-4)
    assert found.fastest == pytest.approx(edges.mean(), rel=1e-3)


@method
class AlternatingOptimistic(se.Method):
    treats_coordinates_alike = True
    stepsize: float
    recall_x: float = se.parameter(0.1, low=0, high=2)
    recall_y: float = se.parameter(0.0, low=0, high=2)

    def step(self, oracle, x, y, memory):
        gx = oracle.grad_x(x, y)
        x = x - self.stepsize * gx + self.recall_x * (gx if memory is None else memory[0])
        gy = oracle.grad_y(x, y)
        y = y + self.stepsize * gy - self.recall_y * (gy if memory is None else memory[1])
        return x, y, (gx, gy)


def test_a_search_that_strays_to_absurd_stepsizes_still_gives_a_frontier():
    game = se.QuadraticGame(np.diag([1, 0.1]))
    found = se.frontier(game, AlternatingOptimistic)
    assert len(found.rate) > 10
    for index in (0, -1):
        expected = [found.rate[index], found.cost[index]]
        np.testing.assert_allclose(figures(game, found.methods[index]), expected, rtol=1e-5)

"""Schedules, averages, two timescales and proximal point, against reference values and stepped runs."""

import json
import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.core.noise import sampler
from saddle_engine.exact import evolution, varying

REFERENCE = json.loads((Path(__file__).parent / "schedules_reference.json").read_text())
KINDS = {kind.key: kind for kind in (*se.METHODS, se.ProximalPoint)}
GAME = se.QuadraticGame(1, 0.25)
WIDE = se.QuadraticGame([[1, 0.5, -1], [0, 2, 1]], (0.6, 0.9))
MANY_SADDLES = se.QuadraticGame([[1, 0.5, -1], [0, 2, 1]])
UNSPLIT = se.QuadraticGame([[1, 0.5, 0], [0, 2, 0]], P=np.diag([1, 0.2, 0]))


@dataclass(frozen=True, kw_only=True)
class Anchored(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        k, x0, y0 = memory or (0, x, y)
        ax, ay = x + (x0 - x) / (k + 2), y + (y0 - y) / (k + 2)
        mx, my = ax - self.stepsize * oracle.grad_x(x, y), ay + self.stepsize * oracle.grad_y(x, y)
        gx, gy = oracle.grad_x(mx, my), oracle.grad_y(mx, my)
        return ax - self.stepsize * gx, ay + self.stepsize * gy, (k + 1, x0, y0)


def counting(rule, following=lambda k: k + 1):
    @dataclass(frozen=True, kw_only=True)
    class Counting(se.Method):
        stepsize: float = 0.2

        def step(self, oracle, x, y, memory):
            k = memory or 1
            gx, gy = (rule(g, k, oracle) for g in (oracle.grad_x(x, y), oracle.grad_y(x, y)))
            return x - self.stepsize * gx, y + self.stepsize * gy, following(k)

    return Counting()


LINEAR = {
    "anchored": Anchored(stepsize=0.2),
    "math": counting(lambda g, k, _: g / math.sqrt(k)),
    "branch": counting(lambda g, k, _: g if k < 20 else g / 4),
    "uneven count": counting(lambda g, k, _: g / k, lambda t: (1 + (1 + 4 * t * t) ** 0.5) / 2),
    "gradient count": counting(lambda g, k, oracle: g / oracle.gradients),
    "plain vectors": counting(lambda g, k, _: np.array([float(each) for each in g]) / k),
    "sapd+": learning.SAPDPlus(stepsize=0.2, stage_steps=7),
    "nested": se.Averaged(
        se.Staged(se.Decaying(se.SAPD(stepsize=0.3), power=0.3), length=3), weights="linear"
    ),
    "average inside": se.Decaying(se.Averaged(se.TwoTimescales(se.OptimisticGDA(stepsize=0.1), ratio=2))),
    "proximal": se.Staged(se.ProximalPoint(stepsize=1, dual_stepsize=0.3), length=5),
    "own, wrapped": se.Averaged(se.Decaying(se.TwoTimescales(Anchored(stepsize=0.1), ratio=2))),
}


def stepped(game, method, steps, noise):
    """Offsets from the nearest saddle, by plain stepping from all ones."""
    states = se.iterate(se.Oracle(game, noise), method, *map(np.ones, game.sizes))
    return np.array([game.offset(np.concatenate(z)) for z in islice(states, steps + 1)])


def responses(game, method, steps):
    """The path without noise, and what each number of noise adds to it, one whole run for each."""
    sizes = []
    quiet = stepped(game, method, steps, lambda size: sizes.append(size) or 0.0)

    def kicked(unit):
        numbers = iter(unit)
        return stepped(game, method, steps, lambda size: np.array(list(islice(numbers, size)))) - quiet

    return quiet, np.stack([kicked(unit) for unit in np.eye(sum(sizes))], axis=-1)


@pytest.mark.parametrize("row", REFERENCE["schedules"])
def test_expected_distances_match_the_reference(row):
    method = KINDS[row["method"]](stepsize=row["stepsize"])
    for name, wrapper in (("decay", se.Decaying), ("stages", se.Staged)):
        method = wrapper(method, **row[name]) if name in row else method
    method = se.Averaged(method, weights=row["average"]) if row["average"] else method
    game = se.QuadraticGame(row["coupling"], row["curvature"])
    run = se.simulate(game, method, start=row["start"], noise=row["noise"], steps=2000)
    for step, value in row["expected_distance"].items():
        assert run.expected_distance[int(step)] == pytest.approx(value, rel=1e-10)
    assert math.isnan(se.analyze(game, method).rho)


@pytest.mark.parametrize("row", REFERENCE["stationary"])
def test_rates_and_floors_match_the_reference(row):
    game, kind = se.QuadraticGame(row["coupling"], row["curvature"]), KINDS[row["method"]]
    ratio = row["dual_stepsize"] / row["stepsize"]
    for method in (
        kind(stepsize=row["stepsize"], dual_stepsize=row["dual_stepsize"]),
        se.TwoTimescales(kind(stepsize=row["stepsize"]), ratio=ratio),
    ):
        found = se.analyze(game, method)
        assert [found.rho, found.J] == pytest.approx([row["rho"], row["J"]], rel=1e-10)


@pytest.mark.parametrize(
    ("name", "game"),
    [(name, GAME) for name in LINEAR]
    + [(name, game) for name in ("nested", "proximal", "math") for game in (WIDE, MANY_SADDLES, UNSPLIT)],
)
def test_the_exact_figures_are_those_of_stepped_runs(name, game, monkeypatch):
    monkeypatch.setattr(varying, "ENTRIES_PER_STRETCH", 250)  # so that there are several
    monkeypatch.setattr(evolution, "MOST_KEPT_ENTRIES", 2000)
    method, steps, noise = LINEAR[name], 26, 0.5
    run, draw = se.simulate(game, method, steps=steps, noise=noise, seed=3), sampler(3, method)
    same_noise = stepped(game, method, steps, lambda size: noise * draw((size,)))
    np.testing.assert_allclose(run.distance[0], np.linalg.norm(same_noise, axis=1), rtol=1e-9)

    mean, gains = responses(game, method, steps)
    squares = np.square(mean).sum(axis=1) + np.square(noise * gains).sum(axis=(1, 2))
    np.testing.assert_allclose(run.expected_distance, np.sqrt(squares), rtol=1e-9)
    risk = se.tail_risk(game, method, noise=noise, iteration=17)
    assert risk.rms == pytest.approx(math.sqrt(squares[17]))

    m, G = mean[-run.window :].ravel(), noise * gains[-run.window :].reshape(-1, gains.shape[-1])
    variance = 2 * np.square(G @ G.T).sum() + 4 * np.square(m @ G).sum()
    assert sum(each.window_variance(run.window, 1) for each in run._systems) == pytest.approx(variance)


def test_the_range_and_the_tail_hold_their_share_of_runs():
    method = se.Averaged(se.Decaying(se.SAPD(stepsize=0.4), power=0.5))
    run = se.simulate(GAME, method, steps=100, noise=0.5, runs=20_000)
    low, high = run.usual_range
    assert 0.88 < np.mean((low < run.measured) & (run.measured < high)) < 0.94  # the gamma law is a fit
    risk, sample = (
        se.tail_risk(GAME, method, noise=0.5, iteration=100),
        se.measured_risk(run.distance[:, 100]),
    )
    assert [risk.quantile, risk.cvar] == pytest.approx([sample.quantile, sample.cvar], rel=0.02)
    assert math.isnan(se.tail_risk(GAME, method).quantile)  # it has no long run


@pytest.mark.parametrize(
    "rule",
    [
        lambda g, k, _: np.clip(g, -1000, 1000) / k,
        lambda g, k, _: g if k < 250 else np.sign(g),
        lambda g, k, _: g / max(1, np.linalg.norm(g) / 100) / k,
        lambda g, k, _: g + 1e-3 / k,
        lambda g, k, _: g * np.random.default_rng().random() / k,
    ],
)
def test_a_counting_step_that_is_not_linear_gets_no_exact_figure(rule):
    for method in (counting(rule), se.Averaged(counting(rule))):
        run = se.simulate(GAME, method, noise=0.1)
        assert not run.exact and np.isnan([*run.expected_distance, *run.usual_range]).all()
        assert math.isnan(se.tail_risk(GAME, method, iteration=300).rms)


def test_an_average_is_that_of_the_inner_run_on_any_problem():
    inner = se.Decaying(se.Extragradient(stepsize=0.2), power=0.5)
    payoffs = [[3, -1], [-2, 1]]
    for game in (GAME, se.FormulaGame("xy + x^4"), se.MatrixGame(payoffs), se.MatrixGame(payoffs, "entropy")):
        options = {"steps": 40, "noise": 0.1, "seed": 2}
        path = se.simulate(game, inner, **options).path[0, 1:]
        for name, weights in (("uniform", np.ones(40)), ("linear", np.arange(1, 41))):
            averaged = se.Averaged(inner, weights=name)
            assert se.without_average(averaged) == inner
            found = se.simulate(game, averaged, **options).path[0, -1]
            np.testing.assert_allclose(found, np.average(path, axis=0, weights=weights), atol=1e-12)


def test_sapd_plus_takes_an_average_on_a_learning_problem():
    method, problem = learning.SAPDPlus(stepsize=0.1), learning.DoubleWell()
    plain, averaged = (learning.trace(problem, each, noise=0.2) for each in (method, se.Averaged(method)))
    assert averaged.x[-1] == pytest.approx(plain.x[1:].mean(axis=0))


def test_averaged_gda_attains_the_limit():
    run = se.simulate(se.QuadraticGame(1, 0.5), se.Averaged(se.GDA(stepsize=0.3)), steps=20_000, noise=1)
    assert run.game.noise_limit == pytest.approx(math.sqrt(2 / 1.25))
    assert run.expected_distance[-1] == pytest.approx(run.game.noise_limit / math.sqrt(20_000), rel=2e-3)


def test_a_schedule_that_overflows_or_starts_at_the_saddle_says_so():
    method = se.Averaged(se.GDA(stepsize=50))
    run = se.simulate(GAME, method, steps=1000, noise=0.1)
    assert run.exact and np.isinf([run.expected_distance[-1], run.distance[0, -1]]).all()
    assert not se.simulate(GAME, method, steps=1000, start=[0, 0]).expected_distance.any()
    assert se.simulate(GAME, method, steps=0).expected_distance == pytest.approx([math.sqrt(2)])


def test_proximal_point_sits_out_without_a_resolvent_but_has_a_local_rate():
    game, method = se.FormulaGame("-log(1 + exp(-x y))"), se.ProximalPoint(stepsize=2)
    assert "quadratic game" in se.sits_out(game, se.Averaged(method))
    assert not se.sits_out(GAME, method) and not se.sits_out(game, se.GDA(stepsize=1))
    with pytest.raises(se.Unsuited):
        se.simulate(game, method)
    assert se.analyze(game.equilibria()[0], method).rho == pytest.approx(1 / abs(1 + 2 * 0.5j))


def test_proximal_point_solves_its_equation_on_a_game_that_does_not_split():
    stepsizes = np.array([0.1, 1, 30])
    game = se.QuadraticGame([[1, 0.5], [0, 2]], 0.1, P=np.diag([1, 0.2]))
    M = np.block([[game.P, game.coupling.T], [-game.coupling, np.zeros((2, 2))]]) + 0.1 * np.eye(4)
    rates = 1 / abs(1 + stepsizes[:, None] * np.linalg.eigvals(M)).min(axis=1)
    np.testing.assert_allclose(se.analyze(game, se.ProximalPoint(stepsize=stepsizes)).rho, rates)


@pytest.mark.parametrize("kind", [se.GDA, se.Extragradient, se.ProximalPoint])
def test_the_anatomy_has_the_stepsizes_of_its_own_step(kind):
    inner = se.Decaying(se.TwoTimescales(kind(stepsize=0.3), ratio=2), power=1, delay=10)
    step = se.dissect(GAME, se.Averaged(inner), start=[2, 1], step=11, noise=0.2)
    path = se.simulate(GAME, inner, start=[2, 1], noise=0.2).path[0]
    np.testing.assert_allclose([step.before, step.after], path[10:12])
    np.testing.assert_allclose(step.stepsizes, [0.15, 0.3])
    assert not step.remainder.any() and not step.remembers


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda m: m.replace(dual_stepsize=0.0), "dual_stepsize must be positive"),
        (lambda m: se.ProximalPoint(stepsize=0), "stepsize must be positive"),
        (lambda m: se.Decaying(m, power=1.5), "power must be from 0 to 1"),
        (lambda m: se.Decaying(m, power=math.nan), "power must be finite"),
        (lambda m: se.Decaying(m, delay=0), "delay must be positive"),
        (lambda m: se.Staged(m, length=0), "length must be at least 1"),
        (lambda m: se.Staged(m, length=2.5), "length must be a whole number"),
        (lambda m: se.Averaged(m, weights="square"), "weights must be uniform or linear"),
        (lambda m: se.Averaged(se.GDA), "method must be something like"),
        (lambda m: se.TwoTimescales(m, ratio=-1), "ratio must be positive"),
        (lambda m: se.TwoTimescales(m.replace(dual_stepsize=1), ratio=2), "has a dual_stepsize"),
        (lambda m: se.design(GAME, se.GDA, rate=0.99, free=["momentum"]), "free: GDA has no 'momentum'"),
        (lambda m: se.design(GAME, se.SAPD, rate=0.9, fixed={"stepsize": 0}), "stepsize must be positive"),
    ],
)
def test_bad_settings_are_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make(se.GDA(stepsize=0.1))


def test_design_frees_and_fixes_parameters():
    game = se.QuadraticGame(1, (1, 0.01))
    for free, J in (([], 0.489), (["dual_stepsize"], 0.302)):
        found = se.analyze(game, se.design(game, se.SAPD, rate=0.95, free=free))
        assert found.rho <= 0.95 and pytest.approx(J, abs=6e-4) == found.J
    grid = np.geomspace(1e-3, 10, 20_000)
    for fixed, free in (
        ({"momentum": 0.3}, "stepsize"),
        ({"momentum": 0.3, "stepsize": 0.2}, "dual_stepsize"),
    ):
        method = se.design(game, se.SAPD, rate=0.95, fixed=fixed, free=[free])
        brute = se.analyze(game, se.SAPD(**fixed, **{free: grid}))
        assert fixed.items() <= method.settings.items()
        assert pytest.approx(brute.J[brute.rho <= 0.95].min(), rel=1e-3) == se.analyze(game, method).J


def test_one_call_gives_the_fastest_setting():
    game, grid = se.QuadraticGame(np.diag([1, 0.4]), (1, 0.01)), np.geomspace(0.01, 30, 200)
    brute = se.analyze(game, se.GDA(stepsize=grid[:, None], dual_stepsize=grid)).rho.min()
    found = se.analyze(game, se.fastest_design(game, se.GDA, free=["dual_stepsize"])).rho
    assert found <= brute < se.analyze(game, se.fastest_design(game, se.GDA)).rho
    assert se.fastest_design(se.QuadraticGame(1), se.GDA) is None

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pytest

import saddle_engine as se
from references import REFERENCE, game_of, method_of
from saddle_engine.core import work
from saddle_engine.core.noise import stream
from saddle_engine.exact import propagation, spread

every_method = pytest.mark.parametrize("kind", se.METHODS)
GAME = se.QuadraticGame(1, 0.25)
MATRIX_GAME = se.QuadraticGame([[1, 0.5, -1], [0, 2, 1]], (0.6, 0.9))


@pytest.mark.parametrize("row", REFERENCE["first_steps"])
@pytest.mark.parametrize("runs", [1, 100])
def test_first_steps(row, runs):
    run = se.simulate(game_of(row), method_of(row), start=[1, 1], steps=3, runs=runs)
    np.testing.assert_allclose(run.path[-1], row["path"], atol=1e-12)


@every_method
@pytest.mark.parametrize("game", [GAME, MATRIX_GAME])
@pytest.mark.parametrize("steps", [0, 1, 2, 300])
def test_doubling_equals_the_stepped_run(kind, game, steps):
    method, (n, m) = kind(stepsize=0.2), game.sizes
    random = stream(7, method)
    oracle = se.Oracle(game, lambda size: 0.1 * random.standard_normal((size, 3)))
    stepped = [
        np.vstack(z).T
        for z in islice(se.iterate(oracle, method, np.ones((n, 3)), np.ones((m, 3))), steps + 1)
    ]
    run = se.simulate(game, method, steps=steps, noise=0.1, seed=7, runs=3)
    np.testing.assert_allclose(run.path, np.swapaxes(stepped, 0, 1), atol=1e-11)
    assert run.gradients[-1] == oracle.gradients


@every_method
@pytest.mark.parametrize("game", [GAME, MATRIX_GAME])
def test_an_ensemble_meets_the_expected_distance_and_the_floor(kind, game):
    method = kind(stepsize=0.15)
    run = se.simulate(game, method, steps=300, noise=0.5, runs=4000)
    np.testing.assert_allclose(np.sqrt((run.distance**2).mean(axis=0)), run.expected_distance, rtol=0.04)
    floor = 0.5 * se.analyze(game, method).J
    assert np.sqrt((run.measured**2).mean()) == pytest.approx(floor, rel=0.01)
    assert run.expected_measured == pytest.approx(floor, rel=0.005)


@every_method
@pytest.mark.parametrize(
    ("stepsize", "noise", "steps"), [(0.3, 0.1, 300), (0.01, 0.05, 300), (0.02, 1, 40), (0.6, 1, 1)]
)
def test_the_usual_range_holds_nine_seeds_in_ten(kind, stepsize, noise, steps):
    run = se.simulate(GAME, kind(stepsize=stepsize), steps=steps, noise=noise, runs=4000)
    low, high = run.usual_range
    assert 0.87 < np.mean((low < run.measured) & (run.measured < high)) < 0.95


@every_method
@pytest.mark.parametrize("runs", [1, 50])
def test_an_overflow_is_infinite_from_then_on(kind, runs):
    run = se.simulate(se.QuadraticGame(50, 0), kind(stepsize=10), steps=600, noise=0.1, runs=runs)
    for values in (run.distance, run.path, run.expected_distance, run.measured, run.usual_range):
        assert not np.isnan(values).any()
    assert np.isfinite(run.distance[:, :10]).all()
    assert np.isinf(run.distance[:, 100:]).all()


@every_method
def test_a_start_on_the_saddle_stays_there_even_if_unstable(kind):
    run = se.simulate(se.QuadraticGame(50, 0), kind(stepsize=10), start=[0, 0], steps=600)
    assert not run.distance.any()
    assert not run.expected_distance.any()


def test_a_longer_run_extends_a_shorter_one():
    short, long = (se.simulate(GAME, se.SAPD(stepsize=0.2), steps=steps, noise=1) for steps in (50, 300))
    np.testing.assert_allclose(long.distance[:, :51], short.distance)


def test_the_draws_of_a_seed_are_pinned():
    """Shared links depend on them, and NumPy does not promise to keep them."""
    np.testing.assert_allclose(
        stream(0, se.GDA(stepsize=1)).standard_normal(2), [0.4457627267, -1.1931772672]
    )
    np.testing.assert_allclose(
        stream(5, se.SAPD(stepsize=1)).standard_normal(2), [0.8277735836, 0.7610534971]
    )


def test_a_large_ensemble_keeps_distances_alone():
    run = se.simulate(se.QuadraticGame(np.eye(30), 1), se.SAPD(stepsize=0.1), steps=400, runs=200)
    assert run.path is None
    assert run.distance.shape == (200, 401)


@dataclass(frozen=True, kw_only=True)
class Saturating(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        down, up = np.tanh(oracle.grad_x(x, y)), np.tanh(oracle.grad_y(x, y))
        return x - self.stepsize * down, y + self.stepsize * up, None


SCALAR = se.QuadraticGame(1, 0.2)
DENSE = se.QuadraticGame([[1, 0.5], [0.2, -1], [0.3, 0]], 0.1, P=[[1, 0.2], [0.2, 0.3]])


@pytest.mark.parametrize("game", [SCALAR, DENSE, se.MatrixGame([[1, -1], [-2, 1]])])
@pytest.mark.parametrize("runs", [1, 3])
def test_a_stepped_run_reports_its_beginning_as_it_goes(game, runs, monkeypatch):
    options = {"steps": 40, "noise": 0.3, "seed": 5, "runs": runs}
    whole, errors = se.simulate(game, Saturating(stepsize=0.1), **options), np.geterr()
    monkeypatch.setattr(work, "SLICE_SECONDS", -1)
    lengths = []
    for report in (job := se.Job(se.simulating(game, Saturating(stepsize=0.1), **options))):
        assert np.geterr() == errors
        lengths.append((part := report.so_far()).steps)
        np.testing.assert_array_equal(part.path, whole.path[:, : part.steps + 1])
    assert len(set(lengths)) > 30
    np.testing.assert_array_equal(job.result.distance, whole.distance)


def test_a_nonlinear_run_on_numbers_is_the_loop():
    method, z = Saturating(stepsize=0.1), np.array([2.0, 1.5])
    run = se.simulate(SCALAR, method, start=z, steps=700, noise=0.3, seed=2)
    for error in 0.3 * stream(2, method).standard_normal((700, 2)):
        z = z + 0.1 * np.tanh(np.array([[0.2, 1], [1, -0.2]]) @ z + error) * [-1, 1]
    np.testing.assert_allclose(run.path[0, -1], z, rtol=1e-9)


@pytest.mark.parametrize("kind", se.METHODS)
@pytest.mark.parametrize("game", [DENSE, se.QuadraticGame([[1, 0.5, 0], [0.2, -1, 2]], (0, 0.3))])
@pytest.mark.parametrize("steps", [1, 2, 23])
def test_leaps_and_spans_give_the_moments_of_the_listed_responses(kind, game, steps, monkeypatch):
    for module in (propagation, spread):
        monkeypatch.setattr(module, "MOST_LISTED_ENTRIES", 0)
    method, size = kind.at_defaults(), sum(game.sizes)
    units = iter(
        np.eye(1 + 2 * size * steps)[1:]
    )  # the first column follows the start, and each other a draw
    oracle = se.Oracle(game, lambda count: 0.4 * np.array(list(islice(units, count))))
    start = np.outer(np.ones(size), np.eye(1 + 2 * size * steps)[0])
    states = islice(se.iterate(oracle, method, *np.split(start, game.sizes[:1])), steps + 1)
    responses = np.array([game.offset(np.vstack(state)) for state in states])

    run = se.simulate(game, method, steps=steps, noise=0.4)
    np.testing.assert_allclose(run.expected_distance, np.linalg.norm(responses, axis=(1, 2)), rtol=1e-10)
    mean, gains = np.split(np.vstack(responses[-run.window :]), [1], axis=1)
    variance = 2 * np.square(gains @ gains.T).sum() + 4 * np.square(mean.T @ gains).sum()
    assert sum(each.window_variance(run.window, 1) for each in run._systems) == pytest.approx(variance, 1e-10)


@pytest.mark.parametrize("game", [SCALAR, DENSE])
@pytest.mark.parametrize(
    "inner", [se.Decaying(se.SAPD(stepsize=0.2)), se.GDA(stepsize=0.1), Saturating(stepsize=0.1)]
)
def test_the_iterate_of_an_average_is_the_run_without_it(game, inner):
    options = {"steps": 60, "noise": 0.3, "seed": 4, "runs": 2, "distribution": "sign"}
    found = se.finish(se.simulating_iterate(se.simulate(game, se.Averaged(inner), **options)))
    alone = se.simulate(game, inner, **options)
    np.testing.assert_allclose(found.path, alone.path, atol=1e-12)
    np.testing.assert_allclose(found.expected_distance, alone.expected_distance, rtol=1e-12)


def test_a_run_records_its_seed_and_distribution():
    columns = se.simulate(SCALAR, se.GDA(stepsize=0.1), steps=3, seed=7, distribution="heavy").columns()
    assert (set(columns["seed"]), set(columns["distribution"])) == ({7}, {"heavy"})


@pytest.mark.parametrize("kind", se.METHODS)
def test_a_middling_run_by_its_matrix_equals_the_stepped_run(kind):
    game = se.QuadraticGame(np.random.default_rng(0).standard_normal((20, 25)) / 5, 0.2)
    method, random = kind.at_defaults(), stream(3, kind.at_defaults())
    oracle = se.Oracle(game, lambda size: 0.3 * random.standard_normal(size))
    stepped = [np.append(*z) for z in islice(se.iterate(oracle, method, np.ones(25), np.ones(20)), 51)]
    np.testing.assert_allclose(
        se.simulate(game, method, steps=50, noise=0.3, seed=3).path[0], stepped, atol=1e-12
    )

"""Matrix games against SciPy's linear programming."""

import numpy as np
import pytest
from scipy.optimize import linprog

import saddle_engine as se
from saddle_engine.games.simplex import onto_simplex


def value_by_linprog(K):
    m, n = K.shape
    bounds = [(0, None)] * n + [(None, None)]
    return linprog([0] * n + [1], np.c_[K, -np.ones(m)], np.zeros(m), [[1] * n + [0]], [1], bounds).fun


def _skew(K):
    square = K[: min(K.shape), : min(K.shape)]
    return np.sign(square - square.T)


SPOILERS = {
    "plain": lambda K, random: K,
    "few values": lambda K, random: np.round(K / 1.5),
    "repeated": lambda K, random: K[random.integers(len(K), size=len(K))][:, np.arange(K.shape[1]) // 2],
    "nearly repeated": lambda K, random: K[np.arange(len(K)) // 3] + 1e-9 * random.random(K.shape),
    "dominated": lambda K, random: K[np.arange(len(K)) // 2] - np.arange(len(K))[:, None] % 2,
    "equal rows": lambda K, random: np.round(K[:1]) + 0 * K,
    "all equal": lambda K, random: 0 * K + 3,
    "low rank": lambda K, random: np.round(K[:, :2]) @ np.round(K[:, :2].T),
    "tournament": lambda K, random: _skew(K),
    "mixed scales": lambda K, random: K * 10.0 ** random.integers(-3, 4, K.shape),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_the_value_agrees_with_linprog(spoiler):
    random = np.random.default_rng(0)
    for shape in [*random.integers(1, 9, (20, 2)), *random.integers(9, 61, (4, 2)), (60, 60)]:
        K = SPOILERS[spoiler](random.standard_normal(shape), random)
        game, size = se.MatrixGame(K), max(np.ptp(K), 1)
        assert game.value == pytest.approx(value_by_linprog(K), abs=1e-7 * size)
        assert game.gap(*game.equilibrium) <= 1e-9 * size
        assert all(each.min() >= 0 and each.sum() == pytest.approx(1) for each in game.equilibrium)


@pytest.mark.parametrize(("factor", "shift"), [(1e-200, 0), (1e90, 0), (1, 1e9)])
def test_the_equilibrium_does_not_depend_on_units(factor, shift):
    game = se.MatrixGame(factor * np.array([[3, -1], [-2, 1]]) + shift)
    np.testing.assert_allclose(game.equilibrium, [[2 / 7, 5 / 7], [3 / 7, 4 / 7]])
    assert game.value == pytest.approx(factor / 7 + shift, rel=1e-12, abs=0)


def test_many_points_are_projected_at_once():
    points = np.random.default_rng(0).standard_normal((5, 40))
    tops = -np.sort(-points, axis=0)
    levels = ((tops.cumsum(axis=0) - 1) / np.arange(1, 6)[:, None]).max(axis=0)
    np.testing.assert_allclose(onto_simplex(points), np.maximum(points - levels, 0), atol=1e-15)


def test_methods_have_their_textbook_names():
    game = se.MatrixGame([[1]], geometry="entropy")
    assert [game.name_of(each) for each in (se.GDA, se.Extragradient(stepsize=1), se.SAPD)] == [
        "Multiplicative weights",
        "Mirror-prox",
        "SAPD",
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([1, 2],), "must be a matrix"),
        (([[1, 2], [3]],), "different lengths"),
        ((np.ones((61, 2)),), "at most 60×60"),
        (([[1e200]],), "at most 1e"),
        (([[1]], "hyperbolic"), "euclidean or entropy"),
    ],
)
def test_bad_games_are_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        se.MatrixGame(*arguments)

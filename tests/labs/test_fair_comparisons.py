"""What becomes of the race's and the frontier's comparisons when the loser gets a second stepsize."""

import pytest

import saddle_engine as se
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.shared.games import game_of

FREE = ["dual_stepsize"]


def preset(lab, key):
    return Catalogue().lab(lab).read_keywords({"preset": key})


def least_J(state, kind, free=FREE):
    game = game_of(state)
    return se.analyze(
        game, se.design(game, kind, rate=state.rate, per_gradient=state.per_gradient, free=free)
    ).J


@pytest.mark.parametrize("kind", [se.GDA, se.Extragradient, se.SAPD])
def test_with_two_stepsizes_each_at_its_best_is_a_tie_at_zero(kind):
    state = preset("race", "each-at-its-best")
    game = se.QuadraticGame(state.coupling, state.curvature)
    assert se.analyze(game, se.fastest_design(game, kind, free=FREE)).rho < 1e-3


def test_no_two_stepsizes_save_gda_from_pure_rotation():
    state = preset("race", "pure-rotation")
    assert se.fastest_design(se.QuadraticGame(state.coupling, state.curvature), se.GDA, free=FREE) is None


def test_with_two_stepsizes_gda_reaches_the_named_rate_but_is_noisier():
    state = preset("frontier", "name-your-rate")
    assert [least_J(state, kind) for kind in (se.GDA, se.SAPD)] == pytest.approx([1.03, 0.84], abs=0.005)


def test_sapd_stays_the_quieter_per_gradient_and_alternation_nearly_ties():
    state = preset("frontier", "pay-per-gradient")
    sapd = least_J(state, se.SAPD, free=[])
    assert 1.5 * sapd < least_J(state, se.Extragradient)
    assert least_J(state, se.Extragradient) == pytest.approx(least_J(state, se.Extragradient, []), rel=1e-3)
    assert least_J(state, se.AlternatingGDA, free=[]) == pytest.approx(sapd, rel=0.01)
    with pytest.raises(se.OutOfReach):
        least_J(state, se.GDA)

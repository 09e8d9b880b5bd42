"""No row of a table contradicts itself, whatever the values."""

import re

import numpy as np
import pytest

from saddle_playground.framework.formatting import limit, rate, reachable
from visiting import Visitor


@pytest.mark.parametrize("seed", range(8))
def test_a_stepsize_that_diverges_is_never_below_the_edge_that_is_printed(seed):
    b, mu = (2, 0.1) if not seed else np.random.default_rng(seed).uniform(0.1, 3, 2).round(3)
    visitor, edge = Visitor(f"coupling={b}&curvature={mu}&methods=gda"), 2 * mu / (b * b + mu * mu)
    for excess in (1e-7, 1e-5, 1e-4, 1e-3, 0.5):
        stepsize = float(f"{edge * (1 + excess):.9g}")
        visitor.edit(stepsize=stepsize)
        printed = float(visitor.table["GDA"]["Verdict"].removeprefix("diverges: stable below η = "))
        assert printed <= stepsize and printed == pytest.approx(edge, rel=5e-3)


@pytest.mark.parametrize("curvature", [1e-4, 1e-6, 1e-9])
@pytest.mark.parametrize("coupling", [0.5, 2, 50])
def test_with_any_curvature_gda_does_not_diverge_at_every_stepsize(coupling, curvature):
    verdict = Visitor(f"coupling={coupling}&curvature={curvature}&stepsize=3").table["GDA"]["Verdict"]
    assert re.match("diverges: (stable|marginal) below η", verdict)


def test_an_edge_takes_more_digits_only_when_it_must():
    assert [limit(0.0498753, beyond) for beyond in (0.1, 0.04989, 0.01)] == ["0.0499", "0.04988", "0.0499"]
    assert limit(0.10004, 0.10001) == "0.10004"


def test_a_reachable_rate_is_reachable_and_rounds_to_the_rate_beside_it():
    for rho in [0.0, 0.8, 0.89445, *(1 - 10 ** np.random.default_rng(0).uniform(-11, 0, 2000))]:
        shown, target = rate(rho), float(reachable(rho))
        assert rho <= target < 1 and float(shown) < 1
        assert f"{target:.{len(shown) - 2}f}" == shown


def test_the_noise_floor_caption_needs_a_start_that_is_really_forgotten():
    visitor = Visitor("preset=noise-floor&methods=gda")
    assert "forgotten its start" in visitor.page["caption"]["text"]
    # At ρ = 0.999975 the floor is as far out as the start, so the run is at its floor from the first step.
    page = visitor.edit(coupling=0, curvature=0.001, stepsize=0.025, noise=0.5)
    assert visitor.table["GDA"]["Verdict"] == "converges: at its floor"
    assert "forgotten its start" not in page["caption"]["text"]


@pytest.mark.parametrize(("noise", "budget"), [(0.1, 100), (0.1, 20), (0.03, 60), (0.5, 5)])
def test_a_setting_is_too_slow_only_beside_a_faster_one(noise, budget):
    table = Visitor(f"lab=risk&preset=best-for-a-budget&method=gda&noise={noise}&iteration={budget}").table
    assert "slow" not in table["Fast end"]["In words"]
    assert re.search("too noisy|As safe", table["Fast end"]["In words"])


@pytest.mark.parametrize("lab", ["frontier", "risk"])
def test_a_game_with_many_saddles_says_so_and_converges(lab):
    visitor = Visitor(f"lab={lab}&game=own&k=[1 0 0;0 0.5 0]&curvature=0&method=extragradient")
    assert "There is a line of saddles" in visitor.page["tables"][0]["note"]
    figure = (
        visitor.table["Extragradient"]["Robustness J"]
        if lab == "frontier"
        else visitor.table["Exact"]["CVaR"]
    )
    assert 0 < float(figure) < 100


def test_the_race_says_when_every_point_is_a_saddle():
    assert "Every point is a saddle" in Visitor("coupling=0&curvature=0").page["tables"][0]["note"]
    assert "saddle" not in Visitor("").page["tables"][0]["note"]


def test_a_noiseless_orbit_has_a_finite_long_run_risk():
    visitor = Visitor("lab=risk&curvature=0&noise=0&method=alternating&stationary=1")
    assert re.fullmatch(r"With no noise, .* stays within \d\.\d\d", visitor.table["Exact"]["In words"])
    assert "the farthest that it swings out" in visitor.page["tables"][0]["note"]

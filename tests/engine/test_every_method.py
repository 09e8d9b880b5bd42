"""One table of checks that every built-in method goes through, just as a user's would."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import descent, learning
from saddle_engine.exact import linearity, probing, systems
from saddle_engine.exact.proof import is_proved
from saddle_playground.framework.registry import Registry

SADDLE_GAME = se.QuadraticGame([[1, 0.5, -1], [0, 2, 1]], (0.6, 0.9))
BOWL = descent.Quadratic([3, 1, 0.5])
LINEAR = [(kind, SADDLE_GAME) for kind in (*se.METHODS, se.ProximalPoint)]
LINEAR += [(kind, BOWL) for kind in (descent.GradientDescent, descent.HeavyBall, descent.Nesterov)]
every_method = pytest.mark.parametrize(("kind", "game"), LINEAR, ids=[kind.key for kind, _ in LINEAR])


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def test_the_table_lists_every_built_in_method():
    built_in = {kind for kind in descendants(se.Method) if kind.__module__.startswith("saddle_engine.")}
    assert built_in - {se.Wrapper, *descendants(se.Wrapper)} == {
        learning.SAPDPlus,
        *(kind for kind, _ in LINEAR),
    }


@every_method
def test_it_is_proved_linear_which_keeps_drags_quick(kind, game):
    assert is_proved(kind.at_defaults(), game.sizes)


@every_method
def test_the_trials_agree_with_the_proof(kind, game, monkeypatch):
    method = kind.at_defaults().replace(stepsize=np.geomspace(0.01, 0.2, 4))
    proved = se.analyze(game, method)
    monkeypatch.setattr(probing, "proved_family", lambda *_: None)
    for module in (linearity, systems):
        monkeypatch.setattr(module, "is_proved", lambda *_, **__: False)
    assert linearity.pieces(game, method)[0].copies > 1
    tried = se.analyze(game, method)
    np.testing.assert_allclose([tried.rho, tried.J], [proved.rho, proved.J], rtol=1e-10)


@every_method
def test_its_figures_are_those_of_a_stepped_run(kind, game):
    method, (n, m) = kind.at_defaults(), game.sizes
    found, random = se.analyze(game, method), np.random.default_rng(0)

    def squares(noise, runs, steps):
        states = se.iterate(se.Oracle(game, noise), method, np.ones((n, runs)), np.ones((m, runs)))
        return np.array([np.square(np.vstack(z)).sum(axis=0) for z in islice(states, steps + 1)])

    assert squares(None, 1, 2000)[-1, 0] ** (1 / 4000) == pytest.approx(found.rho, rel=3e-3)
    noisy = squares(lambda size: random.standard_normal((size, 500)), 500, 600)
    assert np.sqrt(noisy[300:].mean()) == pytest.approx(found.J, rel=0.02)


def test_sapd_plus_keeps_count_so_it_runs_but_is_not_exact():
    method = learning.SAPDPlus(stepsize=0.25)
    assert linearity.behaviour(SADDLE_GAME, method) is linearity.Behaviour.KEEPS_COUNT
    assert se.analyze(SADDLE_GAME, method).verdict == "not exact"
    assert se.simulate(SADDLE_GAME, method, steps=2000).distance[0, -1] < 1e-3


def test_a_built_in_method_gets_no_trust_and_all_its_sliders(monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class Clipped(se.GDA):
        beta: float = se.parameter(10, low=1, high=100)

        def step(self, oracle, x, y, memory):
            gx, gy = (np.clip(g, -self.beta, self.beta) for g in (oracle.grad_x(x, y), oracle.grad_y(x, y)))
            return x - self.stepsize * gx, y + self.stepsize * gy, None

    for each in (Clipped, Clipped.step):
        monkeypatch.setattr(each, "__module__", se.GDA.__module__)
    monkeypatch.setattr(se, "METHODS", (*se.METHODS, Clipped))
    assert se.analyze(SADDLE_GAME, Clipped(stepsize=0.1)).verdict == "not exact"
    assert "clipped_beta" in Registry().sliders

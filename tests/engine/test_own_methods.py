import math
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from manual import write_tutorial_method
from saddle_playground.own_methods import load_methods

GAME = se.QuadraticGame(2, 0.2)


def with_x_step(move, **attributes):
    """GDA, but x moves by `move(self, oracle, gradient, memory) -> (change, memory)`."""

    @dataclass(frozen=True, kw_only=True)
    class Own(se.Method):
        stepsize: float

        def step(self, oracle, x, y, memory):
            grad_x, grad_y = oracle.grad_x(x, y), oracle.grad_y(x, y)
            change, memory = move(self, oracle, grad_x, memory)
            x -= change
            return x, y + self.stepsize * grad_y, memory

    return Own


def adam(self, oracle, g, memory):
    mean, square = memory or (0 * g, 0 * g)
    mean, square = 0.9 * mean + 0.1 * g, 0.99 * square + 0.01 * g * g
    return self.stepsize * mean / (np.sqrt(square) + 1e-8), (mean, square)


NOT_LINEAR = {
    "clipped at 10": lambda m, o, g, _: (m.stepsize * np.clip(g, -10, 10), None),
    "clipped at a billion": lambda m, o, g, _: (m.stepsize * np.clip(g, -1e9, 1e9), None),
    "clipped by norm": lambda m, o, g, _: (m.stepsize * g * min(1, 10 / (np.linalg.norm(g) + 1e-300)), None),
    "clipped by a branch": lambda m, o, g, _: (m.stepsize * (g if abs(g) < 10 else 10 * np.sign(g)), None),
    "dead zone": lambda m, o, g, _: (m.stepsize * g * (abs(g) > 1e-9), None),
    "sign": lambda m, o, g, _: (m.stepsize * np.sign(g), None),
    "biased": lambda m, o, g, _: (m.stepsize * g + 1e-6, None),
    "adam": adam,
    "decaying": lambda m, o, g, k: (m.stepsize * g / math.sqrt(k or 1), (k or 1) + 1),
    "halved late": lambda m, o, g, k: (m.stepsize * g / (1 + ((k or 0) > 1000)), (k or 0) + 1),
    "halved by the oracle's count": lambda m, o, g, _: (m.stepsize * g / (1 + (o.gradients > 1000)), None),
    "growing memory": lambda m, o, g, past: (m.stepsize * np.mean(past := [*(past or []), g], axis=0), past),
}


@pytest.mark.parametrize("move", NOT_LINEAR.values(), ids=NOT_LINEAR)
def test_a_step_that_is_not_linear_races_but_is_not_exact(move):
    method = with_x_step(move)(stepsize=0.05)
    found = se.analyze(GAME, method)
    assert found.verdict == "not exact" and math.isnan(found.rho) and math.isnan(found.J)

    alone = se.simulate(GAME, method, start=[30, 1], steps=30).distance
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(
        se.simulate(GAME, method, start=[30, 1], steps=30, runs=4).distance, [alone[0]] * 4
    )


@pytest.mark.parametrize(
    "move",
    [
        lambda m, o, g, _: (m.stepsize * g, None),
        lambda m, o, g, _: (math.sqrt(m.stepsize) ** 2 * g, None),
        lambda m, o, g, _: (m.stepsize * g, {"unused": [g]}),
    ],
    ids=["in place", "takes no arrays", "nested memory"],
)
@pytest.mark.parametrize("game", [GAME, se.QuadraticGame([[1, 2, 0]], (0.5, 1))])
def test_gda_written_by_hand_is_gda(move, game):
    stepsizes = np.geomspace(0.01, 1, 30)
    ours, theirs = (se.analyze(game, kind(stepsize=stepsizes)) for kind in (se.GDA, with_x_step(move)))
    np.testing.assert_allclose([theirs.rho, theirs.J], [ours.rho, ours.J], rtol=1e-8)


def test_the_tutorials_method_meets_its_characteristic_equation(tmp_path):
    (kind,) = load_methods([write_tutorial_method(tmp_path)])
    method = kind(stepsize=0.1)
    found = se.analyze(GAME, method)
    assert found.rho == pytest.approx(abs(np.roots([1, -(1 - 0.4 - 0.1 * (0.2 + 2j)), -0.4])).max())
    assert found.verdict == "converges" != se.analyze(GAME, se.GDA(stepsize=0.1)).verdict
    run = se.simulate(GAME, method, start=[0, 0], steps=2000, noise=1, runs=300)
    assert np.sqrt(np.mean(run.measured**2)) == pytest.approx(found.J, rel=0.03)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("memory):", "memory)", 14, "SyntaxError"),
        ("import saddle_engine", "import sadle_engine", 3, "ModuleNotFoundError"),
        ("oracle.grad_y", "oracle.gradient_y", 17, "gradient_y"),
        ("low=-0.9", "low=3", 12, "low < high"),
        (", (x, y)\n", "\n", 7, "must return x, y and memory"),
        ("def step", "def stepp", 7, "needs a method step"),
        ("@dataclass(frozen=True, kw_only=True)", "", 7, "needs the decorator"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, old, new, line, cause):
    path = write_tutorial_method(tmp_path)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8-sig")
    with pytest.raises(ValueError, match=rf"my_methods\.py, line {line}: .*{cause}"):
        load_methods([path])

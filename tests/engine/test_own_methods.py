import math
from dataclasses import dataclass

import numpy as np
import pytest

import saddle_engine as se
from manual import write_tutorial_method
from saddle_playground.framework.own_methods import load_methods

GAME = se.QuadraticGame(2, 0.2)


def with_x_step(move):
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
        lambda m, o, g, total: (m.stepsize * g, g if total is None else total + g),
        lambda m, o, g, _: (m.stepsize * np.hstack([g, g])[: len(g)], None),
        lambda m, o, g, _: (m.stepsize * (g + np.zeros(len(g))), None),
    ],
    ids=["in place", "takes no arrays", "nested memory", "running sum", "hstack", "zeros of a length"],
)
@pytest.mark.parametrize("game", [GAME, se.QuadraticGame([[1, 2, 0]], (0.5, 1))])
def test_gda_written_by_hand_is_gda(move, game):
    stepsizes = np.geomspace(0.01, 1, 30)
    ours, theirs = (se.analyze(game, kind(stepsize=stepsizes)) for kind in (se.GDA, with_x_step(move)))
    np.testing.assert_allclose([theirs.rho, theirs.J], [ours.rho, ours.J], rtol=1e-8)


def test_a_vector_never_broadcasts_along_the_runs():
    game, kind = (
        se.QuadraticGame(np.eye(5), 1),
        with_x_step(lambda m, o, g, _: (m.stepsize * (g + np.zeros(5)), None)),
    )
    theirs, ours = (
        se.simulate(game, each(stepsize=0.1), steps=5, runs=9).distance for each in (kind, se.GDA)
    )
    np.testing.assert_allclose(theirs, ours)


@dataclass(frozen=True, kw_only=True)
class InnerAscent(se.Method):
    stepsize: float
    inner: int = se.parameter(3, low=1, high=4, whole=True)

    def step(self, oracle, x, y, memory):
        for _ in range(self.inner):
            y = y + self.stepsize * oracle.grad_y(x, y)
        return x - self.stepsize * oracle.grad_x(x, y), y, None


def test_a_parameter_may_count_the_gradients():
    found = se.analyze(GAME, InnerAscent(stepsize=0.1, inner=[1, 3]))
    assert found.gradients.tolist() == [1, 2]
    assert found.J[0] == pytest.approx(se.analyze(GAME, se.AlternatingGDA(stepsize=0.1)).J)
    designed = se.design(GAME, InnerAscent, rate=0.97, per_gradient=True)
    assert se.analyze(GAME, designed).rho_per_gradient == pytest.approx(0.97, abs=1e-4)


@dataclass(frozen=True, kw_only=True)
class LinearByDefault(se.Method):
    stepsize: float
    sign: float = se.parameter(0, low=0, high=1)

    def step(self, oracle, x, y, memory):
        grad_x, grad_y = oracle.grad_x(x, y), oracle.grad_y(x, y)
        return x - self.stepsize * (grad_x + self.sign * np.sign(grad_x)), y + self.stepsize * grad_y, None


def test_design_refuses_a_step_that_is_linear_at_its_defaults_alone():
    assert se.analyze(GAME, LinearByDefault(stepsize=0.05)).verdict == "converges"
    with pytest.raises(se.NotExact):
        se.design(GAME, LinearByDefault, rate=0.999)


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
        ("last_x, last_y =", "self.count = last_x, last_y =", 15, "FrozenInstanceError"),
        ("import saddle_engine as se", "raise SystemExit", 3, "SystemExit"),
        ("name =", "key =", 7, "lower-case"),
        (" = se.parameter(", " # ", 7, "declare beta with se.parameter"),
        ("def step", "def stepp", 7, "needs a method step"),
        ("@dataclass(frozen=True, kw_only=True)", "", 7, "needs the decorator"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, old, new, line, cause):
    path = write_tutorial_method(tmp_path)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8-sig")
    with pytest.raises(ValueError, match=rf"my_methods\.py, line {line}: .*{cause}"):
        load_methods([path])

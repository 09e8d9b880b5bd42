"""The Descent lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Status, descent
from saddle_playground.framework.lab import Preset

from .examples import function_of, start_of, tolerance_of
from .plot_data import bounds
from .results import ACCELERATED, Results
from .state import DescentState


def _ended(results: Results, verdict: Status, *keys: str) -> bool:
    return all(key in results and results[key].run.verdict is verdict for key in keys)


def _sixteen_steps_or_one(state: DescentState, results: Results) -> bool:
    problem = (state.function, state.condition, start_of(state).tolist(), tolerance_of(state))
    return (
        problem == ("quadratic", 5, [10, -10], 0.1)
        and _ended(results, Status.CONVERGED, "gradient", "newton")
        and (results["gradient"].run.steps, results["newton"].run.steps) == (16, 1)
        and bool(results["gradient"].run.path[1, 0] < 0)
    )


def _decades_gained(error: np.ndarray) -> np.ndarray:
    """In each third of a run."""
    return -np.diff(np.log10(np.maximum(error, 1e-16))[np.linspace(0, len(error) - 1, 4).astype(int)])


def _three_rates(state: DescentState, results: Results) -> bool:
    keys = ("gradient", "line-search", "newton")
    if tuple(results) != keys or state.against != "iterations" or not bounds(state, results):
        return False
    gradient, searching, newton = (_decades_gained(results[key].run.error) for key in keys)
    return bool(
        0 < gradient[2] < 0.8 * gradient[1] < gradient[0]
        and 1 < searching[1:].min() <= searching[1:].max() < 1.3 * searching[1:].min()
        and newton[2] > 2 * newton[1] > 0
    )


def _near_its_best(state: DescentState) -> bool:
    """Whether gradient descent's stepsize is within a tenth of its fastest on the quadratic."""
    fastest = 2 / (state.condition + 1)
    return state.function == "quadratic" and 0.9 * fastest <= (state.stepsize or fastest) <= fastest


def _jumps_along_the_valley(state: DescentState, results: Results) -> bool:
    return (
        (state.accelerate, state.rank, state.window) == ("gradient", 1, 5)
        and _near_its_best(state)
        and _ended(results, Status.CONVERGED, ACCELERATED)
        and bool((np.diff(results["gradient"].run.error) < 0).all())
        and 2 * results[ACCELERATED].run.cost(-1) < results["gradient"].run.cost(-1)
    )


def _jumps_gain_a_thousandfold(state: DescentState, results: Results) -> bool:
    if (state.accelerate, state.dimension) != ("gradient", 100) or state.noise or not _near_its_best(state):
        return False
    plain, accelerated = results["gradient"].run, results[ACCELERATED].run
    counts = plain.counts[-1].tolist(), accelerated.counts[-1].tolist()
    if counts != ([0, 300, 0], [360, 300, 0]) or not 1000 * accelerated.error[-1] < plain.error[-1]:
        return False
    longer = descent.descend(plain.function, plain.method, start=plain.end, steps=360, tolerance=0)
    return bool(longer.error[-1] < 100 * accelerated.error[-1])


def _momentum_is_faster_and_noisier(state: DescentState, results: Results) -> bool:
    entries = [
        results[key].exact if key in results else None for key in ("gradient", "heavy-ball", "nesterov")
    ]
    if not state.noise or not all(entry and entry.converges for entry in entries):
        return False
    plain, *others = (entry.analysis for entry in entries if entry)
    return all(
        other.rho < plain.rho and plain.J < other.J < _plain_J_at(state, other.rho) for other in others
    )


def _plain_J_at(state: DescentState, rho: float) -> float:
    """The least that gradient descent can have at this rate. The least curvature is 1."""
    if rho < (state.condition - 1) / (state.condition + 1):
        return np.inf
    bowl: Any = function_of(state)
    return float(se.analyze(bowl, descent.GradientDescent(stepsize=1 - rho)).J)


def _curvature_follows_the_valley(state: DescentState, results: Results) -> bool:
    learners = ("newton", "cg", "lbfgs")
    return (
        (state.function, len(results)) == ("rosenbrock", 4)
        and _ended(results, Status.CONVERGED, *learners)
        and all(results[key].run.steps < 50 for key in learners)
        and _ended(results, Status.OUT_OF_STEPS, "gradient")
        and results["gradient"].run.steps == 100
        and start_of(state).tolist() == [-1.2, 1]
        and 0.1 < results["gradient"].run.error[-1] < 0.3  # a search over stepsizes finds about 0.2
    )


def _wells_differ(state: DescentState, results: Results) -> bool:
    return (
        (state.function, start_of(state).tolist()) == ("minima", [4.4, -0.4])
        and _ended(results, Status.LOCAL_MINIMUM, "gradient", "newton")
        and _ended(results, Status.CONVERGED, "heavy-ball")
    )


PRESETS: tuple[Preset[DescentState, Results], ...] = (
    Preset(
        label="Sixteen steps or one",
        main=True,
        values={},
        caption="On ½(5x² + y²), gradient descent zigzags for 16 steps before |∇f| < 0.1. Newton's method "
        "reads the curvature, and lands on the minimum in one.",
        holds=_sixteen_steps_or_one,
    ),
    Preset(
        label="Three rates",
        plot="error",
        main=True,
        values={
            "function": "logistic",
            "methods": ("gradient", "line-search", "newton"),
            "steps": 30,
            "tolerance": 1e-8,
        },
        caption="With a safe fixed step the error flattens out, under its 1/k bound: sublinear. With a line "
        "search it falls along a straight line: linear. Newton's plunges ever faster: quadratic.",
        holds=_three_rates,
    ),
    Preset(
        label="Projective jumps",
        main=True,
        values={
            "condition": 30.0,
            "stepsize": 0.06,
            "methods": ("gradient",),
            "accelerate": "gradient",
            "steps": 100,
            "bounds": False,
            "jump": 2,
        },
        caption="Even near its best stepsize, gradient descent is slow. Every five steps, fit a parabola "
        "along the iterates' main direction (dashed) and jump to its bottom: under half the cost.",
        holds=_jumps_along_the_valley,
    ),
    Preset(
        label="Jumps in 100 dimensions",
        values={
            "condition": 100.0,
            "dimension": 100,
            "stepsize": 0.0195,
            "methods": ("gradient",),
            "accelerate": "gradient",
            "tolerance": 1e-6,
            "bounds": False,
            "jump": 10,
        },
        caption="Near the best stepsize, jumps leave f over 1,000 times lower after the same 300 gradients. "
        "But they cost 360 values of f, and 360 more plain steps would close most of that gap.",
        holds=_jumps_gain_a_thousandfold,
    ),
    Preset(
        label="Momentum and noise",
        values={
            "condition": 10.0,
            "stepsize": 0.04,
            "momentum": 0.7,
            "noise": 2.0,
            "show_frontier": True,
            "methods": ("gradient", "heavy-ball", "nesterov"),
        },
        caption="At one stepsize, momentum lowers ρ and raises J: it arrives sooner, and hovers further out. "
        "Gradient descent cannot reach that rate with so low a J, whatever its stepsize.",
        holds=_momentum_is_faster_and_noisier,
    ),
    Preset(
        label="Curved valley",
        values={
            "function": "rosenbrock",
            "methods": ("gradient", "newton", "cg", "lbfgs"),
            "stepsize": 0.0035,
            "steps": 100,
        },
        caption="Even near its best stepsize, gradient descent is still in Rosenbrock's valley after 100 "
        "steps. The other three use its curvature, and arrive within 50.",
        holds=_curvature_follows_the_valley,
    ),
    Preset(
        label="Which minimum",
        values={"function": "minima", "methods": ("gradient", "heavy-ball", "newton")},
        caption="Gradient descent and Newton stop in a shallow well: a zero gradient cannot tell it from the "
        "deepest. Heavy ball gets there by luck, as gradient descent would with α = 0.05.",
        holds=_wells_differ,
    ),
)

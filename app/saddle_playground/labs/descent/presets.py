"""The Descent lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

import numpy as np

from saddle_engine import Status
from saddle_playground.framework.lab import Preset

from .examples import start_of, tolerance_of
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


def _jumps_along_the_valley(state: DescentState, results: Results) -> bool:
    return (
        (state.accelerate, state.function, state.rank, state.window) == ("gradient", "quadratic", 1, 5)
        and _ended(results, Status.CONVERGED, ACCELERATED)
        and bool((np.diff(results["gradient"].run.error) < 0).all())
        and 2 * results[ACCELERATED].run.cost(-1) < results["gradient"].run.cost(-1)
    )


def _jumps_gain_a_thousandfold(state: DescentState, results: Results) -> bool:
    if (state.accelerate, state.dimension) != ("gradient", 100):
        return False
    plain, accelerated = results["gradient"].run, results[ACCELERATED].run
    counts = plain.counts[-1].tolist(), accelerated.counts[-1].tolist()
    return counts == ([0, 300, 0], [360, 300, 0]) and bool(
        1000 * accelerated.error[-1] < plain.error[-1] < np.inf
    )


def _momentum_is_faster_and_noisier(state: DescentState, results: Results) -> bool:
    entries = [
        results[key].exact if key in results else None for key in ("gradient", "heavy-ball", "nesterov")
    ]
    if not state.noise or not all(entry and entry.converges for entry in entries):
        return False
    plain, *others = (entry.analysis for entry in entries if entry)
    return all(other.rho < plain.rho and other.J > plain.J for other in others)


def _curvature_follows_the_valley(state: DescentState, results: Results) -> bool:
    learners = ("newton", "cg", "lbfgs")
    return (
        (state.function, len(results)) == ("rosenbrock", 4)
        and _ended(results, Status.CONVERGED, *learners)
        and all(results[key].run.steps < 50 for key in learners)
        and _ended(results, Status.OUT_OF_STEPS, "gradient")
        and results["gradient"].run.steps == 100
        and 1 < results["gradient"].run.error[-1] < results["gradient"].run.error[0]
    )


def _wells_differ(state: DescentState, results: Results) -> bool:
    return _ended(results, Status.LOCAL_MINIMUM, "gradient", "newton") and _ended(
        results, Status.CONVERGED, "heavy-ball"
    )


PRESETS: tuple[Preset[DescentState, Results], ...] = (
    Preset(
        label="Sixteen steps or one",
        main=True,
        values={},
        caption="On ½(5x² + y²), gradient descent zigzags for 16 steps before |∇f| < 0.1. "
        "Newton's method reads the curvature, and lands on the minimum in one.",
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
        caption="With a fixed step the error flattens out, under its 1/k bound: sublinear. With a line "
        "search it falls along a straight line: linear. Newton's plunges ever faster: quadratic.",
        holds=_three_rates,
    ),
    Preset(
        label="Projective jumps",
        main=True,
        values={
            "condition": 30.0,
            "stepsize": 0.02,
            "methods": ("gradient",),
            "accelerate": "gradient",
            "steps": 100,
            "bounds": False,
            "jump": 2,
        },
        caption="Gradient descent crawls along the valley. Every five steps, fit a parabola along the "
        "iterates' main direction (dashed) and jump to its bottom: under half the cost.",
        holds=_jumps_along_the_valley,
    ),
    Preset(
        label="Jumps in 100 dimensions",
        values={
            "condition": 100.0,
            "dimension": 100,
            "stepsize": 0.01,
            "methods": ("gradient",),
            "accelerate": "gradient",
            "tolerance": 1e-6,
            "bounds": False,
            "jump": 10,
        },
        caption="In 100 dimensions, after the same 300 gradients, the jumps leave f over 1,000 times lower. "
        "They are not free: they cost 360 values of f.",
        holds=_jumps_gain_a_thousandfold,
    ),
    Preset(
        label="Momentum and noise",
        values={
            "condition": 10.0,
            "stepsize": 0.04,
            "momentum": 0.75,
            "noise": 2.0,
            "show_frontier": True,
            "methods": ("gradient", "heavy-ball", "nesterov"),
        },
        caption="The same trade-off as in the race: at one stepsize, momentum lowers ρ and raises J. "
        "Heavy ball and Nesterov arrive sooner, and then hover further out.",
        holds=_momentum_is_faster_and_noisier,
    ),
    Preset(
        label="Curved valley",
        values={
            "function": "rosenbrock",
            "methods": ("gradient", "newton", "cg", "lbfgs"),
            "stepsize": 0.001,
            "steps": 100,
        },
        caption="After 100 steps gradient descent has barely begun Rosenbrock's valley. The other three use "
        "its curvature, and arrive within 50.",
        holds=_curvature_follows_the_valley,
    ),
    Preset(
        label="Which minimum",
        values={"function": "minima", "methods": ("gradient", "heavy-ball", "newton")},
        caption="Gradient descent and Newton stop in a shallow well: a zero gradient cannot tell it from the "
        "deepest. From this start, heavy ball happens to coast over the ridge.",
        holds=_wells_differ,
    ),
)

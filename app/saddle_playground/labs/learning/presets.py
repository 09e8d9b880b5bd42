"""The Learning lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from saddle_engine import Status
from saddle_engine.learning import RobustLogistic, SAPDPlus
from saddle_playground.framework.lab import Preset

from . import constrained, on_data
from .results import MethodResults
from .state import LearningState

Holds = Callable[[LearningState, Any], bool]
USUAL = ("gda", "extragradient", "sapd")
PLUS = SAPDPlus.key


def _preset(label: str, holds: Holds, caption: str, *, main: bool = False, **values: Any) -> Preset:
    """Its caption is about one problem, and one set of data."""

    def holds_there(state: LearningState, facts: Any) -> bool:
        there = all(getattr(state, name) == values[name] for name in ("problem", "data") if name in values)
        return there and holds(state, facts)

    return Preset(label=label, values=values, caption=caption, holds=holds_there, main=main)


def _all_end(entries: MethodResults, keys: tuple[str, ...], verdict: Status) -> bool:
    return all(key in entries and entries[key].verdict is verdict for key in keys)


def _only_sapd_plus_arrives(state: LearningState, entries: MethodResults) -> bool:
    return _all_end(entries, USUAL, Status.CIRCLES) and _all_end(entries, (PLUS,), Status.CONVERGED)


def _all_reach_a_well(state: LearningState, entries: MethodResults) -> bool:
    off_centre = all(abs(entry.trace.x[-1, 0]) > 0.1 for entry in entries.values())
    return off_centre and _all_end(entries, (*USUAL, PLUS), Status.CONVERGED)


def _gains(state: LearningState, facts: on_data.Facts) -> np.ndarray:
    """The robust fit's accuracy less the ordinary one's: on the hard case, then on the easy one."""
    fits = facts.fits
    robust, ordinary = (on_data.accuracies(state, fits, x) for x in (fits.robust.x, fits.ordinary))
    return np.subtract(robust, ordinary)


def _weight_on(rows: Any, facts: on_data.Facts) -> float:
    """In units of an equal share."""
    problem = facts.fits.problem
    assert isinstance(problem, RobustLogistic)
    return problem.row_count * problem.weights(facts.fits.robust.x)[rows].mean()


def _rare_class_gains(state: LearningState, facts: on_data.Facts) -> bool:
    worst, average = _gains(state, facts)
    return _weight_on(facts.fits.rows.fitted.labels > 0, facts) > 2 and worst > 0.1 and average > -0.01


def _outliers_mislead(state: LearningState, facts: on_data.Facts) -> bool:
    far_off = facts.fits.rows.fitted.margins(facts.fits.ordinary).argsort()[:6]
    return _weight_on(far_off, facts) > 2 and _gains(state, facts)[1] < -0.02


def _trades_clean_for_attacked(state: LearningState, facts: on_data.Facts) -> bool:
    attacked, clean = _gains(state, facts)
    return attacked > 0.2 and clean < -0.02


def _two_walls_hold(state: LearningState, facts: constrained.Facts) -> bool:
    return np.count_nonzero(facts.multipliers) == 2 and _all_end(facts.entries, ("sapd",), Status.CONVERGED)


PRESETS = (
    _preset(
        "Double well",
        _only_sapd_plus_arrives,
        "The hump at x = 0 feeds the spiral, so GDA, extragradient and SAPD circle for ever. "
        "SAPD+ ties x to a centre that moves once a stage, and homes in.",
        main=True,
        problem="well",
    ),
    _preset(
        "Rare class",
        _rare_class_gains,
        "The ordinary fit gives up on much of the rare class. The adversary puts its weight on those rows, "
        "so the robust boundary moves out to them, at no cost to the average.",
        main=True,
        problem="robust",
        data="imbalanced",
        penalty=0.3,
    ),
    _preset(
        "Under attack",
        _trades_clean_for_attacked,
        "The ordinary fit threads a narrow gap, and a small push undoes it. Trained against an adversary, "
        "the robust fit takes the wide gap: worse on clean rows, far better under attack.",
        main=True,
        problem="adversarial",
        data="fragile",
    ),
    _preset(
        "Prices of walls",
        _two_walls_hold,
        "The nearest feasible point is a corner. The multipliers of its two walls rise until their pushes "
        "balance the target's pull, and the other walls end up free.",
        problem="constrained",
    ),
    _preset(
        "Two wells",
        _all_reach_a_well,
        "With weak coupling φ keeps two wells, and every method settles in one. The start decides which.",
        problem="well",
        coupling=0.5,
        curvature=1.0,
    ),
    _preset(
        "Merely concave",
        lambda state, entries: not state.curvature and _only_sapd_plus_arrives(state, entries),
        "With no curvature in y, SAPD+ adds a little of its own. It still homes in while the others circle, "
        "and ends within about μ̂ of the solution.",
        problem="well",
        curvature=0.0,
        smoothing=0.0003,
        x0=0.9,
    ),
    _preset(
        "Outliers",
        _outliers_mislead,
        "Robust to a shift in the data is not robust to bad labels. The adversary piles its weight on a few "
        "outliers, the boundary chases them, and accuracy falls.",
        problem="robust",
        data="outliers",
        penalty=0.5,
    ),
    _preset(
        "Minibatch noise",
        lambda state, facts: _all_end(facts.entries, USUAL, Status.HOVERS),
        "Minibatches are the noise of the race. Every method hovers at a floor. "
        "Tick Variance reduction, under More, to take the floor away.",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
    ),
    _preset(
        "Variance reduction",
        lambda state, facts: (
            state.variance_reduction
            and state.batch < 100
            and _all_end(facts.entries, ("sapd",), Status.CONVERGED)
        ),
        "An occasional full gradient is kept up to date by minibatch differences. Their error shrinks with "
        "the steps, so SAPD has no noise floor.",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
        variance_reduction=True,
    ),
    _preset(
        "Non-convex fit",
        lambda state, facts: state.nonconvex and _all_end(facts.entries, (PLUS,), Status.CONVERGED),
        "A bumpy regulariser replaces the ridge, so the fit is no longer convex. SAPD+ reaches a point where "
        "φ is flat, which is all that can be promised here.",
        problem="robust",
        data="outliers",
        nonconvex=True,
    ),
)

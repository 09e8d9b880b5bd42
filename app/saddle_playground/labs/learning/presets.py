"""The Learning lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from collections.abc import Callable

import numpy as np

from saddle_engine import Status
from saddle_engine.learning import RobustLogistic, SAPDPlus
from saddle_playground.framework.lab import Preset

from .results import Fits, Results, accuracies, lagrangian
from .state import LearningState

Holds = Callable[[LearningState, Results], bool]
USUAL = ("gda", "extragradient", "sapd")
PLUS = SAPDPlus.key


def _preset(
    label: str, holds: Holds, caption: str, *, main: bool = False, **values: object
) -> Preset[LearningState, Results]:
    """Its caption is about one problem, and one set of data."""

    def holds_there(state: LearningState, results: Results) -> bool:
        there = all(getattr(state, name) == values[name] for name in ("problem", "data") if name in values)
        return there and holds(state, results)

    return Preset(label=label, values=values, caption=caption, holds=holds_there, main=main)


def _all_end(results: Results, keys: tuple[str, ...], verdict: Status) -> bool:
    return all(key in results.runs and results.runs[key].trace.verdict is verdict for key in keys)


def _only_sapd_plus_arrives(state: LearningState, results: Results) -> bool:
    return _all_end(results, USUAL, Status.CIRCLES) and _all_end(results, (PLUS,), Status.CONVERGED)


def _all_reach_a_well(state: LearningState, results: Results) -> bool:
    off_centre = all(abs(entry.trace.x[-1, 0]) > 0.1 for entry in results.runs.values())
    return off_centre and _all_end(results, (*USUAL, PLUS), Status.CONVERGED)


def _of_fits(holds: Callable[[LearningState, Fits], bool]) -> Holds:
    return lambda state, results: results.fits is not None and holds(state, results.fits)


def _gains(state: LearningState, fits: Fits) -> np.ndarray:
    """The robust fit's accuracy less the ordinary one's: on the hard case, then on the easy one."""
    robust, ordinary = (accuracies(state, fits, x) for x in (fits.robust.x, fits.ordinary))
    return np.subtract(robust, ordinary)


def _weight_on(rows: np.ndarray, fits: Fits) -> float:
    """In units of an equal share."""
    problem = fits.problem
    assert isinstance(problem, RobustLogistic)
    return problem.row_count * problem.weights(fits.robust.x)[rows].mean()


@_of_fits
def _rare_class_gains(state: LearningState, fits: Fits) -> bool:
    worst, average = _gains(state, fits)
    return _weight_on(fits.rows.fitted.labels > 0, fits) > 2 and worst > 0.1 and average > -0.01


@_of_fits
def _outliers_mislead(state: LearningState, fits: Fits) -> bool:
    far_off = fits.rows.fitted.margins(fits.ordinary).argsort()[:6]
    return _weight_on(far_off, fits) > 2 and _gains(state, fits)[1] < -0.02


@_of_fits
def _trades_clean_for_attacked(state: LearningState, fits: Fits) -> bool:
    attacked, clean = _gains(state, fits)
    return attacked > 0.2 and clean < -0.02


def _two_walls_hold(state: LearningState, results: Results) -> bool:
    _, multipliers = lagrangian(state).solution()
    return np.count_nonzero(multipliers) == 2 and _all_end(results, ("sapd",), Status.CONVERGED)


PRESETS = (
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
        "Double well",
        _only_sapd_plus_arrives,
        "The hump at x = 0 feeds the spiral, so GDA, extragradient and SAPD circle for ever. "
        "SAPD+ ties x to a centre that moves once a stage, and homes in.",
        main=True,
        problem="well",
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
        lambda state, results: not state.curvature and _only_sapd_plus_arrives(state, results),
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
        lambda state, results: _all_end(results, USUAL, Status.HOVERS),
        "Minibatches are the noise of the race. Every method hovers at a floor. "
        "Tick Variance reduction, under More, to take the floor away.",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
    ),
    _preset(
        "Variance reduction",
        lambda state, results: (
            state.variance_reduction and state.batch < 100 and _all_end(results, ("sapd",), Status.CONVERGED)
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
        lambda state, results: state.nonconvex and _all_end(results, (PLUS,), Status.CONVERGED),
        "A bumpy regulariser replaces the ridge, so the fit is no longer convex. SAPD+ reaches a point where "
        "φ is flat, which is all that can be promised here.",
        problem="robust",
        data="outliers",
        nonconvex=True,
    ),
)

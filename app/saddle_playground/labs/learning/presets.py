"""The Learning lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from collections.abc import Callable

import numpy as np

from saddle_engine import Status
from saddle_engine.learning import RobustLogistic, SAPDPlus, trace
from saddle_playground.framework.lab import Preset

from .racing import Results
from .results import Fits, accuracies, double_well, lagrangian
from .state import LearningState

Holds = Callable[[LearningState, Results], bool]
USUAL = ("gda", "extragradient", "sapd")
PLUS = SAPDPlus.key


def _preset(
    label: str, holds: Holds, caption: str, *, main: bool = False, plot: str = "", **values: object
) -> Preset[LearningState, Results]:
    """Its caption is about one problem, and one set of data."""

    def holds_there(state: LearningState, results: Results) -> bool:
        there = all(getattr(state, name) == values[name] for name in ("problem", "data") if name in values)
        return there and holds(state, results)

    return Preset(label=label, values=values, caption=caption, holds=holds_there, main=main, plot=plot)


def _all_end(results: Results, keys: tuple[str, ...], verdict: Status) -> bool:
    return all(key in results.runs and results.runs[key].trace.verdict is verdict for key in keys)


def _only_sapd_plus_arrives(state: LearningState, results: Results) -> bool:
    equal = state.timescale == 1 and state.tuning == "usual"
    return equal and _all_end(results, USUAL, Status.CIRCLES) and _all_end(results, (PLUS,), Status.CONVERGED)


def _a_ratio_rescues_two(state: LearningState, results: Results) -> bool:
    if state.curvature or not _only_sapd_plus_arrives(state, results):
        return False
    methods = (results.runs[key].method.replace(dual_stepsize=30 * state.stepsize) for key in USUAL[1:])
    runs = (trace(double_well(state), each, gradients=state.budget, noise=state.noise) for each in methods)
    return all(run.verdict is Status.CONVERGED for run in runs)


def _arrivals(results: Results, keys: tuple[str, ...]) -> list[float]:
    return [results.runs[key].trace.arrival for key in keys]


def _sapd_plus_comes_last(state: LearningState, results: Results) -> bool:
    longer_in_y = state.timescale > 1 and state.tuning == "usual"
    if not (longer_in_y and _all_end(results, (*USUAL, PLUS), Status.CONVERGED)):
        return False
    return max(_arrivals(results, USUAL)) < results.runs[PLUS].trace.arrival


def _gda_keeps_up(state: LearningState, results: Results) -> bool:
    if state.tuning != "best" or not _all_end(results, USUAL, Status.CONVERGED):
        return False
    gda, _, sapd = _arrivals(results, USUAL)
    return gda <= 2 * sapd and sapd <= 2 * gda


def _all_reach_a_well(state: LearningState, results: Results) -> bool:
    ends = np.array([entry.trace.x[-1, 0] for entry in results.runs.values()])
    return _all_end(results, (*USUAL, PLUS), Status.CONVERGED) and (ends.min() > 0.1 or ends.max() < -0.1)


def _averages_are_lower(state: LearningState, results: Results) -> bool:
    lower = all(entry.trace.level() < entry.iterate.level() / 2 for entry in results.runs.values())
    return (
        bool(results.runs)
        and lower
        and all(e.iterate.verdict is Status.HOVERS for e in results.runs.values())
    )


def _floors_sink(state: LearningState, results: Results) -> bool:
    noisy = state.batch < 100 and not state.variance_reduction
    return noisy and state.schedule == "decay" and _all_end(results, USUAL, Status.IMPROVING)


def _no_floors(state: LearningState, results: Results) -> bool:
    falling = all(e.trace.verdict in (Status.CONVERGED, Status.IMPROVING) for e in results.runs.values())
    return state.variance_reduction and state.batch < 100 and bool(results.runs) and falling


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
        "The ordinary fit threads a narrow gap, and a small push undoes it. The robust fit takes the wide "
        "gap: worse on clean rows, far better under attack. A Ridge of 0.1 takes the ordinary fit there too.",
        main=True,
        problem="adversarial",
        data="fragile",
    ),
    _preset(
        "Rare class",
        _rare_class_gains,
        "At this ridge the ordinary fit misses much of the rare class. The adversary weights those rows, "
        "so the robust boundary moves out to them. A Ridge of 0.001 mends the ordinary fit too.",
        main=True,
        problem="robust",
        data="imbalanced",
        penalty=0.3,
    ),
    _preset(
        "Double well",
        _only_sapd_plus_arrives,
        "With equal stepsizes the hump at x = 0 keeps GDA, extragradient and SAPD circling, and SAPD+ homes "
        "in. What it adds is a guarantee, not speed: raise Timescale, for longer steps in y.",
        main=True,
        problem="well",
    ),
    _preset(
        "Fair race",
        _gda_keeps_up,
        "One search has tuned every method, and GDA keeps up with SAPD. Set Stepsizes to Not tuned: "
        "the gap that opens comes from cautious stepsizes, not from the methods.",
        main=True,
        plot="progress",
        problem="adversarial",
        data="fragile",
        tuning="best",
        gradients=60,
    ),
    _preset(
        "Two timescales",
        _sapd_plus_comes_last,
        "With longer steps y keeps up with x, and the circling dies out. GDA, extragradient and SAPD "
        "now all beat SAPD+, whose merit is its guarantee.",
        problem="well",
        timescale=10.0,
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
        _a_ratio_rescues_two,
        "With no curvature in y, SAPD+ adds its own, and ends within about μ̂ of the solution. The others "
        "circle. A Timescale of 30 rescues extragradient and SAPD, but none rescues GDA.",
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
        plot="progress",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
    ),
    _preset(
        "Decaying stepsize",
        _floors_sink,
        "Shorter steps let in less of the minibatches' noise. As the stepsizes decay, every method's floor "
        "sinks with them. Set Schedule, under More, to Constant to compare.",
        plot="progress",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=400,
        schedule="decay",
        delay=100.0,
    ),
    _preset(
        "Averaged minibatches",
        _averages_are_lower,
        "Each iterate hovers at its floor, drawn faint. Much of the noise cancels in its running average, "
        "which goes well below that floor on the same minibatches.",
        plot="progress",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
        average="linear",
    ),
    _preset(
        "Variance reduction",
        _no_floors,
        "An occasional full gradient is kept up to date by minibatch differences. Their error shrinks with "
        "the steps, so no method has a noise floor.",
        plot="progress",
        problem="robust",
        data="outliers",
        batch=25.0,
        gradients=200,
        variance_reduction=True,
    ),
    _preset(
        "Non-convex fit",
        lambda state, results: state.nonconvex and _all_end(results, (*USUAL, PLUS), Status.CONVERGED),
        "A bumpy regulariser replaces the ridge, so the fit is no longer convex. Every method finds a "
        "point where φ is flat. SAPD+ comes with a guarantee of that, and none can promise the lowest.",
        problem="robust",
        data="outliers",
        nonconvex=True,
    ),
)

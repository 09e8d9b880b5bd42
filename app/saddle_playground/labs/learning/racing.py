"""The race: the settings that each method gets, and its run."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.learning import LearningProblem, RowProblem, SAPDPlus, Trace
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import Style
from saddle_playground.labs.shared.schedules import over_time, with_timescale

from .results import SAPD_PLUS, Fits, double_well, fit, lagrangian, recalled
from .state import LearningState, is_nonconvex, searched_fields, uses_data


@dataclass(frozen=True, eq=False)
class MethodResult:
    style: Style
    method: se.Method
    trace: Trace
    iterate: Trace
    """The run that `trace` is the average of, or that same run."""
    horizon: float
    """The gradients that its settings were searched on. The budget, unless that would take too long."""


Runs = dict[str, MethodResult]


@dataclass(frozen=True, eq=False)
class Results:
    runs: Runs = field(default_factory=dict)
    sitting_out: dict[Style, str] = field(default_factory=dict)
    """Each method that cannot run here, and why."""
    fits: Fits | None = None
    """For the problems on data."""


class Course(NamedTuple):
    """What is the same for every method."""

    problem: LearningProblem
    gradients: int
    noise: float = 0.0
    batch: int | None = None
    variance_reduction: bool = False

    def run(self, method: se.Method, seed: int) -> se.Work[Trace]:
        problem, budget, noise, batch, reduced = self
        if not isinstance(problem, RowProblem):
            return learning.trace(problem, method, gradients=budget, noise=noise, seed=seed)
        runs = learning.follow(
            problem, method, gradients=budget, batch=batch, variance_reduction=reduced, seed=seed
        )
        return (
            yield from se.last_of(
                runs, lambda run: se.Progress(f"Racing {method.name}", min(1.0, run.gradients[-1] / budget))
            )
        )

    def search(self, method: se.Method) -> se.Work[learning.Best]:
        return learning.at_its_best(method=method, **self._asdict())


def race(registry: Registry, state: LearningState) -> se.Work[Results]:
    if state.tuning == "best":
        state = state.replace(**{name: getattr(type(state), name) for name in searched_fields(registry)})
    results = Results(fits=(yield from fit(state)) if uses_data(state) else None)
    course = course_of(state, results.fits)
    for key, (style, method) in _methods(registry, state).items():
        try:
            results.runs[key] = yield from _entry(state, course, style, method)
        except se.Unsuited as reason:
            results.sitting_out[style] = str(reason)
    return results


def course_of(state: LearningState, fits: Fits | None) -> Course:
    if not fits:
        return Course(
            double_well(state) if state.problem == "well" else lagrangian(state), state.budget, state.noise
        )
    batch = math.ceil(state.batch * fits.problem.row_count / 100)
    if batch == fits.problem.row_count:
        return Course(fits.problem, state.budget)
    return Course(fits.problem, state.budget, batch=batch, variance_reduction=state.variance_reduction)


def _methods(registry: Registry, state: LearningState) -> dict[str, tuple[Style, se.Method]]:
    """As the sliders set them up. On a convex problem SAPD+ is SAPD with restarts, so it sits out."""
    found = {
        key: (registry.styles[key], registry.method(key, state))
        for key in state.methods
        if key in registry.kinds
    }
    if SAPDPlus.key in state.methods and (is_nonconvex(state) or not found):
        smoothing = 0.0 if state.curvature else state.smoothing
        method = SAPDPlus(
            stepsize=state.stepsize,
            momentum=state.momentum,
            stage_steps=state.stage_steps,
            smoothing=smoothing,
        )
        found[SAPDPlus.key] = (SAPD_PLUS, method)
    return found


def _entry(state: LearningState, course: Course, style: Style, method: se.Method) -> se.Work[MethodResult]:
    problem, horizon = course.problem, float(course.gradients)
    if state.problem == "well":
        method = with_timescale(state, method)
    else:
        share = course.batch / problem.row_count if isinstance(problem, RowProblem) and course.batch else 1.0
        method = learning.tuned(method, problem, scale=state.pace, batch_share=share)
    method = over_time(state, method)
    if state.tuning == "best":
        best = yield from recalled(state, Course.search, course, method)
        method, horizon = best.method, best.horizon

    def run(method: se.Method) -> se.Work[Trace]:
        if not uses_data(state):
            return course.run(method, state.seed)
        return recalled(state, Course.run, course, method, state.seed if course.batch else 0)

    trace = yield from run(method)
    iterate = trace if state.average == "none" else (yield from run(se.without_average(method)))
    return MethodResult(style, method, trace, iterate, horizon)

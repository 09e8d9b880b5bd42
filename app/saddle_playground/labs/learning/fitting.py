"""The long work on data: the two fits and the race, each remembered for as long as its data is."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import saddle_engine as se
from saddle_engine import learning
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.registry import Registry
from saddle_playground.parsing.labelled import Labelled

from .models import Split
from .own_data import reading
from .results import MethodResult, MethodResults, contestants
from .state import LearningState

DataProblem = learning.RobustLogistic | learning.AdversarialTraining


class FitOptions(NamedTuple):
    adversarial: bool
    price: float
    """The adversary's: the penalty λ, or the cost c."""
    ridge: float
    nonconvex: bool

    @classmethod
    def of(cls, state: LearningState) -> "FitOptions":
        if state.problem == "adversarial":
            return cls(True, state.cost, state.ridge, False)
        return cls(False, state.penalty, state.ridge, state.nonconvex)


@dataclass(frozen=True, eq=False)
class Fits:
    rows: Split
    problem: DataProblem
    robust: learning.Solution
    ordinary: np.ndarray


class Fitting:
    def __init__(self, rows: Split) -> None:
        self.rows = rows
        self._fits = remembered(64)(_fits)
        self._run = remembered(256)(_run)

    def fits(self, state: LearningState) -> se.Work[Fits]:
        return self._fits(self.rows, FitOptions.of(state))

    def race(self, registry: Registry, state: LearningState, fits: Fits) -> se.Work[MethodResults]:
        count, entries = fits.problem.row_count, {}
        batch = math.ceil(state.batch * count / 100)
        reduced = state.variance_reduction and batch < count
        for key, (style, untuned) in contestants(registry, state).items():
            method = learning.tuned(untuned, fits.problem, scale=state.pace, batch_share=batch / count)
            seed = state.seed if batch < count else 0
            run = yield from self._run(fits.problem, method, state.budget, batch, reduced, seed)
            entries[key] = MethodResult(style, method, run, run.verdict)
        return entries


def _fits(rows: Split, options: FitOptions) -> se.Work[Fits]:
    adversarial, price, ridge, nonconvex = options
    problem: DataProblem = (
        learning.AdversarialTraining(rows.fitted, cost=price, ridge=ridge)
        if adversarial
        else learning.RobustLogistic(rows.fitted, penalty=price, ridge=ridge, nonconvex=nonconvex)
    )
    solution = yield from se.last_of(
        learning.solving(problem),
        lambda now: se.Progress(f"Fitting: {now.gradients:,.0f} gradients", now.fraction),
    )
    return Fits(rows, problem, solution, learning.ordinary_fit(rows.fitted, ridge=ridge, nonconvex=nonconvex))


def _run(
    problem: DataProblem, method: se.Method, budget: int, batch: int, reduced: bool, seed: int
) -> se.Work[learning.Trace]:
    runs = learning.follow(
        problem, method, gradients=budget, batch=batch, variance_reduction=reduced, seed=seed
    )
    return se.last_of(
        runs, lambda run: se.Progress(f"Racing {method.name}", min(1.0, run.gradients[-1] / budget))
    )


_of_files: WeakKeyDictionary[Labelled, tuple[float, Fitting]] = WeakKeyDictionary()


def fitting_of(state: LearningState) -> Fitting:
    if state.data != "file":
        return _of_example(state.data)
    table = reading(state).labelled(state.label, state.positive)
    known = _of_files.get(table)
    if known is None or known[0] != state.holdout:
        known = _of_files[table] = state.holdout, Fitting(Split.split(table, state.holdout))
    return known[1]


@lru_cache
def _of_example(name: str) -> Fitting:
    return Fitting(Split(*learning.example(name)))

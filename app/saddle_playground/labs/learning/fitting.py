"""The long work on data: the two fits and the race, each remembered for as long as its data is."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import saddle_engine as se
from saddle_engine import learning
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.frame import Progress
from saddle_playground.framework.registry import Registry
from saddle_playground.parsing.labelled import Labelled

from .models import Rows
from .own_data import reading
from .results import Entries, Entry, contestants, verdict
from .state import LearningState

Problem = learning.RobustLogistic | learning.AdversarialTraining


class Setting(NamedTuple):
    adversarial: bool
    price: float
    """The adversary's: the penalty λ, or the cost c."""
    ridge: float
    nonconvex: bool

    @classmethod
    def of(cls, state: LearningState) -> "Setting":
        if state.problem == "adversarial":
            return cls(True, state.cost, state.ridge, False)
        return cls(False, state.penalty, state.ridge, state.nonconvex)


@dataclass(frozen=True, eq=False)
class Fits:
    rows: Rows
    problem: Problem
    robust: learning.Solution
    ordinary: np.ndarray


class Study:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._fits = remembered(64)(_fits)
        self._run = remembered(256)(_run)

    def fits(self, state: LearningState) -> Generator[Progress, None, Fits]:
        return self._fits(self.rows, Setting.of(state))

    def race(
        self, registry: Registry, state: LearningState, fits: Fits
    ) -> Generator[Progress, None, Entries]:
        count, entries = fits.problem.row_count, {}
        batch = math.ceil(state.batch * count / 100)
        reduced = state.variance_reduction and batch < count
        # A batch's gradient varies as much as one of a problem √(n/b) times as steep.
        scale = state.pace * math.sqrt(batch / count)
        for key, (style, untuned) in contestants(registry, state).items():
            method = learning.tuned(untuned, fits.problem, scale=scale)
            seed = state.seed if batch < count else 0
            run = yield from self._run(fits.problem, method, state.budget, batch, reduced, seed)
            word = verdict(run, state.budget, noisy=batch < count and not reduced)
            entries[key] = Entry(style, method, run, word)
        return entries


def _fits(rows: Rows, setting: Setting) -> Generator[Progress, None, Fits]:
    adversarial, price, ridge, nonconvex = setting
    problem: Problem = (
        learning.AdversarialTraining(rows.fitted, cost=price, ridge=ridge)
        if adversarial
        else learning.RobustLogistic(rows.fitted, penalty=price, ridge=ridge, nonconvex=nonconvex)
    )
    for solution in learning.solving(problem):
        yield Progress(f"Fitting: {solution.gradients:,.0f} gradients", solution.fraction)
    return Fits(rows, problem, solution, learning.ordinary_fit(rows.fitted, ridge=ridge, nonconvex=nonconvex))


def _run(
    problem: Problem, method: se.Method, budget: int, batch: int, reduced: bool, seed: int
) -> Generator[Progress, None, learning.Trace]:
    for run in learning.follow(
        problem, method, gradients=budget, batch=batch, variance_reduction=reduced, seed=seed
    ):
        yield Progress(f"Racing {method.name}", min(1.0, run.gradients[-1] / budget))
    return run


_of_files: WeakKeyDictionary[Labelled, tuple[float, Study]] = WeakKeyDictionary()


def study_of(state: LearningState) -> Study:
    if state.data != "file":
        return _of_example(state.data)
    table = reading(state).labelled(state.label, state.positive)
    known = _of_files.get(table)
    if known is None or known[0] != state.holdout:
        known = _of_files[table] = state.holdout, Study(Rows.split(table, state.holdout))
    return known[1]


@lru_cache
def _of_example(name: str) -> Study:
    return Study(Rows(*learning.example(name)))

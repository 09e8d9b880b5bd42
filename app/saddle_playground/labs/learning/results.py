"""The lab's problems and, on data, the robust and the ordinary fit."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

import saddle_engine as se
from saddle_engine import learning
from saddle_engine.learning import DoubleWell, Lagrangian, SAPDPlus
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.styles import PALETTE, Style
from saddle_playground.parsing.labelled import Labelled

from .own_data import rows_of
from .state import LearningState, uses_data

SAPD_PLUS = Style(SAPDPlus.name, *PALETTE[-1], SAPDPlus.summary)
ROBUST = Style("Robust fit", "#D6336C", "line", "The model that does best against the adversary.")
ORDINARY = Style("Ordinary fit", marker="dashed", help="Plain logistic regression, with no adversary.")
EXACT = Style("Exact", marker="dashed", help="The true solution, found directly.")
CORNERS = np.array([[1.5, -1.2], [1.2, 0.7], [-0.6, 1.5], [-1.6, -0.9]])
"""Anticlockwise. Each wall runs from one corner to the next."""
SIDES = np.roll(CORNERS, -1, axis=0) - CORNERS
NORMALS = SIDES[:, ::-1] * [1, -1] / np.linalg.norm(SIDES, axis=1, keepdims=True)
OFFSETS = (NORMALS * CORNERS).sum(axis=1)

T = TypeVar("T")
DataProblem = learning.RobustLogistic | learning.AdversarialTraining


@dataclass(frozen=True, eq=False)
class Split:
    fitted: learning.Dataset
    tested: learning.Dataset
    names: tuple[str, ...] = ("feature 1", "feature 2")
    classes: tuple[str, str] = ("−1", "+1")
    notes: tuple[str, ...] = ()

    @classmethod
    def split(cls, table: Labelled, percent: float) -> Self:
        fitted, tested = learning.Dataset.split(table.features, table.labels, holdout=percent / 100)
        too_few = ["A class has one row only, so none is held out."] * bool(percent and fitted is tested)
        return cls(fitted, tested, table.names, table.classes, (*table.notes, *too_few))


@dataclass(frozen=True, eq=False)
class Fits:
    rows: Split
    problem: DataProblem
    robust: learning.Solution
    ordinary: np.ndarray


# The same problem is the same object, so that work on it can be recalled.
_double_well = lru_cache(DoubleWell)
_lagrangian = lru_cache(partial(Lagrangian, A=NORMALS, b=OFFSETS))


def double_well(state: LearningState) -> DoubleWell:
    return _double_well(coupling=state.coupling, curvature=state.curvature, start=(state.x0, state.y0))


def lagrangian(state: LearningState) -> Lagrangian:
    return _lagrangian((state.target_x, state.target_y))


def fit(state: LearningState) -> se.Work[Fits]:
    data = _data(state)
    return data.fits(data.rows, FitOptions.of(state))


def recalled(state: LearningState, work: Callable[..., se.Work[T]], *arguments: Hashable) -> se.Work[T]:
    """The work's result, remembered. What comes of a file is forgotten with the file."""
    return (_data(state).recall if uses_data(state) else _recall)(work, *arguments)


def scores(rows: Split, x: np.ndarray) -> dict[str, float]:
    worst = min(learning.class_accuracies(rows.tested, x))
    return {"worst_class_accuracy": worst, "average_accuracy": learning.accuracy(rows.tested, x)}


def accuracies(state: LearningState, fits: Fits, x: np.ndarray) -> list[float]:
    """On the hard case, and then on the easy one."""
    if state.problem == "robust":
        return list(scores(fits.rows, x).values())
    return list(learning.accuracy(fits.rows.tested, x, attack=[state.attack, 0]))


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


def _any_work(work: Callable[..., se.Work[Any]], *arguments: Hashable) -> se.Work[Any]:
    return work(*arguments)


class _Data:
    """Rows, and the long work on them, which is remembered for as long as they are."""

    def __init__(self, rows: Split) -> None:
        self.rows = rows
        self.fits = remembered(64)(_fits)
        self.recall = remembered(256)(_any_work)


_recall = remembered(64)(_any_work)
_of_files: WeakKeyDictionary[Labelled, tuple[float, _Data]] = WeakKeyDictionary()


def _data(state: LearningState) -> _Data:
    if state.data != "file":
        return _of_example(state.data)
    table = rows_of(state)
    known = _of_files.get(table)
    if known is None or known[0] != state.holdout:
        known = _of_files[table] = state.holdout, _Data(Split.split(table, state.holdout))
    return known[1]


@lru_cache
def _of_example(name: str) -> _Data:
    return _Data(Split(*learning.example(name)))

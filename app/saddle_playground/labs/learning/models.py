"""The robust model beside the ordinary one, for the page and the terminal."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saddle_engine import learning
from saddle_playground.framework.styles import Style
from saddle_playground.parsing.labelled import Labelled, counted

ROBUST = Style("Robust fit", "#D6336C", "line")
ORDINARY = Style("Ordinary fit", marker="dashed")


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

    @property
    def account(self) -> str:
        """Which rows the numbers are about."""
        tested = "them" if self.tested is self.fitted else counted(len(self.tested.labels), "held-out row")
        size = f"{len(self.fitted.labels):,} rows, {counted(len(self.names), 'feature')}"
        return f"Fitted on {size}. Accuracy is on {tested}."


def scores(rows: Split, x: np.ndarray) -> dict[str, float]:
    worst = min(learning.class_accuracies(rows.tested, x))
    return {"worst_class_accuracy": worst, "average_accuracy": learning.accuracy(rows.tested, x)}


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def outcome(solution: learning.Solution) -> str:
    ending = "solved" if solution.converged else "not solved"
    return f"{ending} by {solution.method} in {counted(round(solution.gradients), 'gradient')}"

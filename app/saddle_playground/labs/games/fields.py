"""The kinds of value that only this lab has."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.fields import Field, Number
from saddle_playground.labs.shared.matrix_state import Matrix
from saddle_playground.parsing.matrices import read_matrix
from saddle_playground.parsing.text import quoted

WEIGHT, COORDINATE = Number(label="", limits=(0, 1e6)), Number(label="", limits=(-1e15, 1e15))
KNOWN_GAMES = {
    ("heads", "tails"): [[1, -1], [-1, 1]],
    ("rock", "paper", "scissors"): [[0, -1, 1], [1, 0, -1], [-1, 1, 0]],
    ("rock", "paper", "scissors", "well"): [[0, -1, 1, -1], [1, 0, -1, 1], [-1, 1, 0, -1], [1, -1, 1, 0]],
}
"""Who wins, whatever the stakes."""


def strategy_names(payoffs: Array) -> list[Sequence[str]]:
    """Of the rows and of the columns."""
    for names, signs in KNOWN_GAMES.items():
        if np.array_equal(np.sign(payoffs), signs):
            return [names, names]
    return [[str(index + 1) for index in range(size)] for size in payoffs.shape]


def point_text(point: Array) -> str:
    return "({:.3g}, {:.3g})".format(*point + 0.0).replace("-", "−")


class Payoffs(Matrix):
    def parse(self, text: str) -> str:
        if not text.strip():
            return ""
        read_matrix(text)
        return text

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": "Payoffs"}

    def display(self, value: str, state: Any) -> dict[str, Any]:
        return {"text": value} | _grid(value if self.shown(state) else "0")


@lru_cache(8)
def _grid(text: str) -> dict[str, Any]:
    payoffs = read_matrix(text)
    cells = [[WEIGHT.text(entry) for entry in row] for row in payoffs.tolist()]
    return {"cells": cells, "names": strategy_names(payoffs)}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Probabilities(Field):
    """Weights, which a run scales to add up to 1."""

    longest: int = 2000

    def parse(self, text: str) -> tuple[float, ...]:
        weights = tuple(WEIGHT.parse(part) or 0.0 for part in re.split(r"[,;\s]+", text) if part)
        if weights and not any(weights):
            raise ValueError("needs a number that is not 0")
        return weights

    def text(self, value: tuple[float, ...]) -> str:
        return " ".join(map(WEIGHT.text, value))

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": "Numbers"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Place(Field):
    """A point that stands for the equilibrium nearest to it, so that it follows one that a slider moves."""

    equilibria: Callable[[Any], Sequence[se.Equilibrium]]

    def parse(self, text: str) -> tuple[float, ...]:
        parts = text.split(",") if text.strip() else []
        if len(parts) not in (0, 2):
            raise ValueError(f"{quoted(text)} is not two numbers such as 0,1.5")
        return tuple(COORDINATE.parse(part) or 0.0 for part in parts)

    def text(self, value: Sequence[float]) -> str:
        return ",".join(f"{each:.9g}" for each in value)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": "Pick"}

    def display(self, value: tuple[float, ...], state: Any) -> dict[str, Any]:
        found = self.equilibria(state) if self.shown(state) else []
        options = [
            (self.text(each.point.tolist()), f"{point_text(each.point)}, {each.kind}") for each in found
        ]
        chosen = min(found, key=lambda each: math.dist(each.point, value)) if value and found else None
        text = self.text(chosen.point.tolist()) if chosen else ""
        return {"text": text, "options": [("", "The one nearest to each run's end"), *options]}

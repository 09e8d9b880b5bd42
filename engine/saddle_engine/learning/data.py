"""Labelled rows, standardised, and the accuracy of a linear model on them."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array, finite_number, whole_number
from .problem import ALL, Rows


@dataclass(frozen=True, eq=False)
class Dataset:
    """Make one with `Dataset.standardised`."""

    rows: Array
    """One row aᵢ each: (features − mean)/scale, then a constant 1."""
    labels: Array
    """Each sᵢ, which is 1 or −1."""
    mean: Array
    scale: Array
    _latest: list[tuple[bytes, Any]] = field(default_factory=lambda: [(b"", None)], init=False, repr=False)

    @classmethod
    def standardised(cls, features: ArrayLike, labels: ArrayLike, *, like: "Dataset | None" = None) -> Self:
        """By the features' own mean and standard deviation or, for held-out rows, by those of `like`."""
        table, signs = _checked(features, labels)
        if like and len(like.mean) != table.shape[1]:
            raise ValueError(f"features must have {len(like.mean)} columns, not {table.shape[1]}")
        mean, scale = (like.mean, like.scale) if like else _mean_and_scale(table)
        # Column by column in memory, which suits products with a tall table.
        rows = np.ones((len(table), table.shape[1] + 1), order="F")
        np.divide(np.subtract(table, mean, out=table), scale, out=rows[:, :-1])
        return cls(rows, signs, mean, scale)

    @classmethod
    def split(
        cls, features: ArrayLike, labels: ArrayLike, *, holdout: float = 0.25, seed: int = 0
    ) -> tuple[Self, Self]:
        """Rows to fit, and a random share of each class to test on.

        With no holdout, or a class of one row, both are the same `Dataset` of all the rows.
        """
        if finite_number("holdout", holdout, minimum=0) >= 1:
            raise ValueError(f"holdout must be below 1, not {holdout:g}")
        table, signs = _checked(features, labels)
        classes = [np.flatnonzero(signs == sign) for sign in (-1, 1)]
        if not holdout or min(map(len, classes)) < 2:
            return (cls.standardised(table, signs),) * 2
        random, held = np.random.default_rng(whole_number("seed", seed)), np.zeros(len(signs), bool)
        for members in classes:
            count = np.clip(round(holdout * len(members)), 1, len(members) - 1)
            held[random.permutation(members)[:count]] = True
        fitted = cls.standardised(table[~held], signs[~held])
        return fitted, cls.standardised(table[held], signs[held], like=fitted)

    def margins(self, x: Array) -> Array:
        """Each sᵢaᵢᵀx, which is positive where the model x is right."""
        return self.labels * self.scored(x)[2]

    def scored(self, x: Array, rows: Rows = ALL) -> tuple[Array, Array, Array]:
        """Some rows, their labels and each aᵢᵀx, not to be written to."""
        if rows is not ALL:
            return (batch := self.rows[rows]), self.labels[rows], batch @ x
        # A point's value and gradients share one pass over all the rows.
        point, (known, scores) = np.asarray(x, float).tobytes(), self._latest[0]
        if point != known:
            self._latest[0] = point, (scores := self.rows @ x)
        return self.rows, self.labels, scores

    def in_original_units(self, x: Array) -> Array:
        """The same model for features that are not standardised. Its last entry is the intercept."""
        slopes = x[:-1] / self.scale
        return np.append(slopes, x[-1] - slopes @ self.mean)


def _checked(features: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    table, signs = finite_array("features", features), finite_array("labels", labels)
    if table.ndim != 2 or not table.size:
        raise ValueError(f"features must be a table with one row per example, not of shape {table.shape}")
    if signs.shape != (len(table),) or set(np.unique(signs)) != {-1, 1}:
        raise ValueError("labels must be 1 or -1 for each row of features, and include both")
    return table, signs


def _mean_and_scale(table: Array) -> tuple[Array, Array]:
    # In units of each column's largest entry, squares cannot overflow and a constant column is exactly ±1.
    unit = np.maximum(np.abs(table).max(axis=0), np.finfo(float).tiny)
    shrunk = table / unit
    spread = shrunk.std(axis=0) * unit
    return shrunk.mean(axis=0) * unit, np.where(spread > 0, spread, 1.0)


def accuracy(data: Dataset, x: Array, *, attack: ArrayLike = 0.0) -> Any:
    """The share of rows that the model gets right, however each is moved by a distance up to `attack`.

    An array of attacks gives an array of shares.
    """
    reach = finite_array("attack", attack, minimum=0) * np.linalg.norm(x[:-1])
    margins = np.sort(_untied_margins(data, x))
    return (len(margins) - np.searchsorted(margins, reach, side="right")) / len(margins)


def class_accuracies(data: Dataset, x: Array) -> tuple[float, float]:
    """On the negative rows, and on the positive ones."""
    right = _untied_margins(data, x) > 0
    return float(right[data.labels < 0].mean()), float(right[data.labels > 0].mean())


def _untied_margins(data: Dataset, x: Array) -> Array:
    """A row exactly on the boundary is taken to be negative."""
    return data.margins(x) - data.labels * np.finfo(float).tiny

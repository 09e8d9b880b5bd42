"""From a sheet to features and labels of ±1, with an account of everything left out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .cells import tidy
from .csv_dialect import MOST_COLUMNS
from .sheet import MOST_CELLS, Sheet
from .text import quoted, simplified

if TYPE_CHECKING:
    import pandas as pd

MOST_CLASSES = 50
"""Of a label, and of a text feature."""


@dataclass(frozen=True, eq=False)
class Labelled:
    features: np.ndarray
    labels: np.ndarray
    names: tuple[str, ...]
    label: str
    classes: tuple[str, str]
    """The names of the negative class and of the positive one."""
    incomplete: int
    """How many rows were left out for a missing value."""
    notes: tuple[str, ...]


def label_column(sheet: Sheet, wanted: str | None) -> str:
    """By its name or its number from 1. The last column by default."""
    names = list(sheet.table)
    if wanted is None:
        return names[-1]
    if found := _match(wanted, names):
        return found
    if wanted.isdecimal() and int(wanted) in sheet.numbered:
        return sheet.numbered[int(wanted)]
    raise ValueError(f"there is no column {quoted(wanted)}; the columns are {_listed(names)}")


def classes_of(sheet: Sheet, label: str) -> dict[str, float | str]:
    """Each class's value by its name, in order. The last is the natural positive one: 1, yes, true, +."""
    values = sheet.table[label].dropna().unique()
    if len(values) > MOST_CLASSES:
        raise ValueError(f"{quoted(label)} has {len(values):,} different values, too many for classes")
    ordered = sorted(
        values, key=lambda value: value.casefold().replace("+", "~") if isinstance(value, str) else value
    )
    classes = {each if isinstance(each, str) else f"{each + 0.0:.15g}": each for each in ordered}
    if len(classes) < 2:
        raise ValueError(
            f"{quoted(label)} has one class only, {_listed(classes)}"
            if classes
            else f"{quoted(label)} is empty"
        )
    return classes


def positive_class(sheet: Sheet, label: str, wanted: str | None) -> str:
    import pandas as pd

    classes = classes_of(sheet, label)
    names = list(classes)
    if wanted is None:
        if len(names) > 2:
            raise ValueError(
                f"{quoted(label)} has {len(names)} classes ({_listed(names)}): choose the positive one"
            )
        return names[-1]
    number = pd.to_numeric(wanted, errors="coerce")
    if found := _match(wanted, names) or next((name for name in names if classes[name] == number), None):
        return found
    raise ValueError(f"{quoted(label)} has no class {quoted(wanted)}; its classes are {_listed(names)}")


def labelled(sheet: Sheet, label: str, positive: str) -> Labelled:
    """The positive class against all the others. Text features are one-hot, and constant ones left out."""
    classes, table = classes_of(sheet, label), sheet.table
    empty = [name for name in table if table[name].isna().all()]
    unique = [name for name in table if name != label and _is_free_text(table[name])]
    table = table.drop(columns=empty + unique)
    complete = table.dropna()
    incomplete = len(table) - len(complete)
    is_positive = (complete.pop(label) == classes[positive]).to_numpy()
    if is_positive.all() or not is_positive.any():
        left = "one class only is" if len(complete) else "no row is"
        worst = quoted(table.isna().sum().idxmax())
        raise ValueError(
            f"{left} left without the {counted(incomplete)} with missing values, most in {worst}"
        )

    constant = [name for name, column in complete.items() if (column == column.iloc[0]).all()]
    features, names = _one_hot(complete.drop(columns=constant))
    left_out = {"empty": empty, "constant": constant, "too many different texts": unique}
    notes = [f"Left out {counted(incomplete)} with missing values."] * bool(incomplete) + [*sheet.notes]
    notes += [f"Left out {_listed(columns)}: {why}." for why, columns in left_out.items() if columns]
    if not names:
        raise ValueError(f"no feature is left to learn {quoted(label)} from. {' '.join(notes)}")
    others = [name for name in classes if name != positive]
    negative = others[0] if len(others) == 1 else f"not {positive}"
    labels = np.where(is_positive, 1.0, -1.0)
    return Labelled(features, labels, names, label, (negative, positive), incomplete, tuple(notes))


def _is_free_text(column: pd.Series) -> bool:
    """Names, dates and the like, which say nothing about any other row."""
    if column.dtype != "category":
        return False
    values = len(column.cat.categories)
    return values > MOST_CLASSES or 2 < values == column.count()


def _one_hot(table: pd.DataFrame) -> tuple[np.ndarray, tuple[str, ...]]:
    parts = [
        (name, value)
        for name, column in table.items()
        for value in (
            sorted(column.unique(), key=lambda each: str(each).casefold())
            if column.dtype == "category"
            else [None]
        )
    ]
    if len(parts) > MOST_COLUMNS or len(parts) * len(table) > MOST_CELLS:
        size = f"with a column for each text value there are {len(parts):,} features on {counted(len(table))}"
        raise ValueError(f"{size}, and the limit is {MOST_COLUMNS} features or {MOST_CELLS:,} cells")
    features = np.empty((len(table), len(parts)), order="F")
    for position, (name, value) in enumerate(parts):
        features[:, position] = table[name] if value is None else table[name] == value
    return features, tuple(name if value is None else f"{name} = {value}" for name, value in parts)


def _match(wanted: str, names: list[str]) -> str | None:
    """The name as typed or, failing that, the only one that differs in case or spacing alone."""
    if tidy(wanted) in names:
        return tidy(wanted)
    close = [name for name in names if name[:1].isalpha() and simplified(name) == simplified(tidy(wanted))]
    return close[0] if len(close) == 1 else None


def _listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8} more" if shown[8:] else "")


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

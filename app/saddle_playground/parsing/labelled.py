"""From a sheet to features and labels of ±1, with an account of everything left out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from .cells import tidy
from .csv_dialect import require_room
from .numbers import read_number
from .sheet import FEW_VALUES, Column, Sheet
from .text import counted, quoted, simplified

MOST_CLASSES = 50
"""Of a label, and of a text feature that is used without being asked for."""
ROW_HEADING = re.compile(r"(.*[ _.])?id|index|unnamed: 0", re.I)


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


def column_named(sheet: Sheet, wanted: str | None) -> str:
    """By its name or its number from 1. The last column by default."""
    if wanted is None:
        return next(reversed(sheet.columns))
    numbered = (name for name, column in sheet.columns.items() if str(column.place) == wanted)
    if found := _match(wanted, sheet.columns) or next(numbered, None):
        return found
    raise ValueError(f"there is no column {quoted(wanted)}; the columns are {_listed(sheet.columns)}")


def classes_of(sheet: Sheet, label: str) -> dict[str, float]:
    """Each class's value by its name, in order. The last is the natural positive one: 1, yes, true, +."""
    column = sheet.columns[label]
    if (count := len(column.distinct)) > np.clip(column.present.sum() / 2, FEW_VALUES, MOST_CLASSES):
        raise ValueError(f"{quoted(label)} has {count:,} different values, too many for classes")
    if not count:
        raise ValueError(f"{quoted(label)} is empty")
    classes = {_spelling(column, value): value for value in column.distinct}
    if len(classes) < 2:
        raise ValueError(f"{quoted(label)} has one class only, {_listed(classes)}")
    if column.words:
        return dict(sorted(classes.items(), key=lambda item: item[0].casefold().replace("+", "~")))
    return classes


def positive_class(sheet: Sheet, label: str, wanted: str | None) -> str:
    names = list(classes_of(sheet, label))
    if wanted is None:
        if len(names) > 2:
            raise ValueError(
                f"{quoted(label)} has {len(names)} classes ({_listed(names)}): choose the positive one"
            )
        return names[-1]
    number = read_number(tidy(wanted))
    equal = (name for name in names if number is not None and read_number(name) == number)
    if found := _match(wanted, names) or next(equal, None):
        return found
    raise ValueError(f"{quoted(label)} has no class {quoted(wanted)}; its classes are {_listed(names)}")


def doubtful(sheet: Sheet) -> dict[str, str]:
    """The columns that are probably not features, each with the reason. The user has the last word."""
    varying = {name: column for name, column in sheet.columns.items() if len(column.distinct) > 1}
    return {name: why for name, each in varying.items() if (why := _doubt(each, alone=len(varying) <= 2))}


def _doubt(column: Column, *, alone: bool) -> str:
    """A column that counts 1, 2, 3 is taken for a feature if it is `alone` beside the label."""
    values, count, different = column.values, column.present.sum(), len(column.distinct)
    if count < len(values) / 2:
        return "missing in most rows"
    if column.words:
        return "too many different texts" if different > MOST_CLASSES or 2 < different == count else ""
    if 2 < different == len(values) and not (values % 1).any():
        headed = (column.place, column.heading) == (1, "") or ROW_HEADING.fullmatch(column.heading or "")
        if headed or (not alone and (np.diff(values) == 1).all()):
            return "row numbers"
    return ""


def labelled(sheet: Sheet, label: str, positive: str, without: Collection[str]) -> Labelled:
    """The positive class against all the others. Text features are one-hot, and constant ones left out."""
    classes, doubts, without = classes_of(sheet, label), doubtful(sheet), set(without)
    left_out: dict[str, list[str]] = defaultdict(list)
    used = {}
    for name, column in sheet.columns.items():
        if name != label and len(column.distinct) < 2:
            left_out["constant" if len(column.distinct) else "empty"].append(name)
        elif name != label and name in without:
            left_out[doubts.get(name, "as you chose")].append(name)
        else:
            used[name] = column
    complete = np.all([column.present for column in used.values()], axis=0)
    incomplete = int(np.sum(~complete))
    is_positive = used[label].values[complete] == classes[positive]
    if is_positive.all() or not is_positive.any():
        left = "one class only is" if complete.any() else "no row is"
        worst = quoted(min(used, key=lambda name: used[name].present.sum()))
        raise ValueError(
            f"{left} left without the {counted(incomplete)} with missing values, most in {worst}"
        )

    del used[label]
    for name in [name for name, column in used.items() if not np.ptp(column.values[complete])]:
        left_out["constant"].append(name)
        del used[name]
    notes = [f"Left out {counted(incomplete)} with missing values."] * bool(incomplete) + [*sheet.notes]
    notes += [f"Left out {_listed(columns)}: {why}." for why, columns in left_out.items()]
    if not used:
        raise ValueError(f"no feature is left to learn {quoted(label)} from. {' '.join(notes)}")
    features, names = _one_hot(used, complete)
    others = [name for name in classes if name != positive]
    negative = others[0] if len(others) == 1 else f"not {positive}"
    labels = np.where(is_positive, 1.0, -1.0)
    return Labelled(features, labels, names, label, (negative, positive), incomplete, tuple(notes))


def _one_hot(columns: dict[str, Column], rows: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    parts = [
        (name if value is None else f"{name} = {_spelling(column, value)}", column, value)
        for name, column in columns.items()
        for value in (np.unique(column.values[rows]) if column.words else [None])
    ]
    require_room("with a column for each text value, the table", rows.sum(), len(parts))
    features = np.empty((rows.sum(), len(parts)), order="F")
    for position, (_, column, value) in enumerate(parts):
        features[:, position] = column.values[rows] if value is None else column.values[rows] == value
    return features, tuple(name for name, _, _ in parts)


def _spelling(column: Column, value: float) -> str:
    return column.words[int(value)] if column.words else f"{value + 0.0:.15g}"


def _match(wanted: str, names: Collection[str]) -> str | None:
    """The name as typed or, failing that, the only one that differs in case or spacing alone."""
    if tidy(wanted) in names:
        return tidy(wanted)
    simple = simplified(tidy(wanted))
    close = [name for name in names if name[:1].isalpha() and simplified(name) == simple]
    return close[0] if len(close) == 1 else None


def _listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8:,} more" if shown[8:] else "")

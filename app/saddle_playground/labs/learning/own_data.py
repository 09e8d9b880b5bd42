"""The uploaded file in the lab's state. What is read from it is forgotten when its visit lets it go."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from saddle_playground.framework.fields import File
from saddle_playground.framework.state import Refusal, Unclear
from saddle_playground.parsing.csv_dialect import Ambiguous
from saddle_playground.parsing.labelled import (
    Labelled,
    classes_of,
    column_named,
    doubtful,
    labelled,
    positive_class,
)
from saddle_playground.parsing.sheet import Sheet, read_sheet

if TYPE_CHECKING:
    from .state import LearningState

HEADERS = {"auto": None, "yes": True, "no": False}
DECIMALS = {"auto": None, "point": ".", "comma": ","}
MOST_LISTED = 200
"""Columns, in a list on the page."""
LABELS_TRIED = 5


class Reading:
    """One way of reading one file."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.last = sheet, column_named(sheet, None)
        self._labelled = lru_cache(1)(partial(labelled, sheet))
        self.varying = [name for name, column in sheet.columns.items() if len(column.distinct) > 1]
        doubts = list(doubtful(sheet))
        self.doubted = tuple(_ends(doubts))
        self._unlisted = frozenset(doubts) - {*self.doubted}
        listed = {*_ends(self.varying), *self.doubted} - self._unlisted
        self.listed = [name for name in self.varying if name in listed]
        """The columns that have a tick box."""

    def rows(self, label: str, positive: str, unticked: Collection[str]) -> Labelled:
        return self._labelled(label, positive, self._unlisted.union(unticked))

    def why_not_label(self, name: str) -> str:
        try:
            self.rows(name, list(classes_of(self.sheet, name))[-1], self.doubted)
        except ValueError as error:
            return str(error)
        return ""


_readings: WeakKeyDictionary[File, tuple[tuple[str, str], Reading]] = WeakKeyDictionary()
"""The latest alone, as a reading takes four times the file's own size."""


def reading(state: LearningState) -> Reading:
    assert state.file
    known, way = _readings.get(state.file), (state.header, state.decimal)
    if known is None or known[0] != way:
        sheet = read_sheet(state.file.content, header=HEADERS[way[0]], decimal=DECIMALS[way[1]])
        known = _readings[state.file] = way, Reading(sheet)
    return known[1]


def rows_of(state: LearningState) -> Labelled:
    if not state.label:
        raise Refusal("label", "choose one first")
    return reading(state).rows(state.label, state.positive, state.unticked)


def label_options(state: LearningState) -> dict[str, str]:
    names = _ends(list(reading(state).sheet.columns)) if state.file else []
    chosen = {} if state.label in names else {state.label: state.label or "Choose…"}
    return chosen | {name: name for name in names}


def class_options(state: LearningState) -> dict[str, str]:
    return {name: name for name in (classes_of(reading(state).sheet, state.label) if state.label else [""])}


def feature_options(state: LearningState) -> dict[str, str]:
    return {name: name for name in (reading(state).listed if state.file else []) if name != state.label}


def why_no_label(state: LearningState) -> str:
    """What is wrong with the last column as the label, if anything is."""
    found = reading(state)
    why = found.why_not_label(found.last)
    return why and f"the label is taken from the last column, but {why}"


def settle(state: LearningState, edited: Collection[str]) -> LearningState:
    """A file is taken only if it can be fitted. Its label stays empty if the user has to choose it."""
    if state.file is None:
        if state.data == "file":
            raise Refusal("data", "choose a CSV file first")
        return state.replace(label="", positive="", unticked=())
    way = next((name for name in ("file", "header", "decimal") if name in edited), "")
    with _refusing(way or "file", stated=(state.header, state.decimal) != ("auto", "auto")):
        found = reading(state)
        if way == "file" or (way and state.label not in found.sheet.columns):
            state = _first_choices(state, found).replace(data="file" if way == "file" else state.data)
    if not state.label:
        return state
    with _refusing("label" if "label" in edited else way or "label"):
        label = column_named(found.sheet, state.label)
        classes = list(classes_of(found.sheet, label))
    outdated = "label" in edited or (way and state.positive not in classes)
    keep = state.positive and ("positive" in edited or not outdated)
    with _refusing(way or next((name for name in ("label", "unticked") if name in edited), "positive")):
        positive = positive_class(found.sheet, label, state.positive) if keep else classes[-1]
        found.rows(label, positive, state.unticked)
    return state.replace(label=label, positive=positive)


def _first_choices(state: LearningState, found: Reading) -> LearningState:
    if why := why_no_label(state):
        sizes = {name: len(column.distinct) for name, column in found.sheet.columns.items()}
        likely = sorted((name for name in found.varying if name not in found.doubted), key=sizes.__getitem__)
        # A last column of one value is a label with one class, whatever the other columns hold.
        if sizes[found.last] == 1 or all(map(found.why_not_label, likely[:LABELS_TRIED])):
            raise ValueError(why)
    return state.replace(label="" if why else found.last, positive="", unticked=found.doubted)


def _ends(names: Sequence[str]) -> list[str]:
    half = MOST_LISTED // 2
    return [*names[:half], *names[half:][-half:]]


@contextmanager
def _refusing(name: str, *, stated: bool = False) -> Iterator[None]:
    """A header or decimal mark that was `stated` may be what is wrong with a file."""
    try:
        yield
    except ValueError as error:
        unclear = name == "file" and (stated or isinstance(error, Ambiguous))
        raise (Unclear if unclear else Refusal)(name, str(error)) from None

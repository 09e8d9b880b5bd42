"""The uploaded file in the lab's state. What is read from it is forgotten when its visit lets it go."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from saddle_playground.framework.fields import File
from saddle_playground.framework.state import Refusal
from saddle_playground.parsing.labelled import Labelled, classes_of, label_column, labelled, positive_class
from saddle_playground.parsing.sheet import Sheet, read_sheet

HEADERS = {"auto": None, "yes": True, "no": False}
DECIMALS = {"auto": None, "point": ".", "comma": ","}


class Reading:
    """One way of reading one file."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.labelled: Callable[[str, str], Labelled] = lru_cache(1)(lambda *choice: labelled(sheet, *choice))
        self.classes: dict[str, list[str]] = {}
        """Of each column that could be the label."""
        for name in sheet.table:
            with suppress(ValueError):
                self.classes[name] = list(classes_of(sheet, name))


_readings: WeakKeyDictionary[File, dict[tuple[str, str], Reading]] = WeakKeyDictionary()


def reading(state: Any) -> Reading:
    known, way = _readings.setdefault(state.file, {}), (state.header, state.decimal)
    if way not in known:
        content = state.file.content
        known[way] = Reading(read_sheet(content, header=HEADERS[way[0]], decimal=DECIMALS[way[1]]))
    return known[way]


def label_options(state: Any) -> dict[str, str]:
    names = list(reading(state).sheet.table) if state.file else []
    return ({} if state.label else {"": "Choose…"}) | {name: name for name in names}


def class_options(state: Any) -> dict[str, str]:
    return {name: name for name in reading(state).classes[state.label]} if state.label else {"": ""}


def why_no_label(state: Any) -> str:
    """What is wrong with the last column as the label, if anything is."""
    found = reading(state)
    last = label_column(found.sheet, None)
    try:
        found.labelled(last, list(classes_of(found.sheet, last))[-1])
    except ValueError as error:
        return f"the label is taken from the last column, but {error}"
    return ""


def settle(state: Any, edited: Collection[str]) -> Any:
    """A file is kept if any column could be its label. The label stays empty until one is usable."""
    if state.file is None:
        if state.data == "file":
            raise Refusal("data", "choose a CSV file first")
        return state.replace(label="", positive="")
    reread = [name for name in ("file", "header", "decimal") if name in edited]
    with _refusing(reread[0] if reread else "file"):
        found = reading(state)
        if not found.classes:
            raise ValueError(why_no_label(state))
    if "file" in edited:
        state = state.replace(data="file")
    if not state.label or (reread and "label" not in edited):
        label = "" if why_no_label(state) else label_column(found.sheet, None)
        state = state.replace(label=label, positive="")
        if not label:
            return state
    with _refusing("label"):
        label = label_column(found.sheet, state.label)
        classes = found.classes.get(label) or list(classes_of(found.sheet, label))
    keep = state.positive and ("positive" in edited or "label" not in edited)
    with _refusing("positive" if keep else "label"):
        positive = state.positive if keep else classes[-1]
        positive = positive if positive in classes else positive_class(found.sheet, label, positive)
        found.labelled(label, positive)
    return state.replace(label=label, positive=positive)


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refusal(name, str(error)) from None

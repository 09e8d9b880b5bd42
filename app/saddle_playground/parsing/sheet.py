"""Read a CSV file, as people save them, into columns of numbers and columns of text."""

import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .cells import MISSING, is_missing, quantity, tidy
from .csv_dialect import Layout, find_layout
from .decoding import as_text
from .text import quoted

MOST_BYTES = 60 * 10**6
MOST_LINES = 250_000
LONGEST_NAME = 200
FEW_VALUES = 12
"""A column of so few values, such as 0, 1, 2 and “3+”, may mix numbers and words."""


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    """In the file, from 1."""
    heading: str | None
    """None if the file has no header."""
    values: np.ndarray
    """Numbers or, in a column of text, indices into `words`. NaN is missing."""
    words: tuple[str, ...] = ()

    @cached_property
    def present(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.unique(self.values[self.present])


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: dict[str, Column]
    notes: tuple[str, ...]


def read_sheet(content: bytes, *, header: bool | None = None, decimal: str | None = None) -> Sheet:
    """Whether there is a header, and the decimal mark, are worked out unless given."""
    text = _within_limits(content)
    layout = find_layout(text, header=header, decimal=decimal)
    (lines, cells), notes = _parse(text, layout), []
    if len(lines) and re.fullmatch(r"(grand )?totals?:?|sum:?", tidy(str(cells[0][-1])), re.I):
        notes.append(f"Left out line {lines[-1]:,}, a total.")
        lines = lines[:-1]

    typed = {}
    for place, (heading, raw) in enumerate(zip(layout.names, cells, strict=True), 1):
        name = heading[:LONGEST_NAME] or f"column {place}"
        while name in typed:
            name += f" ({place})"
        values, words = _typed(raw[: len(lines)], lines, name, layout.decimal)
        if heading or not np.isnan(values).all():
            typed[name] = place, heading if layout.header else None, values, words
    filled = np.any([~np.isnan(values) for _, _, values, _ in typed.values()], axis=0)
    if len(typed) < 2 or not filled.any():
        raise ValueError("the file needs rows with a label and at least one feature")
    columns = {
        name: Column(place, heading, values[filled], words)
        for name, (place, heading, values, words) in typed.items()
    }
    return Sheet(columns, tuple(notes))


def _within_limits(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise ValueError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")
    text = as_text(content)
    if not text or text.isspace():
        raise ValueError("the file is empty")
    text = re.sub(r"\r+\n?", "\n", text).rstrip("\n") + "\n"
    if (lines := text.count("\n")) > MOST_LINES:
        raise ValueError(f"the file has {lines:,} lines, and the limit is {MOST_LINES:,}")
    return text


def _parse(text: str, layout: Layout) -> tuple[np.ndarray, list[np.ndarray]]:
    """The line number of each row that is not empty, and each column's cells in those rows."""
    import pandas as pd  # only now, because the lab's examples also run where there is none

    width = len(layout.names)
    below = text.split("\n", layout.skipped)[-1]
    try:
        table = pd.read_csv(
            # The first row sets the width: one to spare, for lines that end in a separator.
            io.BytesIO((layout.separator.join("?" * (width + 1)) + "\n" + below).encode()),
            sep=layout.separator,
            decimal=layout.decimal,
            header=None,
            skipinitialspace=True,
            skip_blank_lines=False,
            na_values=MISSING,
            keep_default_na=False,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+)", str(error))
        if not found:
            raise ValueError('a quotation mark (") is never closed') from None
        raise _too_long(int(found[1]) + layout.skipped - 1, width) from None
    *cells, spare = (column.to_numpy() for _, column in table.items())
    if (overfull := pd.notna(spare)).any():
        raise _too_long(overfull.argmax() + layout.skipped, width)
    rows = np.flatnonzero(np.any([pd.notna(column) for column in cells], axis=0))
    return rows + layout.skipped, [column[rows] for column in cells]


def _too_long(line: int, width: int) -> ValueError:
    return ValueError(f"line {line:,} has more than the {width:,} cells of the other rows")


def _typed(raw: np.ndarray, lines: np.ndarray, name: str, decimal: str) -> tuple[np.ndarray, tuple[str, ...]]:
    values, words = (raw, ()) if raw.dtype.kind in "iuf" else _from_text(raw, lines, name, decimal)
    if (infinite := np.isinf(values)).any():
        raise ValueError(f"line {lines[infinite.argmax()]:,} has an infinite value in {quoted(name)}")
    return values.astype(float, copy=False), words


def _from_text(
    raw: np.ndarray, lines: np.ndarray, name: str, decimal: str
) -> tuple[np.ndarray, tuple[str, ...]]:
    import pandas as pd

    codes, spellings = pd.factorize(raw)
    cells = [tidy(str(each)) for each in spellings]
    counts = np.bincount(codes[codes >= 0], minlength=len(cells)) * [not is_missing(cell) for cell in cells]
    quantities = [quantity(cell, decimal) for cell in cells]
    if not all(quantities):
        # A column pasted in from elsewhere may have the other decimal mark.
        otherwise = [quantity(cell, "," if decimal == "." else ".") for cell in cells]
        quantities = min(quantities, otherwise, key=lambda found: found.count(None))
    units = Counter(found[1] for found in quantities if found)
    unit = max(units, key=units.__getitem__, default=None)
    numbers = np.array([found[0] if found and found[1] == unit else np.nan for found in quantities])
    strays = counts * np.isnan(numbers)
    if not strays.any():
        return np.append(numbers, np.nan)[codes], ()

    if _meant_as_numbers(cells, counts, strays):
        stray = int(strays.nonzero()[0][0])
        where = f"line {lines[(codes == stray).argmax()]:,} has {quoted(cells[stray])} in {quoted(name)}"
        raise ValueError(f"{where}, a column of numbers: correct it, or leave it empty")
    first_spelling: dict[str, str] = {}
    words = [
        first_spelling.setdefault(cell.casefold().removesuffix("."), cell[:LONGEST_NAME]) if count else ""
        for cell, count in zip(cells, counts, strict=True)
    ]
    ordered = sorted(dict.fromkeys(first_spelling.values()), key=str.casefold)
    index = {word: position for position, word in enumerate(ordered)}
    return np.array([index.get(word, np.nan) for word in (*words, "")])[codes], tuple(ordered)


def _meant_as_numbers(cells: list[str], counts: np.ndarray, strays: np.ndarray) -> bool:
    """Given how often each value occurs, and how often each that is not a number does."""
    if len(counts) <= FEW_VALUES:
        worded = sum(n for cell, n in zip(cells, strays, strict=True) if not any(map(str.isdigit, cell)))
        return bool((strays.sum() == 1 and counts.sum() > 2) or worded == strays.sum() <= 0.1 * counts.sum())
    return bool(np.count_nonzero(strays) <= 3 or strays.sum() <= 0.1 * counts.sum())

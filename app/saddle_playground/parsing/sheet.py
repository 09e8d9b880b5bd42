"""Read a CSV file, as people save them, into columns of numbers and columns of text."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .cells import MISSING, is_missing, quantity, tidy
from .csv_dialect import Layout, find_layout
from .decoding import as_text
from .text import quoted

if TYPE_CHECKING:
    import pandas as pd

MOST_BYTES = 60 * 10**6
MOST_LINES = 250_000
MOST_CELLS = 5 * 10**6
LONGEST_NAME = 200
FEW_VALUES = 12
"""A column of so few values, such as 0, 1, 2 and “3+”, may mix numbers and words."""


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pd.DataFrame
    """By line number. Each column has its own name, and holds floats or categories, with NaN for missing."""
    numbered: dict[int, str]
    """The names by their place in the file, from 1."""
    notes: tuple[str, ...]


def read_sheet(content: bytes, *, header: bool | None = None, decimal: str | None = None) -> Sheet:
    """Whether there is a header, and the decimal mark, are worked out unless given."""
    import pandas as pd

    text = _within_limits(content)
    layout = find_layout(text, header=header, decimal=decimal)
    lines = text.count("\n")
    if lines * len(layout.names) > MOST_CELLS:
        raise ValueError(f"the file has {lines * len(layout.names):,} cells, and the limit is {MOST_CELLS:,}")
    table, notes = _parse(text, layout).dropna(how="all"), []
    if len(table) and re.fullmatch(r"(grand )?totals?:?|sum:?", tidy(str(table.iloc[-1, 0])), re.I):
        notes.append(f"Left out line {table.index[-1]:,}, a total.")
        table = table.iloc[:-1]

    columns: dict[str, pd.Series] = {}
    numbered = {}
    for position, heading in enumerate(layout.names):
        name = heading[:LONGEST_NAME] or f"column {position + 1}"
        while name in columns:
            name += f" ({position + 1})"
        column = _typed(table[position], name, layout.decimal)
        if layout.header and not position and not heading and _numbers_the_rows(column):
            notes.append("Left out the first column, which only names the rows.")
        elif heading or column.notna().any():
            columns[name], numbered[position + 1] = column, name
    table = pd.DataFrame(columns).dropna(how="all")
    if table.shape[1] < 2 or table.empty:
        raise ValueError("the file needs rows with a label and at least one feature")
    return Sheet(table, numbered, tuple(notes))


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


def _parse(text: str, layout: Layout) -> pd.DataFrame:
    import pandas as pd

    width = len(layout.names)
    try:
        table = pd.read_csv(
            # The first row sets the width: one to spare, for lines that end in a separator.
            io.BytesIO((layout.separator.join("?" * (width + 1)) + "\n" + _below(text, layout)).encode()),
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
    table.index += layout.skipped
    if (line := table.pop(width).first_valid_index()) is not None:
        raise _too_long(line, width)
    return table


def _below(text: str, layout: Layout) -> str:
    return text.split("\n", layout.skipped)[-1]


def _too_long(line: int, width: int) -> ValueError:
    return ValueError(f"line {line:,} has more than the {width} cells of the other rows")


def _typed(column: pd.Series, name: str, decimal: str) -> pd.Series:
    if column.dtype.kind not in "iuf":
        column = _from_text(column, name, decimal)
        if column.dtype == "category":
            return column
    if (infinite := np.isinf(column)).any():
        raise ValueError(f"line {infinite.idxmax():,} has an infinite value in {quoted(name)}")
    return column.astype(float)


def _from_text(column: pd.Series, name: str, decimal: str) -> pd.Series:
    import pandas as pd

    codes, spellings = pd.factorize(column)
    cells = [tidy(str(each)) for each in spellings]
    counts = np.bincount(codes[codes >= 0], minlength=len(cells)) * [not is_missing(cell) for cell in cells]
    quantities = [quantity(cell, decimal) for cell in cells]
    if not all(quantities):
        # A column pasted in from elsewhere may have the other decimal mark.
        otherwise = [quantity(cell, "," if decimal == "." else ".") for cell in cells]
        quantities = min(quantities, otherwise, key=lambda found: found.count(None))
    units = pd.Series([found and found[1] for found in quantities], dtype=object).value_counts()
    unit = units.index[0] if len(units) else None
    numbers = np.array([found[0] if found and found[1] == unit else np.nan for found in quantities])
    strays = counts * np.isnan(numbers)
    if not strays.any():
        return pd.Series(np.append(numbers, np.nan)[codes], column.index)

    if _meant_as_numbers(cells, counts, strays):
        stray = int(strays.nonzero()[0][0])
        where = (
            f"line {column.index[(codes == stray).argmax()]:,} has {quoted(cells[stray])} in {quoted(name)}"
        )
        raise ValueError(f"{where}, a column of numbers: correct it, or leave it empty")
    first_spelling: dict[str, str] = {}
    words = [
        first_spelling.setdefault(cell.casefold().removesuffix("."), cell[:LONGEST_NAME]) if count else None
        for cell, count in zip(cells, counts, strict=True)
    ]
    return pd.Series(np.array([*words, None])[codes], column.index, dtype="category")


def _meant_as_numbers(cells: list[str], counts: np.ndarray, strays: np.ndarray) -> bool:
    """Given how often each value occurs, and how often each that is not a number does."""
    if len(counts) <= FEW_VALUES:
        worded = sum(n for cell, n in zip(cells, strays, strict=True) if not any(map(str.isdigit, cell)))
        return bool((strays.sum() == 1 and counts.sum() > 2) or worded == strays.sum() <= 0.1 * counts.sum())
    return bool(np.count_nonzero(strays) <= 3 or strays.sum() <= 0.1 * counts.sum())


def _numbers_the_rows(column: pd.Series) -> bool:
    return (
        column.notna().all() and column.is_unique and (column.dtype == "category" or not (column % 1).any())
    )

"""Read a matrix as people paste it: from a spreadsheet, as CSV, or in NumPy's or MATLAB's notation.

Nothing is evaluated. Every error is a ValueError whose message can follow the matrix's name and a colon.
"""

import csv
import re
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from saddle_engine import Array

from .numbers import read_fraction
from .text import quoted

LONGEST_SIDE = 60
LONGEST_TEXT = 120_000
LARGEST_ENTRY = 1e6

Cells = list[list[str]]

PLAIN_CHARACTERS = str.maketrans(
    {"\ufeff": "", "−": "-", "–": "-", "\u202f": "\xa0", "\u2009": "\xa0", "…": "..."}
)
GROUPED = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\xa0\d{3})+(?!\d)")
"""Thousands parted by a no-break space, unless that parts entries, as it may on a web page."""
ASSIGNMENT = re.compile(r"[A-Za-z_]\w* *=\s*")
KEYWORD = r""",\s*(?:dtype=[\w.'"]+|shape=\([\d, ]*\))"""
CALL = re.compile(rf"(?:\w+\.)?(?:array|asarray|matrix|tensor)\(\s*(\[.*\])(?:{KEYWORD})*\s*\)", re.S)
NUMPY_SCALAR = re.compile(r"np\.(?:float|int)\d\d\(([^()]*)\)")
COMMON_FACTOR = re.compile(r"\s*(1\.0e[+-]\d\d) \*\n")
"""MATLAB prints one above a matrix of large or small entries."""
COLUMNS_HEADING = re.compile(r"^ *Columns? (\d+)(?: (?:through|and) (\d+))?:? *$", re.M)
"""MATLAB and Octave display a wide matrix in blocks."""
DECIMAL_COLUMN = re.compile(r"(?: *[+-]?\d+(?:,\d+(?:e[+-]?\d+)?)? *\n)+", re.I)
INNER_ROW = re.compile(r"\[([^\[\]]*)\]")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@lru_cache(32)
def read_matrix(text: str) -> Array:
    """A read-only m×n array."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"is longer than the limit of {LONGEST_TEXT:,} characters")
    text = text.translate(PLAIN_CHARACTERS)
    parted = text.replace("\xa0", " ")
    joined = GROUPED.sub(lambda number: number[0].replace("\xa0", ""), text).replace("\xa0", " ")
    if joined == parted or "\t" in text or any("\xa00" in number for number in GROUPED.findall(text)):
        matrix = _matrix(joined)
    else:
        advice = "as its no-break spaces may part thousands: remove them, or put plain spaces between entries"
        matrix = _either(partial(_matrix, joined), partial(_matrix, parted), advice)
    matrix.flags.writeable = False
    return matrix


def _matrix(text: str) -> Array:
    lines = text.splitlines()
    body = "\n".join(line for line in lines if line.strip() and line.lstrip()[0] not in "#%")
    if named := ASSIGNMENT.match(body.lstrip()):
        body = body.lstrip()[named.end() :]
    factor = 1.0
    if common := COMMON_FACTOR.match(body):
        factor, body = float(common[1]), body[common.end() :]
    matrix = _bracketed(body) if "[" in body or "]" in body else _bare(body)
    if not float(np.abs(matrix).max()) * factor <= LARGEST_ENTRY:
        raise ValueError(f"has an entry larger than the limit of {LARGEST_ENTRY:,.0f}")
    return matrix * factor


def _either(first: Callable[[], Array], second: Callable[[], Array], advice: str) -> Array:
    """Of two ways to read a text, the one that works."""
    readings, errors = [], []
    for read in (first, second):
        try:
            readings.append(read())
        except ValueError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    if not np.array_equal(readings[0], readings[-1]):
        shapes = " or ".join("{}×{}".format(*each.shape) for each in readings)
        raise ValueError(f"could be {shapes}, {advice}")
    return readings[0]


def _bracketed(text: str) -> Array:
    text = NUMPY_SCALAR.sub(r"\1", re.sub(r"(?<!\d)[#%].*", "", text))
    text = text.strip().removesuffix(";").rstrip()
    if call := CALL.fullmatch(text):
        text = call[1].replace("\n", " ")  # NumPy wraps long rows
    if text.count("[") != text.count("]"):
        raise ValueError("has a bracket without a partner")
    if not (text.startswith("[") and text.endswith("]")):
        outside = text[: text.index("[")] or text[text.rindex("]") + 1 :]
        raise ValueError(f"{quoted(outside)} stands outside the brackets, and nothing is evaluated here")
    inner = text[1:-1]
    if "[" not in inner:
        return _numbers(_matlab_rows(inner))
    if "..." in inner:
        raise ValueError("NumPy has left entries out (“...”), so paste the output of tolist() instead")
    if between := re.sub(r"[\s,;]", "", INNER_ROW.sub("", inner)):
        raise ValueError(f"has {quoted(between)} between its rows, where a matrix has only separators")
    return _numbers([_cells(row) for row in INNER_ROW.findall(inner)])


def _bare(text: str) -> Array:
    lines = text.split("\n")
    if COLUMNS_HEADING.match(text):
        return _numbers(_side_by_side(text))
    if "," in text and DECIMAL_COLUMN.fullmatch(text + "\n"):
        raise ValueError(
            "could be two columns, or one with decimal commas: "
            "put a space after each comma, or write decimals with a point"
        )
    if any(";" in line.strip().rstrip(";") for line in lines):
        return _numbers(_delimited(lines, ";")) if lines[1:] else _one_line(text)
    if ";" in text or "..." in text:
        return _numbers(_matlab_rows(text))
    if "\t" in text and not re.search(r",\t|\d +[-+.\d]", text):
        return _numbers(_delimited(lines, "\t"), maybe_thousands=True)
    if "," in text and not re.search(r"[\d.] +[-+.\d]", text):
        return _numbers(_delimited(lines, ","), maybe_thousands=True)
    return _numbers([line.split() for line in lines], maybe_thousands=True)


def _one_line(text: str) -> Array:
    """Its semicolons may end MATLAB's rows, or the cells of a CSV file with decimal commas."""
    advice = "so write it in brackets, as in [1.5 2; 3 4]"
    return _either(lambda: _numbers(_matlab_rows(text)), lambda: _numbers(_delimited([text], ";")), advice)


def _side_by_side(text: str) -> Cells:
    parts = COLUMNS_HEADING.split(text)
    rows: Cells = []
    for first, last, block in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        cells = [line.split() for line in block.strip().split("\n")]
        rows = rows or [[] for _ in cells]
        if int(first) != len(rows[0]) + 1:
            raise ValueError(f"has a block from column {first}, where column {len(rows[0]) + 1} is next")
        if len(cells) != len(rows) or {len(row) for row in cells} != {int(last or first) - int(first) + 1}:
            raise ValueError(f"has entries missing or to spare in the block from column {first}")
        rows = [row + more for row, more in zip(rows, cells, strict=True)]
    return rows


def _matlab_rows(text: str) -> Cells:
    joined = re.sub(r"\.\.\.(?:[ \t]*|[ A-Za-z]{1,80})\n", " ", text)
    return [_cells(row) for row in re.split(r"[;\n]", joined) if row.strip()]


def _cells(row: str) -> list[str]:
    """Parted by commas or spaces, as in code."""
    groups = [group.split() or [""] for group in row.strip().removesuffix(",").split(",")]
    if re.search(r"\d,\d", row) and any(group[1:] for group in groups):
        raise ValueError("its commas could part entries or mark decimals, so write decimals with a point")
    return [cell for group in groups for cell in group]


def _delimited(lines: list[str], delimiter: str) -> Cells:
    """Without the blank rows and outer columns that a spreadsheet's selection brings along."""
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    ]
    rows = [row for row in rows if any(row)]
    filled = [index for row in rows for index, cell in enumerate(row) if cell]
    first, last = min(filled, default=0), max(filled, default=0)
    return [row[first : last + 1] for row in rows]


def _numbers(rows: Cells, *, maybe_thousands: bool = False) -> Array:
    """A comma within a cell marks decimals, unless the notation leaves room for it to mark thousands."""
    width = max(map(len, rows), default=0)
    if not any(map(any, rows)):
        raise ValueError("has no numbers")
    if max(len(rows), width) > LONGEST_SIDE:
        raise ValueError(f"is {len(rows):,}×{width:,}, and the limit is {LONGEST_SIDE}×{LONGEST_SIDE}")
    values = [[_number(cell, i, j) for j, cell in enumerate(row, 1)] for i, row in enumerate(rows, 1)]
    for i, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"is ragged: row {i} has length {len(row)}, but row 1 has length {len(rows[0])}")
    if marked := [cell for row in rows for cell in row if "," in cell]:
        pointed = any("." in cell for row in rows for cell in row)
        if pointed or (maybe_thousands and all(map(MAYBE_THOUSANDS.fullmatch, marked))):
            raise ValueError(f"the comma in {quoted(marked[0])} could mark decimals or thousands")
    return np.array(values)


def _number(cell: str, row: int, column: int) -> float:
    if (number := read_fraction(cell, "," if "," in cell else ".")) is not None:
        return number
    problem = f"is {quoted(cell)}, which is not a number" if cell else "is empty"
    advice = " (leave out any headings)" if row == column == 1 else ""
    raise ValueError(f"row {row}, column {column} {problem}{advice}")

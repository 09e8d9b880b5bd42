"""Where the table is in a user's file, and how it is written. The first lines decide."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise, takewhile, zip_longest

from .cells import is_missing, is_number, quantity, tidy
from .text import quoted

SEPARATORS = "\t;,| "
"""In order of preference, since a comma may be a decimal mark and a space part of a name."""
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 300_000
LEAST_SAMPLE_LINES = 6
MOST_LINES_ABOVE = 20
MOST_CELLS = 5 * 10**6
LEAST_ROWS_COUNTED = 50
"""A column takes time to read however short it is."""
SHAPE = str.maketrans("23456789", "1" * 8)
"""Cells that differ only in these digits say the same of the decimal mark."""

Row = list[str]


class Ambiguous(ValueError):
    """Stating whether there is a header, or the decimal mark, may settle it."""


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    skipped: int
    """The lines above the first row of data."""
    names: list[str]
    """One for each column; empty where the header gives none."""
    header: bool


def find_layout(text: str, *, header: bool | None = None, decimal: str | None = None) -> Layout:
    lines = _sample(text.split("\n", SAMPLE_LINES)[:-1])
    separator = max(SEPARATORS, key=lambda each: _agreement(_rows(lines, each)))
    numbered = _rows(lines, separator)
    for line, row in numbered.items():
        if row[0] == "#":  # the header of np.savetxt
            numbered[line] = row[1:] if len(row) == _usual_width(numbered) + 1 else row
            break
    if not _agreement(numbered):
        raise ValueError("there is no table in the file: it needs a label column and at least one feature")
    width = _usual_width(numbered)
    require_room("the file", text.count("\n"), width)

    filled = Counter(sum(map(bool, row)) for row in numbered.values()).most_common(1)[0][0]
    used = max(len(_trimmed(row)) for row in numbered.values() if len(row) == width)
    following = dict(pairwise(numbered))

    def is_title(line: int) -> bool:
        below = numbered[following.get(line, line)]
        is_year = filled > 2 and sum(map(bool, numbered[line])) == 1 and not any(map(is_number, below))
        return is_year or _is_title(numbered[line], filled, used)

    above = list(takewhile(is_title, numbered))
    last_title = numbered[above[-1]] if above else []
    numbered = {line: row for line, row in numbered.items() if line not in above[:MOST_LINES_ABOVE]}
    rows = list(numbered.values())
    headings = _count_headings(rows)
    headings = headings if header is None else max(headings, 1) if header else 0
    if headings >= len(rows):
        raise ValueError("the file has a header but no rows of data")
    if header is None and not headings and sum(map(bool, last_title)) > 2:
        raise _mismatch(last_title, width)
    body = rows[headings:]
    names = _names(rows[:headings], body, width)
    skipped = list(numbered)[headings]
    decimal = decimal or _decimal_mark(body + _later_rows_with_marks(text, lines, separator), separator)
    return Layout(separator, decimal, skipped, names, bool(headings))


def require_room(what: str, rows: int, columns: int) -> None:
    if max(rows, LEAST_ROWS_COUNTED) * columns > MOST_CELLS:
        short = f", counting at least {LEAST_ROWS_COUNTED} rows" * int(rows < LEAST_ROWS_COUNTED)
        raise ValueError(f"{what} is {rows:,}×{columns:,}, and the limit is {MOST_CELLS:,} cells{short}")


def _sample(lines: Iterable[str]) -> list[str]:
    """The first lines: fewer if they are long."""
    sample, size = [], 0
    for line in islice(lines, SAMPLE_LINES):
        sample.append(line)
        size += min(len(line), SAMPLE_CHARACTERS // LEAST_SAMPLE_LINES)
        if size >= SAMPLE_CHARACTERS:
            break
    return sample


def _later_rows_with_marks(text: str, sample: list[str], separator: str) -> list[Row]:
    """The first lines may all hold whole numbers."""
    rest = io.StringIO(text[sum(map(len, sample)) + len(sample) :] if separator != "," else "")
    marked = _sample(filter(re.compile(r"\d[.,]\d").search, rest))
    return list(_rows(marked, separator).values())


def _trimmed(row: Row) -> Row:
    return row[: max(i for i, cell in enumerate(row) if cell) + 1]


def _rows(lines: list[str], separator: str) -> dict[int, Row]:
    """Those that are not empty, by the number of lines above each."""
    trimmed = (line.strip() if separator == " " else line for line in lines)
    reader, rows, line = csv.reader(trimmed, delimiter=separator, skipinitialspace=True), {}, 0
    try:
        for cells in reader:
            if any(row := [tidy(cell) for cell in cells]):
                rows[line] = row
            line = reader.line_num
    except csv.Error:
        return {}
    return rows


def _usual_width(rows: dict[int, Row]) -> int:
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _agreement(rows: dict[int, Row]) -> int:
    """How well a separator fits, coarsely, so that a title line or two cannot decide it."""
    width = _usual_width(rows)
    fitting = [len(row) == width for row in rows.values()]
    return 0 if width < 2 else 1 + (sum(fitting) >= 0.8 * (len(fitting) - fitting.index(True)))


def _is_title(row: Row, filled: int, width: int) -> bool:
    if re.match(r"# |sep=", row[0] + " ") and len(row) != width:
        return True
    # A spreadsheet pads a title to the table's width. A row of numbers with gaps is data.
    words = [cell for cell in row if not is_missing(cell)]
    sparse = sum(map(bool, row)) <= (filled / 2 if len(row) >= width else max(1, width - 2))
    return sparse and bool(words) and not is_number(words[0])


def _count_headings(rows: list[Row]) -> int:
    """The rows above the data: a header, and perhaps notes or units."""
    columns = [[cell for cell in column if not is_missing(cell)] for column in _columns(rows[1:])]
    numeric = [i for i, cells in enumerate(columns) if cells and sum(map(is_number, cells)) >= len(cells) / 2]

    def has_words_for_numbers(row: Row) -> bool:
        cells = [row[i] for i in numeric if i < len(row) and not is_missing(row[i])]
        return (len(row) < len(columns) - 1 and not is_number(row[0])) or (
            bool(cells) and sum(map(is_number, cells)) <= len(cells) / 3
        )

    count = len(list(takewhile(has_words_for_numbers, rows[:MOST_LINES_ABOVE])))
    return count or int(_reads_as_names(rows[0], columns))


def _reads_as_names(row: Row, columns: list[Row]) -> bool:
    """For a header over text, or one that numbers its columns, as in `2019,2020,label` or `,0,1,2`."""
    numbers = [cell for cell in row if is_number(cell)]
    if not all(map(str.isdecimal, numbers)) or len(set(numbers)) < len(numbers):
        return False
    if numbers == (row if row[0] else row[1:]):
        return len(row) > 2 and numbers == [str(i) for i in range(len(numbers))]
    words = [
        (cell.casefold(), [each.casefold() for each in cells])
        for cell, cells in zip(row, columns, strict=False)
        if not is_number(cell) and not is_missing(cell)
    ]
    repeating = [cells for _, cells in words if len(set(cells)) < len(cells) or all(map(is_number, cells))]
    return not columns or (bool(repeating) and not any(word in cells for word, cells in words))


def _names(headings: list[Row], body: list[Row], width: int) -> list[str]:
    def likeness(row: Row) -> tuple[int, int]:
        units = sum(bool(re.fullmatch(r"[(\[].*[)\]]", cell)) for cell in row)
        return len(set(row) - {""}) - units, -headings.index(row)

    names = max(headings, key=likeness, default=[])
    if len(names) == width - 1 and any(any(row[width - 1 :]) for row in body):
        if len({row[0] for row in body}) < len(body):
            raise _mismatch(names, width)
        names = ["", *names]  # as R writes it, with no heading over the row names
    return names + [""] * (width - len(names))


def _mismatch(names: Row, width: int) -> Ambiguous:
    return Ambiguous(
        f"the header names {len(names)} columns, but the rows have {width} cells: "
        "if it is only a title, say that there is no header; if the numbers contain commas, "
        "separate the columns with semicolons"
    )


def _decimal_mark(rows: list[Row], separator: str) -> str:
    votes: Counter[str] = Counter()
    doubtful = []
    read = cache(lambda shape: {mark: quantity(shape, mark) for mark in ".,"})
    for column in _columns(rows):
        readings = {cell: read(cell.translate(SHAPE)) for cell in column if not cell.isdecimal()}
        for mark, other in (".,", ",."):
            votes[mark] += sum(1 for found in readings.values() if found[mark] and not found[other])
        either = {cell: found["."] != found[","] for cell, found in readings.items() if all(found.values())}
        whole = any(map(str.isdecimal, column)) or not all(either.values())
        doubtful += [(cell, whole) for cell, differs in either.items() if differs]
    if votes.total() or not doubtful or separator == ",":
        return "," if votes[","] > votes["."] else "."
    # Where every number has the mark, the wrong reading only changes the column's unit.
    if mixed := next((cell for cell, beside_whole_numbers in doubtful if beside_whole_numbers), None):
        raise Ambiguous(
            f"the mark in {quoted(mixed)} could be for decimals or thousands: set the decimal mark"
        )
    return "," if "," in doubtful[0][0] else "."


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*rows, fillvalue=""))

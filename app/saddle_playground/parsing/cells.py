"""What one cell of a user's file means: nothing, a number, or text."""

import re
import unicodedata

from .numbers import LONGEST_NUMBER, read_number

MISSING = ("", "?", "NA", "N/A", "NaN", "null", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!")
_MISSING = {word.casefold() for word in MISSING}
_UNIT = re.compile(r"(-?)([$€£]?) ?(.*\d)( ?[%$€£]| [^\W\d][^\d ]{0,7}| ?°[CF]?)?")
_PLAIN = re.compile(r"-?[0-9]{1,20}([.,][0-9]{1,20})?")
_NEGATIVE = re.compile(r"\((.+)\)|(.*\d)-")


def tidy(cell: str) -> str:
    """On one line, in one spelling of each character, and with nothing that a terminal would act on."""
    cell = " ".join(unicodedata.normalize("NFKC", cell).replace("−", "-").split())
    return cell if cell.isprintable() else "".join(filter(str.isprintable, cell))


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def quantity(cell: str, decimal: str) -> tuple[float, str] | None:
    """A tidy cell's number and its unit, such as % or kg, if it has that form with this decimal mark."""
    if len(cell) > LONGEST_NUMBER:
        return None
    if accounted := _NEGATIVE.fullmatch(cell):
        cell = f"-{accounted[1] or accounted[2]}"
    parts = _UNIT.fullmatch(cell.removesuffix("."))
    if not parts or (number := read_number(parts[1] + parts[3], decimal)) is None:
        return None
    return number, (parts[2] + (parts[4] or "")).strip()


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or any(quantity(cell, mark) for mark in ".,")

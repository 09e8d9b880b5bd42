"""Numbers and names as the pages and exports print them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import saddle_engine as se

NONE = "–"
"""A table's cell with nothing to say."""
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits. NaN is how the engine says that no exact value exists."""
    if math.isnan(value):
        return se.Status.NOT_EXACT
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 5:
        return f"{value:.{max(0, digits - 1 - int(exponent))}f}".replace("-", "−")
    return f"{mantissa}×10{str(int(exponent)).translate(SUPERSCRIPTS)}".replace("-", "−")


def power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if -3 <= power <= 3 else f"10{str(power).translate(SUPERSCRIPTS)}"


def rate(rho: float) -> str:
    """To four decimals, or as many more as it takes not to round to 1."""
    if not rho < 1e4:
        return number(rho)
    gap = abs(1 - rho)
    return f"{rho:.{math.ceil(-math.log10(gap)) + 1 if 1e-12 < gap < 5e-5 else 4}f}"


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in (headings, *rows))
    return out.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"[\t\r]|\s*[-=+@]", cell) else cell

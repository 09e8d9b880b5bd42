"""Numbers and names as the pages and exports print them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Decimal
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
    looks_marginal = gap > 1e-12 and round(rho, 4) == 1
    return f"{rho:.{math.ceil(-math.log10(gap)) + 1 if looks_marginal else 4}f}"


def reachable(rho: float) -> str:
    """A target that this rate meets when it is typed back in, and that rounds to what `rate` prints."""
    shown = Decimal(rate(rho))
    last = Decimal(1).scaleb(int(shown.as_tuple().exponent))
    targets = (Decimal(repr(float(rho))).quantize(last.scaleb(-more), ROUND_CEILING) for more in range(12))
    return f"{next((each for each in targets if abs(each - shown) < last / 2), rho):f}"


def limit(edge: float, beyond: float) -> str:
    """An edge, to three digits or as many more as keep a value that is beyond it on its own side."""
    for digits in range(3, 18):
        shown = float(f"{edge:.{digits - 1}e}")
        if shown == edge or (shown - beyond) * (edge - beyond) > 0:
            break
    return number(edge, digits)


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in (headings, *rows))
    return out.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"[\t\r]|\s*[-=+@]", cell) else cell

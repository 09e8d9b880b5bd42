"""Tables for a terminal, including one that has no Greek letters."""

import codecs
import re
import sys
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from saddle_playground.framework.frame import Table  # which loads NumPy, and --help need not

SPELLED_OUT = {
    "ρ": "rho", "σ": "sigma ", "η": "eta", "θ": "theta", "μ": "mu", "φ": "phi", "λ": "lambda",
    "∞": "inf", "−": "-", "–": "-", "“": '"', "”": '"', "…": "...", "×": "x", "≤": "<=",
    "≥": ">=", "∇": "grad ",
}  # fmt: skip
SPELL_OUT = "saddle_playground.spell_out"
"""The name of an encoding error handler, for `errors=`."""


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(
        SPELLED_OUT.get(c) or c.encode("ascii", "backslashreplace").decode() for c in missing
    ), error.end


codecs.register_error(SPELL_OUT, _spell_out)


def as_text(table: "Table") -> str:
    rows = [[table.first_heading, *table.columns], *([style.label, *cells] for style, cells in table.rows)]
    rows = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, "", table.note]).rstrip()


def _printable(cell: str) -> str:
    """Spelled out before the columns are measured, so that they still line up."""
    cell = re.sub("×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: "e" + unicodedata.normalize("NFKC", power[1]), cell)
    encoding = sys.stdout.encoding or "utf-8"
    return cell.replace("−", "-").encode(encoding, SPELL_OUT).decode(encoding)

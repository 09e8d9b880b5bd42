"""Numbers as people write them: one grammar for boxes, links, matrices and CSV files."""

import re

LONGEST_NUMBER = 400
_GRAMMARS = {
    mark: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group} '’]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?",
        re.I | re.A,
    )
    for mark, group in (".,", ",.")
}


def read_number(text: str, decimal: str = ".") -> float | None:
    """With this decimal mark. The other mark, a space or an apostrophe may part the thousands."""
    if len(text) > LONGEST_NUMBER or not _GRAMMARS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^\deE+{decimal}-]", "", text).replace(",", "."))


def read_fraction(text: str, decimal: str = ".") -> float | None:
    """A number, or one over another."""
    top, slash, bottom = text.partition("/")
    number, divisor = read_number(top, decimal), read_number(bottom, decimal) if slash else 1.0
    return number / divisor if number is not None and divisor else None

"""Cut a formula, as people type it, into numbers, letters, functions and signs."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .operations import FUNCTIONS

GREEK = {
    name: unicodedata.lookup(f"greek small letter {name.replace('lambda', 'lamda')}")
    for name in re.findall(
        r"\w+", "alpha beta gamma delta epsilon eta theta kappa lambda mu nu pi rho sigma tau phi psi omega"
    )
}
CONSTANTS = {"e": math.e, "π": math.pi}
SPELLINGS = {name: name for name in FUNCTIONS} | {
    "ln": "log",
    **{f"arc{name[1:]}": name for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "sgn": "sign",
    "√": "sqrt",
}
SIGNS = {sign: sign for sign in "+-*/^|,()[]{}"} | {"**": "^", "÷": "/"}
SIGNS |= dict.fromkeys("−–—", "-") | dict.fromkeys("·⋅×∙∗", "*")
RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ˣʸⁿ", "0123456789+-()xyn", strict=True))

_WORDS = "|".join(sorted([*SPELLINGS, *GREEK], key=len, reverse=True))
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<word>(?ai:{_WORDS}))|(?P<letter>[A-Za-zΑ-Ωα-ω])|(?P<raised>[{''.join(RAISED)}]+)|\*\*|\S"
)
_HEADING = re.compile(r"\s*[A-Za-z]\s*(\(\s*x\s*,\s*y\s*\))?\s*=")
_CALL = re.compile(r"[A-Za-z]{3,}(?=\()")


class FormulaError(ValueError):
    """A mistake in a formula. `position` counts characters from 0, and is the length if one is missing."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message, position)
        self.message, self.position = message, position

    def __str__(self) -> str:
        return f"formula, at character {self.position + 1}: {self.message}"


class Token(NamedTuple):
    kind: str
    """"number", "letter", "function", "end", or the sign itself."""
    text: str
    position: int


def tokens(formula: str) -> list[Token]:
    """A heading such as `L(x, y) =` is skipped."""
    text = "".join(map(_plain, formula))
    heading = _HEADING.match(text)
    _refuse_unknown_functions(text)
    return [*_scan(text, heading.end() if heading else 0), Token("end", "", len(text))]


def _plain(character: str) -> str:
    """An italic 𝑥 pasted from a paper is x, and the micro sign is μ."""
    plain = unicodedata.normalize("NFKC", character)
    styled = unicodedata.category(character) in ("Ll", "Lu") and len(plain) == 1
    return plain if styled else character


def _scan(text: str, first: int = 0) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, first):
        found, at = match.group(), match.start()
        if match.lastgroup == "number":
            yield Token("number", found.replace("−", "-"), at)
        elif match.lastgroup == "word" and found.lower() in SPELLINGS:
            yield Token("function", SPELLINGS[found.lower()], at)
        elif match.lastgroup in ("word", "letter"):
            yield Token("letter", GREEK.get(found.lower(), found), at)
        elif match.lastgroup == "raised":
            lowered = "^(" + "".join(RAISED[each] for each in found) + ")"
            yield from (token._replace(position=at) for token in _scan(lowered))
        elif found in SIGNS:
            yield Token(SIGNS[found], found, at)
        else:
            raise FormulaError(f"'{found}' has no meaning in a formula", at)


def _refuse_unknown_functions(text: str) -> None:
    """Otherwise floor(x) would be a product of five parameters and x, and sinc(x) would be sin(c)·x."""
    for match in _CALL.finditer(text):
        parts = list(_scan(match.group()))
        plain_letters = [part.text for part in parts if part.kind == "letter" and part.text.isascii()]
        is_product = not plain_letters or plain_letters[-1] in "xy" or plain_letters[0] in "xy"
        if not (is_product or (parts[-1].kind == "function" and len(plain_letters) < 2)):
            raise FormulaError(
                f"{match.group()} is not a known function; for a product, put spaces between the letters",
                match.start(),
            )

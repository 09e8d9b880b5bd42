"""Fields for a typed function of x and y, and for the values of its other letters."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import saddle_engine as se
from saddle_playground.parsing.text import quoted

from .fields import Choice, Field, Number

Values = tuple[tuple[str, float], ...]
"""Each letter with its value."""
S = TypeVar("S", bound=Any)
LETTER = Number(label="Letter", limits=(-1e6, 1e6))
SHOWN_EITHER_SIDE = 14
"""Characters round a mistake."""

read = lru_cache(64)(se.Formula)


class Implied(Choice):
    """A link may leave it open, as "", for its formula or its payoffs to decide."""

    def parse(self, text: str) -> str:
        return text and super().parse(text)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": Choice.__name__}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Formula(Field):
    """The value is the text as typed. Its control shows it back typeset."""

    longest: int = se.Formula.MOST_CHARACTERS
    kept: bool = True
    optional: bool = False
    """It is empty until the lab first shows it."""

    def parse(self, text: str) -> str:
        text = re.sub(r"\s", " ", text).strip()
        if self.optional and not text:
            return ""
        try:
            read(text)
        except se.FormulaError as error:
            raise ValueError(error.message + _pointer(text, error.position)) from None
        return text

    def display(self, value: str, state: Any) -> dict[str, Any]:
        formula = read(value or "0")
        return {"text": value, "typeset": formula.typeset, "reading": formula.reading}


def _pointer(text: str, at: int) -> str:
    first, last = max(0, at - SHOWN_EITHER_SIDE), at + SHOWN_EITHER_SIDE
    around = f"{'…' * bool(first)}{text[first:at]}▶{text[at:last]}{'…' * (last < len(text))}"
    return f", at character {at + 1}: {around}" if text else ""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Letters(Field):
    """A slider for each letter of the state's `formula`, written as `a:2,g:0.3`."""

    label: str = "Letters"
    help: str = "A letter of the formula. Type a value to go past the slider."
    longest: int = 3000
    kept: bool = True

    def parse(self, text: str) -> Values:
        return tuple(dict(map(_letter, filter(str.strip, re.split(r"[,; ]+(?=\w+ *[:=])", text)))).items())

    def text(self, value: Values) -> str:
        return ",".join(f"{letter}:{LETTER.text(number)}" for letter, number in value)

    def display(self, value: Values, state: Any) -> dict[str, Any]:
        return {"text": self.text(value), "letters": [_slider(*each) for each in value]}


def _letter(part: str) -> tuple[str, float]:
    try:
        name, number = re.split("[:=]", part, maxsplit=1)
        (letter,) = read(name).parameters
    except ValueError:
        raise ValueError(f"{quoted(part)} is not a letter and its value, such as a:0.5") from None
    try:
        return letter, LETTER.parse(number) or 0.0
    except ValueError as error:
        raise ValueError(f"for {letter}, {error}") from None


def _slider(letter: str, value: float) -> dict[str, Any]:
    reach = 2 * 10 ** math.ceil(math.log10(max(abs(value) / 2, 1)))
    field = Number(label=letter, limits=LETTER.limits, slider=(-reach, reach))
    return field.describe() | field.display(value, None)


def with_its_letters(state: S) -> S:
    """For a lab's `settle`: a value for each letter of the formula, and for no other."""
    given, wanted = dict(state.letters), read(state.formula or "0").parameters
    return state.replace(letters=tuple((each, given.get(each, se.Formula.DEFAULT)) for each in wanted))

"""What a figure asks before it shows itself, and how an answer is marked."""

import math
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypedDict

from saddle_playground.framework.fields import Number
from saddle_playground.framework.formatting import SUPERSCRIPTS
from saddle_playground.framework.frame import Table
from saddle_playground.framework.lab import Lab
from saddle_playground.framework.state import State
from saddle_playground.parsing.text import quoted, simplified

from .blocks import Entry, Mistake, on_line

QUESTION_WORDS = ("question", "choice", "answer", "tolerance", "explanation")
ANY_NUMBER = Number(label="Answer", limits=(-1e300, 1e300))
PRINTED = r"(?<![\w.])−?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+|×10[⁻⁰¹²³⁴-⁹]+)?"
"""A number in a table's cell."""
SPELLED = str.maketrans({"ρ": "rho", "η": "eta", "θ": "theta", "σ": "sigma", "α": "alpha", "β": "beta"})


class Expected(TypedDict):
    value: float
    tolerance: float
    printed: str


@dataclass(frozen=True)
class Question:
    words: Entry
    choices: Sequence[Entry]
    answer: int | Expected
    """The right choice, or the right number."""
    explanation: Entry | None

    @property
    def within(self) -> str:
        return "" if isinstance(self.answer, int) else f"{self.answer['tolerance']:.2g}".replace("e-0", "e-")


def mark(typed: str, expected: Expected) -> dict[str, object]:
    """An `error` leaves the question open."""
    try:
        number = _number(typed)
    except ValueError as error:
        return {"error": f"Your answer {error}."}
    return {"right": abs(number - expected["value"]) <= expected["tolerance"] * (1 + 1e-9)}


def question_of(block: Sequence[Entry], lab: Lab[State, object], state: State) -> Question | None:
    given = {entry.name: entry for entry in block if entry.name in QUESTION_WORDS}
    if not given:
        return None
    for needed in ("question", "answer"):
        if needed not in given or not given[needed].text:
            first = next(iter(given.values()))
            raise Mistake(first.line, f"a figure with “{first.name}:” needs a line “{needed}: …” too")
    answer, choices = given["answer"], [entry for entry in block if entry.name == "choice"]
    right: int | Expected
    with on_line(answer.line, "answer"):
        if choices:
            right = _chosen(answer.text, choices)
        else:
            right = _expected(_printed(answer.text, lab, state), given.get("tolerance"))
    return Question(given["question"], choices, right, given.get("explanation"))


def _chosen(answer: str, choices: Sequence[Entry]) -> int:
    if len(choices) < 2:
        raise Mistake(choices[0].line, "a question needs two “choice:” lines or more, one for each choice")
    texts = [" ".join(text.casefold().split()).rstrip(".") for text in (answer, *(c.text for c in choices))]
    if texts[1:].count(texts[0]) != 1:
        raise ValueError(f"{quoted(answer)} must repeat exactly one of the choices")
    return texts[1:].index(texts[0])


def _printed(answer: str, lab: Lab[State, object], state: State) -> str:
    """The author's own number, or the one in the table at "row, column" or "row, column, symbol"."""
    if not re.search(r"[^\W\deE⁰¹²³⁴-⁹]", answer):
        return answer
    frames = (frame for frame in lab.frames(state.replace(hide=(), columns=True)) if frame.tables)
    tables = deque(frames, 1).pop().tables or ()
    rows = {style.label: (table, cells) for table in tables for style, cells in table.rows}
    label, rest = _leading(answer, {label: label for label in rows}, "the table's rows")
    table, cells = rows[label]
    heading, symbol = _leading(rest, _headings(table), "the table's columns")
    cell = cells[list(table.columns).index(heading)]
    named = {_plain(name): number for name, number in re.findall(rf"(\w+) = ({PRINTED})", cell)}
    numbers = (
        [named[_plain(symbol)]] if _plain(symbol) in named else [] if symbol else re.findall(PRINTED, cell)
    )
    if len(numbers) != 1:
        advice = ". Name its symbol after another comma" if len(named) > 1 else ""
        raise ValueError(f"that cell reads “{cell}”, which does not give one number{advice}")
    return numbers[0].replace(",", "")


def _headings(table: Table) -> dict[str, str]:
    return {heading: heading for heading in table.columns} | {short: h for h, short in table.key.items()}


def _leading(text: str, names: Mapping[str, str], among: str) -> tuple[str, str]:
    """What the text begins by naming, and the rest. A name may have commas of its own."""
    parts, known = text.split(","), {_plain(name): meant for name, meant in names.items()}
    for length in range(len(parts), 0, -1):
        if meant := known.get(_plain(",".join(parts[:length]))):
            return meant, ",".join(parts[length:]).strip()
    raise ValueError(
        f"{quoted(parts[0].strip())} is not one of {among}: {'; '.join(dict.fromkeys(names.values()))}"
    )


def _plain(name: str) -> str:
    return simplified(name.replace("+", "plus").translate(SPELLED))


def _expected(printed: str, tolerance: Entry | None) -> Expected:
    value = _number(printed)
    digits = _exponential(printed).replace(",", ".")
    last = 10.0 ** int(Decimal(digits).as_tuple().exponent) if re.fullmatch(r"-?[\d.]+(e\S+)?", digits) else 0
    if not tolerance:
        # Its last digit may be left off, if that costs less than 2%.
        within = max(last / 2, min(10 * last or math.inf, 0.02 * abs(value)))
        return {"value": value, "tolerance": float(f"{within:.1g}"), "printed": printed}
    with on_line(tolerance.line, "tolerance"):
        within = _number(tolerance.text.removesuffix("%"))
        within *= abs(value) / 100 if tolerance.text.endswith("%") else 1
        if within < last / 2:
            raise ValueError(f"must be at least {last / 2:g}, as the answer is known as {printed}")
    return {"value": value, "tolerance": within, "printed": printed}


def _exponential(text: str) -> str:
    raised = str.maketrans({high: low for low, high in SUPERSCRIPTS.items()})
    return re.sub(r"\s*[×x*]\s*10\^?", "e", text.strip()).translate(raised).replace("−", "-")


def _number(text: str) -> float:
    return ANY_NUMBER.parse(_exponential(text[: ANY_NUMBER.longest])) or 0.0

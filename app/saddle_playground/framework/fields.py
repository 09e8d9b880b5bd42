"""The kinds of value that a state holds. Each reads what people type, and describes its own control."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from saddle_playground.parsing.numbers import read_fraction
from saddle_playground.parsing.text import quoted, simplified

LOST = "the file is not here, so upload it again"


class Partly(ValueError):
    """A text with a mistake in it, whose good parts still give a value."""

    def __init__(self, message: str, value: Any) -> None:
        super().__init__(message)
        self.value = value


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Field(ABC):
    label: str
    symbol: str = ""
    help: str = ""
    longest: int = 1000
    """Characters. A longer text is refused unread."""
    kept: bool = False
    """Presets leave it alone: it is a way of looking, or the user's own material."""
    shown: Callable[[Any], bool] = lambda state: True
    idle: Callable[[Any], bool] = lambda state: False
    """Dimmed, because something else decides its value for now."""

    @abstractmethod
    def parse(self, text: str) -> Any:
        """The value, or a ValueError whose message can stand after the field's name and a colon."""

    def text(self, value: Any) -> str:
        """What `parse` reads back exactly."""
        return str(value)

    def in_link(self, text: str) -> str:
        """A text of the same meaning, for a link."""
        return text

    def describe(self) -> dict[str, Any]:
        """What the browser needs to build the control."""
        return {"kind": type(self).__name__, "label": self.label, "symbol": self.symbol, "help": self.help}

    def display(self, value: Any, state: Any) -> dict[str, Any]:
        """What the control shows now."""
        return {"text": self.text(value)}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Number(Field):
    """A slider with a box to type in. Typing may go past the slider, as far as the limits."""

    limits: tuple[float, float]
    slider: tuple[float, float] | None = None
    log: bool = False
    whole: bool = False
    blank: str = ""
    """If given, the value may be left empty (None), and this says what that means."""

    def parse(self, text: str) -> float | None:
        typed = " ".join(text.split()).lower().replace("−", "-")
        if self.blank and not typed:
            return None
        readings = self._readings(typed)
        if not readings:
            raise ValueError(f"{quoted(text)} is not a number" if typed else "needs a number")
        low, high = self.limits
        allowed = sorted(value for value in readings if low <= value <= high)
        if not allowed:
            raise ValueError(f"must be from {self.text(low)} to {self.text(high)}".replace("e-0", "e-"))
        if len(allowed) > 1:
            raise ValueError(f"{quoted(text)} could mean {' or '.join(map(self.text, allowed))}")
        if self.whole and not allowed[0].is_integer():
            raise ValueError("must be a whole number")
        return int(allowed[0]) if self.whole else allowed[0] + 0.0

    def _readings(self, typed: str) -> set[float]:
        # A link turns the plus of 1e+2 into a space.
        typed = re.sub(r"(?<=[-+e/]) | (?=/)", "", typed)
        found = [number for mark in ".," if (number := read_fraction(typed, mark)) is not None]
        if self.whole and found:
            return {max(found, key=abs)}  # 1.000 and 1,000 steps are both a thousand
        return set(found[:1] if "." in typed else found)

    def text(self, value: float | None) -> str:
        return "" if value is None else repr(float(value)).removesuffix(".0")

    def describe(self) -> dict[str, Any]:
        described = super().describe() | {"log": self.log, "whole": self.whole, "blank": self.blank}
        if self.slider:
            low, high = map(self._position, self.slider)
            step = 1 if self.whole else 10 ** math.floor(math.log10((high - low) / 100))
            described["slider"] = {"min": low, "max": high, "step": "any" if self.log else step}
        return described

    def display(self, value: float | None, state: Any) -> dict[str, Any]:
        if value is None:
            return {"text": ""}
        return {"text": str(value) if self.whole else f"{value:.6g}", "position": self._position(value)}

    def _position(self, value: float) -> float:
        return math.log10(max(value, 1e-300)) if self.log else value


class Flag(Field):
    def parse(self, text: str) -> bool:
        word = simplified(text)
        if word not in {"", "1", "true", "yes", "on", "0", "false", "no", "off"}:
            raise ValueError(f"{quoted(text)} is neither 1 nor 0")
        return word in {"", "1", "true", "yes", "on"}

    def text(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choice(Field):
    options: Mapping[str, str]
    """Each value with its label. Either may be typed."""

    def parse(self, text: str) -> Any:
        wanted = simplified(text)
        for value, label in self.options.items():
            if wanted in (simplified(value), simplified(label)):
                return value
        raise ValueError(f"{quoted(text)} is not one of {', '.join(filter(None, self.options))}")

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"options": list(self.options.items())}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choices(Choice):
    """Tick boxes. The value is a tuple, in the options' order."""

    at_least_one: bool = True

    def parse(self, text: str) -> tuple[str, ...]:
        chosen, mistakes = set(), []
        for part in filter(str.strip, re.split("[,;]", text)):
            known = any(simplified(part) in map(simplified, option) for option in self.options.items())
            for word in [part] if known else part.split():
                try:
                    chosen.add(super().parse(word))
                except ValueError as error:
                    mistakes.append(str(error))
        value = tuple(option for option in self.options if option in chosen)
        if mistakes:
            raise Partly(mistakes[0], value) if value else ValueError(mistakes[0])
        if self.at_least_one and not value:
            raise ValueError("choose at least one")
        return value

    def text(self, value: tuple[str, ...]) -> str:
        return ",".join(value)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Text(Field):
    """Several lines, pasted or loaded from a file."""

    placeholder: str = ""

    def parse(self, text: str) -> str:
        return text

    @property
    def largest(self) -> int:
        """Bytes of a file."""
        return 4 * self.longest

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": "Text", "placeholder": self.placeholder, "largest": self.largest}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Pick(Field):
    """A choice whose options depend on the state, such as a file's columns. The lab's `settle` checks it."""

    options: Callable[[Any], Mapping[str, str]]

    def parse(self, text: str) -> str:
        return text

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"kind": "Pick"}

    def display(self, value: str, state: Any) -> dict[str, Any]:
        return {"text": value, "options": list(self.options(state).items())}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Unticked(Field):
    """Tick boxes whose options depend on the state. The value is a tuple of those that are not ticked."""

    options: Callable[[Any], Mapping[str, str]]

    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(filter(None, text.split("\n")))

    def text(self, value: tuple[str, ...]) -> str:
        return "\n".join(value)

    def display(self, value: tuple[str, ...], state: Any) -> dict[str, Any]:
        return {"text": self.text(value), "options": list(self.options(state).items())}


class Zoom(Field):
    """A plane's view: empty for the usual one, the name of what to fit, or a centre and a half-width."""

    def parse(self, text: str) -> str | tuple[float, ...]:
        if (word := simplified(text)) in ("", "paths", "floor"):
            return word
        numbers = [read_fraction(part.strip().replace(" ", "+")) for part in text.split(",")]
        x, y, reach = (
            math.nan if each is None else each for each in (numbers if len(numbers) == 3 else [None] * 3)
        )
        if not (abs(x) + abs(y) <= 1e15 and reach > 0):
            raise ValueError(f"{quoted(text)} is not paths, floor, or three numbers such as 0,0,1.5")
        # Plots are drawn in float32.
        return x, y, min(max(reach, 1e-12, 1e-4 * (abs(x) + abs(y))), 1e15)

    def text(self, value: str | tuple[float, ...]) -> str:
        return value if isinstance(value, str) else ",".join(f"{each:.7g}" for each in value)


@dataclass(frozen=True)
class File:
    name: str
    digest: str
    content: bytes = field(compare=False, repr=False)
    token: str = field(default="", compare=False)
    """What the browser that holds it calls it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Upload(Field):
    """A `File`, or None. It stays with the browser that uploaded it, and never goes in a link."""

    largest: int
    accept: str = ""
    options: tuple[str, ...] = ()
    """The fields that say how to read it. A new file starts from their defaults."""

    def parse(self, text: str) -> None:
        if text:
            raise ValueError(LOST)

    def text(self, value: File | None) -> str:
        return value.token if value else ""

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"accept": self.accept, "largest": self.largest}

    def display(self, value: File | None, state: Any) -> dict[str, Any]:
        return {"text": value.name if value else ""}

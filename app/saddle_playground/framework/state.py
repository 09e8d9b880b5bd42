"""A lab's validated state: a frozen dataclass whose fields are each declared once."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

from .fields import Choice, Field, File, Flag, Number, Partly, Upload

THEMES = {"light": "Light", "dark": "Dark", "projector": "Projector"}
LONGEST_REMEMBERED = 100
Files = Callable[[str], File | None]
"""Finds a file by its token."""


class Refusal(ValueError):
    """Raised by a lab's `settle`. The message stands beside the named field, and the last state stays."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class Unclear(Refusal):
    """Of a file that one of its `Upload.options` may still make readable. It waits for that."""


def declare(default: Any, field: Field) -> Any:
    return dataclasses.field(default=default, metadata={Field: field})


@dataclass(frozen=True, kw_only=True)
class State:
    """What every lab's state has. `Lab` declares `preset`, `hide` and `focus`, as it knows their options."""

    preset: str = ""
    hide: tuple[str, ...] = ()
    focus: str = ""
    columns: bool = declare(
        False, Flag(label="All columns", kept=True, help="Shows the table's other columns.")
    )
    theme: str = declare(
        "auto",
        Choice(label="Theme", options={"auto": "Automatic"} | THEMES, kept=True, help="Colours and sizes."),
    )
    embed: bool = declare(False, Flag(label="Embed", kept=True, help="Drops the page's header."))
    paused: bool = declare(False, Flag(label="Paused", kept=True, help="A link opens paused."))
    at_step: int = declare(
        0, Number(label="At step", limits=(0, 10**6), whole=True, kept=True, help="Where.")
    )
    sweep: bool = declare(
        False, Flag(label="Sweep", kept=True, help="A link opens with its preset's sweep on.")
    )

    @classmethod
    def fields(cls) -> dict[str, Field]:
        kind: Any = cls
        return _fields(kind)

    @classmethod
    def extended(cls, declarations: Mapping[str, Any]) -> type[Self]:
        """A subclass with more fields, or other declarations of the same ones."""
        added = [(name, Any, declared) for name, declared in declarations.items()]
        return dataclasses.make_dataclass(cls.__name__, added, bases=(cls,), frozen=True, kw_only=True)

    @classmethod
    def dimmed(cls, names: Iterable[str], when: Callable[[Self, str], bool]) -> type[Self]:
        """A subclass in which these fields are also idle when something else decides them."""

        def declared(name: str) -> Any:
            field = cls.fields()[name]
            idle = dataclasses.replace(field, idle=lambda state: field.idle(state) or when(state, name))
            return declare(getattr(cls, name), idle)

        return cls.extended({name: declared(name) for name in names})

    def replace(self, **values: Any) -> Self:
        return dataclasses.replace(self, **values)

    def texts(self) -> dict[str, str]:
        return {name: field.text(getattr(self, name)) for name, field in self.fields().items()}

    @classmethod
    def parse(
        cls, texts: Mapping[str, str], files: Files = lambda token: None
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The values of the good texts, and a message for each bad one. Unknown names are ignored."""
        values, errors = {}, {}
        for name, field in cls.fields().items():
            if name not in texts:
                continue
            try:
                if len(texts[name]) > field.longest:
                    raise ValueError(f"is longer than the limit of {field.longest:,} characters")
                uploaded = isinstance(field, Upload) and texts[name] and files(texts[name])
                values[name] = uploaded or _parsed(field, texts[name])
            except ValueError as error:
                errors[name] = str(error)
                if isinstance(error, Partly):
                    values[name] = error.value
        return values, errors


def _parsed(field: Field, text: str) -> Any:
    """Every move sends all the values again, and nearly all are short and unchanged."""
    return _remembered(field, text) if len(text) <= LONGEST_REMEMBERED else field.parse(text)


@lru_cache(1024)
def _remembered(field: Field, text: str) -> Any:
    return field.parse(text)


@cache
def _fields(kind: Any) -> dict[str, Field]:
    declared = {
        each.name: each.metadata[Field] for each in dataclasses.fields(kind) if Field in each.metadata
    }
    page_wide = [each.name for each in dataclasses.fields(State)]
    return dict(sorted(declared.items(), key=lambda item: item[0] in page_wide))

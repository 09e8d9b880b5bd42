"""What a page and Python say to each other. The browser owns all that the user has set, as text."""

from typing import Literal, Required, TypedDict

from saddle_playground.framework.links import read_query
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.lessons.questions import Expected
from saddle_playground.parsing.text import simplified

Texts = dict[str, str]
Change = Literal["link", "restore", "reset", "open", "preset", "edit", "point", "action", "load"]
Aside = Literal["hover", "share", "about", "mark", "part", "stop"]
ASIDES: tuple[Aside, ...] = ("hover", "share", "about", "mark", "part", "stop")
"""Verbs that leave the state alone."""


class Load(TypedDict):
    """A file for a field. Its bytes follow in parts, once Python says that it `needs` them."""

    field: str
    file: str
    """The browser's own token for it."""
    size: int
    options: Texts


class Part(TypedDict):
    file: str
    name: str
    first: bool
    last: bool
    content: str | None
    """In base 64, or None if the browser no longer has the file."""


class Request(TypedDict, total=False):
    id: Required[int]
    verb: Required[Change | Aside]

    # Where the page stands.
    lab: str
    values: Texts
    showing: list[str]
    """The lab and the theme whose figures it has."""
    dark: bool
    """Whether the automatic theme is the dark one there."""
    labs: dict[str, Texts]
    """Every lab as it was left."""
    shared: Texts
    """The game that the user last set, in any lab."""
    decided: Texts
    """What the dimmed controls show."""
    waiting: Load | None
    """A refused file, to which a change of its options applies."""

    # What the verb asks for.
    query: str
    to: str
    preset: str
    sweeping: bool
    edits: Texts
    action: str
    plot: str
    x: float
    y: float
    load: Load
    part: Part
    address: str
    typed: str
    expected: Expected


def destination(request: Request) -> str:
    """The lab that a request asks for, which need not exist."""
    if request["verb"] == "link":
        return linked_lab(request["query"])
    return request.get("to") or request.get("lab") or Catalogue.home


def linked_lab(query: str) -> str:
    return simplified(read_query(query)[0].get("lab", "")) or Catalogue.home

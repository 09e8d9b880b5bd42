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
    follows: bool
    """It carries on a drag whose last move is not answered yet, so the page will stand where that leads."""
    swept: bool
    """A sweep made it, and no hand is waiting."""

    # What the host adds.
    expected_cost: float
    """The seconds that the page's last first frame took."""
    announce: bool
    """Reply with the state alone, before its first frame."""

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


def ends_work(request: Request) -> bool:
    """Whether it makes the work on earlier requests pointless."""
    return request["verb"] not in ASIDES or request["verb"] == "stop"


def linked_lab(query: str) -> str:
    return simplified(read_query(query)[0].get("lab", "")) or Catalogue.home

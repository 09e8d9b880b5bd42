"""A lesson's words as HTML, with their images inside and their links resolved."""

import base64
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from saddle_playground.framework.prose import MATHS, markdown, typeset
from saddle_playground.parsing.text import quoted

from .blocks import Entry, Mistake, on_line

LARGEST_IMAGE = 20_000_000
IMAGES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "svg": "svg+xml", "gif": "gif", "webp": "webp"}
Setter = Callable[[str, int], tuple[int, str]]
"""Given a link's query and its line: the figure that it sets, and that figure's whole new query."""


@dataclass(frozen=True)
class Addresses:
    """Where a host keeps its pages, as a lesson sees them."""

    playground: str
    lesson: Callable[[str], str]


class Words:
    """It goes on after a mistake, so that the author hears of them all at once."""

    def __init__(self, folder: Path, addresses: Addresses, lessons: Sequence[str]) -> None:
        self.folder, self.addresses, self.lessons = folder, addresses, lessons
        self.parser = (
            markdown().use(front_matter_plugin).use(footnote_plugin).use(anchors_plugin, max_level=6)
        )
        self.environment: dict[str, Any] = {}
        self.mistakes: list[Mistake] = []
        self.images: list[Path] = []

    @contextmanager
    def noting(self, line: int) -> Iterator[None]:
        try:
            with on_line(line):
                yield
        except Mistake as mistake:
            self.mistakes.append(mistake)

    def parse(self, text: str) -> list[Token]:
        return self.parser.parse(text, self.environment)

    def inline(self, entry: Entry, setter: Setter) -> Markup:
        return self.html(self.parser.parseInline(entry.text), setter, entry.line)

    def html(self, tokens: Sequence[Token], setter: Setter, first_line: int = 1) -> Markup:
        line = first_line
        for block in tokens:
            line = first_line + block.map[0] if block.map else line
            if block.children and (found := re.search(r"\\\(.*\\\)", re.sub(r"`.*?`", "", block.content))):
                below = block.content.partition(found[0])[0].count("\n")
                self.mistakes.append(Mistake(line + below, "maths goes between dollar signs, not in \\( \\)"))
            for token in block.children or [block]:
                with self.noting(line):
                    self._resolve(token, setter, line)
                line += token.type.endswith("break") or token.content.count("\n")
        if self.mistakes:
            return Markup()
        return Markup(self.parser.renderer.render(tokens, self.parser.options, self.environment))

    def _resolve(self, token: Token, setter: Setter, line: int) -> None:
        if token.type in MATHS:
            typeset(token)
        elif token.type == "text" and re.search(r"\]\((\?|[^)]*\.\w+\))", token.content):
            raise ValueError(
                "an address with a space in it goes in angle brackets, as in [words](<an address>)"
            )
        elif token.type == "image":
            token.attrSet("src", self._image(str(token.attrs["src"])))
        elif token.type == "link_open":
            address = urlsplit(href := str(token.attrs["href"]))
            if href.startswith("?"):
                # Only Share writes a space as a plus. An author's belongs to a formula.
                figure, query = setter(href if href.startswith("?v=") else href.replace("+", "%2B"), line)
                whole = f"{self.addresses.playground}?{query}"
                token.attrs |= {"href": whole, "data-sets": figure, "data-query": query}
            elif not address.netloc and (path := Path(unquote(address.path))).suffix.lower() == ".md":
                if path.stem not in self.lessons:
                    raise ValueError(f"the link to {path.name} needs that lesson too: add --lesson {path}")
                token.attrSet("href", f"{self.addresses.lesson(path.stem)}#{address.fragment}".rstrip("#"))

    def _image(self, source: str) -> str:
        """The author's own go inside the page, which so stays one file."""
        if urlsplit(source).scheme in ("http", "https", "data"):
            return source
        name = unquote(source).replace("\\", "/")
        path = self.folder / name
        if not (kind := IMAGES.get(path.suffix.lower().removeprefix("."))):
            raise ValueError(f"the image {quoted(path.name)} is not one of {', '.join(IMAGES)}")
        if not path.is_file():
            raise ValueError(f"there is no image at {path}")
        if path.stat().st_size > LARGEST_IMAGE:
            raise ValueError(f"the image {path} is larger than the limit of {LARGEST_IMAGE / 1e6:g} MB")
        self.images.append(path)
        return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

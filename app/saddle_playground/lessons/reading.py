"""One Markdown file as the body of a page: its sections, and the figures in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Block
from markupsafe import Markup

from saddle_playground.framework.prose import MATHS, typeset
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.parsing.decoding import as_text

from .blocks import Mistake, entries
from .figures import Figure, figure_of
from .words import Words

LARGEST_LESSON = 1_000_000
MOST_FIGURES = 100
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)


@dataclass(frozen=True)
class Lesson:
    title: str
    html: Markup
    queries: Sequence[str] = ()
    """Each figure's link."""


def lesson_text(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"there is no lesson at {path}")
    if path.stat().st_size > LARGEST_LESSON:
        raise ValueError(f"{path} is larger than the limit of {LARGEST_LESSON / 1e6:g} MB")
    try:
        text = as_text(path.read_bytes())
    except ValueError:
        raise ValueError(f"{path} is not text: save it as Markdown, in UTF-8") from None
    if not text.strip():
        raise ValueError(f"{path} is empty")
    return text


def opening(tokens: Sequence[Token], name: str) -> tuple[str, str]:
    """The first heading, or else the file's name, and the first paragraph, as plain text."""

    def first(kind: str) -> str:
        after = (tokens[place + 1] for place, token in enumerate(tokens) if token.type == kind)
        inline = next(after, Token("inline", "", 0)).children or ()
        return "".join(map(_plain, inline))

    return first("heading_open") or name, first("paragraph_open")


def _plain(token: Token) -> str:
    if token.type in MATHS:
        return "".join(typeset(token).itertext())
    return " " if token.type == "softbreak" else token.content


def read_lesson(path: Path, catalogue: Catalogue, words: Words) -> Lesson:
    """The error lists every mistake with its line."""
    tokens = words.parse(lesson_text(path))
    fences = [token for token in tokens if _is_figure(token)]
    if len(fences) > MOST_FIGURES:
        raise ValueError(f"{path} has more than the limit of {MOST_FIGURES} figures")
    figures: dict[int, Figure] = {}
    for index, fence in enumerate(fences):
        fence.meta["figure"], line = index, 1 + (fence.map or [0])[0]
        with words.noting(line):
            if fence.level:
                raise ValueError("a figure must stand on its own, outside any list or quotation")
            figures[index] = figure_of(entries(fence.content, line + 1), catalogue)

    def set_figure(index: int | None, query: str, line: int) -> tuple[int, str]:
        if numbered := re.search(r"(?<=[?&])figure=([^&]*)&?", query):
            query = query.replace(numbered[0], "")
            index = {str(each + 1): each for each in range(len(fences))}.get(numbered[1])
        if index is None:
            cause = f"there is no figure {numbered[1]}" if numbered else "its section has none: add figure=N"
            raise Mistake(line, f"a link that starts with ? sets a figure, and {cause}")
        return index, figures[index].set_by(query, line) if index in figures else ""

    def shown(section: Sequence[Block], place: int) -> Markup:
        setter, index = partial(set_figure, _nearest_figure(section, place)), _figure_in(section[place])
        if index is None or index not in figures:
            return words.html(section[place].to_tokens(), setter)
        inline = partial(words.inline, setter=setter)
        template = TEMPLATES.get_template("figure.html")
        return Markup(
            template.render(figure=figures[index], number=index + 1, inline=inline, addresses=words.addresses)
        )

    sections = [
        [(_figure_in(block) is not None, shown(section, place)) for place, block in enumerate(section)]
        for section in _sections(Block(tokens).children)
    ]
    if words.mistakes:
        mistakes = sorted({(mistake.line, str(mistake)) for mistake in words.mistakes})
        raise ValueError("\n".join(f"{path}, line {line}: {message}" for line, message in mistakes))
    html = TEMPLATES.get_template("lesson.html").render(sections=sections, addresses=words.addresses)
    return Lesson(opening(tokens, path.stem)[0], Markup(html), [figure.query for figure in figures.values()])


def _is_figure(token: Token) -> bool:
    return token.type == "fence" and token.info.strip(" {}.").casefold() == "figure"


def _figure_in(block: Block) -> int | None:
    return block.token.meta.get("figure") if block.token else None


def _sections(blocks: Sequence[Block]) -> list[list[Block]]:
    """Each # or ## heading begins one."""
    sections: list[list[Block]] = []
    for block in blocks:
        if block.type == "front_matter":
            continue
        if not sections or (block.type == "heading" and block.tag in ("h1", "h2")):
            sections.append([])
        sections[-1].append(block)
    return sections


def _nearest_figure(section: Sequence[Block], place: int) -> int | None:
    """Of two that are as near, the one above, which the reader has seen."""
    outwards = sorted(range(len(section)), key=lambda other: abs(other - place))
    return next((index for other in outwards if (index := _figure_in(section[other])) is not None), None)

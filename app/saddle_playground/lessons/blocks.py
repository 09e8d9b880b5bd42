"""The lines of a figure's block, and mistakes that know their line."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from saddle_playground.parsing.text import quoted

PASTED = re.compile(r'(?:link:\s*)?(?:<iframe src="|<)?(?:https?://[^?\s]*|\S*?)\?([^">]*).*', re.I)
"""A link from Share, or its embed snippet."""
NAMED = re.compile(r"([A-Za-z][\w -]*?)\s*[:=](.*)")


class Mistake(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Entry(NamedTuple):
    name: str
    text: str
    line: int


@contextmanager
def on_line(line: int, subject: str = "") -> Iterator[None]:
    try:
        yield
    except Mistake:
        raise
    except ValueError as error:
        raise Mistake(line, f"{subject}: {error}" if subject else str(error)) from None


def entries(block: str, first_line: int) -> list[Entry]:
    """Each `name: value`. An indented line goes on with the value above, and a pasted link is a `link`."""
    found: list[Entry] = []
    margin = 0
    for line, raw in enumerate(block.split("\n"), first_line):
        text, indent = raw.strip(), len(raw) - len(raw.lstrip())
        if not text or text.startswith("#"):
            continue
        if found and indent > margin:
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{text}".lstrip())
            continue
        margin = indent
        named = NAMED.fullmatch(text)
        name = re.sub("[ -]", "_", named[1].lower()) if named else "link"
        if name in ("link", "http", "https") and (pasted := PASTED.fullmatch(text)):
            found.append(Entry("link", html.unescape(pasted[1]) if "&amp;" in text else pasted[1], line))
        elif named and name not in ("link", "http", "https"):
            found.append(Entry(name, _unquoted(named[2].strip()), line))
        else:
            raise Mistake(line, f"{quoted(text)} is neither “name: value” nor a link from Share")
    return found


def _unquoted(text: str) -> str:
    """Those who know YAML put quotes round a value."""
    return re.sub(r'^"([^"]*)"$', r"\1", text)

"""Markdown with maths, as HTML. Whatever looks like HTML in it stays text."""

import html
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from saddle_playground.parsing.text import quoted

MATHS = ("math_inline", "math_inline_double", "math_block")
"""The types of its tokens."""


def markdown() -> MarkdownIt:
    # Pandoc's rule for dollars, under which "$5 or $10" is money.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    for kind in MATHS:
        parser.add_render_rule(kind, _render_maths)
    return parser


def typeset(token: Token) -> str:
    latex, display = token.content.strip(), "inline" if token.type == "math_inline" else "block"
    try:
        tree = convert_to_element(latex, display=display)
    except Exception:  # its errors have no common base, and no words
        raise ValueError(f"the maths {quoted(latex)} is not complete LaTeX") from None
    for element in tree.iter():
        # Its own serialiser undoes all escaping, so `\\text{<b>}` would be markup.
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
        if element.tag == "mi" and len(element.text or "") > 1 and str(element.text).startswith("\\"):
            raise ValueError(f"the LaTeX command {quoted(str(element.text))} is unknown")
    return tostring(tree, encoding="unicode", short_empty_elements=False)


def _render_maths(renderer: Any, tokens: Sequence[Token], index: int, *unused: Any) -> str:
    return typeset(tokens[index])

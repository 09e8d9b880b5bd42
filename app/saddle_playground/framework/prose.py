"""Markdown with maths, as HTML. Whatever looks like HTML in it stays text."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, tostring

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .latex import mathml

MATHS = ("math_inline", "math_inline_double", "math_block", "amsmath")
"""The types of its tokens."""


def markdown() -> MarkdownIt:
    # Pandoc's rule for dollars, under which "$5 or $10" is money.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(amsmath_plugin)
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    for kind in MATHS:
        parser.add_render_rule(kind, _render_maths)
    return parser


def typeset(token: Token) -> Element:
    return mathml(token.content.strip(), display=token.type != "math_inline")


def _render_maths(renderer: Any, tokens: Sequence[Token], index: int, *unused: Any) -> str:
    return tostring(typeset(tokens[index]), encoding="unicode", short_empty_elements=False)

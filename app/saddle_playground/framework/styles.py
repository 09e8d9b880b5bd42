"""Each method's one colour and one marker."""

from dataclasses import dataclass
from typing import Any

GLYPHS = {
    "circle": "●",
    "square": "■",
    "triangle": "▲",
    "diamond": "◆",
    "inverted_triangle": "▼",
    "plus": "✚",
    "star": "★",
    "hex": "⬢",
    "line": "——",
    "dashed": "– – –",
    "dotted": "· · · ·",
}

# After Okabe and Ito's colour-blind-safe palette, darkened where a line would fade on white.
PALETTE = (
    ("#D55E00", "circle"),
    ("#0A7AC0", "square"),
    ("#009E73", "triangle"),
    ("#CC79A7", "diamond"),
    ("#C79200", "inverted_triangle"),
    ("#3FA9E0", "plus"),
    ("#8A63D2", "star"),
    ("#8C7355", "hex"),
)
GREY = "#808891"


@dataclass(frozen=True)
class Style:
    label: str
    colour: str = GREY
    marker: str = "line"
    """A key of `GLYPHS`: a Bokeh marker or, in a legend, a kind of line."""

    @classmethod
    def numbered(cls, label: str, index: int) -> "Style":
        return cls(label, *PALETTE[index % len(PALETTE)])

    def describe(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "colour": self.colour,
            "glyph": GLYPHS[self.marker],
            "grey": self.colour == GREY,
        }

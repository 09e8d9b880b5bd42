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
    help: str = ""

    @classmethod
    def numbered(cls, label: str, index: int, help: str = "") -> "Style":
        """Each round of the colours shifts the markers by one, so the first 64 all differ."""
        rounds, place = divmod(index, len(PALETTE))
        return cls(label, PALETTE[place][0], PALETTE[(place + rounds) % len(PALETTE)][1], help)

    @classmethod
    def of_method(cls, label: str, index: int, help: str = "") -> "Style":
        """For a saddle-point method. The palette's last entry is kept for SAPD+."""
        return cls.numbered(label, index + (index >= len(PALETTE) - 1), help)

    def describe(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "help": self.help,
            "colour": self.colour,
            "glyph": GLYPHS[self.marker],
            "grey": self.colour == GREY,
        }

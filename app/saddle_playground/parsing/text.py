"""A user's text, in names and in messages."""

import re


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return f"“{text if len(text) <= 30 else text[:30] + '…'}”"


def simplified(name: str) -> str:
    """So that `Coupling dominates`, `coupling_dominates` and `coupling-dominates` are one name."""
    return re.sub(r"[\s_+-]+", "", name).casefold()


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

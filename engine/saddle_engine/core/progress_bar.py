"""A bar on standard error, for somebody who is waiting at a terminal or in a notebook."""

import sys
import threading
from collections.abc import Iterator
from typing import Any

KNOWN, UNKNOWN = "{desc} {percentage:3.0f}%|{bar}| {elapsed}", "{desc} {elapsed}"
_showing = threading.Lock()
"""Held while there is a bar, so that work within that work shows no second one."""


def is_watched() -> bool:
    """Pages work in a browser, or in a server's threads and processes, and show their own progress."""
    if sys.platform == "emscripten" or threading.current_thread() is not threading.main_thread():
        return False
    if _showing.locked():
        return False
    if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
        return False
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def show(first: Any, later: Iterator[Any]) -> None:
    """Takes each `Progress` to the end, and then clears the bar."""
    from tqdm import tqdm  # slow to import, and a browser has none

    def look(progress: Any) -> dict[str, str]:
        return {
            "desc": progress.text or "Working",
            "bar_format": UNKNOWN if progress.fraction is None else KNOWN,
        }

    with _showing, tqdm(total=1, initial=first.fraction or 0, leave=False, miniters=0, **look(first)) as bar:
        for progress in later:
            vars(bar).update(look(progress))
            bar.update(min(progress.fraction or 0, 1) - bar.n)

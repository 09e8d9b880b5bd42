"""What a lab needs that no state changes: its figures, its About text, and the front end's files.

They are made once per process. The static site carries them ready-made, as it has no Bokeh in Python.
"""

import base64
import importlib
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from saddle_playground.framework.figures import Theme

PACKAGE = Path(__file__).parent.parent


def asset(lab: str, name: str) -> str:
    """`name` is "about" for HTML, or a theme for the figures as JSON."""
    return _about(lab) if name == "about" else _figures(lab, name)


@cache
def _figures(lab: str, theme: str) -> str:
    from saddle_playground.framework.figures import THEMES

    return THEMES[theme].coloured(_built(lab, THEMES[theme].uncoloured()))


@cache
def _built(lab: str, theme: "Theme") -> str:
    """What Bokeh's `json_item` gives, less its checks, which walk every model twice more."""
    from bokeh import __version__
    from bokeh.document import Document

    items = {}
    for name, fig in importlib.import_module(f"saddle_playground.labs.{lab}.figures").build(theme).items():
        (document := Document(title="")).add_root(fig)
        content = document.to_json(deferred=False)
        items[name] = {"target_id": None, "root_id": fig.id, "doc": content, "version": __version__}
    return json.dumps(items, separators=(",", ":"))


@cache
def _about(lab: str) -> str:
    from saddle_playground.framework.prose import markdown

    text = "\n".join(
        (PACKAGE / folder / "about.md").read_text("utf-8") for folder in (f"labs/{lab}", "framework")
    )
    return markdown().render(text).replace("<a href=", '<a target="_blank" rel="noreferrer" href=')


@cache
def import_map() -> dict[str, dict[str, str]]:
    """Every ES module as a data address, so that no host has to serve them: not even a notebook."""
    return {
        "imports": {f"playground/{path.name}": as_address(path) for path in sorted(PACKAGE.glob("web/*.js"))}
    }


def as_address(module: Path) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(module.read_bytes()).decode()}"


@cache
def stylesheet() -> str:
    names = ("theme", "controls", "plots", "layout", "games", "phone", "print", "lesson")
    return "\n".join((PACKAGE / "web" / f"{name}.css").read_text("utf-8") for name in names)

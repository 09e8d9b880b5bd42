"""The pages, the command line and the static export. Panel and HoloViews load only when they are used."""

import importlib
from typing import Any

__all__ = ["Playground", "Race", "page"]
_HOMES = {"Playground": "playground", "Race": "playground", "page": "pages"}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return importlib.import_module(".plots", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".hosts.panel.{_HOMES[name]}", __name__), name)

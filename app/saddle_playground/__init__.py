"""The pages, the command line and the static export. Panel loads only when `Race` or `page` is used."""

from typing import Any

__all__ = ["Race", "page"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .hosts.panel import component

    return getattr(component, name)

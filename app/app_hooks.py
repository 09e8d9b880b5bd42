"""For `panel serve app`, which looks for this name."""

from saddle_playground.hosts.panel.server import process_request

__all__ = ["process_request"]

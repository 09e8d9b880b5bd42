"""For `panel serve app`, which looks for these names."""

from saddle_playground.hosts.panel.server import process_request
from saddle_playground.hosts.panel.worker import use_processes

__all__ = ["on_server_loaded", "process_request"]


def on_server_loaded(server_context: object) -> None:
    use_processes()

"""The one place that reaches past the public API of Panel and Bokeh. pyproject.toml bounds their versions."""

from typing import Any


def send_without_delay(document: Any) -> int:
    """Turn Nagle's algorithm off on a session's sockets, and return how many there are.

    Bokeh writes each message in three parts, and the later ones would wait 40 ms for an acknowledgement.
    """
    session = getattr(getattr(document, "session_context", None), "session", None)
    sockets = [connection._socket for connection in session._subscribed_connections] if session else []
    for socket in sockets:
        if getattr(socket, "ws_connection", None):
            socket.set_nodelay(True)
    return len(sockets)

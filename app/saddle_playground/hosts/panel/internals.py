"""The one place that reaches past the public API of Panel and Bokeh. pyproject.toml bounds their versions."""

import sys
from typing import Any

import panel as pn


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


def follow_the_widget(view: Any) -> None:
    """Have a view's messages go to the Document that shows it.

    jupyter_bokeh, as in VS Code, puts the models into a Document of its own, while Panel goes on
    sending to the one that it made them for.
    """
    for ref, (model, _) in view._models.items():
        if model.document and ref in pn.state._views:
            viewable, root, _, comm = pn.state._views[ref]
            pn.state._views[ref] = viewable, root, model.document, comm


def load_into_notebook() -> None:
    """Unless the user has, so that one import is enough. Inline, so that it works with no network."""
    if "ipykernel" in sys.modules and not pn.state.curdoc and not pn.extension._loaded:
        pn.extension(inline=True)

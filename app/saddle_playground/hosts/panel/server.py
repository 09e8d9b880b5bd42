"""Serve the playground to this computer or, when asked, to a class."""

import asyncio
import os
import socket
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import saddle_engine as se
from saddle_playground.framework.links import read_address
from saddle_playground.hosts.checking import checked
from saddle_playground.labs.catalogue import Catalogue

from .worker import use_processes

LOOPBACK = "127.0.0.1"


def serve(
    port: int,
    *,
    share: bool,
    public_url: str | None,
    browser: bool,
    methods: Sequence[type[se.Method]],
    lessons: Sequence[Path],
) -> None:
    checked(Catalogue(methods=methods))
    public = read_address(public_url)[0] if public_url else ""
    neighbours = network_addresses() if share else []
    if share and not neighbours:
        raise ValueError("--share found no local network; connect to one, or start a hotspot")
    crew = use_processes(methods)  # now, so that the first one starts while Panel is imported

    from bokeh.application.handlers import FunctionHandler
    from panel.io.application import Application
    from panel.io.server import get_server
    from panel.io.state import set_curdoc
    from tornado.ioloop import IOLoop
    from tornado.web import RedirectHandler

    from .pages import library_of, page

    library_of(tuple(lessons), tuple(methods)).checked()

    def fill(document: Any) -> None:
        address = public or (f"http://{neighbours[0]}:{port}/" if share else "")
        with set_curdoc(document):
            page(methods, address, lessons).server_doc(document, title=document.title, location=False)

    class Handler(FunctionHandler):
        process_request = staticmethod(process_request)

    asyncio.set_event_loop(asyncio.new_event_loop())
    port = port or _free_port()
    try:
        server = get_server(
            Application(Handler(fill)),  # type: ignore[arg-type]
            port=port,
            address="0.0.0.0" if share else LOOPBACK,
            websocket_origin=allowed_origins(port, neighbours, public),
            loop=IOLoop.current(),
            # A lesson is also found under the name that an export gives it.
            extra_patterns=[
                (r"/(?!index)([^/]+)\.html", RedirectHandler, {"url": "./?lesson={0}", "permanent": False})
            ],
            session_token_expiration=3600,
            # A session holds nothing worth waiting for: a page that connects late just gets a new one.
            unused_session_lifetime_milliseconds=2000,
            check_unused_sessions_milliseconds=1000,
        )
    except OSError as error:
        raise ValueError(
            f"cannot listen on port {port} ({error.strerror}); choose another with --port"
        ) from None
    server.start()
    local = f"http://localhost:{port}/"
    print(f"Saddle Playground is at {local} (Ctrl+C stops it)", flush=True)
    if public or share:
        announce([public] if public else [f"http://{address}:{port}/" for address in neighbours])
    if browser and has_graphical_browser():
        # Once the loop answers, and beside it: opening may not return until the browser is closed.
        server.io_loop.add_callback(Thread(target=webbrowser.open, args=[local], daemon=True).start)
    with closing(crew):
        server.io_loop.start()


def process_request(request: Any) -> dict[str, Any]:
    """What a session's token keeps of the request: only which page it asks for.

    The token comes back in a header. With a copy of the cookies and the link, a proxy would refuse it.
    """
    lesson = dict(parse_qsl(request.query)).get("lesson", "")[:200]
    return {"headers": {}, "cookies": {}, "arguments": {}, "lesson": lesson, "bare": not request.query}


def has_graphical_browser() -> bool:
    """With no display, as over SSH, Python would start a text browser, which cannot show the page."""
    return sys.platform in ("win32", "darwin") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )


def allowed_origins(port: int, neighbours: Sequence[str], public: str) -> list[str]:
    """Only pages that this server itself sent may open a connection to it."""
    names = [socket.gethostname().lower(), f"{socket.gethostname().lower().partition('.')[0]}.local"]
    origins = [
        f"{host}:{port}" for host in ("localhost", LOOPBACK, *neighbours, *(names if neighbours else ()))
    ]
    if public:
        parts = urlsplit(public)
        # A browser leaves a default port out of its origin, and Bokeh then assumes 80.
        origins.append(f"{parts.hostname}:{parts.port if parts.port not in (None, 443) else 80}")
    return origins


def network_addresses() -> list[str]:
    """This computer's IPv4 addresses on local networks, the likeliest first."""
    import psutil

    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET and not entry.address.startswith("127.")
    ]
    # 172.x is usually a virtual network, and 169.254.x one that failed to configure.
    return sorted(found, key=lambda address: address.startswith(("172.", "169.254.")))


def announce(addresses: Sequence[str]) -> None:
    import segno

    print("Students open", " or ".join(addresses))
    segno.make(addresses[0], micro=False).terminal(compact=sys.stdout.encoding.lower() == "utf-8")
    sys.stdout.flush()


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]

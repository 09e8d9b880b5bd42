"""One view of the playground inside Panel, and the whole playground as a page."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

import saddle_engine as se
from saddle_playground.hosts.assets import PACKAGE, import_map, stylesheet
from saddle_playground.hosts.checking import checked
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Reply
from saddle_playground.hosts.worker import Worker
from saddle_playground.labs.catalogue import LABS, Catalogue

from .internals import follow_the_widget, send_without_delay
from .worker import Threads, share_the_processor


@cache
def catalogue_of(labs: tuple[str, ...], own_methods: tuple[type[se.Method], ...]) -> Catalogue:
    return checked(Catalogue(labs, own_methods))


class Bridge(JSComponent):
    """Only text crosses it. The figures are built in the browser, so a session holds next to nothing."""

    query = param.String()
    standalone = param.Boolean()
    public_address = param.String()

    _esm = "bridge.js"
    _importmap: ClassVar[Any] = import_map()
    _stylesheets: ClassVar[list[str]] = [stylesheet()]

    def __init__(self, catalogue: Catalogue, **params: Any) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0, **params)
        self._worker = Worker(Visit(catalogue), Threads())

    def get_root(self, *arguments: Any, **keywords: Any) -> Any:
        root: Any = super().get_root(*arguments, **keywords)
        if self.standalone:
            # Panel's own would come from a CDN in a session that the websocket starts: after a slow load,
            # or on another process.
            root.stylesheets = [stylesheet()]
        return root

    async def _handle_msg(self, data: Any) -> None:  # type: ignore[override]
        send_without_delay(pn.state.curdoc)
        follow_the_widget(self)
        await self._worker.answer(data, partial(self._reply, data))

    def _reply(self, request: str, text: str, reply: Reply) -> None:
        self._send_msg(text)

    def _cleanup(self, root: Any = None) -> None:
        super()._cleanup(root)
        self._worker.stop()


def page(own_methods: Sequence[type[se.Method]] = (), public_address: str = "") -> Bridge:
    """The whole playground as a page of its own, for the session that is being built."""
    share_the_processor()
    if document := pn.state.curdoc:
        _dress(document)
    catalogue = catalogue_of(tuple(LABS), tuple(own_methods))
    return Bridge(catalogue, standalone=True, public_address=public_address)


def _dress(document: Any) -> None:
    session = document.session_context
    app = session.server_context.application_context.url.rpartition("/")[2] if session else ""
    astray = app and session.request and session.request.path.endswith("/")
    document.title = "Saddle Playground"
    document.template = _template("without_slash.html" if astray else "page.html")
    document.template_variables["app"] = app


@cache
def _template(name: str) -> Any:
    from panel.io.resources import get_env

    return get_env().from_string((PACKAGE / "hosts" / "panel" / name).read_text("utf-8"))

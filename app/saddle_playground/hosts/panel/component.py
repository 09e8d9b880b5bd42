"""The playground as a Panel component."""

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar
from urllib.parse import urlencode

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
from saddle_playground.labs.shared.state import GameState

from .internals import load_into_notebook, send_without_delay
from .worker import Threads, share_the_processor

SLIDERS = ("coupling", "curvature", "stepsize", "momentum", "noise")


@cache
def _catalogue(labs: tuple[str, ...], own_methods: tuple[type[se.Method], ...]) -> Catalogue:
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
        self._listeners: list[Any] = []

    def get_root(self, *arguments: Any, **keywords: Any) -> Any:
        root: Any = super().get_root(*arguments, **keywords)
        if self.standalone:
            # Panel's own would come from a CDN in a session that the websocket starts: after a slow load,
            # or on another process.
            root.stylesheets = [stylesheet()]
        return root

    async def _handle_msg(self, data: Any) -> None:  # type: ignore[override]
        send_without_delay(pn.state.curdoc)
        await self._worker.answer(data, self._reply)

    def _reply(self, text: str, reply: Reply) -> None:
        self._send_msg(text)
        for listener in self._listeners if "values" in reply else ():
            listener(reply)

    def _cleanup(self, root: Any = None) -> None:
        super()._cleanup(root)
        self._worker.stop()


def _slider(name: str) -> param.Number:
    field: Any = GameState.fields()[name]
    return param.Number(
        getattr(GameState, name),
        allow_refs=True,
        bounds=field.limits,
        softbounds=field.slider,
        doc=field.help,
    )


class Race(pn.viewable.Viewer):
    """The race, for a notebook or a Panel app. Its five sliders are parameters to read, set and bind.

    Other keywords are link parameters, such as `preset="noise-floor"` or `theme="dark"`.
    `own_methods` are classes to race beside the built-in ones.
    """

    coupling = _slider("coupling")
    curvature = _slider("curvature")
    stepsize = _slider("stepsize")
    momentum = _slider("momentum")
    noise = _slider("noise")

    def __init__(self, *, own_methods: Sequence[type[se.Method]] = (), **values: Any) -> None:
        catalogue = _catalogue(("race",), tuple(own_methods))
        references = {
            name: values.pop(name) for name in SLIDERS if param.parameterized.resolve_ref(values.get(name))
        }
        state = catalogue.lab("race").read_keywords({"embed": True} | values)
        super().__init__(**{name: getattr(state, name) for name in SLIDERS} | references)
        load_into_notebook()
        self._texts = state.texts()
        self._bridge = Bridge(catalogue)
        self._bridge._listeners.append(self._follow_page)
        self._follow_parameters()

    def __panel__(self) -> Bridge:
        return self._bridge

    def _follow_page(self, reply: Reply) -> None:
        self._texts = dict(reply["values"])
        self.param.update(
            {
                name: float(self._texts[name])
                for name in SLIDERS
                if getattr(self, name) != float(self._texts[name])
            }
        )

    @param.depends(*SLIDERS, watch=True)
    def _follow_parameters(self) -> None:
        edits = {name: repr(float(getattr(self, name))) for name in SLIDERS}
        edits = {name: text for name, text in edits.items() if float(text) != float(self._texts[name])}
        self._texts |= edits
        self._bridge.query = urlencode(self._texts)
        if edits:
            self._bridge._send_msg(edits)


def page(own_methods: Sequence[type[se.Method]] = (), public_address: str = "") -> Bridge:
    """The whole playground as a page of its own, for the session that is being built."""
    share_the_processor()
    if document := pn.state.curdoc:
        _dress(document)
    catalogue = _catalogue(tuple(LABS), tuple(own_methods))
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

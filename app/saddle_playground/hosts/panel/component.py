"""One view of the playground inside Panel, or all the figures of a lesson."""

from functools import cache, partial
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

import saddle_engine as se
from saddle_playground.hosts.assets import import_map, stylesheet
from saddle_playground.hosts.checking import checked
from saddle_playground.hosts.wire import Reply
from saddle_playground.labs.catalogue import Catalogue

from .internals import follow_the_widget, send_without_delay
from .worker import worker_for


@cache
def catalogue_of(labs: tuple[str, ...], own_methods: tuple[type[se.Method], ...]) -> Catalogue:
    return checked(Catalogue(labs, own_methods))


class Bridge(JSComponent):
    """Only text crosses it. The figures are built in the browser, so a session holds next to nothing."""

    query = param.String()
    standalone = param.Boolean()
    public_address = param.String()
    lessons = param.List()

    _esm = "bridge.js"
    _importmap: ClassVar[Any] = import_map()
    _stylesheets: ClassVar[list[str]] = [stylesheet()]

    def __init__(self, catalogue: Catalogue, playgrounds: int = 1, **params: Any) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0, **params)
        self._workers = [worker_for(catalogue) for _ in range(playgrounds)]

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
        await self._workers[0].answer(data, partial(self._reply, data))

    def _reply(self, request: str, text: str, reply: Reply) -> None:
        self._send_msg(text)

    def _cleanup(self, root: Any = None) -> None:
        super()._cleanup(root)
        for worker in self._workers:
            worker.stop()


class LessonBridge(Bridge):
    """It shows nothing itself. Each message goes with the index of its figure, which has its own visit."""

    is_lesson = param.Boolean(True)

    async def _handle_msg(self, data: Any) -> None:  # type: ignore[override]
        send_without_delay(pn.state.curdoc)
        index, request = data
        await self._workers[index].answer(request, lambda text, reply: self._send_msg([index, text]))

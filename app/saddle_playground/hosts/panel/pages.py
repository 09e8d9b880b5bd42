"""What a session of the server shows: the whole playground, or a lesson."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import panel as pn

import saddle_engine as se
from saddle_playground.hosts.assets import PACKAGE, stylesheet
from saddle_playground.labs.catalogue import LABS
from saddle_playground.lessons.library import Library
from saddle_playground.lessons.words import Addresses

from .component import Bridge, LessonBridge, catalogue_of
from .worker import share_the_processor

ADDRESSES = Addresses("", lambda name: f"?{urlencode({'lesson': name})}")


@cache
def library_of(lessons: tuple[Path, ...], own_methods: tuple[type[se.Method], ...]) -> Library:
    return Library(lessons, catalogue_of(tuple(LABS), own_methods), ADDRESSES)


def page(
    own_methods: Sequence[type[se.Method]] = (), public_address: str = "", lessons: Sequence[Path] = ()
) -> Bridge:
    """The whole playground as a page of its own, for the session that is being built."""
    share_the_processor()
    library = library_of(tuple(lessons), tuple(own_methods))
    document: Any = pn.state.curdoc
    session = document and document.session_context
    asked = session.token_payload if session else {}
    if document:
        _dress(document)
    if name := asked.get("lesson") or (asked.get("bare") and library.front):
        try:
            lesson = library.page(name)
        except ValueError as error:
            lesson = library.index(trouble=str(error))
        document.title = lesson.title
        document.template_variables.update(lesson=lesson.html, stylesheet=stylesheet())
        return LessonBridge(library.catalogue, len(lesson.queries), standalone=True)
    return Bridge(library.catalogue, standalone=True, public_address=public_address, lessons=library.links)


def _dress(document: Any) -> None:
    session = document.session_context
    app = session.server_context.application_context.url.rpartition("/")[2] if session else ""
    astray = app and session.request and session.request.path.endswith("/")
    document.title = "Saddle Playground"
    # The page says so itself when the server is away, and comes back by reloading.
    document.config.update(reconnect_session=False, notify_connection_status=False)
    document.template = _template("without_slash.html" if astray else "page.html")
    document.template_variables["app"] = app


@cache
def _template(name: str) -> Any:
    from panel.io.resources import get_env

    return get_env().from_string((PACKAGE / "hosts" / "panel" / name).read_text("utf-8"))

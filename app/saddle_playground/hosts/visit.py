"""One page's conversation with Python, whichever host carries it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial

import saddle_engine as se
from saddle_playground.framework import links
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.pacing import paced
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.lessons.questions import mark

from .answer import WORKING, Answer
from .assets import asset
from .moves import Moves
from .protocol import ASIDES, Request, ends_work
from .replies import about_failure, about_frame, about_state
from .uploads import Needed, Uploads
from .wire import Reply


class Visit:
    def __init__(self, catalogue: Catalogue, assets: Callable[[str, str], str] = asset) -> None:
        self.catalogue = catalogue
        self.assets = assets
        self.uploads = Uploads()
        self.moves = Moves(catalogue, self.uploads)
        self._answer: Answer | None = None

    def begin(self, request: Request, threads: Executor | None = None) -> Reply:
        """The first reply. A move, or Stop, lets go of the work before it."""
        replies = self.replies({**request, "announce": True})
        answer = Answer(request["id"], replies, partial(self.failure, request))
        if ends_work(request):
            self._answer = answer
        if request["verb"] in ASIDES:
            return answer.step()
        return answer.step(threads, request.get("expected_cost", 0))

    def proceed(self, number: int) -> Reply | None:
        """The next reply to the request with this id, unless its work has been ended."""
        answer = self._answer
        return answer.step() if answer and answer.number == number else None

    def replies(self, request: Request) -> Iterator[Reply]:
        """Progress while an action works, the new state with its first frame, and any further frames."""
        head: Reply = {"id": request["id"]}
        try:
            if request["verb"] in ASIDES:
                yield head | {"aside": self._aside(request)}
                return
            move = yield from paced(
                self.moves.follow(request),
                lambda now: (
                    head | {"preparing": True, "progress": {"text": now.text, "fraction": now.fraction}}
                ),
            )
        except Needed as file:
            yield head | {"needs": file.args[0]}
            return
        reply = head | about_state(move)
        automatic = "dark" if request.get("dark") and not move.state.embed else "light"
        reply["theme"] = theme = automatic if move.state.theme == "auto" else move.state.theme
        if request.get("showing") != [move.lab.key, theme]:
            reply["page"] = move.lab.describe() | self.catalogue.describe()
            reply["figures"] = self.assets(move.lab.key, theme)
        if request.get("announce"):
            faded = Frame[object](progress=se.Progress(WORKING), stale=[*move.lab.plots, "table", "caption"])
            yield reply | about_frame(faded, move) | {"announces": True}
            reply = head
        for frame in move.lab.frames(move.state):
            yield reply | about_frame(frame, move)
            reply = head

    def failure(self, request: Request, error: Exception) -> Reply:
        """What the page is told when `replies` raised."""
        return about_failure(request["id"], error)

    def _aside(self, request: Request) -> object:
        match request["verb"]:
            case "stop":
                return None
            case "part":
                self.uploads.receive(request["part"])
                return None
            case "mark":
                return mark(request["typed"], request["expected"])
            case "about":
                return self.assets(self.catalogue.lab(request["lab"]).key, "about")
        now = self.moves.current(request)
        if request["verb"] == "share":
            chosen, _ = now.state.parse(request["edits"])
            return links.share(now.lab, now.state.replace(**chosen), request["address"])
        on_hover = now.lab.plots[request["plot"]].on_hover
        return on_hover and on_hover(now.state, float(request["x"]), float(request["y"]))

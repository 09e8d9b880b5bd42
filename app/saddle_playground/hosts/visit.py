"""One page's conversation with Python, whichever host carries it."""

from collections.abc import Callable, Iterator

from saddle_playground.framework import links
from saddle_playground.framework.own_methods import mistake
from saddle_playground.framework.pacing import paced
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.lessons.questions import mark

from .assets import asset
from .moves import Moves
from .protocol import ASIDES, Request
from .replies import about_frame, about_state
from .uploads import Needed, Uploads
from .wire import Reply


class Visit:
    def __init__(self, catalogue: Catalogue, assets: Callable[[str, str], str] = asset) -> None:
        self.catalogue = catalogue
        self.assets = assets
        self.uploads = Uploads()
        self.moves = Moves(catalogue, self.uploads)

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
        for frame in move.lab.frames(move.state):
            yield reply | about_frame(frame, move)
            reply = head

    def failure(self, request: Request, error: Exception) -> Reply:
        """What the page is told when `replies` raised."""
        return {
            "id": request["id"],
            "failure": mistake(error) or f"an internal error ({type(error).__name__})",
        }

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

"""One page's conversation with Python, whichever host carries it.

The browser owns the state, and sends it as `values` with each request. A request then has one verb.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any

import saddle_engine as se
from saddle_playground.framework import links
from saddle_playground.framework.fields import Choice, Number, Upload
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Lab, Preset
from saddle_playground.framework.own_methods import mistake
from saddle_playground.framework.state import Refusal, State
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.parsing.text import quoted, simplified

from .assets import asset
from .uploads import Uploads
from .wire import Reply

Request = dict[str, Any]
ASIDES = ("hover", "share", "about", "stop")
"""Verbs that leave the state alone."""


def destination(request: Request) -> str:
    """The lab that a request asks for, which need not exist."""
    if request["verb"] == "link":
        return simplified(links.read_query(request["query"])[0].get("lab", "")) or Catalogue.home
    return request.get("to") or request.get("lab", Catalogue.home)


@dataclass
class Move:
    lab: Lab
    state: State
    errors: dict[str, str] = field(default_factory=dict)
    """Shown beside their fields."""
    notices: list[str] = field(default_factory=list)
    sweeps: bool = False
    extras: Reply = field(default_factory=dict)


class Visit:
    def __init__(self, catalogue: Catalogue, assets: Callable[[str, str], str] = asset) -> None:
        self.catalogue = catalogue
        self.assets = assets
        self.uploads = Uploads()

    def replies(self, request: Request) -> Iterator[Reply]:
        """The new state with its first frame, and then any further frames."""
        if request["verb"] in ASIDES:
            yield {"id": request["id"], "aside": self._aside(request)}
            return
        move = self.move(request)
        reply = {"id": request["id"]} | self._about_state(move)
        if request.get("showing") != [move.lab.key, move.state.theme]:
            reply["page"] = move.lab.describe() | self.catalogue.describe()
            reply["figures"] = self.assets(move.lab.key, move.state.theme)
        for frame in move.lab.frames(move.state):
            yield reply | _about_frame(frame, move.lab.preset(move.state.preset), move.state)
            reply = {"id": request["id"]}

    def failure(self, request: Request, error: Exception) -> Reply:
        """What the page is told when `replies` raised. It keeps its last state."""
        cause = mistake(error) or f"an internal error ({type(error).__name__})"
        return {"id": request["id"], "failure": f"That did not work, so nothing has changed: {cause}"}

    def _current(self, request: Request) -> Move:
        lab = self.catalogue.lab(request["lab"])
        values, _ = lab.defaults.parse(request["values"], self.uploads.files)
        return Move(lab, lab.apply(lab.defaults, values)[0])

    def _aside(self, request: Request) -> Any:
        if request["verb"] == "stop":
            return None
        now = self._current(request)
        if request["verb"] == "about":
            return self.assets(now.lab.key, "about")
        if request["verb"] == "share":
            chosen, _ = now.state.parse(
                {name: request[name] for name in ("hide", "embed", "paused") if name in request}
            )
            return links.share(now.lab, now.state.replace(**chosen), request["address"])
        on_hover = now.lab.plots[request["plot"]].on_hover
        return on_hover and on_hover(now.state, float(request["x"]), float(request["y"]))

    def move(self, request: Request) -> Move:
        """Where a request leads, before any frame is computed."""
        if request["verb"] == "link":
            return self._follow_link(request["query"], destination(request))
        if request["verb"] == "restore":
            return self._restore(request["to"], request["visited"])
        now = self._current(request)
        match request["verb"]:
            case "edit":
                return self._edit(now, request["edits"])
            case "point" if on_point := now.lab.plots[request["plot"]].on_point:
                return self._set(now, _done(on_point(now.state, float(request["x"]), float(request["y"]))))
            case "preset":
                return _preset(now, request["preset"])
            case "open":
                opened = self._open(now, request["to"], request["visited"], request["touched"])
                if "preset" not in request:
                    return opened
                # A stop of the tour, which needs the whole page.
                return _preset(Move(opened.lab, opened.state.replace(hide=())), request["preset"])
            case "action":
                return self._act(now, request)
            case "upload":
                return self._upload(now, request["part"])
        raise ValueError(f"unknown request {quoted(str(request['verb']))}")

    def _follow_link(self, query: str, key: str) -> Move:
        texts, notices = links.read_query(query)
        if key not in self.catalogue.titles:
            notices.append(f"Link parameter lab: {self.catalogue.why_missing(key)} This is the race.")
            key = self.catalogue.home
        lab = self.catalogue.lab(key)
        state, errors = lab.read(texts)
        notices += [f"Link parameter {name}: {message}." for name, message in errors.items()]
        omitted = [
            each.label for name, each in state.fields().items() if name in texts.get("omitted", "").split(",")
        ]
        if omitted:
            notices.append(f"This link leaves out an upload ({', '.join(omitted)}). Ask its sender for it.")
        preset = lab.preset(state.preset)
        sweeps = bool(preset and preset.sweep and preset.sweep[0] not in texts)
        touched = any(name in texts for name, each in state.fields().items() if not each.kept)
        return Move(lab, state, notices=notices, sweeps=sweeps, extras={"touched": touched})

    def _restore(self, key: str, visited: dict[str, dict[str, str]]) -> Move:
        lab = self.catalogue.lab(key if key in self.catalogue.titles else self.catalogue.home)
        values, errors = lab.defaults.parse(visited.get(lab.key, {}), self.uploads.files)
        state, refusals = lab.apply(lab.first_state, values)
        return Move(lab, state, errors | refusals)

    def _edit(self, now: Move, texts: dict[str, str], *, by_hand: bool = True) -> Move:
        values, errors = now.state.parse(texts, self.uploads.files)
        state, refusals = now.lab.apply(now.state, values, by_hand=by_hand)
        return Move(now.lab, state, errors | refusals, extras={"touched": set(texts) != {"theme"}})

    def _set(self, now: Move, values: Any) -> Move:
        """Values that the lab worked out pass the same limits as typed ones."""
        fields = now.state.fields()
        return self._edit(now, {name: fields[name].text(value) for name, value in values.items()})

    def _open(self, now: Move, key: str, visited: dict[str, dict[str, str]], touched: list[str]) -> Move:
        """The lab as it was left, with what the user has since changed in others of its family."""
        opened = self._restore(key, visited)
        family = opened.lab.family
        since = touched[touched.index(key) + 1 :] if key in touched else touched
        texts: dict[str, str] = {}
        for other in since:
            if family and other in self.catalogue.titles and self.catalogue.lab(other).family == family:
                texts |= {
                    name: text for name, text in visited[other].items() if name not in ("preset", "hide")
                }
        page_wide = {name: now.state.texts()[name] for name in ("theme", "embed")}
        return Move(opened.lab, self._edit(opened, texts | page_wide, by_hand=False).state, opened.errors)

    def _act(self, now: Move, request: Request) -> Move:
        try:
            outcome = _done(now.lab.actions[request["action"]].run(now.state))
        except Refusal as refusal:
            return Move(now.lab, now.state, {refusal.name: str(refusal)})
        if outcome.lab:
            now = self._open(now, outcome.lab, request["visited"], request["touched"])
        move = self._set(now, outcome.values)
        move.notices = [outcome.notice] if outcome.notice else []
        if outcome.text:
            move.extras = {"output": {"text": outcome.text, "filename": outcome.filename}}
        return move

    def _upload(self, now: Move, part: dict[str, Any]) -> Move:
        try:
            text = self.uploads.receive(now.state.fields()[part["field"]], part)
        except ValueError as error:
            return Move(now.lab, now.state, {part["field"]: str(error)})
        if text is None:
            return now
        move = self._edit(now, {part["field"]: text})
        if isinstance(now.state.fields()[part["field"]], Upload):  # a text box's file replaces no stored one
            self.uploads.keep_only(move.state.texts().values())
        return move

    def _about_state(self, move: Move) -> Reply:
        lab, state = move.lab, move.state
        fields, preset = state.fields(), lab.preset(state.preset)
        named = [*lab.controls, *(name for names in lab.more.values() for name in names), "theme"]
        parts: dict[str, Any] = {name: fields.get(name) or lab.actions[name] for name in named}
        hidden = [name for name, part in (parts | dict(lab.plots)).items() if not part.shown(state)]
        unseen = {name for name in move.errors if name not in parts or name in hidden}
        reply = {
            "lab": lab.key,
            "values": state.texts(),
            "query": links.write_query(lab, state)[0],
            "controls": {
                name: fields[name].display(getattr(state, name), state) | {"idle": fields[name].idle(state)}
                for name in named
                if name in fields
            },
            "parameters": _parameters(lab, state),
            "hidden": [*hidden, *state.hide],
            "errors": {name: f"{fields[name].label}: {message}" for name, message in move.errors.items()},
            "notices": move.notices + [f"{fields[name].label}: {move.errors[name]}." for name in unseen],
        }
        if move.sweeps and preset and preset.sweep:
            name, *ends = preset.sweep
            reply["sweep"] = [name, *(fields[name].display(end, state)["position"] for end in ends)]
        return reply | move.extras


def _done(result: Any) -> Any:
    return se.finish(result) if isinstance(result, Generator) else result


def _preset(now: Move, key: str) -> Move:
    state, errors = now.lab.apply(now.lab.with_preset(now.state, now.lab.preset(key)), {})
    return Move(now.lab, state, errors, sweeps=True, extras={"touched": True})


def _parameters(lab: Lab, state: State) -> list[str]:
    """What a saved picture says about its settings: its symbols, main choices and what is unusual."""
    listed = []
    for name, each in state.fields().items():
        value = getattr(state, name)
        notable = name in (*lab.controls, "seed") or (not each.kept and value != getattr(lab.defaults, name))
        if (notable or each.symbol) and name != "preset" and each.shown(state) and not each.idle(state):
            if isinstance(each, Number) and value is not None:
                listed.append(f"{each.symbol or each.label.lower()} = {each.display(value, state)['text']}")
            elif type(each) is Choice:
                listed.append(f"{each.label}: {each.options[value]}")
    return listed


def _about_frame(frame: Frame, preset: Preset | None, state: State) -> Reply:
    reply: Reply = {"plots": frame.plots, "hints": frame.hints}
    reply["progress"] = frame.progress and {
        "text": frame.progress.text,
        "fraction": frame.progress.fraction,
        "stale": frame.stale,
    }
    if frame.caption is not None:
        holding = preset if preset and preset.holds(state, frame.results) else None
        reply["caption"] = {"text": (holding or frame).caption, "preset": holding and holding.key}
    if frame.legend is not None:
        reply["legend"] = [style.describe() for style in frame.legend]
    if frame.steps is not None:
        reply["steps"] = frame.steps
    if frame.tables is not None:
        reply["slideLegend"] = _slide_legend(frame)
        reply["tables"] = [
            {
                "title": table.title,
                "note": table.note,
                "columns": [(table.first_heading, ""), *table.columns.items()],
                "rows": [style.describe() | {"cells": cells} for style, cells in table.rows],
            }
            for table in frame.tables
        ]
    return reply


def _slide_legend(frame: Frame) -> list[dict[str, Any]]:
    """A saved picture has no table, so its legend also names the table's rows, and how they were tuned."""
    entries = {style.label: style.describe() for style in frame.legend or ()}
    for table in frame.tables or ():
        for style, cells in table.rows:
            tuning = next((cell for cell in cells[:1] if " = " in cell), None)
            entries[style.label] = style.describe() | {
                "label": style.label + (f" ({tuning})" if tuning else "")
            }
    return list(entries.values())

"""Where a request leads, before any frame is computed."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import TypeVar

import saddle_engine as se
from saddle_playground.framework import links
from saddle_playground.framework.fields import LOST, Text, Upload
from saddle_playground.framework.formatting import number
from saddle_playground.framework.lab import Lab, Outcome
from saddle_playground.framework.state import Refusal, State, Unclear
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.parsing.decoding import as_text
from saddle_playground.parsing.text import quoted

from .protocol import Load, Request, Texts, linked_lab
from .uploads import Uploads

T = TypeVar("T")


@dataclass
class Move:
    lab: Lab[State, object]
    state: State
    errors: dict[str, str] = field(default_factory=dict)
    """Shown beside their fields."""
    notices: list[str] = field(default_factory=list)
    sweeps: bool = False
    sets_game: bool = False
    """The other labs are to take this state's game."""
    output: Outcome | None = None
    waiting: Load | None = None

    def on_to(self, state: State, errors: dict[str, str] | None = None) -> "Move":
        changed = any(getattr(state, name) != getattr(self.state, name) for name in self.lab.shares)
        return Move(self.lab, state, errors or {}, sets_game=changed)


class Moves:
    def __init__(self, catalogue: Catalogue, uploads: Uploads) -> None:
        self.catalogue, self.uploads = catalogue, uploads

    def current(self, request: Request) -> Move:
        return self._restore(request["lab"], request["values"])

    def follow(self, request: Request) -> se.Work[Move]:
        if request["verb"] == "link":
            return self._link(request["query"])
        now = self.current(request)
        match request["verb"]:
            case "restore":
                now.sweeps = request.get("sweeping", False)
                return now
            case "reset":
                return self._reset(now, request["query"])
            case "open":
                return self._open(now, request["to"], request)
            case "preset":
                return _preset(now.lab, now.state, request["preset"])
            case "edit":
                return self._edit(now, request)
            case "load":
                return self._load(now, request["load"])
            case "point" if on_point := now.lab.plots[request["plot"]].on_point:
                values = yield from _as_work(on_point(now.state, float(request["x"]), float(request["y"])))
                return self._take(now, Outcome(values=values), request)
            case "action":
                try:
                    outcome = yield from _as_work(now.lab.actions[request["action"]].run(now.state))
                except Refusal as refusal:
                    return now.on_to(now.state, {refusal.name: str(refusal)})
                return self._take(now, outcome, request)
        raise ValueError(f"unknown request {quoted(str(request['verb']))}")

    def _link(self, query: str) -> Move:
        (texts, notices), key = links.read_query(query), linked_lab(query)
        if key not in self.catalogue.titles:
            notices.append(f"Link parameter lab: {self.catalogue.why_missing(key)} This is the race.")
            key = self.catalogue.home
        lab = self.catalogue.lab(key)
        state, errors = lab.read(texts)
        notices += [f"Link parameter {name}: {message}." for name, message in errors.items()]
        omitted = texts.get("omitted", "").split(",")
        if labels := [each.label for name, each in state.fields().items() if name in omitted]:
            notices.append(f"This link leaves out an upload ({', '.join(labels)}). Ask its sender for it.")
        sweeps = links.sweeps(lab, state, texts)
        sets_game = any(name in texts for name in ("preset", *lab.shares))
        return Move(lab, state, notices=notices, sweeps=sweeps, sets_game=sets_game)

    def _restore(self, key: str, texts: Texts) -> Move:
        lab = self.catalogue.lab(key if key in self.catalogue.titles else self.catalogue.home)
        values, errors = lab.defaults.parse(texts, self.uploads.file)
        state, refusals = lab.apply(lab.first_state, values)
        return Move(lab, state, refusals | errors)

    def _reset(self, now: Move, query: str) -> Move:
        """The lab as the page's own link would open it."""
        opened = self._link(query if linked_lab(query) == now.lab.key else f"lab={now.lab.key}")
        move = now.on_to(opened.state.replace(theme=now.state.theme, embed=now.state.embed))
        move.sweeps = opened.sweeps
        return move

    def _open(self, now: Move, key: str, request: Request) -> Move:
        """The lab as it was left, on the game that the user has set since."""
        shares = self.catalogue.lab(key).shares
        game = {name: text for name, text in request["shared"].items() if name in shares}
        look = {name: now.state.texts()[name] for name in ("theme", "embed")} | {"paused": "0"}
        return self._restore(key, request["labs"].get(key, {}) | game | look)

    def _edit(self, now: Move, request: Request) -> Move:
        edits, fields = request["edits"], now.state.fields()
        if (waiting := request.get("waiting")) and edits and edits.keys() <= waiting["options"].keys():
            return self._load(now, {**waiting, "options": waiting["options"] | edits})
        values, errors = now.state.parse(edits)
        state, refusals = now.lab.apply(now.state, values, by_hand=True)
        # A control that comes back to life carries on from the value that it was showing.
        woken = {
            name: text
            for name, text in request.get("decided", {}).items()
            if name not in edits and fields[name].idle(now.state) and not fields[name].idle(state)
        }
        if woken:
            state, _ = now.lab.apply(state, state.parse(woken)[0])
        return now.on_to(state, errors | refusals)

    def _load(self, now: Move, load: Load) -> Move:
        """A file replaces what is there only if it works."""
        name = load["field"]
        target, options = now.state.fields()[name], load["options"]
        assert isinstance(target, Text | Upload)
        try:
            if load["size"] > target.largest:
                raise ValueError(f"the file is larger than the limit of {target.largest / 1e6:g} MB")
            if isinstance(target, Upload):
                # Options that were set with no file there are meant for this one.
                usual = (now.lab.defaults if getattr(now.state, name) else now.state).texts()
                text, options = load["file"], {each: usual[each] for each in target.options} | options
            elif not (file := self.uploads.file(load["file"])):
                raise ValueError(LOST)
            elif not (text := as_text(file.content)).strip():
                raise ValueError("the file is empty")
            return now.on_to(
                now.lab.take(now.state, {name: text} | options, self.uploads.file, edited=[name])
            )
        except ValueError as error:
            waiting: Load | None = {**load, "options": options} if isinstance(error, Unclear) else None
            return Move(now.lab, now.state, {getattr(error, "name", name): str(error)}, waiting=waiting)

    def _take(self, now: Move, outcome: Outcome, request: Request) -> Move:
        """Values that a lab worked out pass the same limits as typed ones, and apply whole or not at all."""
        there = self._open(now, outcome.lab, request) if outcome.lab else now
        fields = there.state.fields()
        ticked = {name: (*getattr(there.state, name), option) for name, option in outcome.ticks.items()}
        texts = {name: fields[name].text(value) for name, value in {**outcome.values, **ticked}.items()}
        try:
            move = there.on_to(there.lab.take(there.state, texts, edited=() if outcome.lab else texts))
        except Refusal as refusal:
            value = outcome.values.get(refusal.name)
            wanted = f" would be {number(value)}, and" if isinstance(value, float) else ""
            notice = f"Nothing was changed: {fields[refusal.name].label}{wanted} {refusal}."
            return Move(now.lab, now.state, notices=[notice])
        move.sets_game |= bool(outcome.lab)
        move.notices, move.output = [outcome.notice] * bool(outcome.notice), outcome if outcome.text else None
        return move


def _preset(lab: Lab[State, object], state: State, key: str) -> Move:
    state, errors = lab.apply(lab.with_preset(state, lab.preset(key)), {"paused": False})
    return Move(lab, state, errors, sweeps=True, sets_game=True)


def _as_work(result: T | se.Work[T]) -> se.Work[T]:
    return (yield from result) if isinstance(result, Generator) else result

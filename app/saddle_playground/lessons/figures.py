"""A figure's block as a link of its lab, with a caption and perhaps a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from saddle_playground.framework import links
from saddle_playground.framework.lab import Lab
from saddle_playground.framework.state import State
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.parsing.text import quoted, simplified

from .blocks import Entry, Mistake, on_line
from .questions import QUESTION_WORDS, Question, question_of

WORDS = ("link", "lab", "caption", "show", *QUESTION_WORDS)
"""What a block may name besides its lab's link parameters."""


@dataclass(frozen=True)
class Figure:
    lab: Lab[State, object]
    settings: Mapping[str, Entry]
    state: State
    caption: Entry | None
    question: Question | None

    @property
    def query(self) -> str:
        return links.write_query(self.lab, self.state)[0]

    def set_by(self, query: str, line: int) -> str:
        """The query after a link in the prose. A preset there takes the place of the figure's settings."""
        asked = _linked(query, line)
        if simplified(asked.pop("lab", Entry("lab", self.lab.key, line)).text) != self.lab.key:
            raise Mistake(line, f"this link is for another lab than its figure, which shows {self.lab.key}")
        _require_known(self.lab, asked)
        kept = dict(self.settings)
        if "preset" in asked:
            preset = self.lab.preset(_state(self.lab, {"preset": asked["preset"]}).preset)
            fields, replaced = self.lab.defaults.fields(), preset.values if preset else ()
            kept = {name: entry for name, entry in kept.items() if fields[name].kept and name not in replaced}
        # Whoever names nothing gets the lab's opening preset, and a link must not lose that.
        state = _state(self.lab, {"preset": Entry("preset", self.state.preset, line)} | kept | asked)
        look = {name: getattr(self.state, name) for name in ("hide", "columns") if name not in asked}
        return links.write_query(self.lab, state.replace(**look))[0]


def figure_of(block: Sequence[Entry], catalogue: Catalogue) -> Figure:
    named: dict[str, Entry] = {}
    for entry in block:
        if (first := named.setdefault(entry.name, entry)) != entry and entry.name != "choice":
            raise Mistake(entry.line, f"{entry.name} is given twice, here and on line {first.line}")
    pasted = _linked(named["link"].text, named["link"].line) if "link" in named else {}
    key = (pasted | named).get("lab", Entry("lab", "", 0))
    with on_line(key.line, "lab"):
        lab = catalogue.lab(simplified(key.text) or catalogue.home)
    if "omitted" in pasted:
        raise Mistake(pasted["omitted"].line, "this link leaves out an upload, which no lesson can hold")
    if not key.text and "preset" in named:
        _require_own_preset(named["preset"], catalogue)
    own = {name: entry for name, entry in named.items() if name not in WORDS}
    _require_known(lab, own, WORDS)
    settings = {name: entry for name, entry in pasted.items() if name in lab.defaults.fields()} | own
    state = _state(lab, settings)
    hidden = {*state.hide, *["caption"] * ("caption" in named)}
    if "show" in named:
        hidden = _all_but(lab, state, named["show"]) | set(state.hide)
    state = state.replace(hide=tuple(name for name in lab.hideable if name in hidden))
    return Figure(lab, settings, state, named.get("caption"), question_of(block, lab, state))


def _require_own_preset(preset: Entry, catalogue: Catalogue) -> None:
    """Of a figure that names no lab."""
    for key in catalogue.titles:  # the home lab comes first
        if simplified(preset.text) in ("", *(simplified(each.key) for each in catalogue.lab(key).presets)):
            if key == catalogue.home:
                return
            raise Mistake(preset.line, f"that preset is another lab's: add the line “lab: {key}”")


def _linked(query: str, line: int) -> dict[str, Entry]:
    texts, notices = links.read_query(query)
    if notices:
        raise Mistake(line, notices[0])
    return {name: Entry(name, text, line) for name, text in texts.items()}


def _require_known(lab: Lab[State, object], settings: Mapping[str, Entry], more: Sequence[str] = ()) -> None:
    fields = lab.defaults.fields()
    for name, entry in settings.items():
        if name not in fields:
            hint = "".join(f". Did you mean {near}?" for near in get_close_matches(name, [*fields, *more], 1))
            raise Mistake(entry.line, f"the {lab.key} lab has no parameter {quoted(name)}{hint}")


def _state(lab: Lab[State, object], settings: Mapping[str, Entry]) -> State:
    texts = {name: entry.text for name, entry in settings.items()}
    state, errors = lab.read(texts)
    for name, message in errors.items():
        raise Mistake((settings.get(name) or next(iter(settings.values()))).line, f"{name}: {message}")
    for name in links.write_query(lab, state)[1]:
        raise Mistake(settings[name].line, f"{name}: is too long for a figure")
    return state.replace(embed=True, sweep=links.sweeps(lab, state, texts))


def _all_but(lab: Lab[State, object], state: State, show: Entry) -> set[str]:
    with on_line(show.line, "show"):
        shown = set(state.fields()["hide"].parse(show.text))
    if absent := [name for name in shown if name in lab.plots and not lab.plots[name].shown(state)]:
        raise Mistake(show.line, f"show: with these settings the lab does not draw {absent[0]}")
    if "controls" in shown:
        shown |= set(lab.controls)
    return set(lab.hideable) - shown - ({"controls"} if shown & set(lab.controls) else set())

"""What a lab declares. The front end, links, sharing and both hosts follow from it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import saddle_engine as se

from .fields import Choice, Choices, Field
from .frame import Frame
from .state import Files, Refusal, State, declare

S = TypeVar("S", bound=State)
R = TypeVar("R")
Values = Mapping[str, object]
"""For some of a state's fields."""
PAGE_PARTS = {
    "presets": "Presets",
    "playback": "Play",
    "controls": "All main controls",
    "caption": "Caption",
    "table": "Table",
    "reset": "Reset",
    "more": "More",
}


@dataclass(frozen=True, kw_only=True)
class Preset(Generic[S, R]):
    label: str
    values: Values
    caption: str
    holds: Callable[[S, R], bool]
    """Given the state and the frame's results, whether the caption is true."""
    main: bool = False
    """On the first screen rather than under More."""
    sweep: tuple[str, float, float] | None = None
    """A slider that moves between two values until the user takes over."""
    plot: str = ""
    """The one that a phone turns to, if not the first."""
    keeps_game: Callable[[S], bool] = lambda state: False

    @cached_property
    def key(self) -> str:
        return "-".join("".join(c if c.isalnum() else " " for c in self.label.lower()).split())


@dataclass(frozen=True, kw_only=True)
class Plot(Generic[S]):
    title: str
    hint: str = ""
    description: str
    """Its title's help, and its stand-in for those who cannot see it."""
    square: bool = False
    fits: Mapping[str, str] = field(default_factory=dict)
    """If it has any, the plot zooms, by the state's `zoom`. Each thing that the view can fit has a label."""
    controls: Sequence[str] = ()
    """Fields that stand beside it."""
    follows_step: bool = False
    """It depends on `at_step`, so the page asks for a frame whenever the playback rests."""
    shown: Callable[[S], bool] = lambda state: True
    on_point: Callable[[S, float, float], Values | se.Work[Values]] | None = None
    """Given the state and a clicked or dragged point, the values to change."""
    on_hover: Callable[[S, float, float], str] | None = None


def in_view(plots: Mapping[str, Plot[S]], state: S) -> list[str]:
    """The plots that the page shows. A frame need not fill the others."""
    shown = [name for name, plot in plots.items() if name not in state.hide and plot.shown(state)]
    return [state.focus] if state.focus in shown else shown


@dataclass(frozen=True, kw_only=True)
class Outcome:
    values: Values = field(default_factory=dict)
    lab: str | None = None
    """Go to this lab, and set the values there."""
    ticks: Mapping[str, str] = field(default_factory=dict)
    """For a field of tick boxes, an option to tick beside those that are."""
    notice: str = ""
    text: str = ""
    """To copy or, given a file name, to save."""
    filename: str = ""


@dataclass(frozen=True, kw_only=True)
class Action(Generic[S]):
    label: str
    run: Callable[[S], Outcome | se.Work[Outcome]]
    help: str = ""
    shown: Callable[[S], bool] = lambda state: True


@dataclass(frozen=True, kw_only=True, eq=False)
class Lab(Generic[S, R]):
    """S is its state, and R the results that its frames carry."""

    key: str = ""
    """Set by the catalogue: the name of the lab's folder."""
    state: type[S]
    frames: Callable[[S], Iterator[Frame[R]]]
    """A pure function of the state. The first frame must be quick, since a drag waits for it."""
    plots: Mapping[str, Plot[S]]
    presets: Sequence[Preset[S, R]]
    controls: Sequence[str]
    """The fields and actions on the first screen."""
    more: Mapping[str, Sequence[str]]
    """The rest, under headings."""
    actions: Mapping[str, Action[S]] = field(default_factory=dict)
    opening: Preset[S, R] | None = None
    unstated: Mapping[str, str] = field(default_factory=dict)
    """What a link with settings of its own means by leaving these out, where the lab now opens otherwise."""
    shares: Sequence[str] = ()
    """The fields of its game, which follow the user to the other labs that share them. No others do."""
    settle: Callable[[S, Collection[str]], S] = lambda state, edited: state
    """Checks and adjusts a whole state, given the names just edited by hand. May raise `Refusal`."""

    @cached_property
    def hideable(self) -> dict[str, str]:
        fields = self.state.fields()
        controls = {name: (fields.get(name) or self.actions[name]).label for name in self.controls}
        return controls | {name: plot.title for name, plot in self.plots.items()} | PAGE_PARTS

    @cached_property
    def parts(self) -> dict[str, Field | Action[S]]:
        """The fields and actions that have a control."""
        names = [*self.controls, *(name for names in self.more.values() for name in names), "theme"]
        names += [name for plot in self.plots.values() for name in plot.controls]
        return {name: self.defaults.fields().get(name) or self.actions[name] for name in names}

    @cached_property
    def defaults(self) -> S:
        presets = {"": "None"} | {preset.key: preset.label for preset in self.presets}
        preset = Choice(label="Preset", options=presets, help="Explicit values override it.")
        hide = Choices(
            label="Hide", options=self.hideable, at_least_one=False, kept=True, help="Parts to hide."
        )
        plots = {"": "None"} | {name: plot.title for name, plot in self.plots.items()}
        focus = Choice(label="Focus", options=plots, kept=True, help="The plot that fills the page.")
        declared = {"preset": declare("", preset), "hide": declare((), hide), "focus": declare("", focus)}
        return self.state.extended(declared)()

    @cached_property
    def first_state(self) -> S:
        return self.with_preset(self.defaults, self.opening)

    def preset(self, key: str) -> Preset[S, R] | None:
        return next((preset for preset in self.presets if preset.key == key), None)

    def with_preset(self, state: S, preset: Preset[S, R] | None) -> S:
        kept = {name: getattr(state, name) for name, each in state.fields().items() if each.kept}
        if not preset:
            return self.defaults.replace(**kept)
        game = {name: getattr(state, name) for name in self.shares if preset.keeps_game(state)}
        return self.defaults.replace(**{**kept, **preset.values, **game, "preset": preset.key})

    def apply(self, state: S, values: Values, *, by_hand: bool = False) -> tuple[S, dict[str, str]]:
        """The state with every value that the lab accepts, and the reason for each that it refuses."""
        accepted: dict[str, object] = dict(values)
        errors: dict[str, str] = {}
        while True:
            try:
                return self.settle(state.replace(**accepted), accepted if by_hand else ()), errors
            except Refusal as refusal:
                errors[refusal.name] = str(refusal)
                if accepted.pop(refusal.name, self) is self:
                    return state, errors

    def take(
        self,
        state: S,
        texts: Mapping[str, str],
        files: Files = lambda token: None,
        *,
        edited: Collection[str],
    ) -> S:
        """The state with all the values, or a `Refusal`."""
        values, errors = state.parse(texts, files)
        if errors:
            raise Refusal(*errors.popitem())
        return self.settle(state.replace(**values), edited)

    def read(self, texts: Mapping[str, str]) -> tuple[S, dict[str, str]]:
        """The preset overridden by each good value, and the reason for each bad one."""
        if texts.keys() & self.defaults.fields().keys() - {"theme", "embed"}:
            texts = {**self.unstated, **texts}
        values, errors = self.defaults.parse(texts)
        preset = self.preset(values["preset"]) if "preset" in values else self.opening
        state, refusals = self.apply(self.with_preset(self.defaults, preset), values)
        return state, errors | refusals

    def read_keywords(self, values: Values) -> S:
        """For Python and the command line, where any bad value is an error."""
        if unknown := values.keys() - self.defaults.fields().keys():
            raise TypeError(f"unknown parameter {', '.join(sorted(unknown))}")
        texts = {
            n: ",".join(v) if isinstance(v, list | tuple) else str(v)
            for n, v in values.items()
            if v is not None
        }
        state, errors = self.read(texts)
        if errors:
            raise ValueError("; ".join(f"{name}: {message}" for name, message in errors.items()))
        return state

    def describe(self) -> dict[str, Any]:
        """The page's layout, for the browser."""
        fields = self.defaults.fields()

        def control(name: str) -> dict[str, Any]:
            if name in self.actions:
                action = self.actions[name]
                return {"name": name, "kind": "Action", "label": action.label, "help": action.help}
            return {"name": name} | fields[name].describe()

        return {
            "presets": [
                {"key": each.key, "label": each.label, "main": each.main, "plot": each.plot}
                for each in self.presets
            ],
            "controls": [control(name) for name in self.controls],
            "more": [
                {"title": title, "controls": [control(name) for name in names]}
                for title, names in {**self.more, "Look": ["theme"]}.items()
            ],
            "plots": [
                {
                    "name": name,
                    "title": plot.title,
                    "hint": plot.hint,
                    "description": plot.description,
                    "square": plot.square,
                    "fits": list(plot.fits.items()),
                    "controls": [control(name) for name in plot.controls],
                    "followsStep": plot.follows_step,
                    "points": plot.on_point is not None,
                    "hovers": plot.on_hover is not None,
                }
                for name, plot in self.plots.items()
            ],
            "hideable": list(self.hideable.items()),
        }

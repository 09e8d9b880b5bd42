"""Any lab as a Panel component, whose main controls are parameters."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar
from urllib.parse import urlencode
from weakref import WeakSet

import panel as pn
import param

import saddle_engine as se
from saddle_playground.framework.fields import Choice, Field, Flag, Number, Upload
from saddle_playground.framework.lab import Lab
from saddle_playground.hosts.protocol import Texts
from saddle_playground.hosts.wire import Reply
from saddle_playground.labs.catalogue import LABS, Catalogue

from .component import Bridge, catalogue_of
from .internals import load_into_notebook

TURN = "#"
"""Goes with Python's edits, and is no field's name. The request that brings it back has them all."""

# At import, since a widget of jupyter_bokeh does not wait for the scripts that its own cell loads.
load_into_notebook()


class Showing(Bridge):
    """One showing of a `Playground`. Each has a conversation of its own."""

    def __init__(self, catalogue: Catalogue, lab: str, texts: Texts, report: Callable[[Texts], None]) -> None:
        super().__init__(catalogue)
        self._lab, self._texts, self._report = lab, texts, report
        self._sent = self._answered = 0
        self._follow({})

    def _follow(self, texts: Texts) -> None:
        edits = {name: text for name, text in texts.items() if text != self._texts[name]}
        self._texts = self._texts | edits
        self.query = urlencode({"lab": self._lab} | self._texts)
        if edits:
            self._sent += 1
            self._send_msg({"lab": self._lab, "edits": edits | {TURN: str(self._sent)}})

    def _reply(self, request: str, text: str, reply: Reply) -> None:
        super()._reply(request, text, reply)
        if "values" not in reply:
            return
        asked = json.loads(request)
        if asked["verb"] == "link":
            # What Python set while the page was starting did not reach it.
            wanted, self._texts, self._answered = self._texts, dict(reply["values"]), self._sent
            return self._follow({} if asked["query"] == self.query else wanted)
        self._answered = int(asked.get("edits", {}).get(TURN, self._answered))
        # An answer to an older value would undo the newer one, and unbind its parameter.
        if self._answered == self._sent and reply["lab"] == self._lab:
            self._texts = dict(reply["values"])
            self._follow({})
            self._report(self._texts)


class Playground(pn.viewable.Viewer):
    """A lab, for a notebook or a Panel app. Its main controls are parameters to read, set and bind.

    Other keywords are link parameters, such as `preset="noise-floor"` or `theme="dark"`.
    `own_methods` are classes to offer beside the built-in ones.
    """

    _labs: ClassVar[tuple[str, ...]] = tuple(LABS)
    _controls: ClassVar[dict[str, Field]] = {}

    def __new__(
        cls, lab: str = Catalogue.home, *, own_methods: Sequence[type[se.Method]] = (), **values: Any
    ) -> Any:
        # Parameters belong to a class, so each lab has its own.
        return super().__new__(_with_controls(cls, catalogue_of(cls._labs, tuple(own_methods)).lab(lab)))

    def __init__(
        self, lab: str = Catalogue.home, *, own_methods: Sequence[type[se.Method]] = (), **values: Any
    ) -> None:
        catalogue = catalogue_of(self._labs, tuple(own_methods))
        bound = [name for name in self._controls if param.parameterized.resolve_ref(values.get(name))]
        references = {name: values.pop(name) for name in bound}
        state = catalogue.lab(lab).read_keywords({"embed": True} | values)
        super().__init__(**{name: getattr(state, name) for name in self._controls} | references)
        self._catalogue, self._lab, self._texts = catalogue, lab, state.texts()
        self._views: WeakSet[Showing] = WeakSet()
        self.param.watch(self._follow_parameters, list(self._controls))
        self._follow_parameters()

    def __panel__(self) -> Bridge:
        view = Showing(self._catalogue, self._lab, self._texts, self._follow_page)
        self._views.add(view)
        return view

    def _set_texts(self) -> Texts:
        return {name: field.text(getattr(self, name)) for name, field in self._controls.items()}

    def _follow_page(self, texts: Texts) -> None:
        self._texts = texts
        changed = [name for name, text in self._set_texts().items() if text != texts[name]]
        self.param.update({name: self._controls[name].parse(texts[name]) for name in changed})

    def _follow_parameters(self, *events: Any) -> None:
        texts = self._set_texts()
        self._texts = self._texts | texts
        for view in self._views:
            view._follow(texts)


class Race(Playground):
    """`Playground(lab="race")`, with no other lab behind it."""

    _labs = ("race",)


@cache
def _with_controls(kind: Any, lab: Lab[Any, Any]) -> Any:
    fields = lab.defaults.fields()
    controls = {n: fields[n] for n in lab.controls if n in fields and not isinstance(fields[n], Upload)}
    parameters = {name: _parameter(field, getattr(lab.defaults, name)) for name, field in controls.items()}
    return type(kind.__name__, (kind,), {"_controls": controls, **parameters})


def _parameter(field: Field, default: Any) -> Any:
    common: Any = {"default": default, "allow_refs": True, "label": field.label, "doc": field.help}
    if isinstance(field, Number):
        kind: Any = param.Integer if field.whole else param.Number
        may_be_empty = default is None or bool(field.blank)
        return kind(bounds=field.limits, softbounds=field.slider, allow_None=may_be_empty, **common)
    if type(field) is Choice:
        return param.Selector(objects={label: value for value, label in field.options.items()}, **common)
    if isinstance(field, Flag):
        return param.Boolean(**common)
    return (param.String if isinstance(default, str) else param.Parameter)(**common)

"""The saddle-point methods on offer, the built-in ones and the user's, and how a state sets them up."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import saddle_engine as se
from saddle_engine import Parameter

from .fields import Choices, Number
from .own_methods import place, try_out
from .state import State, declare
from .styles import Style

S = TypeVar("S", bound=State)
MAIN_METHODS = ("gda", "extragradient", "sapd")
PAGE_NAMES = {("sapd", "momentum"): "momentum", ("sapd", "dual_stepsize"): "dual_stepsize"}
"""The parameters whose controls the labs declare and place themselves."""
LAB_METHODS = {"sapdplus": "SAPD+"}
"""The key and name of each method that a single lab adds."""
MOST_OWN_METHODS = 50
"""With the built-in ones, they must not outnumber the styles."""
PROXIMAL_STYLE = Style.numbered(se.ProximalPoint.name, 63, se.ProximalPoint.summary)
"""The last style of all, which no other method reaches."""


class Registry:
    """Every method shares the Stepsize slider. Any other parameter gets a slider of its own."""

    def __init__(self, own: Sequence[type[se.Method]] = ()) -> None:
        self.own = tuple(own)
        _check(self.own)
        self.kinds = {kind.key: kind for kind in (*_built_in(), *own)}
        self.styles = {
            kind.key: Style.of_method(kind.name, i, kind.summary)
            for i, kind in enumerate((*se.METHODS, *own))
        } | {se.ProximalPoint.key: PROXIMAL_STYLE}
        self.sliders = {
            self.field_name(kind.key, name): (f"{kind.name}: {name.replace('_', ' ')}", declared, kind.key)
            for kind in self.kinds.values()
            for name, declared in kind.parameters().items()
            if self.field_name(kind.key, name) != name
        }

    def field_name(self, key: str, parameter: str) -> str:
        """The state's field that holds a method's parameter."""
        if parameter == "stepsize":
            return parameter
        return PAGE_NAMES.get((key, parameter), f"{key}_{parameter}".lower())

    def keep_clear_of(self, names: Iterable[str]) -> None:
        """Refuses a user's parameter whose field would take one of these names, or another parameter's."""
        taken = {
            *names,
            *(name for name, (_, _, key) in self.sliders.items() if self.kinds[key] not in self.own),
        }
        for kind in self.own:
            for parameter in (name for name in kind.declarations() if name != "stepsize"):
                if (name := self.field_name(kind.key, parameter)) in taken:
                    raise ValueError(
                        f"{place(kind, parameter)}: links would call this parameter {name}, which is taken. "
                        'Rename it, or give the class another key, as in key = "mine"'
                    )
                taken.add(name)

    def extend(self, state: type[S]) -> type[S]:
        """The state with a `methods` field, and a field for each of the methods' own sliders."""
        self.keep_clear_of(dir(state))
        names = {key: kind.name for key, kind in self.kinds.items()}
        methods = Choices(label="Methods", options=names, help="The methods that take part.")
        sliders = {name: _slider(*parameter) for name, parameter in self.sliders.items()}
        default = (*MAIN_METHODS, *(kind.key for kind in self.own))
        return state.extended({"methods": declare(default, methods), **sliders})

    def in_order(self, *keys: str) -> tuple[str, ...]:
        """Each once, as a state's `methods` lists them."""
        return tuple(key for key in self.kinds if key in keys)

    def method(self, key: str, state: State) -> se.Method:
        kind = self.kinds[key]
        names = {name: self.field_name(key, name) for name in kind.declarations()}
        return kind(**{name: getattr(state, field) for name, field in names.items() if hasattr(state, field)})

    def values(self, method: se.Method) -> dict[str, Any]:
        """The state's values that set a method up like this one."""
        optional = {
            name: None for name in method.unwrapped.declarations() if (method.key, name) in PAGE_NAMES
        }
        return {self.field_name(method.key, name): v for name, v in (optional | method.settings).items()}


def _built_in() -> tuple[type[se.Method], ...]:
    return (*se.METHODS, se.ProximalPoint)


def _check(own: Sequence[type[se.Method]]) -> None:
    if len(own) > MOST_OWN_METHODS:
        raise ValueError(f"{len(own)} methods of your own are more than the limit of {MOST_OWN_METHODS}")
    names = {kind.key: kind.name for kind in _built_in()} | LAB_METHODS
    for kind in own:
        try_out(kind)
        if kind.key in names:
            raise ValueError(
                f"{place(kind, 'key')}: its key {kind.key!r} already stands for {names[kind.key]}. "
                f'Rename the class, or give it another key, as in key = "my_{kind.key}"'
            )
        if kind.name in names.values():
            raise ValueError(f"{place(kind, 'name')}: another method already has the name {kind.name!r}")
        names[kind.key] = kind.name


def _slider(label: str, declared: Parameter, key: str) -> Any:
    reach = 1000 * max(abs(declared.low), abs(declared.high))
    least = declared.low / 1000 if declared.log else -reach
    if declared.whole:  # usually a count of inner steps, so a large one would stall the server
        least, reach = declared.low, declared.high
    field = Number(
        label=label,
        symbol=declared.symbol,
        help=declared.help,
        slider=(declared.low, declared.high),
        limits=(least if declared.minimum is None else max(least, declared.minimum), reach),
        log=declared.log,
        whole=declared.whole,
        shown=lambda state: key in state.methods,
    )
    return declare(declared.default, field)

"""For a lab that looks at one method at a time."""

from dataclasses import replace
from typing import Any, TypeVar

from ..kit.fields import Choice
from ..kit.roster import Roster
from ..kit.state import declare
from .state import MatrixState

S = TypeVar("S", bound=MatrixState)


def with_one_method(roster: Roster, state: type[S]) -> type[S]:
    """`roster.extend(state)` with a field `method`, and with only that method's parameters on show."""
    extended = roster.extend(state)
    owners: dict[str, list[str]] = {}
    for key, kind in roster.kinds.items():
        for parameter in kind.declarations():
            owners.setdefault(roster.field_name(key, parameter), []).append(key)

    def shown_for(name: str, keys: list[str]) -> Any:
        field = replace(extended.fields()[name], shown=lambda s: s.method in keys, idle=lambda s: False)
        return declare(getattr(extended, name), field)

    names = {key: kind.name for key, kind in roster.kinds.items()}
    chooser = declare("sapd", Choice(label="Method", options=names, help="The method to look at."))
    sliders = {name: shown_for(name, keys) for name, keys in owners.items() if name in extended.fields()}
    return extended.extended({"method": chooser, **sliders})

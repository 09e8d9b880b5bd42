"""What a step can read besides its arguments: globals, closures and attributes, found from its code.

No number of trial runs would be sure to see a rare coin toss or a late switch, but their sources can be seen.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from io import IOBase
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..core.method import Method

LIBRARIES = sys.stdlib_module_names - {"__main__"} | {"numpy", "scipy"}
CHANCE = ("random.", "_random.", "secrets.", "time.", "datetime.", "numpy.random.", "scipy.stats.")


@dataclass(frozen=True)
class Surroundings:
    places: tuple[Callable[[], Any], ...]
    """Each reads one value."""
    unrepeatable: bool
    """One of them is a source of chance, a clock or an iterator."""
    at_first: tuple[Any, ...] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "at_first", self.snapshot())

    def snapshot(self) -> tuple[Any, ...]:
        return tuple([fingerprint(read()) for read in self.places])


def fingerprint(value: Any) -> Any:
    """Hashable, and different once the value has changed."""
    if type(value) is FunctionType:  # by far the commonest
        return value
    if isinstance(value, tuple):
        return tuple(map(fingerprint, value))
    try:
        hash(value)
    except TypeError:
        return id(value), value.tobytes() if isinstance(value, np.ndarray) else repr(value)
    return value


def surroundings(method: Method) -> Surroundings:
    """Every name that the step or its helpers mention is looked up on everything that they can reach."""
    names, reached, owners = {"step", "__call__"}, dict[int, Any](), list[tuple[Any, bool]]()
    places: dict[tuple[int, str], Callable[[], Any]] = {}
    fresh, searched = list[Any]([method]), set[str]()
    while fresh or names != searched:
        found = {id(each): each for each in fresh if id(each) not in reached}
        reached |= found
        new = [(each, _in_library(each)) for each in found.values()]
        names.update(*(_names(f.__code__) for f, known in new if isinstance(f, FunctionType) and not known))
        owners += new
        fresh = []
        for owner, in_library in new if names == searched else owners:
            fresh += _contents(owner, in_library)
            if in_library and not isinstance(owner, ModuleType):
                continue
            for name, read in _places(owner, names):
                fresh.append(read())
                if not (in_library or (owner is method.unwrapped and name in owner.declarations())):
                    places[id(owner), name] = read
        searched = set(names)
    # NumPy loads its `random` on first use, so it may not be there to reach yet.
    chance = "random" in names or any(map(_is_unrepeatable, reached.values()))
    return Surroundings(tuple(places.values()), chance)


def _is_unrepeatable(value: Any) -> bool:
    return (isinstance(value, Iterator) and not isinstance(value, IOBase)) or _home(value).startswith(CHANCE)


def _contents(owner: Any, in_library: bool) -> Iterable[Any]:
    if isinstance(owner, dict | list | tuple):
        return owner.values() if isinstance(owner, dict) else owner
    if isinstance(owner, MethodType | staticmethod | classmethod):
        return [owner.__func__, getattr(owner, "__self__", None)]
    if isinstance(owner, partial):
        return [owner.func, owner.args, owner.keywords]
    if isinstance(owner, property):
        return [owner.fget]
    return [] if in_library else (owner if isinstance(owner, type) else type(owner)).__mro__


def _places(owner: Any, names: set[str]) -> Iterator[tuple[str, Callable[[], Any]]]:
    spaces = [(getattr(owner, "__dict__", {}), names)]
    if isinstance(owner, FunctionType):
        spaces.append((owner.__globals__, _names(owner.__code__)))
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(owner, name):
                yield name, partial(getattr, owner, name)
        for name, cell in zip(owner.__code__.co_freevars, owner.__closure__ or (), strict=True):
            yield f"cell {name}", partial(getattr, cell, "cell_contents")
    for space, wanted in spaces:
        for name in wanted & space.keys():
            yield name, partial(space.get, name)


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _home(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__ + "."
    owner = getattr(value, "__self__", None)  # as of `random.random`, a bound method
    return _home(owner) if owner is not None else f"{getattr(value, '__module__', type(value).__module__)}."


def _in_library(value: Any) -> bool:
    return _home(value).partition(".")[0] in LIBRARIES

"""Prove a step linear for all games and all values of its parameters, by running it on symbols.

The symbols allow only sums of vectors of one block, and multiples of them. Anything else, such as a branch, a
NumPy function or a look at the gradient count, ends the proof and leaves the step to `linearity`'s trials.
"""

import dataclasses
from dataclasses import dataclass, field
from functools import cache, lru_cache
from numbers import Real
from types import SimpleNamespace
from typing import Any, NoReturn

from ..core.method import Method
from .surroundings import Surroundings, fingerprint, surroundings
from .trees import form, leaves


@dataclass(frozen=True, eq=False)
class Family:
    """The methods that differ from `example` in their parameters' values alone. It can be a cache key."""

    example: Method
    surroundings: Surroundings


@dataclass(frozen=True)
class Keyed:
    """A method as an argument of a cached function, where only `key` tells it from others."""

    key: tuple[Any, ...]
    example: Method = field(compare=False)


def family_of(method: Method) -> Family:
    """A new one once anything that the step reads has changed, as a global may in a notebook."""
    optional, fixed = _fields(type(method))
    key = (
        type(method),
        *[getattr(method, name) is None for name in optional],
        *[fingerprint(getattr(method, name, None)) for name in fixed],
    )
    family = _family(Keyed(key, method))
    now = family.surroundings.snapshot()
    return family if now == family.surroundings.at_first else _family(Keyed((key, now), method))


def is_proved(method: Method, sizes: tuple[int, int]) -> bool:
    """If so, it is time-invariant, treats coordinates alike, takes arrays and leaves its inputs alone."""
    return proved_family(method, sizes) is not None


def proved_family(method: Method, sizes: tuple[int, int]) -> Family | None:
    family = family_of(method)
    return family if _proof(family, not sizes[0], not sizes[1]) else None


@cache
def _fields(kind: type[Method]) -> tuple[list[str], list[str]]:
    """The optional parameters, and the fields that are no parameters."""
    optional = [name for name in kind.declarations() if name not in kind.parameters()]
    return optional, [each.name for each in dataclasses.fields(kind) if each.name not in kind.declarations()]


@lru_cache(256)
def _family(keyed: Keyed) -> Family:
    return Family(keyed.example, surroundings(keyed.example))


@lru_cache(256)
def _proof(family: Family, no_x: bool, no_y: bool) -> bool:
    example, around = family.example, family.surroundings
    if around.unrepeatable:
        return False
    method = object.__new__(type(example))
    for name in (each.name for each in dataclasses.fields(example)):
        value = _Number() if name in example.settings else getattr(example, name, None)
        object.__setattr__(method, name, value)
    x, y, before = _Vector(no_x), _Vector(no_y), around.snapshot()
    step: Any = method.step
    oracle = _oracle(x, y)
    try:
        first = step(oracle, x, y, None)
        later = step(oracle, *first)
        pairs = list(zip(leaves(first), leaves(later), strict=True))
    except Exception:
        return False  # a real mistake will surface in the trials, on real arrays
    repeats = form(first) == form(later) and all(a is b and isinstance(a, _Vector) for a, b in pairs)
    return repeats and first[0] is x and first[1] is y and around.snapshot() == before


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("this cannot be proved linear")


class _Symbol:
    __array_ufunc__ = None
    __array__ = __array_function__ = __bool__ = __eq__ = __ne__ = __hash__ = _refuse

    def __neg__(self) -> Any:
        return self


class _Number(_Symbol):
    """Any value of a parameter, or of arithmetic on parameters."""

    def _combined(self, other: Any) -> Any:
        return self if isinstance(other, _Number | Real) else NotImplemented

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _combined
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = _combined


class _Vector(_Symbol):
    """One object stands for every vector of its block that is linear in the state and the noise."""

    def __init__(self, empty: bool) -> None:
        self._empty = empty

    def __len__(self) -> int:
        return 0 if self._empty else _refuse()

    def _added(self, other: Any) -> Any:
        return self if other is self else _refuse()

    def _scaled(self, other: Any) -> Any:
        return self if isinstance(other, _Number | Real) else _refuse()

    __add__ = __sub__ = _added
    __mul__ = __rmul__ = __truediv__ = _scaled
    __iadd__ = __isub__ = __imul__ = __itruediv__ = _refuse


def _oracle(x: _Vector, y: _Vector) -> SimpleNamespace:
    def gradient(block: _Vector) -> Any:
        return lambda at_x, at_y: block if at_x is x and at_y is y else _refuse()

    return SimpleNamespace(
        grad_x=gradient(x),
        grad_y=gradient(y),
        phi_grad_x=gradient(x),
        phi_grad_y=gradient(y),
        prox_f=lambda point, stepsize: x + point * stepsize,
        prox_g=lambda point, stepsize: y + point * stepsize,
        project_x=lambda point: x + point,
        project_y=lambda point: y + point,
    )

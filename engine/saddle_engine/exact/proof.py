"""Prove a step linear for all games and all values of its parameters, by running it on symbols.

The symbols allow only sums of vectors of one block, and multiples of them. Anything else, such as a branch, a
NumPy function of a vector or a look at the gradient count, ends the proof and leaves the step to trials.
"""

import dataclasses
from dataclasses import dataclass, field
from functools import cache, lru_cache
from numbers import Real
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from ..core.method import AnyValue, Method
from .surroundings import Surroundings, fingerprint, surroundings
from .trees import form, leaves, map_leaves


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
    key = _key(method)
    family = _family(Keyed(key, method))
    now = family.surroundings.snapshot()
    return family if now == family.surroundings.at_first else _family(Keyed((key, now), method))


def _key(method: Method) -> tuple[Any, ...]:
    optional, fixed = _fields(type(method))
    values: list[Any] = [getattr(method, name, None) for name in fixed]
    return (
        type(method),
        *[getattr(method, name) is None for name in optional],
        *[_key(value) if _is_inner(method, value) else fingerprint(value) for value in values],
    )


def _is_inner(method: Method, value: Any) -> bool:
    """Whether a field holds the method that this one wraps, and whose parameters it shows as its own."""
    return isinstance(value, Method) and value.unwrapped is method.unwrapped


def is_proved(method: Method, sizes: tuple[int, int], *, counting: bool = False) -> bool:
    """If so, it is linear, treats coordinates alike, takes arrays and leaves its inputs alone.

    It is time-invariant too, unless `counting` allows it plain numbers in its memory.
    """
    return _proof(family_of(method), not sizes[0], not sizes[1], counting)


def proved_family(method: Method, sizes: tuple[int, int]) -> Family | None:
    family = family_of(method)
    return family if _proof(family, not sizes[0], not sizes[1], False) else None


@cache
def _fields(kind: type[Method]) -> tuple[list[str], list[str]]:
    """The optional parameters, and the fields that are no parameters."""
    optional = [name for name in kind.declarations() if name not in kind.parameters()]
    return optional, [each.name for each in dataclasses.fields(kind) if each.name not in kind.declarations()]


@lru_cache(256)
def _family(keyed: Keyed) -> Family:
    return Family(keyed.example, surroundings(keyed.example))


@lru_cache(256)
def _proof(family: Family, no_x: bool, no_y: bool, counting: bool) -> bool:
    around = family.surroundings
    if around.unrepeatable:
        return False
    x, y, before = _Vector(no_x), _Vector(no_y), around.snapshot()
    step: Any = _on_symbols(family.example).step
    oracle, count = _oracle(x, y), _Number()

    def any_count(leaf: Any) -> Any:
        return count if counting and isinstance(leaf, Real | _Number) else leaf

    try:
        first = map_leaves(any_count, step(oracle, x, y, None))
        later = map_leaves(any_count, step(oracle, *first))
        pairs = list(zip(leaves(first), leaves(later), strict=True))
    except Exception:
        return False  # a real mistake will surface in the trials, on real arrays
    repeats = all(a is b and (a is count or isinstance(a, _Vector)) for a, b in pairs)
    returns_z = first[0] is x and first[1] is y
    return repeats and form(first) == form(later) and returns_z and around.snapshot() == before


def _on_symbols(example: Method) -> Method:
    method = object.__new__(type(example))
    for name in (each.name for each in dataclasses.fields(example)):
        value: Any = getattr(example, name, None)
        if name in example.declarations() and value is not None:
            value = _Number()
        object.__setattr__(method, name, _on_symbols(value) if _is_inner(example, value) else value)
    return method


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("this cannot be proved linear")


class _Symbol:
    __array_ufunc__: Any = None
    __array__ = __array_function__ = __bool__ = __eq__ = __ne__ = __hash__ = _refuse

    def __neg__(self) -> Any:
        return self


class _Number(_Symbol, AnyValue):
    """Any value of a parameter or a count, or of arithmetic on them."""

    def _combined(self, other: Any) -> Any:
        return self if isinstance(other, _Number | Real) else NotImplemented

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _combined
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = _combined

    def __array_ufunc__(self, function: np.ufunc, way: str, *inputs: Any, **options: Any) -> Any:
        elementwise = way == "__call__" and function.nout == 1 and not (options or function.signature)
        return self if elementwise and all(isinstance(each, _Number | Real) for each in inputs) else _refuse()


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
        resolvent=lambda at_x, at_y, primal, dual: (x + at_x * primal, y + at_y * dual),
        problem=SimpleNamespace(encode=lambda block: block, decode=lambda block: block),
        project_x=lambda point: x + point,
        project_y=lambda point: y + point,
    )

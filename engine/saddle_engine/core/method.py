"""The contract that every method keeps: declared parameters, and one step."""

import dataclasses
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, Self

import numpy as np

from .arguments import Array, finite_array
from .oracle import Oracle

Value = Any
"""A parameter's value: a number, or an array of them for a whole grid."""

Step = tuple[Array, Array, Any]


class AnyValue:
    """Stands for every value of a parameter, in a proof."""


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """`low` to `high` is the range of sliders and searches. Values outside it are still valid."""

    default: float | None
    low: float
    high: float
    log: bool = False
    whole: bool = False
    """The step gets it as an int."""
    minimum: float | None = None
    symbol: str = ""
    help: str = ""

    def __post_init__(self) -> None:
        if not self.low < self.high or (self.log and self.low <= 0):
            raise ValueError("a parameter needs low < high, and low > 0 on a log scale")


STEPSIZE = Parameter(default=0.1, low=0.003, high=3, log=True, symbol="η", help="How far each step goes.")


def parameter(default: float | None, **declaration: Any) -> Any:
    """Declare a method's field, with the keywords of `Parameter`. A default of None makes it optional."""
    return dataclasses.field(default=default, metadata={Parameter: Parameter(default=default, **declaration)})


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """Subclass it as a frozen, keyword-only dataclass. A field named `stepsize` needs no declaration."""

    name: ClassVar[str]
    key: ClassVar[str]
    """The name in links and on the command line."""
    summary: ClassVar[str] = ""
    """What it does, in a plain sentence."""
    rule: ClassVar[str] = ""
    """Its update, as a line of text."""
    treats_coordinates_alike: ClassVar[bool] = False
    """True if rotating x or y rotates the run with it. Once that is checked, games are split by their SVD."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        cls.summary, cls.rule = vars(cls).get("summary", ""), vars(cls).get("rule", "")
        cls.key = vars(cls).get("key", cls.__name__.lower())

    def __post_init__(self) -> None:
        for name, declared in self.declarations().items():
            value = getattr(self, name)
            # A schedule makes a new method at every step, so the usual case must be quick.
            if isinstance(value, float) and (declared.minimum or 0) < value < math.inf and value > 0:
                object.__setattr__(self, name, round(value) if declared.whole else float(value))
            elif not isinstance(value, AnyValue) and (value is not None or declared.default is not None):
                array = finite_array(name, value, minimum=declared.minimum, positive=declared.log)
                array = array.round().astype(int) if declared.whole else array
                object.__setattr__(self, name, array if array.ndim else array.item())

    @abstractmethod
    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        """Return the next x, y and memory. Memory is None at first, then arrays or tuples of them."""

    @classmethod
    def declarations(cls) -> dict[str, Parameter]:
        return _declarations(cls)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """Those that get a slider and that searches tune: all but the optional ones."""
        return {name: each for name, each in cls.declarations().items() if each.default is not None}

    @classmethod
    def at_defaults(cls) -> Self:
        return cls(**{name: declared.default for name, declared in cls.parameters().items()})

    @property
    def settings(self) -> dict[str, Value]:
        """The value of each declared parameter that has one."""
        values = {name: getattr(self, name) for name in self.declarations()}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def unwrapped(self) -> "Method":
        """The method that declares the parameters: this one, unless it is a schedule or the like."""
        return self

    def stepsizes_at(self, step: int) -> tuple[Value, Value]:
        """η and ηy in a step, counted from 0. A method with no stepsize has 1."""
        primal = self.settings.get("stepsize", 1.0)
        return primal, self.settings.get("dual_stepsize", primal)

    @cached_property
    def grid_shape(self) -> tuple[int, ...]:
        shapes = {name: value.shape for name, value in self.settings.items() if isinstance(value, np.ndarray)}
        if len(distinct := set(shapes.values())) <= 1:
            return next(iter(distinct), ())
        try:
            return np.broadcast_shapes(*shapes.values())
        except ValueError:
            raise ValueError(f"the parameters' shapes do not broadcast together: {shapes}") from None

    def replace(self, **values: Value) -> Self:
        return dataclasses.replace(self, **values)

    def select(self, points: int | slice | np.ndarray) -> Self:
        """The method at some points of its flattened grid."""
        shape = self.grid_shape
        arrays = {name: value for name, value in self.settings.items() if isinstance(value, np.ndarray)}
        if not arrays:
            return self
        return self.replace(**{name: np.broadcast_to(a, shape).flat[points] for name, a in arrays.items()})


@cache
def _declarations(kind: type[Method]) -> dict[str, Parameter]:
    return {
        field.name: field.metadata.get(Parameter, STEPSIZE)
        for field in dataclasses.fields(kind)
        if Parameter in field.metadata or field.name == "stepsize"
    }

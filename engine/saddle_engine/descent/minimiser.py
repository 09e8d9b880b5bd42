"""The looser contract of methods that need values or Hessians, and the count of what they ask for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..core.arguments import Array, require_instance
from ..core.method import Method
from ..core.noise import sampler
from ..core.oracle import Oracle, Problem

NO_Y = np.empty(0)


class Stalled(Exception):
    """Raised by a step that cannot go on. Its argument, a `Status`, is the run's verdict."""


class Point:
    """A point whose value and gradient are each counted when first read. The free ones are for watching."""

    def __init__(self, meter: "Meter", x: Array) -> None:
        self.meter, self.x = meter, x

    @cached_property
    def value(self) -> float:
        self.meter.values += 1
        return self.free_value

    @cached_property
    def gradient(self) -> Array:
        self.meter.gradients += 1
        return self.free_gradient

    @cached_property
    def free_value(self) -> float:
        return float(self.meter.function.value(self.x))

    @cached_property
    def free_gradient(self) -> Array:
        return self.meter.function.gradient(self.x)


class Meter(Problem):
    """A minimiser's only view of a function. `noise` and `seed` are for the methods with a fixed stepsize."""

    curvature = (0.0, 0.0)

    def __init__(self, function: Any, start: Array, *, noise: float = 0.0, seed: int = 0) -> None:
        self.function, self.noise, self.seed = function, noise, seed
        self.sizes = (len(start), 0)
        self.values = self.gradients = self.hessians = 0
        self.latest = Point(self, start)
        self.jumps: list[Any] = []
        """What projective acceleration has tried."""

    @property
    def counts(self) -> tuple[int, int, int]:
        return self.values, self.gradients, self.hessians

    def at(self, x: Array) -> Point:
        """Asking about one x twice in a row is paid for once."""
        if x is not self.latest.x and x.tobytes() != self.latest.x.tobytes():
            self.latest = Point(self, x.copy())  # the caller may write over its array
        return self.latest

    def value(self, x: Array) -> float:
        return self.at(x).value

    def gradient(self, x: Array) -> Array:
        return self.at(x).gradient

    def hessian(self, x: Array) -> Array:
        self.hessians += 1
        return self.function.hessian(x)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.at(x).gradient

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return y

    def f_grad(self, x: Array) -> Any:
        return 0.0  # quicker than multiplying by a curvature of 0


class Minimiser(ABC):
    name: ClassVar[str]
    """In tables and legends. It is the class's own unless the class sets one."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    @abstractmethod
    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        """The next iterate and memory, which is None at first. May raise `Stalled`.

        After a projective jump, `point` is the landing and not the point that was last returned.
        """


@dataclass(frozen=True)
class Stepped(Minimiser):
    """A `Method` as a minimiser. It draws the noise that `simulate` would."""

    method: Method

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        oracle, last, stored = memory or (self._oracle(meter), None, None)
        meter.latest = point
        # It starts from rest after a jump: momentum carried across one can make heavy ball diverge.
        x, _, stored = self.method.step(oracle, point.x, NO_Y, stored if point is last else None)
        point = Point(meter, x)
        return point, (oracle, point, stored)

    def _oracle(self, meter: Meter) -> Oracle:
        if not meter.noise:
            return Oracle(meter)
        draw = sampler(meter.seed, self.method)
        return Oracle(meter, lambda size: meter.noise * draw((size,)))


def as_minimiser(method: Method | Minimiser) -> Minimiser:
    if isinstance(method, Method):
        if method.grid_shape:
            raise ValueError("method must have one number per parameter; only analyze takes grids")
        return Stepped(method)
    require_instance("method", method, Minimiser, "Newton() or GradientDescent(stepsize=0.1)")
    return method

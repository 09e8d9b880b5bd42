"""Methods made of other methods: schedules, averages and two timescales. Steps are counted from 0."""

import dataclasses
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.method import Method, Step, Value
from ..core.oracle import Oracle

STEPSIZES = ("stepsize", "dual_stepsize")


@dataclass(frozen=True, kw_only=True)
class Wrapper(Method):
    """It has the name, the parameters and the noise of the method inside it."""

    method: Method = field(kw_only=False)

    def __post_init__(self) -> None:
        require_instance("method", self.method, Method, "GDA(stepsize=0.1)")
        for name in ("name", "key", "summary", "rule", "treats_coordinates_alike"):
            object.__setattr__(self, name, getattr(self.method, name))

    @property
    def unwrapped(self) -> Method:
        return self.method.unwrapped

    @property
    def settings(self) -> dict[str, Value]:
        return self.method.settings

    def replace(self, **values: Value) -> Self:
        own = {each.name: values.pop(each.name) for each in dataclasses.fields(self) if each.name in values}
        return dataclasses.replace(self, **{"method": self.method.replace(**values)} | own)

    def stepsizes_at(self, step: int) -> tuple[Value, Value]:
        return self.method.stepsizes_at(step)


@dataclass(frozen=True, kw_only=True)
class Schedule(Wrapper):
    """Scales both stepsizes, and leaves momentum and memory alone."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if "stepsize" not in self.settings:
            raise ValueError(f"method {self.name} has no stepsize for a schedule to scale")

    @abstractmethod
    def factor(self, step: Any) -> Value: ...

    def stepsizes_at(self, step: int) -> tuple[Value, Value]:
        primal, dual = self.method.stepsizes_at(step)
        return self.factor(step) * primal, self.factor(step) * dual

    def at(self, step: Any) -> Method:
        """The method inside, with the stepsizes of this step."""
        factor, settings = self.factor(step), self.settings
        return self.method.replace(
            **{name: factor * settings[name] for name in STEPSIZES if name in settings}
        )

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        taken, stored = memory or (0, None)
        x, y, stored = self.at(taken).step(oracle, x, y, stored)
        return x, y, (taken + 1, stored)


@dataclass(frozen=True, kw_only=True)
class Decaying(Schedule):
    """ηₖ = η(1 + k/delay)^(−power)."""

    power: float = 1.0
    delay: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        finite_number("delay", self.delay, positive=True)
        if not 0 <= finite_number("power", self.power) <= 1:
            raise ValueError(f"power must be from 0 to 1, not {self.power:g}")

    def factor(self, step: Any) -> Value:
        return (1 + step / self.delay) ** -self.power


@dataclass(frozen=True, kw_only=True)
class Staged(Schedule):
    """Stage t lasts length·2ᵗ steps at η/2ᵗ: the idea of multistage SAPD, not its constants."""

    length: int = 25

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("length", self.length, minimum=1)

    def factor(self, step: Any) -> Value:
        return 0.5 ** np.floor(np.log2(1 + step / self.length))


@dataclass(frozen=True, kw_only=True)
class Averaged(Wrapper):
    """z̄ₖ = z̄ₖ₋₁ + w(zₖ − z̄ₖ₋₁), with w = 1/k ("uniform") or 2/(k + 1) ("linear"). It is never fed back."""

    weights: str = "uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights not in ("uniform", "linear"):
            raise ValueError(f"weights must be uniform or linear, not {self.weights!r}")

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        taken, *inner = memory or (0, x, y, None)
        weight = 1 / (taken + 1) if self.weights == "uniform" else 2 / (taken + 2)
        encode, decode = oracle.problem.encode, oracle.problem.decode
        x, y = (1 - weight) * decode(x), (1 - weight) * decode(y)  # first, as a step may work in place
        new_x, new_y, stored = self.method.step(oracle, *inner)
        x, y = encode(x + weight * decode(new_x)), encode(y + weight * decode(new_y))
        return x, y, (taken + 1, new_x, new_y, stored)


@dataclass(frozen=True, kw_only=True)
class TwoTimescales(Wrapper):
    """ηy = ratio·η, whatever a schedule or a search makes of η.

    A method with no `dual_stepsize` has its gradients in y multiplied, which is the same for a linear step.
    """

    ratio: float

    def __post_init__(self) -> None:
        super().__post_init__()
        finite_number("ratio", self.ratio, positive=True)
        if "dual_stepsize" in self.settings:
            raise ValueError(f"method {self.name} has a dual_stepsize, so a ratio cannot set it")

    def stepsizes_at(self, step: int) -> tuple[Value, Value]:
        primal, dual = self.method.stepsizes_at(step)
        return primal, self.ratio * dual

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        if self._on_two_stepsizes:
            return self._on_two_stepsizes.step(oracle, x, y, memory)
        hastened: Any = _Hastened(oracle, self.ratio)
        return self.method.step(hastened, x, y, memory)

    @cached_property
    def _on_two_stepsizes(self) -> Method | None:
        if "dual_stepsize" not in self.unwrapped.declarations() or isinstance(self.method, Wrapper):
            return None
        return self.method.replace(dual_stepsize=self.ratio * self.settings["stepsize"])


@dataclass(frozen=True)
class _Hastened:
    oracle: Oracle
    ratio: float

    def __getattr__(self, name: str) -> Any:
        return getattr(self.oracle, name)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self.ratio * self.oracle.grad_y(x, y)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.ratio * self.oracle.phi_grad_y(x, y)

    def prox_g(self, y: Array, stepsize: Value) -> Array:
        return self.oracle.prox_g(y, self.ratio * stepsize)

    def resolvent(self, x: Array, y: Array, stepsize: Value, dual_stepsize: Value) -> tuple[Array, Array]:
        return self.oracle.resolvent(x, y, stepsize, self.ratio * dual_stepsize)


def without_average(method: Method) -> Method:
    """The method whose iterates are averaged, on the same schedule and the same noise."""
    if not isinstance(method, Wrapper):
        return method
    inner = without_average(method.method)
    return inner if isinstance(method, Averaged) else method.replace(method=inner)

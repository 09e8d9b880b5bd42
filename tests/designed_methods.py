"""Users' methods with 0, 1 and 3 parameters, and one that is not linear."""

from dataclasses import dataclass

import numpy as np

import saddle_engine as se


@dataclass(frozen=True, kw_only=True)
class Fixed(se.Method):
    def step(self, oracle, x, y, memory):
        return x - 0.2 * oracle.grad_x(x, y), y + 0.2 * oracle.grad_y(x, y), None


@dataclass(frozen=True, kw_only=True)
class Damped(se.Method):
    """GDA, with a parameter that is not called stepsize and runs the other way."""

    damping: float = se.parameter(0.9, low=0, high=1)

    def step(self, oracle, x, y, memory):
        size = 1 - self.damping
        return x - size * oracle.grad_x(x, y), y + size * oracle.grad_y(x, y), None


@dataclass(frozen=True, kw_only=True)
class Dials(se.Method):
    ahead: float = se.parameter(1.0, low=0, high=2)
    stepsize: float = 0.1
    ratio: float = se.parameter(1.0, low=0.2, high=5, log=True)

    def step(self, oracle, x, y, memory):
        moved = x - self.stepsize * oracle.grad_x(x, y)
        return moved, y + self.ratio * self.stepsize * oracle.grad_y(x + self.ahead * (moved - x), y), None


@dataclass(frozen=True, kw_only=True)
class Signs(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        return x - self.stepsize * np.sign(oracle.grad_x(x, y)), y + self.stepsize * oracle.grad_y(x, y), None

"""Methods that a user might write, each dear in another way."""

import math
from dataclasses import dataclass

import numpy as np

import saddle_engine as se


@dataclass(frozen=True, kw_only=True)
class Clipped(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        down, up = np.clip(oracle.grad_x(x, y), -1, 1), np.clip(oracle.grad_y(x, y), -1, 1)
        return x - self.stepsize * down, y + self.stepsize * up, None


@dataclass(frozen=True, kw_only=True)
class Adam(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        field = np.concatenate([oracle.grad_x(x, y), -oracle.grad_y(x, y)])
        k, mean, square = memory or (1, 0 * field, 0 * field)
        mean, square = 0.5 * mean + 0.5 * field, 0.99 * square + 0.01 * field**2
        move = self.stepsize * mean / (1 - 0.5**k) / (np.sqrt(square / (1 - 0.99**k)) + 1e-8)
        return x - move[: len(x)], y - move[len(x) :], (k + 1, mean, square)


@dataclass(frozen=True, kw_only=True)
class Three(se.Method):
    stepsize: float
    momentum: float = se.parameter(-0.2, low=-0.9, high=0.9)
    optimism: float = se.parameter(0.5, low=0, high=1)

    def step(self, oracle, x, y, memory):
        down, up = oracle.grad_x(x, y), oracle.grad_y(x, y)
        last_x, last_y, last_down, last_up = memory or (x, y, down, up)
        new_x = x - self.stepsize * (down + self.optimism * (down - last_down)) + self.momentum * (x - last_x)
        new_y = y + self.stepsize * (up + self.optimism * (up - last_up)) + self.momentum * (y - last_y)
        return new_x, new_y, (x, y, down, up)


@dataclass(frozen=True, kw_only=True)
class Counting(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        stepsize = self.stepsize / math.sqrt(k := (memory or 0) + 1)
        return x - stepsize * oracle.grad_x(x, y), y + stepsize * oracle.grad_y(x, y), k


@dataclass(frozen=True, kw_only=True)
class Costly(se.Method):
    stepsize: float

    def step(self, oracle, x, y, memory):
        for _ in range(50):
            y = y + self.stepsize / 50 * np.tanh(oracle.grad_y(x, y))
        return x - self.stepsize * oracle.grad_x(x, y), y, None

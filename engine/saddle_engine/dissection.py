"""One step taken apart, from the calls that a method makes of its oracle. So any method has an anatomy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .core.arguments import Array, finite_array, finite_number, whole_number
from .core.method import Method
from .core.noise import sampler
from .core.oracle import Noise, NumberOracle, Oracle, Problem
from .core.work import Progress, Work, finish, in_slices
from .exact.proof import is_proved
from .exact.trees import leaves, map_leaves
from .methods.wrappers import without_average


@dataclass(frozen=True, eq=False)
class Evaluation:
    point: Array
    F: Array
    """As the method saw it, noise and all. NaN in a block that it did not ask for here."""
    of_phi: bool
    """Whether f and g were left out, for the prox to take."""


@dataclass(frozen=True, eq=False)
class Anatomy:
    before: Array
    after: Array
    evaluations: tuple[Evaluation, ...]
    stepsizes: Array
    """For each coordinate."""
    remembers: bool
    """Whether the step had vectors in its memory to draw on."""

    @property
    def used(self) -> Array:
        """F, with each block as it was last evaluated."""
        used = np.zeros_like(self.before)
        for each in self.evaluations:
            used = np.where(np.isnan(each.F), used, each.F)
        return used

    @property
    def remainder(self) -> Array:
        """The part of the step that is not −ηF: what momentum, a prox or a projection adds."""
        move = self.after - self.before
        rest = move + self.stepsizes * self.used
        return rest * (np.abs(rest) > 1e-12 * np.abs([self.before, move]).max())


class _Recorder(Oracle):
    def __init__(self, problem: Problem, noise: Noise | None) -> None:
        super().__init__(problem, noise)
        self.calls: list[Evaluation] | None = None

    def grad_x(self, x: Array, y: Array) -> Array:
        return self._record(super().grad_x, x, y, block=0, of_phi=False)

    def grad_y(self, x: Array, y: Array) -> Array:
        return self._record(super().grad_y, x, y, block=1, of_phi=False)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self._record(super().phi_grad_x, x, y, block=0, of_phi=True)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self._record(super().phi_grad_y, x, y, block=1, of_phi=True)

    def resolvent(self, x: Array, y: Array, stepsize: Any, dual_stepsize: Any) -> tuple[Array, Array]:
        new_x, new_y = super().resolvent(x, y, stepsize, dual_stepsize)
        if self.calls is not None:
            F = np.append((x - new_x) / stepsize, (y - new_y) / dual_stepsize)
            self.calls.append(Evaluation(np.append(new_x, new_y), F, of_phi=False))
        return new_x, new_y

    def _record(
        self, evaluate: Callable[[Array, Array], Array], x: Array, y: Array, block: int, of_phi: bool
    ) -> Array:
        calls, self.calls = self.calls, None  # one gradient is made from another, and counts once
        gradient, self.calls = evaluate(x, y), calls
        if calls is not None:
            point, F = np.append(x, y), np.full(len(x) + len(y), np.nan)
            part = slice(len(x), None) if block else slice(len(x))
            if calls and (calls[-1].point == point).all() and np.isnan(calls[-1].F[part]).all():
                F = calls.pop().F
            F[part] = -gradient if block else gradient
            calls.append(Evaluation(point, F, of_phi))
        return gradient


def dissect(
    problem: Problem, method: Method, *, start: ArrayLike, step: int, noise: float = 0.0, seed: int = 0
) -> Anatomy:
    """The step that leads to iterate number `step` of the run that `simulate` gives.

    An average takes no step of its own, so for one it is the step of the iterate that is averaged.
    """
    return finish(dissecting(problem, method, start=start, step=step, noise=noise, seed=seed))


def dissecting(
    problem: Problem, method: Method, *, start: ArrayLike, step: int, noise: float = 0.0, seed: int = 0
) -> Work[Anatomy]:
    """`dissect`, as work that can be paused or dropped."""
    method, step = without_average(method), whole_number("step", step, minimum=1)
    draw, noise = sampler(whole_number("seed", seed), method), finite_number("noise", noise, minimum=0)
    plain, blocks = Oracle(problem), np.split(finite_array("start", start), problem.sizes[:1])
    if is_proved(method, problem.sizes):  # then it is plain arithmetic, and its memory is all vectors
        plain, blocks = _quickest(problem, blocks, lambda o, x, y: method.step(o, x, y, None)[:2])
    on_numbers = isinstance(plain, NumberOracle)

    def errors(size: int) -> Array:
        return noise * draw((size,))

    if noise:
        plain.noise = (lambda size: errors(size)[0]) if on_numbers else errors

    def states(state: Any) -> Iterator[tuple[int, Any]]:
        yield 0, state
        for taken in range(1, step):
            yield taken, (state := method.step(plain, *state))

    first = (*blocks, None)
    _, state = yield from in_slices(states(first), lambda now: Progress("Finding the step", now[0] / step))
    state = map_leaves(np.atleast_1d, state) if on_numbers else state
    oracle = _Recorder(problem, errors if noise else None)
    oracle.gradients, oracle.calls = plain.gradients, []
    with np.errstate(all="ignore"):
        before, remembers = np.append(*state[:2]), any(map(np.ndim, leaves(state[2])))
        after = np.append(*method.step(oracle, *state)[:2])
    stepsizes = np.repeat(method.stepsizes_at(step - 1), problem.sizes)
    return Anatomy(before, after, tuple(oracle.calls), stepsizes, remembers)


def flow(
    problem: Problem, *, start: ArrayLike, duration: float, steps: int = 100, timescale: float = 1.0
) -> Array:
    """The path of z′ = −F(z), which steps follow as they shrink. By the classical Runge-Kutta rule.

    y moves `timescale` times as fast.
    """
    h, z = duration / whole_number("steps", steps, minimum=1), finite_array("start", start)

    def velocity(oracle: Oracle, x: Array, y: Array) -> tuple[Array, Array]:
        return -oracle.grad_x(x, y), timescale * oracle.grad_y(x, y)

    oracle, blocks = _quickest(problem, np.split(z, problem.sizes[:1]), velocity)
    path = [blocks]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            x, y = path[-1]
            x1, y1 = velocity(oracle, x, y)
            x2, y2 = velocity(oracle, x + h / 2 * x1, y + h / 2 * y1)
            x3, y3 = velocity(oracle, x + h / 2 * x2, y + h / 2 * y2)
            x4, y4 = velocity(oracle, x + h * x3, y + h * y3)
            path.append([x + h / 6 * (x1 + 2 * (x2 + x3) + x4), y + h / 6 * (y1 + 2 * (y2 + y3) + y4)])
    return np.column_stack([np.array(block) for block in zip(*path, strict=True)])


def _quickest(problem: Problem, blocks: list[Array], use: Callable[..., Any]) -> tuple[Oracle, list[Any]]:
    """Numbers in place of arrays of one, if `use(oracle, x, y)` gives the same pair with both."""
    if problem.sizes == (1, 1):
        numbers = [block[0] for block in blocks]
        with suppress(Exception), np.errstate(all="ignore"):  # the problem needs arrays
            found = [float(each) for each in use(NumberOracle(problem), *numbers)]
            if np.allclose(found, np.append(*use(Oracle(problem), *blocks)), rtol=1e-12, atol=0):
                return NumberOracle(problem), numbers
    return Oracle(problem), blocks

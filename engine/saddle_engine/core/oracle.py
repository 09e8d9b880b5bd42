"""What a problem supplies, and the oracle through which a method sees it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Array, finite_array

Noise = Callable[[int], Any]
"""Given a block's number of coordinates, returns the error to add to one gradient of it."""


class Unsuited(ValueError):
    """The problem lacks something that the method needs. `sits_out` asks without raising it."""


class Problem(ABC):
    """min over x, max over y of L = f(x) + Φ(x, y) − g(y).

    By default f = μx/2·|x|² and g = μy/2·|y|², plus whatever constraint the projections impose.
    Coordinates lie along the first axis of x and y; any further axes hold independent runs.
    """

    sizes: tuple[int, int]
    curvature: tuple[Any, Any] = (0.0, 0.0)
    number: type = float
    """What x and y are in a single run, if each is one number and the method needs no arrays."""

    @abstractmethod
    def phi_grad_x(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def phi_grad_y(self, x: Array, y: Array) -> Array: ...

    def parameter_columns(self) -> dict[str, float]:
        """The numbers that set it up, for the `columns` of its results."""
        return {}

    def f_grad(self, x: Array) -> Array:
        return self.curvature[0] * x

    def g_grad(self, y: Array) -> Array:
        return self.curvature[1] * y

    def project_x(self, x: Array) -> Array:
        return x

    def project_y(self, y: Array) -> Array:
        return y

    def prox_f(self, x: Array, stepsize: Any) -> Array:
        return self.project_x(x * (1 / (1 + stepsize * self.curvature[0])))

    def prox_g(self, y: Array, stepsize: Any) -> Array:
        return self.project_y(y * (1 / (1 + stepsize * self.curvature[1])))

    def resolvent(self, x: Array, y: Array, stepsize: Any, dual_stepsize: Any) -> tuple[Array, Array]:
        """The z⁺ with z⁺ = z − ηF(z⁺)."""
        raise Unsuited("each step solves z⁺ = z − ηF(z⁺), which takes a quadratic game")

    def starting_point(self, start: ArrayLike | None) -> Array:
        """x then y, checked. All ones by default."""
        size = sum(self.sizes)
        z = np.ones(size) if start is None else finite_array("start", start)
        if z.shape != (size,):
            raise ValueError(f"start must be {size} numbers, x then y, not of shape {z.shape}")
        return z

    def encode(self, block: Array) -> Array:
        """From x or y to the coordinates that methods step in, which a geometry may change."""
        return block

    def decode(self, block: Array) -> Array:
        """The reverse of `encode`. Paths are shown, and averages taken, in these coordinates."""
        return block

    def distance(self, path: Array) -> Array:
        """From a solution, by default at 0, for paths of shape (runs, steps + 1, size of z)."""
        return np.linalg.norm(path, axis=-1)


class Oracle:
    """A method's only view of a problem. It adds fresh noise to every gradient, and counts them."""

    def __init__(self, problem: Problem, noise: Noise | None = None) -> None:
        self.problem = problem
        self.noise = noise
        self.gradients = 0.0
        self.prox_f, self.prox_g = problem.prox_f, problem.prox_g
        self.project_x, self.project_y = problem.project_x, problem.project_y

    def grad_x(self, x: Array, y: Array) -> Array:
        """∇ₓL."""
        return self.phi_grad_x(x, y) + self.problem.f_grad(x)

    def grad_y(self, x: Array, y: Array) -> Array:
        """∇ᵧL. A method ascends along it."""
        return self.phi_grad_y(x, y) - self.problem.g_grad(y)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        """∇ₓΦ, for methods that take f by its prox."""
        return self._observe(self.problem.phi_grad_x(x, y))

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        """∇ᵧΦ, for methods that take g by its prox."""
        return self._observe(self.problem.phi_grad_y(x, y))

    def resolvent(self, x: Array, y: Array, stepsize: Any, dual_stepsize: Any) -> tuple[Array, Array]:
        """The z⁺ with z⁺ = z − ηF(z⁺). It is a solve, with the noise and the count of one gradient."""
        x, y = x - stepsize * self._observe(0 * x), y + dual_stepsize * self._observe(0 * y)
        return self.problem.resolvent(x, y, stepsize, dual_stepsize)

    def _observe(self, gradient: Array) -> Array:
        if len(gradient):
            # A block is half a gradient, unless the other block is empty, as in minimisation.
            self._count(0.5 if all(self.problem.sizes) else 1.0)
        return gradient if self.noise is None else gradient + self.noise(len(gradient))

    def _count(self, gradients: float) -> None:
        self.gradients += gradients


class NumberOracle(Oracle):
    """A step that is plain arithmetic is several times faster on numbers than on arrays of one."""

    def _observe(self, gradient: Array) -> Array:
        self.gradients += 0.5
        return gradient if self.noise is None else gradient + self.noise(1)

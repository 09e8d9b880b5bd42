"""Linear problems, and the independent pieces that they split into."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.oracle import Problem


@dataclass(frozen=True)
class Piece:
    """`copies` independent problems of one size, stacked along the last axis but one of x and y."""

    problem: Problem
    copies: int
    basis: Callable[[], Array]
    """Shape (copies, size of a copy, size of z): the orthonormal rows that pick each copy out of z."""

    def one(self, index: int) -> "Piece":
        """A single copy, in a form that steps plain vectors."""
        if not isinstance(games := self.problem, ScalarGames):
            return self
        stacked = (games.coupling, *games.curvature)
        coupling, mu_x, mu_y = (np.broadcast_to(value, (self.copies, 1))[index, 0] for value in stacked)
        return Piece(ScalarGames(coupling, (mu_x, mu_y), games.sizes), 1, lambda: self.basis()[[index]])


@dataclass(frozen=True)
class ScalarGames(Problem):
    """A stack of scalar games or, where a size is 0, of directions that nothing is coupled to."""

    coupling: Any
    curvature: tuple[Any, Any]
    sizes: tuple[int, int] = (1, 1)

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.coupling * y if all(self.sizes) else np.zeros_like(x)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.coupling * x if all(self.sizes) else np.zeros_like(y)


class LinearProblem(Problem):
    """A problem with linear gradients and its solution at 0: the kind that has an exact ρ and J."""

    @property
    @abstractmethod
    def smoothness(self) -> float:
        """The size of the gradients' Lipschitz constant. Useful stepsizes scale with its inverse."""

    def whole(self) -> list[Piece]:
        return [Piece(self, 1, lambda: np.eye(sum(self.sizes))[None])]

    def split(self) -> list[Piece]:
        """The smallest independent pieces, as seen by a method that treats all coordinates alike."""
        return self.whole()

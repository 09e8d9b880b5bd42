"""A simulated run, beside what theory expects of it."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_array
from ..core.columns import Columns, columns_of, coordinates
from ..core.method import Method
from ..core.oracle import Problem
from ..core.work import Work
from ..exact.evolution import Evolution
from ..exact.linearity import Behaviour, NotExact, behaviour, pieces
from ..exact.propagation import SteadyEvolution, mark_overflow
from ..games.linear import LinearProblem

NORMAL_95TH_PERCENTILE = 1.6448536269514722
EVOLUTIONS: dict[Behaviour, type[SteadyEvolution | Evolution]] = {
    Behaviour.LINEAR: SteadyEvolution,
    Behaviour.KEEPS_COUNT: Evolution,
}

Game = TypeVar("Game", bound=Problem)


@dataclass(frozen=True, eq=False)
class Run(Generic[Game]):
    """The result of `simulate`. From an overflow on, distances and coordinates are infinite."""

    game: Game = field(repr=False)
    method: Method
    start: Array
    noise: float
    seed: int
    distribution: str
    _distance: Array | None = field(repr=False)
    path: Array | None = field(repr=False)
    """Shape (runs, steps + 1, size of z), or None for a large ensemble."""
    gradients: Array = field(repr=False)
    """How many a run has used by each iteration."""
    _whole: Evolution | None = field(default=None, repr=False)
    """The steps' matrices on the whole game, if the run has already read them."""

    @cached_property
    def distance(self) -> Array:
        """To the nearest saddle or, on a game that is not linear, as it says. Shape (runs, steps + 1)."""
        if self._distance is not None:
            return self._distance
        assert self.path is not None
        with np.errstate(all="ignore"):
            return np.where(np.isinf(self.path[..., 0]), np.inf, self.game.distance(self.path))

    def relative_to(self, point: ArrayLike) -> "Run[Game]":
        """The same run of a game that is not linear, with `distance` and `measured` taken from a point."""
        z = finite_array("point", point)
        if isinstance(self.game, LinearProblem) or self.path is None or z.shape != self.start.shape:
            raise ValueError(f"point must be {len(self.start)} numbers, and the game must not be linear")
        return replace(self, _distance=np.linalg.norm(self.path - z, axis=-1))

    def columns(self) -> Columns:
        """A row for each iteration of each run. A large ensemble has no coordinates."""
        blocks = () if self.path is None else np.split(self.path, self.game.sizes[:1], axis=-1)
        return columns_of(
            self.method,
            self.game,
            noise=self.noise,
            distribution=self.distribution,
            seed=self.seed,
            run=np.arange(len(self.distance))[:, None],
            iteration=np.arange(self.steps + 1),
            gradients=self.gradients,
            **(coordinates("x", blocks[0]) | coordinates("y", blocks[1]) if blocks else {}),
            distance=self.distance,
            expected_distance=self.expected_distance,
        )

    @property
    def steps(self) -> int:
        return len(self.gradients) - 1

    @property
    def window(self) -> int:
        """How many iterations make up the last half of the run."""
        return max(1, self.steps - self.steps // 2)

    @cached_property
    def measured(self) -> Array:
        """Each run's root-mean-square distance over the last half."""
        return self._over_window(self.distance)

    @cached_property
    def expected_distance(self) -> Array:
        """The exact root-mean-square distance at each iteration. NaN for a step that is not linear."""
        if isinstance(self.game, LinearProblem) and self._systems:
            with np.errstate(all="ignore"), suppress(NotExact):
                squares = sum(system.mean_squares() for system in self._systems)
                offset = self.game.offset(self.start)
                return mark_overflow(np.sqrt(np.append(offset @ offset, squares)))
        return np.full(self.steps + 1, np.nan)

    def expecting(self) -> Work[None]:
        """The slow part of `expected_distance`, as work: reading steps that must each be checked."""
        with suppress(NotExact):
            for system in self._systems:
                if isinstance(system, Evolution):
                    yield from system.reading()

    @property
    def exact(self) -> bool:
        """Whether every step is linear, though they may differ, so that the expected figures exist."""
        return not math.isnan(self.expected_distance[0])

    @cached_property
    def expected_measured(self) -> float:
        """The exact counterpart of `measured`. It reaches σJ only once the start is forgotten."""
        return float(self._over_window(self.expected_distance))

    @cached_property
    def usual_range(self) -> tuple[float, float]:
        """Where `measured` falls for about nine seeds in ten, under Gaussian noise.

        Its square is given the gamma law with the exact mean and variance (Wilson and Hilferty's quantiles).
        """
        expected = self.expected_measured
        if not (self.noise and self.steps and 0 < expected < math.inf):
            return expected, expected
        with np.errstate(all="ignore"):
            # Scaled to an expected value of 1, so that fourth powers cannot overflow.
            variance = sum(system.window_variance(self.window, expected) for system in self._systems)
        spread = variance / (9 * self.window**2) if variance > 0 else 0.0
        half_width = NORMAL_95TH_PERCENTILE * math.sqrt(spread)
        low, high = (expected * max(1 - spread + side * half_width, 0) ** 1.5 for side in (-1, 1))
        return low, high

    @cached_property
    def _systems(self) -> list[SteadyEvolution | Evolution]:
        if not isinstance(self.game, LinearProblem):
            return []
        found = pieces(self.game, self.method)
        if self._whole and found[0].problem is self.game:
            return [self._whole]
        if not (kind := EVOLUTIONS.get(behaviour(self.game, self.method))):
            return []
        return [kind(each, self.method, each.basis() @ self.start, self.steps, self.noise) for each in found]

    def _over_window(self, distance: Array) -> Array:
        return np.sqrt(np.square(distance[..., -self.window :]).mean(axis=-1))
